/*
 * The Vulkan 1.3 back end. The rules at the top of framegraph.h apply.
 *
 * Textures are in the usual layouts. A sampled one is SHADER_READ_ONLY_OPTIMAL, or
 * DEPTH_STENCIL_READ_ONLY_OPTIMAL if it has depth or stencil; storage is GENERAL. The states of an
 * import mean the same layouts. Pipelines need a dynamic viewport and scissor.
 */
#ifndef FRAMEGRAPH_VULKAN_H
#define FRAMEGRAPH_VULKAN_H

#include <framegraph/framegraph.h>
#include <framegraph/plan.h>

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FG_VK_MAX_UNFINISHED = 1024 /* frames of one graph that are recorded, and yours to submit */
};

/* ---- Your device ---- */

typedef struct fg_vk_queue {
    VkQueue queue;
    uint32_t family;
} fg_vk_queue;

/* Guards the queues while we submit or present. Without it we use a lock of our own. */
typedef struct fg_vk_queue_lock {
    void (*lock)(VkQueue queue, void *user);
    void (*unlock)(VkQueue queue, void *user);
    void *user;
} fg_vk_queue_lock;

typedef struct fg_vk_memory {
    VkDeviceMemory memory;
    VkDeviceSize offset;
    void *mapped;     /* the address of `offset`, if a mapping was asked for */
    void *allocation; /* yours, such as a VmaAllocation */
} fg_vk_memory;

/* Where device memory comes from. It is called on the threads of the device's graphs. */
typedef struct fg_vk_memory_hook {
    /* `needs` allows one memory type. We alias resources inside the block. */
    VkResult (*allocate)(const VkMemoryRequirements *needs, bool map, fg_vk_memory *memory,
                         void *user);
    void (*release)(const fg_vk_memory *memory, void *user);
    void *user;
} fg_vk_memory_hook;

/* What may be chosen for any device. */
typedef struct fg_vk_settings {
    uint32_t frames_in_flight; /* 0 means 3. fg_submit waits rather than have more */
    bool debug_utils;          /* name passes and resources, through VK_EXT_debug_utils */
    bool buffer_addresses;     /* our buffers have device addresses; needs bufferDeviceAddress */
    fg_vk_queue_lock queue_lock;
    fg_vk_memory_hook memory;               /* all zero means vkAllocateMemory */
    const VkAllocationCallbacks *callbacks; /* for every Vulkan object that we make; borrowed */
    fg_allocator allocator;
    fg_logger logger;
} fg_vk_settings;

/* The device needs dynamicRendering, synchronization2 and timelineSemaphore enabled. */
typedef struct fg_vk_desc {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    /* By fg_queue. The graphics family must also compute. The other two are optional, and any of
       the three may be the same queue. */
    fg_vk_queue queues[FG_QUEUE_COUNT];
    fg_vk_settings settings;
} fg_vk_desc;

/* Makes a device that you own on Vulkan objects that stay yours, and must outlive it. NULL on
   failure, with the cause in `error` if that is given. Any thread. */
FG_API fg_device *fg_vk_adopt(const fg_vk_desc *desc, fg_error *error);

/* ---- A device for those who have none ---- */

typedef enum fg_vk_queues {
    FG_VK_EVERY_QUEUE,  /* compute and transfer queues, where the device has such families */
    FG_VK_ONE_QUEUE,    /* the graphics queue alone */
    FG_VK_SHARED_QUEUE, /* plan for three queues, and submit all to one: for tests */
} fg_vk_queues;

typedef struct fg_vk_open_desc {
    fg_vk_queues queues;
    /* Turns on the Khronos layer with its synchronization checks, and fails if it is missing. It is
       called with each warning and error, on any thread, until the device is destroyed. */
    void (*validation)(const char *message, void *user);
    void *user;
    /* For a window: glfwGetPhysicalDevicePresentationSupport or the like, and the instance
       extensions that the surface needs. */
    int (*can_present)(VkInstance instance, VkPhysicalDevice device, uint32_t family);
    const char *const *instance_extensions;
    uint32_t instance_extension_count;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* NULL means the system loader's */
    fg_vk_settings settings;
} fg_vk_open_desc;

/* Opens the best GPU, or else a software device, with every core feature that it has but robust
   access. fg_destroy_device closes it. `desc` and `error` may be NULL. NULL on failure. Any
   thread. */
FG_API fg_device *fg_vk_open(const fg_vk_open_desc *desc, fg_error *error);

/* ---- Any Vulkan device. These are for any thread, and give zero on another back end's ---- */

/* Its handles and settings, with the defaults filled in. Valid while it lives. */
FG_API const fg_vk_desc *fg_vk_describe(const fg_device *device);

/* The entry point of that name, whether it belongs to the device or to the instance. */
FG_API PFN_vkVoidFunction fg_vk_proc(const fg_device *device, const char *name);

/* The format that this device uses for one of ours. */
FG_API VkFormat fg_vk_format(const fg_device *device, fg_format format);

/* The reverse, for imports. FG_NO_FORMAT if we have none for it. */
FG_API fg_format fg_vk_from_format(const fg_device *device, VkFormat format);

/* What a pipeline for these targets chains to its create info. The result points into `colors`. */
FG_API VkPipelineRenderingCreateInfo fg_vk_pipeline_formats(const fg_device *device,
                                                            const fg_target_formats *formats,
                                                            VkFormat colors[FG_MAX_COLORS]);

/* Your objects, for fg_import_desc.native. `view` is optional. */
FG_API fg_native fg_vk_native_image(VkImage image, VkImageView view);
FG_API fg_native fg_vk_native_buffer(VkBuffer buffer);

/* ---- Running a frame: fg_submit, or one of these. Each builds the frame if need be ---- */

/* What the frame waits for before it starts, and signals when all of it is done. */
typedef struct fg_vk_sync {
    const VkSemaphoreSubmitInfo *waits, *signals;
    uint32_t wait_count, signal_count;
} fg_vk_sync;

/* fg_submit with your semaphores and fence, each optional. A frame that fails touches none. */
FG_API fg_result fg_vk_submit(fg_graph *graph, const fg_vk_sync *sync, VkFence fence);

/*
 * Records the whole frame into your primary command buffer, which is recording and outside any
 * render pass, and submits nothing. Submit each recorded frame once, in order, to the graphics
 * queue. After a failure, reset the buffer rather than submit it.
 *
 * We do not see your fences. What a frame uses is kept until the GPU has reached the frame's end
 * and `frames_in_flight` later frames have been recorded, or until fg_finish.
 */
FG_API fg_result fg_vk_record(fg_graph *graph, VkCommandBuffer commands);

typedef struct fg_vk_batches {
    uint32_t count;
    const VkSubmitInfo2 *submits; /* each waits only for earlier ones */
    const fg_queue *queues;       /* where each one goes */
} fg_vk_batches;

/* Records the frame into our command buffers, for you to submit: every batch, once, and each
   queue's in order. `sync` is optional. The arrays are valid until the graph next runs a frame. */
FG_API fg_result fg_vk_record_batches(fg_graph *graph, const fg_vk_sync *sync,
                                      fg_vk_batches *batches);

/* ---- In a callback. Asking for what the pass did not declare fails the frame, and gives 0 ---- */

/* The command buffer to record into. It may differ from pass to pass, and has nothing bound. */
FG_API VkCommandBuffer fg_vk_cmd(fg_context *context);

/* The resource's object. That of a transient may differ from frame to frame. */
FG_API VkImage fg_vk_image(fg_context *context, fg_resource resource);
FG_API VkBuffer fg_vk_buffer(fg_context *context, fg_resource resource);

/* The view and layout of the pass's first use of the texture. A copy use has no view. */
FG_API VkImageView fg_vk_view(fg_context *context, fg_resource resource);
FG_API VkImageLayout fg_vk_layout(fg_context *context, fg_resource resource);

/* The same for one of several uses: give what you declared. */
FG_API VkImageView fg_vk_view_with(fg_context *context, const fg_use *use);
FG_API VkImageLayout fg_vk_layout_with(fg_context *context, const fg_use *use);

#ifdef __cplusplus
}
#endif

#endif
