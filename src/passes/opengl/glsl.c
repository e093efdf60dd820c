/* From Vulkan's SPIR-V to OpenGL's GLSL, through SPIRV-Cross. */
#include "passes/opengl/program.h"

#include <stdio.h>

enum {
    HEADER_WORDS = 5,
    IMAGE_TYPE_WORDS = 9, /* of OpTypeImage, whose last two say "storage" and give the format */
    STORAGE_IMAGE = 2,
    LOCATIONS = 64,
    DECLARATION_SIZE = 128
};

typedef struct translation {
    fgi_gl_program *program;
    spvc_context context;
    spvc_compiler compiler;
    spvc_resources resources;
    fgi_gl_stage stage;
    uint64_t flat, linear; /* the fragment shader's inputs with these qualifiers, by location */
    fg_error *error;
} translation;

/* Vulkan's stages meet by binding and location, and OpenGL's by name too. So each stage's resources
   get names of their own, and the values that pass between stages are named by location. */
static const char *rename_id(const translation *t, SpvId id, char name[32])
{
    snprintf(name, 32, "fg_%c%u", "fvc"[t->stage], id);
    spvc_compiler_set_name(t->compiler, id, name);
    return name;
}

static size_t list(const translation *t, spvc_resource_type type,
                   const spvc_reflected_resource **items)
{
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(t->resources, type, items, &count);
    return count;
}

static void bind_to_units(const translation *t, spvc_resource_type type)
{
    const fgi_interface *layout = t->program->layout;
    const spvc_reflected_resource *items;
    char name[32];
    for (size_t i = list(t, type, &items); i-- > 0;) {
        unsigned binding =
            spvc_compiler_get_decoration(t->compiler, items[i].id, SpvDecorationBinding);
        for (const fgi_slot *slot = layout->slots; slot < layout->slots + layout->slot_count;
             slot++)
            if (slot->binding == binding)
                spvc_compiler_set_decoration(t->compiler, items[i].id, SpvDecorationBinding,
                                             slot->unit);
        rename_id(t, items[i].id, name);
        rename_id(t, items[i].base_type_id, name);
    }
}

static void match_interpolation(translation *t, const spvc_reflected_resource *varying,
                                SpvDecoration qualifier, uint64_t *locations, unsigned location)
{
    uint64_t bit = (uint64_t)1 << location % LOCATIONS;
    if (t->stage == FGI_GL_FRAGMENT)
        *locations |= spvc_compiler_has_decoration(t->compiler, varying->id, qualifier) ? bit : 0;
    else if (*locations & bit)
        spvc_compiler_set_decoration(t->compiler, varying->id, qualifier, 1);
    else
        spvc_compiler_unset_decoration(t->compiler, varying->id, qualifier);
}

static void match_varyings(translation *t)
{
    const spvc_reflected_resource *items;
    size_t count = list(t,
                        t->stage == FGI_GL_VERTEX ? SPVC_RESOURCE_TYPE_STAGE_OUTPUT
                                                  : SPVC_RESOURCE_TYPE_STAGE_INPUT,
                        &items);
    for (const spvc_reflected_resource *at = items; count--; at++) {
        unsigned location =
            spvc_compiler_get_decoration(t->compiler, at->id, SpvDecorationLocation);
        char name[48];
        snprintf(name, sizeof name, "fg_varying%u_%u", location,
                 spvc_compiler_get_decoration(t->compiler, at->id, SpvDecorationComponent));
        spvc_compiler_set_name(t->compiler, at->id, name);
        spvc_basetype base =
            spvc_type_get_basetype(spvc_compiler_get_type_handle(t->compiler, at->type_id));
        if (base == SPVC_BASETYPE_INT32 || base == SPVC_BASETYPE_UINT32)
            t->flat |= (uint64_t)1 << location % LOCATIONS;
        match_interpolation(t, at, SpvDecorationFlat, &t->flat, location);
        match_interpolation(t, at, SpvDecorationNoPerspective, &t->linear, location);
    }
}

/* SPIRV-Cross does not ask for the extension that lets a vertex shader choose a layer. */
static void allow_layers(const translation *t)
{
    spvc_compiler_update_active_builtins(t->compiler);
    if (spvc_compiler_has_active_builtin(t->compiler, SpvBuiltInLayer, SpvStorageClassOutput))
        spvc_compiler_require_extension(t->compiler, t->program->gl->es
                                                         ? "GL_NV_viewport_array2"
                                                         : "GL_ARB_shader_viewport_layer_array");
}

static fg_result adapt(translation *t)
{
    allow_layers(t);
    bind_to_units(t, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE);
    bind_to_units(t, SPVC_RESOURCE_TYPE_STORAGE_IMAGE);
    bind_to_units(t, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER);
    bind_to_units(t, SPVC_RESOURCE_TYPE_STORAGE_BUFFER);
    if (t->stage != FGI_GL_COMPUTE)
        match_varyings(t);
    const spvc_reflected_resource *block;
    if (!list(t, SPVC_RESOURCE_TYPE_PUSH_CONSTANT, &block))
        return FG_OK;
    char name[32];
    rename_id(t, block->base_type_id, name);
    return fgi_gl_list_uniforms(t->program, t->compiler, block->base_type_id,
                                rename_id(t, block->id, name), t->error);
}

static spvc_result set_options(const translation *t)
{
    const fgi_gl *gl = t->program->gl;
    const struct {
        spvc_compiler_option option;
        unsigned value;
    } wanted[] = {
        {SPVC_COMPILER_OPTION_GLSL_VERSION, fgi_gl_glsl_version(gl)},
        {SPVC_COMPILER_OPTION_GLSL_ES, gl->es},
        {SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_FLOAT_PRECISION_HIGHP, true},
        {SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_INT_PRECISION_HIGHP, true},
        {SPVC_COMPILER_OPTION_GLSL_SUPPORT_NONZERO_BASE_INSTANCE, false},
        {SPVC_COMPILER_OPTION_GLSL_FORCE_FLATTENED_IO_BLOCKS, true},
        {SPVC_COMPILER_OPTION_FIXUP_DEPTH_CONVENTION, !gl->ClipControl},
    };
    spvc_compiler_options options;
    spvc_result result = spvc_compiler_create_compiler_options(t->compiler, &options);
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted && !result; i++)
        result = spvc_compiler_options_set_uint(options, wanted[i].option, wanted[i].value);
    return result ? result : spvc_compiler_install_compiler_options(t->compiler, options);
}

/* Every image is declared as rgba32f, which SPIRV-Cross takes for any context. The word then gives
   way to a macro of the same length. */
static void hide_formats(uint32_t *words, size_t count)
{
    size_t length;
    for (size_t at = HEADER_WORDS; at + IMAGE_TYPE_WORDS <= count; at += FGI_MAX(length, 1)) {
        length = words[at] >> SpvWordCountShift;
        if ((words[at] & SpvOpCodeMask) == SpvOpTypeImage && words[at + 7] == STORAGE_IMAGE)
            words[at + 8] = SpvImageFormatRgba32f;
    }
}

/* ES lets an image be both loaded and stored only if it has one 32-bit channel. Any other is
   declared twice, on one unit: to store under its name, and to load under that name with a capital.
   `rest` is its declaration from the qualifiers on. */
static void split_image(char *rest, unsigned unit)
{
    char old[DECLARATION_SIZE], text[3 * DECLARATION_SIZE];
    size_t length = strcspn(rest, ";");
    snprintf(old, sizeof old, "%.*s", (int)length, rest);
    if (strstr(old, "readonly") || strstr(old, "writeonly"))
        return;
    char *promise = strstr(old, "restrict");
    if (promise)
        memset(promise, ' ', strlen("restrict"));
    const char *name = strrchr(old, ' ') + 1;

    snprintf(text, sizeof text, "imageLoad(%s,", name);
    for (char *load = rest; (load = strstr(load, text)) != NULL;)
        load[strlen("imageLoad(")] = 'F';
    size_t new_length = (size_t)snprintf(text, sizeof text,
                                         "writeonly %s;\nlayout(binding = %u, " FGI_GL_FORMAT_MACRO
                                         ") uniform readonly %.*sF%s",
                                         old, unit, unit, (int)(name - old), old, name + 1);
    memmove(rest + new_length, rest + length, strlen(rest + length) + 1);
    memcpy(rest, text, new_length);
}

static void declare_image(const fgi_gl *gl, const fgi_slot *slot, char *source)
{
    static const char hidden[] = "rgba32f", after[] = ") uniform ";
    char text[DECLARATION_SIZE];
    size_t length =
        (size_t)snprintf(text, sizeof text, "binding = %u, %s%s", slot->unit, hidden, after);
    char *found = strstr(source, text);
    if (!found)
        return;
    snprintf(text, sizeof text, FGI_GL_FORMAT_MACRO, slot->unit);
    memcpy(strstr(found, hidden), text, sizeof hidden - 1);
    if (gl->es && slot->format != FG_R32_FLOAT && slot->format != FG_R32_UINT &&
        slot->format != FG_R32_SINT)
        split_image(found + length, slot->unit);
}

static fg_result refuse(const translation *t)
{
    return fgi_make_error(t->error, FG_ERROR_UNSUPPORTED, "a shader has no form in OpenGL %s: %s",
                          t->program->gl->es ? "ES" : "core",
                          spvc_context_get_last_error_string(t->context));
}

static fg_result translate(translation *t, const uint32_t *words, size_t count)
{
    static const SpvExecutionModel models[FGI_GL_STAGE_COUNT] = {
        SpvExecutionModelFragment, SpvExecutionModelVertex, SpvExecutionModelGLCompute};
    spvc_parsed_ir parsed;
    spvc_set used;
    if (spvc_context_parse_spirv(t->context, words, count, &parsed) ||
        spvc_context_create_compiler(t->context, SPVC_BACKEND_GLSL, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &t->compiler) ||
        spvc_compiler_set_entry_point(t->compiler, "main", models[t->stage]) ||
        spvc_compiler_get_active_interface_variables(t->compiler, &used) ||
        spvc_compiler_create_shader_resources_for_active_variables(t->compiler, &t->resources,
                                                                   used) ||
        spvc_compiler_set_enabled_interface_variables(t->compiler, used) || set_options(t))
        return refuse(t);
    fg_result result = adapt(t);
    if (result != FG_OK)
        return result;
    const char *source;
    if (spvc_compiler_compile(t->compiler, &source))
        return refuse(t);

    source += strcspn(source, "\n");
    size_t size = strlen(source) + 1;
    const fgi_interface *layout = t->program->layout;
    char *kept = fg_allocate(t->program->allocator,
                             size + (size_t)layout->slot_count * 3 * DECLARATION_SIZE, 1);
    if (!kept)
        return fgi_make_error(t->error, FG_ERROR_HOST_MEMORY, "out of host memory");
    t->program->sources[t->stage] = memcpy(kept, source, size);
    for (uint32_t i = 0; i < layout->slot_count; i++)
        if (layout->slots[i].kind == FGI_IMAGE)
            declare_image(t->program->gl, &layout->slots[i], kept);
    return FG_OK;
}

static fg_result translate_copy(translation *t, fg_spirv shader)
{
    uint32_t *words = fg_allocate(t->program->allocator, shader.size, 1);
    if (!words)
        return fgi_make_error(t->error, FG_ERROR_HOST_MEMORY, "out of host memory");
    hide_formats(memcpy(words, shader.words, shader.size), shader.size / sizeof *words);
    fg_result result = translate(t, words, shader.size / sizeof *words);
    fg_free(t->program->allocator, words);
    return result;
}

fg_result fgi_gl_translate(fgi_gl_program *program, const fg_program_desc *desc, fg_error *error)
{
    const fg_spirv shaders[FGI_GL_STAGE_COUNT] = {desc->fragment, desc->vertex, desc->compute};
    translation t = {.program = program, .error = error};
    if (spvc_context_create(&t.context))
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    fg_result result = FG_OK;
    for (t.stage = 0; t.stage < FGI_GL_STAGE_COUNT && result == FG_OK; t.stage++)
        if (shaders[t.stage].words)
            result = translate_copy(&t, shaders[t.stage]);
    spvc_context_destroy(t.context);
    return result;
}
