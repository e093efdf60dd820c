/* Ways to run one frame that must not change its result: options, queues, threads and timing. */
#include "suite.h"
#include "support/pool.h"

#include <framegraph/backend.h>

typedef struct results {
    probe *picture, *numbers;
} results;

/* Raster work and a chain of dispatches, which meet in a texture. */
static results declare_mixed_frame(fg_graph *graph, const uint32_t input[SIDE], uint32_t chunks)
{
    fg_begin(graph, NULL);
    fg_resource buffers[] = {words(graph), words(graph), words(graph)};
    fg_resource scene = texture(graph, FG_RGBA8_UNORM), out = texture(graph, FG_RGBA8_UNORM);
    fg_async(upload(graph, (fg_region){buffers[0]}, input, words_desc.size));
    fg_pass passes[] = {add(graph, buffers[1], buffers[0], 10),
                        add(graph, buffers[2], buffers[1], 100),
                        paint(graph, scene, RED),
                        paint_rect(graph, scene, (fg_rect){0, 0, 4, 4}, BLUE),
                        brighten(graph, scene, GREEN),
                        sample(graph, out, scene, OPAQUE)};
    fg_async(passes[0]);
    fg_async(passes[1]);
    fg_async(passes[4]);
    for (size_t i = 0; chunks && i < COUNT(passes); i++)
        if (i != 3) /* one that stays on this thread, in a physical pass that does not */
            fg_parallel(passes[i], chunks);
    results seen = {watch(graph, out), watch(graph, buffers[2])};
    fg_async(seen.numbers->pass);
    return seen;
}

static void check_mixed_frames(fg_graph *graph, uint32_t chunks)
{
    results seen[5];
    uint32_t input[SIDE];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        for (size_t i = 0; i < SIDE; i++)
            input[i] = frame;
        seen[frame] = declare_mixed_frame(graph, input, chunks);
        submit(graph);
    }
    assert_ok(graph, fg_finish(graph));
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        assert_rect(seen[frame].picture, ((fg_rect){0, 0, 4, 4}), OPAQUE + GREEN + BLUE,
                    OPAQUE + GREEN + RED);
        assert_all(seen[frame].numbers, frame + 110);
    }
}

static void async_passes_use_the_queues_that_the_device_has(void **state)
{
    fg_graph *graph = *state;
    fg_caps caps = fg_describe_device(gpu_device())->caps;
    check_mixed_frames(graph, 0);
    const fg_planned_pass *passes = fg_get_plan(graph)->passes;
    assert_int_equal(passes[0].queue == FG_TRANSFER_QUEUE, caps.transfer_queue);
    assert_int_equal(passes[1].queue == FG_COMPUTE_QUEUE, caps.compute_queue);
}

static void no_option_changes_the_result(void **state)
{
    for (uint32_t bit = 1; bit < FG_PLAIN_RUN; bit *= 2) {
        fg_set_options(*state, &(fg_options){.switches = bit});
        check_mixed_frames(*state, 0);
    }
    for (fg_schedule schedule = FG_BALANCED; schedule <= FG_DECLARED; schedule++) {
        fg_set_options(*state, &(fg_options){schedule, .shuffle = schedule, .poison = true});
        check_mixed_frames(*state, 0);
    }
}

static void threads_give_the_result_of_one(void **state)
{
    fg_jobs jobs = pool_start(3);
    fg_set_jobs(*state, &jobs);
    check_mixed_frames(*state, 1);
    fg_set_options(*state, &(fg_options){.timing = true});
    check_mixed_frames(*state, 1);
    pool_stop(&jobs);
}

static void a_long_chain_goes_to_the_threads_in_stretches(void **state)
{
    enum {
        LINKS = 60
    };
    fg_graph *graph = *state;
    const uint32_t zeros[SIDE] = {0};
    fg_jobs jobs = pool_start(3);
    fg_set_jobs(graph, &jobs);
    fg_begin(graph, NULL);
    fg_resource sum = words(graph), picture = texture(graph, FG_RGBA8_UNORM);
    upload(graph, (fg_region){sum}, zeros, sizeof zeros);
    paint(graph, picture, RED);
    for (uint32_t i = 1; i <= LINKS; i++) {
        fg_resource next = i <= LINKS / 2 ? words(graph) : texture(graph, FG_RGBA8_UNORM);
        fg_resource *last = i <= LINKS / 2 ? &sum : &picture;
        fg_parallel(last == &sum ? add(graph, next, sum, i) : sample(graph, next, picture, 0), 1);
        *last = next;
    }
    fg_set_options(graph, &(fg_options){FG_DECLARED});
    results seen = {watch(graph, picture), watch(graph, sum)};
    finish(graph);
    pool_stop(&jobs);
    assert_all(seen.numbers, LINKS / 2 * (LINKS / 2 + 1) / 2);
    assert_all(seen.picture, RED);
}

/* Halves what is there and adds its own number, so only the right order gives the right sum. */
static void draw_chunk(fg_context *context, void *program)
{
    const float constants[8] = {(float)(16 * fg_chunk(context)) / 255, 0, 0, 0.5F};
    fg_draw(context, &(fg_draw_desc){*(fg_program *)program, .constants = constants,
                                     .constants_size = sizeof constants,
                                     .state.blend = FG_BLEND_PREMULTIPLIED, .count = 3});
}

static void chunks_run_in_order(void **state)
{
    fg_graph *graph = *state;
    fg_program flat = program_of(graph, FLAT);
    fg_jobs jobs = pool_start(3);
    fg_set_jobs(graph, &jobs);
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    fg_resource many = texture_like(graph, (fg_resource_desc){.samples = 4});
    fg_resource depth =
        texture_like(graph, (fg_resource_desc){FG_DEPTH24_PLUS_STENCIL8, .samples = 4});
    fg_pass pass = fg_execute(fg_add_pass(graph, "heavy", FG_RENDER), draw_chunk, &flat);
    fg_renders(pass, &(fg_render_desc){{{many, FG_CLEAR, .resolve = color}}, {depth, FG_CLEAR}});
    fg_parallel(pass, 5);
    probe *seen = watch(graph, color);
    finish(graph);
    pool_stop(&jobs);
    assert_in_range(seen->words[0] & RED, 97, 99); /* 64 + 48 / 2 + 32 / 4 + 16 / 8 */
}

static void every_pass_is_timed_merged_ones_too(void **state)
{
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){.timing = true});
    check_mixed_frames(graph, 0);
    fg_timings timings = fg_get_timings(graph);
    assert_int_equal(timings.frame, 5);
    assert_int_equal(timings.count, 9);
    double total = 0, starts[9] = {0};
    for (uint32_t i = 0; i < timings.count; i++) {
        assert_true(timings.passes[i].gpu_ms >= 0 && timings.passes[i].gpu_ms < 60000);
        total += timings.passes[i].gpu_ms;
        starts[timings.passes[i].pass] = timings.passes[i].gpu_start_ms;
    }
    assert_true(total > 0);
    assert_true(starts[3] < starts[6]); /* the scene, and what samples it */
}

static void poison_shows_a_discard_that_was_not_true(void **state)
{
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){.poison = true});
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    fg_keep(fill(graph, color, rgba(GREEN)));
    draw(graph, (fg_render_desc){{{color, FG_DISCARD}}, .viewport = {0, 0, 1, 1}},
         (work){FLAT, BLUE});
    probe *seen = watch(graph, color);
    finish(graph);
    assert_int_equal(seen->words[0], BLUE);
    assert_int_not_equal(seen->words[1], GREEN);
    assert_int_not_equal(seen->words[1], 0);
}

int test_execution(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(async_passes_use_the_queues_that_the_device_has),
        KIT_TEST(no_option_changes_the_result),
        KIT_TEST(threads_give_the_result_of_one),
        KIT_TEST(a_long_chain_goes_to_the_threads_in_stretches),
        KIT_TEST(chunks_run_in_order),
        KIT_TEST(every_pass_is_timed_merged_ones_too),
        KIT_TEST(poison_shows_a_discard_that_was_not_true),
    };
    return GPU_RUN_TESTS(tests);
}
