/*
 * Puts the nodes in waves: a wave is one batch of barriers, and then passes that need none between
 * them. Nodes come in a legal order, and each joins the earliest wave that its hazards allow, as
 * long as the memory that it brings to life fits under the limit from there to the end. A new wave
 * at the end always fits, for it holds only what is alive at that point of the given order.
 */
#include "compile/compiler.h"

enum {
    SHORTEST_REACH = 16,
    SEARCH_A_NODE = 32 /* waves that a search for room may pass, on average */
};

typedef struct scheduler {
    fgi_compiler *c;
    uint64_t limit;
    uint64_t live;   /* bytes that are still needed after the last wave */
    uint64_t credit; /* waves that searches may still pass */
    uint64_t random;
    uint32_t finish; /* the last wave, as far as the nodes so far and their heights tell */
    uint32_t reach;  /* how many waves ahead of the last a node may take memory */
    uint32_t floor,
        fence;            /* no node goes before this wave, or merges with one ahead of this node */
    uint32_t last_worker; /* the last node of the last wave, passengers aside */
    uint8_t common_flags;
} scheduler;

/* The earliest waves for a node: merged with its partner, and apart. */
typedef struct readiness {
    uint32_t merged, apart;
} readiness;

static uint32_t random_below(scheduler *s, uint32_t bound)
{
    s->random = s->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((s->random >> 32) * bound >> 32);
}

/* The first node of a state works out when it can start. */
static FGI_INLINE void open_state(const fgi_compiler *c, fgi_state *state, readiness *ready)
{
    uint32_t earliest = 0;
    state->last_wave = 0;
    state->first_wave = FG_NONE;
    const fgi_edge *edge = &c->edges[state->first_edge];
    for (const fgi_edge *end = edge + state->edge_count; edge < end; edge++) {
        const fgi_state *from = &c->states[edge->from];
        if (edge->from == FGI_UNDEFINED_STATE) { /* its memory is counted from its first wave on */
            earliest = FGI_MAX(earliest, c->resources[edge->resource].first_wave);
        } else if (edge->kind == FGI_HARD) {
            earliest = FGI_MAX(earliest, from->last_wave + 1);
        } else if (edge->kind == FGI_SOFT) {
            earliest = FGI_MAX(earliest, from->first_wave);
            state->last_wave = FGI_MAX(state->last_wave, from->last_wave);
        } else {
            ready->apart = FGI_MAX(ready->apart, from->last_wave + 1);
        }
    }
    state->ready = earliest;
}

static FGI_INLINE readiness readiness_of(const fgi_compiler *c, uint32_t n)
{
    const fgi_node *node = &c->nodes[n];
    readiness ready = {1, 1};
    const fgi_touch *touch = &c->touches[node->first_use];
    for (const fgi_touch *end = touch + node->use_count; touch < end; touch++) {
        if (!touch->access)
            continue;
        fgi_state *state = &c->states[touch->state];
        if (state->first_wave == 0)
            open_state(c, state, &ready);
        ready.merged =
            FGI_MAX(ready.merged, state->queue == node->queue ? state->ready : state->first_wave);
    }
    if (node->flags & FGI_DEPENDS)
        for (uint32_t i = c->dependencies.starts[node->pass];
             i < c->dependencies.starts[node->pass + 1]; i++)
            ready.merged =
                FGI_MAX(ready.merged, c->nodes[c->node_of[c->dependencies.items[i]]].wave + 1);
    ready.apart = FGI_MAX(ready.apart, ready.merged);
    return ready;
}

/* The first wave, not before `earliest`, from which on there is room for `bytes` more. */
static FGI_INLINE uint32_t find_room(scheduler *s, uint32_t earliest, uint64_t bytes)
{
    uint32_t end = s->c->wave_count + 1;
    if (!bytes || s->limit == UINT64_MAX || earliest == end)
        return earliest;
    const fgi_wave *waves = s->c->waves;
    uint32_t lowest = end - earliest > s->credit ? end - (uint32_t)s->credit : earliest;
    uint32_t wave = end;
    int64_t room = (int64_t)s->limit - (int64_t)(s->live + bytes);
    while (wave > lowest && (room += waves[wave].growth) >= 0)
        wave--;
    s->credit -= end - wave;
    return wave;
}

static FGI_INLINE void open_wave(fgi_compiler *c)
{
    c->waves[++c->wave_count + 1] = (fgi_wave){.head = FG_NONE};
}

static FGI_INLINE void append(scheduler *s, uint32_t n, uint32_t wave)
{
    fgi_compiler *c = s->c;
    if (wave > c->wave_count)
        open_wave(c);
    fgi_wave *w = &c->waves[wave];
    c->nodes[n].wave = wave;
    c->nodes[n].next = FG_NONE;
    *(w->head == FG_NONE ? &w->head : &c->nodes[w->tail].next) = n;
    w->tail = n;
    if (wave == c->wave_count && !(c->nodes[n].flags & FGI_PASSENGER))
        s->last_worker = n;
}

static bool try_to_merge(scheduler *s, uint32_t n, uint32_t earliest, uint32_t flags)
{
    fgi_compiler *c = s->c;
    fgi_node *node = &c->nodes[n];
    fgi_node *partner = &c->nodes[node->partner];
    bool last = node->partner == s->last_worker && partner->wave == c->wave_count;
    if (partner->wave < FGI_MAX(earliest, s->floor) || node->partner < s->fence ||
        (flags & FGI_IN_ORDER && !last) || flags & (FGI_ALONE | FGI_DEPENDS) ||
        find_room(s, partner->wave, c->opened[n]) != partner->wave)
        return false;
    if (last || partner->next == FG_NONE) {
        append(s, n, partner->wave);
    } else {
        node->wave = partner->wave;
        node->next = partner->next;
        partner->next = n;
    }
    return true;
}

static FGI_NOINLINE fg_place_reason place_at_random(scheduler *s, uint32_t n, uint32_t earliest)
{
    fgi_compiler *c = s->c;
    earliest += random_below(s, c->wave_count + 2 - earliest);
    uint32_t wave = find_room(s, earliest, c->opened[n]);
    if (wave > c->wave_count || wave == s->floor || random_below(s, 2)) {
        append(s, n, wave);
    } else {
        c->nodes[n].wave = wave;
        c->nodes[n].next = c->waves[wave].head;
        c->waves[wave].head = n;
    }
    return FG_PLACED_AT_RANDOM;
}

/* Memory that is taken long before it is needed keeps out what is more urgent, and packs badly. */
static FGI_INLINE uint32_t just_in_time(const scheduler *s, uint32_t n, uint32_t earliest)
{
    const fgi_compiler *c = s->c;
    if (!c->opened[n] || s->limit == UINT64_MAX || c->nodes[n].queue)
        return earliest;
    uint32_t needed = FGI_MIN(s->finish - c->nodes[n].height, c->wave_count);
    uint32_t reachable = c->wave_count > s->reach ? c->wave_count - s->reach + 1 : 0;
    return FGI_MAX(earliest, FGI_MAX(needed, reachable));
}

static FGI_INLINE fg_place_reason place_apart(scheduler *s, uint32_t n, uint32_t ready,
                                              uint32_t flags)
{
    fgi_compiler *c = s->c;
    uint32_t earliest = FGI_MAX(ready, s->floor);
    if (flags & FGI_IN_ORDER)
        earliest = FGI_MAX(earliest, c->wave_count);
    else if (s->random)
        return place_at_random(s, n, earliest);
    /* Its wait for another queue would hold up all of a wave that it joined. */
    if (flags & (FGI_ALONE | FGI_AWAITS_QUEUE))
        earliest = c->wave_count + 1;
    uint32_t wave = find_room(s, just_in_time(s, n, earliest), c->opened[n]);
    append(s, n, wave);
    s->finish = FGI_MAX(s->finish, wave + c->nodes[n].height);
    if (wave > earliest)
        return FG_PLACED_BY_MEMORY;
    if (wave == ready)
        return FG_PLACED_WHEN_READY;
    return flags & FGI_AWAITS_QUEUE ? FG_PLACED_BY_QUEUE : FG_PLACED_IN_ORDER;
}

/* Brings the states and the live bytes up to date with the node's wave. */
static FGI_INLINE void account(scheduler *s, uint32_t n)
{
    fgi_compiler *c = s->c;
    const fgi_node *node = &c->nodes[n];
    uint32_t wave = node->wave;
    c->waves[wave].growth += (int64_t)c->opened[n];
    s->live += c->opened[n];
    for (uint32_t i = node->first_use, end = i + node->use_count; i < end; i++) {
        if (!c->touches[i].access)
            continue;
        fgi_state *state = &c->states[c->touches[i].state];
        state->first_wave = FGI_MIN(state->first_wave, wave);
        state->last_wave = FGI_MAX(state->last_wave, wave);
        fgi_resource *resource = &c->resources[c->uses[i].resource];
        if (resource->first_node == n)
            resource->first_wave = wave;
        resource->last_wave = FGI_MAX(resource->last_wave, wave);
        if (resource->last_node == n && !c->uses[i].repeat) {
            c->waves[resource->last_wave + 1].growth -= (int64_t)resource->size;
            s->live -= resource->size;
        }
    }
}

static FGI_NOINLINE void raise_fences(scheduler *s, uint32_t n)
{
    fgi_compiler *c = s->c;
    const fgi_node *node = &c->nodes[n];
    if (node->flags & (FGI_DEPENDS | FGI_ALONE))
        c->waves[node->wave].full_barriers |= (uint8_t)(1U << node->queue);
    if (node->flags & FGI_ALONE)
        c->waves[node->wave + 1].full_barriers = UINT8_MAX;
    if (node->flags & FGI_FENCE) {
        s->floor = node->wave + (node->flags & FGI_ALONE ? 1 : 0);
        s->fence = n;
    }
}

static FGI_INLINE void schedule_node(scheduler *s, uint32_t n)
{
    fgi_compiler *c = s->c;
    fgi_node *node = &c->nodes[n];
    uint32_t flags = node->flags | s->common_flags;
    fg_place_reason reason = FG_PLACED_IN_ORDER;
    s->credit += SEARCH_A_NODE;
    node->merged = false;
    if (flags & FGI_PASSENGER) {
        append(s, n, FGI_MAX(c->wave_count, 1));
    } else {
        readiness ready = readiness_of(c, n);
        node->merged = node->partner != FG_NONE && try_to_merge(s, n, ready.merged, flags);
        reason = node->merged ? FG_PLACED_BY_MERGE : place_apart(s, n, ready.apart, flags);
        account(s, n);
        if (flags & (FGI_DEPENDS | FGI_FENCE))
            raise_fences(s, n);
    }
    node->placed = (uint8_t)reason;
}

/* The barriers that leave imports ready go as early as they can, to share a batch. With several
   queues they wait until those have met. */
static void schedule_final_states(fgi_compiler *c)
{
    uint32_t end = c->wave_count + 1;
    bool extra_wave = fgi_has_several_queues(c);
    for (fgi_state *state = &c->states[c->first_final_state]; state < c->states + c->state_count;
         state++) {
        bool has_barrier = false;
        for (uint32_t i = 0; i < state->edge_count; i++)
            has_barrier |= c->edges[state->first_edge + i].kind == FGI_HARD;
        open_state(c, state, &(readiness){0});
        state->first_wave = fgi_has_several_queues(c) ? end : state->ready;
        if (!has_barrier)
            state->first_wave = 0;
        extra_wave |= state->first_wave == end;
    }
    if (extra_wave)
        open_wave(c);
}

void fgi_schedule(fgi_compiler *c, uint64_t limit, bool in_order)
{
    scheduler s = {
        .c = c,
        .limit = limit > INT64_MAX ? UINT64_MAX : limit,
        .random = c->job.options.shuffle,
        .finish = c->height + 1,
        .reach = FGI_MAX((c->height + 1) / 2, SHORTEST_REACH),
        .floor = 1,
        .last_worker = FG_NONE,
        .common_flags = in_order ? FGI_IN_ORDER : 0,
    };
    c->waves = FGI_TAKE(c, fgi_wave, c->node_count + 3);
    c->waves[1] = (fgi_wave){.head = FG_NONE};
    c->wave_count = 0;
    for (uint32_t i = 0; i < c->state_count; i++)
        c->states[i].first_wave = 0;
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++)
        c->resources[i].first_wave = c->resources[i].last_wave = 0;
    for (uint32_t position = 0; position < c->node_count; position++)
        schedule_node(&s, c->sequence[position]);
    schedule_final_states(c);
}
