/* Image-based lighting: the renderer draws the stage into a cube, which is then blurred. */
#include "complain.h"
#include "view.h"

#include "blur_environment.comp.h"

enum {
    BOUNCES = 2, /* each is lit by the one before */
    MIPS = 6     /* as in environment.glsl */
};

static bool capture_faces(struct view *view, fg_pass copy)
{
    /* Cubes are left-handed, so z is mirrored here and where the cube is sampled. */
    vec3 directions[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}, {0, 0, 1}};
    vec3 ups[] = {{0, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}, {0, 1, 0}};
    bool ok = true;
    for (uint32_t face = 0; ok && face < 6; face++) {
        fg_begin(copy.graph, NULL);
        look_along(view, (vec3){0, 1.5f, 0}, directions[face], ups[face], GLM_PI_2f);
        fg_copy_settings(copy)->target.layer = face;
        fg_add_cameras(copy.graph);
        ok = succeeded(copy.graph, fg_submit(copy.graph));
    }
    return ok;
}

static fg_pass create_blur(const struct assets *assets, fg_resource cube)
{
    static const float roughness[MIPS] = {0, 0.25f, 0.5f, 0.75f, 1, 1.25f};
    fg_dispatch_desc dispatches[MIPS];
    uint32_t side = fg_describe(assets->graph, cube).width;
    for (uint32_t mip = 0; mip < MIPS; mip++)
        dispatches[mip] = (fg_dispatch_desc){
            .bindings = {{.resource = cube},
                         {assets->environment, .mip = mip, .mips = 1, .load = FG_DISCARD}},
            .constants = &roughness[mip],
            .constants_size = sizeof *roughness,
            .threads = {side >> mip, side >> mip, 6},
        };
    return fg_create_compute_pass(assets->graph, "Blur the environment",
                                  &(fg_compute_pass_desc){blur_environment_comp, dispatches, MIPS});
}

bool capture_environment(const struct assets *assets)
{
    fg_graph *graph = assets->graph;
    fg_resource_desc desc = fg_describe(graph, assets->environment);
    desc.mips = FG_ALL_MIPS;
    fg_resource cube = fg_create_persistent(graph, "captured environment", &desc);
    struct view view;
    create_view(&view, assets, &(struct view_desc){cube, .probe = true});
    fg_pass copy = fg_create_copy_pass(
        graph, NULL, &(fg_copy_desc){.target = {cube, .layers = 1}, .source.resource = view.light});
    fg_camera_append(view.camera, FG_AFTER_PASSES, copy);
    fg_pass mips = fg_create_mip_pass(graph, NULL, &(fg_mip_desc){cube});
    fg_pass blur = create_blur(assets, cube);

    bool ok = true;
    for (int bounce = 0; ok && bounce < BOUNCES; bounce++)
        ok = capture_faces(&view, copy) && succeeded(graph, fg_render_alone(mips, NULL)) &&
             succeeded(graph, fg_render_alone(blur, NULL));

    destroy_view(&view);
    fg_destroy_frame_pass(mips);
    fg_destroy_frame_pass(blur);
    fg_destroy_resource(graph, cube);
    return ok;
}
