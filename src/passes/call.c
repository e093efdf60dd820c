/* Draws and dispatches: checked, matched with a pipeline, and handed to the driver. */
#include "base/format.h"
#include "passes/programs.h"

static const fgi_pipeline *find_pipeline(const fgi_pipeline *pipeline, const fgi_pipeline_key *key)
{
    while (pipeline && memcmp(&pipeline->key, key, sizeof *key) != 0)
        pipeline = pipeline->next;
    return pipeline;
}

/* Two jobs may make the same pipeline at once. Both are kept, which is cheaper than a lock. */
static fg_result choose_pipeline(fg_programs *programs, fgi_program *program, fgi_call *call,
                                 fg_error *error)
{
    const fgi_pipeline *known = find_pipeline(atomic_load(&program->pipelines), &call->key);
    if (known) {
        call->pipeline = known->handle;
        return FG_OK;
    }
    fgi_pipeline *made = fg_allocate(&programs->allocator, 1, sizeof *made);
    if (!made)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    if (programs->driver->create_pipeline(programs->self, program->native, &call->key,
                                          &call->pipeline, error)) {
        fg_free(&programs->allocator, made);
        return error->code;
    }
    *made = (fgi_pipeline){atomic_load(&program->pipelines), call->key, call->pipeline};
    while (!atomic_compare_exchange_weak(&program->pipelines, &made->next, made))
        continue;
    return FG_OK;
}

static fg_result run(fg_context *context, fg_programs *programs, fgi_program *program,
                     fgi_call *call, fg_error *error)
{
    const fgi_driver *driver = programs->driver;
    if (driver->create_pipeline && choose_pipeline(programs, program, call, error))
        return error->code;
    return driver->run ? driver->run(programs->self, context, call, error) : FG_OK;
}

/* What a draw and a dispatch have in common. */
static fg_result bind_inputs(fg_context *context, const fg_bind *bindings, const void *constants,
                             size_t constants_size, fgi_call *call, fg_error *error)
{
    const fgi_interface *layout = call->layout;
    size_t given = constants ? constants_size : 0;
    if (given < layout->constants_size)
        return fgi_make_error(
            error, FG_ERROR_ARGUMENT,
            "it has %u bytes of push constants, and is given %zu; set constants and constants_size",
            layout->constants_size, given);
    call->constants = constants;
    for (uint32_t i = 0; i < layout->slot_count; i++) {
        const fgi_slot *slot = &layout->slots[i];
        if (fgi_find_slot(context, slot, &bindings[slot->binding], &call->slots[i], error))
            return error->code;
    }
    return FG_OK;
}

static void fail(fg_context *context, const fgi_program *program, const fg_error *error)
{
    fg_error named = *error;
    if (program)
        fgi_make_error(&named, error->code, "program \"%.200s\": %s", program->name,
                       error->message);
    fg_fail_with(context, named.code, named.message);
}

/* ---- Drawing ---- */

static bool is_read_only(const fg_context *context, uint32_t slot)
{
    for (uint32_t i = 0; i < context->rendering.attachment_count; i++)
        if (context->rendering.attachments[i].slot == slot)
            return context->rendering.attachments[i].store == FG_STORE_OP_NONE;
    return false;
}

static fg_result key_colors(const fg_draw_state *state, fgi_call *call, fg_error *error)
{
    fgi_pipeline_key *key = &call->key;
    for (uint32_t i = 0; i < key->formats.color_count; i++) {
        if (!(call->layout->outputs >> i & 1))
            continue;
        fg_number_kind number = fgi_shader_number(key->formats.colors[i]);
        if (number != call->layout->output_numbers[i])
            return fgi_make_error(error, FG_ERROR_ATTACHMENTS,
                                  "colour target %u is %s, and the shader's output is another kind "
                                  "of number: float, signed or unsigned",
                                  i, fg_describe_format(key->formats.colors[i])->name);
        if (state->blend && number == FG_FLOAT && !(state->unblended >> i & 1))
            key->blended |= (uint8_t)(1U << i);
    }
    key->blend = key->blended ? (uint8_t)state->blend : 0;
    return FG_OK;
}

static fg_result make_key(const fg_context *context, const fg_draw_state *state, fgi_call *call,
                          fg_error *error)
{
    if ((unsigned)state->cull > FG_CULL_FRONT || (unsigned)state->blend > FG_BLEND_MULTIPLY ||
        (unsigned)state->depth_test > FG_NEVER || (unsigned)state->stencil_test > FG_NEVER ||
        (unsigned)state->stencil_op > FG_STENCIL_INVERT)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "a field of `state` is outside its enum");
    fgi_pipeline_key *key = &call->key;
    key->formats = fg_formats(context);
    key->cull = (uint8_t)state->cull;
    uint32_t aspects = key->formats.depth ? fg_describe_format(key->formats.depth)->aspects : 0;
    if (aspects & FG_DEPTH_ASPECT) {
        key->depth_test = (uint8_t)state->depth_test;
        key->depth_write = state->depth_write;
        key->biased = state->depth_bias != 0 || state->slope_bias != 0;
    }
    if (aspects & FG_STENCIL_ASPECT) {
        key->stencil_test = (uint8_t)state->stencil_test;
        key->stencil_op = (uint8_t)state->stencil_op;
    }
    if ((key->depth_write && is_read_only(context, FG_DEPTH_SLOT)) ||
        (key->stencil_op && is_read_only(context, FG_STENCIL_SLOT)))
        return fgi_make_error(error, FG_ERROR_USAGE,
                              "it writes depth or stencil that the pass declared read-only; turn "
                              "off depth_write and stencil_op, or declare the write");
    return key_colors(state, call, error);
}

static fg_result bind_geometry(fg_context *context, const fg_draw_desc *desc, fgi_call *call,
                               fg_error *error)
{
    const fgi_interface *layout = call->layout;
    bool indexed = desc->indices.resource.id, indirect = desc->indirect.resource.id;
    uint64_t count = indirect ? 0 : call->count;
    if (indirect && fgi_find_words(context, desc->indirect, FG_INDIRECT, indexed ? 20 : 16,
                                   &call->indirect, error))
        return error->code;
    if (indexed &&
        fgi_find_words(context, desc->indices, FG_INDEX, 4 * count, &call->indices, error))
        return error->code;
    if (!layout->attribute_count)
        return FG_OK;
    if (!desc->vertices.resource.id)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "its vertex shader has inputs; set `vertices`");
    if (layout->per_instance && !indirect)
        count = call->instances;
    else if (indexed)
        count = 0;
    uint64_t needed = count ? (count - 1) * layout->vertex_stride + layout->vertex_size : 0;
    return fgi_find_words(context, desc->vertices, FG_VERTEX, needed, &call->vertices, error);
}

static fg_result draw(fg_context *context, const fg_draw_desc *desc, fgi_program *program,
                      fg_error *error)
{
    if (program->layout.compute)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "it computes; run it with fg_dispatch");
    if (!context->rendering.width)
        return fgi_make_error(error, FG_ERROR_CALL_ORDER,
                              "call fg_draw in the execute callback of a render pass");
    fgi_call call = {.layout = &program->layout,
                     .program = program->native,
                     .state = &desc->state,
                     .count = program->full_screen ? 3 : desc->count,
                     .instances = FGI_MAX(desc->instances, 1)};
    if (!call.count && !desc->indirect.resource.id)
        return FG_OK;
    if (bind_inputs(context, desc->bindings, desc->constants, desc->constants_size, &call, error) ||
        bind_geometry(context, desc, &call, error) || make_key(context, &desc->state, &call, error))
        return error->code;
    return run(context, desc->program.owner, program, &call, error);
}

void fg_draw(fg_context *context, const fg_draw_desc *desc)
{
    fg_error error;
    fgi_program *program =
        fgi_find_program(fg_context_graph(context), desc ? desc->program : (fg_program){0}, &error);
    if (!desc || !program || draw(context, desc, program, &error))
        fail(context, program, &error);
}

/* ---- Dispatching ---- */

/* The texels of the range at which `cover` is bound; where it is bound twice, the written one. */
static fg_result covered_threads(const fg_dispatch_desc *desc, const fgi_call *call,
                                 uint32_t threads[3], fg_error *error)
{
    fg_binding found = {0};
    for (uint32_t i = 0; i < call->layout->slot_count; i++) {
        const fgi_slot *slot = &call->layout->slots[i];
        if (slot->view != FG_BUFFER &&
            desc->bindings[slot->binding].resource.id == desc->cover.id &&
            (!found.use || slot->written))
            found = call->slots[i].found;
    }
    if (!found.use)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "`cover` must be a texture that it binds");
    fg_range range = found.use->range;
    threads[0] = fgi_mip_extent(found.shape->width, range.mip);
    threads[1] = fgi_mip_extent(found.shape->height, range.mip);
    threads[2] = fgi_mip_extent(found.shape->depth, range.mip) * range.layers;
    return FG_OK;
}

static fg_result count_groups(const fg_dispatch_desc *desc, fgi_call *call, fg_error *error)
{
    uint32_t threads[3] = {desc->threads[0], desc->threads[1], desc->threads[2]};
    if (desc->cover.id && covered_threads(desc, call, threads, error))
        return error->code;
    for (uint32_t axis = 0; axis < 3; axis++) {
        call->groups[axis] =
            threads[0] ? (FGI_MAX(threads[axis], 1) - 1) / call->layout->group_size[axis] + 1
                       : FGI_MAX(desc->groups[axis], 1);
        if (call->groups[axis] > FG_MAX_GROUPS)
            return fgi_make_error(error, FG_ERROR_LIMIT,
                                  "%u groups along one axis are more than FG_MAX_GROUPS; use "
                                  "larger groups, or another axis too",
                                  call->groups[axis]);
    }
    return FG_OK;
}

static fg_result dispatch(fg_context *context, const fg_dispatch_desc *desc, fgi_program *program,
                          fg_error *error)
{
    if (!program->layout.compute)
        return fgi_make_error(error, FG_ERROR_ARGUMENT, "it draws; run it with fg_draw");
    if (context->rendering.width || context->queue == FG_TRANSFER_QUEUE)
        return fgi_make_error(
            error, FG_ERROR_CALL_ORDER,
            "call fg_dispatch in the execute callback of a compute or plain pass");
    bool indirect = desc->indirect.resource.id;
    int sizes = (desc->groups[0] != 0) + (desc->threads[0] != 0) + (desc->cover.id != 0) + indirect;
    if (sizes > 1)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "set only one of groups, threads, cover and indirect");
    if (!sizes)
        return FG_OK;
    fgi_call call = {.layout = &program->layout, .program = program->native};
    if (bind_inputs(context, desc->bindings, desc->constants, desc->constants_size, &call, error) ||
        (indirect ? fgi_find_words(context, desc->indirect, FG_INDIRECT, 12, &call.indirect, error)
                  : count_groups(desc, &call, error)))
        return error->code;
    return run(context, desc->program.owner, program, &call, error);
}

void fg_dispatch(fg_context *context, const fg_dispatch_desc *desc)
{
    fg_error error;
    fgi_program *program =
        fgi_find_program(fg_context_graph(context), desc ? desc->program : (fg_program){0}, &error);
    if (!desc || !program || dispatch(context, desc, program, &error))
        fail(context, program, &error);
}
