/* Where transients lie, and how memory passes from one to the next. */
#include "inspect/check/replay.h"

#include <stdlib.h>

static bool misplaced(checker *c, uint32_t resource, const char *fault)
{
    return fgi_check_fault(c, "'%s' %s.", fgi_check_resource_name(c, resource), fault);
}

static bool check_place(checker *c, uint32_t resource)
{
    const fg_planned_resource *planned = &c->plan->resources[resource];
    const fg_heap *heap = &c->plan->heaps[planned->heap];
    fg_object_desc object = {c->declared.resources[resource].shape, planned->access,
                             planned->queues, FG_IN_DEVICE_MEMORY};
    fg_memory_needs needs = {0};
    if (c->device->backend.measure(fg_graph_session(c->graph, c->device->api), &object, &needs) !=
        FG_OK)
        return misplaced(c, resource, "is an object that the device does not have");
    if (planned->size < needs.size)
        return misplaced(c, resource, "has less memory than it needs");
    if (planned->offset > heap->size || planned->size > heap->size - planned->offset)
        return misplaced(c, resource, "runs past the end of its heap");
    if ((planned->offset | heap->alignment) & (needs.alignment - 1))
        return misplaced(c, resource, "is not aligned");
    if (heap->memory_type != needs.memory_type)
        return misplaced(c, resource, "is in the wrong type of memory");
    if (c->device->caps.max_heap_size &&
        heap->size > FGI_MAX(c->device->caps.max_heap_size, planned->size))
        return misplaced(c, resource, "is in a heap that is too large for the device");
    return true;
}

/* A pool's heap is one object, which all that are in it share. */
static bool check_pool(checker *c, uint32_t resource, uint32_t *first_tenant)
{
    *first_tenant = *first_tenant ? *first_tenant : resource;
    const fg_declared_resource *declared = c->declared.resources;
    return (!c->plan->resources[resource].offset &&
            !memcmp(&declared[resource].shape, &declared[*first_tenant].shape, sizeof(fg_shape))) ||
           misplaced(c, resource, "shares a pooled object of another shape");
}

/* A hook may copy to and from whatever its pass declared. */
static bool check_housed(checker *c, const check_touch *touch)
{
    const fg_planned_resource *planned = &c->plan->resources[touch->resource];
    if (c->declared.resources[touch->resource].origin != FG_TRANSIENT)
        return !check_writes(touch) || planned->written ||
               c->declared.passes[touch->pass].flags & FG_PASS_IDLE ||
               misplaced(c, touch->resource, "is written, and not marked so");
    if (planned->memoryless ? !c->device->caps.memoryless || touch->slot == FG_NO_SLOT
                            : planned->heap == FG_NONE)
        return misplaced(c, touch->resource, "is used, and has no memory");
    return !(c->declared.passes[touch->pass].flags & CHECK_HOOKS) ||
           !(~planned->access & (FG_COPY_READ | FG_COPY_WRITE)) ||
           misplaced(c, touch->resource, "lacks the usage flags for a hook's transfers");
}

bool fgi_check_placement(checker *c)
{
    const fg_plan *plan = c->plan;
    uint32_t *first_tenants = fgi_check_take(c, plan->heap_count, sizeof *first_tenants);
    if (!first_tenants)
        return false;
    for (uint32_t place = 0; place < plan->stats.passes; place++)
        CHECK_EACH_TOUCH (touch, c, plan->order[place])
            if (!check_housed(c, touch))
                return false;
    for (uint32_t i = 0; i < c->declared.resource_count; i++) {
        uint32_t heap = plan->resources[i].heap;
        if (heap == FG_NONE)
            continue;
        if (heap >= plan->heap_count || c->declared.resources[i].origin != FG_TRANSIENT)
            return misplaced(c, i, "cannot be in that heap");
        if (!check_place(c, i) ||
            (c->device->caps.pools && !check_pool(c, i, &first_tenants[heap])))
            return false;
    }
    uint64_t bytes = 0, budget = fg_get_options(c->graph).budget;
    for (uint32_t i = 0; i < plan->heap_count; i++)
        bytes += plan->heaps[i].size;
    return (bytes == plan->stats.transient_bytes && (!budget || bytes <= budget)) ||
           fgi_check_fault(c, "its heaps take more than it reports, or than the budget.");
}

/* ---- Aliasing ---- */

static int compare_plots(const void *left, const void *right)
{
    const struct replay_plot *a = left, *b = right;
    if (a->heap != b->heap)
        return a->heap < b->heap ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Cuts the heaps into plots at each end of each transient. */
bool fgi_replay_survey(replay *r)
{
    checker *c = r->c;
    r->tenants = fgi_check_take(c, c->declared.resource_count, sizeof *r->tenants);
    r->plots = fgi_check_take(c, c->declared.resource_count, 2 * sizeof *r->plots);
    if (!r->tenants || !r->plots)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->declared.resource_count; i++) {
        const fg_planned_resource *planned = &c->plan->resources[i];
        if (planned->heap == FG_NONE)
            continue;
        r->plots[count++] = (struct replay_plot){planned->offset, planned->heap, FG_NONE};
        r->plots[count++] =
            (struct replay_plot){planned->offset + planned->size, planned->heap, FG_NONE};
    }
    qsort(r->plots, count, sizeof *r->plots, compare_plots);
    for (uint32_t i = 0; i < count; i++)
        if (!i || compare_plots(&r->plots[i], &r->plots[r->plot_count - 1]))
            r->plots[r->plot_count++] = r->plots[i];
    return true;
}

static void claim(struct replay_claim *into, struct replay_claim from)
{
    *into = from.time > into->time ? from : *into;
}

/* A read after a write shows that the write was made available, so only the read is owed. */
static void add_to_debt(replay_debt *debt, uint32_t resource, const replay_cell *cell)
{
    bool read = false;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        for (uint32_t stage = 0; stage < REPLAY_STAGES; stage++) {
            uint32_t time = cell->reads[queue][stage];
            claim(&debt->done[queue][stage], (struct replay_claim){time, resource});
            read |= time > cell->write_time || (time && !cell->write_stages);
        }
    if (read)
        return;
    if (!cell->flush_stages) {
        REPLAY_EACH_BIT (stage, cell->write_stages)
            claim(&debt->flushed[cell->write_queue][stage],
                  (struct replay_claim){cell->write_time, resource});
        return;
    }
    /* A barrier that no access followed is owed at a stage that waited for it. */
    uint32_t stage = REPLAY_STAGES - 1;
    while (stage > 0 && !cell->visible[stage])
        stage--;
    claim(&debt->done[cell->write_queue][cell->visible[stage] ? stage : REPLAY_STAGES - 1],
          (struct replay_claim){cell->flush_time, resource});
}

static void evict(replay *r, uint32_t resource, uint32_t successor)
{
    replay_tenant *tenant = &r->tenants[resource];
    if (tenant->evicted_by != FG_NONE)
        return;
    tenant->evicted_by = successor;
    memset(&tenant->left, 0, sizeof tenant->left);
    CHECK_EACH_CELL (at, r->c, &r->grid, resource, fgi_check_whole(r->c, resource)) {
        add_to_debt(&tenant->left, resource, &r->cells[at.cell]);
        memset(&r->cells[at.cell], 0, sizeof *r->cells);
    }
}

static void take_over(replay *r, uint32_t successor, uint32_t former)
{
    evict(r, former, successor);
    replay_debt *into = &r->tenants[successor].inherited;
    const replay_debt *from = &r->tenants[former].left;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        for (uint32_t stage = 0; stage < REPLAY_STAGES; stage++) {
            claim(&into->done[queue][stage], from->done[queue][stage]);
            claim(&into->flushed[queue][stage], from->flushed[queue][stage]);
        }
}

/* A buffer and a texture that share a page alias, as if they overlapped. */
static void move_in(replay *r, uint32_t resource)
{
    const fg_planned_resource *planned = &r->c->plan->resources[resource];
    uint64_t page = FGI_MAX(r->c->device->caps.granularity, 1),
             end = planned->offset + planned->size;
    uint64_t page_start = planned->offset / page * page, page_end = (end + page - 1) / page * page;
    struct replay_plot *plot = bsearch(&(struct replay_plot){planned->offset, planned->heap, 0},
                                       r->plots, r->plot_count, sizeof *r->plots, compare_plots);
    while (plot > r->plots && plot[-1].heap == planned->heap && plot->offset > page_start)
        plot--;
    uint32_t previous = FG_NONE;
    for (;
         plot < r->plots + r->plot_count && plot->heap == planned->heap && plot->offset < page_end;
         plot++) {
        bool inside = plot->offset >= planned->offset && plot->offset < end;
        uint32_t owner = plot->owner;
        if (owner != FG_NONE && owner != resource && owner != previous &&
            (inside || check_is_buffer(r->c, owner) != check_is_buffer(r->c, resource))) {
            take_over(r, resource, owner);
            previous = owner;
        }
        plot->owner = inside ? resource : owner;
    }
}

bool fgi_replay_occupy(replay *r, uint32_t resource)
{
    replay_tenant *tenant = &r->tenants[resource];
    if (r->c->plan->resources[resource].heap == FG_NONE)
        return true;
    if (tenant->evicted_by != FG_NONE && tenant->used > r->frame_start)
        return fgi_check_fault(
            r->c, "pass '%s' uses '%s', whose memory or page '%s' took after pass '%s'.",
            fgi_replay_user(r, r->now, resource), fgi_check_resource_name(r->c, resource),
            fgi_check_resource_name(r->c, tenant->evicted_by),
            fgi_replay_user(r, tenant->used, resource));
    tenant->used = r->now;
    if (tenant->evicted_by != FG_NONE) {
        tenant->evicted_by = FG_NONE;
        tenant->tenancy++;
        memset(&tenant->inherited, 0, sizeof tenant->inherited);
        move_in(r, resource);
    }
    return true;
}

/* The first access to each cell must follow all that the memory's earlier occupants did. */
bool fgi_replay_inherit(replay *r, uint32_t resource, const replay_cell *cell,
                        const replay_clock *clock)
{
    const replay_tenant *tenant = &r->tenants[resource];
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT && cell->tenancy != tenant->tenancy; queue++)
        for (uint32_t i = 0; i < 2 * REPLAY_STAGES; i++) {
            uint32_t stage = i / 2, known = i % 2 ? clock->flushed[stage] : clock->done[stage];
            struct replay_claim owed =
                (i % 2 ? tenant->inherited.flushed : tenant->inherited.done)[queue][stage];
            if (!owed.time || owed.time < r->queues[r->queue].waited[queue] ||
                (queue == r->queue && owed.time < known))
                continue;
            return fgi_check_fault(r->c,
                                   "pass '%s' uses '%s' with no barrier or wait that covers the "
                                   "use of '%s', in the same memory, by pass '%s'%s.",
                                   fgi_replay_user(r, r->now, resource),
                                   fgi_check_resource_name(r->c, resource),
                                   fgi_check_resource_name(r->c, owed.resource),
                                   fgi_replay_user(r, owed.time, owed.resource),
                                   owed.time < r->frame_start ? " in the frame before" : "");
        }
    return true;
}
