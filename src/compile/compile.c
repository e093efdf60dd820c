/* The phases in their order, and the finished plan. */
#include "compile/compiler.h"

void fgi_escape(fgi_compiler *c)
{
    longjmp(c->escape, 1);
}

void fgi_reject_frame(fgi_compiler *c, fg_result code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fgi_make_error_list(c->job.error, code, format, arguments);
    va_end(arguments);
    fgi_escape(c);
}

void *fgi_take_slowly(fgi_compiler *c, fgi_arena *arena, size_t count, size_t size)
{
    bool sane = count <= UINT32_MAX / 4 && count <= SIZE_MAX / 4 / size;
    void *memory = sane ? fgi_arena_take(arena, count * size) : NULL;
    if (!memory)
        fgi_reject_frame(c, FG_ERROR_HOST_MEMORY, "out of host memory");
    return memory;
}

void *fgi_enlarge(fgi_compiler *c, fgi_arena *arena, const void *items, size_t count,
                  size_t capacity, size_t size)
{
    void *larger = fgi_take_slowly(c, arena, capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void fgi_make_room_for_uses(fgi_compiler *c, uint32_t more)
{
    c->use_capacity = c->use_count + c->use_count / 2 + more;
    c->uses = fgi_enlarge(c, c->out, c->uses, c->use_count, c->use_capacity, sizeof *c->uses);
}

static void analyse(fgi_compiler *c)
{
    fgi_arena_reset(&c->arena);
    fgi_check(c);
    fgi_check_links(c);
    /* Nearly every frame is legal as declared, and finds that out on the way. */
    const uint32_t *order = NULL;
    if (!fgi_links_keep_order(c) || !fgi_trace_contents(c, NULL)) {
        order = fgi_order(c);
        fgi_trace_contents(c, order);
    }
    fgi_cull(c, order);
    fgi_find_states(c);
    c->analysed = fgi_arena_mark(&c->arena);
}

/* Two arrays of the analysis are part of the last plan, which keeps them. */
static void resume(fgi_compiler *c)
{
    uint32_t count = c->job.declaration.pass_count;
    fgi_arena_rewind(&c->arena, c->analysed);
    c->uses = fgi_enlarge(c, c->out, c->uses, c->use_count, c->use_count, sizeof *c->uses);
    c->passes = fgi_enlarge(c, c->out, c->passes, count, count, sizeof *c->passes);
}

fg_result fgi_compile(fgi_compiler *c, const fgi_job *job, bool analysed, fgi_arena *arena,
                      fg_plan *plan)
{
    c->job = *job;
    c->out = arena;
    if (setjmp(c->escape))
        return c->job.error->code;
    if (analysed)
        resume(c);
    else
        analyse(c);
    fgi_check_sizes(c);
    fgi_lay_out(c);
    fgi_make_barriers(c);

    uint32_t count = c->job.declaration.resource_count;
    fg_planned_resource *resources = FGI_KEEP(c, fg_planned_resource, count);
    for (uint32_t i = 0; i < count; i++)
        resources[i] = c->resources[i].planned;
    *plan = c->plan;
    plan->resources = resources;
    plan->passes = c->passes;
    plan->uses = c->uses;
    plan->use_count = c->use_count;
    return FG_OK;
}
