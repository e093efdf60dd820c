/* The walk over a plan's steps: barriers, physical passes, and the user's callbacks in between. */
#include "execute/executor.h"

void fgi_set_rendering(fgi_context *context, const fg_step *step)
{
    fg_rendering *rendering = &context->base.rendering;
    rendering->attachments = context->base.plan->attachments + step->first_attachment;
    rendering->attachment_count = step->attachment_count;
    rendering->width = step->width;
    rendering->height = step->height;
    rendering->layers = step->layers;
}

static uint32_t clip(int32_t *start, uint32_t length, uint32_t limit)
{
    int64_t end = FGI_MIN((int64_t)*start + length, (int64_t)limit);
    *start = (int32_t)FGI_MIN(FGI_MAX(*start, 0), (int64_t)limit);
    return end > *start ? (uint32_t)(end - *start) : 0;
}

static void clear_viewport(fgi_context *context, const fg_rect *scissor)
{
    const fg_rendering *rendering = &context->base.rendering;
    const fg_planned_pass *pass = &context->base.plan->passes[context->pass];
    uint32_t first = context->chosen ? 0 : pass->first_use;
    uint32_t count = context->chosen ? context->chosen->use_count : pass->use_count;
    for (const fg_planned_use *use = rendering->uses + first; count--; use++)
        if (use->load == FG_CLEAR_VIEWPORT)
            context->backend->clear_rect(&context->base, use->slot, scissor,
                                         &rendering->clears[use->declared]);
}

static void set_viewport(fgi_context *context, bool clear)
{
    fg_rect viewport = fg_viewport(&context->base);
    fg_rect scissor = viewport;
    scissor.width = clip(&scissor.x, scissor.width, context->base.rendering.width);
    scissor.height = clip(&scissor.y, scissor.height, context->base.rendering.height);
    context->backend->set_viewport(&context->base, &viewport, &scissor);
    if (clear && scissor.width && scissor.height)
        clear_viewport(context, &scissor);
}

void fgi_execute_chunk(fgi_context *context, const fg_step *step, uint32_t chunk)
{
    const fgi_pass *pass = &context->passes[context->pass];
    context->chunk = chunk;
    if (context->backend->push_label)
        context->backend->push_label(&context->base, pass->name);
    if (step->kind == FG_RENDER)
        set_viewport(context, chunk == 0);
    pass->execute(&context->base, pass->user);
    if (context->backend->push_label)
        context->backend->pop_label(&context->base);
    context->chunk = 0;
}

static void call(fgi_context *context, fgi_moment moment, fg_callback *callback, void *user)
{
    if (!callback || context->error->code)
        return;
    context->moment = moment;
    callback(&context->base, user);
    context->moment = FGI_IN_EXECUTE;
}

/* A pass with no planned attachments has a factory, or rasterises its viewport into nothing. */
static bool begin_rendering(fgi_context *context, const fg_step *step, fgi_choice *choice)
{
    fg_rendering *rendering = &context->base.rendering;
    if (context->graph->passes.keys[context->pass].flags & FG_PASS_FACTORY &&
        !fgi_choose_targets(context, choice))
        return false;
    if (!rendering->attachment_count) {
        fg_rect viewport = fg_viewport(&context->base);
        rendering->width =
            FGI_MAX(clip(&viewport.x, viewport.width, FG_MAX_EXTENT) + (uint32_t)viewport.x, 1);
        rendering->height =
            FGI_MAX(clip(&viewport.y, viewport.height, FG_MAX_EXTENT) + (uint32_t)viewport.y, 1);
        rendering->layers = 1;
    }
    rendering->forked = fgi_is_forked(context, (uint32_t)(step - context->base.plan->steps));
    context->backend->begin_rendering(&context->base);
    return true;
}

static void end_rendering(fgi_context *context)
{
    context->backend->end_rendering(&context->base);
    context->base.rendering.width = 0;
    context->base.rendering.forked = false;
}

static void execute(fgi_context *context, const fg_step *step, uint32_t position)
{
    if (fgi_join_chunks(context, position))
        return;
    if (fgi_is_forked(context, (uint32_t)(step - context->base.plan->steps))) {
        fgi_fork_here(context, step, position);
        return;
    }
    uint32_t chunks = context->passes[context->pass].extras->chunks;
    context->moment = chunks ? FGI_BESIDE : FGI_IN_EXECUTE;
    for (uint32_t chunk = 0; chunk < FGI_MAX(chunks, 1) && !context->error->code; chunk++)
        fgi_execute_chunk(context, step, chunk);
    context->moment = FGI_IN_EXECUTE;
}

/* Everything that a pass can have, in the manual's order. `open` tells of the physical pass. */
static void run_pass(fgi_context *context, const fg_step *step, uint32_t position, bool last,
                     bool *open)
{
    fg_graph *graph = context->graph;
    const fgi_extras *extras = context->passes[context->pass].extras;
    uint32_t flags = graph->passes.keys[context->pass].flags;
    fgi_timed_frame *timing = graph->executor->timing;
    double start = timing ? fgi_now_ms() : 0;
    /* Forked passes write their own timestamps, where they can. */
    bool stamps = timing && !(flags & FG_PASS_IDLE) &&
                  !fgi_is_forked(context, (uint32_t)(step - context->base.plan->steps));
    fgi_choice choice;
    call(context, FGI_BESIDE, extras->before, extras->frame_pass_user);
    call(context, FGI_IN_ON_BEFORE, flags & FG_PASS_ON_BEFORE ? extras->on_before : NULL,
         extras->on_before_user);
    if (stamps)
        fgi_timestamp(context, position, false);
    if (!(flags & FG_PASS_IDLE) && !context->error->code) {
        if (step->kind == FG_RENDER && !*open) {
            context->base.rendering.width = step->width;
            *open = begin_rendering(context, step, &choice);
        }
        if (!context->error->code)
            execute(context, step, position);
    }
    if (*open && (last || context->error->code)) {
        end_rendering(context);
        *open = false;
    }
    if (stamps)
        fgi_timestamp(context, position, true);
    call(context, FGI_BESIDE, extras->after, extras->frame_pass_user);
    call(context, FGI_IN_ON_AFTER, flags & FG_PASS_ON_AFTER ? extras->on_after : NULL,
         extras->on_after_user);
    if (timing) {
        timing->passes[position].cpu_ms += fgi_now_ms() - start;
        timing->passes[position].tag = fg_tag(&context->base);
    }
    if (context->chosen) {
        context->chosen = NULL;
        context->base.rendering = (fg_rendering){.uses = context->base.plan->uses,
                                                 .views = context->views,
                                                 .clears = graph->uses.clears};
    }
}

/* The step's passes from `position` on. */
static FGI_NOINLINE void run_passes(fgi_context *context, const fg_step *step, uint32_t position,
                                    bool open)
{
    const uint32_t *order = context->base.plan->order;
    uint32_t end = step->first_pass + step->pass_count;
    uint32_t last = end - 1;
    while (last > step->first_pass && context->graph->passes.keys[order[last]].flags & FG_PASS_IDLE)
        last--;
    if (open && position > last) {
        end_rendering(context);
        open = false;
    }
    if (!open) {
        fgi_set_rendering(context, step);
        context->base.rendering.width = 0;
    }
    for (; position < end && !context->error->code; position++) {
        context->pass = order[position];
        run_pass(context, step, position, position == last, &open);
    }
    if (open)
        end_rendering(context);
}

/* Most passes have only `execute`, and these two are all that they need. From a pass that has more,
   the rest of its step goes the long way. */
static FGI_INLINE void run_simple_passes(fgi_context *context, const fg_step *step)
{
    uint32_t position = step->first_pass;
    do {
        const fgi_pass *pass = &context->passes[context->pass = context->order[position]];
        if (pass->marks & FGI_ELABORATE) {
            run_passes(context, step, position, false);
            return;
        }
        pass->execute(&context->base, pass->user);
    } while (++position != step->first_pass + step->pass_count && !context->error->code);
}

static FGI_INLINE void render_simple_passes(fgi_context *context, const fg_backend *backend,
                                            const fg_step *step)
{
    uint32_t position = step->first_pass;
    const fgi_pass *pass = &context->passes[context->pass = context->order[position]];
    if (pass->marks & FGI_ELABORATE) {
        run_passes(context, step, position, false);
        return;
    }
    fgi_set_rendering(context, step);
    context->whole.width = step->width;
    context->whole.height = step->height;
    backend->begin_rendering(&context->base);
    for (;;) {
        backend->set_viewport(&context->base, &context->whole, &context->whole);
        pass->execute(&context->base, pass->user);
        if (++position == step->first_pass + step->pass_count || context->error->code)
            break;
        pass = &context->passes[context->pass = context->order[position]];
        if (pass->marks & FGI_ELABORATE) {
            run_passes(context, step, position, true);
            return;
        }
    }
    backend->end_rendering(&context->base);
    context->base.rendering.width = 0;
}

static FGI_NOINLINE void fill(fgi_context *context, const fg_planned_use *use)
{
    fgi_fill(context, use->resource, use->range,
             use->load == FG_CLEAR ? context->graph->uses.clears[use->declared]
                                   : (fg_clear_value){0});
}

static FGI_INLINE void issue_barriers(fgi_context *context, const fg_backend *backend,
                                      const fg_step *step)
{
    if (step->barrier_count)
        backend->barriers(&context->base, context->base.plan->barriers + step->first_barrier,
                          step->barrier_count);
}

void fgi_record_step(fgi_context *context, const fg_step *step)
{
    bool poison = context->graph->cache->current->options.poison;
    issue_barriers(context, context->backend, step);
    if (step->fill != FG_NONE)
        fill(context, &context->base.plan->uses[step->fill]);
    if (poison)
        fgi_poison_before(context, step);
    if (step->pass_count)
        run_passes(context, step, step->first_pass, false);
    if (poison && !context->error->code)
        fgi_poison_after(context, step);
}

/* For frames with several queues, or that are labelled, timed, poisoned or forked. */
static FGI_NOINLINE void record_with_care(fgi_context *context)
{
    const fg_plan *plan = context->base.plan;
    for (uint32_t index = 0, batch = 0; index < plan->step_count && !context->error->code;) {
        const fg_step *step = &plan->steps[index];
        if (step->batch != batch) {
            batch = step->batch;
            context->base.queue = step->queue;
            context->backend->enter_batch(&context->base, batch);
        }
        uint32_t joined = fgi_join_steps(context, index);
        if (!joined)
            fgi_record_step(context, step);
        index += FGI_MAX(joined, 1);
    }
}

void fgi_record(fgi_context *context)
{
    const fg_plan *plan = context->base.plan;
    const fg_graph *graph = context->graph;
    if (plan->batch_count > 1 || context->backend->push_label || graph->executor->timing ||
        graph->executor->chunks.count || graph->cache->current->options.poison) {
        record_with_care(context);
        return;
    }
    const fg_backend *backend = context->backend;
    const fg_step *end = plan->steps + plan->step_count;
    context->order = plan->order;
    for (const fg_step *step = plan->steps; step != end && !graph->pending.code; step++) {
        issue_barriers(context, backend, step);
        if (step->kind == FG_RENDER)
            render_simple_passes(context, backend, step);
        else if (step->pass_count)
            run_simple_passes(context, step);
        else if (step->fill != FG_NONE)
            fill(context, &context->base.plan->uses[step->fill]);
    }
}
