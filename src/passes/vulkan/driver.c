/* The driver's state, and the commands of a draw or dispatch. */
#include "passes/vulkan/driver.h"

fg_result fgi_vkp_check(VkResult result, const char *call, fg_error *error)
{
    if (result == VK_SUCCESS)
        return FG_OK;
    fg_result code = FG_ERROR_DEVICE;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY)
        code = FG_ERROR_HOST_MEMORY;
    else if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        code = FG_ERROR_DEVICE_MEMORY;
    return fgi_make_error(error, code, "%s failed with VkResult %d", call, result);
}

static void close_driver(void *self)
{
    fgi_vkp *vk = self;
    fgi_vkp_free_lanes(vk);
    for (uint32_t i = 0; i < FGI_SAMPLER_COUNT; i++)
        vk->DestroySampler(vk->device, vk->samplers[i], vk->callbacks);
    fg_free(vk->allocator, vk);
}

static VkResult create_sampler(fgi_vkp *vk, uint32_t bits)
{
    VkFilter filter = bits & FG_NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerAddressMode address =
        bits & FG_REPEAT ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode = bits & FG_NEAREST ? VK_SAMPLER_MIPMAP_MODE_NEAREST
                                                                : VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                .addressModeU = address,
                                .addressModeV = address,
                                .addressModeW = address,
                                .compareEnable = (bits & FGI_COMPARE) != 0,
                                .compareOp = bits & FG_COMPARE_GREATER
                                                 ? VK_COMPARE_OP_GREATER_OR_EQUAL
                                                 : VK_COMPARE_OP_LESS_OR_EQUAL,
                                .maxLod = VK_LOD_CLAMP_NONE};
    return vk->CreateSampler(vk->device, &info, vk->callbacks, &vk->samplers[bits]);
}

static void ask_device(fgi_vkp *vk, const fg_device *device)
{
    VkPhysicalDevice physical = fg_vk_describe(device)->physical_device;
    VkPhysicalDeviceProperties properties;
    vk->GetPhysicalDeviceProperties(physical, &properties);
    vk->limits = properties.limits;
    for (fg_format format = FG_NO_FORMAT + 1; format < FG_FORMAT_COUNT; format++) {
        VkFormatProperties features;
        vk->GetPhysicalDeviceFormatProperties(physical, fg_vk_format(device, format), &features);
        vk->features[format] = features.optimalTilingFeatures;
    }
}

static fg_result open_driver(fg_graph *graph, const fg_allocator *allocator, void **self,
                             fg_error *error)
{
    const fg_device *device = fg_graph_device(graph);
    fgi_vkp *vk = fg_allocate(allocator, 1, sizeof *vk);
    if (!vk)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    vk->graph = graph;
    vk->allocator = allocator;
    vk->device = fg_vk_describe(device)->device;
    vk->callbacks = fg_vk_describe(device)->settings.callbacks;
#define LOAD(name) vk->name = (PFN_vk##name)fg_vk_proc(device, "vk" #name);
    FGI_VKP_FUNCTIONS(LOAD)
#undef LOAD
    ask_device(vk, device);
    for (uint32_t bits = 0; bits < FGI_SAMPLER_COUNT; bits++) {
        if (fgi_vkp_check(create_sampler(vk, bits), "vkCreateSampler", error)) {
            vk->samplers[bits] = VK_NULL_HANDLE;
            close_driver(vk);
            return error->code;
        }
    }
    *self = vk;
    return FG_OK;
}

static void destroy_pipeline(void *self, uint64_t pipeline)
{
    fgi_vkp *vk = self;
    vk->DestroyPipeline(vk->device, (VkPipeline)pipeline, vk->callbacks);
}

static VkBuffer buffer_of(const fgi_bound *bound)
{
    return (VkBuffer)bound->found.handle;
}

static void dispatch(const fgi_vkp *vk, VkCommandBuffer commands, const fgi_call *call)
{
    if (call->indirect.found.shape)
        vk->CmdDispatchIndirect(commands, buffer_of(&call->indirect), call->indirect.offset);
    else
        vk->CmdDispatch(commands, call->groups[0], call->groups[1], call->groups[2]);
}

static void set_dynamic_state(const fgi_vkp *vk, VkCommandBuffer commands, const fgi_call *call)
{
    const fg_draw_state *state = call->state;
    if (call->key.biased)
        vk->CmdSetDepthBias(commands, state->depth_bias, 0, state->slope_bias);
    if (call->key.stencil_test || call->key.stencil_op) {
        VkStencilFaceFlags faces = VK_STENCIL_FACE_FRONT_AND_BACK;
        vk->CmdSetStencilReference(commands, faces, state->stencil_reference);
        vk->CmdSetStencilCompareMask(commands, faces, (uint8_t)~state->stencil_untested);
        vk->CmdSetStencilWriteMask(commands, faces,
                                   call->key.stencil_op ? (uint8_t)~state->stencil_unwritten : 0);
    }
}

static void draw(const fgi_vkp *vk, VkCommandBuffer commands, const fgi_call *call)
{
    set_dynamic_state(vk, commands, call);
    VkBuffer vertices = buffer_of(&call->vertices), indices = buffer_of(&call->indices);
    VkBuffer indirect = buffer_of(&call->indirect);
    if (vertices)
        vk->CmdBindVertexBuffers(commands, 0, 1, &vertices, &call->vertices.offset);
    if (indices)
        vk->CmdBindIndexBuffer(commands, indices, call->indices.offset, VK_INDEX_TYPE_UINT32);
    if (indirect && indices)
        vk->CmdDrawIndexedIndirect(commands, indirect, call->indirect.offset, 1, 0);
    else if (indirect)
        vk->CmdDrawIndirect(commands, indirect, call->indirect.offset, 1, 0);
    else if (indices)
        vk->CmdDrawIndexed(commands, call->count, call->instances, 0, 0, 0);
    else
        vk->CmdDraw(commands, call->count, call->instances, 0, 0);
}

static fg_result run(void *self, fg_context *context, const fgi_call *call, fg_error *error)
{
    fgi_vkp *vk = self;
    const fgi_vkp_program *program = call->program;
    const fgi_interface *layout = call->layout;
    VkCommandBuffer commands = fg_vk_cmd(context);
    if (!commands)
        return fgi_make_error(error, FG_ERROR_DEVICE, "there is no command buffer to record into");
    VkPipelineBindPoint point =
        layout->compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vk->CmdBindPipeline(commands, point, (VkPipeline)call->pipeline);
    if (layout->slot_count) {
        VkDescriptorSet set;
        if (fgi_vkp_describe(vk, context, call, &set, error))
            return error->code;
        vk->CmdBindDescriptorSets(commands, point, program->layout, 0, 1, &set, 0, NULL);
    }
    if (layout->constants_size)
        vk->CmdPushConstants(commands, program->layout, program->stage_flags, 0,
                             layout->constants_size, call->constants);
    if (layout->compute)
        dispatch(vk, commands, call);
    else
        draw(vk, commands, call);
    return FG_OK;
}

const fgi_driver fgi_vulkan_driver = {.api = "vulkan",
                                      .open = open_driver,
                                      .close = close_driver,
                                      .create_program = fgi_vkp_create_program,
                                      .destroy_program = fgi_vkp_destroy_program,
                                      .create_pipeline = fgi_vkp_create_pipeline,
                                      .destroy_pipeline = destroy_pipeline,
                                      .run = run};
