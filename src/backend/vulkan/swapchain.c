/* A swapchain that follows its window. */
#include "session.h"

#include <framegraph/vulkan_swapchain.h>

#define SWAPCHAIN_FUNCTIONS(X)                                                                     \
    X(AcquireNextImageKHR)                                                                         \
    X(CreateFence)                                                                                 \
    X(CreateImageView)                                                                             \
    X(CreateSemaphore)                                                                             \
    X(CreateSwapchainKHR)                                                                          \
    X(DestroyFence)                                                                                \
    X(DestroyImageView)                                                                            \
    X(DestroySemaphore)                                                                            \
    X(DestroySwapchainKHR)                                                                         \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR)                                                     \
    X(GetPhysicalDeviceSurfaceFormatsKHR)                                                          \
    X(GetPhysicalDeviceSurfacePresentModesKHR)                                                     \
    X(GetPhysicalDeviceSurfaceSupportKHR)                                                          \
    X(GetSwapchainImagesKHR)                                                                       \
    X(QueuePresentKHR)                                                                             \
    X(ResetFences)                                                                                 \
    X(WaitForFences)

enum {
    MAX_IMAGES = 16,
    MAX_FORMATS = 256,
    MAX_MODES = 16
};

/* Semaphores belong to an image and not to a frame, because getting the image back is the only sign
   that its presentation has finished waiting. */
typedef struct image {
    VkImage image;
    VkImageView view;
    VkSemaphore acquired, drawn;
    VkFence done; /* with the frame that waited for `acquired` */
    bool pending; /* that fence was submitted */
} image;

struct fg_vk_swapchain {
    struct {
        SWAPCHAIN_FUNCTIONS(FGI_VK_MEMBER)
    } vk;
    fg_vk_desc desc;
    const fgi_vk_device *device;
    fg_graph *graph;
    VkSurfaceKHR surface;
    VkPresentModeKHR mode;

    VkSwapchainKHR handle;
    VkExtent2D window; /* that it was made for */
    bool stale;
    image images[MAX_IMAGES];
    uint32_t image_count;
    VkSemaphore spare; /* for the next acquire, whose image is not known yet */
    uint32_t current;  /* acquired and not presented; or FG_NONE */
    fg_import_desc backbuffer;
    fg_error error;
};

#define ASK_SURFACE(self, name, ...)                                                               \
    fgi_vk_check(                                                                                  \
        &(self)->error,                                                                            \
        (self)->vk.GetPhysicalDeviceSurface##name##KHR((self)->desc.physical_device, __VA_ARGS__), \
        "vkGetPhysicalDeviceSurface" #name "KHR")

static fg_result load_functions(fg_vk_swapchain *self, const fg_device *device)
{
    /* The instance would answer for a device that lacks the extension. */
    bool all = self->device->vk.GetDeviceProcAddr(self->desc.device, "vkCreateSwapchainKHR");
#define LOAD(name)                                                                                 \
    self->vk.name = (PFN_vk##name)fg_vk_proc(device, "vk" #name);                                  \
    all = all && self->vk.name;
    SWAPCHAIN_FUNCTIONS(LOAD)
    if (all)
        return FG_OK;
    return fgi_make_error(
        &self->error, FG_ERROR_UNSUPPORTED,
        "the device has no VK_KHR_swapchain; enable it, or give fg_vk_open can_present");
}

static fg_result check_queue(fg_vk_swapchain *self)
{
    fg_vk_queue graphics = self->desc.queues[FG_GRAPHICS_QUEUE];
    VkBool32 presents;
    if (ASK_SURFACE(self, Support, graphics.family, self->surface, &presents))
        return self->error.code;
    if (presents && graphics.queue)
        return FG_OK;
    return fgi_make_error(&self->error, FG_ERROR_UNSUPPORTED,
                          "the graphics queue cannot present to this surface; choose one that can");
}

static fg_result choose_format(fg_vk_swapchain *self, const fg_device *device, fg_format wanted)
{
    VkSurfaceFormatKHR formats[MAX_FORMATS];
    uint32_t count = MAX_FORMATS;
    if (ASK_SURFACE(self, Formats, self->surface, &count, formats))
        return self->error.code;
    for (uint32_t i = 0; i < count; i++) {
        fg_format format = fg_vk_from_format(device, formats[i].format);
        if (formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (wanted ? format == wanted : format == FG_BGRA8_SRGB || format == FG_RGBA8_SRGB)) {
            self->backbuffer.resource.format = format;
            return FG_OK;
        }
    }
    const fg_format_info *info = fg_describe_format(wanted);
    return fgi_make_error(&self->error, FG_ERROR_UNSUPPORTED,
                          "the surface has no %s format; ask for another",
                          info ? info->name : "sRGB");
}

static fg_result choose_mode(fg_vk_swapchain *self, bool no_vsync)
{
    VkPresentModeKHR modes[MAX_MODES];
    uint32_t count = MAX_MODES;
    self->mode = VK_PRESENT_MODE_FIFO_KHR;
    if (ASK_SURFACE(self, PresentModes, self->surface, &count, modes))
        return self->error.code;
    for (uint32_t i = 0; no_vsync && i < count && self->mode != VK_PRESENT_MODE_MAILBOX_KHR; i++)
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR || modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            self->mode = modes[i];
    return FG_OK;
}

/* Leaves the swapchain itself, which its successor takes over from. */
static void destroy_images(fg_vk_swapchain *self)
{
    if (self->current != FG_NONE) { /* a semaphore must not go while its signal is on its way */
        VkSemaphoreSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                      .semaphore = self->images[self->current].acquired,
                                      .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        VkSubmitInfo2 submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .waitSemaphoreInfoCount = 1,
                                .pWaitSemaphoreInfos = &wait};
        VkQueue queue = self->desc.queues[FG_GRAPHICS_QUEUE].queue;
        fgi_vk_lock(self->device, queue);
        self->device->vk.QueueSubmit2(queue, 1, &submit, VK_NULL_HANDLE);
        fgi_vk_unlock(self->device, queue);
    }
    fgi_vk_drain(self->device, FG_GRAPHICS_QUEUE);
    for (image *each = self->images; each < self->images + self->image_count; each++) {
        FGI_VK_DESTROY(self, ImageView, each->view);
        FGI_VK_DESTROY(self, Semaphore, each->acquired);
        FGI_VK_DESTROY(self, Semaphore, each->drawn);
        FGI_VK_DESTROY(self, Fence, each->done);
        *each = (image){0};
    }
    FGI_VK_DESTROY(self, Semaphore, self->spare);
    self->spare = VK_NULL_HANDLE;
    self->image_count = 0;
    self->current = FG_NONE;
}

static fg_result create_images(fg_vk_swapchain *self, VkFormat format)
{
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    fg_error *error = &self->error;
    VkImage handles[MAX_IMAGES];
    uint32_t count;
    if (FGI_VK_CALL(error, self, GetSwapchainImagesKHR, self->handle, &count, NULL))
        return error->code;
    if (count > MAX_IMAGES)
        return fgi_make_error(error, FG_ERROR_LIMIT, "the surface has over %d images", MAX_IMAGES);
    if (FGI_VK_CALL(error, self, GetSwapchainImagesKHR, self->handle, &count, handles))
        return error->code;
    self->image_count = count;
    for (uint32_t i = 0; i < count; i++) {
        image *each = &self->images[i];
        VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = handles[i],
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                      .format = format,
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        each->image = handles[i];
        if (FGI_VK_CREATE(error, self, ImageView, &view, &each->view) ||
            FGI_VK_CREATE(error, self, Semaphore, &semaphore, &each->acquired) ||
            FGI_VK_CREATE(error, self, Semaphore, &semaphore, &each->drawn) ||
            FGI_VK_CREATE(error, self, Fence, &fence, &each->done))
            return error->code;
    }
    return FGI_VK_CREATE(error, self, Semaphore, &semaphore, &self->spare);
}

static VkExtent2D extent_for(const VkSurfaceCapabilitiesKHR *surface, VkExtent2D window)
{
    VkExtent2D least = surface->minImageExtent, most = surface->maxImageExtent;
    if (surface->currentExtent.width != UINT32_MAX)
        return surface->currentExtent;
    return (VkExtent2D){FGI_MIN(FGI_MAX(window.width, least.width), most.width),
                        FGI_MIN(FGI_MAX(window.height, least.height), most.height)};
}

static VkSwapchainCreateInfoKHR describe(const fg_vk_swapchain *self,
                                         const VkSurfaceCapabilitiesKHR *surface)
{
    const VkImageUsageFlags useful = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    const fgi_vk_format *format = &self->device->formats[self->backbuffer.resource.format];
    bool storage = format->features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    uint32_t count = surface->minImageCount + (surface->minImageCount != surface->maxImageCount);
    VkFlags alphas = surface->supportedCompositeAlpha;
    return (VkSwapchainCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = self->surface,
        .minImageCount = count,
        .imageFormat = format->format,
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = extent_for(surface, self->window),
        .imageArrayLayers = 1,
        .imageUsage =
            surface->supportedUsageFlags & (useful | (storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0)),
        .preTransform = surface->supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : surface->currentTransform,
        .compositeAlpha = (VkCompositeAlphaFlagBitsKHR)(alphas & (0U - alphas)), /* opaque first */
        .presentMode = self->mode,
        .clipped = VK_FALSE, /* passes may read what other windows cover */
        .oldSwapchain = self->handle};
}

/* It stays stale if this fails, or if the surface has no area. */
static fg_result rebuild(fg_vk_swapchain *self)
{
    VkSurfaceCapabilitiesKHR surface;
    if (ASK_SURFACE(self, Capabilities, self->surface, &surface))
        return self->error.code;
    VkSwapchainCreateInfoKHR info = describe(self, &surface);
    if (!info.imageExtent.width || !info.imageExtent.height)
        return FG_OK;
    destroy_images(self);
    fg_result result = FGI_VK_CREATE(&self->error, self, SwapchainKHR, &info, &self->handle);
    FGI_VK_DESTROY(self, SwapchainKHR, info.oldSwapchain);
    if (result || create_images(self, info.imageFormat))
        return self->error.code;
    self->backbuffer.resource.width = info.imageExtent.width;
    self->backbuffer.resource.height = info.imageExtent.height;
    self->stale = false;
    return FG_OK;
}

static fg_result wait_until_done(fg_vk_swapchain *self, image *last)
{
    if (last->pending &&
        (FGI_VK_CALL(&self->error, self, WaitForFences, 1, &last->done, VK_TRUE, UINT64_MAX) ||
         FGI_VK_CALL(&self->error, self, ResetFences, 1, &last->done)))
        return self->error.code;
    last->pending = false;
    return FG_OK;
}

/* Sets `current`, unless the swapchain turns out to be out of date. */
static fg_result acquire_next(fg_vk_swapchain *self)
{
    uint32_t index;
    VkResult result = self->vk.AcquireNextImageKHR(self->desc.device, self->handle, UINT64_MAX,
                                                   self->spare, VK_NULL_HANDLE, &index);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) {
        self->stale = true;
        return FG_OK;
    }
    if (fgi_vk_check(&self->error, result, "vkAcquireNextImageKHR"))
        return self->error.code;
    image *next = &self->images[index];
    VkSemaphore signalled = self->spare;
    self->spare = next->acquired;
    next->acquired = signalled;
    self->current = index;
    self->backbuffer.native = fg_vk_native_image(next->image, next->view);
    /* The new spare is free once the image's last frame has run. */
    fg_result waited = wait_until_done(self, next);
    self->stale = waited != FG_OK;
    return waited;
}

fg_result fg_vk_acquire(fg_vk_swapchain *swapchain, uint32_t width, uint32_t height,
                        const fg_import_desc **backbuffer)
{
    *backbuffer = NULL;
    if (!width || !height)
        return FG_OK;
    if (width != swapchain->window.width || height != swapchain->window.height)
        swapchain->stale = true;
    swapchain->window = (VkExtent2D){width, height};
    /* A window that is being dragged may outdate a new swapchain too. That frame is skipped. */
    for (int attempt = 0; attempt < 2 && !*backbuffer; attempt++) {
        if (swapchain->stale && rebuild(swapchain))
            return swapchain->error.code;
        if (!swapchain->stale && swapchain->current == FG_NONE && acquire_next(swapchain))
            return swapchain->error.code;
        if (!swapchain->stale)
            *backbuffer = &swapchain->backbuffer;
    }
    return FG_OK;
}

static fg_result draw(fg_vk_swapchain *self, image *target)
{
    VkSemaphoreSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                  .semaphore = target->acquired,
                                  .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSemaphoreSubmitInfo signal = wait;
    signal.semaphore = target->drawn;
    fg_rebind(self->graph, fg_backbuffer(self->graph), self->backbuffer.native);
    if (fg_vk_submit(self->graph, &(fg_vk_sync){&wait, &signal, 1, 1}, target->done)) {
        self->error = *fg_last_error(self->graph);
        return self->error.code;
    }
    target->pending = true;
    return FG_OK;
}

fg_result fg_vk_present(fg_vk_swapchain *swapchain)
{
    uint32_t index = swapchain->current;
    if (index == FG_NONE)
        return fgi_make_error(
            &swapchain->error, FG_ERROR_CALL_ORDER,
            "there is no back buffer to present; get one from fg_vk_acquire first");
    if (draw(swapchain, &swapchain->images[index]))
        return swapchain->error.code;
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &swapchain->images[index].drawn,
                             .swapchainCount = 1,
                             .pSwapchains = &swapchain->handle,
                             .pImageIndices = &index};
    VkQueue queue = swapchain->desc.queues[FG_GRAPHICS_QUEUE].queue;
    fgi_vk_lock(swapchain->device, queue);
    VkResult result = swapchain->vk.QueuePresentKHR(queue, &info);
    fgi_vk_unlock(swapchain->device, queue);
    swapchain->current = FG_NONE;
    swapchain->stale |= result != VK_SUCCESS;
    return result == VK_ERROR_OUT_OF_DATE_KHR
               ? FG_OK
               : fgi_vk_check(&swapchain->error, result, "vkQueuePresentKHR");
}

const fg_error *fg_vk_swapchain_error(const fg_vk_swapchain *swapchain)
{
    return &swapchain->error;
}

fg_vk_swapchain *fg_vk_create_swapchain(fg_graph *graph, const fg_vk_swapchain_desc *desc,
                                        fg_error *error)
{
    const fg_device *device = graph ? fg_graph_device(graph) : NULL;
    const fgi_vk_device *vulkan = fgi_vk_device_of(device);
    if (!vulkan || !desc || !desc->surface) {
        fgi_make_error(error, FG_ERROR_ARGUMENT,
                       "fg_vk_create_swapchain needs a graph on a Vulkan device, and a surface");
        return NULL;
    }
    fg_vk_swapchain *self = fg_allocate(&vulkan->desc.settings.allocator, 1, sizeof *self);
    if (!self) {
        fgi_vk_out_of_memory(error);
        return NULL;
    }
    self->desc = vulkan->desc;
    self->device = vulkan;
    self->graph = graph;
    self->surface = desc->surface;
    self->current = FG_NONE;
    self->backbuffer = (fg_import_desc){.first = FG_STATE_UNDEFINED, .last = FG_STATE_PRESENT};
    if (!load_functions(self, device) && !check_queue(self) &&
        !choose_format(self, device, desc->format) && !choose_mode(self, desc->no_vsync))
        return self;
    if (error)
        *error = self->error;
    fg_free(&vulkan->desc.settings.allocator, self);
    return NULL;
}

void fg_vk_destroy_swapchain(fg_vk_swapchain *swapchain)
{
    if (!swapchain)
        return;
    destroy_images(swapchain);
    FGI_VK_DESTROY(swapchain, SwapchainKHR, swapchain->handle);
    fg_free(&swapchain->device->desc.settings.allocator, swapchain);
}
