/* A program on OpenGL: its shaders as GLSL, and the program objects that are linked from them. */
#ifndef FGI_GL_PROGRAM_H
#define FGI_GL_PROGRAM_H

#include "backend/opengl/api.h"
#include "passes/driver.h"

#include <spirv_cross_c.h>

enum {
    FGI_GL_MAX_UNIFORMS = 2 * FG_MAX_CONSTANTS / 4 /* each of two stages has its own */
};

/* In the GLSL, this macro with the unit's number is the format of an image. */
#define FGI_GL_FORMAT_MACRO "FG_IM%02u"

typedef enum fgi_gl_stage {
    FGI_GL_FRAGMENT, /* first, as it decides how the vertex shader's outputs are interpolated */
    FGI_GL_VERTEX,
    FGI_GL_COMPUTE,
    FGI_GL_STAGE_COUNT
} fgi_gl_stage;

/* One scalar, vector or matrix among the push constants. */
typedef struct fgi_gl_uniform {
    char name[96];
    fg_number_kind number;
    uint32_t offset;
    uint32_t columns, rows, column_stride, row_stride;
} fgi_gl_uniform;

/* GLSL has to name the format of each image, so a shader that does not is linked for each. */
typedef struct fgi_gl_variant {
    GLuint name;
    uint8_t formats[FG_MAX_BINDINGS]; /* by image unit */
    GLint locations[FGI_GL_MAX_UNIFORMS];
} fgi_gl_variant;

typedef struct fgi_gl_program {
    const fgi_gl *gl;
    const fg_allocator *allocator;
    const fgi_interface *layout;
    char *sources[FGI_GL_STAGE_COUNT]; /* without their #version */
    FGI_ARRAY(fgi_gl_uniform) uniforms;
    FGI_ARRAY(fgi_gl_variant) variants;
    GLuint vertex_array;
} fgi_gl_program;

static inline unsigned fgi_gl_glsl_version(const fgi_gl *gl)
{
    return (unsigned)FGI_MIN(gl->version, 45) * 10;
}

/* ---- glsl.c ---- */

/* Fills in the sources and the uniforms. */
fg_result fgi_gl_translate(fgi_gl_program *program, const fg_program_desc *desc, fg_error *error);

/* ---- constants.c ---- */

/* Lists the members of a push-constant block, as GLSL names them when it is called `name`. */
fg_result fgi_gl_list_uniforms(fgi_gl_program *program, spvc_compiler compiler, spvc_type_id block,
                               const char *name, fg_error *error);
void fgi_gl_set_uniforms(const fgi_gl_program *program, const fgi_gl_variant *variant,
                         const void *constants);

/* ---- program.c ---- */

/* `program` comes with its first three members set. */
fg_result fgi_gl_build_program(fgi_gl_program *program, const fg_program_desc *desc,
                               fg_error *error);
void fgi_gl_free_program(fgi_gl_program *program);

/* Makes the variant for the call's images current, with the call's constants. */
fg_result fgi_gl_use_program(fgi_gl_program *program, const fgi_call *call, fg_error *error);

#endif
