/* Finds who had each transient's memory last, by painting the heaps in order of first use. */
#include "compile/compiler.h"

/* From `start` to the next patch's. */
typedef struct patch {
    uint64_t start;
    uint32_t owner; /* FG_NONE if the frame has not used it yet */
} patch;

typedef struct canvas {
    const fgi_compiler *c;
    patch *patches; /* the last is at infinity */
    uint32_t count;
    uint64_t *bases; /* the heaps lie end to end */
} canvas;

/* Adds what the owners of the resource's memory did last. Gives the patches that it covers, and
   whether any has no owner. */
static FGI_INLINE bool inherit(const canvas *v, uint32_t resource, fgi_heritage *heritage,
                               patch **first, patch **after)
{
    const fg_planned_resource *placed = &v->c->placed[resource];
    uint64_t start = v->bases[placed->heap] + placed->offset;
    patch *p = v->patches;
    for (uint32_t left = v->count; left > 1; left -= left / 2)
        if (p[left / 2].start <= start)
            p += left / 2;
    bool unowned = false;
    for (*first = p; p->start < start + placed->size; p++) {
        if (p->owner == FG_NONE) {
            unowned = true;
            continue;
        }
        heritage->stages |= v->c->resources[p->owner].final_stages;
        heritage->access |= v->c->resources[p->owner].final_access;
        if (p->owner != resource)
            heritage->owner = p->owner;
    }
    *after = p;
    return unowned;
}

static FGI_INLINE void paint(canvas *v, uint32_t resource, patch *first, patch *after)
{
    const fg_planned_resource *placed = &v->c->placed[resource];
    uint64_t start = v->bases[placed->heap] + placed->offset;
    patch rest = {start + placed->size, after[-1].owner};
    bool has_rest = after->start > rest.start;
    first += first->start < start;
    patch *next = first + 1 + has_rest;
    if (next != after)
        memmove(next, after, (size_t)(v->patches + v->count - after) * sizeof *after);
    v->count = (uint32_t)(v->count + (next - after));
    *first = (patch){start, resource};
    if (has_rest)
        first[1] = rest;
}

const fgi_heritage *fgi_trace_aliases(fgi_compiler *c)
{
    fgi_heritage *heritages = FGI_TAKE(c, fgi_heritage, c->job.declaration.resource_count);
    uint32_t *openers = FGI_TAKE(c, uint32_t, c->transient_count);
    uint32_t opener_count = 0;
    canvas v = {c, FGI_TAKE(c, patch, 2 * c->transient_count + 2), 2,
                FGI_TAKE(c, uint64_t, c->plan.heap_count + 1)};
    v.patches[0] = (patch){0, FG_NONE};
    v.patches[1] = (patch){UINT64_MAX, FG_NONE};
    v.bases[0] = 0;
    for (uint32_t i = 0; i < c->plan.heap_count; i++)
        v.bases[i + 1] = v.bases[i] + c->heaps[i].size;
    patch *first;
    patch *after;
    for (uint32_t i = 0; i < c->transient_count; i++) {
        uint32_t resource = c->by_start[i];
        heritages[resource] = (fgi_heritage){0, 0, resource};
        if (c->placed[resource].memoryless) {
            heritages[resource].stages = c->resources[resource].final_stages;
            heritages[resource].access = c->resources[resource].final_access;
            continue;
        }
        if (inherit(&v, resource, &heritages[resource], &first, &after))
            openers[opener_count++] = resource;
        paint(&v, resource, first, after);
    }
    /* Memory that this frame had not used yet is as the last frame left it. */
    for (uint32_t i = 0; i < opener_count; i++)
        inherit(&v, openers[i], &heritages[openers[i]], &first, &after);
    return heritages;
}
