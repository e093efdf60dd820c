/* What the ready-made passes share: their lives, their cameras, and the inner passes of a group. */
#ifndef FGI_READY_H
#define FGI_READY_H

#include "base/memory.h"

#include <framegraph/passes.h>

typedef struct fgi_ready fgi_ready;

/* A type of ready-made pass. Its state starts with its descriptor. */
typedef struct fgi_ready_type {
    const char *name;
    fg_pass_kind kind; /* FG_PLAIN for a group, whose work is done by inner builder passes */
    size_t desc_size;
    size_t state_size; /* 0 means desc_size */
    bool (*create)(fgi_ready *ready);
    void (*frame_update)(fgi_ready *ready);
    void (*declare)(fgi_ready *ready);
    fg_callback *execute;                   /* gets the fgi_ready */
    const struct fgi_ready_type *same_desc; /* another type, whose settings function serves it */
} fgi_ready_type;

typedef struct fgi_built_in {
    const uint32_t *words;
    fg_program program;
} fgi_built_in;

typedef struct fgi_jitter {
    const fg_view *view;
    float offset[2]; /* in clip space */
} fgi_jitter;

/* What the ready-made passes of one graph have in common. */
typedef struct fgi_kit {
    const fg_allocator *allocator;
    FGI_ARRAY(fgi_built_in) programs;
    FGI_ARRAY(union fgi_inner *) inner; /* the first `count` are in use by this frame */
    fgi_ready *composing;               /* the compose pass whose before passes are being added */

    /* Of the frame being declared: */
    uint64_t frame; /* its fg_frame_id */
    FGI_ARRAY(fgi_jitter) jitters;
    uint64_t camera;  /* of the latest scene pass, */
    uint32_t cleared; /* and the fg_aspect bits of its targets that have had their clear */
} fgi_kit;

struct fgi_ready {
    const fgi_ready_type *type;
    fg_graph *graph;
    fgi_kit *kit;
    fg_pass self;
    fgi_ready *outer; /* what fgi_kit.composing was before this pass took its place */
    uint64_t frame,
        recording; /* the fgi_kit.frame and fg_recording_frame that last claimed its history */
    /* Optional, and freed with the pass: */
    fg_program program;
    fg_resource history;
    void *memory;
    max_align_t state[];
};

fg_pass fgi_create_ready(fg_graph *graph, const char *name, const fgi_ready_type *type,
                         const void *desc);

/* The state of a pass of that type, or NULL. */
void *fgi_ready_state(fg_pass pass, const fgi_ready_type *type);

static inline void *fgi_state(fgi_ready *ready)
{
    return ready->state;
}

/* Keeps an error that names the pass, for the next fg_build. Returns false. */
FGI_PRINTF(3, 4) bool fgi_ready_fail(fgi_ready *ready, fg_result code, const char *format, ...);

/* Gives 0 its `usual` value. False, with an error, unless the setting is from 0 to `most`. */
bool fgi_setting(fgi_ready *ready, const char *field, float *value, float usual, float most);

/* False, with an error, if the pass was already added to this frame. After a pause, the history
   starts anew. */
bool fgi_claim_history(fgi_ready *ready);

/* Makes ready->program from the user's shader. */
bool fgi_own_program(fgi_ready *ready, fg_program_desc desc);

/* The kit as of the frame being recorded; NULL if that has none of these passes. */
const fgi_kit *fgi_recorded_kit(const fg_context *context);

/* ---- Cameras and views ---- */

/* The texels of a 2D texture that a pass works on. */
typedef struct fgi_area {
    fg_resource resource;
    fg_format format;
    fg_rect rect;
    float bounds[4]; /* the same, for a shader */
    bool whole;
} fgi_area;

static inline bool fgi_names_target(const fg_render_desc *renders)
{
    return renders->colors[0].resource.id || renders->depth.resource.id || renders->no_targets;
}

/* The current camera's targets, with the back buffer named. False if there is no camera. */
bool fgi_camera_renders(fg_graph *graph, fg_render_desc *renders);

/* The one-sample image that a pass with no `color` or `depth` of its own works on. */
fg_target fgi_default_target(fg_graph *graph, fg_aspect aspect);

/* Keeps the viewport and the clears to the camera's rectangle, on targets as large as its own. */
void fgi_keep_to_camera(fg_graph *graph, fg_render_desc *renders);

/* The area of `given`, or of the default. False if it is empty, or, with an error, unsuitable. */
bool fgi_find_area(fgi_ready *ready, const char *field, fg_resource given, fg_aspect aspect,
                   fgi_area *area);

/* All of a texture, whose size `texture` gives. */
fgi_area fgi_whole_area(fg_resource resource, const fg_resource_desc *texture);

/* Leaves the part of `rect` that lies in the texture. */
fg_rect fgi_clip(fg_rect rect, const fg_resource_desc *texture);

/* False, with an error, unless there is a view and its matrices have inverses. */
bool fgi_check_view(fgi_ready *ready, const fg_view *view);

/* Whether nearer points have the greater depth. */
bool fgi_has_reversed_z(const fg_view *view);

/* Column-major matrices of any alignment. The result may be one of the arguments. */
void fgi_multiply(const float a[16], const float b[16], float product[16]);
void fgi_invert(const float matrix[16], float inverse[16]);

/* The point (x, y, z, 1) through the matrix, divided by its w. */
void fgi_project(const float matrix[16], float x, float y, float z, float point[3]);

/* ---- The inner passes of a group ---- */

typedef struct fgi_layer_call {
    const fg_layer *layers;
    fg_layer_view view;
} fgi_layer_call;

/* What an inner pass executes with. It lasts as long as the frame. */
typedef union fgi_inner {
    struct {
        union {
            fg_draw_desc draw;
            fg_dispatch_desc dispatch;
        };
        unsigned char constants[FG_MAX_CONSTANTS];
    };
    fg_copy_desc copy;
    fgi_layer_call layers;
} fgi_inner;

typedef struct fgi_label {
    char text[160];
} fgi_label;

/* "NOUN NUMBER", for a number below 100. */
fgi_label fgi_numbered(const char *noun, uint32_t number);

/* Adds the builder pass "GROUP STEP", whose callback gets the result. NULL if memory ran out. */
fgi_inner *fgi_add_inner(fgi_ready *ready, const char *step, fg_pass_kind kind,
                         fg_callback *execute, fg_pass *pass);

/* A transient named "GROUP STEP", all of which is the area. */
fgi_area fgi_scratch(fgi_ready *ready, const char *step, fg_format format, uint32_t width,
                     uint32_t height);

/* Inner passes of one draw over an area, and of one dispatch. The descriptor is copied with its
   constants; `shader` is a built-in one, or none for a draw that names its program. */
void fgi_add_draw(fgi_ready *ready, const char *step, fg_spirv shader, const fgi_area *target,
                  const fg_draw_desc *draw);
void fgi_add_dispatch(fgi_ready *ready, const char *step, fg_spirv shader,
                      const fg_dispatch_desc *dispatch);

/* An inner pass that copies an area into another of its size. */
void fgi_add_area_copy(fgi_ready *ready, const char *step, const fgi_area *target,
                       const fgi_area *source);

/* Binds the first mip of an area's texture. */
static inline fg_bind fgi_bind_area(const fgi_area *area)
{
    return (fg_bind){.resource = area->resource, .mips = 1};
}

/* A format with the range and precision to hold what `format` does, between two inner passes. */
fg_format fgi_working_format(fg_format format);

/* The layers that have the phase: their declarations on `pass`, and their draws. */
void fgi_declare_layers(const fg_layer *layers, fg_pass pass, fg_phase phase);
void fgi_draw_layers(const fg_layer *layers, fg_context *context, const fg_layer_view *view);

#endif
