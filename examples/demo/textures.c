#include "textures.h"

#include <stb_perlin.h>
#include <stdlib.h>

struct spot {
    vec3 color; /* as sRGB */
    float roughness;
    float height; /* in widths of the texture */
};

typedef struct spot pattern(float u, float v);

/* Fractal noise that repeats with the texture. `cells` is a power of two. */
static float noise(float u, float v, int cells, int octaves)
{
    float sum = 0;
    float weight = 1;
    for (int i = 0; i < octaves; i++, cells *= 2) {
        float scale = (float)cells;
        sum += weight * stb_perlin_noise3(u * scale, v * scale, 0.4f + scale, cells, cells, 0);
        weight /= 2;
    }
    return sum;
}

static struct spot paving(float u, float v)
{
    float from_edge = 0.5f - fmaxf(fabsf(fmodf(2 * u, 1) - 0.5f), fabsf(fmodf(2 * v, 1) - 0.5f));
    float tile = glm_smoothstep(0.002f, 0.009f, from_edge);
    bool pale = (u < 0.5f) == (v < 0.5f);
    float swirl = noise(pale ? u : v, pale ? v : u, 4, 6);
    float vein = expf(-45 * fabsf(swirl)) + 0.4f * expf(-9 * fabsf(swirl));
    struct spot spot = {.roughness = glm_lerp(0.8f, 0.1f + 0.05f * vein, tile),
                        .height = 0.0006f * tile};
    if (pale)
        glm_vec3_lerp((vec3){0.6f, 0.58f, 0.55f}, (vec3){0.48f, 0.46f, 0.44f}, vein, spot.color);
    else
        glm_vec3_lerp((vec3){0.2f, 0.26f, 0.3f}, (vec3){0.32f, 0.38f, 0.4f}, vein, spot.color);
    glm_vec3_scale(spot.color, 0.5f + 0.5f * tile, spot.color);
    return spot;
}

static struct spot limestone(float u, float v)
{
    float stain = noise(u, v, 4, 5);
    float grain = noise(u, v, 32, 3);
    struct spot spot = {.roughness = 0.7f + 0.2f * grain, .height = 0.0003f * grain};
    glm_vec3_lerp((vec3){0.82f, 0.78f, 0.71f}, (vec3){0.68f, 0.62f, 0.54f},
                  0.4f + 0.35f * stain + 0.2f * grain, spot.color);
    return spot;
}

static uint32_t add_image(struct scene *scene, uint32_t side, bool srgb)
{
    struct image image = {side, side, srgb, calloc((size_t)side * side, 4)};
    if (!image.texels)
        abort();
    arrput(scene->images, image);
    return (uint32_t)arrlen(scene->images) - 1;
}

static void put_texel(struct image *image, uint32_t index, const vec3 value)
{
    for (size_t i = 0; i < 4; i++)
        image->texels[(4 * (size_t)index) + i] =
            (uint8_t)lroundf(255 * (i < 3 ? glm_clamp_zo(value[i]) : 1));
}

static struct material paint(struct scene *scene, pattern *look, uint32_t side)
{
    struct material material = {.color = {1, 1, 1, 1}, .roughness = 1};
    for (int i = COLOR_MAP; i <= SURFACE_MAP; i++)
        material.maps[i] = add_image(scene, side, i == COLOR_MAP);
    float texel = 1 / (float)side;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            float u = (float)x * texel;
            float v = (float)y * texel;
            struct spot spot = look(u, v);
            vec3 normal = {spot.height - look(u + texel, v).height,
                           look(u, v + texel).height - spot.height, texel};
            glm_vec3_scale_as(normal, 0.5f, normal);
            glm_vec3_adds(normal, 0.5f, normal);
            uint32_t at = (y * side) + x;
            put_texel(&scene->images[material.maps[COLOR_MAP]], at, spot.color);
            put_texel(&scene->images[material.maps[NORMAL_MAP]], at, normal);
            put_texel(&scene->images[material.maps[SURFACE_MAP]], at, (vec3){1, spot.roughness, 1});
        }
    }
    return material;
}

void add_white_image(struct scene *scene)
{
    uint32_t index = add_image(scene, 1, false);
    put_texel(&scene->images[index], 0, GLM_VEC3_ONE);
}

struct material make_paving(struct scene *scene)
{
    return paint(scene, paving, 512);
}

struct material make_limestone(struct scene *scene)
{
    return paint(scene, limestone, 256);
}
