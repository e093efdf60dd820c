/* Calls that fail, a device that is lost, and threads. The layer reports any object that leaks. */
#include "spy.h"
#include "support/pool.h"

#include <pthread.h>

static fg_device *open_spied(fg_vk_queues queues)
{
    fg_vk_open_desc desc = spied(queues);
    fg_device *device = fg_vk_open(&desc, NULL);
    assert_non_null(device);
    return device;
}

static int check_clean(void **state)
{
    (void)state;
    bool clean = gpu_take_messages() == 0 && spy.blocks == 0;
    spy = (spy_state){0};
    return clean ? 0 : -1;
}

#define FAULT_TEST(test) cmocka_unit_test_teardown(test, check_clean)

static void assert_out_of_memory(fg_result result)
{
    assert_in_range(result, FG_ERROR_HOST_MEMORY, FG_ERROR_DEVICE_MEMORY);
}

/* Makes the nth call from now fail. */
static void arm(unsigned nth)
{
    spy.calls = 0;
    spy.failing_call = nth;
}

static void each_call_of_opening_may_fail(void **state)
{
    (void)state;
    fg_vk_open_desc desc = spied(FG_VK_SHARED_QUEUE);
    fg_device *device = NULL;
    for (unsigned nth = 1; !device; nth++) {
        fg_error error;
        arm(nth);
        device = fg_vk_open(&desc, &error);
        assert_int_equal(!device, spy.calls >= nth);
        if (!device)
            assert_out_of_memory(error.code);
    }
    fg_destroy_device(device);
}

/* Two frames, then a third that uses the persistent texture in a new way. One may fail, once. */
static void run_frames_with_a_fault(fg_graph *graph, fg_resource kept)
{
    for (uint32_t frame = 1; frame <= 2; frame++) {
        readings seen = declare_busy_frame(graph, kept, frame);
        fg_result result = fg_submit(graph);
        if (result) {
            assert_out_of_memory(result);
            seen = declare_busy_frame(graph, kept, frame);
            submit(graph);
        }
        assert_ok(graph, fg_finish(graph));
        check_readings(seen, frame);
    }
    for (int attempt = 0; attempt < 2; attempt++) {
        fg_begin(graph, NULL);
        fg_reads(fg_execute(fg_add_pass(graph, "new use", FG_COMPUTE), do_nothing, NULL), kept,
                 FG_STORAGE);
        probe *seen = watch(graph, kept);
        if (fg_submit(graph) == FG_OK) {
            assert_ok(graph, fg_finish(graph));
            assert_all(seen, 2);
            return;
        }
    }
    fail();
}

static void each_call_of_a_frame_may_fail_and_nothing_is_lost(void **state)
{
    (void)state;
    fg_device *device = open_spied(FG_VK_SHARED_QUEUE);
    fg_jobs jobs = pool_start(2);
    unsigned nth = 0;
    do {
        fg_error error;
        arm(++nth);
        fg_graph *graph = fg_create_graph(device, &error);
        fg_resource kept =
            graph ? fg_create_persistent(graph, "kept", &color_desc) : (fg_resource){0};
        if (kept.id) {
            fg_set_jobs(graph, &jobs);
            fg_set_options(graph, &(fg_options){.timing = true});
            run_frames_with_a_fault(graph, kept);
        } else {
            assert_out_of_memory(graph ? fg_build(graph) : error.code);
        }
        fg_destroy_graph(graph);
    } while (spy.calls >= nth);
    assert_true(nth > 100);
    pool_stop(&jobs);
    fg_destroy_device(device);
}

static void a_lost_device_ends_every_readback_and_stays_lost(void **state)
{
    (void)state;
    fg_device *device = open_spied(FG_VK_EVERY_QUEUE);
    for (int in_flight = 0; in_flight < 2; in_flight++) {
        fg_graph *graph = fg_create_graph(device, NULL);
        readings seen =
            declare_busy_frame(graph, fg_create_persistent(graph, "kept", &color_desc), 1);
        if (in_flight)
            submit(graph);
        spy.lost = true;
        assert_int_equal(fg_submit(graph), FG_ERROR_DEVICE_LOST);
        assert_int_equal(seen.color->calls, 1);
        assert_int_equal(seen.color->readback.result, FG_ERROR_DEVICE_LOST);
        assert_int_equal(fg_finish(graph), FG_ERROR_DEVICE_LOST);
        fg_destroy_graph(graph);
        spy.lost = false;
    }
    fg_destroy_device(device);
}

static void *submit_empty_frames(void *device)
{
    fg_graph *graph = fg_create_graph(device, NULL);
    fg_begin(graph, NULL);
    for (int frame = 0; frame < 200; frame++)
        fg_submit(graph);
    bool all = fg_get_stats(graph).frames == 200;
    fg_destroy_graph(graph);
    return all ? device : NULL;
}

/* The layer reports two threads in one queue. */
static void graphs_on_two_threads_share_a_queue(void **state)
{
    (void)state;
    fg_device *device = gpu_open("vulkan");
    pthread_t other;
    void *theirs;
    assert_int_equal(pthread_create(&other, NULL, submit_empty_frames, device), 0);
    void *ours = submit_empty_frames(device);
    pthread_join(other, &theirs);
    assert_true(ours && theirs);
    fg_destroy_device(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAULT_TEST(each_call_of_opening_may_fail),
        FAULT_TEST(each_call_of_a_frame_may_fail_and_nothing_is_lost),
        FAULT_TEST(a_lost_device_ends_every_readback_and_stays_lost),
        FAULT_TEST(graphs_on_two_threads_share_a_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
