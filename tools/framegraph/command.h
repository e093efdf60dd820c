/* What the commands share: arguments, errors, printing names, and a graph file on a null device. */
#ifndef COMMAND_H
#define COMMAND_H

#include <framegraph/inspect.h>

#include <popt.h>
#include <stdio.h>

enum {
    STATUS_DONE,
    STATUS_FAILED, /* the graph is wrong, or a check failed */
    STATUS_USAGE
};

/* Each gets its arguments with "framegraph COMMAND" as argv[0], and returns the exit status. */
int command_plan(int argc, const char **argv);
int command_explain(int argc, const char **argv);
int command_diff(int argc, const char **argv);
int command_report(int argc, const char **argv);
int command_bench(int argc, const char **argv);
int command_run(int argc, const char **argv);

/* ---- The terminal ---- */

/* Prints users' text so that nothing in it can steer the terminal. */
void print_text(FILE *out, const char *text);

/* Prints "framegraph: " and a line on standard error, as print_text does. Returns `status`. */
__attribute__((format(printf, 2, 3))) int complain(int status, const char *format, ...);

/* ---- Arguments ---- */

enum {
    MAX_OPERANDS = 3
};

typedef struct arguments {
    const char *synopsis; /* what follows the command's name */
    int least, most;      /* operands */
    bool repeats;         /* any number more are left for poptGetArg */
    const char *operands[MAX_OPERANDS + 1];
    poptContext context;
} arguments;

/* Parses a command line. False, after a complaint, for wrong usage. The strings of `operands` and
   of every POPT_ARG_STRING last until end_arguments, which is needed either way. */
bool parse_arguments(arguments *parsed, int argc, const char **argv,
                     const struct poptOption *options);
void end_arguments(arguments *parsed, const struct poptOption *options);

/* Each leaves `value` alone if `text` is NULL, and complains and returns false if it is wrong. */
bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                  uint64_t *value);
bool parse_bytes(const char *option, const char *text, uint64_t *value);
bool parse_word(const char *option, const char *text, const char *const *words, uint32_t *value);

/* ---- A graph file on a null device ---- */

/* --schedule, --queues and --budget, which open_session obeys. */
extern struct poptOption planning_options[];
#define PLANNING_OPTIONS                                                                           \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, planning_options, 0, "Planning:", NULL                    \
    }

typedef struct session {
    const char *path;
    fg_allocator allocator; /* optional */
    bool retained;          /* declare the file as frame passes */
    fg_graph_file *file;
    fg_device *device;
    fg_graph *graph;
    fg_file_frame *frame;
    const fg_plan *plan;
    fg_explainer *explainer;
} session;

/* Each returns an exit status, after a complaint if that is not STATUS_DONE. close_session is
   needed either way. */
int load_session(session *self); /* gives `file` */
int open_session(session *self); /* then `device`, `graph` and `frame` */
int plan_session(session *self); /* does both, then gives `plan` and `explainer` */
int session_failed(const session *self);
void close_session(session *self);

static inline const char *pass_name(const session *self, uint32_t pass)
{
    return fg_pass_at(self->graph, pass).name;
}

static inline const char *resource_name(const session *self, uint32_t resource)
{
    return fg_resource_at(self->graph, resource).name;
}

/* The name that the file gives itself, or else its path. */
static inline const char *session_title(const session *self)
{
    return *self->file->name ? self->file->name : self->path;
}

static inline double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

/* Prints a line of `indent` spaces and the answer, unless that is empty. */
void print_reason(const session *self, int indent, fg_question question, uint32_t index);

int print_plan_json(const session *self);

#endif
