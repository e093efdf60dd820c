#include "screen.h"
#include "complain.h"

#include <framegraph/opengl.h>

#include <GL/glcorearb.h>

static void on_glfw_error(int code, const char *message)
{
    (void)code;
    complain("%s", message);
}

static fg_device *open_vulkan(struct screen *screen, const struct options *options, fg_error *error)
{
    fg_vk_open_desc desc = {.validation = options->validation,
                            .user = options->validation_user,
                            .can_present = glfwGetPhysicalDevicePresentationSupport};
    desc.instance_extensions = glfwGetRequiredInstanceExtensions(&desc.instance_extension_count);
    fg_device *device = fg_vk_open(&desc, error);
    if (device) /* GLFW says why if it fails, and then the swapchain refuses the missing surface */
        glfwCreateWindowSurface(fg_vk_describe(device)->instance, screen->window, NULL,
                                &screen->surface);
    return device;
}

static void APIENTRY on_gl_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                   GLsizei length, const GLchar *message, const void *user)
{
    (void)source, (void)id, (void)severity, (void)length;
    const struct options *options = user;
    if (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)
        options->validation(message, options->validation_user);
}

static fg_device *open_opengl(struct screen *screen, const struct options *options, fg_error *error)
{
    glfwMakeContextCurrent(screen->window);
    glfwSwapInterval(1);
    if (options->validation)
        ((PFNGLDEBUGMESSAGECALLBACKPROC)glfwGetProcAddress("glDebugMessageCallback"))(on_gl_message,
                                                                                      options);
    return fg_gl_adopt(&(fg_gl_desc){.get_proc_address = glfwGetProcAddress}, error);
}

bool open_screen(struct screen *screen, const struct options *options)
{
    glfwSetErrorCallback(on_glfw_error);
    if (!glfwInit())
        return complain("there is no display: leave out --window to render a picture");
    glfwWindowHint(GLFW_CLIENT_API, options->opengl ? GLFW_OPENGL_API : GLFW_NO_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, options->validation != NULL);
    screen->window =
        glfwCreateWindow((int)options->width, (int)options->height, "framegraph", NULL, NULL);
    if (!screen->window)
        return false;
    fg_error error;
    screen->opengl = options->opengl;
    screen->device = (options->opengl ? open_opengl : open_vulkan)(screen, options, &error);
    return screen->device || complain("%s", error.message);
}

bool attach_screen(struct screen *screen, fg_graph *graph)
{
    screen->graph = graph;
    if (screen->opengl)
        return true;
    fg_error error;
    screen->swapchain =
        fg_vk_create_swapchain(graph, &(fg_vk_swapchain_desc){.surface = screen->surface}, &error);
    return screen->swapchain || complain("%s", error.message);
}

void detach_screen(struct screen *screen)
{
    fg_vk_destroy_swapchain(screen->swapchain);
}

void close_screen(struct screen *screen)
{
    if (screen->surface) {
        PFN_vkDestroySurfaceKHR destroy =
            (PFN_vkDestroySurfaceKHR)fg_vk_proc(screen->device, "vkDestroySurfaceKHR");
        destroy(fg_vk_describe(screen->device)->instance, screen->surface, NULL);
    }
    fg_destroy_device(screen->device);
    glfwTerminate();
}

static bool swapchain_succeeded(const struct screen *screen, fg_result result)
{
    return result == FG_OK || complain("%s", fg_vk_swapchain_error(screen->swapchain)->message);
}

bool acquire_screen(struct screen *screen, const fg_import_desc **backbuffer)
{
    int size[2];
    glfwGetFramebufferSize(screen->window, &size[0], &size[1]);
    uint32_t width = (uint32_t)size[0];
    uint32_t height = (uint32_t)size[1];
    if (!screen->opengl)
        return swapchain_succeeded(screen,
                                   fg_vk_acquire(screen->swapchain, width, height, backbuffer));
    screen->framebuffer = (fg_import_desc){{FG_RGBA8_UNORM, width, .height = height},
                                           fg_gl_native_framebuffer(0, FG_GL_FIRST_ROW_ON_TOP),
                                           FG_STATE_UNDEFINED,
                                           .last = FG_STATE_PRESENT};
    *backbuffer = width > 0 && height > 0 ? &screen->framebuffer : NULL;
    return true;
}

bool present_screen(struct screen *screen)
{
    if (!screen->opengl)
        return swapchain_succeeded(screen, fg_vk_present(screen->swapchain));
    if (!succeeded(screen->graph, fg_submit(screen->graph)))
        return false;
    glfwSwapBuffers(screen->window);
    return true;
}
