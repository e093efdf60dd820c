/*
 * Orders a frame in which a pass depends on a later one, or reads ahead of its writer.
 *
 * Each subresource gets a history: its writes in order, each with the reads that see it. A use goes
 * at the end, unless hard arrows put it ahead of what is there. The histories then become arrows.
 */
#include "compile/cells.h"
#include "compile/precedence.h"

enum {
    SPARE_VISITS = 1 << 23 /* to histories, beyond eight a use */
};

typedef struct reader {
    struct reader *next;
    uint32_t pass;
    bool takes_zeros;
} reader;

typedef struct version {
    struct version *earlier, *later;
    reader *readers;
    uint32_t writer; /* FG_NONE for the contents that the frame starts with */
} version;

typedef struct history {
    version *first, *last;
    version *newest; /* its writer is known to go ahead of all that follows it; or NULL */
} history;

/* A resource's histories. Neighbouring mips and layers that no use tells apart share one. */
typedef struct grid {
    history *histories;
    uint16_t *rows, *columns; /* of each mip and layer, and of the end */
    uint32_t releaser;
} grid;

static void number_cuts(uint16_t *cuts, uint32_t count)
{
    cuts[0] = 0;
    cuts[count] = 1;
    for (uint32_t i = 1; i <= count; i++)
        cuts[i] += cuts[i - 1];
}

static uint32_t history_count(const grid *g, fg_range whole)
{
    return (uint32_t)g->rows[whole.mips] * g->columns[whole.layers]
           << (whole.aspects == FGI_DEPTH_STENCIL);
}

static grid *make_grids(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    grid *grids = FGI_FILLED(c, grid, declaration->resource_count, 0);
    for (uint32_t i = 0; i < c->use_count; i++) {
        const fgi_resource *resource = &c->resources[c->uses[i].resource];
        grid *g = &grids[c->uses[i].resource];
        if (!g->rows) {
            g->rows = FGI_FILLED(c, uint16_t, resource->whole.mips + 1U, 0);
            g->columns = FGI_FILLED(c, uint16_t, resource->whole.layers + 1U, 0);
        }
        fg_range range = fgi_tracked(resource, &c->uses[i]);
        g->rows[range.mip] = g->rows[range.mip + range.mips] = 1;
        g->columns[range.layer] = g->columns[range.layer + range.layers] = 1;
    }
    for (uint32_t i = 0; i < declaration->resource_count; i++) {
        fg_range whole = c->resources[i].whole;
        grids[i].releaser = FG_NONE;
        if (!grids[i].rows)
            continue;
        number_cuts(grids[i].rows, whole.mips);
        number_cuts(grids[i].columns, whole.layers);
        grids[i].histories = FGI_FILLED(c, history, history_count(&grids[i], whole), 0);
    }
    for (uint32_t i = 0; i < declaration->link_count; i++)
        if (declaration->links[i].kind == FG_LINK_RELEASES)
            grids[declaration->links[i].other].releaser = declaration->links[i].pass;
    return grids;
}

/* A use visits each history that it covers, and in large arrays that can be thousands. */
static void limit_visits(fgi_compiler *c, const grid *grids)
{
    uint64_t left = SPARE_VISITS + 8 * (uint64_t)c->use_count;
    for (const fg_planned_use *use = c->uses; use < c->uses + c->use_count; use++) {
        const grid *g = &grids[use->resource];
        fg_range range = fgi_tracked(&c->resources[use->resource], use);
        uint64_t visits =
            (uint64_t)(g->rows[range.mip + range.mips] - g->rows[range.mip]) *
            (uint64_t)(g->columns[range.layer + range.layers] - g->columns[range.layer]);
        if (visits > left)
            fgi_reject_frame(c, FG_ERROR_LIMIT,
                             "the frame is not declared in an order in which it can run, and too "
                             "many passes use too many parts of \"%.200s\" to sort it; add each "
                             "pass after those that it needs",
                             FGI_RESOURCE(c, use->resource));
        left -= visits;
    }
}

static bool precedes_writer(fgi_precedence *p, uint32_t pass, const version *v)
{
    return v->writer != FG_NONE && fgi_is_reversed(p, v->writer, pass);
}

static void add_read(fgi_precedence *p, history *h, uint32_t pass, bool takes_zeros)
{
    bool ahead = h->newest && precedes_writer(p, pass, h->newest);
    version *seen = ahead ? h->newest->earlier : h->last;
    while (precedes_writer(p, pass, seen))
        seen = seen->earlier;
    reader *added = FGI_TAKE(p->c, reader, 1);
    *added = (reader){seen->readers, pass, takes_zeros};
    seen->readers = added;
    if (!ahead)
        h->newest = NULL;
}

static bool precedes_readers(fgi_precedence *p, uint32_t pass, const version *v)
{
    for (const reader *r = v->readers; r; r = r->next)
        if (!fgi_is_reversed(p, r->pass, pass))
            return false;
    return true;
}

static void add_write(fgi_precedence *p, history *h, uint32_t pass)
{
    version *earlier =
        h->newest && precedes_writer(p, pass, h->newest) ? h->newest->earlier : h->last;
    while (precedes_writer(p, pass, earlier) && precedes_readers(p, pass, earlier))
        earlier = earlier->earlier;
    version *added = FGI_TAKE(p->c, version, 1);
    *added = (version){earlier, earlier->later, NULL, pass};
    *(added->later ? &added->later->earlier : &h->last) = added;
    earlier->later = h->newest = added;
    for (reader **link = &earlier->readers; *link;) {
        reader *r = *link;
        if (fgi_is_reversed(p, r->pass, pass)) {
            *link = r->next;
            r->next = added->readers;
            added->readers = r;
        } else {
            link = &r->next;
        }
    }
}

static void add_to_history(fgi_precedence *p, history *h, uint32_t pass, uint32_t flags)
{
    if (!h->first) {
        h->first = h->last = FGI_TAKE(p->c, version, 1);
        *h->first = (version){.writer = FG_NONE};
    }
    if (flags & FGI_WRITES)
        add_write(p, h, pass);
    else
        add_read(p, h, pass, flags & FGI_TAKES_ZEROS);
}

static void add_use(fgi_precedence *p, const grid *g, uint32_t pass, uint32_t index)
{
    const fgi_compiler *c = p->c;
    const fg_planned_use *use = &c->uses[index];
    fg_range whole = c->resources[use->resource].whole;
    fg_range range = fgi_tracked(&c->resources[use->resource], use);
    uint32_t columns = g->columns[whole.layers];
    history *plane = g->histories;
    for (uint32_t aspect = 1; aspect <= whole.aspects; aspect *= 2) {
        for (uint32_t row = g->rows[range.mip];
             aspect & range.aspects && row < g->rows[range.mip + range.mips]; row++)
            for (uint32_t column = g->columns[range.layer];
                 column < g->columns[range.layer + range.layers]; column++)
                add_to_history(p, &plane[row * columns + column], pass, c->touches[index].flags);
        plane += aspect & whole.aspects ? g->rows[whole.mips] * columns : 0;
    }
    if (g->releaser != FG_NONE)
        fgi_add_arrow(p, pass, g->releaser, FGI_BY_RELEASE, use->resource);
}

static void order_early_read(fgi_precedence *p, const version *first, uint32_t pass,
                             uint32_t resource)
{
    fgi_compiler *c = p->c;
    for (const version *other = first->later; other; other = other->later)
        if (other->writer != first->writer)
            fgi_reject_frame(c, FG_ERROR_NEVER_WRITTEN,
                             "pass \"%.200s\" reads \"%.200s\" before anything writes it, and both "
                             "\"%.200s\" and \"%.200s\" write it later; add it after the one that "
                             "it should see, or use fg_depends_on",
                             FGI_PASS(c, pass), FGI_RESOURCE(c, resource),
                             FGI_PASS(c, first->writer), FGI_PASS(c, other->writer));
    fgi_add_arrow(p, first->writer, pass, FGI_BY_EARLY_READ, resource);
}

static void add_arrows(fgi_precedence *p, const history *h, uint32_t resource)
{
    for (const version *v = h->first; v; v = v->later) {
        bool garbage = v->writer == FG_NONE && !p->c->resources[resource].starts_written;
        for (const reader *r = v->readers; r; r = r->next) {
            if (v->writer != FG_NONE)
                fgi_add_arrow(p, v->writer, r->pass, FGI_BY_HAZARD, resource);
            if (v->later && garbage && !r->takes_zeros && r->pass != v->later->writer)
                order_early_read(p, v->later, r->pass, resource);
            else if (v->later)
                fgi_add_arrow(p, r->pass, v->later->writer, FGI_BY_HAZARD, resource);
        }
        if (v->later && v->writer != FG_NONE)
            fgi_add_arrow(p, v->writer, v->later->writer, FGI_BY_HAZARD, resource);
    }
}

const uint32_t *fgi_order(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    fgi_precedence p;
    fgi_init_precedence(&p, c);
    const grid *grids = make_grids(c);
    limit_visits(c, grids);
    for (uint32_t pass = 0; pass < declaration->pass_count; pass++)
        for (uint32_t i = c->passes[pass].first_use, n = c->passes[pass].use_count; n--; i++)
            add_use(&p, &grids[c->uses[i].resource], pass, i);
    for (uint32_t resource = 0; resource < declaration->resource_count; resource++) {
        const grid *g = &grids[resource];
        for (uint32_t i = g->rows ? history_count(g, c->resources[resource].whole) : 0; i--;)
            add_arrows(&p, &g->histories[i], resource);
    }
    return fgi_sort_passes(&p);
}
