/* From a resource's descriptor to its shape. Inline, as every transient of every frame comes by. */
#ifndef FGI_SHAPE_H
#define FGI_SHAPE_H

#include "declare/graph.h"

/* Each returns NULL, or what is wrong with the descriptor and how to mend it. */
const char *fgi_shape_of_any(const fg_graph *graph, const fg_resource_desc *desc, fg_shape *shape);

static inline bool fgi_is_relative(const fg_resource_desc *desc)
{
    return desc->format && !desc->width && !desc->height;
}

static inline bool fgi_names_source(const fg_resource_desc *desc)
{
    uint64_t scales; /* both, as bits */
    memcpy(&scales, (const char *)desc + offsetof(fg_resource_desc, scale), sizeof scales);
    return desc->relative_to.id | scales;
}

/* Whether it has one slice, layer, mip and sample. */
static inline bool fgi_is_single(const fg_resource_desc *desc)
{
    return (desc->depth | desc->layers | desc->mips | desc->samples) <= 1;
}

static inline fg_shape fgi_flat_shape(const fg_resource_desc *desc)
{
    return (fg_shape){0, desc->width, desc->height, 1, 1, FG_TEXTURE_2D, (uint8_t)desc->format, 1,
                      1};
}

/* False unless it is a plain buffer, or a plain 2D texture of a stated size. */
static FGI_INLINE bool fgi_plain_shape_of(const fg_resource_desc *desc, fg_shape *shape)
{
    if (!fgi_is_single(desc))
        return false;
    if (desc->size) {
        *shape = (fg_shape){desc->size, 1, 1, 1, 1, FG_BUFFER, FG_NO_FORMAT, 1, 1};
        return !(desc->format | desc->width | desc->height) && (uint32_t)desc->type <= FG_BUFFER &&
               desc->size <= UINT64_C(1) << FG_MAX_BUFFER_LOG2;
    }
    *shape = fgi_flat_shape(desc);
    return !fgi_names_source(desc) && (!desc->type || desc->type == FG_TEXTURE_2D) &&
           (uint32_t)desc->format - 1 < FG_FORMAT_COUNT - 1 &&
           ((desc->width - 1) | (desc->height - 1)) < FG_MAX_EXTENT;
}

static FGI_INLINE const char *fgi_shape_of(const fg_graph *graph, const fg_resource_desc *desc,
                                           fg_shape *shape)
{
    return fgi_plain_shape_of(desc, shape) ? NULL : fgi_shape_of_any(graph, desc, shape);
}

#endif
