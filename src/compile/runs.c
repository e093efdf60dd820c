/* Finding, listing and replacing runs of layers. */
#include "compile/runs.h"

/* The run that holds the subresource. */
static FGI_INLINE fgi_run *find(fgi_runs *runs, uint32_t cell)
{
    fgi_run *run = &runs->items[runs->cursor];
    if (run->end == cell)
        run++;
    else if (run->end < cell || (run != runs->items && run[-1].end > cell)) {
        run = runs->items;
        for (uint32_t left = runs->count; left > 1; left -= left / 2)
            if (run[left / 2 - 1].end <= cell)
                run += left / 2;
    }
    runs->cursor = (uint32_t)(run - runs->items);
    return run;
}

fgi_state *fgi_common_state(const fgi_resource *resource, fg_range range)
{
    uint32_t first = (uint32_t)range.mip * resource->whole.layers + range.layer;
    fgi_state *state = NULL;
    for (uint32_t mips = range.mips; mips--; first += resource->whole.layers) {
        const fgi_run *run = find(resource->runs, first);
        if (run->end < first + range.layers || (state && run->state != state))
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
    piece.mips = 1;
    for (; piece.mip < range.mip + range.mips; piece.mip++) {
        uint32_t row = (uint32_t)piece.mip * resource->whole.layers;
        uint32_t end = row + range.layer + range.layers;
        const fgi_run *run = find(resource->runs, row + range.layer);
        for (uint32_t cell = row + range.layer; cell < end; cell = run++->end) {
            piece.layer = (uint16_t)(cell - row);
            piece.layers = (uint16_t)(FGI_MIN(run->end, end) - cell);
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

static FGI_INLINE void replace(fgi_runs *runs, uint32_t first, uint32_t end, fgi_state *state)
{
    fgi_run *low = find(runs, first);
    fgi_run *high = low;
    const fgi_run *past = runs->items + runs->count;
    while (high < past && high->end <= end)
        high++;
    /* What is left of the last run keeps its entry; what is left of the first needs one. */
    fgi_run head = {low->state, first};
    fgi_run *rest = low + ((low != runs->items ? low[-1].end : 0) < first) + 1;
    if (past - high == 1)
        *rest = *high;
    else if (rest != high)
        memmove(rest, high, (size_t)(past - high) * sizeof *rest);
    runs->count += (uint32_t)(rest - high);
    *low = head;
    rest[-1] = (fgi_run){state, end};
}

static FGI_NOINLINE fgi_runs *with_room(fgi_compiler *c, const fgi_runs *old, uint32_t capacity)
{
    fgi_runs *runs = fgi_take_slowly(c, &c->arena, 1, sizeof *runs + sizeof(fgi_run) * capacity);
    *runs = (fgi_runs){old ? old->count : 0, capacity, 0};
    if (old)
        memcpy(runs->items, old->items, old->count * sizeof(fgi_run));
    return runs;
}

void fgi_set_state(fgi_compiler *c, fgi_resource *resource, fg_range range, fgi_state *state)
{
    fg_range whole = resource->whole;
    if (resource->state) {
        if (!resource->runs)
            resource->runs = with_room(c, NULL, 3U * whole.mips + FGI_MIN(whole.layers, 32));
        resource->runs->count = whole.mips;
        resource->runs->cursor = 0;
        for (uint32_t mip = 0; mip < whole.mips; mip++)
            resource->runs->items[mip] = (fgi_run){resource->state, (mip + 1) * whole.layers};
        resource->state = NULL;
    }
    uint32_t most = resource->runs->count + 2U * range.mips;
    if (most > resource->runs->capacity)
        resource->runs = with_room(c, resource->runs, 2 * most);
    uint32_t first = (uint32_t)range.mip * whole.layers + range.layer;
    for (uint32_t mips = range.mips; mips--; first += whole.layers)
        replace(resource->runs, first, first + range.layers, state);
}
