/*
 * Running a plan. The executor owns every object of the device, so that back ends only translate.
 * What a recording changes is committed only if it succeeds, so a failed frame loses nothing.
 */
#ifndef FGI_EXECUTOR_H
#define FGI_EXECUTOR_H

#include "compile/compile.h"
#include "execute/objects.h"

enum {
    FGI_IDLE_FRAMES = 120 /* after which what no frame used gives its memory back */
};

/* A cached plan's objects. */
typedef struct fgi_realized {
    uint64_t serial; /* of the plan; 0 while it has none */
    uint64_t last_frame;
    uint64_t *handles;      /* for each resource */
    uint64_t *views;        /* for each planned use */
    fgi_object **objects;   /* the transients' that it holds a reference to */
    uint32_t *outsiders;    /* imports and persistent resources, which are bound for each run */
    uint32_t *outside_uses; /* their uses that need a view */
    uint32_t object_count, outsider_count, outside_use_count;
    fgi_arena arena;
} fgi_realized;

/* A heap that all plans share: the one of that ordinal among the heaps of its memory type. */
typedef struct fgi_shared_heap {
    fgi_object *memory;
    uint32_t memory_type, ordinal;
    uint64_t alignment;
    bool oversized;
} fgi_shared_heap;

/* The object of a persistent resource, or of an import that we made views of. */
typedef struct fgi_held {
    fgi_object *object;
    fgi_object *old; /* has the contents until a frame has copied them to `object` */
    uint8_t layout;  /* of whichever has the contents */
    bool filled;     /* `object` has contents */
    uint64_t version;
} fgi_held;

typedef struct fgi_staging {
    fgi_object *buffer;
    uint64_t used, frame;
} fgi_staging;

typedef struct fgi_pending_readback {
    fg_readback readback;
    fg_readback_callback *callback;
    void *user;
    fgi_object *buffer;
    uint64_t offset, frame;
} fgi_pending_readback;

typedef struct fgi_timed_frame {
    struct fgi_timed_frame *next;
    fg_timings timings;
    fg_pass_timing *passes;
    uint64_t *ticks;
    fgi_arena arena;
} fgi_timed_frame;

/* A job of a parallel recording: one chunk of a pass, or whole steps, barriers and all. */
typedef struct fgi_chunk {
    uint32_t step, step_count; /* 0 for a chunk */
    uint32_t position, chunk;
    double cpu_ms;
} fgi_chunk;

/* What a factory chose. */
typedef struct fgi_choice {
    fg_render_desc desc;
    fg_attachment attachments[FG_SLOT_COUNT];
    fg_planned_use uses[2 * FG_SLOT_COUNT];
    uint64_t views[2 * FG_SLOT_COUNT];
    fg_clear_value clears[2 * FG_SLOT_COUNT];
    uint32_t use_count, attachment_count;
} fgi_choice;

/* Which callback is running, as far as transfers care. */
typedef enum fgi_moment {
    FGI_IN_EXECUTE,
    FGI_IN_ON_BEFORE,
    FGI_IN_ON_AFTER,
    FGI_BESIDE /* before, after, a factory, or a worker thread */
} fgi_moment;

typedef struct fgi_context {
    fg_context base;
    fg_graph *graph;
    const fg_backend *backend;
    const fgi_pass *passes;
    const uint32_t *order;
    const uint64_t *views;
    fg_rect whole;            /* the viewport of a pass that sets none */
    fg_error *error;          /* the graph's pending one, or a worker thread's own */
    const fgi_choice *chosen; /* by the pass's factory */
    uint32_t pass, chunk;
    uint32_t cursor; /* where the last look-up ended */
    fgi_moment moment;
    fg_attachment loaded[FG_SLOT_COUNT]; /* the step's, once a hook has changed how they load */
    uint32_t transferring;               /* the pass that these two are of */
    uint64_t sources,
        destinations; /* of its transfers so far: a bit for each resource, modulo 64 */
} fgi_context;

typedef struct fgi_executor {
    fgi_context context; /* of the graph's own thread */
    fgi_objects objects;
    fgi_realized realized[FGI_CACHED_PLANS + 1]; /* one for each entry of the cache, and a spare */
    FGI_ARRAY(fgi_shared_heap) heaps;
    FGI_ARRAY(fgi_held) held; /* by resource */
    FGI_ARRAY(fgi_staging) staging;
    FGI_ARRAY(fgi_pending_readback) readbacks;
    fgi_timed_frame *timing;          /* being recorded */
    fgi_timed_frame *timed_in_flight; /* oldest first */
    fgi_timed_frame *timed, *timed_spare;
    FGI_ARRAY(fgi_chunk) chunks;
    FGI_ARRAY(void *) forks; /* one for each chunk */
    FGI_ARRAY(fg_error) thread_errors;
    uint32_t next_chunk, forked_step; /* the next to join, and the step of the last */
    uint64_t finished;
    uint64_t last_plan;  /* the serial of the one that the last frame ran */
    bool has_persistent; /* the plan being run */
    bool lost;
} fgi_executor;

static inline fgi_context *fgi_context_of(const fg_context *context)
{
    return (fgi_context *)context;
}

/* frame.c: keeps a back end's failure as the graph's error. `name` is NULL for the frame. */
FGI_COLD void fgi_fail_device(fg_graph *graph, fg_result code, const char *doing, const char *name);

/* realize.c */
bool fgi_realize(fg_graph *graph, fgi_realized *realized); /* for a plan that has no objects yet */
void fgi_release_idle_plans(fg_graph *graph);
void fgi_release_plans(fg_graph *graph);
fg_range fgi_view_range(const fg_shape *shape, const fg_planned_use *use);

/* outsiders.c */
void fgi_drop_stale_objects(fg_graph *graph);
bool fgi_bind_outsiders(fg_graph *graph, fgi_realized *realized);
void fgi_prepare_persistent(fgi_context *context, const fgi_realized *realized);
void fgi_settle_outsiders(fg_graph *graph, const fgi_realized *realized, bool recorded);

/* record.c */
void fgi_record(fgi_context *context);
void fgi_record_step(fgi_context *context, const fg_step *step);
void fgi_set_rendering(fgi_context *context, const fg_step *step);
/* Sets the viewport, clears it if the pass says so, and calls `execute`, under its label. */
void fgi_execute_chunk(fgi_context *context, const fg_step *step, uint32_t chunk);

/* factory.c */
bool fgi_choose_targets(fgi_context *context, fgi_choice *choice);

/* parallel.c */
void fgi_record_chunks(fgi_context *context);
/* Puts the forks of whole steps that start here into the frame. Returns their count of steps. */
uint32_t fgi_join_steps(fgi_context *context, uint32_t step);
/* Puts the pass's forks into the frame, if it has any. */
bool fgi_join_chunks(fgi_context *context, uint32_t position);
bool fgi_is_forked(const fgi_context *context, uint32_t step);
void fgi_fork_here(fgi_context *context, const fg_step *step, uint32_t position);

/* context.c */
FGI_COLD FGI_PRINTF(3, 4) void fgi_fail_pass(fgi_context *context, fg_result code,
                                             const char *format, ...);

/* fill.c */
fg_site fgi_site(const fgi_context *context, uint32_t resource, fg_range range);
/* A barrier between anything at all and one side of a transfer, or back. */
fg_barrier fgi_transfer_barrier(const fgi_context *context, uint32_t resource, fg_range range,
                                uint32_t layout, bool target);
fg_barrier fgi_reverse_barrier(fg_barrier barrier);
void fgi_fill(fgi_context *context, uint32_t resource, fg_range range, fg_clear_value value);

/* With its own barriers, from `layout` and back; or, from FG_LAYOUT_UNDEFINED, for good. */
void fgi_fill_in_place(fgi_context *context, uint32_t resource, fg_range range, uint32_t layout,
                       fg_clear_value value);

/* poison.c */
void fgi_poison_before(fgi_context *context, const fg_step *step);
void fgi_poison_after(fgi_context *context, const fg_step *step);

/* staging.c */
fgi_object *fgi_stage(fg_graph *graph, fg_residence residence, uint64_t size, uint64_t *offset);
void fgi_deliver_readbacks(fg_graph *graph);
/* Those of frames that will never finish; with `all`, those in flight too. */
void fgi_cancel_readbacks(fg_graph *graph, fg_result result, bool all);
void fgi_release_staging(fg_graph *graph, uint64_t idle_frames);

/* timing.c */
double fgi_now_ms(void);
bool fgi_start_timing(fg_graph *graph);
void fgi_timestamp(fgi_context *context, uint32_t position, bool end);
void fgi_end_timing(fg_graph *graph, bool recorded);
void fgi_deliver_timings(fg_graph *graph);
void fgi_free_timings(fg_graph *graph);

#endif
