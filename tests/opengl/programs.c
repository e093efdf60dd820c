/* Where programs need more than a translation of calls: constants, images and conventions. */
#include "opengl/support.h"

#include <framegraph/program.h>

#include "any_format.comp.h"
#include "constants.comp.h"
#include "corners.vert.h"
#include "depth.frag.h"
#include "doubles.comp.h"
#include "modify.comp.h"

static void dispatch(fg_context *context, void *user)
{
    fg_dispatch(context, user);
}

static void add_dispatch(fg_graph *graph, fg_dispatch_desc *desc)
{
    fg_pass pass = fg_execute(fg_add_pass(graph, "dispatch", FG_COMPUTE), dispatch, desc);
    fg_binds(pass, desc->program, desc->bindings);
}

static void push_constants_of_any_layout_arrive(void **state)
{
    fg_graph *graph = *state;
    float given[19], got[19];
    for (size_t i = 0; i < COUNT(given); i++)
        given[i] = (float)i + 1;
    fg_begin(graph, NULL);
    transfer readback = {
        {fg_create_transient(graph, "words", &(fg_resource_desc){.size = sizeof got})},
        got,
        sizeof got};
    fg_dispatch_desc desc = {
        fg_create_program(graph, &(fg_program_desc){.compute = constants_comp}),
        .bindings[7] = {readback.region.resource}, .constants = given,
        .constants_size = sizeof given, .groups = {1}};
    add_dispatch(graph, &desc);
    add_readback(graph, &readback);
    run_frame(graph);
    assert_memory_equal(given, got, sizeof got);
}

static void an_image_with_no_format_takes_that_of_its_texture(void **state)
{
    static const struct {
        fg_format format;
        uint32_t texel;
    } cases[] = {{FG_RGBA8_UNORM, RED}, {FG_RGBA8_SNORM, 0x7f00007f}, {FG_RGBA8_UNORM, RED}};
    fg_graph *graph = *state;
    fg_program program = fg_create_program(graph, &(fg_program_desc){.compute = any_format_comp});
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_begin(graph, NULL);
        fg_resource image =
            fg_create_transient(graph, "image", &(fg_resource_desc){cases[i].format, SIDE, SIDE});
        fg_dispatch_desc desc = {program, .bindings[3] = {image}, .cover = image};
        add_dispatch(graph, &desc);
        /* Plain ES 3.1 cannot read snorm back. */
        if (cases[i].format == FG_RGBA8_UNORM || has_extension("GL_OES_copy_image") || !is_es())
            expect_rows(graph, image, cases[i].texel, cases[i].texel);
    }
}

static void an_image_is_loaded_and_stored_in_turn(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource image = fg_create_transient(graph, "image", &color_desc);
    fg_dispatch_desc desc = {fg_create_program(graph, &(fg_program_desc){.compute = modify_comp}),
                             .bindings[0] = {image}, .cover = image};
    add_clear(graph, image, RED);
    add_dispatch(graph, &desc);
    expect_rows(graph, image, BLUE, BLUE);
}

static void a_shader_that_the_context_refuses_is_an_error_at_build(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_create_program(graph, &(fg_program_desc){"doubles", .compute = doubles_comp});
    if (is_es())
        expect_error(graph, fg_build(graph), FG_ERROR_UNSUPPORTED, "OpenGL ES");
    else
        assert_int_equal(fg_build(graph), FG_OK);
}

static void draw(fg_context *context, void *user)
{
    fg_draw(context, user);
}

static void a_draw_has_vulkans_conventions_and_leaves_the_applications(void **state)
{
    fg_graph *graph = *state;
    uint32_t words[] = {3, 1, 0, 0, 0, /* the indices: */ 3, 4, 5};
    fg_begin(graph, NULL);
    fg_resource color = fg_create_transient(graph, "color", &color_desc);
    fg_resource other = fg_create_transient(graph, "other", &color_desc);
    fg_resource buffer =
        fg_create_transient(graph, "buffer", &(fg_resource_desc){.size = sizeof words});
    transfer upload = {{buffer}, words, sizeof words};
    fg_draw_desc desc = {fg_create_program(graph, &(fg_program_desc){.vertex = corners_vert,
                                                                     .fragment = depth_frag}),
                         .bindings[5] = {other}, .state.cull = FG_CULL_BACK,
                         .indices = {buffer, 5 * sizeof *words}, .indirect = {buffer}};
    add_upload(graph, &upload);
    add_clear(graph, other, RED);
    fg_pass pass = fg_execute(fg_add_pass(graph, "draw", FG_RENDER), draw, &desc);
    fg_writes(pass, color, FG_COLOR);
    fg_reads(pass, other, FG_SAMPLED);
    fg_reads(pass, buffer, FG_INDEX);
    fg_reads(pass, buffer, FG_INDIRECT);
    expect_rows(graph, color, GREEN, GREEN);

    assert_int_equal(integer(GL_FRONT_FACE), GL_CCW);
    assert_int_equal(integer(GL_SAMPLER_BINDING), 0);
    if (has_extension(is_es() ? "GL_EXT_clip_control" : "GL_ARB_clip_control"))
        assert_int_equal(integer(GL_CLIP_DEPTH_MODE), GL_NEGATIVE_ONE_TO_ONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(push_constants_of_any_layout_arrive),
        GL_TEST(an_image_with_no_format_takes_that_of_its_texture),
        GL_TEST(an_image_is_loaded_and_stored_in_turn),
        GL_TEST(a_shader_that_the_context_refuses_is_an_error_at_build),
        GL_TEST(a_draw_has_vulkans_conventions_and_leaves_the_applications),
    };
    return GL_RUN_TESTS(tests);
}
