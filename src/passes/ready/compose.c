/* From light to the screen. Auto-exposure and tone mapping join the compose pass's one draw. */
#include "passes/ready/ready.h"

#include "compose.frag.h"
#include "compose_exposed.frag.h"
#include "exposure_adapt.comp.h"
#include "exposure_histogram.comp.h"

#include <float.h>
#include <math.h>

enum {
    HISTOGRAM_BINS = 128, /* as in exposure.glsl */
    METERED_SIDE = 256,   /* the most samples that the histogram takes, along each axis */
    NO_CURVE = -1
};

typedef struct compose {
    fg_compose_desc desc;
    /* What its before passes have added in this frame: */
    fg_resource exposure;
    fg_tone_map_desc tone_map;
    bool has_curve;
} compose;

typedef struct compose_constants {
    float area[4];
    float scale, levels;
    int32_t curve;
    uint32_t encodes, target_is_srgb;
} compose_constants;

/* The compose pass that this one works for. */
static compose *composer_of(fgi_ready *ready)
{
    if (ready->kit->composing)
        return fgi_state(ready->kit->composing);
    fgi_ready_fail(ready, FG_ERROR_USAGE,
                   "only a compose pass can apply it; append it to the FG_BEFORE_PASSES of one");
    return NULL;
}

/* ---- The compose pass ---- */

static void start_composing(fgi_ready *ready)
{
    compose *state = fgi_state(ready);
    *state = (compose){.desc = state->desc};
    ready->outer = ready->kit->composing;
    ready->kit->composing = ready;
}

/* Edges are rounded as a camera's are, so that the two agree. */
static int32_t edge(float fraction, uint32_t extent)
{
    return (int32_t)fmin(fmax(floor((double)fraction * extent + 0.5), -FG_MAX_EXTENT),
                         2.0 * FG_MAX_EXTENT);
}

static bool is_unset(const float rect[4])
{
    return rect[0] == 0 && rect[1] == 0 && rect[2] == 0 && rect[3] == 0;
}

static bool find_target(fgi_ready *ready, const fgi_area *color, fgi_area *target)
{
    const fg_compose_desc *desc = fgi_state(ready);
    fg_resource resource = desc->target.id ? desc->target : fg_backbuffer(ready->graph);
    fg_resource_desc size = fg_describe(ready->graph, resource);
    if (!size.format && !desc->target.id)
        return fgi_ready_fail(
            ready, FG_ERROR_ATTACHMENTS,
            "this frame has no back buffer; give fg_begin one, or name a `target`");
    if (!size.format || resource.id == color->resource.id)
        return fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                              "`target` must be a texture of this frame, and not `color` itself");
    *target = fgi_whole_area(resource, &size);
    const fg_camera_desc *camera = fg_camera_settings(fg_current_camera(ready->graph));
    const float *rect = camera && is_unset(desc->rect) ? camera->rect : desc->rect;
    if (is_unset(rect))
        return true;
    int32_t left = edge(rect[0], size.width), top = edge(rect[1], size.height);
    int32_t width = edge(rect[0] + rect[2], size.width) - left;
    int32_t height = edge(rect[1] + rect[3], size.height) - top;
    target->rect = (fg_rect){left, top, (uint32_t)FGI_MAX(width, 1), (uint32_t)FGI_MAX(height, 1)};
    if (rect != desc->rect) /* the camera drew only what is inside, too */
        target->rect = fgi_clip(target->rect, &size);
    target->whole =
        !left && !top && target->rect.width == size.width && target->rect.height == size.height;
    return target->rect.width != 0;
}

/* The steps from black to white, which dithering hides. */
static float levels_of(fg_format format)
{
    const fg_format_info *info = fg_describe_format(format);
    if (format == FG_RGB10A2_UNORM)
        return 1023;
    return info->bytes == info->channels ? 255 : 65535;
}

static void declare_compose(fgi_ready *ready)
{
    compose *state = fgi_state(ready);
    compose added = *state;
    *state = (compose){.desc = state->desc};
    fgi_area color, target = {0};
    if (!fgi_find_area(ready, "color", added.desc.color, FG_COLOR_ASPECT, &color) ||
        !find_target(ready, &color, &target))
        return;
    const fg_format_info *format = fg_describe_format(target.format);
    compose_constants constants = {.scale = exp2f(added.tone_map.stops),
                                   .levels = levels_of(target.format),
                                   .curve =
                                       added.has_curve ? (int32_t)added.tone_map.curve : NO_CURVE,
                                   .encodes = format->number != FG_FLOAT,
                                   .target_is_srgb = format->number == FG_SRGB};
    memcpy(constants.area, color.bounds, sizeof color.bounds);
    fgi_add_draw(ready, "draw", added.exposure.id ? compose_exposed_frag : compose_frag, &target,
                 &(fg_draw_desc){.bindings = {fgi_bind_area(&color), {.resource = added.exposure}},
                                 .constants = &constants,
                                 .constants_size = sizeof constants});
}

static const fgi_ready_type compose_pass = {.name = "Compose",
                                            .desc_size = sizeof(fg_compose_desc),
                                            .state_size = sizeof(compose),
                                            .frame_update = start_composing,
                                            .declare = declare_compose};

fg_pass fg_create_compose_pass(fg_graph *graph, const char *name, const fg_compose_desc *desc)
{
    return fgi_create_ready(graph, name, &compose_pass, desc);
}

fg_compose_desc *fg_compose_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &compose_pass);
}

/* ---- Auto-exposure ---- */

static bool create_exposure(fgi_ready *ready)
{
    ready->history = fg_create_persistent(ready->graph, fg_describe_frame_pass(ready->self)->name,
                                          &(fg_resource_desc){.size = 16});
    return ready->history.id != 0;
}

static fg_resource add_histogram(fgi_ready *ready, const fgi_area *color)
{
    fg_resource bins =
        fg_create_transient(ready->graph, "luminance histogram",
                            &(fg_resource_desc){.size = HISTOGRAM_BINS * sizeof(uint32_t)});
    struct {
        float area[4];
        uint32_t samples[2];
    } constants = {.samples = {FGI_MIN(color->rect.width, METERED_SIDE),
                               FGI_MIN(color->rect.height, METERED_SIDE)}};
    memcpy(constants.area, color->bounds, sizeof color->bounds);
    fgi_add_dispatch(ready, "histogram", exposure_histogram_comp,
                     &(fg_dispatch_desc){
                         .bindings = {fgi_bind_area(color), {.resource = bins, .load = FG_CLEAR}},
                         .constants = &constants,
                         .constants_size = sizeof constants,
                         .threads = {constants.samples[0], constants.samples[1]}});
    return bins;
}

static void declare_exposure(fgi_ready *ready)
{
    fg_exposure_desc desc = *(fg_exposure_desc *)fgi_state(ready);
    compose *composer = composer_of(ready);
    fgi_area color;
    if (!composer || !fgi_claim_history(ready) ||
        !fgi_setting(ready, "key", &desc.key, 0.18F, FLT_MAX) ||
        !fgi_setting(ready, "limit", &desc.limit, 10, 64) ||
        !fgi_setting(ready, "speed", &desc.speed, 2, FLT_MAX) ||
        !fgi_setting(ready, "elapsed", &desc.elapsed, 1.0F / 60, FLT_MAX) ||
        !fgi_find_area(ready, "color", composer->desc.color, FG_COLOR_ASPECT, &color))
        return;
    fg_resource bins = add_histogram(ready, &color);
    float constants[] = {log2f(desc.key), desc.limit, 1 - expf(-desc.speed * desc.elapsed)};
    fgi_add_dispatch(
        ready, "adapt", exposure_adapt_comp,
        &(fg_dispatch_desc){.bindings = {{.resource = bins}, {.resource = ready->history}},
                            .constants = constants,
                            .constants_size = sizeof constants,
                            .groups = {1}});
    composer->exposure = ready->history;
}

static const fgi_ready_type auto_exposure = {.name = "Exposure",
                                             .desc_size = sizeof(fg_exposure_desc),
                                             .create = create_exposure,
                                             .declare = declare_exposure};

fg_pass fg_create_auto_exposure(fg_graph *graph, const char *name, const fg_exposure_desc *desc)
{
    return fgi_create_ready(graph, name, &auto_exposure, desc);
}

fg_exposure_desc *fg_exposure_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &auto_exposure);
}

/* ---- Tone mapping ---- */

static void declare_tone_map(fgi_ready *ready)
{
    const fg_tone_map_desc *desc = fgi_state(ready);
    compose *composer = composer_of(ready);
    if ((unsigned)desc->curve > FG_REINHARD_CURVE || !(fabsf(desc->stops) <= 64))
        fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                       "`curve` must be an fg_tone_curve, and `stops` from -64 to 64");
    else if (composer)
        *composer = (compose){composer->desc, composer->exposure, *desc, true};
}

static const fgi_ready_type tone_map = {
    .name = "Tone map", .desc_size = sizeof(fg_tone_map_desc), .declare = declare_tone_map};

fg_pass fg_create_tone_map(fg_graph *graph, const char *name, const fg_tone_map_desc *desc)
{
    return fgi_create_ready(graph, name, &tone_map, desc);
}

fg_tone_map_desc *fg_tone_map_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &tone_map);
}
