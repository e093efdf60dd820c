/* Clears, uploads, copies and readbacks in callbacks: checked once here, for every back end. */
#include "declare/builder.h"
#include "execute/executor.h"

/* A region that a callback named, and the declared use that it lies in. */
typedef struct side {
    fg_site site;
    uint32_t resource; /* FG_NONE for a staging buffer */
    uint64_t bytes;
    uint8_t layout;
} side;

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

static bool in_hook(const fgi_context *context)
{
    return context->moment == FGI_IN_ON_BEFORE || context->moment == FGI_IN_ON_AFTER;
}

/* A target that nothing wrote gets its zeros as it loads. If on_before reaches for it, they must be
   there now, and the load must then keep what the hook leaves. */
static void make_zeros_early(fgi_context *context, uint32_t resource)
{
    fg_rendering *rendering = &context->base.rendering;
    for (uint32_t i = 0; i < rendering->attachment_count; i++) {
        const fg_planned_use *use = &rendering->uses[rendering->attachments[i].use];
        if (use->resource != resource || rendering->attachments[i].load != FG_LOAD_OP_ZERO)
            continue;
        fg_range range = use->range;
        if (context->base.resources[resource].shape.type == FG_TEXTURE_3D)
            range.layers = 1;
        fgi_fill_in_place(context, resource, range, use->layout, (fg_clear_value){0});
        memmove(context->loaded, rendering->attachments,
                rendering->attachment_count * sizeof(fg_attachment));
        context->loaded[i].load = FG_LOAD_OP_LOAD;
        rendering->attachments = context->loaded;
    }
}

static bool refuse(fgi_context *context, fg_result code, const side *s, const char *fault)
{
    fgi_fail_pass(context, code, "made a transfer of \"%.200s\", but %s",
                  fgi_resource_name(context->graph, s->resource), fault);
    return false;
}

static bool is_texture(const side *s)
{
    return s->site.shape->type != FG_BUFFER;
}

static fg_format format_of(const side *s)
{
    fg_format format = s->site.shape->format;
    if (s->site.range.aspects == FG_STENCIL_ASPECT)
        return FG_STENCIL8;
    if (s->site.range.aspects == FG_DEPTH_ASPECT && format == FG_DEPTH24_PLUS_STENCIL8)
        return FG_DEPTH24_PLUS;
    bool split = s->site.range.aspects == FG_DEPTH_ASPECT && format == FG_DEPTH32_FLOAT_STENCIL8;
    return split ? FG_DEPTH32_FLOAT : format;
}

static fg_readback extent_of(const side *s)
{
    const fg_shape *shape = s->site.shape;
    uint32_t mip = s->site.range.mip;
    return (fg_readback){
        .width = fgi_mip_extent(shape->width, mip),
        .height = fgi_mip_extent(shape->height, mip),
        .layers = fgi_mip_extent(shape->depth, mip) * s->site.range.layers,
        .format = format_of(s),
    };
}

static bool find_range(fgi_context *context, const fg_region *region, bool as_bytes, side *s)
{
    const fg_shape *shape = s->site.shape;
    if (region->mip >= shape->mips || region->layer >= shape->layers ||
        region->layers > shape->layers - region->layer ||
        (uint32_t)region->aspect & ~(uint32_t)fgi_aspects(shape) || region->offset > shape->size ||
        region->size > shape->size - region->offset)
        return refuse(context, FG_ERROR_ARGUMENT, s, "the region does not lie inside it");
    fg_range *range = &s->site.range;
    range->mip = (uint8_t)region->mip;
    range->mips = 1;
    range->layer = (uint16_t)region->layer;
    range->layers = (uint16_t)(region->layers ? region->layers : shape->layers - region->layer);
    range->aspects = region->aspect ? (uint8_t)region->aspect : fgi_aspects(shape);
    if (as_bytes && range->aspects == FGI_DEPTH_STENCIL)
        range->aspects = FG_DEPTH_ASPECT;
    if (as_bytes && shape->samples > 1)
        return refuse(context, FG_ERROR_USAGE, s, "it is multisampled; resolve it first");
    s->site.offset = region->offset;
    s->bytes = region->size ? region->size : shape->size - region->offset;
    if (is_texture(s)) {
        fg_readback extent = extent_of(s);
        s->bytes = (uint64_t)extent.width * extent.height * extent.layers *
                   fgi_formats[extent.format].bytes;
    }
    return s->bytes || refuse(context, FG_ERROR_ARGUMENT, s, "the region is empty");
}

static bool covers(const fg_planned_use *use, const side *s)
{
    fg_range range = s->site.range;
    return use->resource == s->resource && range.mip >= use->range.mip &&
           range.mip < use->range.mip + use->range.mips &&
           (s->site.shape->type == FG_TEXTURE_3D ||
            (range.layer >= use->range.layer &&
             range.layer + range.layers <= use->range.layer + use->range.layers));
}

static bool find_declared(fgi_context *context, bool target, side *s)
{
    const fg_planned_pass *pass = &context->base.plan->passes[context->pass];
    uint32_t start =
        context->cursor - pass->first_use < pass->use_count ? context->cursor - pass->first_use : 0;
    for (uint32_t i = 0; i < pass->use_count; i++) {
        uint32_t index = pass->first_use + (start + i) % pass->use_count;
        const fg_planned_use *use = &context->base.plan->uses[index];
        if (covers(use, s) &&
            (in_hook(context) || (use->usage == FG_COPY && (use->load != FG_READ_ONLY) == target &&
                                  !(s->site.range.aspects & ~use->range.aspects)))) {
            s->layout = use->layout;
            context->cursor = index;
            return true;
        }
    }
    if (in_hook(context))
        return refuse(context, FG_ERROR_UNDECLARED, s,
                      "did not declare that part; add a read or write");
    return refuse(context, FG_ERROR_UNDECLARED, s,
                  target ? "did not declare that part; add fg_writes with FG_COPY"
                         : "did not declare that part; add fg_reads with FG_COPY");
}

/* `as_bytes`: the other side is a buffer, or the host. */
static bool find_side(fgi_context *context, const fg_region *region, bool target, bool as_bytes,
                      side *s)
{
    if (!context || context->error->code || context->pass == FG_NONE)
        return false;
    uint32_t kind = context->graph->passes.keys[context->pass].kind;
    if (context->moment == FGI_BESIDE ||
        (context->moment == FGI_IN_EXECUTE && (kind == FG_RENDER || kind == FG_COMPUTE))) {
        fgi_fail_pass(context, FG_ERROR_CALL_ORDER,
                      "made a transfer where none can be; make it in fg_on_before or fg_on_after, "
                      "or in an FG_TRANSFER pass that is not parallel");
        return false;
    }
    if (!region || !fgi_is_live(context->graph, region->resource)) {
        fgi_fail_pass(
            context, FG_ERROR_STALE_HANDLE,
            "made a transfer of a resource handle that is stale or zero; use one of this frame");
        return false;
    }
    s->resource = FGI_INDEX(region->resource.id);
    if (s->resource >= context->graph->built_resource_count ||
        !context->base.resources[s->resource].origin)
        return refuse(context, FG_ERROR_UNDECLARED, s, "it is no part of this frame; declare it");
    s->site =
        fgi_site(context, s->resource, fgi_whole(&context->base.resources[s->resource].shape));
    if (!find_range(context, region, as_bytes, s) || !find_declared(context, target, s))
        return false;
    if (context->moment == FGI_IN_ON_BEFORE)
        make_zeros_early(context, s->resource);
    return true;
}

/* A pass's transfers run in order, so one that may meet an earlier one waits for it. */
static void order_transfers(fgi_context *context, const side *target, const side *source)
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

static bool is_planned_for(const side *s, fg_layout layout)
{
    return s->resource == FG_NONE || !is_texture(s) || s->layout == layout;
}

/* What the plan did not prepare goes into a transfer's layout, and back. */
static void run(fgi_context *context, fg_transfer transfer, const side *target, const side *source)
{
    bool planned = !in_hook(context) && is_planned_for(target, FG_LAYOUT_COPY_TARGET) &&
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
static bool may_draw(fgi_context *context, const side *s)
{
    fg_declared_pass key = context->graph->passes.keys[context->pass];
    return in_hook(context) || key.kind != FG_TRANSFER || !(key.flags & FG_PASS_ASYNC) ||
           refuse(context, FG_ERROR_USAGE, s,
                  "a transfer queue cannot clear a texture, blit or resolve; drop fg_async");
}

void fg_clear(fg_context *context, const fg_region *target, const fg_clear_value *value)
{
    fgi_context *own = fgi_context_of(context);
    side to;
    if (!find_side(own, target, true, false, &to) || (is_texture(&to) && !may_draw(own, &to)))
        return;
    uint64_t end = to.site.offset + to.bytes;
    if (!is_texture(&to) && (to.site.offset % 4 || (end % 4 && end != to.site.shape->size))) {
        refuse(own, FG_ERROR_ARGUMENT, &to, "a clear must start and end at multiples of 4");
        return;
    }
    fg_transfer clear = {FG_TRANSFER_CLEAR, .size = is_texture(&to) ? 0 : to.bytes};
    if (value) {
        clear.value = *value;
        fgi_fill_in_depth(to.site.shape, &clear.value);
    }
    run(own, clear, &to, &(side){.resource = FG_NONE});
}

static fgi_object *stage(fgi_context *context, fg_residence residence, uint64_t bytes, side *s)
{
    *s = (side){.resource = FG_NONE, .bytes = bytes};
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
    side to;
    side from;
    if (!find_side(own, target, true, true, &to))
        return;
    if ((size && !data) || size > to.bytes || (is_texture(&to) && size != to.bytes)) {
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
    side from;
    side to;
    if (!find_side(context, source, false, true, &from))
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
    if (is_texture(&from))
        pending.readback = extent_of(&from);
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

static bool overlap(const side *a, const side *b)
{
    if (a->resource != b->resource)
        return false;
    if (!is_texture(a))
        return a->site.offset < b->site.offset + b->bytes &&
               b->site.offset < a->site.offset + a->bytes;
    fg_range x = a->site.range;
    fg_range y = b->site.range;
    return x.mip == y.mip && x.layer < y.layer + y.layers && y.layer < x.layer + x.layers;
}

static const char *texture_copy_fault(const side *to, const side *from)
{
    fg_readback a = extent_of(to);
    fg_readback b = extent_of(from);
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
static const char *byte_copy_fault(side *to, side *from, const fg_region *target,
                                   const fg_region *source)
{
    if (!is_texture(to) && !target->size && to->bytes > from->bytes)
        to->bytes = from->bytes;
    if (!is_texture(from) && !source->size && from->bytes > to->bytes &&
        (is_texture(to) || target->size))
        from->bytes = to->bytes;
    if (to->bytes != from->bytes)
        return "the source has another size; give both regions the same";
    const side *texture = is_texture(to) ? to : from;
    uint64_t step = is_texture(texture) ? FGI_MAX(fgi_formats[format_of(texture)].bytes, 4) : 1;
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
    side to;
    side from;
    if (!find_side(own, target, true, as_bytes, &to) ||
        !find_side(own, source, false, as_bytes, &from))
        return;
    const char *fault =
        as_bytes ? byte_copy_fault(&to, &from, target, source) : texture_copy_fault(&to, &from);
    bool resolves = to.site.shape->samples != from.site.shape->samples;
    if (fault || overlap(&to, &from))
        refuse(own, FG_ERROR_ARGUMENT, &to, fault ? fault : "the source overlaps the target");
    else if (!resolves || may_draw(own, &to))
        run(own,
            (fg_transfer){resolves ? FG_TRANSFER_RESOLVE : FG_TRANSFER_COPY,
                          .size = as_bytes ? to.bytes : 0},
            &to, &from);
}

static const char *blit_fault(const side *to, const side *from)
{
    const fg_shape *target = to->site.shape;
    const fg_shape *source = from->site.shape;
    uint32_t a = fgi_formats[target->format].number;
    uint32_t b = fgi_formats[source->format].number;
    if (!is_texture(to) || !is_texture(from) || target->samples > 1 || source->samples > 1)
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
    side to;
    side from;
    if (!find_side(own, target, true, false, &to) || !find_side(own, source, false, false, &from))
        return;
    const char *fault = blit_fault(&to, &from);
    if (fault)
        refuse(own, FG_ERROR_ARGUMENT, &to, fault);
    else if (may_draw(own, &to))
        run(own, (fg_transfer){.op = FG_TRANSFER_BLIT}, &to, &from);
}
