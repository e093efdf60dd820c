/* Temporal anti-aliasing: a jitter for the scene, and a blend with the frames before. */
#include "passes/ready/ready.h"

#include "taa.frag.h"

enum {
    JITTER_PHASES = 8
};

typedef struct taa {
    fg_taa_desc desc;
    fg_view previous; /* that the history was seen from */
    uint32_t phase;
} taa;

typedef struct taa_constants {
    float reproject[16];
    float color_area[4], depth_area[4], motion_area[4];
    float blend, far_depth;
} taa_constants;

static bool create_taa(fgi_ready *ready)
{
    ready->history =
        fg_create_history(ready->graph, fg_describe_frame_pass(ready->self)->name,
                          &(fg_resource_desc){.format = FG_RGBA16_FLOAT, .width = 1, .height = 1});
    return ready->history.id != 0;
}

static float halton(uint32_t index, uint32_t base)
{
    float value = 0, digit = 1;
    for (; index; index /= base) {
        digit /= (float)base;
        value += digit * (float)(index % base);
    }
    return value;
}

static void add_jitter(fgi_ready *ready, const fgi_area *scene)
{
    taa *state = fgi_state(ready);
    fgi_kit *kit = ready->kit;
    if (!FGI_RESERVE(kit->allocator, kit->jitters, kit->jitters.count + 1)) {
        fgi_ready_fail(ready, FG_ERROR_HOST_MEMORY, "out of host memory");
        return;
    }
    state->phase = state->phase % JITTER_PHASES + 1;
    kit->jitters.items[kit->jitters.count++] =
        (fgi_jitter){state->desc.view,
                     {(2 * halton(state->phase, 2) - 1) / scene->bounds[2],
                      (2 * halton(state->phase, 3) - 1) / scene->bounds[3]}};
}

/* From clip space now to clip space then. The views are joined first, so that their large
   translations cancel before a projection can magnify the rounding. */
static void reprojection(const fg_view *now, const fg_view *then, float matrix[16])
{
    float clip_to_view[16];
    fgi_invert(now->projection, clip_to_view);
    fgi_invert(now->world_to_view, matrix);
    fgi_multiply(then->world_to_view, matrix, matrix);
    fgi_multiply(matrix, clip_to_view, matrix);
    fgi_multiply(then->projection, matrix, matrix);
}

static void declare_taa(fgi_ready *ready)
{
    taa *state = fgi_state(ready);
    fg_taa_desc desc = state->desc;
    fgi_area color, depth, motion = {0};
    if (!fgi_claim_history(ready) || !fgi_setting(ready, "blend", &desc.blend, 0.1F, 1) ||
        !fgi_check_view(ready, desc.view) ||
        !fgi_find_area(ready, "color", desc.color, FG_COLOR_ASPECT, &color) ||
        !fgi_find_area(ready, "depth", desc.depth, FG_DEPTH_ASPECT, &depth) ||
        (desc.motion.id && !fgi_find_area(ready, "motion", desc.motion, FG_COLOR_ASPECT, &motion)))
        return;
    fg_resource_desc size = {
        .format = FG_RGBA16_FLOAT, .width = color.rect.width, .height = color.rect.height};
    fg_resize(ready->graph, ready->history, &size);
    fgi_area history = fgi_whole_area(ready->history, &size);
    bool valid = fg_is_valid(ready->graph, ready->history);
    if (!valid)
        state->phase = 0;

    taa_constants constants = {.blend = valid ? desc.blend : 1,
                               .far_depth = fgi_has_reversed_z(desc.view) ? 0 : 1};
    reprojection(desc.view, valid ? &state->previous : desc.view, constants.reproject);
    memcpy(constants.color_area, color.bounds, sizeof color.bounds);
    memcpy(constants.depth_area, depth.bounds, sizeof depth.bounds);
    memcpy(constants.motion_area, motion.bounds, sizeof motion.bounds);
    /* With no motion, its binding repeats the colour, and its empty area tells the shader so. */
    fg_draw_desc draw = {.bindings = {fgi_bind_area(&color),
                                      fgi_bind_area(&depth),
                                      fgi_bind_area(desc.motion.id ? &motion : &color),
                                      {.resource = fg_previous(ready->graph, ready->history)}},
                         .constants = &constants,
                         .constants_size = sizeof constants};
    draw.bindings[1].aspects = FG_DEPTH_ASPECT;
    fgi_add_draw(ready, "blend", taa_frag, &history, &draw);
    fgi_add_area_copy(ready, "copy", &color, &history);
    add_jitter(ready, &depth);
    state->previous = *desc.view;
}

static const fgi_ready_type taa_type = {.name = "TAA",
                                        .desc_size = sizeof(fg_taa_desc),
                                        .state_size = sizeof(taa),
                                        .create = create_taa,
                                        .declare = declare_taa};

fg_pass fg_create_taa(fg_graph *graph, const char *name, const fg_taa_desc *desc)
{
    return fgi_create_ready(graph, name, &taa_type, desc);
}

fg_taa_desc *fg_taa_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &taa_type);
}
