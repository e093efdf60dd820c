/*
 * The cache of framebuffer objects, by their attachments. Those of our textures go with them. The
 * application may delete a texture and get its name again, and OpenGL cannot tell the two apart, so
 * imports are attached anew in each frame, and their framebuffers go once they lie idle.
 */
#include "backend/opengl/backend.h"

fgi_gl_surface fgi_gl_surface_of(const fgi_gl_image *image, uint32_t color_slot)
{
    uint32_t aspects = fgi_gl_info(image->shape)->aspects;
    GLenum point = aspects == FG_COLOR_ASPECT     ? GL_COLOR_ATTACHMENT0 + color_slot
                   : aspects == FG_DEPTH_ASPECT   ? GL_DEPTH_ATTACHMENT
                   : aspects == FG_STENCIL_ASPECT ? GL_STENCIL_ATTACHMENT
                                                  : GL_DEPTH_STENCIL_ATTACHMENT;
    GLenum target = image->layers == 1 ? fgi_gl_target_of(image->shape) : 0;
    return (fgi_gl_surface){image->handle, (uint16_t)point, (uint16_t)target, (uint16_t)image->mip,
                            (uint16_t)image->layer};
}

static void attach(const fgi_gl *gl, const fgi_gl_surface *surface)
{
    GLuint texture = fgi_gl_name(surface->handle);
    GLenum point = surface->point, target = surface->target;
    if (target == GL_TEXTURE_2D || target == GL_TEXTURE_2D_MULTISAMPLE)
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, point, target, texture, surface->mip);
    else if (target == GL_TEXTURE_CUBE_MAP)
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, point,
                                 GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)surface->layer, texture,
                                 surface->mip);
    else if (target)
        gl->FramebufferTextureLayer(GL_FRAMEBUFFER, point, texture, surface->mip, surface->layer);
    else
        gl->FramebufferTexture(GL_FRAMEBUFFER, point, texture, surface->mip);
}

void fgi_gl_set_draw_buffers(const fgi_gl *gl, uint32_t colors)
{
    static const GLenum buffers[FG_MAX_COLORS] = {
        GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT2, GL_COLOR_ATTACHMENT3,
        GL_COLOR_ATTACHMENT4, GL_COLOR_ATTACHMENT5, GL_COLOR_ATTACHMENT6, GL_COLOR_ATTACHMENT7};
    gl->DrawBuffers((GLsizei)colors, buffers);
}

static void choose_buffers(const fgi_gl *gl, uint32_t colors)
{
    fgi_gl_set_draw_buffers(gl, colors);
    gl->ReadBuffer(colors ? GL_COLOR_ATTACHMENT0 : GL_NONE);
}

static bool are_equal(const fgi_gl_surfaces *a, const fgi_gl_surfaces *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

/* The place in the table that has these surfaces, or the empty one where they would go. */
static uint32_t *place_of(const fgi_gl_framebuffers *cache, const fgi_gl_surfaces *surfaces)
{
    uint64_t hash = 0;
    for (const fgi_gl_surface *at = surfaces->items; at < surfaces->items + surfaces->count; at++)
        hash = (hash + at->handle + ((uint64_t)at->layer << 20) + ((uint64_t)at->mip << 16)) *
               UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        uint32_t *place = &cache->table.items[i & (cache->table.count - 1)];
        if (!*place || are_equal(&cache->all.items[*place - 1].surfaces, surfaces))
            return place;
    }
}

/* Makes room for one more, in a table that is up to date and at most half full. */
static bool make_room(fgi_gl_session *session)
{
    fgi_gl_framebuffers *cache = &session->framebuffers;
    if (cache->table.count && cache->all.count < cache->all.capacity)
        return true;
    cache->table.count = 0;
    if (!FGI_RESERVE(session->allocator, cache->all, cache->all.count + 1) ||
        !FGI_RESERVE(session->allocator, cache->table, 2 * cache->all.capacity))
        return false;
    cache->table.count = cache->table.capacity;
    memset(cache->table.items, 0, cache->table.count * sizeof *cache->table.items);
    for (uint32_t i = 0; i < cache->all.count; i++)
        *place_of(cache, &cache->all.items[i].surfaces) = i + 1;
    return true;
}

static fg_result create(fgi_gl_session *session, const fgi_gl_surfaces *surfaces,
                        fgi_gl_framebuffer *made)
{
    const fgi_gl *gl = session->gl;
    *made = (fgi_gl_framebuffer){.frame = session->frame, .surfaces = *surfaces};
    uint32_t colors = 0;
    for (const fgi_gl_surface *at = surfaces->items; at < surfaces->items + surfaces->count; at++) {
        made->borrows |= !(at->handle & FGI_GL_OURS);
        colors += at->point == GL_COLOR_ATTACHMENT0 + colors;
    }
    gl->GenFramebuffers(1, &made->name);
    gl->BindFramebuffer(GL_FRAMEBUFFER, made->name);
    for (uint32_t i = 0; i < surfaces->count; i++)
        attach(gl, &surfaces->items[i]);
    choose_buffers(gl, colors);
    GLenum status = gl->CheckFramebufferStatus(GL_FRAMEBUFFER);
    if (status == GL_FRAMEBUFFER_COMPLETE)
        return FG_OK;
    gl->DeleteFramebuffers(1, &made->name);
    return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                          "OpenGL cannot make a framebuffer of these targets (status 0x%x); check "
                          "that each import is as its descriptor says",
                          status);
}

fg_result fgi_gl_find_framebuffer(fgi_gl_session *session, const fgi_gl_surfaces *surfaces,
                                  GLuint *name)
{
    fgi_gl_framebuffers *cache = &session->framebuffers;
    if (!make_room(session))
        return fgi_gl_no_memory(&session->error);
    uint32_t *place = place_of(cache, surfaces);
    if (!*place) {
        fg_result result = create(session, surfaces, &cache->all.items[cache->all.count]);
        if (result != FG_OK)
            return result;
        *place = ++cache->all.count;
    }
    fgi_gl_framebuffer *found = &cache->all.items[*place - 1];
    if (found->borrows && found->frame != session->frame) {
        session->gl->BindFramebuffer(GL_FRAMEBUFFER, found->name);
        for (uint32_t i = 0; i < surfaces->count; i++)
            if (!(surfaces->items[i].handle & FGI_GL_OURS))
                attach(session->gl, &surfaces->items[i]);
        found->frame = session->frame;
    }
    *name = found->name;
    return FG_OK;
}

fg_result fgi_gl_bind_layer(fgi_gl_session *session, const fgi_gl_image *image, uint32_t index,
                            GLuint *name)
{
    const fgi_gl *gl = session->gl;
    if (image->handle & FGI_GL_FRAMEBUFFER) {
        *name = fgi_gl_name(image->handle);
        gl->BindFramebuffer(GL_FRAMEBUFFER, *name);
        return FG_OK;
    }
    fgi_gl_image layer = *image;
    layer.layer += index;
    layer.layers = 1;
    fg_result result = fgi_gl_find_framebuffer(
        session, &(fgi_gl_surfaces){1, {fgi_gl_surface_of(&layer, 0)}}, name);
    if (result != FG_OK)
        return result;
    gl->BindFramebuffer(GL_FRAMEBUFFER, *name);
    choose_buffers(gl, image->aspects == FG_COLOR_ASPECT); /* a callback may have had it */
    return FG_OK;
}

static void drop(fgi_gl_session *session, fgi_gl_framebuffer *framebuffer)
{
    fgi_gl_framebuffers *cache = &session->framebuffers;
    session->gl->DeleteFramebuffers(1, &framebuffer->name);
    *framebuffer = cache->all.items[--cache->all.count];
    cache->table.count = 0;
}

static bool holds(const fgi_gl_surfaces *surfaces, uint64_t texture)
{
    for (uint32_t i = 0; i < surfaces->count; i++)
        if (surfaces->items[i].handle == texture)
            return true;
    return false;
}

void fgi_gl_drop_framebuffers(fgi_gl_session *session, uint64_t texture)
{
    fgi_gl_framebuffer *all = session->framebuffers.all.items;
    for (uint32_t i = session->framebuffers.all.count; i-- > 0;)
        if (holds(&all[i].surfaces, texture))
            drop(session, &all[i]);
}

void fgi_gl_sweep_framebuffers(fgi_gl_session *session, uint64_t frame)
{
    fgi_gl_framebuffer *all = session->framebuffers.all.items;
    for (uint32_t i = session->framebuffers.all.count; i-- > 0;)
        if (all[i].borrows && all[i].frame < frame)
            drop(session, &all[i]);
}
