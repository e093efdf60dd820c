/* The groups of the GPU suite. Each returns whether it failed. */
#ifndef TESTS_GPU_SUITE_H
#define TESTS_GPU_SUITE_H

#include "kit.h"

int test_execution(void);
int test_lasting(void);
int test_pitfalls(void);
int test_resources(void);
int test_targets(void);
int test_transfers(void);

#endif
