/* The host memory of a camera with every effect: none in a steady frame, and none that is lost. */
#include "support/gpu.h"
#include "support/test.h"

#include "mirror.frag.h"
#include "tally.comp.h"

#include <framegraph/backend.h>
#include <framegraph/null.h>
#include <framegraph/passes.h>
#include <framegraph/vulkan.h>

typedef struct ledger {
    size_t allocations, live;
    size_t failing; /* the number of the allocation that fails, from 1 */
} ledger;

static void *allocate(size_t size, void *user)
{
    ledger *books = user;
    if (++books->allocations == books->failing)
        return NULL;
    books->live++;
    return malloc(size);
}

static void release(void *memory, void *user)
{
    ((ledger *)user)->live--;
    free(memory);
}

static fg_resource retained(fg_graph *graph, fg_format format)
{
    return fg_create_retained(graph, "target", &(fg_resource_desc){format, 16, 16});
}

static fg_camera new_camera(fg_graph *graph)
{
    static const fg_view view = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                 {[0] = 1, [5] = 1, [11] = -1, [14] = 0.1F}};
    static const uint32_t constants[] = {0, 1};
    fg_camera_desc desc = {.renders = {.colors = {{retained(graph, FG_RGBA16_FLOAT), FG_CLEAR}},
                                       .depth = {retained(graph, FG_DEPTH32_FLOAT), FG_CLEAR}}};
    fg_camera camera = fg_create_camera(graph, &desc, NULL);
    fg_resource screen =
        fg_create_persistent(graph, "screen", &(fg_resource_desc){FG_RGBA8_UNORM, 16, 16});
    fg_pass compose = fg_create_compose_pass(graph, NULL, &(fg_compose_desc){.target = screen});
    fg_dispatch_desc tally = {
        .bindings[3] = {fg_create_retained(graph, "tally", &(fg_resource_desc){.size = 4})},
        .constants = constants,
        .constants_size = sizeof constants,
        .groups = {1}};
    fg_pass passes[] = {
        fg_create_compute_pass(graph, NULL, &(fg_compute_pass_desc){tally_comp, &tally, 1}),
        fg_create_ssao(graph, NULL, &(fg_ssao_desc){.view = &view}),
        fg_create_taa(graph, NULL, &(fg_taa_desc){.view = &view}),
        fg_create_effect(graph, NULL, &(fg_effect_desc){mirror_frag}),
        fg_create_bloom(graph, NULL, NULL),
        fg_create_auto_exposure(graph, NULL, NULL),
        fg_create_tone_map(graph, NULL, NULL)};
    for (size_t i = 0; i < COUNT(passes); i++)
        fg_append(compose, FG_BEFORE_PASSES, passes[i]);
    fg_camera_append(camera, FG_AFTER_PASSES, compose);
    return camera;
}

static void refuse(fg_context *context, void *user)
{
    (void)user;
    fg_fail(context, "on purpose");
}

/* Waiting for each makes the number of frames in flight the same in every run. */
static fg_result run_frame(fg_graph *graph, bool fails)
{
    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    if (fails)
        fg_on_before(fg_execute(fg_add_pass(graph, "last", FG_PLAIN), refuse, NULL), refuse, NULL);
    fg_result result = fg_submit(graph);
    return result ? result : fg_finish(graph);
}

static void steady_and_failing_frames_allocate_nothing(void **state)
{
    (void)state;
    ledger books = {0};
    fg_vk_open_desc desc = {.validation = gpu_report,
                            .settings.allocator = {allocate, release, &books}};
    fg_device *device = fg_vk_open(&desc, NULL);
    assert_non_null(device);
    fg_graph *graph = fg_create_graph(device, NULL);
    new_camera(graph);
    size_t warm = 0;
    for (int frame = 0; frame < 36; frame++) {
        bool fails = frame % 12 >= 7 || frame > 24;
        if (frame == 12)
            warm = books.allocations;
        assert_int_equal(run_frame(graph, fails), fails ? FG_ERROR_CALLBACK : FG_OK);
    }
    assert_int_equal(books.allocations, warm);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    assert_int_equal(books.live, 0);
    assert_int_equal(gpu_take_messages(), 0);
}

static fg_graph *open_null(ledger *books)
{
    fg_device *device =
        fg_create_null_device(&(fg_null_desc){.allocator = {allocate, release, books}});
    return fg_create_graph(device, NULL);
}

static void close_null(fg_graph *graph, const ledger *books)
{
    fg_device *device = fg_graph_device(graph);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    assert_int_equal(books->live, 0);
}

static void passes_that_come_and_go_leave_nothing_behind(void **state)
{
    (void)state;
    ledger books = {0};
    fg_graph *graph = open_null(&books);
    fg_camera camera = new_camera(graph);
    size_t warm = 0;
    for (int round = 0; round < 24; round++) {
        fg_pass effect = fg_create_effect(graph, NULL, &(fg_effect_desc){mirror_frag});
        fg_camera_append(camera, FG_AFTER_PASSES, effect);
        assert_int_equal(run_frame(graph, false), FG_OK);
        fg_camera_remove(camera, FG_AFTER_PASSES, effect);
        fg_destroy_frame_pass(effect);
        if (round == 8)
            warm = books.live;
    }
    assert_int_equal(books.live, warm);
    close_null(graph, &books);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    size_t failures = 0;
    for (bool reached = true; reached; failures++) {
        ledger books = {0};
        fg_graph *graph = open_null(&books);
        books.failing = books.allocations + failures + 1;
        new_camera(graph);
        fg_result result = run_frame(graph, false);
        reached = books.allocations >= books.failing;
        assert_true(result == FG_OK || (reached && result == FG_ERROR_HOST_MEMORY));
        close_null(graph, &books);
    }
    assert_true(failures > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_and_failing_frames_allocate_nothing),
        cmocka_unit_test(passes_that_come_and_go_leave_nothing_behind),
        cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
