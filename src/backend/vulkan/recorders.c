/*
 * A frame's own command buffers: those of its batches, and the forks that other threads record.
 *
 * A chunk of a pass is a secondary buffer. Whole steps are a primary one, submitted between two of
 * the graph's thread: validation layers lose track of barriers in secondary buffers.
 */
#include "session.h"

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY VK_COMMAND_BUFFER_LEVEL_SECONDARY

void fgi_vk_destroy_recorders(const fgi_vk_device *device, fgi_vk_frame *frame)
{
    for (uint32_t level = 0; level < FGI_VK_LEVELS; level++)
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
            const fgi_vk_recorders *recorders = &frame->recorders[level][queue];
            for (uint32_t i = 0; i < recorders->count; i++)
                FGI_VK_DESTROY(device, CommandPool, recorders->items[i].pool);
            fg_free(&device->desc.settings.allocator, recorders->items);
        }
}

/* Makes sure that `more` can be taken. */
static fg_result reserve(fgi_vk_session *session, VkCommandBufferLevel level, uint32_t queue,
                         uint32_t more)
{
    const fgi_vk_device *device = session->device;
    fg_error *error = &session->error;
    fgi_vk_recorders *recorders = &session->frame->recorders[level][queue];
    uint32_t count = atomic_load(&session->taken[level][queue]) + more;
    if (!FGI_VK_RESERVE(session, *recorders, count))
        return fgi_vk_out_of_memory(error);
    for (; recorders->count < count; recorders->count++) {
        fgi_vk_recorder *recorder = &recorders->items[recorders->count];
        VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                        .queueFamilyIndex = device->desc.queues[queue].family};
        if (FGI_VK_CREATE(error, device, CommandPool, &pool, &recorder->pool))
            return error->code;
        VkCommandBufferAllocateInfo buffer = {.sType =
                                                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = recorder->pool,
                                              .level = level,
                                              .commandBufferCount = 1};
        if (FGI_VK_CALL(error, device, AllocateCommandBuffers, &buffer, &recorder->commands)) {
            FGI_VK_DESTROY(device, CommandPool, recorder->pool);
            return error->code;
        }
    }
    return FG_OK;
}

/* Lavapipe skips a barrier that opens a command buffer, though the one before may still be drawing.
   Any command will do to come first, and any barrier then makes it finish. */
void fgi_vk_lead_in(const fgi_vk_device *device, VkCommandBuffer commands)
{
    if (!device->lavapipe)
        return;
    device->vk.CmdSetScissor(commands, 0, 1, &(VkRect2D){0});
    device->vk.CmdPipelineBarrier2(commands,
                                   &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO});
}

/* Begins a reserved buffer, on any thread: a secondary one if it inherits. */
static fg_result take(fgi_vk_session *session, uint32_t queue,
                      const VkCommandBufferInheritanceInfo *inheritance, VkCommandBuffer *commands,
                      fg_error *error)
{
    const fgi_vk_device *device = session->device;
    VkCommandBufferLevel level = inheritance ? SECONDARY : PRIMARY;
    uint32_t index = atomic_fetch_add(&session->taken[level][queue], 1);
    const fgi_vk_recorder *recorder = &session->frame->recorders[level][queue].items[index];
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
                                     .pInheritanceInfo = inheritance};
    if (inheritance && inheritance->pNext)
        info.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    if (FGI_VK_CALL(error, device, ResetCommandPool, recorder->pool, 0) ||
        fgi_vk_check(error, device->vk.BeginCommandBuffer(recorder->commands, &info),
                     "vkBeginCommandBuffer"))
        return error->code;
    if (!inheritance)
        fgi_vk_lead_in(device, recorder->commands);
    *commands = recorder->commands;
    return FG_OK;
}

static fg_result end(const fgi_vk_device *device, VkCommandBuffer commands, fg_error *error)
{
    return fgi_vk_check(error, device->vk.EndCommandBuffer(commands), "vkEndCommandBuffer");
}

/* ---- Batches ---- */

fg_result fgi_vk_begin_batches(fgi_vk_session *session, const fg_plan *plan)
{
    if (!FGI_VK_RESERVE(session, session->batches, plan->batch_count) ||
        !FGI_VK_RESERVE(session, session->ended, plan->batch_count))
        return fgi_vk_out_of_memory(&session->error);
    session->batches.count = plan->batch_count;
    session->ended.count = 0;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        atomic_store(&session->taken[PRIMARY][queue], 0);
    for (uint32_t i = 0; i < plan->batch_count; i++) {
        uint32_t queue = plan->batches[i].queue;
        fgi_vk_batch *batch = &session->batches.items[i];
        *batch = (fgi_vk_batch){0};
        if (reserve(session, PRIMARY, queue, 1) ||
            take(session, queue, NULL, &batch->open, &session->error))
            return session->error.code;
        session->queues_used |= 1U << queue;
    }
    return FG_OK;
}

static void add_ended(fgi_vk_session *session, uint32_t batch, VkCommandBuffer commands)
{
    session->ended.items[session->ended.count++] = (fgi_vk_ended){commands, batch};
    session->batches.items[batch].count++;
}

fg_result fgi_vk_end_batches(fgi_vk_session *session, const fg_plan *plan)
{
    fgi_vk_batch *batches = session->batches.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->batch_count; i++) {
        if (end(session->device, batches[i].open, &session->error))
            return session->error.code;
        add_ended(session, i, batches[i].open);
        batches[i].first = count += batches[i].count; /* and counts down from there */
    }
    if (!FGI_VK_RESERVE(session, session->command_infos, count))
        return fgi_vk_out_of_memory(&session->error);
    while (count--) {
        fgi_vk_ended ended = session->ended.items[count];
        session->command_infos.items[--batches[ended.batch].first] = (VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = ended.commands};
    }
    return FG_OK;
}

/* ---- Forks ---- */

static fg_result reserve_forks(void *self, const fg_fork_counts *counts)
{
    fgi_vk_session *session = self;
    uint32_t secondaries[FG_QUEUE_COUNT] = {0};
    uint32_t ended = session->batches.count;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        secondaries[fgi_vk_real_queue(session, queue)] += counts->of[FG_FORK_CHUNK][queue];
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        uint32_t primaries = 2 * counts->of[FG_FORK_STEPS][queue]; /* one to go on in after each */
        ended += primaries;
        atomic_store(&session->taken[SECONDARY][queue], 0);
        if (reserve(session, SECONDARY, queue, secondaries[queue]) ||
            (primaries && reserve(session, PRIMARY, queue, primaries)))
            return session->error.code;
    }
    return FGI_VK_RESERVE(session, session->ended, ended) ? FG_OK
                                                          : fgi_vk_out_of_memory(&session->error);
}

static void begin_fork(fg_context *context, fg_fork_kind kind)
{
    VkFormat colors[FG_MAX_COLORS];
    VkCommandBufferInheritanceRenderingInfo rendering;
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    if (context->rendering.width) {
        rendering = fgi_vk_inheritance(context, colors);
        inheritance.pNext = &rendering;
    }
    fg_error error;
    VkCommandBuffer commands = NULL;
    if (take(context->session, fgi_vk_real_queue(context->session, context->queue),
             kind == FG_FORK_CHUNK ? &inheritance : NULL, &commands, &error))
        fg_fail_with(context, error.code, error.message);
    context->commands = commands;
}

static void end_fork(fg_context *context)
{
    fg_error error;
    if (end(fgi_vk_context_device(context), context->commands, &error))
        fg_fail_with(context, error.code, error.message);
}

static void join_steps(fg_context *context, void *const *forks, uint32_t count)
{
    fgi_vk_session *session = context->session;
    fg_error error;
    VkCommandBuffer next = NULL;
    if (take(session, context->queue, NULL, &next, &error)) {
        fg_fail_with(context, error.code, error.message);
        return;
    }
    end_fork(context);
    add_ended(session, session->batch, context->commands);
    for (uint32_t i = 0; i < count; i++)
        add_ended(session, session->batch, forks[i]);
    context->commands = session->batches.items[session->batch].open = next;
}

static void join(fg_context *context, fg_fork_kind kind, void *const *forks, uint32_t count)
{
    if (kind == FG_FORK_STEPS)
        join_steps(context, forks, count);
    else
        fgi_vk_context_device(context)->vk.CmdExecuteCommands(context->commands, count,
                                                              (const VkCommandBuffer *)forks);
}

void fgi_vk_set_fork_functions(fg_backend *backend)
{
    backend->reserve_forks = reserve_forks;
    backend->fork = begin_fork;
    backend->end_fork = end_fork;
    backend->join = join;
}
