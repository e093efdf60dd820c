/* Graph files from text, and a folder for what the tests write. In JSON here, ' stands for ". */
#ifndef TESTS_INSPECT_FIXTURE_H
#define TESTS_INSPECT_FIXTURE_H

#include "support/test.h"

#include <framegraph/inspect.h>
#include <framegraph/null.h>

#include <stdio.h>
#include <string.h>

#define FRAME(resources, passes) "{'version':1,'resources':[" resources "],'passes':[" passes "]}"
#define TEXTURE(name, more)                                                                        \
    "{'name':'" name "','type':'texture','format':'rgba8unorm','width':64,'height':64" more "}"
#define SCREEN TEXTURE("screen", ",'imported':true")

/* A graph file, built on its own device. */
typedef struct planned_file {
    fg_graph_file *file;
    fg_device *device;
    fg_graph *graph;
    fg_file_frame *frame;
    const fg_plan *plan;
} planned_file;

fg_graph_file *parse(const char *json, const fg_allocator *allocator, fg_error *error);

/* These fail the test unless the file loads, and plans. plan_file takes the file over. */
fg_graph_file *parse_well(const char *json);
fg_graph_file *load_well(const char *path);
planned_file plan_file(fg_graph_file *file);
void close_file(planned_file *self);

uint32_t pass_named(fg_graph *graph, const char *name);
uint32_t resource_named(fg_graph *graph, const char *name);

/* `part` may have ' for ". */
void assert_says(const char *text, const char *part);

/* cmocka group fixtures, which run the tests in a new, empty folder. */
int enter_scratch(void **state);
int leave_scratch(void **state);

/* A file's bytes and a zero, to free; NULL if there is no such file. `size` is optional. */
char *read_file(const char *path, size_t *size);

/* Counts what is outstanding, and fails the allocation that brings `countdown` to zero. */
typedef struct rationed {
    long countdown, outstanding;
} rationed;

fg_allocator ration(rationed *state);

void count_call(fg_context *context, void *counter);

#endif
