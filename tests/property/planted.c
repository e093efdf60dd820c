/* Each kind of fault, planted in the plan of one frame, is caught and named. */
#include "property/forgery.h"
#include "support/test.h"

#include <framegraph/null.h>

#include <string.h>

enum {
    UPLOAD,
    SIMULATE,
    SCENE,
    DECALS,
    BLUR,
    SHARPEN,
    ACCUMULATE,
    PROBE,
    TONEMAP,
    PASS_COUNT
};

static forgery copy;
static fg_device *device;
static int allocations_left; /* negative: no limit */

static void *allocate(size_t size, void *user)
{
    (void)user;
    return allocations_left-- ? malloc(size) : NULL;
}

static void release(void *memory, void *user)
{
    (void)user;
    free(memory);
}

static void nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

static void overwrites(fg_pass pass, fg_resource resource, fg_usage usage, fg_load load)
{
    fg_writes_with(pass, &(fg_use){resource, usage, .load = load});
}

static void declare(fg_graph *graph, fg_resource history)
{
    static const char *const names[] = {"upload",  "simulate",   "scene", "decals", "blur",
                                        "sharpen", "accumulate", "probe", "tonemap"};
    static const fg_pass_kind kinds[] = {FG_TRANSFER, FG_COMPUTE, FG_RENDER,  FG_RENDER, FG_COMPUTE,
                                         FG_COMPUTE,  FG_COMPUTE, FG_COMPUTE, FG_RENDER};
    fg_begin(graph, &(fg_import_desc){{FG_RGBA8_UNORM, .width = 256, .height = 256},
                                      .native.handle = 1,
                                      .first = FG_STATE_UNDEFINED,
                                      .last = FG_STATE_PRESENT});
    const fg_resource_desc color = {.format = FG_RGBA16_FLOAT}, buffer = {.size = 256};
    fg_resource particles = fg_create_transient(graph, "particles", &buffer);
    fg_resource counts = fg_create_transient(graph, "counts", &buffer);
    fg_resource depth =
        fg_create_transient(graph, "depth", &(fg_resource_desc){.format = FG_DEPTH32_FLOAT});
    fg_resource hdr = fg_create_transient(graph, "hdr", &color);
    fg_resource soft = fg_create_transient(graph, "soft", &color);
    fg_resource sharp = fg_create_transient(graph, "sharp", &color);
    fg_pass pass[PASS_COUNT];
    for (size_t i = 0; i < PASS_COUNT; i++)
        pass[i] = fg_execute(fg_add_pass(graph, names[i], kinds[i]), nothing, NULL);

    overwrites(pass[UPLOAD], particles, FG_COPY, FG_DISCARD);
    fg_writes(pass[SIMULATE], particles, FG_STORAGE);
    fg_async(pass[SIMULATE]);
    fg_reads(pass[SCENE], particles, FG_VERTEX);
    fg_renders(pass[SCENE], &(fg_render_desc){.colors = {{hdr, .load = FG_CLEAR}},
                                              .depth = {depth, .load = FG_CLEAR}});
    fg_renders(pass[DECALS],
               &(fg_render_desc){.colors = {{.resource = hdr}}, .depth = {.resource = depth}});
    fg_reads(pass[BLUR], hdr, FG_SAMPLED);
    overwrites(pass[BLUR], soft, FG_STORAGE, FG_DISCARD);
    overwrites(pass[BLUR], counts, FG_STORAGE, FG_CLEAR);
    fg_reads(pass[SHARPEN], soft, FG_SAMPLED);
    fg_reads(pass[SHARPEN], counts, FG_INDIRECT);
    overwrites(pass[SHARPEN], sharp, FG_STORAGE, FG_DISCARD);
    fg_reads(pass[ACCUMULATE], sharp, FG_SAMPLED);
    fg_reads(pass[ACCUMULATE], fg_previous(graph, history), FG_SAMPLED);
    fg_writes(pass[ACCUMULATE], history, FG_STORAGE);
    fg_reads(pass[TONEMAP], history, FG_SAMPLED);
    fg_depends_on(pass[TONEMAP], pass[PROBE]);
}

static int set_up(void **state)
{
    (void)state;
    allocations_left = -1;
    device =
        fg_create_null_device(&(fg_null_desc){.caps = {.compute_queue = true, .granularity = 1024},
                                              .allocator = {allocate, release, NULL}});
    fg_graph *graph = fg_create_graph(device, NULL);
    fg_set_options(graph, &(fg_options){.schedule = FG_DECLARED});
    declare(graph,
            fg_create_history(graph, "history", &(fg_resource_desc){.format = FG_RGBA16_FLOAT}));
    assert_int_equal(fg_build(graph), FG_OK);
    forge(&copy, graph);
    assert_int_equal(fg_check_plan(graph, &copy.plan, NULL), FG_OK);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fg_destroy_graph(copy.graph);
    fg_destroy_device(device);
    return 0;
}

/* The forgery is refused with a message that has these words. It is then made good again. */
#define CAUGHT(...) caught((const char *[]){__VA_ARGS__, NULL})

static void caught(const char *const *words)
{
    fg_error error = {0};
    assert_int_equal(fg_check_plan(copy.graph, &copy.plan, &error), FG_ERROR_CHECK);
    for (; *words; words++)
        if (!strstr(error.message, *words))
            fail_msg("\"%s\" is not in: %s", *words, error.message);
    forge(&copy, copy.graph);
}

static uint32_t index_of(const char *name)
{
    uint32_t count = fg_get_declaration(copy.graph).resource_count;
    for (uint32_t i = 0; name && i < count; i++)
        if (!strcmp(fg_resource_at(copy.graph, i).name, name))
            return i;
    assert_null(name);
    return FG_NONE;
}

static fg_planned_resource *resource(const char *name)
{
    return &copy.resources[index_of(name)];
}

static fg_step *step_of(uint32_t pass)
{
    return &copy.steps[copy.passes[pass].step];
}

static fg_attachment *color_of(uint32_t pass)
{
    return &copy.attachments[step_of(pass)->first_attachment];
}

/* The resource's last barrier up to that step. NULL names a barrier on all memory. */
static fg_barrier *barrier_up_to(const fg_step *step, const char *name)
{
    for (uint32_t i = (uint32_t)(step - copy.steps) + 1; i-- > 0;)
        for (uint32_t k = 0; k < copy.steps[i].barrier_count; k++)
            if (copy.barriers[copy.steps[i].first_barrier + k].resource == index_of(name))
                return &copy.barriers[copy.steps[i].first_barrier + k];
    fail();
    return NULL;
}

static fg_barrier *barrier(uint32_t pass, const char *name)
{
    return barrier_up_to(step_of(pass), name);
}

static void a_dropped_barrier(void **state)
{
    (void)state;
    drop_barrier(&copy, barrier(SHARPEN, "counts"));
    CAUGHT("'sharpen' uses 'counts'", "no barrier", "write of pass 'blur'");
    drop_barrier(&copy, barrier(BLUR, "hdr"));
    CAUGHT("'blur'", "'hdr'", "attachment layout");
    drop_barrier(&copy, barrier(TONEMAP, NULL));
    CAUGHT("'tonemap' depends on pass 'probe'");
}

static void a_narrowed_stage(void **state)
{
    (void)state;
    barrier(BLUR, "hdr")->src_stages = FG_FRAGMENT_STAGE;
    barrier(BLUR, "hdr")->src_access = FG_EVERY_WRITE;
    CAUGHT("'blur' uses 'hdr'", "write of pass 'scene'");
    barrier(TONEMAP, "history")->dst_stages = FG_FRAGMENT_STAGE;
    drop_barrier(&copy, barrier(TONEMAP, NULL));
    CAUGHT("'tonemap' uses 'history'", "layout change");
}

static void a_narrowed_access(void **state)
{
    (void)state;
    barrier(BLUR, "hdr")->src_access = 0;
    CAUGHT("'blur' uses 'hdr'", "write of pass 'scene'");
    barrier(BLUR, "hdr")->dst_access = FG_STORAGE_READ;
    CAUGHT("'blur' uses 'hdr'", "layout change");
    barrier(BLUR, "hdr")->dst_access |= FG_COLOR_READ;
    CAUGHT("'hdr'", "its stages cannot make");
}

static void a_wrong_layout(void **state)
{
    (void)state;
    barrier(BLUR, "hdr")->new_layout = FG_LAYOUT_COPY_SOURCE;
    CAUGHT("'blur'", "'hdr'", "copy-source layout");
    barrier(BLUR, "hdr")->old_layout = FG_LAYOUT_GENERAL;
    CAUGHT("'hdr'", "its barrier expects another");
    barrier(BLUR, "hdr")->old_layout = FG_LAYOUT_UNDEFINED;
    CAUGHT("'blur' needs the output of pass 'decals' in 'hdr'", "undefined layout");
    barrier(SCENE, "hdr")->new_layout = FG_LAYOUT_READ_ONLY;
    copy.uses[color_of(SCENE)->use].layout = FG_LAYOUT_READ_ONLY;
    CAUGHT("'scene'", "'hdr'", "does not allow");
    drop_barrier(&copy, barrier_up_to(&copy.steps[copy.plan.step_count - 1], "back buffer"));
    CAUGHT("leaves 'back buffer'", "last state");
}

static void a_wrong_load_or_store(void **state)
{
    (void)state;
    color_of(SCENE)->store = FG_STORE_OP_DONT_CARE;
    CAUGHT("'blur' needs the output of pass 'decals' in 'hdr'", "not stored");
    color_of(TONEMAP)->store = FG_STORE_OP_NONE;
    CAUGHT("'tonemap' in 'back buffer'", "not stored");
    color_of(SCENE)->load = FG_LOAD_OP_DONT_CARE;
    CAUGHT("'scene' needs its clear value in 'hdr'");
    color_of(TONEMAP)->load = FG_LOAD_OP_LOAD;
    CAUGHT("'tonemap' needs zeros in 'back buffer'");
}

static void a_skipped_fill(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < copy.plan.step_count; i++)
        copy.steps[i].fill = FG_NONE;
    CAUGHT("'blur' needs its clear value in 'counts'");
}

static void memory_shared_too_soon(void **state)
{
    (void)state;
    resource("soft")->offset = resource("hdr")->offset;
    CAUGHT("'soft'", "'hdr'", "memory");
    assert_int_equal(resource("sharp")->offset, resource("hdr")->offset);
    fg_barrier *taking = barrier(SHARPEN, "sharp");
    taking->src_stages = taking->src_access = 0;
    CAUGHT("'sharpen' uses 'sharp'", "in the same memory");
}

static void a_wrong_place(void **state)
{
    (void)state;
    resource("counts")->offset = copy.heaps[resource("counts")->heap].size;
    CAUGHT("'counts'", "past the end");
    resource("hdr")->offset += 4;
    CAUGHT("'hdr'", "not aligned");
    resource("hdr")->size /= 2;
    CAUGHT("'hdr'", "less memory");
    resource("hdr")->access &= (uint16_t)~FG_SAMPLED_READ;
    CAUGHT("'blur' uses 'hdr'", "usage flags");

    /* Side by side, past all the rest, on one page. */
    fg_heap *heap = &copy.heaps[resource("counts")->heap];
    uint64_t page = (heap->size + 1023) / 1024 * 1024;
    resource("counts")->offset = page;
    resource("soft")->offset = page + 256;
    copy.plan.stats.transient_bytes += page + 256 + resource("soft")->size - heap->size;
    heap->size = page + 256 + resource("soft")->size;
    CAUGHT("'counts'", "'soft'", "memory");
}

static void a_hazard_across_frames(void **state)
{
    (void)state;
    /* With two queues, the semaphores between them would order the frames. */
    fg_set_options(copy.graph, &(fg_options){.schedule = FG_DECLARED, .switches = FG_NO_ASYNC});
    declare(copy.graph, fg_resource_at(copy.graph, index_of("history")).handle);
    assert_int_equal(fg_build(copy.graph), FG_OK);
    forge(&copy, copy.graph);
    fg_barrier *first = barrier(TONEMAP, "back buffer");
    first->src_stages = first->src_access = 0;
    CAUGHT("'tonemap' uses 'back buffer'", "in the frame before");
    resource("history")->layout = FG_LAYOUT_COPY_SOURCE;
    CAUGHT("'history", "layout");
}

static void a_fault_between_queues(void **state)
{
    (void)state;
    assert_int_equal(step_of(SIMULATE)->queue, FG_COMPUTE_QUEUE);
    copy.batches[step_of(SCENE)->batch].waits[FG_COMPUTE_QUEUE] = FG_NONE;
    CAUGHT("'scene' uses 'particles'", "no wait", "pass 'simulate'");
    copy.batches[step_of(SIMULATE)->batch].waits[FG_GRAPHICS_QUEUE] = FG_NONE;
    CAUGHT("does not wait");
    resource("particles")->queues = 1 << FG_GRAPHICS_QUEUE;
    CAUGHT("'simulate' uses 'particles'", "does not share");
    step_of(SIMULATE)->first_barrier = (uint32_t)(barrier(BLUR, "hdr") - copy.barriers);
    step_of(SIMULATE)->barrier_count = 1;
    CAUGHT("'hdr'", "a stage that its queue lacks");
}

static void swap_passes(uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < PASS_COUNT; i++)
        copy.order[i] = copy.order[i] == a ? b : copy.order[i] == b ? a : copy.order[i];
    uint32_t step = copy.passes[a].step;
    copy.passes[a].step = copy.passes[b].step;
    copy.passes[b].step = step;
}

static void swapped_passes(void **state)
{
    (void)state;
    swap_passes(BLUR, SHARPEN);
    CAUGHT("'sharpen' runs before pass 'blur'");
    swap_passes(SCENE, DECALS);
    CAUGHT("'decals' runs before pass 'scene'");
}

static void a_wrong_merge(void **state)
{
    (void)state;
    assert_ptr_equal(step_of(SCENE), step_of(DECALS));
    step_of(SCENE)->attachment_count--;
    CAUGHT("'scene' uses 'depth'", "physical pass");
    step_of(SCENE)->pass_count++;
    step_of(BLUR)->pass_count--;
    copy.passes[BLUR].step = copy.passes[SCENE].step;
    CAUGHT("'blur' is in a step of another kind");
}

static void a_culled_pass(void **state)
{
    (void)state;
    cull_pass(&copy, BLUR);
    CAUGHT("'blur' is culled, but pass 'sharpen' needs");
    cull_pass(&copy, ACCUMULATE);
    CAUGHT("'accumulate' is culled, and must run");
}

static void a_malformed_plan(void **state)
{
    (void)state;
    copy.barriers[0].resource = 1000;
    CAUGHT("barrier 0 is malformed");
    copy.steps[0].barrier_count = UINT32_MAX;
    CAUGHT("step 0 is malformed");
    copy.order[1] = copy.order[0];
    CAUGHT("'upload' is not in the one step");
}

static void no_memory_is_no_verdict(void **state)
{
    (void)state;
    fg_result result = FG_ERROR_HOST_MEMORY;
    int allowed = 0;
    while (result == FG_ERROR_HOST_MEMORY) {
        allocations_left = allowed++;
        result = fg_check_plan(copy.graph, NULL, NULL);
        assert_int_equal(result == FG_OK, allocations_left >= 0);
    }
    allocations_left = -1;
    assert_int_equal(result, FG_OK);
    assert_true(allowed > 1);
}

static void one_call_checks_each_build(void **state)
{
    (void)state;
    fg_graph *graph = copy.graph;
    fg_resource history = fg_resource_at(graph, index_of("history")).handle;
    fg_enable_plan_checks(graph);
    declare(graph, history);
    assert_int_equal(fg_check_plan(graph, NULL, NULL), FG_ERROR_CALL_ORDER);
    assert_int_equal(fg_build(graph), FG_OK);

    /* A fault in the cached plan fails the next build that finds it there. */
    ((fg_attachment *)fg_get_plan(graph)->attachments)[0].store = FG_STORE_OP_DONT_CARE;
    declare(graph, history);
    assert_int_equal(fg_build(graph), FG_ERROR_CHECK);
    assert_non_null(strstr(fg_last_error(graph)->message, "'hdr'"));
}

static void a_read_of_a_colour_target_takes_no_slot(void **state)
{
    (void)state;
    fg_graph *graph = copy.graph;
    fg_resource first = fg_begin(graph, &(fg_import_desc){{FG_RGBA8_UNORM, .width = 8, .height = 8},
                                                          .native.handle = 1,
                                                          .first = FG_STATE_UNDEFINED});
    fg_resource second =
        fg_create_transient(graph, "second", &(fg_resource_desc){.format = FG_R8_UNORM});
    fg_pass blend = fg_execute(fg_add_pass(graph, "blend", FG_RENDER), nothing, NULL);
    fg_reads(blend, second, FG_COLOR);
    fg_writes(blend, first, FG_COLOR);
    fg_writes(blend, second, FG_COLOR);
    assert_int_equal(fg_build(graph), FG_OK);
    const fg_plan *plan = fg_get_plan(graph);
    assert_int_equal(plan->uses[plan->attachments[1].use].resource, index_of("second"));
    assert_int_equal(fg_check_plan(graph, NULL, NULL), FG_OK);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_dropped_barrier),
                                       TEST(a_narrowed_stage),
                                       TEST(a_narrowed_access),
                                       TEST(a_wrong_layout),
                                       TEST(a_wrong_load_or_store),
                                       TEST(a_skipped_fill),
                                       TEST(memory_shared_too_soon),
                                       TEST(a_wrong_place),
                                       TEST(a_hazard_across_frames),
                                       TEST(a_fault_between_queues),
                                       TEST(swapped_passes),
                                       TEST(a_wrong_merge),
                                       TEST(a_culled_pass),
                                       TEST(a_malformed_plan),
                                       TEST(no_memory_is_no_verdict),
                                       TEST(one_call_checks_each_build),
                                       TEST(a_read_of_a_colour_target_takes_no_slot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
