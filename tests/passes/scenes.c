/* Scene passes, depth prepasses, and ambient occlusion over what they draw. */
#include "world.h"

#include "solid.frag.h"

static void assert_color(const float *seen, float red, float green, float blue)
{
    assert_near(seen[0], red, 1e-5);
    assert_near(seen[1], green, 1e-5);
    assert_near(seen[2], blue, 1e-5);
}

/* A small red square in front of a large green one, and half-clear blue between them. The order of
   the layers is the wrong one for a painter. */
static fg_scene_desc three_squares(fg_graph *graph, const fg_view *view)
{
    static quad red, green, blue;
    red = new_square(graph, (vec3){0, 0, 0.2F}, 1, (vec4){1, 0, 0, 1});
    blue = new_square(graph, (vec3){0, 0, 0.1F}, 2, (vec4){0, 0, 1, 0.5F});
    green = new_square(graph, (vec3){0, 0, 0}, 3, (vec4){0, 1, 0, 1});
    return (fg_scene_desc){
        {quad_layer(&blue, FG_TRANSPARENT_PHASE), quad_layer(&red, 0), quad_layer(&green, 0)},
        view};
}

static void assert_three_squares(const picture *seen, int left)
{
    assert_color(seen->texels[8][left + 8], 1, 0, 0);
    assert_color(seen->texels[8][left + 11], 0, 0.5F, 0.5F);
    assert_color(seen->texels[8][left + 13], 0, 1, 0);
    assert_color(seen->texels[8][left + 15], 0, 0, 0);
}

static void layers_are_sorted_by_depth_and_phase_through_every_lens(void **state)
{
    fg_graph *graph = *state;
    fg_view view;
    fg_scene_desc desc = three_squares(graph, &view);
    stage set = new_stage(graph, 16, 16);
    add_scene(set.camera, &desc);
    for (lens kind = 0; kind < LENS_COUNT; kind++) {
        view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, kind);
        run_cameras(graph);
        assert_three_squares(look(graph, set.color), 0);
    }
    view = view_from((vec3){0, 0, -2}, GLM_VEC3_ZERO, PERSPECTIVE); /* opaque backs are culled */
    run_cameras(graph);
    assert_color(look(graph, set.color)->texels[8][8], 0, 0, 0.5F);
}

static float white(int x, int y, int channel)
{
    (void)x, (void)y, (void)channel;
    return 1;
}

static void each_target_is_cleared_by_the_first_pass_that_is_on(void **state)
{
    fg_graph *graph = *state;
    fg_view view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, ORTHOGRAPHIC);
    stage set = new_stage(graph, 16, 16);
    quad mask = new_square(graph, (vec3){0, 1, 1}, 1, (vec4){1, 1, 1, 1});
    fg_pass prepass =
        fg_create_depth_prepass(graph, NULL, &(fg_scene_desc){{quad_layer(&mask, 0)}, &view});
    fg_camera_append(set.camera, FG_REPLACING_PASSES, prepass);
    fg_scene_desc desc = three_squares(graph, &view);
    fg_pass opaque = add_scene(set.camera, &desc);
    fg_scene_settings(opaque)->phases = FG_OPAQUE_PHASE;
    fg_scene_settings(add_scene(set.camera, &desc))->phases = FG_TRANSPARENT_PHASE;
    for (int frame = 0; frame < 4; frame++) {
        bool masked = frame % 2 == 0;
        fg_set_enabled(prepass, frame != 1);
        fg_set_execute_enabled(prepass, frame != 3);
        repaint(graph, set.color, white);
        run_cameras(graph);
        const picture *seen = look(graph, set.color);
        assert_three_squares(seen, 0);
        assert_color(seen->texels[3][8], 0, masked ? 0.0F : 1.0F, 0);
        assert_near(look(graph, set.depth)->texels[3][8][0], masked ? 0.01 : 0.02, 1e-6);
    }
    fg_set_enabled(opaque, false);
    run_cameras(graph);
    assert_color(look(graph, set.color)->texels[8][8], 0, 0, 0.5F);

    assert_pass_fails(prepass, FG_ERROR_ATTACHMENTS, "needs a depth target");
}

static void one_scene_pass_serves_a_split_screen(void **state)
{
    fg_graph *graph = *state;
    fg_view view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, PERSPECTIVE);
    fg_scene_desc desc = three_squares(graph, &view);
    stage set = new_stage(graph, 32, 16);
    fg_camera_desc *left = fg_camera_settings(set.camera);
    left->rect[2] = 0.5F;
    left->rect[3] = 1;
    fg_camera right = fg_create_camera(graph, left, NULL);
    fg_camera_settings(right)->rect[0] = 0.5F;
    fg_camera_append(right, FG_REPLACING_PASSES, add_scene(set.camera, &desc));
    repaint(graph, set.color, white);
    run_cameras(graph);
    const picture *seen = look(graph, set.color);
    assert_three_squares(seen, 0);
    assert_three_squares(seen, 16);

    /* Other targets of that size, such as a G-buffer, are split in the same way. */
    fg_resource other = new_picture(graph, 32, 16, white);
    fg_scene_settings(fg_camera_listed(right, FG_REPLACING_PASSES, 0))->renders =
        (fg_render_desc){.colors = {{other, FG_CLEAR}}, .depth = {set.depth, FG_CLEAR}};
    run_cameras(graph);
    seen = look(graph, other);
    assert_three_squares(seen, 0);
    assert_three_squares(seen, 16);
}

/* Looking into the crease between a white floor and a white wall, which crosses the middle row. */
static void occlusion_darkens_a_crease_and_no_open_plane(void **state)
{
    fg_graph *graph = *state;
    quad wall = new_square(graph, (vec3){0, 0, 0}, 40, (vec4){1, 1, 1, 1});
    quad floor = new_quad(graph, (vec3){-20, 0, 20}, (vec3){40, 0, 0}, (vec3){0, 0, -20},
                          (vec4){1, 1, 1, 1});
    fg_view view;
    stage set = new_stage(graph, 64, 64);
    fg_pass scene = add_scene(set.camera, &(fg_scene_desc){{quad_layer(&floor, 0)}, &view});
    fg_pass ssao = fg_create_ssao(graph, NULL, &(fg_ssao_desc){.view = &view, .radius = 1});
    fg_camera_append(set.camera, FG_AFTER_PASSES, ssao);
    for (lens kind = 0; kind < LENS_COUNT; kind++) {
        view = view_from((vec3){0, 1.5F, 1.5F}, GLM_VEC3_ZERO, kind);
        fg_scene_settings(scene)->layers[1] = (fg_layer){0};
        run_cameras(graph);
        const picture *open = look(graph, set.color);
        fg_scene_settings(scene)->layers[1] = quad_layer(&wall, 0);
        run_cameras(graph);
        const picture *creased = look(graph, set.color);
        for (int x = 16; x < 48; x++) {
            for (int y = 33; y < 54; y++)
                assert_near(open->texels[y][x][0], 1, 0.01);
            /* In the crease itself, half of the sky is hidden. */
            assert_near(creased->texels[32][x][0], 0.65, 0.15);
            assert_near(creased->texels[31][x][0], creased->texels[32][x][0], 0.05);
            assert_true(creased->texels[38][x][0] > creased->texels[32][x][0] + 0.05);
            assert_near(creased->texels[53][x][0], 1, 0.01);
            assert_near(creased->texels[32][x][3], 1, 0);
        }
    }
    float once = look(graph, set.color)->texels[32][32][0];
    fg_ssao_settings(ssao)->intensity = 2;
    run_cameras(graph);
    assert_near(look(graph, set.color)->texels[32][32][0], once * once, 1e-3);

    view = (fg_view){0};
    assert_pass_fails(ssao, FG_ERROR_ARGUMENT, "`view`");
}

static void a_distant_object_occludes_nothing(void **state)
{
    fg_graph *graph = *state;
    quad wall = new_square(graph, (vec3){0, 0, -2}, 40, (vec4){1, 1, 1, 1});
    quad card = new_square(graph, (vec3){0, 0, 0}, 1, (vec4){1, 1, 1, 1});
    fg_view view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, PERSPECTIVE);
    stage set = new_stage(graph, 32, 32);
    add_scene(set.camera, &(fg_scene_desc){{quad_layer(&wall, 0), quad_layer(&card, 0)}, &view});
    fg_resource half_size = new_picture(graph, 16, 16, white);
    fg_pass ssao = fg_create_ssao(graph, NULL, &(fg_ssao_desc){half_size, .view = &view});
    fg_camera_append(set.camera, FG_AFTER_PASSES, ssao);
    run_cameras(graph);
    assert_true(matches(look(graph, half_size), white, 0.01F));
    fg_ssao_settings(ssao)->radius = 4;
    run_cameras(graph);
    float occluded = look(graph, half_size)->texels[8][5][0];
    assert_true(occluded < 0.95);
    fg_ssao_settings(ssao)->color = new_texture(graph, FG_RGBA32_FLOAT, 16, 16);
    fg_ssao_settings(ssao)->replaces = true;
    run_cameras(graph);
    assert_near(look(graph, fg_ssao_settings(ssao)->color)->texels[8][5][0], occluded, 0.01);
}

static void a_shader_pass_tests_its_cameras_depth(void **state)
{
    fg_graph *graph = *state;
    static const float constants[20] = {[16] = 0, 1, 0, 1};
    quad card = new_square(graph, (vec3){0, 0, 0}, 2, (vec4){1, 0, 0, 1});
    fg_view view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, REVERSED_INFINITE);
    stage set = new_stage(graph, 16, 16);
    add_scene(set.camera, &(fg_scene_desc){{quad_layer(&card, 0)}, &view});
    fg_pass sky =
        fg_create_shader_pass(graph, "sky",
                              &(fg_shader_pass_desc){solid_frag,
                                                     {.constants = constants,
                                                      .constants_size = sizeof constants,
                                                      .state.depth_test = FG_GREATER_EQUAL}});
    fg_camera_append(set.camera, FG_AFTER_PASSES, sky);
    run_cameras(graph);
    const picture *seen = look(graph, set.color);
    assert_true(seen->texels[8][8][0] == 1 && seen->texels[8][8][1] == 0);
    assert_near(seen->texels[1][1][1], 1, 0);
    assert_pass_fails(sky, FG_ERROR_ATTACHMENTS, "no camera");
}

int test_scenes(void)
{
    const struct CMUnitTest scenes[] = {
        GPU_TEST(layers_are_sorted_by_depth_and_phase_through_every_lens),
        GPU_TEST(each_target_is_cleared_by_the_first_pass_that_is_on),
        GPU_TEST(one_scene_pass_serves_a_split_screen),
        GPU_TEST(occlusion_darkens_a_crease_and_no_open_plane),
        GPU_TEST(a_distant_object_occludes_nothing),
        GPU_TEST(a_shader_pass_tests_its_cameras_depth)};
    return GPU_RUN_TESTS(scenes);
}
