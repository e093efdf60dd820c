/* What an engine has of its own: a device with only the features that we need, and its objects. */
#ifndef TESTS_VULKAN_ENGINE_H
#define TESTS_VULKAN_ENGINE_H

#include "spy.h"

#define assert_vk(call) assert_int_equal(call, VK_SUCCESS)

enum {
    ENGINE_FRAMES = 2, /* in flight */
    ENGINE_OBJECTS = 4
};

typedef struct engine {
    fg_device *instance_owner;
    fg_vk_desc desc; /* with one queue in all three places */
    VkCommandPool pool;
    VkCommandBuffer commands[ENGINE_FRAMES];
    VkFence fences[ENGINE_FRAMES];
    uint32_t frame;
    VkDeviceMemory image_memory, buffer_memory; /* each object has a stretch of one */
    char *mapped;
    VkImage images[ENGINE_OBJECTS];
    VkBuffer buffers[ENGINE_OBJECTS];
    uint32_t object_count;
    fg_device *device;
    fg_graph *graph;
} engine;

/* cmocka fixtures, whose state is an engine. */
int engine_setup(void **state);
int engine_teardown(void **state);

/* Adopts `desc` as it now is, and makes the graph. */
fg_graph *engine_adopt(engine *self);

/* Waits until the frame's command buffer is free, and begins it; then ends and submits it. */
VkCommandBuffer engine_begin(engine *self);
void engine_submit(engine *self);
void engine_wait(engine *self);

VkImage engine_image(engine *self); /* like color_desc */
VkBuffer engine_buffer(engine *self, size_t size, void **mapped);

#endif
