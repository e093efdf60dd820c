/* A graph of passes: sorting it, naming its cycles, and asking what its hard arrows imply. */
#include "compile/precedence.h"

void fgi_add_arrow(fgi_precedence *p, uint32_t from, uint32_t to, fgi_cause cause,
                   uint32_t resource)
{
    bool hard = cause <= FGI_BY_TREE;
    uint32_t latest = p->first_in[to];
    if (!hard && (from == to || (latest != FG_NONE && p->arrows[latest].from == from)))
        return;
    if (p->count == p->capacity) {
        p->capacity = 2 * p->capacity + 64;
        p->arrows = FGI_ENLARGE(p->c, p->arrows, p->count, p->capacity);
    }
    p->arrows[p->count] = (fgi_arrow){from, to, resource, latest, p->first_out[from], cause};
    if (hard)
        p->first_out[from] = p->count;
    p->first_in[to] = p->count++;
}

static void describe_arrow(const fgi_precedence *p, const fgi_arrow *arrow)
{
    fgi_compiler *c = p->c;
    static const char *const causes[] = {
        [FGI_BY_DEPENDENCY] = "it depends on it",
        [FGI_BY_TREE] = "frame passes keep their order",
        [FGI_BY_HAZARD] = "one of them writes and both use",
        [FGI_BY_EARLY_READ] = "it reads what only that pass writes:",
        [FGI_BY_RELEASE] = "it releases",
    };
    fgi_append(c->job.error, "\n  \"%.200s\" runs after \"%.200s\", as %s", FGI_PASS(c, arrow->to),
               FGI_PASS(c, arrow->from), causes[arrow->cause]);
    if (arrow->resource != FG_NONE)
        fgi_append(c->job.error, " \"%.200s\"", FGI_RESOURCE(c, arrow->resource));
}

/* `taken` holds the arrow by which each pass on the path leads to the next. */
static FGI_COLD _Noreturn void reject_cycle(const fgi_precedence *p, const uint32_t *taken,
                                            uint32_t start)
{
    fgi_make_error(p->c->job.error, FG_ERROR_CYCLE,
                   "these passes form a cycle; drop a dependency, or add the passes in the order "
                   "that they should run:");
    uint32_t pass = start;
    do {
        describe_arrow(p, &p->arrows[taken[pass]]);
        pass = p->arrows[taken[pass]].from;
    } while (pass != start);
    fgi_escape(p->c);
}

uint32_t *fgi_sort_passes(fgi_precedence *p)
{
    enum {
        UNSEEN,
        ON_PATH,
        SORTED
    };
    uint32_t count = p->c->job.declaration.pass_count;
    uint32_t *order = FGI_TAKE(p->c, uint32_t, count);
    uint32_t *taken = FGI_ENLARGE(p->c, p->first_in, count, count);
    uint32_t *path = FGI_TAKE(p->c, uint32_t, count);
    uint8_t *marks = FGI_FILLED(p->c, uint8_t, count, UNSEEN);
    for (uint32_t root = 0, sorted = 0; root < count; root++) {
        uint32_t depth = marks[root] == UNSEEN;
        path[0] = root;
        while (depth) {
            uint32_t pass = path[depth - 1];
            if (marks[pass] == UNSEEN)
                p->spans[pass].first = sorted;
            marks[pass] = ON_PATH;
            while (taken[pass] != FG_NONE && marks[p->arrows[taken[pass]].from] == SORTED)
                taken[pass] = p->arrows[taken[pass]].next_in;
            if (taken[pass] == FG_NONE) {
                marks[pass] = SORTED;
                p->spans[pass].own = sorted;
                order[sorted++] = path[--depth];
            } else if (marks[p->arrows[taken[pass]].from] == ON_PATH) {
                reject_cycle(p, taken, pass);
            } else {
                path[depth++] = p->arrows[taken[pass]].from;
            }
        }
    }
    return order;
}

void fgi_init_precedence(fgi_precedence *p, fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    uint32_t count = declaration->pass_count;
    *p = (fgi_precedence){.c = c, .searcher = FG_NONE};
    p->first_in = FGI_FILLED(c, uint32_t, count, UINT8_MAX);
    p->first_out = FGI_FILLED(c, uint32_t, count, UINT8_MAX);
    p->spans = FGI_TAKE(c, fgi_span, count);
    p->lowest = FGI_TAKE(c, uint32_t, count);
    p->reached = FGI_FILLED(c, uint32_t, count, 0);
    p->stack = FGI_TAKE(c, uint32_t, count);
    for (uint32_t i = declaration->link_count; i--;)
        if (declaration->links[i].kind == FG_LINK_DEPENDS_ON)
            fgi_add_arrow(p, declaration->links[i].other, declaration->links[i].pass,
                          FGI_BY_DEPENDENCY, FG_NONE);
    for (uint32_t pass = 0, pinned = FG_NONE; pass < count; pass++)
        if (declaration->passes[pass].flags & FG_PASS_PINNED) {
            if (pinned != FG_NONE)
                fgi_add_arrow(p, pinned, pass, FGI_BY_TREE, FG_NONE);
            pinned = pass;
        }
    const uint32_t *order = fgi_sort_passes(p);
    for (uint32_t i = count; i--;) {
        uint32_t pass = p->lowest[order[i]] = order[i];
        for (uint32_t out = p->first_out[pass]; out != FG_NONE; out = p->arrows[out].next_out)
            p->lowest[pass] = FGI_MIN(p->lowest[pass], p->lowest[p->arrows[out].to]);
    }
}

bool fgi_is_reversed(fgi_precedence *p, uint32_t earlier, uint32_t later)
{
    uint32_t place = p->spans[later].own;
    if (p->lowest[later] > earlier || place >= p->spans[earlier].own)
        return false;
    if (place >= p->spans[earlier].first)
        return true;
    if (p->searcher != later) {
        p->searcher = p->stack[0] = later;
        p->depth = 1;
    }
    while (p->depth && p->reached[earlier] != later + 1) {
        uint32_t pass = p->stack[--p->depth];
        for (uint32_t out = p->first_out[pass]; out != FG_NONE; out = p->arrows[out].next_out) {
            uint32_t next = p->arrows[out].to;
            if (p->reached[next] != later + 1 && p->lowest[next] < later) {
                p->reached[next] = later + 1;
                p->stack[p->depth++] = next;
            }
        }
    }
    return p->reached[earlier] == later + 1;
}
