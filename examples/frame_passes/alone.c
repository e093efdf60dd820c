/* A pass rendered by itself, outside any frame: the way to fill a texture once. */
#include "example.h"

void example(fg_graph *graph)
{
    fg_resource canvas = create_canvas(graph, 1, 1);
    fg_pass bake = create_fill(graph, "Bake", canvas, 0x336699);
    fg_append(bake, FG_AFTER_PASSES, create_fill(graph, "Paint over", canvas, 0xffffff));

    expect(fg_render_alone(bake, NULL) == FG_OK, "the pass renders alone");
    expect(read_texel(graph, canvas, 0, 0) == 0x336699, "its after pass stayed out");

    fg_begin(graph, NULL);
    fg_add_frame_pass(bake);
    submit(graph);
    expect(read_texel(graph, canvas, 0, 0) == 0xffffff, "in a frame, its after pass runs too");
}
