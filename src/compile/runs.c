/* Finding, listing and replacing runs of layers. */
#include "compile/runs.h"

/* The run that holds the subresource. */
static uint32_t find(const fgi_runs *runs, uint32_t cell)
{
    uint32_t low = 0;
    for (uint32_t high = runs->count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (runs->items[middle].end > cell)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint32_t fgi_common_state(const fgi_resource *resource, fg_range range)
{
    const fgi_runs *runs = resource->runs;
    uint32_t first = (uint32_t)range.mip * resource->whole.layers + range.layer;
    uint32_t state = FG_NONE;
    for (uint32_t mips = range.mips; mips--; first += resource->whole.layers) {
        const fgi_run *run = &runs->items[find(runs, first)];
        if (run->end < first + range.layers || (state != FG_NONE && run->state != state))
            return FG_NONE;
        state = run->state;
    }
    return state;
}

void fgi_add_run_edges(fgi_compiler *c, uint32_t resource, fg_range range)
{
    const fgi_runs *runs = c->resources[resource].runs;
    uint32_t layers = c->resources[resource].whole.layers;
    uint32_t first_edge = c->edge_count;
    fg_range piece = range;
    piece.mips = 1;
    for (; piece.mip < range.mip + range.mips; piece.mip++) {
        uint32_t row = piece.mip * layers;
        uint32_t end = row + range.layer + range.layers;
        const fgi_run *run = &runs->items[find(runs, row + range.layer)];
        for (uint32_t cell = row + range.layer; cell < end; cell = run++->end) {
            piece.layer = (uint16_t)(cell - row);
            piece.layers = (uint16_t)(FGI_MIN(run->end, end) - cell);
            fgi_edge *last = c->edge_count > first_edge ? &c->edges[c->edge_count - 1] : NULL;
            if (last && last->from == run->state && last->range.layer == piece.layer &&
                last->range.layers == piece.layers)
                last->range.mips++;
            else
                fgi_add_edge(c, resource, piece, run->state);
        }
    }
}

static void replace(fgi_runs *runs, uint32_t first, uint32_t end, uint32_t state)
{
    fgi_run *items = runs->items;
    uint32_t low = find(runs, first);
    uint32_t high = low;
    while (high < runs->count && items[high].end <= end)
        high++;
    /* What is left of the last run keeps its entry; what is left of the first needs one. */
    fgi_run head = {first, items[low].state};
    bool has_head = (low ? items[low - 1].end : 0) < first;
    uint32_t rest = low + has_head + 1;
    if (rest != high)
        memmove(&items[rest], &items[high], (runs->count - high) * sizeof *items);
    runs->count = runs->count + rest - high;
    items[low] = head;
    items[rest - 1] = (fgi_run){end, state};
}

static fgi_runs *with_room(fgi_compiler *c, const fgi_runs *old, uint32_t count)
{
    fgi_runs *runs = fgi_take(c, 1, sizeof *runs + sizeof(fgi_run) * 2 * count);
    runs->count = old ? old->count : 0;
    runs->capacity = 2 * count;
    if (old)
        memcpy(runs->items, old->items, old->count * sizeof(fgi_run));
    return runs;
}

void fgi_set_state(fgi_compiler *c, fgi_resource *resource, fg_range range, uint32_t state)
{
    fg_range whole = resource->whole;
    if (!resource->runs)
        resource->runs = with_room(c, NULL, whole.mips + 4U);
    if (resource->state != FG_NONE) {
        resource->runs->count = whole.mips;
        for (uint32_t mip = 0; mip < whole.mips; mip++)
            resource->runs->items[mip] = (fgi_run){(mip + 1) * whole.layers, resource->state};
        resource->state = FG_NONE;
    }
    uint32_t most = resource->runs->count + 2U * range.mips;
    if (most > resource->runs->capacity)
        resource->runs = with_room(c, resource->runs, most);
    uint32_t first = (uint32_t)range.mip * whole.layers + range.layer;
    for (uint32_t mips = range.mips; mips--; first += whole.layers)
        replace(resource->runs, first, first + range.layers, state);
}
