/* Refuses, while a frame is built, what the context cannot do. */
#include "backend/opengl/backend.h"

#define REFUSE(session, ...) fgi_make_error(&(session)->error, FG_ERROR_UNSUPPORTED, __VA_ARGS__)

enum {
    MAX_SAMPLE_COUNTS = 32
};

static fg_result check_size(fgi_gl_session *session, const fg_shape *shape)
{
    const fgi_gl_limits *limits = &session->gl->limits;
    GLint extent = shape->type == FG_TEXTURE_3D     ? limits->extent_3d
                   : shape->type == FG_TEXTURE_CUBE ? limits->cube_extent
                                                    : limits->extent;
    if (FGI_MAX(shape->width, shape->height) > (uint32_t)extent || shape->depth > extent)
        return REFUSE(session, "this context allows at most %d texels along a side", extent);
    if (shape->layers > limits->layers)
        return REFUSE(session, "this context allows at most %d layers", limits->layers);
    return FG_OK;
}

/* OpenGL would round a count up in silence, and shaders would then miss samples. */
static fg_result check_samples(fgi_gl_session *session, const fg_shape *shape)
{
    const fgi_gl *gl = session->gl;
    if (shape->type == FG_TEXTURE_ARRAY && !gl->TexStorage3DMultisample)
        return REFUSE(session, "multisampled arrays need OpenGL ES 3.2");
    GLint counts[MAX_SAMPLE_COUNTS] = {0};
    if (fgi_gl_can(gl, shape, FGI_GL_RENDERS))
        gl->GetInternalformativ(GL_TEXTURE_2D_MULTISAMPLE, fg_gl_format(shape->format), GL_SAMPLES,
                                MAX_SAMPLE_COUNTS, counts);
    for (int i = 0; i < MAX_SAMPLE_COUNTS; i++)
        if (counts[i] == shape->samples)
            return FG_OK;
    return REFUSE(session,
                  "this context has no %s texture with %u samples; its highest count is %d",
                  fgi_gl_info(shape)->name, shape->samples, FGI_MAX(counts[0], 1));
}

static fg_result check_access(fgi_gl_session *session, const fg_shape *shape, uint32_t access)
{
    const fgi_gl *gl = session->gl;
    const char *name = fgi_gl_info(shape)->name;
    if (!fgi_gl_can(gl, shape, FGI_GL_EXISTS))
        return REFUSE(session, "this context has no %s textures; choose another format", name);
    if (access & (FG_COLOR_READ | FG_COLOR_WRITE) && !fgi_gl_can(gl, shape, FGI_GL_RENDERS))
        return REFUSE(session, "this context cannot render to %s; choose another format", name);
    if (!(access & (FG_STORAGE_READ | FG_STORAGE_WRITE)))
        return FG_OK;
    if (!fgi_gl_can(gl, shape, FGI_GL_STORES))
        return REFUSE(session, "this context has no %s storage images; choose another format",
                      name);
    if (shape->samples > 1 && shape->samples > gl->limits.image_samples)
        return REFUSE(session, "this context has no storage images with %u samples; resolve first",
                      shape->samples);
    return FG_OK;
}

fg_result fgi_gl_measure(void *self, const fg_object_desc *desc, fg_memory_needs *needs)
{
    fgi_gl_session *session = self;
    const fg_shape *shape = &desc->shape;
    *needs = (fg_memory_needs){.size = shape->size, .alignment = 1};
    if (shape->type == FG_BUFFER)
        return shape->size <= PTRDIFF_MAX ? FG_OK : REFUSE(session, "the buffer is too large");

    /* OpenGL does not tell what a texture takes, so its texels stand for that. */
    for (uint32_t mip = 0; mip < shape->mips; mip++)
        needs->size += (uint64_t)fgi_mip_extent(shape->width, mip) *
                       fgi_mip_extent(shape->height, mip) * fgi_gl_layers(shape, mip);
    needs->size *= (uint64_t)shape->samples * fgi_gl_info(shape)->bytes;

    if (fgi_gl_target_of(shape) == GL_TEXTURE_CUBE_MAP_ARRAY && !session->gl->cube_arrays)
        return REFUSE(session, "cube arrays need OpenGL ES 3.2");
    fg_result result = check_size(session, shape);
    if (result == FG_OK)
        result = check_access(session, shape, desc->access);
    return result == FG_OK && shape->samples > 1 ? check_samples(session, shape) : result;
}

static fg_result check_layers(fgi_gl_session *session, const fg_shape *shape,
                              const fg_planned_use *use)
{
    const fgi_gl *gl = session->gl;
    bool attached = use->usage == FG_COLOR || use->usage == FG_DEPTH;
    if (attached && use->range.layers > 1 && !gl->FramebufferTexture)
        return REFUSE(session, "drawing into several layers at once needs OpenGL ES 3.2; draw each "
                               "in a pass of its own");
    if ((!attached && use->usage != FG_STORAGE) || fgi_gl_is_addressable(shape, use->range))
        return FG_OK;
    if (shape->type == FG_TEXTURE_3D)
        return REFUSE(session, "OpenGL draws into one slice of a 3D texture, or into all");
    if (!gl->TextureView)
        return REFUSE(session, "this context has no texture views, so a target or storage image is "
                               "one layer, or all of them as the texture's own type");
    return FG_OK;
}

/* Some uses go through a copy, which is a blit where nothing better exists. */
static bool needs_copy(const fgi_gl *gl, const fg_shape *shape, const fg_planned_use *use)
{
    if (use->usage == FG_SAMPLED)
        return !gl->TextureView && !fgi_gl_is_whole(shape, use->range);
    return use->access & FG_COPY_READ;
}

fg_result fgi_gl_admit(void *self, const fg_declared_resource *resource, const fg_planned_use *use)
{
    fgi_gl_session *session = self;
    const fgi_gl *gl = session->gl;
    const fg_shape *shape = &resource->shape;
    bool buffer = shape->type == FG_BUFFER;
    if (use->usage == FG_STORAGE && use->stages == FG_VERTEX_STAGE &&
        !(buffer ? gl->limits.vertex_buffers : gl->limits.vertex_images))
        return REFUSE(session, "this context has no storage in vertex shaders");
    if (buffer)
        return FG_OK;
    if (needs_copy(gl, shape, use) && !gl->CopyImageSubData &&
        (shape->samples > 1 ? use->usage == FG_SAMPLED : !fgi_gl_can(gl, shape, FGI_GL_RENDERS)))
        return REFUSE(session, "this use copies a %s texture, which needs OpenGL ES 3.2",
                      shape->samples > 1 ? "multisampled" : fgi_gl_info(shape)->name);
    fg_result result = check_access(session, shape, use->access);
    return result == FG_OK ? check_layers(session, shape, use) : result;
}
