/* Vulkan's handles for a pass's callbacks, and the user's handles for imports. */
#include "session.h"

fg_native fg_vk_native_image(VkImage image, VkImageView view)
{
    return (fg_native){FGI_VK_BITS(image), FGI_VK_BITS(view)};
}

fg_native fg_vk_native_buffer(VkBuffer buffer)
{
    return (fg_native){.handle = FGI_VK_BITS(buffer)};
}

static bool is_vulkan(fg_context *context)
{
    if (fg_graph_session(fg_context_graph(context), FGI_VK_API))
        return true;
    fg_fail_with(context, FG_ERROR_ARGUMENT,
                 "it asked for a Vulkan handle, and the graph's device is not Vulkan's");
    return false;
}

VkCommandBuffer fg_vk_cmd(fg_context *context)
{
    return is_vulkan(context) ? context->commands : VK_NULL_HANDLE;
}

/* All zero if the pass has no such use, or the resource is of the other kind. */
static fg_binding look_up(fg_context *context, const fg_use *use, bool buffer)
{
    fg_binding binding;
    if (!is_vulkan(context) || !fg_look_up(context, use, &binding))
        return (fg_binding){0};
    if ((binding.shape->type == FG_BUFFER) == buffer)
        return binding;
    fg_fail_with(context, FG_ERROR_USAGE,
                 buffer ? "it asked for the VkBuffer of a texture; use fg_vk_image"
                        : "it asked for the image, view or layout of a buffer; use fg_vk_buffer");
    return (fg_binding){0};
}

VkImage fg_vk_image(fg_context *context, fg_resource resource)
{
    return FGI_VK_HANDLE(VkImage, look_up(context, &(fg_use){.resource = resource}, false).handle);
}

VkBuffer fg_vk_buffer(fg_context *context, fg_resource resource)
{
    return FGI_VK_HANDLE(VkBuffer, look_up(context, &(fg_use){.resource = resource}, true).handle);
}

VkImageView fg_vk_view_with(fg_context *context, const fg_use *use)
{
    return FGI_VK_HANDLE(VkImageView, look_up(context, use, false).view);
}

VkImageLayout fg_vk_layout_with(fg_context *context, const fg_use *use)
{
    fg_binding binding = look_up(context, use, false);
    if (!binding.use)
        return VK_IMAGE_LAYOUT_UNDEFINED;
    return fgi_vk_context_device(context)
        ->formats[binding.shape->format]
        .layouts[binding.use->layout];
}

VkImageView fg_vk_view(fg_context *context, fg_resource resource)
{
    return fg_vk_view_with(context, &(fg_use){.resource = resource});
}

VkImageLayout fg_vk_layout(fg_context *context, fg_resource resource)
{
    return fg_vk_layout_with(context, &(fg_use){.resource = resource});
}
