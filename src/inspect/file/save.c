/* Writing a frame as a graph file. A key is left out wherever it would state its default. */
#include "inspect/file/save.h"

#include "base/format.h"
#include "inspect/file/reader.h"
#include "inspect/words.h"

void fgi_set(fgi_document *document, json_t *object, const char *key, json_t *value)
{
    document->failed |= json_object_set_new(object, key, value) != 0;
}

void fgi_add(fgi_document *document, json_t *owner, const char *list, json_t *value)
{
    if (!json_object_get(owner, list))
        fgi_set(document, owner, list, json_array());
    document->failed |= json_array_append_new(json_object_get(owner, list), value) != 0;
}

static void set_number(fgi_document *document, json_t *object, const char *key, uint64_t value,
                       uint64_t usual)
{
    if (value != usual)
        fgi_set(document, object, key, fgi_json_size(FGI_MIN(value, FGI_MAX_EXACT)));
}

static void set_flag(fgi_document *document, json_t *object, const char *key, bool value)
{
    if (value)
        fgi_set(document, object, key, json_true());
}

static void set_word(fgi_document *document, json_t *object, const char *key,
                     const char *const *words, uint32_t value)
{
    if (value)
        fgi_set(document, object, key, json_string(words[value]));
}

static void set_bits(fgi_document *document, json_t *object, const char *key,
                     const char *const *words, uint32_t bits)
{
    if (bits)
        fgi_set(document, object, key, fgi_json_bits(words, bits));
}

static json_t *pass_object(const fgi_document *document, uint32_t pass)
{
    return json_array_get(json_object_get(document->root, "passes"), pass);
}

json_t *fgi_pass_name(const fgi_document *document, uint32_t pass)
{
    return json_object_get(pass_object(document, pass), "name");
}

json_t *fgi_resource_name(const fgi_document *document, uint32_t resource)
{
    return json_object_get(json_array_get(document->resources, resource), "name");
}

/* A frame's names may repeat, and a file's may not: the second "blur" becomes "blur#2". `taken`
   holds the last number that each name was given. */
static json_t *named_object(fgi_document *document, json_t *taken, const char *wanted)
{
    json_t *base = fgi_json_name(wanted && *wanted ? wanted : "unnamed");
    json_t *name = json_incref(base);
    while (name && json_object_get(taken, json_string_value(name))) {
        json_t *number = json_object_get(taken, json_string_value(base));
        json_integer_set(number, json_integer_value(number) + 1);
        json_decref(name);
        name =
            json_sprintf("%s#%lld", json_string_value(base), (long long)json_integer_value(number));
    }
    fgi_set(document, taken, json_string_value(name), json_integer(1));
    json_decref(base);
    return json_pack("{so}", "name", name);
}

static void describe_texture(fgi_document *document, json_t *object, const fg_shape *shape)
{
    uint32_t inferred = shape->layers > 1 ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    fgi_set(document, object, "format",
            json_string(fg_describe_format((fg_format)shape->format)->name));
    set_number(document, object, "width", shape->width, 0);
    set_number(document, object, "height", shape->height, 0);
    set_number(document, object, "depth", shape->depth, 1);
    set_number(document, object, "mips", shape->mips, 1);
    set_number(document, object, "layers", shape->layers, 1);
    set_number(document, object, "samples", shape->samples, 1);
    if (shape->type != inferred)
        set_word(document, object, "dimension", fgi_view_words, shape->type);
}

static void describe_resource(fgi_document *document, json_t *object,
                              const fg_declared_resource *resource, uint32_t index)
{
    bool buffer = resource->shape.type == FG_BUFFER;
    fgi_set(document, object, "type", json_string(buffer ? "buffer" : "texture"));
    if (buffer)
        set_number(document, object, "size", resource->shape.size, 0);
    else
        describe_texture(document, object, &resource->shape);
    set_flag(document, object, "persistent", resource->origin == FG_PERSISTENT);
    if (resource->twin && resource->twin < index)
        fgi_set(document, object, "previous_of",
                json_incref(fgi_resource_name(document, resource->twin)));
    if (resource->origin == FG_IMPORTED) {
        set_flag(document, object, "imported", true);
        set_word(document, object, "first", fgi_state_words, resource->first);
        set_word(document, object, "last", fgi_state_words, resource->last);
        if (!resource->shared)
            fgi_set(document, object, "shared", json_false());
    }
}

/* The order of resources breaks ties in the compiler. Lasting ones come first in any frame, so
   those ahead of a persistent one must last in the file too. */
static void describe_resources(fgi_document *document, fg_graph *graph, const fg_declaration *frame)
{
    static const fg_declared_resource gap = {
        {.size = 1, .type = FG_BUFFER}, FG_TRANSIENT, .twin = 0};
    bool numbers_matter = fg_get_options(graph).switches_from != 0;
    uint32_t lasting_end = frame->resource_count;
    while (lasting_end && frame->resources[lasting_end - 1].origin != FG_PERSISTENT)
        lasting_end--;
    json_t *taken = json_object();
    for (uint32_t i = 0; i < frame->resource_count && !document->failed; i++) {
        json_t *object = json_null();
        bool vacant = frame->resources[i].origin == FG_VACANT;
        if (!vacant || (i && numbers_matter)) {
            object =
                named_object(document, taken, vacant ? "(vacant)" : fg_resource_at(graph, i).name);
            describe_resource(document, object, vacant ? &gap : &frame->resources[i], i);
            set_flag(document, object, "retained",
                     i && i < lasting_end && frame->resources[i].origin != FG_PERSISTENT);
            fgi_add(document, document->root, "resources", json_incref(object));
        }
        document->failed |= json_array_append_new(document->resources, object) != 0;
    }
    json_decref(taken);
}

static void describe_pass(fgi_document *document, json_t *object, fg_declared_pass pass,
                          const fg_pass_details *details)
{
    const fg_rect *viewport = &details->viewport;
    fgi_set(document, object, "type", json_string(fgi_kind_words[pass.kind]));
    if (details->group)
        fgi_set(document, object, "group", fgi_json_name(details->group));
    for (uint32_t bit = 0; fgi_flag_words[bit]; bit++)
        set_flag(document, object, fgi_flag_words[bit],
                 *fgi_flag_words[bit] && pass.flags >> bit & 1);
    if (pass.flags & FG_PASS_ASYNC)
        fgi_set(document, object, "queue", json_string("async"));
    if (pass.kind != FG_RENDER || pass.flags & FG_PASS_FACTORY)
        return;
    if (viewport->width)
        fgi_set(document, object, "viewport",
                json_pack("[iiII]", viewport->x, viewport->y, (json_int_t)viewport->width,
                          (json_int_t)viewport->height));
    if (details->tag > FGI_MAX_EXACT)
        fgi_set(document, object, "tag", json_sprintf("%llu", (unsigned long long)details->tag));
    else
        set_number(document, object, "tag", details->tag, 0);
}

static void describe_passes(fgi_document *document, fg_graph *graph, const fg_declaration *frame)
{
    json_t *taken = json_object();
    for (uint32_t i = 0; i < frame->pass_count && !document->failed; i++) {
        fg_pass_details details = fg_pass_at(graph, i);
        json_t *object = named_object(document, taken, details.name);
        describe_pass(document, object, frame->passes[i], &details);
        fgi_add(document, document->root, "passes", object);
    }
    json_decref(taken);
}

static void describe_span(fgi_document *document, json_t *object, const char *first_key,
                          const char *count_key, uint32_t first, uint32_t count)
{
    if (first || count) {
        fgi_set(document, object, first_key, json_integer(first));
        set_number(document, object, count_key, count, 1);
    }
}

static void describe_use(fgi_document *document, const fg_declared_use *use)
{
    bool writes = use->load != FG_READ_ONLY;
    json_t *name = fgi_resource_name(document, use->resource);
    /* A use of what the frame lacks stays an error in the file. */
    json_t *object =
        json_pack("{so ss}", "resource", name ? json_incref(name) : json_string("(missing)"), "as",
                  fgi_usage_words[use->usage]);
    set_word(document, object, "load", fgi_load_words, writes ? use->load : 0);
    describe_span(document, object, "mip", "mips", use->range.mip, use->range.mips);
    describe_span(document, object, "layer", "layers", use->range.layer, use->range.layers);
    set_bits(document, object, "aspects", fgi_aspect_words, use->range.aspects);
    set_bits(document, object, "stages", fgi_shader_words, use->stages);
    set_word(document, object, "view", fgi_view_words, use->range.view);
    if (use->slot != FG_NO_SLOT)
        fgi_set(document, object, "slot",
                use->slot < FG_DEPTH_SLOT ? json_integer(use->slot) : json_string("depth"));
    json_t *owner = pass_object(document, use->pass);
    if (!writes)
        set_number(document, object, "after_writes",
                   json_array_size(json_object_get(owner, "writes")), 0);
    fgi_add(document, owner, writes ? "writes" : "reads", object);
}

static bool has_target(const json_t *uses)
{
    for (size_t i = 0; i < json_array_size(uses); i++) {
        const char *usage = json_string_value(json_object_get(json_array_get(uses, i), "as"));
        if (usage && fgi_is_target(fgi_find_word(fgi_usage_words, usage)))
            return true;
    }
    return false;
}

/* Until a frame is built, a render pass that names no target has no use of the back buffer. */
static void describe_default_target(fgi_document *document, uint32_t pass, fg_declared_pass key)
{
    const json_t *object = pass_object(document, pass);
    if (key.kind == FG_RENDER && !(key.flags & (FG_PASS_IDLE | FG_PASS_NO_TARGETS)) &&
        !has_target(json_object_get(object, "writes")) &&
        !has_target(json_object_get(object, "reads")))
        describe_use(document,
                     &(fg_declared_use){.pass = pass, .usage = FG_COLOR, .slot = FG_NO_SLOT});
}

static void describe_link(fgi_document *document, const fg_declared_link *link)
{
    bool release = link->kind == FG_LINK_RELEASES;
    fgi_add(document, pass_object(document, link->pass), release ? "releases" : "depends_on",
            json_incref(release ? fgi_resource_name(document, link->other)
                                : fgi_pass_name(document, link->other)));
}

/* An object with no keys says nothing, so it is left out too. */
static void set_section(fgi_document *document, const char *key, json_t *object)
{
    if (object && !json_object_size(object))
        json_decref(object);
    else
        fgi_set(document, document->root, key, object);
}

static void describe_device(fgi_document *document, const fg_device_desc *device)
{
    json_t *object = json_object();
    if (strcmp(device->api, "null") != 0)
        fgi_set(document, object, "name", fgi_json_name(device->name));
    set_number(document, object, "granularity", device->caps.granularity, 0);
    set_number(document, object, "max_heap_size", device->caps.max_heap_size, 0);
    set_number(document, object, "max_colors", FGI_MIN(device->caps.max_colors, FG_MAX_COLORS), 0);
    set_flag(document, object, "compute_queue", device->caps.compute_queue);
    set_flag(document, object, "transfer_queue", device->caps.transfer_queue);
    set_flag(document, object, "memoryless", device->caps.memoryless);
    set_flag(document, object, "pools", device->caps.pools);
    set_flag(document, object, "layouts", device->caps.layouts);
    set_section(document, "device", object);
}

static void describe_options(fgi_document *document, fg_options options)
{
    json_t *object = json_object();
    set_word(document, object, "schedule", fgi_schedule_words, options.schedule);
    set_number(document, object, "budget", options.budget, 0);
    set_bits(document, object, "switches", fgi_switch_words, options.switches);
    set_number(document, object, "switches_from", options.switches_from, 0);
    set_bits(document, object, "switches_moved", fgi_switch_words, options.switches_moved);
    set_number(document, object, "shuffle", options.shuffle, 0);
    set_flag(document, object, "poison", options.poison);
    set_section(document, "options", object);
}

fgi_document fgi_describe_frame(fg_graph *graph, const char *title)
{
    fg_declaration frame = fg_get_declaration(graph);
    fgi_document document = {json_pack("{si}", "version", 1), json_array(), false};
    if (title)
        fgi_set(&document, document.root, "name", fgi_json_name(title));
    describe_device(&document, fg_describe_device(fg_graph_device(graph)));
    describe_options(&document, fg_get_options(graph));
    fgi_set(&document, document.root, "resources", json_array());
    fgi_set(&document, document.root, "passes", json_array());
    describe_resources(&document, graph, &frame);
    describe_passes(&document, graph, &frame);
    for (uint32_t i = 0; i < frame.use_count && !document.failed; i++)
        if (frame.uses[i].usage != FG_NO_USAGE)
            describe_use(&document, &frame.uses[i]);
    for (uint32_t i = 0; i < frame.pass_count && !document.failed; i++)
        describe_default_target(&document, i, frame.passes[i]);
    for (uint32_t i = 0; i < frame.link_count && !document.failed; i++)
        describe_link(&document, &frame.links[i]);
    return document;
}

void fgi_end_document(fgi_document *document)
{
    json_decref(document->root);
    json_decref(document->resources);
    *document = (fgi_document){0};
}

void fgi_add_memory_needs(fgi_document *document, fg_graph *graph)
{
    const fg_device_desc *device = fg_describe_device(fg_graph_device(graph));
    const fg_declared_resource *declared = fg_get_declaration(graph).resources;
    const fg_planned_resource *planned = fg_get_plan(graph)->resources;
    for (size_t i = 0; i < json_array_size(document->resources); i++) {
        fg_object_desc object = {declared[i].shape, planned[i].access, planned[i].queues,
                                 FG_IN_DEVICE_MEMORY};
        fg_memory_needs needs;
        if (planned[i].heap == FG_NONE ||
            device->backend.measure(fg_graph_session(graph, device->api), &object, &needs))
            continue;
        fgi_set(document, json_array_get(document->resources, i), "memory",
                json_pack("{so so si so}", "size", fgi_json_size(needs.size), "alignment",
                          fgi_json_size(needs.alignment), "type", (int)needs.memory_type, "access",
                          fgi_json_bits(fgi_access_words, object.access)));
    }
}

/* A resource or a pass a line, so that people and `diff` can read it. */
static bool write_document(FILE *out, const void *data)
{
    const size_t format = JSON_ENCODE_ANY | JSON_REAL_PRECISION(9);
    const fgi_document *document = data;
    const char *separator = "{";
    const char *key;
    const json_t *value;
    int failed = document->failed;
    json_object_foreach(document->root, key, value)
    {
        fprintf(out, "%s\"%s\": ", separator, key);
        separator = ",\n ";
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ",\n  " : "[\n  ", out);
            failed |= json_dumpf(json_array_get(value, i), out, format);
        }
        if (json_array_size(value))
            fputs("]", out);
        else
            failed |= json_dumpf(value, out, format);
    }
    fputs("}\n", out);
    return !failed;
}

fg_result fgi_save_document(const fgi_document *document, const char *path, fg_error *error)
{
    return fgi_write_file(path, write_document, document, error);
}

fg_result fg_save_graph_file(fg_graph *graph, const char *path, fg_error *error)
{
    if (!graph || !path)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "fg_save_graph_file needs a graph and a path.");
    fgi_document document = fgi_describe_frame(graph, NULL);
    if (fg_get_plan(graph))
        fgi_add_memory_needs(&document, graph);
    fg_result result = fgi_save_document(&document, path, error);
    fgi_end_document(&document);
    return result;
}
