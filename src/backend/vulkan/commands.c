/* The commands of every frame: barriers, physical render passes and labels. */
#include "session.h"

enum {
    BARRIERS_A_CALL = 128 /* which bounds the stack that any thread needs for them */
};

static void tabulate(VkFlags64 table[2][256], const VkFlags64 bits[16])
{
    for (unsigned bit = 0; bit < 16; bit++)
        for (unsigned byte = 0; byte < 256; byte++)
            if (byte >> bit % 8 & 1)
                table[bit / 8][byte] |= bits[bit];
}

void fgi_vk_tabulate_masks(fgi_vk_device *device)
{
    /* In the order of the bits of fg_stage and of fg_access. */
    const VkPipelineStageFlags2 stages[16] = {
        VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT,
        VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
        VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
        VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT,
        VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
        VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
        VK_PIPELINE_STAGE_2_HOST_BIT,
        VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
    };
    const VkAccessFlags2 accesses[16] = {
        VK_ACCESS_2_SHADER_READ_BIT,
        VK_ACCESS_2_SHADER_READ_BIT,
        VK_ACCESS_2_SHADER_WRITE_BIT,
        VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT,
        VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT,
        VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
        VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
        VK_ACCESS_2_TRANSFER_READ_BIT,
        VK_ACCESS_2_TRANSFER_WRITE_BIT,
        VK_ACCESS_2_UNIFORM_READ_BIT,
        VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT,
        VK_ACCESS_2_INDEX_READ_BIT,
        VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT,
        VK_ACCESS_2_HOST_READ_BIT,
        VK_ACCESS_2_MEMORY_READ_BIT,
        VK_ACCESS_2_MEMORY_WRITE_BIT,
    };
    tabulate(device->stages, stages);
    tabulate(device->accesses, accesses);
}

static VkPipelineStageFlags2 stages_of(const fgi_vk_device *device, uint16_t stages)
{
    return device->stages[0][stages & 255] | device->stages[1][stages >> 8];
}

static VkAccessFlags2 accesses_of(const fgi_vk_device *device, uint16_t access)
{
    return device->accesses[0][access & 255] | device->accesses[1][access >> 8];
}

void fgi_vk_publish(const fgi_vk_device *device, VkCommandBuffer commands,
                    VkPipelineStageFlags2 stages, VkAccessFlags2 access)
{
    VkMemoryBarrier2 memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                               .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                               .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                               .dstStageMask = stages,
                               .dstAccessMask = access};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .memoryBarrierCount = 1,
                             .pMemoryBarriers = &memory};
    device->vk.CmdPipelineBarrier2(commands, &info);
}

static void translate_transition(const fg_context *context, const fgi_vk_device *device,
                                 const fg_barrier *barrier, VkImageMemoryBarrier2 *out)
{
    const fg_shape *shape = &context->resources[barrier->resource].shape;
    const fgi_vk_format *format = &device->formats[shape->format];
    fg_range range = barrier->range;
    bool volume = shape->type == FG_TEXTURE_3D;
    /* With nothing to wait for in this queue, it must still follow a semaphore's wait. */
    uint16_t src_stages = barrier->src_stages ? barrier->src_stages : FG_EVERY_STAGE;
    *out = (VkImageMemoryBarrier2){
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask = stages_of(device, src_stages),
        .srcAccessMask = accesses_of(device, barrier->src_access),
        .dstStageMask = stages_of(device, barrier->dst_stages),
        .dstAccessMask = accesses_of(device, barrier->dst_access),
        .oldLayout = format->layouts[barrier->old_layout],
        .newLayout = format->layouts[barrier->new_layout],
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = FGI_VK_HANDLE(VkImage, context->handles[barrier->resource]),
        .subresourceRange = {format->aspects, range.mip, range.mips, volume ? 0 : range.layer,
                             volume ? VK_REMAINING_ARRAY_LAYERS : range.layers}};
}

/* Older validation layers follow a chain of barriers only where each link has an access, and only
   within the texels of one image. What this adds orders nothing new. */
static void spell_out_chains(VkMemoryBarrier2 *memory, VkImageMemoryBarrier2 *transitions,
                             uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        transitions[i].srcAccessMask |= VK_ACCESS_2_MEMORY_READ_BIT;
        memory->srcStageMask |= transitions[i].srcStageMask;
        memory->dstStageMask |= transitions[i].dstStageMask;
    }
}

/* Only a change of layout needs to name its image. The rest become one barrier on all memory, as
   does aliasing, because an image barrier does not cover what was written through other objects. */
static void issue(fg_context *context, const fg_barrier *list, uint32_t count)
{
    const fgi_vk_device *device = fgi_vk_context_device(context);
    VkImageMemoryBarrier2 transitions[BARRIERS_A_CALL];
    uint32_t transition_count = 0;
    fg_barrier all = {0};
    for (const fg_barrier *barrier = list; barrier < list + count; barrier++) {
        if (barrier->old_layout != barrier->new_layout) {
            translate_transition(context, device, barrier, &transitions[transition_count++]);
            if (!barrier->aliasing)
                continue;
        }
        all.src_stages |= barrier->src_stages;
        all.src_access |= barrier->src_access;
        all.dst_stages |= barrier->dst_stages;
        all.dst_access |= barrier->dst_access;
    }
    VkMemoryBarrier2 memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                               .srcStageMask = stages_of(device, all.src_stages),
                               .srcAccessMask = accesses_of(device, all.src_access),
                               .dstStageMask = stages_of(device, all.dst_stages),
                               .dstAccessMask = accesses_of(device, all.dst_access)};
    if (device->under_older_layer)
        spell_out_chains(&memory, transitions, transition_count);
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .memoryBarrierCount = memory.srcStageMask != 0,
                             .pMemoryBarriers = &memory,
                             .imageMemoryBarrierCount = transition_count,
                             .pImageMemoryBarriers = transitions};
    device->vk.CmdPipelineBarrier2(context->commands, &info);
}

static void barriers(fg_context *context, const fg_barrier *list, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += BARRIERS_A_CALL)
        issue(context, list + first, FGI_MIN(count - first, BARRIERS_A_CALL));
}

static bool refuse_misplaced(fg_context *context, fg_range source, fg_range target)
{
    if (!source.layer && !target.layer && !target.mip)
        return false;
    fg_fail_with(context, FG_ERROR_UNSUPPORTED,
                 "lavapipe before Mesa 24 resolves a target only from its first layer to the first "
                 "mip and layer; resolve with fg_copy, or update Mesa");
    return true;
}

static void translate_attachment(fg_context *context, const fgi_vk_device *device,
                                 const fg_attachment *attachment, VkRenderingAttachmentInfo *out)
{
    static const VkAttachmentLoadOp loads[] = {
        [FG_LOAD_OP_LOAD] = VK_ATTACHMENT_LOAD_OP_LOAD,
        [FG_LOAD_OP_CLEAR] = VK_ATTACHMENT_LOAD_OP_CLEAR,
        [FG_LOAD_OP_ZERO] = VK_ATTACHMENT_LOAD_OP_CLEAR,
        [FG_LOAD_OP_DONT_CARE] = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
    };
    static const VkAttachmentStoreOp stores[] = {
        [FG_STORE_OP_STORE] = VK_ATTACHMENT_STORE_OP_STORE,
        [FG_STORE_OP_DONT_CARE] = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        [FG_STORE_OP_NONE] = VK_ATTACHMENT_STORE_OP_NONE,
    };
    const fg_rendering *rendering = &context->rendering;
    const fg_planned_use *use = &rendering->uses[attachment->use];
    const fgi_vk_format *format = &device->formats[context->resources[use->resource].shape.format];
    *out = (VkRenderingAttachmentInfo){
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = FGI_VK_HANDLE(VkImageView, rendering->views[attachment->use]),
        .imageLayout = format->layouts[use->layout],
        .loadOp = loads[attachment->load],
        .storeOp = stores[attachment->store]};
    if (attachment->load == FG_LOAD_OP_CLEAR)
        out->clearValue = fgi_vk_clear_value(&rendering->clears[use->declared]);
    if (attachment->resolve != FG_NONE) {
        const fg_planned_use *target = &rendering->uses[attachment->resolve];
        if (device->old_lavapipe && refuse_misplaced(context, use->range, target->range))
            return;
        out->resolveMode = format->resolve;
        out->resolveImageView = FGI_VK_HANDLE(VkImageView, rendering->views[attachment->resolve]);
        out->resolveImageLayout = format->layouts[target->layout];
    }
}

static void begin_rendering(fg_context *context)
{
    const fgi_vk_device *device = fgi_vk_context_device(context);
    const fg_rendering *rendering = &context->rendering;
    VkRenderingAttachmentInfo slots[FG_SLOT_COUNT];
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = rendering->forked ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
        .renderArea.extent = {rendering->width, rendering->height},
        .layerCount = rendering->layers,
        .pColorAttachments = slots};
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        uint32_t slot = rendering->attachments[i].slot;
        translate_attachment(context, device, &rendering->attachments[i], &slots[slot]);
        if (slot == FG_DEPTH_SLOT)
            info.pDepthAttachment = &slots[slot];
        else if (slot == FG_STENCIL_SLOT)
            info.pStencilAttachment = &slots[slot];
        else
            info.colorAttachmentCount = slot + 1;
    }
    device->vk.CmdBeginRendering(context->commands, &info);
}

VkCommandBufferInheritanceRenderingInfo fgi_vk_inheritance(const fg_context *context,
                                                           VkFormat colors[FG_MAX_COLORS])
{
    const fg_rendering *rendering = &context->rendering;
    VkCommandBufferInheritanceRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .pColorAttachmentFormats = colors,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        const fg_shape *shape =
            &context->resources[rendering->uses[attachment->use].resource].shape;
        VkFormat format = fgi_vk_context_device(context)->formats[shape->format].format;
        info.rasterizationSamples = (VkSampleCountFlagBits)shape->samples;
        if (attachment->slot == FG_DEPTH_SLOT)
            info.depthAttachmentFormat = format;
        else if (attachment->slot == FG_STENCIL_SLOT)
            info.stencilAttachmentFormat = format;
        else
            colors[info.colorAttachmentCount++] = format;
    }
    return info;
}

static void end_rendering(fg_context *context)
{
    fgi_vk_context_device(context)->vk.CmdEndRendering(context->commands);
}

static VkRect2D translate_rect(const fg_rect *rect)
{
    return (VkRect2D){{rect->x, rect->y}, {rect->width, rect->height}};
}

static void set_viewport(fg_context *context, const fg_rect *viewport, const fg_rect *scissor)
{
    const fgi_vk_functions *vk = &fgi_vk_context_device(context)->vk;
    VkViewport area = {.x = (float)viewport->x,
                       .y = (float)viewport->y,
                       .width = (float)viewport->width,
                       .height = (float)viewport->height,
                       .maxDepth = 1};
    VkRect2D inside = translate_rect(scissor);
    vk->CmdSetViewport(context->commands, 0, 1, &area);
    vk->CmdSetScissor(context->commands, 0, 1, &inside);
}

static void clear_rect(fg_context *context, uint32_t slot, const fg_rect *rect,
                       const fg_clear_value *value)
{
    VkClearAttachment attachment = {VK_IMAGE_ASPECT_COLOR_BIT, slot, fgi_vk_clear_value(value)};
    if (slot == FG_DEPTH_SLOT)
        attachment.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
    else if (slot == FG_STENCIL_SLOT)
        attachment.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    VkClearRect area = {translate_rect(rect), 0, context->rendering.layers};
    if (rect->width && rect->height)
        fgi_vk_context_device(context)->vk.CmdClearAttachments(context->commands, 1, &attachment, 1,
                                                               &area);
}

static void push_label(fg_context *context, const char *name)
{
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = name};
    fgi_vk_context_device(context)->vk.CmdBeginDebugUtilsLabelEXT(context->commands, &label);
}

static void pop_label(fg_context *context)
{
    fgi_vk_context_device(context)->vk.CmdEndDebugUtilsLabelEXT(context->commands);
}

void fgi_vk_set_command_functions(fg_backend *backend)
{
    backend->barriers = barriers;
    backend->begin_rendering = begin_rendering;
    backend->end_rendering = end_rendering;
    backend->set_viewport = set_viewport;
    backend->clear_rect = clear_rect;
    backend->push_label = push_label;
    backend->pop_label = pop_label;
}
