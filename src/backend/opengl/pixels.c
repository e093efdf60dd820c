/*
 * Between texels and tightly packed bytes, in Vulkan's forms: one aspect at a time, and 24-bit
 * depth in the low bits of a word. What OpenGL has no call for goes through a shader, in bands of
 * rows.
 */
#include "backend/opengl/backend.h"

enum {
    BAND_TEXELS = 1 << 19 /* few enough for one dispatch, and for any context's storage blocks */
};

typedef struct pixel_store {
    GLenum buffer, alignment, row_length, skip_pixels, skip_rows;
    GLenum image_height, skip_images, swap_bytes;
} pixel_store;

static const pixel_store packing = {GL_PIXEL_PACK_BUFFER, GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH,
                                    GL_PACK_SKIP_PIXELS,  GL_PACK_SKIP_ROWS, GL_PACK_IMAGE_HEIGHT,
                                    GL_PACK_SKIP_IMAGES,  GL_PACK_SWAP_BYTES};
static const pixel_store unpacking = {
    GL_PIXEL_UNPACK_BUFFER, GL_UNPACK_ALIGNMENT,    GL_UNPACK_ROW_LENGTH,  GL_UNPACK_SKIP_PIXELS,
    GL_UNPACK_SKIP_ROWS,    GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES};

static void begin_pixels(const fgi_gl *gl, const pixel_store *store, GLuint buffer)
{
    gl->BindBuffer(store->buffer, buffer);
    gl->PixelStorei(store->alignment, 1);
    gl->PixelStorei(store->row_length, 0);
    gl->PixelStorei(store->skip_pixels, 0);
    gl->PixelStorei(store->skip_rows, 0);
    if (!gl->es || store == &unpacking) {
        gl->PixelStorei(store->image_height, 0);
        gl->PixelStorei(store->skip_images, 0);
    }
    if (!gl->es)
        gl->PixelStorei(store->swap_bytes, GL_FALSE);
}

static void end_pixels(const fgi_gl *gl, const pixel_store *store)
{
    gl->BindBuffer(store->buffer, 0);
    gl->PixelStorei(store->alignment, 4);
}

static uint32_t texel_size(const fgi_gl_image *image)
{
    const fg_format_info *info = fgi_gl_info(image->shape);
    if (info->aspects != FGI_DEPTH_STENCIL)
        return info->bytes;
    return image->aspects == FG_STENCIL_ASPECT ? 1 : 4;
}

/* Steps `band`, which starts zeroed, through the image. False past the end. */
static bool next_band(const fgi_gl_image *image, fgi_gl_band *band)
{
    uint32_t width = (uint32_t)fgi_gl_width(image), height = (uint32_t)fgi_gl_height(image);
    band->first_texel += band->texels;
    band->row += band->rows;
    if (band->row == height) {
        band->row = 0;
        band->layer++;
    }
    band->rows = FGI_MIN(BAND_TEXELS / width, height - band->row);
    band->texels = (uint64_t)band->rows * width;
    return band->layer < image->layers;
}

static void put_band(const fgi_gl *gl, const fgi_gl_image *image, const fgi_gl_band *band,
                     fgi_gl_pixels pixels, GLuint buffer, uint64_t offset)
{
    GLenum target = fgi_gl_target_of(image->shape);
    GLint mip = (GLint)image->mip, row = (GLint)band->row;
    GLsizei width = fgi_gl_width(image), rows = (GLsizei)band->rows;
    uint32_t layer = image->layer + band->layer;
    const void *at = (const void *)(uintptr_t)offset;
    begin_pixels(gl, &unpacking, buffer);
    gl->BindTexture(target, fgi_gl_name(image->handle));
    if (target == GL_TEXTURE_2D || target == GL_TEXTURE_CUBE_MAP)
        gl->TexSubImage2D(target == GL_TEXTURE_2D ? target : GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer,
                          mip, 0, row, width, rows, pixels.format, pixels.type, at);
    else
        gl->TexSubImage3D(target, mip, 0, row, (GLint)layer, width, rows, 1, pixels.format,
                          pixels.type, at);
    end_pixels(gl, &unpacking);
}

/* A scratch array texture of the image's size, in `format`. The result points to `shape`. */
static fg_result take_scratch(fgi_gl_session *session, const fgi_gl_image *like, fg_format format,
                              fg_shape *shape, fgi_gl_image *scratch)
{
    *shape = (fg_shape){.width = (uint32_t)fgi_gl_width(like),
                        .height = (uint32_t)fgi_gl_height(like),
                        .depth = 1,
                        .layers = (uint16_t)like->layers,
                        .type = FG_TEXTURE_ARRAY,
                        .format = (uint8_t)format,
                        .mips = 1,
                        .samples = 1};
    *scratch = (fgi_gl_image){.shape = shape, .layers = like->layers, .aspects = like->aspects};
    return fgi_gl_scratch_texture(session, shape, &scratch->handle);
}

static fgi_gl_unpacking unpacking_of(const fgi_gl *gl, const fgi_gl_image *image)
{
    bool stencil = image->aspects == FG_STENCIL_ASPECT;
    switch (image->shape->format) {
    case FG_BGRA8_UNORM:
    case FG_BGRA8_SRGB:
        return gl->es ? FGI_GL_SWAP_RED_AND_BLUE : FGI_GL_AS_IT_IS;
    case FG_DEPTH24_PLUS:
    case FG_DEPTH24_PLUS_STENCIL8:
        return stencil ? FGI_GL_STENCIL_TO_LOW_BITS : FGI_GL_DEPTH_TO_HIGH_BITS;
    case FG_DEPTH32_FLOAT_STENCIL8:
        return stencil ? FGI_GL_STENCIL_TO_SECOND_WORD : FGI_GL_DEPTH_TO_FIRST_WORD;
    default:
        return FGI_GL_AS_IT_IS;
    }
}

static fg_result put_image(fgi_gl_session *session, const fgi_gl_image *image, GLuint buffer,
                           uint64_t offset)
{
    const fgi_gl *gl = session->gl;
    fgi_gl_unpacking how = unpacking_of(gl, image);
    fgi_gl_pixels pixels = fgi_gl_pixels_of(image->shape->format);
    if (how == FGI_GL_SWAP_RED_AND_BLUE)
        pixels.format = GL_RGBA;
    uint32_t size = texel_size(image);
    for (fgi_gl_band band = {0}; next_band(image, &band);) {
        GLuint source = buffer;
        uint64_t from = offset + band.first_texel * size, bytes = band.texels * size;
        if (how != FGI_GL_AS_IT_IS) {
            fgi_gl_copy_bytes(
                gl, fgi_gl_scratch_buffer(session, FGI_GL_INPUT, fgi_align(bytes, 4), NULL), 0,
                buffer, from, bytes);
            fg_result result = fgi_gl_unpack(session, how, band.texels, &source);
            if (result != FG_OK)
                return result;
            from = 0;
        }
        put_band(gl, image, &band, pixels, source, from);
    }
    return FG_OK;
}

fg_result fgi_gl_upload(fgi_gl_session *session, const fgi_gl_image *target, GLuint buffer,
                        uint64_t offset)
{
    if (fgi_gl_info(target->shape)->aspects != FGI_DEPTH_STENCIL)
        return put_image(session, target, buffer, offset);

    /* OpenGL uploads both aspects together, and only a blit can leave one alone. */
    fg_shape shape;
    fgi_gl_image scratch;
    fg_result result = take_scratch(session, target, target->shape->format, &shape, &scratch);
    if (result == FG_OK)
        result = put_image(session, &scratch, buffer, offset);
    return result == FG_OK ? fgi_gl_blit_image(session, target, &scratch, false) : result;
}

/* The formats that some context cannot render to hold floats, or are snorm. */
void fgi_gl_fill_image(fgi_gl_session *session, const fgi_gl_image *target,
                       const fg_clear_value *value)
{
    const fg_format_info *info = fgi_gl_info(target->shape);
    fgi_gl_pixels pixels = fgi_gl_pixels_of(target->shape->format);
    int8_t bytes[4];
    int16_t shorts[4];
    const void *texel = pixels.type == GL_BYTE ? (void *)bytes : (void *)shorts;
    size_t stride = info->bytes;
    if (info->number == FG_SNORM) {
        for (int i = 0; i < 4; i++) {
            float unit = FGI_MIN(FGI_MAX(value->color[i], -1.0F), 1.0F);
            float half = unit < 0 ? -0.5F : 0.5F;
            bytes[i] = (int8_t)(unit * INT8_MAX + half);
            shorts[i] = (int16_t)(unit * INT16_MAX + half);
        }
    } else {
        pixels.type = GL_FLOAT;
        texel = value->color;
        stride = info->channels * sizeof(float);
    }
    uint64_t size = FGI_MIN(fgi_gl_layer_texels(target), BAND_TEXELS) * stride;
    GLuint buffer = fgi_gl_scratch_buffer(session, FGI_GL_OUTPUT, size, NULL);
    fgi_gl_fill_bytes(session, buffer, 0, size, texel, stride);
    for (fgi_gl_band band = {0}; next_band(target, &band);)
        put_band(session->gl, target, &band, pixels, buffer, 0);
}

static void get_image(const fgi_gl *gl, GLuint buffer, uint64_t offset, const fgi_gl_image *image)
{
    fgi_gl_pixels pixels = fgi_gl_pixels_of(image->shape->format);
    if (pixels.format == GL_DEPTH_STENCIL)
        pixels =
            fgi_gl_pixels_of(image->aspects == FG_STENCIL_ASPECT ? FG_STENCIL8 : FG_DEPTH32_FLOAT);
    begin_pixels(gl, &packing, buffer);
    gl->GetTextureSubImage(fgi_gl_name(image->handle), (GLint)image->mip, 0, 0, (GLint)image->layer,
                           fgi_gl_width(image), fgi_gl_height(image), (GLsizei)image->layers,
                           pixels.format, pixels.type, INT32_MAX, (void *)(uintptr_t)offset);
    end_pixels(gl, &packing);
}

/* glReadPixels takes RGBA bytes, and one form that the driver chooses. False if this is neither. */
static bool read_pixels(fgi_gl_session *session, GLuint buffer, uint64_t offset,
                        const fgi_gl_image *image)
{
    const fgi_gl *gl = session->gl;
    fgi_gl_pixels pixels = fgi_gl_pixels_of(image->shape->format);
    if (image->aspects != FG_COLOR_ASPECT || !fgi_gl_can(gl, image->shape, FGI_GL_RENDERS) ||
        fgi_gl_info(image->shape)->number == FG_SNORM) /* which a read may clamp at 0 */
        return false;
    for (uint32_t i = 0; i < image->layers; i++) {
        GLuint framebuffer;
        if (fgi_gl_bind_layer(session, image, i, &framebuffer) != FG_OK)
            return false;
        if ((pixels.format != GL_RGBA || pixels.type != GL_UNSIGNED_BYTE) &&
            (pixels.format != (GLenum)fgi_gl_integer(gl, GL_IMPLEMENTATION_COLOR_READ_FORMAT) ||
             pixels.type != (GLenum)fgi_gl_integer(gl, GL_IMPLEMENTATION_COLOR_READ_TYPE)))
            return false;
        uint64_t at = offset + i * fgi_gl_layer_texels(image) * texel_size(image);
        fgi_gl_set_srgb(gl, false);
        begin_pixels(gl, &packing, buffer);
        gl->ReadPixels(0, 0, fgi_gl_width(image), fgi_gl_height(image), pixels.format, pixels.type,
                       (void *)(uintptr_t)at);
        end_pixels(gl, &packing);
    }
    return true;
}

/* The format in which a shader reads the texels: as plain bits, where they can be copied so. */
static fg_format fetched_format(const fgi_gl *gl, const fgi_gl_image *image)
{
    const fg_format_info *info = fgi_gl_info(image->shape);
    if (!gl->CopyImageSubData ||
        (info->number != FG_SNORM && fgi_gl_can(gl, image->shape, FGI_GL_RENDERS)))
        return image->shape->format;
    return info->bytes == 1   ? FG_R8_UINT
           : info->bytes == 2 ? FG_R16_UINT
           : info->bytes == 4 ? FG_R32_UINT
           : info->bytes == 8 ? FG_RG32_UINT
                              : FG_RGBA32_UINT;
}

fg_result fgi_gl_download(fgi_gl_session *session, GLuint buffer, uint64_t offset,
                          const fgi_gl_image *source)
{
    const fgi_gl *gl = session->gl;
    if (gl->GetTextureSubImage && unpacking_of(gl, source) != FGI_GL_DEPTH_TO_HIGH_BITS) {
        get_image(gl, buffer, offset, source);
        return FG_OK;
    }
    if (read_pixels(session, buffer, offset, source))
        return FG_OK;

    /* A copy gives the shader one kind of sampler, and parameters that are ours to set. */
    fg_shape shape;
    fgi_gl_image scratch;
    fg_result result = take_scratch(session, source, fetched_format(gl, source), &shape, &scratch);
    if (result == FG_OK)
        result = fgi_gl_copy_image(session, &scratch, source);
    uint32_t size = texel_size(source);
    for (fgi_gl_band band = {0}; result == FG_OK && next_band(source, &band);) {
        GLuint packed;
        result = fgi_gl_pack(session, &scratch, size, &band, &packed);
        if (result == FG_OK)
            fgi_gl_copy_bytes(gl, buffer, offset + band.first_texel * size, packed, 0,
                              band.texels * size);
    }
    return result;
}
