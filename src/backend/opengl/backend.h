/* What the files of the OpenGL back end share. */
#ifndef FGI_GL_BACKEND_H
#define FGI_GL_BACKEND_H

#include "backend/opengl/api.h"
#include "base/error.h"
#include "base/format.h"

/* A handle is an OpenGL name in the low half, and these. */
#define FGI_GL_OURS ((uint64_t)1 << 32)        /* we made it, and so we see it deleted */
#define FGI_GL_BUFFER ((uint64_t)1 << 33)      /* buffers and textures have the same names */
#define FGI_GL_FRAMEBUFFER ((uint64_t)1 << 34) /* an imported one */
#define FGI_GL_FLIPPED ((uint64_t)1 << 35)     /* that is shown with its first row on top */

enum {
    FGI_GL_IDLE_FRAMES = 8, /* what nobody tells us to delete goes after this many without a use */
    FGI_GL_WRITE_SLOTS = 2048,
    FGI_GL_BARRIER_BITS = 16,
    FGI_GL_TARGET_ACCESSES = FG_COLOR_READ | FG_COLOR_WRITE | FG_DEPTH_READ | FG_DEPTH_WRITE
};

/* Shaders' writes that some kind of access may not see yet. Times count glMemoryBarrier calls. */
typedef struct fgi_gl_hazards {
    uint64_t now;
    uint64_t issued[FGI_GL_BARRIER_BITS];
    uint64_t written[FGI_GL_WRITE_SLOTS]; /* by name; objects that collide only add barriers */
    uint64_t all_written, any_written;
} fgi_gl_hazards;

typedef enum fgi_gl_kernel {
    FGI_GL_PACK_FLOATS,
    FGI_GL_PACK_UINTS,
    FGI_GL_PACK_INTS,
    FGI_GL_UNPACK,
    FGI_GL_KERNEL_COUNT
} fgi_gl_kernel;

/* Buffers for the steps of one transfer. */
typedef enum fgi_gl_scratch {
    FGI_GL_INPUT,
    FGI_GL_OUTPUT,
    FGI_GL_BETWEEN,
    FGI_GL_SCRATCH_COUNT
} fgi_gl_scratch;

/* A context is current on one thread, so its graphs share this with no lock. */
typedef struct fgi_gl_device {
    fgi_gl gl;
    fg_gl_desc desc;
    char name[128];
    fgi_gl_hazards hazards;
    GLuint kernels[FGI_GL_KERNEL_COUNT];
} fgi_gl_device;

/* What is at one attachment point. It has no padding. */
typedef struct fgi_gl_surface {
    uint64_t handle;
    uint16_t point, target; /* OpenGL's enums; a target of 0 attaches every layer */
    uint16_t mip, layer;
} fgi_gl_surface;

typedef struct fgi_gl_surfaces {
    uint32_t count;
    fgi_gl_surface items[FG_MAX_COLORS + 1];
} fgi_gl_surfaces;

typedef struct fgi_gl_framebuffer {
    GLuint name;
    bool borrows;   /* it holds an imported texture */
    uint64_t frame; /* that last used it */
    fgi_gl_surfaces surfaces;
} fgi_gl_framebuffer;

typedef struct fgi_gl_framebuffers {
    FGI_ARRAY(fgi_gl_framebuffer) all;
    FGI_ARRAY(uint32_t) table; /* open addressing: an index plus 1. A count of 0 means stale */
} fgi_gl_framebuffers;

/* A texture of the back end's own: for scratch, or standing in for an imported framebuffer. */
typedef struct fgi_gl_spare {
    uint64_t handle;
    uint64_t framebuffer; /* 0 for scratch */
    uint64_t frame;       /* that last used it */
    fg_shape shape;
    bool standing;
    uint32_t needs; /* of all its uses in this frame */
} fgi_gl_spare;

typedef struct fgi_gl_flight {
    GLsync fence;
    FGI_ARRAY(GLuint) queries;
    FGI_ARRAY(bool) written;
} fgi_gl_flight;

/* The physical pass that is open. */
typedef struct fgi_gl_pass {
    GLuint framebuffer;
    uint32_t colors;
    uint32_t writable; /* fg_aspect bits */
    bool open, imported, srgb;
    bool ends; /* with a resolve or an invalidation */
} fgi_gl_pass;

typedef struct fgi_gl_session {
    const fgi_gl *gl;
    fgi_gl_device *device;
    const fg_allocator *allocator;
    fg_error error;

    uint64_t frame;                          /* counts recordings, dropped ones too */
    uint64_t recording, submitted, finished; /* by the core's numbers */
    uint64_t epoch;                          /* moves on whenever a texture may have changed */
    fgi_gl_flight *flights;
    uint32_t flight_count;
    GLint label_depth;
    bool stores_to_imports;

    fgi_gl_pass pass;
    fgi_gl_framebuffers framebuffers;
    GLuint empty_framebuffer;
    FGI_ARRAY(fgi_gl_spare) spares;
    GLuint scratch[FGI_GL_SCRATCH_COUNT];
    GLuint mapped; /* the buffer that `read` last gave out */
} fgi_gl_session;

/* Layers, or slices, of one mip of a texture. */
typedef struct fgi_gl_image {
    uint64_t handle;
    const fg_shape *shape;
    uint32_t mip, layer, layers, aspects;
} fgi_gl_image;

static inline GLuint fgi_gl_name(uint64_t handle)
{
    return (GLuint)handle;
}

static inline GLsizei fgi_gl_width(const fgi_gl_image *image)
{
    return (GLsizei)fgi_mip_extent(image->shape->width, image->mip);
}

static inline GLsizei fgi_gl_height(const fgi_gl_image *image)
{
    return (GLsizei)fgi_mip_extent(image->shape->height, image->mip);
}

static inline uint64_t fgi_gl_layer_texels(const fgi_gl_image *image)
{
    return (uint64_t)fgi_gl_width(image) * (uint64_t)fgi_gl_height(image);
}

static inline bool fgi_gl_is_bgra(const fg_shape *shape)
{
    return shape->format == FG_BGRA8_UNORM || shape->format == FG_BGRA8_SRGB;
}

/* How many layers, or slices, a mip has. */
static inline uint32_t fgi_gl_layers(const fg_shape *shape, uint32_t mip)
{
    return shape->type == FG_TEXTURE_3D ? fgi_mip_extent(shape->depth, mip) : shape->layers;
}

static inline bool fgi_gl_can(const fgi_gl *gl, const fg_shape *shape, uint32_t ability)
{
    return gl->formats[shape->format] & ability;
}

static inline const fg_format_info *fgi_gl_info(const fg_shape *shape)
{
    return fg_describe_format(shape->format);
}

/* ---- device.c ---- */

fg_result fgi_gl_no_memory(fg_error *error);

/* Fails the frame with the session's error, unless `result` is FG_OK. Returns whether it is. */
bool fgi_gl_check(fg_context *context, fg_result result);

void fgi_gl_pop_label(fg_context *context);

/* ---- format.c ---- */

typedef struct fgi_gl_pixels {
    GLenum format, type;
} fgi_gl_pixels;

/* How OpenGL's pixel transfers name the texels of a format. */
fgi_gl_pixels fgi_gl_pixels_of(fg_format format);

GLenum fgi_gl_target(uint32_t type, uint32_t layers, uint32_t samples);
GLenum fgi_gl_target_of(const fg_shape *shape);

/* ---- support.c ---- */

fg_result fgi_gl_measure(void *self, const fg_object_desc *desc, fg_memory_needs *needs);
fg_result fgi_gl_admit(void *self, const fg_declared_resource *resource, const fg_planned_use *use);

/* ---- object.c ---- */

fg_result fgi_gl_create_object(void *self, const fg_object_desc *desc, void *heap, uint64_t offset,
                               uint64_t *handle);
void fgi_gl_destroy_object(void *self, const fg_object_desc *desc, uint64_t handle);
fg_result fgi_gl_write(void *self, void *heap, uint64_t handle, uint64_t offset, const void *data,
                       size_t size);
fg_result fgi_gl_read(void *self, void *heap, uint64_t handle, uint64_t offset, size_t size,
                      const void **data);
void fgi_gl_unmap(fgi_gl_session *session);

/* These leave the texture bindings as they were. A texture that is made for the stencil aspect
   alone gives a shader its stencil. */
fg_result fgi_gl_create_texture(fgi_gl_session *session, const fg_shape *shape, uint32_t aspects,
                                uint64_t *handle);
bool fgi_gl_create_texture_view(fgi_gl_session *session, uint64_t texture, const fg_shape *shape,
                                fg_range range, uint64_t *handle);
void fgi_gl_delete_texture(fgi_gl_session *session, uint64_t handle);

/* ---- view.c ---- */

fg_result fgi_gl_create_view(void *self, uint64_t handle, const fg_shape *shape, fg_range range,
                             uint64_t *view);
void fgi_gl_destroy_view(void *self, uint64_t view);

/* Whether a sampler can be given the texture itself. */
bool fgi_gl_is_whole(const fg_shape *shape, fg_range range);

/* Whether attachments and image units can name the layers with no view: one of them, or all. */
bool fgi_gl_is_addressable(const fg_shape *shape, fg_range range);

/* Points `image` at a view, if its layers need one to be attached or stored to. */
fg_result fgi_gl_address(fgi_gl_session *session, fgi_gl_image *image, uint64_t view,
                         fg_range range);

/* ---- framebuffer.c ---- */

fgi_gl_surface fgi_gl_surface_of(const fgi_gl_image *image, uint32_t color_slot);

/* This may change the framebuffer bindings. */
fg_result fgi_gl_find_framebuffer(fgi_gl_session *session, const fgi_gl_surfaces *surfaces,
                                  GLuint *name);
/* Binds a framebuffer of one layer of the image, for reading and drawing. */
fg_result fgi_gl_bind_layer(fgi_gl_session *session, const fgi_gl_image *image, uint32_t index,
                            GLuint *name);
void fgi_gl_set_draw_buffers(const fgi_gl *gl, uint32_t colors);

/* Delete those that hold a texture of ours; and those with an import, unused since `frame`. */
void fgi_gl_drop_framebuffers(fgi_gl_session *session, uint64_t texture);
void fgi_gl_sweep_framebuffers(fgi_gl_session *session, uint64_t frame);

/* ---- spare.c ---- */

/* A texture of this shape, with any contents. */
fg_result fgi_gl_scratch_texture(fgi_gl_session *session, const fg_shape *shape, uint64_t *handle);

/* The texture that now stands in for an imported framebuffer, or 0. */
uint64_t fgi_gl_standing_in(const fgi_gl_session *session, uint64_t handle, const fg_shape *shape);

/* What a use needs of a stand-in. */
enum {
    FGI_GL_KEEP = 1 << 0,     /* the framebuffer's contents */
    FGI_GL_WRITE = 1 << 1,    /* to be copied back */
    FGI_GL_UNENCODED = 1 << 2 /* to encode sRGB for a framebuffer that does not */
};

/* If `handle` is a framebuffer, replaces it by a texture, for the rest of the frame. */
fg_result fgi_gl_stand_in(fgi_gl_session *session, uint64_t *handle, const fg_shape *shape,
                          uint32_t needs);

/* fgi_gl_stand_in for a transfer that writes all of the image's aspects. */
fg_result fgi_gl_stand_in_target(fgi_gl_session *session, fgi_gl_image *image);

/* Ends the frame's stand-ins, and copies what was written into their framebuffers if `keep`. */
fg_result fgi_gl_stand_down(fgi_gl_session *session, bool keep);

/* Deletes the textures that are unused since `frame`. */
void fgi_gl_sweep_spares(fgi_gl_session *session, uint64_t frame);

/* ---- barrier.c ---- */

void fgi_gl_barriers(fg_context *context, const fg_barrier *barriers, uint32_t count);

/* Notes that a shader wrote the object. */
void fgi_gl_mark_written(fgi_gl_session *session, uint64_t handle, const fg_shape *shape);

/* The barrier bits that these accesses of the object still need. */
GLbitfield fgi_gl_pending(const fgi_gl_session *session, uint64_t handle, const fg_shape *shape,
                          uint32_t access);
void fgi_gl_issue(fgi_gl_session *session, GLbitfield bits);

/* ---- render.c ---- */

void fgi_gl_begin_rendering(fg_context *context);
void fgi_gl_end_rendering(fg_context *context);
void fgi_gl_set_viewport(fg_context *context, const fg_rect *viewport, const fg_rect *scissor);
void fgi_gl_clear_rect(fg_context *context, uint32_t slot, const fg_rect *rect,
                       const fg_clear_value *value);
void fgi_gl_set_srgb(const fgi_gl *gl, bool on);

/* Sets the state in which clears and blits reach all of a framebuffer. By the specification only
 * the scissor holds back a blit, but not on every driver. */
void fgi_gl_unmask(const fgi_gl *gl);
void fgi_gl_clear_buffer(const fgi_gl *gl, const fg_format_info *info, uint32_t color_slot,
                         uint32_t aspects, const fg_clear_value *value);

/* Puts the state that render passes set back to OpenGL's defaults. */
void fgi_gl_leave_frame(const fgi_gl *gl);

/* ---- transfer.c ---- */

void fgi_gl_transfer(fg_context *context, const fg_transfer *transfer);

/* Copies the bits into another format of the same size. */
fg_result fgi_gl_reinterpret(fgi_gl_session *session, const fgi_gl_image *target,
                             const fgi_gl_image *source);

/* The first keeps the bits; the second converts, resolves and scales. */
fg_result fgi_gl_copy_image(fgi_gl_session *session, const fgi_gl_image *target,
                            const fgi_gl_image *source);
fg_result fgi_gl_blit_image(fgi_gl_session *session, const fgi_gl_image *target,
                            const fgi_gl_image *source, bool convert);

/* Repeats a pattern whose size divides 48. */
void fgi_gl_fill_bytes(fgi_gl_session *session, GLuint buffer, uint64_t offset, uint64_t size,
                       const void *pattern, size_t pattern_size);

/* The buffer, with new storage of this size and optional contents. */
GLuint fgi_gl_scratch_buffer(fgi_gl_session *session, fgi_gl_scratch index, uint64_t size,
                             const void *data);

/* ---- pixels.c ---- */

fg_result fgi_gl_upload(fgi_gl_session *session, const fgi_gl_image *target, GLuint buffer,
                        uint64_t offset);
fg_result fgi_gl_download(fgi_gl_session *session, GLuint buffer, uint64_t offset,
                          const fgi_gl_image *source);

/* Clears a texture that cannot be rendered to. */
void fgi_gl_fill_image(fgi_gl_session *session, const fgi_gl_image *target,
                       const fg_clear_value *value);

/* ---- kernel.c: shaders for the pixel transfers that a context lacks ---- */

typedef enum fgi_gl_unpacking {
    FGI_GL_AS_IT_IS,
    FGI_GL_SWAP_RED_AND_BLUE,
    FGI_GL_DEPTH_TO_HIGH_BITS,
    FGI_GL_STENCIL_TO_LOW_BITS,
    FGI_GL_DEPTH_TO_FIRST_WORD,
    FGI_GL_STENCIL_TO_SECOND_WORD
} fgi_gl_unpacking;

/* Rows of one layer. */
typedef struct fgi_gl_band {
    uint32_t layer, row, rows;
    uint64_t first_texel, texels; /* in the image, tightly packed */
} fgi_gl_band;

/* Each gives a scratch buffer. The first has a band of a 2D array texture, tightly packed. The
   second has the texels of FGI_GL_INPUT in the form that OpenGL uploads. */
fg_result fgi_gl_pack(fgi_gl_session *session, const fgi_gl_image *source, uint32_t texel_size,
                      const fgi_gl_band *band, GLuint *packed);
fg_result fgi_gl_unpack(fgi_gl_session *session, fgi_gl_unpacking how, uint64_t texels,
                        GLuint *unpacked);

/* ---- import.c ---- */

fg_result fgi_gl_take_imports(fg_context *context);
void fgi_gl_give_back_imports(fg_context *context, bool keep);

/* ---- frame.c ---- */

fg_result fgi_gl_begin_frame(fg_context *context, uint64_t frame, void *target,
                             uint32_t timestamps);
fg_result fgi_gl_end_frame(fg_context *context, bool keep);
fg_result fgi_gl_finished(void *self, bool wait, uint64_t *frame);
void fgi_gl_timestamp(fg_context *context, uint32_t index);
void fgi_gl_read_timestamps(void *self, uint64_t frame, uint64_t *times, uint32_t count);

#endif
