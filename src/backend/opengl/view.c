/*
 * Views, and what callbacks look up. Attachments and image units name a mip and a layer themselves,
 * so a view gets a texture only when something needs one. Where OpenGL can make none, a sampler is
 * given a copy of the range.
 */
#include "backend/opengl/backend.h"

enum {
    NO_VIEW = 1 /* the token of a whole texture; any other points to a `part` */
};

typedef struct part {
    uint64_t handle; /* 0 until it is needed */
    uint64_t epoch;  /* of a copy's contents */
    bool copy;
} part;

static bool has_every_layer(const fg_shape *shape, fg_range range)
{
    return range.layers == shape->layers && range.view == shape->type;
}

bool fgi_gl_is_whole(const fg_shape *shape, fg_range range)
{
    return has_every_layer(shape, range) && range.mips == shape->mips &&
           (range.aspects != FG_STENCIL_ASPECT || shape->format == FG_STENCIL8);
}

bool fgi_gl_is_addressable(const fg_shape *shape, fg_range range)
{
    if (shape->type == FG_TEXTURE_3D)
        return range.layers == 1 || range.layers == fgi_gl_layers(shape, range.mip);
    return range.view == FG_TEXTURE_2D || has_every_layer(shape, range);
}

fg_result fgi_gl_create_view(void *self, uint64_t handle, const fg_shape *shape, fg_range range,
                             uint64_t *view)
{
    fgi_gl_session *session = self;
    (void)handle;
    *view = fgi_gl_is_whole(shape, range)
                ? NO_VIEW
                : (uintptr_t)fg_allocate(session->allocator, 1, sizeof(part));
    return *view ? FG_OK : fgi_gl_no_memory(&session->error);
}

void fgi_gl_destroy_view(void *self, uint64_t view)
{
    fgi_gl_session *session = self;
    if (view == NO_VIEW)
        return;
    part *made = (part *)(uintptr_t)view;
    if (made->handle)
        fgi_gl_delete_texture(session, made->handle);
    fg_free(session->allocator, made);
}

fg_result fgi_gl_address(fgi_gl_session *session, fgi_gl_image *image, uint64_t view,
                         fg_range range)
{
    part *made = (part *)(uintptr_t)view;
    if (made->copy ||
        (!made->handle &&
         !fgi_gl_create_texture_view(session, image->handle, image->shape, range, &made->handle)))
        return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                              "a target or storage image of some of a texture's layers needs a "
                              "texture view; make the texture with glTexStorage");
    image->handle = made->handle;
    image->mip = image->layer = 0;
    return FG_OK;
}

static fg_shape shape_of_range(const fg_shape *whole, fg_range range)
{
    fg_shape shape = *whole;
    shape.width = fgi_mip_extent(whole->width, range.mip);
    shape.height = fgi_mip_extent(whole->height, range.mip);
    shape.depth = (uint16_t)fgi_mip_extent(whole->depth, range.mip);
    shape.layers = range.layers;
    shape.mips = range.mips;
    shape.type = range.view;
    return shape;
}

/* The state that a blit changes. */
typedef struct blit_state {
    GLint drawn, read, colors[4], depth, stencils[2];
    bool scissor, discard, srgb;
} blit_state;

static blit_state save_state(const fgi_gl *gl)
{
    blit_state state = {.drawn = fgi_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING),
                        .read = fgi_gl_integer(gl, GL_READ_FRAMEBUFFER_BINDING),
                        .depth = fgi_gl_integer(gl, GL_DEPTH_WRITEMASK),
                        .stencils = {fgi_gl_integer(gl, GL_STENCIL_WRITEMASK),
                                     fgi_gl_integer(gl, GL_STENCIL_BACK_WRITEMASK)},
                        .scissor = gl->IsEnabled(GL_SCISSOR_TEST),
                        .discard = gl->IsEnabled(GL_RASTERIZER_DISCARD),
                        .srgb = gl->srgb_switch && gl->IsEnabled(GL_FRAMEBUFFER_SRGB)};
    gl->GetIntegerv(GL_COLOR_WRITEMASK, state.colors);
    return state;
}

static void restore_state(const fgi_gl *gl, const blit_state *state)
{
    const GLint *colors = state->colors;
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->drawn);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)state->read);
    gl->ColorMask(colors[0] != 0, colors[1] != 0, colors[2] != 0, colors[3] != 0);
    gl->DepthMask(state->depth != 0);
    gl->StencilMaskSeparate(GL_FRONT, (GLuint)state->stencils[0]);
    gl->StencilMaskSeparate(GL_BACK, (GLuint)state->stencils[1]);
    fgi_gl_switch(gl, GL_SCISSOR_TEST, state->scissor);
    fgi_gl_switch(gl, GL_RASTERIZER_DISCARD, state->discard);
    fgi_gl_set_srgb(gl, state->srgb);
}

/* This runs inside a callback, whose state it must not disturb. */
static fg_result refresh_copy(fgi_gl_session *session, uint64_t copy, uint64_t texture,
                              const fg_shape *whole, fg_range range)
{
    blit_state state = save_state(session->gl);
    fg_shape shape = shape_of_range(whole, range);
    fg_result result = FG_OK;
    for (uint32_t mip = 0; mip < range.mips && result == FG_OK; mip++) {
        uint32_t layers = fgi_gl_layers(&shape, mip), aspects = fgi_gl_info(whole)->aspects;
        fgi_gl_image target = {copy, &shape, mip, 0, layers, aspects};
        fgi_gl_image source = {texture, whole, range.mip + mip, range.layer, layers, aspects};
        result = fgi_gl_copy_image(session, &target, &source);
    }
    restore_state(session->gl, &state);
    return result;
}

/* The texture behind a binding. A framebuffer that shaders or copies use has a stand-in by now. */
static fg_result find_texture(fgi_gl_session *session, const fg_binding *found, uint64_t *texture)
{
    *texture = found->handle;
    if (*texture & FGI_GL_FRAMEBUFFER)
        *texture = fgi_gl_standing_in(session, found->handle, found->shape);
    if (*texture && found->shape->type != FG_BUFFER)
        return FG_OK;
    return fgi_make_error(&session->error, FG_ERROR_USAGE, "the resource has no texture; ask %s",
                          *texture ? "fg_gl_buffer" : "fg_gl_framebuffer");
}

static fg_result find_sampled(fgi_gl_session *session, const fg_binding *found, uint64_t *texture)
{
    fg_range range = found->use->range;
    fg_result result = find_texture(session, found, texture);
    if (result != FG_OK || fgi_gl_is_whole(found->shape, range))
        return result;
    if (!found->view || (found->shape->type == FG_TEXTURE_3D && fgi_is_target(found->use->usage)))
        return fgi_make_error(&session->error, FG_ERROR_USAGE,
                              "this use has no view; ask fg_gl_texture for the whole texture");

    part *made = (part *)(uintptr_t)found->view;
    if (!made->handle &&
        !fgi_gl_create_texture_view(session, found->handle, found->shape, range, &made->handle)) {
        fg_shape shape = shape_of_range(found->shape, range);
        result = fgi_gl_create_texture(session, &shape, range.aspects, &made->handle);
        made->copy = true;
    }
    if (result == FG_OK && made->copy && made->epoch != session->epoch) {
        fgi_gl_issue(session, fgi_gl_pending(session, found->handle, found->shape, FG_COPY_READ));
        result = refresh_copy(session, made->handle, *texture, found->shape, range);
        made->epoch = session->epoch;
    }
    *texture = made->handle;
    return result;
}

static fg_result bind_sampled(fgi_gl_session *session, uint32_t unit, const fg_binding *found)
{
    fg_range range = found->use->range;
    uint64_t texture;
    fg_result result = find_sampled(session, found, &texture);
    if (result != FG_OK)
        return result;
    session->gl->ActiveTexture(GL_TEXTURE0 + unit);
    session->gl->BindTexture(fgi_gl_target(range.view, range.layers, found->shape->samples),
                             fgi_gl_name(texture));
    return FG_OK;
}

static fg_result bind_image(fgi_gl_session *session, uint32_t unit, const fg_binding *found)
{
    fg_range range = found->use->range;
    fgi_gl_image image = {.shape = found->shape, .mip = range.mip, .layer = range.layer};
    fg_result result = find_texture(session, found, &image.handle);
    if (result == FG_OK && !fgi_gl_is_addressable(found->shape, range))
        result = fgi_gl_address(session, &image, found->view, range);
    if (result == FG_OK)
        session->gl->BindImageTexture(unit, fgi_gl_name(image.handle), (GLint)image.mip,
                                      range.view != FG_TEXTURE_2D, (GLint)image.layer,
                                      found->use->access & FG_STORAGE_WRITE ? GL_READ_WRITE
                                                                            : GL_READ_ONLY,
                                      fg_gl_format(found->shape->format));
    return result;
}

static fg_result bind(fgi_gl_session *session, uint32_t unit, const fg_binding *found)
{
    bool buffer = found->shape->type == FG_BUFFER;
    uint32_t usage = found->use->usage;
    if (usage == FG_SAMPLED && !buffer)
        return bind_sampled(session, unit, found);
    if (usage == FG_STORAGE && !buffer)
        return bind_image(session, unit, found);
    if (usage != FG_STORAGE && usage != FG_UNIFORM)
        return fgi_make_error(&session->error, FG_ERROR_USAGE,
                              "fg_gl_bind takes sampled textures, storage and uniforms; name such "
                              "a use with fg_gl_bind_with, or bind the object yourself");
    session->gl->BindBufferBase(usage == FG_STORAGE ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER,
                                unit, fgi_gl_name(found->handle));
    return FG_OK;
}

static bool is_opengl(fg_context *context)
{
    if (!context)
        return false;
    if (fg_graph_session(fg_context_graph(context), FGI_GL_API_NAME))
        return true;
    fg_fail_with(context, FG_ERROR_ARGUMENT, "an fg_gl_ function was called on another back end");
    return false;
}

static bool look_up(fg_context *context, const fg_use *use, fg_binding *found)
{
    return is_opengl(context) && fg_look_up(context, use, found);
}

uint32_t fg_gl_texture(fg_context *context, fg_resource resource)
{
    fg_binding found;
    uint64_t texture;
    return look_up(context, &(fg_use){.resource = resource}, &found) &&
                   fgi_gl_check(context, find_texture(context->session, &found, &texture))
               ? fgi_gl_name(texture)
               : 0;
}

uint32_t fg_gl_view(fg_context *context, const fg_use *use)
{
    fg_binding found;
    uint64_t texture;
    return look_up(context, use, &found) &&
                   fgi_gl_check(context, find_sampled(context->session, &found, &texture))
               ? fgi_gl_name(texture)
               : 0;
}

uint32_t fg_gl_buffer(fg_context *context, fg_resource resource)
{
    fg_binding found;
    if (!look_up(context, &(fg_use){.resource = resource}, &found))
        return 0;
    if (found.shape->type == FG_BUFFER)
        return fgi_gl_name(found.handle);
    fg_fail_with(context, FG_ERROR_USAGE, "the resource is no buffer; ask fg_gl_texture");
    return 0;
}

uint32_t fg_gl_framebuffer(fg_context *context)
{
    if (!is_opengl(context))
        return 0;
    const fgi_gl_session *session = context->session;
    if (session->pass.open)
        return session->pass.framebuffer;
    fg_fail_with(context, FG_ERROR_CALL_ORDER,
                 "fg_gl_framebuffer is for the execute callback of a render pass");
    return 0;
}

bool fg_gl_bind_found(fg_context *context, uint32_t unit, const fg_binding *found)
{
    return fgi_gl_check(context, bind(context->session, unit, found));
}

void fg_gl_bind_with(fg_context *context, uint32_t unit, const fg_use *use)
{
    fg_binding found;
    if (look_up(context, use, &found))
        fg_gl_bind_found(context, unit, &found);
}

void fg_gl_bind(fg_context *context, uint32_t unit, fg_resource resource)
{
    fg_gl_bind_with(context, unit, &(fg_use){.resource = resource});
}
