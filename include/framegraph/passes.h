/*
 * Ready-made frame passes, in framegraph::passes. The rules at the top of framegraph.h apply, and:
 *
 * Each fg_create_ function gives a frame pass that you own, or none on failure. A NULL name or
 * descriptor means the default. fg_destroy_frame_pass, or the end of the graph, frees the pass with
 * all that it made, and nothing that it was given.
 *
 * Each _settings function gives the pass's descriptor, to read or change in place while it lives;
 * NULL for any other pass. The descriptor is read whenever the pass is added to a frame, so it may
 * name that frame's transients. Keep its resources as they are from then until the frame has run.
 * `constants`, `view` and `user` are borrowed.
 *
 * In a camera's lists, a `color` or `depth` of none is the camera's own, resolved if it has a
 * resolve target. There, of any texture as large as the camera's target, a pass that draws works on
 * the camera's rectangle alone. Elsewhere a `color` of none is the back buffer.
 *
 * Mips, grabs, shadows, effects and what follows them are groups: their work is done by inner
 * passes, which run between the group's on_before and its on_after.
 */
#ifndef FRAMEGRAPH_PASSES_H
#define FRAMEGRAPH_PASSES_H

#include <framegraph/program.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Your own shaders. These passes declare what the shaders read and write ---- */

typedef struct fg_shader_pass_desc {
    fg_spirv shader;   /* a fragment shader, read once, for a `draw` that names no program */
    fg_draw_desc draw; /* with neither, the pass only clears */
    /* Naming no target: the camera's colour, or else the back buffer; and the camera's depth, if
       `draw` tests or writes depth or stencil. */
    fg_render_desc renders;
} fg_shader_pass_desc;

/* A render pass of one draw: with `shader`, over its whole viewport. */
FG_API fg_pass fg_create_shader_pass(fg_graph *graph, const char *name,
                                     const fg_shader_pass_desc *desc);
FG_API fg_shader_pass_desc *fg_shader_pass_settings(fg_pass pass);

typedef struct fg_compute_pass_desc {
    fg_spirv shader; /* a compute shader, read once, for the dispatches that name no program */
    /* Copied when the pass is made; an array that you set later is borrowed. Sizes and constants
       may change as late as on_before. A dispatch does not see what the others write. */
    fg_dispatch_desc *dispatches;
    uint32_t dispatch_count;
} fg_compute_pass_desc;

FG_API fg_pass fg_create_compute_pass(fg_graph *graph, const char *name,
                                      const fg_compute_pass_desc *desc);
FG_API fg_compute_pass_desc *fg_compute_pass_settings(fg_pass pass);

/* ---- Copies ---- */

typedef struct fg_copy_desc {
    fg_region target, source;
} fg_copy_desc;

/* Passes that do what fg_copy and fg_blit do, and one that resolves colour or depth samples. */
FG_API fg_pass fg_create_copy_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc);
FG_API fg_pass fg_create_blit_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc);
FG_API fg_pass fg_create_resolve_pass(fg_graph *graph, const char *name, const fg_copy_desc *desc);
FG_API fg_copy_desc *fg_copy_settings(fg_pass pass);

typedef struct fg_mip_desc {
    fg_resource texture;
} fg_mip_desc;

/* Makes each further mip of the texture, in every layer, from the one before. */
FG_API fg_pass fg_create_mip_pass(fg_graph *graph, const char *name, const fg_mip_desc *desc);
FG_API fg_mip_desc *fg_mip_settings(fg_pass pass);

/* Each copy is optional, and is as large as its source, with its format and one sample. */
typedef struct fg_grab_desc {
    fg_resource color_copy; /* its mips are made too */
    fg_resource depth_copy;
    fg_resource color, depth;
} fg_grab_desc;

/* Copies or resolves what has been drawn so far, for later draws to sample. */
FG_API fg_pass fg_create_grab_pass(fg_graph *graph, const char *name, const fg_grab_desc *desc);
FG_API fg_grab_desc *fg_grab_settings(fg_pass pass);

/* ---- The scene ---- */

/* Where a camera is: column-major matrices, into the clip space of program.h. The projection may be
   perspective, or orthographic along -z; reversed or infinite. Set them before a pass is added. */
typedef struct fg_view {
    float world_to_view[16];
    float projection[16];
} fg_view;

/* For callbacks: the view's projection, moved by the jitter of this frame's TAA pass on that very
   fg_view, if there is one. */
FG_API void fg_get_projection(const fg_context *context, const fg_view *view, float projection[16]);

typedef enum fg_phase {
    FG_OPAQUE_PHASE = 1 << 0,
    FG_TRANSPARENT_PHASE = 1 << 1,
    FG_PREPASS_PHASE = 1 << 2,
    FG_SHADOW_PHASE = 1 << 3
} fg_phase;

/* What a layer is asked to draw. */
typedef struct fg_layer_view {
    fg_phase phase;
    uint32_t index;          /* of the cascade or cube face */
    float world_to_clip[16]; /* with jitter; the identity if the pass has no view */
    fg_draw_state state;     /* the usual one for the phase */
} fg_layer_view;

/* A part of your scene. It may draw with fg_draw or with the graphics API. */
typedef struct fg_layer {
    void (*draw)(fg_context *context, const fg_layer_view *view, void *user);
    void (*declare)(fg_pass pass, fg_phase phase, void *user); /* optional: what `draw` reads */
    void *user;
    uint32_t phases; /* fg_phase bits; 0 means all but the transparent one */
} fg_layer;

enum {
    FG_MAX_SCENE_LAYERS = 16,
    FG_MAX_CASCADES = 8
};

typedef struct fg_scene_desc {
    fg_layer layers[FG_MAX_SCENE_LAYERS]; /* those without `draw` are skipped */
    const fg_view *view;                  /* optional */
    uint32_t phases; /* of a scene pass: opaque or transparent alone; 0 means both */
    /* Naming no target: the camera's. Then the first of the camera's prepasses and scene passes to
       use a target takes its clear, and the others keep what is there. */
    fg_render_desc renders;
} fg_scene_desc;

/* For a camera's replacing passes. A scene pass draws the opaque phase of each layer in order, then
   the transparent phase. A prepass draws its own phase, into the depth target alone. */
FG_API fg_pass fg_create_scene_pass(fg_graph *graph, const char *name, const fg_scene_desc *desc);
FG_API fg_pass fg_create_depth_prepass(fg_graph *graph, const char *name,
                                       const fg_scene_desc *desc);
FG_API fg_scene_desc *fg_scene_settings(fg_pass pass);

typedef struct fg_shadow_desc {
    fg_layer layers[FG_MAX_SCENE_LAYERS];
    fg_resource map;    /* a depth texture: a cube, or one layer for each cascade */
    float range;        /* how far shadows reach, from the viewer or the point light; 0 means 100 */
    float slope_bias;   /* 0 means 2 */
    float position[3];  /* of a point light */
    float direction[3]; /* in which a directional light shines; 0 means along -y */
    const fg_view *view; /* that the cascades cover. Casters count up to `range` beyond each */
} fg_shadow_desc;

/* Each clears the map and draws the shadow phase into every layer. Cascades keep their size and
   move by whole texels, so their edges do not shimmer. */
FG_API fg_pass fg_create_cascade_shadows(fg_graph *graph, const char *name,
                                         const fg_shadow_desc *desc);
FG_API fg_pass fg_create_cube_shadows(fg_graph *graph, const char *name,
                                      const fg_shadow_desc *desc);
FG_API fg_shadow_desc *fg_shadow_settings(fg_pass pass);

/* What a shader needs to read a shadow map. */
typedef struct fg_shadow_views {
    float world_to_clip[FG_MAX_CASCADES][16]; /* of each cascade or face */
    float ends[FG_MAX_CASCADES];   /* how far each cascade reaches, along the view's axis */
    float texels[FG_MAX_CASCADES]; /* the side of its texels, in the world */
    float cube_depth[2]; /* a cube holds [0] + [1] / d, where d is the largest of |x|, |y|, |z| */
    uint32_t count;
} fg_shadow_views;

/* The views of a shadow pass as it was last added, valid while it lives; NULL for any other. */
FG_API const fg_shadow_views *fg_get_shadow_views(fg_pass pass);

/* ---- Effects ----
 * Each is a group that changes the 2D texture `color` in place, so fg_set_enabled is all that it
 * takes to switch one off. What it needs besides follows the size of `color`. A `sigma` or
 * `intensity` of 0 is given its default when the pass is made; set later, it fades the effect out.
 */

typedef struct fg_effect_desc {
    fg_spirv shader; /* a fragment shader, read once. Binding 0 is `color` as it was, at `uv` */
    fg_resource color;
    fg_bind bindings[FG_MAX_BINDINGS]; /* the others; of binding 0, set only the sampler */
    const void *constants;
    size_t constants_size;
} fg_effect_desc;

/* An effect of your own. */
FG_API fg_pass fg_create_effect(fg_graph *graph, const char *name, const fg_effect_desc *desc);
FG_API fg_effect_desc *fg_effect_settings(fg_pass pass);

typedef struct fg_blur_desc {
    fg_resource color;
    float sigma; /* of the Gaussian, in texels, up to 64; 0 means 2 */
} fg_blur_desc;

FG_API fg_pass fg_create_blur(fg_graph *graph, const char *name, const fg_blur_desc *desc);
FG_API fg_blur_desc *fg_blur_settings(fg_pass pass);

typedef struct fg_bloom_desc {
    fg_resource color;
    float intensity; /* the share of light that is scattered, up to 1; 0 means 0.05 */
    float spread;    /* the share that each level hands to the next wider, up to 1; 0 means 0.7 */
    float threshold; /* not 0: only what is brighter glows, and that glow is added */
} fg_bloom_desc;

FG_API fg_pass fg_create_bloom(fg_graph *graph, const char *name, const fg_bloom_desc *desc);
FG_API fg_bloom_desc *fg_bloom_settings(fg_pass pass);

typedef struct fg_ssao_desc {
    /* Multiplied by how much of its sky each texel sees: the lit picture or, better, an occlusion
       texture that your lighting applies to ambient light. */
    fg_resource color;
    fg_resource depth;
    const fg_view *view;
    float radius;    /* in the world; 0 means 0.5 */
    float intensity; /* an exponent; 0 means 1 */
    bool replaces;   /* `color` gets the occlusion alone, whatever it held */
} fg_ssao_desc;

/* Ambient occlusion from the horizons in the depth texture, in compute. */
FG_API fg_pass fg_create_ssao(fg_graph *graph, const char *name, const fg_ssao_desc *desc);
FG_API fg_ssao_desc *fg_ssao_settings(fg_pass pass);

typedef struct fg_taa_desc {
    fg_resource color, depth;
    /* Optional: each texel's uv now, less its uv a frame ago, without jitter. With none, only the
       view's motion is followed. */
    fg_resource motion;
    const fg_view *view; /* the one that the scene is drawn with, which this pass jitters */
    float blend;         /* the share of the new frame, up to 1; 0 means 0.1 */
} fg_taa_desc;

/* Temporal anti-aliasing. It has a history, so make one for each camera. */
FG_API fg_pass fg_create_taa(fg_graph *graph, const char *name, const fg_taa_desc *desc);
FG_API fg_taa_desc *fg_taa_settings(fg_pass pass);

/* Makes a TAA or auto-exposure pass forget the frames before, as a cut in the picture calls for.
   One that has missed eight frames in a row does so by itself. */
FG_API void fg_restart(fg_pass pass);

/* ---- From light to the screen ---- */

typedef struct fg_compose_desc {
    fg_resource color;  /* linear light */
    fg_resource target; /* none means the back buffer. Unless it holds floats, it gets sRGB */
    float rect[4];      /* of the target, as a camera's; all 0 means the camera's, or all of it */
} fg_compose_desc;

/* Draws `color` into the target. In that one draw it applies the auto-exposure and the tone mapping
   that are enabled among its before passes, which is the only place for those two. */
FG_API fg_pass fg_create_compose_pass(fg_graph *graph, const char *name,
                                      const fg_compose_desc *desc);
FG_API fg_compose_desc *fg_compose_settings(fg_pass pass);

typedef struct fg_exposure_desc {
    float key;     /* what the mean luminance becomes; 0 means 0.18 */
    float limit;   /* the most that it brightens or darkens, in stops; 0 means 10 */
    float speed;   /* it adapts by 1 - exp(-speed * elapsed) a frame; 0 means 2 */
    float elapsed; /* seconds since the frame before; 0 means 1/60 */
} fg_exposure_desc;

/* Exposure from a histogram, without its darkest and brightest tenth. It starts fully adapted, and
   has a history, so make one for each camera. */
FG_API fg_pass fg_create_auto_exposure(fg_graph *graph, const char *name,
                                       const fg_exposure_desc *desc);
FG_API fg_exposure_desc *fg_exposure_settings(fg_pass pass);

typedef enum fg_tone_curve {
    FG_ACES_CURVE,    /* filmic: Stephen Hill's fit */
    FG_NEUTRAL_CURVE, /* keeps hues: Khronos PBR Neutral */
    FG_REINHARD_CURVE /* c / (1 + c) */
} fg_tone_curve;

typedef struct fg_tone_map_desc {
    fg_tone_curve curve;
    float stops; /* of exposure, ahead of the curve */
} fg_tone_map_desc;

FG_API fg_pass fg_create_tone_map(fg_graph *graph, const char *name, const fg_tone_map_desc *desc);
FG_API fg_tone_map_desc *fg_tone_map_settings(fg_pass pass);

#ifdef __cplusplus
}
#endif

#endif
