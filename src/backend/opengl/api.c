/* Loads a context's functions, and finds out what it can do. */
#include "backend/opengl/backend.h"

#include <stdio.h>
#include <stdlib.h>

/* The first versions of OpenGL and of ES that have a thing, with 0 for never, and the extensions
   that bring it earlier, with spaces between. */
typedef struct origin {
    int desktop, es;
    const char *extensions;
} origin;

typedef struct entry {
    size_t offset;
    const char *name;
    origin origin;
} entry;

#define REQUIRED_ENTRY(type, name) {offsetof(fgi_gl, name), "gl" #name, {0}},
#define OPTIONAL_ENTRY(type, name, desktop, es, extensions)                                        \
    {offsetof(fgi_gl, name), "gl" #name, {desktop, es, extensions}},

static const entry required[] = {FGI_GL_FUNCTIONS(REQUIRED_ENTRY)};
static const entry optional[] = {FGI_GL_OPTIONAL_FUNCTIONS(OPTIONAL_ENTRY)};

static bool has_extension(const fgi_gl *gl, const char *name, size_t length)
{
    for (GLint i = fgi_gl_integer(gl, GL_NUM_EXTENSIONS) - 1; i >= 0; i--) {
        const char *listed = (const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i) + strlen("GL_");
        if (strncmp(listed, name, length) == 0 && listed[length] == '\0')
            return true;
    }
    return false;
}

/* NULL if the context lacks the thing. Else text whose first three letters, if it has any, end the
   names of the thing's functions. */
static const char *vendor_of(const fgi_gl *gl, origin from)
{
    int since = gl->es ? from.es : from.desktop;
    if (since && gl->version >= since)
        return "";
    for (const char *name = from.extensions; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        if (has_extension(gl, name, length))
            return strncmp(name, "ARB", 3) == 0 ? "" : name;
        name += length;
    }
    return NULL;
}

static bool has(const fgi_gl *gl, int desktop, int es, const char *extensions)
{
    return vendor_of(gl, (origin){desktop, es, extensions}) != NULL;
}

static bool load(fgi_gl *gl, const fg_gl_desc *desc, const entry *wanted, const char *vendor)
{
    char name[64];
    snprintf(name, sizeof name, "%s%.3s", wanted->name, vendor);
    fg_gl_function function = desc->get_proc_address(name);
    memcpy((char *)gl + wanted->offset, &function, sizeof function);
    return function != NULL;
}

static fg_result read_version(fgi_gl *gl, const fg_gl_desc *desc, fg_error *error)
{
    gl->GetString = (PFNGLGETSTRINGPROC)desc->get_proc_address("glGetString");
    const char *text = gl->GetString ? (const char *)gl->GetString(GL_VERSION) : NULL;
    if (!text)
        return fgi_make_error(error, FG_ERROR_CALL_ORDER,
                              "no OpenGL context is current on this thread, or get_proc_address "
                              "does not find glGetString; make a context current first");
    char *dot;
    long major = strtol(text + strcspn(text, "0123456789"), &dot, 10);
    gl->version = (int)(major * 10 + (*dot == '.' ? strtol(dot + 1, NULL, 10) : 0));
    gl->es = strstr(text, "OpenGL ES") == text;
    if (!has(gl, 43, 31, ""))
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                              "the context is \"%s\"; ask for OpenGL 4.3 or OpenGL ES 3.1", text);
    return FG_OK;
}

static void read_limits(fgi_gl *gl)
{
    fgi_gl_limits *limits = &gl->limits;
    limits->extent = fgi_gl_integer(gl, GL_MAX_TEXTURE_SIZE);
    limits->cube_extent = fgi_gl_integer(gl, GL_MAX_CUBE_MAP_TEXTURE_SIZE);
    limits->extent_3d = fgi_gl_integer(gl, GL_MAX_3D_TEXTURE_SIZE);
    limits->layers = fgi_gl_integer(gl, GL_MAX_ARRAY_TEXTURE_LAYERS);
    limits->colors = fgi_gl_integer(gl, GL_MAX_DRAW_BUFFERS);
    limits->image_samples = gl->es ? 0 : fgi_gl_integer(gl, GL_MAX_IMAGE_SAMPLES);
    limits->vertex_images = fgi_gl_integer(gl, GL_MAX_VERTEX_IMAGE_UNIFORMS);
    limits->vertex_buffers = fgi_gl_integer(gl, GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS);
    gl->GetInteger64v(GL_MAX_UNIFORM_BLOCK_SIZE, &limits->uniform_size);
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limits->storage_size);
    if (gl->ObjectLabel) {
        limits->label_length = fgi_gl_integer(gl, GL_MAX_LABEL_LENGTH) - 1;
        limits->label_length =
            FGI_MIN(limits->label_length, fgi_gl_integer(gl, GL_MAX_DEBUG_MESSAGE_LENGTH) - 1);
        limits->label_depth = fgi_gl_integer(gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH) / 2;
    }
}

static uint32_t channel_bytes(const fg_format_info *info)
{
    return info->bytes / info->channels;
}

static bool exists(const fgi_gl *gl, fg_format format, const fg_format_info *info)
{
    if (format == FG_STENCIL8)
        return has(gl, 44, 32, "ARB_texture_stencil8 OES_texture_stencil8");
    bool normalized = info->number == FG_UNORM || info->number == FG_SNORM;
    if (info->aspects == FG_COLOR_ASPECT && normalized && channel_bytes(info) == 2)
        return has(gl, 43, 0, "EXT_texture_norm16");
    return true;
}

static bool renders(const fgi_gl *gl, fg_format format, const fg_format_info *info)
{
    if (info->aspects != FG_COLOR_ASPECT)
        return true;
    if (format == FG_RGB9E5_FLOAT)
        return false;
    if (info->number == FG_SNORM && !gl->es) {
        GLint support = GL_NONE;
        gl->GetInternalformativ(GL_TEXTURE_2D, fg_gl_format(format), GL_FRAMEBUFFER_RENDERABLE, 1,
                                &support);
        return support != GL_NONE;
    }
    if (info->number == FG_SNORM)
        return has(gl, 0, 0, "EXT_render_snorm");
    return info->number != FG_FLOAT || has(gl, 43, 32, "EXT_color_buffer_float") ||
           (channel_bytes(info) == 2 && has(gl, 0, 0, "EXT_color_buffer_half_float"));
}

static bool filters(const fgi_gl *gl, const fg_format_info *info)
{
    if (info->aspects != FG_COLOR_ASPECT || info->number == FG_UINT || info->number == FG_SINT)
        return false;
    return channel_bytes(info) != 4 || has(gl, 43, 0, "OES_texture_float_linear");
}

static bool blends(const fgi_gl *gl, const fg_format_info *info)
{
    return channel_bytes(info) != 4 || has(gl, 43, 0, "EXT_float_blend");
}

static bool stores(const fgi_gl *gl, fg_format format, const fg_format_info *info)
{
    if (info->aspects != FG_COLOR_ASPECT || info->number == FG_SRGB || format == FG_RGB9E5_FLOAT)
        return false;
    if (gl->image_formats)
        return true;
    if (info->channels == 1)
        return info->bytes == 4;
    return info->channels == 4 && format != FG_RGB10A2_UNORM && format != FG_RGB10A2_UINT &&
           format != FG_RGBA16_UNORM && format != FG_RGBA16_SNORM;
}

static void read_formats(fgi_gl *gl)
{
    for (fg_format format = FG_NO_FORMAT + 1; format < FG_FORMAT_COUNT; format++) {
        const fg_format_info *info = fg_describe_format(format);
        if (exists(gl, format, info))
            gl->formats[format] = FGI_GL_EXISTS | (renders(gl, format, info) ? FGI_GL_RENDERS : 0) |
                                  (filters(gl, info) ? FGI_GL_FILTERS : 0) |
                                  (blends(gl, info) ? FGI_GL_BLENDS : 0) |
                                  (stores(gl, format, info) ? FGI_GL_STORES : 0);
    }
}

fg_result fgi_gl_load(fgi_gl *gl, const fg_gl_desc *desc, fg_error *error)
{
    fg_result result = read_version(gl, desc, error);
    if (result != FG_OK)
        return result;
    for (size_t i = 0; i < sizeof required / sizeof *required; i++)
        if (!load(gl, desc, &required[i], ""))
            return fgi_make_error(
                error, FG_ERROR_UNSUPPORTED,
                "get_proc_address does not find %s; give a loader that finds core functions too",
                required[i].name);

    /* Loaders may return an address for any name, so only the context can say what it has. */
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++) {
        const char *vendor = vendor_of(gl, optional[i].origin);
        if (vendor)
            load(gl, desc, &optional[i], vendor);
    }
    gl->cube_arrays = has(gl, 43, 32, "OES_texture_cube_map_array EXT_texture_cube_map_array");
    gl->srgb_switch = has(gl, 43, 0, "EXT_sRGB_write_control");
    gl->image_formats = has(gl, 43, 0, "NV_image_formats");
    gl->reports_resets =
        gl->GetGraphicsResetStatus &&
        fgi_gl_integer(gl, GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
    read_limits(gl);
    read_formats(gl);
    return FG_OK;
}
