/* Our formats and layouts in Vulkan's terms. */
#include "device.h"

_Static_assert(FG_COLOR_ASPECT == (int)VK_IMAGE_ASPECT_COLOR_BIT &&
                   FG_DEPTH_ASPECT == (int)VK_IMAGE_ASPECT_DEPTH_BIT &&
                   FG_STENCIL_ASPECT == (int)VK_IMAGE_ASPECT_STENCIL_BIT,
               "aspects need no translation");

static const VkFormat preferred[FG_FORMAT_COUNT] = {
    [FG_R8_UNORM] = VK_FORMAT_R8_UNORM,
    [FG_R8_SNORM] = VK_FORMAT_R8_SNORM,
    [FG_R8_UINT] = VK_FORMAT_R8_UINT,
    [FG_R8_SINT] = VK_FORMAT_R8_SINT,
    [FG_RG8_UNORM] = VK_FORMAT_R8G8_UNORM,
    [FG_RG8_SNORM] = VK_FORMAT_R8G8_SNORM,
    [FG_RG8_UINT] = VK_FORMAT_R8G8_UINT,
    [FG_RG8_SINT] = VK_FORMAT_R8G8_SINT,
    [FG_RGBA8_UNORM] = VK_FORMAT_R8G8B8A8_UNORM,
    [FG_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [FG_RGBA8_SNORM] = VK_FORMAT_R8G8B8A8_SNORM,
    [FG_RGBA8_UINT] = VK_FORMAT_R8G8B8A8_UINT,
    [FG_RGBA8_SINT] = VK_FORMAT_R8G8B8A8_SINT,
    [FG_BGRA8_UNORM] = VK_FORMAT_B8G8R8A8_UNORM,
    [FG_BGRA8_SRGB] = VK_FORMAT_B8G8R8A8_SRGB,
    [FG_R16_UNORM] = VK_FORMAT_R16_UNORM,
    [FG_R16_SNORM] = VK_FORMAT_R16_SNORM,
    [FG_R16_UINT] = VK_FORMAT_R16_UINT,
    [FG_R16_SINT] = VK_FORMAT_R16_SINT,
    [FG_R16_FLOAT] = VK_FORMAT_R16_SFLOAT,
    [FG_RG16_UNORM] = VK_FORMAT_R16G16_UNORM,
    [FG_RG16_SNORM] = VK_FORMAT_R16G16_SNORM,
    [FG_RG16_UINT] = VK_FORMAT_R16G16_UINT,
    [FG_RG16_SINT] = VK_FORMAT_R16G16_SINT,
    [FG_RG16_FLOAT] = VK_FORMAT_R16G16_SFLOAT,
    [FG_RGBA16_UNORM] = VK_FORMAT_R16G16B16A16_UNORM,
    [FG_RGBA16_SNORM] = VK_FORMAT_R16G16B16A16_SNORM,
    [FG_RGBA16_UINT] = VK_FORMAT_R16G16B16A16_UINT,
    [FG_RGBA16_SINT] = VK_FORMAT_R16G16B16A16_SINT,
    [FG_RGBA16_FLOAT] = VK_FORMAT_R16G16B16A16_SFLOAT,
    [FG_R32_UINT] = VK_FORMAT_R32_UINT,
    [FG_R32_SINT] = VK_FORMAT_R32_SINT,
    [FG_R32_FLOAT] = VK_FORMAT_R32_SFLOAT,
    [FG_RG32_UINT] = VK_FORMAT_R32G32_UINT,
    [FG_RG32_SINT] = VK_FORMAT_R32G32_SINT,
    [FG_RG32_FLOAT] = VK_FORMAT_R32G32_SFLOAT,
    [FG_RGBA32_UINT] = VK_FORMAT_R32G32B32A32_UINT,
    [FG_RGBA32_SINT] = VK_FORMAT_R32G32B32A32_SINT,
    [FG_RGBA32_FLOAT] = VK_FORMAT_R32G32B32A32_SFLOAT,
    [FG_RGB10A2_UNORM] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    [FG_RGB10A2_UINT] = VK_FORMAT_A2B10G10R10_UINT_PACK32,
    [FG_RG11B10_FLOAT] = VK_FORMAT_B10G11R11_UFLOAT_PACK32,
    [FG_RGB9E5_FLOAT] = VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
    [FG_DEPTH16_UNORM] = VK_FORMAT_D16_UNORM,
    [FG_DEPTH24_PLUS] = VK_FORMAT_X8_D24_UNORM_PACK32,
    [FG_DEPTH32_FLOAT] = VK_FORMAT_D32_SFLOAT,
    [FG_DEPTH24_PLUS_STENCIL8] = VK_FORMAT_D24_UNORM_S8_UINT,
    [FG_DEPTH32_FLOAT_STENCIL8] = VK_FORMAT_D32_SFLOAT_S8_UINT,
    [FG_STENCIL8] = VK_FORMAT_S8_UINT,
};

static const VkImageLayout color_layouts[FG_LAYOUT_COUNT] = {
    [FG_LAYOUT_GENERAL] = VK_IMAGE_LAYOUT_GENERAL,
    [FG_LAYOUT_READ_ONLY] = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
    [FG_LAYOUT_ATTACHMENT] = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
    [FG_LAYOUT_COPY_SOURCE] = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    [FG_LAYOUT_COPY_TARGET] = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
    [FG_LAYOUT_PRESENT] = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
};

static const VkImageLayout depth_layouts[FG_LAYOUT_COUNT] = {
    [FG_LAYOUT_GENERAL] = VK_IMAGE_LAYOUT_GENERAL,
    [FG_LAYOUT_READ_ONLY] = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    [FG_LAYOUT_ATTACHMENT] = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    [FG_LAYOUT_DEPTH_WRITE_STENCIL_READ] =
        VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL,
    [FG_LAYOUT_DEPTH_READ_STENCIL_WRITE] =
        VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
    [FG_LAYOUT_COPY_SOURCE] = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    [FG_LAYOUT_COPY_TARGET] = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
};

static fgi_vk_format describe(const fgi_vk_device *device, fg_format format)
{
    const fg_format_info *info = fg_describe_format(format);
    bool color = info->aspects == FG_COLOR_ASPECT;
    bool averages = color && info->number != FG_UINT && info->number != FG_SINT;
    VkFormatProperties properties;
    device->vk.GetPhysicalDeviceFormatProperties(device->desc.physical_device, preferred[format],
                                                 &properties);
    return (fgi_vk_format){preferred[format], properties.optimalTilingFeatures, info->aspects,
                           averages ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                           color ? color_layouts : depth_layouts};
}

/* Vulkan promises only one of the two widths. */
static void widen_if_missing(fgi_vk_device *device, fg_format narrow, fg_format wide)
{
    const VkFormatFeatureFlags needed =
        VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    if ((device->formats[narrow].features & needed) != needed && device->formats[wide].features)
        device->formats[narrow] = device->formats[wide];
}

void fgi_vk_describe_formats(fgi_vk_device *device)
{
    device->formats[FG_NO_FORMAT].layouts = color_layouts; /* a buffer is always UNDEFINED */
    for (int format = FG_NO_FORMAT + 1; format < FG_FORMAT_COUNT; format++)
        device->formats[format] = describe(device, (fg_format)format);
    widen_if_missing(device, FG_DEPTH24_PLUS, FG_DEPTH32_FLOAT);
    widen_if_missing(device, FG_DEPTH24_PLUS_STENCIL8, FG_DEPTH32_FLOAT_STENCIL8);
}

VkFormat fg_vk_format(const fg_device *device, fg_format format)
{
    const fgi_vk_device *self = fgi_vk_device_of(device);
    return self && (unsigned)format < FG_FORMAT_COUNT ? self->formats[format].format
                                                      : VK_FORMAT_UNDEFINED;
}

fg_format fg_vk_from_format(const fg_device *device, VkFormat format)
{
    for (int ours = FG_NO_FORMAT + 1; ours < FG_FORMAT_COUNT; ours++)
        if (preferred[ours] == format && fg_vk_format(device, (fg_format)ours) == format)
            return (fg_format)ours;
    return FG_NO_FORMAT;
}

VkPipelineRenderingCreateInfo fg_vk_pipeline_formats(const fg_device *device,
                                                     const fg_target_formats *formats,
                                                     VkFormat colors[FG_MAX_COLORS])
{
    VkPipelineRenderingCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .colorAttachmentCount =
                                              FGI_MIN(formats->color_count, FG_MAX_COLORS),
                                          .pColorAttachmentFormats = colors};
    for (uint32_t slot = 0; slot < info.colorAttachmentCount; slot++)
        colors[slot] = fg_vk_format(device, formats->colors[slot]);
    const fg_format_info *depth = fg_describe_format(formats->depth);
    if (depth && depth->aspects & FG_DEPTH_ASPECT)
        info.depthAttachmentFormat = fg_vk_format(device, formats->depth);
    if (depth && depth->aspects & FG_STENCIL_ASPECT)
        info.stencilAttachmentFormat = fg_vk_format(device, formats->depth);
    return info;
}
