/* What outlives a frame: imports and persistent resources, which are bound anew for each run. */
#include "execute/executor.h"

static void let_go(fg_graph *graph, fgi_held *held)
{
    fgi_retire(graph, held->object);
    fgi_retire(graph, held->old);
    *held = (fgi_held){0};
}

void fgi_drop_stale_objects(fg_graph *graph)
{
    for (uint32_t i = 0; i < graph->executor->held.capacity; i++) {
        fgi_held *held = &graph->executor->held.items[i];
        const fgi_lasting *lasting =
            i < graph->resources.count ? graph->resources.items[i].lasting : NULL;
        if (!lasting || lasting->version != held->version || graph->closing)
            let_go(graph, held);
    }
    graph->objects_stale = false;
}

/* A new kind of use needs a new object, into which the frame first copies the old one. */
static bool ensure_persistent(fg_graph *graph, uint32_t index)
{
    fgi_held *held = &graph->executor->held.items[index];
    const fg_declared_resource *declared = &graph->resources.keys[index];
    const fg_planned_resource *planned = &graph->plan->resources[index];
    const fg_planned_resource *twin =
        declared->twin ? &graph->plan->resources[declared->twin] : planned;
    fg_object_desc desc = {
        declared->shape, planned->access | twin->access | FG_COPY_READ | FG_COPY_WRITE,
        planned->queues | twin->queues | 1 << FG_GRAPHICS_QUEUE, FG_IN_DEVICE_MEMORY};
    if (held->object) {
        desc.access |= held->object->desc.access;
        desc.queues |= held->object->desc.queues;
        if (desc.access == held->object->desc.access && desc.queues == held->object->desc.queues)
            return true;
    }
    fgi_object *object = fgi_create_object(graph, &desc, NULL, 0, fgi_resource_name(graph, index));
    if (!object)
        return false;
    if (held->filled)
        held->old = held->object;
    else
        fgi_retire(graph, held->object);
    held->object = object;
    held->filled = false;
    held->version = graph->resources.items[index].lasting->version;
    return true;
}

static bool bind_view(fg_graph *graph, const fg_planned_use *use, uint64_t *view)
{
    const fg_declared_resource *declared = &graph->resources.keys[use->resource];
    const fgi_slot *slot = &graph->resources.items[use->resource];
    fgi_held *held = &graph->executor->held.items[use->resource];
    fg_range range = fgi_view_range(&declared->shape, use);
    fg_range whole = fgi_whole(&declared->shape);
    if (declared->origin == FG_IMPORTED && slot->native.view &&
        memcmp(&range, &whole, sizeof range) == 0) {
        *view = slot->native.view;
        return true;
    }
    if (!held->object) {
        held->object = fgi_borrow_object(graph, &declared->shape, slot->native.handle);
        held->version = slot->lasting ? slot->lasting->version : 0;
    }
    return held->object && fgi_find_view(graph, held->object, range, slot->name, view);
}

/* An import that the frame neither uses nor moves into another state needs no object. */
static FGI_COLD bool may_lack_handle(fg_graph *graph, uint32_t index)
{
    const fg_declared_resource *key = &graph->resources.keys[index];
    if (!graph->plan->resources[index].queues &&
        (key->last <= FG_STATE_UNDEFINED || key->last == key->first))
        return true;
    fgi_fail(graph, FG_ERROR_RESOURCE, "the import \"%.200s\" has no object; set its `native`",
             fgi_resource_name(graph, index));
    return false;
}

bool fgi_bind_outsiders(fg_graph *graph, fgi_realized *realized)
{
    fgi_executor *executor = graph->executor;
    if (realized->outsider_count &&
        !FGI_RESERVE(&graph->allocator, executor->held, graph->built_resource_count)) {
        fgi_out_of_memory(graph);
        return false;
    }
    executor->has_persistent = false;
    for (uint32_t i = 0; i < realized->outsider_count; i++) {
        uint32_t index = realized->outsiders[i];
        if (graph->resources.keys[index].origin != FG_PERSISTENT) {
            realized->handles[index] = graph->resources.items[index].native.handle;
            if (!realized->handles[index] && graph->device->desc.needs_handles &&
                !may_lack_handle(graph, index))
                return false;
            continue;
        }
        if (!ensure_persistent(graph, index))
            return false;
        realized->handles[index] = executor->held.items[index].object->handle;
        executor->has_persistent = true;
    }
    for (uint32_t i = 0; i < realized->outside_use_count; i++) {
        uint32_t use = realized->outside_uses[i];
        if (!bind_view(graph, &graph->plan->uses[use], &realized->views[use]))
            return false;
    }
    return true;
}

static void copy_old_contents(fgi_context *context, const fgi_realized *realized, uint32_t index,
                              const fgi_held *held)
{
    fg_range whole = fgi_whole(&held->object->desc.shape);
    fg_transfer copy = {FG_TRANSFER_COPY, fgi_site(context, index, whole),
                        .size = held->object->desc.shape.size};
    fg_barrier barrier = fgi_transfer_barrier(context, index, whole, held->layout, false);
    realized->handles[index] = held->old->handle; /* for a moment, it stands for the resource */
    context->backend->barriers(&context->base, &barrier, 1);
    copy.source = fgi_site(context, index, whole);
    realized->handles[index] = held->object->handle;
    context->backend->transfer(&context->base, &copy);
}

/* Brings each persistent resource into the state that the plan expects to find it in. */
void fgi_prepare_persistent(fgi_context *context, const fgi_realized *realized)
{
    fg_graph *graph = context->graph;
    for (uint32_t i = 0; i < realized->outsider_count; i++) {
        uint32_t index = realized->outsiders[i];
        const fgi_held *held = &graph->executor->held.items[index];
        uint8_t layout = graph->plan->resources[index].layout;
        if (graph->resources.keys[index].origin != FG_PERSISTENT ||
            (held->filled && held->layout == layout))
            continue;
        fg_range whole = fgi_whole(&held->object->desc.shape);
        fg_barrier barrier = fgi_transfer_barrier(context, index, whole, FG_LAYOUT_UNDEFINED, true);
        if (!held->filled) {
            context->backend->barriers(&context->base, &barrier, 1);
            if (held->old)
                copy_old_contents(context, realized, index, held);
            else
                fgi_fill(context, index, whole, (fg_clear_value){0});
        }
        barrier = fgi_reverse_barrier(barrier);
        if (held->filled) {
            barrier.src_stages = FG_EVERY_STAGE;
            barrier.src_access = FG_EVERY_WRITE;
            barrier.old_layout = held->layout;
        }
        barrier.new_layout = layout;
        context->backend->barriers(&context->base, &barrier, 1);
    }
}

static void commit_persistent(fg_graph *graph, uint32_t index)
{
    fgi_held *held = &graph->executor->held.items[index];
    fgi_retire(graph, held->old);
    held->old = NULL;
    held->filled = true;
    held->layout = graph->plan->resources[index].layout;
    if (!graph->resources.keys[index].twin) /* a history is valid once it has been written */
        graph->resources.items[index].lasting->valid = true;
}

static void swap_history(fg_graph *graph, uint32_t index, uint32_t twin)
{
    fgi_held *held = graph->executor->held.items;
    fgi_held current = held[index];
    held[index] = held[twin];
    held[twin] = current;
    held[index].version = graph->resources.items[index].lasting->version;
    held[twin].version = graph->resources.items[twin].lasting->version;
    graph->resources.items[index].lasting->valid = graph->resources.items[twin].lasting->valid =
        true;
}

void fgi_settle_outsiders(fg_graph *graph, const fgi_realized *realized, bool recorded)
{
    fgi_executor *executor = graph->executor;
    const uint32_t *end = realized->outsiders + realized->outsider_count;
    for (const uint32_t *index = realized->outsiders;
         index < end && *index < executor->held.capacity; index++)
        if (!graph->resources.items[*index].lasting) /* its object may be gone by the next frame */
            let_go(graph, &executor->held.items[*index]);
        else if (recorded && graph->resources.keys[*index].origin == FG_PERSISTENT)
            commit_persistent(graph, *index);
    for (const uint32_t *index = realized->outsiders; recorded && index < end; index++) {
        uint32_t twin = graph->resources.keys[*index].twin;
        if (twin && graph->plan->resources[*index].written &&
            !graph->resources.items[*index].lasting->is_previous)
            swap_history(graph, *index, twin);
    }
}
