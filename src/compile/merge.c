/* Which passes can share a physical pass, and the steps that the waves become. */
#include "compile/compiler.h"

static FGI_INLINE bool same_view(const fg_planned_use *a, const fg_planned_use *b)
{
    return a->resource == b->resource && memcmp(&a->range, &b->range, sizeof a->range) == 0;
}

static FGI_INLINE bool may_share(const fgi_compiler *c, const fgi_node *first,
                                 const fgi_node *second)
{
    return !(first->pass_flags & FG_PASS_ON_AFTER) && !(second->pass_flags & FG_PASS_ON_BEFORE) &&
           !fgi_switched(&c->job.options, FG_NO_MERGING, FGI_MAX(first->pass, second->pass));
}

/* For two with as many targets. Resolves happen at the end, so the second must make the first's. */
bool fgi_can_merge(const fgi_compiler *c, const fgi_node *first, const fgi_node *second)
{
    for (uint32_t i = 0; i < first->target_count; i++) {
        const fg_attachment *a = &first->targets[i];
        const fg_attachment *b = &second->targets[i];
        if (a->slot != b->slot || c->uses[b->use].load == FG_CLEAR ||
            !same_view(&c->uses[a->use], &c->uses[b->use]))
            return false;
        if (a->resolve != FG_NONE &&
            (b->resolve == FG_NONE || !same_view(&c->uses[a->resolve], &c->uses[b->resolve])))
            return false;
    }
    return may_share(c, first, second);
}

/* The ends of the plan's arrays so far. */
typedef struct stepper {
    fgi_compiler *c;
    fg_step *step;
    fg_attachment *attachment;
    uint32_t *order;
    fgi_resource **started;
    uint32_t steps, passes, attachments, physical_passes;
} stepper;

static FGI_INLINE fg_step *add_step(stepper *s, fgi_wave *wave, uint8_t queue, uint8_t kind)
{
    if (wave->barrier_step[queue] == FG_NONE)
        wave->barrier_step[queue] = s->steps;
    s->steps++;
    s->physical_passes += kind != FG_PLAIN;
    *s->step = (fg_step){.first_pass = s->passes,
                         .first_attachment = s->attachments,
                         .fill = FG_NONE,
                         .kind = kind,
                         .queue = queue};
    return s->step++;
}

/* The first pass of a physical pass decides the loads. */
static FGI_INLINE void attach(stepper *s, fg_step *step, const fgi_node *node)
{
    static const uint8_t load_ops[] = {FG_LOAD_OP_LOAD, FG_LOAD_OP_CLEAR, FG_LOAD_OP_DONT_CARE,
                                       FG_LOAD_OP_LOAD, FG_LOAD_OP_LOAD};
    const fgi_compiler *c = s->c;
    const fg_planned_use *first = &c->uses[node->targets->use];
    const fg_shape *shape = fgi_shape(c, first->resource);
    step->attachment_count = node->target_count;
    step->width = first->range.mip ? fgi_mip_extent(shape->width, first->range.mip) : shape->width;
    step->height =
        first->range.mip ? fgi_mip_extent(shape->height, first->range.mip) : shape->height;
    step->layers = first->range.layers;
    s->attachments += node->target_count;
    for (const fg_attachment *target = node->targets, *end = target + node->target_count;
         target != end; target++) {
        const fg_planned_use *use = &c->uses[target->use];
        const fgi_touch *touch = &c->touches[target->use];
        fg_attachment *attachment = s->attachment++;
        *attachment = *target;
        attachment->store = FG_STORE_OP_NONE;
        if (use->slot != target->slot || use->load == FG_READ_ONLY) /* or not declared at all */
            continue;
        attachment->load = touch->fresh ? FG_LOAD_OP_ZERO : load_ops[use->load];
        attachment->store = touch->needed ? FG_STORE_OP_STORE : FG_STORE_OP_DONT_CARE;
    }
}

/* The last decides the stores and resolves. */
static FGI_INLINE void continue_attachments(const stepper *s, const fgi_node *node)
{
    fg_attachment *attachment = s->attachment - node->target_count;
    for (const fg_attachment *target = node->targets; attachment != s->attachment;
         target++, attachment++) {
        const fg_planned_use *use = &s->c->uses[target->use];
        attachment->resolve = target->resolve;
        if (use->slot == target->slot &&
            (use->load != FG_READ_ONLY || attachment->store != FG_STORE_OP_NONE))
            attachment->store =
                s->c->touches[target->use].needed ? FG_STORE_OP_STORE : FG_STORE_OP_DONT_CARE;
    }
}

static FGI_INLINE void note_uses(stepper *s, const fgi_node *node)
{
    uint32_t step = s->steps - 1;
    FGI_EACH_TOUCH (touch, node) {
        fgi_resource *resource = touch->resource;
        resource->planned.last_step = step;
        if (resource->planned.first_step == FG_NONE) {
            resource->planned.first_step = step;
            *s->started = resource;
            s->started += resource->origin == FG_TRANSIENT;
        }
    }
}

/* `worker` is the last node in `step` that is no passenger. */
static FGI_INLINE bool joins(const fgi_compiler *c, const fg_step *step, const fgi_node *worker,
                             const fgi_node *node)
{
    if (node->flags & FGI_PASSENGER)
        return step->fill == FG_NONE;
    return node->placed == FG_PLACED_BY_MERGE ||
           (node->kind == FG_COMPUTE && step->kind == FG_COMPUTE && step->queue == node->queue &&
            may_share(c, worker, node));
}

static FGI_INLINE void add_to_step(stepper *s, fg_step *step, fgi_node *node)
{
    node->step = s->steps - 1;
    note_uses(s, node);
    if (node->is_fill) {
        step->fill = node->touches->use;
        return;
    }
    fg_planned_pass *pass = &s->c->passes[node->pass];
    pass->step = node->step;
    pass->queue = step->queue;
    pass->placed = node->placed;
    s->order[s->passes++] = node->pass;
    step->pass_count++;
    if (node->placed == FG_PLACED_BY_MERGE)
        continue_attachments(s, node);
    else if (node->target_count)
        attach(s, step, node);
}

static FGI_INLINE void add_wave(stepper *s, fgi_wave *wave)
{
    wave->first_step = s->steps;
    for (size_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
        wave->barrier_step[queue] = FG_NONE;
        wave->states[queue] = NULL;
    }
    /* Barriers that another queue waits for stand alone, so it need not wait for passes too. */
    for (uint32_t queues = wave->head ? wave->shared_barriers : 1 << FG_GRAPHICS_QUEUE; queues;
         queues &= queues - 1)
        add_step(s, wave, fgi_lowest_bit(queues), FG_PLAIN);
    fg_step *step = NULL;
    const fgi_node *worker = wave->head;
    for (fgi_node *node = wave->head; node; node = node->next) {
        if (!step || !joins(s->c, step, worker, node))
            step = add_step(s, wave, node->queue, node->kind);
        worker = node->flags & FGI_PASSENGER ? worker : node;
        add_to_step(s, step, node);
    }
}

void fgi_make_steps(fgi_compiler *c)
{
    bool several_queues = fgi_has_several_queues(c);
    stepper s = {
        .c = c,
        .step = c->steps = FGI_KEEP(c, fg_step, (c->node_count << several_queues) + 1),
        .attachment = FGI_KEEP(c, fg_attachment, c->target_starts[c->job.declaration.pass_count]),
        .order = FGI_KEEP(c, uint32_t, c->node_count),
        .started = c->by_start = FGI_TAKE(c, fgi_resource *, c->transient_count + 1),
    };
    fg_batch *batch = FGI_KEEP(c, fg_batch, 1);
    c->plan = (fg_plan){.steps = s.step,
                        .order = s.order,
                        .attachments = s.attachment,
                        .batches = batch,
                        .batch_count = 1};
    for (const fgi_state *state = c->states; several_queues && state < c->final_states; state++)
        if (state->queues != 1U << state->queue)
            c->waves[state->first_wave].shared_barriers |= (uint8_t)(1U << state->queue);
    fgi_wave *wave = &c->waves[1];
    for (const fgi_wave *end = wave + c->wave_count; wave != end; wave++)
        add_wave(&s, wave);
    wave->first_step = c->plan.step_count = s.steps;
    c->plan.attachment_count = s.attachments;
    c->plan.stats.passes = s.passes;
    c->plan.stats.physical_passes = s.physical_passes;
    *batch = (fg_batch){{FG_NONE, FG_NONE, FG_NONE}, s.steps - 1, FG_GRAPHICS_QUEUE};
}
