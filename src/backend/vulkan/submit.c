/* The ways to run a frame, and its batches as Vulkan submissions. */
#include "session.h"

static VkSemaphoreSubmitInfo end_of_batch(const fgi_vk_session *session, uint32_t queue,
                                          uint32_t batch)
{
    return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = session->timelines[queue],
                                   .value = session->value + batch + 1,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

/* Only a batch that something waits for signals: another batch, or the host for the last. */
static void mark_signals(fgi_vk_session *session, const fg_plan *plan)
{
    session->batches.items[plan->batch_count - 1].signals = true;
    for (uint32_t batch = 0; batch < plan->batch_count; batch++)
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
            if (plan->batches[batch].waits[queue] != FG_NONE)
                session->batches.items[plan->batches[batch].waits[queue]].signals = true;
}

/* Takes its semaphores from `next`, and returns where they end. */
static VkSemaphoreSubmitInfo *describe_batch(fgi_vk_session *session, const fg_plan *plan,
                                             uint32_t index, VkSemaphoreSubmitInfo *next)
{
    const fg_vk_sync *sync = &session->run.sync;
    const fg_batch *batch = &plan->batches[index];
    const fgi_vk_batch *recorded = &session->batches.items[index];
    const VkSemaphoreSubmitInfo *waits = next;
    for (uint32_t i = 0; index == 0 && i < sync->wait_count; i++)
        *next++ = sync->waits[i];
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        if (batch->waits[queue] != FG_NONE)
            *next++ = end_of_batch(session, queue, batch->waits[queue]);
    const VkSemaphoreSubmitInfo *signals = next;
    for (uint32_t i = 0; index == plan->batch_count - 1 && i < sync->signal_count; i++)
        *next++ = sync->signals[i];
    if (recorded->signals)
        *next++ = end_of_batch(session, batch->queue, index);
    session->submit_queues.items[index] = batch->queue;
    session->submits.items[index] =
        (VkSubmitInfo2){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                        .waitSemaphoreInfoCount = (uint32_t)(signals - waits),
                        .pWaitSemaphoreInfos = waits,
                        .commandBufferInfoCount = recorded->count,
                        .pCommandBufferInfos = &session->command_infos.items[recorded->first],
                        .signalSemaphoreInfoCount = (uint32_t)(next - signals),
                        .pSignalSemaphoreInfos = signals};
    return next;
}

static fg_result describe_batches(fgi_vk_session *session, const fg_plan *plan)
{
    uint32_t count = plan->batch_count;
    uint32_t semaphores = count * (FG_QUEUE_COUNT + 1) + session->run.sync.wait_count +
                          session->run.sync.signal_count;
    if (!FGI_VK_RESERVE(session, session->submits, count) ||
        !FGI_VK_RESERVE(session, session->submit_queues, count) ||
        !FGI_VK_RESERVE(session, session->semaphores, semaphores))
        return fgi_vk_out_of_memory(&session->error);
    mark_signals(session, plan);
    VkSemaphoreSubmitInfo *next = session->semaphores.items;
    for (uint32_t i = 0; i < count; i++)
        next = describe_batch(session, plan, i, next);
    return FG_OK;
}

/* Part of the frame has run, so the layouts and contents that the graph counts on are unknown. */
static fg_result abandon(fgi_vk_session *session, VkResult result)
{
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        fgi_vk_drain(session->device, queue);
    return fgi_make_error(&session->error, FG_ERROR_DEVICE_LOST,
                          "vkQueueSubmit2 failed with VkResult %d in the middle of a frame",
                          result);
}

/* One call takes each run of batches on one queue. A call for each queue would have to wait before
   the signal is submitted, which can deadlock with what other threads submit in between. */
static fg_result submit_batches(fgi_vk_session *session, uint32_t count)
{
    const fgi_vk_device *device = session->device;
    const fg_queue *queues = session->submit_queues.items;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        VkQueue queue = device->desc.queues[queues[first]].queue;
        while (end < count && device->desc.queues[queues[end]].queue == queue)
            end++;
        fgi_vk_lock(device, queue);
        VkResult result =
            device->vk.QueueSubmit2(queue, end - first, &session->submits.items[first],
                                    end == count ? session->run.fence : VK_NULL_HANDLE);
        fgi_vk_unlock(device, queue);
        if (result != VK_SUCCESS)
            return first ? abandon(session, result)
                         : fgi_vk_refused(&session->error, result, "vkQueueSubmit2");
    }
    return FG_OK;
}

fg_result fgi_vk_submit_frame(fgi_vk_session *session, const fg_plan *plan)
{
    bool submit = session->run.mode == FGI_VK_SUBMIT;
    if (fgi_vk_end_batches(session, plan) || describe_batches(session, plan) ||
        (submit && submit_batches(session, plan->batch_count)))
        return session->error.code;
    session->value += plan->batch_count;
    session->frame->value = session->value;
    session->frame->submitted = submit;
    if (submit)
        session->submitted_value = session->value;
    else
        *session->run.batches = (fg_vk_batches){plan->batch_count, session->submits.items,
                                                session->submit_queues.items};
    return FG_OK;
}

fg_result fg_vk_submit(fg_graph *graph, const fg_vk_sync *sync, VkFence fence)
{
    fgi_vk_run run = {
        .mode = FGI_VK_SUBMIT, .sync = sync ? *sync : (fg_vk_sync){0}, .fence = fence};
    return fg_run(graph, FGI_VK_API, &run);
}

fg_result fg_vk_record(fg_graph *graph, VkCommandBuffer commands)
{
    fgi_vk_run run = {.mode = FGI_VK_RECORD, .commands = commands};
    return fg_run(graph, FGI_VK_API, &run);
}

fg_result fg_vk_record_batches(fg_graph *graph, const fg_vk_sync *sync, fg_vk_batches *batches)
{
    fgi_vk_run run = {
        .mode = FGI_VK_BATCHES, .sync = sync ? *sync : (fg_vk_sync){0}, .batches = batches};
    if (batches)
        *batches = (fg_vk_batches){0};
    return fg_run(graph, FGI_VK_API, &run);
}
