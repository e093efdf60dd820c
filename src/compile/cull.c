/*
 * Walks the passes backwards with a bit for each subresource that is still needed. That finds the
 * passes that nothing needs, and the targets that need no store. What is left becomes the nodes.
 */
#include "compile/cells.h"

/* Notes for each write and target whether its contents are needed afterwards. */
static FGI_INLINE fg_keep_reason reason_from_uses(const fgi_compiler *c, const fgi_node *node)
{
    fg_keep_reason reason = FG_KEPT_WITHOUT_WRITES;
    FGI_EACH_TOUCH (touch, node) {
        if (!(touch->flags & (FGI_WRITES | FGI_TARGET)))
            continue;
        touch->needed = fgi_touch_cells(c, &touch->resource->needed, touch, FGI_ANY_SET);
        if (!(touch->flags & FGI_WRITES))
            continue;
        if (touch->resource->origin != FG_TRANSIENT) {
            reason = FG_KEPT_FOR_OUTPUT;
            touch->resource->planned.written |= !(node->pass_flags & FG_PASS_IDLE);
        } else if (touch->needed && reason != FG_KEPT_FOR_OUTPUT) {
            reason = FG_KEPT_FOR_CONSUMER;
        } else if (reason == FG_KEPT_WITHOUT_WRITES) {
            reason = FG_CULLED;
        }
    }
    return reason;
}

static FGI_INLINE void need_inputs(const fgi_compiler *c, const fgi_node *node)
{
    FGI_EACH_TOUCH (touch, node) {
        /* A pass whose clear is a fill takes over what that made. */
        if ((touch->flags & (FGI_OVERWRITES | FGI_CLEARS)) == FGI_OVERWRITES)
            fgi_touch_cells(c, &touch->resource->needed, touch, FGI_CLEAR);
        else
            fgi_touch_cells(c, &touch->resource->needed, touch, FGI_SET);
    }
}

static bool queue_can_use(const fgi_compiler *c, fg_queue queue, const fgi_node *node,
                          const fgi_touch *touch)
{
    const fg_declared_resource *resource = &c->job.declaration.resources[touch->resource->index];
    bool color = touch->range.aspects == FG_COLOR_ASPECT;
    if (resource->origin == FG_IMPORTED && !resource->shared)
        return false;
    if (node->is_fill)
        return resource->shape.type == FG_BUFFER || (color && queue == FG_COMPUTE_QUEUE);
    return queue == FG_COMPUTE_QUEUE || (color && resource->shape.samples == 1);
}

static FGI_NOINLINE void choose_queue(fgi_compiler *c, fgi_node *node, fg_declared_pass key)
{
    const fg_caps *caps = &c->job.device->caps;
    fg_queue queue = FG_GRAPHICS_QUEUE;
    if (key.kind == FG_COMPUTE && caps->compute_queue)
        queue = FG_COMPUTE_QUEUE;
    if (key.kind == FG_TRANSFER && caps->transfer_queue)
        queue = FG_TRANSFER_QUEUE;
    if (!queue || key.flags & (FGI_HOOKS | FG_PASS_IDLE) ||
        fgi_switched(&c->job.options, FG_NO_ASYNC, node->pass))
        return;
    FGI_EACH_TOUCH (touch, node)
        if (!queue_can_use(c, queue, node, touch))
            return;
    node->queue = (uint8_t)queue;
    c->queues |= (uint8_t)(1U << queue);
}

static uint8_t flags_of(const fgi_compiler *c, const fgi_node *node)
{
    const fg_options *options = &c->job.options;
    uint32_t pass = node->pass;
    uint32_t declared = node->pass_flags;
    uint8_t flags = 0;
    if (c->releases && !node->is_fill) {
        flags |= c->releases[pass] ? FGI_IN_ORDER : 0;
        flags |= c->dependencies.starts[pass] != c->dependencies.starts[pass + 1] ? FGI_DEPENDS : 0;
    }
    if (declared & FG_PASS_IDLE && !(declared & FGI_HOOKS) && node->touches == node->touches_end &&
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

static fg_keep_reason reason_of_pass(const fgi_compiler *c, const fgi_node *node,
                                     fg_keep_reason from_uses)
{
    if (node->pass_flags & FG_PASS_PINNED)
        return FG_KEPT_AS_FRAME_PASS;
    if (node->pass_flags & (FG_PASS_KEEP | FGI_HOOKS))
        return FG_KEPT_ON_REQUEST;
    if (from_uses)
        return from_uses;
    if (c->passes[node->pass].kept)
        return FG_KEPT_FOR_DEPENDENT;
    return fgi_switched(&c->job.options, FG_NO_CULLING, node->pass) ? FG_KEPT_BY_SWITCH : FG_CULLED;
}

/* For a pass with flags, or in a frame with links or switches. */
static FGI_NOINLINE fg_keep_reason consider_the_rest(fgi_compiler *c, fgi_node *node,
                                                     fg_keep_reason from_uses)
{
    fg_keep_reason reason = reason_of_pass(c, node, from_uses);
    if (reason == FG_CULLED)
        return reason;
    if (c->releases) {
        c->node_of[node->pass] = node;
        FGI_EACH_DEPENDENCY (earlier, c, node->pass)
            c->passes[*earlier].kept = FG_KEPT_FOR_DEPENDENT;
    }
    if (node->pass_flags & FG_PASS_ON_AFTER || c->job.options.switches & FG_NO_DROPPED_STORES)
        FGI_EACH_TOUCH (touch, node)
            if (node->pass_flags & FG_PASS_ON_AFTER ||
                fgi_switched(&c->job.options, FG_NO_DROPPED_STORES, touch->resource->index))
                touch->needed = true;
    node->flags = flags_of(c, node);
    if (node->pass_flags & FG_PASS_IDLE)
        node->kind = FG_PLAIN;
    return reason;
}

static FGI_INLINE bool add_pass(fgi_compiler *c, fgi_node *node, uint32_t pass, bool ordinary_frame)
{
    fg_planned_pass *planned = &c->passes[pass];
    fg_declared_pass key = c->job.declaration.passes[pass];
    uint32_t first_target = c->target_starts[pass];
    node->touches = &c->touches[planned->first_use];
    node->touches_end = node->touches + planned->use_count;
    node->targets = &c->targets[first_target];
    node->pass = pass;
    node->flags = node->queue = node->is_fill = 0;
    node->pass_flags = key.flags;
    node->kind = key.kind;
    node->target_count = (uint8_t)(c->target_starts[pass + 1] - first_target);
    fg_keep_reason reason = reason_from_uses(c, node);
    if (key.flags & ~FG_PASS_ASYNC || !ordinary_frame)
        reason = consider_the_rest(c, node, reason);
    planned->kept = (uint8_t)reason;
    if (reason == FG_CULLED)
        return false;
    need_inputs(c, node);
    if (key.flags & FG_PASS_ASYNC)
        choose_queue(c, node, key);
    return true;
}

static FGI_NOINLINE bool add_fill(fgi_compiler *c, fgi_node *node, fgi_fill_node *fill)
{
    if (!fgi_touch_cells(c, &fill->touch.resource->needed, &fill->touch, FGI_ANY_SET))
        return false;
    *node = (fgi_node){&fill->touch, &fill->touch + 1, .pass = fill->pass, .is_fill = true};
    node->flags = flags_of(c, node);
    need_inputs(c, node);
    if (fgi_pass_flags(c, fill->pass) & FG_PASS_ASYNC)
        choose_queue(c, node, c->job.declaration.passes[fill->pass]);
    return true;
}

void fgi_cull(fgi_compiler *c, const uint32_t *order)
{
    uint32_t count = c->job.declaration.pass_count;
    bool ordinary_frame = !c->releases && !c->job.options.switches;
    c->queues = 1 << FG_GRAPHICS_QUEUE;
    c->node_of = c->releases ? FGI_TAKE(c, fgi_node *, count) : NULL;
    fgi_node *end = FGI_TAKE(c, fgi_node, count + c->fill_count) + count + c->fill_count;
    fgi_node *first = end;
    for (fgi_fill_node *fill = c->last_fill; count--;) {
        uint32_t pass = order ? order[count] : count;
        first -= add_pass(c, first - 1, pass, ordinary_frame);
        for (; fill && fill->pass == pass; fill = fill->earlier)
            first -= add_fill(c, first - 1, fill);
    }
    c->nodes = first;
    c->node_count = (uint32_t)(end - first);
}
