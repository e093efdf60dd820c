/* Who uses each resource, and when: the index that makes each question quick. */
#include "inspect/explain/explainer.h"

enum {
    /* A search gives up after this many uses, so that asking about every pass stays linear. It is
       enough to step over a use of each layer of the largest array, twice. */
    SEARCH_LIMIT = 2 * FG_MAX_LAYERS
};

bool fgi_overlap(fg_range a, fg_range b)
{
    return a.aspects & b.aspects && a.mip < b.mip + b.mips && b.mip < a.mip + a.mips &&
           a.layer < b.layer + b.layers && b.layer < a.layer + a.layers;
}

static bool covers(fg_range a, fg_range b)
{
    return !(b.aspects & ~a.aspects) && a.mip <= b.mip && a.mip + a.mips >= b.mip + b.mips &&
           a.layer <= b.layer && a.layer + a.layers >= b.layer + b.layers;
}

const fgi_touch *fgi_touch_before(const fgi_history *history, const fgi_touch *touch, bool writes)
{
    const fgi_touch *at = touch;
    for (int i = 0; i < SEARCH_LIMIT; i++) {
        if (writes ? at->last_write == FG_NONE : at == history->touches)
            break;
        at = writes ? &history->touches[at->last_write] : at - 1;
        if (at->resource != touch->resource)
            break;
        if (at->pass != touch->pass && fgi_overlap(at->range, touch->range))
            return at;
    }
    return NULL;
}

const fgi_touch *fgi_touch_after(const fgi_history *history, const fgi_touch *touch)
{
    const fgi_touch *end = history->touches + history->count;
    for (const fgi_touch *at = touch + 1; at < end && at - touch <= SEARCH_LIMIT; at++) {
        if (at->resource != touch->resource)
            break;
        if (at->pass != touch->pass && (fgi_consumes(at) ? fgi_overlap(at->range, touch->range)
                                                         : covers(at->range, touch->range)))
            return at;
    }
    return NULL;
}

/* Turns counts into where each group starts. */
static void accumulate(uint32_t *counts, uint32_t size)
{
    for (uint32_t i = 0, sum = 0; i < size; i++) {
        sum += counts[i];
        counts[i] = sum - counts[i];
    }
}

/* Two counting sorts of uses that are in order of time. */
static bool sort_touches(const fg_explainer *self, fgi_history *history, const fgi_touch *timeline)
{
    uint32_t *places = fg_allocate(self->allocator, self->frame.resource_count, sizeof *places);
    history->touches = fg_allocate(self->allocator, history->count, sizeof *history->touches);
    history->by_pass = fg_allocate(self->allocator, history->count, sizeof *history->by_pass);
    history->starts = fg_allocate(self->allocator, self->frame.pass_count + 2, sizeof(uint32_t));
    bool ready = places && history->touches && history->by_pass && history->starts;
    for (uint32_t i = 0; ready && i < history->count; i++) {
        places[timeline[i].resource]++;
        history->starts[timeline[i].pass + 1]++;
    }
    if (ready) {
        accumulate(places, self->frame.resource_count);
        accumulate(history->starts, self->frame.pass_count + 2);
    }
    for (uint32_t i = 0; ready && i < history->count; i++) {
        uint32_t place = places[timeline[i].resource]++;
        history->touches[place] = timeline[i];
        history->by_pass[history->starts[timeline[i].pass + 1]++] = place;
    }
    for (uint32_t i = 1; ready && i < history->count; i++) {
        fgi_touch *touch = &history->touches[i];
        if (touch[-1].resource == touch->resource)
            touch->last_write = fgi_writes(&touch[-1]) ? i - 1 : touch[-1].last_write;
    }
    fg_free(self->allocator, places);
    return ready;
}

/* A 3D texture is tracked whole, though a target names its slices. */
static fgi_touch make_touch(const fg_explainer *self, const fg_declared_use *use, fg_range range)
{
    const fg_shape *shape = &self->frame.resources[use->resource].shape;
    if (shape->type == FG_TEXTURE_3D)
        range.layer = range.layers = 0;
    range.mips = range.mips ? range.mips : (uint8_t)(shape->mips - range.mip);
    range.layers = range.layers ? range.layers : (uint16_t)(shape->layers - range.layer);
    range.aspects = range.aspects ? range.aspects : fgi_aspects_of(shape);
    return (fgi_touch){use->pass, use->resource, FG_NONE, range, use->usage, use->load};
}

static bool index_run(fg_explainer *self, fgi_touch *timeline)
{
    const fg_plan *plan = self->plan;
    for (uint32_t i = 0; i < plan->stats.passes; i++) {
        const fg_planned_pass *pass = &plan->passes[plan->order[i]];
        self->position[plan->order[i]] = i;
        for (uint32_t u = pass->first_use; u < pass->first_use + pass->use_count; u++) {
            const fg_planned_use *use = &plan->uses[u];
            fg_declared_use facts = {.pass = plan->order[i],
                                     .resource = use->resource,
                                     .usage = use->usage,
                                     .load = use->load};
            timeline[self->run.count++] = make_touch(self, &facts, use->range);
        }
    }
    return sort_touches(self, &self->run, timeline);
}

/* Uses may be declared on any pass at any time, so they are first put in order of pass. */
static bool index_declared(fg_explainer *self, fgi_touch *timeline)
{
    const fg_declared_use *uses = self->frame.uses;
    uint32_t *places = fg_allocate(self->allocator, self->frame.pass_count, sizeof *places);
    if (!places)
        return false;
    for (uint32_t i = 0; i < self->frame.use_count; i++) {
        places[uses[i].pass] += uses[i].usage != FG_NO_USAGE;
        self->declared.count += uses[i].usage != FG_NO_USAGE;
    }
    accumulate(places, self->frame.pass_count);
    for (uint32_t i = 0; i < self->frame.use_count; i++)
        if (uses[i].usage != FG_NO_USAGE)
            timeline[places[uses[i].pass]++] = make_touch(self, &uses[i], uses[i].range);
    fg_free(self->allocator, places);
    return sort_touches(self, &self->declared, timeline);
}

static void index_links(fg_explainer *self)
{
    for (uint32_t i = 0; i < self->frame.pass_count; i++)
        self->awaited[i] = self->dependent[i] = FG_NONE;
    for (uint32_t i = 0; i < self->frame.link_count; i++) {
        const fg_declared_link *link = &self->frame.links[i];
        if (link->kind != FG_LINK_DEPENDS_ON || self->plan->passes[link->pass].step == FG_NONE)
            continue;
        uint32_t *awaited = &self->awaited[link->pass];
        if (*awaited == FG_NONE || self->position[link->other] > self->position[*awaited])
            *awaited = link->other;
        self->dependent[link->other] = link->pass;
    }
}

static void index_waves(fg_explainer *self)
{
    uint32_t latest[FG_QUEUE_COUNT] = {0};
    for (uint32_t i = 0; i < self->plan->step_count; i++) {
        const fg_step *step = &self->plan->steps[i];
        if (step->barrier_count)
            latest[step->queue] = step->first_pass;
        self->wave[i] = latest[step->queue];
    }
}

static bool index_frame(fg_explainer *self)
{
    const fg_allocator *allocator = self->allocator;
    fgi_touch *timeline = fg_allocate(
        allocator, FGI_MAX(self->plan->use_count, self->frame.use_count), sizeof *timeline);
    self->position = fg_allocate(allocator, self->frame.pass_count, sizeof(uint32_t));
    self->awaited = fg_allocate(allocator, self->frame.pass_count, sizeof(uint32_t));
    self->dependent = fg_allocate(allocator, self->frame.pass_count, sizeof(uint32_t));
    self->wave = fg_allocate(allocator, self->plan->step_count, sizeof(uint32_t));
    bool indexed = timeline && self->wave && self->position && self->awaited && self->dependent &&
                   index_run(self, timeline) && index_declared(self, timeline);
    if (indexed) {
        index_links(self);
        index_waves(self);
    }
    fg_free(allocator, timeline);
    return indexed;
}

fg_explainer *fg_create_explainer(fg_graph *graph, fg_error *error)
{
    if (!fg_get_plan(graph)) {
        fgi_make_error(error, FG_ERROR_CALL_ORDER,
                       "There is no plan to explain. Call fg_build first.");
        return NULL;
    }
    fg_explainer *self = fg_allocate(fgi_allocator_of(graph), 1, sizeof *self);
    if (self) {
        *self = (fg_explainer){.graph = graph,
                               .allocator = fgi_allocator_of(graph),
                               .caps = &fg_describe_device(fg_graph_device(graph))->caps,
                               .options = fg_get_options(graph),
                               .frame = fg_get_declaration(graph),
                               .plan = fg_get_plan(graph)};
        if (index_frame(self))
            return self;
    }
    fg_destroy_explainer(self);
    fgi_no_memory(error);
    return NULL;
}

void fg_destroy_explainer(fg_explainer *explainer)
{
    if (!explainer)
        return;
    const fg_allocator *allocator = explainer->allocator;
    void *parts[] = {explainer->run.touches,
                     explainer->run.by_pass,
                     explainer->run.starts,
                     explainer->declared.touches,
                     explainer->declared.by_pass,
                     explainer->declared.starts,
                     explainer->position,
                     explainer->awaited,
                     explainer->dependent,
                     explainer->answer.items,
                     explainer->named.items,
                     explainer->wave,
                     explainer};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        fg_free(allocator, parts[i]);
}
