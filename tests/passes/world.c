#include "world.h"

#include "solid.frag.h"
#include "solid.vert.h"

quad new_quad(fg_graph *graph, const vec3 corner, const vec3 across, const vec3 up,
              const vec4 color)
{
    static const float steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    vec3 vertices[6];
    for (int i = 0; i < 6; i++)
        for (int axis = 0; axis < 3; axis++)
            vertices[i][axis] = corner[axis] + steps[i][0] * across[axis] + steps[i][1] * up[axis];
    return (quad){fg_create_program(graph, &(fg_program_desc){"solid", solid_vert, solid_frag}),
                  fg_create_program(graph, &(fg_program_desc){"depth", solid_vert}),
                  new_buffer(graph, vertices, sizeof vertices),
                  {color[0], color[1], color[2], color[3]}};
}

quad new_square(fg_graph *graph, const vec3 center, float side, const vec4 color)
{
    return new_quad(graph, (vec3){center[0] - side / 2, center[1] - side / 2, center[2]},
                    (vec3){side, 0, 0}, (vec3){0, side, 0}, color);
}

static void declare_quad(fg_pass pass, fg_phase phase, void *user)
{
    (void)phase;
    fg_reads(pass, ((const quad *)user)->vertices, FG_VERTEX);
}

static void draw_quad(fg_context *context, const fg_layer_view *view, void *user)
{
    const quad *drawn = user;
    float constants[20];
    memcpy(constants, view->world_to_clip, sizeof view->world_to_clip);
    memcpy(constants + 16, drawn->color, sizeof drawn->color);
    bool colors = view->phase & (FG_OPAQUE_PHASE | FG_TRANSPARENT_PHASE);
    fg_draw(context, &(fg_draw_desc){.program = colors ? drawn->program : drawn->depth_program,
                                     .constants = constants,
                                     .constants_size = sizeof constants,
                                     .state = view->state,
                                     .vertices = {drawn->vertices},
                                     .count = 6});
}

fg_layer quad_layer(quad *drawn, uint32_t phases)
{
    return (fg_layer){draw_quad, declare_quad, drawn, phases};
}

fg_view view_from(vec3 eye, vec3 target, lens kind)
{
    static const float projections[LENS_COUNT][16] = {
        [PERSPECTIVE] = {[0] = 1, [5] = -1, [10] = -100 / 99.9F, [11] = -1, [14] = -10 / 99.9F},
        [REVERSED_INFINITE] = {[0] = 1, [5] = -1, [11] = -1, [14] = 0.1F},
        [ORTHOGRAPHIC] = {[0] = 0.5F, [5] = -0.5F, [10] = -0.01F, [15] = 1}};
    mat4 placement;
    glm_lookat(eye, target, GLM_YUP, placement);
    fg_view view;
    memcpy(view.world_to_view, placement, sizeof placement);
    memcpy(view.projection, projections[kind], sizeof view.projection);
    return view;
}

void transform(const float matrix[16], const vec3 point, vec3 result)
{
    float clip[4];
    for (int row = 0; row < 4; row++)
        clip[row] = matrix[row] * point[0] + matrix[4 + row] * point[1] +
                    matrix[8 + row] * point[2] + matrix[12 + row];
    glm_vec3_divs(clip, clip[3], result);
}

stage new_stage(fg_graph *graph, int width, int height)
{
    stage made = {.color = new_texture(graph, FG_RGBA32_FLOAT, width, height),
                  .depth = new_texture(graph, FG_DEPTH32_FLOAT, width, height)};
    made.camera = fg_create_camera(graph,
                                   &(fg_camera_desc){.renders = {.colors = {{made.color, FG_CLEAR}},
                                                                 .depth = {made.depth, FG_CLEAR}}},
                                   NULL);
    return made;
}

fg_pass add_scene(fg_camera camera, const fg_scene_desc *desc)
{
    fg_pass scene = fg_create_scene_pass(camera.graph, NULL, desc);
    fg_camera_append(camera, FG_REPLACING_PASSES, scene);
    return scene;
}
