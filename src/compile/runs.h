/* The state of each subresource, as runs of layers, so a large array costs what its uses do. */
#ifndef FGI_RUNS_H
#define FGI_RUNS_H

#include "compile/compiler.h"

/* The layers from the end of the run before it. */
typedef struct fgi_run {
    fgi_state *state;
    uint32_t end;
} fgi_run;

/* The layers of one mip. */
typedef struct fgi_row {
    fgi_run *runs;
    uint32_t count, capacity;
} fgi_row;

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

/* For a resource whose own `state` is NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FGI_EACH_RUN(run, resource)                                                                \
    for (const fgi_row *row = (resource)->rows; row < (resource)->rows + (resource)->whole.mips;   \
         row++)                                                                                    \
        for (const fgi_run *run = row->runs; (run) < row->runs + row->count; (run)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
