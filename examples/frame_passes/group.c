/* A plain pass holds two blur passes, and one switch turns both off. */
#include "example.h"

#include "smear.frag.h"

static fg_pass create_smear(fg_graph *graph, const char *name, fg_resource canvas,
                            const float *axis)
{
    return fg_create_effect(graph, name,
                            &(fg_effect_desc){smear_frag, canvas, .constants = axis,
                                              .constants_size = 2 * sizeof *axis});
}

/* The colour of a corner, after the scene and whatever follows it. */
static uint32_t render(fg_pass scene, fg_resource canvas)
{
    fg_begin(scene.graph, NULL);
    fg_add_frame_pass(scene);
    submit(scene.graph);
    return read_texel(scene.graph, canvas, 0, 0);
}

void example(fg_graph *graph)
{
    /* One bright texel in the middle of nine. It reaches a corner only through both blurs. */
    fg_resource canvas = create_canvas(graph, 3, 3);
    fg_pass scene = create_fill(graph, "Black", canvas, 0x000000);
    fg_pass dot = create_fill(graph, "Dot", canvas, 0x909090);
    fg_render_desc *renders = &fg_shader_pass_settings(dot)->renders;
    renders->colors[0].load = FG_CLEAR_VIEWPORT;
    renders->viewport = (fg_rect){1, 1, 1, 1};
    fg_append(scene, FG_AFTER_PASSES, dot);

    static const float horizontal[] = {1, 0};
    static const float vertical[] = {0, 1};
    fg_pass blur = fg_create_frame_pass(graph, &(fg_frame_pass_desc){.name = "Blur"});
    fg_append(blur, FG_BEFORE_PASSES, create_smear(graph, "Horizontal", canvas, horizontal));
    fg_append(blur, FG_BEFORE_PASSES, create_smear(graph, "Vertical", canvas, vertical));
    fg_append(scene, FG_AFTER_PASSES, blur);
    expect(render(scene, canvas) == 0x101010, "a ninth of the dot reaches the corner");

    fg_set_enabled(blur, false);
    expect(render(scene, canvas) == 0x000000, "with the group off, the corner stays black");
    expect(read_texel(graph, canvas, 1, 1) == 0x909090, "and neither pass dims the dot");
}
