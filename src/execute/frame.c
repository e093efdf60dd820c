/* A frame from its build to its end: building, running, and collecting what has finished. */
#include "execute/executor.h"

enum {
    TIDY_EVERY = 16 /* frames */
};

void fgi_fail_device(fg_graph *graph, fg_result code, const char *doing, const char *name)
{
    graph->executor->lost |= code == FG_ERROR_DEVICE_LOST;
    fgi_fail(graph, code, "the device could not %s %s%s%s: %s", doing, name ? "\"" : "the frame",
             name ? name : "", name ? "\"" : "",
             graph->device->desc.backend.explain(graph->session));
}

/* An error comes out once. */
static FGI_COLD fg_result take_error(fg_graph *graph)
{
    graph->last_error = graph->pending;
    graph->pending.code = FG_OK;
    return graph->last_error.code;
}

static FGI_COLD fg_result refuse(fg_graph *graph, fg_result code, const char *call, const char *why)
{
    if (!graph)
        return FG_ERROR_ARGUMENT;
    fgi_make_error(&graph->last_error, code, "%s %s", call, why);
    fgi_log(graph, &graph->last_error);
    return code;
}

static bool is_free(const fg_graph *graph)
{
    return graph && !graph->busy && !graph->nesting;
}

static FGI_COLD fg_result refuse_busy(fg_graph *graph, const char *call)
{
    return refuse(graph, FG_ERROR_CALL_ORDER, call,
                  "was called inside a callback; call it outside");
}

static FGI_NOINLINE void observe(fg_graph *graph,
                                 fg_result (*callback)(fg_graph *, fg_error *, void *))
{
    if (!callback || graph->pending.code)
        return;
    fg_error error = {FG_OK, ""};
    graph->nesting++;
    fg_result result = callback(graph, &error, graph->observer.user);
    graph->nesting--;
    error.message[sizeof error.message - 1] = '\0';
    fg_report(graph, result, error.message);
}

static FGI_INLINE fg_result build(fg_graph *graph)
{
    if (graph->phase == FGI_NO_FRAME_OPEN)
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "there is no frame to build or run: none was begun, or it ended with an error, or "
                 "with a change to what it used; start one with fg_begin");
    if (graph->phase != FGI_DECLARING)
        return graph->pending.code ? take_error(graph) : FG_OK;
    if (graph->observer.declared) {
        fgi_resolve_late_links(graph);
        observe(graph, graph->observer.declared);
    }
    if (!graph->pending.code)
        fgi_seal(graph);
    graph->phase = FGI_BUILT;
    if (!graph->pending.code && fgi_find_plan(graph, &graph->pending))
        fgi_log(graph, &graph->pending);
    if (!graph->pending.code)
        graph->plan = &graph->cache->current->plan;
    if (graph->observer.built) {
        graph->busy = true;
        observe(graph, graph->observer.built);
        graph->busy = false;
    }
    if (!graph->pending.code)
        return FG_OK;
    fgi_end_frame(graph);
    return take_error(graph);
}

fg_result fg_build(fg_graph *graph)
{
    return is_free(graph) ? build(graph) : refuse_busy(graph, "fg_build");
}

fg_result fg_take_error(fg_graph *graph)
{
    if (!is_free(graph))
        return refuse_busy(graph, "fg_take_error");
    if (!graph->pending.code)
        return FG_OK;
    if (graph->phase == FGI_DECLARING)
        fgi_end_frame(graph);
    return take_error(graph);
}

const fg_plan *fg_get_plan(const fg_graph *graph)
{
    return graph ? graph->plan : NULL;
}

void fg_clear_cache(fg_graph *graph)
{
    if (!fgi_may_change(graph, "fg_clear_cache"))
        return;
    if (graph->nesting) {
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "fg_clear_cache was called while passes were being added");
        return;
    }
    fgi_end_frame(graph);
    fgi_forget_plans(graph->cache);
}

static FGI_INLINE void collect(fg_graph *graph, bool wait)
{
    fgi_executor *executor = graph->executor;
    fg_result result = FG_OK;
    if (!executor->lost)
        result = graph->device->desc.backend.finished(graph->session, wait, &executor->finished);
    if (result)
        fgi_fail_device(graph, result, "finish", NULL);
    else if (executor->lost)
        fgi_fail(graph, FG_ERROR_DEVICE_LOST,
                 "the device was lost; destroy the graph and the device");
    graph->busy = true;
    if (executor->readbacks.count)
        fgi_deliver_readbacks(graph);
    if (executor->lost)
        fgi_cancel_readbacks(graph, FG_ERROR_DEVICE_LOST, true);
    graph->busy = false;
    if (executor->timed_in_flight)
        fgi_deliver_timings(graph);
    if (graph->objects_stale)
        fgi_drop_stale_objects(graph);
    if (executor->objects.garbage)
        fgi_destroy_garbage(graph, executor->finished);
}

/* An error of the declaration stays for its build. */
static fg_result collect_alone(fg_graph *graph, const char *call, bool wait)
{
    if (!is_free(graph))
        return refuse_busy(graph, call);
    bool had_error = graph->pending.code != FG_OK;
    collect(graph, wait);
    if (!had_error)
        return graph->pending.code ? take_error(graph) : FG_OK;
    return graph->executor->lost
               ? refuse(graph, FG_ERROR_DEVICE_LOST, call, "found the device lost")
               : FG_OK;
}

fg_result fg_poll(fg_graph *graph)
{
    return collect_alone(graph, "fg_poll", false);
}

fg_result fg_finish(fg_graph *graph)
{
    return collect_alone(graph, "fg_finish", true);
}

static FGI_INLINE void record(fg_graph *graph, const fgi_realized *realized, void *target)
{
    fgi_executor *executor = graph->executor;
    const fg_backend *backend = &graph->device->desc.backend;
    fgi_context *context = &executor->context;
    context->base.plan = graph->plan;
    context->base.resources = graph->resources.keys;
    context->base.handles = realized->handles;
    context->base.rendering.uses = graph->plan->uses;
    context->base.rendering.views = context->views = realized->views;
    context->base.rendering.clears = graph->uses.clears;
    context->base.attempt++;
    context->base.queue = FG_GRAPHICS_QUEUE;
    context->passes = graph->passes.items;
    context->pass = context->transferring = FG_NONE;
    executor->chunks.count = 0;

    uint32_t timestamps =
        executor->timing && backend->timestamp ? 2 * graph->plan->stats.passes : 0;
    fg_result result =
        backend->begin_frame(&context->base, graph->stats.frames + 1, target, timestamps);
    if (result) {
        fgi_fail_device(graph, result, "begin", NULL);
        return;
    }
    if (graph->jobs.run && backend->fork)
        fgi_record_chunks(context);
    backend->enter_batch(&context->base, 0);
    /* A plan's barriers know only of that plan in the frame before. */
    if (executor->last_plan != realized->serial && executor->last_plan) {
        fg_barrier barrier = fgi_full_barrier();
        backend->barriers(&context->base, &barrier, 1);
    }
    if (executor->has_persistent)
        fgi_prepare_persistent(context, realized);
    fgi_record(context);
    context->pass = FG_NONE;
    result = backend->end_frame(&context->base, !graph->pending.code);
    if (result)
        fgi_fail_device(graph, result, "record or submit", NULL);
}

static FGI_INLINE void run(fg_graph *graph, void *target)
{
    fgi_executor *executor = graph->executor;
    fgi_realized *realized = &executor->realized[graph->cache->current - graph->cache->entries];
    if (realized->serial != graph->cache->current->serial && !fgi_realize(graph, realized))
        return;
    realized->last_frame = graph->stats.frames;
    graph->busy = true;
    if (fgi_bind_outsiders(graph, realized) && (!graph->options.timing || fgi_start_timing(graph)))
        record(graph, realized, target);
    bool recorded = !graph->pending.code;
    if (recorded) {
        graph->stats.frames++;
        executor->last_plan = realized->serial;
    } else {
        executor->lost |= graph->pending.code == FG_ERROR_DEVICE_LOST;
        fgi_cancel_readbacks(graph, executor->lost ? FG_ERROR_DEVICE_LOST : FG_ERROR_CANCELLED,
                             executor->lost);
    }
    graph->busy = false;
    if (executor->has_persistent || realized->outside_use_count)
        fgi_settle_outsiders(graph, realized, recorded);
    if (executor->timing)
        fgi_end_timing(graph, recorded);
    if (recorded && graph->stats.frames % TIDY_EVERY == 0) {
        fgi_release_idle_plans(graph);
        fgi_release_staging(graph, FGI_IDLE_FRAMES);
    }
}

static fg_result build_and_run(fg_graph *graph, void *target)
{
    fg_result result = graph->phase == FGI_BUILT && !graph->pending.code ? FG_OK : build(graph);
    if (result)
        return result;
    collect(graph, false);
    if (!graph->pending.code)
        run(graph, target);
    return graph->pending.code ? take_error(graph) : FG_OK;
}

fg_result fg_submit(fg_graph *graph)
{
    return is_free(graph) ? build_and_run(graph, NULL) : refuse_busy(graph, "fg_submit");
}

fg_result fg_run(fg_graph *graph, const char *api, void *target)
{
    if (!is_free(graph))
        return refuse_busy(graph, "a function that runs the frame");
    if (!fg_graph_session(graph, api))
        return refuse(graph, FG_ERROR_ARGUMENT, api ? api : "that",
                      "is not the back end of this graph's device");
    return build_and_run(graph, target);
}

fg_result fg_render_alone(fg_pass pass, const fg_import_desc *backbuffer)
{
    if (!is_free(pass.graph))
        return refuse_busy(pass.graph, "fg_render_alone");
    if (pass.graph->phase == FGI_DECLARING)
        return refuse(pass.graph, FG_ERROR_CALL_ORDER, "fg_render_alone",
                      "was called while a frame was being declared; use fg_add_alone");
    fg_begin(pass.graph, backbuffer);
    fg_add_alone(pass);
    return fg_submit(pass.graph);
}

uint64_t fg_recording_frame(const fg_graph *graph)
{
    return graph ? graph->stats.frames + 1 : 0;
}

uint64_t fg_finished_frame(const fg_graph *graph)
{
    return graph ? graph->executor->finished : 0;
}
