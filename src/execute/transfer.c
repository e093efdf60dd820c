/* Clears, uploads, copies and readbacks in callbacks: checked once here, for every back end. */
#include "declare/builder.h"
#include "execute/region.h"

/* A pass's transfers run in order, so one that may meet an earlier one waits for it. */
static void order_transfers(fgi_context *context, const fgi_side *target, const fgi_side *source)
{
    uint64_t written = target->resource == FG_NONE ? 0 : UINT64_C(1) << target->resource % 64;
    uint64_t read = source->resource == FG_NONE ? 0 : UINT64_C(1) << source->resource % 64;
    if (context->transferring != context->pass)
        context->sources = context->destinations = 0;
    if ((written | read) & context->destinations || written & context->sources) {
        fg_barrier barrier = fgi_full_barrier();
        barrier.src_stages = barrier.dst_stages = FG_COPY_STAGE;
        barrier.src_access = FG_COPY_WRITE;
        barrier.dst_access = FG_COPY_READ | FG_COPY_WRITE;
        context->backend->barriers(&context->base, &barrier, 1);
        context->sources = context->destinations = 0;
    }
    context->transferring = context->pass;
    context->destinations |= written;
    context->sources |= read;
}

static bool is_planned_for(const fgi_side *s, fg_layout layout)
{
    return s->resource == FG_NONE || !fgi_is_texture(s) || s->layout == layout;
}

/* What the plan did not prepare goes into a transfer's layout, and back. */
static void run(fgi_context *context, fg_transfer transfer, const fgi_side *target,
                const fgi_side *source)
{
    bool planned = !fgi_in_hook(context) && is_planned_for(target, FG_LAYOUT_COPY_TARGET) &&
                   is_planned_for(source, FG_LAYOUT_COPY_SOURCE);
    fg_barrier barriers[2] = {{0}};
    uint32_t count = 0;
    if (!planned && target->resource != FG_NONE)
        barriers[count++] = fgi_transfer_barrier(context, target->resource, target->site.range,
                                                 target->layout, true);
    if (!planned && source->resource != FG_NONE)
        barriers[count++] = fgi_transfer_barrier(context, source->resource, source->site.range,
                                                 source->layout, false);
    if (planned)
        order_transfers(context, target, source);
    else
        context->backend->barriers(&context->base, barriers, count);
    transfer.target = target->site;
    transfer.source = source->site;
    context->backend->transfer(&context->base, &transfer);
    for (uint32_t i = 0; i < count; i++)
        barriers[i] = fgi_reverse_barrier(barriers[i]);
    if (count)
        context->backend->barriers(&context->base, barriers, count);
}

/* Refused on every device, so that a frame that works on one works on all. */
static bool may_draw(fgi_context *context, const fgi_side *s)
{
    fg_declared_pass key = context->graph->passes.keys[context->pass];
    return fgi_in_hook(context) || key.kind != FG_TRANSFER || !(key.flags & FG_PASS_ASYNC) ||
           fgi_refuse_side(
               context, FG_ERROR_USAGE, s,
               "a transfer queue cannot clear a texture, blit or resolve; drop fg_async");
}

void fg_clear(fg_context *context, const fg_region *target, const fg_clear_value *value)
{
    fgi_context *own = fgi_context_of(context);
    fgi_side to;
    if (!fgi_find_side(own, target, true, false, &to) ||
        (fgi_is_texture(&to) && !may_draw(own, &to)))
        return;
    uint64_t end = to.site.offset + to.bytes;
    if (!fgi_is_texture(&to) && (to.site.offset % 4 || (end % 4 && end != to.site.shape->size))) {
        fgi_refuse_side(own, FG_ERROR_ARGUMENT, &to,
                        "a clear must start and end at multiples of 4");
        return;
    }
    fg_transfer clear = {FG_TRANSFER_CLEAR, .size = fgi_is_texture(&to) ? 0 : to.bytes};
    if (value) {
        clear.value = *value;
        fgi_fill_in_depth(to.site.shape, &clear.value);
    }
    run(own, clear, &to, &(fgi_side){.resource = FG_NONE});
}

static fgi_object *stage(fgi_context *context, fg_residence residence, uint64_t bytes, fgi_side *s)
{
    *s = (fgi_side){.resource = FG_NONE, .bytes = bytes};
    fgi_object *buffer = fgi_stage(context->graph, residence, bytes, &s->site.offset);
    if (buffer) {
        s->site.handle = buffer->handle;
        s->site.shape = &buffer->desc.shape;
        s->site.range = fgi_whole(s->site.shape);
    }
    return buffer;
}

void fg_upload(fg_context *context, const fg_region *target, const void *data, size_t size)
{
    fgi_context *own = fgi_context_of(context);
    fgi_side to;
    fgi_side from;
    if (!fgi_find_side(own, target, true, true, &to))
        return;
    if ((size && !data) || size > to.bytes || (fgi_is_texture(&to) && size != to.bytes)) {
        fgi_fail_pass(own, FG_ERROR_ARGUMENT,
                      "uploads %.0f bytes%s to a region of \"%.200s\" that holds %.0f",
                      (double)size, data ? "" : " from NULL",
                      fgi_resource_name(own->graph, to.resource), (double)to.bytes);
        return;
    }
    const fgi_object *buffer = size ? stage(own, FG_IN_UPLOAD_MEMORY, size, &from) : NULL;
    if (!buffer)
        return;
    fg_result result = own->backend->write(context->session, buffer->heap, buffer->handle,
                                           from.site.offset, data, size);
    if (result)
        fgi_fail_device(own->graph, result, "upload to",
                        fgi_resource_name(own->graph, to.resource));
    else
        run(own, (fg_transfer){FG_TRANSFER_COPY, .size = size}, &to, &from);
}

static bool expect_readback(fgi_context *context, const fg_region *source,
                            fgi_pending_readback pending)
{
    fgi_side from;
    fgi_side to;
    if (!context || !fgi_find_side(context, source, false, true, &from))
        return false;
    fg_graph *graph = context->graph;
    fgi_executor *executor = graph->executor;
    if (from.bytes > SIZE_MAX / 2 ||
        !FGI_RESERVE(&graph->allocator, executor->readbacks, executor->readbacks.count + 1)) {
        fgi_out_of_memory(graph);
        return false;
    }
    pending.buffer = stage(context, FG_IN_READBACK_MEMORY, from.bytes, &to);
    if (!pending.buffer)
        return false;
    if (fgi_is_texture(&from))
        pending.readback = fgi_side_extent(&from);
    pending.readback.size = (size_t)from.bytes;
    pending.offset = to.site.offset;
    pending.frame = fg_recording_frame(graph);
    executor->readbacks.items[executor->readbacks.count++] = pending;
    run(context, (fg_transfer){FG_TRANSFER_COPY, .size = from.bytes}, &to, &from);
    return true;
}

void fg_read_back(fg_context *context, const fg_region *source, fg_readback_callback *callback,
                  void *user)
{
    fgi_context *own = fgi_context_of(context);
    if (own && !callback)
        fgi_fail_pass(own, FG_ERROR_ARGUMENT, "gave fg_read_back no callback");
    if (callback &&
        !expect_readback(own, source, (fgi_pending_readback){.callback = callback, .user = user}))
        callback(&(fg_readback){.result = FG_ERROR_CANCELLED}, user);
}

static bool overlap(const fgi_side *a, const fgi_side *b)
{
    if (a->resource != b->resource)
        return false;
    if (!fgi_is_texture(a))
        return a->site.offset < b->site.offset + b->bytes &&
               b->site.offset < a->site.offset + a->bytes;
    fg_range x = a->site.range;
    fg_range y = b->site.range;
    return x.mip == y.mip && x.layer < y.layer + y.layers && y.layer < x.layer + x.layers;
}

static const char *texture_copy_fault(const fgi_side *to, const fgi_side *from)
{
    fg_readback a = fgi_side_extent(to);
    fg_readback b = fgi_side_extent(from);
    const fg_shape *target = to->site.shape;
    const fg_shape *source = from->site.shape;
    bool color = fgi_aspects(target) == FG_COLOR_ASPECT && fgi_aspects(source) == FG_COLOR_ASPECT;
    if (a.width != b.width || a.height != b.height || a.layers != b.layers ||
        (target->type == FG_TEXTURE_3D) != (source->type == FG_TEXTURE_3D))
        return "the source has another size; use fg_blit";
    if (target->samples != source->samples && (target->samples > 1 || !color))
        return "the source has other samples; only colour resolves here, and only to one sample";
    bool reinterprets = color && target->samples == source->samples && to->bytes == from->bytes;
    if (to->site.range.aspects != from->site.range.aspects ||
        (target->format != source->format && !reinterprets))
        return "the source has another format; use fg_blit";
    return NULL;
}

/* A buffer's region that has no size of its own takes the other side's. */
static const char *byte_copy_fault(fgi_side *to, fgi_side *from, const fg_region *target,
                                   const fg_region *source)
{
    if (!fgi_is_texture(to) && !target->size && to->bytes > from->bytes)
        to->bytes = from->bytes;
    if (!fgi_is_texture(from) && !source->size && from->bytes > to->bytes &&
        (fgi_is_texture(to) || target->size))
        from->bytes = to->bytes;
    if (to->bytes != from->bytes)
        return "the source has another size; give both regions the same";
    const fgi_side *texture = fgi_is_texture(to) ? to : from;
    uint64_t step =
        fgi_is_texture(texture) ? FGI_MAX(fgi_formats[fgi_side_format(texture)].bytes, 4) : 1;
    return (to->site.offset | from->site.offset) % step
               ? "a buffer's offset must be a multiple of 4, and of the texel's size"
               : NULL;
}

static bool is_buffer(const fgi_context *context, const fg_region *region)
{
    return context && region && fg_describe(context->graph, region->resource).type == FG_BUFFER;
}

void fg_copy(fg_context *context, const fg_region *target, const fg_region *source)
{
    fgi_context *own = fgi_context_of(context);
    bool as_bytes = is_buffer(own, target) || is_buffer(own, source);
    fgi_side to;
    fgi_side from;
    if (!fgi_find_side(own, target, true, as_bytes, &to) ||
        !fgi_find_side(own, source, false, as_bytes, &from))
        return;
    const char *fault =
        as_bytes ? byte_copy_fault(&to, &from, target, source) : texture_copy_fault(&to, &from);
    bool resolves = to.site.shape->samples != from.site.shape->samples;
    if (fault || overlap(&to, &from))
        fgi_refuse_side(own, FG_ERROR_ARGUMENT, &to,
                        fault ? fault : "the source overlaps the target");
    else if (!resolves || may_draw(own, &to))
        run(own,
            (fg_transfer){resolves ? FG_TRANSFER_RESOLVE : FG_TRANSFER_COPY,
                          .size = as_bytes ? to.bytes : 0},
            &to, &from);
}

static const char *blit_fault(const fgi_side *to, const fgi_side *from)
{
    const fg_shape *target = to->site.shape;
    const fg_shape *source = from->site.shape;
    uint32_t a = fgi_formats[target->format].number;
    uint32_t b = fgi_formats[source->format].number;
    if (!fgi_is_texture(to) || !fgi_is_texture(from) || target->samples > 1 || source->samples > 1)
        return "a blit is between textures of one sample; use fg_copy";
    if (to->site.range.layers != from->site.range.layers || overlap(to, from))
        return "the source must have as many layers, and not overlap it";
    if (to->site.range.aspects != from->site.range.aspects ||
        (to->site.range.aspects != FG_COLOR_ASPECT && target->format != source->format) ||
        (a != b && FGI_MAX(a, b) >= FG_UINT))
        return "a blit cannot convert depth, stencil or integers; use a shader";
    return NULL;
}

void fg_blit(fg_context *context, const fg_region *target, const fg_region *source)
{
    fgi_context *own = fgi_context_of(context);
    fgi_side to;
    fgi_side from;
    if (!fgi_find_side(own, target, true, false, &to) ||
        !fgi_find_side(own, source, false, false, &from))
        return;
    const char *fault = blit_fault(&to, &from);
    if (fault)
        fgi_refuse_side(own, FG_ERROR_ARGUMENT, &to, fault);
    else if (may_draw(own, &to))
        run(own, (fg_transfer){.op = FG_TRANSFER_BLIT}, &to, &from);
}
