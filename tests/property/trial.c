/* The properties. Two graphs get the same frames: one keeps its plans, and one never does. */
#include "property/trial.h"

#include <framegraph/check.h>
#include <framegraph/inspect.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool broken(fg_error *failure, const char *message, const char *name)
{
    failure->code = FG_ERROR_CHECK;
    snprintf(failure->message, sizeof failure->message, "%s '%s'", message, name);
    return false;
}

#define SAME(field) (a->field == b->field)
#define SAME_RANGE (!memcmp(&a->range, &b->range, sizeof(fg_range)))

static bool same_step(const fg_step *a, const fg_step *b)
{
    return SAME(barrier_count) && SAME(pass_count) && SAME(attachment_count) && SAME(fill) &&
           SAME(batch) && SAME(width) && SAME(height) && SAME(layers) && SAME(kind) && SAME(queue);
}

static bool same_barrier(const fg_barrier *a, const fg_barrier *b)
{
    return SAME(resource) && SAME_RANGE && SAME(src_stages) && SAME(src_access) &&
           SAME(dst_stages) && SAME(dst_access) && SAME(old_layout) && SAME(new_layout) &&
           SAME(aliasing) && SAME(after) && SAME(before);
}

static bool same_attachment(const fg_attachment *a, const fg_attachment *b)
{
    return SAME(use) && SAME(resolve) && SAME(slot) && SAME(load) && SAME(store);
}

static bool same_use(const fg_planned_use *a, const fg_planned_use *b)
{
    return SAME(resource) && SAME(declared) && SAME_RANGE && SAME(stages) && SAME(access) &&
           SAME(load) && SAME(layout);
}

static bool same_resource(const fg_planned_resource *a, const fg_planned_resource *b)
{
    return SAME(offset) && SAME(size) && SAME(heap) && SAME(first_step) && SAME(last_step) &&
           SAME(access) && SAME(queues) && SAME(memoryless) && SAME(layout);
}

static bool same_pass(const fg_planned_pass *a, const fg_planned_pass *b)
{
    return SAME(step) && SAME(kept) && SAME(placed) && SAME(use_count);
}

static bool same_batch(const fg_batch *a, const fg_batch *b)
{
    return SAME(queue) && SAME(waits[0]) && SAME(waits[1]) && SAME(waits[2]);
}

#define COMPARE(array, count, same)                                                                \
    for (uint32_t i = 0; i < (count); i++)                                                         \
        if (!same(&a->array[i], &b->array[i]))                                                     \
    return #array

/* The first part in which two plans differ, or NULL. */
static const char *difference(const fg_plan *a, const fg_plan *b, const fg_declaration *declared)
{
    if (!(SAME(step_count) && SAME(barrier_count) && SAME(attachment_count) && SAME(batch_count) &&
          SAME(heap_count) && SAME(use_count) && SAME(stats.passes) && SAME(stats.transient_bytes)))
        return "counts";
    if (a->stats.passes && memcmp(a->order, b->order, a->stats.passes * sizeof *a->order) != 0)
        return "order";
    COMPARE(steps, a->step_count, same_step);
    COMPARE(barriers, a->barrier_count, same_barrier);
    COMPARE(attachments, a->attachment_count, same_attachment);
    COMPARE(batches, a->batch_count, same_batch);
    COMPARE(uses, a->use_count, same_use);
    COMPARE(passes, declared->pass_count, same_pass);
    COMPARE(resources, declared->resource_count, same_resource);
    return NULL;
}

static void expect_calls(const random_pass *pass, bool runs, char *calls)
{
    const bool called[] = {pass->frame_pass,
                           runs && pass->frame_pass,
                           runs && pass->flags & FG_PASS_ON_BEFORE,
                           runs && !(pass->flags & FG_PASS_IDLE),
                           runs && pass->frame_pass,
                           runs && pass->flags & FG_PASS_ON_AFTER};
    for (size_t i = 0; i < sizeof called / sizeof *called; i++)
        if (called[i])
            *calls++ = "uB<EA>"[i];
}

static bool check_calls(const random_scene *scene, fg_error *failure)
{
    if (fg_get_declaration(scene->graph).pass_count != scene->added ||
        *scene->actors[RANDOM_PASSES].calls)
        return broken(failure, "Other passes were added than the trees list", "");
    for (uint32_t place = 0; place < scene->added; place++) {
        uint32_t index = scene->order[place];
        char expected[8] = "", name[16];
        snprintf(name, sizeof name, "p%u", index);
        if (strcmp(name, fg_pass_at(scene->graph, place).name) != 0)
            return broken(failure, "A tree put this pass in the wrong place:", name);
        bool runs = fg_get_plan(scene->graph)->passes[place].step != FG_NONE;
        expect_calls(&scene->frame.passes[index], runs, expected);
        if (strcmp(expected, scene->actors[index].calls) != 0)
            return broken(failure, "The callbacks did not run once each, in order, for", name);
    }
    const fg_plan *plan = fg_get_plan(scene->graph);
    for (uint32_t i = 0, latest = 0; i < plan->stats.passes; i++) {
        const struct random_actor *actor = &scene->actors[scene->order[plan->order[i]]];
        if (actor->first_call < latest)
            return broken(failure, "The callbacks of an earlier pass ran after those of",
                          fg_pass_at(scene->graph, plan->order[i]).name);
        latest = actor->last_call;
    }
    return true;
}

/* The cap is on live bytes, which heaps can match only where placing is free. */
static void count_plan(const random_graph *graph, const fg_plan *plan, trial_counts *counts)
{
    const fg_null_desc *device = &graph->device;
    counts->plans++;
    counts->passes += plan->stats.passes;
    counts->multi_queue += plan->batch_count > 1;
    if (graph->options.schedule != FG_BALANCED || graph->options.switches ||
        graph->options.shuffle || graph->options.budget || !plan->stats.declared_peak_bytes)
        return;
    bool restricted = device->caps.pools || device->caps.granularity > 1024 ||
                      device->caps.max_heap_size || device->texture_alignment > 1024 ||
                      device->split_memory || plan->batch_count > 1;
    struct trial_memory *memory = &counts->balanced[restricted];
    double ratio = (double)plan->stats.transient_bytes / (double)plan->stats.declared_peak_bytes;
    memory->plans++;
    memory->over_cap += ratio > 1.15;
    memory->worst_ratio = ratio > memory->worst_ratio ? ratio : memory->worst_ratio;
}

static bool may_refuse(const random_graph *graph, fg_result result)
{
    return (result == FG_ERROR_BUDGET && graph->options.budget) ||
           (result == FG_ERROR_RESOURCE && graph->device.caps.max_heap_size) ||
           (graph->features & RANDOM_WILD &&
            (result == FG_ERROR_CYCLE || result == FG_ERROR_NEVER_WRITTEN));
}

static bool run_frame(random_scene *cached, random_scene *fresh, const random_graph *graph,
                      trial_counts *counts, fg_error *failure)
{
    counts->frames++;
    random_declare(cached, graph);
    fg_result result = fg_build(cached->graph);
    fg_clear_cache(fresh->graph);
    random_declare(fresh, graph);
    if (fg_build(fresh->graph) != result)
        return broken(failure, "A cached and a fresh build give different results", "");
    if (result != FG_OK) {
        counts->refused += may_refuse(graph, result);
        *failure = *fg_last_error(cached->graph);
        return may_refuse(graph, result);
    }
    if (fg_check_plan(cached->graph, NULL, failure) != FG_OK)
        return false;
    fg_declaration declared = fg_get_declaration(cached->graph);
    const char *part = difference(fg_get_plan(cached->graph), fg_get_plan(fresh->graph), &declared);
    if (part)
        return broken(failure, "A cached and a fresh plan differ in their", part);
    count_plan(graph, fg_get_plan(cached->graph), counts);
    if (fg_submit(fresh->graph) != FG_OK || fg_submit(cached->graph) != FG_OK) {
        *failure = *fg_last_error(fresh->graph);
        return false;
    }
    return check_calls(cached, failure);
}

bool trial_run(const trial *it, trial_counts *counts, fg_error *failure)
{
    fg_device *device = fg_create_null_device(&it->graph.device);
    random_scene cached = {.graph = fg_create_graph(device, failure)};
    random_scene fresh = {.graph = fg_create_graph(device, failure)};
    random_graph graph = it->graph;
    bool held = run_frame(&cached, &fresh, &graph, counts, failure);
    for (uint32_t i = 0; held && i < TRIAL_FRAMES; i++) {
        if (!it->changes[i])
            continue;
        if (it->changes[i] % 4 == 1) /* back to a frame that the cache may still have */
            graph = it->graph;
        else
            random_change(&graph, it->changes[i]);
        held = run_frame(&cached, &fresh, &graph, counts, failure);
    }
    counts->cache_hits += fg_get_stats(cached.graph).cache_hits;
    counts->resizes += fg_get_stats(cached.graph).resizes;
    if (!held && it->path) {
        random_declare(&fresh, &graph);
        if (fg_build(fresh.graph) != FG_OK)
            random_declare(&fresh, &graph);
        fg_save_graph_file(fresh.graph, it->path, NULL);
    }
    fg_destroy_graph(cached.graph);
    fg_destroy_graph(fresh.graph);
    fg_destroy_device(device);
    return held;
}

static const char *skip_details(const char *text)
{
    while (isdigit((unsigned char)*text) || (*text == '\'' && strchr(text + 1, '\'')))
        text = *text == '\'' ? strchr(text + 1, '\'') + 1 : text + 1;
    return text;
}

bool trial_same_failure(const fg_error *a, const fg_error *b)
{
    const char *x = skip_details(a->message), *y = skip_details(b->message);
    for (; *x && *x == *y; y = skip_details(y + 1))
        x = skip_details(x + 1);
    return a->code == b->code && (a->code != FG_ERROR_CHECK || *x == *y);
}
