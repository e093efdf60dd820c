#include "gpu.h"

#ifdef TESTS_HAVE_VULKAN
#include <framegraph/vulkan.h>
#endif
#ifdef TESTS_HAVE_OPENGL
#include <framegraph/opengl_egl.h>
#endif

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_uint messages;
static fg_device *group_device;

void gpu_report(const char *message, void *user)
{
    (void)user;
    fprintf(stderr, "validation: %s\n", message);
    atomic_fetch_add(&messages, 1);
}

unsigned gpu_take_messages(void)
{
    return atomic_exchange(&messages, 0);
}

static fg_device *open_named(const char *backend, fg_error *error)
{
#ifdef TESTS_HAVE_VULKAN
    static const char *const vulkan_names[] = {[FG_VK_EVERY_QUEUE] = "vulkan",
                                               [FG_VK_ONE_QUEUE] = "vulkan-one-queue",
                                               [FG_VK_SHARED_QUEUE] = "vulkan-queues"};
    for (fg_vk_queues queues = FG_VK_EVERY_QUEUE; queues <= FG_VK_SHARED_QUEUE; queues++)
        if (strcmp(backend, vulkan_names[queues]) == 0)
            return fg_vk_open(&(fg_vk_open_desc){.queues = queues,
                                                 .validation = gpu_report,
                                                 .settings.debug_utils = true},
                              error);
#endif
#ifdef TESTS_HAVE_OPENGL
    bool es = strcmp(backend, "opengl-es") == 0;
    if (es || strcmp(backend, "opengl") == 0)
        return fg_gl_open(
            &(fg_gl_open_desc){.es = es, .validation = gpu_report, .settings.labels = true}, error);
#endif
    snprintf(error->message, sizeof error->message, "this build has no such back end");
    return NULL;
}

fg_device *gpu_open(const char *backend)
{
    backend = backend ? backend : getenv("FG_TEST_BACKEND");
    backend = backend ? backend : "vulkan";
    fg_error error = {0};
    fg_device *device = open_named(backend, &error);
    if (!device)
        fprintf(stderr, "cannot open %s: %s\n", backend, error.message);
    return device;
}

fg_device *gpu_device(void)
{
    return group_device;
}

int gpu_group_setup(void **state)
{
    (void)state;
    group_device = gpu_open(NULL);
    return group_device ? 0 : -1;
}

int gpu_group_teardown(void **state)
{
    (void)state;
    fg_destroy_device(group_device);
    group_device = NULL;
    return 0;
}

int gpu_setup(void **state)
{
#ifdef TESTS_HAVE_OPENGL
    fg_gl_make_current(group_device); /* the test before may have opened another */
#endif
    *state = fg_create_graph(group_device, NULL);
    return *state ? 0 : -1;
}

int gpu_teardown(void **state)
{
    fg_destroy_graph(*state);
    return gpu_take_messages() ? -1 : 0;
}
