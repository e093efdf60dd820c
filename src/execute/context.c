/* What a callback can ask about its pass, and the look-up of what it declared. */
#include "execute/executor.h"

static void start_failing(fgi_context *context, fg_result code)
{
    fgi_make_error(context->error, code, "%s", "");
    if (context->pass != FG_NONE)
        fgi_append(context->error, "pass \"%.200s\" ", context->passes[context->pass].name);
}

void fgi_fail_pass(fgi_context *context, fg_result code, const char *format, ...)
{
    if (context->error->code)
        return;
    start_failing(context, code);
    va_list arguments;
    va_start(arguments, format);
    fgi_append_list(context->error, format, arguments);
    va_end(arguments);
    if (context->error == &context->graph->pending) /* a worker's is logged when it is gathered */
        fgi_log(context->graph, context->error);
}

void fg_fail_with(fg_context *context, fg_result code, const char *message)
{
    if (context && code)
        fgi_fail_pass(fgi_context_of(context), code, "failed: %s", message ? message : "");
}

void fg_fail(fg_context *context, const char *message)
{
    fg_fail_with(context, FG_ERROR_CALLBACK, message);
}

static const fgi_pass *pass_of(const fg_context *context)
{
    static const fgi_pass none = {.name = "", .extras = &fgi_no_extras};
    const fgi_context *own = fgi_context_of(context);
    return own && own->pass != FG_NONE ? &own->passes[own->pass] : &none;
}

static const fgi_choice *choice_of(const fg_context *context)
{
    return context ? fgi_context_of(context)->chosen : NULL;
}

/* The step of a render pass's planned attachments, also outside the physical pass; else NULL. */
static const fg_step *render_step(const fg_context *context)
{
    const fgi_context *own = fgi_context_of(context);
    if (!own || own->pass == FG_NONE)
        return NULL;
    fg_declared_pass key = own->graph->passes.keys[own->pass];
    bool renders = key.kind == FG_RENDER && !(key.flags & FG_PASS_IDLE);
    return renders ? &context->plan->steps[context->plan->passes[own->pass].step] : NULL;
}

fg_graph *fg_context_graph(const fg_context *context)
{
    return context ? fgi_context_of(context)->graph : NULL;
}

const char *fg_pass_name(const fg_context *context)
{
    return pass_of(context)->name;
}

uint64_t fg_tag(const fg_context *context)
{
    return choice_of(context) ? choice_of(context)->desc.tag : pass_of(context)->extras->tag;
}

fg_rect fg_viewport(const fg_context *context)
{
    const fgi_choice *choice = choice_of(context);
    fg_rect viewport = choice ? choice->desc.viewport : pass_of(context)->extras->viewport;
    const fg_step *step = render_step(context);
    if (viewport.width || !step)
        return viewport;
    return step->attachment_count
               ? (fg_rect){0, 0, step->width, step->height}
               : (fg_rect){0, 0, context->rendering.width, context->rendering.height};
}

fg_target_formats fg_formats(const fg_context *context)
{
    fg_target_formats formats = {.samples = 1};
    const fg_rendering *rendering = render_step(context) ? &context->rendering : NULL;
    for (uint32_t i = 0; rendering && i < rendering->attachment_count; i++) {
        const fg_attachment *attachment = &rendering->attachments[i];
        const fg_shape *shape =
            &context->resources[rendering->uses[attachment->use].resource].shape;
        formats.samples = shape->samples;
        if (attachment->slot < FG_MAX_COLORS)
            formats.colors[formats.color_count++] = shape->format;
        else
            formats.depth = shape->format;
    }
    return formats;
}

uint32_t fg_chunk(const fg_context *context)
{
    return context ? fgi_context_of(context)->chunk : 0;
}

uint32_t fg_thread(const fg_context *context)
{
    return context ? context->thread : 0;
}

static bool is_wanted(const fg_planned_use *use, const fg_use *wanted)
{
    if (!wanted->usage)
        return true;
    return use->usage == wanted->usage && use->range.mip == wanted->mip &&
           use->range.layer == wanted->layer &&
           (!wanted->mips || use->range.mips == wanted->mips) &&
           (!wanted->layers || use->range.layers == wanted->layers) &&
           (!wanted->aspects || use->range.aspects & wanted->aspects) &&
           (!wanted->view || use->range.view == wanted->view);
}

/* Among uses that fit, one that names the same rest of the resource is the one meant. */
static bool is_exact(const fg_planned_use *use, const fg_use *wanted, const fg_shape *shape)
{
    return !wanted->usage ||
           ((wanted->mips || fgi_is_target(use->usage) ||
             use->range.mip + use->range.mips == shape->mips) &&
            (wanted->layers || use->range.layer + use->range.layers >= shape->layers) &&
            (wanted->aspects || use->range.aspects != FG_STENCIL_ASPECT));
}

static FGI_COLD void fail_look_up(fgi_context *context, const fg_use *use)
{
    if (!use || !fgi_is_live(context->graph, use->resource))
        fgi_fail_pass(context, FG_ERROR_STALE_HANDLE,
                      "looked up a resource handle that is stale or zero; use one of this frame");
    else if (!use->usage)
        fgi_fail_pass(context, FG_ERROR_UNDECLARED,
                      "looked up \"%.200s\", which it did not declare; add fg_reads or fg_writes",
                      fgi_resource_name(context->graph, FGI_INDEX(use->resource.id)));
    else
        fgi_fail_pass(context, FG_ERROR_UNDECLARED,
                      "looked up \"%.200s\" as %s at mip %u, layer %u, which it did not declare; "
                      "add that with fg_reads_with or fg_writes_with",
                      fgi_resource_name(context->graph, FGI_INDEX(use->resource.id)),
                      fgi_usage_name(use->usage), use->mip, use->layer);
}

/* The search starts where the last ended, as callbacks tend to ask in the order declared. */
static uint32_t find_use(fgi_context *context, const fg_use *wanted)
{
    const fg_plan *plan = context->base.plan;
    const fg_planned_pass *pass = &plan->passes[context->pass];
    uint32_t resource = FGI_INDEX(wanted->resource.id);
    uint32_t found = FG_NONE;
    bool anywhere =
        context->cursor - pass->first_use < pass->use_count && (wanted->usage || !pass->repeats);
    uint32_t i = anywhere ? context->cursor : pass->first_use;
    for (uint32_t left = pass->use_count; left--;) {
        if (plan->uses[i].resource == resource && is_wanted(&plan->uses[i], wanted)) {
            if (is_exact(&plan->uses[i], wanted, &context->base.resources[resource].shape))
                return context->cursor = i;
            found = FGI_MIN(found, i);
        }
        i = i + 1 == pass->first_use + pass->use_count ? pass->first_use : i + 1;
    }
    return found;
}

bool fg_look_up(fg_context *context, const fg_use *use, fg_binding *binding)
{
    fgi_context *own = fgi_context_of(context);
    bool askable = own && use && own->pass != FG_NONE && fgi_is_live(own->graph, use->resource);
    uint32_t index = askable ? find_use(own, use) : FG_NONE;
    if (index == FG_NONE) {
        *binding = (fg_binding){0};
        if (own)
            fail_look_up(own, use);
        return false;
    }
    const fg_planned_use *found = &context->plan->uses[index];
    *binding = (fg_binding){context->handles[found->resource], own->views ? own->views[index] : 0,
                            &context->resources[found->resource].shape, found};
    return true;
}
