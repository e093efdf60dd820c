/* Read-back texels as pictures that a person can look at. */
#ifndef FGI_PICTURE_H
#define FGI_PICTURE_H

#include "inspect/common.h"

typedef struct fgi_texels {
    const unsigned char *bytes;
    uint32_t width, height;
    uint32_t stride; /* bytes a texel */
    fg_format format;
    fg_aspect aspect;
    float low, high; /* over all channels but alpha, of the values that are finite */
    uint64_t broken; /* texels with a NaN or an infinity */
} fgi_texels;

/* Looks at the first layer of a texture's readback, whose data it borrows. */
fgi_texels fgi_survey_texels(const fg_readback *readback, fg_aspect aspect);

/* One texel's red, green and blue. A format with one channel gives it thrice. */
void fgi_decode_texel(const fgi_texels *texels, size_t index, float rgb[3]);

/* A PNG for fg_free, with no side longer than `longest`. NULL if memory ran out. */
unsigned char *fgi_make_png(const fgi_texels *texels, uint32_t longest,
                            const fg_allocator *allocator, size_t *size);

/* Text for fg_free, or NULL if memory ran out. */
char *fgi_base64(const unsigned char *bytes, size_t size, const fg_allocator *allocator);

#endif
