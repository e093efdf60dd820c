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
    if (to->queue) {
        confine(to->queue, &barrier->src_stages, &barrier->src_access);
        confine(to->queue, &barrier->dst_stages, &barrier->dst_access);
    }
    if (!barrier->src_stages) /* any stage will do, to follow the wait */
        barrier->src_stages = barrier->dst_stages;
}

static FGI_INLINE uint32_t pass_of(const fgi_compiler *c, uint32_t node)
{
    return node == FG_NONE ? FG_NONE : c->nodes[node].pass;
}

static FGI_INLINE fg_barrier *add_barriers(const fgi_compiler *c, const fgi_state *to,
                                           const fgi_heritage *heritages, fg_barrier *barrier)
{
    const fgi_edge *edge = &c->edges[to->first_edge];
    for (const fgi_edge *end = edge + to->edge_count; edge < end; edge++) {
        const fgi_state *from = &c->states[edge->from];
        if (edge->kind && (edge->kind == FGI_SOFT || c->nodes[to->first_node].merged))
            continue;
        fg_range whole = c->resources[edge->resource].whole;
        *barrier = (fg_barrier){
            .resource = edge->resource,
            .range = edge->range,
            .src_stages = from->busy_stages,
            .src_access = from->access & FG_WRITE_ACCESSES,
            .dst_stages = to->stages,
            .dst_access = to->access,
            .old_layout = from->layout,
            .new_layout = to->layout,
            .after = pass_of(c, from->last_node),
            .before = pass_of(c, to->first_node),
        };
        barrier->range.aspects = whole.aspects;
        barrier->range.view = whole.view;
        if (edge->from == FGI_UNDEFINED_STATE) {
            const fgi_heritage *heritage = &heritages[edge->resource];
            barrier->src_stages = heritage->stages;
            barrier->src_access = heritage->access;
            barrier->aliasing = heritage->owner != edge->resource;
            if (c->placed[heritage->owner].first_step < c->placed[edge->resource].first_step)
                barrier->after = c->nodes[c->resources[heritage->owner].last_node].pass;
        }
        if (fgi_has_several_queues(c))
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
    for (uint32_t n = wave->head; n != FG_NONE && barrier.before == FG_NONE; n = c->nodes[n].next)
        if (c->nodes[n].flags & FGI_DEPENDS && c->nodes[n].queue == queue) {
            barrier.before = c->nodes[n].pass;
            barrier.after = c->dependencies.items[c->dependencies.starts[barrier.before]];
        }
    return barrier;
}

void fgi_make_barriers(fgi_compiler *c)
{
    const fgi_heritage *heritages = fgi_trace_aliases(c);
    uint32_t *heads = FGI_FILLED(c, uint32_t, c->plan.step_count, UINT8_MAX);
    uint32_t *next = FGI_TAKE(c, uint32_t, c->state_count);
    for (uint32_t i = c->state_count; i--;) {
        const fgi_state *state = &c->states[i];
        if (state->first_wave) {
            uint32_t *head = &heads[c->waves[state->first_wave].barrier_step[state->queue]];
            next[i] = *head;
            *head = i;
        }
    }
    fg_barrier *barriers = FGI_TAKE(c, fg_barrier, (size_t)c->edge_count + c->plan.step_count);
    fg_barrier *end = barriers;
    for (const fgi_wave *wave = &c->waves[1]; wave <= &c->waves[c->wave_count]; wave++)
        for (uint32_t queue = 0; c->queues >> queue; queue++) {
            if (wave->barrier_step[queue] == FG_NONE)
                continue;
            fg_step *step = &c->steps[wave->barrier_step[queue]];
            step->first_barrier = (uint32_t)(end - barriers);
            if (wave->full_barriers >> queue & 1)
                *end++ = full_barrier(c, wave, queue);
            for (uint32_t i = heads[wave->barrier_step[queue]]; i != FG_NONE; i = next[i])
                end = add_barriers(c, &c->states[i], heritages, end);
            step->barrier_count = (uint32_t)(end - barriers) - step->first_barrier;
            c->plan.stats.barrier_batches += step->barrier_count > 0;
        }
    c->plan.barriers = barriers;
    c->plan.barrier_count = (uint32_t)(end - barriers);
}
