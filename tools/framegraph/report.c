/* `framegraph report`. */
#include "command.h"

#include <sys/stat.h>

/* A graph file and a trace both end in .json, so one slip could replace the input. */
static bool same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int report(session *self, const char *output)
{
    if (!output)
        return complain(STATUS_USAGE, "say where to write the report, as in -o frame.html");
    if (same_file(self->path, output))
        return complain(STATUS_USAGE, "%s is the graph file itself; give -o another name", output);
    int status = plan_session(self);
    if (status)
        return status;
    fg_report_desc desc = {.path = output, .title = session_title(self), .frame = self->frame};
    fg_error error;
    if (fg_write_report(self->graph, &desc, &error))
        return complain(error.code == FG_ERROR_ARGUMENT ? STATUS_USAGE : STATUS_FAILED, "%s",
                        error.message);
    return STATUS_DONE;
}

int command_report(int argc, const char **argv)
{
    char *output = NULL;
    const struct poptOption options[] = {
        {"output", 'o', POPT_ARG_STRING, (void *)&output, 0,
         "a page (.html), a Graphviz file (.dot) or a Perfetto trace (.json)", "OUT"},
        PLANNING_OPTIONS,
        POPT_AUTOHELP POPT_TABLEEND};
    arguments parsed = {"FILE -o OUT [OPTION...]", 1, 1, .context = NULL};
    int status = STATUS_USAGE;
    if (parse_arguments(&parsed, argc, argv, options)) {
        session self = {.path = parsed.operands[0]};
        status = report(&self, output);
        close_session(&self);
    }
    end_arguments(&parsed, options);
    return status;
}
