/* Finds who had each transient's memory last, by painting the heaps in order of first use. */
#include "compile/compiler.h"

/* From `start` to the next patch's. */
typedef struct patch {
    uint64_t start;
    const fgi_resource *owner; /* NULL if the frame has not used it yet */
} patch;

typedef struct canvas {
    patch *patches, *end; /* the last is at infinity */
} canvas;

static FGI_INLINE patch *patch_at(const canvas *v, uint64_t address)
{
    patch *p = v->patches;
    size_t left = (size_t)(v->end - p);
    for (; left > 8; left -= left / 2)
        if (p[left / 2].start <= address)
            p += left / 2;
    while (p[1].start <= address)
        p++;
    return p;
}

/* Adds what the owners of the patches from `p` to `end` did last. Returns the patch after them. */
static FGI_INLINE patch *inherit(fgi_resource *resource, patch *p, uint64_t end, bool *unowned)
{
    do {
        if (!p->owner) {
            *unowned = true;
            continue;
        }
        resource->earlier_stages |= p->owner->final_stages;
        resource->earlier_access |= p->owner->final_access;
        if (p->owner != resource)
            resource->earlier_owner = p->owner;
    } while ((++p)->start < end);
    return p;
}

static FGI_INLINE void paint(canvas *v, patch fresh, uint64_t end, patch *first, patch *after)
{
    patch rest = {end, after[-1].owner};
    bool has_rest = after->start > end;
    first += first->start < fresh.start;
    patch *next = first + 1 + has_rest;
    if (next != after) {
        memmove(next, after, (size_t)(v->end - after) * sizeof *after);
        v->end += next - after;
    }
    *first = fresh;
    if (has_rest)
        first[1] = rest;
}

void fgi_trace_aliases(fgi_compiler *c)
{
    uint64_t *bases = FGI_TAKE(c, uint64_t, c->plan.heap_count + 1); /* the heaps lie end to end */
    bases[0] = 0;
    for (uint32_t i = 0; i < c->plan.heap_count; i++)
        bases[i + 1] = bases[i] + c->heaps[i].size;
    canvas v = {FGI_TAKE(c, patch, 2 * c->transient_count + 2), NULL};
    v.patches[0] = (patch){0, NULL};
    v.patches[1] = (patch){UINT64_MAX, NULL};
    v.end = v.patches + 2;
    fgi_resource **openers = c->by_start; /* takes the places of those that were seen */
    for (fgi_resource **each = c->by_start, **end = each + c->transient_count; each != end;
         each++) {
        fgi_resource *resource = *each;
        resource->earlier_owner = resource;
        resource->earlier_stages = resource->earlier_access = 0;
        if (resource->planned.memoryless) {
            resource->earlier_stages = resource->final_stages;
            resource->earlier_access = resource->final_access;
            continue;
        }
        uint64_t start = bases[resource->planned.heap] + resource->planned.offset;
        uint64_t stop = start + resource->planned.size;
        bool unowned = false;
        patch *first = patch_at(&v, start);
        paint(&v, (patch){start, resource}, stop, first, inherit(resource, first, stop, &unowned));
        if (unowned)
            *openers++ = resource;
    }
    /* Memory that this frame had not used yet is as the last frame left it. */
    for (fgi_resource **each = c->by_start; each != openers; each++) {
        uint64_t start = bases[(*each)->planned.heap] + (*each)->planned.offset;
        inherit(*each, patch_at(&v, start), start + (*each)->planned.size, &(bool){false});
    }
}
