/* Each kind of resource, in each way that it can be used. */
#include "suite.h"

#include <string.h>

static const uint32_t six_colors[6] = {RED, GREEN, BLUE, RED + GREEN, GREEN + BLUE, RED + BLUE};

static void a_buffer_goes_through_a_chain_of_dispatches(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource last = words(graph);
    fill(graph, last, (fg_clear_value){.uints = {100}});
    for (uint32_t step = 1; step <= 6; step++) {
        fg_resource next = words(graph);
        add(graph, next, last, step);
        last = next;
    }
    probe *seen = watch(graph, last);
    finish(graph);
    assert_all(seen, 121);
}

static void draw_mesh(fg_context *context, void *desc)
{
    fg_draw(context, desc);
}

static void buffers_feed_vertices_indices_uniforms_and_indirect_draws(void **state)
{
    static const float corners[] = {-1, -1, 0, -1, -1, 0, 0, 0}, green[] = {0, 1, 0, 0};
    static const uint32_t indices[] = {0, 1, 2, 2, 1, 3}, arguments[] = {6, 1, 0, 0, 0};
    const struct {
        const void *data;
        size_t size;
        fg_usage usage;
    } inputs[] = {{corners, sizeof corners, FG_VERTEX},
                  {indices, sizeof indices, FG_INDEX},
                  {arguments, sizeof arguments, FG_INDIRECT},
                  {green, sizeof green, FG_UNIFORM}};
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource target = texture(graph, FG_RGBA8_UNORM), buffers[4];
    for (size_t i = 0; i < 4; i++) { /* through a shader, which is the harder way to wait for */
        fg_resource staged = words(graph);
        upload(graph, (fg_region){staged}, inputs[i].data, inputs[i].size);
        add(graph, buffers[i] = words(graph), staged, 0);
    }
    fg_draw_desc mesh = {program_of(graph, MESH), .bindings = {{buffers[3]}},
                         .vertices = {buffers[0]}, .indices = {buffers[1]},
                         .indirect = {buffers[2]}};
    fg_pass pass = fg_execute(fg_add_pass(graph, "mesh", FG_RENDER), draw_mesh, &mesh);
    fg_writes(pass, target, FG_COLOR);
    for (size_t i = 0; i < 4; i++)
        fg_reads(pass, buffers[i], inputs[i].usage);
    probe *seen = watch(graph, target);
    finish(graph);
    assert_rect(seen, ((fg_rect){0, 0, SIDE / 2, SIDE / 2}), GREEN, 0);
}

static void a_texture_is_drawn_stored_to_and_sampled(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource image = texture(graph, FG_RGBA8_UNORM), out = texture(graph, FG_BGRA8_UNORM);
    paint(graph, image, 0x10);
    brighten(graph, image, GREEN);
    sample(graph, out, image, OPAQUE);
    probe *seen = watch(graph, out);
    finish(graph);
    assert_all(seen, OPAQUE + GREEN + 0x100000);
}

static void formats_hold_their_clear_values(void **state)
{
    const struct {
        fg_format format;
        fg_clear_value value;
        uint32_t word;
    } cases[] = {
        {FG_R8_UNORM, {.color = {0.2F}}, 0x33333333},
        {FG_RG8_UINT, {.uints = {1, 2}}, 0x02010201},
        {FG_RGBA8_SRGB, {.color = {0.2158605F, 0, 1, 0.2F}}, 0x33ff0080},
        {FG_RGBA8_SINT, {.ints = {-1, 2, -3, 4}}, 0x04fd02ff},
        {FG_R16_UINT, {.uints = {0x1234}}, 0x12341234},
        {FG_RG16_FLOAT, {.color = {1, -2}}, 0xc0003c00},
        {FG_RGBA16_FLOAT, {.color = {1, 2, 1, 2}}, 0x40003c00},
        {FG_R32_UINT, {.uints = {0xfedcba98}}, 0xfedcba98},
        {FG_RGBA32_FLOAT, {.color = {3, 3, 3, 3}}, 0x40400000},
        {FG_RGB10A2_UNORM, {.color = {1, 0, 0, 1}}, 0xc00003ff},
        {FG_RG11B10_FLOAT, {.color = {1, 0, 0}}, 0x000003c0},
        {FG_DEPTH16_UNORM, {.depth = {0.2F}}, 0x33333333},
        {FG_DEPTH32_FLOAT, {.depth = {0.25F}}, 0x3e800000},
    };
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_begin(graph, NULL);
        fg_resource drawn = texture(graph, cases[i].format),
                    filled = texture(graph, cases[i].format);
        fg_render_desc renders = {0};
        bool depth = fg_describe_format(cases[i].format)->aspects != FG_COLOR_ASPECT;
        *(depth ? &renders.depth : renders.colors) = (fg_target){drawn, FG_CLEAR, cases[i].value};
        only_clear(graph, renders);
        fill(graph, filled, cases[i].value);
        probe *by_pass = watch(graph, drawn), *by_transfer = watch(graph, filled);
        finish(graph);
        assert_all(by_pass, cases[i].word);
        assert_all(by_transfer, cases[i].word);
    }
}

static void each_mip_is_drawn_from_the_one_before(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource chain = texture_like(graph, (fg_resource_desc){.mips = FG_ALL_MIPS});
    probe *seen[5];
    paint(graph, chain, 1);
    for (uint32_t mip = 1; mip < 5; mip++)
        draw(graph, (fg_render_desc){.colors = {{chain, FG_DISCARD, .mip = mip}}},
             (work){SAMPLE, 1, .bindings = {{chain, .mip = mip - 1, .mips = 1}}});
    for (uint32_t mip = 0; mip < 5; mip++)
        seen[mip] = watch_region(graph, (fg_region){chain, mip});
    finish(graph);
    for (uint32_t mip = 0; mip < 5; mip++) {
        assert_int_equal(seen[mip]->readback.width, SIDE >> mip);
        assert_all(seen[mip], mip + 1);
    }
}

/* Draws each of six layers, faces or slices, and samples each at `where`. */
static void check_six(fg_graph *graph, fg_resource_desc desc, shader reader,
                      const float where[6][3])
{
    fg_begin(graph, NULL);
    fg_resource stack = texture_like(graph, desc);
    probe *seen[6];
    for (uint32_t i = 0; i < 6; i++)
        draw(graph, (fg_render_desc){.colors = {{stack, .layer = i, .layers = 1}}},
             (work){FLAT, six_colors[i]});
    for (uint32_t i = 0; i < 6; i++) {
        fg_resource out = texture(graph, FG_RGBA8_UNORM);
        draw(graph, (fg_render_desc){.colors = {{out}}},
             (work){reader, .where = {where[i][0], where[i][1], where[i][2]},
                    .bindings = {{stack, FG_NEAREST}}});
        seen[i] = watch(graph, out);
    }
    finish(graph);
    for (uint32_t i = 0; i < 6; i++)
        assert_all(seen[i], six_colors[i]);
}

static void layers_are_drawn_one_by_one(void **state)
{
    static const float layers[6][3] = {{0, 0, 0}, {0, 0, 1}, {0, 0, 2},
                                       {0, 0, 3}, {0, 0, 4}, {0, 0, 5}};
    check_six(*state, (fg_resource_desc){.layers = 6}, ARRAY, layers);
}

static void cube_faces_are_drawn_one_by_one(void **state)
{
    static const float axes[6][3] = {{1}, {-1}, {0, 1}, {0, -1}, {0, 0, 1}, {0, 0, -1}};
    check_six(*state, (fg_resource_desc){.type = FG_TEXTURE_CUBE}, CUBE, axes);
}

static void slices_are_drawn_one_by_one(void **state)
{
    static const float depths[6][3] = {{0, 0, 0.1F}, {0, 0, 0.25F}, {0, 0, 0.4F},
                                       {0, 0, 0.6F}, {0, 0, 0.75F}, {0, 0, 0.9F}};
    check_six(*state, (fg_resource_desc){.depth = 6}, VOLUME, depths);
}

static void one_layer_is_read_while_another_is_written(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource array = texture_like(graph, (fg_resource_desc){.layers = 3});
    dispatch(graph, (work){BRIGHTEN, RED, .bindings = {{array, .layer = 2, .layers = 1}}});
    draw(graph, (fg_render_desc){.colors = {{array, .layers = 1}}},
         (work){SAMPLE, BLUE, .bindings = {{array, .layer = 2, .layers = 1}}});
    probe *first = watch_region(graph, (fg_region){array, .layers = 1});
    probe *rest = watch_region(graph, (fg_region){array, .layer = 1});
    finish(graph);
    assert_all(first, RED + BLUE);
    assert_rect(rest, ((fg_rect){0, SIDE, SIDE, SIDE}), RED, 0);
}

/* A frame that leaves other values in the memory that the next will get. */
static void soil_memory(fg_graph *graph)
{
    fg_begin(graph, NULL);
    fg_resource soil[] = {texture(graph, FG_RGBA8_UNORM), texture(graph, FG_RGBA8_UNORM),
                          words(graph), texture_like(graph, (fg_resource_desc){.depth = 4})};
    for (size_t i = 0; i < COUNT(soil); i++)
        fill(graph, soil[i], rgba(0x55555555));
    for (size_t i = 0; i < COUNT(soil); i++)
        watch(graph, soil[i]);
    finish(graph);
}

static void what_nothing_wrote_is_zeros(void **state)
{
    const fg_rect corner = {2, 3, 4, 5};
    const uint32_t seven = 7;
    fg_graph *graph = *state;
    soil_memory(graph);
    fg_begin(graph, NULL);
    fg_resource target = texture(graph, FG_RGBA8_UNORM), storage = texture(graph, FG_RGBA8_UNORM);
    fg_resource buffer = words(graph), volume = texture_like(graph, (fg_resource_desc){.depth = 4});
    paint_rect(graph, target, corner, RED);
    brighten(graph, storage, GREEN);
    upload(graph, (fg_region){buffer, .offset = 8}, &seven, sizeof seven);
    draw(graph, (fg_render_desc){.colors = {{volume, .layer = 1, .layers = 1}}},
         (work){FLAT, BLUE});
    probe *seen[] = {watch(graph, target), watch(graph, storage), watch(graph, buffer),
                     watch(graph, volume)};
    finish(graph);
    assert_rect(seen[0], corner, RED, 0);
    assert_all(seen[1], GREEN);
    assert_rect(seen[2], ((fg_rect){2, 0, 1, 1}), 7, 0);
    assert_rect(seen[3], ((fg_rect){0, SIDE, SIDE, SIDE}), BLUE, 0);
}

static void transients_that_share_memory_keep_their_values(void **state)
{
    fg_graph *graph = *state;
    for (uint32_t frame = 0; frame < 3; frame++) {
        fg_begin(graph, NULL);
        fg_resource last = texture(graph, FG_RGBA8_UNORM);
        paint(graph, last, frame);
        for (int step = 0; step < 12; step++) {
            fg_resource next = texture(graph, step % 3 ? FG_RGBA8_UNORM : FG_RGBA16_FLOAT);
            sample(graph, next, last, 0x0100);
            last = next;
        }
        probe *seen = watch(graph, last);
        finish(graph);
        fg_plan_stats stats = fg_get_plan(graph)->stats;
        assert_true(2 * stats.transient_bytes < stats.unaliased_bytes);
        assert_all(seen, 0x0c00 + frame);
    }
}

static void hundreds_of_textures_change_layout_at_once(void **state)
{
    fg_graph *graph = *state;
    fg_set_options(graph, &(fg_options){FG_SPEED});
    fg_begin(graph, NULL);
    probe *seen = NULL;
    for (uint32_t i = 0; i < 300; i++) {
        fg_resource each = texture(graph, FG_RGBA8_UNORM);
        only_clear(graph, (fg_render_desc){{{each, FG_CLEAR, rgba(i)}}});
        fg_reads(fg_execute(fg_add_pass(graph, "read", FG_COMPUTE), do_nothing, NULL), each,
                 FG_SAMPLED);
        if (i == 299)
            seen = watch(graph, each);
    }
    finish(graph);
    assert_true(fg_get_plan(graph)->stats.barrier_batches < 5);
    assert_all(seen, 299);
}

static void what_the_device_lacks_is_refused_and_the_next_frame_works(void **state)
{
    const fg_resource_desc impossible[] = {
        {.format = FG_RGB9E5_FLOAT},
        {.format = FG_RGBA32_FLOAT, .width = FG_MAX_EXTENT, .height = FG_MAX_EXTENT, .depth = 32}};
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(impossible); i++) {
        fg_begin(graph, NULL);
        fg_keep(paint(graph, texture_like(graph, impossible[i]), RED));
        fg_result result = fg_submit(graph); /* the texture, or drawing into it */
        assert_true(result == FG_ERROR_RESOURCE || result == FG_ERROR_UNSUPPORTED);
        assert_non_null(strstr(fg_last_error(graph)->message, "\"texture\""));
    }
    a_buffer_goes_through_a_chain_of_dispatches(state);
}

int test_resources(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(a_buffer_goes_through_a_chain_of_dispatches),
        KIT_TEST(buffers_feed_vertices_indices_uniforms_and_indirect_draws),
        KIT_TEST(a_texture_is_drawn_stored_to_and_sampled),
        KIT_TEST(formats_hold_their_clear_values),
        KIT_TEST(each_mip_is_drawn_from_the_one_before),
        KIT_TEST(layers_are_drawn_one_by_one),
        KIT_TEST(cube_faces_are_drawn_one_by_one),
        KIT_TEST(slices_are_drawn_one_by_one),
        KIT_TEST(one_layer_is_read_while_another_is_written),
        KIT_TEST(what_nothing_wrote_is_zeros),
        KIT_TEST(transients_that_share_memory_keep_their_values),
        KIT_TEST(hundreds_of_textures_change_layout_at_once),
        KIT_TEST(what_the_device_lacks_is_refused_and_the_next_frame_works),
    };
    return GPU_RUN_TESTS(tests);
}
