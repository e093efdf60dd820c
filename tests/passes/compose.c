/* The compose pass, with tone mapping and auto-exposure. */
#include "world.h"

static float srgb_of_speckles(int x, int y, int channel)
{
    float linear = speckles(x, y, channel);
    if (channel == 3)
        return linear;
    return linear < 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

static void only_targets_without_floats_get_srgb(void **state)
{
    fg_graph *graph = *state;
    fg_resource color = new_picture(graph, 16, 8, speckles);
    static const fg_format formats[] = {FG_RGBA32_FLOAT, FG_RGBA8_UNORM, FG_RGBA8_SRGB};
    for (size_t i = 0; i < COUNT(formats); i++) {
        fg_resource target = new_texture(graph, formats[i], 16, 8);
        run_pass(fg_create_compose_pass(graph, NULL, &(fg_compose_desc){color, target}));
        assert_true(i ? matches(look(graph, target), srgb_of_speckles, 1.5F / 255)
                      : matches(look(graph, target), speckles, 1e-5F));
    }
}

static float level;
static float flat(int x, int y, int channel)
{
    (void)x, (void)y;
    return channel < 3 ? level : 1;
}

static void dither_shows_a_level_between_two_codes(void **state)
{
    fg_graph *graph = *state;
    level = powf((100.3F / 255 + 0.055F) / 1.055F, 2.4F);
    fg_compose_desc desc = {new_picture(graph, 32, 32, flat),
                            new_texture(graph, FG_RGBA8_UNORM, 32, 32)};
    run_pass(fg_create_compose_pass(graph, NULL, &desc));
    const picture *seen = look(graph, desc.target);
    double sum = 0;
    for (int i = 0; i < 32 * 32; i++)
        sum += seen->texels[i / 32][i % 32][0];
    assert_near(sum / (32 * 32) * 255, 100.3, 0.05);
}

/* Up to 8, and mostly dark. */
static float light(int x, int y, int channel)
{
    return channel < 3 ? 8 * powf(speckles(x, y, channel), 4) : 1;
}

static float reinhard(int x, int y, int channel)
{
    float exposed = 4 * light(x, y, channel);
    return channel < 3 ? exposed / (1 + exposed) : 1;
}

static float neutral(int x, int y, int channel)
{
    vec3 color = {light(x, y, 0), light(x, y, 1), light(x, y, 2)};
    float least = glm_vec3_min(color);
    glm_vec3_subs(color, least < 0.08F ? least - 6.25F * least * least : 0.04F, color);
    float peak = glm_vec3_max(color);
    if (channel == 3 || peak < 0.76F)
        return channel < 3 ? color[channel] : 1;
    float new_peak = 1 - 0.24F * 0.24F / (peak - 0.52F);
    float desaturation = 1 - 1 / (0.15F * (peak - new_peak) + 1);
    return glm_lerp(color[channel] * new_peak / peak, new_peak, desaturation);
}

static float aces(int x, int y, int channel)
{
    static vec3 in[] = {{0.59719F, 0.35458F, 0.04823F},
                        {0.076F, 0.90834F, 0.01566F},
                        {0.0284F, 0.13383F, 0.83777F}};
    static vec3 out[] = {{1.60475F, -0.53108F, -0.07367F},
                         {-0.10208F, 1.10813F, -0.00605F},
                         {-0.00327F, -0.07276F, 1.07602F}};
    vec3 fitted, color = {light(x, y, 0), light(x, y, 1), light(x, y, 2)};
    for (int i = 0; i < 3; i++) {
        float v = glm_vec3_dot(in[i], color);
        fitted[i] = (v * v + 0.0245786F * v - 0.000090537F) /
                    (0.983729F * v * v + 0.432951F * v + 0.238081F);
    }
    return channel < 3 ? glm_clamp_zo(glm_vec3_dot(out[channel], fitted)) : 1;
}

static void tone_curves_match_their_formulas_and_switch_off(void **state)
{
    fg_graph *graph = *state;
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 16, 16);
    fg_pass compose = fg_create_compose_pass(
        graph, NULL, &(fg_compose_desc){new_picture(graph, 16, 16, light), target});
    fg_pass tone_map = fg_create_tone_map(graph, NULL, NULL);
    fg_append(compose, FG_BEFORE_PASSES, tone_map);
    pattern *const curves[] = {aces, neutral, reinhard};
    for (fg_tone_curve curve = FG_ACES_CURVE; curve <= FG_REINHARD_CURVE; curve++) {
        *fg_tone_map_settings(tone_map) =
            (fg_tone_map_desc){curve, curve == FG_REINHARD_CURVE ? 2 : 0};
        run_pass(compose);
        assert_true(matches(look(graph, target), curves[curve], 1e-4F));
    }
    assert_pass_fails(tone_map, FG_ERROR_USAGE, "compose pass");
    fg_set_enabled(tone_map, false);
    run_pass(compose);
    assert_true(matches(look(graph, target), light, 1e-4F));
}

typedef struct meter {
    fg_pass compose, exposure;
} meter;

static meter new_meter(fg_graph *graph, const fg_compose_desc *desc)
{
    meter made = {fg_create_compose_pass(graph, NULL, desc),
                  fg_create_auto_exposure(graph, NULL, NULL)};
    fg_append(made.compose, FG_BEFORE_PASSES, made.exposure);
    return made;
}

/* The stops by which one frame of that pattern is brightened. */
static double stops_for(meter m, pattern *values)
{
    const fg_compose_desc *desc = fg_compose_settings(m.compose);
    repaint(m.compose.graph, desc->color, values);
    run_pass(m.compose);
    return log2((double)look(m.compose.graph, desc->target)->texels[5][5][0] / values(5, 5, 0));
}

/* Columns of 1 and 16, whose geometric mean is 4, with a row of sun, near black and nothing. */
static float outliers(int x, int y, int channel)
{
    (void)channel;
    static const float rows[] = {5000, 1e-4F, 0};
    if (y < 3)
        return rows[y];
    return x % 2 ? 1 : 16;
}

static void exposure_starts_adapted_and_then_eases(void **state)
{
    fg_graph *graph = *state;
    meter m = new_meter(graph, &(fg_compose_desc){new_texture(graph, FG_RGBA32_FLOAT, 20, 19),
                                                  new_texture(graph, FG_RGBA32_FLOAT, 20, 19)});
    double first = log2(0.18 / 4), second = log2(0.18 / 0.03);
    assert_near(stops_for(m, outliers), first, 0.02);
    level = 0.03F;
    fg_exposure_desc *settings = fg_exposure_settings(m.exposure);
    *settings = (fg_exposure_desc){.speed = 3, .elapsed = 0.1F};
    assert_near(stops_for(m, flat), second + (first - second) * exp(-0.3), 0.02);
    *settings = (fg_exposure_desc){.key = 0.5F, .elapsed = 100};
    assert_near(stops_for(m, flat), log2(0.5 / 0.03), 0.03);
    settings->limit = 1.5F;
    assert_near(stops_for(m, flat), 1.5, 1e-3);
    fg_set_enabled(m.exposure, false);
    assert_near(stops_for(m, flat), 0, 1e-5);
}

static void exposure_starts_anew_after_a_cut_or_a_pause(void **state)
{
    fg_graph *graph = *state;
    meter m = new_meter(graph, &(fg_compose_desc){new_texture(graph, FG_RGBA32_FLOAT, 8, 8),
                                                  new_texture(graph, FG_RGBA32_FLOAT, 8, 8)});
    level = 0.18F;
    assert_near(stops_for(m, flat), 0, 0.03);
    level *= 16;
    fg_restart(m.exposure);
    assert_near(stops_for(m, flat), -4, 0.03);
    fg_set_enabled(m.exposure, false);
    for (int frame = 0; frame < 8; frame++)
        run_pass(m.compose);
    fg_set_enabled(m.exposure, true);
    level /= 64;
    assert_near(stops_for(m, flat), 2, 0.03);

    fg_begin(graph, NULL);
    fg_restart(m.compose);
    assert_frame_fails(graph, FG_ERROR_ARGUMENT, "fg_restart");
}

static float dark_beside_bright(int x, int y, int channel)
{
    (void)y;
    if (channel == 3)
        return 1;
    return x < 8 ? 0.01F : 20;
}

static void each_camera_is_metered_and_composed_in_its_own_rectangle(void **state)
{
    fg_graph *graph = *state;
    fg_resource color = new_picture(graph, 16, 8, dark_beside_bright);
    fg_resource target = new_texture(graph, FG_RGBA32_FLOAT, 33, 16);
    meter meters[2];
    for (int half = 0; half < 2; half++) {
        meters[half] = new_meter(graph, &(fg_compose_desc){.target = target});
        fg_camera_append(half_camera(graph, color, half), FG_AFTER_PASSES, meters[half].compose);
    }
    run_cameras(graph);
    level = 0.18F;
    assert_true(matches(look(graph, target), flat, 0.004F));

    fg_compose_settings(meters[1].compose)->color = target;
    assert_pass_fails(meters[1].compose, FG_ERROR_ARGUMENT, "not `color` itself");
}

int test_compose(void)
{
    const struct CMUnitTest compose[] = {
        GPU_TEST(only_targets_without_floats_get_srgb),
        GPU_TEST(dither_shows_a_level_between_two_codes),
        GPU_TEST(tone_curves_match_their_formulas_and_switch_off),
        GPU_TEST(exposure_starts_adapted_and_then_eases),
        GPU_TEST(exposure_starts_anew_after_a_cut_or_a_pause),
        GPU_TEST(each_camera_is_metered_and_composed_in_its_own_rectangle)};
    return GPU_RUN_TESTS(compose);
}
