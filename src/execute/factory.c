/* Turns what a pass's factory chose into attachments, from the targets that the pass declared. */
#include "declare/builder.h"
#include "execute/executor.h"

static const fg_shape *shape_of(const fgi_context *context, const fg_planned_use *use)
{
    return &context->base.resources[use->resource].shape;
}

/* Adds a copy of the declared use that the target stands for. FG_NONE if there is none. */
static uint32_t choose(fgi_context *context, fgi_choice *choice, const fg_target *target,
                       fg_usage usage, uint32_t aspect)
{
    fg_use wanted = {
        .resource = target->resource.id ? target->resource : fg_backbuffer(context->graph),
        .usage = usage,
        .mip = target->mip,
        .layer = target->layer,
        .layers = target->layers,
        .aspects = aspect,
    };
    fg_binding binding;
    if (!fg_look_up(&context->base, &wanted, &binding))
        return FG_NONE;
    uint32_t index = choice->use_count++;
    choice->uses[index] = *binding.use;
    choice->uses[index].declared = index;
    choice->views[index] = binding.view;
    choice->clears[index] = target->clear;
    fgi_fill_in_depth(binding.shape, &choice->clears[index]);
    return index;
}

static void check_pair(fgi_context *context, const fg_planned_use *a, const fg_planned_use *b,
                       const char *fault)
{
    if (fault)
        fgi_fail_pass(context, FG_ERROR_ATTACHMENTS, "chose \"%.200s\" and \"%.200s\", but %s",
                      fgi_resource_name(context->graph, a->resource),
                      fgi_resource_name(context->graph, b->resource), fault);
}

static fg_attachment *attach(fgi_context *context, fgi_choice *choice, uint32_t index, uint8_t slot,
                             fg_load load)
{
    static const uint8_t load_ops[] = {FG_LOAD_OP_LOAD, FG_LOAD_OP_CLEAR, FG_LOAD_OP_DONT_CARE,
                                       FG_LOAD_OP_LOAD, FG_LOAD_OP_LOAD};
    if (index == FG_NONE)
        return NULL;
    fg_planned_use *use = &choice->uses[index];
    bool read_only = use->load == FG_READ_ONLY;
    if ((uint32_t)load > FG_READ_ONLY || (read_only && load != FG_KEEP && load != FG_READ_ONLY)) {
        fgi_fail_pass(
            context, FG_ERROR_ATTACHMENTS,
            "chose a load for \"%.200s\" that it cannot have; to clear it, declare a write",
            fgi_resource_name(context->graph, use->resource));
        return NULL;
    }
    use->slot = slot;
    use->load = (uint8_t)load;
    check_pair(context, choice->uses, use,
               fgi_target_mismatch(shape_of(context, choice->uses), choice->uses,
                                   shape_of(context, use), use));
    fg_attachment *attachment = &choice->attachments[choice->attachment_count++];
    *attachment = (fg_attachment){index, FG_NONE, slot, load_ops[load],
                                  read_only ? FG_STORE_OP_NONE : FG_STORE_OP_STORE};
    return attachment;
}

static void attach_color(fgi_context *context, fgi_choice *choice, uint8_t slot)
{
    const fg_target *target = &choice->desc.colors[slot];
    fg_attachment *attachment =
        attach(context, choice, choose(context, choice, target, FG_COLOR, 0), slot, target->load);
    if (!attachment || !target->resolve.id)
        return;
    fg_target resolve = {target->resolve, .mip = target->resolve_mip,
                         .layer = target->resolve_layer};
    attachment->resolve = choose(context, choice, &resolve, FG_COLOR, 0);
    if (attachment->resolve == FG_NONE)
        return;
    const fg_planned_use *from = &choice->uses[attachment->use];
    const fg_planned_use *to = &choice->uses[attachment->resolve];
    check_pair(context, from, to,
               fgi_resolve_mismatch(shape_of(context, from), from, shape_of(context, to), to));
}

static void attach_depth(fgi_context *context, fgi_choice *choice)
{
    const fg_target *target = &choice->desc.depth;
    const fg_format_info *format =
        fg_describe_format(fg_describe(context->graph, target->resource).format);
    uint32_t aspects = format ? format->aspects : FG_DEPTH_ASPECT;
    if (target->resolve.id)
        fgi_fail_pass(context, FG_ERROR_ATTACHMENTS,
                      "chose to resolve depth, which must be planned; use fg_renders");
    if (aspects != FG_STENCIL_ASPECT)
        attach(context, choice, choose(context, choice, target, FG_DEPTH, FG_DEPTH_ASPECT),
               FG_DEPTH_SLOT, target->load);
    bool own_load = choice->desc.stencil_load || aspects != FG_STENCIL_ASPECT;
    if (aspects & FG_STENCIL_ASPECT)
        attach(context, choice, choose(context, choice, target, FG_DEPTH, FG_STENCIL_ASPECT),
               FG_STENCIL_SLOT, own_load ? choice->desc.stencil_load : target->load);
}

bool fgi_choose_targets(fgi_context *context, fgi_choice *choice)
{
    const fgi_extras *extras = context->passes[context->pass].extras;
    fg_render_desc *desc = &choice->desc;
    *desc = (fg_render_desc){0};
    choice->use_count = choice->attachment_count = 0;
    context->moment = FGI_BESIDE;
    if (extras->factory)
        extras->factory(&context->base, desc, extras->factory_user);
    context->moment = FGI_IN_EXECUTE;
    uint32_t colors = fgi_color_count(desc);
    const char *fault = fgi_render_desc_fault(desc, colors);
    if (fault)
        fgi_fail_pass(context, FG_ERROR_ATTACHMENTS, "%s", fault);
    if (!colors && !desc->depth.resource.id && !desc->no_targets)
        colors = 1;
    for (uint32_t slot = 0; slot < colors; slot++)
        attach_color(context, choice, (uint8_t)slot);
    if (desc->depth.resource.id)
        attach_depth(context, choice);
    for (uint32_t a = 0; a < choice->use_count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (choice->uses[a].resource == choice->uses[b].resource &&
                memcmp(&choice->uses[a].range, &choice->uses[b].range, sizeof(fg_range)) == 0)
                check_pair(context, &choice->uses[a], &choice->uses[b],
                           "they are one; choose it once");
    if (context->error->code)
        return false;
    context->chosen = choice;
    fg_rendering *rendering = &context->base.rendering;
    *rendering = (fg_rendering){choice->attachments, choice->uses, choice->views, choice->clears,
                                .attachment_count = choice->attachment_count};
    if (choice->attachment_count) {
        const fg_shape *shape = shape_of(context, choice->uses);
        rendering->width = fgi_mip_extent(shape->width, choice->uses->range.mip);
        rendering->height = fgi_mip_extent(shape->height, choice->uses->range.mip);
        rendering->layers = choice->uses->range.layers;
    }
    return true;
}
