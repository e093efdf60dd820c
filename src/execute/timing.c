/* CPU and GPU times of each pass, kept until their frame has finished. */
#include "execute/executor.h"

#include <time.h>

double fgi_now_ms(void)
{
#ifdef TIME_UTC
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    /* A day's seconds leave a double the digits for nanoseconds. */
    return (double)(now.tv_sec % 86400) * 1e3 + (double)now.tv_nsec / 1e6;
#else /* the older C library of Windows */
    return (double)clock() * 1e3 / CLOCKS_PER_SEC;
#endif
}

static void make_spare(fgi_executor *executor, fgi_timed_frame *frame)
{
    if (frame) {
        frame->next = executor->timed_spare;
        executor->timed_spare = frame;
    }
}

/* Names are copied, as the frame's own are gone by the time that it finishes. */
static bool describe_passes(const fg_graph *graph, fgi_timed_frame *frame)
{
    const fg_plan *plan = graph->plan;
    uint32_t count = plan->stats.passes;
    frame->arena.allocator = &graph->allocator;
    fgi_arena_reset(&frame->arena);
    frame->passes = fgi_arena_take(&frame->arena, count * sizeof *frame->passes);
    frame->ticks = fgi_arena_take(&frame->arena, sizeof *frame->ticks * 2 * count);
    frame->timings = (fg_timings){fg_recording_frame(graph), count, frame->passes};
    if (!frame->passes || !frame->ticks)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pass = plan->order[i];
        frame->passes[i] = (fg_pass_timing){
            .name = fgi_arena_text(&frame->arena, fgi_pass_name(graph, pass)),
            .pass = pass,
            .queue = plan->passes[pass].queue,
        };
        if (!frame->passes[i].name)
            return false;
    }
    return true;
}

bool fgi_start_timing(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    executor->timing = executor->timed_spare;
    if (executor->timing)
        executor->timed_spare = executor->timing->next;
    else
        executor->timing = fg_allocate(&graph->allocator, 1, sizeof *executor->timing);
    if (executor->timing && describe_passes(graph, executor->timing))
        return true;
    fgi_out_of_memory(graph);
    return false;
}

void fgi_timestamp(fgi_context *context, uint32_t position, bool end)
{
    if (context->backend->timestamp)
        context->backend->timestamp(&context->base, 2 * position + end);
}

void fgi_end_timing(fg_graph *graph, bool recorded)
{
    fgi_executor *executor = graph->executor;
    fgi_timed_frame **last = &executor->timed_in_flight;
    while (*last)
        last = &(*last)->next;
    executor->timing->next = NULL;
    if (recorded)
        *last = executor->timing;
    else
        make_spare(executor, executor->timing);
    executor->timing = NULL;
}

static void read_gpu_times(const fg_graph *graph, fgi_timed_frame *frame)
{
    uint32_t count = frame->timings.count;
    const uint64_t *ticks = frame->ticks;
    graph->device->desc.backend.read_timestamps(graph->session, frame->timings.frame, frame->ticks,
                                                2 * count);
    uint64_t origin = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (ticks[2 * i])
            origin = FGI_MIN(origin, ticks[2 * i]);
    for (size_t i = 0; i < count; i++)
        if (ticks[2 * i] && ticks[2 * i + 1] >= ticks[2 * i]) {
            frame->passes[i].gpu_start_ms = (double)(ticks[2 * i] - origin) / 1e6;
            frame->passes[i].gpu_ms = (double)(ticks[2 * i + 1] - ticks[2 * i]) / 1e6;
        }
}

void fgi_deliver_timings(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    while (executor->timed_in_flight &&
           executor->timed_in_flight->timings.frame <= executor->finished) {
        fgi_timed_frame *frame = executor->timed_in_flight;
        executor->timed_in_flight = frame->next;
        frame->next = NULL;
        if (graph->device->desc.backend.timestamp && frame->timings.count)
            read_gpu_times(graph, frame);
        for (uint32_t i = 0; i < frame->timings.count; i++) /* the clock may have been set back */
            frame->passes[i].cpu_ms = FGI_MAX(frame->passes[i].cpu_ms, 0);
        make_spare(executor, executor->timed);
        executor->timed = frame;
    }
}

fg_timings fg_get_timings(const fg_graph *graph)
{
    return graph && graph->executor->timed ? graph->executor->timed->timings : (fg_timings){0};
}

void fgi_free_timings(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    fgi_timed_frame *lists[] = {executor->timed_in_flight, executor->timed, executor->timed_spare};
    for (size_t i = 0; i < sizeof lists / sizeof(fgi_timed_frame *); i++)
        for (fgi_timed_frame *frame = lists[i], *next; frame; frame = next) {
            next = frame->next;
            fgi_arena_free(&frame->arena);
            fg_free(&graph->allocator, frame);
        }
}
