/* Copy, blit, resolve, mip and grab passes. */
#include "world.h"

static float box_mean(int x, int y, int channel, int side)
{
    float sum = 0;
    for (int i = 0; i < side * side; i++)
        sum += speckles(x * side + i % side, y * side + i / side, channel);
    return sum / (float)(side * side);
}

static float halved(int x, int y, int channel)
{
    return box_mean(x, y, channel, 2);
}

static float shrunk_to_an_eighth(int x, int y, int channel)
{
    return box_mean(x, y, channel, 8);
}

static void mips_average_the_layer_that_a_copy_filled(void **state)
{
    fg_graph *graph = *state;
    fg_resource array = fg_create_persistent(
        graph, "array", &(fg_resource_desc){FG_RGBA32_FLOAT, 16, 8, .layers = 2, .mips = 4});
    fg_pass mips = fg_create_mip_pass(graph, NULL, &(fg_mip_desc){array});
    fg_copy_desc copy = {{array, .layer = 1, .layers = 1}, {new_picture(graph, 16, 8, speckles)}};
    fg_append(mips, FG_BEFORE_PASSES, fg_create_copy_pass(graph, NULL, &copy));
    run_pass(mips);
    assert_true(matches(look_at(graph, copy.target), speckles, 0));
    assert_true(matches(look_at(graph, (fg_region){array, 1, 1}), halved, 1e-5F));
    assert_true(matches(look_at(graph, (fg_region){array, 3, 1}), shrunk_to_an_eighth, 1e-5F));
    assert_near(look_at(graph, (fg_region){array, 3, 0})->texels[0][0][0], 0, 0);
}

static void a_copy_into_part_of_a_buffer_keeps_the_rest(void **state)
{
    fg_graph *graph = *state;
    uint32_t words[] = {1, 2, 3, 4};
    fg_resource source = new_buffer(graph, (uint32_t[]){8, 9}, 8);
    fg_resource target = new_buffer(graph, words, sizeof words);
    run_pass(fg_create_copy_pass(graph, NULL,
                                 &(fg_copy_desc){{target, .offset = 4, .size = 8}, {source}}));
    get_bytes(graph, (fg_region){target}, words, sizeof words);
    assert_memory_equal(words, ((uint32_t[]){1, 8, 9, 4}), sizeof words);
}

static void a_blit_scales_and_converts(void **state)
{
    fg_graph *graph = *state;
    fg_resource small = new_texture(graph, FG_RGBA8_UNORM, 4, 4);
    fg_pass blit = fg_create_blit_pass(graph, NULL, &(fg_copy_desc){{small}});
    assert_pass_fails(blit, FG_ERROR_ARGUMENT, "`source`");
    fg_copy_settings(blit)->source.resource = new_picture(graph, 8, 8, speckles);
    run_pass(blit);
    assert_true(matches(look(graph, small), halved, 1.0F / 255));
}

/* A white square at the depth 0.02, whose left edge halves the texels of column 4. */
static stage draw_square(fg_graph *graph, uint32_t samples)
{
    static quad square;
    static fg_view view;
    square = new_square(graph, (vec3){4.25F, 0, 0}, 8, (vec4){1, 1, 1, 1});
    view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, ORTHOGRAPHIC);
    stage set = new_stage(graph, 8, 8);
    fg_resize(graph, set.color, &(fg_resource_desc){FG_RGBA8_UNORM, 8, 8, .samples = samples});
    fg_resize(graph, set.depth, &(fg_resource_desc){FG_DEPTH32_FLOAT, 8, 8, .samples = samples});
    add_scene(set.camera, &(fg_scene_desc){{quad_layer(&square, 0)}, &view});
    return set;
}

static void assert_square(fg_graph *graph, const fg_grab_desc *copies, bool resolved)
{
    const picture *colors = look(graph, copies->color_copy);
    const picture *depths = look(graph, copies->depth_copy);
    assert_near(colors->texels[2][3][0], 0, 0);
    assert_near(colors->texels[2][4][0], resolved ? 0.5 : 1, 0.01);
    assert_near(colors->texels[2][5][0], 1, 0);
    assert_near(depths->texels[2][3][0], 1, 0);
    assert_near(depths->texels[2][5][0], 0.02, 1e-6);
}

static fg_grab_desc new_copies(fg_graph *graph)
{
    fg_resource_desc colors = {FG_RGBA8_UNORM, 8, 8, .mips = FG_ALL_MIPS};
    return (fg_grab_desc){fg_create_persistent(graph, "colors", &colors),
                          new_texture(graph, FG_DEPTH32_FLOAT, 8, 8)};
}

static void resolve_passes_take_colour_and_depth(void **state)
{
    fg_graph *graph = *state;
    stage set = draw_square(graph, 4);
    fg_grab_desc copies = new_copies(graph);
    fg_copy_desc resolves[] = {{{copies.color_copy}, {set.color}},
                               {{copies.depth_copy}, {set.depth}}};
    for (size_t i = 0; i < COUNT(resolves); i++)
        fg_camera_append(set.camera, FG_AFTER_PASSES,
                         fg_create_resolve_pass(graph, NULL, &resolves[i]));
    run_cameras(graph);
    assert_square(graph, &copies, true);
}

static void a_grab_takes_the_cameras_targets_and_makes_mips(void **state)
{
    fg_graph *graph = *state;
    for (uint32_t samples = 1; samples <= 4; samples *= 4) {
        stage set = draw_square(graph, samples);
        fg_grab_desc copies = new_copies(graph);
        fg_camera_append(set.camera, FG_REPLACING_PASSES,
                         fg_create_grab_pass(graph, NULL, &copies));
        run_cameras(graph);
        assert_square(graph, &copies, samples > 1);
        assert_near(look_at(graph, (fg_region){copies.color_copy, .mip = 3})->texels[0][0][0],
                    samples > 1 ? 3.5 / 8 : 0.5, 0.01);
        fg_destroy_camera(set.camera);
    }
    fg_grab_desc no_camera = {.depth_copy = new_copies(graph).depth_copy};
    assert_pass_fails(fg_create_grab_pass(graph, NULL, &no_camera), FG_ERROR_ARGUMENT, "`depth`");
}

int test_copies(void)
{
    const struct CMUnitTest copies[] = {GPU_TEST(mips_average_the_layer_that_a_copy_filled),
                                        GPU_TEST(a_copy_into_part_of_a_buffer_keeps_the_rest),
                                        GPU_TEST(a_blit_scales_and_converts),
                                        GPU_TEST(resolve_passes_take_colour_and_depth),
                                        GPU_TEST(a_grab_takes_the_cameras_targets_and_makes_mips)};
    return GPU_RUN_TESTS(copies);
}
