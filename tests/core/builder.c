/* The pass builder: what each of its calls promises. */
#include "fixture/fixture.h"

typedef struct observed {
    fg_resource resource;
    uint64_t tag, handle;
    fg_rect viewport;
    fg_target_formats formats;
} observed;

static void observe(fg_context *context, void *user)
{
    observed *pass = user;
    assert_ptr_equal(fg_context_graph(context), graph);
    pass->tag = fg_tag(context);
    pass->viewport = fg_viewport(context);
    pass->formats = fg_formats(context);
    if (pass->resource.id)
        pass->handle = handle_of(context, pass->resource);
    note(fg_pass_name(context));
}

static fg_pass observed_pass(const char *name, observed *pass)
{
    return fg_execute(fg_add_pass(graph, name, FG_RENDER), observe, pass);
}

#define assert_rect(rect, ...) assert_memory_equal(&(rect), (&(fg_rect){__VA_ARGS__}), sizeof(rect))

TEST(execute_is_the_only_call_that_a_pass_needs)
{
    for (fg_pass_kind kind = FG_PLAIN; kind <= FG_TRANSFER; kind++) {
        begin();
        add_pass("only", kind);
        submit();
        assert_recorded(kind == FG_RENDER ? "[ only ]" : "only");
    }
}

TEST(a_frame_may_be_empty)
{
    begin();
    submit();
    fg_begin(graph, NULL);
    submit();
    assert_int_equal(fg_get_stats(graph).frames, 2);
}

TEST(a_pass_without_execute_fails_the_build_and_is_not_dropped)
{
    begin();
    present("good", NOTHING);
    fg_writes(fg_add_pass(graph, "forgetful", FG_COMPUTE), buffer("unused"), FG_STORAGE);
    assert_fails(FG_ERROR_EXECUTE, "forgetful", "fg_execute");
}

TEST(a_second_execute_fails_the_build)
{
    begin();
    fg_execute(add_pass("twice", FG_RENDER), note_pass, NULL);
    assert_fails(FG_ERROR_EXECUTE, "twice");
}

TEST(the_handle_works_before_execute_and_execute_returns_it)
{
    begin();
    fg_pass waiting = add_pass("waiting", FG_PLAIN);
    fg_pass early = fg_add_pass(graph, "early", FG_PLAIN);
    fg_depends_on(waiting, early);
    fg_pass returned = fg_execute(early, note_pass, NULL);
    assert_true(returned.id == early.id && returned.graph == early.graph);
    submit();
    assert_ran("early waiting");
}

static void make_call(uint32_t call, fg_pass pass, fg_pass earlier, const fg_resource *resources)
{
    if (call == 0)
        fg_reads(pass, resources[0], FG_SAMPLED);
    else if (call == 1)
        fg_writes(pass, resources[1], FG_STORAGE);
    else if (call == 2)
        fg_releases(pass, resources[0]);
    else if (call == 3)
        fg_depends_on(pass, earlier);
    else if (call == 4)
        RENDERS(pass, .colors = {{.load = FG_CLEAR}});
    else
        fg_execute(pass, note_pass, NULL);
}

TEST(the_six_calls_go_in_any_order)
{
    for (uint32_t permutation = 0; permutation < 720; permutation++) {
        begin();
        fg_resource resources[] = {texture("source"), output_buffer("counts")};
        fg_pass source = draw("source", NOTHING, resources[0], FG_CLEAR);
        fg_pass pass = fg_add_pass(graph, "pass", FG_RENDER);
        fg_pass added_later = add_pass("middle", FG_PLAIN);
        fg_depends_on(added_later, source);
        uint32_t calls[] = {0, 1, 2, 3, 4, 5};
        for (uint32_t left = 6, rest = permutation; left; rest /= left--) {
            make_call(calls[rest % left], pass, added_later, resources);
            calls[rest % left] = calls[left - 1];
        }
        submit();
        assert_recorded("[ source ] middle [ pass ]");
        assert_ops("pass", 0, CLEAR, STORE);
        assert_int_equal(placed(resources[0])->last_step, planned("pass")->step);
        assert_bits(barrier(resources[1], NULL, "pass").dst_access, FG_STORAGE_WRITE);
    }
}

TEST(depends_on_orders_passes_that_share_nothing)
{
    IN_EVERY_ORDER {
        begin();
        fg_pass first = compute("first", NOTHING, output_buffer("a"));
        fg_depends_on(compute("second", NOTHING, output_buffer("b")), first);
        submit();
        assert_ran("first second");
    }
}

TEST(reads_and_writes_order_passes_with_or_without_depends_on)
{
    IN_EVERY_ORDER {
        begin();
        fg_resource transient = buffer("transient"), imported = output_buffer("imported");
        fg_pass first = compute("first", NOTHING, transient);
        fg_depends_on(compute("second", transient, imported), first);
        compute("third", imported, NOTHING);
        submit();
        assert_ran("first second third");
    }
}

TEST(a_transient_is_released_after_its_last_use_by_default)
{
    begin();
    fg_resource a = texture("a"), b = texture("b"), c = texture("c");
    draw("make-a", NOTHING, a, FG_CLEAR);
    draw("make-b", a, b, FG_CLEAR);
    draw("make-c", b, c, FG_CLEAR);
    present("show", c);
    assert_int_equal(placed(a)->first_step, planned("make-a")->step);
    assert_int_equal(placed(a)->last_step, planned("make-b")->step);
    assert_true(share_memory(a, c));
}

TEST(a_pass_without_renders_draws_on_the_back_buffer_with_no_clear_and_no_tag)
{
    fg_import_desc drawn_on = screen(320, 200);
    drawn_on.first = FG_STATE_COLOR;
    observed pass = {.resource = fg_begin(graph, &drawn_on), .tag = 1};
    observed_pass("plain", &pass);
    submit();
    assert_ops("plain", 0, LOAD, STORE);
    assert_int_equal(pass.handle, drawn_on.native.handle);
    assert_int_equal(pass.tag, 0);
    assert_rect(pass.viewport, 0, 0, 320, 200);
}

TEST(renders_sets_targets_viewport_clears_and_tag_together)
{
    begin();
    observed pass = {0};
    RENDERS(observed_pass("scene", &pass),
            .colors = {{output("albedo"), FG_CLEAR, {.color = {0, 0.5F, 0, 1}}},
                       {fg_create_transient(graph, "motion", DESC(.format = FG_RG16_FLOAT))}},
            .depth = {depth_texture("depth"), FG_CLEAR, {.depth = {.depth = 0.25F}}},
            .viewport = {8, 16, 32, 64}, .tag = 77);
    submit();
    assert_true(seen.last_clears[0].color[1] == 0.5F);
    assert_true(seen.last_clears[FG_DEPTH_SLOT].depth.depth == 0.25F);
    assert_rect(pass.viewport, 8, 16, 32, 64);
    assert_int_equal(pass.tag, 77);
    fg_target_formats formats = {{FG_RGBA8_UNORM, FG_RG16_FLOAT}, FG_DEPTH32_FLOAT, 2, 1};
    assert_memory_equal(&pass.formats, &formats, sizeof formats);
}

TEST(depth_clears_to_the_far_plane_by_default)
{
    for (int reversed = 0; reversed < 2; reversed++) {
        begin();
        RENDERS(add_pass("scene", FG_RENDER), .colors = {{.load = FG_CLEAR}},
                .depth = {depth_texture("depth"), FG_CLEAR, {.depth = {.reversed_z = reversed}}});
        submit();
        assert_true(seen.last_clears[FG_DEPTH_SLOT].depth.depth == (reversed ? 0 : 1));
    }
}

TEST(a_second_renders_replaces_the_whole_descriptor)
{
    begin();
    observed pass = {0};
    fg_resource dropped = depth_texture("dropped");
    fg_pass scene = observed_pass("scene", &pass);
    RENDERS(scene, .colors = {{output("first"), FG_CLEAR}}, .depth = {dropped, FG_CLEAR},
            .viewport = {1, 2, 3, 4}, .tag = 5);
    RENDERS(scene, .colors = {{output("second")}});
    submit();
    assert_ops("scene", 0, LOAD, STORE);
    assert_int_equal(pass.formats.depth, FG_NO_FORMAT);
    assert_int_equal(pass.tag, 0);
    assert_rect(pass.viewport, 0, 0, SIDE, SIDE);
    assert_int_equal(placed(dropped)->first_step, FG_NONE);
}

TEST(colour_and_depth_uses_are_the_targets_of_a_descriptor_that_names_none)
{
    begin();
    observed pass = {0};
    fg_pass scene = observed_pass("scene", &pass);
    fg_writes(scene, fg_create_transient(graph, "mask", DESC(.format = FG_R8_UNORM)), FG_COLOR);
    fg_writes(scene, depth_texture("depth"), FG_DEPTH);
    fg_writes(scene, output("color"), FG_COLOR);
    RENDERS(scene, .tag = 3);
    submit();
    fg_target_formats formats = {{FG_R8_UNORM, FG_RGBA8_UNORM}, FG_DEPTH32_FLOAT, 2, 1};
    assert_memory_equal(&pass.formats, &formats, sizeof formats);
    assert_int_equal(pass.tag, 3);
}

TEST(a_pass_may_rasterise_with_no_target)
{
    begin();
    observed pass = {0};
    fg_pass voxels = observed_pass("voxels", &pass);
    fg_writes(voxels, output_buffer("grid"), FG_STORAGE);
    RENDERS(voxels, .viewport = {0, 0, 64, 32}, .no_targets = true);
    submit();
    assert_recorded("[ voxels ]");
    assert_int_equal(pass.formats.color_count, 0);
    assert_rect(pass.viewport, 0, 0, 64, 32);
}

static void choose_target(fg_context *context, fg_render_desc *desc, void *user)
{
    assert_true(!desc->colors[0].resource.id && !desc->tag);
    const fg_resource *chosen = user;
    assert_string_equal(fg_pass_name(context), "late");
    *desc = (fg_render_desc){.colors = {{*chosen, FG_CLEAR}}, .viewport = {0, 0, 9, 9}, .tag = 4};
    note("factory");
}

TEST(a_factory_chooses_among_the_written_targets_each_time_the_pass_executes)
{
    begin();
    observed pass = {0};
    fg_resource mask = fg_create_transient(graph, "mask", DESC(.format = FG_R8_UNORM));
    fg_resource color = output("color"), chosen = mask;
    fg_pass late = observed_pass("late", &pass);
    fg_writes(late, mask, FG_COLOR);
    fg_writes(late, color, FG_COLOR);
    fg_renders_later(late, choose_target, &chosen);
    plan();
    assert_ran("");
    submit();
    assert_ran("factory late");
    assert_true(pass.formats.color_count == 1 && pass.formats.colors[0] == FG_R8_UNORM);
    assert_int_equal(seen.last_attachments[0].load, FG_LOAD_OP_CLEAR);
    assert_int_equal(pass.tag, 4);
    assert_rect(pass.viewport, 0, 0, 9, 9);
    chosen = color;
    submit();
    assert_int_equal(pass.formats.colors[0], FG_RGBA8_UNORM);
}

static void resolve_target(fg_context *context, fg_render_desc *desc, void *user)
{
    observed *factory = user;
    factory->handle = handle_of(context, factory->resource);
    desc->colors[0].resource = factory->resource;
}

TEST(a_write_makes_a_transient_resolvable_in_a_factory)
{
    begin();
    observed factory = {texture("color")}, pass = factory;
    fg_pass late = observed_pass("late", &pass);
    fg_writes(late, factory.resource, FG_COLOR);
    fg_renders_later(late, resolve_target, &factory);
    present("show", factory.resource);
    submit();
    assert_true(factory.handle && factory.handle == pass.handle);
}

TEST(a_factory_with_no_written_target_has_the_back_buffer)
{
    observed pass = {.resource = begin()};
    fg_renders_later(observed_pass("late", &pass), choose_target, &NOTHING);
    submit();
    assert_int_equal(pass.handle, screen(SIDE, SIDE).native.handle);
}

TEST(a_factory_cannot_choose_a_target_that_its_pass_did_not_write)
{
    begin();
    fg_resource stranger = output("stranger");
    fg_pass late = add_pass("late", FG_RENDER);
    fg_writes(late, output("own"), FG_COLOR);
    fg_renders_later(late, choose_target, &stranger);
    assert_fails(FG_ERROR_UNDECLARED, "late", "stranger");
}

TEST(the_plan_assumes_that_a_factory_loads_its_targets)
{
    begin();
    fg_resource color = texture("color");
    draw("early", NOTHING, color, FG_CLEAR);
    fg_pass late = add_pass("late", FG_RENDER);
    fg_writes(late, color, FG_COLOR);
    fg_renders_later(late, choose_target, &color);
    present("show", color);
    submit();
    assert_ops("early", 0, CLEAR, STORE);
    assert_recorded("[ early ] factory [ late ] [ show ]");
}

TEST(a_descriptor_and_a_factory_replace_each_other)
{
    for (int factory_last = 0; factory_last < 2; factory_last++) {
        begin();
        observed pass = {0};
        fg_pass late = observed_pass("late", &pass);
        fg_renders_later(late, choose_target, &NOTHING);
        RENDERS(late, .colors = {{output("color")}}, .tag = 1);
        if (factory_last)
            fg_renders_later(late, choose_target, &NOTHING);
        submit();
        assert_ran(factory_last ? "factory late" : "late");
        assert_int_equal(pass.tag, factory_last ? 4 : 1);
    }
}

static void declare_default(fg_pass pass, void *user)
{
    RENDERS(pass, .colors = {{.load = FG_CLEAR}}, .tag = strlen(user));
}

TEST(the_default_pass_is_registered_once_and_follows_the_passes_given)
{
    fg_set_default_pass(graph,
                        &(fg_default_pass_desc){"game", declare_default, note_pass, "world"});
    IN_EVERY_ORDER {
        begin();
        fg_pass earlier[] = {compute("wind", NOTHING, buffer("wind")),
                             draw("shadow", NOTHING, depth_texture("shadow"), FG_CLEAR)};
        fg_pass game = fg_add_default_pass(graph, earlier, COUNT(earlier));
        fg_depends_on(add_pass("end", FG_PLAIN), game);
        assert_true(runs_before("wind", "game") && runs_before("shadow", "game"));
        assert_true(runs_before("game", "end"));
        assert_ops("game", 0, CLEAR, STORE);
    }
    begin();
    fg_add_default_pass(graph, NULL, 0);
    submit();
    assert_recorded("[ world ]");
    assert_int_equal(fg_pass_at(graph, 0).tag, 5);
}

TEST(the_default_pass_must_be_registered_first)
{
    begin();
    fg_add_default_pass(graph, NULL, 0);
    assert_fails(FG_ERROR_CALL_ORDER, "fg_set_default_pass");
}

TEST(names_and_descriptors_are_copied)
{
    begin();
    char name[] = "first";
    fg_render_desc desc = {.colors = {{texture(name), FG_CLEAR, {.color = {1}}}}};
    fg_pass pass = add_pass(name, FG_RENDER);
    fg_renders(pass, &desc);
    fg_keep(pass);
    name[0] = 'w';
    desc = (fg_render_desc){0};
    submit();
    assert_ran("first");
    assert_string_equal(fg_resource_at(graph, fg_get_declaration(graph).uses[0].resource).name,
                        "first");
    assert_true(seen.last_clears[0].color[0] == 1);
}

TEST(a_built_frame_can_be_recorded_many_times)
{
    declare_small_frame(SIDE, SIDE);
    assert_null(fg_get_plan(graph));
    for (int i = 0; i < 3; i++) {
        submit();
        assert_recorded("[ scene ] [ tonemap ]");
    }
    fg_stats stats = fg_get_stats(graph);
    assert_true(stats.frames == 3 && stats.compiles == 1);
}

TEST(builder_passes_take_hooks_too)
{
    begin();
    fg_pass pass = draw("draw", NOTHING, output("color"), FG_KEEP);
    fg_on_after(pass, note_pass, "after");
    fg_on_before(pass, note_pass, "before");
    submit();
    assert_recorded("before [ draw ] after");
}

TEST(a_pass_has_aligned_memory_for_its_callbacks)
{
    begin();
    for (size_t size = 2; size < 10000; size *= 3) {
        fg_pass pass = fg_add_pass(graph, "pass", FG_PLAIN);
        char *note = memset(fg_pass_memory(pass, size), 0, size);
        assert_int_equal((uintptr_t)note % _Alignof(max_align_t), 0);
        *note = (char)('a' + fg_get_declaration(graph).pass_count);
        fg_execute(pass, note_pass, note);
    }
    submit();
    assert_ran("b c d e f g h i");
    begin();
    assert_null(fg_pass_memory(add_pass("greedy", FG_PLAIN), SIZE_MAX));
    assert_fails(FG_ERROR_HOST_MEMORY, "memory");
}
