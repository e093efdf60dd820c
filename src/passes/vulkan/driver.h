/* Programs on Vulkan. */
#ifndef FGI_VULKAN_DRIVER_H
#define FGI_VULKAN_DRIVER_H

#include "passes/driver.h"

#include <framegraph/vulkan.h>

#include <stdatomic.h>

/* clang-format off */
#define FGI_VKP_FUNCTIONS(X) \
    X(AllocateDescriptorSets) X(CmdBindDescriptorSets) X(CmdBindIndexBuffer) X(CmdBindPipeline) \
    X(CmdBindVertexBuffers) X(CmdDispatch) X(CmdDispatchIndirect) X(CmdDraw) X(CmdDrawIndexed) \
    X(CmdDrawIndexedIndirect) X(CmdDrawIndirect) X(CmdPushConstants) X(CmdSetDepthBias) \
    X(CmdSetStencilCompareMask) X(CmdSetStencilReference) X(CmdSetStencilWriteMask) \
    X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) \
    X(CreateGraphicsPipelines) X(CreatePipelineLayout) X(CreateSampler) X(CreateShaderModule) \
    X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyPipeline) \
    X(DestroyPipelineLayout) X(DestroySampler) X(DestroyShaderModule) \
    X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceProperties) X(ResetDescriptorPool) \
    X(UpdateDescriptorSets)
/* clang-format on */

typedef struct fgi_vkp {
    fg_graph *graph;
    const fg_allocator *allocator;
    VkDevice device;
    const VkAllocationCallbacks *callbacks;
    VkPhysicalDeviceLimits limits;
    VkFormatFeatureFlags features[FG_FORMAT_COUNT];
    VkSampler samplers[FGI_SAMPLER_COUNT];
    _Atomic(struct fgi_vkp_lane *) lanes; /* descriptor pools, for each thread that has drawn */
#define FGI_VKP_MEMBER(name) PFN_vk##name name;
    FGI_VKP_FUNCTIONS(FGI_VKP_MEMBER)
#undef FGI_VKP_MEMBER
} fgi_vkp;

typedef struct fgi_vkp_program {
    const fgi_interface *interface;
    VkPipelineShaderStageCreateInfo stages[2];
    uint32_t stage_count;
    VkShaderStageFlags stage_flags;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
} fgi_vkp_program;

extern const VkDescriptorType fgi_vkp_descriptor_types[FGI_SLOT_KIND_COUNT];

/* FG_OK for VK_SUCCESS; otherwise the error of the named call. */
fg_result fgi_vkp_check(VkResult result, const char *call, fg_error *error);

fg_result fgi_vkp_create_program(void *self, const fg_program_desc *desc,
                                 const fgi_interface *layout, void **program, fg_error *error);
void fgi_vkp_destroy_program(void *self, void *program);
fg_result fgi_vkp_create_pipeline(void *self, void *program, const fgi_pipeline_key *key,
                                  uint64_t *pipeline, fg_error *error);

/* A set that holds the call's bindings, and lasts until the frame has finished. */
fg_result fgi_vkp_describe(fgi_vkp *vk, fg_context *context, const fgi_call *call,
                           VkDescriptorSet *set, fg_error *error);
void fgi_vkp_free_lanes(fgi_vkp *vk);

#endif
