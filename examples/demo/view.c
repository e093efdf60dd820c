#include "view.h"

#include "focus.frag.h"
#include "reflections.frag.h"

#include <string.h>

enum {
    CASCADES = 2
};

#define NEAR_PLANE 0.05f /* depth is this over the distance: reversed, with no far plane */

/* As in frame.glsl. */
struct frame_constants {
    mat4 world_to_clip, clip_to_world;
    mat4 world_to_shadow[CASCADES];
    vec4 shadow_texels;
    vec3 eye;
    float number;
    vec3 sun;
    uint32_t cascades;
    struct lamp lamps[MAX_LAMPS];
};

static void upload_constants(fg_context *context, void *user)
{
    struct view *view = user;
    const struct scene *scene = view->meshes.assets->scene;
    const fg_shadow_views *shadows = fg_get_shadow_views(view->shadows);
    struct frame_constants frame = {
        .number = (float)(view->frame++ % 64),
        .cascades = shadows->count,
    };
    mat4 world_to_view;
    mat4 projection;
    memcpy(world_to_view, view->matrices.world_to_view, sizeof world_to_view);
    fg_get_projection(context, &view->matrices, (float *)projection);
    glm_mat4_mul(projection, world_to_view, frame.world_to_clip);
    glm_mat4_inv(frame.world_to_clip, frame.clip_to_world);
    memcpy(frame.world_to_shadow, shadows->world_to_clip, sizeof frame.world_to_shadow);
    memcpy(frame.shadow_texels, shadows->texels, sizeof frame.shadow_texels);
    memcpy(frame.eye, view->eye, sizeof frame.eye);
    memcpy(frame.sun, scene->sun, sizeof frame.sun);
    memcpy(frame.lamps, scene->lamps, sizeof frame.lamps);
    fg_upload(context, &(fg_region){.resource = view->constants}, &frame, sizeof frame);
}

/* ---- Resources: all transients, whose memory the graph shares ---- */

static fg_resource create_target(const struct view *view, const char *name, fg_format format)
{
    return fg_create_retained(view->meshes.assets->graph, name,
                              &(fg_resource_desc){format, .relative_to = view->light});
}

static fg_resource_desc describe_light(const struct view_desc *desc, float width)
{
    return (fg_resource_desc){FG_RGBA16_FLOAT, .relative_to = desc->target, .scale = width,
                              .scale_y = 1};
}

/* Shadows are as fine as a picture of this height can show. */
static fg_resource_desc describe_shadow_map(const struct view_desc *desc, uint32_t height)
{
    uint32_t side = 256;
    while (side < 2 * height && side < 4096)
        side *= 2;
    return (fg_resource_desc){FG_DEPTH16_UNORM, side, side, .layers = desc->probe ? 1 : CASCADES,
                              .type = FG_TEXTURE_ARRAY};
}

enum {
    DEPTH_BINDING = FIRST_OWN_BINDING,
    COLOR_BINDING,
    NORMAL_BINDING,
    OCCLUSION_BINDING
};

static void create_resources(struct view *view, const struct assets *assets)
{
    fg_graph *graph = assets->graph;
    fg_resource_desc light = describe_light(&view->desc, 1);
    view->light = fg_create_retained(graph, "light", &light);
    view->depth = create_target(view, "depth", FG_DEPTH32_FLOAT);
    view->constants = fg_create_retained(
        graph, "constants", &(fg_resource_desc){.size = sizeof(struct frame_constants)});
    fg_resource_desc shadow_map = describe_shadow_map(&view->desc, 0);
    view->shadow_map = fg_create_retained(graph, "shadow map", &shadow_map);

    fg_bind *bindings = view->bindings;
    bindings[FRAME_BINDING].resource = view->constants;
    bindings[SHADOW_BINDING].resource = view->shadow_map;
    bindings[ENVIRONMENT_BINDING].resource = assets->environment;
    bindings[DEPTH_BINDING].resource = view->depth;
    bindings[COLOR_BINDING].resource = create_target(view, "color", FG_RGBA8_SRGB);
    bindings[NORMAL_BINDING].resource = create_target(view, "normals", FG_RGBA16_FLOAT);
    bindings[OCCLUSION_BINDING].resource = create_target(view, "occlusion", FG_R8_UNORM);
    memcpy(view->meshes.lighting, bindings, sizeof view->meshes.lighting);
}

/* ---- Passes ---- */

static fg_pass append(const struct view *view, fg_list list, fg_pass pass)
{
    fg_camera_append(view->camera, list, pass);
    return pass;
}

static void add_before_passes(struct view *view, const struct assets *assets)
{
    fg_pass constants = fg_create_frame_pass(
        assets->graph,
        &(fg_frame_pass_desc){"Constants", FG_TRANSFER, .execute = upload_constants, .user = view});
    fg_writes_with(constants, &(fg_use){view->constants, FG_COPY, .load = FG_DISCARD});
    append(view, FG_BEFORE_PASSES, constants);

    const float *sun = assets->scene->sun;
    fg_shadow_desc shadows = {.layers = {mesh_layer(&view->meshes)},
                              .map = view->shadow_map,
                              .range = view->desc.probe ? 10 : 18,
                              .direction = {-sun[0], -sun[1], -sun[2]},
                              .view = &view->matrices};
    view->shadows = append(view, FG_BEFORE_PASSES,
                           fg_create_cascade_shadows(assets->graph, "Shadows", &shadows));
}

/* A pass over the screen. It lies at depth 0, the far plane, so a depth test can pick the sky. */
static fg_pass add_screen_pass(const struct view *view, const char *name, fg_program program,
                               fg_draw_state state)
{
    fg_shader_pass_desc desc = {
        .draw = {.program = program, .state = state},
        .renders = {{{.resource = view->light}}, .depth = {view->depth, .load = FG_READ_ONLY}},
    };
    memcpy(desc.draw.bindings, view->bindings, sizeof view->bindings);
    return append(view, FG_REPLACING_PASSES,
                  fg_create_shader_pass(view->camera.graph, name, &desc));
}

static void add_opaque_passes(struct view *view, const struct assets *assets)
{
    fg_graph *graph = assets->graph;
    fg_scene_desc gbuffer = {
        {mesh_layer(&view->meshes)}, &view->matrices, .phases = FG_OPAQUE_PHASE};
    gbuffer.renders.colors[0] = (fg_target){view->light, .load = FG_CLEAR};
    for (int i = COLOR_BINDING; i <= OCCLUSION_BINDING; i++)
        gbuffer.renders.colors[i - DEPTH_BINDING] =
            (fg_target){view->bindings[i].resource, .load = FG_CLEAR};
    gbuffer.renders.depth = (fg_target){view->depth, FG_CLEAR, .clear.depth.reversed_z = true};
    append(view, FG_REPLACING_PASSES, fg_create_scene_pass(graph, "G-buffer", &gbuffer));

    fg_ssao_desc ssao = {view->bindings[OCCLUSION_BINDING].resource, view->depth, &view->matrices,
                         .radius = 0.45f, .intensity = 1.4f};
    view->effects[OCCLUSION] =
        append(view, FG_REPLACING_PASSES, fg_create_ssao(graph, "Ambient occlusion", &ssao));
    fg_set_enabled(view->effects[OCCLUSION], !view->desc.probe);

    add_screen_pass(view, "Lighting", assets->lighting,
                    (fg_draw_state){.blend = FG_BLEND_ADD, .depth_test = FG_LESS});
    add_screen_pass(view, "Sky", assets->sky, (fg_draw_state){.depth_test = FG_EQUAL});
}

static void add_see_through_passes(struct view *view, const struct assets *assets)
{
    fg_effect_desc reflections = {.shader = reflections_frag};
    memcpy(reflections.bindings, view->bindings, sizeof view->bindings);
    view->effects[REFLECTIONS] = append(
        view, FG_REPLACING_PASSES, fg_create_effect(assets->graph, "Reflections", &reflections));
    view->effects[HAZE] = add_screen_pass(view, "Haze", assets->haze,
                                          (fg_draw_state){.blend = FG_BLEND_PREMULTIPLIED});

    fg_scene_desc glass = {
        {mesh_layer(&view->meshes)},
        &view->matrices,
        FG_TRANSPARENT_PHASE,
        .renders = {{{.resource = view->light}}, .depth = {view->depth, .load = FG_READ_ONLY}},
    };
    append(view, FG_REPLACING_PASSES, fg_create_scene_pass(assets->graph, "Glass", &glass));
}

static void add_after_passes(struct view *view, fg_graph *graph)
{
    fg_pass *effects = view->effects;
    fg_effect_desc focus = {focus_frag, .constants = view->lens,
                            .constants_size = sizeof view->lens};
    memcpy(focus.bindings, view->bindings, sizeof view->bindings);
    effects[DEPTH_OF_FIELD] = fg_create_effect(graph, "Depth of field", &focus);
    effects[ANTI_ALIASING] = fg_create_taa(graph, NULL, &(fg_taa_desc){.view = &view->matrices});
    effects[BLOOM] = fg_create_bloom(graph, NULL, &(fg_bloom_desc){.intensity = 0.07f});
    effects[AUTO_EXPOSURE] =
        fg_create_auto_exposure(graph, NULL, &(fg_exposure_desc){.key = 0.23f});
    effects[TONE_MAPPING] = fg_create_tone_map(graph, NULL, NULL);
    view->compose =
        fg_create_compose_pass(graph, NULL, &(fg_compose_desc){.target = view->desc.target});
    fg_append(view->compose, FG_BEFORE_PASSES, effects[AUTO_EXPOSURE]);
    fg_append(view->compose, FG_BEFORE_PASSES, effects[TONE_MAPPING]);
    for (int i = DEPTH_OF_FIELD; i <= BLOOM; i++)
        append(view, FG_AFTER_PASSES, effects[i]);
    append(view, FG_AFTER_PASSES, view->compose);
}

void create_view(struct view *view, const struct assets *assets, const struct view_desc *desc)
{
    *view = (struct view){.desc = *desc, .meshes.assets = assets};
    create_resources(view, assets);
    fg_camera_desc camera = {
        .renders = {{{.resource = view->light}}, .depth.resource = view->depth}};
    view->camera = fg_create_camera(assets->graph, &camera, NULL);
    add_before_passes(view, assets);
    add_opaque_passes(view, assets);
    if (desc->probe)
        return;
    add_see_through_passes(view, assets);
    add_after_passes(view, assets->graph);
}

void destroy_view(struct view *view)
{
    fg_graph *graph = view->camera.graph;
    for (fg_list list = FG_BEFORE_PASSES; list <= FG_REPLACING_PASSES; list++)
        for (size_t i = 0; fg_camera_listed(view->camera, list, i).id; i++)
            fg_destroy_frame_pass(fg_camera_listed(view->camera, list, i));
    fg_destroy_frame_pass(view->effects[AUTO_EXPOSURE]);
    fg_destroy_frame_pass(view->effects[TONE_MAPPING]);
    fg_destroy_camera(view->camera);
    for (int i = FRAME_BINDING; i <= OCCLUSION_BINDING; i++)
        if (i != ENVIRONMENT_BINDING)
            fg_destroy_resource(graph, view->bindings[i].resource);
    fg_destroy_resource(graph, view->light);
    arrfree(view->meshes.meshes);
}

void place_view(struct view *view, float left, float width)
{
    fg_resource_desc light = describe_light(&view->desc, width);
    fg_resize(view->camera.graph, view->light, &light);
    memcpy(fg_compose_settings(view->compose)->rect, (float[]){left, 0, width, 1},
           sizeof(float[4]));
}

/* ---- Aiming ---- */

void look_along(struct view *view, vec3 eye, vec3 direction, vec3 up, float field_of_view)
{
    fg_resource_desc size = fg_describe(view->camera.graph, view->light);
    fg_resource_desc shadow_map = describe_shadow_map(&view->desc, size.height);
    fg_resize(view->camera.graph, view->shadow_map, &shadow_map);

    float zoom = 1 / tanf(field_of_view / 2);

    view->matrices = (fg_view){.projection = {[0] = zoom * (float)size.height / (float)size.width,
                                              [5] = -zoom,
                                              [11] = -1,
                                              [14] = NEAR_PLANE}};
    mat4 world_to_view;
    glm_look(eye, direction, up, world_to_view);
    memcpy(view->matrices.world_to_view, world_to_view, sizeof world_to_view);
    glm_vec3_copy(eye, view->eye);

    const struct scene *scene = view->meshes.assets->scene;
    list_meshes(&view->meshes, view->desc.probe ? scene->backdrop_meshes : arrlenu(scene->meshes),
                eye);
}

void look_from_orbit(struct view *view, struct orbit orbit)
{
    vec3 direction;
    orbit_direction(&orbit, direction);
    glm_vec3_muladds(direction, -orbit.distance, orbit.target);
    look_along(view, orbit.target, direction, GLM_YUP, orbit.field_of_view);
    view->lens[0] = NEAR_PLANE / (orbit.distance + 1);
    view->lens[1] = orbit.blur;
}
