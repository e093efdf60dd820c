/* The shapes of a script's resources: resolved by the library, then scaled so that they still fit
   together. */
#include "script.h"

#include <framegraph/null.h>

/* Builds the file as it stands, so that its own faults are reported in its own terms. */
static fg_result resolve_shapes(script *self, const fg_graph_file *file, fg_error *error)
{
    fg_device *device = must_have(fg_create_null_device(NULL));
    fg_graph *graph = must_have(fg_create_graph(device, NULL));
    fg_file_frame *frame = must_have(fg_create_file_frame(graph, file));
    fg_declare_file_frame(frame);
    fg_result result = fg_build(graph) ? graph_failure(error, graph) : FG_OK;
    for (uint32_t i = 0; i < file->resource_count && !result; i++)
        self->file.resources[i].desc.resource =
            fg_describe(graph, fg_file_frame_resource(frame, i));
    fg_destroy_file_frame(frame);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    return result;
}

static uint32_t scaled(uint32_t extent, double scale)
{
    return (uint32_t)FGI_MAX(1, FGI_MIN(extent * scale + 0.5, FG_MAX_EXTENT));
}

/* Raises `extent` until its mip has `wanted` texels. Returns whether it had to. */
static bool widen(uint32_t *extent, uint32_t mip, uint32_t wanted)
{
    if (fgi_mip_extent(*extent, mip) >= wanted || *extent == FG_MAX_EXTENT)
        return false;
    *extent = FGI_MIN(wanted << mip, FG_MAX_EXTENT);
    return true;
}

/* A texture keeps its mips and layers, as uses name them. A buffer scales like a picture's area. */
static void scale_shape(fg_resource_desc *desc, double scale, bool headed)
{
    if (desc->type == FG_BUFFER) {
        uint64_t size = (uint64_t)((double)desc->size * scale * scale);
        desc->size = fgi_align(FGI_MAX(size, headed ? HEADER_END + VERTEX_BYTES : 1U), 16);
        return;
    }
    uint32_t *longer = desc->width >= desc->height ? &desc->width : &desc->height;
    desc->width = scaled(desc->width, scale);
    desc->height = scaled(desc->height, scale);
    if (!(desc->depth >> (desc->mips - 1)))
        *longer = FGI_MAX(*longer, 1U << (desc->mips - 1));
    if (desc->type == FG_TEXTURE_CUBE)
        desc->height = desc->width;
}

/* Grows each target of the pass to the size of the largest. Returns whether any grew. */
static bool match_targets(script *self, const fg_file_use *uses, uint32_t count)
{
    uint32_t width = 0;
    uint32_t height = 0;
    bool grew = false;
    for (const fg_file_use *use = uses; use < uses + count; use++) {
        if (fgi_is_target(use->use.usage)) {
            width = FGI_MAX(width, fgi_mip_extent(desc_of(self, use)->width, use->use.mip));
            height = FGI_MAX(height, fgi_mip_extent(desc_of(self, use)->height, use->use.mip));
        }
    }
    for (const fg_file_use *use = uses; use < uses + count; use++) {
        if (!fgi_is_target(use->use.usage))
            continue;
        fg_resource_desc *desc = desc_of(self, use);
        grew |= widen(&desc->width, use->use.mip, width);
        grew |= widen(&desc->height, use->use.mip, height);
        if (desc->type == FG_TEXTURE_CUBE)
            desc->width = desc->height = FGI_MAX(desc->width, desc->height);
    }
    return grew;
}

static bool match_history(script *self, uint32_t index)
{
    const fg_file_resource *half = &self->file.resources[index];
    if (half->twin == FG_NONE)
        return false;
    fg_resource_desc *twin = &self->file.resources[half->twin].desc.resource;
    bool grew = widen(&twin->width, 0, half->desc.resource.width);
    return widen(&twin->height, 0, half->desc.resource.height) || grew;
}

fg_result shape_resources(script *self, const fg_graph_file *file, double scale, fg_error *error)
{
    if (resolve_shapes(self, file, error))
        return error->code;
    for (const fg_file_use *use = file->uses; use < file->uses + file->use_count; use++) {
        if (is_feed(use->use.usage)) {
            uint32_t twin = file->resources[use->resource].twin;
            self->headed[use->resource] = true;
            if (twin != FG_NONE)
                self->headed[twin] = true;
        }
    }
    for (uint32_t i = 0; i < file->resource_count; i++)
        scale_shape(&self->file.resources[i].desc.resource, scale, self->headed[i]);

    for (bool grew = scale != 1; grew;) {
        grew = false;
        for (const fg_file_pass *pass = file->passes; pass < file->passes + file->pass_count;
             pass++)
            if (pass->kind == FG_RENDER && !(pass->flags & FG_PASS_FACTORY))
                grew |= match_targets(self, file->uses + pass->first_use, pass->use_count);
        for (uint32_t i = 0; i < file->resource_count; i++)
            grew |= match_history(self, i);
    }
    return FG_OK;
}
