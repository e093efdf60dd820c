/* The passes that run the user's shaders, and what all ready-made passes have in common. */
#include "pictures.h"

#include "mirror.frag.h"
#include "ramp.comp.h"
#include "scale.frag.h"
#include "tally.comp.h"

#include <framegraph/plan.h>

static float mirrored(int x, int y, int channel)
{
    return speckles(7 - x, y, channel);
}

static float doubled(int x, int y, int channel)
{
    return 2 * speckles(x, y, channel);
}

static void a_shader_pass_renders_alone(void **state)
{
    fg_graph *graph = *state;
    fg_resource source = new_picture(graph, 8, 4, speckles);
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 8, 4);
    fg_pass pass = fg_create_shader_pass(
        graph, NULL,
        &(fg_shader_pass_desc){mirror_frag, {.bindings = {{source}}}, {.colors = {{target}}}});
    assert_int_equal(fg_render_alone(pass, NULL), FG_OK);
    assert_true(matches(look(graph, target), mirrored, 1e-5F));
}

static void shader_passes_take_the_transients_of_each_frame(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_picture(graph, 8, 4, speckles);
    float factor = 7;
    fg_pass there = fg_create_shader_pass(
        graph, NULL, &(fg_shader_pass_desc){mirror_frag, {.bindings = {{image}}}});
    fg_pass back = fg_create_shader_pass(
        graph, NULL,
        &(fg_shader_pass_desc){scale_frag,
                               {.constants = &factor, .constants_size = sizeof factor},
                               {.colors = {{image}}}});
    for (int frame = 1; frame <= 2; frame++) {
        fg_begin(graph, NULL);
        fg_resource between = fg_create_transient(
            graph, "between", &(fg_resource_desc){FG_RGBA32_FLOAT, .relative_to = image});
        fg_shader_pass_settings(there)->renders.colors[0].resource = between;
        fg_shader_pass_settings(back)->draw.bindings[0].resource = between;
        fg_add_frame_pass(there);
        fg_add_frame_pass(back);
        factor = (float)frame;
        end_frame(graph);
    }
    assert_true(matches(look(graph, image), doubled, 1e-5F));
}

static float right_half_cleared(int x, int y, int channel)
{
    return x < 4 ? speckles(x, y, channel) : (float)channel;
}

static void a_shader_pass_clears_only_its_cameras_rectangle(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_picture(graph, 8, 4, speckles);
    fg_shader_pass_desc clear = {.renders.colors = {{.load = FG_CLEAR, .clear = {{0, 1, 2, 3}}}}};
    fg_camera_append(half_camera(graph, image, 1), FG_AFTER_PASSES,
                     fg_create_shader_pass(graph, NULL, &clear));
    run_cameras(graph);
    assert_true(matches(look(graph, image), right_half_cleared, 0));
}

static void clear_tally(fg_context *context, void *user)
{
    fg_clear(context, user, NULL);
}

static void a_compute_pass_sizes_its_dispatches_in_every_way(void **state)
{
    fg_graph *graph = *state;
    uint32_t words[4] = {9, 9, 9, 9};
    fg_region tally = {new_buffer(graph, words, sizeof words)};
    static const uint32_t groups[] = {0, 7, 1, 1},
                          constants[4][2] = {{0, 1}, {1, 1}, {2, 1}, {3, 1}};
    fg_dispatch_desc dispatches[4] = {{.groups = {3, 0, 2}},
                                      {.threads = {9, 3}},
                                      {.indirect = {new_buffer(graph, groups, sizeof groups), 4}}};
    for (int i = 0; i < 4; i++) {
        dispatches[i].bindings[3].resource = tally.resource;
        dispatches[i].constants = constants[i];
        dispatches[i].constants_size = sizeof constants[i];
    }
    fg_pass pass =
        fg_create_compute_pass(graph, NULL, &(fg_compute_pass_desc){tally_comp, dispatches, 4});
    memset(dispatches, 0, sizeof dispatches); /* the pass has a copy */
    fg_on_before(pass, clear_tally, &tally);
    run_pass(pass);
    get_bytes(graph, tally, words, sizeof words);
    assert_memory_equal(words, ((uint32_t[]){6 * 8, 3 * 2 * 8, 7 * 8, 0}), sizeof words);
}

static float ramp(int x, int y, int channel)
{
    return (float)(int[]){2 * x, 3 * y, 0, 1}[channel];
}

static void a_dispatch_covers_a_mip_with_uniforms_at_an_offset(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = fg_create_persistent(
        graph, "image", &(fg_resource_desc){FG_RGBA32_FLOAT, 22, 10, .mips = 2});
    static const float slopes[68] = {[64] = 2, 3};
    fg_dispatch_desc dispatch = {
        .bindings = {{image, .mip = 1, .load = FG_DISCARD},
                     {new_buffer(graph, slopes, sizeof slopes), .offset = 256}},
        .cover = image};
    fg_pass pass =
        fg_create_compute_pass(graph, NULL, &(fg_compute_pass_desc){ramp_comp, &dispatch, 1});
    run_pass(pass);
    assert_true(matches(look_at(graph, (fg_region){image, .mip = 1}), ramp, 0));

    fg_dispatch_desc *own = fg_compute_pass_settings(pass)->dispatches;
    own->bindings[1].offset = 16;
    assert_pass_fails(pass, FG_ERROR_ARGUMENT, "multiple of 256");
    own->cover = own->bindings[0].resource = new_texture(graph, FG_RGBA8_UNORM, 2, 2);
    own->bindings[0].mip = 0;
    assert_pass_fails(pass, FG_ERROR_USAGE, "another format");
}

static float halves_mirrored(int x, int y, int channel)
{
    return speckles(x ^ 3, y, channel);
}

static void one_effect_serves_two_cameras_and_switches_off(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_picture(graph, 8, 4, speckles);
    fg_pass effect = fg_create_effect(graph, NULL, &(fg_effect_desc){mirror_frag});
    for (int half = 0; half < 2; half++)
        fg_camera_append(half_camera(graph, image, half), FG_AFTER_PASSES, effect);
    run_cameras(graph);
    assert_true(matches(look(graph, image), halves_mirrored, 1e-5F));
    fg_set_execute_enabled(effect, false);
    run_cameras(graph);
    assert_true(matches(look(graph, image), halves_mirrored, 1e-5F));
}

static void a_groups_work_lies_between_its_before_and_after_passes(void **state)
{
    fg_graph *graph = *state;
    fg_effect_desc desc = {mirror_frag, new_texture(graph, FG_RGBA8_UNORM, 2, 2)};
    fg_pass group = fg_create_effect(graph, "B", &desc);
    fg_append(group, FG_BEFORE_PASSES, fg_create_effect(graph, "A", &desc));
    fg_append(group, FG_AFTER_PASSES, fg_create_effect(graph, "C", &desc));
    run_pass(group);
    const char *names[] = {"A copy", "A draw", "A",      "B copy", "B draw",
                           "B",      "C copy", "C draw", "C"};
    for (uint32_t i = 0; i < COUNT(names); i++)
        assert_string_equal(fg_pass_at(graph, i).name, names[i]);
}

typedef struct peek {
    fg_resource image;
    float first;
} peek;

static void keep_first(const fg_readback *readback, void *user)
{
    memcpy(&((peek *)user)->first, readback->data, sizeof(float));
}

static void read_image(fg_context *context, void *user)
{
    fg_read_back(context, &(fg_region){((peek *)user)->image}, keep_first, user);
}

static void a_hook_reads_back_what_a_group_made(void **state)
{
    fg_graph *graph = *state;
    peek seen = {new_picture(graph, 8, 4, speckles)};
    fg_pass group = fg_create_effect(graph, NULL, &(fg_effect_desc){mirror_frag, seen.image});
    fg_reads(group, seen.image, FG_COPY);
    fg_on_after(group, read_image, &seen);
    assert_int_equal(fg_render_alone(group, NULL), FG_OK);
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_near(seen.first, mirrored(0, 0, 0), 1e-5);
}

static void upload_speckles(fg_context *context, void *user)
{
    float texels[4][8][4];
    for (int i = 0; i < 4 * 8 * 4; i++)
        texels[i / 32][i / 4 % 8][i % 4] = (float)speckles(i / 4 % 8, i / 32, i % 4);
    fg_upload(context, &(fg_region){((peek *)user)->image}, texels, sizeof texels);
}

static void a_groups_work_comes_between_its_hooks(void **state)
{
    fg_graph *graph = *state;
    peek seen = {fg_create_retained(graph, "image", &(fg_resource_desc){FG_RGBA32_FLOAT, 8, 4})};
    fg_pass group = fg_create_effect(graph, NULL, &(fg_effect_desc){mirror_frag, seen.image});
    fg_writes(group, seen.image, FG_COPY);
    fg_on_before(group, upload_speckles, &seen);
    fg_on_after(group, read_image, &seen);
    for (int frame = 0; frame < 2; frame++) {
        seen.first = -1;
        assert_int_equal(fg_render_alone(group, NULL), FG_OK);
        assert_int_equal(fg_finish(graph), FG_OK);
        assert_near(seen.first, mirrored(0, 0, 0), 1e-5);
    }
}

static void settings_belong_to_one_type_of_living_pass(void **state)
{
    fg_graph *graph = *state;
    fg_pass blur = fg_create_blur(graph, NULL, &(fg_blur_desc){.sigma = 3});
    assert_near(fg_blur_settings(blur)->sigma, 3, 0);
    assert_null(fg_bloom_settings(blur));
    assert_null(fg_blur_settings(fg_create_frame_pass(graph, &(fg_frame_pass_desc){0})));
    fg_destroy_frame_pass(blur);
    assert_null(fg_blur_settings(blur));

    fg_begin(graph, NULL);
    assert_int_equal(fg_create_effect(graph, "empty", NULL).id, 0);
    assert_frame_fails(graph, FG_ERROR_ARGUMENT, "empty");
    fg_effect_desc taken = {mirror_frag, .bindings = {{new_texture(graph, FG_R8_UNORM, 2, 2)}}};
    assert_pass_fails(fg_create_effect(graph, NULL, &taken), FG_ERROR_ARGUMENT, "binding 0");
}

int test_shaders(void)
{
    const struct CMUnitTest shaders[] = {
        GPU_TEST(a_shader_pass_renders_alone),
        GPU_TEST(shader_passes_take_the_transients_of_each_frame),
        GPU_TEST(a_shader_pass_clears_only_its_cameras_rectangle),
        GPU_TEST(a_compute_pass_sizes_its_dispatches_in_every_way),
        GPU_TEST(a_dispatch_covers_a_mip_with_uniforms_at_an_offset),
        GPU_TEST(one_effect_serves_two_cameras_and_switches_off),
        GPU_TEST(a_groups_work_lies_between_its_before_and_after_passes),
        GPU_TEST(a_hook_reads_back_what_a_group_made),
        GPU_TEST(a_groups_work_comes_between_its_hooks),
        GPU_TEST(settings_belong_to_one_type_of_living_pass)};
    return GPU_RUN_TESTS(shaders);
}
