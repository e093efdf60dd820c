#include "demo.h"

#include <framegraph/plan.h>
#include <inttypes.h>
#include <stdio.h>

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static void print_times(fg_timings timings)
{
    const fg_pass_timing *slowest = timings.passes;
    double end = 0;
    for (const fg_pass_timing *pass = slowest; pass < timings.passes + timings.count; pass++) {
        end = fmax(end, pass->gpu_start_ms + pass->gpu_ms);
        slowest = pass->gpu_ms > slowest->gpu_ms ? pass : slowest;
    }
    printf("GPU time:  %.2f ms a frame; the most, %.2f ms, in %s\n", end, slowest->gpu_ms,
           slowest->name);
}

void print_summary(fg_graph *graph, fg_stats start)
{
    const fg_plan *plan = fg_get_plan(graph);
    fg_stats now = fg_get_stats(graph);
    printf("Passes:    %u logical, in %u physical\n", plan->stats.passes,
           plan->stats.physical_passes);
    printf("Barriers:  %u, in %u batches\n", plan->barrier_count, plan->stats.barrier_batches);
    printf("Memory:    %.1f MiB of transients, %.1f MiB without aliasing; %.1f MiB held in all\n",
           mebibytes(plan->stats.transient_bytes), mebibytes(plan->stats.unaliased_bytes),
           mebibytes(now.device_bytes));
    printf("Cache:     %" PRIu64 " hits in %" PRIu64 " frames\n", now.cache_hits - start.cache_hits,
           now.frames - start.frames);
    if (fg_get_timings(graph).count > 0)
        print_times(fg_get_timings(graph));
}
