/* The application's textures, buffers and framebuffers, and the cache of framebuffers. */
#include "opengl/support.h"

static const fg_rect first_rows = {0, 0, SIDE, 2};

static GLuint new_name(void)
{
    GLuint texture;
    glGenTextures(1, &texture);
    return texture;
}

/* With glTexImage, and the default filter, under which it is incomplete. */
static GLuint make_texture(GLuint texture, GLint mips)
{
    glBindTexture(GL_TEXTURE_2D, texture);
    for (GLint mip = 0; mip < mips; mip++)
        glTexImage2D(GL_TEXTURE_2D, mip, GL_RGBA8, SIDE >> mip, SIDE >> mip, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
    return texture;
}

static GLuint make_framebuffer(GLuint texture)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

/* Rows count from the bottom of a window. */
static void read_framebuffer(GLuint framebuffer, uint32_t texels[TEXELS], bool top_first)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (GLint row = 0; row < SIDE; row++, texels += SIDE)
        glReadPixels(0, top_first ? SIDE - 1 - row : row, SIDE, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     texels);
}

static void assert_window(fg_gl_rows rows, uint32_t first, uint32_t rest)
{
    uint32_t texels[TEXELS];
    read_framebuffer(0, texels, rows == FG_GL_FIRST_ROW_ON_TOP);
    assert_rows(texels, first, rest);
}

static void assert_texture(GLuint texture, uint32_t first, uint32_t rest)
{
    uint32_t texels[TEXELS];
    GLuint framebuffer = make_framebuffer(texture);
    read_framebuffer(framebuffer, texels, false);
    glDeleteFramebuffers(1, &framebuffer);
    assert_rows(texels, first, rest);
}

static fg_resource begin_on(fg_graph *graph, fg_native native)
{
    return fg_begin(graph, &(fg_import_desc){color_desc, native});
}

static fg_resource begin_on_window(fg_graph *graph, fg_gl_rows rows)
{
    return begin_on(graph, fg_gl_native_framebuffer(0, rows));
}

static void a_texture_name_can_come_again(void **state)
{
    fg_graph *graph = *state;
    GLuint texture = make_texture(new_name(), 1), again;
    add_clear(graph, begin_on(graph, fg_gl_native_texture(texture)), RED);
    assert_int_equal(fg_submit(graph), FG_OK);
    assert_texture(texture, RED, RED);

    glDeleteTextures(1, &texture);
    again = make_texture(is_es() ? texture : new_name(), 1); /* ES lets us choose the name */
    assert_int_equal(again, texture);
    add_clear(graph, begin_on(graph, fg_gl_native_texture(again)), BLUE);
    run_frame(graph);
    assert_texture(again, BLUE, BLUE);
    assert_int_equal(noted.framebuffers_made, 1);
    assert_int_equal(live_framebuffers, 0);
    glDeleteTextures(1, &again);
}

static void framebuffers_are_kept_and_go_with_their_textures(void **state)
{
    fg_graph *graph = *state;
    GLuint imported = make_texture(new_name(), 1);
    fg_resource kept[40];
    for (size_t i = 0; i < COUNT(kept); i++)
        kept[i] = fg_create_persistent(graph, "kept", &color_desc);
    for (int frame = 0; frame < 20; frame++) {
        fg_resource back = begin_on(graph, fg_gl_native_texture(imported));
        if (frame == 0)
            add_clear(graph, back, RED);
        for (size_t i = 0; i < COUNT(kept); i++)
            add_clear(graph, kept[i], RED);
        assert_int_equal(fg_submit(graph), FG_OK);
    }
    assert_int_equal(noted.framebuffers_made, COUNT(kept) + 1);
    assert_int_equal(live_framebuffers, COUNT(kept));

    fg_begin(graph, NULL);
    for (size_t i = 1; i < COUNT(kept); i++)
        fg_destroy_resource(graph, kept[i]);
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_int_equal(live_framebuffers, 1);
    fg_begin(graph, NULL);
    add_clear(graph, kept[0], BLUE);
    expect_rows(graph, kept[0], BLUE, BLUE);
    assert_int_equal(live_framebuffers, 1);
    glDeleteTextures(1, &imported);
}

static void paint_window(fg_graph *graph, fg_gl_rows rows, fg_resource depth)
{
    fg_resource window = begin_on_window(graph, rows);
    add_clear(graph, window, RED);
    add_green(graph,
              &(fg_render_desc){.colors = {{window}}, .depth = {depth}, .viewport = first_rows});
    run_frame(graph);
    assert_window(rows, GREEN, RED);
}

static void the_window_is_drawn_into_with_no_copy(void **state)
{
    fg_native window = fg_gl_native_framebuffer(0, FG_GL_FIRST_ROW_AT_BOTTOM);
    paint_window(*state, FG_GL_FIRST_ROW_AT_BOTTOM, (fg_resource){0});
    paint_window(*state, FG_GL_FIRST_ROW_AT_BOTTOM,
                 fg_import_retained(*state, "depth", &(fg_import_desc){depth_desc, window}));
    assert_int_equal(noted.blits + noted.framebuffers_made + noted.barrier_count, 1); /* new plan */
    assert_int_equal(live_textures, 0);
}

static void the_window_can_show_the_first_row_on_top(void **state)
{
    paint_window(*state, FG_GL_FIRST_ROW_ON_TOP, (fg_resource){0});
    assert_int_equal(noted.blits, 1);
}

static void the_window_takes_a_transient_depth_target(void **state)
{
    paint_window(*state, FG_GL_FIRST_ROW_AT_BOTTOM, fg_create_retained(*state, "z", &depth_desc));
}

static void a_window_that_cannot_encode_shows_srgb_all_the_same(void **state)
{
    fg_graph *graph = *state;
    for (fg_gl_rows rows = 0; rows <= FG_GL_FIRST_ROW_ON_TOP; rows++) {
        fg_import_desc window = {{FG_RGBA8_SRGB, SIDE, SIDE}, fg_gl_native_framebuffer(0, rows)};
        add_clear(graph, fg_begin(graph, &window), 0xff000037); /* 0.216, which encodes as a half */
        run_frame(graph);
        fg_resource kept = fg_begin(graph, &window);
        add_green(graph, &(fg_render_desc){.colors = {{kept}}, .viewport = first_rows});
        run_frame(graph);
        assert_window(rows, GREEN, 0xff000080);
    }
}

static void copy_texels(fg_context *context, void *user)
{
    fg_gl_bind_with(context, 1, user);
    if (!glIsEnabled(GL_SCISSOR_TEST) || integer(GL_DEPTH_WRITEMASK))
        fg_fail(context, "the look-up changed the state of the pass");
    glActiveTexture(GL_TEXTURE0);
    draw_with("layout(binding = 1) uniform highp sampler2D source;\n"
              "void main() { color = texelFetch(source, min(ivec2(gl_FragCoord.xy), "
              "textureSize(source, 0) - 1), 0); }");
}

static void add_sampling(fg_graph *graph, const fg_target *target, fg_use *source)
{
    fg_pass pass = fg_execute(fg_add_pass(graph, "sample", FG_RENDER), copy_texels, source);
    fg_renders(pass, &(fg_render_desc){.colors = {*target}});
    fg_reads_with(pass, source);
}

static void the_window_keeps_its_contents_and_can_be_sampled(void **state)
{
    fg_graph *graph = *state;
    for (fg_gl_rows rows = 0; rows <= FG_GL_FIRST_ROW_ON_TOP; rows++) {
        paint_window(graph, rows, (fg_resource){0});
        fg_use window = {begin_on_window(graph, rows), FG_SAMPLED};
        fg_resource copy = fg_create_transient(graph, "copy", &color_desc);
        add_sampling(graph, &(fg_target){copy}, &window);
        fg_renders(
            fg_execute(fg_add_pass(graph, "band", FG_RENDER), do_nothing, NULL),
            &(fg_render_desc){.colors = {{window.resource, FG_CLEAR_VIEWPORT, color_value(BLUE)}},
                              .viewport = first_rows});
        expect_rows(graph, copy, GREEN, RED);
        assert_window(rows, BLUE, RED);
    }
}

static void samples_resolve_into_a_framebuffer_of_the_application(void **state)
{
    fg_graph *graph = *state;
    GLuint texture = make_texture(new_name(), 1), framebuffer = make_framebuffer(texture);
    fg_resource back =
        begin_on(graph, fg_gl_native_framebuffer(framebuffer, FG_GL_FIRST_ROW_AT_BOTTOM));
    fg_resource samples = fg_create_transient(
        graph, "samples", &(fg_resource_desc){.format = FG_RGBA8_UNORM, .samples = 4});
    add_green(graph,
              &(fg_render_desc){.colors = {{samples, FG_CLEAR, color_value(RED), .resolve = back}},
                                .viewport = first_rows});
    run_frame(graph);
    assert_texture(texture, GREEN, RED);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(1, &texture);
}

static void fail_frame(fg_context *context, void *user)
{
    (void)user;
    fg_fail(context, "on purpose");
}

static void a_failed_frame_is_not_copied_to_the_window(void **state)
{
    fg_graph *graph = *state;
    paint_window(graph, FG_GL_FIRST_ROW_ON_TOP, (fg_resource){0});
    fg_on_after(add_clear(graph, begin_on_window(graph, FG_GL_FIRST_ROW_ON_TOP), BLUE), fail_frame,
                NULL);
    expect_error(graph, fg_submit(graph), FG_ERROR_CALLBACK, "on purpose");
    expect_rows(graph, begin_on_window(graph, FG_GL_FIRST_ROW_ON_TOP), GREEN, RED);
}

/* OpenGL makes no view of such a texture. */
static void one_mip_of_a_mutable_texture_can_be_sampled(void **state)
{
    fg_graph *graph = *state;
    GLuint texture = make_texture(new_name(), 4);
    fg_import_desc desc = {color_desc, fg_gl_native_texture(texture)};
    desc.resource.mips = 4;
    fg_use last = {fg_import_retained(graph, "mips", &desc), FG_SAMPLED, .mip = 3};
    for (uint32_t texel = RED; texel; texel = texel == RED ? BLUE : 0) {
        fg_begin(graph, NULL);
        fg_renders(fg_execute(fg_add_pass(graph, "last mip", FG_RENDER), do_nothing, NULL),
                   &(fg_render_desc){.colors = {{last.resource, FG_CLEAR, color_value(texel), 3}}});
        add_sampling(graph, &(fg_target){last.resource}, &last);
        run_frame(graph);
        assert_texture(texture, texel, texel);
    }
    fg_destroy_resource(graph, last.resource);
    glDeleteTextures(1, &texture);
}

static void paint_from_buffer(fg_context *context, void *user)
{
    fg_gl_bind(context, 2, *(fg_resource *)user);
    draw_with("layout(std140, binding = 2) uniform Paint { vec4 paint; };\n"
              "void main() { color = paint; }");
}

static void a_buffer_is_imported(void **state)
{
    fg_graph *graph = *state;
    fg_clear_value blue = color_value(BLUE);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_UNIFORM_BUFFER, buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof blue, &blue, GL_STATIC_DRAW);
    begin_on_window(graph, FG_GL_FIRST_ROW_AT_BOTTOM);
    fg_resource paint = fg_import(
        graph, "paint", &(fg_import_desc){{.size = sizeof blue}, fg_gl_native_buffer(buffer)});
    fg_reads(fg_execute(fg_add_pass(graph, "paint", FG_RENDER), paint_from_buffer, &paint), paint,
             FG_UNIFORM);
    run_frame(graph);
    assert_window(FG_GL_FIRST_ROW_AT_BOTTOM, BLUE, BLUE);
    glDeleteBuffers(1, &buffer);
}

static void a_wrong_import_fails_the_frame_and_draws_nowhere(void **state)
{
    fg_graph *graph = *state;
    paint_window(graph, FG_GL_FIRST_ROW_AT_BOTTOM, (fg_resource){0});
    add_green(graph, &(fg_render_desc){.colors = {{begin_on(graph, fg_gl_native_texture(9999))}}});
    expect_error(graph, fg_submit(graph), FG_ERROR_ARGUMENT, "name 9999, which is no texture");
    add_clear(graph, begin_on(graph, fg_gl_native_buffer(1)), BLUE);
    expect_error(graph, fg_submit(graph), FG_ERROR_ARGUMENT, "which is a buffer");
    add_clear(graph, begin_on(graph, fg_gl_native_framebuffer(9999, FG_GL_FIRST_ROW_ON_TOP)), BLUE);
    expect_error(graph, fg_submit(graph), FG_ERROR_ARGUMENT, "which is no framebuffer");
    assert_window(FG_GL_FIRST_ROW_AT_BOTTOM, GREEN, RED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(a_texture_name_can_come_again),
        GL_TEST(framebuffers_are_kept_and_go_with_their_textures),
        GL_TEST(the_window_is_drawn_into_with_no_copy),
        GL_TEST(the_window_can_show_the_first_row_on_top),
        GL_TEST(the_window_takes_a_transient_depth_target),
        GL_TEST(the_window_keeps_its_contents_and_can_be_sampled),
        GL_TEST(samples_resolve_into_a_framebuffer_of_the_application),
        GL_TEST(a_failed_frame_is_not_copied_to_the_window),
        GL_TEST(one_mip_of_a_mutable_texture_can_be_sampled),
        GL_TEST(a_window_that_cannot_encode_shows_srgb_all_the_same),
        GL_TEST(a_buffer_is_imported),
        GL_TEST(a_wrong_import_fails_the_frame_and_draws_nowhere),
    };
    return GL_RUN_TESTS(tests);
}
