/* Clears, copies, resolves and blits. What goes between texels and bytes is in pixels.c. */
#include "backend/opengl/backend.h"

enum {
    SEED_SIZE = 48 * 64
};

GLuint fgi_gl_scratch_buffer(fgi_gl_session *session, fgi_gl_scratch index, uint64_t size,
                             const void *data)
{
    const fgi_gl *gl = session->gl;
    if (!session->scratch[0])
        gl->GenBuffers(FGI_GL_SCRATCH_COUNT, session->scratch);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, session->scratch[index]);
    gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data,
                   data ? GL_STREAM_DRAW : GL_STREAM_COPY);
    return session->scratch[index];
}

/* A seed is copied in, and then what is filled is doubled. */
void fgi_gl_fill_bytes(fgi_gl_session *session, GLuint buffer, uint64_t offset, uint64_t size,
                       const void *pattern, size_t pattern_size)
{
    char seed[SEED_SIZE];
    uint64_t filled = FGI_MIN(size, sizeof seed);
    for (size_t i = 0; i < filled; i += pattern_size)
        memcpy(seed + i, pattern, pattern_size);
    fgi_gl_copy_bytes(session->gl, buffer, offset,
                      fgi_gl_scratch_buffer(session, FGI_GL_INPUT, filled, seed), 0, filled);
    for (; filled < size; filled *= 2)
        fgi_gl_copy_bytes(session->gl, buffer, offset + filled, buffer, offset,
                          FGI_MIN(filled, size - filled));
}

static void clear_bytes(fgi_gl_session *session, const fg_transfer *transfer)
{
    const fgi_gl *gl = session->gl;
    GLuint buffer = fgi_gl_name(transfer->target.handle);
    if (!gl->ClearBufferSubData || transfer->size % 4) {
        fgi_gl_fill_bytes(session, buffer, transfer->target.offset, transfer->size,
                          transfer->value.uints, 4);
        return;
    }
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    gl->ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, (GLintptr)transfer->target.offset,
                           (GLsizeiptr)transfer->size, GL_RED_INTEGER, GL_UNSIGNED_INT,
                           transfer->value.uints);
}

static fg_result clear_image(fgi_gl_session *session, const fgi_gl_image *image,
                             const fg_clear_value *value)
{
    const fgi_gl *gl = session->gl;
    if (!fgi_gl_can(gl, image->shape, FGI_GL_RENDERS)) {
        fgi_gl_fill_image(session, image, value);
        return FG_OK;
    }
    fgi_gl_unmask(gl);
    fgi_gl_set_srgb(gl, true);
    for (uint32_t i = 0; i < image->layers; i++) {
        GLuint framebuffer;
        fg_result result = fgi_gl_bind_layer(session, image, i, &framebuffer);
        if (result != FG_OK)
            return result;
        fgi_gl_clear_buffer(gl, fgi_gl_info(image->shape), 0, image->aspects, value);
    }
    return FG_OK;
}

static fg_result check_blit(fgi_gl_session *session, const fgi_gl_image *target,
                            const fgi_gl_image *source)
{
    const fgi_gl *gl = session->gl;
    const fg_shape *unfit =
        fgi_gl_can(gl, source->shape, FGI_GL_RENDERS) ? target->shape : source->shape;
    if (!fgi_gl_can(gl, unfit, FGI_GL_RENDERS))
        return fgi_make_error(
            &session->error, FG_ERROR_UNSUPPORTED,
            "this context cannot blit %s, as it cannot render to it; use a shader",
            fgi_gl_info(unfit)->name);
    if (gl->es && target->shape->samples > 1)
        return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                              "OpenGL ES copies into multisampled textures from 3.2 on, and then "
                              "only all aspects together; draw the samples instead");
    if (target->layers != source->layers)
        return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                              "OpenGL cannot scale the depth of a 3D texture; use a shader");
    return FG_OK;
}

fg_result fgi_gl_blit_image(fgi_gl_session *session, const fgi_gl_image *target,
                            const fgi_gl_image *source, bool convert)
{
    const fgi_gl *gl = session->gl;
    fg_result result = check_blit(session, target, source);
    GLbitfield mask = (source->aspects & FG_COLOR_ASPECT ? GL_COLOR_BUFFER_BIT : 0U) |
                      (source->aspects & FG_DEPTH_ASPECT ? GL_DEPTH_BUFFER_BIT : 0U) |
                      (source->aspects & FG_STENCIL_ASPECT ? GL_STENCIL_BUFFER_BIT : 0U);
    GLint width = fgi_gl_width(target), height = fgi_gl_height(target);
    bool scales = width != fgi_gl_width(source) || height != fgi_gl_height(source);
    bool flips = (target->handle | source->handle) & FGI_GL_FLIPPED;
    GLenum filter =
        scales && fgi_gl_can(gl, source->shape, FGI_GL_FILTERS) ? GL_LINEAR : GL_NEAREST;
    fgi_gl_unmask(gl);
    /* ES decodes sRGB whatever the switch says, so there it has to encode too. */
    fgi_gl_set_srgb(gl, convert || (gl->es && fgi_gl_info(source->shape)->number == FG_SRGB));
    for (uint32_t i = 0; i < target->layers && result == FG_OK; i++) {
        GLuint read, drawn;
        result = fgi_gl_bind_layer(session, source, i, &read);
        if (result == FG_OK)
            result = fgi_gl_bind_layer(session, target, i, &drawn);
        if (result != FG_OK)
            break;
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, read);
        gl->BlitFramebuffer(0, 0, fgi_gl_width(source), fgi_gl_height(source), 0,
                            flips ? height : 0, width, flips ? 0 : height, mask, filter);
    }
    return result;
}

fg_result fgi_gl_copy_image(fgi_gl_session *session, const fgi_gl_image *target,
                            const fgi_gl_image *source)
{
    const fgi_gl *gl = session->gl;
    /* glCopyImageSubData refuses a texture whose own filter does not suit it, as an import's may
       not if it is always read through sampler objects. */
    bool complete = target->handle & source->handle & FGI_GL_OURS;
    bool blits = fgi_gl_can(gl, source->shape, FGI_GL_RENDERS) && source->shape->samples == 1 &&
                 source->shape->format == target->shape->format;
    if (!gl->CopyImageSubData || source->aspects != fgi_gl_info(source->shape)->aspects ||
        (blits && !complete))
        return fgi_gl_blit_image(session, target, source, false);
    gl->CopyImageSubData(fgi_gl_name(source->handle), fgi_gl_target_of(source->shape),
                         (GLint)source->mip, 0, 0, (GLint)source->layer,
                         fgi_gl_name(target->handle), fgi_gl_target_of(target->shape),
                         (GLint)target->mip, 0, 0, (GLint)target->layer, fgi_gl_width(source),
                         fgi_gl_height(source), (GLsizei)source->layers);
    return FG_OK;
}

/* That takes a buffer, unless OpenGL can do it by itself. */
fg_result fgi_gl_reinterpret(fgi_gl_session *session, const fgi_gl_image *target,
                             const fgi_gl_image *source)
{
    bool swaps = fgi_gl_is_bgra(target->shape) != fgi_gl_is_bgra(source->shape);
    bool direct = session->gl->CopyImageSubData && !swaps;
    if (direct && (target->handle & source->handle & FGI_GL_OURS || source->shape->samples > 1))
        return fgi_gl_copy_image(session, target, source);
    if (source->shape->samples > 1)
        return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                              "this context cannot copy samples from %s to %s; use one format",
                              fgi_gl_info(source->shape)->name, fgi_gl_info(target->shape)->name);
    uint64_t size =
        fgi_gl_layer_texels(source) * source->layers * fgi_gl_info(source->shape)->bytes;
    GLuint buffer = fgi_gl_scratch_buffer(session, FGI_GL_BETWEEN, size, NULL);
    fg_result result = fgi_gl_download(session, buffer, 0, source);
    return result == FG_OK ? fgi_gl_upload(session, target, buffer, 0) : result;
}

/* The nth mip of a site, with all the slices of a 3D texture. */
static fgi_gl_image image_of(const fg_site *site, uint32_t nth)
{
    fg_range range = site->range;
    fgi_gl_image image = {site->handle, site->shape,  range.mip + nth,
                          range.layer,  range.layers, range.aspects};
    if (site->shape->type == FG_TEXTURE_3D) {
        image.layer = 0;
        image.layers = fgi_gl_layers(site->shape, image.mip);
    }
    return image;
}

static fg_result transfer_mip(fgi_gl_session *session, const fg_transfer *transfer, uint32_t nth)
{
    const fg_site *to = &transfer->target, *from = &transfer->source;
    fgi_gl_image target = image_of(to, nth);
    if (transfer->op == FG_TRANSFER_CLEAR) {
        fg_result result = fgi_gl_stand_in_target(session, &target);
        return result == FG_OK ? clear_image(session, &target, &transfer->value) : result;
    }
    fgi_gl_image source = image_of(from, nth);
    fg_result result = fgi_gl_stand_in(session, &source.handle, source.shape, FGI_GL_KEEP);
    if (result == FG_OK && to->shape->type != FG_BUFFER)
        result = fgi_gl_stand_in_target(session, &target);
    if (result != FG_OK)
        return result;
    if (transfer->op != FG_TRANSFER_COPY)
        return fgi_gl_blit_image(session, &target, &source, true);
    if (from->shape->type == FG_BUFFER)
        return fgi_gl_upload(session, &target, fgi_gl_name(from->handle), from->offset);
    if (to->shape->type == FG_BUFFER)
        return fgi_gl_download(session, fgi_gl_name(to->handle), to->offset, &source);
    if (to->shape->format != from->shape->format)
        return fgi_gl_reinterpret(session, &target, &source);
    return fgi_gl_copy_image(session, &target, &source);
}

void fgi_gl_transfer(fg_context *context, const fg_transfer *transfer)
{
    fgi_gl_session *session = context->session;
    const fg_site *to = &transfer->target, *from = &transfer->source;
    bool bytes = to->shape->type == FG_BUFFER;
    session->epoch++;
    if (bytes && transfer->op == FG_TRANSFER_CLEAR)
        clear_bytes(session, transfer);
    else if (bytes && from->shape->type == FG_BUFFER)
        fgi_gl_copy_bytes(session->gl, fgi_gl_name(to->handle), to->offset,
                          fgi_gl_name(from->handle), from->offset, transfer->size);
    else
        for (uint32_t nth = 0; nth < to->range.mips; nth++)
            if (!fgi_gl_check(context, transfer_mip(session, transfer, nth)))
                return;
}
