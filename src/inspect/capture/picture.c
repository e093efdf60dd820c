/* Decoding texels of any format, and choosing how to show them. */
#include "inspect/capture/picture.h"

#include <math.h>
#include <png.h>

/* An unsigned float with five bits of exponent: half floats, and the channels of rg11b10. */
static float small_float(uint32_t bits, int mantissa_bits)
{
    int exponent = (int)(bits >> mantissa_bits & 31);
    uint32_t mantissa = bits & ((1U << mantissa_bits) - 1);
    if (exponent == 31)
        return mantissa ? NAN : INFINITY;
    if (exponent)
        mantissa |= 1U << mantissa_bits;
    return (float)mantissa * (float)(1U << FGI_MAX(exponent, 1)) /
           (float)(1U << (15 + mantissa_bits));
}

static float decode_channel(const unsigned char *bytes, uint32_t size, uint32_t number)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < size; i++)
        bits |= (uint32_t)bytes[i] << 8 * i;
    int64_t range = INT64_C(1) << 8 * size;
    int64_t with_sign = bits >= range / 2 ? bits - range : bits;
    float real;
    switch (number) {
    case FG_FLOAT:
        memcpy(&real, &bits, sizeof real);
        return size == 4 ? real : small_float(bits, 10) * (with_sign < 0 ? -1.0F : 1.0F);
    case FG_SNORM:
        return fmaxf((float)with_sign / ((float)range / 2 - 1), -1);
    case FG_SINT:
        return (float)with_sign;
    case FG_UINT:
        return (float)bits;
    default:
        return (float)bits / (float)(range - 1);
    }
}

static bool decode_packed(fg_format format, const unsigned char *bytes, float rgb[3])
{
    if (format < FG_RGB10A2_UNORM || format > FG_RGB9E5_FLOAT)
        return false;
    uint32_t bits;
    memcpy(&bits, bytes, sizeof bits);
    for (int i = 0; i < 3; i++) {
        if (format == FG_RG11B10_FLOAT)
            rgb[i] = small_float(bits >> 11 * i, i < 2 ? 6 : 5);
        else if (format == FG_RGB9E5_FLOAT)
            rgb[i] = ldexpf((float)(bits >> 9 * i & 511), (int)(bits >> 27) - 24);
        else
            rgb[i] = (float)(bits >> 10 * i & 1023) / (format == FG_RGB10A2_UNORM ? 1023.0F : 1.0F);
    }
    return true;
}

static uint32_t channels_of(const fgi_texels *texels)
{
    return texels->aspect == FG_COLOR_ASPECT ? fg_describe_format(texels->format)->channels : 1;
}

/* Each back end stores "24 plus" depth its own way, but all of them order as integers do. */
static uint32_t number_of(const fgi_texels *texels)
{
    bool raw = texels->aspect == FG_STENCIL_ASPECT || texels->format == FG_DEPTH24_PLUS ||
               texels->format == FG_DEPTH24_PLUS_STENCIL8;
    return raw ? FG_UINT : fg_describe_format(texels->format)->number;
}

void fgi_decode_texel(const fgi_texels *texels, size_t index, float rgb[3])
{
    const unsigned char *bytes = texels->bytes + index * texels->stride;
    if (decode_packed(texels->format, bytes, rgb))
        return;
    uint32_t channels = channels_of(texels);
    uint32_t size = FGI_MIN(texels->stride / channels, 4);
    uint32_t number = number_of(texels);
    bool swapped = texels->format == FG_BGRA8_UNORM || texels->format == FG_BGRA8_SRGB;
    rgb[2] = 0;
    for (size_t i = 0; i < FGI_MIN(channels, 3); i++)
        rgb[swapped ? 2 - i : i] = decode_channel(bytes + i * size, size, number);
    if (channels == 1)
        rgb[1] = rgb[2] = rgb[0];
}

static bool is_finite(const float rgb[3])
{
    return isfinite(rgb[0]) && isfinite(rgb[1]) && isfinite(rgb[2]);
}

fgi_texels fgi_survey_texels(const fg_readback *readback, fg_aspect aspect)
{
    size_t count = (size_t)readback->width * readback->height;
    fgi_texels texels = {.bytes = readback->data,
                         .width = readback->width,
                         .height = readback->height,
                         .stride =
                             (uint32_t)(readback->size / count / FGI_MAX(readback->layers, 1)),
                         .format = readback->format,
                         .aspect = aspect,
                         .low = INFINITY,
                         .high = -INFINITY};
    uint32_t channels = FGI_MIN(channels_of(&texels), 3);
    for (size_t i = 0; i < count; i++) {
        float rgb[3] = {0};
        fgi_decode_texel(&texels, i, rgb);
        texels.broken += !is_finite(rgb);
        for (uint32_t c = 0; c < channels && is_finite(rgb); c++) {
            texels.low = FGI_MIN(texels.low, rgb[c]);
            texels.high = FGI_MAX(texels.high, rgb[c]);
        }
    }
    if (texels.broken == count)
        texels.low = texels.high = 0;
    return texels;
}

/* Colours are shown as stored, light is tone mapped, and other data is stretched over its range. */
static float brightness(const fgi_texels *texels, float value)
{
    uint32_t number = number_of(texels);
    bool colors = channels_of(texels) >= 3;
    if (colors && (number == FG_UNORM || number == FG_SRGB))
        return value;
    if (colors && number == FG_FLOAT && texels->low >= 0)
        return sqrtf(texels->high > 1 ? value / (1 + value) : value);
    if (texels->high > texels->low)
        return (float)(((double)value - texels->low) / ((double)texels->high - texels->low));
    return value;
}

/* Averages a square of texels. One that is not finite turns all of it magenta, to be seen. */
static void shade(const fgi_texels *texels, uint32_t left, uint32_t top, uint32_t side,
                  unsigned char pixel[3])
{
    uint32_t right = FGI_MIN(left + side, texels->width);
    uint32_t bottom = FGI_MIN(top + side, texels->height);
    float sum[3] = {0};
    for (uint32_t y = top; y < bottom; y++) {
        for (uint32_t x = left; x < right; x++) {
            float rgb[3] = {0};
            fgi_decode_texel(texels, (size_t)y * texels->width + x, rgb);
            if (!is_finite(rgb)) {
                pixel[0] = pixel[2] = 255;
                return;
            }
            for (int c = 0; c < 3; c++)
                sum[c] += fminf(fmaxf(brightness(texels, rgb[c]), 0), 1);
        }
    }
    for (int c = 0; c < 3; c++)
        pixel[c] = (unsigned char)lroundf(255 * sum[c] / (float)((right - left) * (bottom - top)));
}

unsigned char *fgi_make_png(const fgi_texels *texels, uint32_t longest,
                            const fg_allocator *allocator, size_t *size)
{
    uint32_t side = (FGI_MAX(texels->width, texels->height) + longest - 1) / longest;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (texels->width + side - 1) / side,
                       .height = (texels->height + side - 1) / side,
                       .format = PNG_FORMAT_RGB};
    size_t count = (size_t)image.width * image.height;
    png_alloc_size_t room = count * 4 + 4 * (size_t)image.height + 4096; /* past any deflate */
    unsigned char *pixels = fg_allocate(allocator, count, 3);
    unsigned char *png = pixels ? fg_allocate(allocator, room, 1) : NULL;
    for (size_t i = 0; png && i < count; i++)
        shade(texels, (uint32_t)(i % image.width) * side, (uint32_t)(i / image.width) * side, side,
              pixels + 3 * i);
    if (png && !png_image_write_to_memory(&image, png, &room, 0, pixels, 0, NULL)) {
        fg_free(allocator, png);
        png = NULL;
    }
    fg_free(allocator, pixels);
    *size = room;
    return png;
}

char *fgi_base64(const unsigned char *bytes, size_t size, const fg_allocator *allocator)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = fg_allocate(allocator, size / 3 + 2, 4);
    for (size_t i = 0; text && i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0U);
        for (size_t k = 0; k < 4; k++)
            text[i / 3 * 4 + k] = digits[i + k <= size ? group >> (18 - 6 * k) & 63 : 64];
    }
    return text;
}
