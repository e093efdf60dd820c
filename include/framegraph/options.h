/* How a graph plans and records, and what it measures. The rules atop framegraph.h apply. */
#ifndef FRAMEGRAPH_OPTIONS_H
#define FRAMEGRAPH_OPTIONS_H

#include <framegraph/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fg_schedule {
    FG_BALANCED, /* few barriers, in 1.15 times the declared order's live memory for each queue */
    FG_MEMORY,   /* the least memory that we can find; slower to compile */
    FG_SPEED,    /* the fewest barriers, whatever the memory */
    FG_DECLARED  /* no reordering */
} fg_schedule;

/* Each turns one optimisation off. A right frame gives the same result with any of them. */
typedef enum fg_switch {
    FG_NO_CULLING = 1 << 0,
    FG_NO_REORDERING = 1 << 1,
    FG_NO_MERGING = 1 << 2,
    FG_NO_ALIASING = 1 << 3,
    FG_NO_DROPPED_STORES = 1 << 4, /* every target is stored, and none is memoryless */
    FG_NO_TIGHT_BARRIERS = 1 << 5, /* a full barrier after each pass */
    FG_NO_ASYNC = 1 << 6,
    FG_NO_PARALLEL = 1 << 7,
    FG_NO_CACHE = 1 << 8,
    FG_PLAIN_RUN = (1 << 9) - 1
} fg_switch;

typedef struct fg_options {
    fg_schedule schedule;
    uint32_t switches;       /* fg_switch bits */
    uint32_t switches_from;  /* they spare passes of a lower index; for FG_NO_ALIASING and
                                FG_NO_DROPPED_STORES, resources. This is what a bisection moves */
    uint32_t switches_moved; /* those that switches_from applies to; 0 means all */
    uint32_t shuffle;        /* not 0: the seed of a random legal order */
    uint64_t budget;         /* not 0: bytes that the transients must fit, with as few barriers as
                                we can find. It takes the place of the schedule's own limit */
    bool poison;             /* overwrite what is discarded or dead, so that a stray read shows */
    bool timing;             /* measure each pass; see fg_get_timings */
} fg_options;

/* Sets the options, from the next fg_build on. What the environment variable FRAMEGRAPH_DEBUG held
   when the graph was made is applied on top of them. NULL means the defaults. */
FG_API void fg_set_options(fg_graph *graph, const fg_options *options);

/* The options in force, FRAMEGRAPH_DEBUG included. */
FG_API fg_options fg_get_options(const fg_graph *graph);

/* `thread` is below fg_jobs.threads, and no two jobs that run at once have the same. */
typedef void fg_job(void *data, uint32_t index, uint32_t thread);

/* Your job system. The library starts no threads. */
typedef struct fg_jobs {
    uint32_t threads;
    /* Calls `job` for each index below `count`, and returns when all have. */
    void (*run)(fg_job *job, void *data, uint32_t count, void *user);
    void *user;
} fg_jobs;

/* Lets the passes marked by fg_parallel be recorded on several threads. NULL ends that. */
FG_API void fg_set_jobs(fg_graph *graph, const fg_jobs *jobs);

typedef struct fg_pass_timing {
    const char *name;
    uint64_t tag;
    uint32_t pass;               /* its index in that frame's declaration */
    uint32_t queue;              /* fg_queue */
    double cpu_ms;               /* in its callbacks */
    double gpu_start_ms, gpu_ms; /* from the frame's first timestamp; 0 without timestamps */
} fg_pass_timing;

typedef struct fg_timings {
    uint64_t frame; /* which recording, counting from 1; 0 while none has arrived */
    uint32_t count;
    const fg_pass_timing *passes; /* in the order recorded */
} fg_timings;

/* The newest timed frame that has finished. Never waits. Valid until the next frame is run, or the
   next fg_poll or fg_finish. */
FG_API fg_timings fg_get_timings(const fg_graph *graph);

typedef struct fg_stats {
    uint64_t frames;       /* recorded */
    uint64_t cache_hits;   /* builds that found their plan */
    uint64_t compiles;     /* builds that did not */
    uint64_t resizes;      /* compiles that kept the last one's analysis, as only sizes differed */
    uint64_t heap_bytes;   /* device memory held for transients now */
    uint64_t device_bytes; /* all device memory held now, that awaiting release included */
} fg_stats;

/* Counts since the graph was made. */
FG_API fg_stats fg_get_stats(const fg_graph *graph);

#ifdef __cplusplus
}
#endif

#endif
