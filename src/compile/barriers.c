/* Turns the edges between states into barriers, each in the batch that opens its wave. */
#include "compile/compiler.h"

enum {
    ANY_QUEUE_STAGES = FG_COPY_STAGE | FG_HOST_STAGE | FG_EVERY_STAGE,
    COPY_ACCESS = FG_COPY_READ | FG_COPY_WRITE,
    SHADER_ACCESS = FG_SAMPLED_READ | FG_STORAGE_READ | FG_STORAGE_WRITE | FG_UNIFORM_READ
};

/* The semaphores cover whatever other queues do, and a queue can name only its own stages. */
static void confine(uint32_t queue, uint16_t *stages, uint16_t *access)
{
    *stages &= queue == FG_COMPUTE_QUEUE ? ANY_QUEUE_STAGES | FG_COMPUTE_STAGE | FG_INDIRECT_STAGE
                                         : ANY_QUEUE_STAGES;
    uint32_t possible = *stages & FG_EVERY_STAGE ? FG_EVERY_READ | FG_EVERY_WRITE : 0;
    if (*stages & (FG_COPY_STAGE | FG_EVERY_STAGE))
        possible |= COPY_ACCESS;
    if (*stages & (FG_COMPUTE_STAGE | FG_EVERY_STAGE) && queue == FG_COMPUTE_QUEUE)
        possible |= SHADER_ACCESS;
    if (*stages & FG_INDIRECT_STAGE)
        possible |= FG_INDIRECT_READ;
    *access &= (uint16_t)possible;
}

static FGI_NOINLINE void fit_to_queue(fg_barrier *barrier, const fgi_state *from,
                                      const fgi_state *to)
{
    if (!(from->queues >> to->queue & 1))
        barrier->src_stages = barrier->src_access = 0;
    /* All that this queue did before: in this frame it may have had the memory; and validation
       layers lose the chain of semaphores from the last frame where it passes through other queues.
     */
    if (to->queue && from->first_node->pass == FG_NONE) {
        barrier->src_stages = FG_COMPUTE_STAGE | FG_INDIRECT_STAGE | FG_COPY_STAGE;
        barrier->src_access = FG_STORAGE_WRITE | FG_COPY_WRITE;
    }
    if (to->queue) {
        confine(to->queue, &barrier->src_stages, &barrier->src_access);
        confine(to->queue, &barrier->dst_stages, &barrier->dst_access);
    }
    if (!barrier->src_stages) /* any stage will do, to follow the wait */
        barrier->src_stages = barrier->dst_stages;
}

static FGI_INLINE fg_barrier *add_barriers(fgi_state *to, fg_barrier *barrier, bool several_queues)
{
    const fgi_resource *resource = to->resource;
    FGI_EACH_EDGE (edge, to) {
        const fgi_state *from = edge->from;
        if (edge->kind >= FGI_SOFT &&
            (edge->kind == FGI_SOFT || to->first_node->placed == FG_PLACED_BY_MERGE))
            continue;
        barrier->resource = resource->index;
        barrier->range = edge->range;
        barrier->dst_stages = to->stages;
        barrier->dst_access = to->access;
        barrier->old_layout = from->layout;
        barrier->new_layout = to->layout;
        barrier->before = to->first_node->pass;
        if (edge->kind == FGI_FIRST) {
            const fgi_resource *owner = resource->earlier_owner;
            barrier->src_stages = resource->earlier_stages;
            barrier->src_access = resource->earlier_access;
            barrier->aliasing = owner != resource;
            barrier->after = owner->planned.first_step < resource->planned.first_step
                                 ? owner->last_node->pass
                                 : FG_NONE;
        } else {
            barrier->src_stages = from->busy_stages;
            barrier->src_access = from->access & FG_WRITE_ACCESSES;
            barrier->aliasing = false;
            barrier->after = from->last_node->pass;
        }
        if (several_queues)
            fit_to_queue(barrier, from, to);
        barrier++;
    }
    return barrier;
}

/* For what we cannot see: a dependency, or a switch. */
static FGI_NOINLINE fg_barrier full_barrier(const fgi_compiler *c, const fgi_wave *wave,
                                            uint32_t queue)
{
    fg_barrier barrier = fgi_full_barrier();
    for (const fgi_node *node = wave->head; node && barrier.before == FG_NONE; node = node->next)
        if (node->flags & FGI_DEPENDS && node->queue == queue) {
            barrier.before = node->pass;
            barrier.after = c->dependencies.items[c->dependencies.starts[node->pass]];
        }
    return barrier;
}

static FGI_INLINE void add_batch(fgi_compiler *c, fg_barrier *barriers, const fgi_wave *wave,
                                 uint32_t queue, bool several_queues)
{
    fg_step *step = &c->steps[wave->barrier_step[queue]];
    fg_barrier *first = barriers + c->plan.barrier_count;
    fg_barrier *end = first;
    if (wave->full_barriers >> queue & 1)
        *end++ = full_barrier(c, wave, queue);
    for (fgi_state *state = wave->states[queue]; state; state = state->next)
        end = add_barriers(state, end, several_queues);
    step->first_barrier = c->plan.barrier_count;
    step->barrier_count = (uint32_t)(end - first);
    c->plan.barrier_count += step->barrier_count;
    c->plan.stats.barrier_batches += end != first;
}

void fgi_make_barriers(fgi_compiler *c)
{
    fgi_trace_aliases(c);
    fgi_wave *waves = c->waves; /* wave 0 takes the states that need no barrier */
    waves->states[FG_GRAPHICS_QUEUE] = NULL;
    for (fgi_state *state = c->states_end, *first = c->states; state-- != first;) {
        fgi_state **head = &waves[state->first_wave].states[state->queue];
        state->next = *head;
        *head = state;
    }
    uint32_t most = c->edge_count + (uint32_t)(c->states_end - c->states);
    fg_barrier *barriers = FGI_KEEP(
        c, fg_barrier, most + (c->releases || c->job.options.switches ? c->plan.step_count : 0));
    c->plan.barriers = barriers;
    for (const fgi_wave *wave = waves + 1, *end = wave + c->wave_count; wave != end; wave++) {
        if (!fgi_has_several_queues(c)) {
            add_batch(c, barriers, wave, FG_GRAPHICS_QUEUE, false);
            continue;
        }
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
            if (wave->barrier_step[queue] != FG_NONE)
                add_batch(c, barriers, wave, queue, true);
    }
}
