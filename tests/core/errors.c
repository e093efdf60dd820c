/* Each mistake gives its code and a message with the names and the mend; the next frame works. */
#include "fixture/fixture.h"

#include <math.h>

TEST(a_cycle_lists_each_edge_and_its_reason)
{
    begin();
    fg_resource lights = buffer("light-list"), tiles = buffer("tile-list");
    fg_pass gather = compute("gather", NOTHING, lights);
    compute("bin", lights, tiles);
    fg_depends_on(gather, compute("shade", tiles, output("lit")));
    add_pass("bystander", FG_PLAIN);
    fg_result result = fg_build(graph);
    assert_null(strstr(fg_last_error(graph)->message, "bystander"));
    assert_failed(result, FG_ERROR_CYCLE, "gather", "bin", "shade", "light-list", "tile-list",
                  "depends");
}

TEST(a_cycle_of_dependencies_alone)
{
    begin();
    fg_pass hen = add_pass("chicken", FG_PLAIN), egg = add_pass("egg", FG_PLAIN);
    fg_depends_on(hen, egg);
    fg_depends_on(egg, hen);
    assert_fails(FG_ERROR_CYCLE, "chicken", "egg", "depends");
}

TEST(a_pass_cannot_depend_on_itself)
{
    begin();
    fg_pass pass = add_pass("narcissus", FG_PLAIN);
    fg_depends_on(pass, pass);
    assert_fails(FG_ERROR_CYCLE, "narcissus");
}

TEST(a_read_of_what_is_never_written)
{
    begin();
    present("tonemap", texture("blank"));
    assert_fails(FG_ERROR_NEVER_WRITTEN, "tonemap", "blank", "add or enable a pass that writes");
}

TEST(a_read_of_a_mip_that_is_never_written)
{
    begin();
    fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R8_UNORM, .mips = 2));
    draw("top", NOTHING, chain, FG_CLEAR);
    READS(add_pass("tonemap", FG_RENDER), chain, FG_SAMPLED, .mip = 1);
    assert_fails(FG_ERROR_NEVER_WRITTEN, "tonemap", "chain");
}

TEST(a_read_with_several_later_writers)
{
    begin();
    fg_resource color = texture("radiance");
    present("tonemap", color);
    draw("opaque", NOTHING, color, FG_CLEAR);
    draw("glass", NOTHING, color, FG_KEEP);
    assert_fails(FG_ERROR_NEVER_WRITTEN, "tonemap", "radiance", "opaque", "glass", "fg_depends_on");
}

TEST(a_use_after_release_names_both_passes)
{
    begin();
    fg_resource color = texture("radiance");
    draw("opaque", NOTHING, color, FG_CLEAR);
    fg_releases(present("tonemap", color), color);
    present("straggler", color);
    assert_fails(FG_ERROR_RELEASE, "tonemap", "straggler", "radiance", "move the release");
}

TEST(a_release_needs_a_use_by_the_same_pass)
{
    begin();
    fg_resource color = texture("radiance");
    draw("opaque", NOTHING, color, FG_CLEAR);
    fg_releases(present("overlay", NOTHING), color);
    assert_fails(FG_ERROR_RELEASE, "overlay", "radiance", "declare that use");
}

TEST(only_a_transient_can_be_released)
{
    begin();
    fg_resource imported = output("borrowed");
    fg_releases(present("tonemap", imported), imported);
    assert_fails(FG_ERROR_RELEASE, "tonemap", "borrowed");
}

TEST(sampling_what_the_pass_renders_to)
{
    begin();
    fg_resource color = output("mirror");
    draw("feedback", color, color, FG_KEEP);
    assert_fails(FG_ERROR_CONFLICT, "feedback", "mirror", "a copy");
}

TEST(sampling_one_mip_while_rendering_to_the_next_is_no_error)
{
    begin();
    fg_resource chain = fg_create_transient(graph, "chain", DESC(FG_R8_UNORM, .mips = 2));
    draw("top", NOTHING, chain, FG_CLEAR);
    fg_pass shrink = add_pass("shrink", FG_RENDER);
    READS(shrink, chain, FG_SAMPLED, .mips = 1);
    RENDERS(shrink, .colors = {{chain, FG_DISCARD, .mip = 1}});
    present("show", chain);
    submit();
    assert_ran("top shrink show");
}

TEST(one_target_in_two_slots)
{
    begin();
    fg_resource color = output("doubled");
    RENDERS(add_pass("gbuffer", FG_RENDER), .colors = {{color}, {color}});
    assert_fails(FG_ERROR_CONFLICT, "gbuffer", "doubled");
}

TEST(a_colour_slot_that_only_reads_is_refused_though_another_writes_the_same)
{
    for (size_t slot = 0; slot < 2; slot++) {
        begin();
        fg_resource twice = output("twice");
        fg_render_desc desc = {.colors = {{twice}, {twice}}};
        desc.colors[slot].load = FG_READ_ONLY;
        fg_renders(add_pass("gbuffer", FG_RENDER), &desc);
        assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer", "twice", "only reads");
    }
}

static void render_beside(const fg_resource_desc *desc)
{
    begin();
    RENDERS(add_pass("gbuffer", FG_RENDER),
            .colors = {{output("albedo")}, {fg_create_transient(graph, "misfit", desc)}});
}

TEST(attachments_that_do_not_match)
{
    render_beside(DESC(FG_RGBA8_UNORM, .scale = 0.5F));
    assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer", "albedo", "misfit", "128", "256", "relative");
    render_beside(DESC(FG_RGBA8_UNORM, .samples = 4));
    assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer", "albedo", "misfit", "sample");
    render_beside(DESC(FG_RGBA8_UNORM, .layers = 2));
    assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer", "albedo", "misfit", "layer");
}

TEST(more_colour_targets_than_the_device_has)
{
    use_device((fg_null_desc){.caps.max_colors = 1});
    render_beside(DESC(FG_RGBA8_UNORM));
    assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer", "split");
}

TEST(two_depth_targets)
{
    begin();
    fg_pass pass = add_pass("gbuffer", FG_RENDER);
    fg_keep(pass);
    fg_writes(pass, depth_texture("near"), FG_DEPTH);
    fg_writes(pass, depth_texture("far"), FG_DEPTH);
    assert_fails(FG_ERROR_ATTACHMENTS, "gbuffer");
}

TEST(a_resolve_that_does_not_fit)
{
    const fg_resource_desc pairs[][2] = {
        {{FG_RGBA8_UNORM}, {FG_RGBA8_UNORM}},
        {{FG_RGBA8_UNORM, .samples = 4}, {FG_RGBA8_UNORM, .samples = 4}},
        {{FG_RGBA8_UNORM, .samples = 4}, {FG_RGBA16_FLOAT}},
        {{FG_RGBA8_UNORM, .samples = 4}, {FG_RGBA8_UNORM, .scale = 0.5F}},
    };
    for (size_t i = 0; i < COUNT(pairs); i++) {
        begin();
        fg_pass pass = add_pass("forward", FG_RENDER);
        fg_keep(pass);
        RENDERS(pass, .colors = {{fg_create_transient(graph, "many", &pairs[i][0]),
                                  .resolve = fg_create_transient(graph, "single", &pairs[i][1])}});
        assert_fails(FG_ERROR_ATTACHMENTS, "forward", "many");
    }
}

TEST(a_use_that_the_resource_or_the_pass_does_not_have)
{
    const struct {
        fg_pass_kind kind;
        fg_resource_desc desc;
        fg_use use;
    } cases[] = {
        {FG_RENDER, {FG_DEPTH32_FLOAT}, {.usage = FG_COLOR}},
        {FG_RENDER, {FG_RGBA8_UNORM}, {.usage = FG_DEPTH}},
        {FG_RENDER, {.size = 4}, {.usage = FG_COLOR}},
        {FG_RENDER, {.size = 4}, {.usage = FG_COPY}},
        {FG_RENDER, {.size = 4}, {.usage = FG_VERTEX}},
        {FG_COMPUTE, {.size = 4}, {.usage = FG_UNIFORM}},
        {FG_COMPUTE, {FG_RGBA8_UNORM}, {.usage = FG_SAMPLED}},
        {FG_COMPUTE, {FG_RGBA8_UNORM}, {.usage = FG_COLOR}},
        {FG_COMPUTE, {FG_RGBA8_UNORM}, {.usage = FG_STORAGE, .mip = 1}},
        {FG_COMPUTE, {FG_RGBA8_UNORM}, {.usage = FG_STORAGE, .layers = 2}},
        {FG_COMPUTE, {FG_RGBA8_UNORM}, {.usage = FG_STORAGE, .aspects = FG_STENCIL_ASPECT}},
        {FG_TRANSFER, {.size = 4}, {.usage = FG_STORAGE}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        fg_use write = cases[i].use;
        write.resource = fg_create_transient(graph, "misused", &cases[i].desc);
        fg_writes_with(add_pass("careless", cases[i].kind), &write);
        assert_fails(FG_ERROR_USAGE, "careless", "misused");
    }
}

TEST(a_frame_without_a_back_buffer_cannot_draw_on_it)
{
    fg_begin(graph, NULL);
    present("homeless", NOTHING);
    assert_fails(FG_ERROR_ATTACHMENTS, "homeless", "back buffer", "fg_begin");
}

TEST(a_resource_of_an_earlier_frame_is_stale)
{
    begin();
    fg_resource old = texture("old");
    begin();
    draw("scene", NOTHING, texture("new"), FG_CLEAR);
    present("nostalgic", old);
    assert_int_equal(fg_describe(graph, old).width, 0);
    assert_fails(FG_ERROR_STALE_HANDLE, "nostalgic", "fg_create_retained");
}

TEST(a_pass_of_an_earlier_frame_is_stale)
{
    begin();
    fg_pass old = add_pass("old", FG_PLAIN);
    begin();
    add_pass("new", FG_PLAIN);
    fg_keep(old);
    assert_fails(FG_ERROR_STALE_HANDLE, "fg_keep");
    begin();
    fg_depends_on(add_pass("nostalgic", FG_PLAIN), old);
    assert_fails(FG_ERROR_STALE_HANDLE, "nostalgic");
}

TEST(a_destroyed_resource_is_stale_though_its_place_is_taken)
{
    fg_resource old = fg_create_persistent(graph, "old", DESC(.size = 4));
    fg_destroy_resource(graph, old);
    fg_create_persistent(graph, "new", DESC(.size = 4));
    begin();
    compute("nostalgic", old, NOTHING);
    assert_fails(FG_ERROR_STALE_HANDLE, "nostalgic");
    begin();
    fg_destroy_resource(graph, old);
    assert_fails(FG_ERROR_STALE_HANDLE, "fg_destroy_resource");
}

TEST(the_handles_of_another_graph_are_stale)
{
    fg_graph *other = fg_create_graph(fg_graph_device(graph), NULL);
    fg_begin(other, NULL);
    fg_resource foreign = fg_create_transient(other, "foreign", DESC(.size = 4));
    begin();
    buffer("twin");
    compute("smuggler", NOTHING, foreign);
    assert_fails(FG_ERROR_STALE_HANDLE, "smuggler");
    begin();
    fg_depends_on(add_pass("smuggler", FG_PLAIN), fg_add_pass(other, "foreign", FG_PLAIN));
    assert_fails(FG_ERROR_STALE_HANDLE, "smuggler");
    fg_destroy_graph(other);
}

TEST(an_impossible_size_or_format)
{
    const fg_resource_desc cases[] = {
        {FG_NO_FORMAT},
        {FG_FORMAT_COUNT},
        {FG_R8_UNORM, .size = 4},
        {FG_R8_UNORM, .width = 4},
        {FG_R8_UNORM, 4, 4, .mips = 4},
        {FG_R8_UNORM, .samples = 3},
        {FG_R8_UNORM, .samples = 4, .mips = 2},
        {FG_R8_UNORM, .samples = 4, .depth = 2},
        {FG_R8_UNORM, .depth = 2, .layers = 2},
        {FG_R8_UNORM, 4, 8, .type = FG_TEXTURE_CUBE},
        {FG_R8_UNORM, 4, 4, .layers = 7, .type = FG_TEXTURE_CUBE},
        {FG_R8_UNORM, .layers = 2, .type = FG_TEXTURE_2D},
        {FG_R8_UNORM, .type = (fg_resource_type)99},
        {FG_R8_UNORM, .scale = -1},
        {FG_R8_UNORM, .scale = NAN},
        {.type = FG_BUFFER},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        compute("make", NOTHING, fg_create_transient(graph, "impossible", &cases[i]));
        assert_fails(FG_ERROR_RESOURCE, "impossible");
    }
}

TEST(a_relative_size_needs_something_to_be_relative_to)
{
    fg_begin(graph, NULL);
    fg_keep(compute("make", NOTHING, texture("adrift")));
    assert_fails(FG_ERROR_RESOURCE, "adrift");
}

TEST(an_import_cannot_follow_a_back_buffer_that_was_never_given)
{
    fg_import_desc sizeless = screen(0, 0);
    fg_begin(graph, NULL);
    compute("make", NOTHING, fg_import(graph, "adrift", &sizeless));
    assert_fails(FG_ERROR_RESOURCE, "adrift", "width and height");
}

TEST(a_retained_import_made_before_any_frame_needs_its_size)
{
    fg_import_desc sizeless = screen(0, 0);
    assert_int_equal(fg_import_retained(graph, "adrift", &sizeless).id, 0);
    assert_failed(fg_take_error(graph), FG_ERROR_RESOURCE, "adrift", "width and height");
}

TEST(a_device_with_layouts_needs_the_first_state_of_an_imported_texture)
{
    use_device((fg_null_desc){.caps.layouts = true});
    begin();
    fg_import_desc desc = {.resource = screen(4, 4).resource, .native.handle = 2};
    present("show", fg_import(graph, "unstated", &desc));
    assert_fails(FG_ERROR_RESOURCE, "unstated", "first");
}

TEST(null_and_unknown_arguments)
{
    begin();
    fg_create_transient(graph, "shapeless", NULL);
    assert_fails(FG_ERROR_ARGUMENT, "shapeless");
    begin();
    add_pass("alien", (fg_pass_kind)99);
    assert_fails(FG_ERROR_ARGUMENT, "alien");
    begin();
    fg_reads_with(add_pass("vague", FG_COMPUTE), NULL);
    assert_fails(FG_ERROR_ARGUMENT, "vague");
    begin();
    fg_execute(fg_add_pass(graph, "hollow", FG_PLAIN), NULL, NULL);
    assert_fails(FG_ERROR_EXECUTE, "hollow");
    begin();
    OPTIONS(.schedule = (fg_schedule)99);
    assert_fails(FG_ERROR_ARGUMENT, "schedule");
}

TEST(zero_handles_and_null_objects_are_ignored_where_the_headers_say)
{
    begin();
    fg_destroy_resource(graph, NOTHING);
    fg_destroy_frame_pass((fg_pass){0});
    fg_destroy_camera((fg_camera){0});
    fg_destroy_graph(NULL);
    fg_destroy_device(NULL);
    submit();
    assert_int_equal(seen.errors, 0);
}

TEST(calls_at_the_wrong_time)
{
    assert_fails(FG_ERROR_CALL_ORDER, "fg_begin");
    add_pass("latecomer", FG_PLAIN); /* that check left a built frame */
    assert_fails(FG_ERROR_CALL_ORDER, "fg_begin");
}

TEST(the_first_error_sticks_and_comes_out_once)
{
    begin();
    fg_resource broken = fg_create_transient(graph, "broken", DESC(FG_NO_FORMAT));
    assert_int_equal(seen.errors, 1);
    present("victim", broken);
    fg_add_pass(graph, "forgetful", FG_PLAIN);
    assert_fails(FG_ERROR_RESOURCE, "broken");
}

TEST(an_error_between_frames_is_kept_for_the_next_build)
{
    fg_create_persistent(graph, "broken", DESC(FG_NO_FORMAT));
    declare_small_frame(SIDE, SIDE);
    assert_fails(FG_ERROR_RESOURCE, "broken");
}

TEST(a_long_or_odd_name_stays_text_in_a_message)
{
    static char name[10000];
    memset(name, 'x', sizeof name - 1);
    begin();
    fg_add_pass(graph, name, FG_PLAIN);
    assert_fails(FG_ERROR_EXECUTE, "xxxxxxxx", "fg_execute");
    begin();
    fg_add_pass(graph, "100%s %n 影", FG_PLAIN);
    assert_fails(FG_ERROR_EXECUTE, "100%s %n 影");
}

TEST(an_error_can_be_taken_before_any_frame)
{
    assert_int_equal(fg_take_error(graph), FG_OK);
    assert_int_equal(fg_create_persistent(graph, "shapeless", DESC(0)).id, 0);
    assert_failed(fg_take_error(graph), FG_ERROR_RESOURCE, "shapeless");
}

TEST(taking_an_error_ends_the_frame_that_made_it)
{
    declare_small_frame(SIDE, SIDE);
    fg_create_transient(graph, "shapeless", DESC(0));
    assert_int_equal(fg_take_error(graph), FG_ERROR_RESOURCE);
    assert_fails(FG_ERROR_CALL_ORDER, "fg_begin");
}

TEST(the_zeros_of_one_read_do_not_excuse_another)
{
    begin();
    fg_resource array = fg_create_transient(graph, "array", DESC(FG_RGBA8_UNORM, .layers = 2));
    WRITES(add_pass("writer", FG_COMPUTE), array, FG_STORAGE, FG_DISCARD, .layer = 1);
    compute("whole", array, NOTHING);
    READS(add_pass("part", FG_COMPUTE), array, FG_SAMPLED, .layers = 1);
    assert_fails(FG_ERROR_NEVER_WRITTEN, "part", "array");
}
