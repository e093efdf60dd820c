/* A job system of a few threads, for fg_set_jobs. */
#ifndef TESTS_POOL_H
#define TESTS_POOL_H

#include <framegraph/options.h>

/* The calling thread is one of the `threads`. Aborts if the others cannot be started. */
fg_jobs pool_start(uint32_t threads);
void pool_stop(const fg_jobs *jobs);

#endif
