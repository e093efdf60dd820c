/* Memory, images, buffers and views. */
#include "session.h"

#include <inttypes.h>

/* Added to a Vulkan memory type, it makes the number of a heap that the host maps. */
enum {
    MAPPED = VK_MAX_MEMORY_TYPES
};

enum {
    TARGET_ACCESSES = FG_COLOR_READ | FG_COLOR_WRITE | FG_DEPTH_READ | FG_DEPTH_WRITE,
    STORAGE_ACCESSES = FG_STORAGE_READ | FG_STORAGE_WRITE
};

static VkFlags flag_if(bool condition, VkFlags flag)
{
    return condition ? flag : 0;
}

/* How many families share the object. 0 means that one has it alone. */
static uint32_t sharers(const fgi_vk_device *device, const fg_object_desc *desc,
                        uint32_t families[FG_QUEUE_COUNT])
{
    /* In the user's command buffer, the graphics queue does the work of them all. */
    uint32_t count = 1;
    families[0] = device->desc.queues[FG_GRAPHICS_QUEUE].family;
    for (uint32_t queue = FG_GRAPHICS_QUEUE + 1; queue < FG_QUEUE_COUNT; queue++) {
        fg_vk_queue other = device->desc.queues[queue];
        if (desc->queues >> queue & 1 && other.queue && other.family != families[0] &&
            other.family != families[count - 1])
            families[count++] = other.family;
    }
    return count > 1 ? count : 0;
}

static VkBufferCreateInfo buffer_info(const fgi_vk_device *device, const fg_object_desc *desc,
                                      uint32_t families[FG_QUEUE_COUNT])
{
    uint32_t access = desc->access, shared = sharers(device, desc, families);
    bool addressed =
        device->desc.settings.buffer_addresses && desc->residence == FG_IN_DEVICE_MEMORY;
    return (VkBufferCreateInfo){
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = fgi_align(desc->shape.size, 4), /* vkCmdFillBuffer fills whole words */
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 flag_if(access & FG_SAMPLED_READ, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT) |
                 flag_if(access & STORAGE_ACCESSES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) |
                 flag_if(access & FG_UNIFORM_READ, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) |
                 flag_if(access & FG_VERTEX_READ, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT) |
                 flag_if(access & FG_INDEX_READ, VK_BUFFER_USAGE_INDEX_BUFFER_BIT) |
                 flag_if(access & FG_INDIRECT_READ, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) |
                 flag_if(addressed, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
        .sharingMode = shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = shared,
        .pQueueFamilyIndices = families};
}

static VkImageUsageFlags image_usage(const fgi_vk_device *device, const fg_object_desc *desc)
{
    uint32_t access = desc->access;
    bool color = device->formats[desc->shape.format].aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    /* Sampled depth is in a depth layout too, and those are for images that can be attached. */
    return flag_if(color && access & TARGET_ACCESSES, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) |
           flag_if(!color, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) |
           flag_if(access & FG_SAMPLED_READ, VK_IMAGE_USAGE_SAMPLED_BIT) |
           flag_if(access & STORAGE_ACCESSES, VK_IMAGE_USAGE_STORAGE_BIT) |
           flag_if(access & FG_COPY_READ, VK_IMAGE_USAGE_TRANSFER_SRC_BIT) |
           flag_if(access & FG_COPY_WRITE, VK_IMAGE_USAGE_TRANSFER_DST_BIT) |
           flag_if(desc->residence == FG_IN_TILE_MEMORY, VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
}

static VkImageCreateInfo image_info(const fgi_vk_device *device, const fg_object_desc *desc,
                                    uint32_t families[FG_QUEUE_COUNT])
{
    const fg_shape *shape = &desc->shape;
    bool volume = shape->type == FG_TEXTURE_3D;
    uint32_t shared = sharers(device, desc, families);
    return (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = flag_if(shape->type == FG_TEXTURE_CUBE, VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) |
                 flag_if(volume && desc->access & TARGET_ACCESSES,
                         VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT),
        .imageType = volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = device->formats[shape->format].format,
        .extent = {shape->width, shape->height, shape->depth},
        .mipLevels = shape->mips,
        .arrayLayers = shape->layers,
        .samples = (VkSampleCountFlagBits)shape->samples,
        .usage = image_usage(device, desc),
        .sharingMode = shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = shared,
        .pQueueFamilyIndices = families};
}

static fg_result check_image(fgi_vk_session *session, const fg_object_desc *desc,
                             const VkImageCreateInfo *info)
{
    const fgi_vk_device *device = session->device;
    const char *format = fg_describe_format(desc->shape.format)->name;
    fg_error *error = &session->error;
    VkImageFormatProperties most;
    VkResult result = device->vk.GetPhysicalDeviceImageFormatProperties(
        device->desc.physical_device, info->format, info->imageType, info->tiling, info->usage,
        info->flags, &most);
    if (result == VK_ERROR_FORMAT_NOT_SUPPORTED)
        return fgi_make_error(
            error, FG_ERROR_UNSUPPORTED,
            "the device has no %s texture of this type for these uses; choose another format",
            format);
    if (result != VK_SUCCESS)
        return fgi_vk_refused(error, result, "vkGetPhysicalDeviceImageFormatProperties");
    if (desc->access & TARGET_ACCESSES) {
        const VkPhysicalDeviceLimits *limits = &device->properties.limits;
        most.maxExtent.width = FGI_MIN(most.maxExtent.width, limits->maxFramebufferWidth);
        most.maxExtent.height = FGI_MIN(most.maxExtent.height, limits->maxFramebufferHeight);
    }
    if (!(most.sampleCounts & info->samples))
        return fgi_make_error(
            error, FG_ERROR_UNSUPPORTED,
            "the device has no %s texture with %d samples for these uses; try 4, or 1", format,
            info->samples);
    if (info->extent.width > most.maxExtent.width || info->extent.height > most.maxExtent.height ||
        info->extent.depth > most.maxExtent.depth || info->arrayLayers > most.maxArrayLayers ||
        info->mipLevels > most.maxMipLevels)
        return fgi_make_error(
            error, FG_ERROR_UNSUPPORTED,
            "the device allows at most %ux%ux%u texels, %u layers and %u mips; make it smaller",
            most.maxExtent.width, most.maxExtent.height, most.maxExtent.depth, most.maxArrayLayers,
            most.maxMipLevels);
    return FG_OK;
}

static fg_result check_size(fgi_vk_session *session, uint64_t size, uint64_t most)
{
    if (size <= most)
        return FG_OK;
    return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                          "it takes %" PRIu64 " bytes, and the device allows at most %" PRIu64
                          "; make it smaller",
                          size, most);
}

static fg_result ask_driver(fgi_vk_session *session, const fg_object_desc *desc,
                            VkMemoryRequirements2 *answer)
{
    const fgi_vk_device *device = session->device;
    uint32_t families[FG_QUEUE_COUNT];
    if (desc->shape.type == FG_BUFFER) {
        VkBufferCreateInfo info = buffer_info(device, desc, families);
        VkDeviceBufferMemoryRequirements question = {
            .sType = VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, .pCreateInfo = &info};
        if (check_size(session, info.size, device->max_buffer))
            return session->error.code;
        device->vk.GetDeviceBufferMemoryRequirements(device->desc.device, &question, answer);
    } else {
        VkImageCreateInfo info = image_info(device, desc, families);
        VkDeviceImageMemoryRequirements question = {
            .sType = VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, .pCreateInfo = &info};
        /* Some drivers cannot even measure what they cannot allocate. */
        uint64_t top_mip = (uint64_t)info.extent.width * info.extent.height * info.extent.depth *
                           info.arrayLayers * info.samples *
                           fg_describe_format(desc->shape.format)->bytes;
        if (check_image(session, desc, &info) ||
            check_size(session, top_mip, device->max_allocation))
            return session->error.code;
        device->vk.GetDeviceImageMemoryRequirements(device->desc.device, &question, answer);
    }
    return check_size(session, answer->memoryRequirements.size, device->max_allocation);
}

/* Vulkan lists the plainest and fastest types first, so the first that fits is the best. */
static uint32_t choose_memory_type(const fgi_vk_device *device, uint32_t allowed,
                                   fg_residence residence)
{
    enum {
        LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        HOST = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
    };
    static const VkMemoryPropertyFlags choices[][2] = {
        [FG_IN_DEVICE_MEMORY] = {LOCAL, 0},
        [FG_IN_TILE_MEMORY] = {VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT, LOCAL},
        [FG_IN_UPLOAD_MEMORY] = {HOST, HOST},
        [FG_IN_READBACK_MEMORY] = {HOST | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, HOST}};
    for (int choice = 0; choice < 2; choice++) {
        VkMemoryPropertyFlags wanted = choices[residence][choice];
        for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++)
            if (allowed >> type & 1 &&
                (device->memory.memoryTypes[type].propertyFlags & wanted) == wanted)
                return wanted & HOST ? type + MAPPED : type;
    }
    return FG_NONE;
}

static fgi_vk_measurement *measurement_for(fgi_vk_session *session, const fg_object_desc *desc)
{
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t words[3], hash = desc->access;
    _Static_assert(sizeof words == sizeof desc->shape, "a shape has no padding");
    memcpy(words, &desc->shape, sizeof words);
    for (int i = 0; i < 3; i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * golden;
    return &session->measurements[hash >> (64 - FGI_VK_MEASUREMENT_BITS)];
}

static bool same_object(const fg_object_desc *a, const fg_object_desc *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && a->access == b->access &&
           a->queues == b->queues && a->residence == b->residence;
}

/* A driver lays out a whole image to answer, so recent answers are kept. */
static fg_result measure(void *self, const fg_object_desc *desc, fg_memory_needs *needs)
{
    fgi_vk_session *session = self;
    fgi_vk_measurement *known = measurement_for(session, desc);
    if (!known->needs.size || !same_object(&known->desc, desc)) {
        VkMemoryRequirements2 answer = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
        if (ask_driver(session, desc, &answer))
            return session->error.code;
        VkMemoryRequirements required = answer.memoryRequirements;
        uint32_t type =
            choose_memory_type(session->device, required.memoryTypeBits, desc->residence);
        if (type == FG_NONE)
            return fgi_make_error(&session->error, FG_ERROR_UNSUPPORTED,
                                  "the device has no memory type for it");
        *known = (fgi_vk_measurement){*desc, {required.size, required.alignment, type}};
    }
    *needs = known->needs;
    return FG_OK;
}

static fg_result allocate_with_hook(fgi_vk_session *session, const fg_memory_needs *needs,
                                    fg_vk_memory *memory)
{
    /* Whole pages, so that the user's neighbouring buffers and images share none with ours. */
    const fg_vk_memory_hook *hook = &session->device->desc.settings.memory;
    VkDeviceSize page = session->device->properties.limits.bufferImageGranularity;
    VkMemoryRequirements required = {fgi_align(needs->size, page), FGI_MAX(needs->alignment, page),
                                     1U << needs->memory_type % MAPPED};
    bool map = needs->memory_type >= MAPPED;
    if (fgi_vk_check(&session->error, hook->allocate(&required, map, memory, hook->user),
                     "the memory hook"))
        return session->error.code;
    if (memory->memory && memory->offset % required.alignment == 0 && (memory->mapped || !map))
        return FG_OK;
    hook->release(memory, hook->user);
    return fgi_make_error(&session->error, FG_ERROR_ARGUMENT,
                          "the memory hook must give memory, at an offset that has the alignment "
                          "asked for, and mapped if that is asked for");
}

static fg_result allocate(fgi_vk_session *session, const fg_memory_needs *needs,
                          fg_vk_memory *memory)
{
    const fgi_vk_device *device = session->device;
    const fg_vk_settings *settings = &device->desc.settings;
    VkMemoryAllocateFlagsInfo addresses = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = settings->buffer_addresses ? &addresses : NULL,
                                 .allocationSize = needs->size,
                                 .memoryTypeIndex = needs->memory_type % MAPPED};
    fg_error *error = &session->error;
    if (FGI_VK_CALL(error, device, AllocateMemory, &info, settings->callbacks, &memory->memory))
        return error->code;
    if (needs->memory_type < MAPPED || !FGI_VK_CALL(error, device, MapMemory, memory->memory, 0,
                                                    VK_WHOLE_SIZE, 0, &memory->mapped))
        return FG_OK;
    device->vk.FreeMemory(device->desc.device, memory->memory, settings->callbacks);
    return error->code;
}

static fg_result create_heap(void *self, const fg_memory_needs *needs, void **heap)
{
    fgi_vk_session *session = self;
    const fg_vk_settings *settings = &session->device->desc.settings;
    fg_vk_memory *memory = fg_allocate(&settings->allocator, 1, sizeof *memory);
    if (!memory)
        return fgi_vk_out_of_memory(&session->error);
    fg_result result = settings->memory.allocate ? allocate_with_hook(session, needs, memory)
                                                 : allocate(session, needs, memory);
    if (result)
        fg_free(&settings->allocator, memory);
    else
        *heap = memory;
    return result;
}

static void destroy_heap(void *self, void *heap)
{
    const fgi_vk_device *device = ((fgi_vk_session *)self)->device;
    const fg_vk_settings *settings = &device->desc.settings;
    fg_vk_memory *memory = heap;
    if (settings->memory.release)
        settings->memory.release(memory, settings->memory.user);
    else
        device->vk.FreeMemory(device->desc.device, memory->memory, settings->callbacks);
    fg_free(&settings->allocator, memory);
}

static void destroy_object(void *self, const fg_object_desc *desc, uint64_t handle)
{
    const fgi_vk_device *device = ((fgi_vk_session *)self)->device;
    if (desc->shape.type == FG_BUFFER)
        FGI_VK_DESTROY(device, Buffer, FGI_VK_HANDLE(VkBuffer, handle));
    else
        FGI_VK_DESTROY(device, Image, FGI_VK_HANDLE(VkImage, handle));
}

static fg_result create_object(void *self, const fg_object_desc *desc, void *heap, uint64_t offset,
                               uint64_t *handle)
{
    fgi_vk_session *session = self;
    const fgi_vk_device *device = session->device;
    const fg_vk_memory *memory = heap;
    fg_error *error = &session->error;
    uint32_t families[FG_QUEUE_COUNT];
    uint64_t made;
    fg_result bound;
    offset += memory->offset;
    if (desc->shape.type == FG_BUFFER) {
        VkBufferCreateInfo info = buffer_info(device, desc, families);
        VkBuffer buffer;
        if (FGI_VK_CREATE(error, device, Buffer, &info, &buffer))
            return error->code;
        made = FGI_VK_BITS(buffer);
        bound = FGI_VK_CALL(error, device, BindBufferMemory, buffer, memory->memory, offset);
    } else {
        VkImageCreateInfo info = image_info(device, desc, families);
        VkImage image;
        if (FGI_VK_CREATE(error, device, Image, &info, &image))
            return error->code;
        made = FGI_VK_BITS(image);
        bound = FGI_VK_CALL(error, device, BindImageMemory, image, memory->memory, offset);
    }
    if (bound)
        destroy_object(session, desc, made);
    else
        *handle = made;
    return bound;
}

static fg_result write_mapped(void *self, void *heap, uint64_t handle, uint64_t offset,
                              const void *data, size_t size)
{
    (void)self, (void)handle;
    memcpy((char *)((fg_vk_memory *)heap)->mapped + offset, data, size);
    return FG_OK;
}

static fg_result read_mapped(void *self, void *heap, uint64_t handle, uint64_t offset, size_t size,
                             const void **data)
{
    (void)size;
    const fgi_vk_session *session = self;
    for (uint32_t i = 0; i < session->frames.count; i++) {
        const fgi_vk_frame *frame = &session->frames.items[i];
        for (uint32_t k = 0; frame->skipped && k < frame->copied_to.count; k++)
            if (frame->copied_to.items[k] == handle)
                return FG_ERROR_CANCELLED;
    }
    *data = (const char *)((fg_vk_memory *)heap)->mapped + offset;
    return FG_OK;
}

static VkImageViewType view_type(fg_range range)
{
    switch (range.view) {
    case FG_TEXTURE_2D:
        return VK_IMAGE_VIEW_TYPE_2D;
    case FG_TEXTURE_CUBE:
        return range.layers == 6 ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    case FG_TEXTURE_3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    default:
        return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    }
}

static fg_result create_view(void *self, uint64_t handle, const fg_shape *shape, fg_range range,
                             uint64_t *view)
{
    fgi_vk_session *session = self;
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = FGI_VK_HANDLE(VkImage, handle),
        .viewType = view_type(range),
        .format = session->device->formats[shape->format].format,
        .subresourceRange = {range.aspects, range.mip, range.mips, range.layer, range.layers}};
    VkImageView made;
    if (FGI_VK_CREATE(&session->error, session->device, ImageView, &info, &made))
        return session->error.code;
    *view = FGI_VK_BITS(made);
    return FG_OK;
}

static void destroy_view(void *self, uint64_t view)
{
    FGI_VK_DESTROY(((fgi_vk_session *)self)->device, ImageView, FGI_VK_HANDLE(VkImageView, view));
}

static void name_object(void *self, const fg_shape *shape, uint64_t handle, const char *name)
{
    const fgi_vk_device *device = ((fgi_vk_session *)self)->device;
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = shape->type == FG_BUFFER ? VK_OBJECT_TYPE_BUFFER : VK_OBJECT_TYPE_IMAGE,
        .objectHandle = handle,
        .pObjectName = name};
    device->vk.SetDebugUtilsObjectNameEXT(device->desc.device, &info);
}

void fgi_vk_set_object_functions(fg_backend *backend)
{
    backend->measure = measure;
    backend->create_heap = create_heap;
    backend->destroy_heap = destroy_heap;
    backend->create_object = create_object;
    backend->destroy_object = destroy_object;
    backend->write = write_mapped;
    backend->read = read_mapped;
    backend->create_view = create_view;
    backend->destroy_view = destroy_view;
    backend->name_object = name_object;
}
