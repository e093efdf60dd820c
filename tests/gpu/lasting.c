/* What lasts from frame to frame: persistent and history resources, and frames in flight. */
#include "suite.h"

#include <framegraph/backend.h>

#include <string.h>

static void frames_in_flight_each_deliver_their_own_readback(void **state)
{
    fg_graph *graph = *state;
    fg_resource sum = fg_create_persistent(graph, "sum", &color_desc);
    probe *seen[20];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        fg_begin(graph, NULL);
        brighten(graph, sum, 1);
        seen[frame] = watch(graph, sum);
        submit(graph);
    }
    assert_ok(graph, fg_finish(graph));
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        assert_int_equal(seen[frame]->calls, 1);
        assert_all(seen[frame], frame + 1);
    }
}

/* The barrier between them is the first command of its frame, which some drivers skip. */
static void a_frame_waits_for_the_draw_that_ended_the_one_before(void **state)
{
    fg_graph *graph = *state;
    probe *seen[40];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        fg_begin(graph, NULL);
        fg_resource first = texture(graph, FG_RGBA8_UNORM), last = texture(graph, FG_RGBA8_UNORM);
        fill(graph, first, rgba(frame));
        seen[frame] = watch(graph, first);
        fg_pass in_the_same_memory = paint(graph, last, BLUE);
        fg_depends_on(in_the_same_memory, seen[frame]->pass);
        fg_keep(in_the_same_memory);
        submit(graph);
    }
    assert_ok(graph, fg_finish(graph));
    for (uint32_t frame = 0; frame < COUNT(seen); frame++)
        assert_all(seen[frame], frame);
}

static void a_built_frame_runs_again(void **state)
{
    fg_graph *graph = *state;
    fg_resource counter = fg_create_history(graph, "counter", &words_desc);
    fg_begin(graph, NULL);
    add(graph, counter, fg_previous(graph, counter), 3);
    probe *seen = watch(graph, counter);
    for (int run = 0; run < 9; run++)
        submit(graph);
    finish(graph);
    assert_int_equal(seen->calls, 10);
    assert_all(seen, 30);
    assert_int_equal(fg_get_stats(graph).compiles, 1);
}

static void a_history_is_not_disturbed_by_a_transient_of_its_shape(void **state)
{
    fg_graph *graph = *state;
    fg_resource history = fg_create_history(graph, "history", &color_desc);
    for (uint32_t frame = 1; frame <= 5; frame++) {
        fg_begin(graph, NULL);
        sample(graph, history, fg_previous(graph, history), 1);
        probe *seen = watch(graph, history);
        fg_resource later = texture(graph, FG_RGBA8_UNORM);
        fg_depends_on(paint(graph, later, BLUE), seen->pass);
        watch(graph, later);
        finish(graph);
        assert_all(seen, frame);
    }
}

static void a_resized_history_is_invalid_once_and_reads_as_zeros(void **state)
{
    const uint32_t sides[] = {8, 8, 16, 16, 8, 8};
    fg_graph *graph = *state;
    fg_resource history = fg_create_history(graph, "history", &color_desc);
    probe *seen[COUNT(sides)];
    for (uint32_t frame = 0; frame < COUNT(sides); frame++) {
        fg_resize(graph, history, &(fg_resource_desc){FG_RGBA8_UNORM, sides[frame], sides[frame]});
        fg_begin(graph, NULL);
        assert_int_equal(fg_is_valid(graph, history), frame % 2);
        sample(graph, history, fg_previous(graph, history), 1);
        seen[frame] = watch(graph, history);
        submit(graph);
    }
    assert_ok(graph, fg_finish(graph));
    for (uint32_t frame = 0; frame < COUNT(sides); frame++) {
        assert_int_equal(seen[frame]->readback.width, sides[frame]);
        assert_all(seen[frame], frame % 2 + 1);
    }
}

static void persistent_contents_survive_idle_frames_and_new_uses(void **state)
{
    fg_graph *graph = *state;
    fg_resource kept = fg_create_persistent(graph, "kept", &color_desc);
    fg_begin(graph, NULL);
    paint(graph, kept, RED);
    submit(graph);
    fg_begin(graph, NULL);
    fg_keep(paint(graph, texture(graph, FG_RGBA8_UNORM), BLUE));
    submit(graph);
    fg_begin(graph, NULL);
    brighten(graph, kept, GREEN);
    submit(graph);
    fg_begin(graph, NULL);
    fg_resource out = texture(graph, FG_RGBA8_UNORM);
    sample(graph, out, kept, 0);
    probe *seen = watch(graph, out);
    finish(graph);
    assert_all(seen, RED + GREEN);
}

static void a_resource_may_be_destroyed_while_its_frame_is_in_flight(void **state)
{
    fg_graph *graph = *state;
    probe *seen[8];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        fg_resource brief = fg_create_persistent(graph, "brief", &color_desc);
        fg_begin(graph, NULL);
        brighten(graph, brief, frame);
        seen[frame] = watch(graph, brief);
        submit(graph);
        fg_destroy_resource(graph, brief);
    }
    fg_destroy_graph(graph);
    *state = NULL;
    for (uint32_t frame = 0; frame < COUNT(seen); frame++)
        assert_all(seen[frame], frame);
}

static void failed_frames_lose_nothing_and_take_no_memory(void **state)
{
    fg_graph *graph = *state;
    fg_resource sum = fg_create_persistent(graph, "sum", &color_desc);
    uint64_t steady = 0;
    /* OpenGL cannot take back the pass that ran before each failure, as its header says. */
    uint32_t last = strcmp(fg_describe_device(gpu_device())->api, "opengl") == 0 ? 103 : 3;
    for (int frame = 0; frame < 102; frame++) {
        bool fails = frame > 0 && frame < 101;
        fg_begin(graph, NULL);
        brighten(graph, sum, 1);
        probe *seen = watch(graph, sum);
        fg_pass second =
            fg_execute(fg_add_pass(graph, "second", FG_RENDER), fails ? do_fail : do_nothing, NULL);
        fg_writes(second, sum, FG_COLOR);
        brighten(graph, sum, 1);
        assert_int_equal(fg_submit(graph), fails ? FG_ERROR_CALLBACK : FG_OK);
        assert_ok(graph, fg_finish(graph));
        steady = frame ? steady : fg_get_stats(graph).device_bytes;
        assert_int_equal(fg_get_stats(graph).device_bytes, steady);
        assert_int_equal(seen->calls, 1);
        if (fails)
            assert_int_equal(seen->readback.result, FG_ERROR_CANCELLED);
        else
            assert_all(seen, frame ? last : 1);
    }
}

static probe *declare_view(fg_graph *graph, uint32_t side, uint32_t color)
{
    fg_begin(graph, NULL);
    fg_resource_desc desc = {.width = side, .height = side};
    fg_resource scene = texture_like(graph, desc), post = texture_like(graph, desc);
    fg_resource out = texture(graph, FG_RGBA8_UNORM);
    paint(graph, scene, color);
    sample(graph, post, scene, GREEN);
    sample(graph, out, post, 0);
    return watch(graph, out);
}

static void memory_returns_to_its_level_after_many_sizes(void **state)
{
    fg_graph *graph = *state;
    declare_view(graph, SIDE, 0);
    finish(graph);
    uint64_t steady = fg_get_stats(graph).device_bytes;
    probe *earlier[8] = {0};
    for (uint32_t frame = 0; frame < 400; frame++) {
        probe **seen = &earlier[frame % COUNT(earlier)];
        if (*seen && (*seen)->calls)
            assert_all(*seen, GREEN + (frame - COUNT(earlier)) % 256);
        *seen = declare_view(graph, frame < 100 ? 400 + frame : SIDE, frame % 256);
        (frame < 100 ? submit : finish)(graph);
    }
    finish(graph);
    assert_in_range(fg_get_stats(graph).device_bytes, 1, steady + steady / 2);
}

static void two_views_that_alternate_settle(void **state)
{
    fg_graph *graph = *state;
    fg_stats warm = {0};
    for (uint32_t frame = 0; frame < 40; frame++) {
        probe *seen = declare_view(graph, frame % 2 ? 64 : 24, frame);
        finish(graph);
        assert_all(seen, GREEN + frame);
        warm = frame > 4 ? warm : fg_get_stats(graph);
        assert_int_equal(fg_get_stats(graph).device_bytes, warm.device_bytes);
        assert_int_equal(fg_get_stats(graph).compiles, warm.compiles);
    }
}

int test_lasting(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(frames_in_flight_each_deliver_their_own_readback),
        KIT_TEST(a_frame_waits_for_the_draw_that_ended_the_one_before),
        KIT_TEST(a_built_frame_runs_again),
        KIT_TEST(a_history_is_not_disturbed_by_a_transient_of_its_shape),
        KIT_TEST(a_resized_history_is_invalid_once_and_reads_as_zeros),
        KIT_TEST(persistent_contents_survive_idle_frames_and_new_uses),
        KIT_TEST(a_resource_may_be_destroyed_while_its_frame_is_in_flight),
        KIT_TEST(failed_frames_lose_nothing_and_take_no_memory),
        KIT_TEST(memory_returns_to_its_level_after_many_sizes),
        KIT_TEST(two_views_that_alternate_settle),
    };
    return GPU_RUN_TESTS(tests);
}
