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

static fgi_state *add_state(fgi_compiler *c, fgi_scope scope)
{
    fgi_state *state = &c->states[c->state_count++];
    *state = (fgi_state){
        .first_edge = c->edge_count,
        .first_node = FG_NONE,
        .last_node = FG_NONE,
        .stages = scope.stages,
        .access = scope.access,
        .busy_stages = scope.stages,
        .layout = scope.layout,
        .queues = 1 << FG_GRAPHICS_QUEUE,
        .exclusive = scope.access & FG_WRITE_ACCESSES,
    };
    return state;
}

/* A persistent resource's state is left empty until its last one is known, as the two are one. */
void fgi_add_first_states(fgi_compiler *c)
{
    c->state_count = 0;
    add_state(c, (fgi_scope){0})->exclusive = true; /* FGI_UNDEFINED_STATE */
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++) {
        const fg_declared_resource *declared = &c->job.declaration.resources[i];
        fgi_resource *resource = &c->resources[i];
        resource->runs = NULL;
        resource->state = resource->first_state =
            declared->origin <= FG_TRANSIENT ? FGI_UNDEFINED_STATE : c->state_count;
        if (declared->origin > FG_TRANSIENT)
            add_state(c, declared->origin == FG_IMPORTED ? scope_of(declared, declared->first)
                                                         : (fgi_scope){0});
    }
}

/* Puts an edge from each of the resource's last states at the end of the list. Returns the first.
 */
static uint32_t list_last_states(fgi_compiler *c, uint32_t index)
{
    const fgi_resource *resource = &c->resources[index];
    uint32_t first = c->edge_count;
    if (resource->state != FG_NONE)
        fgi_add_edge(c, index, resource->whole, resource->state);
    else
        fgi_add_run_edges(c, index, resource->whole);
    return first;
}

static void leave_transient(fgi_compiler *c, uint32_t index)
{
    fgi_resource *resource = &c->resources[index];
    uint32_t count = resource->state != FG_NONE ? 1 : resource->runs->count;
    resource->final_stages = resource->final_access = 0;
    for (uint32_t i = 0; i < count; i++) {
        const fgi_state *last =
            &c->states[resource->state != FG_NONE ? resource->state
                                                  : resource->runs->items[i].state];
        resource->final_stages |= last->busy_stages;
        resource->final_access |= last->access & FG_WRITE_ACCESSES;
    }
    if (c->job.options.poison)
        c->planned_resources[index].access |= FG_COPY_WRITE;
    c->transients[c->transient_count++] = index;
}

static void leave_import(fgi_compiler *c, uint32_t index)
{
    const fg_declared_resource *declared = &c->job.declaration.resources[index];
    uint32_t last = declared->last ? declared->last : declared->first;
    if (c->job.device->caps.layouts && !declared->first && declared->shape.type != FG_BUFFER &&
        (c->planned_resources[index].queues || last > FG_STATE_UNDEFINED))
        fgi_reject_frame(
            c, FG_ERROR_RESOURCE,
            "the imported texture \"%s\" needs a first state on this device; set `first` to its "
            "latest use, or to FG_STATE_UNDEFINED if it holds nothing",
            FGI_RESOURCE(c, index));
    if (last <= FG_STATE_UNDEFINED)
        return;
    fgi_state *final = add_state(c, scope_of(declared, last));
    for (uint32_t i = list_last_states(c, index), end = c->edge_count; i < end; i++) {
        fgi_edge edge = c->edges[i];
        const fgi_state *from = &c->states[edge.from];
        if (from->first_node == FG_NONE && last == declared->first)
            continue;
        /* Whoever comes next will wait only for the stages of `last`. */
        if (!final->exclusive && !from->exclusive && from->layout == final->layout &&
            !(from->busy_stages & ~final->stages))
            edge.kind = FGI_SOFT;
        c->edges[final->first_edge + final->edge_count++] = edge;
    }
    c->edge_count = final->first_edge + final->edge_count;
}

static const fgi_state *latest_state(const fgi_compiler *c, uint32_t index)
{
    const fgi_resource *resource = &c->resources[index];
    uint32_t latest = resource->state != FG_NONE ? resource->state : 0;
    for (uint32_t i = 0; resource->state == FG_NONE && i < resource->runs->count; i++)
        latest = FGI_MAX(latest, resource->runs->items[i].state);
    return &c->states[latest];
}

/* Brings all of it into the layout of `rest`, and adds to `start` what the next frame waits for. */
static void come_to_rest(fgi_compiler *c, uint32_t index, fgi_scope rest, fgi_state *start)
{
    fgi_state *final = add_state(c, rest);
    for (uint32_t i = list_last_states(c, index), end = c->edge_count; i < end; i++) {
        const fgi_state *from = &c->states[c->edges[i].from];
        if (from->first_node == FG_NONE)
            continue;
        if (from->layout != rest.layout) {
            c->edges[final->first_edge + final->edge_count++] = c->edges[i];
            from = final;
        }
        start->stages |= from->busy_stages;
        start->access |= from->access;
    }
    c->edge_count = final->first_edge + final->edge_count;
    c->planned_resources[index].layout = rest.layout;
}

/* The halves of a history swap, so they rest in one state: that of the half that was read. */
static void leave_persistent(fgi_compiler *c, uint32_t index)
{
    enum {
        READ_ONLY = FG_SAMPLED_READ | FG_DEPTH_READ
    };
    uint32_t twin = c->job.declaration.resources[index].twin;
    if (!twin || !c->planned_resources[twin].queues)
        twin = index;
    if (twin < index)
        return;
    const fgi_state *latest = latest_state(c, c->planned_resources[index].written ? twin : index);
    fgi_scope rest = {latest->stages, latest->access, latest->layout};
    fgi_state *start = &c->states[c->resources[index].first_state];
    come_to_rest(c, index, rest, start);
    if (twin != index)
        come_to_rest(c, twin, rest, start);
    /* Only what is never written, and so keeps one layout, can start without a barrier. */
    uint32_t access = c->planned_resources[index].access | c->planned_resources[twin].access;
    bool one_layout = fgi_shape(c, index)->type == FG_BUFFER || !(access & ~(uint32_t)READ_ONLY) ||
                      !(access & (access - 1));
    start->exclusive = access & FG_WRITE_ACCESSES || !one_layout;
    start->busy_stages = start->stages;
    start->layout = rest.layout;
    c->states[c->resources[twin].first_state] = *start;
}

void fgi_add_final_states(fgi_compiler *c)
{
    c->first_final_state = c->state_count;
    c->transients = FGI_TAKE(c, uint32_t, c->job.declaration.resource_count);
    c->transient_count = 0;
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++) {
        fg_planned_resource *planned = &c->planned_resources[i];
        planned->heap = planned->first_step = planned->last_step = FG_NONE;
        if (c->resources[i].origin == FG_IMPORTED)
            leave_import(c, i);
        else if (planned->queues && c->resources[i].origin == FG_TRANSIENT)
            leave_transient(c, i);
        else if (planned->queues)
            leave_persistent(c, i);
    }
}
