/* From the region that a callback names to one side of a transfer. */
#include "execute/region.h"

bool fgi_in_hook(const fgi_context *context)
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

bool fgi_refuse_side(fgi_context *context, fg_result code, const fgi_side *s, const char *fault)
{
    fgi_fail_pass(context, code, "made a transfer of \"%.200s\", but %s",
                  fgi_resource_name(context->graph, s->resource), fault);
    return false;
}

bool fgi_is_texture(const fgi_side *s)
{
    return s->site.shape->type != FG_BUFFER;
}

fg_format fgi_side_format(const fgi_side *s)
{
    fg_format format = s->site.shape->format;
    if (s->site.range.aspects == FG_STENCIL_ASPECT)
        return FG_STENCIL8;
    if (s->site.range.aspects == FG_DEPTH_ASPECT && format == FG_DEPTH24_PLUS_STENCIL8)
        return FG_DEPTH24_PLUS;
    bool split = s->site.range.aspects == FG_DEPTH_ASPECT && format == FG_DEPTH32_FLOAT_STENCIL8;
    return split ? FG_DEPTH32_FLOAT : format;
}

fg_readback fgi_side_extent(const fgi_side *s)
{
    const fg_shape *shape = s->site.shape;
    uint32_t mip = s->site.range.mip;
    return (fg_readback){
        .width = fgi_mip_extent(shape->width, mip),
        .height = fgi_mip_extent(shape->height, mip),
        .layers = fgi_mip_extent(shape->depth, mip) * s->site.range.layers,
        .format = fgi_side_format(s),
    };
}

static bool find_range(fgi_context *context, const fg_region *region, bool as_bytes, fgi_side *s)
{
    const fg_shape *shape = s->site.shape;
    if (region->mip >= shape->mips || region->layer >= shape->layers ||
        region->layers > shape->layers - region->layer ||
        (uint32_t)region->aspect & ~(uint32_t)fgi_aspects(shape) || region->offset > shape->size ||
        region->size > shape->size - region->offset)
        return fgi_refuse_side(context, FG_ERROR_ARGUMENT, s, "the region does not lie inside it");
    fg_range *range = &s->site.range;
    range->mip = (uint8_t)region->mip;
    range->mips = 1;
    range->layer = (uint16_t)region->layer;
    range->layers = (uint16_t)(region->layers ? region->layers : shape->layers - region->layer);
    range->aspects = region->aspect ? (uint8_t)region->aspect : fgi_aspects(shape);
    if (as_bytes && range->aspects == FGI_DEPTH_STENCIL)
        range->aspects = FG_DEPTH_ASPECT;
    if (as_bytes && shape->samples > 1)
        return fgi_refuse_side(context, FG_ERROR_USAGE, s, "it is multisampled; resolve it first");
    s->site.offset = region->offset;
    s->bytes = region->size ? region->size : shape->size - region->offset;
    if (fgi_is_texture(s)) {
        fg_readback extent = fgi_side_extent(s);
        s->bytes = (uint64_t)extent.width * extent.height * extent.layers *
                   fgi_formats[extent.format].bytes;
    }
    return s->bytes || fgi_refuse_side(context, FG_ERROR_ARGUMENT, s, "the region is empty");
}

static bool covers(const fg_planned_use *use, const fgi_side *s)
{
    fg_range range = s->site.range;
    return use->resource == s->resource && range.mip >= use->range.mip &&
           range.mip < use->range.mip + use->range.mips &&
           (s->site.shape->type == FG_TEXTURE_3D ||
            (range.layer >= use->range.layer &&
             range.layer + range.layers <= use->range.layer + use->range.layers));
}

static bool find_declared(fgi_context *context, bool target, fgi_side *s)
{
    const fg_planned_pass *pass = &context->base.plan->passes[context->pass];
    uint32_t start =
        context->cursor - pass->first_use < pass->use_count ? context->cursor - pass->first_use : 0;
    for (uint32_t i = 0; i < pass->use_count; i++) {
        uint32_t index = pass->first_use + (start + i) % pass->use_count;
        const fg_planned_use *use = &context->base.plan->uses[index];
        if (covers(use, s) && (fgi_in_hook(context) ||
                               (use->usage == FG_COPY && (use->load != FG_READ_ONLY) == target &&
                                !(s->site.range.aspects & ~use->range.aspects)))) {
            s->layout = use->layout;
            context->cursor = index;
            return true;
        }
    }
    if (fgi_in_hook(context))
        return fgi_refuse_side(context, FG_ERROR_UNDECLARED, s,
                               "did not declare that part; add a read or write");
    return fgi_refuse_side(context, FG_ERROR_UNDECLARED, s,
                           target ? "did not declare that part; add fg_writes with FG_COPY"
                                  : "did not declare that part; add fg_reads with FG_COPY");
}

bool fgi_find_side(fgi_context *context, const fg_region *region, bool target, bool as_bytes,
                   fgi_side *s)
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
        return fgi_refuse_side(context, FG_ERROR_UNDECLARED, s,
                               "it is no part of this frame; declare it");
    s->site =
        fgi_site(context, s->resource, fgi_whole(&context->base.resources[s->resource].shape));
    if (!find_range(context, region, as_bytes, s) || !find_declared(context, target, s))
        return false;
    if (context->moment == FGI_IN_ON_BEFORE)
        make_zeros_early(context, s->resource);
    return true;
}
