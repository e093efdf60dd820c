/* Contexts that cannot be adopted, frames that one cannot run, wrong look-ups, and failures. */
#include "opengl/support.h"

#include <framegraph/null.h>

static const char *pretended_version;

static const GLubyte *APIENTRY pretend(GLenum name)
{
    return name == GL_VERSION ? (const GLubyte *)pretended_version : glGetString(name);
}

static fg_gl_function pretending_loader(const char *name)
{
    if (strcmp(name, "glGetString") == 0)
        return (fg_gl_function)pretend;
    return strcmp(name, "glFenceSync") == 0 ? NULL : noting_loader(name);
}

static void expect_no_device(const fg_gl_desc *desc, fg_result code, const char *words)
{
    fg_error error;
    assert_null(fg_gl_adopt(desc, NULL));
    assert_null(fg_gl_adopt(desc, &error));
    if (error.code != code || !strstr(error.message, words))
        fail_msg("%s", error.message);
}

static void an_unfit_context_or_loader_is_refused(void **state)
{
    (void)state;
    fg_gl_desc desc = {.get_proc_address = pretending_loader};
    expect_no_device(NULL, FG_ERROR_ARGUMENT, "get_proc_address");
    pretended_version = NULL;
    expect_no_device(&desc, FG_ERROR_CALL_ORDER, "make a context current");
    pretended_version = "4.1 ATI-4.14.1";
    expect_no_device(&desc, FG_ERROR_UNSUPPORTED, "\"4.1 ATI-4.14.1\"; ask for OpenGL 4.3");
    pretended_version = "OpenGL ES 3.0 V@415.0";
    expect_no_device(&desc, FG_ERROR_UNSUPPORTED, "OpenGL ES 3.1");
    pretended_version = "OpenGL ES 3.1";
    expect_no_device(&desc, FG_ERROR_UNSUPPORTED, "does not find glFenceSync");
    desc.settings.frames_in_flight = FG_GL_MAX_FRAMES_IN_FLIGHT + 1;
    expect_no_device(&desc, FG_ERROR_LIMIT, "frames_in_flight");
}

static void debug_output_reports_an_error(void **state)
{
    (void)state;
    glEnable(GL_TRIANGLES);
    assert_int_equal(gpu_take_messages(), 1);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
}

static fg_result build_write(fg_graph *graph, const fg_resource_desc *desc, fg_use use)
{
    fg_begin(graph, NULL);
    use.resource = fg_create_transient(graph, "culprit", desc);
    fg_pass pass = fg_execute(fg_add_pass(graph, "write", FG_RENDER), do_nothing, NULL);
    fg_renders(pass,
               &(fg_render_desc){.no_targets = use.usage != FG_COLOR, .viewport = {0, 0, 1, 1}});
    fg_writes_with(pass, &use);
    fg_keep(pass);
    return fg_build(graph);
}

static void expect_refusal(fg_graph *graph, fg_resource_desc desc, fg_use use, const char *words)
{
    fg_result result = build_write(graph, &desc, use);
    fg_result code = result == FG_ERROR_RESOURCE ? result : FG_ERROR_UNSUPPORTED;
    expect_error(graph, result, code, words);
    expect_error(graph, result, code, "culprit");
}

static void what_the_context_cannot_do_is_an_error_at_build(void **state)
{
    fg_graph *graph = *state;
    const fg_use color = {.usage = FG_COLOR}, storage = {.usage = FG_STORAGE};
    expect_refusal(graph, (fg_resource_desc){FG_RGB9E5_FLOAT, 4, 4}, color, "render to rgb9e5");
    expect_refusal(graph, (fg_resource_desc){FG_RGBA8_SRGB, 4, 4}, storage, "storage images");
    GLint most_samples = 0;
    glGetInternalformativ(GL_TEXTURE_2D_MULTISAMPLE, GL_RGBA8, GL_SAMPLES, 1, &most_samples);
    if (most_samples < 64)
        expect_refusal(graph, (fg_resource_desc){FG_RGBA8_UNORM, 4, 4, .samples = 64}, color,
                       "64 samples");
    expect_refusal(graph, (fg_resource_desc){FG_R8_UNORM, FG_MAX_EXTENT, 4, .depth = 4},
                   (fg_use){.usage = FG_COLOR, .layers = 1}, "texels along a side");
    expect_refusal(graph, (fg_resource_desc){FG_RGBA8_UNORM, 4, 4, .depth = 4},
                   (fg_use){.usage = FG_COLOR, .layers = 2}, "draw");
    assert_int_equal(live_textures, 0);
}

/* Each is refused or works, by whether the context has the extension. */
static void what_es_lacks_follows_its_extensions(void **state)
{
    static const struct {
        const char *extension;
        fg_resource_desc desc;
        fg_use use;
    } cases[] = {{"GL_EXT_color_buffer_float", {FG_RGBA32_FLOAT, 4, 4}, {.usage = FG_COLOR}},
                 {"GL_EXT_texture_norm16", {FG_R16_UNORM, 4, 4}, {.usage = FG_COLOR}},
                 {"GL_NV_image_formats", {FG_RG16_FLOAT, 4, 4}, {.usage = FG_STORAGE}},
                 {"GL_OES_geometry_shader", {FG_R8_UNORM, 4, 4, .layers = 2}, {.usage = FG_COLOR}},
                 {"GL_OES_texture_view",
                  {FG_R32_UINT, 4, 4, .layers = 4},
                  {.usage = FG_STORAGE, .layer = 1, .layers = 2}},
                 {"GL_OES_texture_cube_map_array",
                  {FG_R32_UINT, 4, 4, .layers = 12, .type = FG_TEXTURE_CUBE},
                  {.usage = FG_STORAGE}},
                 {"GL_OES_texture_storage_multisample_2d_array",
                  {FG_RGBA8_UNORM, 4, 4, .layers = 2, .samples = 4},
                  {.usage = FG_COLOR, .layers = 1}}};
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        if (is_es() && !has_extension(cases[i].extension)) {
            expect_refusal(graph, cases[i].desc, cases[i].use, "");
        } else {
            assert_int_equal(build_write(graph, &cases[i].desc, cases[i].use), FG_OK);
            run_frame(graph);
        }
    }
}

static const char *const wrong_look_ups[] = {"ask fg_gl_texture", "ask fg_gl_framebuffer",
                                             "fg_gl_bind takes", "did not declare"};

static void look_up_wrongly(fg_context *context, void *user)
{
    fg_resource window = fg_backbuffer(fg_context_graph(context));
    uint32_t *which = user;
    if (*which == 2)
        fg_gl_bind(context, 0, window);
    *which = *which == 0   ? fg_gl_buffer(context, window)
             : *which == 1 ? fg_gl_texture(context, window)
                           : fg_gl_view(context, &(fg_use){window, FG_SAMPLED});
}

static fg_result submit_look_up(fg_graph *graph, uint32_t which)
{
    fg_begin(graph,
             &(fg_import_desc){color_desc, fg_gl_native_framebuffer(0, FG_GL_FIRST_ROW_AT_BOTTOM)});
    fg_execute(fg_add_pass(graph, "look up", FG_RENDER), look_up_wrongly, &which);
    fg_result result = fg_submit(graph);
    assert_int_equal(which, 0);
    return result;
}

static void a_wrong_look_up_fails_the_frame(void **state)
{
    for (uint32_t i = 0; i < COUNT(wrong_look_ups); i++)
        expect_error(*state, submit_look_up(*state, i),
                     i < 3 ? FG_ERROR_USAGE : FG_ERROR_UNDECLARED, wrong_look_ups[i]);

    fg_device *null = fg_create_null_device(NULL);
    fg_graph *graph = fg_create_graph(null, NULL);
    assert_null(fg_gl_describe(null));
    assert_false(fg_gl_make_current(null));
    expect_error(graph, submit_look_up(graph, 0), FG_ERROR_ARGUMENT, "another back end");
    fg_destroy_graph(graph);
    fg_destroy_device(null);
}

static void *allocate_until_spent(size_t size, void *user)
{
    int *left = user;
    return (*left)-- == 0 ? NULL : malloc(size);
}

static void release(void *memory, void *user)
{
    (void)user;
    free(memory);
}

static void look_up_view(fg_context *context, void *user)
{
    fg_gl_view(context, user);
}

/* A frame with a view, a stand-in, framebuffers and timestamps. */
static fg_result submit_busy_frame(fg_graph *graph)
{
    fg_set_options(graph, &(fg_options){.timing = true});
    fg_begin(graph,
             &(fg_import_desc){color_desc, fg_gl_native_framebuffer(0, FG_GL_FIRST_ROW_ON_TOP)});
    fg_use part = {
        fg_create_transient(graph, "mips", &(fg_resource_desc){FG_RGBA8_UNORM, .mips = 2}),
        FG_SAMPLED, .mip = 1};
    fg_renders(fg_execute(fg_add_pass(graph, "clear", FG_RENDER), do_nothing, NULL),
               &(fg_render_desc){.colors = {{part.resource, FG_CLEAR, .mip = 1}}});
    fg_reads_with(fg_execute(fg_add_pass(graph, "look", FG_RENDER), look_up_view, &part), &part);
    return fg_submit(graph);
}

/* The fixture sees that no texture or framebuffer is lost on the way. */
static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (int granted = 0, left = -1; left < 0; granted++) {
        left = granted;
        fg_error error = {FG_OK};
        fg_device *device =
            fg_gl_adopt(&(fg_gl_desc){noting_loader,
                                      .settings.allocator = {allocate_until_spent, release, &left}},
                        &error);
        fg_graph *graph = device ? fg_create_graph(device, &error) : NULL;
        fg_result result = graph ? submit_busy_frame(graph) : error.code;
        assert_int_equal(result, left < 0 ? FG_ERROR_HOST_MEMORY : FG_OK);
        if (graph && left < 0)
            assert_int_equal(submit_busy_frame(graph), FG_OK);
        fg_destroy_graph(graph);
        fg_destroy_device(device);
    }
}

static GLenum fence_status;
static unsigned fences_awaited;

static GLenum APIENTRY answer_for_fence(GLsync fence, GLbitfield flags, GLuint64 timeout)
{
    fences_awaited += timeout != 0;
    return timeout && fence_status == GL_TIMEOUT_EXPIRED ? glClientWaitSync(fence, flags, timeout)
                                                         : fence_status;
}

static fg_gl_function slow_loader(const char *name)
{
    return strcmp(name, "glClientWaitSync") == 0 ? (fg_gl_function)answer_for_fence
                                                 : noting_loader(name);
}

static void a_slow_context_is_waited_for_and_a_lost_one_reported(void **state)
{
    (void)state;
    fg_device *device =
        fg_gl_adopt(&(fg_gl_desc){slow_loader, .settings.frames_in_flight = 2}, NULL);
    fg_graph *graph = fg_create_graph(device, NULL);
    fence_status = GL_TIMEOUT_EXPIRED;
    for (unsigned frame = 1; frame <= 6; frame++) {
        assert_int_equal(submit_busy_frame(graph), FG_OK);
        assert_int_equal(fences_awaited, frame > 2 ? frame - 2 : 0);
    }
    fence_status = GL_WAIT_FAILED;
    expect_error(graph, submit_busy_frame(graph), FG_ERROR_DEVICE_LOST, "context was lost");
    fg_destroy_graph(graph);
    fg_destroy_device(device);
}

static void formats_map_both_ways(void **state)
{
    (void)state;
    for (fg_format format = FG_NO_FORMAT; format < FG_FORMAT_COUNT; format++)
        assert_int_equal(fg_gl_from_format(fg_gl_format(format)),
                         format == FG_BGRA8_UNORM  ? FG_RGBA8_UNORM
                         : format == FG_BGRA8_SRGB ? FG_RGBA8_SRGB
                                                   : format);
    assert_int_equal(fg_gl_format(FG_FORMAT_COUNT), 0);
    assert_int_equal(fg_gl_from_format(GL_RGB8), FG_NO_FORMAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(an_unfit_context_or_loader_is_refused),
        GL_TEST(debug_output_reports_an_error),
        GL_TEST(what_the_context_cannot_do_is_an_error_at_build),
        GL_TEST(what_es_lacks_follows_its_extensions),
        GL_TEST(a_wrong_look_up_fails_the_frame),
        GL_TEST(any_allocation_may_fail),
        GL_TEST(a_slow_context_is_waited_for_and_a_lost_one_reported),
        GL_TEST(formats_map_both_ways),
    };
    return GL_RUN_TESTS(tests);
}
