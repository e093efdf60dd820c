/* What every part of the inspection library needs: errors, and files that appear whole. */
#ifndef FGI_INSPECT_COMMON_H
#define FGI_INSPECT_COMMON_H

#include "base/error.h"

#include <framegraph/inspect.h>

#include <stdio.h>

fg_result fgi_no_memory(fg_error *error);

static inline const fg_allocator *fgi_allocator_of(const fg_graph *graph)
{
    return &fg_describe_device(fg_graph_device(graph))->allocator;
}

static inline uint8_t fgi_aspects_of(const fg_shape *shape)
{
    const fg_format_info *format = fg_describe_format((fg_format)shape->format);
    return format ? format->aspects : FG_COLOR_ASPECT;
}

const fg_graph_file *fgi_file_of(const fg_file_frame *frame);

/* Writes a file's contents. False means that memory ran out; the stream is checked afterwards. */
typedef bool fgi_writer(FILE *out, const void *data);

/* Writes beside `path` and then renames, so that a failure spoils nothing. */
fg_result fgi_write_file(const char *path, fgi_writer *writer, const void *data, fg_error *error);

#endif
