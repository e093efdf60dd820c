/* Render descriptors, which become uses with slots. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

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

/* Opens a render pass, with its earlier descriptor or factory gone. */
static fgi_extras *start_over(fg_pass pass, const char *call, fgi_builder *builder)
{
    if (!fgi_open_pass(pass, call, builder))
        return NULL;
    if (builder->key->kind != FG_RENDER) {
        fgi_fail(pass.graph, FG_ERROR_USAGE,
                 "%s was called on pass \"%.200s\", which does not render; make it FG_RENDER", call,
                 builder->pass->name);
        return NULL;
    }
    fgi_extras *extras = fgi_own_extras(builder);
    if (!extras)
        return NULL;
    if (builder->recipe)
        fgi_forget_uses(builder->recipe, extras->first_target, extras->target_count);
    else
        for (uint32_t i = 0; i < extras->target_count; i++)
            builder->uses->items[extras->first_target + i].usage = FG_NO_USAGE;
    builder->key->flags &= (uint8_t) ~(FG_PASS_FACTORY | FG_PASS_NO_TARGETS);
    builder->pass->marks &= ~(uint32_t)FGI_HAS_TARGET_DESC;
    extras->first_target = builder->uses->count;
    extras->target_count = 0;
    extras->factory = NULL;
    extras->viewport = (fg_rect){0};
    extras->tag = 0;
    return extras;
}

static void add_target(const fgi_builder *builder, const fg_target *target, uint8_t slot,
                       fg_load stencil_load)
{
    const fg_graph *graph = builder->graph;
    fg_use use = {
        .resource = target->resource.id ? target->resource : fg_backbuffer(graph),
        .usage = slot == FG_DEPTH_SLOT ? FG_DEPTH : FG_COLOR,
        .load = target->load,
        .mip = target->mip,
        .layer = target->layer,
        .layers = target->layers,
        .clear = target->clear,
    };
    fg_shape shape = {0};
    if (fgi_is_live(graph, use.resource))
        shape = graph->resources.keys[FGI_INDEX(use.resource.id)].shape;
    if (slot == FG_DEPTH_SLOT && fgi_aspects(&shape) == FGI_DEPTH_STENCIL) {
        use.aspects = FG_DEPTH_ASPECT;
        fgi_add_use(builder, &use, slot);
        use.aspects = FG_STENCIL_ASPECT;
        use.load = stencil_load;
    } else if (fgi_aspects(&shape) == FG_STENCIL_ASPECT && stencil_load) {
        use.load = stencil_load;
    }
    fgi_add_use(builder, &use, slot);
    if (target->resolve.id) {
        fg_use resolve = {
            .resource = target->resolve,
            .usage = FG_RESOLVE,
            .load = FG_DISCARD,
            .mip = target->resolve_mip,
            .layer = target->resolve_layer,
            .layers = target->layers ? target->layers : shape.layers - target->layer,
        };
        fgi_add_use(builder, &resolve, slot);
    }
}

const char *fgi_render_desc_fault(const fg_render_desc *desc, uint32_t colors)
{
    for (uint32_t i = FGI_MAX(colors, 1); i < FG_MAX_COLORS; i++)
        if (desc->colors[i].resource.id || desc->colors[i].load)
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
    fgi_extras *extras = start_over(pass, "fg_renders", &builder);
    if (!extras || !desc)
        return;
    uint32_t colors = fgi_color_count(desc);
    const char *fault = fgi_render_desc_fault(desc, colors);
    if (fault) {
        fgi_fail(pass.graph, FG_ERROR_ATTACHMENTS, "pass \"%.200s\" %s", builder.pass->name, fault);
        return;
    }
    for (uint32_t i = 0; i < colors; i++)
        add_target(&builder, &desc->colors[i], (uint8_t)i, FG_KEEP);
    if (desc->depth.resource.id)
        add_target(&builder, &desc->depth, FG_DEPTH_SLOT, desc->stencil_load);
    extras->target_count = builder.uses->count - extras->first_target;
    extras->viewport = desc->viewport;
    extras->tag = desc->tag;
    if (desc->no_targets || desc->viewport.width)
        builder.pass->marks |= FGI_ELABORATE;
    if (desc->no_targets)
        builder.key->flags |= FG_PASS_NO_TARGETS;
    if (desc->no_targets || extras->target_count)
        builder.pass->marks |= FGI_HAS_TARGET_DESC;
}

void fg_renders_later(fg_pass pass, fg_render_factory *factory, void *user)
{
    fgi_builder builder;
    fgi_extras *extras = start_over(pass, "fg_renders_later", &builder);
    if (!extras || !factory)
        return;
    extras->factory = factory;
    extras->factory_user = user;
    builder.key->flags |= FG_PASS_FACTORY;
    builder.pass->marks |= FGI_ELABORATE;
}
