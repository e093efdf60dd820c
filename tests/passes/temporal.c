/* Temporal anti-aliasing. */
#include "world.h"

enum {
    SIDE = 16
};

typedef struct setup {
    stage set;
    fg_view view;
    quad square;
    fg_pass taa;
} setup;

/* A dim square whose left edge crosses column 8 at a quarter of its width. */
static setup *new_setup(fg_graph *graph, lens kind)
{
    static setup s;
    s.set = new_stage(graph, SIDE, SIDE);
    s.view = view_from((vec3){0, 0, 2}, GLM_VEC3_ZERO, kind);
    s.square = new_square(graph, (vec3){4.0625F, 0, 0}, 8, (vec4){0.1F, 0.1F, 0.1F, 1});
    add_scene(s.set.camera, &(fg_scene_desc){{quad_layer(&s.square, 0)}, &s.view});
    s.taa = fg_create_taa(graph, NULL, &(fg_taa_desc){.view = &s.view});
    fg_camera_append(s.set.camera, FG_AFTER_PASSES, s.taa);
    return &s;
}

static const picture *after_frames(const setup *s, int frames)
{
    while (frames--)
        run_cameras(s->taa.graph);
    return look(s->taa.graph, s->set.color);
}

static void assert_edge(const picture *seen, int column, double coverage, double tolerance)
{
    assert_near(seen->texels[8][column - 1][0], 0, 1e-3);
    assert_near(seen->texels[8][column][0] / 0.1, coverage, tolerance);
    assert_near(seen->texels[8][column + 1][0], 0.1, 1e-3);
}

static void an_edge_converges_to_its_coverage_and_follows_the_view(void **state)
{
    for (lens kind = 0; kind < LENS_COUNT; kind++) {
        setup *s = new_setup(*state, kind);
        assert_edge(after_frames(s, 24), 8, 0.75, 0.12);
        s->view = view_from((vec3){0.75F, 0, 2}, (vec3){0.75F, 0, 0}, kind); /* three texels */
        assert_edge(after_frames(s, 1), 5, 0.75, 0.12);
        fg_destroy_camera(s->set.camera);
    }
}

static float three_texels_right(int x, int y, int channel)
{
    (void)x, (void)y;
    return channel ? 0 : 3.0F / SIDE;
}

static void motion_vectors_follow_a_moving_object(void **state)
{
    fg_graph *graph = *state;
    setup *s = new_setup(graph, PERSPECTIVE);
    after_frames(s, 24);
    s->square = new_square(graph, (vec3){4.8125F, 0, 0}, 8, (vec4){0.1F, 0.1F, 0.1F, 1});
    fg_taa_settings(s->taa)->motion = new_picture(graph, SIDE, SIDE, three_texels_right);
    assert_edge(after_frames(s, 1), 11, 0.75, 0.12);
}

static void a_change_leaves_no_ghost(void **state)
{
    setup *s = new_setup(*state, PERSPECTIVE);
    assert_near(after_frames(s, 1)->texels[8][12][0], 0.1, 1e-3); /* no fading in from black */
    s->square.color[0] = 0.9F;
    assert_near(after_frames(s, 1)->texels[8][12][0], 0.9, 2e-3);
    fg_resize(*state, s->set.color, &(fg_resource_desc){FG_RGBA32_FLOAT, 40, 24});
    fg_resize(*state, s->set.depth, &(fg_resource_desc){FG_DEPTH32_FLOAT, 40, 24});
    assert_near(after_frames(s, 1)->texels[20][38][0], 0.9, 2e-3);
}

static void switching_it_off_ends_the_jitter(void **state)
{
    setup *s = new_setup(*state, PERSPECTIVE);
    after_frames(s, 2);
    fg_set_enabled(s->taa, false);
    for (int frame = 0; frame < 8; frame++)
        assert_edge(after_frames(s, 1), 8, 1, 1e-5);
}

static void a_restart_repeats_the_first_frames(void **state)
{
    setup *s = new_setup(*state, PERSPECTIVE);
    picture first = *after_frames(s, 3);
    after_frames(s, 10);
    fg_restart(s->taa);
    assert_memory_equal(after_frames(s, 3)->texels[8], first.texels[8], sizeof(float[SIDE][4]));
}

static void two_cameras_cannot_share_a_history(void **state)
{
    fg_graph *graph = *state;
    setup *s = new_setup(graph, PERSPECTIVE);
    fg_camera other = fg_create_camera(graph, fg_camera_settings(s->set.camera), NULL);
    fg_camera_append(other, FG_AFTER_PASSES, s->taa);
    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    assert_frame_fails(graph, FG_ERROR_CONFLICT, "one for each camera");
}

static void each_half_of_a_split_screen_converges(void **state)
{
    fg_graph *graph = *state;
    setup *s = new_setup(graph, PERSPECTIVE);
    fg_resize(graph, s->set.color, &(fg_resource_desc){FG_RGBA32_FLOAT, 2 * SIDE, SIDE});
    fg_resize(graph, s->set.depth, &(fg_resource_desc){FG_DEPTH32_FLOAT, 2 * SIDE, SIDE});
    fg_camera_desc *left = fg_camera_settings(s->set.camera);
    memcpy(left->rect, (float[]){0, 0, 0.5F, 1}, sizeof left->rect);
    fg_camera right = fg_create_camera(
        graph, &(fg_camera_desc){.renders = left->renders, {0.5F, 0, 0.5F, 1}}, NULL);
    fg_view view = view_from((vec3){-0.125F, 0, 2}, (vec3){-0.125F, 0, 0}, PERSPECTIVE);
    add_scene(right, &(fg_scene_desc){{quad_layer(&s->square, 0)}, &view});
    fg_camera_append(right, FG_AFTER_PASSES,
                     fg_create_taa(graph, NULL, &(fg_taa_desc){.view = &view}));
    const picture *seen = after_frames(s, 32);
    assert_edge(seen, 8, 0.75, 0.12);
    assert_edge(seen, SIDE + 8, 0.25, 0.15);
    assert_near(seen->texels[8][SIDE][0], 0, 0);
}

int test_temporal(void)
{
    const struct CMUnitTest temporal[] = {
        GPU_TEST(an_edge_converges_to_its_coverage_and_follows_the_view),
        GPU_TEST(motion_vectors_follow_a_moving_object),
        GPU_TEST(a_change_leaves_no_ghost),
        GPU_TEST(switching_it_off_ends_the_jitter),
        GPU_TEST(a_restart_repeats_the_first_frames),
        GPU_TEST(two_cameras_cannot_share_a_history),
        GPU_TEST(each_half_of_a_split_screen_converges)};
    return GPU_RUN_TESTS(temporal);
}
