/* A GLFW window with a device that draws on it: all that differs between Vulkan and OpenGL. */
#ifndef DEMO_SCREEN_H
#define DEMO_SCREEN_H

#include "demo.h"

#include <framegraph/vulkan_swapchain.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

struct screen {
    GLFWwindow *window;
    fg_device *device;
    fg_graph *graph;
    bool opengl;
    VkSurfaceKHR surface;       /* none on OpenGL */
    fg_vk_swapchain *swapchain; /* the same */
    fg_import_desc framebuffer; /* OpenGL's */
};

/* Start with zeros. Each step complains if it fails, and may be undone even then. */
bool open_screen(struct screen *screen, const struct options *options);
bool attach_screen(struct screen *screen, fg_graph *graph);
void detach_screen(struct screen *screen);
void close_screen(struct screen *screen);

/* The back buffer is NULL while there is nothing to draw on. */
bool acquire_screen(struct screen *screen, const fg_import_desc **backbuffer);

/* Runs the graph's frame and shows it. */
bool present_screen(struct screen *screen);

#endif
