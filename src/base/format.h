/* Formats and shapes, for code that has already checked them. */
#ifndef FGI_FORMAT_H
#define FGI_FORMAT_H

#include <framegraph/framegraph.h>
#include <framegraph/plan.h>

enum {
    FGI_DEPTH_STENCIL = FG_DEPTH_ASPECT | FG_STENCIL_ASPECT
};

extern const fg_format_info fgi_formats[FG_FORMAT_COUNT];

static inline uint8_t fgi_aspects(const fg_shape *shape)
{
    return fgi_formats[shape->format].aspects;
}

static inline uint32_t fgi_mip_extent(uint32_t extent, uint32_t mip)
{
    return extent >> mip ? extent >> mip : 1;
}

static inline fg_range fgi_whole(const fg_shape *shape)
{
    return (fg_range){0, shape->layers, 0, shape->mips, fgi_aspects(shape), shape->type};
}

static inline fg_resource_desc fgi_desc_of(const fg_shape *shape)
{
    if (shape->type == FG_BUFFER)
        return (fg_resource_desc){.type = FG_BUFFER, .size = shape->size};
    return (fg_resource_desc){
        .format = shape->format,
        .width = shape->width,
        .height = shape->height,
        .depth = shape->depth,
        .layers = shape->layers,
        .mips = shape->mips,
        .samples = shape->samples,
        .type = shape->type,
    };
}

/* The limits on extents, layers and samples keep this far below 2^64. */
static inline uint64_t fgi_texel_bytes(const fg_shape *shape)
{
    uint64_t texels = (uint64_t)shape->width * shape->height * shape->depth;
    for (uint32_t mip = 1; mip < shape->mips; mip++)
        texels += (uint64_t)fgi_mip_extent(shape->width, mip) * fgi_mip_extent(shape->height, mip) *
                  fgi_mip_extent(shape->depth, mip);
    return texels * shape->layers * shape->samples * fgi_formats[shape->format].bytes;
}

static inline bool fgi_is_target(uint32_t usage)
{
    return usage == FG_COLOR || usage == FG_DEPTH || usage == FG_RESOLVE;
}

#endif
