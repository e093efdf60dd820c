/* OpenGL's names for formats and for kinds of texture. */
#include "backend/opengl/backend.h"

static const struct {
    GLenum internal;
    fgi_gl_pixels pixels;
} formats[FG_FORMAT_COUNT] = {
    [FG_R8_UNORM] = {GL_R8, {GL_RED, GL_UNSIGNED_BYTE}},
    [FG_R8_SNORM] = {GL_R8_SNORM, {GL_RED, GL_BYTE}},
    [FG_R8_UINT] = {GL_R8UI, {GL_RED_INTEGER, GL_UNSIGNED_BYTE}},
    [FG_R8_SINT] = {GL_R8I, {GL_RED_INTEGER, GL_BYTE}},
    [FG_RG8_UNORM] = {GL_RG8, {GL_RG, GL_UNSIGNED_BYTE}},
    [FG_RG8_SNORM] = {GL_RG8_SNORM, {GL_RG, GL_BYTE}},
    [FG_RG8_UINT] = {GL_RG8UI, {GL_RG_INTEGER, GL_UNSIGNED_BYTE}},
    [FG_RG8_SINT] = {GL_RG8I, {GL_RG_INTEGER, GL_BYTE}},
    [FG_RGBA8_UNORM] = {GL_RGBA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
    [FG_RGBA8_SNORM] = {GL_RGBA8_SNORM, {GL_RGBA, GL_BYTE}},
    [FG_RGBA8_UINT] = {GL_RGBA8UI, {GL_RGBA_INTEGER, GL_UNSIGNED_BYTE}},
    [FG_RGBA8_SINT] = {GL_RGBA8I, {GL_RGBA_INTEGER, GL_BYTE}},
    [FG_R16_UNORM] = {GL_R16, {GL_RED, GL_UNSIGNED_SHORT}},
    [FG_R16_SNORM] = {GL_R16_SNORM, {GL_RED, GL_SHORT}},
    [FG_R16_UINT] = {GL_R16UI, {GL_RED_INTEGER, GL_UNSIGNED_SHORT}},
    [FG_R16_SINT] = {GL_R16I, {GL_RED_INTEGER, GL_SHORT}},
    [FG_R16_FLOAT] = {GL_R16F, {GL_RED, GL_HALF_FLOAT}},
    [FG_RG16_UNORM] = {GL_RG16, {GL_RG, GL_UNSIGNED_SHORT}},
    [FG_RG16_SNORM] = {GL_RG16_SNORM, {GL_RG, GL_SHORT}},
    [FG_RG16_UINT] = {GL_RG16UI, {GL_RG_INTEGER, GL_UNSIGNED_SHORT}},
    [FG_RG16_SINT] = {GL_RG16I, {GL_RG_INTEGER, GL_SHORT}},
    [FG_RG16_FLOAT] = {GL_RG16F, {GL_RG, GL_HALF_FLOAT}},
    [FG_RGBA16_UNORM] = {GL_RGBA16, {GL_RGBA, GL_UNSIGNED_SHORT}},
    [FG_RGBA16_SNORM] = {GL_RGBA16_SNORM, {GL_RGBA, GL_SHORT}},
    [FG_RGBA16_UINT] = {GL_RGBA16UI, {GL_RGBA_INTEGER, GL_UNSIGNED_SHORT}},
    [FG_RGBA16_SINT] = {GL_RGBA16I, {GL_RGBA_INTEGER, GL_SHORT}},
    [FG_RGBA16_FLOAT] = {GL_RGBA16F, {GL_RGBA, GL_HALF_FLOAT}},
    [FG_R32_UINT] = {GL_R32UI, {GL_RED_INTEGER, GL_UNSIGNED_INT}},
    [FG_R32_SINT] = {GL_R32I, {GL_RED_INTEGER, GL_INT}},
    [FG_R32_FLOAT] = {GL_R32F, {GL_RED, GL_FLOAT}},
    [FG_RG32_UINT] = {GL_RG32UI, {GL_RG_INTEGER, GL_UNSIGNED_INT}},
    [FG_RG32_SINT] = {GL_RG32I, {GL_RG_INTEGER, GL_INT}},
    [FG_RG32_FLOAT] = {GL_RG32F, {GL_RG, GL_FLOAT}},
    [FG_RGBA32_UINT] = {GL_RGBA32UI, {GL_RGBA_INTEGER, GL_UNSIGNED_INT}},
    [FG_RGBA32_SINT] = {GL_RGBA32I, {GL_RGBA_INTEGER, GL_INT}},
    [FG_RGBA32_FLOAT] = {GL_RGBA32F, {GL_RGBA, GL_FLOAT}},
    [FG_RGBA8_SRGB] = {GL_SRGB8_ALPHA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
    [FG_BGRA8_UNORM] = {GL_RGBA8, {GL_BGRA, GL_UNSIGNED_BYTE}},
    [FG_BGRA8_SRGB] = {GL_SRGB8_ALPHA8, {GL_BGRA, GL_UNSIGNED_BYTE}},
    [FG_RGB10A2_UNORM] = {GL_RGB10_A2, {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV}},
    [FG_RGB10A2_UINT] = {GL_RGB10_A2UI, {GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV}},
    [FG_RG11B10_FLOAT] = {GL_R11F_G11F_B10F, {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV}},
    [FG_RGB9E5_FLOAT] = {GL_RGB9_E5, {GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV}},
    [FG_DEPTH16_UNORM] = {GL_DEPTH_COMPONENT16, {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT}},
    [FG_DEPTH24_PLUS] = {GL_DEPTH_COMPONENT24, {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT}},
    [FG_DEPTH32_FLOAT] = {GL_DEPTH_COMPONENT32F, {GL_DEPTH_COMPONENT, GL_FLOAT}},
    [FG_DEPTH24_PLUS_STENCIL8] = {GL_DEPTH24_STENCIL8, {GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8}},
    [FG_DEPTH32_FLOAT_STENCIL8] = {GL_DEPTH32F_STENCIL8,
                                   {GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV}},
    [FG_STENCIL8] = {GL_STENCIL_INDEX8, {GL_STENCIL_INDEX, GL_UNSIGNED_BYTE}},
};

uint32_t fg_gl_format(fg_format format)
{
    return fg_describe_format(format) ? formats[format].internal : 0;
}

fg_format fg_gl_from_format(uint32_t internal_format)
{
    for (fg_format format = FG_NO_FORMAT; format < FG_FORMAT_COUNT; format++)
        if (formats[format].internal == internal_format)
            return format;
    return FG_NO_FORMAT;
}

fgi_gl_pixels fgi_gl_pixels_of(fg_format format)
{
    return formats[format].pixels;
}

GLenum fgi_gl_target(uint32_t type, uint32_t layers, uint32_t samples)
{
    switch (type) {
    case FG_TEXTURE_3D:
        return GL_TEXTURE_3D;
    case FG_TEXTURE_CUBE:
        return layers > 6 ? GL_TEXTURE_CUBE_MAP_ARRAY : GL_TEXTURE_CUBE_MAP;
    case FG_TEXTURE_ARRAY:
        return samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE_ARRAY : GL_TEXTURE_2D_ARRAY;
    default:
        return samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
    }
}

GLenum fgi_gl_target_of(const fg_shape *shape)
{
    return fgi_gl_target(shape->type, shape->layers, shape->samples);
}
