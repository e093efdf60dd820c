/* The GPU's time for raster work beside compute work, on one queue and on two. */
#include "rig.h"

#include <stdio.h>

typedef struct load {
    uint32_t draws, rounds;
    fg_resource grid;
} load;

static void draw(fg_context *context, void *user)
{
    cover(fg_vk_cmd(context), ((load *)user)->draws, 1);
}

static void dispatch(fg_context *context, void *user)
{
    const load *self = user;
    VkDeviceAddress grid = address_of(context, self->grid);
    churn(fg_vk_cmd(context), grid, grid, self->rounds);
}

static void do_nothing(fg_context *context, void *user)
{
    (void)context, (void)user;
}

/* Neither needs the other, and a last pass needs both. */
static double time_load(load work, uint32_t switches)
{
    const fg_resource_desc picture = {.format = FG_RGBA8_UNORM, .width = 1024, .height = 1024};
    fg_graph *graph = new_graph((fg_options){.switches = switches});
    work.grid = fg_create_persistent(graph, "grid", &grid_desc);
    fg_begin(graph, NULL);
    fg_resource color = fg_create_transient(graph, "color", &picture);
    fg_writes(fg_execute(fg_add_pass(graph, "raster", FG_RENDER), draw, &work), color, FG_COLOR);
    fg_pass compute = fg_execute(fg_add_pass(graph, "compute", FG_COMPUTE), dispatch, &work);
    fg_writes(compute, work.grid, FG_STORAGE);
    fg_async(compute);
    fg_pass both = fg_execute(fg_add_pass(graph, "both", FG_COMPUTE), do_nothing, NULL);
    fg_reads(both, color, FG_SAMPLED);
    fg_reads(both, work.grid, FG_STORAGE);
    double time = time_frame(graph).gpu_ms;
    fg_destroy_graph(graph);
    return time;
}

static uint32_t scaled(uint32_t amount, double factor)
{
    return (uint32_t)(amount * factor) + 1;
}

void measure_queues(void)
{
    if (!bench.vk->queues[FG_COMPUTE_QUEUE].queue) {
        puts("\nThis device has no compute queue.");
        return;
    }
    load work = {.draws = 16, .rounds = 10000};
    double raster = 5, compute = 3;
    for (int fit = 0; fit < 3; fit++) {
        work.draws = scaled(work.draws, 5 / raster);
        work.rounds = scaled(work.rounds, 3 / compute);
        raster = time_load((load){.draws = work.draws}, FG_NO_ASYNC);
        compute = time_load((load){.rounds = work.rounds}, FG_NO_ASYNC);
    }
    double one = time_load(work, FG_NO_ASYNC), two = time_load(work, 0);
    printf("\n%.2f ms of raster beside %.2f ms of compute\n", raster, compute);
    printf("  one queue %.3f ms, two queues %.3f ms, %.2fx\n", one, two, one / two);
}
