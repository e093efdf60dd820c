/* Effects that spread light: the Gaussian blur, and bloom. */
#include "passes/ready/ready.h"

#include "bloom_down.frag.h"
#include "bloom_up.frag.h"
#include "blur.frag.h"

#include <float.h>

enum {
    MAX_BLOOM_LEVELS = 8
};

/* The three shaders all take the area of their source, and up to four numbers. */
static void add_filter(fgi_ready *ready, const char *step, fg_spirv shader, const fgi_area *target,
                       const fgi_area *source, fg_blend blend, const float numbers[4])
{
    float constants[8];
    memcpy(constants, source->bounds, sizeof source->bounds);
    memcpy(constants + 4, numbers, sizeof(float[4]));
    fgi_add_draw(ready, step, shader, target,
                 &(fg_draw_desc){.bindings = {fgi_bind_area(source)},
                                 .constants = constants,
                                 .constants_size = sizeof constants,
                                 .state.blend = blend});
}

static bool create_blur(fgi_ready *ready)
{
    return fgi_setting(ready, "sigma", &((fg_blur_desc *)fgi_state(ready))->sigma, 2, 64);
}

static void declare_blur(fgi_ready *ready)
{
    fg_blur_desc desc = *(fg_blur_desc *)fgi_state(ready);
    fgi_area color;
    if (!fgi_setting(ready, "sigma", &desc.sigma, 0, 64) || desc.sigma == 0 ||
        !fgi_find_area(ready, "color", desc.color, FG_COLOR_ASPECT, &color))
        return;
    fgi_area rows = fgi_scratch(ready, "rows", fgi_working_format(color.format), color.rect.width,
                                color.rect.height);
    add_filter(ready, "x", blur_frag, &rows, &color, FG_BLEND_NONE, (float[4]){1, 0, desc.sigma});
    add_filter(ready, "y", blur_frag, &color, &rows, FG_BLEND_NONE, (float[4]){0, 1, desc.sigma});
}

static const fgi_ready_type blur = {.name = "Blur",
                                    .desc_size = sizeof(fg_blur_desc),
                                    .create = create_blur,
                                    .declare = declare_blur};

fg_pass fg_create_blur(fg_graph *graph, const char *name, const fg_blur_desc *desc)
{
    return fgi_create_ready(graph, name, &blur, desc);
}

fg_blur_desc *fg_blur_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &blur);
}

/* Halves levels[0] again and again, and returns the number of the smallest. */
static uint32_t add_pyramid(fgi_ready *ready, fgi_area *levels, float threshold)
{
    uint32_t level = 0;
    do {
        const fgi_area *larger = &levels[level++];
        fgi_label step = fgi_numbered("down", level);
        levels[level] = fgi_scratch(ready, step.text, FG_RGBA16_FLOAT, (larger->rect.width + 1) / 2,
                                    (larger->rect.height + 1) / 2);
        add_filter(ready, step.text, bloom_down_frag, &levels[level], larger, FG_BLEND_NONE,
                   (float[4]){level == 1 ? 1 : 0, threshold});
    } while (level < MAX_BLOOM_LEVELS &&
             FGI_MIN(levels[level].rect.width, levels[level].rect.height) >= 16);
    return level;
}

static bool create_bloom(fgi_ready *ready)
{
    return fgi_setting(ready, "intensity", &((fg_bloom_desc *)fgi_state(ready))->intensity, 0.05F,
                       1);
}

static void declare_bloom(fgi_ready *ready)
{
    fg_bloom_desc desc = *(fg_bloom_desc *)fgi_state(ready);
    fgi_area levels[MAX_BLOOM_LEVELS + 1];
    if (!fgi_setting(ready, "intensity", &desc.intensity, 0, 1) || desc.intensity == 0 ||
        !fgi_setting(ready, "spread", &desc.spread, 0.7F, 1) ||
        !fgi_setting(ready, "threshold", &desc.threshold, 0, FLT_MAX) ||
        !fgi_find_area(ready, "color", desc.color, FG_COLOR_ASPECT, &levels[0]))
        return;
    /* Each level gives up the share that it receives, so the sum of the light stays the same. */
    for (uint32_t level = add_pyramid(ready, levels, desc.threshold); level > 0; level--) {
        fgi_label step = fgi_numbered("up", level);
        float share = level > 1 ? desc.spread : desc.intensity;
        float given_up = level == 1 && desc.threshold > 0 ? 0 : share;
        add_filter(ready, step.text, bloom_up_frag, &levels[level - 1], &levels[level],
                   FG_BLEND_PREMULTIPLIED, (float[4]){share, given_up});
    }
}

static const fgi_ready_type bloom = {.name = "Bloom",
                                     .desc_size = sizeof(fg_bloom_desc),
                                     .create = create_bloom,
                                     .declare = declare_bloom};

fg_pass fg_create_bloom(fg_graph *graph, const char *name, const fg_bloom_desc *desc)
{
    return fgi_create_ready(graph, name, &bloom, desc);
}

fg_bloom_desc *fg_bloom_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &bloom);
}
