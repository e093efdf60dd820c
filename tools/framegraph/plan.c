/* `framegraph plan`: the plan as a table for people. */
#include "command.h"

#include "inspect/facts.h"

#include <framegraph/check.h>

enum {
    NAMES_COLUMN = 35,
    REASON_COLUMN = 10
};

static void print_summary(const session *self)
{
    const fg_plan *plan = self->plan;
    const fg_plan_stats *stats = &plan->stats;
    print_text(stdout, session_title(self));
    if (self->file->device_name) {
        fputs(", captured on ", stdout);
        print_text(stdout, self->file->device_name);
    }
    printf("\n  Passes    %u run in %u physical passes; %u culled\n", stats->passes,
           stats->physical_passes, self->file->pass_count - stats->passes);
    printf("  Barriers  %u in %u batches\n", plan->barrier_count, stats->barrier_batches);
    printf("  Memory    %.1f MiB of transients; %.1f without aliasing; live peak in declared order "
           "%.1f\n",
           mebibytes(stats->transient_bytes), mebibytes(stats->unaliased_bytes),
           mebibytes(stats->declared_peak_bytes));
}

static void print_attachment(const session *self, const fg_attachment *attachment)
{
    const fg_planned_use *uses = self->plan->uses;
    printf("%*s  %-7s %-7s ", NAMES_COLUMN, "", fgi_load_op_words[attachment->load],
           fgi_store_op_words[attachment->store]);
    print_text(stdout, resource_name(self, uses[attachment->use].resource));
    if (uses[attachment->use].range.mip)
        printf(", mip %u", uses[attachment->use].range.mip);
    if (uses[attachment->use].range.layer)
        printf(", layer %u", uses[attachment->use].range.layer);
    if (attachment->slot == FG_STENCIL_SLOT)
        fputs(", stencil", stdout);
    if (attachment->resolve != FG_NONE) {
        fputs(", resolved to ", stdout);
        print_text(stdout, resource_name(self, uses[attachment->resolve].resource));
    }
    putchar('\n');
}

static void print_pass_reasons(const session *self, uint32_t pass)
{
    print_reason(self, REASON_COLUMN, FG_WHY_KEPT, pass);
    print_reason(self, REASON_COLUMN, FG_WHY_PLACED, pass);
    print_reason(self, REASON_COLUMN, FG_WHY_MERGED, pass);
}

static void print_step(const session *self, uint32_t index, fgi_wait_walk *walk, bool why)
{
    const fg_plan *plan = self->plan;
    const fg_step *step = &plan->steps[index];
    uint32_t waits[FG_QUEUE_COUNT];
    uint32_t wait_count = fgi_next_waits(walk, plan, step, waits);
    for (uint32_t i = 0; i < wait_count; i++)
        printf("%6s  %-8s  waits for step %u\n", "", fgi_queue_words[step->queue], waits[i]);
    for (uint32_t i = 0; why && i < step->barrier_count; i++)
        print_reason(self, REASON_COLUMN, FG_WHY_BARRIER, step->first_barrier + i);
    printf("%6u  %-8s  %8.0u  %-7s", index, fgi_queue_words[step->queue], step->barrier_count,
           fgi_step_word(step));
    if (step->fill != FG_NONE) {
        fputs("  ", stdout);
        print_text(stdout, resource_name(self, plan->uses[step->fill].resource));
    }
    if (!step->pass_count)
        putchar('\n');
    if (why)
        print_reason(self, REASON_COLUMN, FG_WHY_FILL, index);
    for (uint32_t i = 0; i < step->pass_count; i++) {
        printf("%*s  ", i ? NAMES_COLUMN : 0, i ? "+" : "");
        print_text(stdout, pass_name(self, plan->order[step->first_pass + i]));
        putchar('\n');
        if (why)
            print_pass_reasons(self, plan->order[step->first_pass + i]);
    }
    for (uint32_t a = 0, i = step->first_attachment; a < step->attachment_count; a++, i++) {
        print_attachment(self, &plan->attachments[i]);
        if (why) {
            print_reason(self, REASON_COLUMN, FG_WHY_LOAD, i);
            print_reason(self, REASON_COLUMN, FG_WHY_STORE, i);
        }
    }
}

static void print_memory(const session *self)
{
    uint32_t count = fg_get_declaration(self->graph).resource_count;
    if (self->plan->heap_count)
        puts("\n  Heap  Offset KiB    Size KiB   First    Last  Transient");
    for (uint32_t i = 0; i < count; i++) {
        const fg_planned_resource *resource = &self->plan->resources[i];
        if (resource->heap == FG_NONE)
            continue;
        printf("%6u  %10.1f  %10.1f  %6u  %6u  ", resource->heap, (double)resource->offset / 1024,
               (double)resource->size / 1024, resource->first_step, resource->last_step);
        print_text(stdout, resource_name(self, i));
        putchar('\n');
    }
}

static void print_culled(const session *self)
{
    if (self->plan->stats.passes < self->file->pass_count)
        puts("\n  Culled");
    for (uint32_t i = 0; i < self->file->pass_count; i++) {
        if (self->plan->passes[i].step != FG_NONE)
            continue;
        fputs("    ", stdout);
        print_text(stdout, pass_name(self, i));
        fputs(":", stdout);
        print_reason(self, 1, FG_WHY_KEPT, i);
    }
}

static int print_table(const session *self, bool why)
{
    fgi_wait_walk walk = {0};
    print_summary(self);
    puts("\n  Step  Queue     Barriers  Kind     Passes, then each target's load and store");
    for (uint32_t i = 0; i < self->plan->step_count; i++)
        print_step(self, i, &walk, why);
    print_memory(self);
    print_culled(self);
    return STATUS_DONE;
}

int command_plan(int argc, const char **argv)
{
    int json = 0;
    int why = 0;
    int check = 0;

    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print the plan as JSON", NULL},
        {"why", 0, POPT_ARG_NONE, &why, 0, "add the reason for each decision to the table", NULL},

        {"check", 0, POPT_ARG_NONE, &check, 0, "verify the plan with the plan checker", NULL},
        PLANNING_OPTIONS,
        POPT_AUTOHELP POPT_TABLEEND};
    arguments parsed = {"FILE [OPTION...]", 1, 1, .context = NULL};
    int status = STATUS_USAGE;
    if (parse_arguments(&parsed, argc, argv, options)) {
        session self = {.path = parsed.operands[0]};
        status = plan_session(&self);

        fg_error error;
        if (!status && check && fg_check_plan(self.graph, NULL, &error))
            status = complain(STATUS_FAILED, "%s: %s", self.path, error.message);
        if (!status)
            status = json ? print_plan_json(&self) : print_table(&self, why);
        close_session(&self);
    }
    end_arguments(&parsed, options);
    return status;
}
