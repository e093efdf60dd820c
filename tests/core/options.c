/* Schedules, the budget, the switches, FRAMEGRAPH_DEBUG, timings and the observer. */
#include "fixture/fixture.h"

enum {
    VIEWS = 8
};

/* Independent views, each through two textures of its own: memory trades against barriers. */
static fg_plan_stats plan_views(void)
{
    begin();
    for (int view = 0; view < VIEWS; view++) {
        fg_resource raw = texture("raw"), blurred = texture("blurred");
        compute("trace", NOTHING, raw);
        compute("blur", raw, blurred);
        compute("measure", blurred, NOTHING);
    }
    submit();
    return plan()->stats;
}

static fg_plan_stats plan_views_with(fg_options options)
{
    fg_set_options(graph, &options);
    return plan_views();
}

TEST(each_schedule_keeps_its_promise)
{
    fg_plan_stats declared = plan_views_with((fg_options){FG_DECLARED});
    for (uint32_t i = 0; i < declared.passes; i++)
        assert_int_equal(plan()->order[i], i);
    uint64_t peak = declared.declared_peak_bytes;
    assert_int_equal(peak, 2 * TEXTURE_BYTES);
    assert_int_equal(plan_views_with((fg_options){FG_MEMORY}).transient_bytes, peak);
    fg_plan_stats balanced = plan_views_with((fg_options){FG_BALANCED});
    assert_true(balanced.transient_bytes * 100 <= peak * 115);
    assert_true(balanced.barrier_batches <= declared.barrier_batches);
    /* Three waves, and then the back buffer is made ready to present. */
    assert_in_range(plan_views_with((fg_options){FG_SPEED}).barrier_batches, 3, 4);
}

TEST(a_larger_budget_buys_fewer_barriers_and_is_never_broken)
{
    uint32_t batches = UINT32_MAX;
    for (uint64_t textures = 2; textures <= 2ULL * VIEWS; textures *= 2) {
        fg_plan_stats stats = plan_views_with((fg_options){.budget = textures * TEXTURE_BYTES});
        assert_true(stats.transient_bytes <= textures * TEXTURE_BYTES);
        assert_true(stats.barrier_batches < batches);
        batches = stats.barrier_batches;
    }
}

TEST(a_budget_that_cannot_be_met_says_what_is_in_the_way)
{
    OPTIONS(.budget = TEXTURE_BYTES);
    begin();
    fg_resource raw = texture("raw-image"), blurred = texture("blurred-image");
    compute("trace", NOTHING, raw);
    fg_keep(compute("soften", raw, blurred));
    assert_fails(FG_ERROR_BUDGET, "raw-image", "blurred-image", "budget");
}

TEST(a_shuffle_is_decided_by_its_seed)
{
    plan_views_with((fg_options){.shuffle = 1});
    uint64_t first = plan_digest();
    plan_views_with((fg_options){.shuffle = 2});
    assert_int_not_equal(plan_digest(), first);
    use_device((fg_null_desc){0});
    plan_views_with((fg_options){.shuffle = 1});
    assert_int_equal(plan_digest(), first);
}

TEST(no_reordering_and_no_aliasing)
{
    fg_plan_stats stats =
        plan_views_with((fg_options){FG_SPEED, FG_NO_REORDERING | FG_NO_ALIASING});
    assert_int_equal(stats.transient_bytes, stats.unaliased_bytes);
    for (uint32_t i = 0; i < stats.passes; i++)
        assert_int_equal(plan()->order[i], i);
}

TEST(no_culling_spares_the_passes_below_switches_from)
{
    OPTIONS(.switches = FG_NO_CULLING, .switches_from = 1);
    begin();
    compute("spared", NOTHING, buffer("a"));
    compute("switched", NOTHING, buffer("b"));
    assert_true(is_culled("spared"));
    assert_int_equal(planned("switched")->kept, FG_KEPT_BY_SWITCH);
}

TEST(no_merging_and_no_dropped_stores)
{
    use_device((fg_null_desc){.caps.memoryless = true});
    OPTIONS(.switches = FG_NO_MERGING | FG_NO_DROPPED_STORES);
    begin();
    fg_resource depth = depth_texture("depth");
    draw("one", NOTHING, depth, FG_CLEAR);
    fg_keep(draw("two", NOTHING, depth, FG_KEEP));
    submit();
    assert_recorded("[ one ] [ two ]");
    assert_ops("two", FG_DEPTH_SLOT, LOAD, STORE);
    assert_false(placed(depth)->memoryless);
}

TEST(no_tight_barriers_puts_a_full_barrier_after_each_pass)
{
    OPTIONS(.switches = FG_NO_TIGHT_BARRIERS | FG_NO_REORDERING);
    begin();
    add_pass("one", FG_COMPUTE);
    add_pass("two", FG_COMPUTE);
    fg_barrier all = barrier(NOTHING, "one", "two");
    assert_bits(all.src_stages & all.dst_stages, FG_EVERY_STAGE);
    assert_bits(all.src_access & all.dst_access, FG_EVERY_WRITE);
}

TEST(no_cache_compiles_each_frame)
{
    OPTIONS(.switches = FG_NO_CACHE);
    plan_views();
    plan_views();
    assert_int_equal(fg_get_stats(graph).compiles, 2);
}

TEST(poison_overwrites_what_is_discarded)
{
    OPTIONS(.poison = true);
    begin();
    fg_keep(compute("partial", NOTHING, buffer("data")));
    submit();
    assert_non_null(strstr(take_events("~"), "~ partial"));
    assert_int_not_equal(seen.last_transfer.value.uints[0], 0);
}

static fg_options options_under(const char *debug)
{
    setenv("FRAMEGRAPH_DEBUG", debug, 1);
    use_device((fg_null_desc){0});
    return fg_get_options(graph);
}

TEST(framegraph_debug_has_a_word_for_each_switch)
{
    const char *const words[] = {"no-culling",  "no-reordering",     "no-merging",
                                 "no-aliasing", "no-dropped-stores", "no-tight-barriers",
                                 "no-async",    "no-parallel",       "no-cache"};
    for (size_t bit = 0; bit < COUNT(words); bit++)
        assert_int_equal(options_under(words[bit]).switches, 1U << bit);
    assert_int_equal(options_under("plain").switches, FG_PLAIN_RUN);
    assert_int_equal(options_under("").switches, 0);
}

TEST(framegraph_debug_is_read_once_and_applies_on_top_of_the_options)
{
    options_under("poison,no-merging,timing,shuffle=42,from=7");
    unsetenv("FRAMEGRAPH_DEBUG");
    OPTIONS(FG_SPEED, FG_NO_CULLING);
    fg_options options = fg_get_options(graph);
    assert_true(options.poison && options.timing && options.schedule == FG_SPEED);
    assert_true(options.shuffle == 42 && options.switches_from == 7);
    assert_int_equal(options.switches, FG_NO_CULLING | FG_NO_MERGING);
    fg_set_options(graph, NULL);
    assert_int_equal(fg_get_options(graph).switches, FG_NO_MERGING);
}

TEST(a_misspelt_framegraph_debug_is_an_error_that_lists_the_words)
{
    const char *const mistakes[] = {"no-aliassing", "shuffle=x", "shuffle=99999999999", "from="};
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        setenv("FRAMEGRAPH_DEBUG", mistakes[i], 1);
        fg_error error = {0};
        assert_null(fg_create_graph(fg_graph_device(graph), &error));
        assert_int_equal(error.code, FG_ERROR_ARGUMENT);
        assert_true(strstr(error.message, mistakes[i]) && strstr(error.message, "no-culling"));
    }
}

TEST(timings_arrive_without_a_wait_for_each_logical_pass_merged_or_not)
{
    use_device((fg_null_desc){.latency = 2});
    OPTIONS(.timing = true);
    for (uint64_t frame = 1; frame <= 5; frame++) {
        begin();
        compute("culled", NOTHING, buffer("unused"));
        RENDERS(add_pass(frame == 3 ? "third" : "world", FG_RENDER), .tag = frame);
        present("hud", NOTHING);
        submit();
        assert_recorded(frame == 3 ? "[ third hud ]" : "[ world hud ]");
        assert_int_equal(fg_poll(graph), FG_OK);
        assert_int_equal(fg_get_timings(graph).frame, frame > 2 ? frame - 2 : 0);
    }
    fg_timings timings = fg_get_timings(graph);
    assert_int_equal(timings.count, 2);
    assert_string_equal(timings.passes[0].name, "third");
    assert_true(timings.passes[0].tag == 3 && timings.passes[0].pass == 1);
    assert_string_equal(timings.passes[1].name, "hud");
    assert_true(timings.passes[1].cpu_ms >= 0 && timings.passes[1].gpu_ms >= 0);
}

TEST(nothing_is_timed_by_default)
{
    plan_views();
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_int_equal(fg_get_timings(graph).count, 0);
}

static fg_result add_overlay(fg_graph *observed, fg_error *error, void *user)
{
    (void)error, (void)user;
    assert_null(fg_get_plan(observed));
    present("overlay", NOTHING);
    return FG_OK;
}

static fg_result refuse_once(fg_graph *observed, fg_error *error, void *refused)
{
    assert_non_null(fg_get_plan(observed));
    if (++*(int *)refused > 1)
        return FG_OK;
    *error = (fg_error){FG_ERROR_CHECK, "not like this"};
    return error->code;
}

static void note_detached(void *user)
{
    (void)user;
    note("detached");
}

TEST(an_observer_may_add_to_a_frame_and_may_refuse_it)
{
    fg_set_observer(graph, &(fg_observer){.declared = add_overlay, .detach = note_detached});
    begin();
    submit();
    int refused = 0;
    fg_set_observer(graph, &(fg_observer){.built = refuse_once, .user = &refused});
    assert_ran("overlay detached");
    begin();
    assert_fails(FG_ERROR_CHECK, "not like this");
}
