/* The state of each subresource, as runs of layers, so that a large array costs what its uses do.
 */
#ifndef FGI_RUNS_H
#define FGI_RUNS_H

#include "compile/compiler.h"

/* Subresources count layer by layer, then mip by mip. A run never leaves its mip. */
typedef struct fgi_run {
    fgi_state *state;
    uint32_t end;
} fgi_run;

typedef struct fgi_runs {
    uint32_t count, capacity;
    uint32_t cursor; /* the run that was found last: the next use is often beside it */
    fgi_run items[];
} fgi_runs;

/* For a resource whose own `state` is NULL: the state that all of the range is in, or NULL. */
fgi_state *fgi_common_state(const fgi_resource *resource, fg_range range);

/* Gives `state` an edge from the state of each piece of the range. */
void fgi_list_edges(fgi_compiler *c, const fgi_resource *resource, fg_range range,
                    fgi_state *state);

/* Puts a part of a resource in a state. */
void fgi_set_state(fgi_compiler *c, fgi_resource *resource, fg_range range, fgi_state *state);

static FGI_INLINE fgi_edge fgi_edge_from(const fgi_compiler *c, fgi_state *from, fg_range range)
{
    return (fgi_edge){range, from, NULL, from == &c->undefined ? FGI_FIRST : FGI_HARD};
}

#endif
