/* The plan cache: what is in its key, and what a steady frame costs. */
#include "fixture/fixture.h"

typedef enum change {
    NO_CHANGE,
    /* These are not in the key. */
    NAMES,
    CALLBACK,
    USER_POINTER,
    CLEAR_VALUE,
    VIEWPORT,
    TAG,
    NATIVE_HANDLE,
    /* These are. */
    SIZE,
    FORMAT,
    LAST_STATE,
    LOAD,
    USAGE,
    STAGES,
    RANGE,
    KIND,
    KEEP,
    HOOK,
    DEPENDENCY,
    RELEASE,
    ANOTHER_PASS,
    SCHEDULE,
    SWITCH,
    CHANGE_COUNT
} change;

static void note_other(fg_context *context, void *user)
{
    (void)context, (void)user;
    note("other");
}

static fg_resource declare_scene(change c, fg_pass *scene)
{
    fg_import_desc backbuffer = screen(c == SIZE ? SIDE + 1 : SIDE, SIDE);
    backbuffer.native.handle += c == NATIVE_HANDLE;
    backbuffer.last = c == LAST_STATE ? FG_STATE_COPY_SOURCE : FG_STATE_PRESENT;
    fg_begin(graph, &backbuffer);
    fg_resource hdr =
        fg_create_transient(graph, c == NAMES ? "renamed" : "hdr",
                            DESC(c == FORMAT ? FG_RGBA8_SNORM : FG_RGBA8_UNORM, .mips = 2));
    *scene = fg_add_pass(graph, c == NAMES ? "renamed" : "scene", FG_RENDER);
    fg_execute(*scene, c == CALLBACK ? note_other : note_pass, c == USER_POINTER ? "user" : NULL);
    RENDERS(*scene, .colors = {{hdr, c == LOAD ? FG_DISCARD : FG_CLEAR, {{c == CLEAR_VALUE}}}},
            .viewport = {0, 0, c == VIEWPORT ? 8 : 9, 9}, .tag = c == TAG);
    return hdr;
}

static void declare(change c)
{
    OPTIONS(.schedule = c == SCHEDULE ? FG_SPEED : FG_BALANCED,
            .switches = c == SWITCH ? FG_NO_ALIASING : 0);
    fg_pass scene;
    fg_resource hdr = declare_scene(c, &scene);
    fg_pass show = add_pass("show", c == KIND ? FG_COMPUTE : FG_RENDER);
    READS(show, hdr, c == USAGE ? FG_STORAGE : FG_SAMPLED, .mips = c == RANGE ? 2 : 1,
          .stages = c == STAGES ? FG_VERTEX_STAGE : 0);
    if (c == KEEP)
        fg_keep(scene);
    if (c == HOOK)
        fg_on_after(show, note_pass, "hook");
    if (c == DEPENDENCY)
        fg_depends_on(show, scene);
    if (c == RELEASE)
        fg_releases(show, hdr);
    if (c == ANOTHER_PASS)
        present("hud", NOTHING);
}

static bool hits(change c)
{
    uint64_t before = fg_get_stats(graph).cache_hits;
    declare(c);
    take_events("");
    submit();
    return fg_get_stats(graph).cache_hits > before;
}

TEST(the_key_holds_all_that_a_plan_depends_on_and_nothing_else)
{
    for (change c = NO_CHANGE; c < CHANGE_COUNT; c++) {
        fg_clear_cache(graph);
        assert_false(hits(NO_CHANGE));
        if (hits(c) != (c < SIZE))
            fail_msg("change %d", c);
        uint64_t after_another = plan_digest();
        fg_clear_cache(graph);
        assert_false(hits(c));
        assert_int_equal(plan_digest(), after_another);
    }
}

TEST(a_cached_plan_runs_with_the_values_of_its_new_frame)
{
    hits(NO_CHANGE);
    assert_true(hits(NAMES));
    assert_ran("renamed show");
    assert_true(hits(CALLBACK));
    assert_ran("other show");
    assert_true(hits(USER_POINTER));
    assert_ran("user show");
    assert_true(seen.last_clears[0].color[0] == 0);
    assert_true(hits(CLEAR_VALUE));
    assert_true(seen.last_clears[0].color[0] == 1);
}

TEST(several_configurations_stay_cached_and_then_allocate_nothing)
{
    use_device((fg_null_desc){.latency = 2});
    const change configurations[] = {NO_CHANGE, SIZE, ANOTHER_PASS, USAGE};
    for (size_t frame = 0; frame < 40; frame++)
        hits(configurations[frame % COUNT(configurations)]);
    device_counts warm = seen;
    for (size_t frame = 0; frame < 200; frame++)
        assert_true(hits(configurations[frame % COUNT(configurations)]));
    assert_int_equal(fg_get_stats(graph).compiles, COUNT(configurations));
    assert_nothing_made_since(warm);
}

TEST(a_redeclared_frame_allocates_nothing)
{
    hits(NO_CHANGE);
    hits(NO_CHANGE);
    device_counts warm = seen;
    for (int frame = 0; frame < 200; frame++)
        assert_true(hits(frame % 2 ? CLEAR_VALUE : TAG));
    assert_nothing_made_since(warm);
}

TEST(a_steady_tree_of_frame_passes_with_a_history_allocates_nothing)
{
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA16_FLOAT));
    fg_pass blend = frame_pass("blend", FG_COMPUTE);
    fg_reads(blend, fg_previous(graph, history), FG_SAMPLED);
    WRITES(blend, history, FG_STORAGE, FG_DISCARD);
    fg_append(blend, FG_AFTER_PASSES, frame_pass("other", FG_COMPUTE));
    for (int frame = 0; frame < 4; frame++)
        run_tree(blend);
    device_counts warm = seen;
    uint64_t compiles = fg_get_stats(graph).compiles;
    for (int frame = 0; frame < 200; frame++)
        run_tree(blend);
    assert_int_equal(fg_get_stats(graph).compiles, compiles);
    assert_nothing_made_since(warm);
}

TEST(a_changing_resolution_reuses_the_heaps_and_the_analysis)
{
    use_device((fg_null_desc){.latency = 2});
    declare_small_frame(1920, 1080);
    submit();
    uint64_t heaps = seen.heaps_made;
    for (uint32_t step = 1; step <= 40; step++) {
        declare_small_frame(1920 - 8 * step, 1080 - 4 * step);
        submit();
    }
    assert_int_equal(seen.heaps_made, heaps);
    assert_int_equal(fg_get_stats(graph).resizes, 40);
}

TEST(clearing_the_cache_ends_the_frame)
{
    declare_small_frame(SIDE, SIDE);
    submit();
    fg_clear_cache(graph);
    assert_null(fg_get_plan(graph));
    assert_fails(FG_ERROR_CALL_ORDER, "fg_begin");
    assert_int_equal(fg_get_stats(graph).compiles, 2);
}

TEST(a_cached_plan_does_not_hide_a_missing_execute)
{
    begin();
    add_pass("forgetful", FG_PLAIN);
    submit();
    begin();
    fg_add_pass(graph, "forgetful", FG_PLAIN);
    assert_fails(FG_ERROR_EXECUTE, "forgetful");
}
