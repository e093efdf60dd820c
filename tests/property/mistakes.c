/* One mistake added to a random frame gives its own error, and the next frame is right. */
#include "support/random_graph.h"
#include "support/test.h"

#include <framegraph/check.h>

#include <string.h>

enum {
    GRAPHS_A_MISTAKE = 100
};

/* Each spoils the pass "culprit", which runs after some pass of the frame. */
typedef struct setting {
    fg_graph *graph;
    fg_pass culprit, other;
    fg_resource texture; /* a new transient with two mips */
    fg_resource stale;
} setting;

static void nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

static fg_pass add_writer(const setting *s)
{
    fg_pass pass = fg_execute(fg_add_pass(s->graph, "writer", FG_TRANSFER), nothing, NULL);
    fg_writes(pass, s->texture, FG_COPY);
    return pass;
}

static void make_a_cycle(const setting *s)
{
    fg_depends_on(s->other, s->culprit);
}

static void read_the_unwritten(const setting *s)
{
    fg_reads(s->culprit, s->texture, FG_SAMPLED);
}

static void read_before_two_writers(const setting *s)
{
    read_the_unwritten(s);
    add_writer(s);
    add_writer(s);
}

static void release_the_unused(const setting *s)
{
    fg_releases(s->culprit, s->texture);
}

static void use_after_release(const setting *s)
{
    fg_writes(s->culprit, s->texture, FG_COLOR);
    release_the_unused(s);
    add_writer(s);
}

static void sample_the_target(const setting *s)
{
    fg_writes(s->culprit, s->texture, FG_COLOR);
    read_the_unwritten(s);
}

static void mix_sizes(const setting *s)
{
    fg_renders(s->culprit,
               &(fg_render_desc){.colors = {{.resource = s->texture}, {s->texture, .mip = 1}}});
}

static void draw_from_a_texture(const setting *s)
{
    fg_reads(s->culprit, fg_backbuffer(s->graph), FG_VERTEX);
}

static void execute_twice(const setting *s)
{
    fg_execute(s->culprit, nothing, NULL);
}

static void keep_a_handle(const setting *s)
{
    fg_writes(s->culprit, s->stale, FG_COLOR);
}

static const struct mistake {
    void (*make)(const setting *s);
    fg_result result;
} mistakes[] = {
    {make_a_cycle, FG_ERROR_CYCLE},
    {read_the_unwritten, FG_ERROR_NEVER_WRITTEN},
    {read_before_two_writers, FG_ERROR_NEVER_WRITTEN},
    {release_the_unused, FG_ERROR_RELEASE},
    {use_after_release, FG_ERROR_RELEASE},
    {sample_the_target, FG_ERROR_CONFLICT},
    {mix_sizes, FG_ERROR_ATTACHMENTS},
    {draw_from_a_texture, FG_ERROR_USAGE},
    {execute_twice, FG_ERROR_EXECUTE},
    {keep_a_handle, FG_ERROR_STALE_HANDLE},
};

static void try_mistake(const struct mistake *mistake, uint64_t seed)
{
    const fg_resource_desc desc = {.format = FG_RGBA8_UNORM, .mips = 2};
    random_graph graph;
    random_generate(&graph, seed, RANDOM_ALL & ~RANDOM_DEVICES);
    fg_device *device = fg_create_null_device(NULL);
    random_scene scene = {.graph = fg_create_graph(device, NULL)};
    setting s = {.graph = scene.graph};
    fg_enable_plan_checks(s.graph);
    random_declare(&scene, &graph);
    s.stale = fg_create_transient(s.graph, "stale", &desc);
    assert_int_equal(fg_submit(s.graph), FG_OK);

    random_declare(&scene, &graph);
    s.texture = fg_create_transient(s.graph, "texture", &desc);
    s.other = fg_pass_at(s.graph, random_below(&seed, scene.added)).handle;
    s.culprit = fg_execute(fg_add_pass(s.graph, "culprit", FG_RENDER), nothing, NULL);
    fg_depends_on(s.culprit, s.other);
    mistake->make(&s);
    assert_int_equal(fg_submit(s.graph), mistake->result);
    assert_non_null(strstr(fg_last_error(s.graph)->message, "culprit"));

    random_declare(&scene, &graph);
    assert_int_equal(fg_submit(s.graph), FG_OK);
    fg_destroy_graph(s.graph);
    fg_destroy_device(device);
}

static void each_mistake_has_its_error(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < GRAPHS_A_MISTAKE * COUNT(mistakes); seed++)
        try_mistake(&mistakes[seed % COUNT(mistakes)], seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_mistake_has_its_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
