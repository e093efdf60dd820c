/*
 * The back end's own textures. A framebuffer cannot be sampled, be attached beside a texture, or be
 * drawn upside down, so a texture stands in for it from the first such use to the end of the frame.
 */
#include "backend/opengl/backend.h"

static fgi_gl_spare *find(const fgi_gl_session *session, uint64_t framebuffer,
                          const fg_shape *shape)
{
    for (uint32_t i = 0; i < session->spares.count; i++) {
        fgi_gl_spare *spare = &session->spares.items[i];
        if (spare->framebuffer == framebuffer && memcmp(&spare->shape, shape, sizeof *shape) == 0)
            return spare;
    }
    return NULL;
}

/* NULL on failure, with the cause in the session's error. */
static fgi_gl_spare *take(fgi_gl_session *session, uint64_t framebuffer, const fg_shape *shape)
{
    fgi_gl_spare *spare = find(session, framebuffer, shape);
    if (!spare) {
        if (!FGI_RESERVE(session->allocator, session->spares, session->spares.count + 1)) {
            fgi_gl_no_memory(&session->error);
            return NULL;
        }
        spare = &session->spares.items[session->spares.count];
        *spare = (fgi_gl_spare){.framebuffer = framebuffer, .shape = *shape};
        if (fgi_gl_create_texture(session, shape, 0, &spare->handle) != FG_OK)
            return NULL;
        session->spares.count++;
    }
    spare->frame = session->frame;
    return spare;
}

fg_result fgi_gl_scratch_texture(fgi_gl_session *session, const fg_shape *shape, uint64_t *handle)
{
    const fgi_gl_spare *spare = take(session, 0, shape);
    *handle = spare ? spare->handle : 0;
    return spare ? FG_OK : session->error.code;
}

static fg_result copy(fgi_gl_session *session, uint64_t target, uint64_t source,
                      const fg_shape *shape)
{
    uint32_t aspects = fgi_gl_info(shape)->aspects;
    return fgi_gl_blit_image(session, &(fgi_gl_image){target, shape, 0, 0, 1, aspects},
                             &(fgi_gl_image){source, shape, 0, 0, 1, aspects}, false);
}

uint64_t fgi_gl_standing_in(const fgi_gl_session *session, uint64_t handle, const fg_shape *shape)
{
    const fgi_gl_spare *spare = find(session, handle, shape);
    return spare && spare->standing ? spare->handle : 0;
}

fg_result fgi_gl_stand_in(fgi_gl_session *session, uint64_t *handle, const fg_shape *shape,
                          bool keep, bool write)
{
    if (!(*handle & FGI_GL_FRAMEBUFFER))
        return FG_OK;
    if (shape->samples > 1 && (session->gl->es || *handle & FGI_GL_FLIPPED))
        return fgi_gl_refuse(&session->error, FG_ERROR_UNSUPPORTED,
                             "a multisampled framebuffer can only be drawn into by itself, with "
                             "its first row at the bottom; resolve into one of a single sample");
    fgi_gl_spare *spare = take(session, *handle, shape);
    if (!spare)
        return session->error.code;
    fg_result result = FG_OK;
    if (keep && !spare->standing)
        result = copy(session, spare->handle, *handle, shape);
    spare->standing = true;
    spare->written |= write;
    *handle = spare->handle;
    return result;
}

fg_result fgi_gl_stand_down(fgi_gl_session *session, bool keep)
{
    fg_result result = FG_OK;
    for (uint32_t i = 0; i < session->spares.count; i++) {
        fgi_gl_spare *spare = &session->spares.items[i];
        if (spare->written && keep && result == FG_OK) {
            fgi_gl_issue(session,
                         fgi_gl_pending(session, spare->framebuffer, &spare->shape, FG_COLOR_READ));
            result = copy(session, spare->framebuffer, spare->handle, &spare->shape);
        }
        spare->standing = spare->written = false;
    }
    return result;
}

void fgi_gl_sweep_spares(fgi_gl_session *session, uint64_t frame)
{
    fgi_gl_spare *spares = session->spares.items;
    for (uint32_t i = session->spares.count; i-- > 0;) {
        if (spares[i].frame < frame) {
            fgi_gl_delete_texture(session, spares[i].handle);
            spares[i] = spares[--session->spares.count];
        }
    }
}
