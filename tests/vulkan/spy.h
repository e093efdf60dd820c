/* Stands between the back end and Vulkan: counts its calls, and makes them fail. */
#ifndef TESTS_VULKAN_SPY_H
#define TESTS_VULKAN_SPY_H

#include "gpu/kit.h"

#include <framegraph/vulkan.h>

#include <stdatomic.h>

typedef struct spy_state {
    atomic_uint calls;     /* that can fail, to Vulkan or to the allocator */
    atomic_uint creations; /* of Vulkan objects and of host memory */
    atomic_int blocks;     /* of host memory, alive */
    unsigned submits;
    unsigned failing_call; /* counts from 1 */
    bool lost;
    char names[1024]; /* "image=name ", "[label " and "] ", as they were given */
    /* Optional: gives a function to call in place of the named one, or NULL. */
    PFN_vkVoidFunction (*replace)(const char *name);
} spy_state;

extern spy_state spy;

/* A description that routes all through the spy, under validation. */
fg_vk_open_desc spied(fg_vk_queues queues);

/* Transfers and clears on every queue, which leave `value` in both probes. */
typedef struct readings {
    probe *color, *numbers;
} readings;

readings declare_busy_frame(fg_graph *graph, fg_resource persistent, uint32_t value);
void check_readings(readings seen, uint32_t value);

#endif
