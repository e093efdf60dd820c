/* One random case held to every property, and the shrinking of one that fails. */
#ifndef TESTS_PROPERTY_TRIAL_H
#define TESTS_PROPERTY_TRIAL_H

#include "support/random_graph.h"

enum {
    TRIAL_FRAMES = 8
};

typedef struct trial {
    random_graph graph;
    uint64_t changes[TRIAL_FRAMES]; /* the seed of each later frame's change; 0 for no frame */
    const char *path;               /* optional: where to save the frame that fails */
} trial;

typedef struct trial_counts {
    uint64_t frames, plans, refused, passes, cache_hits, resizes, multi_queue;
    struct trial_memory {
        uint64_t plans, over_cap;
        double worst_ratio;
    } balanced[2]; /* where placing is free, and where the device or its queues restrict it */
} trial_counts;

/* Returns false, with `failure` filled in, if a property does not hold. */
bool trial_run(const trial *it, trial_counts *counts, fg_error *failure);

/* Cuts a failing trial down while it fails in the same way. */
void trial_shrink(trial *it, fg_error *failure);

/* Whether two messages differ only in their names and numbers. */
bool trial_same_failure(const fg_error *a, const fg_error *b);

#endif
