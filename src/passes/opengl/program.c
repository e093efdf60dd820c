/* Linking a program's GLSL, once for each set of image formats that it meets. */
#include "passes/opengl/program.h"

#include <stdio.h>

enum {
    PRELUDE_SIZE = 128 + 48 * FG_MAX_BINDINGS
};

static int print_format(char *text, size_t size, fg_format format)
{
    static const char *const endings[] = {[FG_UNORM] = "",  [FG_SRGB] = "",   [FG_SNORM] = "_snorm",
                                          [FG_FLOAT] = "f", [FG_UINT] = "ui", [FG_SINT] = "i"};
    const fg_format_info *info = fg_describe_format(format);
    if (format == FG_RG11B10_FLOAT)
        return snprintf(text, size, "r11f_g11f_b10f\n");
    if (format == FG_RGB10A2_UNORM || format == FG_RGB10A2_UINT)
        return snprintf(text, size, "rgb10_a2%s\n", endings[info->number]);
    return snprintf(text, size, "%.*s%d%s\n", info->channels, "rgba",
                    8 * info->bytes / info->channels, endings[info->number]);
}

static void print_prelude(char *text, const fgi_gl *gl, const uint8_t *formats)
{
    const char *end = text + PRELUDE_SIZE;
    text += snprintf(
        text, PRELUDE_SIZE, "#version %u%s\n%s", fgi_gl_glsl_version(gl), gl->es ? " es" : "",
        gl->es && gl->image_formats ? "#extension GL_NV_image_formats : enable\n" : "");
    for (unsigned unit = 0; unit < FG_MAX_BINDINGS && formats[unit]; unit++) {
        text += snprintf(text, (size_t)(end - text), "#define " FGI_GL_FORMAT_MACRO " ", unit);
        text += print_format(text, (size_t)(end - text), formats[unit]);
    }
}

static bool link(const fgi_gl_program *program, const fgi_gl_variant *variant, char *log,
                 GLsizei log_size)
{
    static const GLenum stages[FGI_GL_STAGE_COUNT] = {GL_FRAGMENT_SHADER, GL_VERTEX_SHADER,
                                                      GL_COMPUTE_SHADER};
    char prelude[PRELUDE_SIZE];
    print_prelude(prelude, program->gl, variant->formats);
    for (fgi_gl_stage stage = 0; stage < FGI_GL_STAGE_COUNT; stage++) {
        const char *strings[] = {prelude, program->sources[stage]};
        if (!strings[1] && stage == FGI_GL_FRAGMENT && !program->layout->compute)
            strings[1] = "void main() {}\n"; /* ES links no vertex shader alone */
        if (strings[1] && !fgi_gl_attach_shader(program->gl, variant->name, stages[stage], strings,
                                                2, log, log_size))
            return false;
    }
    return fgi_gl_link(program->gl, variant->name, log, log_size);
}

static fg_result add_variant(fgi_gl_program *program, const uint8_t *formats, fg_error *error)
{
    const fgi_gl *gl = program->gl;
    if (!FGI_RESERVE(program->allocator, program->variants, program->variants.count + 1))
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    fgi_gl_variant *variant = &program->variants.items[program->variants.count];
    memcpy(variant->formats, formats, sizeof variant->formats);
    variant->name = gl->CreateProgram();
    char log[1024] = "";
    if (!link(program, variant, log, sizeof log)) {
        gl->DeleteProgram(variant->name);
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED, "this OpenGL%s context refuses it: %s",
                              gl->es ? " ES" : "", log);
    }
    for (uint32_t i = 0; i < program->uniforms.count; i++)
        variant->locations[i] =
            gl->GetUniformLocation(variant->name, program->uniforms.items[i].name);
    program->variants.count++;
    return FG_OK;
}

static void make_vertex_array(fgi_gl_program *program)
{
    const fgi_gl *gl = program->gl;
    const fgi_interface *layout = program->layout;
    GLuint earlier = (GLuint)fgi_gl_integer(gl, GL_VERTEX_ARRAY_BINDING);
    gl->GenVertexArrays(1, &program->vertex_array);
    gl->BindVertexArray(program->vertex_array);
    gl->VertexBindingDivisor(0, layout->per_instance);
    for (uint32_t i = 0; i < layout->attribute_count; i++) {
        const fgi_attribute *input = &layout->attributes[i];
        GLint components = (GLint)input->components;
        if (input->number == FG_FLOAT)
            gl->VertexAttribFormat(input->location, components, GL_FLOAT, GL_FALSE, input->offset);
        else
            gl->VertexAttribIFormat(input->location, components,
                                    input->number == FG_UINT ? GL_UNSIGNED_INT : GL_INT,
                                    input->offset);
        gl->VertexAttribBinding(input->location, 0);
        gl->EnableVertexAttribArray(input->location);
    }
    gl->BindVertexArray(earlier);
}

/* An image with no format is tried with one that every context has, so that errors come now. */
fg_result fgi_gl_build_program(fgi_gl_program *program, const fg_program_desc *desc,
                               fg_error *error)
{
    static const uint8_t trials[] = {
        [FG_FLOAT] = FG_R32_FLOAT, [FG_UINT] = FG_R32_UINT, [FG_SINT] = FG_R32_SINT};
    const fgi_interface *layout = program->layout;
    uint8_t formats[FG_MAX_BINDINGS] = {0};
    for (const fgi_slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++)
        if (slot->kind == FGI_IMAGE)
            formats[slot->unit] = slot->format ? (uint8_t)slot->format : trials[slot->number];
    if (!layout->compute)
        make_vertex_array(program);
    fg_result result = fgi_gl_translate(program, desc, error);
    return result == FG_OK ? add_variant(program, formats, error) : result;
}

void fgi_gl_free_program(fgi_gl_program *program)
{
    for (uint32_t i = 0; i < program->variants.count; i++)
        program->gl->DeleteProgram(program->variants.items[i].name);
    program->gl->DeleteVertexArrays(1, &program->vertex_array);
    for (fgi_gl_stage stage = 0; stage < FGI_GL_STAGE_COUNT; stage++)
        fg_free(program->allocator, program->sources[stage]);
    fg_free(program->allocator, program->uniforms.items);
    fg_free(program->allocator, program->variants.items);
    fg_free(program->allocator, program);
}

fg_result fgi_gl_use_program(fgi_gl_program *program, const fgi_call *call, fg_error *error)
{
    const fgi_interface *layout = program->layout;
    uint8_t formats[FG_MAX_BINDINGS] = {0};
    for (uint32_t i = 0; i < layout->slot_count; i++)
        if (layout->slots[i].kind == FGI_IMAGE)
            formats[layout->slots[i].unit] = call->slots[i].found.shape->format;
    uint32_t at = 0;
    while (at < program->variants.count &&
           memcmp(program->variants.items[at].formats, formats, sizeof formats) != 0)
        at++;
    fg_result result = at < program->variants.count ? FG_OK : add_variant(program, formats, error);
    if (result != FG_OK)
        return result;
    program->gl->UseProgram(program->variants.items[at].name);
    fgi_gl_set_uniforms(program, &program->variants.items[at], call->constants);
    return FG_OK;
}
