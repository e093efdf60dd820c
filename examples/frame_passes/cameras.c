/* A camera runs its before passes, its own rendering or what replaces it, and its after passes. */
#include "example.h"

#include <string.h>

static char order[16];

static void note(fg_context *context, void *user)
{
    (void)user;
    strncat(order, fg_pass_name(context), 1);
}

static fg_pass create_noted(fg_graph *graph, const char *name)
{
    return fg_create_frame_pass(graph, &(fg_frame_pass_desc){name, .execute = note});
}

static void render(fg_graph *graph)
{
    order[0] = '\0';
    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    submit(graph);
}

void example(fg_graph *graph)
{
    fg_resource canvas = create_canvas(graph, 2, 1);
    fg_camera_desc inset = {.priority = 1,
                            .renders.colors = {{canvas, FG_CLEAR, .clear.color = {0, 0, 1, 1}}},
                            .rect = {0.5f, 0, 0.5f, 1}};
    fg_camera_desc world = {.renders.colors = {{canvas, FG_CLEAR, .clear.color = {1, 0, 0, 1}}}};
    fg_create_camera(graph, &inset, &(fg_frame_pass_desc){"Inset", .execute = note});
    fg_camera camera =
        fg_create_camera(graph, &world, &(fg_frame_pass_desc){"World", .execute = note});
    fg_camera_append(camera, FG_BEFORE_PASSES, create_noted(graph, "Before"));
    fg_camera_append(camera, FG_AFTER_PASSES, create_noted(graph, "After"));

    render(graph);
    expect(strcmp(order, "BWAI") == 0, "Before, World and After run ahead of the later camera");
    expect(read_texel(graph, canvas, 0, 0) == 0xff0000, "the world is red");
    expect(read_texel(graph, canvas, 1, 0) == 0x0000ff, "the inset clears only its rectangle");

    fg_pass replacement = create_fill(graph, "Replacement", canvas, 0x00ff00);
    fg_on_before(replacement, note, NULL);
    fg_camera_append(camera, FG_REPLACING_PASSES, replacement);
    render(graph);
    expect(strcmp(order, "BRAI") == 0, "Replacement takes World's place");
    expect(read_texel(graph, canvas, 0, 0) == 0x00ff00, "now the world is green");
}
