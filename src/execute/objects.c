/* The device's objects and their views, in two hash tables and a queue of garbage. */
#include "execute/executor.h"

static fgi_link **bucket(const fgi_table *table, uint64_t hash)
{
    return &table->items[hash & (table->capacity - 1)];
}

static fgi_link *first_with(const fgi_table *table, uint64_t hash)
{
    return table->count ? *bucket(table, hash) : NULL;
}

static void insert(fgi_table *table, fgi_link *link)
{
    link->next = *bucket(table, link->hash);
    *bucket(table, link->hash) = link;
    table->count++;
}

static void erase(fgi_table *table, const fgi_link *link)
{
    fgi_link **from = bucket(table, link->hash);
    while (*from != link)
        from = &(*from)->next;
    *from = link->next;
    table->count--;
}

static bool make_room(fg_graph *graph, fgi_table *table)
{
    if (table->count < table->capacity)
        return true;
    fgi_table larger = {0};
    if (!fg_reserve(&graph->allocator, &larger.items, &larger.capacity, table->count + 16,
                    sizeof(fgi_link *))) {
        fgi_out_of_memory(graph);
        return false;
    }
    for (uint32_t i = 0; i < table->capacity; i++)
        for (fgi_link *link = table->items[i], *next; link; link = next) {
            next = link->next;
            insert(&larger, link);
        }
    fg_free(&graph->allocator, table->items);
    *table = larger;
    return true;
}

/* Records are used again, as imports need new ones in every frame. */
static void *take_record(fg_graph *graph, fgi_link **spares, size_t size)
{
    fgi_link *record = *spares;
    if (record) {
        *spares = record->next;
        return memset(record, 0, size);
    }
    record = fg_allocate(&graph->allocator, 1, size);
    if (!record)
        fgi_out_of_memory(graph);
    return record;
}

static void give_record(fgi_link **spares, fgi_link *record)
{
    record->next = *spares;
    *spares = record;
}

static void destroy(fg_graph *graph, fgi_object *object)
{
    const fg_backend *backend = &graph->device->desc.backend;
    fgi_objects *objects = &graph->executor->objects;
    for (fgi_view *view = object->views; view; view = view->sibling) {
        backend->destroy_view(graph->session, view->handle);
        erase(&objects->views, &view->link);
        give_record(&objects->spare_views, &view->link);
    }
    if (object->owns_handle)
        backend->destroy_object(graph->session, &object->desc, object->handle);
    if (object->owns_heap)
        backend->destroy_heap(graph->session, object->heap);
    graph->stats.device_bytes -= object->heap_size;
    give_record(&objects->spare_objects, &object->link);
}

fgi_object *fgi_borrow_object(fg_graph *graph, const fg_shape *shape, uint64_t handle)
{
    fgi_object *object =
        take_record(graph, &graph->executor->objects.spare_objects, sizeof *object);
    if (object) {
        object->desc.shape = *shape;
        object->handle = handle;
    }
    return object;
}

static fg_result give_heap(fg_graph *graph, fgi_object *object, const fg_memory_needs *needs)
{
    fg_result result =
        graph->device->desc.backend.create_heap(graph->session, needs, &object->heap);
    object->owns_heap = result == FG_OK;
    object->heap_size = object->owns_heap ? needs->size : 0;
    graph->stats.device_bytes += object->heap_size;
    return result;
}

static fgi_object *unless_failed(fg_graph *graph, fgi_object *object, fg_result result,
                                 const char *name)
{
    if (result == FG_OK)
        return object;
    fgi_fail_device(graph, result, "make", name);
    destroy(graph, object);
    return NULL;
}

fgi_object *fgi_create_heap(fg_graph *graph, const fg_memory_needs *needs, const char *name)
{
    fgi_object *object = fgi_borrow_object(graph, &(fg_shape){0}, 0);
    return object ? unless_failed(graph, object, give_heap(graph, object, needs), name) : NULL;
}

static void name_object(fg_graph *graph, const fgi_object *object, const char *name)
{
    const fg_backend *backend = &graph->device->desc.backend;
    if (backend->name_object)
        backend->name_object(graph->session, &object->desc.shape, object->handle, name);
}

fgi_object *fgi_create_object(fg_graph *graph, const fg_object_desc *desc, const fgi_object *heap,
                              uint64_t offset, const char *name)
{
    const fg_backend *backend = &graph->device->desc.backend;
    fgi_object *object = fgi_borrow_object(graph, &desc->shape, 0);
    if (!object)
        return NULL;
    object->desc = *desc;
    object->placed_in = heap;
    object->offset = offset;
    fg_memory_needs needs;
    fg_result result = heap ? FG_OK : backend->measure(graph->session, desc, &needs);
    if (heap)
        object->heap = heap->heap;
    else if (result == FG_OK)
        result = give_heap(graph, object, &needs);
    if (result == FG_OK)
        result =
            backend->create_object(graph->session, desc, object->heap, offset, &object->handle);
    object->owns_handle = result == FG_OK;
    if (object->owns_handle)
        name_object(graph, object, name);
    return unless_failed(graph, object, result, name);
}

static bool same_desc(const fg_object_desc *a, const fg_object_desc *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && a->access == b->access &&
           a->queues == b->queues && a->residence == b->residence;
}

/* Equal objects hash apart by an ordinal, so that no chain grows long. */
static fgi_object *find_transient(const fgi_table *table, const fg_object_desc *desc,
                                  const fgi_object *heap, uint64_t offset, uint32_t ordinal,
                                  uint64_t *hash)
{
    uint64_t key[] = {fgi_hash(&desc->shape, sizeof desc->shape), desc->access, (uintptr_t)heap,
                      offset, ordinal};
    *hash = fgi_hash(key, sizeof key);
    fgi_object *object = (fgi_object *)first_with(table, *hash);
    while (object && !(object->link.hash == *hash && object->placed_in == heap &&
                       object->offset == offset && same_desc(&object->desc, desc)))
        object = (fgi_object *)object->link.next;
    return object;
}

fgi_object *fgi_claim_transient(fg_graph *graph, const fg_object_desc *desc, const fgi_object *heap,
                                uint64_t offset, uint64_t claim, const char *name)
{
    fgi_table *table = &graph->executor->objects.transients;
    uint64_t hash;
    fgi_object *object = find_transient(table, desc, heap, offset, 0, &hash);
    if (object && object->claim == claim)
        object = find_transient(table, desc, heap, offset, ++object->equals, &hash);
    if (object) {
        name_object(graph, object, name);
    } else {
        object =
            make_room(graph, table) ? fgi_create_object(graph, desc, heap, offset, name) : NULL;
        if (!object)
            return NULL;
        object->link.hash = hash;
        insert(table, &object->link);
    }
    object->claim = claim;
    object->equals = 0;
    object->references++;
    return object;
}

void fgi_release_transient(fg_graph *graph, fgi_object *object)
{
    if (--object->references)
        return;
    erase(&graph->executor->objects.transients, &object->link);
    fgi_retire(graph, object);
}

bool fgi_find_view(fg_graph *graph, fgi_object *object, fg_range range, const char *name,
                   uint64_t *handle)
{
    fgi_objects *objects = &graph->executor->objects;
    uint64_t key[] = {(uintptr_t)object, 0};
    memcpy(&key[1], &range, sizeof range);
    uint64_t hash = fgi_hash(key, sizeof key);
    for (const fgi_link *link = first_with(&objects->views, hash); link; link = link->next) {
        const fgi_view *view = (const fgi_view *)link;
        if (view->object == object && memcmp(&view->range, &range, sizeof range) == 0) {
            *handle = view->handle;
            return true;
        }
    }
    fgi_view *view = make_room(graph, &objects->views)
                         ? take_record(graph, &objects->spare_views, sizeof *view)
                         : NULL;
    if (!view)
        return false;
    fg_result result = graph->device->desc.backend.create_view(graph->session, object->handle,
                                                               &object->desc.shape, range, handle);
    if (result) {
        fgi_fail_device(graph, result, "make a view of", name);
        give_record(&objects->spare_views, &view->link);
        return false;
    }
    *view = (fgi_view){{NULL, hash}, object->views, object, range, *handle};
    object->views = view;
    insert(&objects->views, &view->link);
    return true;
}

void fgi_retire(fg_graph *graph, fgi_object *object)
{
    fgi_objects *objects = &graph->executor->objects;
    if (!object)
        return;
    object->last_frame = graph->stats.frames;
    object->link.next = NULL;
    *(objects->garbage ? &objects->last_garbage->next : &objects->garbage) = &object->link;
    objects->last_garbage = &object->link;
}

void fgi_destroy_garbage(fg_graph *graph, uint64_t finished)
{
    fgi_objects *objects = &graph->executor->objects;
    while (objects->garbage && ((fgi_object *)objects->garbage)->last_frame <= finished) {
        fgi_object *object = (fgi_object *)objects->garbage;
        objects->garbage = object->link.next;
        destroy(graph, object);
    }
}

static void free_records(fg_graph *graph, fgi_link **records)
{
    while (*records) {
        fgi_link *record = *records;
        *records = record->next;
        fg_free(&graph->allocator, record);
    }
}

void fgi_free_spare_objects(fg_graph *graph)
{
    free_records(graph, &graph->executor->objects.spare_objects);
    free_records(graph, &graph->executor->objects.spare_views);
}
