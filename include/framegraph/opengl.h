/*
 * The back end for OpenGL 4.3 core and OpenGL ES 3.1. It links no OpenGL library, and this header
 * needs none of OpenGL's: names and enums are uint32_t. The rules atop framegraph.h apply, but:
 *   Threads  The adopted context must be current in every call that takes its device, or a graph of
 *            it. fg_parallel passes execute on that thread.
 *   Failure  OpenGL runs commands as they come, so the passes before a failure have had their
 *            effect on imported and persistent resources.
 *
 * Run a frame with fg_submit. Row 0 is the first row in memory, as on Vulkan. A render pass starts
 * with its framebuffer bound, the viewport and scissor set, and every write mask on but those of
 * read-only aspects. The scissor test is on; blending, culling, the depth and stencil tests,
 * polygon offset, alpha to coverage and rasterizer discard are off. A callback may leave any of
 * that changed. docs/opengl.md lists all the state that we touch.
 */
#ifndef FRAMEGRAPH_OPENGL_H
#define FRAMEGRAPH_OPENGL_H

#include <framegraph/framegraph.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FG_GL_MAX_FRAMES_IN_FLIGHT = 64
};

/* ---- Your context ---- */

typedef void (*fg_gl_function)(void);

/* What may be chosen for any device. */
typedef struct fg_gl_settings {
    uint32_t frames_in_flight; /* 0 means 3. fg_submit waits rather than have more */
    bool labels;               /* name passes and resources, where the context has KHR_debug */
    fg_allocator allocator;
    fg_logger logger;
} fg_gl_settings;

typedef struct fg_gl_desc {
    /* glfwGetProcAddress, eglGetProcAddress or the like. It must find core functions too. */
    fg_gl_function (*get_proc_address)(const char *name);
    fg_gl_settings settings;
    void (*release)(void *user); /* optional: the last thing that fg_destroy_device does */
    void *user;
} fg_gl_desc;

/* Makes a device that you own on the current context, which stays yours and must outlive it. NULL
   on failure, with the cause in `error` if that is given; `release` is then not called. */
FG_API fg_device *fg_gl_adopt(const fg_gl_desc *desc, fg_error *error);

/* What the device was adopted with, valid while it lives; NULL for another back end's. */
FG_API const fg_gl_desc *fg_gl_describe(const fg_device *device);

/* The sized internal format of textures in one of our formats, or 0. OpenGL has no BGRA textures:
   they are RGBA, and transfers swap the bytes. Any thread. */
FG_API uint32_t fg_gl_format(fg_format format);

/* The reverse, for imports. FG_NO_FORMAT if we have none for it. Any thread. */
FG_API fg_format fg_gl_from_format(uint32_t internal_format);

/* ---- Your objects, for fg_import_desc.native. Any thread ---- */

FG_API fg_native fg_gl_native_texture(uint32_t texture);
FG_API fg_native fg_gl_native_buffer(uint32_t buffer);

/* Where the rows of a window go. */
typedef enum fg_gl_rows {
    FG_GL_FIRST_ROW_AT_BOTTOM, /* OpenGL's way, for shaders and matrices that were made for it */
    FG_GL_FIRST_ROW_ON_TOP     /* Vulkan's way, and that of program.h. It costs one blit a frame */
} fg_gl_rows;

/* A framebuffer, of which 0 is the window's. Imported with a colour format it is the first draw
   buffer; with a depth format, the depth and stencil buffer. Passes draw straight into it where
   they can. For any other use a texture stands in, and is copied back when the frame ends. */
FG_API fg_native fg_gl_native_framebuffer(uint32_t framebuffer, fg_gl_rows rows);

/* ---- In a callback. Asking for what the pass did not declare fails the frame, and gives 0 ---- */

/* The resource's object. That of a transient may differ from frame to frame. */
FG_API uint32_t fg_gl_texture(fg_context *context, fg_resource resource);
FG_API uint32_t fg_gl_buffer(fg_context *context, fg_resource resource);

/* The framebuffer of a render pass, to bind again after another. Leave its attachments alone. */
FG_API uint32_t fg_gl_framebuffer(fg_context *context);

/* Binds the pass's first use of the resource to a unit, by its usage: FG_SAMPLED to a texture unit,
   which becomes the active one; FG_STORAGE to an image unit or a shader storage binding; FG_UNIFORM
   to a uniform buffer binding. A shader sees just the declared mips, layers and aspect. */
FG_API void fg_gl_bind(fg_context *context, uint32_t unit, fg_resource resource);

/* The same for one of several uses: give what you declared. */
FG_API void fg_gl_bind_with(fg_context *context, uint32_t unit, const fg_use *use);

/* The texture that fg_gl_bind_with would give a sampler, to bind yourself. */
FG_API uint32_t fg_gl_view(fg_context *context, const fg_use *use);

/* For add-ons: fg_gl_bind_with for what fg_look_up found, in a callback of an OpenGL device. False
 * if it failed the frame. */
struct fg_binding;
FG_API bool fg_gl_bind_found(fg_context *context, uint32_t unit, const struct fg_binding *found);

#ifdef __cplusplus
}
#endif

#endif
