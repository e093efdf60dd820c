/* Finding, listing and replacing runs of layers. */
#include "compile/runs.h"

/* The run that holds the layer. Arrays are mostly worked through in order, so try the end first. */
static FGI_INLINE fgi_run *find(const fgi_row *row, uint32_t layer)
{
    fgi_run *run = row->runs + row->count - 1;
    for (uint32_t tries = 2; tries--; run--)
        if (run == row->runs || run[-1].end <= layer)
            return run;
    run = row->runs;
    for (uint32_t left = row->count; left > 1; left -= left / 2)
        if (run[left / 2 - 1].end <= layer)
            run += left / 2;
    return run;
}

fgi_state *fgi_common_state(const fgi_resource *resource, fg_range range)
{
    fgi_state *state = NULL;
    const fgi_row *row = &resource->rows[range.mip];
    for (uint32_t mips = range.mips; mips--; row++) {
        const fgi_run *run = find(row, range.layer);
        if (run->end < (uint32_t)range.layer + range.layers || (state && run->state != state))
            return NULL;
        state = run->state;
    }
    return state;
}

void fgi_list_edges(fgi_compiler *c, const fgi_resource *resource, fg_range range, fgi_state *state)
{
    if (resource->state) {
        state->edge = fgi_edge_from(c, resource->state, range);
        return;
    }
    fgi_edge *last = NULL;
    fg_range piece = range;
    uint32_t end = (uint32_t)range.layer + range.layers;
    piece.mips = 1;
    for (; piece.mip < range.mip + range.mips; piece.mip++) {
        const fgi_run *run = find(&resource->rows[piece.mip], range.layer);
        for (uint32_t layer = range.layer; layer < end; layer = run++->end) {
            piece.layer = (uint16_t)layer;
            piece.layers = (uint16_t)(FGI_MIN(run->end, end) - layer);
            if (last && last->from == run->state && last->range.layer == piece.layer &&
                last->range.layers == piece.layers) {
                last->range.mips++;
                continue;
            }
            last = last ? last->next = FGI_TAKE(c, fgi_edge, 1) : &state->edge;
            *last = fgi_edge_from(c, run->state, piece);
            c->edge_count++;
        }
    }
}

static FGI_NOINLINE void replace_part(fgi_compiler *c, fgi_row *row, uint32_t first, uint32_t end,
                                      fgi_state *state)
{
    if (row->count + 2 > row->capacity) {
        row->capacity = 2 * row->capacity + 8;
        row->runs = FGI_ENLARGE(c, row->runs, row->count, row->capacity);
    }
    fgi_run *low = find(row, first);
    fgi_run *high = low;
    const fgi_run *past = row->runs + row->count;
    while (high < past && high->end <= end)
        high++;
    /* What is left of the last run keeps its entry; what is left of the first needs one. */
    fgi_run head = {low->state, first};
    fgi_run *rest = low + ((low != row->runs ? low[-1].end : 0) < first) + 1;
    if (past - high == 1)
        *rest = *high;
    else if (rest != high)
        memmove(rest, high, (size_t)(past - high) * sizeof *rest);
    row->count += (uint32_t)(rest - high);
    *low = head;
    rest[-1] = (fgi_run){state, end};
}

static FGI_INLINE void replace_row(fgi_row *row, uint32_t layers, fgi_state *state)
{
    row->count = 1;
    *row->runs = (fgi_run){state, layers};
}

/* Gives each mip the state that all of the resource is in. */
static FGI_NOINLINE void split_into_rows(fgi_compiler *c, fgi_resource *resource)
{
    fg_range whole = resource->whole;
    if (!resource->rows) {
        uint32_t capacity = whole.layers > 1 ? FGI_MIN(whole.layers, 16U) + 2 : 1;
        fgi_run *runs = FGI_TAKE(c, fgi_run, whole.mips * capacity);
        resource->rows = FGI_TAKE(c, fgi_row, whole.mips);
        for (uint32_t mip = 0; mip < whole.mips; mip++, runs += capacity)
            resource->rows[mip] = (fgi_row){runs, 0, capacity};
    }
    for (uint32_t mip = 0; mip < whole.mips; mip++)
        replace_row(&resource->rows[mip], whole.layers, resource->state);
    resource->state = NULL;
}

void fgi_set_state(fgi_compiler *c, fgi_resource *resource, fg_range range, fgi_state *state)
{
    if (resource->state)
        split_into_rows(c, resource);
    fgi_row *row = &resource->rows[range.mip];
    for (const fgi_row *end = row + range.mips; row != end; row++) {
        if (range.layers == resource->whole.layers)
            replace_row(row, range.layers, state);
        else
            replace_part(c, row, range.layer, (uint32_t)range.layer + range.layers, state);
    }
}
