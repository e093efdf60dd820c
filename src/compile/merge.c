/* Which passes can share a physical pass, and the steps that the waves become. */
#include "compile/compiler.h"

/* The uses of a pass by slot; FG_NONE where it has none. */
typedef struct targets {
    uint32_t slots, resolved_slots; /* a bit each */
    uint32_t uses[FG_SLOT_COUNT], resolves[FG_SLOT_COUNT];
} targets;

static FGI_INLINE void find_targets(const fgi_compiler *c, const fgi_node *node, targets *found)
{
    found->slots = found->resolved_slots = 0;
    for (uint32_t i = node->first_use, end = i + node->use_count; i < end; i++) {
        const fg_planned_use *use = &c->uses[i];
        if (use->slot == FG_NO_SLOT)
            continue;
        if (use->usage == FG_RESOLVE) {
            found->resolved_slots |= 1U << use->slot;
            found->resolves[use->slot] = i;
        } else {
            found->slots |= 1U << use->slot;
            found->uses[use->slot] = i;
        }
    }
}

static bool same_in_slots(const fgi_compiler *c, uint32_t slots, const uint32_t *a,
                          const uint32_t *b)
{
    for (uint32_t slot = 0; slots >> slot; slot++)
        if (slots >> slot & 1 &&
            (c->uses[a[slot]].resource != c->uses[b[slot]].resource ||
             memcmp(&c->uses[a[slot]].range, &c->uses[b[slot]].range, sizeof(fg_range)) != 0))
            return false;
    return true;
}

static bool may_share(const fgi_compiler *c, const fgi_node *first, const fgi_node *second)
{
    return !(fgi_pass_flags(c, first->pass) & FG_PASS_ON_AFTER) &&
           !(fgi_pass_flags(c, second->pass) & FG_PASS_ON_BEFORE) &&
           !fgi_switched(&c->job.options, FG_NO_MERGING, FGI_MAX(first->pass, second->pass));
}

/* Resolves happen at the end, so the second pass must make all that the first does. */
bool fgi_can_merge(const fgi_compiler *c, const fgi_node *first, const fgi_node *second)
{
    if (!(first->flags & FGI_BINDS) || !may_share(c, first, second))
        return false;
    targets a;
    targets b;
    find_targets(c, first, &a);
    find_targets(c, second, &b);
    return a.slots == b.slots && !(a.resolved_slots & ~b.resolved_slots) &&
           same_in_slots(c, a.slots, a.uses, b.uses) &&
           same_in_slots(c, a.resolved_slots, a.resolves, b.resolves);
}

typedef struct stepper {
    fgi_compiler *c;
    uint32_t *order;
    fg_attachment *attachments;
    uint32_t started; /* transients */
} stepper;

static FGI_INLINE fg_step *add_step(fgi_compiler *c, fgi_wave *wave, uint8_t queue, uint8_t kind)
{
    if (wave->barrier_step[queue] == FG_NONE)
        wave->barrier_step[queue] = c->plan.step_count;
    fg_step *step = &c->steps[c->plan.step_count++];
    *step = (fg_step){
        .first_pass = c->plan.stats.passes,
        .first_attachment = c->plan.attachment_count,
        .fill = FG_NONE,
        .kind = kind,
        .queue = queue,
    };
    c->plan.stats.physical_passes += kind != FG_PLAIN;
    return step;
}

static uint8_t load_op_of(const fg_planned_use *use)
{
    if (use->load == FG_CLEAR)
        return FG_LOAD_OP_CLEAR;
    if (use->load == FG_DISCARD)
        return FG_LOAD_OP_DONT_CARE;
    return use->fresh ? FG_LOAD_OP_ZERO : FG_LOAD_OP_LOAD;
}

/* The first pass of a physical pass decides the loads; the last, the stores and resolves. */
static void attach(stepper *s, fg_step *step, const fgi_node *node)
{
    fgi_compiler *c = s->c;
    targets t;
    find_targets(c, node, &t);
    uint32_t slots = t.slots;
    uint32_t depth = FG_NONE;
    if (slots >> FG_DEPTH_SLOT) {
        depth = t.uses[slots >> FG_DEPTH_SLOT & 1 ? FG_DEPTH_SLOT : FG_STENCIL_SLOT];
        slots |= (uint32_t)c->resources[c->uses[depth].resource].whole.aspects / FG_DEPTH_ASPECT
                 << FG_DEPTH_SLOT;
    }
    fg_attachment *attachment = &s->attachments[step->first_attachment];
    for (; slots; slots &= slots - 1, attachment++) {
        uint8_t slot = fgi_lowest_bit(slots);
        bool declared = t.slots >> slot & 1;
        const fg_planned_use *use = &c->uses[declared ? t.uses[slot] : depth];
        if (!node->merged)
            *attachment =
                (fg_attachment){(uint32_t)(use - c->uses), FG_NONE, slot,
                                declared ? load_op_of(use) : FG_LOAD_OP_LOAD, FG_STORE_OP_NONE};
        if (declared && (use->load != FG_READ_ONLY || attachment->store != FG_STORE_OP_NONE))
            attachment->store = use->needed ? FG_STORE_OP_STORE : FG_STORE_OP_DONT_CARE;
        uint32_t resolve_slot = FGI_MIN(slot, FG_DEPTH_SLOT);
        if (t.resolved_slots >> resolve_slot & 1)
            attachment->resolve = t.resolves[resolve_slot];
    }
    c->plan.attachment_count = (uint32_t)(attachment - s->attachments);
    step->attachment_count = c->plan.attachment_count - step->first_attachment;
    const fg_planned_use *first = &c->uses[s->attachments[step->first_attachment].use];
    step->width = fgi_mip_extent(fgi_shape(c, first->resource)->width, first->range.mip);
    step->height = fgi_mip_extent(fgi_shape(c, first->resource)->height, first->range.mip);
    step->layers = first->range.layers;
}

static FGI_INLINE void note_uses(stepper *s, const fgi_node *node, uint32_t step)
{
    fgi_compiler *c = s->c;
    for (uint32_t i = node->first_use, end = i + node->use_count; i < end; i++) {
        uint32_t resource = c->uses[i].resource;
        fg_planned_resource *placed = &c->placed[resource];
        placed->last_step = step;
        if (placed->first_step == FG_NONE) {
            placed->first_step = step;
            if (c->resources[resource].origin == FG_TRANSIENT)
                c->by_start[s->started++] = resource;
        }
    }
}

/* `worker` is the last node in `step` that is no passenger. */
static FGI_INLINE bool joins(const fgi_compiler *c, const fg_step *step, const fgi_node *worker,
                             const fgi_node *node)
{
    if (node->flags & FGI_PASSENGER)
        return step && step->fill == FG_NONE;
    return node->merged || (node->kind == FG_COMPUTE && worker && worker->kind == FG_COMPUTE &&
                            worker->queue == node->queue && may_share(c, worker, node));
}

static void add_wave(stepper *s, fgi_wave *wave)
{
    fgi_compiler *c = s->c;
    wave->first_step = c->plan.step_count;
    for (uint8_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        wave->barrier_step[queue] = FG_NONE;
    /* Barriers that another queue waits for stand alone, so that it need not wait for passes too.
     */
    for (uint8_t queue = 0; wave->shared_barriers >> queue; queue++)
        if (wave->shared_barriers >> queue & 1)
            add_step(c, wave, queue, FG_PLAIN);
    if (wave->head == FG_NONE)
        add_step(c, wave, FG_GRAPHICS_QUEUE, FG_PLAIN);
    fg_step *step = NULL;
    const fgi_node *worker = NULL;
    for (uint32_t n = wave->head; n != FG_NONE; n = c->nodes[n].next) {
        const fgi_node *node = &c->nodes[n];
        if (!step || !joins(c, step, worker, node))
            step = add_step(c, wave, node->queue, node->kind);
        worker = node->flags & FGI_PASSENGER ? worker : node;
        c->step_of[n] = c->plan.step_count - 1;
        note_uses(s, node, c->step_of[n]);
        if (node->is_fill) {
            step->fill = node->first_use;
            continue;
        }
        s->order[c->plan.stats.passes++] = node->pass;
        step->pass_count++;
        c->passes[node->pass].step = c->step_of[n];
        c->passes[node->pass].queue = step->queue;
        c->passes[node->pass].placed = node->placed;
        if (node->flags & FGI_BINDS)
            attach(s, step, node);
    }
}

void fgi_make_steps(fgi_compiler *c)
{
    static const fg_batch only_batch = {{FG_NONE, FG_NONE, FG_NONE}, FG_NONE, FG_GRAPHICS_QUEUE};
    uint32_t resource_count = c->job.declaration.resource_count;
    stepper s = {c, FGI_TAKE(c, uint32_t, c->node_count),
                 FGI_TAKE(c, fg_attachment, c->use_count + c->node_count), 0};
    fg_batch *batch = fgi_enlarge(c, &only_batch, 1, 1, sizeof only_batch);
    c->plan = (fg_plan){
        .order = s.order, .attachments = s.attachments, .batches = batch, .batch_count = 1};
    c->placed =
        fgi_enlarge(c, c->planned_resources, resource_count, resource_count, sizeof *c->placed);
    c->steps =
        FGI_TAKE(c, fg_step, c->node_count + 1 + (fgi_has_several_queues(c) ? c->node_count : 0));
    c->step_of = FGI_TAKE(c, uint32_t, c->node_count);
    c->by_start = FGI_TAKE(c, uint32_t, c->transient_count);
    for (uint32_t i = 0; fgi_has_several_queues(c) && i < c->first_final_state; i++)
        if (c->states[i].queues != 1U << c->states[i].queue)
            c->waves[c->states[i].first_wave].shared_barriers |=
                (uint8_t)(1U << c->states[i].queue);
    for (uint32_t wave = 1; wave <= c->wave_count; wave++)
        add_wave(&s, &c->waves[wave]);
    c->waves[c->wave_count + 1].first_step = c->plan.step_count;
    batch->last_step = c->plan.step_count - 1;
}
