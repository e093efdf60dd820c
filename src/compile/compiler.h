/*
 * What the phases of the compiler share. A plan is a pure function of a declaration, the options,
 * the device's caps and its memory needs. Each phase is the file of its name.
 *
 * The analysis looks at no size, so a frame that was only resized skips it:
 * - check makes each use explicit, with refine, overlap, targets and links;
 * - contents follows what is written, and order mends a frame that is not legal as declared;
 * - cull finds what is needed;
 * - states finds the hazards between what is left, and boundary those between frames.
 *
 * Then measure asks for sizes, and layout runs these until the memory fits:
 * - schedule makes waves, each behind one batch of barriers;
 * - merge makes steps of them, and queues the waits between steps;
 * - place gives out memory, by way of pack.
 *
 * Last come barriers, with alias to tell who had the memory before.
 *
 * A phase that meets an error leaves by longjmp. It has nothing to release: all is in arenas.
 */
#ifndef FGI_COMPILER_H
#define FGI_COMPILER_H

#include "compile/compile.h"

#include <setjmp.h>

typedef struct fgi_node fgi_node;
typedef struct fgi_state fgi_state;

/* One side of a barrier. */
typedef struct fgi_scope {
    uint16_t stages, access;
    uint8_t layout;
} fgi_scope;

/* A bit for each subresource of a resource. */
typedef struct fgi_cells {
    uint64_t word;
    uint64_t *wide; /* in its place, where there are more than 64 */
} fgi_cells;

typedef struct fgi_resource {
    fgi_cells written; /* so far, going forwards */
    fgi_cells needed;  /* still, going backwards */
    fgi_state *state;  /* of all of it; NULL while `rows` has those of its parts */
    struct fgi_row *rows;
    fgi_state *first_state; /* of what outlives the frame */
    fgi_node *first_node, *last_node;
    fg_range whole;
    fg_memory_needs needs; /* all zero unless it is a transient that is used */
    fg_planned_resource planned;
    uint32_t index;
    uint32_t last_use; /* the latest planned use, while they are being made */
    uint32_t first_wave, last_wave;
    uint16_t usages; /* a bit for each that it can have */
    uint16_t access;
    uint16_t final_stages, final_access; /* what the next user of its memory must wait for */
    uint8_t origin;
    uint8_t layout_mask; /* 0 for a buffer, which has no layout */
    bool unusual;        /* it has several subresources or samples */
    bool starts_written;

    /* What had its memory before it, in this frame or the last. */
    uint16_t earlier_stages, earlier_access;
    const struct fgi_resource *earlier_owner; /* one such; itself if there is no other */
} fgi_resource;

enum fgi_touch_flag {
    FGI_WRITES = 1 << 0,
    FGI_OVERWRITES = 1 << 1,  /* what was there before is dead */
    FGI_TAKES_ZEROS = 1 << 2, /* with nothing written yet, it gets zeros and no error */
    FGI_CLEARS = 1 << 3,      /* and no load operation does it, so a fill must */
    FGI_TARGET = 1 << 4,
    FGI_BOUND = 1 << 5,  /* a target of a planned physical pass, which can clear it */
    FGI_REPEAT = 1 << 6, /* not the pass's first use of the resource */
    FGI_FOLLOWS = 1 << 7 /* it overlaps an earlier use in its pass, which acts for both */
};

/* What a planned use means for synchronisation. */
typedef struct fgi_touch {
    fgi_resource *resource;
    union {
        struct fgi_touch *leader; /* of one that follows, until the states are found */
        fgi_state *state;
    };
    uint64_t mask;  /* its subresources in an fgi_cells; 0 if those are wide */
    fg_range range; /* with all aspects; a leader's covers its followers too */
    uint32_t use;
    uint16_t stages, access;
    uint8_t flags, layout;
    bool needed; /* a write or target whose contents something needs after the pass */
    bool fresh;  /* a kept target that nothing wrote yet, so that loading it makes zeros */
} fgi_touch;

/* A transfer that prepares a resource for a pass. */
typedef struct fgi_fill_node {
    fgi_touch touch;
    struct fgi_fill_node *earlier;
    uint32_t pass;
} fgi_fill_node;

enum fgi_node_flag {
    FGI_IN_ORDER = 1 << 0,  /* goes after all that is ahead of it */
    FGI_FENCE = 1 << 1,     /* and all that follows goes after it */
    FGI_ALONE = 1 << 2,     /* between full barriers */
    FGI_PASSENGER = 1 << 3, /* only callbacks: it rides in whichever step is open */
    FGI_DEPENDS = 1 << 4,
    FGI_AWAITS_QUEUE = 1 << 5
};

/* What gets scheduled: a pass, or a fill. */
struct fgi_node {
    fgi_touch *touches, *touches_end;
    const fg_attachment
        *targets;            /* none unless it is a render pass whose attachments are planned */
    fgi_node *partner;       /* whose physical pass it could continue */
    fgi_node *next;          /* in its wave */
    uint64_t opened, closed; /* the bytes of the transients that it is first, and last, to use */
    uint32_t pass;           /* that it is, or that it serves */
    uint32_t height;         /* the waves that the frame needs after its own, at the least */
    uint32_t wave, step;
    uint8_t flags, pass_flags, kind, queue, target_count;
    uint8_t placed; /* fg_place_reason */
    bool is_fill;
};

typedef enum fgi_edge_kind {
    FGI_HARD,     /* a barrier */
    FGI_FIRST,    /* a barrier from whatever had the memory before */
    FGI_SOFT,     /* reads after reads in one layout: the earlier barrier serves both */
    FGI_CONTINUES /* a barrier, unless the two passes merge */
} fgi_edge_kind;

/* Subresources passing from one state into the state that lists the edge. */
typedef struct fgi_edge {
    fg_range range;
    fgi_state *from;
    struct fgi_edge *next;
    fgi_edge_kind kind;
} fgi_edge;

/* A stretch of some subresources' life between two barriers: one write, or reads in one layout. */
struct fgi_state {
    fgi_edge edge; /* the first of its list */
    fgi_resource *resource;
    fgi_node *first_node, *last_node; /* the compiler's `outside` if it is no part of the frame */
    fgi_state *next;                  /* in its batch of barriers */
    uint32_t ready;                   /* the earliest wave that its barrier can be in */
    uint32_t first_wave, last_wave;
    uint32_t height, height_below; /* of its highest node, and what its successors need of each */
    uint16_t stages, access;       /* that its barrier must make ready */
    uint16_t busy_stages;          /* that the next barrier must wait for */
    uint8_t layout;
    uint8_t queue, queues; /* the one that does its barrier, and a bit for each that uses it */
    bool exclusive;        /* no other pass can join it */
};

/* How far the scheduler may move a node. */
typedef enum fgi_freedom {
    FGI_KEEP_ORDER,
    FGI_MOVE_NEARBY, /* which packs well */
    FGI_MOVE_ANYWHERE
} fgi_freedom;

/* Waves count from 1; wave 0 is the time before the frame. */
typedef struct fgi_wave {
    int64_t growth; /* the live bytes in it, less those in the wave before */
    fgi_node *head, *tail;
    fgi_state *states[FG_QUEUE_COUNT];     /* that start in it */
    uint32_t barrier_step[FG_QUEUE_COUNT]; /* FG_NONE where a queue has none */
    uint32_t first_step;
    uint8_t full_barriers;   /* a bit for each queue that needs one */
    uint8_t shared_barriers; /* and for each whose barriers another waits for */
    bool awaits_queue;       /* it has a node with FGI_AWAITS_QUEUE */
} fgi_wave;

/* A list for each of some things. That of `i` is items[starts[i] .. starts[i + 1]). */
typedef struct fgi_lists {
    uint32_t *starts, *items;
} fgi_lists;

typedef struct fgi_compiler {
    fgi_job job;
    fgi_arena arena; /* for the work */
    fgi_arena *out;  /* for the plan */
    fgi_mark analysed;
    jmp_buf escape;
    fg_plan plan;

    /* The analysis. */
    fgi_resource *resources;
    fgi_resource **outsiders;  /* imports and persistent resources */
    fgi_resource **transients; /* that are used */
    uint32_t outsider_count, transient_count;
    fg_planned_pass *passes;
    fg_planned_use *uses;
    fgi_touch *touches; /* one for each use that is no fill's */
    uint32_t use_count, use_capacity;
    fg_attachment *targets;  /* of each pass, in order of slot, without loads and stores */
    uint32_t *target_starts; /* for each pass, and the end */
    fgi_lists dependencies;  /* for each pass; `starts` is NULL if the frame has no link */
    bool *releases;          /* for each pass, likewise */
    fgi_node **node_of;      /* each pass that runs, likewise */
    fgi_fill_node *last_fill;
    uint32_t fill_count;
    fgi_node *nodes; /* in a legal order, which decides what each read sees */
    fgi_node outside;
    uint32_t node_count;
    uint32_t edge_count; /* at least those that are not the first of their state */
    uint32_t height;     /* of the highest node */
    /* How the frame finds what outlives it, the frame's own, and how it leaves what outlives it. */
    fgi_state *first_states, *states, *final_states, *states_end;
    fgi_state undefined; /* of a transient before its first use */
    uint8_t queues;      /* a bit for each that is used */

    /* The layout. */
    fgi_node **sequence; /* the order to schedule in; NULL for that of `nodes` */
    fgi_wave *waves;
    uint32_t wave_count;
    fg_step *steps;
    fgi_resource **by_start; /* the transients, in order of their first step */
    fg_heap *heaps;
} fgi_compiler;

/* compile.c */
FGI_COLD FGI_PRINTF(3, 4) _Noreturn void fgi_reject_frame(fgi_compiler *c, fg_result code,
                                                          const char *format, ...);
/* Leaves with the error that was written into c->job.error. */
FGI_COLD _Noreturn void fgi_escape(fgi_compiler *c);
void *fgi_take_slowly(fgi_compiler *c, fgi_arena *arena, size_t count, size_t size);
/* A copy of `count` items with room for `capacity`. */
void *fgi_enlarge(fgi_compiler *c, fgi_arena *arena, const void *items, size_t count,
                  size_t capacity, size_t size);
void fgi_make_room_for_uses(fgi_compiler *c, uint32_t more);

/* The phases. */
void fgi_check(fgi_compiler *c);
/* Returns how many uses it made of this one. `left` counts those still to come, with it. */
uint32_t fgi_refine_use(fgi_compiler *c, const fg_declared_use *declared, uint32_t index,
                        uint32_t left);
void fgi_resolve_overlaps(fgi_compiler *c, uint32_t pass);
uint32_t fgi_list_targets(fgi_compiler *c, uint32_t pass, fg_attachment *targets);
void fgi_check_sizes(fgi_compiler *c);
void fgi_check_links(fgi_compiler *c);
bool fgi_links_keep_order(const fgi_compiler *c);
bool fgi_trace_contents(fgi_compiler *c, const uint32_t *order);
const uint32_t *fgi_order(fgi_compiler *c);
void fgi_cull(fgi_compiler *c, const uint32_t *order);
void fgi_find_states(fgi_compiler *c);
void fgi_add_first_states(fgi_compiler *c);
void fgi_add_final_states(fgi_compiler *c);
void fgi_measure(fgi_compiler *c);
/* Makes `sequence` the one to schedule. Returns its peak of live bytes. */
uint64_t fgi_follow(fgi_compiler *c, fgi_node **sequence);
fgi_node **fgi_frugal_sequence(fgi_compiler *c, uint32_t tries);
void fgi_lay_out(fgi_compiler *c);
void fgi_schedule(fgi_compiler *c, uint64_t limit, fgi_freedom freedom);
bool fgi_can_merge(const fgi_compiler *c, const fgi_node *first, const fgi_node *second);
void fgi_make_steps(fgi_compiler *c);
/* The queues meet after every `period` waves, or with FG_NONE only where they must. */
void fgi_connect_queues(fgi_compiler *c, uint32_t period);
/* `effort` is how many more packings it may try, to get down to `goal` bytes. */
void fgi_place(fgi_compiler *c, uint32_t effort, uint64_t goal);
void fgi_trace_aliases(fgi_compiler *c);
void fgi_make_barriers(fgi_compiler *c);

static FGI_INLINE void *fgi_take(fgi_compiler *c, fgi_arena *arena, uint32_t count, uint32_t size)
{
    uint64_t bytes = ((uint64_t)count * size + 8) & ~UINT64_C(7);
    if (bytes > (uintptr_t)arena->end - (uintptr_t)arena->next)
        return fgi_take_slowly(c, arena, count, size);
    arena->next += bytes;
    return arena->next - bytes;
}

/* Arrays for the work: as they come, and with each byte set. Then an array for the plan. */
#define FGI_TAKE(c, type, count) ((type *)fgi_take(c, &(c)->arena, count, sizeof(type)))
#define FGI_FILLED(c, type, count, byte)                                                           \
    ((type *)memset(FGI_TAKE(c, type, count), byte, (size_t)(count) * sizeof(type)))
#define FGI_KEEP(c, type, count) ((type *)fgi_take(c, (c)->out, count, sizeof(type)))
#define FGI_ENLARGE(c, items, count, capacity)                                                     \
    fgi_enlarge(c, &(c)->arena, items, count, capacity, sizeof *(items))

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare their first argument */
#define FGI_EACH_TOUCH(touch, node)                                                                \
    for (fgi_touch *touch = (node)->touches, *touch##_end = (node)->touches_end;                   \
         (touch) != touch##_end; (touch)++)

#define FGI_EACH_EDGE(each, state)                                                                 \
    for (fgi_edge *each = &(state)->edge; each; (each) = (each)->next)

#define FGI_EACH_DEPENDENCY(earlier, c, pass)                                                      \
    for (const uint32_t *earlier = (c)->dependencies.items + (c)->dependencies.starts[pass];       \
         (earlier) != (c)->dependencies.items + (c)->dependencies.starts[(pass) + 1]; (earlier)++)

/* NOLINTEND(bugprone-macro-parentheses) */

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
