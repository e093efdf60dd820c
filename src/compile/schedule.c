/*
 * Puts the nodes in waves: a wave is one batch of barriers, and then passes that need none between
 * them. Nodes come in a legal order, and each joins the earliest useful wave that its hazards
 * allow, as long as the memory that it brings to life fits under the limit from there to the end. A
 * new wave at the end always fits, for it holds only what is alive at that point of the given
 * order.
 */
#include "compile/compiler.h"

enum {
    LAST_FEW = 3, /* waves from the end, in which a node may take all the room there is */
    SHORTEST_REACH = 16,
    SEARCH_A_NODE = 32 /* waves that a search for room may pass, on average */
};

typedef struct scheduler {
    fgi_compiler *c;
    fgi_wave *waves;
    int64_t room;    /* under the limit, beside what is still needed after the last wave */
    int64_t margin;  /* that is left to the packer, but in the last few waves */
    uint64_t credit; /* waves that searches may still pass */
    uint64_t random;
    const fgi_node *fence;       /* no node merges with one ahead of this */
    const fgi_node *last_worker; /* the last node of the last wave, passengers aside */
    uint32_t count;              /* of waves */
    uint32_t floor;              /* no node goes before this wave */
    uint32_t finish; /* the last wave, as far as the nodes so far and their heights tell */
    uint32_t reach;  /* how many waves ahead of the last a node may take memory */
    bool limited;
} scheduler;

static uint32_t random_below(scheduler *s, uint32_t bound)
{
    s->random = s->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((s->random >> 32) * bound >> 32);
}

/* The first node of a state works out when it can start, if it merges where it can. */
static FGI_INLINE uint32_t open_state(fgi_state *state)
{
    uint32_t earliest = 1;
    state->first_wave = FG_NONE;
    state->last_wave = 0;
    FGI_EACH_EDGE (edge, state) {
        const fgi_state *from = edge->from;
        if (edge->kind == FGI_HARD) {
            earliest = FGI_MAX(earliest, from->last_wave + 1);
        } else if (edge->kind == FGI_FIRST) { /* its memory is counted from its first wave on */
            if (state->resource->first_node != state->first_node)
                earliest = FGI_MAX(earliest, state->resource->first_wave);
        } else if (edge->kind == FGI_SOFT) {
            earliest = FGI_MAX(earliest, from->first_wave);
            state->last_wave = FGI_MAX(state->last_wave, from->last_wave);
        }
    }
    return state->ready = earliest;
}

static FGI_INLINE uint32_t ready_wave(const fgi_node *node)
{
    uint32_t ready = 1;
    FGI_EACH_TOUCH (touch, node) {
        fgi_state *state = touch->state;
        uint32_t earliest = state->first_node == node ? open_state(state) : state->ready;
        ready = FGI_MAX(ready, earliest);
    }
    return ready;
}

/* Another queue's barrier cannot move up for this node, and a dependency needs a barrier too. */
static FGI_NOINLINE uint32_t ready_for_others(const fgi_compiler *c, const fgi_node *node,
                                              uint32_t ready)
{
    FGI_EACH_TOUCH (touch, node)
        if (touch->state->queue != node->queue)
            ready = FGI_MAX(ready, touch->state->first_wave);
    if (node->flags & FGI_DEPENDS)
        FGI_EACH_DEPENDENCY (earlier, c, node->pass)
            ready = FGI_MAX(ready, c->node_of[*earlier]->wave + 1);
    return ready;
}

static FGI_INLINE uint32_t ready_apart(const fgi_node *node, uint32_t ready)
{
    FGI_EACH_TOUCH (touch, node)
        if (touch->state->first_node == node && touch->state->edge.kind == FGI_CONTINUES)
            return FGI_MAX(ready, node->partner->wave + 1);
    return ready;
}

/* The first wave, not before `earliest`, from which on there is room for `bytes` more. */
static FGI_INLINE uint32_t find_room(scheduler *s, uint32_t earliest, uint64_t bytes)
{
    uint32_t end = s->count + 1;
    if (!bytes || !s->limited || earliest == end)
        return earliest;
    s->credit += SEARCH_A_NODE;
    uint32_t lowest = end - earliest > s->credit ? end - (uint32_t)s->credit : earliest;
    const fgi_wave *wave = &s->waves[end];
    const fgi_wave *close = wave - FGI_MIN(end - lowest, LAST_FEW);
    int64_t room = s->room - (int64_t)bytes;
    for (; wave != close && room + wave->growth >= 0; wave--)
        room += wave->growth;
    room -= s->margin;
    for (const fgi_wave *stop = wave == close ? &s->waves[lowest] : wave;
         wave != stop && (room += wave->growth) >= 0;)
        wave--;
    uint32_t found = (uint32_t)(wave - s->waves);
    s->credit -= end - found;
    return found;
}

static FGI_INLINE void clear_wave(fgi_wave *wave)
{
    wave->growth = 0;
    wave->head = NULL;
    wave->full_barriers = wave->shared_barriers = wave->awaits_queue = 0;
}

static FGI_INLINE void append(scheduler *s, fgi_node *node, uint32_t wave)
{
    fgi_wave *w = &s->waves[wave];
    node->wave = wave;
    node->next = NULL;
    if (wave > s->count) {
        s->count++;
        clear_wave(w + 1);
        w->head = node;
    } else {
        w->tail->next = node;
    }
    w->tail = node;
}

static FGI_INLINE void append_worker(scheduler *s, fgi_node *node, uint32_t wave)
{
    append(s, node, wave);
    if (wave == s->count)
        s->last_worker = node;
}

static FGI_INLINE bool try_to_merge(scheduler *s, fgi_node *node, uint32_t earliest, uint32_t flags)
{
    fgi_node *partner = node->partner;
    bool last = partner == s->last_worker;
    if (partner->wave < FGI_MAX(earliest, s->floor) || (s->fence && partner < s->fence) ||
        (flags & FGI_IN_ORDER && !last) || flags & (FGI_ALONE | FGI_DEPENDS) ||
        find_room(s, partner->wave, node->opened) != partner->wave)
        return false;
    if (last || !partner->next) {
        append_worker(s, node, partner->wave);
    } else {
        node->wave = partner->wave;
        node->next = partner->next;
        partner->next = node;
    }
    return true;
}

static FGI_INLINE fg_place_reason place_at_random(scheduler *s, fgi_node *node, uint32_t earliest)
{
    earliest += random_below(s, s->count + 2 - earliest);
    uint32_t wave = find_room(s, earliest, node->opened);
    if (wave > s->count || (s->fence && wave == s->fence->wave) || random_below(s, 2)) {
        append_worker(s, node, wave);
    } else {
        node->wave = wave;
        node->next = s->waves[wave].head;
        s->waves[wave].head = node;
    }
    return FG_PLACED_AT_RANDOM;
}

/* Memory that is taken long before it is needed keeps out what is more urgent, and packs badly. */
static FGI_INLINE uint32_t just_in_time(const scheduler *s, const fgi_node *node, uint32_t earliest)
{
    if (earliest >= s->count || !node->opened || !s->limited || node->queue)
        return earliest;
    uint32_t needed = FGI_MIN(s->finish - node->height, s->count);
    uint32_t reachable = s->count > s->reach ? s->count - s->reach + 1 : 0;
    return FGI_MAX(earliest, FGI_MAX(needed, reachable));
}

/* A wait for another queue holds up all of its wave, so it goes where there is one already. */
static FGI_NOINLINE uint32_t find_waiting_wave(scheduler *s, uint32_t earliest)
{
    uint32_t end = s->count + 1;
    for (uint32_t wave = earliest; wave < FGI_MIN(end, earliest + SEARCH_A_NODE); wave++)
        if (s->waves[wave].awaits_queue)
            return wave;
    s->waves[end].awaits_queue = true;
    return end;
}

static FGI_INLINE fg_place_reason place_apart(scheduler *s, fgi_node *node, uint32_t ready,
                                              uint32_t flags)
{
    uint32_t earliest = FGI_MAX(ready, s->floor);
    if (flags & FGI_IN_ORDER)
        earliest = FGI_MAX(earliest, s->count);
    else if (s->random)
        return place_at_random(s, node, earliest);
    if (flags & FGI_ALONE)
        earliest = s->count + 1;
    uint32_t roomy = find_room(s, just_in_time(s, node, earliest), node->opened);
    uint32_t wave = flags & FGI_AWAITS_QUEUE ? find_waiting_wave(s, roomy) : roomy;
    append_worker(s, node, wave);
    s->finish = FGI_MAX(s->finish, wave + node->height);
    if (wave == ready)
        return FG_PLACED_WHEN_READY;
    if (wave > roomy)
        return FG_PLACED_BY_QUEUE;
    return wave > earliest ? FG_PLACED_BY_MEMORY : FG_PLACED_IN_ORDER;
}

/* Brings the states and the live bytes up to date with the node's wave. */
static FGI_INLINE void account(scheduler *s, const fgi_node *node)
{
    uint32_t wave = node->wave;
    s->waves[wave].growth += (int64_t)node->opened;
    s->room += (int64_t)(node->closed - node->opened);
    FGI_EACH_TOUCH (touch, node) {
        fgi_state *state = touch->state;
        fgi_resource *resource = touch->resource;
        state->first_wave = FGI_MIN(state->first_wave, wave);
        state->last_wave = FGI_MAX(state->last_wave, wave);
        if (resource->first_node == node) {
            resource->first_wave = resource->last_wave = wave;
            resource->planned.first_step = FG_NONE;
        } else if (resource->last_wave < wave) {
            resource->last_wave = wave;
        }
        if (resource->last_node == node && !(touch->flags & FGI_REPEAT))
            s->waves[resource->last_wave + 1].growth -= (int64_t)resource->needs.size;
    }
}

static FGI_INLINE void raise_fences(scheduler *s, const fgi_node *node)
{
    if (node->flags & (FGI_DEPENDS | FGI_ALONE))
        s->waves[node->wave].full_barriers |= (uint8_t)(1U << node->queue);
    if (node->flags & FGI_ALONE)
        s->waves[node->wave + 1].full_barriers = UINT8_MAX;
    if (node->flags & FGI_FENCE) {
        s->floor = node->wave + (node->flags & FGI_ALONE ? 1 : 0);
        s->fence = node;
    }
}

static FGI_INLINE void schedule_node(scheduler *s, fgi_node *node, uint32_t flags,
                                     bool several_queues)
{
    fg_place_reason reason = FG_PLACED_BY_MERGE;
    uint32_t ready = ready_wave(node);
    if (flags & FGI_DEPENDS || several_queues)
        ready = ready_for_others(s->c, node, ready);
    if (flags & FGI_PASSENGER) {
        append(s, node, FGI_MAX(s->count, 1));
        reason = FG_PLACED_IN_ORDER;
    } else if (!node->partner || !try_to_merge(s, node, ready, flags)) {
        reason = place_apart(s, node, node->partner ? ready_apart(node, ready) : ready, flags);
    }
    node->placed = (uint8_t)reason;
    account(s, node);
    if (flags & (FGI_DEPENDS | FGI_FENCE))
        raise_fences(s, node);
}

/* The barriers that leave imports ready go as early as they can, to share a batch. With several
   queues they wait until those have met. */
static void schedule_final_states(fgi_compiler *c)
{
    uint32_t end = c->wave_count + 1;
    bool extra_wave = fgi_has_several_queues(c);
    for (fgi_state *state = c->final_states; state < c->states_end; state++) {
        bool has_barrier = false;
        FGI_EACH_EDGE (edge, state)
            has_barrier |= edge->kind == FGI_HARD;
        uint32_t ready = open_state(state);
        state->first_wave = fgi_has_several_queues(c) ? end : ready;
        if (!has_barrier)
            state->first_wave = 0;
        extra_wave |= state->first_wave == end;
    }
    c->wave_count += extra_wave;
}

void fgi_schedule(fgi_compiler *c, uint64_t limit, fgi_freedom freedom)
{
    bool in_order = freedom == FGI_KEEP_ORDER;
    scheduler s = {
        .c = c,
        .waves = c->waves = FGI_TAKE(c, fgi_wave, c->node_count + 3),
        .room = limit <= INT64_MAX / 2 ? (int64_t)limit : 0,
        .limited = limit <= INT64_MAX / 2,
        .random = c->job.options.shuffle,
        .margin = (int64_t)(limit / 23 * 3),
        .floor = 1,
        .finish = c->height + 1,
        .reach = freedom == FGI_MOVE_ANYWHERE ? UINT32_MAX
                                              : FGI_MAX((c->height + 1) / 2, SHORTEST_REACH),
    };
    clear_wave(&s.waves[1]);
    fgi_node **sequence = c->sequence;
    bool several_queues = fgi_has_several_queues(c);
    bool ordinary = !in_order && !several_queues;
    for (uint32_t position = 0, count = c->node_count; position < count; position++) {
        fgi_node *node = sequence ? sequence[position] : &c->nodes[position];
        if (ordinary && !node->flags) /* the same steps, with what cannot happen compiled out */
            schedule_node(&s, node, 0, false);
        else
            schedule_node(&s, node, node->flags | (in_order ? FGI_IN_ORDER : 0), several_queues);
    }
    c->wave_count = s.count;
    schedule_final_states(c);
}
