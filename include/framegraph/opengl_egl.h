/* A headless OpenGL device, for tools and tests. It is framegraph::opengl_egl, which links EGL. */
#ifndef FRAMEGRAPH_OPENGL_EGL_H
#define FRAMEGRAPH_OPENGL_EGL_H

#include <framegraph/opengl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fg_gl_open_desc {
    bool es; /* OpenGL ES 3.1 or later, and not OpenGL 4.3 core or later */
    /* Turns on debug output, and fails if there is none. It is called with each error, and each use
       of undefined behaviour, during the OpenGL call that made it. */
    void (*validation)(const char *message, void *user);
    void *user;
    /* Not 0: the size of a default framebuffer, FG_RGBA8_UNORM with FG_DEPTH24_PLUS_STENCIL8. */
    uint32_t width, height;
    fg_gl_settings settings;
} fg_gl_open_desc;

/* Opens a context on a GPU, or else a software one, and makes it current on this thread.
   fg_destroy_device closes it. `desc` and `error` may be NULL. NULL on failure. */
FG_API fg_device *fg_gl_open(const fg_gl_open_desc *desc, fg_error *error);

/* Makes the context of a device from fg_gl_open current on this thread, if you use several. False
   for any other device, and while it is current on another thread. */
FG_API bool fg_gl_make_current(fg_device *device);

#ifdef __cplusplus
}
#endif

#endif
