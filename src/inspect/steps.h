/* Facts about a plan's steps that reports and the command both show. */
#ifndef FGI_STEPS_H
#define FGI_STEPS_H

#include "inspect/words.h"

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

/* What a step does after its barriers: a kind of pass, "fill", or "none". */
static inline const char *fgi_step_word(const fg_step *step)
{
    if (step->pass_count)
        return fgi_kind_words[step->kind];
    return step->fill != FG_NONE ? "fill" : "none";
}

#endif
