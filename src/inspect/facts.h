/* Facts about a plan that reports and the command both show. */
#ifndef FGI_FACTS_H
#define FGI_FACTS_H

#include "inspect/json.h"
#include "inspect/words.h"

#include <framegraph/framegraph.h>

/* Walks a plan's steps in order, to tell which of them wait for another queue. Start it zeroed. */
typedef struct fgi_wait_walk {
    uint32_t entered[FG_QUEUE_COUNT]; /* on each queue, 1 more than the batch of the latest step */
} fgi_wait_walk;

/* The last step that has finished once `batch` has, on its queue. */
static inline uint32_t fgi_last_step_through(const fg_plan *plan, uint32_t batch)
{
    for (uint32_t b = batch + 1; b-- > 0;)
        if (plan->batches[b].queue == plan->batches[batch].queue &&
            plan->batches[b].last_step != FG_NONE)
            return plan->batches[b].last_step;
    return FG_NONE;
}

/* Gives the steps on other queues that must finish before the walk's next step, and their count. */
static inline uint32_t fgi_next_waits(fgi_wait_walk *walk, const fg_plan *plan, const fg_step *step,
                                      uint32_t waits[FG_QUEUE_COUNT])
{
    uint32_t count = 0;
    if (walk->entered[step->queue] == step->batch + 1)
        return 0;
    walk->entered[step->queue] = step->batch + 1;
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        uint32_t batch = plan->batches[step->batch].waits[queue];
        if (batch != FG_NONE && queue != step->queue) {
            waits[count] = fgi_last_step_through(plan, batch);
            count += waits[count] != FG_NONE;
        }
    }
    return count;
}

static inline json_t *fgi_next_waits_json(fgi_wait_walk *walk, const fg_plan *plan,
                                          const fg_step *step)
{
    json_t *list = json_array();
    uint32_t waits[FG_QUEUE_COUNT];
    uint32_t count = fgi_next_waits(walk, plan, step, waits);
    for (uint32_t i = 0; i < count; i++)
        fgi_push(&list, json_integer(waits[i]));
    return list;
}

static inline json_t *fgi_stats_json(const fg_plan *plan)
{
    const fg_plan_stats *stats = &plan->stats;
    return json_pack(
        "{so si so so si si si}", "transient_bytes", fgi_json_size(stats->transient_bytes),
        "barrier_batches", (int)stats->barrier_batches, "unaliased_bytes",
        fgi_json_size(stats->unaliased_bytes), "declared_peak_bytes",
        fgi_json_size(stats->declared_peak_bytes), "passes", (int)stats->passes, "physical_passes",
        (int)stats->physical_passes, "barriers", (int)plan->barrier_count);
}

/* Such as "1920x1080 rgba16float, 5 mips". */
static inline void fgi_describe_shape(const fg_shape *shape, char text[128])
{
    if (shape->type == FG_BUFFER) {
        snprintf(text, 128, "buffer of %llu bytes", (unsigned long long)shape->size);
        return;
    }
    text += snprintf(text, 24, "%ux%u", shape->width, shape->height);
    if (shape->type == FG_TEXTURE_3D)
        text += snprintf(text, 8, "x%u", shape->depth);
    text += snprintf(text, 32, " %s%s", fg_describe_format((fg_format)shape->format)->name,
                     shape->type == FG_TEXTURE_CUBE ? " cube" : "");
    if (shape->layers > 1)
        text += snprintf(text, 16, ", %u layers", shape->layers);
    if (shape->mips > 1)
        text += snprintf(text, 16, ", %u mips", shape->mips);
    if (shape->samples > 1)
        snprintf(text, 16, ", %u samples", shape->samples);
}

/* What a step does after its barriers: a kind of pass, "fill", or "none". */
static inline const char *fgi_step_word(const fg_step *step)
{
    if (step->pass_count)
        return fgi_kind_words[step->kind];
    return step->fill != FG_NONE ? "fill" : "none";
}

#endif
