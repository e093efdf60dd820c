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

/* Between a stand-in and its framebuffer. ES decodes sRGB in every blit, so for a framebuffer that
   would not encode it again, the bytes go through a linear texture. */
static fg_result copy(fgi_gl_session *session, fgi_gl_spare spare, bool back)
{
    uint32_t aspects = fgi_gl_info(&spare.shape)->aspects;
    fg_shape shape = spare.shape;
    fgi_gl_image texture = {spare.handle, &spare.shape, 0, 0, 1, aspects};
    fgi_gl_image framebuffer = {spare.framebuffer, &shape, 0, 0, 1, aspects};
    fgi_gl_image between = {spare.handle, &shape, 0, 0, 1, aspects};
    bool detour = session->gl->es && spare.needs & FGI_GL_UNENCODED;
    fg_result result = FG_OK;
    if (detour) {
        shape.format = fgi_gl_is_bgra(&shape) ? FG_BGRA8_UNORM : FG_RGBA8_UNORM;
        result = fgi_gl_scratch_texture(session, &shape, &between.handle);
    }
    if (result == FG_OK && detour && back)
        result = fgi_gl_reinterpret(session, &between, &texture);
    if (result == FG_OK)
        result = back ? fgi_gl_blit_image(session, &framebuffer, &between, false)
                      : fgi_gl_blit_image(session, &between, &framebuffer, false);
    if (result == FG_OK && detour && !back)
        result = fgi_gl_reinterpret(session, &texture, &between);
    return result;
}

uint64_t fgi_gl_standing_in(const fgi_gl_session *session, uint64_t handle, const fg_shape *shape)
{
    const fgi_gl_spare *spare = find(session, handle, shape);
    return spare && spare->standing ? spare->handle : 0;
}

fg_result fgi_gl_stand_in(fgi_gl_session *session, uint64_t *handle, const fg_shape *shape,
                          uint32_t needs)
{
    if (!(*handle & FGI_GL_FRAMEBUFFER))
        return FG_OK;
    if (shape->samples > 1 && (session->gl->es || *handle & FGI_GL_FLIPPED))
        return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                              "a multisampled framebuffer can only be drawn into by itself, with "
                              "its first row at the bottom; resolve into one of a single sample");
    fgi_gl_spare *spare = take(session, *handle, shape);
    if (!spare)
        return session->error.code;
    bool loads = needs & FGI_GL_KEEP && !spare->standing;
    spare->standing = true;
    spare->needs |= needs;
    *handle = spare->handle;
    return loads ? copy(session, *spare, false) : FG_OK;
}

fg_result fgi_gl_stand_in_target(fgi_gl_session *session, fgi_gl_image *image)
{
    bool all = image->aspects == fgi_gl_info(image->shape)->aspects;
    return fgi_gl_stand_in(session, &image->handle, image->shape,
                           FGI_GL_WRITE | (all ? 0 : FGI_GL_KEEP));
}

fg_result fgi_gl_stand_down(fgi_gl_session *session, bool keep)
{
    fg_result result = FG_OK;
    for (uint32_t i = 0; i < session->spares.count; i++) {
        fgi_gl_spare spare = session->spares.items[i]; /* a copy may add one, and move them all */
        session->spares.items[i].standing = false;
        session->spares.items[i].needs = 0;
        if (spare.needs & FGI_GL_WRITE && keep && result == FG_OK) {
            fgi_gl_issue(session,
                         fgi_gl_pending(session, spare.framebuffer, &spare.shape, FG_COPY_READ));
            result = copy(session, spare, true);
        }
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
