/*
 * Walks the nodes backwards with a bit for each subresource that is still needed. That finds the
 * passes that nothing needs, and the targets that need no store. What is left gets its queue.
 */
#include "compile/cells.h"

/* Notes for each use whether its contents are needed afterwards. */
static FGI_INLINE fg_keep_reason reason_from_uses(fgi_compiler *c, const fgi_node *node)
{
    bool writes = false;
    bool consumed = false;
    bool output = false;
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
        fg_planned_use *use = &c->uses[i];
        fgi_resource *resource = &c->resources[use->resource];
        bool needed = fgi_use_cells(resource, use, &c->touches[i], FGI_ANY_SET);
        use->needed = needed ? use->range.aspects : 0;
        if (c->touches[i].flags & FGI_WRITES) {
            writes = true;
            consumed |= needed;
            output |= resource->origin != FG_TRANSIENT;
        }
    }
    if (output && !node->is_fill)
        return FG_KEPT_FOR_OUTPUT;
    if (consumed)
        return FG_KEPT_FOR_CONSUMER;
    return writes ? FG_CULLED : FG_KEPT_WITHOUT_WRITES;
}

static fg_keep_reason reason_of_pass(const fgi_compiler *c, uint32_t pass, fg_keep_reason from_uses)
{
    uint32_t flags = fgi_pass_flags(c, pass);
    if (flags & FG_PASS_PINNED)
        return FG_KEPT_AS_FRAME_PASS;
    if (flags & (FG_PASS_KEEP | FGI_HOOKS))
        return FG_KEPT_ON_REQUEST;
    if (from_uses)
        return from_uses;
    if (c->passes[pass].kept)
        return FG_KEPT_FOR_DEPENDENT;
    return fgi_switched(&c->job.options, FG_NO_CULLING, pass) ? FG_KEPT_BY_SWITCH : FG_CULLED;
}

static FGI_INLINE void need_inputs(fgi_compiler *c, const fgi_node *node)
{
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++) {
        const fg_planned_use *use = &c->uses[i];
        const fgi_touch *touch = &c->touches[i];
        /* A pass that is not bound to what it clears takes over what its fill made. */
        bool replaces = touch->flags & FGI_OVERWRITES &&
                        (use->load != FG_CLEAR || touch->flags & FGI_BOUND || node->is_fill);
        if (replaces)
            fgi_use_cells(&c->resources[use->resource], use, touch, FGI_CLEAR);
        else
            fgi_use_cells(&c->resources[use->resource], use, touch, FGI_SET);
    }
}

static void store_all(fgi_compiler *c, const fgi_node *node)
{
    bool hooked = fgi_pass_flags(c, node->pass) & FG_PASS_ON_AFTER;
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++)
        if (hooked || fgi_switched(&c->job.options, FG_NO_DROPPED_STORES, c->uses[i].resource))
            c->uses[i].needed = c->uses[i].range.aspects;
}

static bool queue_can_use(const fgi_compiler *c, fg_queue queue, const fgi_node *node, uint32_t use)
{
    const fg_declared_resource *resource = &c->job.declaration.resources[c->uses[use].resource];
    bool color = fgi_aspects(&resource->shape) == FG_COLOR_ASPECT;
    if (resource->origin == FG_IMPORTED && !resource->shared)
        return false;
    if (node->is_fill)
        return resource->shape.type == FG_BUFFER || (color && queue == FG_COMPUTE_QUEUE);
    return queue == FG_COMPUTE_QUEUE || (color && resource->shape.samples == 1);
}

static fg_queue queue_of(const fgi_compiler *c, const fgi_node *node, uint32_t kind)
{
    const fg_caps *caps = &c->job.device->caps;
    fg_queue queue = FG_GRAPHICS_QUEUE;
    if (kind == FG_COMPUTE && caps->compute_queue)
        queue = FG_COMPUTE_QUEUE;
    if (kind == FG_TRANSFER && caps->transfer_queue)
        queue = FG_TRANSFER_QUEUE;
    if (!queue || fgi_pass_flags(c, node->pass) & (FGI_HOOKS | FG_PASS_IDLE) ||
        fgi_switched(&c->job.options, FG_NO_ASYNC, node->pass))
        return FG_GRAPHICS_QUEUE;
    for (uint32_t i = node->first_use; i < node->first_use + node->use_count; i++)
        if (!queue_can_use(c, queue, node, i))
            return FG_GRAPHICS_QUEUE;
    return queue;
}

static FGI_NOINLINE uint8_t flags_of(const fgi_compiler *c, const fgi_node *node)
{
    const fg_options *options = &c->job.options;
    uint32_t pass = node->pass;
    uint32_t declared = node->is_fill ? 0 : fgi_pass_flags(c, pass);
    uint8_t flags = 0;
    if (c->releases && !node->is_fill) {
        flags |= c->releases[pass] ? FGI_IN_ORDER : 0;
        flags |= c->dependencies.starts[pass] != c->dependencies.starts[pass + 1] ? FGI_DEPENDS : 0;
    }
    if (declared & FG_PASS_IDLE && !(declared & FGI_HOOKS) && !node->use_count &&
        !(flags & FGI_DEPENDS))
        return FGI_PASSENGER | FGI_IN_ORDER;
    if (declared & FG_PASS_PINNED)
        flags |= FGI_IN_ORDER;
    if (declared & FGI_HOOKS || fgi_switched(options, FG_NO_REORDERING, pass))
        flags |= FGI_IN_ORDER | FGI_FENCE;
    if (fgi_switched(options, FG_NO_TIGHT_BARRIERS, pass))
        flags |= FGI_IN_ORDER | FGI_FENCE | FGI_ALONE;
    return flags;
}

static FGI_INLINE void describe_node(fgi_compiler *c, fgi_node *node)
{
    fg_declared_pass key = c->job.declaration.passes[node->pass];
    if (key.flags & ~FG_PASS_ASYNC || c->releases || c->job.options.switches)
        node->flags = flags_of(c, node);
    if (key.flags & FG_PASS_ASYNC) {
        node->queue = (uint8_t)queue_of(c, node, key.kind);
        c->queues |= (uint8_t)(1U << node->queue);
    }
    node->kind = node->is_fill || key.flags & FG_PASS_IDLE ? FG_PLAIN : key.kind;
    if (node->kind == FG_RENDER && !(key.flags & (FG_PASS_FACTORY | FG_PASS_NO_TARGETS)))
        node->flags |= FGI_BINDS;
}

static FGI_INLINE bool survives(fgi_compiler *c, const fgi_node *node)
{
    fg_keep_reason reason = reason_from_uses(c, node);
    if (node->is_fill)
        return reason != FG_CULLED;
    fg_planned_pass *pass = &c->passes[node->pass];
    pass->kept = (uint8_t)reason_of_pass(c, node->pass, reason);
    pass->step = FG_NONE;
    if (!pass->kept)
        return false;
    if (c->releases)
        for (uint32_t i = c->dependencies.starts[node->pass];
             i < c->dependencies.starts[node->pass + 1]; i++)
            c->passes[c->dependencies.items[i]].kept = FG_KEPT_FOR_DEPENDENT;
    if (fgi_pass_flags(c, node->pass) & FG_PASS_ON_AFTER ||
        c->job.options.switches & FG_NO_DROPPED_STORES)
        store_all(c, node);
    return true;
}

void fgi_cull(fgi_compiler *c)
{
    for (uint32_t i = 0; i < c->job.declaration.resource_count; i++)
        fgi_reset_cells(c, &c->resources[i], c->resources[i].origin != FG_TRANSIENT);
    c->queues = 1 << FG_GRAPHICS_QUEUE;
    fgi_node *end = c->nodes + c->node_count;
    fgi_node *first = end;
    for (fgi_node *node = end; node-- > c->nodes;)
        if (survives(c, node)) {
            need_inputs(c, node);
            describe_node(c, node);
            *--first = *node;
        }
    c->nodes = first;
    c->node_count = (uint32_t)(end - first);
}
