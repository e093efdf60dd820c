#include "basics.h"

#include <stdio.h>
#include <stdlib.h>

void *must_have(void *made)
{
    if (!made) {
        fputs("framegraph: memory ran out\n", stderr);
        exit(1);
    }
    return made;
}

void *must_allocate(size_t count, size_t size)
{
    return must_have(calloc(count + 1, size));
}

void must_reserve(void *items, uint32_t *capacity, uint32_t count, size_t size)
{
    must_have(fg_reserve(&(fg_allocator){0}, items, capacity, count, size) ? items : NULL);
}

fg_result graph_failure(fg_error *error, const fg_graph *graph)
{
    *error = *fg_last_error(graph);
    return error->code;
}
