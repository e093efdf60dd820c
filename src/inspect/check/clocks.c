/* Chains of execution dependencies, and barriers on all memory, as clocks for each stage. */
#include "inspect/check/replay.h"

static const uint16_t graphics_order[] = {FG_INDIRECT_STAGE, FG_VERTEX_INPUT_STAGE, FG_VERTEX_STAGE,
                                          FG_FRAGMENT_STAGE, FG_COLOR_STAGE};

/* The stages of an access scope, which has only those that are named. */
uint32_t fgi_replay_exact(uint32_t stages)
{
    return stages & FG_EVERY_STAGE ? stages | REPLAY_DEVICE_STAGES : stages;
}

/* The depth stage is both the early and the late tests, so it lies on both sides of fragments. */
uint32_t fgi_replay_later(uint32_t stages)
{
    stages = fgi_replay_exact(stages) | FG_EVERY_STAGE;
    stages |= stages & FG_INDIRECT_STAGE ? FG_COMPUTE_STAGE : 0;
    stages |= stages & FG_DEPTH_STAGE ? FG_FRAGMENT_STAGE : 0;
    for (size_t i = 1; i < sizeof graphics_order / sizeof *graphics_order; i++)
        stages |= stages & graphics_order[i - 1] ? graphics_order[i] : 0;
    return stages | (stages & FG_VERTEX_STAGE ? FG_DEPTH_STAGE : 0);
}

static uint32_t earlier(uint32_t stages)
{
    stages = fgi_replay_exact(stages);
    stages |= stages & FG_COMPUTE_STAGE ? FG_INDIRECT_STAGE : 0;
    stages |= stages & FG_DEPTH_STAGE ? FG_FRAGMENT_STAGE : 0;
    for (size_t i = sizeof graphics_order / sizeof *graphics_order; --i > 0;)
        stages |= stages & graphics_order[i] ? graphics_order[i - 1] : 0;
    return stages | (stages & FG_COLOR_STAGE ? FG_DEPTH_STAGE : 0);
}

uint32_t fgi_replay_accesses(uint32_t access)
{
    access |= access & FG_EVERY_WRITE ? FG_WRITE_ACCESSES : 0;
    return access | (access & FG_EVERY_READ ? UINT16_MAX & ~FG_WRITE_ACCESSES : 0);
}

/* The stages whose writes a barrier makes available. Each stage has one way to write. */
uint32_t fgi_replay_flushes(const fg_barrier *barrier)
{
    uint32_t access = fgi_replay_accesses(barrier->src_access);
    uint32_t writers = (access & FG_STORAGE_WRITE ? CHECK_SHADER_STAGES : 0) |
                       (access & FG_COLOR_WRITE ? FG_COLOR_STAGE : 0) |
                       (access & FG_DEPTH_WRITE ? FG_DEPTH_STAGE : 0) |
                       (access & FG_COPY_WRITE ? FG_COPY_STAGE : 0);
    return fgi_replay_exact(barrier->src_stages) & writers;
}

static void merge(replay_clock *into, const replay_clock *from)
{
    for (uint32_t i = 0; i < REPLAY_STAGES; i++) {
        into->done[i] = FGI_MAX(into->done[i], from->done[i]);
        into->flushed[i] = FGI_MAX(into->flushed[i], from->flushed[i]);
    }
}

/* All that a barrier's first scope holds, with what earlier barriers chain to it. */
replay_clock fgi_replay_source(const replay *r, const fg_barrier *barrier)
{
    replay_clock source = {0};
    uint32_t stages = earlier(barrier->src_stages);
    REPLAY_EACH_BIT (stage, stages)
        merge(&source, &r->queues[r->queue].started[stage]);
    REPLAY_EACH_BIT (stage, stages)
        source.done[stage] = r->now;
    uint32_t flushed =
        barrier->resource == FG_NONE || barrier->aliasing ? fgi_replay_flushes(barrier) : 0;
    REPLAY_EACH_BIT (stage, flushed)
        source.flushed[stage] = r->now;
    return source;
}

void fgi_replay_advance(replay *r, const fg_barrier *barrier, const replay_clock *source)
{
    replay_queue *queue = &r->queues[r->queue];
    uint32_t waiting = fgi_replay_later(barrier->dst_stages);
    REPLAY_EACH_BIT (stage, waiting)
        merge(&queue->started[stage], source);
    if (barrier->resource != FG_NONE)
        return;
    uint32_t stages = fgi_replay_exact(barrier->dst_stages);
    uint32_t accesses = fgi_replay_accesses(barrier->dst_access);
    REPLAY_EACH_BIT (stage, stages)
        REPLAY_EACH_BIT (access, accesses)
            merge(&queue->seen[stage][access], source);
}
