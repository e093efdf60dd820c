#include "property/forgery.h"

#include "support/test.h"

#include <string.h>

static void *duplicate(void *room, const void *items, size_t count, size_t size)
{
    assert_true(count <= FORGERY_ROOM);
    return count ? memcpy(room, items, count * size) : room;
}

#define DUPLICATE(array, count)                                                                    \
    plan->array = duplicate(copy->array, plan->array, count, sizeof *copy->array)

void forge(forgery *copy, fg_graph *graph)
{
    fg_declaration declared = fg_get_declaration(graph);
    fg_plan *plan = &copy->plan;
    copy->graph = graph;
    *plan = *fg_get_plan(graph);
    DUPLICATE(steps, plan->step_count);
    DUPLICATE(order, plan->stats.passes);
    DUPLICATE(barriers, plan->barrier_count);
    DUPLICATE(attachments, plan->attachment_count);
    DUPLICATE(batches, plan->batch_count);
    DUPLICATE(heaps, plan->heap_count);
    DUPLICATE(uses, plan->use_count);
    DUPLICATE(passes, declared.pass_count);
    DUPLICATE(resources, declared.resource_count);
}

void drop_barrier(forgery *copy, const fg_barrier *barrier)
{
    uint32_t index = (uint32_t)(barrier - copy->barriers);
    for (fg_step *step = copy->steps; step < copy->steps + copy->plan.step_count; step++)
        if (index - step->first_barrier < step->barrier_count)
            copy->barriers[index] = copy->barriers[step->first_barrier + --step->barrier_count];
}

void cull_pass(forgery *copy, uint32_t pass)
{
    fg_step *step = &copy->steps[copy->passes[pass].step];
    uint32_t place = step->first_pass;
    while (copy->order[place] != pass)
        place++;
    memmove(&copy->order[place], &copy->order[place + 1],
            (--copy->plan.stats.passes - place) * sizeof *copy->order);
    copy->passes[pass].step = FG_NONE;
    if (!--step->pass_count)
        step->attachment_count = 0;
    while (++step < copy->steps + copy->plan.step_count)
        step->first_pass--;
}
