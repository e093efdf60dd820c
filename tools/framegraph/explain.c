/* `framegraph explain`: every reason that concerns one pass or resource, or a pair of passes. */
#include "command.h"

#include <string.h>

static void print_line(int indent, const char *text)
{
    if (*text) {
        printf("%*s", indent, "");
        print_text(stdout, text);
        putchar('\n');
    }
}

void print_reason(const session *self, int indent, fg_question question, uint32_t index)
{
    print_line(indent, fg_explain(self->explainer, question, index));
}

static uint32_t find_pass(const session *self, const char *name)
{
    for (uint32_t i = 0; i < self->file->pass_count; i++)
        if (!strcmp(self->file->passes[i].name, name))
            return i;
    return FG_NONE;
}

static uint32_t find_resource(const session *self, const char *name)
{
    fg_resource handle = {0};
    for (uint32_t i = 0; i < self->file->resource_count; i++)
        if (!strcmp(self->file->resources[i].name, name))
            handle = fg_file_frame_resource(self->frame, i);
    for (uint32_t i = 0; handle.id && i < fg_get_declaration(self->graph).resource_count; i++)
        if (fg_resource_at(self->graph, i).handle.id == handle.id)
            return i;
    return FG_NONE;
}

/* The barriers, fills, loads and stores that involve a pass, or else a resource. */
static void print_traffic(const session *self, uint32_t pass, uint32_t resource)
{
    const fg_plan *plan = self->plan;
    const fg_declared_use *declared = fg_get_declaration(self->graph).uses;
    for (uint32_t s = 0; s < plan->step_count; s++) {
        const fg_step *step = &plan->steps[s];
        for (uint32_t i = step->first_barrier; i < step->first_barrier + step->barrier_count; i++)
            if (pass == FG_NONE ? plan->barriers[i].resource == resource
                                : plan->barriers[i].before == pass)
                print_reason(self, 2, FG_WHY_BARRIER, i);
        if (step->fill != FG_NONE && (plan->uses[step->fill].resource == resource ||
                                      declared[plan->uses[step->fill].declared].pass == pass))
            print_reason(self, 2, FG_WHY_FILL, s);
        for (uint32_t a = 0, i = step->first_attachment; a < step->attachment_count; a++, i++) {
            if (pass == FG_NONE ? plan->uses[plan->attachments[i].use].resource == resource
                                : plan->passes[pass].step == s) {
                print_reason(self, 2, FG_WHY_LOAD, i);
                print_reason(self, 2, FG_WHY_STORE, i);
            }
        }
    }
}

static int explain_name(const session *self, const char *name)
{
    uint32_t pass = find_pass(self, name);
    uint32_t resource = find_resource(self, name);
    if (pass == FG_NONE && resource == FG_NONE)
        return complain(STATUS_USAGE, "%s: no pass or resource is named \"%s\"", self->path, name);
    if (pass != FG_NONE) {
        fputs("Pass ", stdout);
        print_line(0, name);
        for (int question = FG_WHY_KEPT; question <= FG_WHY_MERGED; question++)
            print_reason(self, 2, (fg_question)question, pass);
        print_traffic(self, pass, FG_NONE);
    }
    if (resource != FG_NONE) {
        fputs("Resource ", stdout);
        print_line(0, name);
        print_reason(self, 2, FG_WHY_MEMORY, resource);
        print_traffic(self, FG_NONE, resource);
    }
    return STATUS_DONE;
}

static int explain_pair(const session *self, const char *first, const char *second)
{
    uint32_t a = find_pass(self, first);
    uint32_t b = find_pass(self, second);
    if (a == FG_NONE || b == FG_NONE)
        return complain(STATUS_USAGE, "%s: no pass is named \"%s\"", self->path,
                        a == FG_NONE ? first : second);
    if (a == b)
        return complain(STATUS_USAGE, "name two different passes, or only one");
    print_line(0, fg_explain_merge(self->explainer, a, b));
    return STATUS_DONE;
}

int command_explain(int argc, const char **argv)
{
    const struct poptOption options[] = {PLANNING_OPTIONS, POPT_AUTOHELP POPT_TABLEEND};
    arguments parsed = {"FILE (PASS | RESOURCE | PASS PASS) [OPTION...]", 2, 3, .context = NULL};
    int status = STATUS_USAGE;
    if (parse_arguments(&parsed, argc, argv, options)) {
        const char *const *names = parsed.operands + 1;
        session self = {.path = parsed.operands[0]};
        status = plan_session(&self);
        if (!status)
            status =
                names[1] ? explain_pair(&self, names[0], names[1]) : explain_name(&self, names[0]);
        close_session(&self);
    }
    end_arguments(&parsed, options);
    return status;
}
