/* Shadow maps: cascades for a directional light, and cube faces for a point light. */
#include "passes/ready/ready.h"

#include <cglm/vec3.h>

#include <float.h>

typedef struct shadows {
    fg_shadow_desc desc;
    fg_shadow_views views;
} shadows;

/* The four edges of a view's frustum, in view space. */
typedef struct frustum {
    vec3 origins[4];    /* at the distance 0 */
    vec3 directions[4]; /* for each unit of distance along the view's axis */
    float nearest, farthest;
} frustum;

static void run_layers(fg_context *context, void *user)
{
    const fgi_layer_call *call = &((const fgi_inner *)user)->layers;
    fgi_draw_layers(call->layers, context, &call->view);
}

static void add_maps(fgi_ready *ready, const char *noun)
{
    const shadows *state = fgi_state(ready);
    for (uint32_t i = 0; i < state->views.count; i++) {
        fgi_label step = fgi_numbered(noun, i);
        fg_pass pass;
        fgi_inner *inner = fgi_add_inner(ready, step.text, FG_RENDER, run_layers, &pass);
        if (!inner)
            return;
        float slope = state->desc.slope_bias != 0 ? state->desc.slope_bias : 2;
        inner->layers = (fgi_layer_call){state->desc.layers,
                                         {.phase = FG_SHADOW_PHASE,
                                          .index = i,
                                          .state = {.depth_test = FG_LESS_EQUAL,
                                                    .depth_write = true,
                                                    .depth_bias = 2,
                                                    .slope_bias = slope}}};
        memcpy(inner->layers.view.world_to_clip, state->views.world_to_clip[i], sizeof(float[16]));
        fg_renders(
            pass,
            &(fg_render_desc){
                .depth = {.resource = state->desc.map, .load = FG_CLEAR, .layer = i, .layers = 1}});
        fgi_declare_layers(state->desc.layers, pass, FG_SHADOW_PHASE);
    }
}

static bool has_depth(const fg_resource_desc *map)
{
    return map->format && fg_describe_format(map->format)->aspects & FG_DEPTH_ASPECT;
}

/* Makes one coordinate of clip space `scale * dot(axis, point) + offset`. */
static void set_row(float matrix[16], uint32_t row, const float axis[3], float scale, float offset)
{
    for (uint32_t i = 0; i < 3; i++)
        matrix[4 * i + row] = axis[i] * scale;
    matrix[12 + row] = offset;
}

/* ---- Cascades ---- */

static frustum frustum_of(const fg_view *view)
{
    float inverse[16];
    fgi_invert(view->projection, inverse);
    float near_depth = fgi_has_reversed_z(view) ? 1 : 0;
    frustum edges;
    for (uint32_t i = 0; i < 4; i++) {
        float x = i & 1 ? 1 : -1, y = i & 2 ? 1 : -1;
        vec3 start, middle, end; /* the far plane may be at infinity */
        fgi_project(inverse, x, y, near_depth, start);
        fgi_project(inverse, x, y, 0.5F, middle);
        fgi_project(inverse, x, y, 1 - near_depth, end);
        float *direction = edges.directions[i];
        glm_vec3_sub(middle, start, direction);
        glm_vec3_divs(direction, fabsf(direction[2]), direction);
        edges.nearest = start[2] * direction[2];
        edges.farthest = end[2] * direction[2] > edges.nearest ? end[2] * direction[2] : FLT_MAX;
        glm_vec3_copy(start, edges.origins[i]);
        glm_vec3_muladds(direction, -edges.nearest, edges.origins[i]);
    }
    return edges;
}

/* Mostly logarithmic, which gives each cascade a like share of the screen. */
static float split(const frustum *edges, float fraction)
{
    float even = glm_lerp(edges->nearest, edges->farthest, fraction);
    if (edges->nearest <= 0)
        return even;
    return glm_lerp(even, edges->nearest * powf(edges->farthest / edges->nearest, fraction), 0.75F);
}

/* A sphere is the same size however the view turns. Returns its radius. */
static float bound_slice(frustum *edges, float start, float end, vec3 center)
{
    vec3 corners[8];
    glm_vec3_zero(center);
    for (uint32_t i = 0; i < 8; i++) {
        glm_vec3_copy(edges->origins[i % 4], corners[i]);
        glm_vec3_muladds(edges->directions[i % 4], i < 4 ? start : end, corners[i]);
        glm_vec3_muladds(corners[i], 0.125F, center);
    }
    float radius = 0;
    for (uint32_t i = 0; i < 8; i++)
        radius = fmaxf(radius, glm_vec3_distance(center, corners[i]));
    return radius;
}

static void light_axes(const float direction[3], vec3 axes[3])
{
    memcpy(axes[2], direction, sizeof(vec3));
    if (glm_vec3_norm2(axes[2]) == 0)
        axes[2][1] = -1;
    glm_vec3_normalize(axes[2]);
    glm_vec3_crossn(axes[2], fabsf(axes[2][1]) < 0.9F ? GLM_YUP : GLM_ZUP, axes[0]);
    glm_vec3_cross(axes[2], axes[0], axes[1]);
}

static void fit_cascades(shadows *state, const fg_resource_desc *map, float range)
{
    frustum edges = frustum_of(state->desc.view);
    edges.farthest = fminf(edges.farthest, range > edges.nearest ? range : edges.nearest + range);
    float view_to_world[16];
    fgi_invert(state->desc.view->world_to_view, view_to_world);
    vec3 axes[3];
    light_axes(state->desc.direction, axes);
    float side = (float)map->width, start = edges.nearest;
    state->views = (fg_shadow_views){.count = map->layers};
    for (uint32_t i = 0; i < map->layers; i++) {
        float end = split(&edges, (float)(i + 1) / (float)map->layers);
        vec3 center;
        /* One texel to spare on each side, as the centre moves to a whole one. */
        float radius = bound_slice(&edges, start, end, center) * side / (side - 2);
        fgi_project(view_to_world, center[0], center[1], center[2], center);
        float texel = 2 * radius / side, depth = 2 * radius + range;
        float *matrix = state->views.world_to_clip[i];
        for (uint32_t row = 0; row < 2; row++)
            set_row(matrix, row, axes[row], 1 / radius,
                    -2 * roundf(glm_vec3_dot(axes[row], center) / texel) / side);
        set_row(matrix, 2, axes[2], 1 / depth,
                (radius + range - glm_vec3_dot(axes[2], center)) / depth);
        matrix[15] = 1;
        state->views.texels[i] = texel;
        state->views.ends[i] = start = end;
    }
}

static void declare_cascades(fgi_ready *ready)
{
    shadows *state = fgi_state(ready);
    fg_resource_desc map = fg_describe(ready->graph, state->desc.map);
    float range = state->desc.range;
    if (!has_depth(&map) || map.layers > FG_MAX_CASCADES || map.width != map.height ||
        map.width < 4) {
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                       "`map` must be a square depth texture of this frame, at least 4 texels "
                       "wide, with at most FG_MAX_CASCADES layers");
    } else if (fgi_setting(ready, "range", &range, 100, FLT_MAX) &&
               fgi_check_view(ready, state->desc.view)) {
        fit_cascades(state, &map, range);
        add_maps(ready, "cascade");
    }
}

/* ---- Cube faces ---- */

static void aim_faces(shadows *state, float range)
{
    /* Across, down and into each face, as a cube sampler has them. */
    static const float axes[6][3][3] = {
        {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
        {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
        {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    float nearest = range / 1000, scale = range / (range - nearest);
    state->views = (fg_shadow_views){.cube_depth = {scale, -nearest * scale}, .count = 6};
    for (uint32_t face = 0; face < 6; face++) {
        float *matrix = state->views.world_to_clip[face];
        vec3 light;
        for (uint32_t i = 0; i < 3; i++)
            light[i] = glm_vec3_dot((float *)axes[face][i], state->desc.position);
        set_row(matrix, 0, axes[face][0], 1, -light[0]);
        set_row(matrix, 1, axes[face][1], 1, -light[1]);
        set_row(matrix, 2, axes[face][2], scale, -(light[2] + nearest) * scale);
        set_row(matrix, 3, axes[face][2], 1, -light[2]);
    }
}

static void declare_cube(fgi_ready *ready)
{
    shadows *state = fgi_state(ready);
    fg_resource_desc map = fg_describe(ready->graph, state->desc.map);
    float range = state->desc.range;
    if (!has_depth(&map) || map.layers != 6) {
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT, "`map` must be one depth cube of this frame");
    } else if (fgi_setting(ready, "range", &range, 100, FLT_MAX)) {
        aim_faces(state, range);
        add_maps(ready, "face");
    }
}

static const fgi_ready_type cascade_shadows = {.name = "Shadows",
                                               .desc_size = sizeof(fg_shadow_desc),
                                               .state_size = sizeof(shadows),
                                               .declare = declare_cascades};

static const fgi_ready_type cube_shadows = {.name = "Cube shadows",
                                            .desc_size = sizeof(fg_shadow_desc),
                                            .state_size = sizeof(shadows),
                                            .declare = declare_cube,
                                            .same_desc = &cascade_shadows};

fg_pass fg_create_cascade_shadows(fg_graph *graph, const char *name, const fg_shadow_desc *desc)
{
    return fgi_create_ready(graph, name, &cascade_shadows, desc);
}

fg_pass fg_create_cube_shadows(fg_graph *graph, const char *name, const fg_shadow_desc *desc)
{
    return fgi_create_ready(graph, name, &cube_shadows, desc);
}

fg_shadow_desc *fg_shadow_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &cascade_shadows);
}

const fg_shadow_views *fg_get_shadow_views(fg_pass pass)
{
    const shadows *state = fgi_ready_state(pass, &cascade_shadows);
    return state ? &state->views : NULL;
}
