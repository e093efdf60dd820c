/* Ambient occlusion: horizons found in compute, then a blur that multiplies the colour. */
#include "passes/ready/ready.h"

#include "ssao.comp.h"
#include "ssao_apply.frag.h"

#include <float.h>
#include <math.h>

static bool create_ssao(fgi_ready *ready)
{
    return fgi_setting(ready, "intensity", &((fg_ssao_desc *)fgi_state(ready))->intensity, 1,
                       FLT_MAX);
}

static void declare_ssao(fgi_ready *ready)
{
    fg_ssao_desc desc = *(fg_ssao_desc *)fgi_state(ready);
    fgi_area color, depth;
    if (!fgi_setting(ready, "radius", &desc.radius, 0.5F, FLT_MAX) ||
        !fgi_setting(ready, "intensity", &desc.intensity, 0, FLT_MAX) ||
        !fgi_check_view(ready, desc.view) ||
        !fgi_find_area(ready, "color", desc.color, FG_COLOR_ASPECT, &color) ||
        !fgi_find_area(ready, "depth", desc.depth, FG_DEPTH_ASPECT, &depth))
        return;
    fgi_area noisy = fgi_scratch(ready, "noisy", FG_R32_UINT, color.rect.width, color.rect.height);

    struct {
        float clip_to_view[16], area[4];
        float radius, focal_length, far_depth;
    } horizons = {.radius = desc.radius,
                  .focal_length = hypotf(desc.view->projection[0], desc.view->projection[4]) *
                                  depth.bounds[2] / 2,
                  .far_depth = fgi_has_reversed_z(desc.view) ? 0 : 1};
    fgi_invert(desc.view->projection, horizons.clip_to_view);
    memcpy(horizons.area, depth.bounds, sizeof horizons.area);
    fg_dispatch_desc dispatch = {
        .bindings = {fgi_bind_area(&depth), {.resource = noisy.resource, .load = FG_DISCARD}},
        .constants = &horizons,
        .constants_size = sizeof horizons,
        .cover = noisy.resource};
    dispatch.bindings[0].aspects = FG_DEPTH_ASPECT;
    fgi_add_dispatch(ready, "horizons", ssao_comp, &dispatch);

    float apply[] = {desc.radius, desc.intensity};
    fgi_add_draw(ready, "apply", ssao_apply_frag, &color,
                 &(fg_draw_desc){.bindings = {fgi_bind_area(&noisy)},
                                 .constants = apply,
                                 .constants_size = sizeof apply,
                                 .state.blend = desc.replaces ? FG_BLEND_NONE : FG_BLEND_MULTIPLY});
}

static const fgi_ready_type ssao = {.name = "SSAO",
                                    .desc_size = sizeof(fg_ssao_desc),
                                    .create = create_ssao,
                                    .declare = declare_ssao};

fg_pass fg_create_ssao(fg_graph *graph, const char *name, const fg_ssao_desc *desc)
{
    return fgi_create_ready(graph, name, &ssao, desc);
}

fg_ssao_desc *fg_ssao_settings(fg_pass pass)
{
    return fgi_ready_state(pass, &ssao);
}
