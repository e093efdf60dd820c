/* A post effect is a shader and a few lines: no pipeline, descriptor, barrier or spare texture. */
#include "example.h"

#include "tint.frag.h"

static void add_sepia(fg_camera camera)
{
    static const float sepia[] = {1, 0.8f, 0.6f, 1};
    fg_effect_desc effect = {tint_frag, .constants = sepia, .constants_size = sizeof sepia};
    fg_camera_append(camera, FG_AFTER_PASSES, fg_create_effect(camera.graph, "Sepia", &effect));
}

void example(fg_graph *graph)
{
    fg_resource canvas = create_canvas(graph, 4, 4);
    fg_camera_desc white = {.renders.colors = {{canvas, FG_CLEAR, .clear.color = {1, 1, 1, 1}}}};
    add_sepia(fg_create_camera(graph, &white, NULL));

    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    submit(graph);
    expect(read_texel(graph, canvas, 2, 1) == 0xffcc99, "white turned sepia");
}
