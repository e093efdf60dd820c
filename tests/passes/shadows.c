/* Cascades and cube faces. */
#include "world.h"

#include "cube_probe.frag.h"

enum {
    CASCADES = 3
};

static fg_pass new_cascades(fg_graph *graph, const fg_view *view)
{
    fg_resource_desc map = {FG_DEPTH32_FLOAT, MAX_SIDE, MAX_SIDE, .layers = CASCADES};
    return fg_create_cascade_shadows(
        graph, NULL,
        &(fg_shadow_desc){.map = fg_create_persistent(graph, "map", &map),
                          .range = 20,
                          .direction = {1, -2, -2},
                          .view = view});
}

static void cascades_hold_their_slices_of_the_view(void **state)
{
    fg_view view;
    fg_pass pass = new_cascades(*state, &view);
    const fg_shadow_views *views = fg_get_shadow_views(pass);
    for (lens kind = 0; kind < LENS_COUNT; kind++) {
        view = view_from((vec3){5, 1, 2}, (vec3){6, 1, 2}, kind);
        run_pass(pass);
        assert_int_equal(views->count, CASCADES);
        assert_near(views->ends[CASCADES - 1], 20, 1e-3);
        for (int i = 0; i < CASCADES; i++) {
            float start = i ? views->ends[i - 1] : 0.1F;
            assert_true(start < views->ends[i]);
            for (int corner = 0; corner < 8; corner++) {
                float distance = corner & 4 ? views->ends[i] : start;
                float half = kind == ORTHOGRAPHIC ? 2 : distance;
                vec3 clip, point = {5 + distance, 1 + (corner & 1 ? half : -half),
                                    2 + (corner & 2 ? half : -half)};
                transform(views->world_to_clip[i], point, clip);
                assert_near(clip[0], 0, 1);
                assert_near(clip[1], 0, 1);
                assert_near(clip[2], 0.5, 0.5001);
            }
        }
    }
}

static void cascades_move_by_whole_texels(void **state)
{
    fg_view view = view_from((vec3){0, 0, 0}, (vec3){0, 0, -1}, PERSPECTIVE);
    fg_pass pass = new_cascades(*state, &view);
    run_pass(pass);
    fg_shadow_views before = *fg_get_shadow_views(pass);
    view = view_from((vec3){3.37F, 0.21F, 1.1F}, (vec3){1, 1, 1}, PERSPECTIVE);
    run_pass(pass);
    for (int i = 0; i < CASCADES; i++) {
        vec3 then, now, point = {1, 2, 3};
        transform(before.world_to_clip[i], point, then);
        transform(fg_get_shadow_views(pass)->world_to_clip[i], point, now);
        assert_true(glm_vec3_distance(now, then) > 0.01);
        for (int axis = 0; axis < 2; axis++)
            assert_near(remainder((now[axis] - then[axis]) * MAX_SIDE / 2, 1), 0, 0.01);
    }
}

static bool is_shadowed(fg_pass pass, int cascade, vec3 point)
{
    vec3 clip;
    transform(fg_get_shadow_views(pass)->world_to_clip[cascade], point, clip);
    const picture *map =
        look_at(pass.graph, (fg_region){fg_shadow_settings(pass)->map, .layer = cascade});
    int x = (int)((clip[0] + 1) * MAX_SIDE / 2), y = (int)((clip[1] + 1) * MAX_SIDE / 2);
    assert_true(x >= 0 && x < MAX_SIDE && y >= 0 && y < MAX_SIDE);
    return map->texels[y][x][0] < clip[2];
}

static void a_caster_behind_the_viewer_shadows_every_cascade(void **state)
{
    fg_graph *graph = *state;
    fg_view view = view_from((vec3){0, 0, 0}, (vec3){0, 0, -1}, PERSPECTIVE);
    fg_pass pass = new_cascades(graph, &view);
    quad caster = new_square(graph, (vec3){-4, 8, 7}, 2, (vec4){0});
    fg_shadow_settings(pass)->layers[0] = quad_layer(&caster, 0);
    run_pass(pass);
    for (int i = 0; i < CASCADES; i++) {
        assert_true(is_shadowed(pass, i, (vec3){0, 0, -1}));
        assert_false(is_shadowed(pass, i, (vec3){2, 0, -1}));
    }
    assert_false(is_shadowed(pass, CASCADES - 1, (vec3){-4, 8, 7})); /* the bias prevents acne */

    fg_shadow_settings(pass)->layers[0].phases = FG_OPAQUE_PHASE;
    run_pass(pass);
    assert_false(is_shadowed(pass, 0, (vec3){0, 0, -1}));
    fg_shadow_settings(pass)->map = new_texture(graph, FG_RGBA8_UNORM, 8, 8);
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "depth texture");
}

/* A caster in one quarter of each face in turn, seen through a real cube sampler. */
static void cube_faces_lie_as_a_sampler_expects(void **state)
{
    fg_graph *graph = *state;
    fg_resource map = fg_create_retained(
        graph, "map", &(fg_resource_desc){FG_DEPTH32_FLOAT, 16, 16, .type = FG_TEXTURE_CUBE});
    vec3 light = {1, 2, 3};
    quad caster;
    fg_pass cube = fg_create_cube_shadows(
        graph, NULL, &(fg_shadow_desc){{quad_layer(&caster, 0)}, map, .position = {1, 2, 3}});
    fg_resource lit = new_texture(graph, FG_RGBA32_FLOAT, 1, 1);
    float constants[6] = {0};
    fg_pass probe = fg_create_shader_pass(
        graph, NULL,
        &(fg_shader_pass_desc){
            cube_probe_frag,
            {.bindings = {{map}}, .constants = constants, .constants_size = sizeof constants},
            {.colors = {{lit}}}});
    fg_append(probe, FG_BEFORE_PASSES, cube);
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
        float sign = face % 2 ? -1 : 1;
        vec3 corner, across = {0}, up = {0};
        glm_vec3_copy(light, corner);
        corner[axis] += 4 * sign;
        across[u] = 4;
        up[v] = 2;
        caster = new_quad(graph, corner, across, up, (vec4){0});
        run_pass(cube);
        memcpy(constants + 4, fg_get_shadow_views(cube)->cube_depth, sizeof(float[2]));
        /* Just behind the caster, then just before it, then in its mirror images. */
        static const vec3 points[] = {
            {4.2F, 3, 1}, {3.8F, 3, 1}, {5, -3, 1}, {5, 3, -1}, {5, 1, 4}};
        for (size_t i = 0; i < COUNT(points); i++) {
            constants[axis] = sign * points[i][0];
            constants[u] = points[i][1];
            constants[v] = points[i][2];
            run_pass(probe);
            assert_near(look(graph, lit)->texels[0][0][0], i > 0, 0);
        }
    }
}

int test_shadows(void)
{
    const struct CMUnitTest shadows[] = {GPU_TEST(cascades_hold_their_slices_of_the_view),
                                         GPU_TEST(cascades_move_by_whole_texels),
                                         GPU_TEST(a_caster_behind_the_viewer_shadows_every_cascade),
                                         GPU_TEST(cube_faces_lie_as_a_sampler_expects)};
    return GPU_RUN_TESTS(shadows);
}
