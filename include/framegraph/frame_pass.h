/*
 * Frame passes and cameras: passes that last from frame to frame, in trees. The rules at the top of
 * framegraph.h apply.
 *
 * A frame pass is an fg_pass, and declares with the builder's verbs. What it declares in its own
 * `frame_update` or `declare` holds for that frame, and may name that frame's transients. What is
 * declared at any other time holds until fg_reset_pass, and takes effect when the pass is next
 * added.
 */
#ifndef FRAMEGRAPH_FRAME_PASS_H
#define FRAMEGRAPH_FRAME_PASS_H

#include <framegraph/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every callback is optional. They run in this order: frame_update and declare while the frame is
   declared; then before, on_before, execute, after and on_after while it is recorded. */
typedef struct fg_frame_pass_desc {
    const char *name;
    fg_pass_kind kind;
    void (*frame_update)(fg_pass self, void *user);
    /* After its before passes were added, and also when it is added alone. Builder passes added
       here come just ahead of it. */
    void (*declare)(fg_pass self, void *user);
    fg_callback *before; /* `before` and `after` may run inside a merged physical pass */
    fg_callback *execute;
    fg_callback *after;
    void (*destroy)(void *user); /* when the pass, or its graph, is destroyed */
    void *user;
    bool optimize; /* it may be culled and reordered, like a builder pass */
    /* The passes that `declare` adds are its work: its `before` and on_before run ahead of them.
           That hook can reach what was declared until then, but for transients that are only read.
     */
    bool wraps;
} fg_frame_pass_desc;

typedef enum fg_list {
    FG_BEFORE_PASSES,
    FG_AFTER_PASSES,
    FG_REPLACING_PASSES /* of a camera: they run in place of its own pass */
} fg_list;

/* Makes a frame pass, enabled and in no list. You own it. On failure the handle is none, and
   `destroy` is not called. */
FG_API fg_pass fg_create_frame_pass(fg_graph *graph, const fg_frame_pass_desc *desc);

/* Destroys the pass, and nothing that it lists or uses. Take it out of its lists first: meeting it
   there is an error. If the current frame holds it, that frame is over. None is ignored. */
FG_API void fg_destroy_frame_pass(fg_pass pass);

/* The descriptor that the pass was made with, valid while it lives; NULL for a stale handle, which
   is no error here. */
FG_API const fg_frame_pass_desc *fg_describe_frame_pass(fg_pass pass);

/* Gives the pass another name. */
FG_API void fg_rename(fg_pass pass, const char *name);

/* Forgets the pass's reads, writes, releases, dependencies and render descriptor. */
FG_API void fg_reset_pass(fg_pass pass);

/* Off skips the pass with its before and after passes, and its frame_update. A pass cannot be
   disabled while it is being added. */
FG_API void fg_set_enabled(fg_pass pass, bool enabled);
FG_API bool fg_is_enabled(fg_pass pass);

/* Off skips only `execute`, with its physical pass and clears. Set it by frame_update. */
FG_API void fg_set_execute_enabled(fg_pass pass, bool enabled);
FG_API bool fg_is_execute_enabled(fg_pass pass);

/* Edit the before or after passes of `parent`, also from a frame_update. A list borrows its passes.
   fg_insert appends if `index` is past the end. fg_remove takes out the first occurrence, if there
   is one, even of a destroyed pass. */
FG_API void fg_append(fg_pass parent, fg_list list, fg_pass pass);
FG_API void fg_insert(fg_pass parent, fg_list list, size_t index, fg_pass pass);
FG_API void fg_remove(fg_pass parent, fg_list list, fg_pass pass);

/* The pass at `index` of a list, or none past its end. */
FG_API fg_pass fg_listed(fg_pass parent, fg_list list, size_t index);

/* Updates the pass, then adds its before passes, itself and its after passes to this frame. */
FG_API void fg_add_frame_pass(fg_pass pass);

/* Adds only the pass itself to this frame: no frame_update, and no before or after passes. */
FG_API void fg_add_alone(fg_pass pass);

/* A whole frame of only this pass: fg_begin, fg_add_alone and fg_submit. */
FG_API fg_result fg_render_alone(fg_pass pass, const fg_import_desc *backbuffer);

/* ---- Cameras ---- */

typedef struct fg_camera {
    fg_graph *graph;
    uint64_t id;
} fg_camera;

typedef struct fg_camera_desc {
    int32_t priority; /* lowest first; equal ones in the order of their making */
    bool disabled;
    /* Targets and clears, as for fg_renders, but the viewport comes from `rect`. Where that is not
       the whole target, a clear or discard covers only the rectangle; a resolve still covers all.
     */
    fg_render_desc renders;
    float rect[4]; /* x, y, width and height as fractions of the target; all 0 means all of it */
} fg_camera_desc;

/* Makes a camera that you own. `scene` describes its own rendering, a render pass that the camera
   owns and points at its targets; with NULL it only clears. Its name is the camera's too. */
FG_API fg_camera fg_create_camera(fg_graph *graph, const fg_camera_desc *desc,
                                  const fg_frame_pass_desc *scene);

/* Destroys the camera and its own pass, and none of the passes in its lists. None is ignored. */
FG_API void fg_destroy_camera(fg_camera camera);

/* The camera's settings, to read or change in place, valid while it lives. NULL for a stale handle,
   which is no error here. Changes count from the next fg_add_cameras. */
FG_API fg_camera_desc *fg_camera_settings(fg_camera camera);

/* The camera's own pass, to give it reads and hooks. */
FG_API fg_pass fg_camera_pass(fg_camera camera);

/* As fg_append, fg_insert, fg_remove and fg_listed, for a camera's three lists. */
FG_API void fg_camera_append(fg_camera camera, fg_list list, fg_pass pass);
FG_API void fg_camera_insert(fg_camera camera, fg_list list, size_t index, fg_pass pass);
FG_API void fg_camera_remove(fg_camera camera, fg_list list, fg_pass pass);
FG_API fg_pass fg_camera_listed(fg_camera camera, fg_list list, size_t index);

/* Adds each enabled camera to this frame: its before passes, then its replacing passes or else its
   own, then its after passes. */
FG_API void fg_add_cameras(fg_graph *graph);

/* In a frame_update, the camera whose passes are being added; otherwise none. */
FG_API fg_camera fg_current_camera(fg_graph *graph);

/* The camera's targets, clears and viewport at their present size, for fg_renders. */
FG_API fg_render_desc fg_camera_renders(fg_camera camera);

#ifdef __cplusplus
}
#endif

#endif
