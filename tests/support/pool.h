/* A job system of a few threads, for fg_set_jobs. */
#ifndef TESTS_POOL_H
#define TESTS_POOL_H

#include <framegraph/options.h>

/* The calling thread is one of the `threads`. Aborts if the others cannot be started. */
fg_jobs pool_start(uint32_t threads);
/* With `spins`, idle threads do not sleep, as in an engine in mid-frame. That takes a core each. */
fg_jobs pool_start_with(uint32_t threads, bool spins);
void pool_stop(const fg_jobs *jobs);

#endif
