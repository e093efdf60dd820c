/* Exits with 0 only if the validation layer reports a missing barrier after dynamic rendering. */
#include <framegraph/vulkan.h>

#include <stdio.h>
#include <string.h>

static void count_hazards(const char *message, void *count)
{
    *(int *)count += strstr(message, "SYNC-HAZARD") || strstr(message, "hazard detected");
}

static void do_nothing(fg_context *context, void *user)
{
    (void)context, (void)user;
}

/* Changes a target's layout straight after its pass, and does not wait for what that stored. */
static void change_layout_early(fg_context *context, void *target)
{
    VkImageMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     .srcStageMask =
                                         VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
                                     .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = fg_vk_image(context, *(fg_resource *)target),
                                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier2(fg_vk_cmd(context),
                          &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                              .imageMemoryBarrierCount = 1,
                                              .pImageMemoryBarriers = &barrier});
}

static bool run(fg_graph *graph, bool with_hazard)
{
    fg_begin(graph, NULL);
    fg_resource target = fg_create_transient(
        graph, "target", &(fg_resource_desc){.format = FG_RGBA8_UNORM, .width = 4, .height = 4});
    fg_pass pass = fg_execute(fg_add_pass(graph, "draw", FG_RENDER), do_nothing, NULL);
    fg_writes(pass, target, FG_COLOR);
    fg_on_after(pass, with_hazard ? change_layout_early : do_nothing, &target);
    return fg_submit(graph) == FG_OK && fg_finish(graph) == FG_OK;
}

int main(void)
{
    int hazards = 0;
    fg_error error;
    fg_device *device =
        fg_vk_open(&(fg_vk_open_desc){.validation = count_hazards, .user = &hazards}, &error);
    fg_graph *graph = device ? fg_create_graph(device, &error) : NULL;
    bool ran = graph && run(graph, false) && hazards == 0 && run(graph, true);
    if (ran)
        printf("The validation layer %s hazards after dynamic rendering.\n",
               hazards ? "sees" : "misses");
    else
        fprintf(stderr, "The canary could not run: %s\n",
                graph ? fg_last_error(graph)->message : error.message);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    return ran ? !hazards : 2;
}
