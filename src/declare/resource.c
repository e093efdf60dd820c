/* The table of resources: those of one frame, and those whose handles last. */
#include "declare/shape.h"

static const fg_resource none = {0};

bool fgi_grow_resources(fg_graph *graph)
{
    uint32_t count = graph->resources.count + 1;
    uint32_t key_capacity = graph->resources.capacity;
    if (count > FG_MAX_RESOURCES)
        fgi_fail(graph, FG_ERROR_LIMIT,
                 "there are more resources than the limit of %d; destroy some, or use arrays",
                 FG_MAX_RESOURCES);
    else if (fg_reserve(&graph->allocator, &graph->resources.keys, &key_capacity, count,
                        sizeof(fg_declared_resource)) &&
             FGI_RESERVE(&graph->allocator, graph->resources, count))
        return true;
    fgi_out_of_memory(graph);
    return false;
}

void fgi_fail_stale_resource(fg_graph *graph, const char *user, fg_resource resource)
{
    fgi_fail(graph, FG_ERROR_STALE_HANDLE, "\"%.200s\" was given %s", user,
             resource.id ? "a stale resource handle: it was destroyed, or belongs to an earlier "
                           "frame or another graph; make it anew, or use fg_create_retained"
                         : "no resource: the handle is zero");
}

static FGI_COLD fg_resource refuse(fg_graph *graph, const char *name, const fg_resource_desc *desc,
                                   const char *fault)
{
    bool stale = desc && desc->relative_to.id && !fgi_is_live(graph, desc->relative_to);
    fg_result code = stale ? FG_ERROR_STALE_HANDLE : FG_ERROR_RESOURCE;
    fgi_fail(graph, desc ? code : FG_ERROR_ARGUMENT, "resource \"%.200s\" cannot be made: %s",
             name ? name : "", desc ? fault : "its descriptor is NULL");
    return none;
}

static bool state_fits(fg_state state, const fg_shape *shape)
{
    switch (state) {
    case FG_STATE_SAMPLED:
        return shape->type != FG_BUFFER;
    case FG_STATE_COLOR:
    case FG_STATE_PRESENT:
        return shape->type != FG_BUFFER && fgi_aspects(shape) == FG_COLOR_ASPECT;
    case FG_STATE_DEPTH_READ:
    case FG_STATE_DEPTH_WRITE:
        return fgi_aspects(shape) != FG_COLOR_ASPECT;
    case FG_STATE_UNIFORM:
    case FG_STATE_VERTEX:
    case FG_STATE_INDEX:
    case FG_STATE_INDIRECT:
        return shape->type == FG_BUFFER;
    default:
        return (uint32_t)state < FG_STATE_COUNT;
    }
}

static FGI_INLINE bool key_of_import(fg_graph *graph, const char *name, const fg_import_desc *desc,
                                     fg_declared_resource *key)
{
    const char *fault = desc ? fgi_shape_of(graph, &desc->resource, &key->shape) : "";
    if (!fault && (desc->first | desc->last) &&
        !(state_fits(desc->first, &key->shape) && state_fits(desc->last, &key->shape)))
        fault = "its first or last state is not one that this kind of resource can be in";
    if (fault) {
        refuse(graph, name, desc ? &desc->resource : NULL, fault);
        return false;
    }
    key->origin = FG_IMPORTED;
    key->first = (uint8_t)desc->first;
    key->last = (uint8_t)desc->last;
    key->shared = desc->shared;
    key->twin = 0;
    return true;
}

/* ---- Resources of one frame ---- */

static FGI_INLINE bool has_room(const fg_graph *graph)
{
    return graph && graph->phase == FGI_DECLARING &&
           graph->resources.count < graph->resources.capacity;
}

/* Takes the slot whose key was just written. */
static FGI_INLINE fg_resource add_slot(fg_graph *graph, const char *name)
{
    uint32_t index = graph->resources.count++;
    fgi_slot *slot = &graph->resources.items[index];
    slot->id = graph->open_id | index;
    slot->lasting = NULL;
    slot->name = fgi_copy_name(graph, name);
    return (fg_resource){slot->id};
}

static FGI_INLINE fg_resource add_transient(fg_graph *graph, const char *name,
                                            fg_declared_resource *key)
{
    key->origin = FG_TRANSIENT;
    key->first = key->last = key->shared = 0;
    key->twin = 0;
    return add_slot(graph, name);
}

static FGI_NOINLINE fg_resource create_any_transient(fg_graph *graph, const char *name,
                                                     const fg_resource_desc *desc)
{
    if (!has_room(graph) &&
        !(fgi_may_declare(graph, "fg_create_transient") && fgi_grow_resources(graph)))
        return none;
    fg_declared_resource *key = &graph->resources.keys[graph->resources.count];
    const char *fault = desc ? fgi_shape_of(graph, desc, &key->shape) : "";
    return fault ? refuse(graph, name, desc, fault) : add_transient(graph, name, key);
}

fg_resource fg_create_transient(fg_graph *graph, const char *name, const fg_resource_desc *desc)
{
    if (!has_room(graph) || !desc)
        return create_any_transient(graph, name, desc);
    fg_declared_resource *key = &graph->resources.keys[graph->resources.count];
    return fgi_plain_shape_of(desc, &key->shape) ? add_transient(graph, name, key)
                                                 : create_any_transient(graph, name, desc);
}

fg_resource fg_import(fg_graph *graph, const char *name, const fg_import_desc *desc)
{
    if ((!has_room(graph) && !(fgi_may_declare(graph, "fg_import") && fgi_grow_resources(graph))) ||
        !key_of_import(graph, name, desc, &graph->resources.keys[graph->resources.count]))
        return none;
    graph->resources.items[graph->resources.count].native = desc->native;
    return add_slot(graph, name);
}

/* ---- Lasting resources ---- */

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
        return refuse(graph, name, desc, fault);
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
    return fault ? refuse(graph, name, desc, fault) : add_lasting(graph, name, desc, key);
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
    if (!fgi_may_change(graph, "fg_import_retained") || !key_of_import(graph, name, desc, &key))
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
        refuse(graph, lasting->name, &lasting->desc, fault);
    else
        set_shape(graph, index, &shape);
}

static void follow_sizes(fg_graph *graph)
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
        refuse(graph, lasting->name, desc, fault);
        return;
    }
    uint32_t twin = graph->resources.keys[index].twin;
    fgi_lasting *previous = twin ? graph->resources.items[twin].lasting : lasting;
    lasting->desc = previous->desc = *desc;
    if (twin)
        set_shape(graph, twin, &shape);
    if (set_shape(graph, index, &shape) && (lasting->followed || previous->followed))
        follow_sizes(graph);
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

/* ---- The start of a frame ---- */

/* A lasting resource made during a frame lands among that frame's own, which now become gaps. */
static void gather_lasting(fg_graph *graph)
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

void fgi_begin_resources(fg_graph *graph, const fg_import_desc *backbuffer)
{
    if (graph->slots_changed)
        gather_lasting(graph);
    graph->resources.count = graph->lasting_end;
    fg_declared_resource *key = &graph->resources.keys[0];
    if (backbuffer && (!backbuffer->resource.format || fgi_is_relative(&backbuffer->resource))) {
        refuse(graph, "back buffer", &backbuffer->resource, "it needs a format, width and height");
        backbuffer = NULL;
    }
    if (!backbuffer || !key_of_import(graph, "back buffer", backbuffer, key)) {
        *key = (fg_declared_resource){0};
        return;
    }
    graph->resources.items[0].native = backbuffer->native;
    if (key->shape.width != graph->backbuffer_width ||
        key->shape.height != graph->backbuffer_height) {
        graph->backbuffer_width = key->shape.width;
        graph->backbuffer_height = key->shape.height;
        follow_sizes(graph);
    }
}
