/* Buffers that the host can reach, used again once their frame is over; and readbacks in flight. */
#include "execute/executor.h"

enum {
    SMALLEST_BUFFER = 256 * 1024,
    STAGING_ALIGNMENT = 256
};

static fgi_staging *add_buffer(fg_graph *graph, fg_residence residence, uint64_t size)
{
    fgi_executor *executor = graph->executor;
    const fg_caps *caps = &graph->device->desc.caps;
    fg_object_desc desc = {
        .shape = {FGI_MAX(size, SMALLEST_BUFFER), 1, 1, 1, 1, FG_BUFFER, FG_NO_FORMAT, 1, 1},
        .access = residence == FG_IN_UPLOAD_MEMORY ? FG_COPY_READ : FG_COPY_WRITE,
        .queues = (uint8_t)(1 << FG_GRAPHICS_QUEUE | caps->transfer_queue << FG_TRANSFER_QUEUE),
        .residence = (uint8_t)residence,
    };
    if (!FGI_RESERVE(&graph->allocator, executor->staging, executor->staging.count + 1)) {
        fgi_out_of_memory(graph);
        return NULL;
    }
    fgi_object *buffer = fgi_create_object(graph, &desc, NULL, 0, "staging buffer");
    if (!buffer)
        return NULL;
    executor->staging.items[executor->staging.count] = (fgi_staging){buffer, 0, 0};
    return &executor->staging.items[executor->staging.count++];
}

fgi_object *fgi_stage(fg_graph *graph, fg_residence residence, uint64_t size, uint64_t *offset)
{
    fgi_executor *executor = graph->executor;
    uint64_t frame = fg_recording_frame(graph);
    size = fgi_align(size, STAGING_ALIGNMENT);
    /* The tightest fit, so that small transfers leave large buffers to the large ones. */
    fgi_staging *best = NULL;
    uint64_t least_room = UINT64_MAX;
    for (uint32_t i = 0; i < executor->staging.count; i++) {
        fgi_staging *staging = &executor->staging.items[i];
        if (staging->frame <= executor->finished)
            staging->used = 0;
        uint64_t room = staging->buffer->desc.shape.size - staging->used;
        if (staging->buffer->desc.residence == residence && room >= size && room < least_room &&
            (staging->frame == frame || !staging->used)) {
            best = staging;
            least_room = room;
        }
    }
    if (!best)
        best = add_buffer(graph, residence, size);
    if (!best)
        return NULL;
    *offset = best->used;
    best->used += size;
    best->frame = frame;
    return best->buffer;
}

void fgi_release_staging(fg_graph *graph, uint64_t idle_frames)
{
    fgi_executor *executor = graph->executor;
    for (uint32_t i = executor->staging.count; i--;) {
        fgi_staging *staging = &executor->staging.items[i];
        if (graph->closing || staging->frame + idle_frames < executor->finished) {
            fgi_retire(graph, staging->buffer);
            *staging = executor->staging.items[--executor->staging.count];
        }
    }
}

void fgi_deliver_readbacks(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    fgi_pending_readback *pending = executor->readbacks.items;
    uint32_t due = 0;
    for (; due < executor->readbacks.count && pending[due].frame <= executor->finished; due++) {
        fg_readback readback = pending[due].readback;
        readback.result = graph->device->desc.backend.read(
            graph->session, pending[due].buffer->heap, pending[due].buffer->handle,
            pending[due].offset, readback.size, &readback.data);
        if (readback.result)
            readback = (fg_readback){.result = readback.result};
        pending[due].callback(&readback, pending[due].user);
    }
    executor->readbacks.count -= due;
    memmove(pending, pending + due, executor->readbacks.count * sizeof *pending);
}

void fgi_cancel_readbacks(fg_graph *graph, fg_result result, bool all)
{
    fgi_executor *executor = graph->executor;
    const fgi_pending_readback *pending = executor->readbacks.items;
    uint32_t count = executor->readbacks.count;
    uint32_t kept = 0;
    while (!all && kept < count && pending[kept].frame <= graph->stats.frames)
        kept++;
    executor->readbacks.count = kept;
    for (uint32_t i = kept; i < count; i++)
        pending[i].callback(&(fg_readback){.result = result}, pending[i].user);
    for (uint32_t i = 0; i < executor->staging.count; i++)
        if (executor->staging.items[i].frame > graph->stats.frames)
            executor->staging.items[i].used = 0;
}
