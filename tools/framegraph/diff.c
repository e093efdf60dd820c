/* `framegraph diff`. Each pass and resource becomes a set of short facts, and what changed is the
   difference between the two frames' sets. */
#include "command.h"

#include "inspect/facts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    MEMORY,
    BATCHES,
    BARRIERS,
    PHYSICAL_PASSES,
    PASSES,
    MEASURE_COUNT
};

static const struct {
    const char *title, *option;
} measures[MEASURE_COUNT] = {{"Transient bytes", "--max-memory-growth"},
                             {"Barrier batches", "--max-batch-growth"},
                             {"Barriers", "--max-barrier-growth"},
                             {"Physical passes", "--max-physical-pass-growth"},
                             {"Passes that run", "--max-pass-growth"}};

typedef struct limit {
    char *text; /* NULL for no limit */
    uint64_t amount;
    double percent;
} limit;

static bool parse_limit(limit *self, int measure)
{
    const char *option = measures[measure].option;
    if (!self->text || !strchr(self->text, '%'))
        return measure == MEMORY ? parse_bytes(option, self->text, &self->amount)
                                 : parse_number(option, self->text, 0, UINT32_MAX, &self->amount);
    char *end;
    self->percent = strtod(self->text, &end);
    if (end > self->text && !strcmp(end, "%") && self->percent >= 0 && self->percent <= 1e9)
        return true;
    return !complain(STATUS_USAGE, "%s is \"%s\", but a percentage is written as in 2.5%%", option,
                     self->text);
}

static uint64_t take_measure(const fg_plan *plan, int measure)
{
    const uint64_t values[MEASURE_COUNT] = {plan->stats.transient_bytes,
                                            plan->stats.barrier_batches, plan->barrier_count,
                                            plan->stats.physical_passes, plan->stats.passes};
    return values[measure];
}

__attribute__((format(printf, 2, 3))) static void add_fact(json_t **facts, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    json_t *fact = json_vsprintf(format, values);
    va_end(values);
    fgi_put(facts, json_string_value(fact), json_true());
    json_decref(fact);
}

static void add_use(json_t **facts, const fg_graph_file *file, const fg_file_use *entry)
{
    const fg_use *use = &entry->use;
    char part[96] = "";
    int length = 0;
    if (use->mip || use->mips)
        length = snprintf(part, 32, ", mip %u count %u", use->mip, use->mips);
    if (use->layer || use->layers)
        length += snprintf(part + length, 32, ", layer %u count %u", use->layer, use->layers);
    if (entry->writes)
        snprintf(part + length, 32, ", %s", fgi_load_words[use->load]);
    add_fact(facts, "%s %s as %s%s", entry->writes ? "writes" : "reads",
             file->resources[entry->resource].name, fgi_usage_words[use->usage], part);
}

static void add_outcome(json_t **facts, const session *self, uint32_t index)
{
    const fg_plan *plan = self->plan;
    if (plan->passes[index].step == FG_NONE) {
        add_fact(facts, "is culled");
        return;
    }
    const fg_step *step = &plan->steps[plan->passes[index].step];
    if (step->queue != FG_GRAPHICS_QUEUE)
        add_fact(facts, "runs on the %s queue", fgi_queue_words[step->queue]);
    if (plan->order[step->first_pass] != index) {
        if (step->kind == FG_RENDER)
            add_fact(facts, "is merged into %s", pass_name(self, plan->order[step->first_pass]));
        return;
    }
    for (uint32_t i = 0; i < step->attachment_count; i++) {
        const fg_attachment *attachment = &plan->attachments[step->first_attachment + i];
        const char *name = resource_name(self, plan->uses[attachment->use].resource);
        if (attachment->load == FG_LOAD_OP_LOAD)
            add_fact(facts, "loads %s", name);
        if (attachment->store == FG_STORE_OP_STORE)
            add_fact(facts, "stores %s", name);
    }
}

static json_t *facts_of_passes(const session *self)
{
    const fg_graph_file *file = self->file;
    json_t *all = json_object();
    for (uint32_t index = 0; index < file->pass_count; index++) {
        const fg_file_pass *pass = &file->passes[index];
        json_t *facts = json_object();
        add_fact(&facts, "is a %s pass", fgi_kind_words[pass->kind]);
        for (uint32_t i = 0; i < pass->use_count; i++)
            add_use(&facts, file, &file->uses[pass->first_use + i]);
        for (uint32_t i = 0; i < pass->link_count; i++) {
            const fg_declared_link *link = &file->links[pass->first_link + i];
            if (link->kind == FG_LINK_RELEASES)
                add_fact(&facts, "releases %s", file->resources[link->other].name);
            else
                add_fact(&facts, "depends on %s", file->passes[link->other].name);
        }
        add_outcome(&facts, self, index);
        fgi_put(&all, pass->name, facts);
    }
    return all;
}

static json_t *facts_of_resources(const session *self)
{
    fg_declaration frame = fg_get_declaration(self->graph);
    json_t *all = json_object();
    for (uint32_t i = 0; i < frame.resource_count; i++) {
        if (frame.resources[i].origin == FG_VACANT)
            continue;
        char shape[128];
        json_t *facts = json_object();
        fgi_describe_shape(&frame.resources[i].shape, shape);
        add_fact(&facts, "is %s, %s", fgi_origin_words[frame.resources[i].origin], shape);
        if (self->plan->resources[i].heap != FG_NONE)
            add_fact(&facts, "takes %.2f MiB", mebibytes(self->plan->resources[i].size));
        fgi_put(&all, resource_name(self, i), facts);
    }
    return all;
}

static void print_entry(const char *before, const char *noun, const char *text)
{
    printf("%s%s", before, noun);
    print_text(stdout, text);
    putchar('\n');
}

/* Prints the keys of `these` that `those` lacks. Returns how many. */
static size_t print_missing(const char *sign, const char *noun, json_t *these, const json_t *those)
{
    size_t count = 0;
    for (void *at = json_object_iter(these); at; at = json_object_iter_next(these, at)) {
        if (!json_object_get(those, json_object_iter_key(at))) {
            print_entry(sign, noun, json_object_iter_key(at));
            count++;
        }
    }
    return count;
}

static size_t print_changes(const char *noun, json_t *before, json_t *after)
{
    size_t count = print_missing("- ", noun, before, after);
    count += print_missing("+ ", noun, after, before);
    for (void *at = json_object_iter(after); at; at = json_object_iter_next(after, at)) {
        json_t *was = json_object_get(before, json_object_iter_key(at));
        if (was && !json_equal(was, json_object_iter_value(at))) {
            print_entry("~ ", noun, json_object_iter_key(at));
            print_missing("    - ", "", was, json_object_iter_value(at));
            print_missing("    + ", "", json_object_iter_value(at), was);
            count++;
        }
    }
    return count;
}

static int print_details(const session *old, const session *new)
{
    json_t *facts[] = {facts_of_passes(old), facts_of_passes(new), facts_of_resources(old),
                       facts_of_resources(new)};
    bool complete = facts[0] && facts[1] && facts[2] && facts[3];
    if (complete) {
        size_t count = print_changes("pass ", facts[0], facts[1]);
        if (!(count + print_changes("resource ", facts[2], facts[3])))
            puts("No pass or resource was added or removed, or is used or merged differently.");
    }
    for (size_t i = 0; i < sizeof facts / sizeof facts[0]; i++)
        json_decref(facts[i]);
    return complete ? STATUS_DONE : complain(STATUS_FAILED, "memory ran out");
}

static int compare(const session *old, const session *new, const limit *limits)
{
    printf("%-16s%14s%14s%14s\n", "", "Old", "New", "Change");
    for (int i = 0; i < MEASURE_COUNT; i++) {
        uint64_t was = take_measure(old->plan, i);
        uint64_t is = take_measure(new->plan, i);
        printf("%-16s%14" PRIu64 "%14" PRIu64, measures[i].title, was, is);
        if (is != was)
            printf("%+14" PRId64, (int64_t)is - (int64_t)was);
        if (is != was && was)
            printf("  %+.1f%%", 100 * ((double)is / (double)was - 1));
        putchar('\n');
    }
    putchar('\n');
    int status = print_details(old, new);
    for (int i = 0; i < MEASURE_COUNT; i++) {
        uint64_t was = take_measure(old->plan, i);
        uint64_t is = take_measure(new->plan, i);
        if (limits[i].text && is > was && is - was > limits[i].amount &&
            (double)(is - was) * 100 > limits[i].percent * (double)was)
            status =
                complain(STATUS_FAILED, "%s: %s grew from %" PRIu64 " to %" PRIu64 ", and %s is %s",
                         new->path, measures[i].title, was, is, measures[i].option, limits[i].text);
    }
    return status;
}

int command_diff(int argc, const char **argv)
{
    limit limits[MEASURE_COUNT] = {0};
    struct poptOption options[MEASURE_COUNT + 3] = {[MEASURE_COUNT] = PLANNING_OPTIONS,
                                                    POPT_AUTOHELP POPT_TABLEEND};
    for (int i = 0; i < MEASURE_COUNT; i++)
        options[i] = (struct poptOption){measures[i].option + 2,           0, POPT_ARG_STRING,
                                         (void *)&limits[i].text,          0, "fail if it is more",
                                         i == MEMORY ? "BYTES|N%" : "N|N%"};
    arguments parsed = {"OLD NEW [OPTION...]", 2, 2, .context = NULL};
    bool usable = parse_arguments(&parsed, argc, argv, options);
    for (int i = 0; usable && i < MEASURE_COUNT; i++)
        usable = parse_limit(&limits[i], i);
    session old = {.path = parsed.operands[0]};
    session new = {.path = parsed.operands[1]};
    int status = usable ? plan_session(&old) : STATUS_USAGE;
    if (!status)
        status = plan_session(&new);
    if (!status)
        status = compare(&old, &new, limits);
    close_session(&old);
    close_session(&new);
    end_arguments(&parsed, options);
    return status;
}
