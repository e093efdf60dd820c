/* How large each transient is, and how much is alive at once along a sequence of nodes. */
#include "compile/compiler.h"

static FGI_COLD _Noreturn void reject_resource(fgi_compiler *c, uint32_t index, fg_result code,
                                               const char *fault)
{
    const fg_shape *shape = fgi_shape(c, index);
    const fg_declared_use *user = c->job.declaration.uses;
    while (user->resource != index || !user->usage)
        user++;
    fgi_make_error(c->job.error, code, "pass \"%s\" uses \"%s\" (", FGI_PASS(c, user->pass),
                   FGI_RESOURCE(c, index));
    if (shape->type == FG_BUFFER)
        fgi_append(c->job.error, "%.0f bytes", (double)shape->size);
    else
        fgi_append(c->job.error, "%s, %ux%u, %u layers, %u samples",
                   fgi_formats[shape->format].name, shape->width, shape->height, shape->layers,
                   shape->samples);
    fgi_append(c->job.error, "), which cannot be made: %s; change its format, size or usage",
               fault);
    fgi_escape(c);
}

static void measure_resource(fgi_compiler *c, uint32_t index)
{
    const fg_device_desc *device = c->job.device;
    const fg_planned_resource *planned = &c->planned_resources[index];
    fg_object_desc desc = {*fgi_shape(c, index), planned->access, planned->queues,
                           FG_IN_DEVICE_MEMORY};
    fg_memory_needs *needs = &c->needs[index];
    if (!desc.shape.width)
        reject_resource(c, index, FG_ERROR_RESOURCE,
                        "its size follows the back buffer, and no frame has had one");
    fg_result result = device->backend.measure(c->job.session, &desc, needs);
    if (result)
        reject_resource(c, index, result == FG_ERROR_UNSUPPORTED ? FG_ERROR_RESOURCE : result,
                        device->backend.explain(c->job.session));
    /* Textures take whole pages, so no buffer can share one. */
    if (desc.shape.type != FG_BUFFER && device->caps.granularity > 1) {
        needs->alignment = FGI_MAX(needs->alignment, device->caps.granularity);
        needs->size = fgi_align(needs->size, device->caps.granularity);
    }
    if (device->caps.max_heap_size && needs->size > device->caps.max_heap_size)
        reject_resource(c, index, FG_ERROR_RESOURCE, "it is larger than the device's largest heap");
}

static void admit_uses(fgi_compiler *c)
{
    const fg_backend *backend = &c->job.device->backend;
    for (const fgi_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
            const fg_planned_use *use = &c->uses[i];
            fg_result result =
                backend->admit(c->job.session, &c->job.declaration.resources[use->resource], use);
            if (result)
                fgi_reject_frame(c, result,
                                 "pass \"%s\" cannot use \"%s\" as %s on this device: %s",
                                 FGI_PASS(c, node->pass), FGI_RESOURCE(c, use->resource),
                                 fgi_usage_name(use->usage), backend->explain(c->job.session));
        }
}

void fgi_measure(fgi_compiler *c)
{
    if (c->job.device->backend.admit)
        admit_uses(c);
    uint32_t count = c->job.declaration.resource_count;
    c->needs = FGI_TAKE(c, fg_memory_needs, count);
    c->opened = FGI_TAKE(c, uint64_t, c->node_count);
    for (uint32_t i = 0; i < count; i++) {
        fgi_resource *resource = &c->resources[i];
        resource->size = 0;
        if (resource->origin == FG_IMPORTED || !c->planned_resources[i].queues)
            continue;
        measure_resource(c, i);
        if (resource->origin == FG_TRANSIENT)
            resource->size = c->needs[i].size;
    }
}

/* Makes `sequence` the one to schedule. Returns its peak of live bytes. */
uint64_t fgi_follow(fgi_compiler *c, uint32_t *sequence)
{
    c->sequence = sequence;
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++)
        c->resources[i].last_node = FG_NONE;
    uint64_t live = 0;
    uint64_t peak = 0;
    /* Backwards, so that the first sight of a resource is its last use. */
    for (uint32_t position = c->node_count; position--;) {
        const fgi_node *node = &c->nodes[sequence[position]];
        c->opened[sequence[position]] = 0;
        for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
            fgi_resource *resource = &c->resources[c->uses[i].resource];
            resource->first_node = sequence[position];
            if (resource->last_node == FG_NONE)
                resource->last_node = sequence[position];
        }
    }
    uint64_t *closed = FGI_FILLED(c, uint64_t, c->node_count, 0);
    for (uint32_t i = 0; i < c->transient_count; i++) {
        const fgi_resource *resource = &c->resources[c->transients[i]];
        c->opened[resource->first_node] += resource->size;
        closed[resource->last_node] += resource->size;
    }
    for (uint32_t position = 0; position < c->node_count; position++) {
        live += c->opened[sequence[position]];
        peak = FGI_MAX(peak, live);
        live -= closed[sequence[position]];
    }
    return peak;
}
