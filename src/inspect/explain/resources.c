/* Why a resource gets a barrier, a load, a store or a fill, and where its memory is. */
#include "inspect/explain/explainer.h"

#include "inspect/words.h"

enum {
    MOST_SHARERS_TOLD = 16
};

static void say_side(fg_explainer *self, uint32_t stages, uint32_t access)
{
    if (!stages) {
        fgi_say(self, "nothing");
        return;
    }
    fgi_say_bits(self, fgi_stage_words, stages);
    if (access) {
        fgi_say(self, " (");
        fgi_say_bits(self, fgi_access_words, access);
        fgi_say(self, ")");
    }
}

static void say_global_barrier(fg_explainer *self, const fg_barrier *barrier)
{
    bool between = barrier->after != FG_NONE && barrier->before != FG_NONE;
    if (barrier->aliasing)
        fgi_say(self, "Memory changes hands here, so its earlier users must finish.");
    else if (self->options.switches & FG_NO_TIGHT_BARRIERS)
        fgi_say(self, "A barrier on all memory, as tight barriers are switched off.");
    else if (between)
        fgi_say(self, "{p%u} depends on {p%u}, so it must see all that that pass wrote.",
                barrier->before, barrier->after);
    else
        fgi_say(self, "A barrier on all memory, for hazards that name no resource.");
}

static void say_first_use(fg_explainer *self, const fg_barrier *barrier)
{
    const fg_declared_resource *resource = &self->frame.resources[barrier->resource];
    fgi_say(self, "{p%u} is the first to use ", barrier->before);
    fgi_say_part(self, barrier->resource, barrier->range);
    if (barrier->aliasing && barrier->after != FG_NONE)
        fgi_say(self, ", whose memory held another transient until {p%u}.", barrier->after);
    else if (barrier->aliasing)
        fgi_say(self, ", whose memory other transients use too.");
    else if (resource->origin == FG_IMPORTED)
        fgi_say(self, ", which is imported in the state `%s`.", fgi_state_words[resource->first]);
    else
        fgi_say(self, ", which the frame before may still be using.");
}

/* How a pass treats a barrier's range: as a write if any of its uses there is one. */
static bool writes_there(const fg_explainer *self, uint32_t pass, const fg_barrier *barrier)
{
    uint32_t end = FGI_MIN(self->run.starts[pass + 1], self->run.starts[pass] + FG_MAX_LAYERS);
    for (uint32_t i = self->run.starts[pass]; i < end; i++) {
        const fgi_touch *touch = fgi_touch_of(&self->run, i);
        if (touch->resource == barrier->resource && fgi_writes(touch) &&
            fgi_overlap(touch->range, barrier->range))
            return true;
    }
    return false;
}

static void say_hazard(fg_explainer *self, const fg_barrier *barrier)
{
    bool wrote = writes_there(self, barrier->after, barrier);
    bool writes = writes_there(self, barrier->before, barrier);
    if (barrier->after == barrier->before) {
        fgi_say(self, "{p%u} waits for the fill of ", barrier->before);
        fgi_say_part(self, barrier->resource, barrier->range);
        fgi_say(self, ".");
        return;
    }
    fgi_say(self, "%s after %s: {p%u} %s ", writes ? "Write" : "Read", wrote ? "write" : "read",
            barrier->before, writes ? "writes" : "reads");
    fgi_say_part(self, barrier->resource, barrier->range);
    fgi_say(self, ", which {p%u} %s.", barrier->after, wrote ? "wrote" : "read");
}

void fgi_why_barrier(fg_explainer *self, uint32_t index)
{
    const fg_barrier *barrier = &self->plan->barriers[index];
    if (barrier->resource == FG_NONE) {
        say_global_barrier(self, barrier);
    } else if (barrier->before == FG_NONE) {
        fgi_say(self, "The frame leaves ");
        fgi_say_part(self, barrier->resource, barrier->range);
        fgi_say(self, " ready for %s.",
                self->frame.resources[barrier->resource].origin == FG_IMPORTED
                    ? "its use after the frame"
                    : "the next frame");
    } else if (barrier->after == FG_NONE || barrier->aliasing) {
        say_first_use(self, barrier);
    } else {
        say_hazard(self, barrier);
    }
    if (barrier->old_layout != barrier->new_layout)
        fgi_say(self, " Layout: %s to %s.", fgi_layout_words[barrier->old_layout],
                fgi_layout_words[barrier->new_layout]);
    fgi_say(self, " Stages: ");
    say_side(self, barrier->src_stages, barrier->src_access);
    fgi_say(self, " to ");
    say_side(self, barrier->dst_stages, barrier->dst_access);
    fgi_say(self, ".");
}

/* The use behind an attachment, narrowed to the attachment's aspect. */
typedef struct attached {
    const fgi_touch *touch;
    fg_range range;
} attached;

static attached find_attached(const fg_explainer *self, const fg_attachment *attachment)
{
    const fg_planned_use *use = &self->plan->uses[attachment->use];
    uint32_t pass = self->frame.uses[use->declared].pass;
    uint32_t offset = attachment->use - self->plan->passes[pass].first_use;
    attached found = {fgi_touch_of(&self->run, self->run.starts[pass] + offset), use->range};
    if (attachment->slot >= FG_DEPTH_SLOT)
        found.range.aspects =
            attachment->slot == FG_DEPTH_SLOT ? FG_DEPTH_ASPECT : FG_STENCIL_ASPECT;
    return found;
}

static void why_loaded(fg_explainer *self, const fgi_touch *touch)
{
    const fgi_touch *writer = fgi_touch_before(&self->run, touch, true);
    fgi_say(self, " is loaded, as {p%u} %s what ", touch->pass,
            fgi_writes(touch) ? "keeps" : "tests against");
    if (writer)
        fgi_say(self, "{p%u} wrote.", writer->pass);
    else
        fgi_say(self, "it held before.");
    if (fgi_writes(touch) && !writer)
        fgi_say(self, " A clear or a discard would spare the load.");
}

void fgi_why_load(fg_explainer *self, uint32_t index)
{
    const fg_attachment *attachment = &self->plan->attachments[index];
    attached target = find_attached(self, attachment);
    fgi_say_part(self, target.touch->resource, target.range);
    if (attachment->load == FG_LOAD_OP_LOAD)
        why_loaded(self, target.touch);
    else if (attachment->load == FG_LOAD_OP_CLEAR)
        fgi_say(self, " is cleared, as {p%u} asks.", target.touch->pass);
    else if (attachment->load == FG_LOAD_OP_ZERO)
        fgi_say(self, " is cleared to zeros, as {p%u} keeps it and nothing has written it yet.",
                target.touch->pass);
    else if (target.touch->load == FG_DISCARD)
        fgi_say(self, " is not loaded, as {p%u} discards it.", target.touch->pass);
    else
        fgi_say(self, " is not loaded, as it holds nothing that {p%u} needs.", target.touch->pass);
}

static void why_stored(fg_explainer *self, const fgi_touch *last, const fgi_touch *next)
{
    uint8_t origin = self->frame.resources[last->resource].origin;
    if (next && fgi_consumes(next))
        fgi_say(self, "{p%u} %s it.", next->pass, fgi_writes(next) ? "builds on" : "reads");
    else if (origin != FG_TRANSIENT)
        fgi_say(self, "it is %s, and so outlasts the frame.", fgi_origin_words[origin]);
    else if (fgi_is_off(self, FG_NO_DROPPED_STORES, last->resource))
        fgi_say(self, "dropping stores is switched off.");
    else if (self->frame.passes[last->pass].flags & FG_PASS_ON_AFTER)
        fgi_say(self, "the hook of {p%u} may read it.", last->pass);
    else
        fgi_say(self, "a later pass or hook may read a part of it.");
}

void fgi_why_store(fg_explainer *self, uint32_t index)
{
    const fg_attachment *attachment = &self->plan->attachments[index];
    const fg_planned_pass *passes = self->plan->passes;
    attached target = find_attached(self, attachment);
    const fgi_touch *last = target.touch;
    const fgi_touch *next = fgi_touch_after(&self->run, last);
    for (; next && passes[next->pass].step == passes[last->pass].step;
         next = fgi_touch_after(&self->run, last))
        last = next;
    fgi_say_part(self, last->resource, target.range);
    if (attachment->store == FG_STORE_OP_STORE) {
        fgi_say(self, " is stored, as ");
        why_stored(self, last, next);
    } else if (attachment->store == FG_STORE_OP_NONE) {
        fgi_say(self, " is only tested here, so there is nothing to store.");
    } else if (next && !fgi_consumes(next)) {
        fgi_say(self, " is not stored, as {p%u} replaces it before anything reads it.", next->pass);
    } else {
        fgi_say(self, " is not stored, as nothing reads it afterwards.");
    }
    if (attachment->resolve != FG_NONE)
        fgi_say(self, " Its samples are resolved to {r%u}.",
                self->plan->uses[attachment->resolve].resource);
}

void fgi_why_fill(fg_explainer *self, uint32_t step)
{
    if (self->plan->steps[step].fill == FG_NONE)
        return;
    const fg_planned_use *use = &self->plan->uses[self->plan->steps[step].fill];
    uint32_t pass = self->frame.uses[use->declared].pass;
    fgi_say_part(self, use->resource, use->range);
    if (use->load == FG_CLEAR)
        fgi_say(self,
                " is cleared by a transfer, as {p%u} asks for a clear that no physical render pass "
                "can do.",
                pass);
    else
        fgi_say(self,
                " is filled with zeros, as {p%u} would otherwise see contents that nothing wrote. "
                "Where it writes all of them, a discard spares the fill.",
                pass);
}

static void say_sharers(fg_explainer *self, uint32_t index)
{
    const fg_planned_resource *mine = &self->plan->resources[index];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->frame.resource_count; i++) {
        const fg_planned_resource *other = &self->plan->resources[i];
        if (i == index || other->heap != mine->heap || other->offset >= mine->offset + mine->size ||
            mine->offset >= other->offset + other->size || count++ >= MOST_SHARERS_TOLD)
            continue;
        fgi_say(self, "%s{r%u} (steps %u to %u)", count == 1 ? " It shares memory with " : ", ", i,
                other->first_step, other->last_step);
    }
    if (count > MOST_SHARERS_TOLD)
        fgi_say(self, " and %u more", count - MOST_SHARERS_TOLD);
    if (count)
        fgi_say(self, ".");
    else
        fgi_say(self, " Nothing shares its memory%s.",
                fgi_is_off(self, FG_NO_ALIASING, index) ? ", as aliasing is switched off" : "");
}

void fgi_why_memory(fg_explainer *self, uint32_t resource)
{
    const fg_planned_resource *planned = &self->plan->resources[resource];
    uint8_t origin = self->frame.resources[resource].origin;
    if (origin == FG_IMPORTED) {
        fgi_say(self, "It is imported: its memory is the application's.");
    } else if (origin == FG_PERSISTENT) {
        fgi_say(self, "It keeps its contents from frame to frame, so its memory is its own.");
    } else if (origin == FG_TRANSIENT && planned->memoryless) {
        fgi_say(self,
                "It takes no memory: it lives and dies in one physical pass, in tile memory.");
    } else if (origin == FG_TRANSIENT && planned->heap == FG_NONE) {
        fgi_say(self, "It takes no memory, as no pass that runs uses it.");
    } else if (origin == FG_TRANSIENT) {
        fgi_say(self, "From step %u to step %u it holds ", planned->first_step, planned->last_step);
        fgi_say_bytes(self, planned->size);
        fgi_say(self, " of heap %u, at an offset of ", planned->heap);
        fgi_say_bytes(self, planned->offset);
        fgi_say(self, ".");
        if (!self->brief)
            say_sharers(self, resource);
    }
}
