/* Clears, copies, resolves and blits. */
#include "base/format.h"
#include "session.h"

#define SOURCE_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define TARGET_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL

static bool is_buffer(const fg_site *site)
{
    return site->shape->type == FG_BUFFER;
}

static VkBuffer buffer_of(const fg_site *site)
{
    return FGI_VK_HANDLE(VkBuffer, site->handle);
}

static VkImage image_of(const fg_site *site)
{
    return FGI_VK_HANDLE(VkImage, site->handle);
}

/* Of the site's `nth` mip. */
static VkImageSubresourceLayers layers_of(const fg_site *site, uint32_t nth)
{
    fg_range range = site->range;
    bool volume = site->shape->type == FG_TEXTURE_3D;
    return (VkImageSubresourceLayers){range.aspects, range.mip + nth, volume ? 0 : range.layer,
                                      volume ? 1 : range.layers};
}

static VkExtent3D extent_of(const fg_site *site, uint32_t nth)
{
    const fg_shape *shape = site->shape;
    uint32_t mip = site->range.mip + nth;
    return (VkExtent3D){fgi_mip_extent(shape->width, mip), fgi_mip_extent(shape->height, mip),
                        fgi_mip_extent(shape->depth, mip)};
}

static VkOffset3D far_corner(const fg_site *site)
{
    VkExtent3D extent = extent_of(site, 0);
    return (VkOffset3D){(int32_t)extent.width, (int32_t)extent.height, (int32_t)extent.depth};
}

/* Vulkan fills whole words. Our own buffers are rounded up to them, and the user's are not. */
static bool has_loose_bytes(const fg_transfer *clear)
{
    const fg_declared_resource *resource = (const fg_declared_resource *)clear->target.shape;
    return clear->size % 4 && resource->origin == FG_IMPORTED;
}

static void clear_buffer(const fgi_vk_device *device, VkCommandBuffer commands,
                         const fg_transfer *transfer)
{
    VkBuffer buffer = buffer_of(&transfer->target);
    uint64_t start = transfer->target.offset;
    uint64_t loose = has_loose_bytes(transfer) ? transfer->size % 4 : 0;
    uint64_t filled = fgi_align(transfer->size - loose, 4);
    device->vk.CmdFillBuffer(commands, buffer, start, filled, transfer->value.uints[0]);
    if (loose) {
        fgi_vk_publish(device, commands, VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
                       VK_ACCESS_2_TRANSFER_READ_BIT);
        device->vk.CmdCopyBuffer(commands, buffer, buffer, 1,
                                 &(VkBufferCopy){start, start + filled, loose});
    }
}

static void clear_image(const fgi_vk_functions *vk, VkCommandBuffer commands,
                        const fg_transfer *transfer)
{
    const fg_site *target = &transfer->target;
    VkClearValue value = fgi_vk_clear_value(&transfer->value);
    VkImageSubresourceLayers first = layers_of(target, 0);
    VkImageSubresourceRange range = {first.aspectMask, first.mipLevel, target->range.mips,
                                     first.baseArrayLayer, first.layerCount};
    if (range.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
        vk->CmdClearColorImage(commands, image_of(target), TARGET_LAYOUT, &value.color, 1, &range);
    else
        vk->CmdClearDepthStencilImage(commands, image_of(target), TARGET_LAYOUT,
                                      &value.depthStencil, 1, &range);
}

static void copy_images(const fgi_vk_functions *vk, VkCommandBuffer commands, const fg_site *target,
                        const fg_site *source)
{
    for (uint32_t nth = 0; nth < target->range.mips; nth++) {
        VkImageCopy region = {.srcSubresource = layers_of(source, nth),
                              .dstSubresource = layers_of(target, nth),
                              .extent = extent_of(source, nth)};
        /* Between layers and slices, the depth is that of the 3D side. */
        region.extent.depth = FGI_MAX(region.extent.depth, extent_of(target, nth).depth);
        vk->CmdCopyImage(commands, image_of(source), SOURCE_LAYOUT, image_of(target), TARGET_LAYOUT,
                         1, &region);
    }
}

static VkBufferImageCopy packed(const fg_site *buffer, const fg_site *image)
{
    return (VkBufferImageCopy){.bufferOffset = buffer->offset,
                               .imageSubresource = layers_of(image, 0),
                               .imageExtent = extent_of(image, 0)};
}

static void copy(const fgi_vk_functions *vk, VkCommandBuffer commands, const fg_transfer *transfer)
{
    const fg_site *target = &transfer->target, *source = &transfer->source;
    if (is_buffer(target) && is_buffer(source)) {
        VkBufferCopy region = {source->offset, target->offset, transfer->size};
        vk->CmdCopyBuffer(commands, buffer_of(source), buffer_of(target), 1, &region);
    } else if (is_buffer(target)) {
        VkBufferImageCopy region = packed(target, source);
        vk->CmdCopyImageToBuffer(commands, image_of(source), SOURCE_LAYOUT, buffer_of(target), 1,
                                 &region);
    } else if (is_buffer(source)) {
        VkBufferImageCopy region = packed(source, target);
        vk->CmdCopyBufferToImage(commands, buffer_of(source), image_of(target), TARGET_LAYOUT, 1,
                                 &region);
    } else {
        copy_images(vk, commands, target, source);
    }
}

static void resolve(const fgi_vk_functions *vk, VkCommandBuffer commands, const fg_site *target,
                    const fg_site *source)
{
    VkImageResolve region = {.srcSubresource = layers_of(source, 0),
                             .dstSubresource = layers_of(target, 0),
                             .extent = extent_of(source, 0)};
    vk->CmdResolveImage(commands, image_of(source), SOURCE_LAYOUT, image_of(target), TARGET_LAYOUT,
                        1, &region);
}

static bool has_feature(const fgi_vk_device *device, const fg_site *site, VkFormatFeatureFlags bit)
{
    return device->formats[site->shape->format].features & bit;
}

static void blit(const fgi_vk_device *device, VkCommandBuffer commands, const fg_site *target,
                 const fg_site *source)
{
    bool linear = source->range.aspects == FG_COLOR_ASPECT &&
                  has_feature(device, source, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    VkImageBlit region = {.srcSubresource = layers_of(source, 0),
                          .srcOffsets[1] = far_corner(source),
                          .dstSubresource = layers_of(target, 0),
                          .dstOffsets[1] = far_corner(target)};
    device->vk.CmdBlitImage(commands, image_of(source), SOURCE_LAYOUT, image_of(target),
                            TARGET_LAYOUT, 1, &region,
                            linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

static bool is_plain(const fg_site *site)
{
    return is_buffer(site) || (site->range.aspects == FG_COLOR_ASPECT && site->shape->samples == 1);
}

static VkQueueFlags queue_needed(const fg_transfer *transfer)
{
    const fg_site *target = &transfer->target;
    if (transfer->op == FG_TRANSFER_COPY && is_plain(target) && is_plain(&transfer->source))
        return VK_QUEUE_TRANSFER_BIT;
    if (transfer->op == FG_TRANSFER_CLEAR && is_buffer(target))
        return VK_QUEUE_TRANSFER_BIT;
    if (transfer->op == FG_TRANSFER_CLEAR && target->range.aspects == FG_COLOR_ASPECT)
        return VK_QUEUE_COMPUTE_BIT;
    return VK_QUEUE_GRAPHICS_BIT;
}

/* Why the device cannot make the transfer, or NULL. */
static const char *obstacle(const fgi_vk_device *device, fg_queue queue,
                            const fg_transfer *transfer)
{
    const fg_site *target = &transfer->target, *source = &transfer->source;
    if (!(device->families[queue].queueFlags & queue_needed(transfer)))
        return "this transfer needs the graphics queue; take fg_async off the pass";
    if (transfer->op == FG_TRANSFER_CLEAR && transfer->size < 4 && has_loose_bytes(transfer))
        return "Vulkan cannot clear under 4 bytes of an imported buffer; use fg_upload";
    if (device->old_lavapipe && transfer->op != FG_TRANSFER_CLEAR && !is_buffer(target) &&
        !is_buffer(source) &&
        target->range.aspects != device->formats[target->shape->format].aspects)
        return "lavapipe before Mesa 24 cannot copy depth or stencil alone between textures; copy "
               "both, or go through a buffer";
    if (transfer->op == FG_TRANSFER_RESOLVE &&
        !has_feature(device, target, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT))
        return "Vulkan resolves only colour targets in a transfer; use fg_target.resolve";
    if (transfer->op == FG_TRANSFER_BLIT &&
        !(has_feature(device, source, VK_FORMAT_FEATURE_BLIT_SRC_BIT) &&
          has_feature(device, target, VK_FORMAT_FEATURE_BLIT_DST_BIT)))
        return "the device cannot blit between these formats; draw the one into the other";
    return NULL;
}

static void note_copy_target(fg_context *context, uint64_t buffer)
{
    fgi_vk_session *session = context->session;
    fgi_vk_frame *frame = session->frame;
    if (FGI_VK_RESERVE(session, frame->copied_to, frame->copied_to.count + 1))
        frame->copied_to.items[frame->copied_to.count++] = buffer;
    else
        fg_fail_with(context, fgi_vk_out_of_memory(&session->error), session->error.message);
}

void fgi_vk_transfer(fg_context *context, const fg_transfer *transfer)
{
    fgi_vk_session *session = context->session;
    const fgi_vk_device *device = session->device;
    const char *why = obstacle(device, fgi_vk_real_queue(session, context->queue), transfer);
    if (why) {
        fg_fail_with(context, FG_ERROR_UNSUPPORTED, why);
        return;
    }
    switch (transfer->op) {
    case FG_TRANSFER_CLEAR:
        if (is_buffer(&transfer->target))
            clear_buffer(device, context->commands, transfer);
        else
            clear_image(&device->vk, context->commands, transfer);
        break;
    case FG_TRANSFER_COPY:
        if (is_buffer(&transfer->target))
            note_copy_target(context, transfer->target.handle);
        copy(&device->vk, context->commands, transfer);
        break;
    case FG_TRANSFER_RESOLVE:
        resolve(&device->vk, context->commands, &transfer->target, &transfer->source);
        break;
    case FG_TRANSFER_BLIT:
        blit(device, context->commands, &transfer->target, &transfer->source);
        break;
    }
}
