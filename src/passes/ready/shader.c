/* Passes that run the user's shaders. */
#include "passes/ready/ready.h"

static void reads_if_any(fg_pass pass, fg_buffer_offset place, fg_usage usage)
{
    if (place.resource.id)
        fg_reads(pass, place.resource, usage);
}

/* ---- The shader pass ---- */

static bool create_shader_pass(fgi_ready *ready)
{
    fg_shader_pass_desc *desc = fgi_state(ready);
    if (!desc->shader.words || desc->draw.program.owner)
        return true;
    if (!fgi_own_program(ready, (fg_program_desc){.fragment = desc->shader}))
        return false;
    desc->draw.program = ready->program;
    return true;
}

/* The camera's depth, with each aspect writable only if the draw writes it. */
static void add_depth(fgi_ready *ready, const fg_draw_state *state, fg_render_desc *renders)
{
    renders->depth = fgi_default_target(ready->graph, FG_DEPTH_ASPECT);
    renders->depth.load = state->depth_write ? FG_KEEP : FG_READ_ONLY;
    renders->stencil_load = state->stencil_op ? FG_KEEP : FG_READ_ONLY;
    if (!renders->depth.resource.id)
        fgi_ready_fail(ready, FG_ERROR_ATTACHMENTS,
                       "it tests or writes depth or stencil, and no camera supplies them; name its "
                       "targets in `renders`");
}

static void declare_shader_pass(fgi_ready *ready)
{
    const fg_shader_pass_desc *desc = fgi_state(ready);
    const fg_draw_state *state = &desc->draw.state;
    fg_render_desc renders = desc->renders;
    if (!fgi_names_target(&renders)) {
        renders.colors[0] = fgi_default_target(ready->graph, FG_COLOR_ASPECT);
        renders.colors[0].load = desc->renders.colors[0].load;
        renders.colors[0].clear = desc->renders.colors[0].clear;
        if (state->depth_test || state->depth_write || state->stencil_test || state->stencil_op)
            add_depth(ready, state, &renders);
    }
    fgi_keep_to_camera(ready->graph, &renders);
    fg_renders(ready->self, &renders);
    if (!desc->draw.program.owner)
        return;
    fg_binds(ready->self, desc->draw.program, desc->draw.bindings);
    reads_if_any(ready->self, desc->draw.vertices, FG_VERTEX);
    reads_if_any(ready->self, desc->draw.indices, FG_INDEX);
    reads_if_any(ready->self, desc->draw.indirect, FG_INDIRECT);
}

static void run_shader_pass(fg_context *context, void *user)
{
    const fg_shader_pass_desc *desc = fgi_state(user);
    if (desc->draw.program.owner)
        fg_draw(context, &desc->draw);
}

static const fgi_ready_type shader_pass = {.name = "Shader",
                                           .kind = FG_RENDER,
                                           .desc_size = sizeof(fg_shader_pass_desc),
                                           .create = create_shader_pass,
                                           .declare = declare_shader_pass,
                                           .execute = run_shader_pass};

fg_pass fg_create_shader_pass(fg_graph *graph, const char *name, const fg_shader_pass_desc *desc)
{
    return fgi_create_ready(graph, name, &shader_pass, desc);
}

fg_shader_pass_desc *fg_shader_pass_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &shader_pass);
}

/* ---- The compute pass ---- */

static bool has_dispatches(fgi_ready *ready)
{
    const fg_compute_pass_desc *desc = fgi_state(ready);
    return desc->dispatches || !desc->dispatch_count ||
           fgi_ready_fail(ready, FG_ERROR_ARGUMENT, "`dispatches` is NULL; give the array");
}

static bool create_compute_pass(fgi_ready *ready)
{
    fg_compute_pass_desc *desc = fgi_state(ready);
    if (!has_dispatches(ready))
        return false;
    if (desc->dispatch_count) {
        size_t size = sizeof *desc->dispatches;
        ready->memory = fg_allocate(ready->kit->allocator, desc->dispatch_count, size);
        if (!ready->memory)
            return fgi_ready_fail(ready, FG_ERROR_HOST_MEMORY, "out of host memory");
        memcpy(ready->memory, desc->dispatches, desc->dispatch_count * size);
    }
    desc->dispatches = ready->memory;
    return !desc->shader.words ||
           fgi_own_program(ready, (fg_program_desc){.compute = desc->shader});
}

static fg_program program_of(const fgi_ready *ready, const fg_dispatch_desc *dispatch)
{
    return dispatch->program.owner ? dispatch->program : ready->program;
}

static void declare_compute_pass(fgi_ready *ready)
{
    const fg_compute_pass_desc *desc = fgi_state(ready);
    if (!has_dispatches(ready))
        return;
    for (uint32_t i = 0; i < desc->dispatch_count; i++) {
        const fg_dispatch_desc *dispatch = &desc->dispatches[i];
        fg_binds(ready->self, program_of(ready, dispatch), dispatch->bindings);
        reads_if_any(ready->self, dispatch->indirect, FG_INDIRECT);
    }
}

static void run_compute_pass(fg_context *context, void *user)
{
    const fg_compute_pass_desc *desc = fgi_state(user);
    for (uint32_t i = 0; i < desc->dispatch_count; i++) {
        fg_dispatch_desc dispatch = desc->dispatches[i];
        dispatch.program = program_of(user, &dispatch);
        fg_dispatch(context, &dispatch);
    }
}

static const fgi_ready_type compute_pass = {.name = "Compute",
                                            .kind = FG_COMPUTE,
                                            .desc_size = sizeof(fg_compute_pass_desc),
                                            .create = create_compute_pass,
                                            .declare = declare_compute_pass,
                                            .execute = run_compute_pass};

fg_pass fg_create_compute_pass(fg_graph *graph, const char *name, const fg_compute_pass_desc *desc)
{
    return fgi_create_ready(graph, name, &compute_pass, desc);
}

fg_compute_pass_desc *fg_compute_pass_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &compute_pass);
}

/* ---- The user's effect ---- */

static bool create_effect(fgi_ready *ready)
{
    const fg_effect_desc *desc = fgi_state(ready);
    return fgi_own_program(ready, (fg_program_desc){.fragment = desc->shader});
}

/* If the shader ignores binding 0, nothing reads the copy, and it is culled. */
static void declare_effect(fgi_ready *ready)
{
    const fg_effect_desc *desc = fgi_state(ready);
    fgi_area color;
    if (desc->bindings[0].resource.id) {
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                       "binding 0 is its copy of `color`; give yours another");
        return;
    }
    if (!fgi_find_area(ready, "color", desc->color, FG_COLOR_ASPECT, &color))
        return;
    fgi_area copy = fgi_scratch(ready, "input", color.format, color.rect.width, color.rect.height);
    fgi_add_area_copy(ready, "copy", &copy, &color);
    fg_draw_desc draw = {.program = ready->program,
                         .constants = desc->constants,
                         .constants_size = desc->constants_size};
    memcpy(draw.bindings, desc->bindings, sizeof draw.bindings);
    draw.bindings[0] = (fg_bind){.resource = copy.resource, .sampler = desc->bindings[0].sampler};
    fgi_add_draw(ready, "draw", (fg_spirv){0}, &color, &draw);
}

static const fgi_ready_type effect = {.name = "Effect",
                                      .desc_size = sizeof(fg_effect_desc),
                                      .create = create_effect,
                                      .declare = declare_effect};

fg_pass fg_create_effect(fg_graph *graph, const char *name, const fg_effect_desc *desc)
{
    return fgi_create_ready(graph, name, &effect, desc);
}

fg_effect_desc *fg_effect_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &effect);
}
