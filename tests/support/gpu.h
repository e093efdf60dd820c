/*
 * A device for GPU tests, under its back end's validation. Link test_gpu.
 *
 * FG_TEST_BACKEND chooses it: "vulkan" (the default), "vulkan-queues" (three logical queues on one
 * real one), "vulkan-one-queue", "opengl" or "opengl-es".
 */
#ifndef TESTS_GPU_H
#define TESTS_GPU_H

#include <framegraph/framegraph.h>

/* Opens the named back end, or with NULL the environment's. Prints why, and gives NULL, if it
   cannot. Close it with fg_destroy_device. */
fg_device *gpu_open(const char *backend);

/* Prints a validation message and counts it, for tests that open their own device. Any thread. */
void gpu_report(const char *message, void *user);

/* How many messages there were since the last call. */
unsigned gpu_take_messages(void);

/* The device of the running group of tests. */
fg_device *gpu_device(void);

/* cmocka fixtures. A group shares a device. Each test gets a new fg_graph as its state, and fails
   if there was any validation message by the time that graph is destroyed. */
int gpu_group_setup(void **state);
int gpu_group_teardown(void **state);
int gpu_setup(void **state);
int gpu_teardown(void **state);

#define GPU_TEST(test) cmocka_unit_test_setup_teardown(test, gpu_setup, gpu_teardown)

/* cmocka leaves a failed group teardown out of its result, so the last messages are added here. */
#define GPU_RUN_TESTS(tests)                                                                       \
    (cmocka_run_group_tests(tests, gpu_group_setup, gpu_group_teardown) || gpu_take_messages())

#endif
