/* Descriptor sets. Each thread fills pools of its own, and resets one when its frame is done. */
#include "passes/vulkan/driver.h"

enum {
    POOL_SETS = 128,
    POOL_DESCRIPTORS = 512 /* of each type, so that any mix of that many fits */
};

typedef struct pool {
    struct pool *next;
    VkDescriptorPool handle;
    uint64_t frame, attempt; /* that filled it */
    uint32_t sets, descriptors;
} pool;

/* The pools are a ring in order of use: the one after the newest is the oldest. */
typedef struct fgi_vkp_lane {
    struct fgi_vkp_lane *next;
    uint32_t thread;
    pool *newest;
} fgi_vkp_lane;

const VkDescriptorType fgi_vkp_descriptor_types[FGI_SLOT_KIND_COUNT] = {
    [FGI_TEXTURE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [FGI_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [FGI_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [FGI_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

static fgi_vkp_lane *lane_of(fgi_vkp *vk, uint32_t thread)
{
    for (fgi_vkp_lane *lane = atomic_load(&vk->lanes); lane; lane = lane->next)
        if (lane->thread == thread)
            return lane;
    fgi_vkp_lane *lane = fg_allocate(vk->allocator, 1, sizeof *lane);
    if (lane) {
        lane->thread = thread;
        while (!atomic_compare_exchange_weak(&vk->lanes, &lane->next, lane))
            continue;
    }
    return lane;
}

void fgi_vkp_free_lanes(fgi_vkp *vk)
{
    for (fgi_vkp_lane *lane = vk->lanes, *next_lane; lane; lane = next_lane) {
        next_lane = lane->next;
        pool *oldest = NULL;
        if (lane->newest) {
            oldest = lane->newest->next;
            lane->newest->next = NULL;
        }
        for (pool *next; oldest; oldest = next) {
            next = oldest->next;
            vk->DestroyDescriptorPool(vk->device, oldest->handle, vk->callbacks);
            fg_free(vk->allocator, oldest);
        }
        fg_free(vk->allocator, lane);
    }
}

static VkResult add_pool(fgi_vkp *vk, fgi_vkp_lane *lane)
{
    VkDescriptorPoolSize sizes[FGI_SLOT_KIND_COUNT];
    for (uint32_t kind = 0; kind < FGI_SLOT_KIND_COUNT; kind++)
        sizes[kind] = (VkDescriptorPoolSize){fgi_vkp_descriptor_types[kind], POOL_DESCRIPTORS};
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = POOL_SETS,
                                       .poolSizeCount = FGI_SLOT_KIND_COUNT,
                                       .pPoolSizes = sizes};
    pool *made = fg_allocate(vk->allocator, 1, sizeof *made);
    if (!made)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = vk->CreateDescriptorPool(vk->device, &info, vk->callbacks, &made->handle);
    if (result != VK_SUCCESS) {
        fg_free(vk->allocator, made);
        return result;
    }
    made->next = lane->newest ? lane->newest->next : made;
    if (lane->newest)
        lane->newest->next = made;
    lane->newest = made;
    return VK_SUCCESS;
}

/* A dropped frame's number is used again. Its pools are the newest, and become the next in line. */
static void take_back_dropped(fgi_vkp_lane *lane, uint64_t frame)
{
    pool *first = lane->newest->next, *at = first;
    do {
        if (at->frame == frame)
            at->frame = at->attempt = 0;
        else if (at->frame)
            lane->newest = at;
        at = at->next;
    } while (at != first);
}

/* Leaves room for one more set in the lane's newest pool. */
static VkResult make_room(fgi_vkp *vk, fgi_vkp_lane *lane, uint64_t attempt, uint32_t descriptors)
{
    pool *newest = lane->newest;
    if (newest && newest->attempt == attempt && newest->sets < POOL_SETS &&
        newest->descriptors + descriptors <= POOL_DESCRIPTORS)
        return VK_SUCCESS;
    uint64_t frame = fg_recording_frame(vk->graph);
    if (newest && newest->frame == frame && newest->attempt != attempt)
        take_back_dropped(lane, frame);
    if (newest && lane->newest->next->frame <= fg_finished_frame(vk->graph)) {
        lane->newest = lane->newest->next;
        vk->ResetDescriptorPool(vk->device, lane->newest->handle, 0);
    } else {
        VkResult result = add_pool(vk, lane);
        if (result != VK_SUCCESS)
            return result;
    }
    newest = lane->newest;
    *newest = (pool){newest->next, newest->handle, frame, attempt, 0, 0};
    return VK_SUCCESS;
}

static VkResult allocate_set(fgi_vkp *vk, const fg_context *context, const fgi_call *call,
                             VkDescriptorSet *set)
{
    fgi_vkp_lane *lane = lane_of(vk, fg_thread(context));
    if (!lane)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = make_room(vk, lane, context->attempt, call->layout->slot_count);
    if (result != VK_SUCCESS)
        return result;
    lane->newest->sets++;
    lane->newest->descriptors += call->layout->slot_count;
    const fgi_vkp_program *program = call->program;
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = lane->newest->handle,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &program->set_layout};
    return vk->AllocateDescriptorSets(vk->device, &info, set);
}

static VkDescriptorImageInfo image_info(const fgi_vkp *vk, fg_context *context,
                                        const fgi_bound *bound)
{
    uint32_t sampler = bound->sampler;
    fg_format format = bound->found.shape->format;
    if (!(vk->features[format] & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        sampler |= FG_NEAREST;
    return (VkDescriptorImageInfo){vk->samplers[sampler], (VkImageView)bound->found.view,
                                   fg_vk_layout_with(context, &bound->use)};
}

static VkDescriptorBufferInfo buffer_info(const fgi_vkp *vk, const fgi_slot *slot,
                                          const fgi_bound *bound)
{
    uint64_t most = slot->kind == FGI_UNIFORM_BUFFER ? vk->limits.maxUniformBufferRange
                                                     : vk->limits.maxStorageBufferRange;
    return (VkDescriptorBufferInfo){(VkBuffer)bound->found.handle, bound->offset,
                                    FGI_MIN(bound->size, most)};
}

fg_result fgi_vkp_describe(fgi_vkp *vk, fg_context *context, const fgi_call *call,
                           VkDescriptorSet *set, fg_error *error)
{
    if (fgi_vkp_check(allocate_set(vk, context, call, set), "allocating descriptors", error))
        return error->code;
    VkWriteDescriptorSet writes[FG_MAX_BINDINGS];
    VkDescriptorImageInfo images[FG_MAX_BINDINGS];
    VkDescriptorBufferInfo buffers[FG_MAX_BINDINGS];
    for (uint32_t i = 0; i < call->layout->slot_count; i++) {
        const fgi_slot *slot = &call->layout->slots[i];
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = *set,
                                           .dstBinding = slot->binding,
                                           .descriptorCount = 1,
                                           .descriptorType = fgi_vkp_descriptor_types[slot->kind]};
        if (slot->view == FG_BUFFER) {
            buffers[i] = buffer_info(vk, slot, &call->slots[i]);
            writes[i].pBufferInfo = &buffers[i];
        } else {
            images[i] = image_info(vk, context, &call->slots[i]);
            writes[i].pImageInfo = &images[i];
        }
    }
    vk->UpdateDescriptorSets(vk->device, call->layout->slot_count, writes, 0, NULL);
    return FG_OK;
}
