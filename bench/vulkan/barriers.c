/* The GPU's time for independent chains of dispatches: as declared, as scheduled, and by hand. */
#include "rig.h"

#include <stdio.h>

enum {
    CHAINS = 64,
    LINKS = 8
};

typedef struct link {
    fg_resource source, target;
    VkDeviceAddress address; /* of the target */
} link;

static link links[CHAINS][LINKS];
static uint32_t rounds; /* of arithmetic in each thread */

static void dispatch(fg_context *context, void *user)
{
    link *self = user;
    self->address = address_of(context, self->target);
    churn(fg_vk_cmd(context), address_of(context, self->source), self->address, rounds);
}

/* A chain starts and ends in a buffer that lasts. Between, it stays there, or takes transients. */
static fg_graph *declare(fg_options options, bool transients)
{
    fg_graph *graph = new_graph(options);
    fg_begin(graph, NULL);
    for (int chain = 0; chain < CHAINS; chain++) {
        fg_resource state = fg_create_persistent(graph, "state", &grid_desc), last = state;
        for (link *each = links[chain]; each < links[chain] + LINKS; each++) {
            bool inner = transients && each < links[chain] + LINKS - 1;
            each->source = last;
            each->target = last = inner ? fg_create_transient(graph, "step", &grid_desc) : state;
            fg_pass pass = fg_execute(fg_add_pass(graph, "churn", FG_COMPUTE), dispatch, each);
            fg_reads(pass, each->source, FG_STORAGE);
            fg_writes_with(pass, &(fg_use){.resource = last,
                                           .usage = FG_STORAGE,
                                           .load = inner ? FG_DISCARD : FG_KEEP});
        }
    }
    return graph;
}

static const VkDependencyInfo *dependency(void)
{
    static VkMemoryBarrier2 memory;
    static const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                          .memoryBarrierCount = 1,
                                          .pMemoryBarriers = &memory};
    memory = (VkMemoryBarrier2){VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                NULL,
                                VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                VK_ACCESS_2_SHADER_WRITE_BIT,
                                VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT};
    return &info;
}

/* One link of each chain at a time. With events, each half waits only for its own link before. */
static void record_waves(VkCommandBuffer commands, int chains, VkEvent (*events)[2])
{
    for (int wave = 0; wave < LINKS; wave++) {
        if (wave && !events)
            vkCmdPipelineBarrier2(commands, dependency());
        for (int half = 0; half < 2; half++) {
            if (wave && events)
                vkCmdWaitEvents2(commands, 1, &events[wave - 1][half], dependency());
            for (int chain = half; chain < chains; chain += 2)
                churn(commands, links[chain][0].address, links[chain][0].address, rounds);
            if (events && wave < LINKS - 1)
                vkCmdSetEvent2(commands, events[wave][half], dependency());
        }
    }
}

static double time_by_hand(int chains, bool split)
{
    const VkEventCreateInfo info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO, NULL,
                                    VK_EVENT_CREATE_DEVICE_ONLY_BIT};
    VkEvent events[LINKS][2];
    double best = 0;
    for (int i = 0; i < 2 * LINKS; i++)
        require(!vkCreateEvent(bench.vk->device, &info, NULL, &events[i / 2][i % 2]), "an event");
    for (int repeat = 0; repeat < bench.repeats; repeat++) {
        VkCommandBuffer commands = begin_commands();
        for (int i = 0; i < 2 * LINKS; i++)
            vkCmdResetEvent2(commands, events[i / 2][i % 2], VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
        run_commands();
        record_waves(begin_commands(), chains, split ? events : NULL);
        keep_best(&best, run_commands());
    }
    for (int i = 0; i < 2 * LINKS; i++)
        vkDestroyEvent(bench.vk->device, events[i / 2][i % 2], NULL);
    return best;
}

static void compare_schedules(bool transients)
{
    const struct {
        const char *name;
        fg_schedule schedule;
    } rows[] = {{"declared", FG_DECLARED}, {"balanced", FG_BALANCED}, {"speed", FG_SPEED}};
    double baseline = 0;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        fg_graph *graph = declare((fg_options){.schedule = rows[i].schedule}, transients);
        double time = time_frame(graph).gpu_ms;
        fg_plan_stats stats = fg_get_plan(graph)->stats;
        baseline = i ? baseline : time;
        printf("  %-10s %-9s %7.3f ms %5.2fx %4u barriers %4u MiB of transients\n",
               transients ? "transients" : "in place", rows[i].name, time, baseline / time,
               stats.barrier_batches, (unsigned)(stats.transient_bytes >> 20));
        fg_destroy_graph(graph);
    }
}

static void compare_all(void)
{
    printf("\n%d chains of %d dispatches of 256x256, declared chain by chain, %u rounds a thread\n",
           CHAINS, LINKS, rounds);
    compare_schedules(false);
    compare_schedules(true);
    fg_graph *owner = declare((fg_options){0}, false);
    check(owner, fg_submit(owner));
    check(owner, fg_finish(owner));
    for (int chains = CHAINS; chains >= 2; chains /= 32)
        printf("  %2d chains by hand: %.3f ms with whole barriers, %.3f ms with split ones\n",
               chains, time_by_hand(chains, false), time_by_hand(chains, true));
    fg_destroy_graph(owner);
}

void measure_barriers(void)
{
    for (rounds = 1; rounds <= 64; rounds *= 64)
        compare_all();
}
