/* Any bytes as a graph file: refused with a message, or planned, checked and run. */
#include "harness.h"

#include <framegraph/inspect.h>

static void run_file(const fg_graph_file *file, bool retained)
{
    fg_device *device = fg_create_null_device(
        &(fg_null_desc){file->caps, .allocator = modest_allocator, .logger = {judge_error, NULL}});
    fg_graph *graph = fg_create_graph(device, NULL);
    if (graph) {
        fg_enable_plan_checks(graph);
        fg_set_options(graph, &file->options);
        fg_file_frame *frame = retained ? fg_create_retained_file_frame(graph, file)
                                        : fg_create_file_frame(graph, file);
        for (int i = 0; frame && i < 2; i++) {
            fg_declare_file_frame(frame);
            fg_submit(graph);
        }
        fg_destroy_file_frame(frame);
    }
    fg_destroy_graph(graph);
    fg_destroy_device(device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fg_error error = {0};
    fg_graph_file *file = fg_parse_graph_file("input", data, size, &modest_allocator, &error);
    if (!file) {
        judge_error(&error, NULL);
        return 0;
    }
    run_file(file, false);
    run_file(file, true);
    fg_free_graph_file(file);
    return 0;
}
