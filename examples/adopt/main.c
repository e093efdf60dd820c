/*
 * An ordinary Vulkan program, with its own device, allocator, pipeline, swapchain and command
 * buffer. It hands over only its post-processing: see post.c. Usage: adopt [FRAMES]
 */
#include "post.h"

#include "triangle.frag.h"
#include "triangle.vert.h"

#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_IMAGES = 16,
    MAX_CHOICES = 256
};

#define SCENE_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT
#define COLOR_RANGE                                                                                \
    {                                                                                              \
        VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1                                                      \
    }

struct app {
    GLFWwindow *window;
    VkInstance instance;
    VkSurfaceKHR surface;
    VkPhysicalDevice gpu;
    VkDevice device;
    fg_vk_queue queue;
    int blocks; /* of device memory, now allocated */
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence done;
    VkSemaphore acquired, drawn[MAX_IMAGES];
    struct post post;
    /* What follows the window's size. */
    VkExtent2D size;
    VkSurfaceFormatKHR format;
    VkSwapchainKHR swapchain;
    VkImage images[MAX_IMAGES], scene;
    VkImageView scene_view;
    fg_vk_memory scene_memory;
};

static void require(bool truth, const char *what)
{
    if (!truth) {
        fprintf(stderr, "adopt: this failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

#define VK(call) require((call) >= VK_SUCCESS, #call)

/* ---- The allocator. The graph's memory comes from it too ---- */

static VkResult allocate(const VkMemoryRequirements *needs, bool map, fg_vk_memory *block,
                         void *user)
{
    struct app *app = user;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs->size};
    while (!(needs->memoryTypeBits >> info.memoryTypeIndex & 1))
        info.memoryTypeIndex++;
    *block = (fg_vk_memory){0};
    VkResult result = vkAllocateMemory(app->device, &info, NULL, &block->memory);
    app->blocks += result == VK_SUCCESS;
    if (result == VK_SUCCESS && map)
        VK(vkMapMemory(app->device, block->memory, 0, VK_WHOLE_SIZE, 0, &block->mapped));
    return result;
}

static void release(const fg_vk_memory *block, void *user)
{
    struct app *app = user;
    vkFreeMemory(app->device, block->memory, NULL);
    app->blocks--;
}

/* ---- Setting up ---- */

static bool choose_queue(struct app *app)
{
    VkPhysicalDevice gpus[MAX_CHOICES];
    uint32_t gpu_count = MAX_CHOICES;
    VK(vkEnumeratePhysicalDevices(app->instance, &gpu_count, gpus));
    for (uint32_t i = 0; i < gpu_count; i++) {
        app->gpu = gpus[i];
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(app->gpu, &properties);
        VkQueueFamilyProperties families[MAX_CHOICES];
        uint32_t count = MAX_CHOICES;
        vkGetPhysicalDeviceQueueFamilyProperties(app->gpu, &count, families);
        const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
        for (app->queue.family = 0; app->queue.family < count; app->queue.family++)
            if (properties.apiVersion >= VK_API_VERSION_1_3 &&
                (families[app->queue.family].queueFlags & needed) == needed &&
                glfwGetPhysicalDevicePresentationSupport(app->instance, app->gpu,
                                                         app->queue.family))
                return true;
    }
    return false;
}

static void create_device(struct app *app)
{
    VkApplicationInfo about = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                               .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &about};
    instance.ppEnabledExtensionNames =
        glfwGetRequiredInstanceExtensions(&instance.enabledExtensionCount);
    VK(vkCreateInstance(&instance, NULL, &app->instance));
    VK(glfwCreateWindowSurface(app->instance, app->window, NULL, &app->surface));
    require(choose_queue(app), "finding a Vulkan 1.3 device that presents");

    /* The graph needs these three features. */
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .timelineSemaphore = true};
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            &v12, .dynamicRendering = true,
                                            .synchronization2 = true};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = app->queue.family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 &v13,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &(const char *){"VK_KHR_swapchain"}};
    VK(vkCreateDevice(app->gpu, &device, NULL, &app->device));
    vkGetDeviceQueue(app->device, app->queue.family, 0, &app->queue.queue);
}

static void create_commands(struct app *app)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = app->queue.family};
    VK(vkCreateCommandPool(app->device, &pool, NULL, &app->pool));
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = app->pool, .commandBufferCount = 1};
    VK(vkAllocateCommandBuffers(app->device, &buffer, &app->commands));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VK(vkCreateFence(app->device, &fence, NULL, &app->done));
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VK(vkCreateSemaphore(app->device, &semaphore, NULL, &app->acquired));
    for (int i = 0; i < MAX_IMAGES; i++)
        VK(vkCreateSemaphore(app->device, &semaphore, NULL, &app->drawn[i]));
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits stage,
                                                    fg_spirv code)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = code.size, .pCode = code.words};
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .pName = "main"};
    VK(vkCreateShaderModule(device, &module, NULL, &info.module));
    return info;
}

#define STATE(type, name, ...)                                                                     \
    &(VkPipeline##type##StateCreateInfo)                                                           \
    {                                                                                              \
        VK_STRUCTURE_TYPE_PIPELINE_##name##_STATE_CREATE_INFO, __VA_ARGS__                         \
    }

static void create_pipeline(struct app *app)
{
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VK(vkCreatePipelineLayout(app->device, &layout, NULL, &app->layout));
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(app->device, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert),
        create_stage(app->device, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag)};
    VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                             .colorAttachmentCount = 1,
                                             .pColorAttachmentFormats = &(VkFormat){SCENE_FORMAT}};
    VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 0xf};
    VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &formats,
        .stageCount = 2,
        .pStages = stages,
        STATE(VertexInput, VERTEX_INPUT, .flags = 0),
        STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(Viewport, VIEWPORT, .viewportCount = 1, .scissorCount = 1),
        STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
        STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState =
            STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, .pAttachments = &opaque),
        STATE(Dynamic, DYNAMIC, .dynamicStateCount = 2, .pDynamicStates = dynamic),
        .layout = app->layout,
    };
    VK(vkCreateGraphicsPipelines(app->device, VK_NULL_HANDLE, 1, &info, NULL, &app->pipeline));
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(app->device, stages[i].module, NULL);
}

static void create_swapchain(struct app *app)
{
    VkSurfaceFormatKHR formats[MAX_CHOICES];
    uint32_t count = MAX_CHOICES;
    VK(vkGetPhysicalDeviceSurfaceFormatsKHR(app->gpu, app->surface, &count, formats));
    while (count > 1 && formats[count - 1].format != VK_FORMAT_B8G8R8A8_SRGB)
        count--;
    app->format = formats[count - 1];
    VkSurfaceCapabilitiesKHR caps;
    VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(app->gpu, app->surface, &caps));
    if (caps.currentExtent.width != UINT32_MAX)
        app->size = caps.currentExtent;
    VkSwapchainCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = app->surface,
        .minImageCount = caps.minImageCount,
        .imageFormat = app->format.format,
        .imageColorSpace = app->format.colorSpace,
        .imageExtent = app->size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
        .preTransform = caps.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
    VK(vkCreateSwapchainKHR(app->device, &info, NULL, &app->swapchain));
    VK(vkGetSwapchainImagesKHR(app->device, app->swapchain, &count, NULL));
    require(count <= MAX_IMAGES, "holding the swapchain's images");
    VK(vkGetSwapchainImagesKHR(app->device, app->swapchain, &count, app->images));
}

static void create_targets(struct app *app)
{
    create_swapchain(app);
    VkImageCreateInfo image = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = SCENE_FORMAT,
        .extent = {app->size.width, app->size.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT,
    };
    VK(vkCreateImage(app->device, &image, NULL, &app->scene));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(app->device, app->scene, &needs);
    VK(allocate(&needs, false, &app->scene_memory, app));
    VK(vkBindImageMemory(app->device, app->scene, app->scene_memory.memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = app->scene,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = SCENE_FORMAT,
                                  .subresourceRange = COLOR_RANGE};
    VK(vkCreateImageView(app->device, &view, NULL, &app->scene_view));
}

/* ---- Taking down ---- */

static void destroy_targets(struct app *app)
{
    VK(vkDeviceWaitIdle(app->device));
    fg_finish(app->post.graph); /* lets go of the graph's views of these images */
    vkDestroyImageView(app->device, app->scene_view, NULL);
    vkDestroyImage(app->device, app->scene, NULL);
    release(&app->scene_memory, app);
    vkDestroySwapchainKHR(app->device, app->swapchain, NULL);
}

static void destroy_app(struct app *app)
{
    destroy_targets(app);
    destroy_post(&app->post);
    for (int i = 0; i < MAX_IMAGES; i++)
        vkDestroySemaphore(app->device, app->drawn[i], NULL);
    vkDestroySemaphore(app->device, app->acquired, NULL);
    vkDestroyFence(app->device, app->done, NULL);
    vkDestroyCommandPool(app->device, app->pool, NULL);
    vkDestroyPipeline(app->device, app->pipeline, NULL);
    vkDestroyPipelineLayout(app->device, app->layout, NULL);
    vkDestroyDevice(app->device, NULL);
    vkDestroySurfaceKHR(app->instance, app->surface, NULL);
    vkDestroyInstance(app->instance, NULL);
    glfwTerminate();
}

/* ---- A frame ---- */

static void draw_scene(const struct app *app, uint32_t frame)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                    .image = app->scene, .subresourceRange = COLOR_RANGE};
    VkPipelineStageFlags output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    vkCmdPipelineBarrier(app->commands, output, output, 0, 0, NULL, 0, NULL, 1, &barrier);
    VkRenderingAttachmentInfo target = {
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = app->scene_view,
        .imageLayout = barrier.newLayout, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = app->size,
                                 .layerCount = 1, .colorAttachmentCount = 1,
                                 .pColorAttachments = &target};
    VkViewport viewport = {0, 0, (float)app->size.width, (float)app->size.height, 0, 1};
    vkCmdBeginRendering(app->commands, &rendering);
    vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->pipeline);
    vkCmdSetViewport(app->commands, 0, 1, &viewport);
    vkCmdSetScissor(app->commands, 0, 1, &rendering.renderArea);
    vkCmdDraw(app->commands, 3, 1, 0, frame);
    vkCmdEndRendering(app->commands);
}

static VkResult run_frame(struct app *app, uint32_t frame)
{
    uint32_t image = 0;
    VkResult result = vkAcquireNextImageKHR(app->device, app->swapchain, UINT64_MAX, app->acquired,
                                            VK_NULL_HANDLE, &image);
    if (result < VK_SUCCESS)
        return result;

    VK(vkResetCommandPool(app->device, app->pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(vkBeginCommandBuffer(app->commands, &begin));
    draw_scene(app, frame);
    require(record_post(&app->post, app->commands, app->scene, app->images[image],
                        app->format.format, app->size),
            "post-processing");
    VK(vkEndCommandBuffer(app->commands));

    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           NULL,
                           1,
                           &app->acquired,
                           &stages,
                           1,
                           &app->commands,
                           1,
                           &app->drawn[image]};
    VK(vkQueueSubmit(app->queue.queue, 1, &submit, app->done));
    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                NULL,
                                1,
                                &app->drawn[image],
                                1,
                                &app->swapchain,
                                &image,
                                NULL};
    result = vkQueuePresentKHR(app->queue.queue, &present);
    VK(vkWaitForFences(app->device, 1, &app->done, true, UINT64_MAX));
    VK(vkResetFences(app->device, 1, &app->done));
    return result;
}

int main(int argc, char **argv)
{
    unsigned long frames = argc > 1 ? strtoul(argv[1], NULL, 10) : UINT32_MAX;
    require(frames > 0, "reading FRAMES, a number above 0");
    struct app app = {.size = {400, 400}};
    require(glfwInit(), "opening the display");
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    app.window = glfwCreateWindow((int)app.size.width, (int)app.size.height, "adopt", NULL, NULL);
    require(app.window, "opening a window");
    create_device(&app);
    create_commands(&app);
    create_pipeline(&app);
    create_targets(&app);
    fg_vk_desc ours = {vkGetInstanceProcAddr,
                       app.instance,
                       app.gpu,
                       app.device,
                       {app.queue},
                       .settings.memory = {allocate, release, &app}};
    require(create_post(&app.post, &ours), "adopting the device");

    for (uint32_t frame = 0; frame < frames && !glfwWindowShouldClose(app.window); frame++) {
        glfwPollEvents();
        VkResult result = run_frame(&app, frame);
        require(result >= VK_SUCCESS || result == VK_ERROR_OUT_OF_DATE_KHR, "presenting");
        if (result != VK_SUCCESS) {
            destroy_targets(&app);
            create_targets(&app);
        }
    }
    require(app.blocks > 1, "the graph taking its memory from our allocator");
    destroy_app(&app);
    require(app.blocks == 0, "the graph giving its memory back");
    require(app.post.glows, "bloom and tone mapping showing in the picture");
    return EXIT_SUCCESS;
}
