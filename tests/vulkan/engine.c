#include "engine.h"

enum {
    STRETCH = 1 << 17
};

static void create_device(fg_vk_desc *desc)
{
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .synchronization2 = VK_TRUE,
                                            .dynamicRendering = VK_TRUE};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            &v13, .timelineSemaphore = VK_TRUE};
    fg_vk_queue *graphics = &desc->queues[FG_GRAPHICS_QUEUE];
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = graphics->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &v12,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    assert_vk(vkCreateDevice(desc->physical_device, &info, NULL, &desc->device));
    vkGetDeviceQueue(desc->device, graphics->family, 0, &graphics->queue);
    desc->queues[FG_COMPUTE_QUEUE] = desc->queues[FG_TRANSFER_QUEUE] = *graphics;
}

static VkDeviceMemory allocate(const engine *self, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(self->desc.physical_device, &types);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = (VkDeviceSize)ENGINE_OBJECTS * STRETCH};
    while ((types.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    assert_vk(vkAllocateMemory(self->desc.device, &info, NULL, &memory));
    return memory;
}

int engine_setup(void **state)
{
    static engine self;
    fg_vk_open_desc open = spied(FG_VK_ONE_QUEUE);
    *state = &self;
    self = (engine){.instance_owner = fg_vk_open(&open, NULL)};
    assert_non_null(self.instance_owner);
    self.desc = *fg_vk_describe(self.instance_owner);
    self.desc.settings = open.settings;
    create_device(&self.desc);
    VkDevice device = self.desc.device;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    self.desc.queues[0].family};
    assert_vk(vkCreateCommandPool(device, &pool, NULL, &self.pool));
    VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = self.pool,
                                           .commandBufferCount = ENGINE_FRAMES};
    assert_vk(vkAllocateCommandBuffers(device, &buffers, self.commands));
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL,
                               VK_FENCE_CREATE_SIGNALED_BIT};
    for (size_t i = 0; i < ENGINE_FRAMES; i++)
        assert_vk(vkCreateFence(device, &fence, NULL, &self.fences[i]));
    self.image_memory = allocate(&self, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    self.buffer_memory =
        allocate(&self, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    assert_vk(vkMapMemory(device, self.buffer_memory, 0, VK_WHOLE_SIZE, 0, (void **)&self.mapped));
    return 0;
}

int engine_teardown(void **state)
{
    engine *self = *state;
    VkDevice device = self->desc.device;
    engine_wait(self);
    fg_destroy_graph(self->graph);
    fg_destroy_device(self->device);
    for (size_t i = 0; i < ENGINE_OBJECTS; i++) {
        vkDestroyImage(device, self->images[i], NULL);
        vkDestroyBuffer(device, self->buffers[i], NULL);
    }
    for (size_t i = 0; i < ENGINE_FRAMES; i++)
        vkDestroyFence(device, self->fences[i], NULL);
    vkFreeMemory(device, self->image_memory, NULL);
    vkFreeMemory(device, self->buffer_memory, NULL);
    vkDestroyCommandPool(device, self->pool, NULL);
    vkDestroyDevice(device, NULL);
    fg_destroy_device(self->instance_owner);
    return gpu_take_messages() || spy.blocks ? -1 : 0;
}

fg_graph *engine_adopt(engine *self)
{
    self->device = fg_vk_adopt(&self->desc, NULL);
    self->graph = fg_create_graph(self->device, NULL);
    assert_non_null(self->graph);
    return self->graph;
}

VkCommandBuffer engine_begin(engine *self)
{
    uint32_t slot = self->frame % ENGINE_FRAMES;
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    assert_vk(vkWaitForFences(self->desc.device, 1, &self->fences[slot], VK_TRUE, UINT64_MAX));
    assert_vk(vkResetCommandBuffer(self->commands[slot], 0));
    assert_vk(vkBeginCommandBuffer(self->commands[slot], &info));
    return self->commands[slot];
}

void engine_submit(engine *self)
{
    uint32_t slot = self->frame++ % ENGINE_FRAMES;
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &self->commands[slot]};
    assert_vk(vkEndCommandBuffer(self->commands[slot]));
    assert_vk(vkResetFences(self->desc.device, 1, &self->fences[slot]));
    assert_vk(vkQueueSubmit(self->desc.queues[0].queue, 1, &info, self->fences[slot]));
}

void engine_wait(engine *self)
{
    assert_vk(vkDeviceWaitIdle(self->desc.device));
}

VkImage engine_image(engine *self)
{
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R8G8B8A8_UNORM,
                              .extent = {SIDE, SIDE, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                       VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkDeviceSize index = self->object_count++;
    assert_vk(vkCreateImage(self->desc.device, &info, NULL, &self->images[index]));
    assert_vk(vkBindImageMemory(self->desc.device, self->images[index], self->image_memory,
                                index * STRETCH));
    return self->images[index];
}

VkBuffer engine_buffer(engine *self, size_t size, void **mapped)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkDeviceSize index = self->object_count++;
    assert_vk(vkCreateBuffer(self->desc.device, &info, NULL, &self->buffers[index]));
    assert_vk(vkBindBufferMemory(self->desc.device, self->buffers[index], self->buffer_memory,
                                 index * STRETCH));
    *mapped = self->mapped + index * STRETCH;
    return self->buffers[index];
}
