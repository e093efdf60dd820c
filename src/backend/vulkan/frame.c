/* Sessions and their frames in flight: timestamps, and knowing what has finished. */
#include "session.h"

static void destroy_frame(const fgi_vk_device *device, fgi_vk_frame *frame)
{
    fgi_vk_destroy_recorders(device, frame);
    FGI_VK_DESTROY(device, Event, frame->end);
    FGI_VK_DESTROY(device, QueryPool, frame->queries);
    fg_free(&device->desc.settings.allocator, frame->copied_to.items);
}

static void close_session(void *self)
{
    fgi_vk_session *session = self;
    const fgi_vk_device *device = session->device;
    const fg_allocator *allocator = &device->desc.settings.allocator;
    /* Lavapipe's thread still touches a submission's timelines after it has signalled them. */
    if (device->lavapipe && session->submitted_value)
        fgi_vk_drain(device, FG_GRAPHICS_QUEUE);
    for (uint32_t i = 0; i < session->frames.count; i++)
        destroy_frame(device, &session->frames.items[i]);
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        FGI_VK_DESTROY(device, Semaphore, session->timelines[queue]);
    fg_free(allocator, session->frames.items);
    fg_free(allocator, session->batches.items);
    fg_free(allocator, session->ended.items);
    fg_free(allocator, session->command_infos.items);
    fg_free(allocator, session->submits.items);
    fg_free(allocator, session->submit_queues.items);
    fg_free(allocator, session->semaphores.items);
    fg_free(allocator, session);
}

static fg_result open_session(void *self, void **result, fg_error *error)
{
    const fgi_vk_device *device = self;
    fgi_vk_session *session = fg_allocate(&device->desc.settings.allocator, 1, sizeof *session);
    if (!session)
        return fgi_vk_out_of_memory(error);
    session->device = device;
    VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                  .pNext = &timeline};
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        if (device->families[queue].queueFlags &&
            FGI_VK_CREATE(&session->error, device, Semaphore, &info, &session->timelines[queue])) {
            fg_result code =
                fgi_make_error(error, session->error.code, "%s", session->error.message);
            close_session(session);
            return code;
        }
    }
    *result = session;
    return FG_OK;
}

static const char *explain(void *self)
{
    return ((fgi_vk_session *)self)->error.message;
}

/* ---- What has finished ---- */

/* The graphics timeline speaks for all, but the validation layer forgets a queue's accesses only
   once the host has looked at that queue's own. */
static void glance_at_other_queues(const fgi_vk_session *session)
{
    const fgi_vk_device *device = session->device;
    uint64_t value;
    for (uint32_t queue = FG_GRAPHICS_QUEUE + 1; queue < FG_QUEUE_COUNT; queue++)
        if (session->queues_used >> queue & 1)
            device->vk.GetSemaphoreCounterValue(device->desc.device, session->timelines[queue],
                                                &value);
}

static fg_result wait_for(fgi_vk_session *session, uint64_t value, uint64_t nanoseconds)
{
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &session->timelines[FG_GRAPHICS_QUEUE],
                                .pValues = &value};
    fg_result result =
        FGI_VK_CALL(&session->error, session->device, WaitSemaphores, &info, nanoseconds);
    glance_at_other_queues(session);
    return result;
}

/* The user has waited for the batches that they submit. A timeline may lag a little behind their
   fence, but it never arrives if they left a frame out. */
static fg_result wait_for_all(fgi_vk_session *session)
{
    const uint64_t lag = 200000000;
    fg_result result = wait_for(session, session->submitted_value, UINT64_MAX);
    return result ? result : wait_for(session, session->value, lag);
}

/* Sets `skipped` on each open frame whose end the GPU has not reached. */
static fg_result find_unreached(fgi_vk_session *session)
{
    const fgi_vk_device *device = session->device;
    uint64_t reached = 0;
    if (session->value && FGI_VK_CALL(&session->error, device, GetSemaphoreCounterValue,
                                      session->timelines[FG_GRAPHICS_QUEUE], &reached))
        return session->error.code;
    glance_at_other_queues(session);
    for (uint32_t i = 0; i < session->frames.count; i++) {
        fgi_vk_frame *frame = &session->frames.items[i];
        frame->skipped = frame->value > reached;
        if (frame->value || frame->number <= session->finished)
            continue;
        VkResult status = device->vk.GetEventStatus(device->desc.device, frame->end);
        if (fgi_vk_check(&session->error, status, "vkGetEventStatus"))
            return session->error.code;
        frame->skipped = status != VK_EVENT_SET;
    }
    return FG_OK;
}

/* The user's command buffer is pending for a while after our event is set, and we cannot see for
   how long. But whoever has recorded `frames_in_flight` more frames has waited for it. */
static uint64_t newest_finished(const fgi_vk_session *session)
{
    uint32_t in_flight = session->device->desc.settings.frames_in_flight;
    uint64_t newest = session->finished;
    for (uint32_t i = 0; i < session->frames.count; i++) {
        const fgi_vk_frame *frame = &session->frames.items[i];
        if (!frame->skipped && (frame->value || frame->number + in_flight <= session->recorded))
            newest = FGI_MAX(newest, frame->number);
    }
    return newest;
}

static fg_result finished(void *self, bool wait, uint64_t *frame)
{
    fgi_vk_session *session = self;
    uint64_t before = session->finished;
    *frame = before;
    if (before == session->recorded)
        return FG_OK;
    if ((wait && wait_for_all(session)) || find_unreached(session))
        return session->error.code;
    *frame = session->finished = wait ? session->recorded : newest_finished(session);
    for (uint32_t i = 0; i < session->frames.count; i++) {
        fgi_vk_frame *each = &session->frames.items[i];
        each->skipped &= each->number > before && each->number <= session->finished;
    }
    return FG_OK;
}

/* ---- Beginning and ending a frame ---- */

/* Keeps the CPU at most `frames_in_flight` frames ahead of those that we submitted. */
static fg_result throttle(fgi_vk_session *session, uint64_t number)
{
    uint32_t limit = session->device->desc.settings.frames_in_flight;
    for (uint32_t i = 0; i < session->frames.count; i++) {
        const fgi_vk_frame *frame = &session->frames.items[i];
        if (frame->submitted && frame->number > session->finished &&
            frame->number + limit == number)
            return wait_for(session, frame->value, UINT64_MAX);
    }
    return FG_OK;
}

/* They are taken in turn, even where the GPU keeps up, so that all are made in the first frames. */
static fg_result take_frame(fgi_vk_session *session)
{
    uint32_t count = session->frames.count;
    fgi_vk_frame *oldest = session->frames.items;
    for (uint32_t i = 1; i < count; i++)
        if (session->frames.items[i].number < oldest->number)
            oldest = &session->frames.items[i];
    if (count <= session->device->desc.settings.frames_in_flight ||
        oldest->number > session->finished) {
        if (count == FG_VK_MAX_UNFINISHED)
            return fgi_make_error(
                &session->error, FG_ERROR_LIMIT,
                "%d recorded frames have not run; submit each frame that you record",
                FG_VK_MAX_UNFINISHED);
        if (!FGI_VK_RESERVE(session, session->frames, count + 1))
            return fgi_vk_out_of_memory(&session->error);
        oldest = &session->frames.items[session->frames.count++];
    }
    oldest->number = oldest->value = 0;
    oldest->submitted = false;
    oldest->copied_to.count = 0;
    session->frame = oldest;
    return FG_OK;
}

static fg_result begin_recording(fgi_vk_session *session)
{
    fgi_vk_lead_in(session->device, session->run.commands);
    VkEvent *event = &session->frame->end;
    if (*event)
        return FGI_VK_CALL(&session->error, session->device, ResetEvent, *event);
    VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    return FGI_VK_CREATE(&session->error, session->device, Event, &info, event);
}

static VkCommandBuffer commands_of(const fgi_vk_session *session, uint32_t batch)
{
    return session->run.mode == FGI_VK_RECORD ? session->run.commands
                                              : session->batches.items[batch].open;
}

static fg_result reset_queries(fgi_vk_session *session, uint32_t count)
{
    const fgi_vk_device *device = session->device;
    fgi_vk_frame *frame = session->frame;
    if (count > frame->query_capacity) {
        FGI_VK_DESTROY(device, QueryPool, frame->queries);
        frame->query_capacity = 0;
        VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = count + count / 2};
        if (FGI_VK_CREATE(&session->error, device, QueryPool, &info, &frame->queries))
            return session->error.code;
        frame->query_capacity = info.queryCount;
    }
    device->vk.CmdResetQueryPool(commands_of(session, 0), frame->queries, 0, count);
    return FG_OK;
}

/* What the caller left out, or NULL. */
static const char *missing_from(const fgi_vk_session *session, const fgi_vk_run *run)
{
    if (run->mode == FGI_VK_RECORD && !run->commands)
        return "fg_vk_record needs a command buffer";
    if (run->mode == FGI_VK_BATCHES && !run->batches)
        return "fg_vk_record_batches needs a place for the batches";
    if (run->mode == FGI_VK_SUBMIT && !session->device->desc.queues[FG_GRAPHICS_QUEUE].queue)
        return "the device was adopted with no graphics queue; give it one, or use fg_vk_record";
    if ((run->sync.wait_count && !run->sync.waits) ||
        (run->sync.signal_count && !run->sync.signals))
        return "fg_vk_sync has a count without its array";
    return NULL;
}

static fg_result begin_frame(fg_context *context, uint64_t number, void *target,
                             uint32_t timestamps)
{
    fgi_vk_session *session = context->session;
    session->run = target ? *(const fgi_vk_run *)target : (fgi_vk_run){.mode = FGI_VK_SUBMIT};
    const char *missing = missing_from(session, &session->run);
    if (missing)
        return fgi_make_error(&session->error, FG_ERROR_ARGUMENT, "%s", missing);
    if (throttle(session, number) || take_frame(session) ||
        (session->run.mode == FGI_VK_RECORD ? begin_recording(session)
                                            : fgi_vk_begin_batches(session, context->plan)) ||
        (timestamps && reset_queries(session, timestamps)))
        return session->error.code;
    session->batches_entered = 0;
    context->forks_steps = session->run.mode != FGI_VK_RECORD;
    context->commands = commands_of(session, 0);
    return FG_OK;
}

static void enter_batch(fg_context *context, uint32_t batch)
{
    fgi_vk_session *session = context->session;
    context->commands = commands_of(session, session->batch = batch);
    if (session->run.mode != FGI_VK_RECORD || batch < session->batches_entered)
        return;
    session->batches_entered = batch + 1;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        if (context->plan->batches[batch].waits[queue] != FG_NONE) {
            fgi_vk_publish(session->device, context->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                           VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT);
            return;
        }
    }
}

static fg_result end_frame(fg_context *context, bool keep)
{
    fgi_vk_session *session = context->session;
    const fgi_vk_device *device = session->device;
    if (!keep)
        return FG_OK;
    VkCommandBuffer last = commands_of(session, context->plan->batch_count - 1);
    if (session->frame->copied_to.count)
        fgi_vk_publish(device, last, VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
    if (session->run.mode == FGI_VK_RECORD)
        device->vk.CmdSetEvent(last, session->frame->end, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    else if (fgi_vk_submit_frame(session, context->plan))
        return session->error.code;
    session->frame->number = ++session->recorded;
    return FG_OK;
}

/* ---- Timestamps ---- */

static void timestamp(fg_context *context, uint32_t index)
{
    const fgi_vk_session *session = context->session;
    const fgi_vk_device *device = session->device;
    if (device->families[fgi_vk_real_queue(session, context->queue)].timestampValidBits)
        device->vk.CmdWriteTimestamp2(context->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                      session->frame->queries, index);
}

/* Counters wrap, and are too large for a double, so each is taken relative to the frame's first. */
static void to_nanoseconds(const fgi_vk_device *device, uint64_t *times, uint32_t count)
{
    const double origin = 1e13; /* hours: another queue may have started before the first */
    uint32_t bits = 48;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        if (device->families[queue].timestampValidBits)
            bits = FGI_MIN(bits, device->families[queue].timestampValidBits);
    uint64_t half = (uint64_t)1 << (bits - 1), first = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!times[i])
            continue;
        first = first ? first : times[i];
        double ticks = (double)((times[i] - first + half) % (2 * half)) - (double)half;
        double time = origin + ticks * device->properties.limits.timestampPeriod;
        times[i] = time > 0 ? (uint64_t)time : 0;
    }
}

static void read_timestamps(void *self, uint64_t number, uint64_t *times, uint32_t count)
{
    const fgi_vk_session *session = self;
    const fgi_vk_device *device = session->device;
    memset(times, 0, count * sizeof *times); /* Vulkan leaves alone those that were not written */
    for (uint32_t i = 0; i < session->frames.count; i++)
        if (session->frames.items[i].number == number && !session->frames.items[i].skipped)
            device->vk.GetQueryPoolResults(device->desc.device, session->frames.items[i].queries, 0,
                                           count, count * sizeof *times, times, sizeof *times,
                                           VK_QUERY_RESULT_64_BIT);
    to_nanoseconds(device, times, count);
}

void fgi_vk_set_frame_functions(fg_backend *backend)
{
    backend->open = open_session;
    backend->close = close_session;
    backend->explain = explain;
    backend->begin_frame = begin_frame;
    backend->enter_batch = enter_batch;
    backend->end_frame = end_frame;
    backend->finished = finished;
    backend->timestamp = timestamp;
    backend->read_timestamps = read_timestamps;
}
