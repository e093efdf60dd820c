/* Render passes: loads as clears, stores as invalidation, resolves, and the state of callbacks. */
#include "backend/opengl/backend.h"

typedef struct point_list {
    GLsizei count;
    GLenum items[FG_SLOT_COUNT];
} point_list;

static const fg_clear_value zeros;

static uint32_t aspect_of(uint32_t slot)
{
    return slot < FG_MAX_COLORS    ? FG_COLOR_ASPECT
           : slot == FG_DEPTH_SLOT ? FG_DEPTH_ASPECT
                                   : FG_STENCIL_ASPECT;
}

static fgi_gl_image image_of(const fg_context *context, uint32_t use_index)
{
    const fg_planned_use *use = &context->rendering.uses[use_index];
    return (fgi_gl_image){context->handles[use->resource],
                          &context->resources[use->resource].shape,
                          use->range.mip,
                          use->range.layer,
                          use->range.layers,
                          use->range.aspects};
}

void fgi_gl_set_srgb(const fgi_gl *gl, bool on)
{
    if (gl->srgb_switch)
        fgi_gl_switch(gl, GL_FRAMEBUFFER_SRGB, on);
}

static void set_masks(const fgi_gl *gl, uint32_t writable)
{
    GLboolean color = (writable & FG_COLOR_ASPECT) != 0;
    gl->ColorMask(color, color, color, color);
    gl->DepthMask((writable & FG_DEPTH_ASPECT) != 0);
    gl->StencilMask(writable & FG_STENCIL_ASPECT ? ~0U : 0);
    gl->Disable(GL_RASTERIZER_DISCARD);
}

static void turn_off_tests(const fgi_gl *gl)
{
    gl->Disable(GL_BLEND);
    gl->Disable(GL_CULL_FACE);
    gl->Disable(GL_DEPTH_TEST);
    gl->Disable(GL_STENCIL_TEST);
    gl->Disable(GL_POLYGON_OFFSET_FILL);
    gl->Disable(GL_SAMPLE_ALPHA_TO_COVERAGE);
}

void fgi_gl_unmask(const fgi_gl *gl)
{
    set_masks(gl, FG_COLOR_ASPECT | FGI_DEPTH_STENCIL);
    gl->Disable(GL_SCISSOR_TEST);
}

void fgi_gl_leave_frame(const fgi_gl *gl)
{
    gl->BindFramebuffer(GL_FRAMEBUFFER, 0);
    fgi_gl_unmask(gl);
    fgi_gl_set_srgb(gl, gl->es);
    turn_off_tests(gl);
}

void fgi_gl_clear_buffer(const fgi_gl *gl, const fg_format_info *info, uint32_t color_slot,
                         uint32_t aspects, const fg_clear_value *value)
{
    GLint stencil = (GLint)(value->depth.stencil & UINT8_MAX);
    if (aspects == FGI_DEPTH_STENCIL)
        gl->ClearBufferfi(GL_DEPTH_STENCIL, 0, value->depth.depth, stencil);
    else if (aspects == FG_DEPTH_ASPECT)
        gl->ClearBufferfv(GL_DEPTH, 0, &value->depth.depth);
    else if (aspects == FG_STENCIL_ASPECT)
        gl->ClearBufferiv(GL_STENCIL, 0, &stencil);
    else if (info->number == FG_UINT)
        gl->ClearBufferuiv(GL_COLOR, (GLint)color_slot, value->uints);
    else if (info->number == FG_SINT)
        gl->ClearBufferiv(GL_COLOR, (GLint)color_slot, value->ints);
    else
        gl->ClearBufferfv(GL_COLOR, (GLint)color_slot, value->color);
}

/* Mesa's glClearBuffer misses the colour of a window that has a single buffer. */
static void clear_slot(const fg_context *context, const fg_attachment *attachment,
                       const fg_clear_value *value)
{
    const fgi_gl_session *session = context->session;
    const fgi_gl *gl = session->gl;
    if (session->pass.framebuffer == 0 && attachment->slot < FG_MAX_COLORS) {
        gl->ClearColor(value->color[0], value->color[1], value->color[2], value->color[3]);
        gl->Clear(GL_COLOR_BUFFER_BIT);
        return;
    }
    fgi_gl_clear_buffer(gl, fgi_gl_info(image_of(context, attachment->use).shape), attachment->slot,
                        aspect_of(attachment->slot), value);
}

static void bind_framebuffer(const fgi_gl *gl, const fgi_gl_pass *pass)
{
    gl->BindFramebuffer(GL_FRAMEBUFFER, pass->framebuffer);
    fgi_gl_set_srgb(gl, pass->srgb);
    if (pass->colors && !pass->imported)
        fgi_gl_set_draw_buffers(gl, pass->colors);
}

/* Whether all the attachments are one imported framebuffer, with nothing standing in for it. */
static bool draws_straight(const fg_context *context)
{
    const fg_rendering *rendering = &context->rendering;
    uint64_t handle = image_of(context, rendering->attachments[0].use).handle;
    if ((handle & (FGI_GL_FRAMEBUFFER | FGI_GL_FLIPPED)) != FGI_GL_FRAMEBUFFER)
        return false;
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        fgi_gl_image image = image_of(context, rendering->attachments[i].use);
        if (image.handle != handle || fgi_gl_standing_in(context->session, handle, image.shape))
            return false;
    }
    return true;
}

static uint32_t needs_of(const fg_attachment *attachment, const fg_shape *shape)
{
    bool keeps =
        attachment->load == FG_LOAD_OP_LOAD || fgi_gl_info(shape)->aspects == FGI_DEPTH_STENCIL;
    return (keeps ? FGI_GL_KEEP : 0) | (attachment->store == FG_STORE_OP_STORE ? FGI_GL_WRITE : 0);
}

static fg_result choose_textures(fg_context *context, GLuint *framebuffer)
{
    fgi_gl_session *session = context->session;
    const fg_rendering *rendering = &context->rendering;
    fgi_gl_surfaces surfaces;
    surfaces.count = 0;
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        fgi_gl_image image = image_of(context, attachment->use);
        fg_range range = rendering->uses[attachment->use].range;
        fg_result result = FG_OK;
        if (image.handle & FGI_GL_FRAMEBUFFER)
            result = fgi_gl_stand_in(session, &image.handle, image.shape,
                                     needs_of(attachment, image.shape));
        else if (image.layers > 1 && !fgi_gl_is_addressable(image.shape, range))
            result = fgi_gl_address(session, &image, rendering->views[attachment->use], range);
        if (result != FG_OK)
            return result;
        if (attachment->slot != FG_STENCIL_SLOT || image.shape->format == FG_STENCIL8)
            surfaces.items[surfaces.count++] = fgi_gl_surface_of(&image, attachment->slot);
    }
    return fgi_gl_find_framebuffer(session, &surfaces, framebuffer);
}

static GLuint choose_nothing(fgi_gl_session *session, uint32_t width, uint32_t height)
{
    const fgi_gl *gl = session->gl;
    if (!session->empty_framebuffer)
        gl->GenFramebuffers(1, &session->empty_framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, session->empty_framebuffer);
    gl->FramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, (GLint)width);
    gl->FramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, (GLint)height);
    return session->empty_framebuffer;
}

/* False if the frame failed. The pass then draws into nothing. */
static bool choose_framebuffer(fg_context *context, fgi_gl_pass *pass)
{
    const fg_rendering *rendering = &context->rendering;
    if (rendering->attachment_count) {
        pass->imported = draws_straight(context);
        if (pass->imported)
            pass->framebuffer =
                fgi_gl_name(image_of(context, rendering->attachments[0].use).handle);
        if (pass->imported || fgi_gl_check(context, choose_textures(context, &pass->framebuffer)))
            return true;
    }
    fgi_gl_session *session = context->session;
    uint32_t extent = (uint32_t)session->gl->limits.extent;
    if (rendering->width > extent || rendering->height > extent)
        fgi_gl_check(context,
                     fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                                    "this context rasterises at most %u texels along a side",
                                    extent));
    pass->framebuffer = choose_nothing(session, FGI_MIN(rendering->width, extent),
                                       FGI_MIN(rendering->height, extent));
    return !rendering->attachment_count;
}

static void add_point(point_list *points, const fgi_gl_pass *pass, uint32_t slot)
{
    bool window = pass->framebuffer == 0;
    if (slot == FG_DEPTH_SLOT)
        points->items[points->count++] = window ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    else if (slot == FG_STENCIL_SLOT)
        points->items[points->count++] = window ? GL_STENCIL : GL_STENCIL_ATTACHMENT;
    else
        points->items[points->count++] = window ? GL_COLOR : GL_COLOR_ATTACHMENT0 + slot;
}

static void invalidate(const fgi_gl *gl, const point_list *points)
{
    if (points->count)
        gl->InvalidateFramebuffer(GL_FRAMEBUFFER, points->count, points->items);
}

static void clear_attachments(const fg_context *context, const fgi_gl *gl)
{
    const fg_rendering *rendering = &context->rendering;
    fg_clear_value both = zeros; /* depth and stencil clear fastest together */
    uint32_t aspects = 0;
    fgi_gl_unmask(gl);
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        if (attachment->load != FG_LOAD_OP_CLEAR && attachment->load != FG_LOAD_OP_ZERO)
            continue;
        const fg_planned_use *use = &rendering->uses[attachment->use];
        const fg_clear_value *value =
            attachment->load == FG_LOAD_OP_CLEAR ? &rendering->clears[use->declared] : &zeros;
        if (attachment->slot == FG_DEPTH_SLOT)
            both.depth.depth = value->depth.depth;
        else if (attachment->slot == FG_STENCIL_SLOT)
            both.depth.stencil = value->depth.stencil;
        else
            clear_slot(context, attachment, value);
        aspects |= aspect_of(attachment->slot) & FGI_DEPTH_STENCIL;
    }
    if (aspects)
        fgi_gl_clear_buffer(gl, NULL, 0, aspects, &both);
}

void fgi_gl_begin_rendering(fg_context *context)
{
    fgi_gl_session *session = context->session;
    const fg_rendering *rendering = &context->rendering;
    fgi_gl_pass *pass = &session->pass;
    *pass = (fgi_gl_pass){.open = true};
    if (!choose_framebuffer(context, pass))
        return;

    point_list unloaded = {0};
    bool clears = false;
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        uint32_t format = image_of(context, attachment->use).shape->format;
        pass->colors += attachment->slot < FG_MAX_COLORS;
        pass->srgb |= format == FG_RGBA8_SRGB || format == FG_BGRA8_SRGB;
        pass->ends |= attachment->resolve != FG_NONE || attachment->store == FG_STORE_OP_DONT_CARE;
        if (attachment->store != FG_STORE_OP_NONE)
            pass->writable |= aspect_of(attachment->slot);
        if (attachment->load == FG_LOAD_OP_DONT_CARE)
            add_point(&unloaded, pass, attachment->slot);
        clears |= attachment->load == FG_LOAD_OP_CLEAR || attachment->load == FG_LOAD_OP_ZERO;
    }
    if (!clears && !unloaded.count)
        return;
    bind_framebuffer(session->gl, pass);
    invalidate(session->gl, &unloaded);
    if (clears)
        clear_attachments(context, session->gl);
}

static void set_scissor(const fgi_gl *gl, const fg_rect *rect)
{
    gl->Scissor(rect->x, rect->y, (GLsizei)rect->width, (GLsizei)rect->height);
    gl->Enable(GL_SCISSOR_TEST);
}

/* Any callback may have run since the pass began, so nothing is taken to be still in place. */
void fgi_gl_set_viewport(fg_context *context, const fg_rect *viewport, const fg_rect *scissor)
{
    const fgi_gl_session *session = context->session;
    const fgi_gl *gl = session->gl;
    bind_framebuffer(gl, &session->pass);
    gl->Viewport(viewport->x, viewport->y, (GLsizei)viewport->width, (GLsizei)viewport->height);
    set_scissor(gl, scissor);
    set_masks(gl, session->pass.writable);
    turn_off_tests(gl);
}

/* It follows set_viewport, with the scissor as its rectangle. */
void fgi_gl_clear_rect(fg_context *context, uint32_t slot, const fg_rect *rect,
                       const fg_clear_value *value)
{
    const fgi_gl_session *session = context->session;
    const fg_attachment *attachment = context->rendering.attachments;
    while (attachment->slot != slot)
        attachment++;
    set_scissor(session->gl, rect);
    clear_slot(context, attachment, value);
}

static fg_result resolve(fg_context *context, const fg_attachment *attachment)
{
    fgi_gl_session *session = context->session;
    fgi_gl_image source = image_of(context, attachment->use);
    fgi_gl_image target = image_of(context, attachment->resolve);
    source.aspects = target.aspects = aspect_of(attachment->slot);
    fg_result result = session->pass.imported
                           ? FG_OK
                           : fgi_gl_stand_in(session, &source.handle, source.shape, FGI_GL_KEEP);
    if (result == FG_OK)
        result = fgi_gl_stand_in_target(session, &target);
    return result == FG_OK ? fgi_gl_blit_image(session, &target, &source, true) : result;
}

void fgi_gl_end_rendering(fg_context *context)
{
    fgi_gl_session *session = context->session;
    const fg_rendering *rendering = &context->rendering;
    fgi_gl_pass *pass = &session->pass;
    pass->open = false;
    if (!pass->ends)
        return;
    point_list unstored = {0};
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        if (attachment->resolve != FG_NONE)
            fgi_gl_check(context, resolve(context, attachment));
        if (attachment->store == FG_STORE_OP_DONT_CARE)
            add_point(&unstored, pass, attachment->slot);
    }
    if (unstored.count)
        session->gl->BindFramebuffer(GL_FRAMEBUFFER, pass->framebuffer);
    invalidate(session->gl, &unstored);
}
