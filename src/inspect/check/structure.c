/* The plan as data: every index in range, each pass once, and batches that cannot deadlock. */
#include "inspect/check/checker.h"

static bool within(uint32_t first, uint32_t count, uint32_t total)
{
    return count == 0 || (uint64_t)first + count <= total;
}

static bool is_range(const checker *c, uint32_t resource, fg_range range)
{
    return resource < c->declared.resource_count &&
           c->declared.resources[resource].origin != FG_VACANT && range.mips && range.layers &&
           range.aspects && fgi_check_covers(fgi_check_whole(c, resource), range);
}

static bool check_arrays(checker *c)
{
    const fg_plan *plan = c->plan;
    for (uint32_t i = 0; i < plan->barrier_count; i++) {
        const fg_barrier *barrier = &plan->barriers[i];
        if (barrier->old_layout >= FG_LAYOUT_COUNT || barrier->new_layout >= FG_LAYOUT_COUNT ||
            (barrier->resource != FG_NONE && !is_range(c, barrier->resource, barrier->range)))
            return fgi_check_fault(c, "barrier %u is malformed.", i);
    }
    for (uint32_t i = 0; i < plan->use_count; i++)
        if (plan->uses[i].layout >= FG_LAYOUT_COUNT ||
            !is_range(c, plan->uses[i].resource, plan->uses[i].range))
            return fgi_check_fault(c, "use %u is malformed.", i);
    for (uint32_t i = 0; i < plan->attachment_count; i++) {
        const fg_attachment *attachment = &plan->attachments[i];
        if (attachment->use >= plan->use_count || attachment->slot >= FG_SLOT_COUNT ||
            (attachment->resolve != FG_NONE && attachment->resolve >= plan->use_count) ||
            attachment->load > FG_LOAD_OP_DONT_CARE || attachment->store > FG_STORE_OP_NONE)
            return fgi_check_fault(c, "attachment %u is malformed.", i);
    }
    return true;
}

static bool check_batches(checker *c)
{
    const fg_plan *plan = c->plan;
    if (!plan->batch_count || plan->batches[0].queue != FG_GRAPHICS_QUEUE ||
        plan->batches[plan->batch_count - 1].queue != FG_GRAPHICS_QUEUE)
        return fgi_check_fault(c, "it does not start and end on the graphics queue.");
    bool exists[FG_QUEUE_COUNT] = {true, c->device->caps.compute_queue,
                                   c->device->caps.transfer_queue};
    for (uint32_t i = 0; i < plan->batch_count; i++) {
        const fg_batch *batch = &plan->batches[i];
        if (batch->queue >= FG_QUEUE_COUNT || !exists[batch->queue])
            return fgi_check_fault(c, "batch %u is on a queue that the device lacks.", i);
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
            uint32_t other = batch->waits[queue];
            if (other != FG_NONE && (other >= i || plan->batches[other].queue != queue))
                return fgi_check_fault(c, "batch %u waits for no earlier batch of that queue.", i);
        }
    }
    return true;
}

static bool place_passes(checker *c, uint32_t index, uint32_t *placed)
{
    const fg_step *step = &c->plan->steps[index];
    if (step->pass_count && step->first_pass != *placed)
        return fgi_check_fault(c, "step %u does not take the next passes of the order.", index);
    for (uint32_t i = 0; i < step->pass_count; i++) {
        uint32_t pass = c->plan->order[*placed];
        if (pass >= c->declared.pass_count)
            return fgi_check_fault(c, "step %u has a pass that was not declared.", index);
        const fg_planned_pass *planned = &c->plan->passes[pass];
        if (c->passes[pass].place != FG_NONE || planned->step != index ||
            planned->queue != step->queue ||
            !within(planned->first_use, planned->use_count, c->plan->use_count))
            return fgi_check_fault(c, "pass '%s' is not in the one step that it names.",
                                   fgi_check_pass_name(c, pass));
        c->passes[pass].place = (*placed)++;
    }
    return true;
}

static bool check_step_list(checker *c)
{
    const fg_plan *plan = c->plan;
    uint32_t placed = 0, open[FG_QUEUE_COUNT] = {0};
    for (uint32_t i = 0; i < plan->step_count; i++) {
        const fg_step *step = &plan->steps[i];
        if (!within(step->first_barrier, step->barrier_count, plan->barrier_count) ||
            !within(step->first_pass, step->pass_count, plan->stats.passes) ||
            !within(step->first_attachment, step->attachment_count, plan->attachment_count) ||
            (step->fill != FG_NONE && step->fill >= plan->use_count))
            return fgi_check_fault(c, "step %u is malformed.", i);
        if (step->batch >= plan->batch_count || plan->batches[step->batch].queue != step->queue ||
            step->batch < open[step->queue])
            return fgi_check_fault(c, "step %u is not in the open batch of its queue.", i);
        open[step->queue] = step->batch;
        if (!place_passes(c, i, &placed))
            return false;
    }
    for (uint32_t i = 0; i < c->declared.pass_count; i++)
        if (c->passes[i].place == FG_NONE && plan->passes[i].step != FG_NONE)
            return fgi_check_fault(c, "pass '%s' is neither culled nor in a step.",
                                   fgi_check_pass_name(c, i));
    return true;
}

static bool sort_by_batch(checker *c)
{
    const fg_plan *plan = c->plan;
    uint32_t *starts = fgi_check_take(c, (size_t)plan->batch_count + 1, sizeof *starts);
    c->schedule = fgi_check_take(c, plan->step_count, sizeof *c->schedule);
    if (!starts || !c->schedule)
        return false;
    for (uint32_t i = 0; i < plan->step_count; i++)
        starts[plan->steps[i].batch + 1]++;
    for (uint32_t i = 0; i < plan->batch_count; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < plan->step_count; i++)
        c->schedule[starts[plan->steps[i].batch]++] = i;
    for (uint32_t i = 0, start = 0; i < plan->batch_count; start = starts[i++])
        if (plan->batches[i].last_step !=
            (starts[i] > start ? c->schedule[starts[i] - 1] : FG_NONE))
            return fgi_check_fault(c, "batch %u names the wrong last step.", i);
    return true;
}

bool fgi_check_structure(checker *c)
{
    return check_arrays(c) && check_batches(c) && check_step_list(c) && sort_by_batch(c);
}
