/* The observer that checks plans and moves captures along. The graph owns it as an add-on, so that
   hooks and readbacks can outlive its time as the observer. */
#include "inspect/capture/capture.h"

#include <framegraph/check.h>

#include <stdlib.h>

struct fg_inspector {
    fg_graph *graph;
    fgi_capture *waiting; /* for its frame */
    fgi_capture *running; /* its frame was declared, and its results are on their way */
    fgi_capture *done;    /* kept until the next frame, as the present one may hold its hooks */
    uint32_t countdown;   /* of builds, to that of `waiting` */
    bool building;        /* `running` belongs to the build that is under way */
    bool check;
    bool unattended;  /* the environment asked, so no call will come for the outcome */
    fg_error outcome; /* of the latest capture */
};

static const char addon_key;

static void complete(fg_inspector *self)
{
    const fg_logger *logger = &fg_describe_device(fg_graph_device(self->graph))->logger;
    fgi_complete_capture(self->running);
    self->outcome = self->running->error;
    if (self->outcome.code && logger->log)
        logger->log(&self->outcome, logger->user);
    self->done = self->running;
    self->running = NULL;
}

/* A capture that the environment asked for has no other way to be heard than to fail one build. */
static fg_result speak_up(fg_inspector *self, const fg_error *fault, fg_error *error)
{
    if (!self->unattended || !fault->code)
        return FG_OK;
    self->unattended = false;
    *error = *fault;
    return fault->code;
}

static fg_result on_declared(fg_graph *graph, fg_error *error, void *user)
{
    (void)graph;
    fg_inspector *self = user;
    self->building = false;
    if (self->running && fgi_capture_is_ready(self->running))
        complete(self);
    fgi_free_capture(self->done);
    self->done = NULL;
    if (!self->waiting || --self->countdown)
        return speak_up(self, &self->outcome, error);
    self->running = self->waiting;
    self->waiting = NULL;
    self->building = true;
    fgi_capture_declared(self->running);
    return speak_up(self, &self->running->error, error);
}

static fg_result on_built(fg_graph *graph, fg_error *error, void *user)
{
    fg_inspector *self = user;
    if (self->building)
        fgi_capture_built(self->running);
    self->building = false;
    return self->check ? fg_check_plan(graph, NULL, error) : FG_OK;
}

/* By now the graph has finished, so all that will arrive has. */
static void destroy(void *state)
{
    fg_inspector *self = state;
    if (self->running) {
        fgi_capture_is_ready(self->running);
        complete(self);
    }
    fgi_free_capture(self->waiting);
    fgi_free_capture(self->done);
    fg_free(fgi_allocator_of(self->graph), self);
}

static bool is_set(const char *value)
{
    return value && *value && strcmp(value, "0") != 0;
}

static fg_inspector *create_inspector(fg_graph *graph, fg_error *error)
{
    const char *words = getenv("FRAMEGRAPH_CAPTURE");
    fg_inspector wanted = {.graph = graph, .countdown = 1, .unattended = is_set(words)};
    if (wanted.unattended &&
        !(wanted.waiting = fgi_parse_capture(graph, words, &wanted.countdown, error)))
        return NULL;
    fg_inspector *self = fg_allocate(fgi_allocator_of(graph), 1, sizeof *self);
    if (self && fg_set_addon(graph, &addon_key, self, destroy)) {
        *self = wanted;
        return self;
    }
    fgi_free_capture(wanted.waiting);
    fg_free(fgi_allocator_of(graph), self);
    fgi_no_memory(error);
    return NULL;
}

fg_inspector *fg_attach_inspector(fg_graph *graph, const fg_inspector_desc *desc, fg_error *error)
{
    if (!graph) {
        fgi_make_error(error, FG_ERROR_ARGUMENT, "The graph is NULL.");
        return NULL;
    }
    fg_inspector *self = fg_get_addon(graph, &addon_key);
    if (!self && !(self = create_inspector(graph, error)))
        return NULL;
    self->check = (desc && desc->check) || is_set(getenv("FRAMEGRAPH_CHECK"));
    fg_set_observer(graph,
                    &(fg_observer){.declared = on_declared, .built = on_built, .user = self});
    return self;
}

fg_result fg_capture(fg_inspector *inspector, const fg_capture_desc *desc, fg_error *error)
{
    if (!inspector)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "The inspector is NULL.");
    if (inspector->waiting || inspector->running)
        return fgi_make_error(error, FG_ERROR_CALL_ORDER,
                              "Another capture is under way. Call fg_finish_capture first.");
    fg_error fault;
    inspector->waiting = fgi_create_capture(inspector->graph, desc, &fault);
    if (!inspector->waiting)
        return fgi_make_error(error, fault.code, "%s", fault.message);
    inspector->countdown = 1;
    inspector->unattended = false;
    inspector->outcome = (fg_error){0};
    return FG_OK;
}

fg_result fg_finish_capture(fg_inspector *inspector, fg_error *error)
{
    if (!inspector)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "The inspector is NULL.");
    if (inspector->waiting)
        return fgi_make_error(error, FG_ERROR_CALL_ORDER,
                              "No frame was built since the capture was asked for.");
    fg_result finished = fg_finish(inspector->graph);
    fgi_capture *capture = inspector->running;
    if (finished && (!capture || capture->in_flight || finished == FG_ERROR_CALL_ORDER))
        return fgi_make_error(error, finished, "%s", fg_last_error(inspector->graph)->message);
    if (capture) {
        fgi_capture_is_ready(capture);
        for (uint32_t i = 0; i < capture->shot_count; i++) {
            if (!capture->shots[i].taken)
                fgi_make_error(fgi_first_error(capture), FG_ERROR_CANCELLED,
                               "The captured frame did not run, so its contents are missing.");
            capture->shots[i].taken = true;
        }
        complete(inspector);
    }
    inspector->unattended = false;
    return fgi_make_error(error, inspector->outcome.code, "%s", inspector->outcome.message);
}
