/* `framegraph plan --json`. */
#include "command.h"

#include "inspect/facts.h"
#include "inspect/json.h"

#include <stdlib.h>

static json_t *side_json(uint32_t stages, uint32_t access, uint32_t layout)
{
    return json_pack("{so so ss}", "stages", fgi_json_bits(fgi_stage_words, stages), "access",
                     fgi_json_bits(fgi_access_words, access), "layout", fgi_layout_words[layout]);
}

static json_t *barrier_json(const session *self, const fg_barrier *barrier)
{
    const fg_range *range = &barrier->range;
    json_t *object =
        barrier->resource == FG_NONE
            ? json_pack("{sn sb}", "resource", "all_memory", true)
            : json_pack("{ss si si si si sb}", "resource", resource_name(self, barrier->resource),
                        "mip", range->mip, "mips", range->mips, "layer", range->layer, "layers",
                        range->layers, "aliasing", barrier->aliasing);
    fgi_put(&object, "from",
            side_json(barrier->src_stages, barrier->src_access, barrier->old_layout));
    fgi_put(&object, "to",
            side_json(barrier->dst_stages, barrier->dst_access, barrier->new_layout));
    return object;
}

static json_t *attachment_json(const session *self, const fg_attachment *attachment)
{
    const fg_planned_use *uses = self->plan->uses;
    uint32_t aspect = attachment->slot < FG_DEPTH_SLOT ? 0 : attachment->slot - FG_DEPTH_SLOT + 1U;
    json_t *object =
        json_pack("{ss ss ss ss}", "resource", resource_name(self, uses[attachment->use].resource),
                  "aspect", fgi_aspect_words[aspect], "load", fgi_load_op_words[attachment->load],
                  "store", fgi_store_op_words[attachment->store]);
    if (attachment->resolve != FG_NONE)
        fgi_put(&object, "resolve",
                json_string(resource_name(self, uses[attachment->resolve].resource)));
    return object;
}

static json_t *step_json(const session *self, const fg_step *step, fgi_wait_walk *walk)
{
    const fg_plan *plan = self->plan;
    json_t *waits = fgi_next_waits_json(walk, plan, step);
    json_t *barriers = json_array();
    json_t *passes = json_array();
    json_t *attachments = json_array();
    for (uint32_t i = 0; i < step->barrier_count; i++)
        fgi_push(&barriers, barrier_json(self, &plan->barriers[step->first_barrier + i]));
    for (uint32_t i = 0; i < step->pass_count; i++)
        fgi_push(&passes, json_string(pass_name(self, plan->order[step->first_pass + i])));
    for (uint32_t i = 0; i < step->attachment_count; i++)
        fgi_push(&attachments,
                 attachment_json(self, &plan->attachments[step->first_attachment + i]));
    json_t *object = json_pack("{ss so so so ss so}", "queue", fgi_queue_words[step->queue],
                               "waits", waits, "barriers", barriers, "passes", passes, "kind",
                               fgi_step_word(step), "attachments", attachments);
    if (step->fill != FG_NONE)
        fgi_put(&object, "fill", json_string(resource_name(self, plan->uses[step->fill].resource)));
    return object;
}

static json_t *resources_json(const session *self)
{
    json_t *list = json_array();
    uint32_t count = fg_get_declaration(self->graph).resource_count;
    for (uint32_t i = 0; i < count; i++) {
        const fg_planned_resource *resource = &self->plan->resources[i];
        if (resource->heap != FG_NONE)
            fgi_push(&list,
                     json_pack("{ss si so so si si}", "name", resource_name(self, i), "heap",
                               (int)resource->heap, "offset", fgi_json_size(resource->offset),
                               "size", fgi_json_size(resource->size), "first_step",
                               (int)resource->first_step, "last_step", (int)resource->last_step));
    }
    return list;
}

/* Prints and frees a value. ASCII only, so that no name can steer a terminal. */
static bool print_value(const char *before, json_t *value)
{
    char *text = json_dumps(value, JSON_ENSURE_ASCII);
    json_decref(value);
    if (!text)
        return false;
    printf("%s%s", before, text);
    free(text);
    return true;
}

/* A step at a time, and a step a line: the whole document would be many times the plan's size. */
int print_plan_json(const session *self)
{
    const fg_plan *plan = self->plan;
    fgi_wait_walk walk = {0};
    bool printed = true;
    fputs("{\"steps\": [", stdout);
    for (uint32_t i = 0; i < plan->step_count && printed; i++)
        printed = print_value(i ? ",\n  " : "\n  ", step_json(self, &plan->steps[i], &walk));
    json_t *culled = json_array();
    for (uint32_t i = 0; i < self->file->pass_count; i++)
        if (plan->passes[i].step == FG_NONE)
            fgi_push(&culled, json_string(pass_name(self, i)));
    printed &= print_value("],\n \"culled\": ", culled);
    printed &= print_value(",\n \"resources\": ", resources_json(self));
    printed &= print_value(",\n \"stats\": ", fgi_stats_json(plan));
    puts("}");
    return printed ? STATUS_DONE : complain(STATUS_FAILED, "memory ran out");
}
