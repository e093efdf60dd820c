/*
 * Finds the hazards. Each use starts a state of its subresources, or, if it only reads, joins the
 * readers before it. An edge between two states is a barrier, and is all that the scheduler must
 * respect: the readers of a state may run in any order, and one barrier serves them all.
 */
#include "compile/runs.h"

enum {
    DEPTH_TARGET = FG_DEPTH_READ | FG_DEPTH_WRITE | FG_COLOR_READ,
    GRAPHICS = 1 << FG_GRAPHICS_QUEUE
};

static FGI_INLINE uint32_t state_of(const fgi_resource *resource, fg_range range)
{
    return resource->state != FG_NONE ? resource->state : fgi_common_state(resource, range);
}

/* The node that last used the pass's targets, if the two could be one physical pass. */
static uint32_t find_partner(fgi_compiler *c, const fgi_node *node)
{
    uint32_t target = FG_NONE;
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
        const fg_planned_use *use = &c->uses[i];
        if (use->slot == FG_NO_SLOT || use->usage == FG_RESOLVE)
            continue;
        if (use->load == FG_CLEAR)
            return FG_NONE;
        if (target == FG_NONE || use->load != FG_READ_ONLY)
            target = i;
    }
    uint32_t state = state_of(&c->resources[c->uses[target].resource], c->touches[target].range);
    uint32_t last = state == FG_NONE ? FG_NONE : c->states[state].last_node;
    return last != FG_NONE && fgi_can_merge(c, &c->nodes[last], node) ? last : FG_NONE;
}

/* Whether the use can go on with its partner's write, with no barrier. A pass that only tests depth
   can too, by leaving it writable. */
static FGI_NOINLINE bool continues(fgi_compiler *c, const fgi_node *node, uint32_t index,
                                   const fgi_state *from)
{
    fgi_touch *touch = &c->touches[index];
    if (!from->exclusive || !(touch->access & (FG_COLOR_WRITE | FG_DEPTH_READ)) ||
        from->layout == FG_LAYOUT_GENERAL)
        return false;
    if (from->layout == FG_LAYOUT_ATTACHMENT && !((from->access | touch->access) & ~DEPTH_TARGET)) {
        touch->access = from->access;
        for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++)
            if (c->uses[i].usage == FG_DEPTH)
                c->uses[i].layout = FG_LAYOUT_ATTACHMENT;
    }
    return from->layout == c->uses[index].layout && from->access == touch->access &&
           from->stages == touch->stages;
}

/* Reads that follow reads in the same layout need no barrier of their own. */
static FGI_NOINLINE void soften_edges(fgi_compiler *c, fgi_state *state)
{
    for (uint32_t i = state->first_edge; i < c->edge_count; i++) {
        const fgi_state *from = &c->states[c->edges[i].from];
        if (!from->exclusive && (from->layout == state->layout || from->first_node == FG_NONE)) {
            c->edges[i].kind = FGI_SOFT;
            state->busy_stages |= from->busy_stages;
        }
    }
}

static FGI_INLINE void start_state(fgi_compiler *c, uint32_t n, uint32_t index, uint32_t current,
                                   bool exclusive)
{
    const fg_planned_use *use = &c->uses[index];
    fgi_touch *touch = &c->touches[index];
    fgi_resource *resource = &c->resources[use->resource];
    uint8_t queue = c->nodes[n].queue;
    touch->state = c->state_count++;
    fgi_state *state = &c->states[touch->state];
    state->first_edge = c->edge_count;
    state->height = state->height_below = 0;
    state->first_node = state->last_node = n;
    state->stages = state->busy_stages = touch->stages;
    state->access = touch->access;
    state->layout = use->layout;
    state->queue = queue;
    state->queues = (uint8_t)(1U << queue);
    state->exclusive = exclusive;
    if (current != FG_NONE)
        fgi_add_edge(c, use->resource, touch->range, current);
    else
        fgi_add_run_edges(c, use->resource, touch->range);
    state->edge_count = c->edge_count - state->first_edge;
    if (!exclusive && (current == FG_NONE || !c->states[current].exclusive))
        soften_edges(c, state);
    if (resource->split && (touch->range.layers != resource->whole.layers ||
                            touch->range.mips != resource->whole.mips))
        fgi_set_state(c, resource, touch->range, touch->state);
    else
        resource->state = touch->state;
}

static FGI_INLINE void enter(fgi_compiler *c, uint32_t n, uint32_t index, bool alone)
{
    const fgi_node *node = &c->nodes[n];
    fgi_touch *touch = &c->touches[index];
    uint32_t current = state_of(&c->resources[c->uses[index].resource], touch->range);
    fgi_state *from = &c->states[current == FG_NONE ? FGI_UNDEFINED_STATE : current];
    bool continued = node->partner != FG_NONE && from->last_node == node->partner &&
                     continues(c, node, index, from);
    bool exclusive = touch->access & FG_WRITE_ACCESSES || alone;
    if (!exclusive && !from->exclusive && from->layout == c->uses[index].layout &&
        from->first_node != FG_NONE) {
        touch->state = current;
        from->last_node = n;
        from->stages |= touch->stages;
        from->busy_stages |= touch->stages;
        from->access |= touch->access;
        from->queues |= (uint8_t)(1U << node->queue);
        return;
    }
    start_state(c, n, index, current, exclusive);
    if (continued)
        c->edges[c->edge_count - 1].kind = FGI_CONTINUES;
}

static FGI_INLINE void visit(fgi_compiler *c, uint32_t n)
{
    fgi_node *node = &c->nodes[n];
    uint32_t flags = node->is_fill ? FG_PASS_IDLE : fgi_pass_flags(c, node->pass);
    uint16_t transfers = flags & FGI_HOOKS ? FG_COPY_READ | FG_COPY_WRITE : 0;
    /* A hook may write what its pass reads, which no other queue can be reading then. */
    bool alone = transfers && fgi_has_several_queues(c);
    node->partner = node->flags & FGI_BINDS ? find_partner(c, node) : FG_NONE;
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
        fg_planned_resource *planned = &c->planned_resources[c->uses[i].resource];
        planned->written |= c->touches[i].flags & FGI_WRITES && !(flags & FG_PASS_IDLE);
        if (!c->touches[i].access)
            continue;
        planned->access |= c->touches[i].access | transfers;
        planned->queues |= (uint8_t)(1U << node->queue);
        enter(c, n, i, alone);
    }
}

/* A soft edge's barrier is the one before it, which must then prepare for both states. */
static void settle_soft_edges(fgi_compiler *c)
{
    for (fgi_state *to = c->states + c->state_count; to-- > c->states;)
        for (uint32_t i = to->first_edge, n = to->exclusive ? 0 : to->edge_count; n--; i++) {
            fgi_edge *edge = &c->edges[i];
            fgi_state *from = &c->states[edge->from];
            if (edge->kind != FGI_SOFT)
                continue;
            if (from->first_node == FG_NONE) { /* there is no barrier before it to widen */
                if (from->exclusive || from->layout != to->layout || to->stages & ~from->stages ||
                    to->access & ~from->access)
                    edge->kind = FGI_HARD;
            } else if ((from->queues | to->queues) != 1U << to->queue) {
                edge->kind = FGI_HARD;
            } else {
                from->stages |= to->stages;
                from->access |= to->access;
            }
        }
}

/* The longest chain of barriers from each node to the end of the frame. */
static void find_heights(fgi_compiler *c)
{
    c->height = 0;
    for (uint32_t n = c->node_count; n--;) {
        const fgi_touch *first = &c->touches[c->nodes[n].first_use];
        const fgi_touch *end = first + c->nodes[n].use_count;
        uint32_t height = 0;
        for (const fgi_touch *touch = first; touch < end; touch++)
            if (touch->access)
                height = FGI_MAX(height, c->states[touch->state].height_below);
        c->nodes[n].height = height;
        c->height = FGI_MAX(c->height, height);
        for (const fgi_touch *touch = first; touch < end; touch++) {
            fgi_state *state = touch->access ? &c->states[touch->state] : NULL;
            if (!state)
                continue;
            state->height = FGI_MAX(state->height, height);
            for (uint32_t i = 0; state->first_node == n && i < state->edge_count; i++) {
                const fgi_edge *edge = &c->edges[state->first_edge + i];
                uint32_t *below = &c->states[edge->from].height_below;
                *below = FGI_MAX(*below, state->height + (edge->kind == FGI_HARD));
            }
        }
    }
}

static bool awaits_other_queue(const fgi_compiler *c, const fgi_node *node)
{
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
        const fgi_state *state = c->touches[i].access ? &c->states[c->touches[i].state] : NULL;
        for (uint32_t e = 0; state && e < state->edge_count; e++)
            if (state->queue || c->states[c->edges[state->first_edge + e].from].queues & ~GRAPHICS)
                return true;
    }
    if (node->flags & FGI_DEPENDS)
        for (uint32_t i = c->dependencies.starts[node->pass];
             i < c->dependencies.starts[node->pass + 1]; i++)
            if (c->nodes[c->node_of[c->dependencies.items[i]]].queue)
                return true;
    return false;
}

void fgi_find_states(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    c->planned_resources = FGI_FILLED(c, fg_planned_resource, declaration->resource_count, 0);
    c->states = FGI_TAKE(c, fgi_state, 1 + c->use_count + 2 * declaration->resource_count);
    c->edge_capacity = c->use_count + c->use_count / 2 + 8;
    c->edges = FGI_TAKE(c, fgi_edge, c->edge_capacity);
    c->edge_count = 0;
    fgi_add_first_states(c);
    for (uint32_t n = 0; n < c->node_count; n++)
        visit(c, n);
    fgi_add_final_states(c);
    settle_soft_edges(c);
    find_heights(c);

    c->node_of = c->releases ? FGI_TAKE(c, uint32_t, declaration->pass_count) : NULL;
    for (uint32_t n = 0; c->node_of && n < c->node_count; n++)
        c->node_of[c->nodes[n].pass] = n; /* a pass comes after its fills */
    for (uint32_t n = 0; fgi_has_several_queues(c) && n < c->node_count; n++)
        if (!c->nodes[n].queue && awaits_other_queue(c, &c->nodes[n]))
            c->nodes[n].flags |= FGI_AWAITS_QUEUE;
}
