#include "opengl/support.h"

#include <stdio.h>

gl_calls noted;
int live_framebuffers, live_textures;

const fg_resource_desc color_desc = {.format = FG_RGBA8_UNORM, .width = SIDE, .height = SIDE};
const fg_resource_desc depth_desc = {
    .format = FG_DEPTH24_PLUS_STENCIL8, .width = SIDE, .height = SIDE};

static fg_device *owner; /* of the context */

static void APIENTRY note_barrier(GLbitfield bits)
{
    noted.barriers[noted.barrier_count++ % MAX_NOTED] = bits;
    glMemoryBarrier(bits);
}

static void APIENTRY note_invalidation(GLenum target, GLsizei count, const GLenum *points)
{
    for (GLsizei i = 0; i < count; i++)
        noted.invalidated[noted.invalidated_count++ % MAX_NOTED] = points[i];
    glInvalidateFramebuffer(target, count, points);
}

static void note_label(GLsizei length, const GLchar *text)
{
    snprintf(noted.labels[noted.label_count++ % MAX_NOTED], sizeof *noted.labels, "%.*s", length,
             text);
}

static void APIENTRY note_group(GLenum source, GLuint id, GLsizei length, const GLchar *text)
{
    note_label(length, text);
    glPushDebugGroup(source, id, length, text);
}

static void APIENTRY note_name(GLenum kind, GLuint name, GLsizei length, const GLchar *text)
{
    note_label(length, text);
    glObjectLabel(kind, name, length, text);
}

static void APIENTRY note_blit(GLint x0, GLint y0, GLint x1, GLint y1, GLint to_x0, GLint to_y0,
                               GLint to_x1, GLint to_y1, GLbitfield mask, GLenum filter)
{
    noted.blits++;
    /* Mesa's blits ignore these, and NVIDIA's do not. */
    if (glIsEnabled(GL_RASTERIZER_DISCARD) || !integer(GL_COLOR_WRITEMASK) ||
        !integer(GL_DEPTH_WRITEMASK) || !integer(GL_STENCIL_WRITEMASK))
        gpu_report("a blit with a mask or rasterizer discard in the way", NULL);
    glBlitFramebuffer(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
}

static GLenum APIENTRY note_wait(GLsync fence, GLbitfield flags, GLuint64 timeout)
{
    noted.waits += timeout != 0;
    return glClientWaitSync(fence, flags, timeout);
}

static void APIENTRY note_finish(void)
{
    noted.waits++;
    glFinish();
}

static void APIENTRY note_new_framebuffers(GLsizei count, GLuint *names)
{
    noted.framebuffers_made += (unsigned)count;
    live_framebuffers += count;
    glGenFramebuffers(count, names);
}

static void APIENTRY note_deleted_framebuffers(GLsizei count, const GLuint *names)
{
    live_framebuffers -= *names ? count : 0;
    glDeleteFramebuffers(count, names);
}

static void APIENTRY note_new_textures(GLsizei count, GLuint *names)
{
    live_textures += count;
    glGenTextures(count, names);
}

static void APIENTRY note_deleted_textures(GLsizei count, const GLuint *names)
{
    live_textures -= count;
    glDeleteTextures(count, names);
}

static bool is_oldest(void)
{
    return getenv("FG_TEST_OLDEST") != NULL;
}

static const GLubyte *APIENTRY get_string(GLenum name)
{
    if (name != GL_VERSION || !is_oldest())
        return glGetString(name);
    return (const GLubyte *)(is_es() ? "OpenGL ES 3.1" : "4.3");
}

static const GLubyte *APIENTRY get_extension(GLenum name, GLuint index)
{
    return is_oldest() ? (const GLubyte *)"GL_KHR_debug" : glGetStringi(name, index);
}

fg_gl_function noting_loader(const char *name)
{
    static const struct {
        const char *name;
        fg_gl_function function;
    } noters[] = {{"glGetString", (fg_gl_function)get_string},
                  {"glGetStringi", (fg_gl_function)get_extension},
                  {"glMemoryBarrier", (fg_gl_function)note_barrier},
                  {"glInvalidateFramebuffer", (fg_gl_function)note_invalidation},
                  {"glPushDebugGroup", (fg_gl_function)note_group},
                  {"glPushDebugGroupKHR", (fg_gl_function)note_group},
                  {"glObjectLabel", (fg_gl_function)note_name},
                  {"glObjectLabelKHR", (fg_gl_function)note_name},
                  {"glBlitFramebuffer", (fg_gl_function)note_blit},
                  {"glClientWaitSync", (fg_gl_function)note_wait},
                  {"glFinish", (fg_gl_function)note_finish},
                  {"glGenFramebuffers", (fg_gl_function)note_new_framebuffers},
                  {"glDeleteFramebuffers", (fg_gl_function)note_deleted_framebuffers},
                  {"glGenTextures", (fg_gl_function)note_new_textures},
                  {"glDeleteTextures", (fg_gl_function)note_deleted_textures}};
    for (size_t i = 0; i < COUNT(noters); i++)
        if (strcmp(name, noters[i].name) == 0)
            return noters[i].function;
    return fg_gl_describe(owner)->get_proc_address(name);
}

bool is_es(void)
{
    const char *backend = getenv("FG_TEST_BACKEND");
    return backend && strcmp(backend, "opengl-es") == 0;
}

GLint integer(GLenum name)
{
    GLint values[4] = {0};
    glGetIntegerv(name, values);
    return values[0];
}

bool has_extension(const char *name)
{
    GLint count = integer(GL_NUM_EXTENSIONS);
    while (count--)
        if (strcmp((const char *)get_extension(GL_EXTENSIONS, (GLuint)count), name) == 0)
            return true;
    return false;
}

int gl_group_setup(void **state)
{
    (void)state;
    fg_error error;
    owner = fg_gl_open(
        &(fg_gl_open_desc){.es = is_es(), .validation = gpu_report, .width = SIDE, .height = SIDE},
        &error);
    print_message("%s\n", owner ? fg_device_name(owner) : error.message);
    return owner ? 0 : -1;
}

int gl_group_teardown(void **state)
{
    (void)state;
    fg_destroy_device(owner);
    return 0;
}

int gl_setup(void **state)
{
    noted = (gl_calls){0};
    live_framebuffers = live_textures = 0;
    if (!fg_gl_make_current(owner))
        return -1;
    *state = fg_create_graph(
        fg_gl_adopt(&(fg_gl_desc){.get_proc_address = noting_loader, .settings.labels = true},
                    NULL),
        NULL);
    return *state ? 0 : -1;
}

int gl_teardown(void **state)
{
    fg_device *device = fg_graph_device(*state);
    fg_destroy_graph(*state);
    fg_destroy_device(device);
    return gpu_take_messages() || live_framebuffers || live_textures ? -1 : 0;
}

fg_clear_value color_value(uint32_t texel)
{
    fg_clear_value value;
    for (int i = 0; i < 4; i++)
        value.color[i] = (float)(texel >> 8 * i & 255) / 255;
    return value;
}

void run_frame(fg_graph *graph)
{
    if (fg_submit(graph) || fg_finish(graph))
        fail_msg("%s", fg_last_error(graph)->message);
}

void expect_error(fg_graph *graph, fg_result result, fg_result code, const char *words)
{
    const char *message = fg_last_error(graph)->message;
    if (result != code || !strstr(message, words))
        fail_msg("expected error %d with \"%s\", but got %d: %s", code, words, result, message);
}

void do_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

static void attach(GLuint program, GLenum stage, const char *declarations, const char *source)
{
    const char *strings[] = {is_es() ? "#version 310 es\nprecision highp float;\n"
                                     : "#version 430\n",
                             declarations, source};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, COUNT(strings), strings, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

void draw_with(const char *fragment)
{
    GLuint program = glCreateProgram(), vertices;
    attach(program, GL_VERTEX_SHADER, "",
           "void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, "
           "0, 1); }");
    attach(program, GL_FRAGMENT_SHADER, "layout(location = 0) out vec4 color;\n", fragment);
    glLinkProgram(program);
    glUseProgram(program);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDeleteVertexArrays(1, &vertices);
    glUseProgram(0);
    glDeleteProgram(program);
}

static void draw_green(fg_context *context, void *user)
{
    (void)context;
    (void)user;
    draw_with("void main() { color = vec4(0, 1, 0, 1); }");
}

fg_pass add_green(fg_graph *graph, const fg_render_desc *desc)
{
    fg_pass pass = fg_add_pass(graph, "green", FG_RENDER);
    fg_renders(pass, desc);
    return fg_execute(pass, draw_green, NULL);
}

fg_pass add_clear(fg_graph *graph, fg_resource target, uint32_t texel)
{
    fg_pass pass = fg_add_pass(graph, "clear", FG_RENDER);
    fg_renders(pass, &(fg_render_desc){.colors = {{target, FG_CLEAR, color_value(texel)}}});
    return fg_execute(pass, do_nothing, NULL);
}

static void upload_bytes(fg_context *context, void *user)
{
    const transfer *upload = user;
    fg_upload(context, &upload->region, upload->bytes, upload->size);
}

void add_upload(fg_graph *graph, transfer *upload)
{
    fg_pass pass = fg_add_pass(graph, "upload", FG_TRANSFER);
    fg_writes(pass, upload->region.resource, FG_COPY);
    fg_execute(pass, upload_bytes, upload);
}

static void keep_bytes(const fg_readback *readback, void *user)
{
    const transfer *wanted = user;
    if (readback->result == FG_OK && readback->size == wanted->size)
        memcpy(wanted->bytes, readback->data, wanted->size);
}

static void read_bytes(fg_context *context, void *user)
{
    const transfer *readback = user;
    memset(readback->bytes, 0xcd, readback->size);
    fg_read_back(context, &readback->region, keep_bytes, user);
}

void add_readback(fg_graph *graph, transfer *readback)
{
    fg_pass pass = fg_add_pass(graph, "read back", FG_TRANSFER);
    fg_reads(pass, readback->region.resource, FG_COPY);
    fg_execute(pass, read_bytes, readback);
}

void assert_rows(const uint32_t texels[TEXELS], uint32_t first, uint32_t rest)
{
    for (int i = 0; i < TEXELS; i++)
        assert_int_equal(texels[i], i < 2 * SIDE ? first : rest);
}

void expect_rows(fg_graph *graph, fg_resource texture, uint32_t first, uint32_t rest)
{
    static uint32_t texels[TEXELS];
    static transfer readback;
    readback = (transfer){{texture}, texels, sizeof texels};
    add_readback(graph, &readback);
    run_frame(graph);
    assert_rows(texels, first, rest);
}
