/* Records the passes that opted in on the user's threads, ahead of the walk that joins them. */
#include "execute/executor.h"

/* Callbacks between passes could record nothing into a render pass that takes only forks. */
static bool can_fork(const fgi_context *context, const fg_step *step)
{
    const fg_graph *graph = context->graph;
    bool wanted = false;
    for (uint32_t i = 0; i < step->pass_count; i++) {
        uint32_t pass = graph->plan->order[step->first_pass + i];
        const fgi_extras *extras = context->passes[pass].extras;
        if (extras->before || extras->after ||
            graph->passes.keys[pass].flags & (FGI_HOOKS | FG_PASS_FACTORY | FG_PASS_NO_TARGETS))
            return false;
        wanted |= extras->chunks && !fgi_switched(&graph->options, FG_NO_PARALLEL, pass);
    }
    return wanted;
}

static bool add_job(fg_graph *graph, fgi_chunk job)
{
    fgi_executor *executor = graph->executor;
    if (!FGI_RESERVE(&graph->allocator, executor->chunks, executor->chunks.count + 1))
        return false;
    executor->chunks.items[executor->chunks.count++] = job;
    return true;
}

/* Whether whole steps could go on from that job with the step at `index`. */
static bool is_next_after(const fg_plan *plan, const fgi_chunk *job, uint32_t index)
{
    return job->step_count && job->step + job->step_count == index &&
           plan->steps[index].batch == plan->steps[job->step].batch;
}

/* A step that is one job anyway goes to its thread whole, with its neighbours, which leaves this
   thread next to nothing. Not so with poison, whose transfers are for this thread. */
static bool can_fork_whole(const fgi_context *context, const fg_step *step)
{
    return context->base.forks_steps && !context->graph->cache->current->options.poison &&
           step->pass_count == 1 &&
           context->passes[context->base.plan->order[step->first_pass]].extras->chunks == 1;
}

/* A job takes half of a thread's share of what is left, so the last are short and end together. */
static bool add_whole_step(fg_graph *graph, uint32_t index, fg_fork_counts *counts)
{
    const fg_plan *plan = graph->plan;
    if (graph->executor->chunks.count) {
        fgi_chunk *last = &graph->executor->chunks.items[graph->executor->chunks.count - 1];
        if (is_next_after(plan, last, index) &&
            last->step_count < (plan->step_count - last->step) / (2 * graph->jobs.threads)) {
            last->step_count++;
            return true;
        }
    }
    counts->of[FG_FORK_STEPS][plan->steps[index].queue]++;
    return add_job(
        graph,
        (fgi_chunk){.step = index, .step_count = 1, .position = plan->steps[index].first_pass});
}

static bool add_chunks(fg_graph *graph, uint32_t index, fg_fork_counts *counts)
{
    const fg_step *step = &graph->plan->steps[index];
    for (uint32_t position = step->first_pass; position < step->first_pass + step->pass_count;
         position++) {
        uint32_t pass = graph->plan->order[position];
        uint32_t chunks = graph->passes.items[pass].extras->chunks;
        if (fgi_switched(&graph->options, FG_NO_PARALLEL, pass))
            chunks = 0;
        counts->of[FG_FORK_CHUNK][step->queue] += FGI_MAX(chunks, 1);
        for (uint32_t chunk = 0; chunk < chunks; chunk++)
            if (!add_job(graph, (fgi_chunk){.step = index, .position = position, .chunk = chunk}))
                return false;
    }
    return true;
}

static bool list_jobs(fgi_context *context, fg_fork_counts *counts)
{
    fg_graph *graph = context->graph;
    fgi_executor *executor = graph->executor;
    for (uint32_t index = 0; index < graph->plan->step_count; index++) {
        const fg_step *step = &graph->plan->steps[index];
        if (can_fork(context, step) &&
            !(can_fork_whole(context, step) ? add_whole_step : add_chunks)(graph, index, counts))
            return false;
    }
    return fg_reserve(&graph->allocator, &executor->forks.items, &executor->forks.capacity,
                      executor->chunks.count, sizeof(void *)) &&
           FGI_RESERVE(&graph->allocator, executor->thread_errors, graph->jobs.threads);
}

static bool start_fork(fgi_context *context, fg_fork_kind kind)
{
    context->backend->fork(&context->base, kind);
    if (!context->base.commands)
        fgi_fail_pass(context, FG_ERROR_DEVICE, "got no command buffer to record into");
    return context->base.commands != NULL;
}

static void *record_steps(fgi_context *context, const fg_step *step, uint32_t count)
{
    context->base.rendering.width = 0;
    if (!start_fork(context, FG_FORK_STEPS))
        return NULL;
    for (; count-- && !context->error->code; step++)
        fgi_record_step(context, step);
    context->backend->end_fork(&context->base);
    return context->base.commands;
}

/* Records some chunks of the context's pass into commands of their own. */
static void *record_fork(fgi_context context, const fg_step *step, uint32_t position,
                         uint32_t chunk, uint32_t end)
{
    bool timed = context.graph->executor->timing != NULL;
    uint32_t chunks = context.passes[context.pass].extras->chunks;
    if (!start_fork(&context, FG_FORK_CHUNK))
        return NULL;
    if (timed && chunk == 0)
        fgi_timestamp(&context, position, false);
    for (; chunk < end && !context.error->code; chunk++)
        fgi_execute_chunk(&context, step, chunk);
    if (timed && end >= chunks)
        fgi_timestamp(&context, position, true);
    context.backend->end_fork(&context.base);
    return context.base.commands;
}

static void record_chunk(void *data, uint32_t index, uint32_t thread)
{
    fgi_context context = *(const fgi_context *)data;
    fgi_executor *executor = context.graph->executor;
    if (index >= executor->chunks.count || thread >= context.graph->jobs.threads ||
        executor->thread_errors.items[thread].code)
        return;
    fgi_chunk *chunk = &executor->chunks.items[index];
    const fg_step *step = &context.base.plan->steps[chunk->step];
    double start = executor->timing ? fgi_now_ms() : 0;
    context.error = &executor->thread_errors.items[thread];
    context.base.thread = thread;
    context.base.queue = step->queue;
    context.pass = context.base.plan->order[chunk->position];
    context.moment = FGI_BESIDE;
    if (chunk->step_count) {
        executor->forks.items[index] = record_steps(&context, step, chunk->step_count);
        return;
    }
    fgi_set_rendering(&context, step);
    context.base.rendering.forked = step->kind == FG_RENDER;
    executor->forks.items[index] =
        record_fork(context, step, chunk->position, chunk->chunk, chunk->chunk + 1);
    chunk->cpu_ms = executor->timing ? fgi_now_ms() - start : 0;
}

static void gather_errors(fg_graph *graph)
{
    const fgi_executor *executor = graph->executor;
    for (uint32_t i = 0; i < graph->jobs.threads; i++)
        if (executor->thread_errors.items[i].code)
            fg_report(graph, executor->thread_errors.items[i].code,
                      executor->thread_errors.items[i].message);
    for (uint32_t i = 0; i < executor->chunks.count; i++)
        if (!executor->forks.items[i])
            fgi_fail(graph, FG_ERROR_ARGUMENT,
                     "the job system left a job out; it must run each, with a thread below %u",
                     graph->jobs.threads);
}

void fgi_record_chunks(fgi_context *context)
{
    fg_graph *graph = context->graph;
    fgi_executor *executor = graph->executor;
    fg_fork_counts counts = {0};
    if (!list_jobs(context, &counts))
        fgi_out_of_memory(graph);
    if (graph->pending.code || !executor->chunks.count)
        return;
    fg_result result = context->backend->reserve_forks(graph->session, &counts);
    if (result) {
        fgi_fail_device(graph, result, "make", "the command buffers of the threads");
        return;
    }
    memset(executor->forks.items, 0, executor->chunks.count * sizeof(void *));
    for (uint32_t i = 0; i < graph->jobs.threads; i++)
        executor->thread_errors.items[i].code = FG_OK;
    executor->next_chunk = 0;
    executor->forked_step = FG_NONE;
    graph->jobs.run(record_chunk, context, executor->chunks.count, graph->jobs.user);
    gather_errors(graph);
}

/* Only the graph's own thread joins. */
static bool has_forks(const fgi_context *context)
{
    return context->graph->executor->chunks.count && context->error == &context->graph->pending;
}

bool fgi_is_forked(const fgi_context *context, uint32_t step)
{
    const fgi_executor *executor = context->graph->executor;
    return has_forks(context) && (executor->forked_step == step ||
                                  (executor->next_chunk < executor->chunks.count &&
                                   executor->chunks.items[executor->next_chunk].step == step));
}

static void join(fgi_context *context, fg_fork_kind kind, uint32_t end)
{
    fgi_executor *executor = context->graph->executor;
    context->backend->join(&context->base, kind, &executor->forks.items[executor->next_chunk],
                           end - executor->next_chunk);
    executor->next_chunk = end;
}

uint32_t fgi_join_steps(fgi_context *context, uint32_t step)
{
    const fgi_executor *executor = context->graph->executor;
    const fg_step *steps = context->base.plan->steps;
    uint32_t count = 0;
    uint32_t end = executor->next_chunk;
    for (; end < executor->chunks.count; end++) {
        const fgi_chunk *job = &executor->chunks.items[end];
        if (!job->step_count || job->step != step + count ||
            steps[job->step].batch != steps[step].batch)
            break;
        count += job->step_count;
    }
    if (count)
        join(context, FG_FORK_STEPS, end);
    return count;
}

bool fgi_join_chunks(fgi_context *context, uint32_t position)
{
    fgi_executor *executor = context->graph->executor;
    if (!has_forks(context))
        return false;
    uint32_t end = executor->next_chunk;
    for (; end < executor->chunks.count && executor->chunks.items[end].position == position; end++)
        if (executor->timing)
            executor->timing->passes[position].cpu_ms += executor->chunks.items[end].cpu_ms;
    if (end == executor->next_chunk)
        return false;
    executor->forked_step = executor->chunks.items[end - 1].step;
    join(context, FG_FORK_CHUNK, end);
    return true;
}

void fgi_fork_here(fgi_context *context, const fg_step *step, uint32_t position)
{
    uint32_t chunks = context->passes[context->pass].extras->chunks;
    void *fork = record_fork(*context, step, position, 0, FGI_MAX(chunks, 1));
    if (fork && !context->error->code)
        context->backend->join(&context->base, FG_FORK_CHUNK, &fork, 1);
}
