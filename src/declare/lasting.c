/* Resources whose handles outlive a frame: making, resizing and destroying them. */
#include "declare/resource.h"

static const fg_resource none = {0};

static void vacate(fg_graph *graph, uint32_t index)
{
    graph->resources.keys[index] = (fg_declared_resource){0};
    graph->resources.items[index] = (fgi_slot){.name = ""};
}

static uint32_t take_vacancy(fg_graph *graph)
{
    while (graph->vacancy < graph->lasting_end)
        if (!graph->resources.items[graph->vacancy++].id)
            return graph->vacancy - 1;
    if (!fgi_grow_resources(graph))
        return FG_NONE;
    graph->slots_changed = true;
    if (graph->lasting_end == graph->resources.count)
        graph->vacancy = ++graph->lasting_end;
    return graph->resources.count++;
}

static fgi_lasting *source_of(const fg_graph *graph, const fg_resource_desc *desc)
{
    bool follows = fgi_is_relative(desc) && fgi_is_live(graph, desc->relative_to);
    return follows ? graph->resources.items[FGI_INDEX(desc->relative_to.id)].lasting : NULL;
}

/* Notes that `follower`, which may be NULL, follows the descriptor's source. */
static const char *follow(fg_graph *graph, const fgi_lasting *follower,
                          const fg_resource_desc *desc)
{
    fgi_lasting *source = source_of(graph, desc);
    if (source)
        source->followed = true;
    for (uint32_t depth = 0; source; source = source_of(graph, &source->desc))
        if (source == follower || ++depth >= FG_MAX_NESTING)
            return "its size would follow itself, or a chain of more than 1024 resources";
    return NULL;
}

static fg_resource add_lasting(fg_graph *graph, const char *name, const fg_resource_desc *desc,
                               fg_declared_resource key)
{
    const char *fault = follow(graph, NULL, desc);
    if (fault)
        return fgi_refuse_resource(graph, name, desc, fault);
    size_t name_size = strlen(name ? name : "") + 1;
    fgi_lasting *lasting = fg_allocate(&graph->allocator, 1, sizeof *lasting + name_size);
    uint32_t index = lasting ? take_vacancy(graph) : FG_NONE;
    if (index == FG_NONE) {
        fg_free(&graph->allocator, lasting);
        fgi_out_of_memory(graph);
        return none;
    }
    memcpy(lasting->name, name ? name : "", name_size);
    lasting->desc = *desc;
    lasting->version = fgi_next_serial(graph);
    fgi_slot slot = {.id = lasting->version | index, .name = lasting->name, .lasting = lasting};
    graph->resources.keys[index] = key;
    graph->resources.items[index] = slot;
    return (fg_resource){slot.id};
}

static fg_resource create_owned(fg_graph *graph, const char *call, const char *name,
                                const fg_resource_desc *desc, fg_origin origin)
{
    if (!fgi_may_change(graph, call))
        return none;
    fg_declared_resource key = {.origin = (uint8_t)origin};
    const char *fault = desc ? fgi_shape_of(graph, desc, &key.shape) : "";
    return fault ? fgi_refuse_resource(graph, name, desc, fault)
                 : add_lasting(graph, name, desc, key);
}

fg_resource fg_create_retained(fg_graph *graph, const char *name, const fg_resource_desc *desc)
{
    return create_owned(graph, "fg_create_retained", name, desc, FG_TRANSIENT);
}

fg_resource fg_create_persistent(fg_graph *graph, const char *name, const fg_resource_desc *desc)
{
    return create_owned(graph, "fg_create_persistent", name, desc, FG_PERSISTENT);
}

fg_resource fg_create_history(fg_graph *graph, const char *name, const fg_resource_desc *desc)
{
    static const char suffix[] = " (previous)";
    fg_resource current = create_owned(graph, "fg_create_history", name, desc, FG_PERSISTENT);
    if (!current.id)
        return none;
    uint32_t index = FGI_INDEX(current.id);
    size_t length = strlen(fgi_resource_name(graph, index));
    char *twin_name = fg_allocate(&graph->allocator, 1, length + sizeof suffix);
    fg_resource previous = none;
    if (twin_name) {
        memcpy(twin_name, fgi_resource_name(graph, index), length);
        memcpy(twin_name + length, suffix, sizeof suffix);
        previous = add_lasting(graph, twin_name, desc, graph->resources.keys[index]);
    }
    fg_free(&graph->allocator, twin_name);
    if (!previous.id) {
        fgi_out_of_memory(graph);
        fg_destroy_resource(graph, current);
        return none;
    }
    uint32_t twin = FGI_INDEX(previous.id);
    graph->resources.keys[index].twin = twin;
    graph->resources.keys[twin].twin = index;
    graph->resources.items[twin].lasting->is_previous = true;
    return current;
}

fg_resource fg_import_retained(fg_graph *graph, const char *name, const fg_import_desc *desc)
{
    fg_declared_resource key;
    if (!fgi_may_change(graph, "fg_import_retained") || !fgi_key_of_import(graph, name, desc, &key))
        return none;
    fg_resource_desc fixed = desc->resource; /* the user's object follows nothing */
    fixed.width = 1;
    fg_resource resource = add_lasting(graph, name, &fixed, key);
    if (resource.id)
        graph->resources.items[FGI_INDEX(resource.id)].native = desc->native;
    return resource;
}

fg_resource fg_backbuffer(const fg_graph *graph)
{
    return graph ? (fg_resource){graph->resources.items[0].id} : none;
}

/* The index of a live resource for which `fits` holds; else 0, with an error kept. */
static uint32_t find(fg_graph *graph, const char *call, fg_resource resource,
                     bool (*fits)(const fg_declared_resource *, const fgi_lasting *),
                     const char *wanted)
{
    if (!graph)
        return 0;
    uint32_t index = FGI_INDEX(resource.id);
    if (!fgi_is_live(graph, resource))
        fgi_fail_stale_resource(graph, call, resource);
    else if (fits(&graph->resources.keys[index], graph->resources.items[index].lasting))
        return index;
    else
        fgi_fail(graph, FG_ERROR_ARGUMENT, "%s was given \"%.200s\", but takes %s", call,
                 fgi_resource_name(graph, index), wanted);
    return 0;
}

static bool is_users(const fg_declared_resource *key, const fgi_lasting *lasting)
{
    return key->origin && lasting && !lasting->is_previous;
}

static bool is_resizable(const fg_declared_resource *key, const fgi_lasting *lasting)
{
    return is_users(key, lasting) && key->origin != FG_IMPORTED;
}

static bool is_history(const fg_declared_resource *key, const fgi_lasting *lasting)
{
    return is_users(key, lasting) && key->twin;
}

static bool is_persistent(const fg_declared_resource *key, const fgi_lasting *lasting)
{
    return lasting && key->origin == FG_PERSISTENT;
}

fg_resource fg_previous(fg_graph *graph, fg_resource history)
{
    uint32_t index = find(graph, "fg_previous", history, is_history, "what fg_create_history made");
    return index ? (fg_resource){graph->resources.items[graph->resources.keys[index].twin].id}
                 : none;
}

bool fg_is_valid(fg_graph *graph, fg_resource resource)
{
    uint32_t index =
        find(graph, "fg_is_valid", resource, is_persistent, "a persistent or history resource");
    return index && graph->resources.items[index].lasting->valid;
}

static void renew(fg_graph *graph, fgi_lasting *lasting)
{
    lasting->version = fgi_next_serial(graph);
    lasting->valid = false;
    graph->objects_stale = true;
}

void fg_invalidate(fg_graph *graph, fg_resource resource)
{
    if (!fgi_may_change(graph, "fg_invalidate"))
        return;
    uint32_t index =
        find(graph, "fg_invalidate", resource, is_persistent, "a persistent or history resource");
    if (!index)
        return;
    uint32_t twin = graph->resources.keys[index].twin;
    renew(graph, graph->resources.items[index].lasting);
    if (twin)
        renew(graph, graph->resources.items[twin].lasting);
}

/* Whether that changed it. */
static bool set_shape(fg_graph *graph, uint32_t index, const fg_shape *shape)
{
    if (memcmp(&graph->resources.keys[index].shape, shape, sizeof *shape) == 0)
        return false;
    graph->resources.keys[index].shape = *shape;
    renew(graph, graph->resources.items[index].lasting);
    if (graph->phase == FGI_BUILT)
        fgi_end_frame(graph);
    return true;
}

/* A resource whose source has gone keeps the size that it had. */
static void follow_size(fg_graph *graph, uint32_t index, uint64_t round, uint32_t depth)
{
    fgi_lasting *lasting = graph->resources.items[index].lasting;
    if (!lasting || lasting->sized == round || !fgi_is_relative(&lasting->desc))
        return;
    lasting->sized = round;
    fg_resource source = lasting->desc.relative_to;
    if (source.id && !fgi_is_live(graph, source))
        return;
    if (depth < FG_MAX_NESTING)
        follow_size(graph, FGI_INDEX(source.id), round, depth + 1);
    fg_shape shape;
    const char *fault = fgi_shape_of_any(graph, &lasting->desc, &shape);
    if (fault)
        fgi_refuse_resource(graph, lasting->name, &lasting->desc, fault);
    else
        set_shape(graph, index, &shape);
}

void fgi_follow_sizes(fg_graph *graph)
{
    uint64_t round = fgi_next_serial(graph);
    for (uint32_t i = 1; i < graph->resources.count; i++)
        follow_size(graph, i, round, 0);
}

void fg_resize(fg_graph *graph, fg_resource resource, const fg_resource_desc *desc)
{
    if (!fgi_may_change(graph, "fg_resize"))
        return;
    uint32_t index = find(graph, "fg_resize", resource, is_resizable,
                          "a retained, persistent or history resource");
    if (!index)
        return;
    fgi_lasting *lasting = graph->resources.items[index].lasting;
    fg_shape shape;
    const char *fault = desc ? fgi_shape_of(graph, desc, &shape) : "";
    if (!fault)
        fault = follow(graph, lasting, desc);
    if (fault) {
        fgi_refuse_resource(graph, lasting->name, desc, fault);
        return;
    }
    uint32_t twin = graph->resources.keys[index].twin;
    fgi_lasting *previous = twin ? graph->resources.items[twin].lasting : lasting;
    lasting->desc = previous->desc = *desc;
    if (twin)
        set_shape(graph, twin, &shape);
    if (set_shape(graph, index, &shape) && (lasting->followed || previous->followed))
        fgi_follow_sizes(graph);
}

static void destroy(fg_graph *graph, uint32_t index)
{
    fgi_lasting *lasting = graph->resources.items[index].lasting;
    vacate(graph, index);
    if (graph->phase == FGI_DECLARING) {
        /* A pass may have named it already, so the slot rests until the next frame. */
        graph->resources.items[index] =
            (fgi_slot){.id = FGI_NO_FRAME, .name = fgi_copy_any_name(graph, lasting->name)};
    } else {
        if (graph->plan && index < graph->built_resource_count &&
            graph->plan->resources[index].first_step != FG_NONE)
            fgi_end_frame(graph);
        graph->vacancy = FGI_MIN(graph->vacancy, index);
    }
    fg_free(&graph->allocator, lasting);
    graph->destructions++;
    graph->slots_changed = graph->objects_stale = true;
}

void fg_destroy_resource(fg_graph *graph, fg_resource resource)
{
    if (!resource.id || !fgi_may_change(graph, "fg_destroy_resource"))
        return;
    uint32_t index = find(graph, "fg_destroy_resource", resource, is_users,
                          "a retained, persistent or history resource that you made");
    if (index && graph->resources.keys[index].twin)
        destroy(graph, graph->resources.keys[index].twin);
    if (index)
        destroy(graph, index);
}

void fg_rebind(fg_graph *graph, fg_resource imported, fg_native native)
{
    if (!fgi_may_change(graph, "fg_rebind"))
        return;
    uint32_t index = FGI_INDEX(imported.id);
    if (!fgi_is_live(graph, imported)) {
        fgi_fail_stale_resource(graph, "fg_rebind", imported);
    } else if (graph->resources.keys[index].origin != FG_IMPORTED) {
        fgi_fail(graph, FG_ERROR_ARGUMENT, "fg_rebind was given \"%.200s\", but takes an import",
                 fgi_resource_name(graph, index));
    } else {
        graph->resources.items[index].native = native;
        if (graph->resources.items[index].lasting)
            renew(graph, graph->resources.items[index].lasting);
    }
}

/* A lasting resource made during a frame lands among that frame's own, which now become gaps. */
void fgi_gather_lasting(fg_graph *graph)
{
    graph->lasting_end = graph->vacancy = 1;
    for (uint32_t i = 1; i < graph->resources.count; i++) {
        if (graph->resources.items[i].lasting)
            graph->lasting_end = i + 1;
        else
            vacate(graph, i);
    }
    graph->slots_changed = false;
}
