/* Why a pass runs at all, when it does, and on which queue. */
#include "inspect/explain/explainer.h"

#include "inspect/words.h"

enum {
    MOST_WRITES_TOLD = 4
};

static void say_fate_of_write(fg_explainer *self, const fgi_touch *write)
{
    const fgi_touch *next = fgi_touch_after(&self->declared, write);
    if (next && !fgi_consumes(next))
        fgi_say(self, " {p%u} replaces {r%u} before anything reads it.", next->pass,
                write->resource);
    else if (next && self->plan->passes[next->pass].step == FG_NONE)
        fgi_say(self, " {p%u} uses {r%u}, but is culled too.", next->pass, write->resource);
    else
        fgi_say(self, " Nothing reads what it leaves in {r%u}.", write->resource);
}

static void why_culled(fg_explainer *self, uint32_t pass)
{
    const fgi_history *history = &self->declared;
    uint32_t told = 0;
    fgi_say(self, "It is culled, as nothing that runs needs what it writes.");
    for (uint32_t i = history->starts[pass]; i < history->starts[pass + 1]; i++) {
        const fgi_touch *touch = fgi_touch_of(history, i);
        bool repeat = i > history->starts[pass] &&
                      fgi_touch_of(history, i - 1)->resource == touch->resource &&
                      fgi_writes(fgi_touch_of(history, i - 1));
        if (fgi_writes(touch) && !repeat && told++ < MOST_WRITES_TOLD)
            say_fate_of_write(self, touch);
    }
    fgi_say(self, " To keep it, read its output in a pass that runs, write an imported or "
                  "persistent resource, or call fg_keep.");
}

static bool say_output(fg_explainer *self, const fgi_touch *write)
{
    uint8_t origin = self->frame.resources[write->resource].origin;
    if (origin != FG_TRANSIENT)
        fgi_say(self, "It runs because it writes {r%u}, which is %s and so outlasts the frame.",
                write->resource, fgi_origin_words[origin]);
    return origin != FG_TRANSIENT;
}

static bool say_consumer(fg_explainer *self, const fgi_touch *write)
{
    const fgi_touch *next = fgi_touch_after(&self->run, write);
    if (!next || !fgi_consumes(next))
        return false;
    fgi_say(self, "It runs because {p%u} %s what it writes to {r%u}.", next->pass,
            fgi_writes(next) ? "builds on" : "reads", write->resource);
    return true;
}

/* Lets `say` speak of the first of the pass's writes that it can. */
static bool tell_a_write(fg_explainer *self, uint32_t pass,
                         bool (*say)(fg_explainer *self, const fgi_touch *write))
{
    for (uint32_t i = self->run.starts[pass]; i < self->run.starts[pass + 1]; i++)
        if (fgi_writes(fgi_touch_of(&self->run, i)) && say(self, fgi_touch_of(&self->run, i)))
            return true;
    return false;
}

void fgi_why_kept(fg_explainer *self, uint32_t pass)
{
    static const char *const causes[] = {
        [FG_KEPT_ON_REQUEST] = "fg_keep asks for it",
        [FG_KEPT_AS_FRAME_PASS] = "it is a frame pass, and those are culled only with `optimize`",
        [FG_KEPT_WITHOUT_WRITES] = "it declares no write, so its effects are unknown",
        [FG_KEPT_FOR_OUTPUT] = "it writes a resource that outlasts the frame",
        [FG_KEPT_FOR_CONSUMER] = "a pass that runs needs what it writes",
        [FG_KEPT_FOR_DEPENDENT] = "a pass that runs depends on it",
        [FG_KEPT_BY_SWITCH] = "culling is switched off"};
    uint8_t kept = self->plan->passes[pass].kept;
    if (kept == FG_CULLED)
        why_culled(self, pass);
    else if (kept == FG_KEPT_ON_REQUEST && !(self->frame.passes[pass].flags & FG_PASS_KEEP))
        fgi_say(self, "It runs because it has a hook.");
    else if (kept == FG_KEPT_FOR_DEPENDENT && self->dependent[pass] != FG_NONE)
        fgi_say(self, "It runs because {p%u} depends on it.", self->dependent[pass]);
    else if (!(kept == FG_KEPT_FOR_OUTPUT && tell_a_write(self, pass, say_output)) &&
             !(kept == FG_KEPT_FOR_CONSUMER && tell_a_write(self, pass, say_consumer)))
        fgi_say(self, "It runs because %s.", causes[kept]);
}

fgi_constraint fgi_last_constraint(const fg_explainer *self, uint32_t pass)
{
    fgi_constraint last = {self->awaited[pass], NULL, NULL};
    for (uint32_t i = self->run.starts[pass]; i < self->run.starts[pass + 1]; i++) {
        const fgi_touch *touch = fgi_touch_of(&self->run, i);
        const fgi_touch *earlier = fgi_touch_before(&self->run, touch, !fgi_writes(touch));
        if (earlier &&
            (last.pass == FG_NONE || self->position[earlier->pass] > self->position[last.pass]))
            last = (fgi_constraint){earlier->pass, earlier, touch};
    }
    return last;
}

void fgi_say_constraint(fg_explainer *self, fgi_constraint constraint)
{
    fgi_say(self, "{p%u} in step %u, ", constraint.pass, self->plan->passes[constraint.pass].step);
    if (!constraint.earlier) {
        fgi_say(self, "on which it depends");
        return;
    }
    fgi_say(self, "which %s ", fgi_writes(constraint.earlier) ? "writes" : "reads");
    fgi_say_part(self, constraint.earlier->resource, constraint.earlier->range);
    fgi_say(self, " before this pass %s it", fgi_writes(constraint.later) ? "writes" : "reads");
}

static const char *why_in_order(const fg_explainer *self, uint32_t pass)
{
    uint8_t flags = self->frame.passes[pass].flags;
    if (fgi_is_off(self, FG_NO_REORDERING, pass))
        return "reordering is switched off";
    if (self->options.schedule == FG_DECLARED)
        return "the schedule is `declared`";
    if (flags & (FG_PASS_ON_BEFORE | FG_PASS_ON_AFTER))
        return "no pass moves across one that has a hook";
    if (flags & FG_PASS_PINNED)
        return "frame passes keep the order of their tree, unless made with `optimize`";
    return "it may not pass an earlier hook, release or frame pass, or the schedule prefers it so";
}

void fgi_why_placed(fg_explainer *self, uint32_t pass)
{
    static const char *const remarks[] = {
        [FG_PLACED_WHEN_READY] = "",
        [FG_PLACED_BY_MERGE] = " It comes straight after the pass whose physical pass it shares.",
        [FG_PLACED_BY_MEMORY] =
            " It is held back, as it would break the limit on memory any earlier.",
        [FG_PLACED_BY_QUEUE] =
            " It is held back, so that its wait for another queue holds up less.",
        [FG_PLACED_AT_RANDOM] = " Within that, `shuffle` chose its place at random."};
    const fg_planned_pass *planned = &self->plan->passes[pass];
    if (planned->step == FG_NONE)
        return;
    fgi_constraint constraint = fgi_last_constraint(self, pass);
    if (constraint.pass == FG_NONE) {
        fgi_say(self, "It runs in step %u. No resource or dependency makes it wait.",
                planned->step);
    } else {
        fgi_say(self, "It runs in step %u. It must follow ", planned->step);
        fgi_say_constraint(self, constraint);
        fgi_say(self, ".");
    }
    if (planned->placed == FG_PLACED_IN_ORDER)
        fgi_say(self, " It keeps its declared place, as %s.", why_in_order(self, pass));
    else
        fgi_say(self, "%s", remarks[planned->placed]);
}

static void why_not_async(fg_explainer *self, uint32_t pass)
{
    const fg_declared_pass *declared = &self->frame.passes[pass];
    fgi_say(self, "It is marked async, but stays on the graphics queue: ");
    if (!(declared->kind == FG_TRANSFER ? self->caps->transfer_queue : self->caps->compute_queue)) {
        fgi_say(self, "the device has no %s queue.",
                declared->kind == FG_TRANSFER ? "transfer" : "compute");
        return;
    }
    if (fgi_is_off(self, FG_NO_ASYNC, pass)) {
        fgi_say(self, "async is switched off.");
        return;
    }
    if (declared->flags & (FG_PASS_ON_BEFORE | FG_PASS_ON_AFTER)) {
        fgi_say(self, "it has a hook.");
        return;
    }
    for (uint32_t i = self->run.starts[pass]; i < self->run.starts[pass + 1]; i++) {
        uint32_t resource = fgi_touch_of(&self->run, i)->resource;
        if (self->frame.resources[resource].origin == FG_IMPORTED &&
            !self->frame.resources[resource].shared) {
            fgi_say(self, "it uses {r%u}, an import that is not marked `shared`.", resource);
            return;
        }
    }
    fgi_say(self, declared->flags & FG_PASS_IDLE
                      ? "it executes nothing."
                      : "a transfer queue takes no depth, stencil or multisampled texture.");
}

void fgi_why_queue(fg_explainer *self, uint32_t pass)
{
    const fg_planned_pass *planned = &self->plan->passes[pass];
    const fg_declared_pass *declared = &self->frame.passes[pass];
    if (planned->step == FG_NONE)
        return;
    if (planned->queue != FG_GRAPHICS_QUEUE)
        fgi_say(self, "It runs on the %s queue, as fg_async allows.",
                fgi_queue_words[planned->queue]);
    else if (declared->kind == FG_RENDER || declared->kind == FG_PLAIN)
        fgi_say(self, "A %s pass always runs on the graphics queue.",
                fgi_kind_words[declared->kind]);
    else if (declared->flags & FG_PASS_ASYNC)
        why_not_async(self, pass);
    else
        fgi_say(self, "It runs on the graphics queue, as it is not marked with fg_async.");
}
