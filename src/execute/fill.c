/* The transfers that the executor makes of its own accord, and the barriers around any transfer. */
#include "execute/executor.h"

fg_site fgi_site(const fgi_context *context, uint32_t resource, fg_range range)
{
    return (fg_site){context->base.handles[resource], &context->base.resources[resource].shape,
                     range, 0};
}

fg_barrier fgi_transfer_barrier(const fgi_context *context, uint32_t resource, fg_range range,
                                uint32_t layout, bool target)
{
    const fg_shape *shape = &context->base.resources[resource].shape;
    fg_barrier barrier = fgi_full_barrier();
    barrier.resource = resource;
    barrier.range = range;
    barrier.range.aspects = fgi_aspects(shape);
    barrier.dst_stages = FG_COPY_STAGE;
    barrier.dst_access = target ? FG_COPY_WRITE : FG_COPY_READ;
    if (shape->type != FG_BUFFER) {
        barrier.old_layout = (uint8_t)layout;
        barrier.new_layout = target ? FG_LAYOUT_COPY_TARGET : FG_LAYOUT_COPY_SOURCE;
    }
    return barrier;
}

fg_barrier fgi_reverse_barrier(fg_barrier barrier)
{
    fg_barrier back = fgi_full_barrier();
    back.resource = barrier.resource;
    back.range = barrier.range;
    back.src_stages = barrier.dst_stages;
    back.src_access = barrier.dst_access & FG_WRITE_ACCESSES;
    back.old_layout = barrier.new_layout;
    back.new_layout = barrier.old_layout;
    return back;
}

void fgi_fill(fgi_context *context, uint32_t resource, fg_range range, fg_clear_value value)
{
    fg_transfer clear = {FG_TRANSFER_CLEAR, fgi_site(context, resource, range), .value = value};
    clear.size = clear.target.shape->size;
    context->backend->transfer(&context->base, &clear);
}

void fgi_fill_in_place(fgi_context *context, uint32_t resource, fg_range range, uint32_t layout,
                       fg_clear_value value)
{
    fg_barrier barrier = fgi_transfer_barrier(context, resource, range, layout, true);
    context->backend->barriers(&context->base, &barrier, 1);
    fgi_fill(context, resource, range, value);
    barrier = fgi_reverse_barrier(barrier);
    if (layout == FG_LAYOUT_UNDEFINED)
        barrier.new_layout = barrier.old_layout;
    context->backend->barriers(&context->base, &barrier, 1);
}
