/*
 * What the phases of the compiler share. A plan is a pure function of a declaration, the options,
 * the device's caps and its memory needs.
 *
 * The analysis looks at no size, so a frame that was only resized skips it:
 *   check     each use made explicit, and checked        overlap   uses that meet within a pass
 *   order     a legal order, where declared order is not contents  what is read before it is
 * written cull      what is needed                             states    the hazards between what
 * is left The layout runs again wherever a first try takes too much memory: measure   sizes, and
 * the declared order's peak       layout    the tries, by schedule schedule  waves, each behind one
 * batch of barriers   merge     steps, loads and stores queues    waits between queues place
 * memory, by way of pack barriers  with alias, which finds who had the memory before
 *
 * A phase that meets an error leaves by longjmp. It has nothing to release: all is in arenas.
 */
#ifndef FGI_COMPILER_H
#define FGI_COMPILER_H

#include "compile/compile.h"

#include <setjmp.h>

/* One side of a barrier. */
typedef struct fgi_scope {
    uint16_t stages, access;
    uint8_t layout;
} fgi_scope;

/* A resource, as the phases see it. */
typedef struct fgi_resource {
    fg_range whole;
    uint64_t bits;       /* a bit a subresource: first "written", later "needed" */
    uint64_t *wide_bits; /* in its place, where there are more than 64 */
    uint64_t size;       /* in a heap; 0 unless it is a transient that is used */
    struct fgi_runs *runs;
    uint32_t state; /* of all of it; FG_NONE while `runs` has those of its parts */
    uint32_t first_state;
    uint32_t last_use; /* the latest planned use, while they are being made */
    uint32_t first_node, last_node;
    uint32_t first_wave, last_wave;
    uint16_t final_stages, final_access; /* what the next user of its memory must wait for */
    uint8_t origin;
    uint8_t usages; /* which kind of resource it is, as an index into the usages that it can have */
    bool split;     /* it may have more than one subresource */
    bool starts_written;
} fgi_resource;

enum fgi_touch_flag {
    FGI_WRITES = 1 << 0,
    FGI_OVERWRITES = 1 << 1,  /* what was there before is dead */
    FGI_TAKES_ZEROS = 1 << 2, /* with nothing written yet, it gets zeros and no error */
    FGI_BOUND = 1 << 3        /* an attachment of a planned physical pass, which can clear it */
};

/* What a planned use means for synchronisation. Uses of one pass that overlap act as one: the first
   stands for them all, and the others have no access. */
typedef struct fgi_touch {
    uint64_t mask; /* its subresources in fgi_resource.bits; 0 if those are wide */
    fg_range range;
    uint32_t state; /* before the states phase: the pass's previous use of the resource */
    uint16_t stages, access;
    uint8_t flags;
} fgi_touch;

enum fgi_node_flag {
    FGI_IN_ORDER = 1 << 0,  /* goes after all that is ahead of it */
    FGI_FENCE = 1 << 1,     /* and all that follows goes after it */
    FGI_ALONE = 1 << 2,     /* between full barriers */
    FGI_PASSENGER = 1 << 3, /* only callbacks: it rides in whichever step is open */
    FGI_DEPENDS = 1 << 4,
    FGI_BINDS = 1 << 5, /* a render pass whose attachments are planned */
    FGI_AWAITS_QUEUE = 1 << 6
};

/* What gets scheduled: a pass, or a fill that prepares a resource for one. */
typedef struct fgi_node {
    uint32_t first_use, use_count;
    uint32_t pass;       /* that it is, or that it serves */
    uint32_t partner;    /* the node whose physical pass it could continue, or FG_NONE */
    uint32_t height;     /* the waves that the frame needs after its own, at the least */
    uint32_t wave, next; /* next: in its wave, or FG_NONE */
    uint8_t flags, kind, queue, placed;
    bool is_fill, merged;
} fgi_node;

/* A stretch of some subresources' life between two barriers: one write, or reads in one layout. */
typedef struct fgi_state {
    uint32_t ready; /* the earliest wave that its barrier can be in */
    uint32_t first_wave, last_wave;
    uint32_t height, height_below; /* of its highest node, and what its successors need of each */
    uint32_t first_edge, edge_count;
    uint32_t first_node, last_node; /* FG_NONE outside the frame */
    uint16_t stages, access;        /* that its barrier must make ready */
    uint16_t busy_stages;           /* that the next barrier must wait for */
    uint8_t layout;
    uint8_t queue, queues; /* the one that does its barrier, and a bit for each that uses it */
    bool exclusive;        /* no other pass can join it */
} fgi_state;

typedef enum fgi_edge_kind {
    FGI_HARD,      /* a barrier */
    FGI_CONTINUES, /* a barrier, unless the two passes merge */
    FGI_SOFT       /* reads after reads in one layout: the earlier barrier serves both */
} fgi_edge_kind;

/* Subresources passing from one state into the state that lists the edge. */
typedef struct fgi_edge {
    fg_range range;
    uint32_t from; /* FGI_UNDEFINED_STATE at a transient's first use */
    uint32_t resource;
    uint8_t kind;
} fgi_edge;

enum {
    FGI_UNDEFINED_STATE = 0
};

/* Waves count from 1; wave 0 is the time before the frame. */
typedef struct fgi_wave {
    int64_t growth;      /* the live bytes in it, less those in the wave before */
    uint32_t head, tail; /* nodes */
    uint32_t first_step;
    uint32_t barrier_step[FG_QUEUE_COUNT]; /* FG_NONE where a queue has none */
    uint8_t full_barriers;                 /* a bit for each queue that needs one */
    uint8_t shared_barriers;               /* and for each whose barriers another waits for */
} fgi_wave;

/* A list for each of some things, in one array: that of `i` is items[starts[i] .. starts[i + 1]).
 */
typedef struct fgi_lists {
    uint32_t *starts, *items;
} fgi_lists;

typedef struct fgi_compiler {
    fgi_job job;
    fgi_arena arena;
    fgi_mark analysed;
    jmp_buf escape;

    /* The analysis. */
    fgi_resource *resources;
    fg_planned_resource *planned_resources;
    fg_planned_pass *passes;
    fg_planned_use *uses;
    fgi_touch *touches; /* one for each use */
    uint32_t use_count, use_capacity;
    fgi_lists dependencies; /* for each pass; `starts` is NULL if the frame has no link */
    bool *releases;         /* for each pass, likewise */
    fgi_node *nodes;        /* in a legal order, which decides what each read sees */
    uint32_t *node_of;      /* each pass that runs, if the frame has links */
    uint32_t node_count;
    uint32_t height; /* of the highest node */
    fgi_state *states;
    fgi_edge *edges;
    uint32_t state_count, edge_count, edge_capacity;
    uint32_t first_final_state; /* those from here on are how the frame leaves what outlives it */
    uint32_t *transients;       /* that are used */
    uint32_t transient_count;
    uint8_t queues; /* a bit for each that is used */

    /* The layout. */
    fg_memory_needs *needs; /* for each resource */
    uint32_t *sequence;     /* the nodes, in the order that they are scheduled */
    uint64_t *opened;       /* for each node, the bytes of the transients that it is first to use */
    fgi_wave *waves;
    uint32_t wave_count;
    fg_plan plan;
    fg_planned_resource *placed; /* the plan's copy of `planned_resources` */
    fg_step *steps;
    uint32_t *step_of;  /* each node */
    uint32_t *by_start; /* the transients, in order of their first step */
    fg_heap *heaps;
} fgi_compiler;

/* compile.c */
FGI_COLD FGI_PRINTF(3, 4) _Noreturn void fgi_reject_frame(fgi_compiler *c, fg_result code,
                                                          const char *format, ...);
/* Leaves with the error that was written into c->job.error. */
FGI_COLD _Noreturn void fgi_escape(fgi_compiler *c);
FGI_COLD _Noreturn void fgi_reject_for_memory(fgi_compiler *c);
/* A copy of `count` items with room for `capacity`. */
void *fgi_enlarge(fgi_compiler *c, const void *items, size_t count, size_t capacity, size_t size);

/* The phases, each in the file of its name. */
void fgi_check(fgi_compiler *c);
void fgi_check_sizes(fgi_compiler *c);
void fgi_resolve_overlaps(fgi_compiler *c, uint32_t pass);
void fgi_assign_slots(fgi_compiler *c, uint32_t pass);
void fgi_check_links(fgi_compiler *c);
bool fgi_links_keep_order(const fgi_compiler *c);
const uint32_t *fgi_order(fgi_compiler *c);
bool fgi_trace_contents(fgi_compiler *c, const uint32_t *order);
void fgi_cull(fgi_compiler *c);
void fgi_find_states(fgi_compiler *c);
void fgi_add_first_states(fgi_compiler *c);
void fgi_add_final_states(fgi_compiler *c);
void fgi_lay_out(fgi_compiler *c);
uint64_t fgi_follow(fgi_compiler *c, uint32_t *sequence);
uint32_t *fgi_frugal_sequence(fgi_compiler *c);
void fgi_schedule(fgi_compiler *c, uint64_t limit, bool in_order);
bool fgi_can_merge(const fgi_compiler *c, const fgi_node *first, const fgi_node *second);
void fgi_make_steps(fgi_compiler *c);
void fgi_connect_queues(fgi_compiler *c);
void fgi_measure(fgi_compiler *c);
/* `effort` is how many more packings it may try, to get down to `goal` bytes. */
void fgi_place(fgi_compiler *c, uint32_t effort, uint64_t goal);
void fgi_make_barriers(fgi_compiler *c);

/* What had a transient's memory before it, in this frame or the last. */
typedef struct fgi_heritage {
    uint16_t stages, access;
    uint32_t owner; /* one such resource; itself if there is no other */
} fgi_heritage;

/* One for each resource. */
const fgi_heritage *fgi_trace_aliases(fgi_compiler *c);

static inline void *fgi_take(fgi_compiler *c, size_t count, size_t size)
{
    void *memory = count <= SIZE_MAX / 4 / size ? fgi_arena_take(&c->arena, count * size) : NULL;
    if (!memory)
        fgi_reject_for_memory(c);
    return memory;
}

/* Arrays that last until the next compile: as they come, and with each byte set. */
#define FGI_TAKE(c, type, count) ((type *)fgi_take(c, count, sizeof(type)))
#define FGI_FILLED(c, type, count, byte)                                                           \
    ((type *)memset(fgi_take(c, count, sizeof(type)), byte, (size_t)(count) * sizeof(type)))

static inline const fg_shape *fgi_shape(const fgi_compiler *c, uint32_t resource)
{
    return &c->job.declaration.resources[resource].shape;
}

static inline uint32_t fgi_pass_flags(const fgi_compiler *c, uint32_t pass)
{
    return c->job.declaration.passes[pass].flags;
}

/* Names serve only messages. */
#define FGI_PASS(c, pass) fgi_pass_name((c)->job.graph, pass)
#define FGI_RESOURCE(c, resource) fgi_resource_name((c)->job.graph, resource)

static inline bool fgi_has_several_queues(const fgi_compiler *c)
{
    return c->queues != 1 << FG_GRAPHICS_QUEUE;
}

#endif
