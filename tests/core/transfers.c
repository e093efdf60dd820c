/* Clears, uploads, copies and readbacks, in hooks and in transfer passes. */
#include "fixture/fixture.h"

static fg_region source, target;
static readback_tally tally;

static void clear_target(fg_context *context, void *user)
{
    fg_clear(context, &target, user);
}

static void upload_16_bytes(fg_context *context, void *user)
{
    (void)user;
    fg_upload(context, &target, (uint32_t[4]){1, 2, 3, 4}, 16);
}

static void copy_to_target(fg_context *context, void *user)
{
    (void)user;
    fg_copy(context, &target, &source);
}

static void blit_to_target(fg_context *context, void *user)
{
    (void)user;
    fg_blit(context, &target, &source);
}

static void read_target(fg_context *context, void *user)
{
    (void)user;
    fg_read_back(context, &target, tally_readback, &tally);
}

/* "count" writes a buffer, which its hooks may touch. */
static fg_pass declare_counter(fg_callback *on_before, fg_callback *on_after)
{
    begin();
    target = (fg_region){.resource = buffer("counts")};
    fg_pass pass = compute("count", NOTHING, target.resource);
    fg_on_before(pass, on_before, NULL);
    fg_on_after(pass, on_after, NULL);
    fg_keep(pass);
    return pass;
}

/* "move" runs `execute` on two new transients, after "make" has written the source. */
static void declare_move(fg_callback *execute, const fg_resource_desc *to,
                         const fg_resource_desc *from)
{
    begin();
    source = (fg_region){.resource = fg_create_transient(graph, "origin", from)};
    target = (fg_region){.resource = fg_create_transient(graph, "goal", to)};
    WRITES(add_pass("make", FG_TRANSFER), source.resource, FG_COPY, FG_DISCARD);
    fg_pass move = fg_execute(fg_add_pass(graph, "move", FG_TRANSFER), execute, NULL);
    fg_reads(move, source.resource, FG_COPY);
    WRITES(move, target.resource, FG_COPY, FG_DISCARD);
    fg_keep(move);
}

TEST(transfers_in_hooks_get_their_barriers)
{
    fg_callback *const writers[] = {clear_target, upload_16_bytes};
    for (size_t i = 0; i < COUNT(writers); i++) {
        declare_counter(writers[i], read_target);
        submit();
        const char *events = take_events("|~");
        assert_true(events[0] == '|' && strstr(events, "~ | count | ~ |"));
        assert_int_equal(fg_finish(graph), FG_OK);
    }
}

/* A swapchain image need not have transfer usage, and such a hook may only set parameters. */
TEST(a_hook_that_transfers_nothing_causes_no_transfer_to_the_back_buffer)
{
    begin();
    fg_on_before(present("scene", NOTHING), note_pass, "hook");
    submit();
    assert_recorded("hook [ scene ]");
}

TEST(a_target_that_a_hook_reads_back_is_stored_and_has_memory)
{
    use_device((fg_null_desc){.caps.memoryless = true});
    tally = (readback_tally){0};
    begin();
    target = (fg_region){fg_create_transient(graph, "ids", DESC(FG_R32_UINT, 8, 4, .layers = 3)),
                         .layer = 1};
    fg_pass pick = draw("pick", NOTHING, target.resource, FG_CLEAR);
    fg_on_after(pick, read_target, NULL);
    fg_keep(pick);
    submit();
    assert_recorded("[ pick ] ~");
    assert_ops("pick", 0, CLEAR, STORE);
    assert_false(placed(target.resource)->memoryless);
    assert_bits(placed(target.resource)->access, FG_COPY_READ);
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_true(tally.last.width == 8 && tally.last.height == 4 && tally.last.layers == 2);
    assert_true(tally.last.format == FG_R32_UINT && tally.last.size == 256);
}

TEST(what_on_before_clears_is_loaded_by_its_pass)
{
    for (int clears = 0; clears < 2; clears++) {
        begin();
        target = (fg_region){.resource = texture("canvas")};
        fg_on_before(draw("paint", NOTHING, target.resource, FG_KEEP),
                     clears ? clear_target : note_pass,
                     clears ? &(fg_clear_value){.color = {1}} : NULL);
        submit();
        assert_int_equal(seen.last_attachments[0].load, clears ? FG_LOAD_OP_LOAD : FG_LOAD_OP_ZERO);
    }
    assert_true(seen.last_transfer.value.color[0] == 1);
}

TEST(each_readback_arrives_once_when_its_frame_has_finished)
{
    use_device((fg_null_desc){.latency = 2});
    tally = (readback_tally){0};
    for (uint32_t frame = 1; frame <= 10; frame++) {
        declare_counter(NULL, read_target);
        target.offset = 24;
        submit();
        assert_int_equal(fg_poll(graph), FG_OK);
        assert_int_equal(tally.delivered, frame > 2 ? frame - 2 : 0);
    }
    assert_int_equal(tally.last.size, BUFFER_BYTES - 24);
    for (int again = 0; again < 2; again++) {
        assert_int_equal(fg_finish(graph), FG_OK);
        assert_int_equal(tally.delivered, 10);
    }
    submit();
    close_device();
    assert_true(tally.delivered == 11 && tally.cancelled == 0);
}

static void fail_frame(fg_context *context, void *user)
{
    (void)user;
    fg_fail(context, "gave up");
}

TEST(the_readback_of_a_frame_that_fails_is_cancelled_once)
{
    use_device((fg_null_desc){.latency = 2});
    tally = (readback_tally){0};
    declare_counter(NULL, read_target);
    submit();
    declare_counter(read_target, fail_frame);
    assert_fails(FG_ERROR_CALLBACK, "gave up");
    close_device();
    assert_true(tally.delivered == 1 && tally.cancelled == 1);
}

TEST(a_readback_that_is_refused_is_cancelled_once)
{
    tally = (readback_tally){0};
    declare_counter(NULL, read_target);
    target.resource = output_buffer("stranger");
    assert_fails(FG_ERROR_UNDECLARED, "count", "stranger");
    close_device();
    assert_true(tally.delivered == 0 && tally.cancelled == 1);
}

TEST(a_lost_device_ends_each_readback_once)
{
    use_device((fg_null_desc){.latency = 2});
    tally = (readback_tally){0};
    declare_counter(NULL, read_target);
    submit();
    submit();
    seen.lost = true;
    assert_int_equal(fg_submit(graph), FG_ERROR_DEVICE_LOST);
    declare_small_frame(SIDE, SIDE);
    assert_int_equal(fg_submit(graph), FG_ERROR_DEVICE_LOST);
    assert_int_equal(fg_finish(graph), FG_ERROR_DEVICE_LOST);
    close_device();
    assert_true(tally.lost == 2 && tally.delivered + tally.cancelled == 0);
}

TEST(steady_uploads_and_readbacks_allocate_nothing)
{
    use_device((fg_null_desc){.latency = 2});
    device_counts warm = {0};
    for (int frame = 0; frame < 300; frame++) {
        if (frame == 10)
            warm = seen;
        declare_counter(upload_16_bytes, read_target);
        submit();
    }
    assert_nothing_made_since(warm);
}

TEST(a_transfer_pass_copies_resolves_and_blits)
{
    declare_move(copy_to_target, DESC(.size = TEXTURE_BYTES), DESC(FG_RGBA8_UNORM));
    submit();
    assert_true(seen.last_transfer.op == FG_TRANSFER_COPY &&
                seen.last_transfer.size == TEXTURE_BYTES);
    declare_move(copy_to_target, DESC(FG_RGBA8_UNORM), DESC(FG_RGBA8_UNORM, .samples = 4));
    submit();
    assert_int_equal(seen.last_transfer.op, FG_TRANSFER_RESOLVE);
    declare_move(blit_to_target, DESC(FG_RGBA16_FLOAT, .scale = 0.5F), DESC(FG_RGBA8_UNORM));
    submit();
    assert_int_equal(seen.last_transfer.op, FG_TRANSFER_BLIT);
}

TEST(a_transfer_that_does_not_fit_fails_the_frame)
{
    declare_move(copy_to_target, DESC(FG_RGBA8_UNORM, .scale = 0.5F), DESC(FG_RGBA8_UNORM));
    assert_fails(FG_ERROR_ARGUMENT, "move", "goal");
    declare_move(upload_16_bytes, DESC(FG_RGBA8_UNORM, 4, 4), DESC(.size = 4));
    assert_fails(FG_ERROR_ARGUMENT, "move", "goal");
    declare_move(upload_16_bytes, DESC(.size = 12), DESC(.size = 4));
    assert_fails(FG_ERROR_ARGUMENT, "move", "goal");
    const fg_region regions[] = {{.offset = 2, .size = 4},
                                 {.offset = BUFFER_BYTES, .size = 4},
                                 {.offset = 8, .size = UINT64_MAX - 3}};
    for (size_t i = 0; i < COUNT(regions); i++) {
        declare_counter(clear_target, NULL);
        target.offset = regions[i].offset;
        target.size = regions[i].size;
        assert_fails(FG_ERROR_ARGUMENT, "count", "counts");
    }
}

TEST(execute_transfers_only_what_it_declared_and_never_inside_a_render_pass)
{
    declare_move(clear_target, DESC(.size = 4), DESC(.size = 4));
    target = source; /* which it only reads */
    assert_fails(FG_ERROR_UNDECLARED, "move", "origin", "FG_COPY");
    target = (fg_region){.resource = begin()};
    fg_execute(fg_add_pass(graph, "scene", FG_RENDER), clear_target, NULL);
    assert_fails(FG_ERROR_CALL_ORDER, "scene", "fg_on_before");
}
