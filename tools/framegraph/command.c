/* Arguments, and a graph file on a null device. */
#include "command.h"

#include "inspect/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

bool parse_arguments(arguments *parsed, int argc, const char **argv,
                     const struct poptOption *options)
{
    parsed->context = poptGetContext(NULL, argc, argv, options, 0);
    if (!parsed->context)
        return !complain(STATUS_FAILED, "memory ran out");
    poptSetOtherOptionHelp(parsed->context, parsed->synopsis);
    int fault = poptGetNextOpt(parsed->context);
    if (fault < -1)
        return !complain(STATUS_USAGE, "%s: %s; see `%s --help`", poptBadOption(parsed->context, 0),
                         poptStrerror(fault), argv[0]);
    int count = 0;
    while (count < parsed->most + !parsed->repeats &&
           (parsed->operands[count] = poptGetArg(parsed->context)))
        count++;
    if (count < parsed->least || count > parsed->most)
        return !complain(STATUS_USAGE, "usage: %s %s", argv[0], parsed->synopsis);
    return true;
}

static void free_strings(const struct poptOption *option)
{
    for (; option->longName || option->arg; option++) {
        if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_STRING)
            free(*(char **)option->arg);
        else if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            free_strings(option->arg);
    }
}

void end_arguments(arguments *parsed, const struct poptOption *options)
{
    free_strings(options);
    poptFreeContext(parsed->context);
}

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *read_digits(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return errno || *text < '0' || *text > '9' ? NULL : end;
}

bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                  uint64_t *value)
{
    const char *rest = text ? read_digits(text, value) : NULL;
    if (!text || (rest && !*rest && *value >= least && *value <= most))
        return true;
    return !complain(STATUS_USAGE,
                     "%s is \"%s\", but must be a whole number from %" PRIu64 " to %" PRIu64,
                     option, text, least, most);
}

bool parse_bytes(const char *option, const char *text, uint64_t *value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", NULL};
    if (!text)
        return true;
    const char *rest = read_digits(text, value);
    uint32_t unit = rest ? 0 : FG_NONE;
    if (rest && *rest)
        unit = fgi_find_word(units, rest);
    if (unit == FG_NONE || *value > UINT64_MAX >> 10 * unit)
        return !complain(STATUS_USAGE,
                         "%s is \"%s\", but must be a whole number of bytes, or of KiB, MiB or "
                         "GiB, as in 200MiB",
                         option, text);
    *value <<= 10 * unit;
    return true;
}

bool parse_word(const char *option, const char *text, const char *const *words, uint32_t *value)
{
    if (!text || (*value = fgi_find_word(words, text)) != FG_NONE)
        return true;
    char known[256] = "";
    for (size_t i = 0, length = 0; words[i] && length < sizeof known; i++)
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "",
                                   words[i]);
    return !complain(STATUS_USAGE, "%s is \"%s\", but must be one of %s", option, text, known);
}

static char *schedule_text, *queues_text, *budget_text;

struct poptOption planning_options[] = {
    {"schedule", 0, POPT_ARG_STRING, (void *)&schedule_text, 0,
     "balanced (the default), memory, speed or declared", "S"},
    {"queues", 0, POPT_ARG_STRING, (void *)&queues_text, 0,
     "1 (the default), 2 to add a compute queue, 3 a transfer queue too", "N"},
    {"budget", 0, POPT_ARG_STRING, (void *)&budget_text, 0,
     "what the transients must fit, such as 268435456 or 256MiB", "BYTES"},
    POPT_TABLEEND};

int load_session(session *self)
{
    uint32_t schedule = 0;
    uint64_t queues = 0;
    uint64_t budget = 0;
    if (!parse_word("--schedule", schedule_text, fgi_schedule_words, &schedule) ||
        !parse_number("--queues", queues_text, 1, FG_QUEUE_COUNT, &queues) ||
        !parse_bytes("--budget", budget_text, &budget))
        return STATUS_USAGE;
    if (budget_text && !budget)
        return complain(STATUS_USAGE, "--budget must be more than 0; leave it out for no budget");
    fg_error error;
    self->file = fg_load_graph_file(self->path, &self->allocator, &error);
    if (!self->file)
        return complain(STATUS_FAILED, "%s", error.message);
    if (schedule_text)
        self->file->options.schedule = (fg_schedule)schedule;
    if (budget_text)
        self->file->options.budget = budget;
    if (queues_text) {
        self->file->caps.compute_queue = queues > FG_COMPUTE_QUEUE;
        self->file->caps.transfer_queue = queues > FG_TRANSFER_QUEUE;
    }
    return STATUS_DONE;
}

int open_session(session *self)
{
    fg_error error = {0};
    self->device = fg_create_file_device(self->file);
    self->graph = self->device ? fg_create_graph(self->device, &error) : NULL;
    if (self->graph) {
        fg_set_options(self->graph, &self->file->options);
        self->frame = self->retained ? fg_create_retained_file_frame(self->graph, self->file)
                                     : fg_create_file_frame(self->graph, self->file);
    }
    return self->frame ? STATUS_DONE
                       : complain(STATUS_FAILED, "%s: %s", self->path,
                                  error.code ? error.message : "memory ran out");
}

int plan_session(session *self)
{
    int status = load_session(self);
    if (status || (status = open_session(self)))
        return status;
    fg_declare_file_frame(self->frame);
    if (fg_build(self->graph))
        return session_failed(self);
    fg_error error;
    self->plan = fg_get_plan(self->graph);
    self->explainer = fg_create_explainer(self->graph, &error);
    return self->explainer ? STATUS_DONE
                           : complain(STATUS_FAILED, "%s: %s", self->path, error.message);
}

int session_failed(const session *self)
{
    return complain(STATUS_FAILED, "%s: %s", self->path, fg_last_error(self->graph)->message);
}

void close_session(session *self)
{
    fg_destroy_explainer(self->explainer);
    fg_destroy_file_frame(self->frame);
    fg_destroy_graph(self->graph);
    fg_destroy_device(self->device);
    fg_free_graph_file(self->file);
}
