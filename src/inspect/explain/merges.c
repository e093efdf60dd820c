/* Why two passes share a physical pass, or do not. Each `say_` function tries one obstacle between
   an earlier pass `a` and a later pass `b`, and tells whether it found one. */
#include "inspect/explain/explainer.h"

#include "base/format.h"
#include "inspect/words.h"

static const fg_step *step_of(const fg_explainer *self, uint32_t pass)
{
    return &self->plan->steps[self->plan->passes[pass].step];
}

static bool say_kinds(fg_explainer *self, uint32_t a, uint32_t b)
{
    uint8_t first = self->frame.passes[a].kind;
    uint8_t second = self->frame.passes[b].kind;
    if (first != second)
        fgi_say(self, "one is a %s pass, and the other a %s pass.", fgi_kind_words[first],
                fgi_kind_words[second]);
    else if (first == FG_PLAIN)
        fgi_say(self, "plain passes have none.");
    else if (step_of(self, a)->queue != step_of(self, b)->queue)
        fgi_say(self, "they run on different queues.");
    else
        return false;
    return true;
}

static bool say_flags(fg_explainer *self, uint32_t a, uint32_t b)
{
    uint8_t first = self->frame.passes[a].flags;
    uint8_t second = self->frame.passes[b].flags;
    if (fgi_is_off(self, FG_NO_MERGING, FGI_MAX(a, b)))
        fgi_say(self, "merging is switched off.");
    else if (fgi_is_off(self, FG_NO_TIGHT_BARRIERS, FGI_MAX(a, b)))
        fgi_say(self, "a full barrier follows each pass, as tight barriers are switched off.");
    else if ((first | second) & FG_PASS_IDLE)
        fgi_say(self, "{p%u} executes nothing, so it opens none.", first & FG_PASS_IDLE ? a : b);
    else if ((first | second) & FG_PASS_FACTORY)
        fgi_say(self, "{p%u} chooses its targets at execute time.",
                first & FG_PASS_FACTORY ? a : b);
    else if (first & FG_PASS_ON_AFTER || second & FG_PASS_ON_BEFORE)
        fgi_say(self, "a hook of {p%u} runs between them, outside any physical pass.",
                first & FG_PASS_ON_AFTER ? a : b);
    else if ((first | second) & FG_PASS_NO_TARGETS)
        fgi_say(self, "{p%u} has no targets.", first & FG_PASS_NO_TARGETS ? a : b);
    else
        return false;
    return true;
}

static const fg_attachment *attachment_in(const fg_plan *plan, const fg_step *step, uint32_t slot)
{
    for (uint32_t i = 0; i < step->attachment_count; i++)
        if (plan->attachments[step->first_attachment + i].slot == slot)
            return &plan->attachments[step->first_attachment + i];
    return NULL;
}

static void say_target(fg_explainer *self, uint32_t pass, const fg_attachment *attachment)
{
    fgi_say(self, "{p%u} has ", pass);
    if (attachment) {
        const fg_planned_use *use = &self->plan->uses[attachment->use];
        fg_range range = use->range;
        range.aspects = 0;
        fgi_say_part(self, use->resource, range);
    } else {
        fgi_say(self, "nothing");
    }
}

static bool same_target(const fg_plan *plan, const fg_attachment *a, const fg_attachment *b)
{
    if (!a || !b)
        return a == b;
    const fg_planned_use *x = &plan->uses[a->use];
    const fg_planned_use *y = &plan->uses[b->use];
    return x->resource == y->resource && x->range.mip == y->range.mip &&
           x->range.layer == y->range.layer && x->range.layers == y->range.layers;
}

static bool say_targets(fg_explainer *self, uint32_t a, uint32_t b)
{
    for (uint32_t slot = 0; slot < FG_SLOT_COUNT; slot++) {
        const fg_attachment *first = attachment_in(self->plan, step_of(self, a), slot);
        const fg_attachment *second = attachment_in(self->plan, step_of(self, b), slot);
        if (same_target(self->plan, first, second))
            continue;
        if (slot < FG_DEPTH_SLOT)
            fgi_say(self, "their targets differ. In colour slot %u, ", slot);
        else
            fgi_say(self, "their targets differ. For depth and stencil, ");
        say_target(self, a, first);
        fgi_say(self, " and ");
        say_target(self, b, second);
        fgi_say(self, ".");
        return true;
    }
    return false;
}

/* Drawing after drawing, into one target, is in order without a barrier. */
static bool say_hazard(fg_explainer *self, uint32_t a, uint32_t b)
{
    uint32_t unguarded = self->wave[self->plan->passes[a].step];
    for (uint32_t i = self->run.starts[b]; i < self->run.starts[b + 1]; i++) {
        const fgi_touch *touch = fgi_touch_of(&self->run, i);
        const fgi_touch *earlier = fgi_touch_before(&self->run, touch, !fgi_writes(touch));
        if (!earlier || self->position[earlier->pass] < unguarded)
            continue;
        bool inside = step_of(self, earlier->pass) == step_of(self, a);
        if (step_of(self, earlier->pass) == step_of(self, b) ||
            (inside && fgi_is_target(touch->usage) && earlier->usage == touch->usage))
            continue;
        fgi_say(self, "{p%u} must follow ", b);
        fgi_say_constraint(self, (fgi_constraint){earlier->pass, earlier, touch});
        fgi_say(self, step_of(self, earlier->pass) > step_of(self, a)
                          ? ", and that runs between them."
                          : ", and that takes a barrier.");
        return true;
    }
    uint32_t awaited = self->awaited[b];
    if (awaited == FG_NONE || self->position[awaited] < unguarded)
        return false;
    fgi_say(self, "{p%u} depends on {p%u}, which takes a barrier between them.", b, awaited);
    return true;
}

static bool say_loads(fg_explainer *self, uint32_t a, uint32_t b)
{
    const fg_plan *plan = self->plan;
    for (uint32_t slot = 0; slot < FG_SLOT_COUNT; slot++) {
        const fg_attachment *first = attachment_in(plan, step_of(self, a), slot);
        const fg_attachment *second = attachment_in(plan, step_of(self, b), slot);
        if (!first || !second)
            continue;
        uint32_t target = plan->uses[second->use].resource;
        if (second->load == FG_LOAD_OP_CLEAR)
            fgi_say(self, "{p%u} clears {r%u}, which only the start of one can do.", b, target);
        else if (first->resolve != FG_NONE)
            fgi_say(self, "the first resolves {r%u}, which ends it.", target);
        else if (plan->uses[first->use].layout != plan->uses[second->use].layout)
            fgi_say(self, "{r%u} must change from the %s layout to %s between them.", target,
                    fgi_layout_words[plan->uses[first->use].layout],
                    fgi_layout_words[plan->uses[second->use].layout]);
        else if (second->load == FG_LOAD_OP_DONT_CARE)
            fgi_say(self, "{p%u} discards {r%u}, so it starts afresh.", b, target);
        else
            continue;
        return true;
    }
    return false;
}

/* What is left when the two could have merged: the schedule put something between them. */
static void say_schedule(fg_explainer *self, uint32_t a, uint32_t b)
{
    const fg_plan *plan = self->plan;
    const fg_step *step = step_of(self, b);
    uint32_t next = step_of(self, a)->first_pass + step_of(self, a)->pass_count;
    if (plan->passes[b].placed == FG_PLACED_BY_MEMORY) {
        fgi_say(self, "{p%u} is held back by the limit on memory.", b);
        return;
    }
    if (next < step->first_pass) {
        fgi_say(self, "the schedule runs {p%u} between them.", plan->order[next]);
        return;
    }
    if (step[-1].fill != FG_NONE)
        fgi_say(self, "{r%u} is filled between them.", plan->uses[step[-1].fill].resource);
    else if (step->batch != step_of(self, a)->batch)
        fgi_say(self, "a submission ends between them, for the sake of another queue.");
    else if (step->barrier_count)
        fgi_say(self, "a batch of barriers lies between them.");
    else if (step->kind != FG_TRANSFER)
        fgi_say(self, "the schedule keeps them apart.");
    else
        fgi_say(self, "copy passes are recorded one by one.");
}

void fgi_why_pair(fg_explainer *self, uint32_t one, uint32_t other)
{
    const fg_planned_pass *passes = self->plan->passes;
    if (passes[one].step == FG_NONE || passes[other].step == FG_NONE) {
        fgi_say(self, "{p%u} is culled.", passes[one].step == FG_NONE ? one : other);
        return;
    }
    uint32_t a = self->position[one] < self->position[other] ? one : other;
    uint32_t b = a == one ? other : one;
    if (passes[a].step != passes[b].step) {
        fgi_say(self, "{p%u} and {p%u} share no physical pass: ", a, b);
        if (!say_kinds(self, a, b) && !say_flags(self, a, b) && !say_targets(self, a, b) &&
            !say_hazard(self, a, b) && !say_loads(self, a, b))
            say_schedule(self, a, b);
    } else if ((self->frame.passes[a].flags | self->frame.passes[b].flags) & FG_PASS_IDLE) {
        fgi_say(self, "{p%u} executes nothing, so it rides along in step %u.",
                self->frame.passes[b].flags & FG_PASS_IDLE ? b : a, passes[a].step);
    } else {
        fgi_say(self,
                "{p%u} and {p%u} share a physical pass: %s, and need no barrier between them.", a,
                b,
                step_of(self, a)->kind == FG_RENDER ? "they have the same targets"
                                                    : "they are of one kind");
    }
}

/* The pass that a reader would expect this one to merge with: the last to draw to one of its
   targets, or for other kinds the one just before it. */
static uint32_t natural_partner(const fg_explainer *self, uint32_t pass)
{
    uint32_t position = self->position[pass];
    while (position && self->frame.passes[self->plan->order[position - 1]].flags & FG_PASS_IDLE)
        position--;
    if (self->frame.passes[pass].kind != FG_RENDER || position > step_of(self, pass)->first_pass)
        return position ? self->plan->order[position - 1] : FG_NONE;
    uint32_t partner = FG_NONE;
    for (uint32_t i = self->run.starts[pass]; i < self->run.starts[pass + 1]; i++) {
        const fgi_touch *touch = fgi_touch_of(&self->run, i);
        const fgi_touch *earlier =
            fgi_is_target(touch->usage) ? fgi_touch_before(&self->run, touch, true) : NULL;
        if (earlier && fgi_is_target(earlier->usage) &&
            (partner == FG_NONE || self->position[earlier->pass] > self->position[partner]))
            partner = earlier->pass;
    }
    return partner;
}

void fgi_why_merged(fg_explainer *self, uint32_t pass)
{
    if (self->plan->passes[pass].step == FG_NONE)
        return;
    bool idle = self->frame.passes[pass].flags & FG_PASS_IDLE;
    uint32_t partner = idle ? FG_NONE : natural_partner(self, pass);
    if (idle)
        fgi_say(self, "It executes nothing, so it opens no physical pass.");
    else if (self->frame.passes[pass].kind == FG_PLAIN)
        fgi_say(self, "A plain pass needs no physical pass.");
    else if (partner != FG_NONE)
        fgi_why_pair(self, partner, pass);
    else
        fgi_say(self, "It starts a physical pass, as %s.",
                self->frame.passes[pass].kind == FG_RENDER
                    ? "no earlier pass drew what its targets hold"
                    : "it is the first to execute");
}
