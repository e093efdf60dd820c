/* Finds who had each transient's memory last, by painting the heaps in order of first use. */
#include "compile/compiler.h"

enum {
    CROWDED = 1024 /* patches. Beyond that, moving the gap would cost the square */
};

/* From `start` to the next patch's. */
typedef struct patch {
    uint64_t start;
    const fgi_resource *owner; /* NULL if the frame has not used it yet */
} patch;

/* The patches lie on both sides of a gap, which moves to where the next resource goes: often that
   is close by. The first is at 0, and the last at infinity. */
typedef struct canvas {
    patch *first, *gap, *after_gap, *end;
} canvas;

static FGI_INLINE patch *first_above(patch *p, size_t count, uint64_t address)
{
    for (; count > 4; count -= count / 2)
        if (p[count / 2].start <= address)
            p += count / 2;
    while (p->start <= address)
        p++;
    return p;
}

/* Puts the gap just after the patch that holds the address. */
static FGI_INLINE void move_gap(canvas *v, uint64_t address)
{
    if (v->gap[-1].start > address) {
        size_t count =
            (size_t)(v->gap - first_above(v->first, (size_t)(v->gap - v->first), address));
        memmove(v->after_gap -= count, v->gap -= count, count * sizeof(patch));
    } else if (v->after_gap->start <= address) {
        *v->gap++ = *v->after_gap++;
        if (v->after_gap->start > address)
            return;
        size_t count =
            (size_t)(first_above(v->after_gap, (size_t)(v->end - v->after_gap), address) -
                     v->after_gap);
        memmove(v->gap, v->after_gap, count * sizeof(patch));
        v->gap += count;
        v->after_gap += count;
    }
}

/* Adds what the owner of a patch did last. False if it has none. */
static FGI_INLINE bool inherit(fgi_resource *resource, const fgi_resource *owner)
{
    if (!owner)
        return false;
    resource->earlier_stages |= owner->final_stages;
    resource->earlier_access |= owner->final_access;
    if (owner != resource)
        resource->earlier_owner = owner;
    return true;
}

/* Returns whether all of that memory had an owner. */
static FGI_INLINE bool paint(canvas *v, fgi_resource *resource, uint64_t start, uint64_t end)
{
    move_gap(v, start);
    const fgi_resource *last = v->gap[-1].owner;
    bool owned = inherit(resource, last);
    for (; v->after_gap->start < end; v->after_gap++)
        owned &= inherit(resource, last = v->after_gap->owner);
    v->gap += v->gap[-1].start < start;
    v->gap[-1] = (patch){start, resource};
    if (v->after_gap->start > end)
        *--v->after_gap = (patch){end, last};
    return owned;
}

/* Lets every transient wait for what any did last. Among so many, each batch nearly does anyway. */
static FGI_NOINLINE void inherit_from_all(fgi_compiler *c)
{
    fgi_resource *anyone = FGI_FILLED(c, fgi_resource, 1, 0);
    anyone->planned.first_step = FG_NONE;
    for (uint32_t i = 0; i < c->transient_count; i++) {
        anyone->final_stages |= c->transients[i]->final_stages;
        anyone->final_access |= c->transients[i]->final_access;
    }
    for (uint32_t i = 0; i < c->transient_count; i++) {
        c->transients[i]->earlier_stages = c->transients[i]->earlier_access = 0;
        inherit(c->transients[i], anyone);
    }
}

void fgi_trace_aliases(fgi_compiler *c)
{
    uint64_t *bases = FGI_TAKE(c, uint64_t, c->plan.heap_count + 1); /* the heaps lie end to end */
    bases[0] = 0;
    for (uint32_t i = 0; i < c->plan.heap_count; i++)
        bases[i + 1] = bases[i] + c->heaps[i].size;
    patch *patches = FGI_TAKE(c, patch, 2 * c->transient_count + 2);
    patch *infinity = &patches[2 * (size_t)c->transient_count + 1];
    *patches = (patch){0, NULL};
    *infinity = (patch){UINT64_MAX, NULL};
    canvas v = {patches, patches + 1, infinity, infinity + 1};
    ptrdiff_t least_gap = v.end - v.first - CROWDED;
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
        if (!paint(&v, resource, start, start + resource->planned.size))
            *openers++ = resource;
        if (v.after_gap - v.gap < least_gap) {
            inherit_from_all(c);
            return;
        }
    }
    /* Memory that this frame had not used yet is as the last frame left it. */
    move_gap(&v, 0);
    *--v.after_gap = *v.first;
    for (fgi_resource **each = c->by_start; each != openers; each++) {
        uint64_t start = bases[(*each)->planned.heap] + (*each)->planned.offset;
        const patch *p = first_above(v.after_gap, (size_t)(v.end - v.after_gap), start) - 1;
        for (; p->start < start + (*each)->planned.size; p++)
            inherit(*each, p->owner);
    }
}
