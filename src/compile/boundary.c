/* The states that a frame finds its resources in, and those that it leaves them in. */
#include "compile/runs.h"

enum {
    SHADERS = FG_VERTEX_STAGE | FG_FRAGMENT_STAGE | FG_COMPUTE_STAGE
};

static const fgi_scope import_scopes[FG_STATE_COUNT] = {
    [FG_STATE_UNKNOWN] = {FG_EVERY_STAGE, FG_EVERY_WRITE, FG_LAYOUT_GENERAL},
    [FG_STATE_UNDEFINED] = {FG_EVERY_STAGE, FG_EVERY_WRITE, FG_LAYOUT_UNDEFINED},
    [FG_STATE_SAMPLED] = {SHADERS, FG_SAMPLED_READ, FG_LAYOUT_READ_ONLY},
    [FG_STATE_STORAGE_READ] = {SHADERS, FG_STORAGE_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_STORAGE_WRITE] = {SHADERS, FG_STORAGE_READ | FG_STORAGE_WRITE, FG_LAYOUT_GENERAL},
    [FG_STATE_COLOR] = {FG_COLOR_STAGE, FG_COLOR_READ | FG_COLOR_WRITE, FG_LAYOUT_ATTACHMENT},
    [FG_STATE_DEPTH_READ] = {FG_DEPTH_STAGE, FG_DEPTH_READ, FG_LAYOUT_READ_ONLY},
    [FG_STATE_DEPTH_WRITE] = {FG_DEPTH_STAGE, FG_DEPTH_READ | FG_DEPTH_WRITE, FG_LAYOUT_ATTACHMENT},
    [FG_STATE_COPY_SOURCE] = {FG_COPY_STAGE, FG_COPY_READ, FG_LAYOUT_COPY_SOURCE},
    [FG_STATE_COPY_TARGET] = {FG_COPY_STAGE, FG_COPY_WRITE, FG_LAYOUT_COPY_TARGET},
    [FG_STATE_UNIFORM] = {SHADERS, FG_UNIFORM_READ, 0},
    [FG_STATE_VERTEX] = {FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ, 0},
    [FG_STATE_INDEX] = {FG_VERTEX_INPUT_STAGE, FG_INDEX_READ, 0},
    [FG_STATE_INDIRECT] = {FG_INDIRECT_STAGE, FG_INDIRECT_READ, 0},
    [FG_STATE_HOST_READ] = {FG_HOST_STAGE, FG_HOST_READ, FG_LAYOUT_GENERAL},
    /* Every stage, so as to follow the wait for a swapchain image, whichever stage that blocks. */
    [FG_STATE_PRESENT] = {FG_EVERY_STAGE, 0, FG_LAYOUT_PRESENT},
};

static fgi_scope scope_of(const fg_declared_resource *import, uint32_t state)
{
    fgi_scope scope = import_scopes[state];
    if (import->shape.type == FG_BUFFER)
        scope.layout = FG_LAYOUT_UNDEFINED;
    return scope;
}

static fgi_state outside_state(fgi_compiler *c, fgi_resource *resource, fgi_scope scope)
{
    return (fgi_state){
        .resource = resource,
        .first_node = &c->outside,
        .last_node = &c->outside,
        .stages = scope.stages,
        .access = scope.access,
        .busy_stages = scope.stages,
        .layout = scope.layout,
        .queues = 1 << FG_GRAPHICS_QUEUE,
        .exclusive = scope.access & FG_WRITE_ACCESSES,
    };
}

/* A persistent resource's state is left empty until its last one is known, as the two are one. */
void fgi_add_first_states(fgi_compiler *c)
{
    c->outside.pass = FG_NONE;
    c->undefined = outside_state(c, NULL, (fgi_scope){0});
    c->undefined.exclusive = true;
    c->first_states = FGI_TAKE(c, fgi_state, c->use_count + 2 * c->outsider_count + 1);
    c->states = c->states_end = c->first_states + c->outsider_count + 1;
    c->states[-1].first_node = &c->outside; /* where walks backwards end */
    for (uint32_t i = 0; i < c->outsider_count; i++) {
        fgi_resource *resource = c->outsiders[i];
        const fg_declared_resource *declared = &c->job.declaration.resources[resource->index];
        resource->state = resource->first_state = &c->first_states[i];
        *resource->state = outside_state(
            c, resource,
            declared->origin == FG_IMPORTED ? scope_of(declared, declared->first) : (fgi_scope){0});
    }
}

/* Starts the state that the frame leaves a resource in, with an edge from each of its last ones. */
static fgi_state *start_final_state(fgi_compiler *c, fgi_resource *resource, fgi_scope scope)
{
    *c->states_end = outside_state(c, resource, scope);
    fgi_list_edges(c, resource, resource->whole, c->states_end);
    return c->states_end;
}

/* Keeps that state if any of its edges is still there: those that are not have no `from`. */
static void end_final_state(fgi_compiler *c)
{
    fgi_edge *first = &c->states_end->edge;
    for (fgi_edge **link = &first; *link;)
        if ((*link)->from)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    if (first)
        c->states_end++->edge = *first;
}

static FGI_INLINE void leave_transient(fgi_compiler *c, fgi_resource *resource)
{
    uint16_t stages = resource->state ? resource->state->busy_stages : 0;
    uint16_t access = resource->state ? resource->state->access : 0;
    if (!resource->state)
        FGI_EACH_RUN (run, resource) {
            stages |= run->state->busy_stages;
            access |= run->state->access;
        }
    resource->final_stages = stages;
    resource->final_access = access & FG_WRITE_ACCESSES;
    if (c->job.options.poison)
        resource->access |= FG_COPY_WRITE;
}

static void leave_import(fgi_compiler *c, fgi_resource *resource)
{
    const fg_declared_resource *declared = &c->job.declaration.resources[resource->index];
    uint32_t last = declared->last ? declared->last : declared->first;
    if (c->job.device->caps.layouts && !declared->first && declared->shape.type != FG_BUFFER &&
        (resource->first_node || last > FG_STATE_UNDEFINED))
        fgi_reject_frame(c, FG_ERROR_RESOURCE,
                         "the imported texture \"%.200s\" needs a first state on this device; set "
                         "`first` to its latest use, or to FG_STATE_UNDEFINED if it holds nothing",
                         FGI_RESOURCE(c, resource->index));
    if (last <= FG_STATE_UNDEFINED)
        return;
    fgi_state *final = start_final_state(c, resource, scope_of(declared, last));
    FGI_EACH_EDGE (edge, final) {
        const fgi_state *from = edge->from;
        if (from == resource->first_state && last == declared->first)
            edge->from = NULL;
        /* Whoever comes next will wait only for the stages of `last`. */
        else if (!final->exclusive && !from->exclusive && from->layout == final->layout &&
                 !(from->busy_stages & ~final->stages))
            edge->kind = FGI_SOFT;
    }
    end_final_state(c);
}

static const fgi_state *latest_state(const fgi_resource *resource)
{
    if (resource->state)
        return resource->state;
    const fgi_state *latest = resource->first_state;
    FGI_EACH_RUN (run, resource)
        latest = FGI_MAX(latest, run->state);
    return latest;
}

/* Brings all of it into the layout of `rest`, and adds to `start` what the next frame waits for. */
static void come_to_rest(fgi_compiler *c, fgi_resource *resource, fgi_scope rest, fgi_state *start)
{
    fgi_state *final = start_final_state(c, resource, rest);
    FGI_EACH_EDGE (edge, final) {
        bool moves = edge->from != resource->first_state && edge->from->layout != rest.layout;
        start->stages |= (moves ? final : edge->from)->busy_stages;
        start->access |= (moves ? final : edge->from)->access;
        if (!moves)
            edge->from = NULL;
    }
    end_final_state(c);
    resource->planned.layout = rest.layout;
}

/* The halves of a history swap, so they rest in one state: that of the half that was read. */
static void leave_persistent(fgi_compiler *c, fgi_resource *resource)
{
    enum {
        READ_ONLY = FG_SAMPLED_READ | FG_DEPTH_READ
    };
    fgi_resource *twin = &c->resources[c->job.declaration.resources[resource->index].twin];
    if (twin == c->resources || !twin->first_node)
        twin = resource;
    if (twin < resource)
        return;
    const fgi_state *latest = latest_state(resource->planned.written ? twin : resource);
    fgi_scope rest = {latest->stages, latest->access, latest->layout};
    fgi_state *start = resource->first_state;
    come_to_rest(c, resource, rest, start);
    if (twin != resource)
        come_to_rest(c, twin, rest, start);
    /* Only what is never written, and so keeps one layout, can start without a barrier. */
    uint32_t access = resource->access | twin->access;
    bool one_layout =
        !resource->layout_mask || !(access & ~(uint32_t)READ_ONLY) || !(access & (access - 1));
    start->exclusive = access & FG_WRITE_ACCESSES || !one_layout;
    start->busy_stages = start->stages;
    start->layout = rest.layout;
    *twin->first_state = *start;
}

void fgi_add_final_states(fgi_compiler *c)
{
    uint32_t count = c->job.declaration.resource_count;
    uint8_t queues = fgi_has_several_queues(c) ? 0 : 1 << FG_GRAPHICS_QUEUE;
    fgi_resource **transient = c->transients = FGI_TAKE(c, fgi_resource *, count);
    c->final_states = c->states_end;
    for (fgi_resource *resource = c->resources; count--; resource++) {
        if (!resource->first_node)
            continue;
        resource->planned.queues |= queues;
        if (resource->origin == FG_TRANSIENT)
            leave_transient(c, *transient++ = resource);
        resource->planned.access = resource->access;
    }
    c->transient_count = (uint32_t)(transient - c->transients);
    for (uint32_t i = 0; i < c->outsider_count; i++)
        if (c->outsiders[i]->origin == FG_IMPORTED)
            leave_import(c, c->outsiders[i]);
        else if (c->outsiders[i]->first_node)
            leave_persistent(c, c->outsiders[i]);
}
