/* Faults that other frame graphs shipped, as far as a plan can show them. queues.c has two more. */
#include "fixture/fixture.h"

static fg_resource looked_up;
static uint64_t found_handle;

static void look_up(fg_context *context, void *user)
{
    (void)user;
    found_handle = handle_of(context, looked_up);
}

TEST(a_culled_reader_leaves_no_usage_and_no_store)
{
    begin();
    fg_resource side = texture("side");
    RENDERS(add_pass("a", FG_RENDER), .colors = {{side, FG_CLEAR}, {output("out")}});
    draw("b", side, texture("unused"), FG_CLEAR);
    assert_true(is_culled("b"));
    assert_false(placed(side)->access & FG_SAMPLED_READ);
    assert_ops("a", 0, CLEAR, DONT_CARE);
}

TEST(culling_goes_up_a_chain)
{
    begin();
    fg_resource link = buffer("link");
    compute("a", NOTHING, link);
    compute("b", link, buffer("unused"));
    assert_true(is_culled("a") && is_culled("b"));
}

TEST(two_writes_in_one_layout_still_have_a_memory_dependency)
{
    const struct {
        fg_pass_kind kind;
        fg_usage usage;
        fg_access access;
    } writes[] = {{FG_RENDER, FG_COLOR, FG_COLOR_WRITE},
                  {FG_COMPUTE, FG_STORAGE, FG_STORAGE_WRITE},
                  {FG_TRANSFER, FG_COPY, FG_COPY_WRITE}};
    OPTIONS(.switches = FG_NO_MERGING);
    for (size_t i = 0; i < COUNT(writes); i++) {
        begin();
        fg_resource out = output("out");
        fg_writes(add_pass("a", writes[i].kind), out, writes[i].usage);
        fg_writes(add_pass("b", writes[i].kind), out, writes[i].usage);
        fg_barrier between = barrier(out, "a", "b");
        assert_bits(between.src_access & between.dst_access, writes[i].access);
        assert_int_equal(between.old_layout, between.new_layout);
    }
}

TEST(multisampled_depth_goes_to_compute_and_back)
{
    begin();
    fg_resource depth = fg_create_transient(graph, "depth", DESC(FG_DEPTH32_FLOAT, .samples = 4));
    draw("a", NOTHING, depth, FG_CLEAR);
    compute("b", depth, NOTHING);
    fg_keep(draw("c", NOTHING, depth, FG_KEEP));
    fg_barrier there = barrier(depth, "a", "b"), back = barrier(depth, "b", "c");
    assert_true((there.src_stages & FG_DEPTH_STAGE) && there.src_access == FG_DEPTH_WRITE);
    assert_true(there.dst_stages == FG_COMPUTE_STAGE && there.new_layout == FG_LAYOUT_READ_ONLY);
    assert_bits(back.src_stages, FG_COMPUTE_STAGE);
    assert_bits(back.dst_access, FG_DEPTH_READ | FG_DEPTH_WRITE);
    assert_true(back.old_layout == FG_LAYOUT_READ_ONLY && back.new_layout == FG_LAYOUT_ATTACHMENT);
}

TEST(two_rectangles_of_an_atlas_both_survive)
{
    OPTIONS(.switches = FG_NO_MERGING);
    begin();
    fg_resource atlas = output("atlas");
    compute("a", atlas, NOTHING);
    RENDERS(add_pass("b", FG_RENDER), .colors = {{atlas, FG_CLEAR_VIEWPORT}},
            .viewport = {0, 0, 8, 8});
    RENDERS(add_pass("c", FG_RENDER), .colors = {{atlas, FG_CLEAR_VIEWPORT}},
            .viewport = {8, 0, 8, 8});
    compute("d", atlas, NOTHING);
    submit();
    assert_recorded("a [ # b ] [ # c ] d");
    assert_ops("b", 0, LOAD, STORE);
    assert_ops("c", 0, LOAD, STORE);
    assert_int_equal(barrier(atlas, "a", "b").old_layout, FG_LAYOUT_READ_ONLY);
}

TEST(read_only_depth_is_not_written_by_its_store)
{
    begin();
    fg_resource depth = depth_texture("depth"), color = output("color");
    draw("a", NOTHING, depth, FG_CLEAR);
    RENDERS(draw("b", depth, color, FG_KEEP), .colors = {{color}}, .depth = {depth, FG_READ_ONLY});
    present("c", depth);
    assert_ops("b", FG_DEPTH_SLOT, LOAD, NONE);
    assert_int_equal(barrier(depth, "a", "b").new_layout, FG_LAYOUT_READ_ONLY);
}

TEST(one_pass_may_read_depth_and_write_stencil)
{
    begin();
    fg_resource both = fg_create_transient(graph, "both", DESC(FG_DEPTH24_PLUS_STENCIL8));
    draw("prepass", NOTHING, both, FG_CLEAR);
    fg_pass volumes = add_pass("volumes", FG_RENDER);
    READS(volumes, both, FG_SAMPLED, .aspects = FG_DEPTH_ASPECT);
    RENDERS(volumes, .colors = {{.load = FG_CLEAR}}, .depth = {both, FG_READ_ONLY},
            .stencil_load = FG_CLEAR);
    assert_int_equal(barrier(both, "prepass", "volumes").new_layout,
                     FG_LAYOUT_DEPTH_READ_STENCIL_WRITE);
    assert_int_equal(attachment("volumes", FG_DEPTH_SLOT).load, FG_LOAD_OP_LOAD);
    assert_int_equal(attachment("volumes", FG_STENCIL_SLOT).load, FG_LOAD_OP_CLEAR);
}

TEST(writes_of_overlapping_mips_are_an_error_that_names_the_overlap)
{
    begin();
    fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R32_FLOAT, .mips = 3));
    fg_pass reduce = add_pass("reduce", FG_COMPUTE);
    WRITES(reduce, chain, FG_STORAGE, .mip = 0, .mips = 2);
    WRITES(reduce, chain, FG_STORAGE, .mip = 1, .mips = 2);
    assert_fails(FG_ERROR_CONFLICT, "reduce", "chain", "mip 1");
}

/* Y takes the memory of X; the vertex stage is the last to use it. */
static void declare_takeover(fg_resource *x, fg_resource *y)
{
    begin();
    fg_resource link = buffer("link");
    *x = texture("x"), *y = texture("y");
    draw("write-x", NOTHING, *x, FG_CLEAR);
    compute("read-x", *x, link);
    fg_resource next = buffer("next");
    compute("between", link, next);
    WRITES(compute("write-y", next, NOTHING), *y, FG_STORAGE, FG_CLEAR, .clear.color = {0.5F});
    READS(add_pass("read-y", FG_RENDER), *y, FG_SAMPLED, .stages = FG_VERTEX_STAGE);
    assert_true(share_memory(*x, *y));
}

TEST(the_next_frame_waits_for_the_last_use_of_shared_memory)
{
    fg_resource x, y;
    declare_takeover(&x, &y);
    assert_true(barrier(x, NULL, "write-x").src_stages & (FG_VERTEX_STAGE | FG_EVERY_STAGE));
}

TEST(a_transfer_clear_of_reused_memory_has_barriers_on_both_sides)
{
    fg_resource x, y;
    declare_takeover(&x, &y);
    submit();
    assert_non_null(strstr(take_events("|~"), "~ | write-y"));
    assert_true(seen.last_transfer.value.color[0] == 0.5F);
    fg_barrier sides = barrier(y, "read-x", "write-y");
    assert_true(sides.aliasing);
    assert_bits(sides.src_stages & sides.dst_stages, FG_COMPUTE_STAGE | FG_COPY_STAGE);
    assert_bits(sides.src_access & sides.dst_access, FG_COPY_WRITE);
}

TEST(a_history_never_shares_memory_with_an_equal_transient)
{
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA8_UNORM));
    begin();
    draw("accumulate", fg_previous(graph, history), history, FG_DISCARD);
    fg_resource later = texture("later");
    fg_keep(draw("sharpen", NOTHING, later, FG_CLEAR));
    submit();
    assert_ops("accumulate", 0, DONT_CARE, STORE);
    assert_int_equal(placed(history)->heap, FG_NONE);
    assert_true(fg_get_stats(graph).device_bytes >= 3ULL * TEXTURE_BYTES);
}

TEST(a_look_up_that_was_not_declared_is_an_error)
{
    begin();
    looked_up = output("secret");
    draw("owner", NOTHING, looked_up, FG_CLEAR);
    fg_execute(fg_add_pass(graph, "snoop", FG_RENDER), look_up, NULL);
    assert_fails(FG_ERROR_UNDECLARED, "snoop", "secret", "fg_reads");
    assert_int_equal(found_handle, 0);
}

TEST(depth_is_stored_only_for_a_reader)
{
    for (int read = 0; read < 2; read++) {
        begin();
        fg_resource depth = depth_texture("depth");
        RENDERS(add_pass("a", FG_RENDER), .colors = {{output("out")}}, .depth = {depth, FG_CLEAR});
        present("b", read ? depth : NOTHING);
        assert_int_equal(attachment("a", FG_DEPTH_SLOT).store,
                         read ? FG_STORE_OP_STORE : FG_STORE_OP_DONT_CARE);
    }
}

TEST(an_import_is_stored_and_loaded_around_an_unrelated_pass)
{
    OPTIONS(.schedule = FG_DECLARED);
    begin();
    fg_resource out = output("out");
    draw("a", NOTHING, out, FG_CLEAR);
    present("unrelated", NOTHING);
    draw("b", NOTHING, out, FG_KEEP);
    assert_ops("a", 0, CLEAR, STORE);
    assert_ops("b", 0, LOAD, STORE);
}

TEST(a_merge_is_not_remembered)
{
    fg_pass group = frame_pass("group", FG_PLAIN);
    fg_pass a = frame_pass("a", FG_RENDER), b = frame_pass("b", FG_RENDER);
    fg_append(group, FG_AFTER_PASSES, a);
    fg_append(group, FG_AFTER_PASSES, b);
    const char *const expected[] = {"group [ a b ]", "group [ a ]", "group [ b ]", "group [ a b ]"};
    for (size_t frame = 0; frame < COUNT(expected); frame++) {
        fg_set_enabled(b, frame != 1);
        fg_set_enabled(a, frame != 2);
        run_tree(group);
        assert_recorded(expected[frame]);
    }
    fg_import_desc backbuffer = screen(SIDE, SIDE);
    assert_int_equal(fg_render_alone(b, &backbuffer), FG_OK);
    assert_recorded("[ b ]");
}

TEST(three_cameras_on_one_multisampled_target_keep_their_stripes)
{
    fg_resource samples = fg_create_retained(graph, "samples", DESC(FG_RGBA8_UNORM, .samples = 4));
    fg_resource resolved = fg_create_retained(graph, "resolved", DESC(FG_RGBA8_UNORM));
    fg_pass post = frame_pass("post", FG_RENDER);
    fg_reads(post, resolved, FG_SAMPLED);
    const char *const names[] = {"left", "middle", "right"};
    for (size_t i = 0; i < COUNT(names); i++) {
        fg_camera_desc desc = {.renders.colors = {{samples, FG_CLEAR, .resolve = resolved}},
                               .rect = {(float)i / 3, 0, 1.0F / 3, 1}};
        fg_camera camera = fg_create_camera(graph, &desc, &(fg_frame_pass_desc){names[i]});
        fg_camera_append(camera, FG_AFTER_PASSES, post);
    }
    run_cameras();
    assert_ops("left", 0, ZERO, STORE);
    assert_ops("middle", 0, LOAD, STORE);
    assert_ops("right", 0, LOAD, DONT_CARE);
}

TEST(mips_are_made_from_this_frames_resolve)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource samples =
            fg_create_transient(graph, "samples", DESC(FG_R8_UNORM, .samples = 4));
        fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R8_UNORM, .mips = 2));
        RENDERS(add_pass("draw", FG_RENDER), .colors = {{samples, FG_CLEAR, .resolve = chain}});
        fg_pass shrink = add_pass("shrink", FG_TRANSFER);
        READS(shrink, chain, FG_COPY, .mips = 1);
        WRITES(shrink, chain, FG_COPY, FG_DISCARD, .mip = 1);
        READS(add_pass("read", FG_COMPUTE), chain, FG_SAMPLED, .mip = 1);
        submit();
        assert_recorded("[ draw ] shrink read");
        assert_bits(barrier(chain, "draw", "shrink").src_access, FG_COLOR_WRITE);
        assert_bits(barrier(chain, "shrink", "read").src_access, FG_COPY_WRITE);
    }
}

static void run_small_frames(int count, uint32_t side)
{
    for (int frame = 0; frame < count; frame++) {
        declare_small_frame(side, side);
        submit();
    }
}

TEST(memory_returns_to_its_steady_level_after_many_sizes)
{
    use_device((fg_null_desc){.latency = 2});
    run_small_frames(10, SIDE);
    device_counts steady = seen;
    uint64_t steady_bytes = fg_get_stats(graph).device_bytes;
    for (uint32_t frame = 0; frame < 1000; frame++)
        run_small_frames(1, 100 + frame * 617 % 3001);
    run_small_frames(1000, SIDE);
    assert_int_equal(fg_get_stats(graph).device_bytes, steady_bytes);
    assert_int_equal(seen.live_objects, steady.live_objects);
    assert_in_range(seen.live_bytes, 1, steady.live_bytes * 5 / 4);
}

TEST(two_views_of_different_sizes_allocate_nothing_after_warming_up)
{
    use_device((fg_null_desc){.latency = 2});
    device_counts warm = {0};
    for (int frame = 0; frame < 1000; frame++) {
        if (frame == 10)
            warm = seen;
        run_small_frames(1, frame % 2 ? 2048 : 64);
    }
    assert_nothing_made_since(warm);
}

TEST(a_resized_history_is_invalid_once_and_reads_as_zeros)
{
    use_device((fg_null_desc){.latency = 2});
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA16_FLOAT));
    for (uint32_t frame = 0; frame < 9; frame++) {
        uint32_t scale = frame / 3 == 1 ? 2 : 1;
        begin_sized(1920 * scale, 1080 * scale);
        assert_int_equal(fg_is_valid(graph, history), frame % 3 != 0);
        assert_int_equal(fg_is_valid(graph, fg_previous(graph, history)), frame % 3 != 0);
        compute("accumulate", fg_previous(graph, history), history);
        submit();
        assert_int_equal(take_events("~")[0], frame % 3 ? 'a' : '~');
    }
}

TEST(a_persistent_texture_survives_a_rest_and_a_new_kind_of_use)
{
    looked_up = fg_create_persistent(graph, "kept", DESC(FG_RGBA8_UNORM));
    begin();
    fg_writes(fg_execute(fg_add_pass(graph, "draw", FG_RENDER), look_up, NULL), looked_up,
              FG_COLOR);
    submit();
    uint64_t drawn = found_handle;
    run_small_frames(1, SIDE);
    begin();
    fg_reads(fg_execute(fg_add_pass(graph, "load", FG_COMPUTE), look_up, NULL), looked_up,
             FG_STORAGE);
    assert_true(fg_is_valid(graph, looked_up));
    submit();
    /* It is the same object, or a copy of it. */
    if (strchr(take_events("~"), '~'))
        assert_true(seen.last_transfer.op == FG_TRANSFER_COPY &&
                    seen.last_transfer.source.handle == drawn &&
                    seen.last_transfer.target.handle == found_handle);
    else
        assert_int_equal(found_handle, drawn);
}

TEST(a_pass_that_was_culled_runs_once_it_writes_an_output)
{
    for (int frame = 0; frame < 4; frame++) {
        begin();
        fg_resource out = output("out");
        fg_pass pass = compute("p", NOTHING, buffer("unused"));
        if (frame % 2)
            fg_writes(pass, out, FG_STORAGE);
        submit();
        assert_ran(frame % 2 ? "p" : "");
    }
}

static void give_up(fg_context *context, void *user)
{
    (void)user;
    fg_fail(context, "no pipeline");
}

TEST(memory_stays_flat_while_the_second_of_three_passes_fails)
{
    use_device((fg_null_desc){.latency = 2});
    device_counts warm = {0};
    for (int frame = 0; frame < 100; frame++) {
        if (frame == 10)
            warm = seen;
        begin();
        fg_resource color = texture("color");
        draw("first", NOTHING, color, FG_CLEAR);
        fg_writes(fg_execute(fg_add_pass(graph, "second", FG_RENDER), give_up, NULL), color,
                  FG_COLOR);
        present("third", color);
        assert_int_equal(fg_submit(graph), FG_ERROR_CALLBACK);
        assert_ran("first");
    }
    assert_int_equal(seen.live_bytes, warm.live_bytes);
    assert_int_equal(seen.live_objects + seen.live_views, warm.live_objects + warm.live_views);
    assert_int_equal(fg_get_stats(graph).frames, 0);
    run_small_frames(1, SIDE);
    assert_recorded("[ scene ] [ tonemap ]");
}
