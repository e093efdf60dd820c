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
    uint32_t *sequence;
    uint32_t length;
} walker;

static void add_arrow(walker *w, uint32_t from, uint32_t to)
{
    if (w->arrow_count == w->arrow_capacity) {
        w->arrow_capacity = 2 * w->arrow_capacity + 64;
        w->arrows = fgi_enlarge(w->c, w->arrows, w->arrow_count, w->arrow_capacity, sizeof(arrow));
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

static void add_use_arrows(walker *w, const fgi_lists *members, uint32_t n, uint32_t index)
{
    const fgi_compiler *c = w->c;
    const fgi_state *state = &c->states[index];
    add_arrow(w, state->first_node, n);
    for (uint32_t i = 0; state->first_node == n && i < state->edge_count; i++) {
        uint32_t from = c->edges[state->first_edge + i].from;
        if (c->states[from].last_node < n) {
            add_arrow(w, c->node_count + from, n);
            continue;
        }
        /* Its later users are on other subresources. */
        for (uint32_t m = members->starts[from];
             m < members->starts[from + 1] && members->items[m] < n; m++)
            add_arrow(w, members->items[m], n);
    }
}

static void find_arrows(walker *w)
{
    fgi_compiler *c = w->c;
    uint32_t vertices = c->node_count + c->state_count;
    for (uint32_t n = 0; n < c->node_count; n++)
        for (uint32_t i = c->nodes[n].first_use, count = c->nodes[n].use_count; count--; i++)
            if (c->touches[i].access)
                add_arrow(w, n, c->node_count + c->touches[i].state);
    fgi_lists members = list_arrows(w, vertices, true);
    members.starts += c->node_count;
    for (uint32_t n = 0, in_order = 0, fence = FG_NONE; n < c->node_count; n++) {
        const fgi_node *node = &c->nodes[n];
        for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++)
            if (c->touches[i].access)
                add_use_arrows(w, &members, n, c->touches[i].state);
        if (node->flags & FGI_DEPENDS)
            for (uint32_t i = c->dependencies.starts[node->pass];
                 i < c->dependencies.starts[node->pass + 1]; i++)
                add_arrow(w, c->node_of[c->dependencies.items[i]], n);
        for (; node->flags & FGI_IN_ORDER && in_order < n; in_order++)
            add_arrow(w, in_order, n);
        if (node->partner != FG_NONE)
            add_arrow(w, node->partner, n);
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
        for (uint32_t i = c->nodes[n].first_use, count = c->nodes[n].use_count; count--; i++)
            if (!c->uses[i].repeat)
                add_arrow(w, resources + n, c->uses[i].resource);
    w->users = list_arrows(w, resources, true);
    w->users_left = FGI_TAKE(c, uint32_t, resources);
    for (uint32_t i = 0; i < w->arrow_count; i++)
        w->users.items[i] -= resources;
    for (uint32_t i = 0; i < resources; i++)
        w->users_left[i] = w->users.starts[i + 1] - w->users.starts[i];
}

static bool costs_nothing(const walker *w, uint32_t vertex)
{
    const fgi_compiler *c = w->c;
    uint64_t taken = 0;
    uint64_t freed = 0;
    for (uint32_t i = 0; vertex < c->node_count && i < c->nodes[vertex].use_count; i++) {
        const fg_planned_use *use = &c->uses[c->nodes[vertex].first_use + i];
        uint32_t left = w->users_left[use->resource];
        uint64_t size = use->repeat ? 0 : c->resources[use->resource].size;
        if (left == w->users.starts[use->resource + 1] - w->users.starts[use->resource])
            taken += size;
        else if (left == 1)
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
    w->sequence[w->length++] = vertex;
    for (uint32_t i = c->nodes[vertex].first_use, count = c->nodes[vertex].use_count; count--;
         i++) {
        uint32_t resource = c->uses[i].resource;
        if (c->uses[i].repeat || --w->users_left[resource] != 1)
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

uint32_t *fgi_frugal_sequence(fgi_compiler *c)
{
    uint32_t vertices = c->node_count + c->state_count;
    walker w = {.c = c, .sequence = FGI_TAKE(c, uint32_t, c->node_count)};
    fgi_mark mark = fgi_arena_mark(&c->arena);
    find_arrows(&w);
    find_users(&w);
    w.waiting = FGI_TAKE(c, uint32_t, vertices);
    w.eager = FGI_TAKE(c, uint32_t, vertices);
    w.done = FGI_FILLED(c, bool, vertices, 0);
    w.queued = FGI_FILLED(c, bool, vertices, 0);
    uint32_t *path = FGI_TAKE(c, uint32_t, vertices + 1);
    uint32_t *cursors = fgi_enlarge(c, w.before.starts, vertices, vertices, sizeof *cursors);
    for (uint32_t i = 0; i < vertices; i++)
        w.waiting[i] = w.before.starts[i + 1] - w.before.starts[i];
    /* First what the frame is for, then whatever else it holds. */
    for (uint32_t n = 0; n < c->node_count; n++) {
        uint32_t kept = c->passes[c->nodes[n].pass].kept;
        if (!c->nodes[n].is_fill && kept != FG_KEPT_FOR_CONSUMER && kept != FG_KEPT_FOR_DEPENDENT)
            demand(&w, n, path, cursors);
    }
    for (uint32_t n = 0; n < c->node_count; n++)
        demand(&w, n, path, cursors);
    fgi_arena_rewind(&c->arena, mark);
    return w.sequence;
}
