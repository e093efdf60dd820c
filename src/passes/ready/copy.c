/* Passes that move texels: copies, blits, resolves, mips and grabs. */
#include "passes/ready/ready.h"

#include "base/format.h"

static fg_use use_of(const fg_region *region)
{
    return (fg_use){.resource = region->resource,
                    .usage = FG_COPY,
                    .mip = region->mip,
                    .mips = 1,
                    .layer = region->layer,
                    .layers = region->layers,
                    .aspects = region->aspect};
}

static void declare_transfer(fg_pass pass, const fg_copy_desc *copy)
{
    fg_use source = use_of(&copy->source), target = use_of(&copy->target);
    /* A buffer may be filled only in part, and may fill only the depth of a depth-stencil. */
    if (!fg_describe(pass.graph, target.resource).size &&
        !fg_describe(pass.graph, source.resource).size)
        target.load = FG_DISCARD;
    fg_reads_with(pass, &source);
    fg_writes_with(pass, &target);
}

/* A render pass that draws nothing: the one way to resolve depth on every device. */
static void declare_resolve(fg_pass pass, const fg_copy_desc *copy)
{
    fg_target target = {.resource = copy->source.resource,
                        .mip = copy->source.mip,
                        .layer = copy->source.layer,
                        .layers = copy->source.layers,
                        .resolve = copy->target.resource,
                        .resolve_mip = copy->target.mip,
                        .resolve_layer = copy->target.layer};
    const fg_format_info *format =
        fg_describe_format(fg_describe(pass.graph, target.resource).format);
    fg_render_desc renders = {0};
    if (format && format->aspects & FGI_DEPTH_STENCIL)
        renders.depth = target;
    else
        renders.colors[0] = target;
    fg_renders(pass, &renders);
}

/* ---- Copy, blit and resolve passes ---- */

static void declare_copy_pass(fgi_ready *ready)
{
    const fg_copy_desc *desc = fgi_state(ready);
    if (!desc->source.resource.id || !desc->target.resource.id)
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT, "name a resource in both `source` and `target`");
    else if (ready->type->kind == FG_RENDER)
        declare_resolve(ready->self, desc);
    else
        declare_transfer(ready->self, desc);
}

static void run_copy(fg_context *context, void *user)
{
    const fg_copy_desc *desc = user;
    fg_copy(context, &desc->target, &desc->source);
}

static void run_blit(fg_context *context, void *user)
{
    const fg_copy_desc *desc = user;
    fg_blit(context, &desc->target, &desc->source);
}

static void run_copy_pass(fg_context *context, void *user)
{
    run_copy(context, fgi_state(user));
}

static void run_blit_pass(fg_context *context, void *user)
{
    run_blit(context, fgi_state(user));
}

static const fgi_ready_type copy_pass = {.name = "Copy",
                                         .kind = FG_TRANSFER,
                                         .desc_size = sizeof(fg_copy_desc),
                                         .declare = declare_copy_pass,
                                         .execute = run_copy_pass};

static const fgi_ready_type blit_pass = {.name = "Blit",
                                         .kind = FG_TRANSFER,
                                         .desc_size = sizeof(fg_copy_desc),
                                         .declare = declare_copy_pass,
                                         .execute = run_blit_pass,
                                         .same_desc = &copy_pass};

static const fgi_ready_type resolve_pass = {.name = "Resolve",
                                            .kind = FG_RENDER,
                                            .desc_size = sizeof(fg_copy_desc),
                                            .declare = declare_copy_pass,
                                            .same_desc = &copy_pass};

fg_pass fg_create_copy_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc)
{
    return fgi_create_ready(graph, name, &copy_pass, desc);
}

fg_pass fg_create_blit_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc)
{
    return fgi_create_ready(graph, name, &blit_pass, desc);
}

fg_pass fg_create_resolve_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc)
{
    return fgi_create_ready(graph, name, &resolve_pass, desc);
}

fg_copy_desc *fg_copy_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &copy_pass);
}

/* ---- Mips ---- */

static void add_transfer(fgi_ready *ready, const char *step, fg_callback *run, fg_copy_desc copy)
{
    fg_pass pass;
    fgi_inner *inner = fgi_add_inner(ready, step, FG_TRANSFER, run, &pass);
    if (inner) {
        inner->copy = copy;
        declare_transfer(pass, &copy);
    }
}

static void add_mips(fgi_ready *ready, fg_resource texture)
{
    uint32_t mips = fg_describe(ready->graph, texture).mips;
    for (uint32_t mip = 1; mip < mips; mip++) {
        fgi_label step = fgi_numbered("mip", mip);
        add_transfer(ready, step.text, run_blit,
                     (fg_copy_desc){.target = {.resource = texture, .mip = mip},
                                    .source = {.resource = texture, .mip = mip - 1}});
    }
}

static void declare_mips(fgi_ready *ready)
{
    const fg_mip_desc *desc = fgi_state(ready);
    if (fg_describe(ready->graph, desc->texture).format)
        add_mips(ready, desc->texture);
    else
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT, "`texture` must be a texture of this frame");
}

static const fgi_ready_type mip_pass = {
    .name = "Mips", .desc_size = sizeof(fg_mip_desc), .declare = declare_mips};

fg_pass fg_create_mip_pass(fg_graph *graph, const char *name, const fg_mip_desc *desc)
{
    return fgi_create_ready(graph, name, &mip_pass, desc);
}

fg_mip_desc *fg_mip_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &mip_pass);
}

/* ---- Grabs ---- */

static void draw_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

static void add_grab(fgi_ready *ready, fg_aspect aspect, fg_resource given, fg_resource into)
{
    const char *field = aspect == FG_COLOR_ASPECT ? "color" : "depth";
    fg_target from =
        given.id ? (fg_target){.resource = given} : fgi_default_target(ready->graph, aspect);
    fg_copy_desc copy = {.target = {.resource = into},
                         .source = {.resource = from.resource,
                                    .mip = from.mip,
                                    .layer = from.layer,
                                    .layers = from.layers}};
    fg_pass pass;
    if (!from.resource.id)
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                       "`%s` is none, and no camera supplies it; name a texture", field);
    else if (fg_describe(ready->graph, from.resource).samples <= 1)
        add_transfer(ready, field, run_copy, copy);
    else if (fgi_add_inner(ready, field, FG_RENDER, draw_nothing, &pass))
        declare_resolve(pass, &copy);
}

static void declare_grab(fgi_ready *ready)
{
    const fg_grab_desc *desc = fgi_state(ready);
    if (desc->color_copy.id) {
        add_grab(ready, FG_COLOR_ASPECT, desc->color, desc->color_copy);
        add_mips(ready, desc->color_copy);
    }
    if (desc->depth_copy.id)
        add_grab(ready, FG_DEPTH_ASPECT, desc->depth, desc->depth_copy);
}

static const fgi_ready_type grab_pass = {
    .name = "Grab", .desc_size = sizeof(fg_grab_desc), .declare = declare_grab};

fg_pass fg_create_grab_pass(fg_graph *graph, const char *name, const fg_grab_desc *desc)
{
    return fgi_create_ready(graph, name, &grab_pass, desc);
}

fg_grab_desc *fg_grab_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &grab_pass);
}
