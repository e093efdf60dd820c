/* Frames that other frame graphs got wrong. Those about lasting resources are in lasting.c. */
#include "suite.h"

static const fg_rect left = {0, 0, SIDE / 2, SIDE}, right = {SIDE / 2, 0, SIDE / 2, SIDE};

static void two_writes_in_one_layout_are_ordered(void **state)
{
    const uint32_t one = 1, two = 2;
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){.switches = FG_NO_MERGING});
    fg_begin(graph, NULL);
    fg_resource drawn = texture(graph, FG_RGBA8_UNORM), stored = texture(graph, FG_RGBA8_UNORM);
    fg_region copied = {words(graph), .size = sizeof one};
    paint(graph, drawn, RED);
    paint_rect(graph, drawn, left, GREEN);
    brighten(graph, stored, RED);
    brighten(graph, stored, GREEN);
    upload(graph, copied, &one, sizeof one);
    upload(graph, copied, &two, sizeof two);
    probe *seen[] = {watch(graph, drawn), watch(graph, stored), watch_region(graph, copied)};
    finish(graph);
    assert_rect(seen[0], left, GREEN, RED);
    assert_all(seen[1], RED + GREEN);
    assert_all(seen[2], 2);
}

static void multisampled_depth_goes_to_compute_and_back(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource depth = texture_like(graph, (fg_resource_desc){FG_DEPTH32_FLOAT, .samples = 4});
    fg_resource between = words(graph), resolved = texture(graph, FG_DEPTH32_FLOAT);
    paint_depth(graph, (fg_target){depth, FG_CLEAR}, 0.5F);
    dispatch(graph, (work){SAMPLES, .bindings = {{depth}, {between}}});
    paint_depth(graph, (fg_target){depth, .resolve = resolved}, 0.25F);
    probe *sampled = watch(graph, between), *last = watch(graph, resolved);
    finish(graph);
    assert_all(sampled, float_bits(0.5F));
    assert_all(last, float_bits(0.25F));
}

static void both_rectangles_of_an_atlas_survive(void **state)
{
    fg_graph *graph = *state;
    fg_resource atlas = fg_create_persistent(graph, "atlas", &color_desc);
    fg_begin(graph, NULL);
    fg_resource before = texture(graph, FG_RGBA8_UNORM), after = texture(graph, FG_RGBA8_UNORM);
    sample(graph, before, atlas, 0);
    paint_rect(graph, atlas, left, RED);
    paint_rect(graph, atlas, right, GREEN);
    sample(graph, after, atlas, 0);
    probe *seen[] = {watch(graph, before), watch(graph, after)};
    finish(graph);
    assert_all(seen[0], 0);
    assert_rect(seen[1], left, RED, GREEN);
}

/* Draws sampled depth where the depth test passes. */
static probe *test_and_sample(fg_graph *graph, fg_resource depth, fg_load stencil,
                              fg_draw_state state)
{
    fg_resource out = texture(graph, FG_R8_UNORM);
    state.depth_test = FG_LESS;
    draw(graph, (fg_render_desc){{{out}}, {depth, FG_READ_ONLY}, stencil},
         (work){SAMPLE, .state = state, .bindings = {{depth}}});
    return watch(graph, out);
}

static void depth_is_tested_and_sampled_at_once_then_sampled(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource depth = texture(graph, FG_DEPTH32_FLOAT), out = texture(graph, FG_R8_UNORM);
    paint_depth(graph, (fg_target){depth, FG_CLEAR}, 0.2F);
    probe *during = test_and_sample(graph, depth, FG_KEEP, (fg_draw_state){0});
    sample(graph, out, depth, 0);
    probe *after = watch(graph, out);
    finish(graph);
    assert_all(during, 0x33333333);
    assert_all(after, 0x33333333);
}

static void one_pass_reads_depth_and_writes_stencil(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource both = texture(graph, FG_DEPTH24_PLUS_STENCIL8);
    paint_depth(graph, (fg_target){both, FG_CLEAR}, 0.2F);
    probe *depth =
        test_and_sample(graph, both, FG_KEEP, (fg_draw_state){.stencil_op = FG_STENCIL_INCREMENT});
    probe *stencil = watch_region(graph, (fg_region){both, .aspect = FG_STENCIL_ASPECT});
    finish(graph);
    assert_all(depth, 0x33333333);
    assert_all(stencil, 0x01010101);
}

static void shared_memory_is_safe_across_frames_and_transfer_clears(void **state)
{
    fg_graph *graph = *state;
    probe *seen[6][2];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        fg_begin(graph, NULL);
        fg_resource x = texture(graph, FG_RGBA8_UNORM), y = texture(graph, FG_RGBA8_UNORM);
        paint(graph, x, RED + (frame << 8));
        seen[frame][0] = watch(graph, x);
        fg_depends_on(fill(graph, y, rgba(BLUE + frame)), seen[frame][0]->pass);
        seen[frame][1] = watch(graph, y);
        submit(graph);
    }
    fg_plan_stats stats = fg_get_plan(graph)->stats;
    assert_int_equal(2 * stats.transient_bytes, stats.unaliased_bytes);
    assert_ok(graph, fg_finish(graph));
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        assert_all(seen[frame][0], RED + (frame << 8));
        assert_all(seen[frame][1], BLUE + frame);
    }
}

static void a_target_outlasts_an_unrelated_pass(void **state)
{
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){FG_DECLARED});
    fg_begin(graph, NULL);
    fg_resource out = texture(graph, FG_RGBA8_UNORM);
    only_clear(graph, (fg_render_desc){{{out, FG_CLEAR, rgba(RED)}}});
    fg_keep(paint(graph, texture(graph, FG_RGBA8_UNORM), BLUE));
    paint_rect(graph, out, left, GREEN);
    probe *seen = watch(graph, out);
    finish(graph);
    assert_rect(seen, left, GREEN, RED);
}

static void passes_that_merged_once_are_right_alone(void **state)
{
    fg_graph *graph = *state;
    fg_resource out = fg_create_persistent(graph, "out", &color_desc);
    fg_pass both[2];
    for (size_t i = 0; i < 2; i++) {
        both[i] = fg_create_frame_pass(
            graph, &(fg_frame_pass_desc){"half", FG_RENDER, .execute = do_nothing});
        fg_renders(both[i], &(fg_render_desc){{{out, FG_CLEAR_VIEWPORT, rgba(i ? GREEN : RED)}},
                                              .viewport = i ? right : left});
    }
    for (uint32_t enabled = 3; enabled; enabled--) {
        fg_begin(graph, NULL);
        fill(graph, out, rgba(0));
        for (uint32_t i = 0; i < 2; i++) {
            fg_set_enabled(both[i], enabled >> i & 1);
            fg_add_frame_pass(both[i]);
        }
        probe *seen = watch(graph, out);
        finish(graph);
        assert_rect(seen, left, enabled & 1 ? RED : 0, enabled & 2 ? GREEN : 0);
    }
    fg_set_enabled(both[1], true);
    assert_ok(graph, fg_render_alone(both[1], NULL));
    fg_begin(graph, NULL);
    probe *seen = watch(graph, out);
    finish(graph);
    assert_rect(seen, left, RED, GREEN);
}

static void three_stripes_survive_the_post_passes_between_them(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource many = texture_like(graph, (fg_resource_desc){.samples = 4});
    fg_resource resolved = texture(graph, FG_RGBA8_UNORM), post = texture(graph, FG_RGBA8_UNORM);
    for (int32_t i = 0; i < 3; i++) {
        draw(graph,
             (fg_render_desc){{{many, .resolve = resolved}}, .viewport = {4 * i, 0, 4, SIDE}},
             (work){FLAT, RED << 8 * i});
        fg_keep(sample(graph, post, resolved, 0));
    }
    probe *seen = watch(graph, post);
    finish(graph);
    for (uint32_t i = 0; i < TEXELS; i++)
        assert_int_equal(seen->words[i], RED << 8 * (i % SIDE / 4) & ~OPAQUE);
}

static void the_last_mip_of_a_resolve_has_this_frames_colour(void **state)
{
    fg_graph *graph = *state;
    for (uint32_t color = RED; color < OPAQUE; color <<= 8) {
        fg_begin(graph, NULL);
        fg_resource many = texture_like(graph, (fg_resource_desc){.samples = 4});
        fg_resource chain = texture_like(graph, (fg_resource_desc){.mips = FG_ALL_MIPS});
        draw(graph, (fg_render_desc){{{many, FG_DISCARD, .resolve = chain}}}, (work){FLAT, color});
        for (uint32_t mip = 1; mip < 5; mip++)
            blit(graph, (fg_region){chain, mip}, (fg_region){chain, mip - 1});
        probe *seen = watch_region(graph, (fg_region){chain, 4});
        finish(graph);
        assert_all(seen, color);
    }
}

static void a_pass_that_was_culled_runs_once_it_has_an_output(void **state)
{
    fg_graph *graph = *state;
    fg_resource out = fg_create_persistent(graph, "out", &color_desc);
    for (uint32_t frame = 0; frame < 2; frame++) {
        fg_begin(graph, NULL);
        fg_render_desc renders = {{{texture(graph, FG_RGBA8_UNORM), FG_CLEAR}}};
        if (frame)
            renders.colors[1] = (fg_target){out, FG_CLEAR, rgba(GREEN)};
        only_clear(graph, renders);
        probe *seen = watch(graph, out);
        finish(graph);
        assert_all(seen, frame * GREEN);
    }
}

int test_pitfalls(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(two_writes_in_one_layout_are_ordered),
        KIT_TEST(multisampled_depth_goes_to_compute_and_back),
        KIT_TEST(both_rectangles_of_an_atlas_survive),
        KIT_TEST(depth_is_tested_and_sampled_at_once_then_sampled),
        KIT_TEST(one_pass_reads_depth_and_writes_stencil),
        KIT_TEST(shared_memory_is_safe_across_frames_and_transfer_clears),
        KIT_TEST(a_target_outlasts_an_unrelated_pass),
        KIT_TEST(passes_that_merged_once_are_right_alone),
        KIT_TEST(three_stripes_survive_the_post_passes_between_them),
        KIT_TEST(the_last_mip_of_a_resolve_has_this_frames_colour),
        KIT_TEST(a_pass_that_was_culled_runs_once_it_has_an_output),
    };
    return GPU_RUN_TESTS(tests);
}
