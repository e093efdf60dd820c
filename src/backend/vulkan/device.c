/* Adopting a Vulkan device, and the words for what goes wrong with one. */
#include "session.h"

enum {
    DEFAULT_FRAMES_IN_FLIGHT = 3
};

fg_result fgi_vk_refused(fg_error *error, VkResult result, const char *call)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "%s ran out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return fgi_make_error(error, FG_ERROR_DEVICE_MEMORY, "%s ran out of device memory", call);
    case VK_ERROR_DEVICE_LOST:
        return fgi_make_error(error, FG_ERROR_DEVICE_LOST, "%s found the device lost", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED, "%s found no Vulkan driver; install one",
                              call);
    case VK_ERROR_EXTENSION_NOT_PRESENT:
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                              "%s lacks an extension that was asked for", call);
    case VK_ERROR_SURFACE_LOST_KHR:
        return fgi_make_error(error, FG_ERROR_DEVICE,
                              "%s found the surface lost; make a new surface and swapchain", call);
    default:
        return fgi_make_error(error, FG_ERROR_DEVICE, "%s failed with VkResult %d", call, result);
    }
}

fg_result fgi_vk_out_of_memory(fg_error *error)
{
    return fgi_make_error(error, FG_ERROR_HOST_MEMORY,
                          "the Vulkan back end ran out of host memory");
}

static void lock(VkQueue queue, void *mutex)
{
    (void)queue;
#ifdef _WIN32
    AcquireSRWLockExclusive(mutex);
#else
    pthread_mutex_lock(mutex);
#endif
}

static void unlock(VkQueue queue, void *mutex)
{
    (void)queue;
#ifdef _WIN32
    ReleaseSRWLockExclusive(mutex);
#else
    pthread_mutex_unlock(mutex);
#endif
}

void fgi_vk_drain(const fgi_vk_device *device, fg_queue queue)
{
    VkQueue handle = device->desc.queues[queue].queue;
    if (!handle)
        return;
    fgi_vk_lock(device, handle);
    device->vk.QueueWaitIdle(handle);
    fgi_vk_unlock(device, handle);
}

static fg_result check_desc(const fg_vk_desc *desc, fg_error *error)
{
    if (!desc || !desc->get_instance_proc_addr || !desc->instance || !desc->physical_device ||
        !desc->device)
        return fgi_make_error(
            error, FG_ERROR_ARGUMENT,
            "fg_vk_adopt needs get_instance_proc_addr, instance, physical_device and device");
    const fg_vk_settings *settings = &desc->settings;
    if (!settings->queue_lock.lock != !settings->queue_lock.unlock)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "queue_lock needs both lock and unlock");
    if (!settings->memory.allocate != !settings->memory.release)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "memory needs both allocate and release");
    if (settings->frames_in_flight >= FG_VK_MAX_UNFINISHED)
        return fgi_make_error(error, FG_ERROR_LIMIT, "frames_in_flight must be below %d",
                              FG_VK_MAX_UNFINISHED);
    return FG_OK;
}

/* Notes the name in `missing` if there is no such function. */
static PFN_vkVoidFunction require(PFN_vkVoidFunction function, const char *name,
                                  const char **missing)
{
    if (!function)
        *missing = name;
    return function;
}

static fg_result load_functions(fgi_vk_device *device, fg_error *error)
{
    const fg_vk_desc *desc = &device->desc;
    fgi_vk_functions *vk = &device->vk;
    const char *missing = NULL;
#define LOAD(name, get, from)                                                                      \
    vk->name = (PFN_vk##name)require(get(from, "vk" #name), "vk" #name, &missing);
#define LOAD_FROM_INSTANCE(name) LOAD(name, desc->get_instance_proc_addr, desc->instance)
#define LOAD_FROM_DEVICE(name) LOAD(name, vk->GetDeviceProcAddr, desc->device)
    FGI_VK_INSTANCE_FUNCTIONS(LOAD_FROM_INSTANCE)
    if (!missing) {
        FGI_VK_DEVICE_FUNCTIONS(LOAD_FROM_DEVICE)
    }
    if (missing)
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                              "there is no %s; the instance and the device must be Vulkan 1.3",
                              missing);
    if (desc->settings.debug_utils) {
        FGI_VK_DEBUG_FUNCTIONS(LOAD_FROM_INSTANCE)
    }
    if (missing)
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                              "debug_utils needs an instance with VK_EXT_debug_utils enabled");
    return FG_OK;
}

static void query_properties(fgi_vk_device *device)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceMaintenance4Properties buffers = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, .pNext = &driver};
    VkPhysicalDeviceMaintenance3Properties allocations = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, .pNext = &buffers};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &allocations};
    device->vk.GetPhysicalDeviceProperties2(device->desc.physical_device, &all);
    device->vk.GetPhysicalDeviceMemoryProperties(device->desc.physical_device, &device->memory);
    device->properties = all.properties;
    device->max_allocation = allocations.maxMemoryAllocationSize;
    device->max_buffer = FGI_MIN(buffers.maxBufferSize, device->max_allocation);
    device->lavapipe = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    device->old_lavapipe = device->lavapipe && strcmp(driver.driverInfo, "Mesa 24") < 0;
}

static fg_result query_families(fgi_vk_device *device, fg_error *error)
{
    static const char *const names[FG_QUEUE_COUNT] = {"graphics", "compute", "transfer"};
    static const VkQueueFlags needed[FG_QUEUE_COUNT] = {
        VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_TRANSFER_BIT};
    VkQueueFamilyProperties families[64];
    uint32_t count = sizeof families / sizeof *families;
    device->vk.GetPhysicalDeviceQueueFamilyProperties(device->desc.physical_device, &count,
                                                      families);
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        fg_vk_queue given = device->desc.queues[queue];
        if (queue != FG_GRAPHICS_QUEUE && !given.queue)
            continue;
        VkQueueFamilyProperties *family = &device->families[queue];
        if (given.family < count)
            *family = families[given.family];
        if (family->queueFlags & VK_QUEUE_COMPUTE_BIT) /* implied, but not always reported */
            family->queueFlags |= VK_QUEUE_TRANSFER_BIT;
        if ((family->queueFlags & needed[queue]) != needed[queue])
            return fgi_make_error(error, FG_ERROR_ARGUMENT,
                                  "family %u cannot serve as the %s queue; give one that can",
                                  given.family, names[queue]);
    }
    return FG_OK;
}

static fg_caps capabilities(const fgi_vk_device *device)
{
    fg_caps caps = {.granularity = device->properties.limits.bufferImageGranularity,
                    .max_heap_size = device->max_allocation,
                    .max_colors =
                        FGI_MIN(device->properties.limits.maxColorAttachments, FG_MAX_COLORS),
                    .compute_queue = device->desc.queues[FG_COMPUTE_QUEUE].queue != NULL,
                    .transfer_queue = device->desc.queues[FG_TRANSFER_QUEUE].queue != NULL,
                    .layouts = true};
    for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++)
        if (device->memory.memoryTypes[type].propertyFlags &
            VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT)
            caps.memoryless = true;
    return caps;
}

static void destroy(void *self)
{
    fgi_vk_device *device = self;
    fg_allocator allocator = device->desc.settings.allocator;
    if (device->close)
        device->close(device->owner);
#ifndef _WIN32
    pthread_mutex_destroy(&device->mutex);
#endif
    fg_free(&allocator, device);
}

static fg_device *publish(fgi_vk_device *device)
{
    fg_device_desc desc = {.api = FGI_VK_API,
                           .name = device->properties.deviceName,
                           .backend = {.destroy = destroy, .transfer = fgi_vk_transfer},
                           .self = device,
                           .caps = capabilities(device),
                           .needs_handles = true,
                           .allocator = device->desc.settings.allocator,
                           .logger = device->desc.settings.logger};
    fg_backend *backend = &desc.backend;
    fgi_vk_set_object_functions(backend);
    fgi_vk_set_frame_functions(backend);
    fgi_vk_set_fork_functions(backend);
    fgi_vk_set_command_functions(backend);
    if (!device->desc.settings.debug_utils) {
        backend->name_object = NULL;
        backend->push_label = NULL;
        backend->pop_label = NULL;
    }
    return fg_create_device(&desc);
}

static void apply_defaults(fgi_vk_device *device)
{
    fg_vk_settings *settings = &device->desc.settings;
#ifndef _WIN32
    device->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
#endif
    if (!settings->queue_lock.lock)
        settings->queue_lock = (fg_vk_queue_lock){lock, unlock, &device->mutex};
    if (!settings->frames_in_flight)
        settings->frames_in_flight = DEFAULT_FRAMES_IN_FLIGHT;
}

fg_device *fg_vk_adopt(const fg_vk_desc *desc, fg_error *error)
{
    if (check_desc(desc, error))
        return NULL;
    fgi_vk_device *device = fg_allocate(&desc->settings.allocator, 1, sizeof *device);
    if (!device) {
        fgi_vk_out_of_memory(error);
        return NULL;
    }
    device->desc = *desc;
    apply_defaults(device);
    if (!load_functions(device, error) && !query_families(device, error)) {
        query_properties(device);
        fgi_vk_describe_formats(device);
        fgi_vk_tabulate_masks(device);
        fg_device *result = publish(device);
        if (result)
            return result;
        fgi_vk_out_of_memory(error);
    }
    destroy(device);
    return NULL;
}

fgi_vk_device *fgi_vk_device_of(const fg_device *device)
{
    const fg_device_desc *desc = device ? fg_describe_device(device) : NULL;
    return desc && strcmp(desc->api, FGI_VK_API) == 0 ? desc->self : NULL;
}

const fg_vk_desc *fg_vk_describe(const fg_device *device)
{
    const fgi_vk_device *self = fgi_vk_device_of(device);
    return self ? &self->desc : NULL;
}

PFN_vkVoidFunction fg_vk_proc(const fg_device *device, const char *name)
{
    const fgi_vk_device *self = fgi_vk_device_of(device);
    if (!self || !name)
        return NULL;
    /* Asking the device for a function of the instance draws a warning from the validation layer,
       so those that are told apart by their names are not asked for there. */
    PFN_vkVoidFunction function = NULL;
    if (!strstr(name, "PhysicalDevice") && !strstr(name, "SurfaceKHR"))
        function = self->vk.GetDeviceProcAddr(self->desc.device, name);
    return function ? function : self->desc.get_instance_proc_addr(self->desc.instance, name);
}
