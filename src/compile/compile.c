/* The phases in their order, and the finished plan. */
#include "compile/compiler.h"

void fgi_escape(fgi_compiler *c)
{
    longjmp(c->escape, 1);
}

void fgi_reject_frame(fgi_compiler *c, fg_result code, const char *format, ...)
{
    c->job.error->code = code;
    c->job.error->message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    fgi_append_list(c->job.error, format, arguments);
    va_end(arguments);
    fgi_escape(c);
}

void fgi_reject_for_memory(fgi_compiler *c)
{
    fgi_reject_frame(c, FG_ERROR_HOST_MEMORY, "out of host memory");
}

void *fgi_enlarge(fgi_compiler *c, const void *items, size_t count, size_t capacity, size_t size)
{
    if (capacity > UINT32_MAX / 2)
        fgi_reject_for_memory(c);
    void *larger = fgi_take(c, capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

static void analyse(fgi_compiler *c)
{
    fgi_arena_reset(&c->arena);
    fgi_check(c);
    fgi_check_links(c);
    /* Nearly every frame is legal as declared, and finds that out on the way. */
    if (!fgi_links_keep_order(c) || !fgi_trace_contents(c, NULL))
        fgi_trace_contents(c, fgi_order(c));
    fgi_cull(c);
    fgi_find_states(c);
    c->analysed = fgi_arena_mark(&c->arena);
}

static const void *keep(fgi_compiler *c, fgi_arena *arena, const void *items, size_t bytes)
{
    void *copy = fgi_arena_take(arena, bytes);
    if (!copy)
        fgi_reject_for_memory(c);
    return bytes ? memcpy(copy, items, bytes) : copy;
}

static void publish(fgi_compiler *c, fgi_arena *arena, fg_plan *out)
{
    const fg_declaration *declaration = &c->job.declaration;
    fg_plan plan = c->plan;
    plan.use_count = c->use_count;
#define KEEP(items, count) keep(c, arena, items, (count) * sizeof *(items))
    plan.steps = KEEP(c->steps, plan.step_count);
    plan.order = KEEP(plan.order, plan.stats.passes);
    plan.barriers = KEEP(plan.barriers, plan.barrier_count);
    plan.attachments = KEEP(plan.attachments, plan.attachment_count);
    plan.batches = KEEP(plan.batches, plan.batch_count);
    plan.heaps = KEEP(c->heaps, plan.heap_count);
    plan.uses = KEEP(c->uses, plan.use_count);
    plan.passes = KEEP(c->passes, declaration->pass_count);
    plan.resources = KEEP(c->placed, declaration->resource_count);
#undef KEEP
    *out = plan;
}

fg_result fgi_compile(fgi_compiler *c, const fgi_job *job, bool analysed, fgi_arena *arena,
                      fg_plan *plan)
{
    c->job = *job;
    if (setjmp(c->escape))
        return c->job.error->code;
    if (analysed)
        fgi_arena_rewind(&c->arena, c->analysed);
    else
        analyse(c);
    fgi_check_sizes(c);
    fgi_lay_out(c);
    fgi_make_barriers(c);
    publish(c, arena, plan);
    return FG_OK;
}
