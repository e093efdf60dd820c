/* A plausible renderer: views of different sizes, each with its own choice of techniques. */
#include "generate.h"

#include <stdio.h>

enum {
    MOST_LIGHTS = 6,
    MOST_GBUFFERS = 5,
    MOST_BLOOM_LEVELS = 6
};

typedef struct view {
    maker *m;
    uint32_t width, height;
    uint32_t richness; /* the chance of each optional technique, in percent */
    fg_resource draws, depth, color, occlusion, fog;
    fg_resource shadows[MOST_LIGHTS];
} view;

static bool maybe(view *v)
{
    return chance(v->m, v->richness);
}

static fg_resource screen_texture(view *v, const char *name, fg_format format, uint32_t shift)
{
    return add_texture(v->m, name, format, v->width >> shift, v->height >> shift);
}

static void sample(fg_pass pass, fg_resource texture)
{
    if (texture.id)
        fg_reads(pass, texture, FG_SAMPLED);
}

/* A full-screen pass from one or two textures to `output`, which it returns. */
static fg_resource effect(view *v, const char *name, fg_pass_kind kind, fg_resource output,
                          fg_resource first, fg_resource second)
{
    fg_pass pass = add_pass(v->m, name, kind);
    sample(pass, first);
    sample(pass, second);
    overwrite(pass, output, kind == FG_RENDER ? FG_COLOR : FG_STORAGE, FG_DISCARD, FG_NONE);
    if (kind == FG_COMPUTE && chance(v->m, 30))
        fg_async(pass);
    return output;
}

static fg_resource cull(view *v)
{
    fg_resource draws = add_resource(
        v->m, "draws", (fg_resource_desc){.size = (uint64_t)between(v->m, 1, 64) << 16});
    fg_pass pass = add_pass(v->m, "cull", FG_COMPUTE);
    fg_reads(pass, v->m->scene, FG_STORAGE);
    overwrite(pass, draws, FG_STORAGE, chance(v->m, 10) ? FG_CLEAR : FG_DISCARD, FG_NONE);
    return draws;
}

static fg_pass draw_geometry(view *v, const char *name, fg_resource draws)
{
    fg_pass pass = add_pass(v->m, name, FG_RENDER);
    fg_reads(pass, v->m->scene, FG_STORAGE);
    if (draws.id)
        fg_reads(pass, draws, FG_INDIRECT);
    return pass;
}

/* A spot light, cascades or a cube. */
static fg_resource shadow(view *v)
{
    static const uint32_t layer_counts[] = {1, 1, 3, 4, 6};
    uint32_t side = 256U << between(v->m, 0, 3);
    uint32_t layers = layer_counts[between(v->m, 0, 4)];
    fg_format format = chance(v->m, 50) ? FG_DEPTH16_UNORM : FG_DEPTH32_FLOAT;
    fg_resource map = add_resource(
        v->m, "shadow", (fg_resource_desc){format, side, side, .layers = layers > 1 ? layers : 0});
    for (uint32_t layer = 0; layer < layers; layer++) {
        fg_resource draws = v->draws.id ? cull(v) : v->draws;
        overwrite(draw_geometry(v, "shadow.draw", draws), map, FG_DEPTH, FG_CLEAR,
                  layers > 1 ? layer : FG_NONE);
    }
    return map;
}

static void read_lights(view *v, fg_pass pass)
{
    for (int i = 0; i < MOST_LIGHTS; i++)
        sample(pass, v->shadows[i]);
    sample(pass, v->occlusion);
}

static void ambient_occlusion(view *v)
{
    fg_resource none = {0};
    fg_resource pyramid = add_resource(
        v->m, "hiz",
        (fg_resource_desc){FG_R32_FLOAT, v->width / 2, v->height / 2, .mips = between(v->m, 3, 7)});
    fg_pass first = add_pass(v->m, "hiz.copy", FG_COMPUTE);
    sample(first, v->depth);
    fg_writes_with(first, &(fg_use){pyramid, FG_STORAGE, FG_DISCARD, .mips = 1});
    reduce_mips(v->m, pyramid, 0);
    v->occlusion =
        effect(v, "ao", FG_COMPUTE, screen_texture(v, "ao", FG_R32_FLOAT, 1), pyramid, none);
    for (uint32_t i = between(v->m, 0, 2); i > 0; i--)
        v->occlusion = effect(v, "ao.blur", FG_COMPUTE, screen_texture(v, "ao", FG_R32_FLOAT, 1),
                              v->occlusion, v->depth);
}

static void shade_deferred(view *v)
{
    static const fg_format formats[MOST_GBUFFERS] = {
        FG_RGBA8_SRGB, FG_RGB10A2_UNORM, FG_RGBA8_UNORM, FG_RG16_FLOAT, FG_RG11B10_FLOAT};
    fg_resource gbuffer[MOST_GBUFFERS] = {{0}};
    uint32_t count = between(v->m, 2, MOST_GBUFFERS);
    for (uint32_t i = 0; i < count; i++)
        gbuffer[i] = screen_texture(v, "gbuffer", formats[i], 0);
    for (uint32_t part = 0, parts = between(v->m, 1, 3); part < parts; part++) {
        fg_pass pass = draw_geometry(v, part ? "decals" : "gbuffer.draw", v->draws);
        for (uint32_t i = 0; i < count; i++)
            overwrite(pass, gbuffer[i], FG_COLOR, part ? FG_KEEP : FG_CLEAR, FG_NONE);
        overwrite(pass, v->depth, FG_DEPTH, part ? FG_KEEP : FG_CLEAR, FG_NONE);
    }
    if (maybe(v))
        ambient_occlusion(v);
    bool tiled = chance(v->m, 50);
    fg_pass light = add_pass(v->m, "light", tiled ? FG_COMPUTE : FG_RENDER);
    for (uint32_t i = 0; i < count; i++)
        sample(light, gbuffer[i]);
    sample(light, v->depth);
    read_lights(v, light);
    overwrite(light, v->color, tiled ? FG_STORAGE : FG_COLOR, FG_DISCARD, FG_NONE);
}

static void shade_forward(view *v)
{
    bool prepass = maybe(v);
    if (prepass)
        overwrite(draw_geometry(v, "prepass", v->draws), v->depth, FG_DEPTH, FG_CLEAR, FG_NONE);
    if (prepass && maybe(v))
        ambient_occlusion(v);
    fg_pass opaque = draw_geometry(v, "opaque", v->draws);
    read_lights(v, opaque);
    overwrite(opaque, v->color, FG_COLOR, FG_CLEAR, FG_NONE);
    overwrite(opaque, v->depth, FG_DEPTH, prepass ? FG_KEEP : FG_CLEAR, FG_NONE);
}

static void light_fog(view *v)
{
    fg_resource_desc froxels = {FG_RGBA16_FLOAT, v->width / 16, v->height / 16, .depth = 64};
    fg_resource none = {0};
    fg_resource lit = effect(v, "fog.light", FG_COMPUTE, add_resource(v->m, "froxels", froxels),
                             v->shadows[0], none);
    v->fog = effect(v, "fog.sum", FG_COMPUTE, add_resource(v->m, "fog", froxels), lit, none);
}

static void draw_layers(view *v)
{
    fg_resource behind = {0};
    for (uint32_t i = between(v->m, 1, 4); i > 0; i--) {
        if (!behind.id && chance(v->m, v->richness / 4)) {
            behind = screen_texture(v, "grab", FG_RGBA16_FLOAT, 0);
            fg_pass copy = add_pass(v->m, "grab.copy", FG_TRANSFER);
            fg_reads(copy, v->color, FG_COPY);
            overwrite(copy, behind, FG_COPY, FG_DISCARD, FG_NONE);
        }
        fg_pass pass = draw_geometry(v, "transparent", (fg_resource){0});
        sample(pass, behind);
        sample(pass, v->fog);
        fg_reads(pass, v->depth, FG_DEPTH);
        fg_writes(pass, v->color, FG_COLOR);
    }
}

static void antialias(view *v)
{
    fg_import_desc desc = {{FG_RGBA16_FLOAT, .width = v->width, .height = v->height},
                           .shared = true};
    fg_resource history = fg_import(v->m->graph, "history", &desc);
    v->color = effect(v, "taa", FG_COMPUTE, screen_texture(v, "taa", FG_RGBA16_FLOAT, 0), v->color,
                      history);
    fg_pass store = add_pass(v->m, "taa.store", FG_TRANSFER);
    fg_reads(store, v->color, FG_COPY);
    overwrite(store, history, FG_COPY, FG_DISCARD, FG_NONE);
}

static fg_resource bloom(view *v)
{
    fg_resource levels[MOST_BLOOM_LEVELS + 1] = {v->color};
    uint32_t count = between(v->m, 2, MOST_BLOOM_LEVELS);
    for (uint32_t i = 1; i <= count; i++)
        levels[i] =
            effect(v, "bloom.down", FG_RENDER, screen_texture(v, "bloom", FG_RG11B10_FLOAT, i),
                   levels[i - 1], (fg_resource){0});
    for (uint32_t i = count; i > 1; i--) {
        fg_pass pass = add_pass(v->m, "bloom.up", FG_RENDER);
        sample(pass, levels[i]);
        fg_writes(pass, levels[i - 1], FG_COLOR);
    }
    return levels[1];
}

static void post_process(view *v)
{
    fg_resource none = {0};
    if (maybe(v))
        antialias(v);
    for (int i = 0; i < 2 && maybe(v); i++) { /* reflections, then depth of field */
        fg_resource half =
            effect(v, "gather", FG_COMPUTE, screen_texture(v, "half", FG_RGBA16_FLOAT, 1), v->color,
                   v->depth);
        v->color = effect(v, "combine", FG_RENDER, screen_texture(v, "hdr", FG_RGBA16_FLOAT, 0),
                          v->color, half);
    }
    if (chance(v->m, 10)) /* which nothing shows, so it is culled */
        effect(v, "debug", FG_RENDER, screen_texture(v, "debug", FG_RGBA8_UNORM, 0), v->depth,
               none);
    fg_resource glow = maybe(v) ? bloom(v) : none;
    present(v->m, effect(v, "tonemap", FG_RENDER, screen_texture(v, "ldr", FG_RGBA8_UNORM, 0),
                         v->color, glow));
}

/* The first view is the player's; the rest are other players, mirrors, monitors and probes. */
static void add_view(maker *m, bool is_main)
{
    uint32_t height = 8 * (is_main ? between(m, 135, 270) : between(m, 32, 135));
    view v = {.m = m, .width = height * 16 / 9, .height = height};
    v.richness = is_main ? 80 : between(m, 10, 80);
    if (maybe(&v))
        v.draws = cull(&v);
    for (uint32_t i = 0, count = between(m, 1, is_main ? MOST_LIGHTS : 3);
         i < count && wants_more(m); i++)
        v.shadows[i] = shadow(&v);
    v.depth = screen_texture(&v, "depth", FG_DEPTH32_FLOAT, 0);
    v.color = screen_texture(&v, "hdr", FG_RGBA16_FLOAT, 0);
    if (chance(m, 60))
        shade_deferred(&v);
    else
        shade_forward(&v);
    if (maybe(&v))
        light_fog(&v);
    draw_layers(&v);
    post_process(&v);
}

void make_renderer(maker *m)
{
    uint32_t index = 0;
    do {
        snprintf(m->prefix, sizeof m->prefix, "view%u.", index);
        add_view(m, index++ == 0);
    } while (wants_more(m));
}
