/* Memory and errors, as a command can afford to handle them. */
#ifndef BASICS_H
#define BASICS_H

#include "base/error.h"

/* Like calloc and fg_reserve, but they end the program when memory runs out. `free` frees both. */
void *must_allocate(size_t count, size_t size);
void must_reserve(void *items, uint32_t *capacity, uint32_t count, size_t size);

/* For what a library made: ends the program if it is NULL. */
void *must_have(void *made);

/* Fills in `error` from the graph's latest, and returns its code. */
fg_result graph_failure(fg_error *error, const fg_graph *graph);

#endif
