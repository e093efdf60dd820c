#define _XOPEN_SOURCE 700

#include "fixture.h"

#include <ftw.h>
#include <unistd.h>

static char scratch[] = "scratch-XXXXXX";

static char *requote(const char *text)
{
    char *copy = strdup(text);
    assert_non_null(copy);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

fg_graph_file *parse(const char *json, const fg_allocator *allocator, fg_error *error)
{
    char *text = requote(json);
    fg_graph_file *file = fg_parse_graph_file("test.json", text, strlen(text), allocator, error);
    free(text);
    return file;
}

static fg_graph_file *insist(fg_graph_file *file, const fg_error *error)
{
    if (!file)
        fail_msg("%s", error->message);
    assert_non_null(file);
    return file;
}

fg_graph_file *parse_well(const char *json)
{
    fg_error error;
    return insist(parse(json, NULL, &error), &error);
}

fg_graph_file *load_well(const char *path)
{
    fg_error error;
    return insist(fg_load_graph_file(path, NULL, &error), &error);
}

planned_file plan_file(fg_graph_file *file)
{
    planned_file self = {.file = file, .device = fg_create_file_device(file)};
    self.graph = fg_create_graph(self.device, NULL);
    self.frame = fg_create_file_frame(self.graph, file);
    fg_set_options(self.graph, &file->options);
    fg_declare_file_frame(self.frame);
    if (fg_build(self.graph))
        fail_msg("%s", fg_last_error(self.graph)->message);
    self.plan = fg_get_plan(self.graph);
    return self;
}

void close_file(planned_file *self)
{
    fg_destroy_file_frame(self->frame);
    fg_destroy_graph(self->graph);
    fg_destroy_device(self->device);
    fg_free_graph_file(self->file);
}

uint32_t pass_named(fg_graph *graph, const char *name)
{
    for (uint32_t i = 0; i < fg_get_declaration(graph).pass_count; i++)
        if (!strcmp(fg_pass_at(graph, i).name, name))
            return i;
    fail_msg("no pass is named %s", name);
    return 0;
}

uint32_t resource_named(fg_graph *graph, const char *name)
{
    fg_declaration frame = fg_get_declaration(graph);
    for (uint32_t i = 0; i < frame.resource_count; i++)
        if (frame.resources[i].origin && !strcmp(fg_resource_at(graph, i).name, name))
            return i;
    fail_msg("no resource is named %s", name);
    return 0;
}

void assert_says(const char *text, const char *part)
{
    char *wanted = requote(part);
    bool found = text && strstr(text, wanted);
    free(wanted);
    if (!found)
        fail_msg("expected <%s> in <%.2000s>", part, text ? text : "nothing");
}

int enter_scratch(void **state)
{
    (void)state;
    return !mkdtemp(scratch) || chdir(scratch);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

int leave_scratch(void **state)
{
    (void)state;
    return chdir("..") || nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

char *read_file(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status))
        return NULL;
    FILE *in = fopen(path, "rb");
    char *bytes = calloc((size_t)status.st_size + 1, 1);
    assert_true(in && bytes);
    assert_int_equal(fread(bytes, 1, (size_t)status.st_size, in), status.st_size);
    assert_int_equal(fclose(in), 0);
    if (size)
        *size = (size_t)status.st_size;
    return bytes;
}

static void *allocate(size_t size, void *user)
{
    rationed *state = user;
    if (--state->countdown == 0)
        return NULL;
    state->outstanding++;
    return malloc(size);
}

static void release(void *memory, void *user)
{
    ((rationed *)user)->outstanding--;
    free(memory);
}

fg_allocator ration(rationed *state)
{
    return (fg_allocator){allocate, release, state};
}

void count_call(fg_context *context, void *counter)
{
    (void)context;
    ++*(int *)counter;
}
