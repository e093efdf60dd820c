/* The workloads plan within the project's figures for memory and barrier batches. */
#include "fixture.h"

static const struct {
    const char *path;
    double peak_mib; /* alive at once in declared order, to one decimal */
    uint32_t balanced_batches, fewest_batches;
} workloads[] = {{WORKLOADS "forward-1080p.json", 39.8, 11, 10},
                 {WORKLOADS "deferred-4k.json", 284.6, 42, 40},
                 {WORKLOADS "splitscreen.json", 122.3, 125, 40},
                 {WORKLOADS "openworld.json", 244.2, 90, 40}};

static fg_plan_stats stats_of(size_t workload, fg_schedule schedule)
{
    fg_graph_file *file = load_well(workloads[workload].path);
    file->options.schedule = schedule;
    planned_file self = plan_file(file);
    fg_plan_stats stats = self.plan->stats;
    close_file(&self);
    return stats;
}

static void each_schedule_meets_its_target(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(workloads); i++) {
        fg_plan_stats balanced = stats_of(i, FG_BALANCED);
        uint64_t peak = balanced.declared_peak_bytes;
        assert_float_equal((double)peak / (1 << 20), workloads[i].peak_mib, 0.05);
        assert_in_range(balanced.transient_bytes, 1, peak * 115 / 100);
        assert_in_range(balanced.barrier_batches, 1, workloads[i].balanced_batches);
        assert_in_range(stats_of(i, FG_MEMORY).transient_bytes, 1, peak * 101 / 100);
        assert_in_range(stats_of(i, FG_DECLARED).transient_bytes, peak, peak * 105 / 100);
        assert_in_range(stats_of(i, FG_SPEED).barrier_batches, 1, workloads[i].fewest_batches + 2);
    }
}

/* `bench --mode retained` is fair only if it runs the same frame. */
static void a_retained_frame_plans_like_a_declared_one(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(workloads); i++) {
        planned_file self = plan_file(load_well(workloads[i].path));
        fg_plan_stats declared = self.plan->stats;
        fg_file_frame *retained = fg_create_retained_file_frame(self.graph, self.file);
        fg_declare_file_frame(retained);
        assert_int_equal(fg_build(self.graph), FG_OK);
        fg_plan_stats stats = fg_get_plan(self.graph)->stats;
        assert_int_equal(stats.passes, declared.passes + 1); /* the root */
        assert_int_equal(stats.physical_passes, declared.physical_passes);
        assert_int_equal(stats.barrier_batches, declared.barrier_batches);
        assert_int_equal(stats.transient_bytes, declared.transient_bytes);
        fg_destroy_file_frame(retained);
        close_file(&self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_schedule_meets_its_target),
        cmocka_unit_test(a_retained_frame_plans_like_a_declared_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
