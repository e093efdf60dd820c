/* A scene on the GPU, as persistent resources that last as long as the graph. */
#ifndef DEMO_ASSETS_H
#define DEMO_ASSETS_H

#include "scene.h"

#include <framegraph/passes.h>

/* As in the shaders. From FIRST_OWN_BINDING on come a material's maps, or the G-buffer. */
enum {
    FRAME_BINDING = 1,
    SHADOW_BINDING,
    ENVIRONMENT_BINDING,
    FIRST_OWN_BINDING
};

struct assets {
    fg_graph *graph;
    const struct scene *scene;
    fg_resource vertices, indices;
    fg_resource *textures;   /* an stb_ds array, with one for each image */
    fg_resource environment; /* black until capture_environment */
    fg_program gbuffer, glass, depth, cutout, lighting, sky, haze;
};

/* Makes a graph, and runs frames that upload the scene, which is borrowed. Call close_assets even
   if this fails. */
bool open_assets(struct assets *assets, fg_device *device, const struct scene *scene);
void close_assets(struct assets *assets);

#endif
