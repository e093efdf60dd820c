/* Programs: draw state, samplers, threads, lifetimes, and misuse. */
#include "pictures.h"

#include "support/pool.h"

#include "normal.frag.h"
#include "other_set.frag.h"
#include "scale.frag.h"
#include "solid.frag.h"
#include "solid.vert.h"
#include "tally.comp.h"

static const float one = 1;

/* Draws `source`, times `factor`, over `target`. */
static fg_pass scale_pass(fg_graph *graph, fg_resource target, fg_bind source, const float *factor)
{
    return fg_create_shader_pass(
        graph, "scale",
        &(fg_shader_pass_desc){
            scale_frag,
            {.bindings = {source}, .constants = factor, .constants_size = sizeof *factor},
            {.colors = {{target}}}});
}

static float other_speckles(int x, int y, int channel)
{
    return speckles(x + 5, y + 3, channel);
}

static void blends_follow_their_formulas(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 2, 2);
    fg_pass pass = scale_pass(graph, target, (fg_bind){new_picture(graph, 2, 2, speckles)}, &one);
    for (fg_blend blend = FG_BLEND_NONE; blend <= FG_BLEND_MULTIPLY; blend++) {
        repaint(graph, target, other_speckles);
        fg_shader_pass_settings(pass)->draw.state.blend = blend;
        run_pass(pass);
        const float *seen = look(graph, target)->texels[1][1];
        for (int c = 0; c < 4; c++) {
            float s = speckles(1, 1, c), d = other_speckles(1, 1, c), a = speckles(1, 1, 3);
            float expected[] = {s, s * (c < 3 ? a : 1) + d * (1 - a), s + d * (1 - a), s + d,
                                s * d};
            assert_near(seen[c], expected[blend], 1e-5);
        }
    }
}

static float column_number(int x, int y, int channel)
{
    (void)y, (void)channel;
    return (float)x;
}

static void samplers_filter_and_wrap(void **state)
{
    fg_graph *graph = *state;
    fg_resource source = new_picture(graph, 2, 1, column_number);
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 4, 1);
    static const float rows[][4] = {[0] = {0, 0.25F, 0.75F, 1},
                                    [FG_NEAREST] = {0, 0, 1, 1},
                                    [FG_REPEAT] = {0.25F, 0.25F, 0.75F, 0.75F}};
    for (uint32_t sampler = 0; sampler < COUNT(rows); sampler++) {
        run_pass(scale_pass(graph, target, (fg_bind){source, sampler}, &one));
        const picture *seen = look(graph, target);
        for (int x = 0; x < 4; x++)
            assert_near(seen->texels[0][x][0], rows[sampler][x], 0.01);
    }
}

/* A triangle over the first rows and columns, counter-clockwise with the first row on top. */
static fg_pass triangle_pass(fg_graph *graph, const fg_render_desc *renders)
{
    static const float constants[20] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1, 1, 1, 1, 1};
    static const float vertices[][4] = {{9, 9, 9}, {-1, -1, 0.5F}, {1, -1, 0.5F}, {-1, 1, 0.5F}};
    static const uint32_t indices[] = {7, 0, 2, 1};
    fg_program program = fg_create_program(
        graph, &(fg_program_desc){"solid", solid_vert, solid_frag, .vertex_stride = 16});
    return fg_create_shader_pass(
        graph, "triangle",
        &(fg_shader_pass_desc){
            .draw = {program, .constants = constants, .constants_size = sizeof constants,
                     .vertices = {new_buffer(graph, vertices, sizeof vertices), 16},
                     .indices = {new_buffer(graph, indices, sizeof indices), 4}, .count = 3},
            .renders = *renders});
}

static void faces_and_rows_are_the_same_way_up_everywhere(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 8, 8);
    fg_pass pass = triangle_pass(graph, &(fg_render_desc){.colors = {{target, FG_CLEAR}}});
    for (fg_cull cull = FG_CULL_NONE; cull <= FG_CULL_FRONT; cull++) {
        fg_shader_pass_settings(pass)->draw.state.cull = cull;
        run_pass(pass);
        const picture *seen = look(graph, target);
        assert_near(seen->texels[1][5][0], cull != FG_CULL_FRONT, 0);
        assert_near(seen->texels[6][5][0], 0, 0);
    }
}

static void an_indirect_draw_counts_instances(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 8, 8);
    fg_pass pass = triangle_pass(graph, &(fg_render_desc){.colors = {{target, FG_CLEAR}}});
    fg_draw_desc *draw = &fg_shader_pass_settings(pass)->draw;
    draw->state.blend = FG_BLEND_ADD;
    draw->indices.offset = 0;
    static const uint32_t words[] = {0, 3, 5, 1, 0, 0};
    draw->indirect = (fg_buffer_offset){new_buffer(graph, words, sizeof words), 4};
    run_pass(pass);
    assert_near(look(graph, target)->texels[1][1][0], 5, 0);
}

static void depth_and_stencil_are_tested_under_their_masks(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 8, 8);
    fg_resource depth = new_texture(graph, FG_DEPTH24_PLUS_STENCIL8, 8, 8);
    fg_pass pass = triangle_pass(graph, &(fg_render_desc){.colors = {{target, FG_CLEAR}},
                                                          .depth = {depth, FG_CLEAR},
                                                          .stencil_load = FG_CLEAR});
    fg_shader_pass_desc *settings = fg_shader_pass_settings(pass);
    settings->draw.state = (fg_draw_state){.depth_write = true,
                                           .stencil_op = FG_STENCIL_REPLACE,
                                           .stencil_reference = 0x35,
                                           .stencil_unwritten = 0xf0};
    run_pass(pass);
    settings->renders.depth.load = settings->renders.stencil_load = FG_READ_ONLY;
    static const struct {
        fg_draw_state state;
        bool drawn;
    } cases[] = {
        {{.depth_test = FG_LESS}, false},
        {{.depth_test = FG_LESS_EQUAL}, true},
        {{.depth_test = FG_LESS, .depth_bias = -64}, true},
        {{.stencil_test = FG_EQUAL, .stencil_reference = 0x05}, true},
        {{.stencil_test = FG_EQUAL, .stencil_reference = 0x35}, false},
        {{.stencil_test = FG_EQUAL, .stencil_reference = 0x35, .stencil_untested = 0x30}, true},
        {{.stencil_test = FG_GREATER, .stencil_reference = 0x06}, true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        settings->draw.state = cases[i].state;
        run_pass(pass);
        assert_near(look(graph, target)->texels[1][1][0], cases[i].drawn, 0);
    }
    settings->draw.state.depth_write = true;
    assert_pass_fails(pass, FG_ERROR_USAGE, "read-only");
}

enum {
    CHUNKS = 8,
    DISPATCHES = 100 /* of each chunk: more in all than one descriptor pool holds */
};

static void tally_chunk(fg_context *context, void *user)
{
    fg_dispatch_desc dispatch = *(const fg_dispatch_desc *)user;
    uint32_t constants[] = {fg_chunk(context), fg_chunk(context) + 1};
    dispatch.constants = constants;
    dispatch.constants_size = sizeof constants;
    for (int i = 0; i < DISPATCHES; i++)
        fg_dispatch(context, &dispatch);
}

static fg_dispatch_desc new_tally(fg_graph *graph)
{
    return (fg_dispatch_desc){
        fg_create_program(graph, &(fg_program_desc){"tally", .compute = tally_comp}),
        {[3] = {new_buffer(graph, (uint32_t[CHUNKS]){0}, sizeof(uint32_t[CHUNKS]))}},
        .groups = {1}};
}

static void begin_tally(fg_graph *graph, fg_dispatch_desc *dispatch)
{
    fg_begin(graph, NULL);
    fg_pass pass = fg_execute(fg_add_pass(graph, "tally", FG_COMPUTE), tally_chunk, dispatch);
    fg_binds(pass, dispatch->program, dispatch->bindings);
    fg_parallel(pass, CHUNKS);
}

static void jobs_share_a_program_that_outlives_its_handle(void **state)
{
    fg_graph *graph = *state;
    fg_jobs jobs = pool_start(3);
    fg_set_jobs(graph, &jobs);
    fg_dispatch_desc dispatch = new_tally(graph);
    for (int frame = 0; frame < 3; frame++) {
        begin_tally(graph, &dispatch);
        end_frame(graph);
    }
    fg_destroy_program(dispatch.program); /* with frames in flight */
    uint32_t words[CHUNKS];
    get_bytes(graph, (fg_region){dispatch.bindings[3].resource}, words, sizeof words);
    for (uint32_t chunk = 0; chunk < CHUNKS; chunk++)
        assert_int_equal(words[chunk], 3 * DISPATCHES * 8 * (chunk + 1));
    fg_set_jobs(graph, NULL);
    pool_stop(&jobs);

    fg_create_program(graph, &(fg_program_desc){.compute = tally_comp}); /* takes its place */
    begin_tally(graph, &dispatch);
    assert_frame_fails(graph, FG_ERROR_STALE_HANDLE, "destroyed");
}

static void bad_programs_are_refused(void **state)
{
    fg_graph *graph = *state;
    static const uint32_t noise[8] = {1, 2, 3};
    const struct {
        fg_program_desc desc;
        const char *words;
    } cases[] = {
        {{"bad"}, "either a compute shader"},
        {{"bad", .fragment = scale_frag, .compute = tally_comp}, "either a compute shader"},
        {{"bad", .fragment = {noise, sizeof noise}}, "not SPIR-V"},
        {{"bad", .fragment = tally_comp}, "no entry point"},
        {{"bad", .fragment = other_set_frag}, "\"stray\" in the fragment shader"},
        {{"bad", .fragment = normal_frag}, "\"normal\" in the fragment shader has no output"},
        {{"bad", solid_vert, normal_frag}, "has no output of the vertex shader"},
        {{"bad", solid_vert, .vertex_stride = 8}, "vertex_stride"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_begin(graph, NULL);
        assert_null(fg_create_program(graph, &cases[i].desc).owner);
        assert_frame_fails(graph, FG_ERROR_ARGUMENT, cases[i].words);
    }
}

static void bad_bindings_are_refused(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 2, 2);
    fg_pass pass = scale_pass(graph, target, (fg_bind){0}, NULL);
    fg_shader_pass_desc *settings = fg_shader_pass_settings(pass);
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "set bindings[0]");
    settings->draw.bindings[0].resource = new_texture(graph, FG_R32_UINT, 2, 2);
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "4 bytes of push constants");
    settings->draw.constants = &one;
    assert_pass_fails(pass, FG_ERROR_USAGE, "another kind of number");
    settings->renders.colors[0].resource = settings->draw.bindings[0].resource;
    settings->draw.bindings[0].resource = new_picture(graph, 2, 2, speckles);
    assert_pass_fails(pass, FG_ERROR_ATTACHMENTS, "r32uint");
    settings->renders.colors[0].resource = target;
    run_pass(pass);
    assert_true(matches(look(graph, target), speckles, 0));
}

static void bad_geometry_is_refused(void **state)
{
    fg_graph *graph = *state;
    fg_pass pass = triangle_pass(
        graph, &(fg_render_desc){.colors = {{new_texture(graph, FG_RGBA8_UNORM, 2, 2)}}});
    fg_draw_desc *draw = &fg_shader_pass_settings(pass)->draw;
    draw->count = 6;
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "needs 24 bytes from offset 4");
    draw->indices = (fg_buffer_offset){0};
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "needs 92 bytes from offset 16");
    draw->vertices.offset = 2;
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "multiple of 4");
    draw->vertices = (fg_buffer_offset){0};
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "set `vertices`");
}

static void bad_dispatches_are_refused(void **state)
{
    fg_graph *graph = *state;
    fg_dispatch_desc dispatch = new_tally(graph);
    dispatch.threads[0] = 4 * FG_MAX_GROUPS + 1;
    begin_tally(graph, &dispatch);
    assert_frame_fails(graph, FG_ERROR_ARGUMENT, "only one of");
    dispatch.groups[0] = 0;
    begin_tally(graph, &dispatch);
    assert_frame_fails(graph, FG_ERROR_LIMIT, "65536 groups");

    dispatch.threads[0] = 1;
    fg_begin(graph, NULL);
    fg_execute(fg_add_pass(graph, "forgetful", FG_COMPUTE), tally_chunk, &dispatch);
    assert_frame_fails(graph, FG_ERROR_UNDECLARED, "forgetful");
    fg_begin(graph, NULL);
    fg_reads(fg_execute(fg_add_pass(graph, "reader", FG_COMPUTE), tally_chunk, &dispatch),
             dispatch.bindings[3].resource, FG_STORAGE);
    assert_frame_fails(graph, FG_ERROR_USAGE, "declare the write");
    fg_begin(graph, NULL);
    fg_writes(fg_execute(fg_add_pass(graph, "painter", FG_RENDER), tally_chunk, &dispatch),
              new_texture(graph, FG_RGBA8_UNORM, 2, 2), FG_COLOR);
    assert_frame_fails(graph, FG_ERROR_CALL_ORDER, "compute or plain pass");
}

int test_programs(void)
{
    const struct CMUnitTest programs[] = {GPU_TEST(blends_follow_their_formulas),
                                          GPU_TEST(samplers_filter_and_wrap),
                                          GPU_TEST(faces_and_rows_are_the_same_way_up_everywhere),
                                          GPU_TEST(an_indirect_draw_counts_instances),
                                          GPU_TEST(depth_and_stencil_are_tested_under_their_masks),
                                          GPU_TEST(jobs_share_a_program_that_outlives_its_handle),
                                          GPU_TEST(bad_programs_are_refused),
                                          GPU_TEST(bad_bindings_are_refused),
                                          GPU_TEST(bad_geometry_is_refused),
                                          GPU_TEST(bad_dispatches_are_refused)};
    return GPU_RUN_TESTS(programs);
}
