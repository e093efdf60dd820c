#define _POSIX_C_SOURCE 200809L
#include "rig.h"

#include "churn.comp.h"
#include "cover.frag.h"
#include "cover.vert.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT)
#define VK(call) require((call) == VK_SUCCESS, #call)

rig bench;
const fg_resource_desc grid_desc = {.size = sizeof(float[256][256][4])};

void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

void check(fg_graph *graph, fg_result result)
{
    require(result == FG_OK, fg_last_error(graph)->message);
}

fg_graph *new_graph(fg_options options)
{
    fg_error error;
    fg_graph *graph = fg_create_graph(bench.device, &error);
    require(graph != NULL, error.message);
    fg_set_options(graph, &options);
    return graph;
}

double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

void keep_best(double *best, double time)
{
    if (*best == 0 || time < *best)
        *best = time;
}

static VkPipelineShaderStageCreateInfo load_stage(VkShaderStageFlagBits stage, fg_spirv code)
{
    VkPipelineShaderStageCreateInfo info = {.sType =
                                                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage,
                                            .pName = "main"};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       code.size, code.words};
    VK(vkCreateShaderModule(bench.vk->device, &module, NULL, &info.module));
    return info;
}

static void create_cover(const VkPipelineShaderStageCreateInfo stages[2])
{
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineColorBlendAttachmentState add = {.blendEnable = VK_TRUE,
                                                     .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .colorWriteMask = 15};
    VkFormat colors[FG_MAX_COLORS];
    VkPipelineRenderingCreateInfo formats = fg_vk_pipeline_formats(
        bench.device, &(fg_target_formats){.colors = {FG_RGBA8_UNORM}, .color_count = 1}, colors);
#define STATE(Type, TYPE, ...)                                                                     \
    &(VkPipeline##Type##StateCreateInfo){                                                          \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO, __VA_ARGS__}
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &formats,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = STATE(VertexInput, VERTEX_INPUT, .flags = 0),
        .pInputAssemblyState =
            STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(Viewport, VIEWPORT, .viewportCount = 1, .scissorCount = 1),
        .pRasterizationState = STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
        .pMultisampleState =
            STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState =
            STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, .pAttachments = &add),
        .pDynamicState = STATE(Dynamic, DYNAMIC, .dynamicStateCount = 2, .pDynamicStates = dynamic),
        .layout = bench.layout};
    VK(vkCreateGraphicsPipelines(bench.vk->device, VK_NULL_HANDLE, 1, &info, NULL, &bench.cover));
}

static void create_pipelines(void)
{
    VkDevice device = bench.vk->device;
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){STAGES, 0, 32}};
    VK(vkCreatePipelineLayout(device, &layout, NULL, &bench.layout));
    VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(VK_SHADER_STAGE_VERTEX_BIT, cover_vert),
        load_stage(VK_SHADER_STAGE_FRAGMENT_BIT, cover_frag),
        load_stage(VK_SHADER_STAGE_COMPUTE_BIT, churn_comp)};
    create_cover(stages);
    VkComputePipelineCreateInfo compute = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = stages[2],
                                           .layout = bench.layout};
    VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &compute, NULL, &bench.churn));
    for (int i = 0; i < 3; i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
}

bool open_rig(void)
{
    fg_error error;
    bench.device = fg_vk_open(&(fg_vk_open_desc){.settings.buffer_addresses = true}, &error);
    if (!bench.device) {
        printf("No Vulkan measurements: %s\n", error.message);
        return false;
    }
    bench.vk = fg_vk_describe(bench.device);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(bench.vk->physical_device, &properties);
    bench.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bench.repeats = bench.software ? 10 : 50;
    create_pipelines();
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    bench.vk->queues[FG_GRAPHICS_QUEUE].family};
    VK(vkCreateCommandPool(bench.vk->device, &pool, NULL, &bench.pool));
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                          bench.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VK(vkAllocateCommandBuffers(bench.vk->device, &buffer, &bench.commands));
    return true;
}

void close_rig(void)
{
    vkDestroyCommandPool(bench.vk->device, bench.pool, NULL);
    vkDestroyPipeline(bench.vk->device, bench.cover, NULL);
    vkDestroyPipeline(bench.vk->device, bench.churn, NULL);
    vkDestroyPipelineLayout(bench.vk->device, bench.layout, NULL);
    fg_destroy_device(bench.device);
}

void cover(VkCommandBuffer commands, uint32_t draws, float size)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, bench.cover);
    for (uint32_t i = 0; i < draws; i++) {
        const float constants[4] = {size, (float)i};
        vkCmdPushConstants(commands, bench.layout, STAGES, 0, sizeof constants, constants);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
}

void churn(VkCommandBuffer commands, VkDeviceAddress source, VkDeviceAddress target,
           uint32_t rounds)
{
    const uint64_t constants[] = {source, target, rounds};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bench.churn);
    vkCmdPushConstants(commands, bench.layout, STAGES, 0, sizeof constants, constants);
    vkCmdDispatch(commands, 256 / 8, 256 / 8, 1);
}

VkDeviceAddress address_of(fg_context *context, fg_resource buffer)
{
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                      fg_vk_buffer(context, buffer)};
    return vkGetBufferDeviceAddress(bench.vk->device, &info);
}

VkCommandBuffer begin_commands(void)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                     VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL};
    VK(vkResetCommandPool(bench.vk->device, bench.pool, 0));
    VK(vkBeginCommandBuffer(bench.commands, &info));
    return bench.commands;
}

static double run_batches(fg_vk_batches batches)
{
    double start = now_ms();
    for (uint32_t i = 0; i < batches.count; i++)
        VK(vkQueueSubmit2(bench.vk->queues[batches.queues[i]].queue, 1, &batches.submits[i],
                          VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(bench.vk->queues[FG_GRAPHICS_QUEUE].queue));
    return now_ms() - start;
}

double run_commands(void)
{
    VkCommandBufferSubmitInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                          .commandBuffer = bench.commands};
    VkSubmitInfo2 submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                            .commandBufferInfoCount = 1,
                            .pCommandBufferInfos = &commands};
    VK(vkEndCommandBuffer(bench.commands));
    return run_batches((fg_vk_batches){1, &submit, &(fg_queue){FG_GRAPHICS_QUEUE}});
}

times time_frame(fg_graph *graph)
{
    times best = {0};
    for (int i = 0; i < bench.repeats; i++) {
        fg_vk_batches batches;
        double start = now_ms();
        check(graph, fg_vk_record_batches(graph, NULL, &batches));
        keep_best(&best.record_ms, now_ms() - start);
        keep_best(&best.gpu_ms, run_batches(batches));
    }
    return best;
}
