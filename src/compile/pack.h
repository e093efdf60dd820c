/* Packing blocks that each live for a span of time into as little address space as can be found. */
#ifndef FGI_PACK_H
#define FGI_PACK_H

#include "compile/compiler.h"

typedef struct fgi_packed {
    uint64_t size, alignment;
    uint64_t offset; /* the result */
    fgi_resource *resource;
    uint32_t first, last;
    float priority; /* the highest is placed first; at least 1 */
} fgi_packed;

/* Returns the end of the highest block. None crosses a multiple of `page`, if that is not 0. It
   tries up to `effort` more times to end at or below `goal`. Times are below `end`. */
uint64_t fgi_pack(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t end, uint64_t page,
                  uint32_t effort, uint64_t goal);

#endif
