/* Which passes run, in what order, and what their reads see. */
#include "fixture/fixture.h"

TEST(passes_that_touch_one_resource_keep_their_order)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource data = output_buffer("data");
        compute("read", data, NOTHING);
        compute("write", NOTHING, data);
        compute("rewrite", NOTHING, data);
        compute("reread", data, NOTHING);
        submit();
        assert_ran("read write rewrite reread");
    }
}

TEST(two_reads_and_writes_of_different_mips_have_no_order)
{
    bool reads_swapped = false, writes_swapped = false;
    IN_EVERY_ORDER {
        begin();
        fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R32_FLOAT, .mips = 2));
        WRITES(add_pass("mip-0", FG_COMPUTE), chain, FG_STORAGE, FG_DISCARD, .mip = 0, .mips = 1);
        WRITES(add_pass("mip-1", FG_COMPUTE), chain, FG_STORAGE, FG_DISCARD, .mip = 1);
        compute("one", chain, NOTHING);
        compute("two", chain, NOTHING);
        writes_swapped |= runs_before("mip-1", "mip-0");
        reads_swapped |= runs_before("two", "one");
    }
    assert_true(reads_swapped && writes_swapped);
}

TEST(depends_on_may_reverse_two_passes_that_touch_one_resource)
{
    IN_EVERY_ORDER {
        begin();
        fg_pass overlay = present("overlay", NOTHING);
        fg_depends_on(overlay, present("world", NOTHING));
        submit();
        assert_ran("world overlay");
    }
}

TEST(a_chain_of_dependencies_reverses_a_pair_too)
{
    IN_EVERY_ORDER {
        begin();
        fg_pass overlay = present("overlay", NOTHING), middle = add_pass("middle", FG_PLAIN);
        fg_depends_on(overlay, middle);
        fg_depends_on(middle, present("world", NOTHING));
        submit();
        assert_ran("world middle overlay");
    }
}

TEST(depends_on_makes_the_earlier_writes_visible)
{
    begin();
    fg_pass unseen = add_pass("writer", FG_COMPUTE);
    fg_depends_on(add_pass("reader", FG_COMPUTE), unseen);
    fg_barrier all = barrier(NOTHING, "writer", "reader");
    assert_true(all.src_access & (FG_EVERY_WRITE | FG_STORAGE_WRITE));
    assert_true(all.dst_access & (FG_EVERY_READ | FG_STORAGE_READ));
}

TEST(a_read_sees_the_latest_earlier_write)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource data = buffer("data");
        compute("overwritten", NOTHING, data);
        compute("latest", NOTHING, data);
        compute("read", data, NOTHING);
        compute("too-late", NOTHING, data);
        submit();
        assert_ran("latest read");
    }
}

TEST(a_transient_read_before_its_only_writer_is_declared_waits_for_it)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource hdr = texture("hdr");
        present("tonemap", hdr);
        draw("scene", NOTHING, hdr, FG_CLEAR);
        submit();
        assert_ran("scene tonemap");
    }
}

TEST(an_early_read_of_an_import_or_a_persistent_resource_means_last_frame)
{
    fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = BUFFER_BYTES));
    IN_EVERY_ORDER {
        begin();
        fg_resource data = round % 2 ? kept : output_buffer("imported");
        compute("read", data, NOTHING);
        compute("write", NOTHING, data);
        submit();
        assert_ran("read write");
    }
}

TEST(keeping_a_target_that_nothing_wrote_gives_zeros)
{
    begin();
    fg_resource color = texture("color");
    draw("first", NOTHING, color, FG_KEEP);
    present("show", color);
    assert_ops("first", 0, ZERO, STORE);
    assert_ops("show", 0, ZERO, STORE); /* the back buffer came undefined */
}

TEST(keeping_storage_that_nothing_wrote_fills_it_with_zeros)
{
    begin();
    fg_resource counts = buffer("counts");
    fg_writes(add_pass("count", FG_COMPUTE), counts, FG_STORAGE);
    fg_writes(add_pass("recount", FG_COMPUTE), counts, FG_STORAGE);
    compute("use", counts, NOTHING);
    seen.last_transfer.value.uints[0] = 1;
    submit();
    assert_recorded("~ count recount use");
    assert_int_equal(seen.last_transfer.op, FG_TRANSFER_CLEAR);
    assert_int_equal(seen.last_transfer.size, BUFFER_BYTES);
    assert_int_equal(seen.last_transfer.value.uints[0], 0);
}

TEST(the_unwritten_part_of_a_read_is_zeros)
{
    begin();
    fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R32_FLOAT, .mips = 3));
    WRITES(add_pass("top", FG_COMPUTE), chain, FG_STORAGE, FG_DISCARD, .mips = 1);
    compute("use", chain, NOTHING);
    submit();
    assert_int_equal(seen.last_transfer.op, FG_TRANSFER_CLEAR);
    assert_true(seen.last_transfer.target.range.mip >= 1);
    assert_int_equal(seen.last_transfer.target.range.mip + seen.last_transfer.target.range.mips, 3);
}

TEST(a_cleared_write_that_is_no_target_is_filled_first_and_a_discarded_one_is_not)
{
    begin();
    fg_resource counts = buffer("counts"), sums = buffer("sums");
    WRITES(add_pass("count", FG_COMPUTE), counts, FG_STORAGE, FG_CLEAR, .clear.uints = {7});
    fg_keep(compute("sum", counts, sums));
    submit();
    assert_recorded("~ count sum");
    assert_int_equal(seen.last_transfer.value.uints[0], 7);
}

TEST(each_pass_that_stays_has_its_reason)
{
    fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = BUFFER_BYTES));
    fg_pass lasting = frame_pass("frame-pass", FG_COMPUTE);
    fg_writes(lasting, fg_create_retained(graph, "unread", DESC(.size = 4)), FG_STORAGE);
    begin();
    fg_resource input = buffer("input");
    compute("producer", NOTHING, input);
    fg_pass importer = compute("importer", input, output_buffer("out"));
    fg_depends_on(importer, compute("dependency", NOTHING, buffer("a")));
    compute("persister", NOTHING, kept);
    compute("no-writes", NOTHING, NOTHING);
    fg_keep(compute("requested", NOTHING, buffer("b")));
    compute("useless", input, buffer("c"));
    fg_add_frame_pass(lasting);
    assert_int_equal(planned("producer")->kept, FG_KEPT_FOR_CONSUMER);
    assert_int_equal(planned("importer")->kept, FG_KEPT_FOR_OUTPUT);
    assert_int_equal(planned("dependency")->kept, FG_KEPT_FOR_DEPENDENT);
    assert_int_equal(planned("persister")->kept, FG_KEPT_FOR_OUTPUT);
    assert_int_equal(planned("no-writes")->kept, FG_KEPT_WITHOUT_WRITES);
    assert_int_equal(planned("requested")->kept, FG_KEPT_ON_REQUEST);
    assert_int_equal(planned("frame-pass")->kept, FG_KEPT_AS_FRAME_PASS);
    assert_true(is_culled("useless"));
    assert_int_equal(plan()->stats.passes, 7);
}

TEST(a_culled_pass_keeps_nothing_alive)
{
    begin();
    fg_pass useless = compute("useless", NOTHING, buffer("a"));
    fg_depends_on(useless, compute("dependency", NOTHING, buffer("b")));
    submit();
    assert_ran("");
    assert_int_equal(plan()->stats.transient_bytes, 0);
}

TEST(a_write_that_keeps_consumes_the_one_before)
{
    begin();
    fg_resource color = texture("color");
    draw("cleared-away", NOTHING, color, FG_CLEAR);
    draw("base", NOTHING, color, FG_CLEAR);
    draw("decals", NOTHING, color, FG_KEEP);
    present("show", color);
    submit();
    assert_ran("base decals show");
}

TEST(culling_goes_by_layer)
{
    begin();
    fg_resource atlas = fg_create_transient(graph, "atlas", DESC(FG_R8_UNORM, .layers = 2));
    RENDERS(add_pass("near", FG_RENDER), .colors = {{atlas, FG_CLEAR, .layers = 1}});
    RENDERS(add_pass("far", FG_RENDER), .colors = {{atlas, FG_CLEAR, .layer = 1}});
    READS(add_pass("show", FG_RENDER), atlas, FG_SAMPLED, .layer = 1);
    submit();
    assert_ran("far show");
}

TEST(the_other_users_of_a_transient_run_before_its_release)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource data = buffer("data"), delay = buffer("delay");
        compute("make", NOTHING, data);
        compute("slow", data, delay);
        fg_reads(compute("other", data, NOTHING), delay, FG_STORAGE);
        fg_releases(compute("last", data, NOTHING), data);
        submit();
        assert_ran("make slow other last");
    }
}

TEST(released_memory_is_free_straight_after)
{
    begin();
    fg_resource first = texture("first"), link = buffer("link"), second = texture("second");
    compute("make", NOTHING, first);
    fg_releases(compute("last", first, link), first);
    compute("remake", link, second);
    present("show", second);
    assert_true(share_memory(first, second));
}

TEST(a_writer_may_release)
{
    begin();
    fg_resource depth = depth_texture("depth");
    fg_pass scene = add_pass("scene", FG_RENDER);
    fg_releases(scene, depth);
    RENDERS(scene, .colors = {{.load = FG_CLEAR}}, .depth = {depth, FG_CLEAR});
    assert_ops("scene", FG_DEPTH_SLOT, CLEAR, DONT_CARE);
}

TEST(a_pass_with_a_hook_stays_and_no_pass_moves_across_it)
{
    IN_EVERY_ORDER {
        begin();
        compute("early", NOTHING, output_buffer("a"));
        fg_on_after(compute("hooked", NOTHING, buffer("unread")), note_pass, "hook");
        compute("late", NOTHING, output_buffer("c"));
        submit();
        assert_ran("early hooked hook late");
    }
}
