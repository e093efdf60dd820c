/* Render descriptors, which become uses with slots. */
#include "declare/uses.h"

uint32_t fgi_color_count(const fg_render_desc *desc)
{
    const fg_target *first = &desc->colors[0];
    bool named = first->resource.id || first->load || first->resolve.id || first->mip ||
                 first->layer || first->layers;
    if (!named && !desc->colors[1].resource.id)
        return 0;
    uint32_t count = 1;
    while (count < FG_MAX_COLORS && desc->colors[count].resource.id)
        count++;
    return count;
}

static FGI_NOINLINE void forget_descriptor(fgi_builder builder)
{
    fgi_pass *pass = builder.pass;
    uint32_t count = pass->marks & FGI_HAS_TARGET_DESC ? pass->target_count : 0;
    if (builder.recipe)
        fgi_forget_uses(builder.recipe, pass->first_target, count);
    else
        while (count--)
            builder.uses->items[pass->first_target + count].usage = FG_NO_USAGE;
    builder.key->flags &= (uint8_t) ~(FG_PASS_FACTORY | FG_PASS_NO_TARGETS);
    pass->marks &= ~(uint32_t)FGI_HAS_TARGET_DESC;
    fgi_extras *extras = fgi_own_extras(&builder);
    if (extras) {
        extras->factory = NULL;
        extras->viewport = (fg_rect){0};
        extras->tag = 0;
    }
}

/* Opens a render pass, with its earlier descriptor or factory gone. */
static FGI_INLINE bool start_over(fg_pass pass, const char *call, fgi_builder *builder)
{
    if (!fgi_open_pass(pass, call, builder))
        return false;
    if (builder->key->kind != FG_RENDER) {
        fgi_fail(pass.graph, FG_ERROR_USAGE,
                 "%s was called on pass \"%.200s\", which does not render; make it FG_RENDER", call,
                 builder->pass->name);
        return false;
    }
    if (builder->pass->marks & FGI_WAS_DESCRIBED)
        forget_descriptor(*builder);
    builder->pass->marks |= FGI_WAS_DESCRIBED;
    return true;
}

static FGI_INLINE void add_aspect(const fgi_builder *builder, const fg_target *target,
                                  fg_resource resource, uint8_t slot, fg_load load,
                                  uint32_t aspects)
{
    fg_use use = {
        .resource = resource,
        .usage = slot == FG_DEPTH_SLOT ? FG_DEPTH : FG_COLOR,
        .mip = target->mip,
        .layer = target->layer,
        .layers = target->layers,
        .aspects = aspects,
    };
    fgi_add_use(builder, &use, load, &target->clear, slot);
}

static FGI_NOINLINE void add_resolve(fgi_builder builder, const fg_target *target,
                                     fg_resource resource, uint8_t slot)
{
    fg_use use = {
        .resource = target->resolve,
        .usage = FG_RESOLVE,
        .mip = target->resolve_mip,
        .layer = target->resolve_layer,
        .layers = target->layers ? target->layers
                                 : fg_describe(builder.graph, resource).layers - target->layer,
    };
    fgi_add_use(&builder, &use, FG_DISCARD, &target->clear, slot);
}

static FGI_INLINE void add_color(const fgi_builder *builder, const fg_target *target, uint8_t slot)
{
    fg_resource resource = target->resource.id ? target->resource : fg_backbuffer(builder->graph);
    add_aspect(builder, target, resource, slot, target->load, 0);
    if (target->resolve.id)
        add_resolve(*builder, target, resource, slot);
}

static FGI_NOINLINE void add_depth(fgi_builder builder, const fg_target *target,
                                   fg_load stencil_load)
{
    const fg_graph *graph = builder.graph;
    fg_resource resource = target->resource;
    uint32_t aspects = fgi_is_live(graph, resource)
                           ? fgi_aspects(&graph->resources.keys[FGI_INDEX(resource.id)].shape)
                           : 0;
    if (aspects == FGI_DEPTH_STENCIL) {
        add_aspect(&builder, target, resource, FG_DEPTH_SLOT, target->load, FG_DEPTH_ASPECT);
        add_aspect(&builder, target, resource, FG_DEPTH_SLOT, stencil_load, FG_STENCIL_ASPECT);
    } else {
        bool stencil = aspects == FG_STENCIL_ASPECT && stencil_load;
        add_aspect(&builder, target, resource, FG_DEPTH_SLOT, stencil ? stencil_load : target->load,
                   0);
    }
    if (target->resolve.id)
        add_resolve(builder, target, resource, FG_DEPTH_SLOT);
}

/* What few passes have. */
static FGI_NOINLINE void set_extras(fgi_builder builder, const fg_render_desc *desc)
{
    fgi_extras *extras = fgi_own_extras(&builder);
    if (!extras)
        return;
    extras->viewport = desc->viewport;
    extras->tag = desc->tag;
    if (desc->no_targets || desc->viewport.width)
        builder.pass->marks |= FGI_ELABORATE;
    if (desc->no_targets)
        builder.key->flags |= FG_PASS_NO_TARGETS;
}

const char *fgi_render_desc_fault(const fg_render_desc *desc, uint32_t colors)
{
    uint64_t later = 0;
    for (uint32_t i = FGI_MAX(colors, 1); i < FG_MAX_COLORS; i++)
        later |= desc->colors[i].resource.id | (uint32_t)desc->colors[i].load;
    if (later)
        return "leaves a gap in its colour targets; give each slot up to the last a resource";
    if (!desc->depth.resource.id &&
        (desc->depth.load || desc->stencil_load || desc->depth.resolve.id))
        return "clears or resolves depth with no depth target; name one in `depth.resource`";
    if (desc->no_targets && (colors || desc->depth.resource.id))
        return "says `no_targets` and names a target; do one or the other";
    if (desc->viewport.width && !desc->viewport.height)
        return "has a viewport with a width but no height; give both, or neither";
    return NULL;
}

void fg_renders(fg_pass pass, const fg_render_desc *desc)
{
    fgi_builder builder;
    if (!start_over(pass, "fg_renders", &builder) || !desc)
        return;
    uint32_t colors = fgi_color_count(desc);
    const char *fault = fgi_render_desc_fault(desc, colors);
    if (fault) {
        fgi_fail(pass.graph, FG_ERROR_ATTACHMENTS, "pass \"%.200s\" %s", builder.pass->name, fault);
        return;
    }
    builder.pass->first_target = builder.uses->count;
    for (uint32_t i = 0; i < colors; i++)
        add_color(&builder, &desc->colors[i], (uint8_t)i);
    if (desc->depth.resource.id)
        add_depth(builder, &desc->depth, desc->stencil_load);
    builder.pass->target_count = builder.uses->count - builder.pass->first_target;
    if (desc->no_targets || builder.pass->target_count)
        builder.pass->marks |= FGI_HAS_TARGET_DESC;
    if (desc->viewport.width || desc->tag || desc->no_targets)
        set_extras(builder, desc);
}

void fg_renders_later(fg_pass pass, fg_render_factory *factory, void *user)
{
    fgi_builder builder;
    if (!start_over(pass, "fg_renders_later", &builder) || !factory)
        return;
    fgi_extras *extras = fgi_own_extras(&builder);
    if (!extras)
        return;
    extras->factory = factory;
    extras->factory_user = user;
    builder.key->flags |= FG_PASS_FACTORY;
    builder.pass->marks |= FGI_ELABORATE;
}
