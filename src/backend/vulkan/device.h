/* An adopted Vulkan device: what all its graphs share. Only the lock changes after it is made. */
#ifndef FGI_VULKAN_DEVICE_H
#define FGI_VULKAN_DEVICE_H

#include "base/error.h"

#include <framegraph/vulkan.h>

#ifdef _WIN32
#include <windows.h>
#undef CreateEvent
#undef CreateSemaphore
typedef SRWLOCK fgi_vk_mutex;
#else
#include <pthread.h>
typedef pthread_mutex_t fgi_vk_mutex;
#endif

#define FGI_VK_API "vulkan"

/* Handles of objects are pointers on 64-bit targets, and 64-bit integers on others. */
#define FGI_VK_HANDLE(type, bits) ((type)(bits))
#define FGI_VK_BITS(handle) ((uint64_t)(handle))

#define FGI_VK_INSTANCE_FUNCTIONS(X)                                                               \
    X(GetDeviceProcAddr)                                                                           \
    X(GetPhysicalDeviceFormatProperties)                                                           \
    X(GetPhysicalDeviceImageFormatProperties)                                                      \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define FGI_VK_DEBUG_FUNCTIONS(X)                                                                  \
    X(CmdBeginDebugUtilsLabelEXT)                                                                  \
    X(CmdEndDebugUtilsLabelEXT)                                                                    \
    X(SetDebugUtilsObjectNameEXT)

#define FGI_VK_DEVICE_FUNCTIONS(X)                                                                 \
    X(AllocateCommandBuffers)                                                                      \
    X(AllocateMemory)                                                                              \
    X(BeginCommandBuffer)                                                                          \
    X(BindBufferMemory)                                                                            \
    X(BindImageMemory)                                                                             \
    X(CmdBeginRendering)                                                                           \
    X(CmdBlitImage)                                                                                \
    X(CmdClearAttachments)                                                                         \
    X(CmdClearColorImage)                                                                          \
    X(CmdClearDepthStencilImage)                                                                   \
    X(CmdCopyBuffer)                                                                               \
    X(CmdCopyBufferToImage)                                                                        \
    X(CmdCopyImage)                                                                                \
    X(CmdCopyImageToBuffer)                                                                        \
    X(CmdEndRendering)                                                                             \
    X(CmdExecuteCommands)                                                                          \
    X(CmdFillBuffer)                                                                               \
    X(CmdPipelineBarrier2)                                                                         \
    X(CmdResetQueryPool)                                                                           \
    X(CmdResolveImage)                                                                             \
    X(CmdSetEvent)                                                                                 \
    X(CmdSetScissor)                                                                               \
    X(CmdSetViewport)                                                                              \
    X(CmdWriteTimestamp2)                                                                          \
    X(CreateBuffer)                                                                                \
    X(CreateCommandPool)                                                                           \
    X(CreateEvent)                                                                                 \
    X(CreateImage)                                                                                 \
    X(CreateImageView)                                                                             \
    X(CreateQueryPool)                                                                             \
    X(CreateSemaphore)                                                                             \
    X(DestroyBuffer)                                                                               \
    X(DestroyCommandPool)                                                                          \
    X(DestroyEvent)                                                                                \
    X(DestroyImage)                                                                                \
    X(DestroyImageView)                                                                            \
    X(DestroyQueryPool)                                                                            \
    X(DestroySemaphore)                                                                            \
    X(EndCommandBuffer)                                                                            \
    X(FreeMemory)                                                                                  \
    X(GetDeviceBufferMemoryRequirements)                                                           \
    X(GetDeviceImageMemoryRequirements)                                                            \
    X(GetEventStatus)                                                                              \
    X(GetQueryPoolResults)                                                                         \
    X(GetSemaphoreCounterValue)                                                                    \
    X(MapMemory)                                                                                   \
    X(QueueSubmit2)                                                                                \
    X(QueueWaitIdle)                                                                               \
    X(ResetCommandPool)                                                                            \
    X(ResetEvent)                                                                                  \
    X(WaitSemaphores)

#define FGI_VK_MEMBER(name) PFN_vk##name name;

typedef struct fgi_vk_functions {
    FGI_VK_INSTANCE_FUNCTIONS(FGI_VK_MEMBER)
    FGI_VK_DEBUG_FUNCTIONS(FGI_VK_MEMBER)
    FGI_VK_DEVICE_FUNCTIONS(FGI_VK_MEMBER)
} fgi_vk_functions;

typedef struct fgi_vk_format {
    VkFormat format;
    VkFormatFeatureFlags features; /* with optimal tiling */
    VkImageAspectFlags aspects;
    VkResolveModeFlagBits resolve;
    const VkImageLayout *layouts; /* by fg_layout */
} fgi_vk_format;

typedef struct fgi_vk_device {
    fgi_vk_functions vk;
    fg_vk_desc desc;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize max_allocation, max_buffer;
    VkQueueFamilyProperties families[FG_QUEUE_COUNT];
    fgi_vk_format formats[FG_FORMAT_COUNT];
    /* The translations of the low and the high byte of a set of fg_stage or fg_access bits. */
    VkPipelineStageFlags2 stages[2][256];
    VkAccessFlags2 accesses[2][256];
    bool old_lavapipe; /* gets some resolves and copies wrong, so they are refused */
    bool lavapipe;
    bool under_older_layer; /* a validation layer from before VK_EXT_layer_settings */
    fgi_vk_mutex mutex;
    void (*close)(void *owner); /* of a device that we opened */
    void *owner;
} fgi_vk_device;

/* NULL if the device is another back end's. */
fgi_vk_device *fgi_vk_device_of(const fg_device *device);

void fgi_vk_describe_formats(fgi_vk_device *device);
void fgi_vk_tabulate_masks(fgi_vk_device *device);

/* Fills in `error`, if there is one, and returns its code. */
fg_result fgi_vk_refused(fg_error *error, VkResult result, const char *call);

static inline fg_result fgi_vk_check(fg_error *error, VkResult result, const char *call)
{
    return result >= VK_SUCCESS ? FG_OK : fgi_vk_refused(error, result, call);
}

/* Calls vk`name` on the device, and gives the fg_result. */
#define FGI_VK_CALL(error, owner, name, ...)                                                       \
    fgi_vk_check(error, (owner)->vk.name((owner)->desc.device, __VA_ARGS__), "vk" #name)

/* What a failed call leaves in `handle` is undefined, so this clears it. */
#define FGI_VK_CREATE(error, owner, type, info, handle)                                            \
    (FGI_VK_CALL(error, owner, Create##type, info, (owner)->desc.settings.callbacks, handle)       \
         ? (*(handle) = VK_NULL_HANDLE, (error)->code)                                             \
         : FG_OK)

#define FGI_VK_DESTROY(owner, type, handle)                                                        \
    (owner)->vk.Destroy##type((owner)->desc.device, handle, (owner)->desc.settings.callbacks)

static inline void fgi_vk_lock(const fgi_vk_device *device, VkQueue queue)
{
    device->desc.settings.queue_lock.lock(queue, device->desc.settings.queue_lock.user);
}

static inline void fgi_vk_unlock(const fgi_vk_device *device, VkQueue queue)
{
    device->desc.settings.queue_lock.unlock(queue, device->desc.settings.queue_lock.user);
}

/* Waits for a queue, as far as it can be waited for. */
void fgi_vk_drain(const fgi_vk_device *device, fg_queue queue);

#endif
