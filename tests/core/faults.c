/* Faults: each gives an error code, no leak and no crash, and the next frame is right. */
#include "fixture/fixture.h"

static const fg_null_desc busy_device = {.caps.compute_queue = true, .latency = 2};

static struct {
    fg_resource history, counts;
    uint32_t readbacks, destroyed;
    readback_tally tally;
} app;

static void upload_counts(fg_context *context, void *user)
{
    (void)user;
    fg_upload(context, REGION(app.counts), (uint32_t[4]){1}, 16);
}

static void read_counts(fg_context *context, void *user)
{
    (void)user;
    app.readbacks++;
    fg_read_back(context, REGION(app.counts), tally_readback, &app.tally);
}

static void look_up_color(fg_context *context, void *color)
{
    assert_true(handle_of(context, *(fg_resource *)color));
}

static void count_destroyed(void *user)
{
    (void)user;
    app.destroyed++;
}

static void run_jobs_in_turn(fg_job *job, void *data, uint32_t count, void *user)
{
    (void)user;
    for (uint32_t index = 0; index < count; index++)
        job(data, index, index % 2);
}

/* Makes all that lasts, and returns how many `destroy` callbacks are owed. */
static uint32_t set_up_app(void)
{
    memset(&app, 0, sizeof app);
    OPTIONS(.timing = true);
    fg_set_jobs(graph, &(fg_jobs){2, run_jobs_in_turn});
    fg_set_default_pass(graph, &(fg_default_pass_desc){"default", .execute = note_pass});
    app.history = fg_create_history(graph, "history", DESC(FG_RGBA16_FLOAT));
    app.counts = fg_create_persistent(graph, "counts", DESC(.size = 16));
    fg_frame_pass_desc desc = {"count", FG_COMPUTE, .execute = note_pass,
                               .destroy = count_destroyed};
    fg_pass count = fg_create_frame_pass(graph, &desc);
    fg_writes(count, app.counts, FG_STORAGE);
    fg_on_before(count, upload_counts, NULL);
    fg_on_after(count, read_counts, NULL);
    desc = (fg_frame_pass_desc){"camera", .execute = note_pass, .destroy = count_destroyed};
    fg_camera camera = fg_create_camera(graph, &(fg_camera_desc){0}, &desc);
    fg_camera_append(camera, FG_BEFORE_PASSES, count);
    fg_rename(count, "count");
    return (count.id != 0) + (camera.id != 0);
}

static fg_result run_app_frame(uint32_t side)
{
    begin_sized(side, side);
    fg_add_cameras(graph);
    fg_resource color = texture("color"), sums = buffer("sums");
    fg_pass world = fg_execute(fg_add_pass(graph, "world", FG_RENDER), look_up_color, &color);
    fg_writes(world, color, FG_COLOR);
    fg_parallel(world, 2);
    fg_async(compute("sum", color, sums));
    fg_pass blend = compute("blend", fg_previous(graph, app.history), app.history);
    fg_reads(blend, sums, FG_STORAGE);
    fg_releases(blend, sums);
    fg_add_default_pass(graph, &blend, 1);
    return fg_submit(graph);
}

static void assert_app_frame_is_right(uint32_t side)
{
    assert_int_equal(run_app_frame(side), FG_OK);
    assert_ran("count camera sum blend default");
}

static void close_app(uint32_t owed)
{
    close_device();
    assert_int_equal(app.tally.calls, app.readbacks);
    assert_int_equal(app.destroyed, owed);
}

/* Runs frames of changing size, of which one may fail with `code`. True if one did. */
static bool survive_one_failure(fg_result code)
{
    bool failed = false;
    for (uint32_t frame = 0; frame < 6; frame++) {
        uint32_t side = SIDE << frame / 3;
        fg_result result = run_app_frame(side);
        if (result == FG_OK) {
            assert_ran("count camera sum blend default");
            continue;
        }
        assert_int_equal(result, code);
        assert_false(failed);
        failed = true;
        assert_true(frame == 0 || fg_is_valid(graph, app.counts));
        assert_app_frame_is_right(side);
    }
    return failed;
}

TEST(each_host_allocation_of_setting_up_fails_in_turn)
{
    close_device();
    for (uint64_t nth = 1;; nth++) {
        seen.failing_allocation = nth;
        if (!try_device(busy_device)) {
            close_device();
            continue;
        }
        uint32_t owed = set_up_app();
        bool failed = seen.allocations >= nth;
        seen.failing_allocation = 0;
        declare_small_frame(SIDE, SIDE);
        if (failed)
            assert_fails(FG_ERROR_HOST_MEMORY, "memory");
        close_app(owed);
        if (!failed)
            break;
    }
}

/* `failing` names the call that fails, in the numbering of `calls`. */
static void fail_each_in_turn(uint64_t *failing, const uint64_t *calls, fg_result code)
{
    uint32_t failures = 0;
    bool reached = true;
    for (uint64_t nth = 1; reached; nth++) {
        use_device(busy_device);
        uint32_t owed = set_up_app();
        *failing = *calls + nth;
        failures += survive_one_failure(code);
        reached = *calls >= *failing;
        close_app(owed);
    }
    assert_true(failures > 10);
}

TEST(each_host_allocation_of_a_frame_fails_in_turn)
{
    fail_each_in_turn(&seen.failing_allocation, &seen.allocations, FG_ERROR_HOST_MEMORY);
}

TEST(each_creation_on_the_device_fails_in_turn)
{
    fail_each_in_turn(&seen.failing_creation, &seen.creations, FG_ERROR_DEVICE_MEMORY);
}

TEST(things_can_be_destroyed_with_frames_in_flight)
{
    use_device(busy_device);
    uint32_t owed = set_up_app();
    for (int frame = 0; frame < 3; frame++) {
        assert_app_frame_is_right(SIDE);
        fg_clear_cache(graph);
        fg_destroy_resource(graph, app.history);
        app.history = fg_create_history(graph, "history", DESC(FG_R32_FLOAT));
        fg_resize(graph, app.counts, DESC(.size = 32 + 16 * (uint64_t)frame));
    }
    assert_true(app.tally.delivered < 3);
    close_app(owed);
}

TEST(a_resource_destroyed_or_resized_under_a_frame_ends_that_frame)
{
    for (int variant = 0; variant < 4; variant++) {
        fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = 16));
        begin();
        compute("write", NOTHING, kept);
        if (variant & 1)
            submit();
        if (variant & 2)
            fg_destroy_resource(graph, kept);
        else
            fg_resize(graph, kept, DESC(.size = 4096));
        /* A frame that is still being declared may take the new size. */
        assert_true(fg_submit(graph) != FG_OK || variant == 0);
        declare_small_frame(SIDE, SIDE);
        submit();
    }
}

static void fail_twice(fg_context *context, void *user)
{
    (void)user;
    char message[] = "first complaint";
    fg_fail(context, message);
    message[0] = 0;
    fg_fail(context, "second complaint");
}

TEST(any_callback_may_fail_the_frame_and_physical_passes_still_end)
{
    for (int which = 0; which < 5; which++) {
        fg_callback *callbacks[5] = {0};
        callbacks[which] = fail_twice;
        fg_pass pass = fg_create_frame_pass(
            graph, &(fg_frame_pass_desc){"grumbler", FG_RENDER, .before = callbacks[0],
                                         .execute = callbacks[1], .after = callbacks[2]});
        fg_on_before(pass, callbacks[3], NULL);
        fg_on_after(pass, callbacks[4], NULL);
        fg_append(pass, FG_BEFORE_PASSES, frame_pass("early", FG_RENDER));
        fg_append(pass, FG_AFTER_PASSES, frame_pass("late", FG_RENDER));
        begin();
        fg_add_frame_pass(pass);
        fg_result result = fg_submit(graph);
        assert_recorded("[ early ]");
        assert_failed(result, FG_ERROR_CALLBACK, "grumbler", "first complaint");
    }
}

static void look_up_previous(fg_context *context, void *handle)
{
    *(uint64_t *)handle = handle_of(context, fg_previous(graph, app.history));
}

static fg_result blend_history(fg_callback *on_after, uint64_t *previous)
{
    begin();
    fg_pass blend = fg_execute(fg_add_pass(graph, "blend", FG_COMPUTE), look_up_previous, previous);
    fg_reads(blend, fg_previous(graph, app.history), FG_SAMPLED);
    fg_writes(blend, app.history, FG_STORAGE);
    fg_on_after(blend, on_after, NULL);
    return fg_submit(graph);
}

TEST(a_failed_frame_neither_validates_nor_swaps_a_history)
{
    app.history = fg_create_history(graph, "history", DESC(FG_RGBA8_UNORM));
    uint64_t in_failure = 0, after_failure = 0;
    assert_int_equal(blend_history(fail_twice, &in_failure), FG_ERROR_CALLBACK);
    assert_false(fg_is_valid(graph, app.history));
    assert_int_equal(blend_history(note_pass, &after_failure), FG_OK);
    assert_non_null(strchr(take_events("~"), '~')); /* the zeros of the failed frame never ran */
    assert_int_equal(blend_history(fail_twice, &in_failure), FG_ERROR_CALLBACK);
    assert_true(fg_is_valid(graph, app.history));
    assert_int_equal(blend_history(note_pass, &after_failure), FG_OK);
    assert_int_equal(after_failure, in_failure);
    assert_null(strchr(take_events("~"), '~'));
}

/* The calls that would pull the frame from under a callback. The first few return a result. */
enum {
    CALLS_WITH_RESULTS = 4,
    FORBIDDEN_CALLS = 14
};

static fg_pass meddler;
static fg_result meddled;

static void meddle(int call)
{
    fg_result (*const with_results[CALLS_WITH_RESULTS])(fg_graph *) = {fg_build, fg_submit, fg_poll,
                                                                       fg_finish};
    switch (call - CALLS_WITH_RESULTS) {
    case 0:
        fg_begin(graph, NULL);
        break;
    case 1:
        fg_destroy_graph(graph);
        break;
    case 2:
        fg_clear_cache(graph);
        break;
    case 3:
        fg_destroy_frame_pass(meddler);
        break;
    case 4:
        fg_add_pass(graph, "nested", FG_PLAIN);
        break;
    case 5:
        buffer("nested");
        break;
    case 6:
        fg_destroy_resource(graph, app.counts);
        break;
    case 7:
        fg_resize(graph, app.counts, DESC(.size = 64));
        break;
    case 8:
        fg_add_frame_pass(meddler);
        break;
    case 9:
        fg_add_cameras(graph);
        break;
    default:
        meddled = with_results[call](graph);
    }
}

static void meddle_in_execute(fg_context *context, void *call)
{
    meddle(*(int *)call);
    assert_string_equal(fg_pass_name(context), "meddler");
}

static void meddle_in_update(fg_pass self, void *call)
{
    (void)self;
    meddle(*(int *)call);
}

static void meddle_in_readback(const fg_readback *readback, void *call)
{
    (void)readback;
    meddle(*(int *)call);
}

static void read_back_to_meddle(fg_context *context, void *call)
{
    fg_read_back(context, REGION(app.counts), meddle_in_readback, call);
}

/* A refusal comes back from the call, or from the one that made the callback. */
static void assert_refused(fg_frame_pass_desc desc, fg_callback *on_after, int calls)
{
    for (int call = 0; call < calls; call++) {
        use_device((fg_null_desc){0});
        desc.name = "meddler";
        desc.user = &call;
        meddler = fg_create_frame_pass(graph, &desc);
        app.counts = fg_create_persistent(graph, "counts", DESC(.size = 16));
        fg_writes(meddler, app.counts, FG_STORAGE);
        fg_on_after(meddler, on_after, &call);
        meddled = FG_OK;
        begin();
        fg_add_frame_pass(meddler);
        fg_result now = fg_submit(graph);
        fg_result finished = fg_finish(graph);
        if (meddled != FG_ERROR_CALL_ORDER && now != FG_ERROR_CALL_ORDER &&
            finished != FG_ERROR_CALL_ORDER)
            fail_msg("call %d was not refused", call);
        assert_non_null(fg_describe_frame_pass(meddler));
        assert_int_equal(fg_describe(graph, app.counts).size, 16);
        declare_small_frame(SIDE, SIDE);
        submit();
        assert_recorded("[ scene ] [ tonemap ]");
    }
}

TEST(execute_cannot_change_the_frame)
{
    assert_refused((fg_frame_pass_desc){.execute = meddle_in_execute}, NULL, FORBIDDEN_CALLS);
}

TEST(a_readback_callback_cannot_change_the_frame)
{
    assert_refused((fg_frame_pass_desc){0}, read_back_to_meddle, FORBIDDEN_CALLS);
}

TEST(frame_update_cannot_end_the_frame_or_destroy_its_own_pass)
{
    assert_refused((fg_frame_pass_desc){.frame_update = meddle_in_update}, NULL,
                   CALLS_WITH_RESULTS + 4);
}
