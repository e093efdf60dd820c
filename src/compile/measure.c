/* How large each transient is, and how much is alive at once along a sequence of nodes. */
#include "compile/compiler.h"

static FGI_COLD _Noreturn void reject_resource(fgi_compiler *c, uint32_t index, fg_result code,
                                               const char *fault)
{
    const fg_shape *shape = fgi_shape(c, index);
    const fg_declared_use *user = c->job.declaration.uses;
    while (user->resource != index || !user->usage)
        user++;
    fgi_make_error(c->job.error, code, "pass \"%.200s\" uses \"%.200s\" (", FGI_PASS(c, user->pass),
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

static FGI_INLINE void measure_resource(fgi_compiler *c, const fg_device_desc *device,
                                        const fgi_resource *resource, fg_memory_needs *needs)
{
    fg_object_desc desc = {*fgi_shape(c, resource->index), resource->access,
                           resource->planned.queues, FG_IN_DEVICE_MEMORY};
    if (!desc.shape.width)
        reject_resource(c, resource->index, FG_ERROR_RESOURCE,
                        "its size follows the back buffer, and no frame has had one");
    fg_result result = device->backend.measure(c->job.session, &desc, needs);
    if (result)
        reject_resource(c, resource->index,
                        result == FG_ERROR_UNSUPPORTED ? FG_ERROR_RESOURCE : result,
                        device->backend.explain(c->job.session));
    /* Textures take whole pages, so no buffer can share one. */
    if (device->caps.granularity > 1 && desc.shape.type != FG_BUFFER) {
        needs->alignment = FGI_MAX(needs->alignment, device->caps.granularity);
        needs->size = fgi_align(needs->size, device->caps.granularity);
    }
    if (needs->size - 1 > device->caps.max_heap_size - 1)
        reject_resource(c, resource->index, FG_ERROR_RESOURCE,
                        "it is larger than the device's largest heap");
}

static void admit_uses(fgi_compiler *c)
{
    const fg_backend *backend = &c->job.device->backend;
    for (const fgi_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        FGI_EACH_TOUCH (touch, node) {
            const fg_planned_use *use = &c->uses[touch->use];
            fg_result result =
                backend->admit(c->job.session, &c->job.declaration.resources[use->resource], use);
            if (result)
                fgi_reject_frame(c, result,
                                 "pass \"%.200s\" cannot use \"%.200s\" as %s on this device: %s",
                                 FGI_PASS(c, node->pass), FGI_RESOURCE(c, use->resource),
                                 fgi_usage_name(use->usage), backend->explain(c->job.session));
        }
}

void fgi_measure(fgi_compiler *c)
{
    const fg_device_desc *device = c->job.device;
    if (device->backend.admit)
        admit_uses(c);
    for (fgi_resource **each = c->transients, **end = each + c->transient_count; each != end;
         each++)
        measure_resource(c, device, *each, &(*each)->needs);
    for (uint32_t i = 0; i < c->outsider_count; i++)
        if (c->outsiders[i]->origin == FG_PERSISTENT && c->outsiders[i]->first_node)
            measure_resource(c, device, c->outsiders[i], &(fg_memory_needs){0});
}

static FGI_INLINE fgi_node *node_at(const fgi_compiler *c, uint32_t position)
{
    return c->sequence ? c->sequence[position] : &c->nodes[position];
}

static void find_first_and_last_nodes(fgi_compiler *c)
{
    for (uint32_t position = 0; position < c->node_count; position++)
        FGI_EACH_TOUCH (touch, node_at(c, position))
            touch->resource->last_node = node_at(c, position);
    for (uint32_t position = c->node_count; position--;)
        FGI_EACH_TOUCH (touch, node_at(c, position))
            touch->resource->first_node = node_at(c, position);
}

uint64_t fgi_follow(fgi_compiler *c, fgi_node **sequence)
{
    bool known = !sequence && !c->sequence; /* the states were found in that order */
    c->sequence = sequence;
    if (!known)
        find_first_and_last_nodes(c);
    for (fgi_node *node = c->nodes, *end = node + c->node_count; node != end; node++)
        node->opened = node->closed = 0;
    for (fgi_resource **each = c->transients, **end = each + c->transient_count; each != end;
         each++) {
        (*each)->first_node->opened += (*each)->needs.size;
        (*each)->last_node->closed += (*each)->needs.size;
    }
    uint64_t live = 0;
    uint64_t peak = 0;
    for (uint32_t position = 0, count = c->node_count; position < count; position++) {
        const fgi_node *node = sequence ? sequence[position] : &c->nodes[position];
        live += node->opened;
        peak = FGI_MAX(peak, live);
        live -= node->closed;
    }
    return peak;
}
