/* The framegraph command: finds the subcommand, and checks that its output arrived. */
#include "command.h"

#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, const char **argv);
    const char *help;
} commands[] = {
    {"plan", command_plan, "FILE           compile a graph file and print its plan"},
    {"explain", command_explain, "FILE NAME      give the reasons behind a pass or resource"},
    {"diff", command_diff, "OLD NEW        show what changed between two frames"},
    {"report", command_report, "FILE -o OUT    write a page, a Graphviz file or a Perfetto trace"},
#ifdef WITH_RUN
    {"run", command_run, "FILE           run it on a GPU with stand-in passes"},
#endif
    {"bench", command_bench, "FILE --mode M  time it on the null device"},
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof *commands
};

static int print_help(FILE *out, int status)
{
    fputs("Usage: framegraph COMMAND ...\n\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].help);
    fputs("\n`framegraph COMMAND --help` lists a command's options.\n"
          "Exit status: 0 done, 1 the graph is wrong or a check failed, 2 wrong usage.\n",
          out);
    return status;
}

static int dispatch(int argc, const char **argv)
{
    if (argc < 2)
        return print_help(stderr, STATUS_USAGE);
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return print_help(stdout, STATUS_DONE);
    if (!strcmp(argv[1], "--version"))
        return puts("framegraph " FRAMEGRAPH_VERSION) < 0;
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (!strcmp(argv[1], commands[i].name)) {
            static char title[32];
            snprintf(title, sizeof title, "framegraph %s", commands[i].name);
            argv[1] = title;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    complain(STATUS_USAGE, "there is no command \"%s\"", argv[1]);
    return print_help(stderr, STATUS_USAGE);
}

int main(int argc, const char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return complain(STATUS_FAILED, "cannot write to standard output");
    return status;
}
