/* Making and destroying programs. */
#include "passes/programs.h"

#include "triangle.vert.h"

#include <stdio.h>

static const char addon_key = 0;

/* On the null device a program is checked, and then draws nothing. */
static const fgi_driver null_driver = {.api = "null"};

static const fgi_driver *const drivers[] = {
#ifdef FGI_HAS_VULKAN
    &fgi_vulkan_driver,
#endif
#ifdef FGI_HAS_OPENGL
    &fgi_opengl_driver,
#endif
    &null_driver, NULL};

void fgi_complain(fg_graph *graph, const char *kind, const char *name, const fg_error *error)
{
    fg_error named;
    fgi_make_error(&named, error->code, "%s \"%.200s\": %s", kind, name, error->message);
    fg_report(graph, named.code, named.message);
}

/* Jobs allocate only while the caches warm up, so a spin lock serves. */
static void lock(fg_programs *programs)
{
    while (atomic_exchange(&programs->allocating, true))
        continue;
}

static void *allocate_locked(size_t size, void *user)
{
    fg_programs *programs = user;
    lock(programs);
    void *memory = fg_allocate(programs->device_allocator, 1, size);
    atomic_store(&programs->allocating, false);
    return memory;
}

static void release_locked(void *memory, void *user)
{
    fg_programs *programs = user;
    lock(programs);
    fg_free(programs->device_allocator, memory);
    atomic_store(&programs->allocating, false);
}

static void free_program(fg_programs *programs, fgi_program *program)
{
    for (fgi_pipeline *pipeline = program->pipelines, *next; pipeline; pipeline = next) {
        next = pipeline->next;
        programs->driver->destroy_pipeline(programs->self, pipeline->handle);
        fg_free(&programs->allocator, pipeline);
    }
    if (programs->driver->destroy_program)
        programs->driver->destroy_program(programs->self, program->native);
    fg_free(&programs->allocator, program);
}

static void free_retired(fg_programs *programs, uint64_t finished)
{
    /* The newest comes first, so all that follows a finished one has finished too. */
    fgi_program **link = &programs->retired;
    while (*link && (*link)->last_frame > finished)
        link = &(*link)->next_retired;
    while (*link) {
        fgi_program *program = *link;
        *link = program->next_retired;
        free_program(programs, program);
    }
}

static void close_programs(void *state)
{
    fg_programs *programs = state;
    free_retired(programs, UINT64_MAX);
    for (uint32_t i = 0; i < programs->entries.count; i++)
        if (programs->entries.items[i].program)
            free_program(programs, programs->entries.items[i].program);
    if (programs->driver->close)
        programs->driver->close(programs->self);
    fg_free(&programs->allocator, programs->entries.items);
    fg_free(programs->device_allocator, programs);
}

static fg_result out_of_memory(fg_error *error)
{
    return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
}

static fg_programs *open_programs(fg_graph *graph, fg_error *error)
{
    const fg_device_desc *device = fg_describe_device(fg_graph_device(graph));
    const fgi_driver *const *driver = drivers;
    while (*driver && strcmp((*driver)->api, device->api) != 0)
        driver++;
    if (!*driver) {
        fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                       "this build runs no programs on \"%.200s\" devices", device->api);
        return NULL;
    }
    fg_programs *programs = fg_allocate(&device->allocator, 1, sizeof *programs);
    if (!programs) {
        out_of_memory(error);
        return NULL;
    }
    programs->graph = graph;
    programs->driver = *driver;
    programs->device_allocator = &device->allocator;
    programs->allocator = (fg_allocator){allocate_locked, release_locked, programs};
    if ((*driver)->open && (*driver)->open(graph, &programs->allocator, &programs->self, error)) {
        fg_free(&device->allocator, programs);
        return NULL;
    }
    if (!fg_set_addon(graph, &addon_key, programs, close_programs)) {
        close_programs(programs);
        out_of_memory(error);
        return NULL;
    }
    return programs;
}

static fg_result reflect_program(const fg_program_desc *desc, fgi_interface *layout,
                                 fg_error *error)
{
    layout->compute = desc->compute.words != NULL;
    if (layout->compute == (desc->vertex.words != NULL))
        return fgi_make_error(
            error, FG_ERROR_ARGUMENT,
            "give either a compute shader, or a vertex or fragment shader or both");
    if (layout->compute)
        return fgi_reflect(desc->compute, FG_COMPUTE_STAGE, layout, error);
    if (fgi_reflect(desc->vertex, FG_VERTEX_STAGE, layout, error) ||
        (desc->fragment.words && fgi_reflect(desc->fragment, FG_FRAGMENT_STAGE, layout, error)))
        return error->code;
    layout->per_instance = desc->per_instance;
    layout->vertex_stride = desc->vertex_stride ? desc->vertex_stride : layout->vertex_size;
    if (layout->vertex_stride < layout->vertex_size || layout->vertex_stride % 4 ||
        layout->vertex_stride > 2048)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "vertex_stride is %u; make it a multiple of 4 from %u, the size of "
                              "the shader's inputs, to 2048",
                              layout->vertex_stride, layout->vertex_size);
    return FG_OK;
}

static fgi_program_entry *free_entry(fg_programs *programs)
{
    while (programs->first_free < programs->entries.count &&
           programs->entries.items[programs->first_free].program)
        programs->first_free++;
    if (!FGI_RESERVE(&programs->allocator, programs->entries, programs->first_free + 1))
        return NULL;
    programs->entries.count = FGI_MAX(programs->entries.count, programs->first_free + 1);
    return &programs->entries.items[programs->first_free];
}

static fg_program add_program(fg_programs *programs, fg_program_desc desc, fg_error *error)
{
    fgi_program_entry *entry = free_entry(programs);
    fgi_program *program = entry ? fg_allocate(&programs->allocator, 1, sizeof *program) : NULL;
    if (!program) {
        out_of_memory(error);
        return (fg_program){0};
    }
    snprintf(program->name, sizeof program->name, "%s", desc.name);
    program->full_screen = desc.fragment.words && !desc.vertex.words;
    if (program->full_screen)
        desc.vertex = triangle_vert;
    const fgi_driver *driver = programs->driver;
    if (reflect_program(&desc, &program->layout, error) ||
        (driver->create_program && driver->create_program(programs->self, &desc, &program->layout,
                                                          &program->native, error))) {
        fg_free(&programs->allocator, program);
        return (fg_program){0};
    }
    entry->program = program;
    return (fg_program){programs, (uint64_t)++entry->generation << 32 | programs->first_free};
}

fg_program fg_create_program(fg_graph *graph, const fg_program_desc *desc)
{
    fg_program handle = {0};
    if (!graph)
        return handle;
    fg_program_desc named = desc ? *desc : (fg_program_desc){0};
    if (!named.name)
        named.name = "unnamed";
    fg_error error;
    fg_programs *programs = fg_get_addon(graph, &addon_key);
    if (!programs)
        programs = open_programs(graph, &error);
    if (programs) {
        free_retired(programs, fg_finished_frame(graph));
        handle = add_program(programs, named, &error);
    }
    if (!handle.owner)
        fgi_complain(graph, "program", named.name, &error);
    return handle;
}

fgi_program *fgi_find_program(const fg_graph *graph, fg_program handle, fg_error *error)
{
    const fg_programs *programs = fg_get_addon(graph, &addon_key);
    uint32_t index = (uint32_t)handle.id;
    if (programs && handle.owner == programs && index < programs->entries.count) {
        const fgi_program_entry *entry = &programs->entries.items[index];
        if (entry->program && entry->generation == handle.id >> 32)
            return entry->program;
    }
    fgi_make_error(error, FG_ERROR_STALE_HANDLE,
                   "its program %s; give one from fg_create_program on this graph",
                   handle.owner ? "was destroyed, or is another graph's" : "is none");
    return NULL;
}

void fg_destroy_program(fg_program program)
{
    fg_programs *programs = program.owner;
    if (!programs)
        return;
    fg_error error;
    fgi_program *found = fgi_find_program(programs->graph, program, &error);
    if (!found) {
        fg_report(programs->graph, error.code,
                  "fg_destroy_program: the program was already destroyed; destroy it once");
        return;
    }
    uint32_t index = (uint32_t)program.id;
    programs->entries.items[index].program = NULL;
    programs->first_free = FGI_MIN(programs->first_free, index);
    found->last_frame = fg_recording_frame(programs->graph);
    found->next_retired = programs->retired;
    programs->retired = found;
    free_retired(programs, fg_finished_frame(programs->graph));
}
