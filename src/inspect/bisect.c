/* Bisecting a frame's optimisations, and putting what that finds into words. */
#include <framegraph/bisect.h>

#include "base/error.h"

/* The order in which they are turned on. Each can show its fault while the later ones are off. */
static const uint32_t optimizations[] = {
    FG_NO_CULLING,    FG_NO_DROPPED_STORES, FG_NO_ALIASING, FG_NO_TIGHT_BARRIERS, FG_NO_MERGING,
    FG_NO_REORDERING, FG_NO_ASYNC,          FG_NO_PARALLEL, FG_NO_CACHE};

typedef struct search {
    fg_graph *graph;
    fg_trial *trial;
    void *user;
    fg_finding *finding;
    fg_error failure; /* once it has a code, no more trials run */
    fg_error words;
    uint64_t plain; /* the outcome of the first trial */
} search;

#define SAY(self, ...) fgi_make_error(&(self)->words, FG_OK, __VA_ARGS__)

static bool differs(search *self, fg_options options)
{
    uint64_t outcome = 0;
    if (self->failure.code)
        return false;
    fg_set_options(self->graph, &options);
    fg_options set = fg_get_options(self->graph);
    if (set.switches != options.switches || set.switches_from != options.switches_from) {
        fgi_make_error(&self->failure, FG_ERROR_CALL_ORDER,
                       "fg_bisect cannot set the switches; call it outside the graph's callbacks, "
                       "and with no switch or from= in FRAMEGRAPH_DEBUG");
        return false;
    }
    fg_result result = self->trial(self->graph, &outcome, self->user);
    const fg_error *cause = fg_last_error(self->graph);
    if (!self->finding->trials++)
        self->plain = outcome;
    if (result)
        fgi_make_error(&self->failure, result, "trial %u of fg_bisect failed%s%s",
                       self->finding->trials, cause->code == result ? ": " : "",
                       cause->code == result ? cause->message : "");
    else if (!fg_get_plan(self->graph))
        fgi_make_error(
            &self->failure, FG_ERROR_CALL_ORDER,
            "a trial of fg_bisect must leave its frame built; end it with fg_submit and fg_finish");
    return !self->failure.code && outcome != self->plain;
}

/* ---- Words, from the plan of the last trial ---- */

static const char *pass_name(const search *self, uint32_t pass)
{
    const char *name = fg_pass_at(self->graph, pass).name;
    return name ? name : "";
}

static const char *resource_name(const search *self, uint32_t resource)
{
    const char *name = fg_resource_at(self->graph, resource).name;
    return name ? name : "";
}

/* The pass that uses the resource last in the plan. */
static uint32_t last_user(const fg_plan *plan, uint32_t resource)
{
    for (uint32_t i = plan->step_count; i--;) {
        const fg_step *step = &plan->steps[i];
        for (uint32_t at = step->first_pass + step->pass_count; at-- > step->first_pass;) {
            const fg_planned_pass *pass = &plan->passes[plan->order[at]];
            for (uint32_t use = pass->first_use; use < pass->first_use + pass->use_count; use++)
                if (plan->uses[use].resource == resource)
                    return plan->order[at];
        }
    }
    return FG_NONE;
}

static void blame_culling(search *self, fg_finding *found)
{
    fg_declaration declared = fg_get_declaration(self->graph);
    for (const fg_declared_use *use = declared.uses; use < declared.uses + declared.use_count;
         use++)
        if (found->resource == FG_NONE && use->pass == found->pass && use->usage &&
            use->load != FG_READ_ONLY)
            found->resource = use->resource;
    SAY(self,
        "The result changes when pass \"%.200s\" is culled. No pass declares that it needs what "
        "that one writes, such as \"%.200s\". Declare the read with fg_reads in the pass that "
        "makes it. If \"%.200s\" has some other effect, declare it with fg_writes, or call "
        "fg_keep.",
        pass_name(self, found->pass), resource_name(self, found->resource),
        pass_name(self, found->pass));
}

/* Names the first dropped store: the last is only the end of the target's life. */
static void blame_store(search *self, const fg_plan *plan, fg_finding *found)
{
    for (const fg_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        for (uint32_t i = 0; i < step->attachment_count; i++) {
            const fg_attachment *target = &plan->attachments[step->first_attachment + i];
            if (found->pass == FG_NONE && target->store == FG_STORE_OP_DONT_CARE &&
                plan->uses[target->use].resource == found->resource)
                found->pass = plan->order[step->first_pass + step->pass_count - 1];
        }
    }
    if (found->pass == FG_NONE)
        found->pass = last_user(plan, found->resource);
    SAY(self,
        "The result changes when \"%.200s\" is not stored after pass \"%.200s\". No later pass "
        "declares that it needs those contents. Declare the read with fg_reads in the pass that "
        "makes it, or change a later FG_DISCARD of it to FG_KEEP.",
        resource_name(self, found->resource), pass_name(self, found->pass));
}

/* How many steps lie between the lives of two transients in the same memory, or FG_NONE. */
static uint32_t gap_between(const fg_planned_resource *a, const fg_planned_resource *b)
{
    if (a == b || a->heap == FG_NONE || a->heap != b->heap || a->offset >= b->offset + b->size ||
        b->offset >= a->offset + a->size)
        return FG_NONE;
    return a->last_step < b->first_step ? b->first_step - a->last_step
                                        : a->first_step - b->last_step;
}

/* `resource` becomes the earlier of the suspect and its nearest neighbour in the same memory. */
static void blame_aliasing(search *self, const fg_plan *plan, fg_finding *found)
{
    uint32_t suspect = found->resource;
    uint32_t nearest = FG_NONE;
    for (uint32_t i = 0; i < fg_get_declaration(self->graph).resource_count; i++) {
        uint32_t gap = gap_between(&plan->resources[suspect], &plan->resources[i]);
        if (gap < nearest) {
            bool later = plan->resources[i].first_step > plan->resources[suspect].first_step;
            nearest = gap;
            found->resource = later ? suspect : i;
            found->other_resource = later ? i : suspect;
        }
    }
    found->pass = last_user(plan, found->resource);
    if (nearest == FG_NONE)
        SAY(self,
            "The result changes when \"%.200s\" may share memory, which moves the other "
            "transients. Some pass probably reads one that it does not declare, or that a pass "
            "discards and does not write in full. Bisect again with poison.",
            resource_name(self, suspect));
    else
        SAY(self,
            "The result changes when \"%.200s\" takes the memory of \"%.200s\", whose last "
            "declared use is in pass \"%.200s\". If a later pass uses it too, declare that with "
            "fg_reads or fg_writes. Otherwise a pass uses the new owner before its first declared "
            "use, or discards one of the two and does not write all of it.",
            resource_name(self, found->other_resource), resource_name(self, found->resource),
            pass_name(self, found->pass));
}

/* Of the passes declared before the suspect, the latest that now runs after it. */
static uint32_t overtaken_by(const fg_plan *plan, uint32_t suspect)
{
    uint32_t other = FG_NONE;
    bool passed = false;
    for (const fg_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        for (uint32_t at = step->first_pass; at < step->first_pass + step->pass_count; at++) {
            uint32_t pass = plan->order[at];
            passed |= pass == suspect;
            if (passed && pass < suspect && (other == FG_NONE || pass > other))
                other = pass;
        }
    }
    return other;
}

static void blame_order(search *self, const fg_plan *plan, fg_finding *found)
{
    found->other_pass = overtaken_by(plan, found->pass);
    bool known = found->other_pass != FG_NONE;
    SAY(self,
        "The result changes when pass \"%.200s\" %s%.200s%s. It shares something with an earlier "
        "pass that one of them does not declare. Declare it in both with fg_reads or fg_writes, or "
        "order them with fg_depends_on.",
        pass_name(self, found->pass), known ? "runs ahead of \"" : "may be reordered",
        pass_name(self, found->other_pass), known ? "\"" : "");
}

static const char *words_for(uint32_t optimization)
{
    switch (optimization) {
    case FG_NO_TIGHT_BARRIERS:
        return "has no full barrier before it. It shares something with an earlier pass that one "
               "of them does not declare, or declares with the wrong usage, stage or range. "
               "Declare the access, or order them with fg_depends_on.";
    case FG_NO_MERGING:
        return "shares a physical pass with the one before it. It probably reads a target of that "
               "pass in a shader without declaring it, or relies on state that is now left over.";
    case FG_NO_ASYNC:
        return "runs on another queue. It shares something with a pass on the graphics queue that "
               "one of them does not declare. Declare it in both with fg_reads or fg_writes.";
    default:
        return "is recorded in parallel. Its callback shares data with another callback. Guard "
               "that data, or leave out fg_parallel.";
    }
}

static void blame(search *self, uint32_t index)
{
    const fg_plan *plan = fg_get_plan(self->graph);
    fg_finding *found = self->finding;
    uint32_t which = found->optimization;
    *(which & (FG_NO_DROPPED_STORES | FG_NO_ALIASING) ? &found->resource : &found->pass) = index;
    if (which == FG_NO_CULLING)
        blame_culling(self, found);
    else if (which == FG_NO_DROPPED_STORES)
        blame_store(self, plan, found);
    else if (which == FG_NO_ALIASING)
        blame_aliasing(self, plan, found);
    else if (which == FG_NO_REORDERING)
        blame_order(self, plan, found);
    else
        SAY(self, "The result changes when pass \"%.200s\" %s", pass_name(self, index),
            words_for(which));
}

/* ---- The search ---- */

static void give_up(search *self)
{
    self->finding->verdict = FG_UNREPEATABLE;
    self->finding->optimization = 0;
    SAY(self,
        "Two trials with the same options gave different results. Start each from the same state: "
        "time, random numbers, and the contents of imported, persistent and history resources. If "
        "they do, two passes race; try FRAMEGRAPH_CHECK and a validation layer.");
}

/* The result is right with the optimisation off everywhere, and wrong with it on everywhere. */
static void narrow(search *self, fg_options options, uint32_t which)
{
    fg_declaration declared = fg_get_declaration(self->graph);
    uint32_t right = 0;
    uint32_t wrong = FGI_MAX(declared.pass_count, declared.resource_count);
    options.switches |= which;
    options.switches_moved = which;
    while (wrong - right > 1) {
        options.switches_from = right + (wrong - right) / 2;
        *(differs(self, options) ? &wrong : &right) = options.switches_from;
    }
    options.switches_from = wrong;
    self->finding->options = options;
    if (differs(self, options))
        blame(self, right);
    else
        give_up(self);
}

static void find_optimization(search *self, fg_options asked)
{
    fg_finding *found = self->finding;
    fg_options options = {.schedule = asked.budget ? FG_MEMORY : asked.schedule,
                          .switches = FG_PLAIN_RUN,
                          .shuffle = asked.shuffle,
                          .poison = asked.poison};
    found->options = options;
    if (asked.poison && differs(self, options)) {
        found->verdict = FG_READS_POISON;
        SAY(self, "Poison changes the result with every optimisation off. A pass discards a "
                  "resource and does not write all of it, or uses a transient after its last "
                  "declared use. Change FG_DISCARD to FG_KEEP or FG_CLEAR, or declare the use.");
        return;
    }
    found->verdict = FG_NEEDS_SWITCH;
    for (size_t i = 0; i < sizeof optimizations / sizeof *optimizations; i++) {
        uint32_t which = optimizations[i];
        if (asked.switches & which && !asked.switches_from)
            continue;
        options.switches &= ~which;
        if (!differs(self, options))
            continue;
        found->optimization = which;
        found->options = options;
        if (which == FG_NO_CACHE)
            SAY(self, "The result changes when a plan is used again. A callback probably keeps a "
                      "native object or view from an earlier frame; look it up in each frame.");
        else
            narrow(self, options, which);
        return;
    }
    found->options = asked;
    if (differs(self, asked))
        SAY(self, "The result changes only under this budget or switches_from, which the search "
                  "cannot keep. Set a shuffle or poison in their place, and bisect again.");
    else
        give_up(self);
}

fg_result fg_bisect(fg_graph *graph, fg_trial *trial, void *user, fg_finding *finding,
                    fg_error *error)
{
    if (!graph || !trial || !finding)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "fg_bisect needs a graph, a trial and a finding to fill in");
    const fg_options asked = fg_get_options(graph);
    const fg_options plain = {.switches = FG_PLAIN_RUN};
    search self = {graph, trial, user, finding, .plain = 0};
    *finding = (fg_finding){.pass = FG_NONE,
                            .other_pass = FG_NONE,
                            .resource = FG_NONE,
                            .other_resource = FG_NONE,
                            .options = asked};
    differs(&self, plain);
    if (differs(&self, plain))
        give_up(&self);
    else if (differs(&self, asked))
        find_optimization(&self, asked);
    else
        SAY(&self, "The frame gives the same result as its plain run. To bring out a fault that "
                   "hides, set poison or a shuffle, and bisect again.");
    fg_set_options(graph, &asked);
    if (self.failure.code)
        return fgi_make_error(error, self.failure.code, "%s", self.failure.message);
    memcpy(finding->message, self.words.message, sizeof finding->message);
    return FG_OK;
}
