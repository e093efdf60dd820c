/* The CPU's time to record a chain of render passes: against a loop by hand, and on threads. */
#include "rig.h"
#include "support/pool.h"

#include <stdio.h>

enum {
    SIDE = 64,
    MOST_PASSES = 1000
};

typedef struct target {
    fg_resource resource;
    VkImage image;
    VkImageView view;
} target;

static target targets[MOST_PASSES];
static uint32_t draws_a_pass;

static void draw(fg_context *context, void *user)
{
    (void)user;
    cover(fg_vk_cmd(context), draws_a_pass, 0);
}

static void note_handles(fg_context *context, void *user)
{
    target *self = user;
    self->image = fg_vk_image(context, self->resource);
    self->view = fg_vk_view(context, self->resource);
}

/* Each pass clears a target of its own, and samples the one before. */
static void declare(fg_graph *graph, uint32_t passes, fg_callback *execute, bool parallel)
{
    const fg_resource_desc desc = {.format = FG_RGBA8_UNORM, .width = SIDE, .height = SIDE};
    fg_begin(graph, NULL);
    for (uint32_t i = 0; i < passes; i++) {
        targets[i].resource = fg_create_transient(graph, "target", &desc);
        fg_pass pass = fg_execute(fg_add_pass(graph, "draw", FG_RENDER), execute, &targets[i]);
        fg_writes_with(
            pass, &(fg_use){.resource = targets[i].resource, .usage = FG_COLOR, .load = FG_CLEAR});
        if (i > 0)
            fg_reads(pass, targets[i - 1].resource, FG_SAMPLED);
        if (parallel)
            fg_parallel(pass, 1);
        if (i == passes - 1)
            fg_keep(pass);
    }
}

/* What the plan of that frame issues before a pass. Its target takes an earlier one's memory. */
static void barrier_by_hand(VkCommandBuffer commands, uint32_t pass)
{
    const VkPipelineStageFlags2 shaders =
        VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT;
    const VkPipelineStageFlags2 color = VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags2 write = VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT;
    const VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkMemoryBarrier2 aliasing = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL, shaders | color, write, color, write};
    VkImageMemoryBarrier2 images[] = {
        {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, NULL, shaders | color, write, color, write,
         VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
         VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, targets[pass].image, all},
        {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, NULL, color, write, shaders,
         VK_ACCESS_2_SHADER_READ_BIT, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
         VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED,
         targets[pass ? pass - 1 : 0].image, all}};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .memoryBarrierCount = 1,
                             .pMemoryBarriers = &aliasing,
                             .imageMemoryBarrierCount = pass ? 2 : 1,
                             .pImageMemoryBarriers = images};
    vkCmdPipelineBarrier2(commands, &info);
}

static void record_by_hand(VkCommandBuffer commands, uint32_t passes)
{
    const VkViewport viewport = {0, 0, SIDE, SIDE, 0, 1};
    const VkRect2D area = {{0, 0}, {SIDE, SIDE}};
    for (uint32_t i = 0; i < passes; i++) {
        VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                           .imageView = targets[i].view,
                                           .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                .renderArea = area,
                                .layerCount = 1,
                                .colorAttachmentCount = 1,
                                .pColorAttachments = &color};
        barrier_by_hand(commands, i);
        vkCmdBeginRendering(commands, &info);
        vkCmdSetViewport(commands, 0, 1, &viewport);
        vkCmdSetScissor(commands, 0, 1, &area);
        cover(commands, draws_a_pass, 0);
        vkCmdEndRendering(commands);
    }
}

enum {
    BY_HAND,
    REPLAYED,
    DECLARED,
    WAYS
};

/* The ways take turns, so that the machine's swings meet them all. */
static void compare_ways(uint32_t passes)
{
    double best[WAYS] = {0};
    fg_graph *graph = new_graph((fg_options){0});
    declare(graph, passes, note_handles, false);
    check(graph, fg_submit(graph));
    check(graph, fg_finish(graph));
    const fg_plan *plan = fg_get_plan(graph);
    require(plan->stats.barrier_batches == passes && plan->barrier_count == 2 * passes - 1,
            "the plan has the barriers of the loop");
    declare(graph, passes, draw, false);
    for (int turn = 0; turn < WAYS * bench.repeats; turn++) {
        VkCommandBuffer commands = begin_commands();
        double start = now_ms();
        if (turn % WAYS == DECLARED)
            declare(graph, passes, draw, false);
        if (turn % WAYS == BY_HAND)
            record_by_hand(commands, passes);
        else
            check(graph, fg_vk_record(graph, commands));
        keep_best(&best[turn % WAYS], (now_ms() - start) * 1e3);
        run_commands();
    }
    printf("%6u %6u %10.1f %10.1f %5.2fx %10.1f %5.2fx\n", passes, draws_a_pass, best[BY_HAND],
           best[REPLAYED], best[REPLAYED] / best[BY_HAND], best[DECLARED],
           best[DECLARED] / best[BY_HAND]);
    fg_destroy_graph(graph);
}

void measure_recording(void)
{
    printf("\nRecording, in microseconds\n%6s %6s %10s %17s %17s\n", "passes", "draws", "by hand",
           "fg_vk_record", "and declaring");
    for (draws_a_pass = 1; draws_a_pass <= 20; draws_a_pass *= 20) {
        compare_ways(13);
        compare_ways(MOST_PASSES);
    }
}

static times time_on_threads(uint32_t threads, bool spins)
{
    fg_graph *graph = new_graph((fg_options){0});
    fg_jobs jobs = pool_start_with(threads, spins);
    fg_set_jobs(graph, threads > 1 ? &jobs : NULL);
    declare(graph, 200, draw, threads > 1);
    times best = time_frame(graph);
    fg_destroy_graph(graph);
    pool_stop(&jobs);
    return best;
}

/* The cases take turns, so that the machine's swings meet them all. */
void measure_threads(void)
{
    enum {
        SIZES = 4,
        ROUNDS = 5
    };
    double best[SIZES][2] = {{0}}, gpu[SIZES] = {0};
    draws_a_pass = 500;
    for (uint32_t turn = 0; turn < ROUNDS * SIZES * 2; turn++) {
        uint32_t size = turn / 2 % SIZES;
        times seen = time_on_threads(1U << size, turn % 2);
        keep_best(&best[size][turn % 2], seen.record_ms);
        keep_best(&gpu[size], seen.gpu_ms);
    }
    printf("\nRecording 200 passes of 500 draws, in ms\n%7s %17s %17s %8s\n", "threads",
           "that sleep", "that spin", "GPU");
    for (uint32_t size = 0; size < SIZES; size++)
        printf("%7u %10.3f %5.2fx %10.3f %5.2fx %8.3f\n", 1U << size, best[size][0],
               best[0][0] / best[size][0], best[size][1], best[0][1] / best[size][1], gpu[size]);
}
