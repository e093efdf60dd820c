#include "spy.h"

#include <stdio.h>
#include <string.h>

spy_state spy;

static bool fails(bool creates)
{
    spy.creations += creates;
    return ++spy.calls == spy.failing_call;
}

#define FALLIBLE(name, creates, parameters, arguments)                                             \
    static VKAPI_ATTR VkResult VKAPI_CALL spy_##name parameters                                    \
    {                                                                                              \
        return fails(creates) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : vk##name arguments;                \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot be in parentheses */
#define CREATION(name, parent, info, object)                                                       \
    FALLIBLE(name, true, (parent a, const info *b, const VkAllocationCallbacks *c, object *d),     \
             (a, b, c, d))
#define CREATE(type) CREATION(Create##type, VkDevice, Vk##type##CreateInfo, Vk##type)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
CREATE(Buffer)
CREATE(CommandPool)
CREATE(Event)
CREATE(Fence)
CREATE(Image)
CREATE(ImageView)
CREATE(QueryPool)
CREATE(Semaphore)
CREATION(CreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice)
CREATION(CreateSwapchainKHR, VkDevice, VkSwapchainCreateInfoKHR, VkSwapchainKHR)
CREATION(AllocateMemory, VkDevice, VkMemoryAllocateInfo, VkDeviceMemory)
FALLIBLE(AllocateCommandBuffers, true,
         (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c))
FALLIBLE(BeginCommandBuffer, false, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b))
FALLIBLE(EndCommandBuffer, false, (VkCommandBuffer a), (a))
FALLIBLE(ResetCommandPool, false, (VkDevice a, VkCommandPool b, VkFlags c), (a, b, c))
FALLIBLE(BindBufferMemory, false,
         (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))
FALLIBLE(BindImageMemory, false,
         (VkDevice a, VkImage b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))
FALLIBLE(MapMemory, false,
         (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkFlags e, void **f),
         (a, b, c, d, e, f))
/* clang-format on */

static VKAPI_ATTR VkResult VKAPI_CALL spy_QueueSubmit2(VkQueue queue, uint32_t count,
                                                       const VkSubmitInfo2 *submits, VkFence fence)
{
    spy.submits++;
    if (spy.lost)
        return VK_ERROR_DEVICE_LOST;
    return fails(false) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                        : vkQueueSubmit2(queue, count, submits, fence);
}

/* A device that is really lost has stopped. This one has to be waited for. */
static VkResult lose(VkDevice device)
{
    vkDeviceWaitIdle(device);
    return VK_ERROR_DEVICE_LOST;
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_WaitSemaphores(VkDevice device,
                                                         const VkSemaphoreWaitInfo *info,
                                                         uint64_t timeout)
{
    return spy.lost ? lose(device) : vkWaitSemaphores(device, info, timeout);
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_GetSemaphoreCounterValue(VkDevice device,
                                                                   VkSemaphore semaphore,
                                                                   uint64_t *value)
{
    return spy.lost ? lose(device) : vkGetSemaphoreCounterValue(device, semaphore, value);
}

static void note(const char *mark, const char *name)
{
    size_t used = strlen(spy.names);
    snprintf(spy.names + used, sizeof spy.names - used, "%s%s ", mark, name);
}

static VKAPI_ATTR VkResult VKAPI_CALL
spy_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    (void)device;
    note(info->objectType == VK_OBJECT_TYPE_IMAGE ? "image=" : "buffer=", info->pObjectName);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL spy_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands,
                                                                 const VkDebugUtilsLabelEXT *label)
{
    (void)commands;
    note("[", label->pLabelName);
}

static VKAPI_ATTR void VKAPI_CALL spy_CmdEndDebugUtilsLabelEXT(VkCommandBuffer commands)
{
    (void)commands;
    note("]", "");
}

static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction real);

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL spy_GetDeviceProcAddr(VkDevice device,
                                                                      const char *name)
{
    return intercept(name, vkGetDeviceProcAddr(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance,
                                                                       const char *name)
{
    return intercept(name, vkGetInstanceProcAddr(instance, name));
}

static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction real)
{
#define ENTRY(name)                                                                                \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)spy_##name                                                 \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } entries[] = {ENTRY(AllocateCommandBuffers),
                   ENTRY(AllocateMemory),
                   ENTRY(BeginCommandBuffer),
                   ENTRY(BindBufferMemory),
                   ENTRY(BindImageMemory),
                   ENTRY(CmdBeginDebugUtilsLabelEXT),
                   ENTRY(CmdEndDebugUtilsLabelEXT),
                   ENTRY(CreateBuffer),
                   ENTRY(CreateCommandPool),
                   ENTRY(CreateDevice),
                   ENTRY(CreateEvent),
                   ENTRY(CreateFence),
                   ENTRY(CreateImage),
                   ENTRY(CreateImageView),
                   ENTRY(CreateQueryPool),
                   ENTRY(CreateSemaphore),
                   ENTRY(CreateSwapchainKHR),
                   ENTRY(EndCommandBuffer),
                   ENTRY(GetDeviceProcAddr),
                   ENTRY(GetSemaphoreCounterValue),
                   ENTRY(MapMemory),
                   ENTRY(QueueSubmit2),
                   ENTRY(ResetCommandPool),
                   ENTRY(SetDebugUtilsObjectNameEXT),
                   ENTRY(WaitSemaphores)};
    if (real && spy.replace && spy.replace(name))
        return spy.replace(name);
    for (size_t i = 0; real && i < COUNT(entries); i++)
        if (strcmp(name, entries[i].name) == 0)
            return entries[i].function;
    return real;
}

static void *allocate(size_t size, void *user)
{
    (void)user;
    if (fails(true))
        return NULL;
    spy.blocks++;
    return malloc(size);
}

static void release(void *memory, void *user)
{
    (void)user;
    spy.blocks -= memory != NULL;
    free(memory);
}

fg_vk_open_desc spied(fg_vk_queues queues)
{
    return (fg_vk_open_desc){.queues = queues,
                             .validation = gpu_report,
                             .get_instance_proc_addr = get_instance_proc_addr,
                             .settings.allocator = {allocate, release}};
}

readings declare_busy_frame(fg_graph *graph, fg_resource persistent, uint32_t value)
{
    static uint32_t input[SIDE];
    for (size_t i = 0; i < SIDE; i++)
        input[i] = value;
    fg_begin(graph, NULL);
    fg_resource staged = words(graph), numbers = words(graph);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    fg_async(upload(graph, (fg_region){staged}, input, sizeof input));
    copy(graph, (fg_region){numbers}, (fg_region){staged});
    fg_pass idle = fg_execute(fg_add_pass(graph, "idle", FG_COMPUTE), do_nothing, NULL);
    fg_writes(idle, numbers, FG_STORAGE);
    fg_async(idle);
    fg_parallel(idle, 1);
    fg_parallel(only_clear(graph, (fg_render_desc){{{color, FG_CLEAR, rgba(value)}}}), 2);
    copy(graph, (fg_region){persistent}, (fg_region){color});
    return (readings){watch(graph, persistent), watch(graph, numbers)};
}

void check_readings(readings seen, uint32_t value)
{
    assert_all(seen.color, value);
    assert_all(seen.numbers, value);
}
