/* Scene passes and depth prepasses, which draw the user's layers. */
#include "passes/ready/ready.h"

typedef struct scene {
    fg_scene_desc desc;
    bool reversed, writes_depth; /* as it was last added */
} scene;

static bool has_phase(const fg_layer *layer, fg_phase phase)
{
    return layer->draw && (layer->phases ? layer->phases & phase : phase != FG_TRANSPARENT_PHASE);
}

void fgi_declare_layers(const fg_layer *layers, fg_pass pass, fg_phase phase)
{
    for (const fg_layer *layer = layers; layer < layers + FG_MAX_SCENE_LAYERS; layer++)
        if (has_phase(layer, phase) && layer->declare)
            layer->declare(pass, phase, layer->user);
}

void fgi_draw_layers(const fg_layer *layers, fg_context *context, const fg_layer_view *view)
{
    for (const fg_layer *layer = layers; layer < layers + FG_MAX_SCENE_LAYERS; layer++)
        if (has_phase(layer, view->phase))
            layer->draw(context, view, layer->user);
}

static uint32_t phases_of(fgi_ready *ready)
{
    const fg_scene_desc *desc = fgi_state(ready);
    uint32_t both = FG_OPAQUE_PHASE | FG_TRANSPARENT_PHASE;
    if (ready->type->same_desc)
        return FG_PREPASS_PHASE;
    return desc->phases ? desc->phases & both : both;
}

static void keep(fg_load *load)
{
    if (*load != FG_READ_ONLY)
        *load = FG_KEEP;
}

/* Deciding this frame by frame lets a prepass or an opaque pass be switched off. */
static void clear_once(fgi_ready *ready, fg_render_desc *renders, uint32_t aspects)
{
    fgi_kit *kit = ready->kit;
    uint64_t camera = fg_current_camera(ready->graph).id;
    if (kit->camera != camera)
        kit->cleared = 0;
    kit->camera = camera;
    for (uint32_t i = 0; kit->cleared & FG_COLOR_ASPECT && i < FG_MAX_COLORS; i++)
        keep(&renders->colors[i].load);
    if (kit->cleared & FG_DEPTH_ASPECT) {
        keep(&renders->depth.load);
        keep(&renders->stencil_load);
    }
    if (fg_is_execute_enabled(ready->self))
        kit->cleared |= aspects;
}

static void declare_scene(fgi_ready *ready)
{
    scene *state = fgi_state(ready);
    uint32_t phases = phases_of(ready);
    bool prepass = phases == FG_PREPASS_PHASE;
    fg_render_desc renders = state->desc.renders;
    if (!fgi_names_target(&renders) && fgi_camera_renders(ready->graph, &renders))
        clear_once(ready, &renders, FG_DEPTH_ASPECT | (prepass ? 0 : FG_COLOR_ASPECT));
    else
        fgi_keep_to_camera(ready->graph, &renders);
    if (prepass && !renders.depth.resource.id) {
        fgi_ready_fail(ready, FG_ERROR_ATTACHMENTS,
                       "a prepass needs a depth target; give one to its camera, or in `renders`");
        return;
    }
    if (prepass)
        memset(renders.colors, 0, sizeof renders.colors);
    if (state->desc.view)
        renders.depth.clear.depth.reversed_z |= fgi_has_reversed_z(state->desc.view);
    state->reversed = renders.depth.clear.depth.reversed_z;
    state->writes_depth = renders.depth.load != FG_READ_ONLY;
    fg_renders(ready->self, &renders);
    for (fg_phase phase = FG_OPAQUE_PHASE; phase <= FG_PREPASS_PHASE; phase *= 2)
        if (phases & phase)
            fgi_declare_layers(state->desc.layers, ready->self, phase);
}

static void run_scene(fg_context *context, void *user)
{
    const scene *state = fgi_state(user);
    fg_layer_view view = {.world_to_clip = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    if (state->desc.view) {
        fg_get_projection(context, state->desc.view, view.world_to_clip);
        fgi_multiply(view.world_to_clip, state->desc.view->world_to_view, view.world_to_clip);
    }
    for (view.phase = FG_OPAQUE_PHASE; view.phase <= FG_PREPASS_PHASE; view.phase *= 2) {
        bool blends = view.phase == FG_TRANSPARENT_PHASE;
        view.state =
            (fg_draw_state){.cull = blends ? FG_CULL_NONE : FG_CULL_BACK,
                            .blend = blends ? FG_BLEND_ALPHA : FG_BLEND_NONE,
                            .depth_test = state->reversed ? FG_GREATER_EQUAL : FG_LESS_EQUAL,
                            .depth_write = state->writes_depth && !blends};
        if (phases_of(user) & view.phase)
            fgi_draw_layers(state->desc.layers, context, &view);
    }
}

static const fgi_ready_type scene_pass = {.name = "Scene",
                                          .kind = FG_RENDER,
                                          .desc_size = sizeof(fg_scene_desc),
                                          .state_size = sizeof(scene),
                                          .declare = declare_scene,
                                          .execute = run_scene};

static const fgi_ready_type depth_prepass = {.name = "Prepass",
                                             .kind = FG_RENDER,
                                             .desc_size = sizeof(fg_scene_desc),
                                             .state_size = sizeof(scene),
                                             .declare = declare_scene,
                                             .execute = run_scene,
                                             .same_desc = &scene_pass};

fg_pass fg_create_scene_pass(fg_graph *graph, const char *name, const fg_scene_desc *desc)
{
    return fgi_create_ready(graph, name, &scene_pass, desc);
}

fg_pass fg_create_depth_prepass(fg_graph *graph, const char *name, const fg_scene_desc *desc)
{
    return fgi_create_ready(graph, name, &depth_prepass, desc);
}

fg_scene_desc *fg_scene_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &scene_pass);
}
