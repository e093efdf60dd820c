/* Opening an instance and a device, for those who have none. */
#include "session.h"

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define LAYER_SETTINGS "VK_EXT_layer_settings"

/* More than these are not looked at. */
enum {
    MAX_DEVICES = 64,
    MAX_FAMILIES = 64,
    MAX_LAYER_EXTENSIONS = 32
};

typedef struct opened {
    fg_vk_desc desc;
    VkDebugUtilsMessengerEXT messenger;
    void (*validation)(const char *message, void *user);
    void *user;
    const void *checks; /* what turns the synchronization checks on */
} opened;

#define PROC(self, name)                                                                           \
    ((PFN_vk##name)(self)->desc.get_instance_proc_addr((self)->desc.instance, "vk" #name))

/* ---- The instance ---- */

/* VK_EXT_layer_settings, which is newer than the headers that we need otherwise. */
typedef struct layer_setting {
    const char *layer, *name;
    uint32_t type; /* 0: VkBool32 */
    uint32_t count;
    const void *values;
} layer_setting;

typedef struct layer_settings {
    uint32_t structure_type;
    const void *next;
    uint32_t count;
    const layer_setting *settings;
} layer_settings;

static const VkBool32 on = VK_TRUE, off = VK_FALSE;
static const layer_setting synchronization[] = {
    {VALIDATION_LAYER, "validate_sync", 0, 1, &on},
    {VALIDATION_LAYER, "syncval_shader_accesses_heuristic", 0, 1, &on},
    {VALIDATION_LAYER, "enable_message_limit", 0, 1, &off}};
static const layer_settings checks_as_settings = {
    1000496000, NULL, sizeof synchronization / sizeof *synchronization, synchronization};

/* The same for older layers, which always look at shaders. */
static const VkValidationFeatureEnableEXT synchronization_feature =
    VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
static const VkValidationFeaturesEXT checks_as_features = {
    .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
    .enabledValidationFeatureCount = 1,
    .pEnabledValidationFeatures = &synchronization_feature};

static VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT type,
                                             const VkDebugUtilsMessengerCallbackDataEXT *data,
                                             void *user)
{
    (void)severity, (void)type;
    const opened *self = user;
    /* Loaders and drivers' own layers draw this one, whenever a device is made. */
    if (!data->pMessageIdName ||
        strcmp(data->pMessageIdName, "WARNING-vkGetDeviceProcAddr-device") != 0)
        self->validation(data->pMessage, self->user);
    return VK_FALSE;
}

/* Sets `checks`, and gives the extension that they belong to. NULL if there is no layer. */
static const char *choose_checks(opened *self)
{
    VkExtensionProperties extensions[MAX_LAYER_EXTENSIONS];
    uint32_t count = MAX_LAYER_EXTENSIONS;
    if (PROC(self, EnumerateInstanceExtensionProperties)(VALIDATION_LAYER, &count, extensions) < 0)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(extensions[i].extensionName, LAYER_SETTINGS) == 0) {
            self->checks = &checks_as_settings;
            return LAYER_SETTINGS;
        }
    }
    self->checks = &checks_as_features;
    return VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
}

/* `extensions` has the user's `count`, and room for two more. */
static fg_result create_instance(opened *self, const char **extensions, uint32_t count,
                                 fg_error *error)
{
    const VkAllocationCallbacks *callbacks = self->desc.settings.callbacks;
    const char *layer = VALIDATION_LAYER;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "framegraph",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = self->validation != NULL,
                                 .ppEnabledLayerNames = &layer,
                                 .ppEnabledExtensionNames = extensions};
    if (self->validation || self->desc.settings.debug_utils)
        extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (self->validation) {
        extensions[count] = choose_checks(self);
        info.pNext = self->checks;
        if (!extensions[count++])
            return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                                  "validation needs " VALIDATION_LAYER "; install it");
    }
    info.enabledExtensionCount = count;
    VkInstance instance;
    VkResult result = PROC(self, CreateInstance)(&info, callbacks, &instance);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && info.pNext == &checks_as_settings) {
        info.enabledExtensionCount--; /* an older loader refuses the name, but passes the chain on
                                       */
        result = PROC(self, CreateInstance)(&info, callbacks, &instance);
    }
    if (fgi_vk_check(error, result, "vkCreateInstance"))
        return error->code;
    self->desc.instance = instance;
    return FG_OK;
}

static fg_result create_messenger(opened *self, fg_error *error)
{
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = report,
        .pUserData = self};
    VkDebugUtilsMessengerEXT messenger;
    VkResult result = PROC(self, CreateDebugUtilsMessengerEXT)(
        self->desc.instance, &info, self->desc.settings.callbacks, &messenger);
    if (result == VK_SUCCESS)
        self->messenger = messenger;
    return fgi_vk_check(error, result, "vkCreateDebugUtilsMessengerEXT");
}

static fg_result open_instance(opened *self, const fg_vk_open_desc *desc, fg_error *error)
{
    uint32_t count = desc->instance_extension_count;
    if (count && !desc->instance_extensions)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "there is an instance_extension_count, but no instance_extensions");
    const char **extensions =
        fg_allocate(&desc->settings.allocator, (size_t)count + 2, sizeof *extensions);
    if (!extensions)
        return fgi_vk_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++)
        extensions[i] = desc->instance_extensions[i];
    fg_result result = create_instance(self, extensions, count, error);
    fg_free(&desc->settings.allocator, extensions);
    return result || !self->validation ? result : create_messenger(self, error);
}

/* ---- The device ---- */

/* For each fg_queue, the first family that does its work and no more; or FG_NONE. */
static void find_families(const opened *self, const fg_vk_open_desc *desc, VkPhysicalDevice gpu,
                          uint32_t found[FG_QUEUE_COUNT])
{
    const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    const VkQueueFlags ignored = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    PROC(self, GetPhysicalDeviceQueueFamilyProperties)(gpu, &count, families);
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        found[queue] = FG_NONE;
    for (uint32_t family = count; family-- > 0;) {
        VkQueueFlags flags = families[family].queueFlags & ~ignored;
        if ((flags & both) == both &&
            (!desc->can_present || desc->can_present(self->desc.instance, gpu, family)))
            found[FG_GRAPHICS_QUEUE] = family;
        if (desc->queues == FG_VK_EVERY_QUEUE && (flags & both) == VK_QUEUE_COMPUTE_BIT)
            found[FG_COMPUTE_QUEUE] = family;
        if (desc->queues == FG_VK_EVERY_QUEUE && flags == VK_QUEUE_TRANSFER_BIT)
            found[FG_TRANSFER_QUEUE] = family;
    }
}

/* Higher is better, and 0 will not do. */
static int rank(const opened *self, const fg_vk_open_desc *desc, VkPhysicalDevice gpu)
{
    VkPhysicalDeviceProperties properties;
    uint32_t families[FG_QUEUE_COUNT];
    PROC(self, GetPhysicalDeviceProperties)(gpu, &properties);
    find_families(self, desc, gpu, families);
    if (properties.apiVersion < VK_API_VERSION_1_3 || families[FG_GRAPHICS_QUEUE] == FG_NONE)
        return 0;
    switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 1;
    default:
        return 2;
    }
}

static fg_result choose_gpu(opened *self, const fg_vk_open_desc *desc, fg_error *error)
{
    VkPhysicalDevice gpus[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (PROC(self, EnumeratePhysicalDevices)(self->desc.instance, &count, gpus) < 0)
        count = 0; /* which is how some loaders say that no driver found hardware */
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        int score = rank(self, desc, gpus[i]);
        if (score > best) {
            best = score;
            self->desc.physical_device = gpus[i];
        }
    }
    if (best)
        return FG_OK;
    return fgi_make_error(
        error, FG_ERROR_UNSUPPORTED,
        "no device has Vulkan 1.3%s; update the driver, or install Mesa's lavapipe",
        desc->can_present ? " and can present" : "");
}

typedef struct features {
    VkPhysicalDeviceFeatures2 v10;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
} features;

/* All that the device has, but for what slows every shader or serves only capture tools. */
static void choose_features(const opened *self, features *all)
{
    *all = (features){
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &all->v11},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &all->v12},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &all->v13},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
    PROC(self, GetPhysicalDeviceFeatures2)(self->desc.physical_device, &all->v10);
    all->v10.features.robustBufferAccess = VK_FALSE;
    all->v11.protectedMemory = VK_FALSE;
    all->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    all->v13.robustImageAccess = VK_FALSE;
}

static fg_result open_device(opened *self, const fg_vk_open_desc *desc, fg_error *error)
{
    const float priority = 1;
    const char *swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    uint32_t families[FG_QUEUE_COUNT];
    VkDeviceQueueCreateInfo queues[FG_QUEUE_COUNT];
    features enabled;
    find_families(self, desc, self->desc.physical_device, families);
    choose_features(self, &enabled);
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &enabled.v10,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = desc->can_present != NULL,
                               .ppEnabledExtensionNames = &swapchain};
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        if (families[queue] != FG_NONE)
            queues[info.queueCreateInfoCount++] =
                (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = families[queue],
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
    VkDevice device;
    VkResult result = PROC(self, CreateDevice)(self->desc.physical_device, &info,
                                               desc->settings.callbacks, &device);
    if (fgi_vk_check(error, result, "vkCreateDevice"))
        return error->code;
    self->desc.device = device;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        fg_vk_queue *out = &self->desc.queues[queue];
        if (families[queue] != FG_NONE) {
            out->family = families[queue];
            PROC(self, GetDeviceQueue)(device, out->family, 0, &out->queue);
        } else if (desc->queues == FG_VK_SHARED_QUEUE) {
            *out = self->desc.queues[FG_GRAPHICS_QUEUE];
        }
    }
    return FG_OK;
}

static void close_all(void *owner)
{
    opened *self = owner;
    fg_vk_desc desc = self->desc;
    if (desc.device)
        PROC(self, DestroyDevice)(desc.device, desc.settings.callbacks);
    if (self->messenger)
        PROC(self, DestroyDebugUtilsMessengerEXT)
    (desc.instance, self->messenger, desc.settings.callbacks);
    if (desc.instance)
        PROC(self, DestroyInstance)(desc.instance, desc.settings.callbacks);
    fg_free(&desc.settings.allocator, self);
}

fg_device *fg_vk_open(const fg_vk_open_desc *desc, fg_error *error)
{
    static const fg_vk_open_desc defaults = {0};
    fg_error ignored;
    desc = desc ? desc : &defaults;
    error = error ? error : &ignored;
    opened *self = fg_allocate(&desc->settings.allocator, 1, sizeof *self);
    if (!self) {
        fgi_vk_out_of_memory(error);
        return NULL;
    }
    self->desc.get_instance_proc_addr =
        desc->get_instance_proc_addr ? desc->get_instance_proc_addr : vkGetInstanceProcAddr;
    self->desc.settings = desc->settings;
    self->validation = desc->validation;
    self->user = desc->user;
    fg_device *device = NULL;
    if (!open_instance(self, desc, error) && !choose_gpu(self, desc, error) &&
        !open_device(self, desc, error))
        device = fg_vk_adopt(&self->desc, error);
    if (!device) {
        close_all(self);
        return NULL;
    }
    fgi_vk_device *adopted = fgi_vk_device_of(device);
    adopted->under_older_layer = self->checks == &checks_as_features;
    adopted->close = close_all;
    adopted->owner = self;
    return device;
}
