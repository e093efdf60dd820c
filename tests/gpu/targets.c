/* Render passes: clears, viewports, depth and stencil, multisampling, merging and factories. */
#include "suite.h"

static const fg_rect inner = {4, 2, 8, 6};

static fg_target cleared(fg_resource resource, uint32_t color)
{
    return (fg_target){resource, FG_CLEAR, rgba(color)};
}

static void each_target_gets_its_own_clear(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_render_desc renders = {.depth = {texture(graph, FG_DEPTH32_FLOAT), FG_CLEAR}};
    probe *seen[4];
    for (uint32_t slot = 0; slot < 4; slot++)
        renders.colors[slot] = cleared(texture(graph, FG_RGBA8_UNORM), slot + 1);
    only_clear(graph, renders);
    for (uint32_t slot = 0; slot < 4; slot++)
        seen[slot] = watch(graph, renders.colors[slot].resource);
    probe *depth = watch(graph, renders.depth.resource);
    finish(graph);
    for (uint32_t slot = 0; slot < 4; slot++)
        assert_all(seen[slot], slot + 1);
    assert_all(depth, float_bits(1));
}

static void a_viewport_clear_spares_the_rest(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM), depth = texture(graph, FG_DEPTH32_FLOAT);
    only_clear(graph, (fg_render_desc){{cleared(color, RED)}, {depth, FG_CLEAR}});
    only_clear(graph, (fg_render_desc){{{color, FG_CLEAR_VIEWPORT, rgba(BLUE)}},
                                       {depth, FG_CLEAR_VIEWPORT, {.depth = {0.5F}}},
                                       .viewport = inner});
    probe *colors = watch(graph, color), *depths = watch(graph, depth);
    finish(graph);
    assert_rect(colors, inner, BLUE, RED);
    assert_rect(depths, inner, float_bits(0.5F), float_bits(1));
}

static void a_viewport_may_hang_over_the_edge(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    paint_rect(graph, color, (fg_rect){-4, 12, 8, 8}, RED);
    paint_rect(graph, color, (fg_rect){SIDE, 0, 8, 8}, GREEN);
    probe *seen = watch(graph, color);
    finish(graph);
    assert_rect(seen, ((fg_rect){0, 12, 4, 4}), RED, 0);
}

static void depth_is_tested_in_every_format(void **state)
{
    fg_graph *graph = *state;
    for (fg_format format = FG_DEPTH16_UNORM; format < FG_STENCIL8; format++) {
        fg_begin(graph, NULL);
        fg_resource color = texture(graph, FG_RGBA8_UNORM), depth = texture(graph, format);
        draw(graph, (fg_render_desc){.depth = {depth, FG_CLEAR}, .viewport = inner},
             (work){DEPTH_ONLY, .where[2] = 0.25F, .state.depth_write = true});
        draw(graph, (fg_render_desc){{cleared(color, RED)}, {depth, FG_READ_ONLY}},
             (work){FLAT, GREEN, .where[2] = 0.5F, .state.depth_test = FG_LESS});
        probe *seen = watch(graph, color);
        finish(graph);
        assert_rect(seen, inner, RED, GREEN);
    }
}

static void stencil_masks_a_later_pass(void **state)
{
    fg_graph *graph = *state;
    for (fg_format format = FG_DEPTH24_PLUS_STENCIL8; format <= FG_STENCIL8; format++) {
        fg_begin(graph, NULL);
        fg_resource color = texture(graph, FG_RGBA8_UNORM), mask = texture(graph, format);
        draw(graph,
             (fg_render_desc){.depth = {mask, FG_CLEAR, {.depth.stencil = 2}},
                              .stencil_load = FG_CLEAR,
                              .viewport = inner},
             (work){DEPTH_ONLY,
                    .state = {.stencil_op = FG_STENCIL_REPLACE, .stencil_reference = 5}});
        draw(graph, (fg_render_desc){{{color}}, {mask, FG_READ_ONLY}, FG_READ_ONLY},
             (work){FLAT, GREEN, .state = {.stencil_test = FG_EQUAL, .stencil_reference = 5}});
        probe *seen = watch(graph, color);
        probe *bytes = watch_region(graph, (fg_region){mask, .aspect = FG_STENCIL_ASPECT});
        finish(graph);
        assert_rect(seen, inner, GREEN, 0);
        assert_int_equal(bytes->readback.size, TEXELS);
        assert_int_equal(bytes->words[0], 0x02020202);
        assert_int_equal(bytes->words[(inner.y * SIDE + inner.x) / 4], 0x05050505);
    }
}

static void draw_half(fg_context *context, void *desc)
{
    fg_draw(context, desc);
}

static void samples_are_averaged_by_both_kinds_of_resolve(void **state)
{
    /* Its edge runs through the middle of column 8. */
    static const float triangle[] = {0.0625F, -9, 0.0625F, 9, -9, 0}, red[] = {0.8F, 0, 0, 0};
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource many = texture_like(graph, (fg_resource_desc){.samples = 4});
    fg_resource resolved[] = {texture(graph, FG_RGBA8_UNORM), texture(graph, FG_RGBA8_UNORM)};
    fg_draw_desc half = {
        program_of(graph, MESH), {{words(graph)}}, .vertices = {words(graph)}, .count = 3};
    upload(graph, (fg_region){half.vertices.resource}, triangle, sizeof triangle);
    upload(graph, (fg_region){half.bindings[0].resource}, red, sizeof red);
    fg_pass pass = fg_execute(fg_add_pass(graph, "half", FG_RENDER), draw_half, &half);
    fg_renders(pass, &(fg_render_desc){{{many, FG_CLEAR, .resolve = resolved[0]}}});
    fg_reads(pass, half.vertices.resource, FG_VERTEX);
    fg_binds(pass, half.program, half.bindings);
    copy(graph, (fg_region){resolved[1]}, (fg_region){many});
    probe *seen[] = {watch(graph, resolved[0]), watch(graph, resolved[1])};
    finish(graph);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(seen[i]->words[5 * SIDE + 7], 204);
        assert_int_equal(seen[i]->words[5 * SIDE + 8], 102);
        assert_int_equal(seen[i]->words[5 * SIDE + 9], 0);
    }
}

static void depth_and_integers_resolve_to_one_sample(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource ids = texture(graph, FG_R32_UINT), depth = texture(graph, FG_DEPTH32_FLOAT);
    fg_resource many_ids = texture_like(graph, (fg_resource_desc){FG_R32_UINT, .samples = 4});
    fg_resource many_depths =
        texture_like(graph, (fg_resource_desc){FG_DEPTH32_FLOAT, .samples = 4});
    only_clear(graph, (fg_render_desc){{{many_ids, FG_CLEAR, {.uints = {77}}, .resolve = ids}}});
    paint_depth(graph, (fg_target){many_depths, FG_CLEAR, .resolve = depth}, 0.25F);
    probe *seen_ids = watch(graph, ids), *seen_depth = watch(graph, depth);
    finish(graph);
    assert_all(seen_ids, 77);
    assert_all(seen_depth, float_bits(0.25F));
}

static void a_resolve_goes_to_its_mip_and_layer(void **state)
{
    fg_graph *graph = *state;
    for (int by_copy = 0; by_copy < 2; by_copy++) {
        fg_begin(graph, NULL);
        fg_resource many =
            texture_like(graph, (fg_resource_desc){.width = 8, .height = 8, .samples = 4});
        fg_resource array = texture_like(graph, (fg_resource_desc){.layers = 2, .mips = 2});
        fg_target resolved = {many, .resolve = array, .resolve_mip = 1, .resolve_layer = 1};
        draw(graph, (fg_render_desc){{by_copy ? (fg_target){many} : resolved}},
             (work){FLAT, GREEN});
        if (by_copy)
            copy(graph, (fg_region){array, .mip = 1, .layer = 1}, (fg_region){many});
        probe *seen = watch_region(graph, (fg_region){array, .mip = 1});
        if (finish_unless_refused(graph) || by_copy)
            assert_rect(seen, ((fg_rect){0, 8, 8, 8}), GREEN, 0);
    }
}

static void merged_passes_each_get_their_viewport(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    paint_rect(graph, color, inner, RED);
    draw(graph, (fg_render_desc){{{color}}}, (work){FLAT, BLUE, .state.blend = FG_BLEND_ADD});
    probe *seen = watch(graph, color);
    finish(graph);
    assert_int_equal(fg_get_plan(graph)->passes[0].step, fg_get_plan(graph)->passes[1].step);
    assert_rect(seen, inner, RED + BLUE, BLUE);
}

static void choose(fg_context *context, fg_render_desc *desc, void *chosen)
{
    (void)context;
    desc->colors[0] = cleared(*(fg_resource *)chosen, BLUE);
    desc->viewport = inner;
}

static void a_factory_chooses_anew_in_each_run(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource both[] = {texture(graph, FG_RGBA8_UNORM), texture(graph, FG_RGBA8_UNORM)}, chosen;
    fg_pass pass = draw(graph, (fg_render_desc){0}, (work){FLAT, GREEN});
    fg_writes(pass, both[0], FG_COLOR);
    fg_writes(pass, both[1], FG_COLOR);
    fg_renders_later(pass, choose, &chosen);
    probe *seen[] = {watch(graph, both[0]), watch(graph, both[1])};
    for (size_t i = 0; i < 2; i++) {
        chosen = both[i];
        finish(graph);
        assert_rect(seen[i], inner, GREEN, BLUE);
        assert_all(seen[1 - i], 0);
    }
}

int test_targets(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(each_target_gets_its_own_clear),
        KIT_TEST(a_viewport_clear_spares_the_rest),
        KIT_TEST(a_viewport_may_hang_over_the_edge),
        KIT_TEST(depth_is_tested_in_every_format),
        KIT_TEST(stencil_masks_a_later_pass),
        KIT_TEST(samples_are_averaged_by_both_kinds_of_resolve),
        KIT_TEST(depth_and_integers_resolve_to_one_sample),
        KIT_TEST(a_resolve_goes_to_its_mip_and_layer),
        KIT_TEST(merged_passes_each_get_their_viewport),
        KIT_TEST(a_factory_chooses_anew_in_each_run),
    };
    return GPU_RUN_TESTS(tests);
}
