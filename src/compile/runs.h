/* The state of each subresource, as runs of layers, so that a large array costs what its uses do.
 */
#ifndef FGI_RUNS_H
#define FGI_RUNS_H

#include "compile/compiler.h"

/* Subresources count layer by layer, then mip by mip. A run never leaves its mip. */
typedef struct fgi_run {
    uint32_t end, state;
} fgi_run;

typedef struct fgi_runs {
    uint32_t count, capacity;
    fgi_run items[];
} fgi_runs;

/* Each is for a resource whose own `state` is FG_NONE. */

/* The state that all of the range is in, or FG_NONE. */
uint32_t fgi_common_state(const fgi_resource *resource, fg_range range);
/* Adds an edge from the state of each piece of the range. */
void fgi_add_run_edges(fgi_compiler *c, uint32_t resource, fg_range range);

/* For any resource: puts a part of it in a state. */
void fgi_set_state(fgi_compiler *c, fgi_resource *resource, fg_range range, uint32_t state);

static FGI_INLINE void fgi_add_edge(fgi_compiler *c, uint32_t resource, fg_range range,
                                    uint32_t from)
{
    if (c->edge_count == c->edge_capacity) {
        c->edge_capacity *= 2;
        c->edges = fgi_enlarge(c, c->edges, c->edge_count, c->edge_capacity, sizeof *c->edges);
    }
    c->edges[c->edge_count++] = (fgi_edge){range, from, resource, FGI_HARD};
}

#endif
