/*
 * A group does its work in builder passes, added anew in each frame. So they follow its input's
 * size, and the scheduler is free to batch, alias and cull them.
 */
#include "passes/ready/ready.h"

#include "copy.frag.h"

/* Every inner pass is named in every frame, and snprintf would cost as much as all the rest. */
static fgi_label join_words(const char *first, const char *second)
{
    fgi_label label;
    size_t tail = FGI_MIN(strlen(second), sizeof label.text / 4);
    size_t head = FGI_MIN(strlen(first), sizeof label.text - tail - 2);
    memcpy(label.text, first, head);
    label.text[head] = ' ';
    memcpy(label.text + head + 1, second, tail);
    label.text[head + 1 + tail] = '\0';
    return label;
}

fgi_label fgi_numbered(const char *noun, uint32_t number)
{
    const char digits[] = {(char)('0' + number / 10), (char)('0' + number % 10), '\0'};
    return join_words(noun, digits + (number < 10));
}

static fgi_label label_of(const fgi_ready *ready, const char *step)
{
    return join_words(fg_describe_frame_pass(ready->self)->name, step);
}

static fgi_inner *take_inner(fgi_kit *kit)
{
    if (!fg_reserve(kit->allocator, &kit->inner.items, &kit->inner.capacity, kit->inner.count + 1,
                    sizeof(fgi_inner *)))
        return NULL;
    fgi_inner **inner = &kit->inner.items[kit->inner.count];
    if (!*inner)
        *inner = fg_allocate(kit->allocator, 1, sizeof **inner);
    kit->inner.count += *inner != NULL;
    return *inner;
}

fgi_inner *fgi_add_inner(fgi_ready *ready, const char *step, fg_pass_kind kind,
                         fg_callback *execute, fg_pass *pass)
{
    fgi_inner *inner = take_inner(ready->kit);
    if (!inner) {
        fgi_ready_fail(ready, FG_ERROR_HOST_MEMORY, "out of host memory");
        return NULL;
    }
    fgi_label name = label_of(ready, step);
    *pass = fg_execute(fg_add_pass(ready->graph, name.text, kind), execute, inner);
    return inner;
}

fgi_area fgi_scratch(fgi_ready *ready, const char *step, fg_format format, uint32_t width,
                     uint32_t height)
{
    fgi_label name = label_of(ready, step);
    fg_resource_desc desc = {.format = format, .width = width, .height = height};
    return fgi_whole_area(fg_create_transient(ready->graph, name.text, &desc), &desc);
}

fg_format fgi_working_format(fg_format format)
{
    const fg_format_info *info = fg_describe_format(format);
    return info->number == FG_FLOAT && info->bytes >= 2 * info->channels ? format : FG_RGBA16_FLOAT;
}

/* Each is made when it is first needed, and serves the whole graph. */
static fg_program built_in(fgi_ready *ready, const fg_program_desc *desc)
{
    fgi_kit *kit = ready->kit;
    const uint32_t *words = desc->compute.words ? desc->compute.words : desc->fragment.words;
    for (uint32_t i = 0; i < kit->programs.count; i++)
        if (kit->programs.items[i].words == words)
            return kit->programs.items[i].program;
    if (!FGI_RESERVE(kit->allocator, kit->programs, kit->programs.count + 1)) {
        fgi_ready_fail(ready, FG_ERROR_HOST_MEMORY, "out of host memory");
        return (fg_program){0};
    }
    fg_program program = fg_create_program(ready->graph, desc);
    if (program.owner)
        kit->programs.items[kit->programs.count++] = (fgi_built_in){words, program};
    return program;
}

static const void *keep_constants(fgi_inner *inner, const void *constants, size_t size)
{
    return constants ? memcpy(inner->constants, constants, FGI_MIN(size, FG_MAX_CONSTANTS)) : NULL;
}

static void run_draw(fg_context *context, void *user)
{
    fg_draw(context, &((const fgi_inner *)user)->draw);
}

static void run_dispatch(fg_context *context, void *user)
{
    fg_dispatch(context, &((const fgi_inner *)user)->dispatch);
}

void fgi_add_draw(fgi_ready *ready, const char *step, fg_spirv shader, const fgi_area *target,
                  const fg_draw_desc *draw)
{
    fg_pass pass;
    fgi_inner *inner = fgi_add_inner(ready, step, FG_RENDER, run_draw, &pass);
    if (!inner)
        return;
    inner->draw = *draw;
    inner->draw.constants = keep_constants(inner, draw->constants, draw->constants_size);
    /* A shader of the user's may discard fragments. */
    bool covers = shader.words && target->whole && !draw->state.blend;
    if (shader.words)
        inner->draw.program =
            built_in(ready, &(fg_program_desc){.name = ready->type->name, .fragment = shader});
    fg_binds(pass, inner->draw.program, draw->bindings);
    fg_renders(pass, &(fg_render_desc){.colors = {{.resource = target->resource,
                                                   .load = covers ? FG_DISCARD : FG_KEEP}},
                                       .viewport = target->rect});
}

void fgi_add_dispatch(fgi_ready *ready, const char *step, fg_spirv shader,
                      const fg_dispatch_desc *dispatch)
{
    fg_pass pass;
    fgi_inner *inner = fgi_add_inner(ready, step, FG_COMPUTE, run_dispatch, &pass);
    if (!inner)
        return;
    inner->dispatch = *dispatch;
    inner->dispatch.constants =
        keep_constants(inner, dispatch->constants, dispatch->constants_size);
    inner->dispatch.program =
        built_in(ready, &(fg_program_desc){.name = ready->type->name, .compute = shader});
    fg_binds(pass, inner->dispatch.program, dispatch->bindings);
}

void fgi_add_area_copy(fgi_ready *ready, const char *step, const fgi_area *target,
                       const fgi_area *source)
{
    fgi_add_draw(ready, step, copy_frag, target,
                 &(fg_draw_desc){.bindings = {fgi_bind_area(source)},
                                 .constants = source->bounds,
                                 .constants_size = sizeof source->bounds});
}
