/* Frame passes: their lifecycle, their lists and their ownership. */
#include "fixture/fixture.h"

static fg_pass hooked_pass(const char *name, fg_pass_kind kind)
{
    fg_pass pass = traced_pass(name, kind);
    fg_on_before(pass, note_pass, "on_before");
    fg_on_after(pass, note_pass, "on_after");
    return pass;
}

/* "root", with one pass in each of its lists. */
static fg_pass family(fg_pass root)
{
    fg_append(root, FG_BEFORE_PASSES, frame_pass("early", FG_PLAIN));
    fg_append(root, FG_AFTER_PASSES, frame_pass("late", FG_PLAIN));
    return root;
}

TEST(the_callbacks_of_each_kind_of_pass_run_in_order)
{
    run_tree(hooked_pass("p", FG_RENDER));
    assert_physical("update:p before:p on_before [ p ] after:p on_after");
    run_tree(hooked_pass("p", FG_COMPUTE));
    assert_recorded("update:p before:p on_before p after:p on_after");
    assert_int_equal(plan()->stats.physical_passes, 1);
    run_tree(hooked_pass("p", FG_PLAIN));
    assert_recorded("update:p before:p on_before p after:p on_after");
    assert_int_equal(plan()->stats.physical_passes, 0);
}

TEST(every_callback_is_optional_and_a_hook_can_be_removed)
{
    fg_pass pass = fg_create_frame_pass(graph, &(fg_frame_pass_desc){0});
    fg_on_after(pass, note_pass, "hook");
    run_tree(pass);
    assert_ran("hook");
    fg_on_after(pass, NULL, NULL);
    run_tree(pass);
    assert_ran("");
}

TEST(every_pass_is_updated_before_any_renders_and_a_parent_before_its_lists)
{
    fg_pass root = traced_pass("root", FG_PLAIN);
    fg_append(root, FG_AFTER_PASSES, traced_pass("z", FG_PLAIN));
    fg_append(root, FG_BEFORE_PASSES, traced_pass("a", FG_PLAIN));
    for (int frame = 0; frame < 2; frame++) {
        begin();
        fg_add_frame_pass(root);
        assert_ran("update:root update:a update:z");
        submit();
        assert_ran("before:a a after:a before:root root after:root before:z z after:z");
    }
}

TEST(render_passes_in_a_row_on_one_target_share_a_physical_pass)
{
    fg_pass first = traced_pass("a", FG_RENDER), third = frame_pass("c", FG_RENDER);
    RENDERS(third, .colors = {{fg_create_retained(graph, "other", DESC(FG_R8_UNORM))}});
    fg_append(first, FG_AFTER_PASSES, traced_pass("b", FG_RENDER));
    fg_append(first, FG_AFTER_PASSES, third);
    run_tree(first);
    assert_recorded("update:a update:b before:a [ a after:a before:b b ] after:b [ c ]");
}

TEST(empty_groups_and_disabled_passes_do_not_block_a_merge)
{
    fg_pass first = frame_pass("a", FG_RENDER), disabled = frame_pass("off", FG_COMPUTE);
    fg_pass group = fg_create_frame_pass(graph, &(fg_frame_pass_desc){.name = "group"});
    fg_set_enabled(disabled, false);
    fg_append(first, FG_AFTER_PASSES, disabled);
    fg_append(first, FG_AFTER_PASSES, group);
    fg_append(group, FG_AFTER_PASSES, frame_pass("b", FG_RENDER));
    run_tree(first);
    assert_recorded("[ a b ]");
}

TEST(passes_nest_and_keep_their_order_under_every_schedule)
{
    fg_pass root = frame_pass("root", FG_RENDER);
    fg_append(root, FG_BEFORE_PASSES, family(frame_pass("child", FG_COMPUTE)));
    fg_append(root, FG_AFTER_PASSES, frame_pass("last", FG_COMPUTE));
    IN_EVERY_ORDER {
        run_tree(root);
        assert_ran("early child late root last");
    }
}

TEST(a_disabled_pass_is_skipped_with_its_lists_and_its_update)
{
    fg_pass root = family(hooked_pass("root", FG_RENDER));
    assert_true(fg_is_enabled(root) && fg_is_execute_enabled(root));
    fg_set_enabled(root, false);
    assert_false(fg_is_enabled(root));
    run_tree(root);
    assert_recorded("");
    fg_set_enabled(root, true);
    run_tree(root);
    assert_ran("update:root early before:root on_before root after:root on_after late");
}

TEST(execute_enabled_skips_only_execute_with_its_physical_pass_and_clears)
{
    fg_pass root = family(hooked_pass("root", FG_RENDER));
    fg_import_desc held = screen(SIDE, SIDE);
    held.native.handle = 2;
    held.first = FG_STATE_SAMPLED;
    RENDERS(root, .colors = {{fg_import_retained(graph, "held", &held), FG_CLEAR}});
    fg_set_execute_enabled(root, false);
    assert_false(fg_is_execute_enabled(root));
    run_tree(root);
    assert_recorded("update:root early before:root on_before after:root on_after late");
}

static void skip_execute(fg_pass self, void *user)
{
    (void)user;
    fg_set_execute_enabled(self, false);
}

TEST(frame_update_may_turn_execute_off)
{
    run_tree(family(updating_pass("root", skip_execute, NULL)));
    assert_ran("early late");
}

static void disable(fg_pass self, void *victim)
{
    fg_set_enabled(victim ? *(fg_pass *)victim : self, false);
}

TEST(frame_update_may_disable_a_listed_pass)
{
    fg_pass late;
    fg_pass root = family(updating_pass("root", disable, &late));
    late = fg_listed(root, FG_AFTER_PASSES, 0);
    run_tree(root);
    assert_ran("early root");
}

TEST(frame_update_cannot_disable_its_own_pass_or_its_parent)
{
    begin();
    fg_add_frame_pass(updating_pass("quitter", disable, NULL));
    assert_fails(FG_ERROR_CALL_ORDER, "quitter");
    fg_pass parent = frame_pass("parent", FG_PLAIN);
    fg_append(parent, FG_BEFORE_PASSES, updating_pass("rebel", disable, &parent));
    begin();
    fg_add_frame_pass(parent);
    assert_fails(FG_ERROR_CALL_ORDER, "parent");
}

static void swap_lists(fg_pass self, void *user)
{
    (void)user;
    fg_pass early = fg_listed(self, FG_BEFORE_PASSES, 0);
    fg_remove(self, FG_BEFORE_PASSES, early);
    if (early.id)
        fg_append(self, FG_AFTER_PASSES, early);
}

TEST(frame_update_edits_its_lists_for_this_frame_and_the_next)
{
    fg_pass root = family(updating_pass("root", swap_lists, NULL));
    for (int frame = 0; frame < 2; frame++) {
        run_tree(root);
        assert_ran("root late early");
    }
}

static void leave_parent(fg_pass self, void *parent)
{
    fg_remove(*(fg_pass *)parent, FG_BEFORE_PASSES, self);
}

TEST(a_pass_that_leaves_its_list_skips_no_sibling)
{
    fg_pass root = family(frame_pass("root", FG_PLAIN));
    fg_insert(root, FG_BEFORE_PASSES, 0, updating_pass("once", leave_parent, &root));
    run_tree(root);
    assert_ran("once early root late");
    run_tree(root);
    assert_ran("early root late");
}

static void push_in_front(fg_pass self, void *parent)
{
    (void)self;
    fg_insert(*(fg_pass *)parent, FG_BEFORE_PASSES, 0, frame_pass("new", FG_PLAIN));
}

TEST(an_insertion_behind_the_walk_repeats_no_sibling)
{
    fg_pass root = frame_pass("root", FG_PLAIN);
    fg_append(root, FG_BEFORE_PASSES, updating_pass("pusher", push_in_front, &root));
    run_tree(family(root));
    assert_ran("pusher early root late");
}

TEST(a_pass_in_two_lists_runs_twice)
{
    fg_pass root = frame_pass("root", FG_COMPUTE), twice = frame_pass("twice", FG_RENDER);
    fg_append(root, FG_BEFORE_PASSES, twice);
    fg_append(root, FG_AFTER_PASSES, twice);
    fg_append(root, FG_AFTER_PASSES, twice);
    run_tree(root);
    assert_recorded("[ twice ] root [ twice twice ]");
    fg_remove(root, FG_AFTER_PASSES, twice);
    assert_true(fg_listed(root, FG_AFTER_PASSES, 0).id && !fg_listed(root, FG_AFTER_PASSES, 1).id);
}

TEST(a_cycle_of_lists_is_an_error)
{
    fg_pass hen = frame_pass("chicken", FG_PLAIN), egg = frame_pass("egg", FG_PLAIN);
    fg_append(hen, FG_AFTER_PASSES, egg);
    fg_append(egg, FG_BEFORE_PASSES, hen);
    begin();
    fg_add_frame_pass(hen);
    assert_fails(FG_ERROR_CYCLE, "chicken", "egg");
    fg_remove(egg, FG_BEFORE_PASSES, hen);
    run_tree(hen);
    assert_ran("chicken egg");
}

TEST(a_tree_is_a_hard_order_that_depends_on_cannot_reverse)
{
    fg_pass root = family(frame_pass("root", FG_PLAIN));
    fg_depends_on(root, fg_listed(root, FG_AFTER_PASSES, 0));
    begin();
    fg_add_frame_pass(root);
    assert_fails(FG_ERROR_CYCLE, "root", "late");
}

TEST(a_destroyed_pass_in_a_list_is_an_error_until_it_is_removed)
{
    fg_pass root = family(frame_pass("root", FG_PLAIN)), gone = fg_listed(root, FG_AFTER_PASSES, 0);
    fg_destroy_frame_pass(gone);
    assert_null(fg_describe_frame_pass(gone));
    frame_pass("successor", FG_PLAIN);
    begin();
    fg_add_frame_pass(root);
    assert_fails(FG_ERROR_STALE_HANDLE, "root", "fg_remove");
    fg_remove(root, FG_AFTER_PASSES, gone);
    run_tree(root);
    assert_ran("early root");
}

TEST(a_pass_is_not_used_after_it_is_destroyed)
{
    fg_pass gone = frame_pass("gone", FG_PLAIN);
    run_tree(gone);
    fg_destroy_frame_pass(gone);
    assert_fails(FG_ERROR_CALL_ORDER, "fg_begin");
    fg_destroy_frame_pass(gone);
    begin();
    assert_fails(FG_ERROR_STALE_HANDLE, "fg_destroy_frame_pass");
    assert_int_equal(fg_render_alone(gone, NULL), FG_ERROR_STALE_HANDLE);
}

static void note_destroyed(void *name)
{
    note(name);
}

static fg_pass mortal_pass(char *name)
{
    return fg_create_frame_pass(
        graph, &(fg_frame_pass_desc){.kind = FG_RENDER, .destroy = note_destroyed, .user = name});
}

TEST(destroying_a_pass_leaves_its_lists_and_its_target_and_the_graph_takes_the_rest)
{
    fg_pass parent = mortal_pass("parent"), child = mortal_pass("child");
    fg_resource target = fg_create_persistent(graph, "target", DESC(FG_R8_UNORM, 4, 4));
    RENDERS(parent, .colors = {{target}});
    fg_append(parent, FG_BEFORE_PASSES, child);
    run_tree(parent);
    fg_destroy_frame_pass(parent);
    assert_ran("parent");
    assert_non_null(fg_describe_frame_pass(child));
    assert_true(fg_is_valid(graph, target));
    close_device();
    assert_ran("child");
}

TEST(a_pass_rendered_alone_has_its_five_callbacks_and_no_update_or_lists)
{
    fg_import_desc backbuffer = screen(SIDE, SIDE);
    fg_pass root = family(hooked_pass("p", FG_RENDER));
    assert_int_equal(fg_render_alone(root, &backbuffer), FG_OK);
    assert_physical("before:p on_before [ p ] after:p on_after");
    fg_set_execute_enabled(root, false);
    assert_int_equal(fg_render_alone(root, &backbuffer), FG_OK);
    assert_physical("before:p on_before after:p on_after");
    fg_set_enabled(root, false);
    assert_int_equal(fg_render_alone(root, &backbuffer), FG_OK);
    assert_recorded("");
}

TEST(a_pass_renders_alone_into_a_texture_with_no_back_buffer)
{
    fg_pass bake = frame_pass("bake", FG_RENDER);
    fg_resource table = fg_create_persistent(graph, "table", DESC(FG_RG16_FLOAT, 32, 32));
    RENDERS(bake, .colors = {{table, FG_CLEAR}});
    assert_int_equal(fg_render_alone(bake, NULL), FG_OK);
    assert_true(fg_is_valid(graph, table));
}

TEST(a_name_reaches_profiles_and_can_be_changed)
{
    OPTIONS(.timing = true);
    fg_pass root = family(frame_pass("old", FG_PLAIN));
    fg_rename(root, "Blur");
    run_tree(root);
    assert_string_equal(fg_pass_at(graph, 0).group, "Blur");
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_int_equal(fg_get_timings(graph).count, 3);
    assert_string_equal(fg_get_timings(graph).passes[1].name, "Blur");
}

static void read_for_a_frame(fg_pass self, void *resource)
{
    if (((fg_resource *)resource)->id)
        fg_reads(self, *(fg_resource *)resource, FG_SAMPLED);
}

TEST(what_frame_update_declares_holds_for_one_frame_and_the_rest_until_a_reset)
{
    fg_resource of_frame;
    fg_pass pass = updating_pass("pass", read_for_a_frame, &of_frame);
    fg_writes(pass, fg_create_persistent(graph, "kept", DESC(.size = 4)), FG_STORAGE);
    for (uint32_t uses = 3; uses-- > 0;) {
        begin();
        of_frame = uses == 2 ? output("of-frame") : NOTHING;
        if (uses == 0)
            fg_reset_pass(pass);
        fg_add_frame_pass(pass);
        assert_int_equal(planned("pass")->use_count, uses);
    }
}

static void add_helper(fg_pass self, void *user)
{
    (void)user;
    fg_resource scratch = buffer("scratch");
    compute("helper", NOTHING, scratch);
    fg_reads(self, scratch, FG_STORAGE);
}

TEST(declare_comes_after_the_before_passes_and_also_when_the_pass_is_alone)
{
    fg_frame_pass_desc desc = {"root", FG_COMPUTE, .declare = add_helper, .execute = note_pass};
    fg_pass root = family(fg_create_frame_pass(graph, &desc));
    run_tree(root);
    assert_string_equal(fg_pass_at(graph, 1).name, "helper");
    assert_true(runs_before("helper", "root"));
    take_events("");
    assert_int_equal(fg_render_alone(root, NULL), FG_OK);
    assert_ran("helper root");
}

TEST(a_lasting_declaration_cannot_keep_the_transient_of_an_earlier_frame)
{
    fg_pass pass = frame_pass("hoarder", FG_COMPUTE);
    begin();
    fg_writes(pass, buffer("fleeting"), FG_STORAGE);
    begin();
    fg_add_frame_pass(pass);
    assert_fails(FG_ERROR_STALE_HANDLE, "hoarder");
}

TEST(frame_passes_and_builder_passes_read_what_the_other_writes)
{
    fg_resource in = fg_create_retained(graph, "in", DESC(FG_RGBA8_UNORM));
    fg_resource out = fg_create_retained(graph, "out", DESC(FG_RGBA8_UNORM));
    fg_pass effect = frame_pass("effect", FG_RENDER);
    fg_reads(effect, in, FG_SAMPLED);
    RENDERS(effect, .colors = {{out, FG_DISCARD}});
    IN_EVERY_ORDER {
        begin();
        draw("scene", NOTHING, in, FG_CLEAR);
        fg_add_frame_pass(effect);
        fg_depends_on(present("show", out), effect);
        submit();
        assert_recorded("[ scene ] [ effect ] [ show ]");
        assert_bits(barrier(in, "scene", "effect").dst_access, FG_SAMPLED_READ);
    }
}

TEST(a_frame_pass_is_culled_only_if_it_opts_in)
{
    for (int optimize = 0; optimize < 2; optimize++) {
        fg_frame_pass_desc desc = {"unread", FG_COMPUTE, .execute = note_pass,
                                   .optimize = optimize};
        fg_pass pass = fg_create_frame_pass(graph, &desc);
        fg_writes(pass, fg_create_retained(graph, "unread", DESC(.size = 4)), FG_STORAGE);
        run_tree(pass);
        assert_ran(optimize ? "" : "unread");
    }
}

TEST(frame_passes_that_opt_in_may_be_reordered)
{
    fg_frame_pass_desc desc = {"a", FG_COMPUTE, .execute = note_pass, .optimize = true};
    fg_pass first = fg_create_frame_pass(graph, &desc);
    desc.name = "b";
    fg_append(first, FG_AFTER_PASSES, fg_create_frame_pass(graph, &desc));
    bool swapped = false;
    IN_EVERY_ORDER {
        run_tree(first);
        swapped |= runs_before("b", "a");
    }
    assert_true(swapped);
}

static void resize_target(fg_pass self, void *target)
{
    (void)self;
    fg_resize(graph, *(fg_resource *)target, DESC(FG_R8_UNORM, 48, 24));
}

TEST(frame_update_may_resize_a_target_for_the_same_frame)
{
    fg_resource target = fg_create_retained(graph, "target", DESC(FG_R8_UNORM, 4, 4));
    fg_pass pass = fg_create_frame_pass(
        graph, &(fg_frame_pass_desc){"pass", FG_RENDER, resize_target, .user = &target});
    RENDERS(pass, .colors = {{target}});
    run_tree(pass);
    uint32_t index = fg_get_declaration(graph).uses[0].resource;
    assert_int_equal(fg_get_declaration(graph).resources[index].shape.width, 48);
}

TEST(lists_refuse_what_they_cannot_hold)
{
    fg_pass root = frame_pass("root", FG_PLAIN), child = frame_pass("child", FG_PLAIN);
    begin();
    fg_append(root, FG_REPLACING_PASSES, child);
    assert_fails(FG_ERROR_ARGUMENT, "root");
    begin();
    fg_append(root, FG_AFTER_PASSES, add_pass("fleeting", FG_PLAIN));
    assert_fails(FG_ERROR_STALE_HANDLE, "root", "frame passes");
}
