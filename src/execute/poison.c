/* Overwrites what a plan says is dead, around its steps and without changing it. */
#include "execute/executor.h"

static fg_clear_value poison_for(const fg_shape *shape)
{
    if (shape->type == FG_BUFFER)
        return (fg_clear_value){.uints = {0xdeadbeef}};
    if (fgi_aspects(shape) != FG_COLOR_ASPECT)
        return (fg_clear_value){.depth = {.depth = 0.3711F, .stencil = 0x5a}};
    if (fgi_formats[shape->format].number >= FG_UINT)
        return (fg_clear_value){.uints = {0x5a, 0x3c, 0x69, 1}};
    return (fg_clear_value){.color = {0.97F, 0.11F, 0.89F, 0.67F}};
}

/* With FG_LAYOUT_UNDEFINED, nothing will use it again. */
static void poison(fgi_context *context, uint32_t resource, fg_range range, uint32_t layout)
{
    const fg_declared_resource *declared = &context->base.resources[resource];
    if (declared->origin == FG_TRANSIENT && context->base.queue == FG_GRAPHICS_QUEUE)
        fgi_fill_in_place(context, resource, range, layout, poison_for(&declared->shape));
}

static void poison_use(fgi_context *context, const fg_planned_use *use)
{
    /* A clear cannot tell the slices of a 3D target apart. */
    if (context->base.resources[use->resource].shape.type != FG_TEXTURE_3D ||
        !fgi_is_target(use->usage))
        poison(context, use->resource, use->range, use->layout);
}

void fgi_poison_before(fgi_context *context, const fg_step *step)
{
    const fg_plan *plan = context->base.plan;
    for (uint32_t i = 0; i < step->pass_count; i++) {
        const fg_planned_pass *pass = &plan->passes[plan->order[step->first_pass + i]];
        for (uint32_t u = pass->first_use; u < pass->first_use + pass->use_count; u++)
            if (plan->uses[u].load == FG_DISCARD && (i == 0 || plan->uses[u].slot == FG_NO_SLOT))
                poison_use(context, &plan->uses[u]);
    }
}

void fgi_poison_after(fgi_context *context, const fg_step *step)
{
    const fg_plan *plan = context->base.plan;
    for (uint32_t i = 0; i < step->attachment_count; i++) {
        const fg_attachment *attachment = &plan->attachments[step->first_attachment + i];
        if (attachment->store == FG_STORE_OP_DONT_CARE)
            poison_use(context, &plan->uses[attachment->use]);
    }
    for (uint32_t i = 0; i < step->pass_count; i++) {
        const fg_planned_pass *pass = &plan->passes[plan->order[step->first_pass + i]];
        for (uint32_t u = pass->first_use; u < pass->first_use + pass->use_count; u++) {
            uint32_t resource = plan->uses[u].resource;
            const fg_planned_resource *planned = &plan->resources[resource];
            if ((u == pass->first_use || plan->uses[u - 1].resource != resource) &&
                &plan->steps[planned->last_step] == step &&
                planned->queues == 1 << FG_GRAPHICS_QUEUE)
                poison(context, resource, fgi_whole(&context->base.resources[resource].shape),
                       FG_LAYOUT_UNDEFINED);
        }
    }
}
