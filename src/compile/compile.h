/* The compiler and its cache, as the rest of the core sees them. */
#ifndef FGI_COMPILE_H
#define FGI_COMPILE_H

#include "declare/graph.h"

enum {
    FGI_CACHED_PLANS = 8,
    FGI_HOOKS = FG_PASS_ON_BEFORE | FG_PASS_ON_AFTER
};

typedef struct fgi_job {
    fg_declaration declaration;
    fg_options options;
    const fg_device_desc *device;
    void *session;
    const fg_graph *graph; /* for the names in messages, and for nothing else */
    fg_error *error;
} fgi_job;

/* A plan, with the declaration and options that it is for. */
typedef struct fgi_entry {
    fg_plan plan;
    fg_declaration declaration;
    fg_options options;
    uint64_t serial;     /* which compile made it; 0 while it holds no plan */
    uint64_t last_build; /* that used it */
    bool reused;
    fgi_arena arena;
} fgi_entry;

typedef struct fgi_cache {
    fgi_entry entries[FGI_CACHED_PLANS];
    fgi_entry *current;  /* of the latest build */
    fgi_entry *analysed; /* the one whose analysis the compiler still holds */
    struct fgi_compiler *compiler;
    uint64_t builds;
} fgi_cache;

/* compile.c. With `analysed`, the last job was this one, but for sizes. `arena` gets the plan. */
fg_result fgi_compile(struct fgi_compiler *c, const fgi_job *job, bool analysed, fgi_arena *arena,
                      fg_plan *plan);

/* cache.c */
fgi_cache *fgi_create_cache(const fg_allocator *allocator);
void fgi_destroy_cache(fgi_cache *cache, const fg_allocator *allocator);
/* Makes cache->current the plan of the graph's declaration. */
fg_result fgi_find_plan(fg_graph *graph, fg_error *error);
void fgi_forget_plans(fgi_cache *cache);
/* Frees the plans that served only once, and not in the last `builds` builds. */
void fgi_trim_cache(fgi_cache *cache, uint64_t builds);

/* Whether a switch holds for the pass, or the resource, of that index. */
static inline bool fgi_switched(const fg_options *options, uint32_t which, uint32_t index)
{
    return (options->switches & which) &&
           (index >= options->switches_from ||
            (options->switches_moved && !(options->switches_moved & which)));
}

static inline fg_barrier fgi_full_barrier(void)
{
    return (fg_barrier){
        .resource = FG_NONE,
        .src_stages = FG_EVERY_STAGE,
        .src_access = FG_EVERY_WRITE,
        .dst_stages = FG_EVERY_STAGE,
        .dst_access = FG_EVERY_READ | FG_EVERY_WRITE,
        .after = FG_NONE,
        .before = FG_NONE,
    };
}

/* targets.c: NULL if two attachments can be in one physical pass, or else how they differ. */
const char *fgi_target_mismatch(const fg_shape *a, const fg_planned_use *a_use, const fg_shape *b,
                                const fg_planned_use *b_use);
const char *fgi_resolve_mismatch(const fg_shape *source, const fg_planned_use *source_use,
                                 const fg_shape *target, const fg_planned_use *target_use);

#endif
