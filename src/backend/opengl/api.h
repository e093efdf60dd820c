/* An adopted context: its functions, and what it can do. The program driver shares this. */
#ifndef FGI_GL_API_H
#define FGI_GL_API_H

#include "backend/opengl/functions.h"
#include "base/memory.h"

#include <framegraph/opengl.h>

#include <GL/glcorearb.h> /* ES has a subset of it, with the same values */

#undef MemoryBarrier /* a macro of windows.h, which glcorearb.h brings in */

#define FGI_GL_API_NAME "opengl"

/* What a context can do with a format. */
enum {
    FGI_GL_EXISTS = 1 << 0,
    FGI_GL_RENDERS = 1 << 1,
    FGI_GL_FILTERS = 1 << 2,
    FGI_GL_STORES = 1 << 3,
    FGI_GL_BLENDS = 1 << 4
};

typedef struct fgi_gl_limits {
    GLint extent, cube_extent, extent_3d, layers, colors;
    GLint image_samples, vertex_images, vertex_buffers;
    GLint label_length, label_depth;
    GLint64 uniform_size, storage_size;
} fgi_gl_limits;

/* Constant once it is loaded. It is the first member of the device's `self`. */
typedef struct fgi_gl {
#define FGI_GL_MEMBER(type, name) type name;
#define FGI_GL_OPTIONAL_MEMBER(type, name, desktop, es, extensions) type name;
    FGI_GL_FUNCTIONS(FGI_GL_MEMBER)
    FGI_GL_OPTIONAL_FUNCTIONS(FGI_GL_OPTIONAL_MEMBER)
    int version; /* 43 for 4.3 */
    bool es;
    bool cube_arrays;
    bool srgb_switch;   /* GL_FRAMEBUFFER_SRGB can be turned off */
    bool image_formats; /* storage images have all of desktop OpenGL's formats */
    bool reports_resets;
    uint8_t formats[FG_FORMAT_COUNT];
    fgi_gl_limits limits;
} fgi_gl;

/* Fills in `gl`, which comes zeroed, from the current context. */
fg_result fgi_gl_load(fgi_gl *gl, const fg_gl_desc *desc, fg_error *error);

static inline GLint fgi_gl_integer(const fgi_gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

static inline void fgi_gl_switch(const fgi_gl *gl, GLenum capability, bool on)
{
    (on ? gl->Enable : gl->Disable)(capability);
}

static inline void fgi_gl_copy_bytes(const fgi_gl *gl, GLuint target, uint64_t to, GLuint source,
                                     uint64_t from, uint64_t size)
{
    gl->BindBuffer(GL_COPY_READ_BUFFER, source);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, target);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from, (GLintptr)to,
                          (GLsizeiptr)size);
}

/* Compiles the joined strings and attaches the shader. On failure the compiler's words are in
   `log`. */
static inline bool fgi_gl_attach_shader(const fgi_gl *gl, GLuint program, GLenum stage,
                                        const char *const *strings, GLsizei count, char *log,
                                        GLsizei log_size)
{
    GLuint shader = gl->CreateShader(stage);
    GLint compiled = GL_FALSE;
    gl->ShaderSource(shader, count, strings, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        gl->AttachShader(program, shader);
    else
        gl->GetShaderInfoLog(shader, log_size, NULL, log);
    gl->DeleteShader(shader);
    return compiled;
}

static inline bool fgi_gl_link(const fgi_gl *gl, GLuint program, char *log, GLsizei log_size)
{
    GLint linked = GL_FALSE;
    gl->LinkProgram(program);
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        gl->GetProgramInfoLog(program, log_size, NULL, log);
    return linked;
}

#endif
