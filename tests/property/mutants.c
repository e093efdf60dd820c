/* Faults planted at random in random plans. Some change nothing, as when another barrier covers
   the same hazard, so each kind has a share that the checker must reach. */
#include "property/forgery.h"
#include "support/random_graph.h"
#include "support/test.h"

#include <stdio.h>

enum {
    GRAPHS = 1000
};

/* Each plants a fault at the item that `pick` chooses, or returns false if that does not suit. */
typedef bool mutation(forgery *copy, uint32_t pick);

static fg_barrier *pick_barrier(forgery *copy, uint32_t pick)
{
    return copy->plan.barrier_count ? &copy->barriers[pick % copy->plan.barrier_count] : NULL;
}

static bool drop_a_barrier(forgery *copy, uint32_t pick)
{
    if (pick_barrier(copy, pick))
        drop_barrier(copy, pick_barrier(copy, pick));
    return copy->plan.barrier_count;
}

static bool flush_nothing(forgery *copy, uint32_t pick)
{
    fg_barrier *barrier = pick_barrier(copy, pick);
    if (!barrier || !barrier->src_access || barrier->after == FG_NONE || barrier->aliasing)
        return false;
    barrier->src_access = 0;
    return true;
}

static bool show_nothing(forgery *copy, uint32_t pick)
{
    fg_barrier *barrier = pick_barrier(copy, pick);
    if (!barrier || !barrier->dst_access || barrier->old_layout == barrier->new_layout)
        return false;
    barrier->dst_access = 0;
    return true;
}

static bool keep_the_layout(forgery *copy, uint32_t pick)
{
    fg_barrier *barrier = pick_barrier(copy, pick);
    if (!barrier || barrier->old_layout == barrier->new_layout)
        return false;
    barrier->new_layout = barrier->old_layout;
    return true;
}

static bool skip_a_store(forgery *copy, uint32_t pick)
{
    fg_attachment *attachment = &copy->attachments[pick % (copy->plan.attachment_count + 1)];
    if (attachment == copy->attachments + copy->plan.attachment_count ||
        attachment->store != FG_STORE_OP_STORE)
        return false;
    attachment->store = FG_STORE_OP_DONT_CARE;
    return true;
}

static bool skip_a_fill(forgery *copy, uint32_t pick)
{
    if (!copy->plan.step_count || copy->steps[pick % copy->plan.step_count].fill == FG_NONE)
        return false;
    copy->steps[pick % copy->plan.step_count].fill = FG_NONE;
    return true;
}

static bool drop_a_wait(forgery *copy, uint32_t pick)
{
    uint32_t *wait =
        &copy->batches[pick / FG_QUEUE_COUNT % copy->plan.batch_count].waits[pick % FG_QUEUE_COUNT];
    bool waits = *wait != FG_NONE;
    *wait = FG_NONE;
    return waits;
}

static bool overlap_the_living(forgery *copy, uint32_t pick)
{
    uint32_t count = fg_get_declaration(copy->graph).resource_count;
    fg_planned_resource *moved = &copy->resources[pick % count];
    for (const fg_planned_resource *it = copy->resources; it < copy->resources + count; it++)
        if (it != moved && it->heap != FG_NONE && it->heap == moved->heap &&
            it->size >= moved->size && it->first_step <= moved->last_step &&
            moved->first_step <= it->last_step) {
            moved->offset = it->offset;
            return true;
        }
    return false;
}

static bool cull_a_pass(forgery *copy, uint32_t pick)
{
    if (copy->plan.stats.passes)
        cull_pass(copy, copy->order[pick % copy->plan.stats.passes]);
    return fg_get_plan(copy->graph)->stats.passes;
}

static struct kind {
    const char *name;
    mutation *plant;
    uint32_t least_percent, planted, caught;
} kinds[] = {
    {"drop a barrier", drop_a_barrier, .least_percent = 85},
    {"make no write available", flush_nothing, .least_percent = 80},
    {"make nothing visible", show_nothing, .least_percent = 95},
    {"keep the old layout", keep_the_layout, .least_percent = 100},
    {"skip a store", skip_a_store, .least_percent = 95},
    {"skip a fill", skip_a_fill, .least_percent = 95},
    {"drop a wait", drop_a_wait, .least_percent = 90},
    {"overlap two live resources", overlap_the_living, .least_percent = 100},
    {"cull a pass", cull_a_pass, .least_percent = 100},
};

static void plant_each_kind(fg_graph *graph, uint64_t seed)
{
    static forgery copy;
    for (struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        bool planted = false;
        for (int tries = 0; tries < 8 && !planted; tries++) {
            forge(&copy, graph);
            planted = kind->plant(&copy, random_below(&seed, UINT32_MAX));
        }
        kind->planted += planted;
        kind->caught += planted && fg_check_plan(graph, &copy.plan, NULL) == FG_ERROR_CHECK;
    }
}

static void planted_faults_are_caught(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        random_graph graph;
        random_generate(&graph, seed, RANDOM_GPU | RANDOM_STATES);
        graph.device.caps.compute_queue = graph.device.caps.transfer_queue = seed % 2;
        fg_device *device = fg_create_null_device(&graph.device);
        random_scene scene = {.graph = fg_create_graph(device, NULL)};
        fg_enable_plan_checks(scene.graph);
        random_declare(&scene, &graph);
        assert_int_equal(fg_build(scene.graph), FG_OK);
        plant_each_kind(scene.graph, seed);
        fg_destroy_graph(scene.graph);
        fg_destroy_device(device);
    }
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        printf("%s: caught %u of %u\n", kind->name, kind->caught, kind->planted);
        assert_true(kind->planted >= GRAPHS / 10);
        assert_true(kind->caught * 100 >= kind->planted * kind->least_percent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(planted_faults_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
