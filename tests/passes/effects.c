/* Blur and bloom. */
#include "pictures.h"

#include <framegraph/options.h>

static float sigma;

/* Each half of a picture of 24 by 10, blurred on its own. */
static float blurred_halves(int x, int y, int channel)
{
    int left = x / 12 * 12, reach = (int)(4 * sigma);
    double sum = 0, total = 0;
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) {
            double weight = exp(-(dx * dx + dy * dy) / (2.0 * sigma * sigma));
            sum += weight * speckles((int)fmin(fmax(x + dx, left), left + 11),
                                     (int)fmin(fmax(y + dy, 0), 9), channel);
            total += weight;
        }
    }
    return (float)(sum / total);
}

static void blur_is_gaussian_within_each_camera(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_texture(graph, FG_RGBA32_FLOAT, 24, 10);
    fg_pass blur = fg_create_blur(graph, NULL, NULL);
    for (int half = 0; half < 2; half++)
        fg_camera_append(half_camera(graph, image, half), FG_AFTER_PASSES, blur);
    static const float sigmas[] = {2, 0.7F, 5};
    for (size_t i = 0; i < COUNT(sigmas); i++) {
        sigma = sigmas[i];
        if (i) /* the first is the default */
            fg_blur_settings(blur)->sigma = sigma;
        repaint(graph, image, speckles);
        run_cameras(graph);
        assert_true(matches(look(graph, image), blurred_halves, 0.004F));
    }
}

static float grey(int x, int y, int channel)
{
    (void)x, (void)y;
    return channel < 3 ? 0.25F : 1;
}

/* A square of four by four in the middle of 64 by 64. */
static float spot_value;
static float spot(int x, int y, int channel)
{
    (void)channel;
    return abs(2 * x - 63) < 4 && abs(2 * y - 63) < 4 ? spot_value : 0;
}

static const picture *bloom_spot(fg_graph *graph, float value, fg_bloom_desc desc)
{
    spot_value = value;
    desc.color = new_picture(graph, 64, 64, spot);
    run_pass(fg_create_bloom(graph, NULL, &desc));
    return look(graph, desc.color);
}

static double red_sum(const picture *seen)
{
    double sum = 0;
    for (int i = 0; i < seen->width * seen->height; i++)
        sum += seen->texels[i / seen->width][i % seen->width][0];
    return sum;
}

static void bloom_scatters_its_share_evenly_and_keeps_the_sum(void **state)
{
    const picture *seen = bloom_spot(*state, 0.05F, (fg_bloom_desc){.intensity = 0.5F});
    assert_near(red_sum(seen) / (16 * 0.05), 1, 0.03);
    assert_near(seen->texels[32][32][0] / 0.05, 0.55, 0.05);
    for (int x = 34; x < 56; x++) {
        const float *glow = seen->texels[32][x];
        assert_true(glow[0] > 0 && glow[0] < seen->texels[32][x - 1][0]);
        assert_near(seen->texels[31][63 - x][0], glow[0], 0.03 * glow[0]);
        assert_near(seen->texels[x][32][0], glow[0], 0.03 * glow[0]);
    }
    const picture *tight =
        bloom_spot(*state, 0.05F, (fg_bloom_desc){.intensity = 0.5F, .spread = 0.2F});
    assert_true(tight->texels[32][48][0] < 0.3 * seen->texels[32][48][0]);
}

static void a_threshold_spares_dim_light_and_adds_the_rest(void **state)
{
    fg_bloom_desc desc = {.intensity = 0.5F, .threshold = 1};
    assert_true(matches(bloom_spot(*state, 0.4F, desc), spot, 0));
    const picture *bright = bloom_spot(*state, 8, desc);
    assert_true(bright->texels[32][32][0] > 8);
    assert_true(bright->texels[32][38][0] > 1e-3);
}

static void bloom_does_not_spread_a_bad_texel(void **state)
{
    assert_near(bloom_spot(*state, NAN, (fg_bloom_desc){0})->texels[32][36][0], 0, 0);
    assert_true(isfinite(bloom_spot(*state, INFINITY, (fg_bloom_desc){0})->texels[32][36][0]));
}

static float grey_beside_white(int x, int y, int channel)
{
    return x < 16 ? grey(x, y, channel) : 1;
}

static void bloom_leaks_nothing_between_cameras(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_picture(graph, 32, 20, grey_beside_white);
    fg_pass bloom = fg_create_bloom(graph, NULL, &(fg_bloom_desc){.intensity = 1});
    for (int half = 0; half < 2; half++)
        fg_camera_append(half_camera(graph, image, half), FG_AFTER_PASSES, bloom);
    run_cameras(graph);
    assert_true(matches(look(graph, image), grey_beside_white, 0.003F));
}

static void effects_follow_any_size_and_then_hit_the_cache(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_texture(graph, FG_RGBA32_FLOAT, 1, 1);
    fg_pass bloom = fg_create_bloom(graph, NULL, &(fg_bloom_desc){image});
    fg_append(bloom, FG_AFTER_PASSES, fg_create_blur(graph, NULL, &(fg_blur_desc){image}));
    static const uint32_t sizes[][2] = {{1, 1}, {63, 37}, {3, 64}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        fg_resize(graph, image, &(fg_resource_desc){FG_RGBA32_FLOAT, sizes[i][0], sizes[i][1]});
        repaint(graph, image, grey);
        run_pass(bloom);
        uint64_t compiles = fg_get_stats(graph).compiles;
        run_pass(bloom);
        assert_int_equal(fg_get_stats(graph).compiles, compiles);
        assert_true(matches(look(graph, image), grey, 1e-3F));
    }
}

static void a_strength_that_is_turned_down_to_zero_has_no_effect(void **state)
{
    fg_graph *graph = *state;
    fg_resource image = new_picture(graph, 16, 16, speckles);
    fg_pass bloom = fg_create_bloom(graph, NULL, &(fg_bloom_desc){image});
    fg_pass blur = fg_create_blur(graph, NULL, &(fg_blur_desc){image});
    assert_near(fg_bloom_settings(bloom)->intensity, 0.05, 1e-6);
    fg_bloom_settings(bloom)->intensity = fg_blur_settings(blur)->sigma = 0;
    run_pass(bloom);
    run_pass(blur);
    assert_true(matches(look(graph, image), speckles, 0));
}

static void unsuitable_inputs_are_named(void **state)
{
    fg_graph *graph = *state;
    fg_pass blur = fg_create_blur(graph, "soften", NULL);
    fg_blur_desc *settings = fg_blur_settings(blur);
    assert_pass_fails(blur, FG_ERROR_STALE_HANDLE, "\"soften\": `color`");
    static const fg_resource_desc unsuitable[] = {{FG_R32_UINT, 2, 2},
                                                  {FG_DEPTH32_FLOAT, 2, 2},
                                                  {FG_RGBA8_UNORM, 2, 2, .samples = 4},
                                                  {FG_RGBA8_UNORM, 2, 2, .layers = 2},
                                                  {.size = 16}};
    for (size_t i = 0; i < COUNT(unsuitable); i++) {
        settings->color = fg_create_retained(graph, "input", &unsuitable[i]);
        assert_pass_fails(blur, FG_ERROR_USAGE, "2D texture");
    }
    fg_begin(graph, NULL);
    settings->color = fg_create_transient(graph, "gone", &(fg_resource_desc){FG_R8_UNORM, 2, 2});
    assert_pass_fails(blur, FG_ERROR_STALE_HANDLE, "set it anew");
    static const float sigmas[] = {-1, 65, NAN};
    for (size_t i = 0; i < COUNT(sigmas); i++) {
        settings->sigma = sigmas[i];
        assert_pass_fails(blur, FG_ERROR_ARGUMENT, "from 0 to 64");
    }
}

int test_effects(void)
{
    const struct CMUnitTest effects[] = {
        GPU_TEST(blur_is_gaussian_within_each_camera),
        GPU_TEST(bloom_scatters_its_share_evenly_and_keeps_the_sum),
        GPU_TEST(a_threshold_spares_dim_light_and_adds_the_rest),
        GPU_TEST(bloom_does_not_spread_a_bad_texel),
        GPU_TEST(bloom_leaks_nothing_between_cameras),
        GPU_TEST(effects_follow_any_size_and_then_hit_the_cache),
        GPU_TEST(a_strength_that_is_turned_down_to_zero_has_no_effect),
        GPU_TEST(unsuitable_inputs_are_named)};
    return GPU_RUN_TESTS(effects);
}
