/* What the measurements share: a device, two pipelines, and ways to time a frame. */
#ifndef BENCH_VULKAN_RIG_H
#define BENCH_VULKAN_RIG_H

#include <framegraph/vulkan.h>

typedef struct rig {
    fg_device *device;
    const fg_vk_desc *vk;
    bool software;
    int repeats; /* each figure is the best of this many */
    VkPipelineLayout layout;
    VkPipeline cover, churn;
    VkCommandPool pool;
    VkCommandBuffer commands;
} rig;

extern rig bench;
extern const fg_resource_desc grid_desc; /* what `churn` works on */

/* False, with a message, if there is no device. */
bool open_rig(void);
void close_rig(void);

/* These end the program on failure. */
void require(bool condition, const char *what);
void check(fg_graph *graph, fg_result result);
fg_graph *new_graph(fg_options options);

double now_ms(void);
void keep_best(double *best, double time); /* `*best` starts as 0 */

void cover(VkCommandBuffer commands, uint32_t draws, float size);
void churn(VkCommandBuffer commands, VkDeviceAddress source, VkDeviceAddress target,
           uint32_t rounds);
VkDeviceAddress address_of(fg_context *context, fg_resource buffer);

/* Restarts the rig's command buffer; ends and runs it, giving the time until the GPU is idle. */
VkCommandBuffer begin_commands(void);
double run_commands(void);

/* Records the graph's frame, then submits it and waits; best times of each. */
typedef struct times {
    double record_ms, gpu_ms;
} times;

times time_frame(fg_graph *graph);

void measure_recording(void);
void measure_threads(void);
void measure_barriers(void);
void measure_queues(void);

#endif
