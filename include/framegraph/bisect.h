/*
 * Finding out why a frame differs from its plain run, which is usually an access that was never
 * declared. Part of framegraph::inspect. The rules at the top of framegraph.h apply.
 */
#ifndef FRAMEGRAPH_BISECT_H
#define FRAMEGRAPH_BISECT_H

#include <framegraph/framegraph.h>
#include <framegraph/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Declares and runs the frame, from the same starting state each time, waits for it, and leaves it
 * as the graph's current frame. It sets `outcome` to a number that is equal for equal results: a
 * hash of the picture, or just 0 for right and 1 for wrong. The first call is the plain run. Any
 * result but FG_OK ends the search.
 */
typedef fg_result fg_trial(fg_graph *graph, uint64_t *outcome, void *user);

typedef enum fg_verdict {
    FG_NO_DIFFERENCE, /* the graph's options give the plain run's result */
    FG_UNREPEATABLE,  /* trials with the same options differ, so none can be trusted */
    FG_NEEDS_SWITCH,  /* an optimisation changes the result */
    FG_READS_POISON   /* poison alone changes it: something reads what is discarded or dead */
} fg_verdict;

typedef struct fg_finding {
    fg_verdict verdict;
    uint32_t optimization;             /* the fg_switch that turns it off, or 0 */
    uint32_t pass, other_pass;         /* indices, as in plan.h, or FG_NONE */
    uint32_t resource, other_resource; /* the same */
    uint32_t trials;
    fg_options options; /* the fewest optimisations that were found to show the difference */
    char message[2048]; /* what happened to which pass or resource, and what to declare */
} fg_finding;

/* Turns the optimisations on one by one until the result changes, then narrows that one down to a
   pass or resource: at most 16 trials, and one more for each doubling of the frame. The graph's
   options are as before afterwards. Not for callbacks. `error` is optional. */
FG_API fg_result fg_bisect(fg_graph *graph, fg_trial *trial, void *user, fg_finding *finding,
                           fg_error *error);

#ifdef __cplusplus
}
#endif

#endif
