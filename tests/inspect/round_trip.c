/* Random frames, with every feature and on awkward devices: a saved one plans as the live one did,
   and every decision in it has a reason. */
#include "fixture.h"

#include "support/random_graph.h"

enum {
    SEEDS = 500
};

static uint64_t mix(uint64_t sum, uint64_t value)
{
    sum = (sum ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 29;
}

/* Resources are renumbered by a file, but keep their names. */
static uint64_t hash_name(fg_graph *graph, uint32_t resource)
{
    uint64_t sum = 1;
    for (const char *c = resource == FG_NONE ? "" : fg_resource_at(graph, resource).name; *c; c++)
        sum = mix(sum, (uint8_t)*c);
    return sum;
}

static uint64_t hash_part(fg_graph *graph, uint32_t resource, fg_range range)
{
    uint64_t bits;
    memcpy(&bits, &range, sizeof bits);
    return mix(hash_name(graph, resource), bits);
}

/* A step's barriers are in no order, so their hashes are added up. */
static uint64_t hash_barriers(fg_graph *graph, const fg_plan *plan, const fg_step *step)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < step->barrier_count; i++) {
        const fg_barrier *b = &plan->barriers[step->first_barrier + i];
        const uint64_t fields[] = {b->src_stages, b->src_access, b->dst_stages,
                                   b->dst_access, b->old_layout, b->new_layout};
        uint64_t sum = hash_part(graph, b->resource, b->range);
        for (size_t f = 0; f < COUNT(fields); f++)
            sum = mix(sum, fields[f]);
        total += sum;
    }
    return total;
}

static uint64_t hash_use(fg_graph *graph, const fg_plan *plan, uint32_t use)
{
    return use == FG_NONE ? 0 : hash_part(graph, plan->uses[use].resource, plan->uses[use].range);
}

static uint64_t hash_step(fg_graph *graph, uint32_t index)
{
    const fg_plan *plan = fg_get_plan(graph);
    const fg_step *step = &plan->steps[index];
    uint64_t sum =
        mix(mix(mix(step->kind, step->queue), step->batch), hash_use(graph, plan, step->fill));
    for (uint32_t i = 0; i < step->pass_count; i++)
        sum = mix(sum, plan->order[step->first_pass + i]);
    for (uint32_t i = 0; i < step->attachment_count; i++) {
        const fg_attachment *a = &plan->attachments[step->first_attachment + i];
        sum = mix(mix(mix(sum, hash_use(graph, plan, a->use)), hash_use(graph, plan, a->resolve)),
                  (uint64_t)a->load << 8 | a->store);
    }
    return mix(sum, hash_barriers(graph, plan, step));
}

static uint64_t hash_memory(fg_graph *graph)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < fg_get_declaration(graph).resource_count; i++) {
        const fg_planned_resource *r = &fg_get_plan(graph)->resources[i];
        if (r->heap != FG_NONE)
            total += mix(mix(mix(hash_name(graph, i), r->heap), r->offset), r->size);
    }
    return total;
}

static void compare_with_file(fg_graph *live, unsigned seed)
{
    assert_int_equal(fg_save_graph_file(live, "frame.json", NULL), FG_OK);
    planned_file saved = plan_file(load_well("frame.json"));
    fg_declaration frame = fg_get_declaration(live);
    assert_int_equal(saved.file->pass_count, frame.pass_count);
    if (frame.pass_count)
        assert_memory_equal(fg_get_declaration(saved.graph).passes, frame.passes,
                            frame.pass_count * sizeof *frame.passes);
    for (uint32_t i = 0; i < saved.plan->step_count; i++)
        if (saved.plan->step_count != fg_get_plan(live)->step_count ||
            hash_step(saved.graph, i) != hash_step(live, i))
            fail_msg("seed %u: step %u differs", seed, i);
    if (hash_memory(saved.graph) != hash_memory(live))
        fail_msg("seed %u: the memory differs", seed);
    close_file(&saved);
}

static void assert_sentence(const char *text, unsigned seed)
{
    if (!*text || text[strlen(text) - 1] != '.' || strchr(text, '{') || strstr(text, "\"\""))
        fail_msg("seed %u: <%s> is no answer", seed, text);
}

static void ask_everything(fg_graph *graph, unsigned seed)
{
    fg_explainer *explainer = fg_create_explainer(graph, NULL);
    const fg_plan *plan = fg_get_plan(graph);
    fg_declaration frame = fg_get_declaration(graph);
    for (uint32_t i = 0; i < frame.pass_count; i++) {
        fg_question last = plan->passes[i].step == FG_NONE ? FG_WHY_KEPT : FG_WHY_MERGED;
        for (fg_question question = FG_WHY_KEPT; question <= last; question++)
            assert_sentence(fg_explain(explainer, question, i), seed);
        if (i)
            assert_sentence(fg_explain_merge(explainer, i, seed % i), seed);
    }
    for (uint32_t i = 0; i < plan->barrier_count; i++)
        assert_sentence(fg_explain(explainer, FG_WHY_BARRIER, i), seed);
    for (uint32_t i = 0; i < plan->attachment_count; i++) {
        assert_sentence(fg_explain(explainer, FG_WHY_LOAD, i), seed);
        assert_sentence(fg_explain(explainer, FG_WHY_STORE, i), seed);
    }
    for (uint32_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].fill != FG_NONE)
            assert_sentence(fg_explain(explainer, FG_WHY_FILL, i), seed);
    for (uint32_t i = 0; i < frame.resource_count; i++)
        if (frame.resources[i].origin != FG_VACANT)
            assert_sentence(fg_explain(explainer, FG_WHY_MEMORY, i), seed);
    fg_destroy_explainer(explainer);
}

static void on_random_frames(void (*examine)(fg_graph *graph, unsigned seed))
{
    static random_graph wishes;
    static random_scene scene;
    unsigned built = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        random_generate(&wishes, seed, RANDOM_ALL);
        fg_device *device = fg_create_null_device(&wishes.device);
        scene = (random_scene){.graph = fg_create_graph(device, NULL)};
        random_declare(&scene, &wishes);
        if (fg_build(scene.graph) == FG_OK) { /* a random budget may be too small */
            examine(scene.graph, seed);
            built++;
        }
        fg_destroy_graph(scene.graph);
        fg_destroy_device(device);
    }
    assert_in_range(built, SEEDS * 3 / 4, SEEDS);
}

static void a_saved_frame_plans_as_the_live_one_did(void **state)
{
    (void)state;
    on_random_frames(compare_with_file);
}

static void every_decision_has_a_reason(void **state)
{
    (void)state;
    on_random_frames(ask_everything);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_saved_frame_plans_as_the_live_one_did),
                                       cmocka_unit_test(every_decision_has_a_reason)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
