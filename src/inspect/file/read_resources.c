/* The "resources" of a graph file. */
#include "inspect/file/reader.h"

#include "inspect/words.h"

#define COMMON_KEYS                                                                                \
    "imported", "first", "last", "shared", "persistent", "previous_of", "retained", "memory"

static const char *const buffer_keys[] = {"name", "type", "size", COMMON_KEYS, NULL};
static const char *const texture_keys[] = {"name",      "type",  "format",    "width",
                                           "height",    "mips",  "layers",    "samples",
                                           "dimension", "depth", COMMON_KEYS, NULL};

static fg_format read_format(fgi_reader *reader, const json_t *object)
{
    const char *names[FG_FORMAT_COUNT + 1] = {""};
    for (int format = 1; format < FG_FORMAT_COUNT; format++)
        names[format] = fg_describe_format((fg_format)format)->name;
    return (fg_format)fgi_read_word(reader, object, "format", names);
}

static void read_texture(fgi_reader *reader, json_t *object, fg_resource_desc *desc)
{
    fgi_check_keys(reader, object, texture_keys, 5);
    desc->format = read_format(reader, object);
    desc->width = fgi_read_count(reader, object, "width", 1, FG_MAX_EXTENT);
    desc->height = fgi_read_count(reader, object, "height", 1, FG_MAX_EXTENT);
    desc->depth = fgi_read_count(reader, object, "depth", 1, FG_MAX_LAYERS);
    desc->mips = fgi_read_count(reader, object, "mips", 1, 16);
    desc->layers = fgi_read_count(reader, object, "layers", 1, FG_MAX_LAYERS);
    desc->samples = fgi_read_count(reader, object, "samples", 1, 64);
    desc->type = (fg_resource_type)fgi_read_word(reader, object, "dimension", fgi_view_words);
    /* Spelling out the default must change nothing. */
    if (!desc->type && desc->depth <= 1 && desc->layers <= 1)
        desc->depth = desc->layers = 0;
}

static void read_origin(fgi_reader *reader, const json_t *object, fg_file_resource *resource)
{
    bool imported = fgi_read_flag(reader, object, "imported", false);
    bool persistent = fgi_read_flag(reader, object, "persistent", false);
    if (imported && persistent)
        fgi_reject(reader, "it cannot be both imported and persistent");
    resource->retained = fgi_read_flag(reader, object, "retained", false);
    resource->origin = persistent ? FG_PERSISTENT : FG_TRANSIENT;
    if (imported) {
        resource->origin = FG_IMPORTED;
        resource->desc.first = (fg_state)fgi_read_word(reader, object, "first", fgi_state_words);
        resource->desc.last = (fg_state)fgi_read_word(reader, object, "last", fgi_state_words);
        resource->desc.shared = fgi_read_flag(reader, object, "shared", true);
    } else if (json_object_get(object, "first") || json_object_get(object, "last") ||
               json_object_get(object, "shared")) {
        fgi_reject(reader, "first, last and shared are only for an imported resource");
    }
}

static void read_memory(fgi_reader *reader, json_t *memory, fg_file_resource *resource)
{
    static const char *const keys[] = {"size", "alignment", "type", "access", NULL};
    fgi_check_keys(reader, memory, keys, 2);
    resource->needs.size =
        fgi_read_size(reader, memory, "size", 1, UINT64_C(2) << FG_MAX_BUFFER_LOG2);
    resource->needs.alignment = fgi_read_power_of_two(reader, memory, "alignment");
    resource->needs.memory_type = fgi_read_count(reader, memory, "type", 0, 63);
    resource->access = (uint16_t)fgi_read_bits(reader, memory, "access", fgi_access_words);
}

static void read_resource(fgi_reader *reader, json_t *object, fg_file_resource *resource)
{
    static const char *const types[] = {"texture", "buffer", NULL};
    resource->name = fgi_read_name(reader, object, reader->resources);
    resource->twin = FG_NONE;
    bool untyped_buffer = !json_object_get(object, "type") && json_object_get(object, "size");
    if (fgi_read_word(reader, object, "type", types) || untyped_buffer) {
        fgi_check_keys(reader, object, buffer_keys, 3);
        resource->desc.resource.size =
            fgi_read_size(reader, object, "size", 1, UINT64_C(1) << FG_MAX_BUFFER_LOG2);
    } else {
        read_texture(reader, object, &resource->desc.resource);
    }
    read_origin(reader, object, resource);
    if (json_object_get(object, "memory"))
        read_memory(reader, json_object_get(object, "memory"), resource);
}

static bool same_shape(const fg_resource_desc *a, const fg_resource_desc *b)
{
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->depth == b->depth && a->layers == b->layers && a->mips == b->mips &&
           a->samples == b->samples && a->type == b->type && a->size == b->size;
}

static void pair_history(fgi_reader *reader, const json_t *name, uint32_t index)
{
    fg_file_resource *previous = &reader->file->resources[index];
    fgi_enter(reader, "resource", index);
    reader->owner_name = previous->name;
    uint32_t twin = fgi_to_index(reader, name, "previous_of", reader->resources);
    if (twin == FG_NONE)
        return;
    fg_file_resource *current = &reader->file->resources[twin];
    if (twin == index || current->twin != FG_NONE || previous->twin != FG_NONE)
        fgi_reject(reader, "a history is two resources, and each is in only one history");
    else if (current->origin != FG_PERSISTENT || previous->origin != FG_PERSISTENT ||
             !same_shape(&current->desc.resource, &previous->desc.resource))
        fgi_reject(reader, "it and \"%.200s\" must both be persistent, and be described alike",
                   current->name);
    current->twin = index;
    previous->twin = twin;
    previous->previous = true;
}

void fgi_read_resources(fgi_reader *reader, const json_t *root)
{
    fg_graph_file *file = reader->file;
    const json_t *list = fgi_read_list(reader, root, "resources", FG_MAX_RESOURCES - 1);
    file->resource_count = (uint32_t)json_array_size(list);
    file->resources = fgi_read_room(reader, file->resource_count, sizeof *file->resources);
    for (uint32_t i = 0; i < file->resource_count && !reader->error.code; i++) {
        fgi_enter(reader, "resource", i);
        read_resource(reader, json_array_get(list, i), &file->resources[i]);
    }
    for (uint32_t i = 0; i < file->resource_count && !reader->error.code; i++) {
        const json_t *name = json_object_get(json_array_get(list, i), "previous_of");
        if (name)
            pair_history(reader, name, i);
    }
    fgi_enter(reader, NULL, 0);
}
