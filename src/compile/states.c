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

static FGI_INLINE fgi_state *state_of(const fgi_touch *touch)
{
    return touch->resource->state ? touch->resource->state
                                  : fgi_common_state(touch->resource, touch->range);
}

/* The node that last used the pass's targets, if the two could be one physical pass. */
static FGI_INLINE fgi_node *find_partner(fgi_compiler *c, const fgi_node *node)
{
    const fgi_touch *first = &c->touches[node->targets->use];
    if (c->uses[first->use].load == FG_CLEAR)
        return NULL;
    const fgi_state *state = state_of(first);
    fgi_node *last = state ? state->last_node : &c->outside;
    return last->target_count == node->target_count && fgi_can_merge(c, last, node) ? last : NULL;
}

/* Whether the use can go on with its partner's write, with no barrier. A pass that only tests depth
   can too, by leaving it writable. */
static FGI_NOINLINE bool continues(fgi_compiler *c, const fgi_node *node, fgi_touch *touch,
                                   const fgi_state *from)
{
    if (!from->exclusive || !(touch->access & (FG_COLOR_WRITE | FG_DEPTH_READ)) ||
        from->layout == FG_LAYOUT_GENERAL)
        return false;
    if (from->layout == FG_LAYOUT_ATTACHMENT && !((from->access | touch->access) & ~DEPTH_TARGET)) {
        touch->access = from->access;
        touch->layout = FG_LAYOUT_ATTACHMENT;
        for (uint32_t i = 0; i < node->target_count; i++)
            if (node->targets[i].slot >= FG_DEPTH_SLOT)
                c->uses[node->targets[i].use].layout = FG_LAYOUT_ATTACHMENT;
    }
    return from->layout == touch->layout && from->access == touch->access &&
           from->stages == touch->stages;
}

/* Reads that follow reads in the same layout need no barrier of their own. */
static FGI_NOINLINE void soften_edges(fgi_compiler *c, fgi_state *state)
{
    FGI_EACH_EDGE (edge, state) {
        const fgi_state *from = edge->from;
        if (!from->exclusive &&
            (from->layout == state->layout || from->first_node == &c->outside)) {
            edge->kind = FGI_SOFT;
            state->busy_stages |= from->busy_stages;
        }
    }
}

/* `from` is NULL if the subresources are in several states. */
static FGI_INLINE void start_state(fgi_compiler *c, fgi_node *node, fgi_touch *touch,
                                   fgi_state *from, bool exclusive)
{
    fgi_resource *resource = touch->resource;
    fgi_state *state = touch->state = c->states_end++;
    state->resource = resource;
    state->first_node = state->last_node = node;
    state->height = state->height_below = 0;
    state->stages = state->busy_stages = touch->stages;
    state->access = touch->access;
    state->layout = touch->layout;
    state->queue = node->queue;
    state->queues = (uint8_t)(1U << node->queue);
    state->exclusive = exclusive;
    if (from)
        state->edge = fgi_edge_from(c, from, touch->range);
    else
        fgi_list_edges(c, resource, touch->range, state);
    if (!exclusive && (!from || !from->exclusive))
        soften_edges(c, state);
    if (memcmp(&touch->range, &resource->whole, sizeof(fg_range)) == 0)
        resource->state = state;
    else
        fgi_set_state(c, resource, touch->range, state);
}

static FGI_INLINE void enter(fgi_compiler *c, fgi_node *node, fgi_touch *touch,
                             uint32_t exclusive_access)
{
    fgi_state *from = state_of(touch);
    if (from && from->last_node == node->partner && continues(c, node, touch, from)) {
        start_state(c, node, touch, from, true);
        touch->state->edge.kind = FGI_CONTINUES;
    } else if (touch->access & exclusive_access) {
        start_state(c, node, touch, from, true);
    } else if (!from || from->exclusive || from->layout != touch->layout ||
               from->first_node == &c->outside) {
        start_state(c, node, touch, from, false);
    } else {
        touch->state = from;
        from->last_node = node;
        from->stages |= touch->stages;
        from->busy_stages |= touch->stages;
        from->access |= touch->access;
        from->queues |= (uint8_t)(1U << node->queue);
    }
}

static FGI_INLINE void visit(fgi_compiler *c, fgi_node *node, uint32_t exclusive_access)
{
    node->partner = node->target_count ? find_partner(c, node) : NULL;
    FGI_EACH_TOUCH (touch, node) {
        if (touch->flags & FGI_FOLLOWS) {
            touch->state = touch->leader->state;
            continue;
        }
        fgi_resource *resource = touch->resource;
        if (!resource->first_node)
            resource->first_node = node;
        resource->last_node = node;
        resource->access |= touch->access;
        enter(c, node, touch, exclusive_access);
    }
}

/* A hook may write what its pass reads, which no other queue can be reading then. */
static FGI_NOINLINE void visit_hooked(fgi_compiler *c, fgi_node *node)
{
    visit(c, node, fgi_has_several_queues(c) ? UINT16_MAX : FG_WRITE_ACCESSES);
    FGI_EACH_TOUCH (touch, node)
        touch->resource->access |= FG_COPY_READ | FG_COPY_WRITE;
}

/* A soft edge's barrier is the one before it, which must then prepare for both states. */
static void settle_soft_edge(const fgi_compiler *c, fgi_edge *edge, const fgi_state *to)
{
    fgi_state *from = edge->from;
    if (from->first_node == &c->outside) { /* there is no barrier before it to widen */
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

/* Goes backwards, so that all that follows a state is settled when its first node is reached. A
   node's height is the longest chain of barriers from it to the end of the frame. */
static void settle_edges(fgi_compiler *c)
{
    for (fgi_state *state = c->final_states; state < c->states_end; state++)
        FGI_EACH_EDGE (edge, state)
            if (edge->kind == FGI_SOFT)
                settle_soft_edge(c, edge, state);
    uint32_t highest = 0;
    fgi_state *state = c->final_states;
    for (fgi_node *node = c->nodes + c->node_count; node-- != c->nodes;) {
        uint32_t height = 0;
        FGI_EACH_TOUCH (touch, node)
            height = FGI_MAX(height, touch->state->height_below);
        FGI_EACH_TOUCH (touch, node)
            touch->state->height = FGI_MAX(touch->state->height, height);
        node->height = height;
        highest = FGI_MAX(highest, height);
        for (; state[-1].first_node == node; state--)
            FGI_EACH_EDGE (edge, &state[-1]) {
                if (edge->kind == FGI_SOFT)
                    settle_soft_edge(c, edge, &state[-1]);
                uint32_t below = state[-1].height + (edge->kind == FGI_HARD);
                edge->from->height_below = FGI_MAX(edge->from->height_below, below);
            }
    }
    c->height = highest;
}

static bool awaits_other_queue(const fgi_compiler *c, const fgi_node *node)
{
    FGI_EACH_TOUCH (touch, node) {
        if (touch->state->queue)
            return true;
        FGI_EACH_EDGE (edge, touch->state)
            if (edge->from->queues & ~GRAPHICS)
                return true;
    }
    if (node->flags & FGI_DEPENDS)
        FGI_EACH_DEPENDENCY (earlier, c, node->pass)
            if (c->node_of[*earlier]->queue)
                return true;
    return false;
}

static void note_queues(fgi_compiler *c)
{
    for (fgi_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        FGI_EACH_TOUCH (touch, node)
            touch->resource->planned.queues |= (uint8_t)(1U << node->queue);
        if (!node->queue && awaits_other_queue(c, node))
            node->flags |= FGI_AWAITS_QUEUE;
    }
}

void fgi_find_states(fgi_compiler *c)
{
    c->edge_count = 0;
    c->sequence = NULL;
    fgi_add_first_states(c);
    for (fgi_node *node = c->nodes, *end = node + c->node_count; node != end; node++) {
        if (node->pass_flags & FGI_HOOKS)
            visit_hooked(c, node);
        else
            visit(c, node, FG_WRITE_ACCESSES);
    }
    if (fgi_has_several_queues(c))
        note_queues(c);
    fgi_add_final_states(c);
    settle_edges(c);
}
