/* Each step alone: its queue, its barriers' masks, its merged passes and its attachments. */
#include "inspect/check/checker.h"

static bool queue_allows(uint32_t queue, uint32_t stages)
{
    uint32_t any = FG_COPY_STAGE | FG_HOST_STAGE | FG_EVERY_STAGE;
    uint32_t compute = any | FG_COMPUTE_STAGE | FG_INDIRECT_STAGE;
    return queue == FG_GRAPHICS_QUEUE || !(stages & ~(queue == FG_COMPUTE_QUEUE ? compute : any));
}

bool fgi_check_layout_allows(uint32_t layout, uint32_t access, uint32_t aspects)
{
    uint32_t looks = FG_SAMPLED_READ | FG_DEPTH_READ;
    uint32_t written =
        layout == FG_LAYOUT_DEPTH_WRITE_STENCIL_READ ? FG_DEPTH_ASPECT : FG_STENCIL_ASPECT;
    switch (layout) {
    case FG_LAYOUT_GENERAL:
        return true;
    case FG_LAYOUT_READ_ONLY: /* a depth resolve reads as colour does */
        return !(access & ~(looks | (aspects & FG_COLOR_ASPECT ? 0 : FG_COLOR_READ)));
    case FG_LAYOUT_ATTACHMENT:
        return !(access & ~(uint32_t)CHECK_TARGET_ACCESSES);
    case FG_LAYOUT_DEPTH_WRITE_STENCIL_READ:
    case FG_LAYOUT_DEPTH_READ_STENCIL_WRITE:
        return !(aspects & FG_COLOR_ASPECT) &&
               (!(aspects & written) ||
                fgi_check_layout_allows(FG_LAYOUT_ATTACHMENT, access, aspects)) &&
               (!(aspects & ~written) ||
                fgi_check_layout_allows(FG_LAYOUT_READ_ONLY, access, aspects));
    case FG_LAYOUT_COPY_SOURCE:
        return access == FG_COPY_READ;
    case FG_LAYOUT_COPY_TARGET:
        return access == FG_COPY_WRITE;
    default:
        return false;
    }
}

/* Vulkan refuses an access in a mask whose stages cannot make it. */
static bool stages_have(uint32_t stages, uint32_t access)
{
    static const uint16_t pairs[][2] = {{CHECK_SHADER_STAGES, FG_SAMPLED_READ | FG_STORAGE_READ |
                                                                  FG_STORAGE_WRITE |
                                                                  FG_UNIFORM_READ},
                                        {FG_COLOR_STAGE, FG_COLOR_READ | FG_COLOR_WRITE},
                                        {FG_DEPTH_STAGE, FG_DEPTH_READ | FG_DEPTH_WRITE},
                                        {FG_COPY_STAGE, FG_COPY_READ | FG_COPY_WRITE},
                                        {FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ | FG_INDEX_READ},
                                        {FG_INDIRECT_STAGE, FG_INDIRECT_READ},
                                        {FG_HOST_STAGE, FG_HOST_READ},
                                        {FG_EVERY_STAGE, (uint16_t)~FG_HOST_READ}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (stages & pairs[i][0])
            access &= ~(uint32_t)pairs[i][1];
    return !(access & ~(uint32_t)(FG_EVERY_READ | FG_EVERY_WRITE));
}

static bool check_barrier(checker *c, const fg_step *step, const fg_barrier *barrier)
{
    uint32_t resource = barrier->resource;
    bool texture = resource != FG_NONE && !check_is_buffer(c, resource);
    const char *fault = NULL;
    if (!queue_allows(step->queue, barrier->src_stages | barrier->dst_stages))
        fault = "names a stage that its queue lacks";
    else if (!stages_have(barrier->src_stages, barrier->src_access) ||
             !stages_have(barrier->dst_stages, barrier->dst_access))
        fault = "names an access that its stages cannot make";
    else if (texture && barrier->range.aspects != fgi_check_aspects(c, resource))
        fault = "leaves out an aspect";
    else if (texture && barrier->old_layout && !barrier->new_layout)
        fault = "changes to the undefined layout";
    else if (!texture && (barrier->old_layout || barrier->new_layout))
        fault = "has layouts, but is not of a texture";
    return !fault || fgi_check_fault(c, "the barrier of '%s' before pass '%s' %s.",
                                     fgi_check_resource_name(c, resource),
                                     fgi_check_pass_name(c, barrier->before), fault);
}

static bool touch_fault(checker *c, const check_touch *touch, const char *fault)
{
    return fgi_check_fault(c, "pass '%s' uses '%s', but %s.", fgi_check_pass_name(c, touch->pass),
                           fgi_check_resource_name(c, touch->resource), fault);
}

/* Callbacks get their views and layouts from the planned uses, so each touch needs one. */
static bool find_layout(checker *c, check_touch *touch)
{
    bool volume = c->declared.resources[touch->resource].shape.type == FG_TEXTURE_3D;
    uint32_t missing = touch->range.aspects;
    for (uint32_t i = c->last_uses[touch->resource]; i && missing; i = c->earlier_uses[i - 1]) {
        const fg_planned_use *use = &c->plan->uses[i - 1];
        fg_range range = use->range;
        range.aspects = touch->range.aspects;
        if (volume && touch->slot == FG_NO_SLOT) {
            range.layer = touch->range.layer;
            range.layers = touch->range.layers;
        }
        if (use->usage == touch->usage && use->range.aspects & missing &&
            fgi_check_covers(range, touch->range)) {
            missing &= ~(uint32_t)use->range.aspects;
            touch->layout = use->layout;
        }
    }
    return !missing || touch_fault(c, touch, "has no planned use of it");
}

static bool find_layouts(checker *c, uint32_t pass)
{
    const fg_planned_pass *planned = &c->plan->passes[pass];
    CHECK_EACH_TOUCH (touch, c, pass)
        c->last_uses[touch->resource] = 0;
    for (uint32_t i = planned->first_use; i - planned->first_use < planned->use_count; i++) {
        c->earlier_uses[i] = c->last_uses[c->plan->uses[i].resource];
        c->last_uses[c->plan->uses[i].resource] = i + 1;
    }
    CHECK_EACH_TOUCH (touch, c, pass)
        if (!find_layout(c, touch))
            return false;
    return true;
}

static bool executes(const checker *c, uint32_t pass)
{
    return !(c->declared.passes[pass].flags & FG_PASS_IDLE);
}

/* `before` and `after` count the other passes of the step that execute. */
static bool check_pass_in_step(checker *c, const fg_step *step, uint32_t pass, uint32_t before,
                               uint32_t after)
{
    const fg_declared_pass *declared = &c->declared.passes[pass];

    uint32_t async_kind = step->queue == FG_COMPUTE_QUEUE ? FG_COMPUTE : FG_TRANSFER;

    const char *fault = NULL;
    if (executes(c, pass) && (declared->kind != step->kind || step->fill != FG_NONE))
        fault = "is in a step of another kind";
    else if ((declared->flags & FG_PASS_ON_BEFORE && before) ||
             (declared->flags & FG_PASS_ON_AFTER && after))
        fault = "has a hook inside a physical pass";
    else if (executes(c, pass) && declared->flags & FG_PASS_FACTORY && (before || after))
        fault = "has a factory, and is merged";
    else if (step->queue != FG_GRAPHICS_QUEUE &&
             (executes(c, pass) || declared->flags & CHECK_HOOKS) &&
             (!(declared->flags & FG_PASS_ASYNC) || declared->flags & CHECK_HOOKS ||
              (declared->kind != async_kind && declared->kind != FG_TRANSFER)))
        fault = "may not leave the graphics queue";
    if (fault)
        return fgi_check_fault(c, "pass '%s' %s.", fgi_check_pass_name(c, pass), fault);
    return find_layouts(c, pass);
}

static bool check_passes(checker *c, const fg_step *step)
{
    uint32_t before = 0, after = 0;
    for (uint32_t i = 0; i < step->pass_count; i++)
        after += executes(c, c->plan->order[step->first_pass + i]);
    for (uint32_t i = 0; i < step->pass_count; i++) {
        uint32_t pass = c->plan->order[step->first_pass + i];
        after -= executes(c, pass);
        if (!check_pass_in_step(c, step, pass, before, after))
            return false;
        before += executes(c, pass);
    }
    return true;
}

static bool is_view_of(const checker *c, uint32_t use, const check_touch *touch)
{
    if (use == FG_NONE || c->plan->uses[use].resource != touch->resource)
        return false;
    fg_range range = c->plan->uses[use].range;
    return range.mip == touch->range.mip && range.mips == 1 && range.layer == touch->range.layer &&
           range.layers == touch->range.layers;
}

/* The slots that the aspects of a target or a resolve take, a bit for each. */
static uint32_t slots_of(const check_touch *touch, uint32_t aspects)
{
    if (touch->slot < FG_DEPTH_SLOT)
        return 1U << touch->slot;
    return (aspects & FG_DEPTH_ASPECT ? 1U << FG_DEPTH_SLOT : 0) |
           (aspects & FG_STENCIL_ASPECT ? 1U << FG_STENCIL_SLOT : 0);
}

typedef struct slot_sets {
    uint32_t attached, drawn, resolved;
} slot_sets;

static bool match_attachments(checker *c, const fg_step *step, uint32_t pass, slot_sets *sets)
{
    const fg_attachment *attachments = c->plan->attachments + step->first_attachment;
    CHECK_EACH_TOUCH (touch, c, pass) {
        if (touch->slot == FG_NO_SLOT)
            continue;
        bool resolves = touch->usage == FG_RESOLVE;
        uint32_t slots = slots_of(touch, fgi_check_aspects(c, touch->resource)), found = 0;
        for (const fg_attachment *it = attachments; it < attachments + step->attachment_count; it++)
            if (is_view_of(c, resolves ? it->resolve : it->use, touch))
                found |= 1U << it->slot;
        if (slots & ~found)
            return touch_fault(c, touch, "its physical pass does not have that in the same slot");
        *(resolves ? &sets->resolved : &sets->attached) |= slots;
        sets->drawn |= !resolves && check_writes(touch) ? slots_of(touch, touch->range.aspects) : 0;
        const fg_shape *shape = &c->declared.resources[touch->resource].shape;
        if (step->width != FGI_MAX(shape->width >> touch->range.mip, 1) ||
            step->height != FGI_MAX(shape->height >> touch->range.mip, 1) ||
            step->layers != touch->range.layers)
            return touch_fault(c, touch, "its physical pass has another size");
    }
    return true;
}

static bool check_attachments(checker *c, const fg_step *step)
{
    slot_sets planned = {0};
    for (uint32_t i = 0; i < step->attachment_count; i++) {
        const fg_attachment *attachment = &c->plan->attachments[step->first_attachment + i];
        if (planned.attached >> attachment->slot)
            return fgi_check_fault(c, "attachment %u is out of order.", step->first_attachment + i);
        planned.attached |= 1U << attachment->slot;
        planned.resolved |= attachment->resolve != FG_NONE ? 1U << attachment->slot : 0;
    }
    uint32_t resolved = 0, last = FG_NONE;
    for (uint32_t i = 0; i < step->pass_count; i++) {
        uint32_t pass = c->plan->order[step->first_pass + i];
        if (!executes(c, pass))
            continue;
        slot_sets own = {0};
        if (!match_attachments(c, step, pass, &own))
            return false;
        if (own.attached != planned.attached)
            return fgi_check_fault(c, "pass '%s' gets attachments that it did not declare.",
                                   fgi_check_pass_name(c, pass));
        if (own.drawn & resolved & ~own.resolved)
            return fgi_check_fault(c, "pass '%s' draws into the resolve of an earlier pass.",
                                   fgi_check_pass_name(c, pass));
        resolved |= own.resolved;
        last = pass;
    }
    return (resolved == planned.resolved && (last != FG_NONE || !planned.attached)) ||
           fgi_check_fault(c, "the physical pass of '%s' has a target that no pass declared.",
                           fgi_check_pass_name(c, last));
}

/* A transfer queue clears only buffers, and only a graphics queue clears depth. */
static bool check_fill(checker *c, const fg_step *step)
{
    uint32_t resource = c->plan->uses[step->fill].resource;
    bool color = fgi_check_aspects(c, resource) == FG_COLOR_ASPECT;
    return step->queue == FG_GRAPHICS_QUEUE || check_is_buffer(c, resource) ||
           (color && step->queue == FG_COMPUTE_QUEUE) ||
           fgi_check_fault(c, "'%s' is filled on a queue that cannot clear it.",
                           fgi_check_resource_name(c, resource));
}

bool fgi_check_steps(checker *c)
{
    c->last_uses = fgi_check_take(c, c->declared.resource_count, sizeof *c->last_uses);
    c->earlier_uses = fgi_check_take(c, c->plan->use_count, sizeof *c->earlier_uses);
    if (!c->last_uses || !c->earlier_uses)
        return false;
    for (uint32_t index = 0; index < c->plan->step_count; index++) {
        const fg_step *step = &c->plan->steps[index];
        for (uint32_t i = 0; i < step->barrier_count; i++)
            if (!check_barrier(c, step, &c->plan->barriers[step->first_barrier + i]))
                return false;
        if (!check_passes(c, step) || !check_attachments(c, step) ||
            (step->fill != FG_NONE && !check_fill(c, step)))
            return false;
    }
    return true;
}
