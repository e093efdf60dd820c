/* Gives a plan its heaps, objects and views, sharing what it can with the other cached plans. */
#include "execute/executor.h"

static void release(fg_graph *graph, fgi_realized *realized)
{
    while (realized->object_count)
        fgi_release_transient(graph, realized->objects[--realized->object_count]);
    realized->serial = 0;
}

static void release_all(fg_graph *graph)
{
    for (size_t i = 0; i <= FGI_CACHED_PLANS; i++)
        release(graph, &graph->executor->realized[i]);
}

/* Plans do not know which heaps their objects lie in, so all of them start over. */
static void drop_heap(fg_graph *graph, fgi_shared_heap *heap)
{
    if (!heap->memory)
        return;
    release_all(graph);
    graph->stats.heap_bytes -= heap->memory->heap_size;
    fgi_retire(graph, heap->memory);
    heap->memory = NULL;
}

/* A plan's heaps of one type are neighbours. */
static uint32_t ordinal_of(const fg_plan *plan, uint32_t index)
{
    uint32_t first = index;
    while (first && plan->heaps[first - 1].memory_type == plan->heaps[index].memory_type)
        first--;
    return index - first;
}

static fgi_shared_heap *shared_heap(fg_graph *graph, const fg_plan *plan, uint32_t index)
{
    fgi_executor *executor = graph->executor;
    fgi_shared_heap wanted = {NULL, plan->heaps[index].memory_type, ordinal_of(plan, index), 0,
                              false};
    for (uint32_t i = 0; i < executor->heaps.count; i++)
        if (executor->heaps.items[i].memory_type == wanted.memory_type &&
            executor->heaps.items[i].ordinal == wanted.ordinal)
            return &executor->heaps.items[i];
    if (!FGI_RESERVE(&graph->allocator, executor->heaps, executor->heaps.count + 1)) {
        fgi_out_of_memory(graph);
        return NULL;
    }
    executor->heaps.items[executor->heaps.count] = wanted;
    return &executor->heaps.items[executor->heaps.count++];
}

static fgi_object *ensure_heap(fg_graph *graph, const fg_plan *plan, uint32_t index)
{
    const fg_heap *wanted = &plan->heaps[index];
    fgi_shared_heap *heap = shared_heap(graph, plan, index);
    if (!heap)
        return NULL;
    uint64_t size = heap->memory ? heap->memory->heap_size : 0;
    if (size >= wanted->size && heap->alignment >= wanted->alignment)
        return heap->memory;
    /* A heap that grows once will grow again, as while a window is dragged larger. */
    if (size < wanted->size)
        size = wanted->size + (size && !graph->options.budget ? wanted->size / 8 : 0);
    uint64_t most = graph->device->desc.caps.max_heap_size;
    fg_memory_needs needs = {most ? FGI_MIN(size, most) : size,
                             FGI_MAX(heap->alignment, wanted->alignment), wanted->memory_type};
    drop_heap(graph, heap);
    fgi_destroy_garbage(graph, graph->executor->finished);
    heap->memory = fgi_create_heap(graph, &needs, "the heap of the transients");
    heap->alignment = needs.alignment;
    graph->stats.heap_bytes += heap->memory ? needs.size : 0;
    return heap->memory;
}

static void *take(fg_graph *graph, fgi_realized *realized, size_t count, size_t size)
{
    void *memory = fgi_arena_take(&realized->arena, count * size);
    if (!memory)
        fgi_out_of_memory(graph);
    return memory;
}

fg_range fgi_view_range(const fg_shape *shape, const fg_planned_use *use)
{
    fg_range range = use->range;
    if (fgi_is_target(use->usage))
        range.aspects = fgi_aspects(shape);
    return range;
}

/* `heaps` are what objects are placed in, or, where the device pools, the objects themselves. */
static fgi_object *make_transient(fg_graph *graph, fgi_realized *realized, fgi_object **heaps,
                                  uint32_t index)
{
    const fg_planned_resource *planned = &graph->plan->resources[index];
    bool pooled = graph->device->desc.caps.pools && !planned->memoryless;
    if (pooled && heaps[planned->heap])
        return heaps[planned->heap];
    fg_object_desc desc = {graph->resources.keys[index].shape, planned->access, planned->queues,
                           planned->memoryless ? FG_IN_TILE_MEMORY : FG_IN_DEVICE_MEMORY};
    fgi_object *object = fgi_claim_transient(
        graph, &desc, planned->memoryless ? NULL : heaps[planned->heap], planned->offset,
        graph->executor->objects.claims, fgi_resource_name(graph, index));
    if (object)
        realized->objects[realized->object_count++] = object;
    if (pooled)
        heaps[planned->heap] = object;
    return object;
}

static bool make_views(fg_graph *graph, fgi_realized *realized, fgi_object *const *objects)
{
    const fg_plan *plan = graph->plan;
    for (uint32_t position = 0; position < plan->stats.passes; position++) {
        const fg_planned_pass *pass = &plan->passes[plan->order[position]];
        for (uint32_t i = pass->first_use; i < pass->first_use + pass->use_count; i++) {
            const fg_planned_use *use = &plan->uses[i];
            const fg_shape *shape = &graph->resources.keys[use->resource].shape;
            if (shape->type == FG_BUFFER || use->usage == FG_COPY)
                continue;
            if (!objects[use->resource])
                realized->outside_uses[realized->outside_use_count++] = i;
            else if (!fgi_find_view(graph, objects[use->resource], fgi_view_range(shape, use),
                                    fgi_resource_name(graph, use->resource), &realized->views[i]))
                return false;
        }
    }
    return true;
}

static bool make_objects(fg_graph *graph, fgi_realized *realized, fgi_object **heaps)
{
    const fg_plan *plan = graph->plan;
    uint32_t count = graph->built_resource_count;
    fgi_object **objects = take(graph, realized, count, sizeof(fgi_object *));
    realized->objects = take(graph, realized, count, sizeof(fgi_object *));
    realized->outside_uses = take(graph, realized, plan->use_count, sizeof(uint32_t));
    if (graph->pending.code)
        return false;
    graph->executor->objects.claims++;
    for (uint32_t i = 0; i < count; i++) {
        objects[i] = NULL;
        if (plan->resources[i].heap == FG_NONE && !plan->resources[i].memoryless)
            continue;
        objects[i] = make_transient(graph, realized, heaps, i);
        if (!objects[i])
            return false;
        realized->handles[i] = objects[i]->handle;
    }
    return make_views(graph, realized, objects);
}

static bool make(fg_graph *graph, fgi_realized *realized)
{
    const fg_plan *plan = graph->plan;
    const fg_declaration *declaration = &graph->cache->current->declaration;
    uint32_t count = declaration->resource_count;
    realized->arena.allocator = &graph->allocator;
    fgi_arena_reset(&realized->arena);
    fgi_object **heaps = take(graph, realized, plan->heap_count, sizeof(fgi_object *));
    realized->handles = take(graph, realized, (size_t)count + plan->use_count, sizeof(uint64_t));
    realized->outsiders = take(graph, realized, count, sizeof(uint32_t));
    if (graph->pending.code)
        return false;
    bool has_objects = graph->device->desc.backend.create_view;
    memset(realized->handles, 0,
           ((size_t)count + (has_objects ? plan->use_count : 0)) * sizeof(uint64_t));
    realized->views = has_objects ? realized->handles + count : NULL;
    realized->outsider_count = realized->outside_use_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (declaration->resources[i].origin > FG_TRANSIENT &&
            (declaration->resources[i].origin == FG_IMPORTED || plan->resources[i].queues))
            realized->outsiders[realized->outsider_count++] = i;
    for (uint32_t i = 0; i < plan->heap_count; i++) {
        heaps[i] = graph->device->desc.caps.pools ? NULL : ensure_heap(graph, plan, i);
        if (graph->pending.code)
            return false;
    }
    return !has_objects || make_objects(graph, realized, heaps);
}

bool fgi_realize(fg_graph *graph, fgi_realized *realized)
{
    /* The plan that had this place gives up its objects only once the new one has had its pick. */
    fgi_realized *spare = &graph->executor->realized[FGI_CACHED_PLANS];
    fgi_realized old = *realized;
    *realized = *spare;
    *spare = old;
    bool made = make(graph, realized);
    release(graph, spare);
    if (!made)
        release(graph, realized);
    realized->serial = made ? graph->cache->current->serial : 0;
    realized->last_frame = graph->stats.frames;
    return made;
}

static uint64_t size_needed(fg_graph *graph, const fgi_shared_heap *heap)
{
    uint64_t size = 0;
    for (size_t i = 0; i < FGI_CACHED_PLANS; i++) {
        const fg_plan *plan = &graph->cache->entries[i].plan;
        for (uint32_t h = 0; graph->executor->realized[i].serial && h < plan->heap_count; h++)
            if (plan->heaps[h].memory_type == heap->memory_type &&
                ordinal_of(plan, h) == heap->ordinal)
                size = FGI_MAX(size, plan->heaps[h].size);
    }
    return size;
}

void fgi_release_idle_plans(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    bool idle = false;
    for (size_t i = 0; i < FGI_CACHED_PLANS; i++) {
        fgi_realized *realized = &executor->realized[i];
        if (!realized->arena.first)
            continue;
        bool old = graph->stats.frames - realized->last_frame > FGI_IDLE_FRAMES;
        if (old || realized->serial != graph->cache->entries[i].serial)
            release(graph, realized);
        if (old)
            fgi_arena_free(&realized->arena);
        idle |= old;
    }
    if (!idle)
        return;
    for (uint32_t i = 0; i < executor->heaps.count; i++) {
        fgi_shared_heap *heap = &executor->heaps.items[i];
        heap->oversized = heap->memory && heap->memory->heap_size > size_needed(graph, heap);
    }
    for (uint32_t i = 0; i < executor->heaps.count; i++)
        if (executor->heaps.items[i].oversized)
            drop_heap(graph, &executor->heaps.items[i]);
    fgi_arena_free(&executor->realized[FGI_CACHED_PLANS].arena);
    fgi_free_spare_objects(graph);
    fgi_trim_cache(graph->cache, FGI_IDLE_FRAMES);
}

void fgi_release_plans(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    release_all(graph);
    for (uint32_t i = 0; i < executor->heaps.count; i++)
        drop_heap(graph, &executor->heaps.items[i]);
    for (size_t i = 0; i <= FGI_CACHED_PLANS; i++)
        fgi_arena_free(&executor->realized[i].arena);
}
