/* The programs of one graph, above the drivers. */
#ifndef FGI_PROGRAMS_H
#define FGI_PROGRAMS_H

#include "passes/driver.h"

#include <stdatomic.h>

typedef struct fgi_pipeline {
    struct fgi_pipeline *next;
    fgi_pipeline_key key;
    uint64_t handle;
} fgi_pipeline;

typedef struct fgi_program {
    char name[64];
    fgi_interface layout;
    bool full_screen;
    void *native;
    _Atomic(fgi_pipeline *) pipelines; /* only grows, so any thread reads it with no lock */
    struct fgi_program *next_retired;
    uint64_t last_frame; /* that may use it, once it is retired */
} fgi_program;

typedef struct fgi_program_entry {
    fgi_program *program; /* NULL while the entry is free */
    uint32_t generation;
} fgi_program_entry;

typedef struct fg_programs {
    fg_graph *graph;
    const fgi_driver *driver;
    void *self;
    fg_allocator allocator; /* the device's, one thread at a time */
    const fg_allocator *device_allocator;
    atomic_bool allocating;
    FGI_ARRAY(fgi_program_entry) entries;
    uint32_t first_free; /* no entry below it is free */
    fgi_program *retired;
} fg_programs;

/* The program, or NULL with the cause in `error` if the handle is not a live one of this graph. */
fgi_program *fgi_find_program(const fg_graph *graph, fg_program handle, fg_error *error);

/* fg_report, with the words "KIND 'NAME': " ahead of the message. */
void fgi_complain(fg_graph *graph, const char *kind, const char *name, const fg_error *error);

/* Adds what a shader of that stage has to `layout`. */
fg_result fgi_reflect(fg_spirv shader, fg_stage stage, fgi_interface *layout, fg_error *error);

/* Each finds a resource among the pass's uses, and checks that it suits. */
fg_result fgi_find_slot(fg_context *context, const fgi_slot *slot, const fg_bind *bind,
                        fgi_bound *bound, fg_error *error);
fg_result fgi_find_words(fg_context *context, fg_buffer_offset place, fg_usage usage,
                         uint64_t needed, fgi_bound *bound, fg_error *error);

/* How a shader sees the format: FG_FLOAT, FG_UINT or FG_SINT. */
static inline fg_number_kind fgi_shader_number(fg_format format)
{
    fg_number_kind number = fg_describe_format(format)->number;
    return number == FG_UINT || number == FG_SINT ? number : FG_FLOAT;
}

#endif
