/* Compute and transfer queues beside the graphics queue. */
#include "fixture/fixture.h"

static void use_queues(void)
{
    use_device((fg_null_desc){.caps = {.compute_queue = true, .transfer_queue = true}});
}

/* "occlusion" can run beside "shadows", between "prepass" and "light". Returns what it writes. */
static fg_resource declare_overlap(void)
{
    begin();
    fg_resource depth = depth_texture("depth"), shadow = depth_texture("shadow");
    fg_resource occlusion = texture("occlusion");
    draw("prepass", NOTHING, depth, FG_CLEAR);
    fg_async(compute("occlusion", depth, occlusion));
    draw("shadows", NOTHING, shadow, FG_CLEAR);
    fg_reads(present("light", shadow), occlusion, FG_SAMPLED);
    submit();
    return occlusion;
}

TEST(async_is_a_permission_that_one_queue_or_a_switch_ignores)
{
    declare_overlap();
    assert_int_equal(plan()->batch_count, 1);
    use_queues();
    OPTIONS(.switches = FG_NO_ASYNC);
    declare_overlap();
    assert_int_equal(plan()->batch_count, 1);
}

TEST(a_resource_that_crosses_queues_is_shared_and_waited_for)
{
    use_queues();
    IN_EVERY_ORDER {
        fg_resource occlusion = declare_overlap();
        assert_int_equal(planned("occlusion")->queue, FG_COMPUTE_QUEUE);
        assert_true(waits_for("occlusion", "prepass") && waits_for("light", "occlusion"));
        assert_int_equal(placed(occlusion)->queues, 1 << FG_GRAPHICS_QUEUE | 1 << FG_COMPUTE_QUEUE);
        assert_int_equal(plan()->batches[0].queue, FG_GRAPHICS_QUEUE);
        assert_int_equal(plan()->batches[plan()->batch_count - 1].queue, FG_GRAPHICS_QUEUE);
    }
}

TEST(independent_work_overlaps_an_async_pass)
{
    use_queues();
    declare_overlap();
    assert_false(waits_for("shadows", "occlusion"));
    assert_false(waits_for("occlusion", "shadows"));
}

TEST(the_compute_queue_waits_for_an_upload)
{
    use_queues();
    for (int async_upload = 0; async_upload < 2; async_upload++) {
        begin();
        fg_resource particles = buffer("particles");
        fg_pass upload = add_pass("upload", FG_TRANSFER);
        WRITES(upload, particles, FG_COPY, FG_DISCARD);
        if (async_upload)
            fg_async(upload);
        fg_async(compute("simulate", particles, output_buffer("result")));
        submit();
        assert_int_equal(planned("upload")->queue,
                         async_upload ? FG_TRANSFER_QUEUE : FG_GRAPHICS_QUEUE);
        assert_int_equal(planned("simulate")->queue, FG_COMPUTE_QUEUE);
        assert_true(waits_for("simulate", "upload"));
    }
}

TEST(depends_on_holds_across_queues)
{
    use_queues();
    begin();
    fg_pass hidden = add_pass("hidden", FG_COMPUTE);
    fg_async(hidden);
    fg_depends_on(hidden, add_pass("first", FG_COMPUTE));
    fg_depends_on(present("last", NOTHING), hidden);
    assert_int_equal(planned("hidden")->queue, FG_COMPUTE_QUEUE);
    assert_true(waits_for("hidden", "first") && waits_for("last", "hidden"));
}

TEST(hooks_and_imports_that_are_not_shared_keep_a_pass_on_the_graphics_queue)
{
    use_queues();
    begin();
    fg_import_desc exclusive = {.resource.size = 4, .native.handle = 2};
    fg_async(compute("exclusive", NOTHING, fg_import(graph, "exclusive", &exclusive)));
    fg_pass hooked = add_pass("hooked", FG_COMPUTE);
    fg_on_after(hooked, note_pass, NULL);
    fg_async(hooked);
    assert_int_equal(planned("exclusive")->queue, FG_GRAPHICS_QUEUE);
    assert_int_equal(planned("hooked")->queue, FG_GRAPHICS_QUEUE);
}

TEST(transients_on_two_queues_share_memory_only_behind_a_wait)
{
    use_queues();
    IN_EVERY_ORDER {
        begin();
        fg_resource aside = texture("aside"), main_line = texture("main-line");
        fg_async(compute("write-aside", NOTHING, aside));
        fg_async(compute("read-aside", aside, NOTHING));
        compute("write-main", NOTHING, main_line);
        compute("read-main", main_line, NOTHING);
        assert_true(!share_memory(aside, main_line) || waits_for("write-main", "read-aside") ||
                    waits_for("write-aside", "read-main"));
    }
}

TEST(the_barriers_of_a_compute_queue_name_no_graphics_stage)
{
    use_queues();
    declare_overlap();
    const uint32_t graphics = FG_VERTEX_STAGE | FG_FRAGMENT_STAGE | FG_VERTEX_INPUT_STAGE |
                              FG_DEPTH_STAGE | FG_COLOR_STAGE;
    const fg_step *step = step_of("occlusion");
    assert_true(step->barrier_count > 0);
    for (uint32_t i = 0; i < step->barrier_count; i++) {
        const fg_barrier *one = &plan()->barriers[step->first_barrier + i];
        assert_int_equal((one->src_stages | one->dst_stages) & graphics, 0);
    }
}

TEST(a_first_barrier_waits_for_its_own_queues_write_in_the_frame_before)
{
    use_queues();
    begin();
    fg_pass pass = compute("alone", NOTHING, texture("scratch"));
    fg_async(pass);
    fg_keep(pass);
    const fg_barrier *first = &plan()->barriers[step_of("alone")->first_barrier];
    assert_int_equal(planned("alone")->queue, FG_COMPUTE_QUEUE);
    assert_int_equal(first->src_access, FG_STORAGE_WRITE | FG_COPY_WRITE);
}

static fg_plan_stats plan_handovers(fg_options options)
{
    fg_set_options(graph, &options);
    begin();
    for (uint32_t i = 0; i < 100; i++) {
        fg_resource handed = texture("handed");
        fg_async(compute("make", NOTHING, handed));
        compute("take", handed, NOTHING);
    }
    assert_int_equal(planned("make")->queue, FG_COMPUTE_QUEUE);
    return plan()->stats;
}

TEST(a_queue_that_could_run_far_ahead_is_held_within_the_memory_limit)
{
    use_queues();
    assert_true(plan_handovers((fg_options){FG_BALANCED}).transient_bytes <= 2ULL * TEXTURE_BYTES);
    assert_int_equal(plan_handovers((fg_options){FG_MEMORY}).transient_bytes, TEXTURE_BYTES);
    fg_options budget = {.budget = 8ULL * TEXTURE_BYTES};
    assert_true(plan_handovers(budget).transient_bytes <= budget.budget);
}

TEST(passes_that_wait_for_another_queue_share_their_barriers)
{
    use_queues();
    /* One to make, one to take, and one to leave the back buffer ready. */
    assert_int_equal(plan_handovers((fg_options){FG_SPEED}).barrier_batches, 3);
}

TEST(a_chain_on_another_queue_reuses_its_memory)
{
    use_queues();
    begin();
    fg_resource link = NOTHING;
    for (uint32_t i = 0; i < 100; i++) {
        fg_resource next = texture("link");
        fg_async(compute("filter", link, next));
        link = next;
    }
    present("present", link);
    assert_true(plan()->stats.transient_bytes <= 4ULL * TEXTURE_BYTES);
}
