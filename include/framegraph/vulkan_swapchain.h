/*
 * A swapchain that follows its window, for applications that have none. It is part of
 * framegraph::vulkan, and belongs to its graph's thread.
 *
 *     const fg_import_desc *backbuffer;
 *     if (fg_vk_acquire(swapchain, width, height, &backbuffer) == FG_OK && backbuffer) {
 *         fg_begin(graph, backbuffer);
 *         declare_passes(graph);
 *         fg_vk_present(swapchain);
 *     }
 */
#ifndef FRAMEGRAPH_VULKAN_SWAPCHAIN_H
#define FRAMEGRAPH_VULKAN_SWAPCHAIN_H

#include <framegraph/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fg_vk_swapchain fg_vk_swapchain;

typedef struct fg_vk_swapchain_desc {
    VkSurfaceKHR surface; /* yours; it must outlive the swapchain */
    fg_format format;     /* 0 means 8-bit sRGB, in the order that the surface has */
    bool no_vsync;        /* where the surface allows that */
} fg_vk_swapchain_desc;

/* Makes a swapchain that you own, to be destroyed before its graph. The device needs
   VK_KHR_swapchain, and a graphics queue that presents. NULL on failure, with the cause in `error`
   if that is given. */
FG_API fg_vk_swapchain *fg_vk_create_swapchain(fg_graph *graph, const fg_vk_swapchain_desc *desc,
                                               fg_error *error);

/* Waits for the graphics queue, and frees the swapchain. NULL is ignored. */
FG_API void fg_vk_destroy_swapchain(fg_vk_swapchain *swapchain);

/* Gets the next back buffer for a window that now has this many pixels; it is valid until the next
   call. While there is nothing to draw on, as when the window is minimised, it is NULL and the
   result is FG_OK. An image that was not presented is handed out again. */
FG_API fg_result fg_vk_acquire(fg_vk_swapchain *swapchain, uint32_t width, uint32_t height,
                               const fg_import_desc **backbuffer);

/* Takes the place of fg_submit: runs the graph's frame, and shows the back buffer. */
FG_API fg_result fg_vk_present(fg_vk_swapchain *swapchain);

/* The latest error of fg_vk_acquire or fg_vk_present, the frame's own included. Valid until the
   next one. */
FG_API const fg_error *fg_vk_swapchain_error(const fg_vk_swapchain *swapchain);

#ifdef __cplusplus
}
#endif

#endif
