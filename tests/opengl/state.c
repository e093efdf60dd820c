/* The state that callbacks find and may leave, and the calls that a frame makes. */
#include "opengl/support.h"

static const GLenum off_in_a_pass[] = {GL_BLEND,
                                       GL_CULL_FACE,
                                       GL_DEPTH_TEST,
                                       GL_STENCIL_TEST,
                                       GL_POLYGON_OFFSET_FILL,
                                       GL_SAMPLE_ALPHA_TO_COVERAGE,
                                       GL_RASTERIZER_DISCARD};

static void soil(fg_context *context, void *user)
{
    (void)context;
    (void)user;
    static const GLenum layouts[] = {GL_PACK_ROW_LENGTH,  GL_PACK_SKIP_ROWS,
                                     GL_PACK_SKIP_PIXELS, GL_UNPACK_ROW_LENGTH,
                                     GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};
    for (size_t i = 0; i < COUNT(layouts); i++)
        glPixelStorei(layouts[i], 3);
    for (size_t i = 0; i < COUNT(off_in_a_pass); i++)
        glEnable(off_in_a_pass[i]);
    glEnable(GL_SCISSOR_TEST);
    glScissor(1, 1, 1, 1);
    glViewport(0, 0, 1, 1);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDepthMask(GL_FALSE);
    glStencilMask(0);
    glBlendFunc(GL_ZERO, GL_ZERO);
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void soil_framebuffer(fg_context *context, void *user)
{
    glDrawBuffers(1, &(GLenum){GL_NONE});
    soil(context, user);
}

static void add_soil(fg_graph *graph)
{
    fg_on_before(fg_execute(fg_add_pass(graph, "soil", FG_PLAIN), do_nothing, NULL), soil, NULL);
}

static void dirty_state_breaks_no_merged_pass(void **state)
{
    fg_graph *graph = *state;
    for (int frame = 0; frame < 2; frame++) {
        soil(NULL, NULL);
        fg_begin(graph, NULL);
        fg_resource color = fg_create_transient(graph, "color", &color_desc);
        fg_resource depth = fg_create_transient(graph, "depth", &depth_desc);
        fg_render_desc desc = {.colors = {{color, FG_CLEAR, color_value(frame ? RED : BLUE)}},
                               .depth = {depth, FG_CLEAR}};
        fg_renders(fg_execute(fg_add_pass(graph, "first", FG_RENDER), soil_framebuffer, NULL),
                   &desc);
        desc = (fg_render_desc){.colors = {{color}}, .depth = {depth}, .viewport = {0, 0, SIDE, 2}};
        add_green(graph, &desc);
        fg_renders(fg_execute(fg_add_pass(graph, "last", FG_RENDER), soil_framebuffer, NULL),
                   &desc);
        expect_rows(graph, color, GREEN, frame ? RED : BLUE);
        assert_int_equal(fg_get_plan(graph)->steps[0].pass_count, 3);
    }
}

static void dirty_state_breaks_no_clear_of_depth_and_stencil(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource depth = fg_create_transient(graph, "depth", &depth_desc);
    add_soil(graph);
    fg_renders(fg_execute(fg_add_pass(graph, "clear", FG_RENDER), soil, NULL),
               &(fg_render_desc){.depth = {depth, FG_CLEAR, {.depth = {.stencil = 7}}},
                                 .stencil_load = FG_CLEAR});
    uint8_t stencil[TEXELS];
    transfer readback = {{depth, .aspect = FG_STENCIL_ASPECT}, stencil, sizeof stencil};
    add_readback(graph, &readback);
    expect_rows(graph, depth, 0xffffff, 0xffffff);
    for (int i = 0; i < TEXELS; i++)
        assert_int_equal(stencil[i], 7);
}

static void transfer_in_soil(fg_context *context, void *user)
{
    const fg_resource *textures = user;
    uint32_t texels[TEXELS];
    for (int i = 0; i < TEXELS; i++)
        texels[i] = i < 2 * SIDE ? GREEN : RED;
    fg_clear_value blue = color_value(BLUE);
    soil(context, NULL);
    fg_upload(context, &(fg_region){textures[0]}, texels, sizeof texels);
    soil(context, NULL);
    fg_blit(context, &(fg_region){textures[1]}, &(fg_region){textures[0]});
    soil(context, NULL);
    fg_clear(context, &(fg_region){textures[0]}, &blue);
    soil(context, NULL);
}

static void dirty_state_breaks_no_transfer(void **state)
{
    fg_graph *graph = *state;
    for (int looked_at = 0; looked_at < 2; looked_at++) {
        fg_begin(graph, NULL);
        fg_resource textures[] = {fg_create_transient(graph, "a", &color_desc),
                                  fg_create_transient(graph, "b", &color_desc)};
        fg_pass pass = fg_execute(fg_add_pass(graph, "transfers", FG_PLAIN), do_nothing, NULL);
        fg_writes(pass, textures[0], FG_COPY);
        fg_writes(pass, textures[1], FG_COPY);
        fg_on_after(pass, transfer_in_soil, textures);
        expect_rows(graph, textures[looked_at], looked_at ? GREEN : BLUE, looked_at ? RED : BLUE);
    }
}

static void clear_red(fg_context *context, void *user)
{
    fg_clear_value red = color_value(RED);
    fg_clear(context, &(fg_region){*(fg_resource *)user}, &red);
}

static void dirty_draw_buffers_break_no_later_clear(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource color = fg_create_transient(graph, "color", &color_desc);
    fg_pass pass = fg_execute(fg_add_pass(graph, "soil", FG_RENDER), soil_framebuffer, NULL);
    fg_writes(pass, color, FG_COLOR);
    fg_on_after(pass, clear_red, &color);
    expect_rows(graph, color, RED, RED);
}

static bool is_clean(void)
{
    for (size_t i = 0; i < COUNT(off_in_a_pass); i++)
        if (glIsEnabled(off_in_a_pass[i]))
            return false;
    return integer(GL_COLOR_WRITEMASK) && (integer(GL_STENCIL_WRITEMASK) & 255) == 255;
}

static void look_at_state(fg_context *context, void *user)
{
    GLint viewport[4], scissor[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    glGetIntegerv(GL_SCISSOR_BOX, scissor);
    GLuint framebuffer = fg_gl_framebuffer(context);
    *(bool *)user = is_clean() && !integer(GL_DEPTH_WRITEMASK) && glIsEnabled(GL_SCISSOR_TEST) &&
                    memcmp(viewport, (GLint[]){2, 3, 20, 4}, sizeof viewport) == 0 &&
                    memcmp(scissor, (GLint[]){2, 3, SIDE - 2, 4}, sizeof scissor) == 0 &&
                    framebuffer && (GLuint)integer(GL_DRAW_FRAMEBUFFER_BINDING) == framebuffer &&
                    (GLuint)integer(GL_READ_FRAMEBUFFER_BINDING) == framebuffer;
    soil(context, NULL);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

static void the_state_is_as_documented_in_a_pass_and_after_the_frame(void **state)
{
    fg_graph *graph = *state;
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    fg_begin(graph, NULL);
    fg_resource color = fg_create_persistent(graph, "color", &color_desc);
    fg_resource depth = fg_create_persistent(graph, "depth", &depth_desc);
    bool as_documented = false;
    add_soil(graph);
    fg_renders(fg_execute(fg_add_pass(graph, "look", FG_RENDER), look_at_state, &as_documented),
               &(fg_render_desc){
                   .colors = {{color}}, .depth = {depth, FG_READ_ONLY}, .viewport = {2, 3, 20, 4}});
    run_frame(graph);
    assert_true(as_documented);
    assert_true(is_clean() && integer(GL_DEPTH_WRITEMASK) && !glIsEnabled(GL_SCISSOR_TEST));
    assert_int_equal(integer(GL_DRAW_FRAMEBUFFER_BINDING), 0);
    assert_int_equal(integer(GL_TEXTURE_BINDING_2D), texture);
    glDeleteTextures(1, &texture);
}

static void what_is_not_loaded_or_stored_is_invalidated(void **state)
{
    fg_graph *graph = *state;
    fg_resource_desc samples = color_desc;
    samples.samples = 4;
    fg_begin(graph, NULL);
    fg_resource drawn = fg_create_transient(graph, "drawn", &samples);
    fg_resource resolved = fg_create_transient(graph, "resolved", &color_desc);
    add_green(graph, &(fg_render_desc){.colors = {{drawn, FG_DISCARD, .resolve = resolved}}});
    expect_rows(graph, resolved, GREEN, GREEN);
    assert_int_equal(noted.invalidated_count, 2);
    assert_int_equal(noted.invalidated[0], GL_COLOR_ATTACHMENT0);
    assert_int_equal(noted.invalidated[1], GL_COLOR_ATTACHMENT0);
}

static void a_readback_arrives_with_no_wait(void **state)
{
    fg_graph *graph = *state;
    uint32_t texels[TEXELS];
    fg_begin(graph, NULL);
    transfer readback = {{fg_create_transient(graph, "color", &color_desc)}, texels, sizeof texels};
    add_clear(graph, readback.region.resource, RED);
    add_readback(graph, &readback);
    assert_int_equal(fg_submit(graph), FG_OK);
    while (fg_finished_frame(graph) == 0)
        assert_int_equal(fg_poll(graph), FG_OK);
    assert_rows(texels, RED, RED);
    assert_int_equal(noted.waits, 0);
}

static void passes_and_resources_are_labelled_whatever_their_length(void **state)
{
    fg_graph *graph = *state;
    static char name[100000];
    memset(name, 'n', sizeof name - 1);
    fg_begin(graph, NULL);
    add_clear(graph, fg_create_persistent(graph, name, &color_desc), RED);
    fg_execute(fg_add_pass(graph, name, FG_PLAIN), do_nothing, NULL);
    GLint depth = integer(GL_DEBUG_GROUP_STACK_DEPTH);
    run_frame(graph);
    assert_int_equal(noted.label_count, 3);
    assert_memory_equal(noted.labels[0], name, 8);
    assert_true(strcmp(noted.labels[1], "clear") == 0 || strcmp(noted.labels[2], "clear") == 0);
    assert_int_equal(integer(GL_DEBUG_GROUP_STACK_DEPTH), depth);
}

static void passes_are_timed_where_the_context_has_timers(void **state)
{
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){.switches = FG_NO_MERGING, .timing = true});
    fg_begin(graph, NULL);
    fg_render_desc desc = {.colors = {{fg_create_persistent(graph, "color", &color_desc)}}};
    add_green(graph, &desc);
    add_green(graph, &desc);
    for (int frame = 1; frame < 10; frame++)
        assert_int_equal(fg_submit(graph), FG_OK);
    run_frame(graph);
    fg_timings timings = fg_get_timings(graph);
    assert_int_equal(timings.frame, 10);
    assert_int_equal(timings.count, 2);
    assert_int_equal(timings.passes[1].gpu_start_ms + timings.passes[1].gpu_ms > 0,
                     !is_es() || has_extension("GL_EXT_disjoint_timer_query"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(dirty_state_breaks_no_merged_pass),
        GL_TEST(dirty_state_breaks_no_clear_of_depth_and_stencil),
        GL_TEST(dirty_state_breaks_no_transfer),
        GL_TEST(dirty_draw_buffers_break_no_later_clear),
        GL_TEST(the_state_is_as_documented_in_a_pass_and_after_the_frame),
        GL_TEST(what_is_not_loaded_or_stored_is_invalidated),
        GL_TEST(a_readback_arrives_with_no_wait),
        GL_TEST(passes_and_resources_are_labelled_whatever_their_length),
        GL_TEST(passes_are_timed_where_the_context_has_timers),
    };
    return GL_RUN_TESTS(tests);
}
