/* The checker's entry points, its memory, and the wording of its faults. */
#include "inspect/check/checker.h"

#include <stdarg.h>
#include <stdio.h>

static bool fail(checker *c, fg_result code, const char *message)
{
    c->error->code = code;
    snprintf(c->error->message, sizeof c->error->message, "%s", message);
    return false;
}

bool fgi_check_no_memory(checker *c)
{
    return fail(c, FG_ERROR_HOST_MEMORY, "The plan checker ran out of memory.");
}

void *fgi_check_take(checker *c, size_t count, size_t size)
{
    enum {
        HEADER = 16 /* links the blocks, and keeps the alignment */
    };
    void **block = count < (SIZE_MAX - HEADER) / size
                       ? fg_allocate(&c->device->allocator, 1, HEADER + count * size)
                       : NULL;
    if (!block) {
        fgi_check_no_memory(c);
        return NULL;
    }
    *block = c->blocks;
    c->blocks = block;
    return (char *)block + HEADER;
}

bool fgi_check_fault(checker *c, const char *format, ...)
{
    fail(c, FG_ERROR_CHECK, "The plan is wrong: ");
    size_t used = strlen(c->error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->error->message + used, sizeof c->error->message - used, format, arguments);
    va_end(arguments);
    return false;
}

const char *fgi_check_pass_name(const checker *c, uint32_t pass)
{
    const char *name = fg_pass_at(c->graph, pass).name;
    return name ? name : "(outside the frame)";
}

const char *fgi_check_resource_name(const checker *c, uint32_t resource)
{
    const char *name = fg_resource_at(c->graph, resource).name;
    return name ? name : "(all memory)";
}

uint32_t fgi_check_user(const checker *c, uint32_t step, uint32_t resource)
{
    for (; step < c->plan->step_count; step++) {
        const uint32_t *passes = c->plan->order + c->plan->steps[step].first_pass;
        for (uint32_t i = 0; i < c->plan->steps[step].pass_count; i++)
            CHECK_EACH_TOUCH (touch, c, passes[i])
                if (touch->resource == resource)
                    return passes[i];
    }
    return FG_NONE;
}

fg_result fg_check_plan(fg_graph *graph, const fg_plan *plan, fg_error *error)
{
    fg_error ignored;
    checker *c = &(checker){.graph = graph, .plan = plan, .error = error ? error : &ignored};
    if (!graph || !fg_get_plan(graph)) {
        fail(c, FG_ERROR_CALL_ORDER, "There is no plan to check. Call fg_build first.");
        return FG_ERROR_CALL_ORDER;
    }
    c->plan = plan ? plan : fg_get_plan(graph);
    c->declared = fg_get_declaration(graph);
    c->device = fg_describe_device(fg_graph_device(graph));

    bool right = fgi_check_gather(c) && fgi_check_structure(c) && fgi_check_steps(c) &&
                 fgi_check_order(c) && fgi_check_placement(c) && fgi_check_contents(c) &&
                 fgi_check_replay(c);
    while (c->blocks) {
        void **block = c->blocks;
        c->blocks = *block;
        fg_free(&c->device->allocator, block);
    }
    return right ? FG_OK : c->error->code;
}

static fg_result check_built(fg_graph *graph, fg_error *error, void *user)
{
    (void)user;
    return fg_check_plan(graph, NULL, error);
}

void fg_enable_plan_checks(fg_graph *graph)
{
    fg_set_observer(graph, &(fg_observer){.built = check_built});
}
