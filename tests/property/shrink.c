/* Shrinking. A frame is valid whatever is taken out of it, so each part is simply tried without. */
#include "property/trial.h"

#include <string.h>

typedef struct shrinker {
    trial *it;
    fg_error *failure;
    bool shrank;
} shrinker;

static void try_value(shrinker *s, void *part, const void *simpler, size_t size)
{
    if (!memcmp(part, simpler, size))
        return;
    trial before = *s->it;
    fg_error failure = {0};
    memcpy(part, simpler, size);
    if (trial_run(s->it, &(trial_counts){0}, &failure) ||
        !trial_same_failure(&failure, s->failure)) {
        *s->it = before;
        return;
    }
    *s->failure = failure;
    s->shrank = true;
}

#define TRY_ZERO(s, part) try_value(s, &(part), (const char[sizeof(part)]){0}, sizeof(part))

static void try_byte(shrinker *s, uint8_t *part, uint32_t simpler)
{
    try_value(s, part, &(uint8_t){(uint8_t)simpler}, 1);
}

static void shrink_pass(shrinker *s, random_pass *pass)
{
    TRY_ZERO(s, pass->depends);
    TRY_ZERO(s, pass->releases);
    TRY_ZERO(s, pass->frame_pass);
    TRY_ZERO(s, pass->hoist);
    TRY_ZERO(s, pass->targets);
    TRY_ZERO(s, pass->viewport);
    for (uint32_t bit = 0; bit < 8; bit++)
        try_byte(s, &pass->flags, pass->flags & ~(1U << bit));
    for (random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++) {
        TRY_ZERO(s, *use);
        TRY_ZERO(s, use->resolve);
        TRY_ZERO(s, use->stages);
        TRY_ZERO(s, use->aspects);
    }
}

static void shrink_resource(shrinker *s, random_resource *resource)
{
    TRY_ZERO(s, resource->origin);
    if (resource->origin == RANDOM_ABSENT)
        return;
    try_byte(s, &resource->origin, RANDOM_TRANSIENT);
    try_byte(s, &resource->mips, 1);
    if (resource->type == FG_TEXTURE_ARRAY)
        try_byte(s, &resource->layers, 1);
    TRY_ZERO(s, resource->last);
}

static void shrink_settings(shrinker *s, fg_null_desc *device, fg_options *options)
{
    TRY_ZERO(s, device->caps.granularity);
    TRY_ZERO(s, device->caps.max_heap_size);
    TRY_ZERO(s, device->caps.compute_queue);
    TRY_ZERO(s, device->caps.transfer_queue);
    TRY_ZERO(s, device->caps.memoryless);
    TRY_ZERO(s, device->caps.pools);
    TRY_ZERO(s, device->texture_alignment);
    TRY_ZERO(s, device->split_memory);
    TRY_ZERO(s, options->schedule);
    TRY_ZERO(s, options->switches_from);
    TRY_ZERO(s, options->shuffle);
    TRY_ZERO(s, options->budget);
    TRY_ZERO(s, options->poison);
    TRY_ZERO(s, options->timing);
    for (uint32_t bit = 1; bit < FG_PLAIN_RUN; bit *= 2)
        try_value(s, &options->switches, &(uint32_t){options->switches & ~bit}, sizeof(uint32_t));
}

void trial_shrink(trial *it, fg_error *failure)
{
    shrinker s = {it, failure, true};
    random_graph *graph = &it->graph;
    while (s.shrank) {
        s.shrank = false;
        for (uint32_t i = TRIAL_FRAMES; i-- > 0;)
            TRY_ZERO(&s, it->changes[i]);
        for (uint32_t i = graph->pass_count; i-- > 0;)
            TRY_ZERO(&s, graph->passes[i].present);
        for (uint32_t i = 0; i < graph->pass_count; i++)
            if (graph->passes[i].present)
                shrink_pass(&s, &graph->passes[i]);
        for (uint32_t i = 1; i < graph->resource_count; i++)
            shrink_resource(&s, &graph->resources[i]);
        shrink_settings(&s, &graph->device, &graph->options);
    }
}
