/*
 * A frame's declaration and its plan, as read-only arrays: for tools, checkers and back ends.
 * Passes and resources are indices here. The rules at the top of framegraph.h apply.
 */
#ifndef FRAMEGRAPH_PLAN_H
#define FRAMEGRAPH_PLAN_H

#include <framegraph/options.h>
#include <framegraph/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FG_NONE UINT32_MAX /* no index */

/* ---- The declaration: all that a plan depends on, with no padding, so memcmp compares it ---- */

/* A resource's descriptor with nothing left open. A buffer has one mip, layer and sample. */
typedef struct fg_shape {
    uint64_t size; /* of a buffer; 0 for a texture */
    uint32_t width, height;
    uint16_t depth, layers;
    uint8_t type;   /* fg_resource_type */
    uint8_t format; /* fg_format */
    uint8_t mips, samples;
} fg_shape;

typedef enum fg_origin {
    FG_VACANT, /* an unused index; or index 0, the back buffer's, in a frame without one */
    FG_TRANSIENT,
    FG_IMPORTED,
    FG_PERSISTENT
} fg_origin;

typedef struct fg_declared_resource {
    fg_shape shape;
    uint8_t origin;      /* fg_origin */
    uint8_t first, last; /* fg_state, as in fg_import_desc */
    uint8_t shared;
    uint32_t twin; /* the other half of a history, or 0 */
} fg_declared_resource;

typedef enum fg_pass_flag {
    FG_PASS_KEEP = 1 << 0,
    FG_PASS_ASYNC = 1 << 1,
    FG_PASS_PINNED = 1 << 2,  /* a frame pass: never culled, and in order with others like it */
    FG_PASS_FACTORY = 1 << 3, /* chooses its targets at execute time */
    FG_PASS_IDLE = 1 << 4,    /* executes nothing and clears nothing: all its writes keep */
    FG_PASS_ON_BEFORE = 1 << 5,
    FG_PASS_ON_AFTER = 1 << 6,
    FG_PASS_NO_TARGETS = 1 << 7
} fg_pass_flag;

typedef struct fg_declared_pass {
    uint8_t kind;  /* fg_pass_kind */
    uint8_t flags; /* fg_pass_flag bits */
} fg_declared_pass;

typedef struct fg_range {
    uint16_t layer, layers;
    uint8_t mip, mips;
    uint8_t aspects; /* fg_aspect bits. A buffer counts as colour */
    uint8_t view;    /* fg_resource_type */
} fg_range;

enum {
    FG_DEPTH_SLOT = FG_MAX_COLORS,
    FG_STENCIL_SLOT,
    FG_SLOT_COUNT,
    FG_NO_SLOT = 255
};

/* As the user gave it: in no order, and with fg_use's defaults still open. A render descriptor
   becomes uses with slots. A render pass that names no target has a use of resource 0. */
typedef struct fg_declared_use {
    uint32_t pass, resource;
    fg_range range;
    uint8_t usage;  /* fg_usage; FG_NO_USAGE once a later fg_renders withdrew it */
    uint8_t load;   /* fg_load; FG_READ_ONLY marks every read */
    uint8_t slot;   /* a colour slot, FG_DEPTH_SLOT for either aspect, or FG_NO_SLOT */
    uint8_t stages; /* fg_stage bits */
} fg_declared_use;

typedef enum fg_link_kind {
    FG_LINK_DEPENDS_ON, /* `other` is a pass */
    FG_LINK_RELEASES    /* `other` is a resource */
} fg_link_kind;

typedef struct fg_declared_link {
    uint32_t pass, other;
    uint32_t kind; /* fg_link_kind */
} fg_declared_link;

typedef struct fg_declaration {
    const fg_declared_pass *passes;
    const fg_declared_resource *resources;
    const fg_declared_use *uses;
    const fg_declared_link *links;
    uint32_t pass_count, resource_count, use_count, link_count;
} fg_declaration;

/* ---- The plan ---- */

typedef enum fg_queue {
    FG_GRAPHICS_QUEUE,
    FG_COMPUTE_QUEUE,
    FG_TRANSFER_QUEUE,
    FG_QUEUE_COUNT
} fg_queue;

typedef enum fg_access {
    FG_SAMPLED_READ = 1 << 0,
    FG_STORAGE_READ = 1 << 1,
    FG_STORAGE_WRITE = 1 << 2,
    FG_COLOR_READ = 1 << 3,
    FG_COLOR_WRITE = 1 << 4,
    FG_DEPTH_READ = 1 << 5,
    FG_DEPTH_WRITE = 1 << 6,
    FG_COPY_READ = 1 << 7,
    FG_COPY_WRITE = 1 << 8,
    FG_UNIFORM_READ = 1 << 9,
    FG_VERTEX_READ = 1 << 10,
    FG_INDEX_READ = 1 << 11,
    FG_INDIRECT_READ = 1 << 12,
    FG_HOST_READ = 1 << 13,
    FG_EVERY_READ = 1 << 14,
    FG_EVERY_WRITE = 1 << 15,
    FG_WRITE_ACCESSES =
        FG_STORAGE_WRITE | FG_COLOR_WRITE | FG_DEPTH_WRITE | FG_COPY_WRITE | FG_EVERY_WRITE
} fg_access;

/* Depth and stencil may share memory, so they share a layout, and barriers cover both. */
typedef enum fg_layout {
    FG_LAYOUT_UNDEFINED, /* also of every buffer */
    FG_LAYOUT_GENERAL,   /* storage, and any mix of uses that no other layout serves */
    FG_LAYOUT_READ_ONLY, /* sampled, and read-only depth and stencil */
    FG_LAYOUT_ATTACHMENT,
    FG_LAYOUT_DEPTH_WRITE_STENCIL_READ,
    FG_LAYOUT_DEPTH_READ_STENCIL_WRITE,
    FG_LAYOUT_COPY_SOURCE,
    FG_LAYOUT_COPY_TARGET,
    FG_LAYOUT_PRESENT,
    FG_LAYOUT_COUNT
} fg_layout;

/* A use with nothing left open. The layers of a 3D target are its slices, and a target with depth
   and stencil has a use for each. */
typedef struct fg_planned_use {
    uint32_t resource;
    uint32_t declared; /* index of its fg_declared_use, and so of its clear value */
    fg_range range;
    uint16_t stages, access;
    uint8_t usage, load, slot, layout;
} fg_planned_use;

typedef enum fg_keep_reason {
    FG_CULLED, /* nothing that runs needs what it writes */
    FG_KEPT_ON_REQUEST,
    FG_KEPT_AS_FRAME_PASS,
    FG_KEPT_WITHOUT_WRITES,
    FG_KEPT_FOR_OUTPUT,    /* it writes an imported or persistent resource */
    FG_KEPT_FOR_CONSUMER,  /* a pass that runs needs what it writes */
    FG_KEPT_FOR_DEPENDENT, /* a pass that runs depends on it */
    FG_KEPT_BY_SWITCH
} fg_keep_reason;

/* Why a pass runs no earlier than it does. */
typedef enum fg_place_reason {
    FG_PLACED_WHEN_READY, /* as soon as its hazards and dependencies allow */
    FG_PLACED_BY_MERGE,   /* straight after the pass whose physical pass it shares */
    FG_PLACED_BY_MEMORY,  /* earlier, its resources would break the memory limit */
    FG_PLACED_IN_ORDER,   /* by the schedule or a switch, a hook, a release or its tree */
    FG_PLACED_BY_QUEUE,   /* late, so that its wait for another queue holds up little */
    FG_PLACED_AT_RANDOM
} fg_place_reason;

typedef struct fg_planned_pass {
    uint32_t first_use, use_count; /* without repeats that another use covers */
    uint32_t step;                 /* FG_NONE if culled */
    uint8_t kept;                  /* fg_keep_reason */
    uint8_t placed;                /* fg_place_reason */
    uint8_t queue;                 /* fg_queue */
    uint8_t repeats;               /* 1 if two of its uses name one resource */
} fg_planned_pass;

typedef struct fg_planned_resource {
    uint64_t offset, size;          /* of a transient in its heap */
    uint32_t heap;                  /* FG_NONE unless it is a transient in a heap */
    uint32_t first_step, last_step; /* that use it; FG_NONE if none does */
    uint16_t access;                /* all that is done to it, which gives its usage flags */
    uint8_t queues;                 /* a bit for each fg_queue that uses it */
    uint8_t memoryless;             /* 1 if it never leaves tile memory */
    uint8_t written; /* 1 if it outlives the frame, and a pass that executes writes it */
    uint8_t layout;  /* that a persistent texture has between frames */
} fg_planned_resource;

typedef struct fg_heap {
    uint64_t size;
    uint64_t alignment;
    uint32_t memory_type; /* the back end's own number */
} fg_heap;

/* The barriers of one step are independent of each other, and are issued as one call. */
typedef struct fg_barrier {
    uint32_t resource; /* FG_NONE: all memory, as for a depends_on */
    fg_range range;
    uint16_t src_stages, src_access; /* what must finish, and the writes among it */
    uint16_t dst_stages, dst_access; /* what waits */
    uint8_t old_layout, new_layout;
    uint8_t aliasing;       /* 1: the source side is other resources, in the same memory */
    uint32_t after, before; /* a pass on each side of the hazard; FG_NONE: outside the frame */
} fg_barrier;

typedef enum fg_load_op {
    FG_LOAD_OP_LOAD,
    FG_LOAD_OP_CLEAR, /* to the value of `use` */
    FG_LOAD_OP_ZERO,  /* a clear to zeros, of what nothing wrote yet */
    FG_LOAD_OP_DONT_CARE
} fg_load_op;

typedef enum fg_store_op {
    FG_STORE_OP_STORE,
    FG_STORE_OP_DONT_CARE,
    FG_STORE_OP_NONE /* read-only: the contents stay, and nothing is written */
} fg_store_op;

/* In order of slot. A format with depth and stencil always gives both, with the same view. */
typedef struct fg_attachment {
    uint32_t use;     /* the planned use that gives its resource, range, view and layout */
    uint32_t resolve; /* the planned use that it resolves to, or FG_NONE */
    uint8_t slot;
    uint8_t load;  /* fg_load_op */
    uint8_t store; /* fg_store_op */
} fg_attachment;

/* A batch of barriers, perhaps empty; then a fill, or one physical pass, or nothing. */
typedef struct fg_step {
    uint32_t first_barrier, barrier_count;
    uint32_t first_pass, pass_count; /* in fg_plan.order. Idle passes may ride along */
    uint32_t first_attachment;
    uint32_t fill;  /* a planned use to fill: with its value if its load is FG_CLEAR, else zeros */
    uint32_t batch; /* the submission that it is part of */
    uint32_t attachment_count;      /* 0 for a pass with a factory */
    uint32_t width, height, layers; /* of its attachments */
    uint8_t kind;                   /* fg_pass_kind; FG_PLAIN if no pass executes */
    uint8_t queue;                  /* fg_queue */
} fg_step;

/* One submission. It waits only for earlier ones. The first and the last are on the graphics queue,
   and every other comes after the first and before the last, so frames do not overlap on queues. */
typedef struct fg_batch {
    uint32_t waits[FG_QUEUE_COUNT]; /* for each queue, the batch to wait for, or FG_NONE */
    uint32_t last_step;             /* FG_NONE if it has none */
    uint8_t queue;
} fg_batch;

typedef struct fg_plan_stats {
    uint64_t transient_bytes;     /* the sum of the heaps */
    uint64_t unaliased_bytes;     /* what the same transients would take apart */
    uint64_t declared_peak_bytes; /* the most that is alive at once, in declared order */
    uint32_t passes;              /* that run */
    uint32_t physical_passes;     /* render, compute and transfer */
    uint32_t barrier_batches;     /* steps with any barrier */
} fg_plan_stats;

/* Its barriers are right for one frame after another. Between different plans, and for a persistent
   resource that is new, the executor adds its own. */
typedef struct fg_plan {
    const fg_step *steps;
    const uint32_t *order; /* the passes that run */
    const fg_barrier *barriers;
    const fg_attachment *attachments;
    const fg_batch *batches;
    const fg_heap *heaps;
    const fg_planned_use *uses;
    const fg_planned_pass *passes;        /* one for each declared pass */
    const fg_planned_resource *resources; /* one for each declared resource */
    uint32_t step_count, barrier_count, attachment_count, batch_count, heap_count, use_count;
    fg_plan_stats stats;
} fg_plan;

/* ---- Looking at the current frame ---- */

/* What has been declared so far. The arrays move when more is. */
FG_API fg_declaration fg_get_declaration(const fg_graph *graph);

/* The plan of the built frame, or NULL. */
FG_API const fg_plan *fg_get_plan(const fg_graph *graph);

/* What a pass has beside its declaration. */
typedef struct fg_pass_details {
    fg_pass handle; /* as a builder pass of this frame, even if a frame pass added it */
    const char *name;
    const char *group; /* the name of the frame pass or camera that added it, or NULL */
    uint64_t tag;
    fg_rect viewport;
    fg_callback *on_before, *on_after;
    void *on_before_user, *on_after_user;
} fg_pass_details;

typedef struct fg_resource_details {
    fg_resource handle;
    const char *name;
} fg_resource_details;

/* All zero for an index out of range. */
FG_API fg_pass_details fg_pass_at(fg_graph *graph, uint32_t index);
FG_API fg_resource_details fg_resource_at(const fg_graph *graph, uint32_t index);

/* The value of a declared use that clears, with the default depth filled in; else zeros. */
FG_API fg_clear_value fg_clear_value_at(const fg_graph *graph, uint32_t use);

/* Lets a tool follow a graph. Each callback is optional, and may fail the build by returning a code
   and filling in `error`. */
typedef struct fg_observer {
    fg_result (*declared)(fg_graph *graph, fg_error *error, void *user); /* may still declare */
    fg_result (*built)(fg_graph *graph, fg_error *error, void *user);    /* may only ask */
    void (*detach)(void *user); /* when it is replaced, or the graph is destroyed */
    void *user;
} fg_observer;

/* Sets the graph's one observer. NULL removes it. */
FG_API void fg_set_observer(fg_graph *graph, const fg_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
