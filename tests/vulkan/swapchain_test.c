/* The swapchain, in a real window. */
#include "engine.h"

#include <framegraph/vulkan_swapchain.h>

#include <GLFW/glfw3.h>

#include <string.h>

static GLFWwindow *window;
static fg_device *device;
static VkSurfaceKHR surface;
static fg_graph *graph;
static fg_vk_swapchain *swapchain;

/* What the presentation engine is to do, and what it has seen. */
static struct {
    int stale_acquires, stale_presents;
    const char *order;       /* of the images to hand out, as far as holding one back allows */
    uint32_t held;           /* plus 1 */
    VkSemaphore awaited[16]; /* by each image's presentation, until it is acquired again */
    unsigned presents, images_seen;
} screen;

static uint32_t take_image(VkDevice handle, VkSwapchainKHR chain)
{
    VkFence fence;
    uint32_t index;
    assert_vk(vkCreateFence(handle, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                            &fence));
    assert_vk(vkAcquireNextImageKHR(handle, chain, UINT64_MAX, VK_NULL_HANDLE, fence, &index));
    assert_vk(vkWaitForFences(handle, 1, &fence, VK_TRUE, UINT64_MAX));
    vkDestroyFence(handle, fence, NULL);
    return index;
}

static uint32_t take_in_order(VkDevice handle, VkSwapchainKHR chain, uint32_t wanted)
{
    if (screen.held == wanted + 1) {
        screen.held = 0;
        return wanted;
    }
    uint32_t index = take_image(handle, chain);
    if (index == wanted || screen.held)
        return index;
    screen.held = index + 1;
    return take_image(handle, chain);
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice handle, VkSwapchainKHR chain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *index)
{
    if (screen.stale_acquires-- > 0)
        return VK_ERROR_OUT_OF_DATE_KHR;
    if (!screen.order)
        return vkAcquireNextImageKHR(handle, chain, timeout, semaphore, fence, index);
    *index = take_in_order(handle, chain, (uint32_t)(*screen.order++ - '0'));
    screen.awaited[*index] = VK_NULL_HANDLE;
    VkSubmitInfo signal = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &semaphore};
    return vkQueueSubmit(fg_vk_describe(device)->queues[0].queue, 1, &signal, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info)
{
    for (size_t i = 0; screen.order && i < COUNT(screen.awaited); i++)
        assert_true(screen.awaited[i] != info->pWaitSemaphores[0]);
    screen.awaited[info->pImageIndices[0]] = info->pWaitSemaphores[0];
    screen.images_seen |= 1U << info->pImageIndices[0];
    screen.presents++;
    VkResult result = vkQueuePresentKHR(queue, info);
    return screen.stale_presents-- > 0 ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

static PFN_vkVoidFunction replace(const char *name)
{
    if (strcmp(name, "vkAcquireNextImageKHR") == 0)
        return (PFN_vkVoidFunction)acquire;
    return strcmp(name, "vkQueuePresentKHR") == 0 ? (PFN_vkVoidFunction)present : NULL;
}

static int open_window(void **state)
{
    (void)state;
    memset(&screen, 0, sizeof screen);
    assert_true(glfwInit());
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window = glfwCreateWindow(24, 20, "test", NULL, NULL);
    fg_vk_open_desc desc = spied(FG_VK_EVERY_QUEUE);
    desc.can_present = glfwGetPhysicalDevicePresentationSupport;
    desc.instance_extensions = glfwGetRequiredInstanceExtensions(&desc.instance_extension_count);
    spy.replace = replace;
    device = fg_vk_open(&desc, NULL);
    assert_non_null(device);
    assert_vk(glfwCreateWindowSurface(fg_vk_describe(device)->instance, window, NULL, &surface));
    graph = fg_create_graph(device, NULL);
    swapchain = fg_vk_create_swapchain(graph, &(fg_vk_swapchain_desc){surface}, NULL);
    return swapchain ? 0 : -1;
}

static int close_window(void **state)
{
    (void)state;
    fg_vk_destroy_swapchain(swapchain);
    fg_destroy_graph(graph);
    vkDestroySurfaceKHR(fg_vk_describe(device)->instance, surface, NULL);
    fg_destroy_device(device);
    glfwTerminate();
    return gpu_take_messages() || spy.blocks ? -1 : 0;
}

#define WINDOW_TEST(test) cmocka_unit_test_setup_teardown(test, open_window, close_window)

static fg_result show(fg_callback *execute, probe **seen)
{
    int width, height;
    const fg_import_desc *backbuffer;
    glfwGetFramebufferSize(window, &width, &height);
    fg_result result = fg_vk_acquire(swapchain, (uint32_t)width, (uint32_t)height, &backbuffer);
    if (result || !backbuffer)
        return result ? result : FG_ERROR_CANCELLED;
    fg_resource out = fg_begin(graph, backbuffer);
    fg_renders(fg_execute(fg_add_pass(graph, "scene", FG_RENDER), execute, NULL),
               &(fg_render_desc){{{out, FG_CLEAR, rgba(GREEN)}}});
    *seen = watch(graph, out);
    return fg_vk_present(swapchain);
}

static void show_frames(int count, uint32_t width)
{
    probe *seen = NULL;
    unsigned before = screen.presents;
    for (int frame = 0; frame < count; frame++)
        assert_int_equal(show(do_nothing, &seen), FG_OK);
    assert_ok(graph, fg_finish(graph));
    assert_non_null(seen);
    assert_int_equal(screen.presents - before, count);
    assert_int_equal(seen->readback.width, width);
    assert_all(seen, GREEN);
}

static void it_follows_the_window_through_resizing_and_minimising(void **state)
{
    (void)state;
    for (int width = 24; width < 40; width += 5) {
        const fg_import_desc *backbuffer;
        glfwSetWindowSize(window, width, 20);
        show_frames(6, (uint32_t)width);
        assert_int_equal(fg_vk_acquire(swapchain, 0, 0, &backbuffer), FG_OK);
        assert_null(backbuffer);
        assert_int_equal(fg_vk_present(swapchain), FG_ERROR_CALL_ORDER);
    }
}

static void images_that_are_out_of_date_are_replaced(void **state)
{
    (void)state;
    probe *seen;
    show_frames(2, 24);
    screen.stale_acquires = screen.stale_presents = 1;
    show_frames(4, 24);
    screen.stale_acquires = 2;
    assert_int_equal(show(do_nothing, &seen), FG_ERROR_CANCELLED);
    show_frames(2, 24);
}

static void no_present_semaphore_is_used_again_early(void **state)
{
    (void)state;
    screen.order = "010010001100";
    show_frames(12, 24);
    assert_int_equal(screen.images_seen & 3, 3);
}

static void a_failed_frame_keeps_its_image(void **state)
{
    (void)state;
    probe *seen;
    for (int width = 24; width < 26; width++) {
        for (int frame = 0; frame < 10; frame++)
            assert_int_equal(show(do_fail, &seen), FG_ERROR_CALLBACK);
        assert_non_null(strstr(fg_vk_swapchain_error(swapchain)->message, "on purpose"));
        glfwSetWindowSize(window, width, 20);
        show_frames(2, (uint32_t)width);
    }
    assert_int_equal(show(do_fail, &seen), FG_ERROR_CALLBACK);
}

static void each_call_of_a_rebuild_may_fail(void **state)
{
    (void)state;
    probe *seen;
    show_frames(6, 24);
    for (unsigned nth = 1, reached = 1; reached; nth++) {
        uint32_t width = 24 + nth % 2;
        glfwSetWindowSize(window, (int)width, 20);
        spy.calls = 0;
        spy.failing_call = nth;
        fg_result result = show(do_nothing, &seen);
        reached = spy.calls >= nth;
        spy.failing_call = 0;
        assert_int_equal(result != FG_OK, reached);
        show_frames(1, width);
    }
}

static void a_steady_frame_creates_nothing(void **state)
{
    (void)state;
    for (int frame = 0; frame < 30; frame++) {
        spy.creations = frame > 10 ? spy.creations : 0;
        show_frames(1, 24);
    }
    assert_int_equal(spy.creations, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(it_follows_the_window_through_resizing_and_minimising),
        WINDOW_TEST(images_that_are_out_of_date_are_replaced),
        WINDOW_TEST(no_present_semaphore_is_used_again_early),
        WINDOW_TEST(a_failed_frame_keeps_its_image),
        WINDOW_TEST(each_call_of_a_rebuild_may_fail),
        WINDOW_TEST(a_steady_frame_creates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
