/* Which passes must run before which, and why: for frames that are not legal as declared. */
#ifndef FGI_PRECEDENCE_H
#define FGI_PRECEDENCE_H

#include "compile/compiler.h"

typedef enum fgi_cause {
    FGI_BY_DEPENDENCY,
    FGI_BY_TREE,
    FGI_BY_HAZARD,
    FGI_BY_EARLY_READ,
    FGI_BY_RELEASE
} fgi_cause;

typedef struct fgi_arrow {
    uint32_t from, to, resource;
    uint32_t next_in, next_out; /* in the lists of `to` and `from` */
    fgi_cause cause;
} fgi_arrow;

/* A pass's place in the latest sort. The passes from `first` on were put there for its sake, so
   they lead to it: that answers for chains and trees with no search. */
typedef struct fgi_span {
    uint32_t first, own;
} fgi_span;

typedef struct fgi_precedence {
    fgi_compiler *c;
    fgi_arrow *arrows;
    uint32_t count, capacity;
    uint32_t *first_in, *first_out; /* for each pass; only hard arrows are in the outgoing lists */

    fgi_span *spans;

    /* A search along hard arrows, which goes on from where it stopped. */
    uint32_t *lowest;  /* the lowest pass that each reaches */
    uint32_t *reached; /* 1 + the pass whose search found it */
    uint32_t *stack;
    uint32_t depth, searcher;
} fgi_precedence;

/* Starts with the hard arrows, which must have no cycle. */
void fgi_init_precedence(fgi_precedence *p, fgi_compiler *c);
void fgi_add_arrow(fgi_precedence *p, uint32_t from, uint32_t to, fgi_cause cause,
                   uint32_t resource);
/* Whether hard arrows put `later`, which was declared after `earlier`, ahead of it. */
bool fgi_is_reversed(fgi_precedence *p, uint32_t earlier, uint32_t later);
/* The passes as declared, but each after those that it needs. A cycle is an error. */
uint32_t *fgi_sort_passes(fgi_precedence *p);

#endif
