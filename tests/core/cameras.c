/* Cameras: their order, their three lists, and their rectangles. */
#include "fixture/fixture.h"

static fg_camera camera(const char *name, fg_camera_desc desc)
{
    return fg_create_camera(graph, &desc, &(fg_frame_pass_desc){name, .execute = note_pass});
}

TEST(cameras_go_by_priority_and_then_in_the_order_of_their_making)
{
    fg_camera gone = camera("gone", (fg_camera_desc){0});
    fg_camera first = camera("first", (fg_camera_desc){.priority = 1});
    camera("sky", (fg_camera_desc){.priority = -1});
    fg_destroy_camera(gone);
    camera("second", (fg_camera_desc){.priority = 1});
    run_cameras();
    assert_recorded("[ sky first second ]");
    fg_camera_settings(first)->disabled = true;
    run_cameras();
    assert_ran("sky second");
    fg_camera_settings(first)->disabled = false;
    run_cameras();
    assert_ran("sky first second");
    fg_camera_settings(first)->priority = INT32_MIN;
    run_cameras();
    assert_ran("first sky second");
}

TEST(a_camera_renders_its_before_passes_then_itself_or_its_replacement_then_its_after_passes)
{
    fg_camera view = camera("scene", (fg_camera_desc){0});
    fg_pass custom = frame_pass("custom", FG_RENDER);
    fg_camera_append(view, FG_AFTER_PASSES, frame_pass("after", FG_PLAIN));
    fg_camera_append(view, FG_BEFORE_PASSES, frame_pass("before", FG_PLAIN));
    fg_camera_insert(view, FG_BEFORE_PASSES, 0, frame_pass("sooner", FG_PLAIN));
    run_cameras();
    assert_ran("sooner before scene after");
    fg_camera_append(view, FG_REPLACING_PASSES, custom);
    run_cameras();
    assert_ran("sooner before custom after");
    fg_set_enabled(custom, false);
    run_cameras();
    assert_ran("sooner before after");
    fg_camera_remove(view, FG_REPLACING_PASSES, custom);
    assert_int_equal(fg_camera_listed(view, FG_REPLACING_PASSES, 0).id, 0);
    run_cameras();
    assert_ran("sooner before scene after");
}

TEST(a_camera_without_a_scene_only_clears_its_target)
{
    fg_resource target = fg_create_persistent(graph, "target", DESC(FG_RGBA8_UNORM, 8, 8));
    fg_camera_desc desc = {.renders.colors = {{target, FG_CLEAR, {.color = {1}}}}};
    fg_create_camera(graph, &desc, NULL);
    run_cameras();
    assert_non_null(strstr(take_events("[]"), "[ ]"));
    assert_true(fg_is_valid(graph, target) && seen.last_clears[0].color[0] == 1);
}

TEST(split_screen_cameras_clear_their_rectangles_in_one_physical_pass)
{
    fg_camera_desc desc = {.renders.colors = {{.load = FG_CLEAR}}, .rect = {0, 0, 0.5F, 1}};
    fg_camera left = camera("left", desc);
    desc.rect[0] = 0.5F;
    fg_camera right = camera("right", desc);
    begin_sized(101, 50);
    fg_add_cameras(graph);
    submit();
    assert_recorded("[ # left # right ]");
    fg_rect one = fg_camera_renders(left).viewport, two = fg_camera_renders(right).viewport;
    assert_true(one.x == 0 && one.height == 50 && one.width + two.width == 101);
    assert_int_equal(two.x, one.width);
    assert_memory_equal(&seen.last_clear_rect, &two, sizeof two);
}

static void follow_camera(fg_pass self, void *current)
{
    *(fg_camera *)current = fg_current_camera(graph);
    fg_render_desc renders = fg_camera_renders(fg_current_camera(graph));
    fg_renders(self, &renders);
}

TEST(a_listed_pass_can_ask_for_its_camera_and_draw_where_it_does)
{
    fg_camera current = {0};
    fg_camera view = camera("scene", (fg_camera_desc){.renders.tag = 9, .rect = {0, 0, 1, 0.5F}});
    fg_frame_pass_desc desc = {"custom", FG_RENDER, follow_camera, .user = &current};
    fg_camera_append(view, FG_REPLACING_PASSES, fg_create_frame_pass(graph, &desc));
    run_cameras();
    assert_int_equal(current.id, view.id);
    assert_int_equal(fg_current_camera(graph).id, 0);
    assert_int_equal(fg_pass_at(graph, 0).tag, 9);
    assert_int_equal(fg_pass_at(graph, 0).viewport.height, SIDE / 2);
}

TEST(the_own_pass_of_a_camera_takes_hooks)
{
    fg_on_before(fg_camera_pass(camera("scene", (fg_camera_desc){0})), note_pass, "hook");
    run_cameras();
    assert_physical("hook [ scene ]");
}

TEST(destroying_a_camera_destroys_its_own_pass_and_none_in_its_lists)
{
    fg_camera view = camera("scene", (fg_camera_desc){0});
    fg_pass own = fg_camera_pass(view), listed = frame_pass("listed", FG_PLAIN);
    fg_camera_append(view, FG_AFTER_PASSES, listed);
    fg_destroy_camera(view);
    assert_null(fg_describe_frame_pass(own));
    assert_non_null(fg_describe_frame_pass(listed));
    assert_null(fg_camera_settings(view));
    begin();
    fg_camera_append(view, FG_AFTER_PASSES, listed);
    assert_fails(FG_ERROR_STALE_HANDLE, "camera");
}

TEST(a_rectangle_in_texels_is_refused)
{
    fg_camera view = camera("wide", (fg_camera_desc){.rect = {0, 0, 640, 480}});
    begin();
    fg_add_cameras(graph);
    assert_fails(FG_ERROR_ARGUMENT, "wide", "fractions");
    fg_destroy_camera(view);
}

TEST(a_resolve_may_not_undo_another_cameras_effects)
{
    fg_resource samples = fg_create_retained(graph, "samples", DESC(FG_RGBA8_UNORM, .samples = 4));
    fg_resource shared = fg_create_persistent(graph, "shared", DESC(FG_RGBA8_UNORM));
    fg_camera_desc desc = {.renders.colors = {{samples, FG_CLEAR, .resolve = shared}},
                           .rect = {0, 0, 0.5F, 1}};
    fg_camera left = camera("left", desc);
    desc.rect[0] = 0.5F;
    fg_camera right = camera("right", desc);
    run_cameras();
    assert_ran("left right");

    fg_pass effect = frame_pass("effect", FG_RENDER);
    fg_writes(effect, shared, FG_COLOR);
    fg_camera_append(left, FG_AFTER_PASSES, effect);
    begin();
    fg_add_cameras(graph);
    assert_fails(FG_ERROR_CONFLICT, "right", "shared", "effect");

    fg_camera_settings(right)->renders.colors[0].resolve =
        fg_create_persistent(graph, "own", DESC(FG_RGBA8_UNORM));
    take_events("");
    run_cameras();
    assert_ran("left effect right");
}
