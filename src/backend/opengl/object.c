/* Making and deleting textures and buffers, and the host's access to buffers. */
#include "backend/opengl/backend.h"

/* OpenGL edits a texture through a binding. This may happen inside a callback, so it is undone. */
typedef struct binding {
    GLenum target;
    GLuint earlier;
} binding;

static GLenum binding_query(GLenum target)
{
    switch (target) {
    case GL_TEXTURE_2D_ARRAY:
        return GL_TEXTURE_BINDING_2D_ARRAY;
    case GL_TEXTURE_2D_MULTISAMPLE:
        return GL_TEXTURE_BINDING_2D_MULTISAMPLE;
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY:
        return GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY;
    case GL_TEXTURE_3D:
        return GL_TEXTURE_BINDING_3D;
    case GL_TEXTURE_CUBE_MAP:
        return GL_TEXTURE_BINDING_CUBE_MAP;
    case GL_TEXTURE_CUBE_MAP_ARRAY:
        return GL_TEXTURE_BINDING_CUBE_MAP_ARRAY;
    default:
        return GL_TEXTURE_BINDING_2D;
    }
}

static binding bind(const fgi_gl *gl, GLenum target, GLuint texture)
{
    binding made = {target, (GLuint)fgi_gl_integer(gl, binding_query(target))};
    gl->BindTexture(target, texture);
    return made;
}

static void unbind(const fgi_gl *gl, binding made)
{
    gl->BindTexture(made.target, made.earlier);
}

static bool is_immutable(const fgi_gl *gl, GLenum target)
{
    GLint immutable = GL_FALSE;
    gl->GetTexParameteriv(target, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
    return immutable;
}

/* Makes the texture complete with no sampler object, which copies and image units ask for too. */
static void set_parameters(const fgi_gl *gl, GLenum target, const fg_shape *shape, uint32_t aspects)
{
    if (aspects == FG_STENCIL_ASPECT && shape->format != FG_STENCIL8)
        gl->TexParameteri(target, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
    if (shape->samples > 1)
        return;
    bool linear = fgi_gl_can(gl, shape, FGI_GL_FILTERS);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, linear ? GL_LINEAR : GL_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER,
                      linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
}

static void allocate_texels(const fgi_gl *gl, GLenum target, const fg_shape *shape)
{
    GLenum format = fg_gl_format(shape->format);
    GLsizei width = (GLsizei)shape->width, height = (GLsizei)shape->height;
    GLsizei layers = (GLsizei)fgi_gl_layers(shape, 0);
    if (target == GL_TEXTURE_2D || target == GL_TEXTURE_CUBE_MAP)
        gl->TexStorage2D(target, shape->mips, format, width, height);
    else if (target == GL_TEXTURE_2D_MULTISAMPLE)
        gl->TexStorage2DMultisample(target, shape->samples, format, width, height, GL_TRUE);
    else if (target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY)
        gl->TexStorage3DMultisample(target, shape->samples, format, width, height, layers, GL_TRUE);
    else
        gl->TexStorage3D(target, shape->mips, format, width, height, layers);
}

/* Success is read off the object, as glGetError would take errors that are the application's. */
static fg_result refuse_storage(fgi_gl_session *session, const char *kind)
{
    GLenum code = session->gl->GetError();
    return fgi_make_error(&session->error,
                          code == GL_CONTEXT_LOST ? FG_ERROR_DEVICE_LOST : FG_ERROR_DEVICE_MEMORY,
                          "OpenGL did not allocate the %s (error 0x%x): it is too large, or the "
                          "context is not current",
                          kind, code);
}

fg_result fgi_gl_create_texture(fgi_gl_session *session, const fg_shape *shape, uint32_t aspects,
                                uint64_t *handle)
{
    const fgi_gl *gl = session->gl;
    GLuint texture = 0;
    gl->GenTextures(1, &texture);
    binding bound = bind(gl, fgi_gl_target_of(shape), texture);
    allocate_texels(gl, bound.target, shape);
    set_parameters(gl, bound.target, shape, aspects);
    bool allocated = is_immutable(gl, bound.target);
    unbind(gl, bound);
    if (!allocated) {
        gl->DeleteTextures(1, &texture);
        return refuse_storage(session, "texture");
    }
    *handle = texture | FGI_GL_OURS;
    return FG_OK;
}

bool fgi_gl_create_texture_view(fgi_gl_session *session, uint64_t texture, const fg_shape *shape,
                                fg_range range, uint64_t *handle)
{
    const fgi_gl *gl = session->gl;
    if (!gl->TextureView || texture & FGI_GL_FRAMEBUFFER)
        return false;
    binding bound = bind(gl, fgi_gl_target_of(shape), fgi_gl_name(texture));
    bool immutable = is_immutable(gl, bound.target);
    unbind(gl, bound);
    if (!immutable)
        return false;

    GLenum target = fgi_gl_target(range.view, range.layers, shape->samples);
    GLuint view = 0;
    gl->GenTextures(1, &view);
    gl->TextureView(view, target, fgi_gl_name(texture), fg_gl_format(shape->format), range.mip,
                    range.mips, range.layer, range.layers);
    bound = bind(gl, target, view);
    set_parameters(gl, target, shape, range.aspects);
    unbind(gl, bound);
    *handle = view | FGI_GL_OURS;
    return true;
}

void fgi_gl_delete_texture(fgi_gl_session *session, uint64_t handle)
{
    GLuint texture = fgi_gl_name(handle);
    fgi_gl_drop_framebuffers(session, handle);
    session->gl->DeleteTextures(1, &texture);
}

static fg_result create_buffer(fgi_gl_session *session, const fg_object_desc *desc,
                               uint64_t *handle)
{
    const fgi_gl *gl = session->gl;
    GLenum usage = desc->residence == FG_IN_UPLOAD_MEMORY     ? GL_STREAM_DRAW
                   : desc->residence == FG_IN_READBACK_MEMORY ? GL_STREAM_READ
                                                              : GL_DYNAMIC_COPY;
    GLuint buffer = 0;
    GLint64 size = 0;
    gl->GenBuffers(1, &buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)desc->shape.size, NULL, usage);
    gl->GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    if ((uint64_t)size != desc->shape.size) {
        gl->DeleteBuffers(1, &buffer);
        return refuse_storage(session, "buffer");
    }
    *handle = buffer | FGI_GL_BUFFER | FGI_GL_OURS;
    return FG_OK;
}

fg_result fgi_gl_create_object(void *self, const fg_object_desc *desc, void *heap, uint64_t offset,
                               uint64_t *handle)
{
    (void)heap;
    (void)offset;
    if (desc->shape.type == FG_BUFFER)
        return create_buffer(self, desc, handle);
    return fgi_gl_create_texture(self, &desc->shape, 0, handle);
}

void fgi_gl_destroy_object(void *self, const fg_object_desc *desc, uint64_t handle)
{
    fgi_gl_session *session = self;
    GLuint name = fgi_gl_name(handle);
    if (desc->shape.type != FG_BUFFER) {
        fgi_gl_delete_texture(session, handle);
        return;
    }
    if (name == session->mapped)
        fgi_gl_unmap(session);
    session->gl->DeleteBuffers(1, &name);
}

static fg_result map(fgi_gl_session *session, uint64_t handle, uint64_t offset, size_t size,
                     GLbitfield access, void **bytes)
{
    const fgi_gl *gl = session->gl;
    fgi_gl_unmap(session);
    gl->BindBuffer(GL_COPY_READ_BUFFER, fgi_gl_name(handle));
    *bytes = gl->MapBufferRange(GL_COPY_READ_BUFFER, (GLintptr)offset, (GLsizeiptr)size, access);
    if (!*bytes)
        return refuse_storage(session, "mapping");
    session->mapped = fgi_gl_name(handle);
    return FG_OK;
}

void fgi_gl_unmap(fgi_gl_session *session)
{
    if (!session->mapped)
        return;
    session->gl->BindBuffer(GL_COPY_READ_BUFFER, session->mapped);
    session->gl->UnmapBuffer(GL_COPY_READ_BUFFER);
    session->mapped = 0;
}

/* The core hands out no bytes that a frame in flight reads, so the driver need not wait. */
fg_result fgi_gl_write(void *self, void *heap, uint64_t handle, uint64_t offset, const void *data,
                       size_t size)
{
    (void)heap;
    void *bytes;
    fg_result result =
        map(self, handle, offset, size,
            GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_UNSYNCHRONIZED_BIT, &bytes);
    if (bytes)
        memcpy(bytes, data, size);
    fgi_gl_unmap(self);
    return result;
}

fg_result fgi_gl_read(void *self, void *heap, uint64_t handle, uint64_t offset, size_t size,
                      const void **data)
{
    (void)heap;
    void *bytes;
    fg_result result = map(self, handle, offset, size, GL_MAP_READ_BIT, &bytes);
    *data = bytes;
    return result;
}
