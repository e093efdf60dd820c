/* Physical passes: what shares one, and how their attachments are loaded and stored. */
#include "fixture/fixture.h"

TEST(neighbours_on_the_same_attachments_share_a_physical_pass)
{
    begin();
    draw("sky", NOTHING, NOTHING, FG_CLEAR);
    present("world", NOTHING);
    present("hud", NOTHING);
    submit();
    assert_recorded("[ sky world hud ]");
    assert_ops("hud", 0, CLEAR, STORE);
    assert_int_equal(plan()->stats.physical_passes, 1);
}

TEST(different_attachments_do_not_merge)
{
    begin();
    fg_resource color = output("color");
    RENDERS(add_pass("world", FG_RENDER), .colors = {{color}}, .depth = {depth_texture("depth")});
    draw("hud", NOTHING, color, FG_KEEP);
    submit();
    assert_recorded("[ world ] [ hud ]");
}

TEST(layers_of_one_texture_do_not_merge)
{
    begin();
    fg_resource cube = fg_create_transient(graph, "cube", DESC(FG_R8_UNORM, .layers = 2));
    RENDERS(add_pass("left", FG_RENDER), .colors = {{cube, .layers = 1}});
    RENDERS(add_pass("right", FG_RENDER), .colors = {{cube, .layer = 1}});
    present("show", cube);
    assert_ptr_not_equal(step_of("left"), step_of("right"));
}

TEST(a_barrier_between_neighbours_parts_them)
{
    begin();
    fg_resource lists = buffer("lists");
    WRITES(present("gather", NOTHING), lists, FG_STORAGE, FG_DISCARD);
    fg_reads(present("blend", NOTHING), lists, FG_STORAGE);
    submit();
    assert_non_null(strstr(take_events("[]|"), "[ gather ] | [ blend ]"));
}

TEST(a_second_clear_is_not_lost_in_a_merge)
{
    begin();
    present("world", NOTHING);
    draw("wipe", NOTHING, NOTHING, FG_CLEAR);
    submit();
    const char *events = take_events("[]#");
    if (strcmp(events, "[ world # wipe ]") != 0) {
        assert_string_equal(events, "[ world ] [ wipe ]");
        assert_ops("wipe", 0, CLEAR, STORE);
    }
}

TEST(hooks_run_outside_physical_passes)
{
    begin();
    fg_on_after(present("a", NOTHING), note_pass, "after-a");
    present("b", NOTHING);
    present("c", NOTHING);
    fg_on_before(present("d", NOTHING), note_pass, "before-d");
    submit();
    assert_recorded("[ a ] after-a [ b c ] before-d [ d ]");
}

static void keep_viewport(fg_context *context, void *viewport)
{
    *(fg_rect *)viewport = fg_viewport(context);
}

TEST(the_viewport_is_reset_for_each_logical_pass)
{
    fg_rect viewports[2];
    begin();
    RENDERS(fg_execute(fg_add_pass(graph, "inset", FG_RENDER), keep_viewport, &viewports[0]),
            .viewport = {4, 4, 8, 8});
    fg_execute(fg_add_pass(graph, "whole", FG_RENDER), keep_viewport, &viewports[1]);
    submit();
    assert_ptr_equal(step_of("inset"), step_of("whole"));
    const fg_rect expected[] = {{4, 4, 8, 8}, {0, 0, SIDE, SIDE}};
    assert_memory_equal(viewports, expected, sizeof expected);
}

TEST(a_viewport_is_cleared_inside_the_physical_pass)
{
    begin();
    present("world", NOTHING);
    RENDERS(add_pass("map", FG_RENDER), .colors = {{.load = FG_CLEAR_VIEWPORT}},
            .viewport = {-4, SIDE - 4, 8, 8});
    submit();
    assert_recorded("[ world # map ]");
    assert_memory_equal(&seen.last_clear_rect, (&(fg_rect){0, SIDE - 4, 4, 4}), sizeof(fg_rect));
}

TEST(consecutive_compute_passes_share_a_physical_pass)
{
    begin();
    fg_resource link = buffer("link");
    compute("one", NOTHING, output_buffer("a"));
    compute("two", NOTHING, link);
    compute("three", link, NOTHING);
    assert_ptr_equal(step_of("one"), step_of("two"));
    assert_ptr_not_equal(step_of("two"), step_of("three"));
}

TEST(a_pass_that_only_tests_depth_joins_the_one_that_wrote_it)
{
    begin();
    fg_resource color = output("color"), depth = depth_texture("depth");
    RENDERS(add_pass("opaque", FG_RENDER), .colors = {{color}}, .depth = {depth, FG_CLEAR});
    RENDERS(add_pass("glass", FG_RENDER), .colors = {{color}}, .depth = {depth, FG_READ_ONLY});
    submit();
    assert_recorded("[ opaque glass ]");
    assert_ops("glass", FG_DEPTH_SLOT, CLEAR, DONT_CARE);
}

TEST(a_merged_pass_takes_the_resolve_of_its_last_and_drops_the_samples)
{
    begin();
    fg_resource samples = fg_create_transient(graph, "samples", DESC(FG_RGBA8_UNORM, .samples = 4));
    draw("opaque", NOTHING, samples, FG_CLEAR);
    RENDERS(add_pass("glass", FG_RENDER), .colors = {{samples, .resolve = output("color")}});
    submit();
    assert_recorded("[ opaque glass ]");
    assert_ops("glass", 0, CLEAR, DONT_CARE);
    assert_int_not_equal(attachment("glass", 0).resolve, FG_NONE);
}

TEST(a_resolve_does_not_take_in_later_draws)
{
    begin();
    fg_resource samples = fg_create_transient(graph, "samples", DESC(FG_RGBA8_UNORM, .samples = 4));
    RENDERS(add_pass("opaque", FG_RENDER), .colors = {{samples, .resolve = output("grab")}});
    RENDERS(add_pass("glass", FG_RENDER), .colors = {{samples, .resolve = output("color")}});
    submit();
    assert_recorded("[ opaque ] [ glass ]");
    assert_ops("opaque", 0, ZERO, STORE);
}

TEST(a_discarded_target_is_not_loaded)
{
    begin();
    draw("cover", NOTHING, output("color"), FG_DISCARD);
    assert_ops("cover", 0, DONT_CARE, STORE);
}

TEST(depth_and_stencil_are_loaded_and_stored_apart)
{
    begin();
    fg_resource both = fg_create_transient(graph, "both", DESC(FG_DEPTH32_FLOAT_STENCIL8));
    RENDERS(add_pass("mark", FG_RENDER), .depth = {both, FG_DISCARD}, .stencil_load = FG_CLEAR);
    READS(add_pass("show", FG_RENDER), both, FG_SAMPLED, .aspects = FG_STENCIL_ASPECT);
    assert_ops("mark", FG_DEPTH_SLOT, DONT_CARE, DONT_CARE);
    assert_ops("mark", FG_STENCIL_SLOT, CLEAR, STORE);
}

TEST(a_target_that_never_leaves_its_pass_is_memoryless_where_the_device_can)
{
    for (int able = 0; able < 2; able++) {
        use_device((fg_null_desc){.caps.memoryless = able});
        begin();
        fg_resource color = texture("color"), depth = depth_texture("depth");
        RENDERS(add_pass("scene", FG_RENDER), .colors = {{color}}, .depth = {depth, FG_CLEAR});
        present("show", color);
        submit();
        assert_int_equal(placed(depth)->memoryless, able);
        assert_int_equal(placed(color)->memoryless, 0);
        assert_int_equal(plan()->stats.transient_bytes, (able ? 1U : 2U) * (uint64_t)TEXTURE_BYTES);
    }
}
