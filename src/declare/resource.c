/* The table of resources, and those that last one frame. */
#include "declare/resource.h"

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

fg_resource fgi_refuse_resource(fg_graph *graph, const char *name, const fg_resource_desc *desc,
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
    if (!fault && !key->shape.width)
        fault = "its size follows the back buffer, and no frame has had one; give its width and "
                "height";
    if (!fault && (desc->first | desc->last) &&
        !(state_fits(desc->first, &key->shape) && state_fits(desc->last, &key->shape)))
        fault = "its first or last state is not one that this kind of resource can be in";
    if (fault) {
        fgi_refuse_resource(graph, name, desc ? &desc->resource : NULL, fault);
        return false;
    }
    key->origin = FG_IMPORTED;
    key->first = (uint8_t)desc->first;
    key->last = (uint8_t)desc->last;
    key->shared = desc->shared;
    key->twin = 0;
    return true;
}

bool fgi_key_of_import(fg_graph *graph, const char *name, const fg_import_desc *desc,
                       fg_declared_resource *key)
{
    return key_of_import(graph, name, desc, key);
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

static FGI_NOINLINE fg_resource add_any_transient(fg_graph *graph, const char *name,
                                                  const fg_resource_desc *desc)
{
    fg_declared_resource *key = &graph->resources.keys[graph->resources.count];
    const char *fault = fgi_shape_of_any(graph, desc, &key->shape);
    return fault ? fgi_refuse_resource(graph, name, desc, fault) : add_transient(graph, name, key);
}

static FGI_COLD fg_resource create_without_room(fg_graph *graph, const char *name,
                                                const fg_resource_desc *desc)
{
    if (!fgi_may_declare(graph, "fg_create_transient") || !fgi_grow_resources(graph))
        return none;
    return desc ? fg_create_transient(graph, name, desc)
                : fgi_refuse_resource(graph, name, NULL, "");
}

fg_resource fg_create_transient(fg_graph *graph, const char *name, const fg_resource_desc *desc)
{
    if (!has_room(graph) || !desc)
        return create_without_room(graph, name, desc);
    fg_declared_resource *key = &graph->resources.keys[graph->resources.count];
    return fgi_plain_shape_of(desc, &key->shape) ? add_transient(graph, name, key)
                                                 : add_any_transient(graph, name, desc);
}

fg_resource fg_import(fg_graph *graph, const char *name, const fg_import_desc *desc)
{
    if ((!has_room(graph) && !(fgi_may_declare(graph, "fg_import") && fgi_grow_resources(graph))) ||
        !key_of_import(graph, name, desc, &graph->resources.keys[graph->resources.count]))
        return none;
    graph->resources.items[graph->resources.count].native = desc->native;
    return add_slot(graph, name);
}

/* ---- The start of a frame ---- */

void fgi_begin_resources(fg_graph *graph, const fg_import_desc *backbuffer)
{
    if (graph->slots_changed)
        fgi_gather_lasting(graph);
    graph->resources.count = graph->lasting_end;
    fg_declared_resource *key = &graph->resources.keys[0];
    if (backbuffer && (!backbuffer->resource.format || fgi_is_relative(&backbuffer->resource))) {
        fgi_refuse_resource(graph, "back buffer", &backbuffer->resource,
                            "it needs a format, width and height");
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
        fgi_follow_sizes(graph);
    }
}
