/*
 * Another legal order of the nodes, which keeps less alive. It runs nothing before something asks
 * for it, and runs at once whatever frees as much as it takes.
 */
#include "compile/compiler.h"

typedef struct arrow {
    uint32_t from, to;
} arrow;

/* Its vertices are the nodes, then one for each state, which stands for all of its users. */
typedef struct walker {
    fgi_compiler *c;
    arrow *arrows;
    uint32_t arrow_count, arrow_capacity;
    fgi_lists before, after; /* for each vertex */
    fgi_lists users;         /* the nodes of each resource */
    uint32_t *waiting;       /* for each vertex, its arrows from those that have not run */
    uint32_t *users_left;    /* for each resource */
    uint32_t *eager;         /* vertices to look at again */
    uint32_t eager_count;
    bool *done, *queued;
    fgi_node **sequence;
    uint32_t length;
} walker;

static void add_arrow(walker *w, uint32_t from, uint32_t to)
{
    if (w->arrow_count == w->arrow_capacity) {
        w->arrow_capacity = 2 * w->arrow_capacity + 64;
        w->arrows = FGI_ENLARGE(w->c, w->arrows, w->arrow_count, w->arrow_capacity);
    }
    if (from != to)
        w->arrows[w->arrow_count++] = (arrow){from, to};
}

/* The arrows so far, by where they start or by where they end. */
static fgi_lists list_arrows(walker *w, uint32_t vertices, bool by_end)
{
    fgi_lists lists = {FGI_FILLED(w->c, uint32_t, vertices + 2, 0),
                       FGI_TAKE(w->c, uint32_t, w->arrow_count)};
    const arrow *end = w->arrows + w->arrow_count;
    for (const arrow *a = w->arrows; a < end; a++)
        lists.starts[(by_end ? a->to : a->from) + 2]++;
    for (uint32_t i = 0; i < vertices; i++)
        lists.starts[i + 2] += lists.starts[i + 1];
    for (const arrow *a = w->arrows; a < end; a++)
        lists.items[lists.starts[(by_end ? a->to : a->from) + 1]++] = by_end ? a->from : a->to;
    return lists;
}

static uint32_t node_vertex(const walker *w, const fgi_node *node)
{
    return (uint32_t)(node - w->c->nodes);
}

static uint32_t state_vertex(const walker *w, const fgi_state *state)
{
    return w->c->node_count + (uint32_t)(state - w->c->states);
}

static void add_use_arrows(walker *w, const fgi_lists *members, const fgi_node *node,
                           fgi_state *state)
{
    uint32_t n = node_vertex(w, node);
    add_arrow(w, node_vertex(w, state->first_node), n);
    if (state->first_node != node)
        return;
    FGI_EACH_EDGE (edge, state) {
        if (edge->from->first_node == &w->c->outside)
            continue;
        uint32_t from = state_vertex(w, edge->from);
        if (edge->from->last_node < node) {
            add_arrow(w, from, n);
            continue;
        }
        /* Its later users are on other subresources. */
        for (uint32_t m = members->starts[from];
             m < members->starts[from + 1] && members->items[m] < n; m++)
            add_arrow(w, members->items[m], n);
    }
}

static void find_arrows(walker *w, uint32_t vertices)
{
    fgi_compiler *c = w->c;
    for (uint32_t n = 0; n < c->node_count; n++)
        FGI_EACH_TOUCH (touch, &c->nodes[n])
            add_arrow(w, n, state_vertex(w, touch->state));
    fgi_lists members = list_arrows(w, vertices, true);
    for (uint32_t n = 0, in_order = 0, fence = FG_NONE; n < c->node_count; n++) {
        const fgi_node *node = &c->nodes[n];
        FGI_EACH_TOUCH (touch, node)
            add_use_arrows(w, &members, node, touch->state);
        if (node->flags & FGI_DEPENDS)
            FGI_EACH_DEPENDENCY (earlier, c, node->pass)
                add_arrow(w, node_vertex(w, c->node_of[*earlier]), n);
        for (; node->flags & FGI_IN_ORDER && in_order < n; in_order++)
            add_arrow(w, in_order, n);
        if (node->partner)
            add_arrow(w, node_vertex(w, node->partner), n);
        if (fence != FG_NONE)
            add_arrow(w, fence, n);
        fence = node->flags & FGI_FENCE ? n : fence;
    }
    w->before = list_arrows(w, vertices, true);
    w->after = list_arrows(w, vertices, false);
}

static void find_users(walker *w)
{
    fgi_compiler *c = w->c;
    uint32_t resources = c->job.declaration.resource_count;
    w->arrow_count = 0;
    for (uint32_t n = 0; n < c->node_count; n++)
        FGI_EACH_TOUCH (touch, &c->nodes[n])
            if (!(touch->flags & FGI_REPEAT))
                add_arrow(w, resources + n, touch->resource->index);
    w->users = list_arrows(w, resources, true);

    for (uint32_t i = 0; i < w->arrow_count; i++)
        w->users.items[i] -= resources;
}

static bool costs_nothing(const walker *w, uint32_t vertex)
{
    if (vertex >= w->c->node_count)
        return true;
    uint64_t taken = 0;
    uint64_t freed = 0;
    FGI_EACH_TOUCH (touch, &w->c->nodes[vertex]) {
        uint32_t resource = touch->resource->index;
        uint64_t size = touch->flags & FGI_REPEAT ? 0 : touch->resource->needs.size;
        if (w->users_left[resource] == w->users.starts[resource + 1] - w->users.starts[resource])
            taken += size;
        else if (w->users_left[resource] == 1)
            freed += size;
    }
    return taken <= freed;
}

static void look_again(walker *w, uint32_t vertex)
{
    if (!w->done[vertex] && !w->waiting[vertex] && !w->queued[vertex]) {
        w->queued[vertex] = true;
        w->eager[w->eager_count++] = vertex;
    }
}

static void run(walker *w, uint32_t vertex)
{
    const fgi_compiler *c = w->c;
    w->done[vertex] = true;
    for (uint32_t i = w->after.starts[vertex]; i < w->after.starts[vertex + 1]; i++) {
        w->waiting[w->after.items[i]]--;
        look_again(w, w->after.items[i]);
    }
    if (vertex >= c->node_count)
        return;
    w->sequence[w->length++] = &c->nodes[vertex];
    FGI_EACH_TOUCH (touch, &c->nodes[vertex]) {
        uint32_t resource = touch->resource->index;
        if (touch->flags & FGI_REPEAT || --w->users_left[resource] != 1)
            continue;
        for (uint32_t user = w->users.starts[resource]; user < w->users.starts[resource + 1];
             user++)
            look_again(w, w->users.items[user]);
    }
}

/* Runs the vertex after all that it needs, depth first. */
static void demand(walker *w, uint32_t root, uint32_t *path, uint32_t *cursors)
{
    path[0] = root;
    for (uint32_t depth = 1; depth;) {
        uint32_t vertex = path[depth - 1];
        if (!w->done[vertex] && w->waiting[vertex]) {
            path[depth++] = w->before.items[cursors[vertex]++];
            continue;
        }
        depth--;
        if (!w->done[vertex])
            run(w, vertex);
        while (w->eager_count) {
            uint32_t next = w->eager[--w->eager_count];
            w->queued[next] = false;
            if (!w->done[next] && costs_nothing(w, next))
                run(w, next);
        }
    }
}

/* Changes the order in which each vertex asks for what it needs. */
static void vary(walker *w, uint32_t vertices, uint32_t variant)
{
    uint32_t random = variant;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t *items = &w->before.items[w->before.starts[vertex]];
        uint32_t count = w->before.starts[vertex + 1] - w->before.starts[vertex];
        for (uint32_t i = 0; i < (variant == 1 ? count / 2 : count); i++) {
            random = random * 1664525 + 1013904223;
            uint32_t other = variant == 1 ? count - 1 - i : (random >> 8) % (i + 1);
            uint32_t item = items[i];
            items[i] = items[other];
            items[other] = item;
        }
    }
}

static void walk(walker *w, uint32_t vertices)
{
    fgi_compiler *c = w->c;
    fgi_mark mark = fgi_arena_mark(&c->arena);
    w->length = 0;
    w->waiting = FGI_TAKE(c, uint32_t, vertices);
    w->eager = FGI_TAKE(c, uint32_t, vertices);
    w->done = FGI_FILLED(c, bool, vertices, 0);
    w->queued = FGI_FILLED(c, bool, vertices, 0);
    w->users_left = FGI_TAKE(c, uint32_t, c->job.declaration.resource_count);
    uint32_t *path = FGI_TAKE(c, uint32_t, vertices + 1);
    uint32_t *cursors = FGI_ENLARGE(c, w->before.starts, vertices, vertices);
    for (uint32_t i = 0; i < vertices; i++)
        w->waiting[i] = w->before.starts[i + 1] - w->before.starts[i];
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++)
        w->users_left[i] = w->users.starts[i + 1] - w->users.starts[i];
    /* First what the frame is for, then whatever else it holds. */
    for (uint32_t n = 0; n < c->node_count; n++) {
        uint32_t kept = c->passes[c->nodes[n].pass].kept;
        if (!c->nodes[n].is_fill && kept != FG_KEPT_FOR_CONSUMER && kept != FG_KEPT_FOR_DEPENDENT)
            demand(w, n, path, cursors);
    }
    for (uint32_t n = 0; n < c->node_count; n++)
        demand(w, n, path, cursors);
    fgi_arena_rewind(&c->arena, mark);
}

fgi_node **fgi_frugal_sequence(fgi_compiler *c, uint32_t tries)
{
    uint32_t vertices = c->node_count + (uint32_t)(c->final_states - c->states);
    fgi_node **best = FGI_TAKE(c, fgi_node *, c->node_count);
    fgi_mark mark = fgi_arena_mark(&c->arena);
    walker w = {.c = c, .sequence = FGI_TAKE(c, fgi_node *, c->node_count)};
    w.arrows = FGI_TAKE(c, arrow, w.arrow_capacity = c->use_count);
    find_arrows(&w, vertices);
    find_users(&w);
    uint64_t least = UINT64_MAX;
    for (uint32_t variant = 0; variant < tries; variant++) {
        if (variant)
            vary(&w, vertices, variant);
        walk(&w, vertices);
        uint64_t peak = fgi_follow(c, w.sequence);
        if (peak < least) {
            least = peak;
            memcpy(best, w.sequence, c->node_count * sizeof(fgi_node *));
        }
    }
    fgi_arena_rewind(&c->arena, mark);
    return best;
}
