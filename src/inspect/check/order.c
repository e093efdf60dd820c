/* Derives from the declaration which pass comes before which, and holds the plan to that. */
#include "inspect/check/checker.h"

/* Lists of numbers, one for each key, in the reverse of the order of their adding. */
typedef struct lists {
    uint32_t *heads; /* 1 more than an index of `nodes`, or 0 */
    FGI_ARRAY(struct node) nodes;
} lists;

struct node {
    uint32_t value, next;
};

#define EACH_NODE(it, list, key)                                                                   \
    for (uint32_t it = (list).heads[key]; (it); (it) = (list).nodes.items[(it)-1].next)

enum {
    READS,
    WRITES,
    VISIT_KINDS
};

typedef struct visit {
    uint32_t pass;
    bool reads, writes, early;
} visit;

typedef struct orderer {
    checker *c;
    check_grid grid;
    lists hard;  /* for each pass, those that it follows by a dependency or its tree */
    lists edges; /* for each pass, all that it follows */
    lists users; /* for each cell, each pass that touches it, with the kind of visit */
    uint32_t *by_rank;
    uint32_t *latest; /* for each pass, the highest index among itself and its hard ancestors */
    uint32_t *marks, *stack;
    uint32_t mark;
    visit *visits;
    bool failed; /* for want of memory */
} orderer;

static uint32_t value_of(const lists *list, uint32_t node)
{
    return list->nodes.items[node - 1].value;
}

static void push(orderer *o, lists *list, size_t key, uint32_t value)
{
    if (list->heads[key] && value_of(list, list->heads[key]) == value)
        return;
    if (!FGI_RESERVE(&o->c->device->allocator, list->nodes, list->nodes.count + 1)) {
        o->failed = true;
        return;
    }
    list->nodes.items[list->nodes.count++] = (struct node){value, list->heads[key]};
    list->heads[key] = list->nodes.count;
}

/* Puts the passes into `by_rank` so that each follows those in its list. */
static bool sort(orderer *o, const lists *follows)
{
    uint32_t count = o->c->declared.pass_count, left = count, depth = 0;
    uint32_t *followers = fgi_check_take(o->c, count, sizeof *followers);
    if (!followers)
        return false;
    for (uint32_t i = 0; i < follows->nodes.count; i++)
        followers[follows->nodes.items[i].value]++;
    for (uint32_t pass = 0; pass < count; pass++)
        if (!followers[pass])
            o->stack[depth++] = pass;
    while (depth) {
        uint32_t pass = o->by_rank[--left] = o->stack[--depth];
        o->c->passes[pass].rank = left;
        EACH_NODE (it, *follows, pass)
            if (!--followers[value_of(follows, it)])
                o->stack[depth++] = value_of(follows, it);
    }
    for (uint32_t pass = 0; left && pass < count; pass++)
        if (followers[pass])
            return fgi_check_fault(o->c, "pass '%s' is on or before a cycle, so no order is right.",
                                   fgi_check_pass_name(o->c, pass));
    return true;
}

static void find_latest(orderer *o, const lists *follows)
{
    for (uint32_t rank = 0; rank < o->c->declared.pass_count; rank++) {
        uint32_t pass = o->by_rank[rank];
        o->latest[pass] = pass;
        EACH_NODE (it, *follows, pass)
            o->latest[pass] = FGI_MAX(o->latest[pass], o->latest[value_of(follows, it)]);
    }
}

static void add_hard_edges(orderer *o, lists *list)
{
    const fg_declaration *declared = &o->c->declared;
    for (uint32_t i = 0; i < declared->link_count; i++)
        if (declared->links[i].kind == FG_LINK_DEPENDS_ON)
            push(o, list, declared->links[i].pass, declared->links[i].other);
    for (uint32_t pass = 0, previous = FG_NONE; pass < declared->pass_count; pass++)
        if (declared->passes[pass].flags & FG_PASS_PINNED) {
            if (previous != FG_NONE)
                push(o, list, pass, previous);
            previous = pass;
        }
}

/* Marks each of the visits after `first` that is a hard ancestor of it. The ranks are still those
 * of the hard edges alone. */
static void mark_ancestors(orderer *o, const visit *first, const visit *end)
{
    uint32_t pass = first->pass, lowest = UINT32_MAX, depth = 0;
    for (const visit *it = first + 1; it < end; it++)
        lowest = FGI_MIN(lowest, o->c->passes[it->pass].rank);
    o->mark++;
    o->stack[depth++] = pass;
    while (depth) {
        uint32_t next = o->stack[--depth];
        EACH_NODE (it, o->hard, next) {
            uint32_t ancestor = value_of(&o->hard, it);
            if (o->marks[ancestor] != o->mark && o->latest[ancestor] > pass &&
                o->c->passes[ancestor].rank >= lowest) {
                o->marks[ancestor] = o->mark;
                o->stack[depth++] = ancestor;
            }
        }
    }
}

/* The passes that touch a cell, each once, in declared order. */
static uint32_t list_visits(orderer *o, size_t cell, bool starts_empty, visit **first)
{
    visit *end = o->visits + o->c->declared.pass_count, *next = end, *writer = NULL;
    uint32_t writers = 0;
    EACH_NODE (it, o->users, cell) {
        uint32_t value = value_of(&o->users, it);
        if (next == end || next->pass != value / VISIT_KINDS)
            *--next = (visit){.pass = value / VISIT_KINDS};
        next->reads |= value % VISIT_KINDS == READS;
        if (value % VISIT_KINDS == WRITES && !next->writes) {
            next->writes = true;
            writer = next;
            writers++;
        }
    }
    for (visit *read = next; starts_empty && writers == 1 && read < writer; read++)
        read->early = read->reads;
    *first = next;
    return (uint32_t)(end - next);
}

static bool is_moved(const orderer *o, const visit *it)
{
    return it->early || o->latest[it->pass] > it->pass;
}

/* Orders a pass that the rules may move against each other pass that touches the cell. */
static void add_pair_edges(orderer *o, const visit *visits, uint32_t count, const visit *moved)
{
    mark_ancestors(o, moved, visits + count);
    for (const visit *other = visits; other < visits + count; other++) {
        if (other == moved || (!other->writes && !moved->writes))
            continue;
        if (other < moved && is_moved(o, other))
            continue; /* its own turn decided this pair */
        if (other < moved || moved->early || o->marks[other->pass] == o->mark)
            push(o, &o->edges, moved->pass, other->pass);
        else
            push(o, &o->edges, other->pass, moved->pass);
    }
}

static void add_cell_edges(orderer *o, size_t cell, bool starts_empty)
{
    visit *visits;
    uint32_t count = list_visits(o, cell, starts_empty, &visits);
    const visit *writer = NULL;
    for (const visit *it = visits; it < visits + count; it++) {
        if (is_moved(o, it)) {
            add_pair_edges(o, visits, count, it);
            continue;
        }
        if (writer)
            push(o, &o->edges, it->pass, writer->pass);
        if (!it->writes)
            continue;
        for (const visit *read = writer ? writer + 1 : visits; read < it; read++)
            if (!is_moved(o, read))
                push(o, &o->edges, it->pass, read->pass);
        writer = it;
    }
}

/* The other users of a released transient run before the pass that releases it. */
static void add_release_edges(orderer *o)
{
    const checker *c = o->c;
    for (uint32_t i = 0; i < c->declared.link_count; i++) {
        const fg_declared_link *link = &c->declared.links[i];
        if (link->kind != FG_LINK_RELEASES)
            continue;
        CHECK_EACH_CELL (at, c, &o->grid, link->other, fgi_check_whole(c, link->other))
            EACH_NODE (it, o->users, at.cell)
                if (value_of(&o->users, it) / VISIT_KINDS != link->pass)
                    push(o, &o->edges, link->pass, value_of(&o->users, it) / VISIT_KINDS);
    }
}

static void find_displaced(orderer *o)
{
    find_latest(o, &o->edges);
    uint32_t *earliest = o->marks; /* the lowest index among a pass and all that follow it */
    for (uint32_t pass = 0; pass < o->c->declared.pass_count; pass++)
        earliest[pass] = pass;
    for (uint32_t rank = o->c->declared.pass_count; rank-- > 0;) {
        uint32_t pass = o->by_rank[rank];
        o->c->passes[pass].displaced = o->latest[pass] > pass || earliest[pass] < pass;
        EACH_NODE (it, o->edges, pass) {
            uint32_t *other = &earliest[value_of(&o->edges, it)];
            *other = FGI_MIN(*other, earliest[pass]);
        }
    }
}

static bool rank_passes(orderer *o)
{
    checker *c = o->c;
    add_hard_edges(o, &o->hard);
    if (!sort(o, &o->hard))
        return false;
    find_latest(o, &o->hard);
    for (uint32_t pass = 0; pass < c->declared.pass_count; pass++)
        CHECK_EACH_TOUCH (touch, c, pass) {
            uint32_t kind = check_writes(touch) ? WRITES : READS;
            CHECK_EACH_CELL (at, c, &o->grid, touch->resource, touch->range)
                push(o, &o->users, at.cell, pass * VISIT_KINDS + kind);
        }
    add_hard_edges(o, &o->edges);
    add_release_edges(o);
    for (uint32_t i = 0; i < c->declared.resource_count; i++)
        CHECK_EACH_CELL (at, c, &o->grid, i, fgi_check_whole(c, i))
            add_cell_edges(o, at.cell, check_starts_empty(c, i));
    if (o->failed)
        return fgi_check_no_memory(c);
    if (!sort(o, &o->edges))
        return false;
    find_displaced(o);
    return true;
}

/* ---- The plan against the ranks ---- */

static bool runs(const checker *c, uint32_t pass)
{
    return c->passes[pass].place != FG_NONE;
}

static bool out_of_order(checker *c, uint32_t early, uint32_t late, const char *why,
                         uint32_t resource)
{
    return fgi_check_fault(c, "pass '%s' runs before pass '%s', against %s%s%s.",
                           fgi_check_pass_name(c, early), fgi_check_pass_name(c, late), why,
                           resource == FG_NONE ? "" : fgi_check_resource_name(c, resource),
                           resource == FG_NONE ? "" : "'");
}

static bool must_run(const checker *c, uint32_t pass)
{
    bool writes = false;
    CHECK_EACH_TOUCH (touch, c, pass) {
        writes |= check_writes(touch);
        if (check_writes(touch) && c->declared.resources[touch->resource].origin != FG_TRANSIENT)
            return true;
    }
    return !writes ||
           c->declared.passes[pass].flags & (FG_PASS_KEEP | FG_PASS_PINNED | CHECK_HOOKS);
}

static bool check_culling(orderer *o)
{
    checker *c = o->c;
    uint32_t *writers = fgi_check_take(c, o->grid.count, sizeof *writers); /* 1 more than a pass */
    for (uint32_t rank = 0; writers && rank < c->declared.pass_count; rank++) {
        uint32_t pass = o->by_rank[rank];
        if (!runs(c, pass) && must_run(c, pass))
            return fgi_check_fault(c, "pass '%s' is culled, and must run.",
                                   fgi_check_pass_name(c, pass));
        CHECK_EACH_TOUCH (touch, c, pass) {
            bool consumes = runs(c, pass) && touch->load != FG_CLEAR && touch->load != FG_DISCARD;
            CHECK_EACH_CELL (at, c, &o->grid, touch->resource, touch->range) {
                if (consumes && writers[at.cell] && !runs(c, writers[at.cell] - 1))
                    return fgi_check_fault(c, "pass '%s' is culled, but pass '%s' needs its '%s'.",
                                           fgi_check_pass_name(c, writers[at.cell] - 1),
                                           fgi_check_pass_name(c, pass),
                                           fgi_check_resource_name(c, touch->resource));
                writers[at.cell] = check_writes(touch) ? pass + 1 : writers[at.cell];
            }
        }
    }
    return writers;
}

/* Passes that touch one cell, with a write among them, run in the order of their ranks. */
static bool check_cell_order(orderer *o, uint32_t pass, uint32_t (*highest)[2])
{
    checker *c = o->c;
    uint32_t rank = c->passes[pass].rank;
    CHECK_EACH_TOUCH (touch, c, pass)
        CHECK_EACH_CELL (at, c, &o->grid, touch->resource, touch->range) {
            uint32_t *of_writes = &highest[at.cell][0], *of_all = &highest[at.cell][1];
            uint32_t rival = check_writes(touch) ? *of_all : *of_writes;
            if (rival > rank)
                return out_of_order(c, o->by_rank[rival], pass, "their uses of '", touch->resource);
            *of_all = FGI_MAX(*of_all, rank);
            *of_writes = check_writes(touch) ? rank : *of_writes;
        }
    return true;
}

static bool check_data_order(orderer *o)
{
    checker *c = o->c;
    uint32_t(*highest)[2] = fgi_check_take(c, o->grid.count, sizeof *highest);
    for (uint32_t i = 0; highest && i < c->plan->step_count; i++) {
        const fg_step *step = &c->plan->steps[c->schedule[i]];
        for (uint32_t k = 0; k < step->pass_count; k++)
            if (!check_cell_order(o, c->plan->order[step->first_pass + k], highest))
                return false;
    }
    return highest;
}

static bool check_links(checker *c)
{
    uint32_t *last_users = fgi_check_take(c, c->declared.resource_count, sizeof *last_users);
    for (uint32_t place = 0; last_users && place < c->plan->stats.passes; place++)
        CHECK_EACH_TOUCH (touch, c, c->plan->order[place])
            last_users[touch->resource] = touch->pass;
    for (uint32_t i = 0; last_users && i < c->declared.link_count; i++) {
        const fg_declared_link *link = &c->declared.links[i];
        if (!runs(c, link->pass))
            continue;
        if (link->kind == FG_LINK_RELEASES && last_users[link->other] != link->pass)
            return out_of_order(c, link->pass, last_users[link->other], "its release of '",
                                link->other);
        if (link->kind == FG_LINK_DEPENDS_ON && !runs(c, link->other))
            return fgi_check_fault(c, "pass '%s' is culled, but pass '%s' depends on it.",
                                   fgi_check_pass_name(c, link->other),
                                   fgi_check_pass_name(c, link->pass));
        if (link->kind == FG_LINK_DEPENDS_ON &&
            c->passes[link->other].place > c->passes[link->pass].place)
            return out_of_order(c, link->pass, link->other, "its dependency", FG_NONE);
    }
    return last_users;
}

/* Frame passes keep their order, and no pass moves across a hook unless the rules make it. */
static bool check_callback_order(checker *c)
{
    uint32_t pinned = 0, hooked = 0, highest = 0;
    for (uint32_t place = 0; place < c->plan->stats.passes; place++) {
        uint32_t pass = c->plan->order[place], flags = c->declared.passes[pass].flags;
        if (flags & FG_PASS_PINNED && pinned > pass)
            return out_of_order(c, pinned, pass, "the order of frame passes", FG_NONE);
        pinned = flags & FG_PASS_PINNED ? pass : pinned;
        if (c->passes[pass].displaced)
            continue;
        uint32_t rival = flags & CHECK_HOOKS ? highest : hooked;
        if (rival > pass)
            return out_of_order(c, rival, pass, "a hook", FG_NONE);
        highest = FGI_MAX(highest, pass);
        hooked = flags & CHECK_HOOKS ? pass : hooked;
    }
    return true;
}

bool fgi_check_order(checker *c)
{
    size_t count = c->declared.pass_count;
    orderer o = {.c = c, .visits = fgi_check_take(c, count, sizeof(visit))};
    uint32_t **arrays[] = {&o.hard.heads, &o.edges.heads, &o.by_rank,
                           &o.latest,     &o.marks,       &o.stack};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i] = fgi_check_take(c, count, sizeof(uint32_t));
        if (!*arrays[i])
            return false;
    }
    if (!o.visits || !fgi_check_grid(c, &o.grid, CHECK_ASPECTS))
        return false;
    o.users.heads = fgi_check_take(c, o.grid.count, sizeof(uint32_t));
    bool right = o.users.heads && rank_passes(&o) && check_culling(&o) && check_data_order(&o) &&
                 check_links(c) && check_callback_order(c);
    fg_free(&c->device->allocator, o.hard.nodes.items);
    fg_free(&c->device->allocator, o.edges.nodes.items);
    fg_free(&c->device->allocator, o.users.nodes.items);
    return right;
}
