/* A headless context through EGL. This is a library of its own, on the back end's public API. */
#include "base/error.h"

#include <framegraph/opengl_egl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <string.h>

enum {
    MAX_DEVICES = 32
};

typedef struct headless {
    fg_gl_open_desc desc;
    EGLDisplay display;
    EGLContext context;
    EGLSurface surface;
} headless;

static bool make_current(const headless *self)
{
    return eglBindAPI(self->desc.es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) &&
           eglMakeCurrent(self->display, self->surface, self->surface, self->context);
}

/* A display is shared by the whole process, so it stays initialised. */
static void close_context(headless *self)
{
    if (self->context && eglGetCurrentContext() == self->context)
        eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (self->surface)
        eglDestroySurface(self->display, self->surface);
    if (self->context)
        eglDestroyContext(self->display, self->context);
    self->surface = EGL_NO_SURFACE;
    self->context = EGL_NO_CONTEXT;
}

static void release(void *user)
{
    headless *self = user;
    fg_allocator allocator = self->desc.settings.allocator;
    close_context(self);
    fg_free(&allocator, self);
}

static bool open_context(headless *self, EGLDeviceEXT device)
{
    const fg_gl_open_desc *desc = &self->desc;
    // clang-format off
    const EGLint of_config[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, desc->es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8,
        EGL_NONE};
    const EGLint of_context[] = {
        EGL_CONTEXT_MAJOR_VERSION, desc->es ? 3 : 4,
        EGL_CONTEXT_MINOR_VERSION, desc->es ? 1 : 3,
        EGL_CONTEXT_OPENGL_DEBUG, desc->validation != NULL,
        EGL_NONE};
    const EGLint of_surface[] = {
        EGL_WIDTH, (EGLint)desc->width, EGL_HEIGHT, (EGLint)desc->height, EGL_NONE};
    // clang-format on
    EGLConfig config;
    EGLint count = 0;
    self->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(self->display, NULL, NULL) ||
        !eglBindAPI(desc->es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
        !eglChooseConfig(self->display, of_config, &config, 1, &count) || !count)
        return false;
    self->context = eglCreateContext(self->display, config, EGL_NO_CONTEXT, of_context);
    if (self->context && desc->width)
        self->surface = eglCreatePbufferSurface(self->display, config, of_surface);
    if (self->context && (self->surface || !desc->width) && make_current(self))
        return true;
    close_context(self);
    return false;
}

static bool open_best_context(headless *self)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!list || !describe || !list(MAX_DEVICES, devices, &count))
        return false;
    for (int software = 0; software <= 1; software++) {
        for (EGLint i = 0; i < count; i++) {
            const char *extensions = describe(devices[i], EGL_EXTENSIONS);
            if ((extensions && strstr(extensions, "EGL_MESA_device_software")) == software &&
                open_context(self, devices[i]))
                return true;
        }
    }
    return false;
}

static void APIENTRY hear(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *message, const void *user)
{
    const headless *self = user;
    (void)id, (void)severity, (void)length;
    /* A shader that does not compile comes back as an error of the call that gave it. */
    if ((type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) &&
        source != GL_DEBUG_SOURCE_SHADER_COMPILER)
        self->desc.validation(message, self->desc.user);
}

static bool start_validation(headless *self)
{
    PFNGLDEBUGMESSAGECALLBACKPROC listen = (PFNGLDEBUGMESSAGECALLBACKPROC)eglGetProcAddress(
        self->desc.es ? "glDebugMessageCallbackKHR" : "glDebugMessageCallback");
    PFNGLENABLEPROC enable = (PFNGLENABLEPROC)eglGetProcAddress("glEnable");
    PFNGLGETERRORPROC get_error = (PFNGLGETERRORPROC)eglGetProcAddress("glGetError");
    if (!listen || !enable || !get_error)
        return false;
    enable(GL_DEBUG_OUTPUT);
    enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    if (get_error() != GL_NO_ERROR)
        return false;
    listen(hear, self);
    return true;
}

static fg_device *refuse(fg_error *error, fg_result code, const char *message)
{
    fgi_make_error(error, code, "%s", message);
    return NULL;
}

static fg_device *open_device(headless *self, fg_error *error)
{
    if (!self->desc.width != !self->desc.height || self->desc.width > FG_MAX_EXTENT ||
        self->desc.height > FG_MAX_EXTENT)
        return refuse(error, FG_ERROR_ARGUMENT,
                      "give both a width and a height, of at most FG_MAX_EXTENT, or neither");
    if (!open_best_context(self))
        return refuse(error, FG_ERROR_UNSUPPORTED,
                      self->desc.es ? "no EGL device offers OpenGL ES 3.1; install a driver or Mesa"
                                    : "no EGL device offers OpenGL 4.3; install a driver or Mesa");
    if (self->desc.validation && !start_validation(self))
        return refuse(error, FG_ERROR_UNSUPPORTED,
                      "the context has no debug output to validate by");
    return fg_gl_adopt(&(fg_gl_desc){eglGetProcAddress, self->desc.settings, release, self}, error);
}

fg_device *fg_gl_open(const fg_gl_open_desc *desc, fg_error *error)
{
    static const fg_gl_open_desc defaults;
    desc = desc ? desc : &defaults;
    headless *self = fg_allocate(&desc->settings.allocator, 1, sizeof *self);
    if (!self)
        return refuse(error, FG_ERROR_HOST_MEMORY, "host memory ran out");
    self->desc = *desc;
    fg_device *device = open_device(self, error);
    if (!device)
        release(self);
    return device;
}

bool fg_gl_make_current(fg_device *device)
{
    const fg_gl_desc *desc = fg_gl_describe(device);
    return desc && desc->release == release && make_current(desc->user);
}
