/* The interactive report: the page in page/, with the frame and every reason as JSON inside it.
   page/model.js is the other side of this format. */
#include "inspect/report/report.h"

#include "inspect/facts.h"

#include "report_page.h"

typedef struct page {
    const fgi_report *report;
    fgi_wait_walk walk;
} page;

static json_t *reason(const page *self, fg_question question, uint32_t index)
{
    return json_string(fgi_answer(self->report->explainer, question, index));
}

/* FG_NONE becomes -1. */
static int signed_index(uint32_t index)
{
    return index == FG_NONE ? -1 : (int)index;
}

static json_t *uses_json(const fgi_history *history, uint32_t pass)
{
    json_t *list = json_array();
    for (uint32_t i = history->starts[pass]; i < history->starts[pass + 1]; i++) {
        const fgi_touch *use = fgi_touch_of(history, i);
        fgi_push(&list, json_pack("[issiiii]", (int)use->resource, fgi_usage_words[use->usage],
                                  fgi_writes(use) ? fgi_load_words[use->load] : "", use->range.mip,
                                  use->range.mips, use->range.layer, use->range.layers));
    }
    return list;
}

static json_t *pass_json(page *self, uint32_t pass)
{
    const fgi_report *report = self->report;
    const fg_explainer *explainer = report->explainer;
    const fg_pass_timing *timing = report->timings[pass];
    fg_pass_details details = fg_pass_at(report->graph, pass);
    uint32_t step = report->plan->passes[pass].step;
    json_t *object =
        json_pack("{so ss si so s[oooo]}", "name", fgi_json_name(details.name), "kind",
                  fgi_kind_words[report->frame.passes[pass].kind], "step", signed_index(step),
                  "uses", uses_json(step == FG_NONE ? &explainer->declared : &explainer->run, pass),
                  "why", reason(self, FG_WHY_KEPT, pass), reason(self, FG_WHY_PLACED, pass),
                  reason(self, FG_WHY_MERGED, pass), reason(self, FG_WHY_QUEUE, pass));
    if (fgi_group_of(report, pass))
        fgi_put(&object, "group", fgi_json_name(fgi_group_of(report, pass)));
    if (report->frame.passes[pass].flags & FG_PASS_IDLE)
        fgi_put(&object, "idle", json_true());
    if (details.tag)
        fgi_put(&object, "tag", json_sprintf("%llu", (unsigned long long)details.tag));
    if (timing)
        fgi_put(&object, "time",
                json_pack("{sf sf sf}", "cpu", timing->cpu_ms, "start", timing->gpu_start_ms, "gpu",
                          timing->gpu_ms));
    return object;
}

static json_t *resource_json(page *self, uint32_t index)
{
    const fg_declared_resource *declared = &self->report->frame.resources[index];
    const fg_planned_resource *planned = &self->report->plan->resources[index];
    char shape[128];
    if (declared->origin == FG_VACANT)
        return json_null();
    fgi_describe_shape(&declared->shape, shape);
    json_t *object =
        json_pack("{so ss ss sb si si so}", "name",
                  fgi_json_name(fg_resource_at(self->report->graph, index).name), "origin",
                  fgi_origin_words[declared->origin], "shape", shape, "buffer",
                  declared->shape.type == FG_BUFFER, "mips", declared->shape.mips, "layers",
                  declared->shape.layers, "why", reason(self, FG_WHY_MEMORY, index));
    if (planned->heap != FG_NONE)
        fgi_put(&object, "memory",
                json_pack("{si so so si si}", "heap", (int)planned->heap, "offset",
                          fgi_json_size(planned->offset), "size", fgi_json_size(planned->size),
                          "first", (int)planned->first_step, "last", (int)planned->last_step));
    return object;
}

static json_t *step_json(page *self, uint32_t index)
{
    const fg_plan *plan = self->report->plan;
    const fg_step *step = &plan->steps[index];
    json_t *barriers = json_array();
    json_t *targets = json_array();
    json_t *passes = json_array();
    for (uint32_t i = step->first_barrier; i < step->first_barrier + step->barrier_count; i++)
        fgi_push(&barriers, json_pack("[iio]", signed_index(plan->barriers[i].resource),
                                      signed_index(plan->barriers[i].before),
                                      reason(self, FG_WHY_BARRIER, i)));
    for (uint32_t a = 0, i = step->first_attachment; a < step->attachment_count; a++, i++)
        fgi_push(&targets, json_pack("[ioo]", (int)plan->uses[plan->attachments[i].use].resource,
                                     reason(self, FG_WHY_LOAD, i), reason(self, FG_WHY_STORE, i)));
    for (uint32_t i = 0; i < step->pass_count; i++)
        fgi_push(&passes, json_integer(plan->order[step->first_pass + i]));
    json_t *object = json_pack("{ss si so so so so}", "kind", fgi_step_word(step), "queue",
                               step->queue, "waits", fgi_next_waits_json(&self->walk, plan, step),
                               "passes", passes, "barriers", barriers, "targets", targets);
    if (step->fill != FG_NONE)
        fgi_put(&object, "fill",
                json_pack("[io]", (int)plan->uses[step->fill].resource,
                          reason(self, FG_WHY_FILL, index)));
    return object;
}

static json_t *heap_json(page *self, uint32_t index)
{
    return fgi_json_size(self->report->plan->heaps[index].size);
}

static json_t *picture_json(page *self, uint32_t index)
{
    const fgi_report *report = self->report;
    const fg_picture *picture = &report->file->pictures[index];
    uint64_t wanted = fg_file_frame_resource(report->source, picture->resource).id;
    uint32_t resource = 0;
    while (resource < report->frame.resource_count &&
           fg_resource_at(report->graph, resource).handle.id != wanted)
        resource++;
    return json_pack("{si si si si ss ss? ss?}", "resource", (int)resource, "pass",
                     (int)picture->pass, "mip", (int)picture->mip, "layer", (int)picture->layer,
                     "aspect", fgi_bit_word(fgi_aspect_words, picture->aspect), "png",
                     picture->thumbnail, "note", picture->note);
}

/* An item at a time, as the whole would take many times the plan's memory. */
static bool emit_list(FILE *out, page *self, const char *key, uint32_t count,
                      json_t *(*item)(page *self, uint32_t index))
{
    bool written = true;
    fprintf(out, ",\n\"%s\":[", key);
    for (uint32_t i = 0; i < count && written; i++)
        written = fgi_emit(out, i ? ",\n" : "\n", item(self, i));
    fputs("]", out);
    return written;
}

bool fgi_write_html(FILE *out, const void *data)
{
    const fgi_report *report = data;
    const fg_plan *plan = report->plan;
    const fg_options *options = &report->explainer->options;
    page self = {.report = report};
    fwrite(page_head, 1, sizeof page_head, out);
    bool written =
        fgi_emit(out, "{\"title\":", fgi_json_name(report->title)) &&
        fgi_emit(out, ",\"device\":", fgi_json_name(report->device)) &&
        fgi_emit(out, ",\"schedule\":", json_string(fgi_schedule_words[options->schedule])) &&
        fgi_emit(out, ",\"switches\":", fgi_json_bits(fgi_switch_words, options->switches)) &&
        fgi_emit(out, ",\"stats\":", fgi_stats_json(plan)) &&
        emit_list(out, &self, "heaps", plan->heap_count, heap_json) &&
        emit_list(out, &self, "resources", report->frame.resource_count, resource_json) &&
        emit_list(out, &self, "passes", report->frame.pass_count, pass_json) &&
        emit_list(out, &self, "steps", plan->step_count, step_json) &&
        emit_list(out, &self, "pictures", report->file ? report->file->picture_count : 0,
                  picture_json);
    fputs("}", out);
    fwrite(page_tail, 1, sizeof page_tail, out);
    return written;
}
