/*
 * The replay of a plan by Vulkan's rules. Time counts steps through consecutive frames: a step's
 * commands happen at its time, and its barriers cover all that has a lower one. 0 means never.
 */
#ifndef FGI_CHECK_REPLAY_H
#define FGI_CHECK_REPLAY_H

#include "inspect/check/checker.h"

enum {
    REPLAY_STAGES = 10, /* by their bits. That of FG_EVERY_STAGE stands for the end of the pipe */
    REPLAY_ACCESSES = 16,
    REPLAY_DEVICE_STAGES = FG_HOST_STAGE - 1
};

#define REPLAY_EACH_BIT(bit, mask)                                                                 \
    for (uint32_t bit = 0; (uint32_t)(mask) >> (bit); (bit)++)                                     \
        if ((uint32_t)(mask) >> (bit)&1)

/* What is known, at some point, of the earlier work of one queue. */
typedef struct replay_clock {
    uint32_t done[REPLAY_STAGES];    /* each stage has finished all from before this time */
    uint32_t flushed[REPLAY_STAGES]; /* and its writes from before this one are available */
} replay_clock;

typedef struct replay_queue {
    replay_clock started[REPLAY_STAGES];               /* when a stage next starts */
    replay_clock seen[REPLAY_STAGES][REPLAY_ACCESSES]; /* when memory was last made visible */
    uint32_t waited[FG_QUEUE_COUNT]; /* by semaphores: all from before this is done and visible */
} replay_queue;

/* One mip and layer. */
typedef struct replay_cell {
    uint32_t write_time, flush_time;
    uint16_t write_stages;           /* 0 for a change of layout, which is available by itself */
    uint16_t flush_stages;           /* that wait for the barrier that made the write available */
    uint16_t visible[REPLAY_STAGES]; /* the accesses that see the write */
    uint32_t reads[FG_QUEUE_COUNT][REPLAY_STAGES]; /* the latest of each since the write */
    uint32_t tenancy;                              /* of its resource, when it was last touched */
    uint32_t changed;                              /* when its layout last was */
    uint32_t time, actor;                          /* of its latest access */
    uint8_t touched[2], written[2]; /* aspects at that time: by other actors, and by that one */
    uint8_t write_queue, layout;
} replay_cell;

/* What must be over before another resource may have some memory. */
typedef struct replay_debt {
    struct replay_claim {
        uint32_t time, resource;
    } done[FG_QUEUE_COUNT][REPLAY_STAGES], flushed[FG_QUEUE_COUNT][REPLAY_STAGES];
} replay_debt;

/* A transient in a heap. */
typedef struct replay_tenant {
    replay_debt inherited, left;
    uint32_t tenancy;    /* counts its movings in */
    uint32_t used;       /* when it last was */
    uint32_t evicted_by; /* FG_NONE while it has its memory */
} replay_tenant;

typedef struct replay_access {
    uint32_t resource;
    uint32_t actor; /* a pass; FG_NONE for the step itself */
    fg_range range;
    uint16_t stages, access;
    uint8_t layout;
} replay_access;

typedef struct replay {
    checker *c;
    check_grid grid;
    replay_cell *cells;
    replay_queue queues[FG_QUEUE_COUNT];
    uint32_t now, queue;
    uint32_t frame_start; /* the time of what precedes this frame */

    replay_tenant *tenants;
    struct replay_plot {
        uint64_t offset;
        uint32_t heap, owner; /* of the memory from here to the next plot */
    } * plots;
    uint32_t plot_count;
} replay;

/* clocks.c */
uint32_t fgi_replay_exact(uint32_t stages);
uint32_t fgi_replay_later(uint32_t stages);
uint32_t fgi_replay_accesses(uint32_t access);
uint32_t fgi_replay_flushes(const fg_barrier *barrier);
replay_clock fgi_replay_source(const replay *r, const fg_barrier *barrier);
void fgi_replay_advance(replay *r, const fg_barrier *barrier, const replay_clock *source);

/* hazards.c */
bool fgi_replay_barrier(replay *r, const fg_barrier *barrier, const replay_clock *source);
bool fgi_replay_test(replay *r, const replay_access *access);
bool fgi_replay_commit(replay *r, const replay_access *access);
bool fgi_replay_reads_done(replay *r, uint32_t resource, const replay_cell *cell,
                           const replay_clock *clock);
bool fgi_replay_sees(const replay *r, const replay_cell *cell, uint32_t stages, uint32_t access);
/* The name of the pass that uses the resource at that time. */
const char *fgi_replay_user(const replay *r, uint32_t time, uint32_t resource);

/* memory.c */
bool fgi_replay_survey(replay *r);
bool fgi_replay_occupy(replay *r, uint32_t resource);
bool fgi_replay_inherit(replay *r, uint32_t resource, const replay_cell *cell,
                        const replay_clock *clock);

#endif
