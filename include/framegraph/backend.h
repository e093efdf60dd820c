/*
 * What a back end implements. The core has checked every argument, caches objects and views, and
 * destroys nothing that a frame in flight uses, so a back end only translates.
 */
#ifndef FRAMEGRAPH_BACKEND_H
#define FRAMEGRAPH_BACKEND_H

#include <framegraph/framegraph.h>
#include <framegraph/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All that the compiler knows of a device, besides what `measure` tells it. */
typedef struct fg_caps {
    uint64_t granularity;   /* a buffer and a texture must not share a page of this size; 0: none */
    uint64_t max_heap_size; /* 0: no limit */
    uint32_t max_colors;    /* 0: FG_MAX_COLORS */
    bool compute_queue, transfer_queue;
    bool memoryless; /* targets that stay in tile memory need no heap */
    bool pools;      /* it cannot place: only transients of one shape share, as one object */
    bool layouts;    /* imported textures must state their first usage */
} fg_caps;

typedef enum fg_residence {
    FG_IN_DEVICE_MEMORY,
    FG_IN_TILE_MEMORY,
    FG_IN_UPLOAD_MEMORY,  /* a buffer that the host writes */
    FG_IN_READBACK_MEMORY /* a buffer that the host reads */
} fg_residence;

typedef struct fg_object_desc {
    fg_shape shape;
    uint16_t access;   /* fg_access bits. Colour or depth means "a target", of the format's kind */
    uint8_t queues;    /* a bit for each fg_queue. With several, they share it concurrently */
    uint8_t residence; /* fg_residence */
} fg_object_desc;

typedef struct fg_memory_needs {
    uint64_t size;
    uint64_t alignment;   /* a power of two */
    uint32_t memory_type; /* objects with the same number may share a heap; below 64 */
} fg_memory_needs;

/* One side of a transfer. A texture is in the copy layout of that side. */
typedef struct fg_site {
    uint64_t handle;
    const fg_shape *shape;
    fg_range range;  /* of a texture; several mips only in a clear, or between equal textures */
    uint64_t offset; /* of a buffer. Against a texture, a multiple of 4 and of the texel's size */
} fg_site;

typedef enum fg_transfer_op {
    FG_TRANSFER_CLEAR,
    FG_TRANSFER_COPY, /* between any two of buffers and textures, tightly packed */
    FG_TRANSFER_RESOLVE,
    FG_TRANSFER_BLIT
} fg_transfer_op;

typedef struct fg_transfer {
    fg_transfer_op op;
    fg_site target, source;
    uint64_t size;        /* bytes, where a side is a buffer. A clear to its end may be uneven */
    fg_clear_value value; /* depth.depth is meant as it stands, here and in fg_context.clears */
} fg_transfer;

/* The physical render pass that is open, or about to be. */
typedef struct fg_rendering {
    const fg_attachment *attachments;
    const fg_planned_use *uses;   /* what the attachments' indices refer to, */
    const uint64_t *views;        /* with a view for each, if the device has any, */
    const fg_clear_value *clears; /* and values, by fg_planned_use.declared */
    uint32_t attachment_count;
    uint32_t width, height, layers;
    bool forked; /* all its commands will come through `join` */
} fg_rendering;

/* What another thread records. */
typedef enum fg_fork_kind {
    FG_FORK_CHUNK, /* of one pass; inside context->rendering, if its width is not 0 */
    FG_FORK_STEPS  /* whole steps in a row, with their barriers and physical passes */
} fg_fork_kind;

typedef struct fg_fork_counts {
    uint32_t of[FG_FORK_STEPS + 1][FG_QUEUE_COUNT];
} fg_fork_counts;

struct fg_context {
    void *session;  /* from `open` */
    void *commands; /* the back end's own, set by `enter_batch` or `fork` */
    const fg_plan *plan;
    const fg_declared_resource *resources;
    const uint64_t *handles; /* the object of each resource */
    fg_rendering rendering;
    uint64_t attempt; /* counts recordings, dropped ones too */
    uint32_t queue;   /* fg_queue */
    uint32_t thread;
    bool forks_steps; /* set by `begin_frame` if this frame can have FG_FORK_STEPS */
};

/*
 * A session is a back end's state for one graph. Its functions are called on the graph's thread,
 * except `fork`, `end_fork` and what is recorded between them. Frames count from 1. After a failure
 * the core asks `explain` for the words. A command that cannot be recorded fails `end_frame`.
 */
typedef struct fg_backend {
    void (*destroy)(void *self);
    fg_result (*open)(void *self, void **session, fg_error *error);
    void (*close)(void *session);
    const char *(*explain)(void *session);

    /* Gives the same answer each time. FG_ERROR_UNSUPPORTED if the device has no such object. */
    fg_result (*measure)(void *session, const fg_object_desc *desc, fg_memory_needs *needs);
    /* Optional: asked of each use in a frame that is being compiled, imports' too. */
    fg_result (*admit)(void *session, const fg_declared_resource *resource,
                       const fg_planned_use *use);
    fg_result (*create_heap)(void *session, const fg_memory_needs *needs, void **heap);
    void (*destroy_heap)(void *session, void *heap);
    /* In upload or readback memory, an object has a heap to itself. */
    fg_result (*create_object)(void *session, const fg_object_desc *desc, void *heap,
                               uint64_t offset, uint64_t *handle);
    void (*destroy_object)(void *session, const fg_object_desc *desc, uint64_t handle);
    /* Host access to upload memory before its transfer is recorded, and to readback memory after
       its frame has finished. `read` returns bytes that stay valid until the next call of it. */
    fg_result (*write)(void *session, void *heap, uint64_t handle, uint64_t offset,
                       const void *data, size_t size);
    fg_result (*read)(void *session, void *heap, uint64_t handle, uint64_t offset, size_t size,
                      const void **data);
    /* Optional, as a pair. A device without them has no objects for transients either. */
    fg_result (*create_view)(void *session, uint64_t handle, const fg_shape *shape, fg_range range,
                             uint64_t *view);
    void (*destroy_view)(void *session, uint64_t view);

    /* `target` is what fg_run was given; NULL from fg_submit. `timestamps` will be written. */
    fg_result (*begin_frame)(fg_context *context, uint64_t frame, void *target,
                             uint32_t timestamps);
    /* Directs what follows to a batch of the plan. Each is entered at least once, first in order of
       index; recording goes to and fro between the open batches of different queues. */
    void (*enter_batch)(fg_context *context, uint32_t batch);
    /* Follows every `begin_frame` that succeeded. If `keep` is false, or this fails, the frame is
       dropped and its number is used again. */
    fg_result (*end_frame)(fg_context *context, bool keep);
    /* The newest frame known to have finished, with all before it. `wait`: all, and now. */
    fg_result (*finished)(void *session, bool wait, uint64_t *frame);

    void (*barriers)(fg_context *context, const fg_barrier *barriers, uint32_t count);
    void (*begin_rendering)(fg_context *context);
    void (*end_rendering)(fg_context *context);
    /* Before each logical render pass. `scissor` is the viewport inside the target; it may be
       empty. */
    void (*set_viewport)(fg_context *context, const fg_rect *viewport, const fg_rect *scissor);
    void (*clear_rect)(fg_context *context, uint32_t slot, const fg_rect *rect,
                       const fg_clear_value *value);
    void (*transfer)(fg_context *context, const fg_transfer *transfer);

    /* Optional, together: names for debuggers. */
    void (*name_object)(void *session, const fg_shape *shape, uint64_t handle, const char *name);
    void (*push_label)(fg_context *context, const char *name);
    void (*pop_label)(fg_context *context);

    /* Optional, together. `read_timestamps` is called once for a finished frame that asked for any,
       before the next `begin_frame`, and gives nanoseconds; 0 for one that was not written. */
    void (*timestamp)(fg_context *context, uint32_t index);
    void (*read_timestamps)(void *session, uint64_t frame, uint64_t *times, uint32_t count);

    /* Optional, together: recording on several threads. `reserve_forks` comes first in a frame, on
       the graph's thread, with how many forks of each kind each queue gets at most, so that no
       other thread has to call the allocator. `fork` starts commands for context->queue, and sets
       context->commands, to NULL on failure. `join` puts ended forks into the batch. */
    fg_result (*reserve_forks)(void *session, const fg_fork_counts *counts);
    void (*fork)(fg_context *context, fg_fork_kind kind);
    void (*end_fork)(fg_context *context);
    void (*join)(fg_context *context, fg_fork_kind kind, void *const *forks, uint32_t count);
} fg_backend;

typedef struct fg_device_desc {
    const char *api;  /* static text that tells back ends apart: "vulkan", "opengl", "null" */
    const char *name; /* borrowed while the device lives */
    fg_backend backend;
    void *self;
    fg_caps caps;
    bool needs_handles; /* an import whose native handle is 0 is refused */
    fg_allocator allocator;
    fg_logger logger;
} fg_device_desc;

/* Makes a device, which owns `self` from then on. NULL if memory ran out. Any thread. */
FG_API fg_device *fg_create_device(const fg_device_desc *desc);

/* What the device was made with, valid while it lives. Any thread. */
FG_API const fg_device_desc *fg_describe_device(const fg_device *device);

/* The device of a graph. */
FG_API fg_device *fg_graph_device(const fg_graph *graph);

/* The graph's session, or NULL if its device has another `api`. */
FG_API void *fg_graph_session(const fg_graph *graph, const char *api);

/* fg_submit, with a `target` for `begin_frame`. It is an error if the device has another `api`. */
FG_API fg_result fg_run(fg_graph *graph, const char *api, void *target);

/* A number, never 0, that changes with each fg_begin. Callbacks may ask, on any thread. */
FG_API uint64_t fg_frame_id(const fg_graph *graph);

/* The number of the frame being recorded, and of the newest that has finished. An add-on that keeps
   objects of its own for a frame frees them by these. */
FG_API uint64_t fg_recording_frame(const fg_graph *graph);
FG_API uint64_t fg_finished_frame(const fg_graph *graph);

/* Attaches an add-on's state to the graph under `key`, any address that the add-on owns. `destroy`
   runs in fg_destroy_graph, after the frame passes have gone. False if memory ran out. */
FG_API bool fg_set_addon(fg_graph *graph, const void *key, void *state,
                         void (*destroy)(void *state));

/* The state attached under `key`, or NULL. Callbacks may ask, on any thread. */
FG_API void *fg_get_addon(const fg_graph *graph, const void *key);

typedef struct fg_binding {
    uint64_t handle, view; /* a copy use and a buffer have no view */
    const fg_shape *shape;
    const fg_planned_use *use;
} fg_binding;

/* Finds the pass's first use of use->resource, or, if use->usage is set, the one with that usage,
   first mip and first layer, and with those counts and aspects where they are not 0. If there is
   none, the frame fails and this returns false with `binding` zeroed. */
FG_API bool fg_look_up(fg_context *context, const fg_use *use, fg_binding *binding);

/* Fails the frame with any code; fg_fail for back ends and add-ons. */
FG_API void fg_fail_with(fg_context *context, fg_result code, const char *message);

/* Keeps an error for the next fg_build, as the core's own declaring functions do. */
FG_API void fg_report(fg_graph *graph, fg_result code, const char *message);

/* Host memory through an allocator that may be all zero. It comes zeroed; NULL on failure. */
FG_API void *fg_allocate(const fg_allocator *allocator, size_t count, size_t size);
FG_API void fg_free(const fg_allocator *allocator, void *memory);

/* Makes room for `count` items in the array that `*items` points to, keeping its contents and
   zeroing the rest. False, with nothing changed, if memory ran out. */
FG_API bool fg_reserve(const fg_allocator *allocator, void *items, uint32_t *capacity,
                       uint32_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
