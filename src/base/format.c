/* The table of formats. */
#include "base/format.h"

#define COLOR FG_COLOR_ASPECT
#define DEPTH FG_DEPTH_ASPECT
#define STENCIL FG_STENCIL_ASPECT

const fg_format_info fgi_formats[FG_FORMAT_COUNT] = {
    [FG_NO_FORMAT] = {"", 1, 1, COLOR, FG_UINT}, /* a buffer is tracked as one colour subresource */
    [FG_R8_UNORM] = {"r8unorm", 1, 1, COLOR, FG_UNORM},
    [FG_R8_SNORM] = {"r8snorm", 1, 1, COLOR, FG_SNORM},
    [FG_R8_UINT] = {"r8uint", 1, 1, COLOR, FG_UINT},
    [FG_R8_SINT] = {"r8sint", 1, 1, COLOR, FG_SINT},
    [FG_RG8_UNORM] = {"rg8unorm", 2, 2, COLOR, FG_UNORM},
    [FG_RG8_SNORM] = {"rg8snorm", 2, 2, COLOR, FG_SNORM},
    [FG_RG8_UINT] = {"rg8uint", 2, 2, COLOR, FG_UINT},
    [FG_RG8_SINT] = {"rg8sint", 2, 2, COLOR, FG_SINT},
    [FG_RGBA8_UNORM] = {"rgba8unorm", 4, 4, COLOR, FG_UNORM},
    [FG_RGBA8_SRGB] = {"rgba8unorm-srgb", 4, 4, COLOR, FG_SRGB},
    [FG_RGBA8_SNORM] = {"rgba8snorm", 4, 4, COLOR, FG_SNORM},
    [FG_RGBA8_UINT] = {"rgba8uint", 4, 4, COLOR, FG_UINT},
    [FG_RGBA8_SINT] = {"rgba8sint", 4, 4, COLOR, FG_SINT},
    [FG_BGRA8_UNORM] = {"bgra8unorm", 4, 4, COLOR, FG_UNORM},
    [FG_BGRA8_SRGB] = {"bgra8unorm-srgb", 4, 4, COLOR, FG_SRGB},
    [FG_R16_UNORM] = {"r16unorm", 2, 1, COLOR, FG_UNORM},
    [FG_R16_SNORM] = {"r16snorm", 2, 1, COLOR, FG_SNORM},
    [FG_R16_UINT] = {"r16uint", 2, 1, COLOR, FG_UINT},
    [FG_R16_SINT] = {"r16sint", 2, 1, COLOR, FG_SINT},
    [FG_R16_FLOAT] = {"r16float", 2, 1, COLOR, FG_FLOAT},
    [FG_RG16_UNORM] = {"rg16unorm", 4, 2, COLOR, FG_UNORM},
    [FG_RG16_SNORM] = {"rg16snorm", 4, 2, COLOR, FG_SNORM},
    [FG_RG16_UINT] = {"rg16uint", 4, 2, COLOR, FG_UINT},
    [FG_RG16_SINT] = {"rg16sint", 4, 2, COLOR, FG_SINT},
    [FG_RG16_FLOAT] = {"rg16float", 4, 2, COLOR, FG_FLOAT},
    [FG_RGBA16_UNORM] = {"rgba16unorm", 8, 4, COLOR, FG_UNORM},
    [FG_RGBA16_SNORM] = {"rgba16snorm", 8, 4, COLOR, FG_SNORM},
    [FG_RGBA16_UINT] = {"rgba16uint", 8, 4, COLOR, FG_UINT},
    [FG_RGBA16_SINT] = {"rgba16sint", 8, 4, COLOR, FG_SINT},
    [FG_RGBA16_FLOAT] = {"rgba16float", 8, 4, COLOR, FG_FLOAT},
    [FG_R32_UINT] = {"r32uint", 4, 1, COLOR, FG_UINT},
    [FG_R32_SINT] = {"r32sint", 4, 1, COLOR, FG_SINT},
    [FG_R32_FLOAT] = {"r32float", 4, 1, COLOR, FG_FLOAT},
    [FG_RG32_UINT] = {"rg32uint", 8, 2, COLOR, FG_UINT},
    [FG_RG32_SINT] = {"rg32sint", 8, 2, COLOR, FG_SINT},
    [FG_RG32_FLOAT] = {"rg32float", 8, 2, COLOR, FG_FLOAT},
    [FG_RGBA32_UINT] = {"rgba32uint", 16, 4, COLOR, FG_UINT},
    [FG_RGBA32_SINT] = {"rgba32sint", 16, 4, COLOR, FG_SINT},
    [FG_RGBA32_FLOAT] = {"rgba32float", 16, 4, COLOR, FG_FLOAT},
    [FG_RGB10A2_UNORM] = {"rgb10a2unorm", 4, 4, COLOR, FG_UNORM},
    [FG_RGB10A2_UINT] = {"rgb10a2uint", 4, 4, COLOR, FG_UINT},
    [FG_RG11B10_FLOAT] = {"rg11b10ufloat", 4, 3, COLOR, FG_FLOAT},
    [FG_RGB9E5_FLOAT] = {"rgb9e5ufloat", 4, 3, COLOR, FG_FLOAT},
    [FG_DEPTH16_UNORM] = {"depth16unorm", 2, 1, DEPTH, FG_UNORM},
    [FG_DEPTH24_PLUS] = {"depth24plus", 4, 1, DEPTH, FG_UNORM},
    [FG_DEPTH32_FLOAT] = {"depth32float", 4, 1, DEPTH, FG_FLOAT},
    [FG_DEPTH24_PLUS_STENCIL8] = {"depth24plus-stencil8", 4, 2, DEPTH | STENCIL, FG_UNORM},
    [FG_DEPTH32_FLOAT_STENCIL8] = {"depth32float-stencil8", 5, 2, DEPTH | STENCIL, FG_FLOAT},
    [FG_STENCIL8] = {"stencil8", 1, 1, STENCIL, FG_UINT},
};

const fg_format_info *fg_describe_format(fg_format format)
{
    return format > FG_NO_FORMAT && format < FG_FORMAT_COUNT ? &fgi_formats[format] : NULL;
}
