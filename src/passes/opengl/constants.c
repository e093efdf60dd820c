/* Push constants as plain uniforms, which take any layout and need no buffer. */
#include "passes/opengl/program.h"

#include <stdio.h>

typedef struct walk {
    fgi_gl_program *program;
    spvc_compiler compiler;
    fg_error *error;
} walk;

static fg_result add_members(const walk *w, spvc_type_id id, const fgi_gl_uniform *parent);

static bool extend_name(fgi_gl_uniform *uniform, char open, unsigned index)
{
    size_t length = strlen(uniform->name), room = sizeof uniform->name - length;
    return snprintf(uniform->name + length, room, open == '[' ? "[%u]" : ".m%u", index) < (int)room;
}

static fg_result refuse(const walk *w)
{
    return fgi_make_error(w->error, FG_ERROR_UNSUPPORTED,
                          "on OpenGL, push constants are 32-bit numbers, in arrays of one "
                          "dimension and a fixed length, nested a few levels at most");
}

static fg_result add_value(const walk *w, spvc_type type, fgi_gl_uniform uniform)
{
    fgi_gl_program *program = w->program;
    spvc_basetype base = spvc_type_get_basetype(type);
    if (base == SPVC_BASETYPE_STRUCT)
        return add_members(w, spvc_type_get_base_type_id(type), &uniform);
    if (spvc_type_get_bit_width(type) != 32 || program->uniforms.count == FGI_GL_MAX_UNIFORMS)
        return refuse(w);
    if (!FGI_RESERVE(program->allocator, program->uniforms, program->uniforms.count + 1))
        return fgi_make_error(w->error, FG_ERROR_HOST_MEMORY, "out of host memory");
    uniform.number = base == SPVC_BASETYPE_UINT32  ? FG_UINT
                     : base == SPVC_BASETYPE_INT32 ? FG_SINT
                                                   : FG_FLOAT;
    uniform.columns = spvc_type_get_columns(type);
    uniform.rows = spvc_type_get_vector_size(type);
    program->uniforms.items[program->uniforms.count++] = uniform;
    return FG_OK;
}

static fg_result add_member(const walk *w, spvc_type_id id, unsigned index, fgi_gl_uniform uniform)
{
    spvc_compiler compiler = w->compiler;
    spvc_type parent = spvc_compiler_get_type_handle(compiler, id);
    spvc_type type =
        spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(parent, index));
    unsigned dimensions = spvc_type_get_num_array_dimensions(type);
    if (!extend_name(&uniform, '.', index) || dimensions > 1 ||
        (dimensions && !spvc_type_array_dimension_is_literal(type, 0)))
        return refuse(w);
    spvc_compiler_set_member_name(compiler, id, index, strrchr(uniform.name, '.') + 1);

    unsigned stride = 0;
    if (spvc_type_get_columns(type) > 1)
        spvc_compiler_type_struct_member_matrix_stride(compiler, parent, index, &stride);
    bool row_major =
        spvc_compiler_has_member_decoration(compiler, id, index, SpvDecorationRowMajor);
    uniform.offset += spvc_compiler_get_member_decoration(compiler, id, index, SpvDecorationOffset);
    uniform.column_stride = row_major ? 4 : stride;
    uniform.row_stride = row_major ? stride : 4;
    if (!dimensions)
        return add_value(w, type, uniform);

    fg_result result = FG_OK;
    spvc_compiler_type_struct_member_array_stride(compiler, parent, index, &stride);
    for (unsigned i = 0; i < spvc_type_get_array_dimension(type, 0) && result == FG_OK; i++) {
        fgi_gl_uniform element = uniform;
        element.offset += i * stride;
        result = extend_name(&element, '[', i) ? add_value(w, type, element) : refuse(w);
    }
    return result;
}

static fg_result add_members(const walk *w, spvc_type_id id, const fgi_gl_uniform *parent)
{
    unsigned count = spvc_type_get_num_member_types(spvc_compiler_get_type_handle(w->compiler, id));
    fg_result result = FG_OK;
    for (unsigned i = 0; i < count && result == FG_OK; i++)
        result = add_member(w, id, i, *parent);
    return result;
}

fg_result fgi_gl_list_uniforms(fgi_gl_program *program, spvc_compiler compiler, spvc_type_id block,
                               const char *name, fg_error *error)
{
    fgi_gl_uniform root = {0};
    snprintf(root.name, sizeof root.name, "%s", name);
    return add_members(&(walk){program, compiler, error}, block, &root);
}

static void set_uniform(const fgi_gl *gl, GLint location, const fgi_gl_uniform *uniform,
                        const char *bytes)
{
    union {
        GLfloat floats[16];
        GLint ints[16];
        GLuint uints[16];
    } value;
    GLuint *next = value.uints;
    for (size_t column = 0; column < uniform->columns; column++)
        for (size_t row = 0; row < uniform->rows; row++)
            memcpy(next++, bytes + column * uniform->column_stride + row * uniform->row_stride, 4);

    uint32_t size = (uniform->rows - 1) % 4;
    if (uniform->columns > 1) {
        const PFNGLUNIFORMMATRIX2FVPROC set[3][3] = {
            {gl->UniformMatrix2fv, gl->UniformMatrix2x3fv, gl->UniformMatrix2x4fv},
            {gl->UniformMatrix3x2fv, gl->UniformMatrix3fv, gl->UniformMatrix3x4fv},
            {gl->UniformMatrix4x2fv, gl->UniformMatrix4x3fv, gl->UniformMatrix4fv}};
        set[(uniform->columns - 2) % 3][(size + 2) % 3](location, 1, GL_FALSE, value.floats);
    } else if (uniform->number == FG_UINT) {
        const PFNGLUNIFORM1UIVPROC set[] = {gl->Uniform1uiv, gl->Uniform2uiv, gl->Uniform3uiv,
                                            gl->Uniform4uiv};
        set[size](location, 1, value.uints);
    } else if (uniform->number == FG_SINT) {
        const PFNGLUNIFORM1IVPROC set[] = {gl->Uniform1iv, gl->Uniform2iv, gl->Uniform3iv,
                                           gl->Uniform4iv};
        set[size](location, 1, value.ints);
    } else {
        const PFNGLUNIFORM1FVPROC set[] = {gl->Uniform1fv, gl->Uniform2fv, gl->Uniform3fv,
                                           gl->Uniform4fv};
        set[size](location, 1, value.floats);
    }
}

void fgi_gl_set_uniforms(const fgi_gl_program *program, const fgi_gl_variant *variant,
                         const void *constants)
{
    for (uint32_t i = 0; i < program->uniforms.count; i++) {
        const fgi_gl_uniform *uniform = &program->uniforms.items[i];
        if (variant->locations[i] >= 0)
            set_uniform(program->gl, variant->locations[i], uniform,
                        (const char *)constants + uniform->offset);
    }
}
