/* The descriptors that are not a plain buffer or 2D texture: their defaults, and their faults. */
#include "declare/shape.h"

static const char *buffer_fault(const fg_resource_desc *desc)
{
    if (!desc->size)
        return "it has neither a format nor a size; give a texture a format, and a buffer a size";
    if ((desc->size - 1) >> FG_MAX_BUFFER_LOG2)
        return "its size is above the limit of 1 TiB";
    return "it has both a buffer's size and a texture's fields; give it one or the other";
}

static uint32_t scaled(uint32_t extent, float scale)
{
    /* The nudge keeps 0.7f of 10 from rounding down to 6. */
    double size = (double)extent * (double)scale * (1 + 1e-7);
    if (size > FG_MAX_EXTENT + 1)
        return FG_MAX_EXTENT + 1;
    return extent && size < 1 ? 1 : (uint32_t)size;
}

/* Before any back buffer is seen the size is 0, which the compiler refuses if a pass uses it. */
static const char *follow_source(const fg_graph *graph, const fg_resource_desc *desc,
                                 fg_shape *shape)
{
    uint32_t width = graph->backbuffer_width;
    uint32_t height = graph->backbuffer_height;
    if (desc->relative_to.id && !fgi_is_live(graph, desc->relative_to))
        return "`relative_to` is a stale handle; use one of this frame, or a lasting one";
    if (FGI_INDEX(desc->relative_to.id)) {
        const fg_shape *source = &graph->resources.keys[FGI_INDEX(desc->relative_to.id)].shape;
        if (source->type == FG_BUFFER)
            return "`relative_to` is a buffer; name a texture";
        width = source->width;
        height = source->height;
    }
    shape->width = width;
    shape->height = height;
    if (desc->scale == 0 && desc->scale_y == 0)
        return NULL;
    float scale_x = desc->scale != 0 ? desc->scale : 1;
    float scale_y = desc->scale_y != 0 ? desc->scale_y : scale_x;
    if (!(scale_x > 0 && scale_y > 0 && scale_x <= FG_MAX_EXTENT && scale_y <= FG_MAX_EXTENT))
        return "its scale is not a positive number of a usable size";
    shape->width = scaled(width, scale_x);
    shape->height = scaled(height, scale_y);
    return NULL;
}

static const char *set_layers(const fg_resource_desc *desc, fg_shape *shape)
{
    if (desc->layers > FG_MAX_LAYERS || desc->depth > FG_MAX_LAYERS)
        return "it has more layers or slices than the limit of 2048";
    fg_resource_type type = desc->type;
    if (!type && desc->depth > 1)
        type = FG_TEXTURE_3D;
    if (!type)
        type = desc->layers > 1 ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    shape->type = (uint8_t)type;
    shape->depth = (uint16_t)FGI_MAX(desc->depth, 1);
    shape->layers = (uint16_t)FGI_MAX(desc->layers, 1);
    if (type == FG_TEXTURE_CUBE && !desc->layers)
        shape->layers = 6;
    if (shape->depth > 1 && type != FG_TEXTURE_3D)
        return "it has depth, which only a 3D texture has; use layers";
    if (shape->layers > 1 && (type == FG_TEXTURE_2D || type == FG_TEXTURE_3D))
        return "it has layers, which only an array or a cube has";
    if (type == FG_TEXTURE_CUBE && (shape->layers % 6 || shape->width != shape->height))
        return "a cube must be square, with a multiple of 6 layers";
    if (type == FG_TEXTURE_3D && fgi_aspects(shape) != FG_COLOR_ASPECT)
        return "a 3D texture cannot have a depth or stencil format; use an array";
    return NULL;
}

static const char *set_mips_and_samples(const fg_resource_desc *desc, fg_shape *shape)
{
    uint32_t chain = 1;
    while ((shape->width | shape->height | shape->depth) >> chain)
        chain++;
    /* A size that follows a window can shrink at any time, so its mips give way. */
    if (desc->mips > chain && desc->mips != FG_ALL_MIPS && !fgi_is_relative(desc))
        return "it has more mips than its size allows; FG_ALL_MIPS gives the whole chain";
    shape->mips = (uint8_t)FGI_MIN(FGI_MAX(desc->mips, 1), chain);
    if (desc->samples > 64 || desc->samples & (desc->samples - 1))
        return "its samples must be a power of two, up to 64";
    shape->samples = (uint8_t)FGI_MAX(desc->samples, 1);
    if (shape->samples > 1 && (desc->mips > 1 || shape->type > FG_TEXTURE_ARRAY))
        return "a multisampled texture cannot have mips, or be a cube or 3D; resolve it into one";
    return NULL;
}

const char *fgi_shape_of_any(const fg_graph *graph, const fg_resource_desc *desc, fg_shape *shape)
{
    if ((uint32_t)desc->format >= FG_FORMAT_COUNT || (uint32_t)desc->type > FG_TEXTURE_3D)
        return "its format or type is not one of fg_format or fg_resource_type";
    if (desc->size || !desc->format || desc->type == FG_BUFFER)
        return buffer_fault(desc);
    *shape = fgi_flat_shape(desc);
    const char *fault = NULL;
    if (fgi_is_relative(desc))
        fault = follow_source(graph, desc, shape);
    else if (!desc->width || !desc->height)
        fault = "its width or height is 0; give both, or neither to follow another resource";
    else if (fgi_names_source(desc))
        fault = "it has a size, and also `relative_to` or a scale; give one or the other";
    if (!fault && (shape->width > FG_MAX_EXTENT || shape->height > FG_MAX_EXTENT))
        fault = "its width or height is above the limit of 32768";
    if (fault || (fgi_is_single(desc) && !desc->type))
        return fault;
    fault = set_layers(desc, shape);
    if (!fault)
        fault = set_mips_and_samples(desc, shape);
    if (!fault && fgi_texel_bytes(shape) > UINT64_C(1) << FG_MAX_BUFFER_LOG2)
        fault = "its size is above the limit of 1 TiB";
    return fault;
}

fg_resource_desc fg_describe(const fg_graph *graph, fg_resource resource)
{
    if (!graph || !fgi_is_live(graph, resource))
        return (fg_resource_desc){0};
    return fgi_desc_of(&graph->resources.keys[FGI_INDEX(resource.id)].shape);
}
