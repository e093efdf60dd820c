/* Whoever makes a pass destroys it. Lists only borrow passes, and passes only borrow resources. */
#include "example.h"

#include <string.h>

static fg_result render(fg_graph *graph)
{
    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    return fg_submit(graph);
}

void example(fg_graph *graph)
{
    fg_resource canvas = create_canvas(graph, 1, 1);
    fg_camera_desc settings = {.renders.colors = {{canvas, .load = FG_CLEAR}}};
    fg_camera camera = fg_create_camera(graph, &settings, NULL);
    fg_pass group = fg_create_frame_pass(graph, &(fg_frame_pass_desc){.name = "Overlays"});
    fg_pass overlay = create_fill(graph, "Overlay", canvas, 0xff8000);
    fg_append(group, FG_AFTER_PASSES, overlay);
    fg_camera_append(camera, FG_AFTER_PASSES, group);

    /* The wrong order gives an error, and not a crash. */
    fg_destroy_frame_pass(group);
    expect(render(graph) == FG_ERROR_STALE_HANDLE, "a destroyed pass in a list is an error");
    expect(strstr(fg_last_error(graph)->message, "destroyed") != NULL, "which says so");
    fg_camera_remove(camera, FG_AFTER_PASSES, group);
    fg_camera_append(camera, FG_AFTER_PASSES, overlay);
    expect(render(graph) == FG_OK, "the pass that it listed lives on");

    fg_destroy_camera(camera);
    expect(fg_describe_frame_pass(overlay) != NULL, "a camera leaves its passes alone too");
    fg_destroy_frame_pass(overlay);
    expect(read_texel(graph, canvas, 0, 0) == 0xff8000, "and a pass leaves its target");
    fg_destroy_resource(graph, canvas);
}
