/* From a graph file's bytes to its arrays, and a null device that stands in for a captured one. */
#include "inspect/file/reader.h"

#include "base/format.h"

#include <framegraph/null.h>

#include <errno.h>
#include <stdlib.h>

typedef struct loaded_file {
    fg_graph_file file; /* first, so that the two pointers are one */
    fg_allocator allocator;
    char *text;
    const fg_file_resource **measured; /* those with memory needs, sorted by by_object */
    size_t measured_count;
} loaded_file;

static const fg_allocator default_allocator;

/* The order of shapes, then of accesses. */
static int compare_objects(const fg_file_resource *a, const fg_file_resource *b, bool with_access)
{
    const fg_resource_desc *x = &a->desc.resource;
    const fg_resource_desc *y = &b->desc.resource;
    const uint64_t pairs[][2] = {{x->size, y->size},
                                 {x->format, y->format},
                                 {x->width, y->width},
                                 {x->height, y->height},
                                 {FGI_MAX(x->depth, 1), FGI_MAX(y->depth, 1)},
                                 {FGI_MAX(x->layers, 1), FGI_MAX(y->layers, 1)},
                                 {FGI_MAX(x->mips, 1), FGI_MAX(y->mips, 1)},
                                 {FGI_MAX(x->samples, 1), FGI_MAX(y->samples, 1)},
                                 {x->type == FG_TEXTURE_CUBE, y->type == FG_TEXTURE_CUBE},
                                 {a->access, with_access ? b->access : a->access}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

static int by_object(const void *a, const void *b)
{
    return compare_objects(*(const fg_file_resource *const *)a, *(const fg_file_resource *const *)b,
                           true);
}

static int by_shape(const void *a, const void *b)
{
    return compare_objects(*(const fg_file_resource *const *)a, *(const fg_file_resource *const *)b,
                           false);
}

static void index_needs(fgi_reader *reader, loaded_file *loaded)
{
    const fg_graph_file *file = &loaded->file;
    loaded->measured = fgi_read_room(reader, file->resource_count, sizeof(void *));
    if (!loaded->measured)
        return;
    for (uint32_t i = 0; i < file->resource_count; i++)
        if (file->resources[i].needs.size)
            loaded->measured[loaded->measured_count++] = &file->resources[i];
    qsort((void *)loaded->measured, loaded->measured_count, sizeof(void *), by_object);
}

/* An edit or another option may ask for an access that the capture never saw. The same shape with
   another access is then nearer to the truth than the null device's own answer. */
static void measure_as_captured(const fg_object_desc *object, fg_memory_needs *needs, void *user)
{
    const loaded_file *loaded = user;
    fg_file_resource wanted = {.desc.resource = fgi_desc_of(&object->shape),
                               .access = object->access};
    const fg_file_resource *key = &wanted;
    const fg_file_resource *const *found =
        bsearch(&key, loaded->measured, loaded->measured_count, sizeof(void *), by_object);
    if (!found)
        found = bsearch(&key, loaded->measured, loaded->measured_count, sizeof(void *), by_shape);
    if (found && object->residence == FG_IN_DEVICE_MEMORY)
        *needs = (*found)->needs;
}

fg_device *fg_create_file_device(fg_graph_file *file)
{
    const loaded_file *loaded = (const loaded_file *)file;
    return fg_create_null_device(
        &(fg_null_desc){.caps = file->caps,
                        .measure = loaded->measured_count ? measure_as_captured : NULL,
                        .user = file,
                        .allocator = loaded->allocator});
}

/* The parser knows only the line of a duplicate key. Parsed again with that key marked, the fault
   comes up where the reader knows its pass or resource. */
static json_t *parse_marked(const fg_allocator *allocator, const char *text, size_t size,
                            size_t quote)
{
    const size_t mark = sizeof FGI_REPEAT_MARK - 1;
    char *marked = fg_allocate(allocator, size + mark, 1);
    if (!marked)
        return NULL;
    memcpy(marked, text, quote);
    memcpy(marked + quote, FGI_REPEAT_MARK, mark);
    memcpy(marked + quote + mark, text + quote, size - quote);
    json_t *root = json_loadb(marked, size + mark, JSON_DECODE_INT_AS_REAL, NULL);
    fg_free(allocator, marked);
    return root;
}

static json_t *parse(fgi_reader *reader, const char *text, size_t size)
{
    json_error_t fault;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (root)
        return root;
    enum json_error_code code = json_error_code(&fault);
    if (code == json_error_duplicate_key)
        root = parse_marked(reader->allocator, text, size, (size_t)fault.position - 1);
    if (!root)
        fgi_make_error(&reader->error, FG_ERROR_FILE,
                       "%s:%d:%d: %s; a graph file is one JSON object, saved as UTF-8",
                       reader->path, fault.line, fault.column,
                       code == json_error_null_character ? "text cannot hold \\u0000" : fault.text);
    return root;
}

static void read_root(fgi_reader *reader, json_t *root)
{
    static const char *const keys[] = {"version", "resources", "passes",   "name", "device",
                                       "options", "timings",   "pictures", NULL};
    const json_t *version = json_object_get(root, "version");
    if (version && json_number_value(version) != 1)
        fgi_reject(reader, "version must be the number 1, the only one that this library reads");
    fgi_check_keys(reader, root, keys, 3);
    const char *name = fgi_read_text(reader, root, "name");
    reader->file->name = name ? name : "";
    fgi_read_resources(reader, root);
    fgi_read_passes(reader, root);
    fgi_read_capture(reader, root);
}

static fg_graph_file *refuse_size(const char *name, fg_error *error)
{
    fgi_make_error(error, FG_ERROR_LIMIT, "%s: a graph file may have at most %d MiB", name,
                   FG_MAX_FILE_BYTES >> 20);
    return NULL;
}

fg_graph_file *fg_parse_graph_file(const char *name, const void *text, size_t size,
                                   const fg_allocator *allocator, fg_error *error)
{
    if (size > FG_MAX_FILE_BYTES)
        return refuse_size(name, error);
    size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    fgi_reader reader = {.allocator = allocator ? allocator : &default_allocator, .path = name};
    json_t *root = parse(&reader, size ? (const char *)text + mark : "", size - mark);
    loaded_file *loaded = fgi_read_room(&reader, 1, sizeof *loaded);
    if (loaded) {
        loaded->allocator = *reader.allocator;
        loaded->text = reader.text = fgi_read_room(&reader, size, 1);
        reader.file = &loaded->file;
        reader.resources = json_object();
        reader.passes = json_object();
        if (loaded->text)
            read_root(&reader, root);
        index_needs(&reader, loaded);
    }
    json_decref(reader.resources);
    json_decref(reader.passes);
    json_decref(root);
    if (!reader.error.code)
        return reader.file;
    fg_free_graph_file(reader.file);
    if (error)
        *error = reader.error;
    return NULL;
}

/* Reads a file or a pipe to its end, or until it is known to be past the limit. */
static bool read_all(FILE *in, const fg_allocator *allocator, char **text, uint32_t *size)
{
    uint32_t capacity = 0;
    while (*size == capacity && *size < FG_MAX_FILE_BYTES) {
        if (!fg_reserve(allocator, (void *)text, &capacity, FGI_MAX(*size + 1, 1U << 16), 1))
            return false;
        *size += (uint32_t)fread(*text + *size, 1, capacity - *size, in);
    }
    *size += *size == FG_MAX_FILE_BYTES && getc(in) != EOF;
    return true;
}

fg_graph_file *fg_load_graph_file(const char *path, const fg_allocator *allocator, fg_error *error)
{
    allocator = allocator ? allocator : &default_allocator;
    path = path ? path : "";
    FILE *in = fopen(path, "rb");
    char *text = NULL;
    uint32_t size = 0;
    fg_graph_file *file = NULL;
    if (in && !read_all(in, allocator, &text, &size))
        fgi_no_memory(error);
    else if (!in || ferror(in))
        fgi_make_error(error, FG_ERROR_FILE, "%s: cannot read it: %s", path, strerror(errno));
    else
        file = fg_parse_graph_file(path, text, size, allocator, error);
    if (in)
        (void)fclose(in);
    fg_free(allocator, text);
    return file;
}

void fg_free_graph_file(fg_graph_file *file)
{
    if (!file)
        return;
    loaded_file *loaded = (loaded_file *)file;
    fg_allocator allocator = loaded->allocator;
    void *parts[] = {file->resources, file->passes,   file->uses,   file->links,
                     file->timings,   file->pictures, loaded->text, (void *)loaded->measured,
                     loaded};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        fg_free(&allocator, parts[i]);
}
