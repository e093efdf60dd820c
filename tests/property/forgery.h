/* A copy of a good plan, to plant faults in. */
#ifndef TESTS_PROPERTY_FORGERY_H
#define TESTS_PROPERTY_FORGERY_H

#include <framegraph/check.h>

enum {
    FORGERY_ROOM = 1024
};

typedef struct forgery {
    fg_graph *graph;
    fg_plan plan; /* points at the arrays below */
    fg_step steps[FORGERY_ROOM];
    uint32_t order[FORGERY_ROOM];
    fg_barrier barriers[FORGERY_ROOM];
    fg_attachment attachments[FORGERY_ROOM];
    fg_batch batches[FORGERY_ROOM];
    fg_heap heaps[FORGERY_ROOM];
    fg_planned_use uses[FORGERY_ROOM];
    fg_planned_pass passes[FORGERY_ROOM];
    fg_planned_resource resources[FORGERY_ROOM];
} forgery;

void forge(forgery *copy, fg_graph *graph);

void drop_barrier(forgery *copy, const fg_barrier *barrier);

/* Takes a pass out of its step, with the step's attachments if it was alone there. */
void cull_pass(forgery *copy, uint32_t pass);

#endif
