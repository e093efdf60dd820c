/* What the builder's verbs share with each other, and with frame passes. */
#ifndef FGI_BUILDER_H
#define FGI_BUILDER_H

#include "declare/frame_pass.h"

/* A pass that is open for declaring: one of this frame, or the recipe of a frame pass. */
typedef struct fgi_builder {
    fg_graph *graph;
    fg_declared_pass *key;
    fgi_pass *pass;
    fgi_uses *uses;
    fgi_recipe *recipe; /* NULL for a pass of this frame */
    uint32_t index;
} fgi_builder;

/* For a handle that is no open pass of this frame: a frame pass's recipe; else NULL, with an error
   kept. */
fgi_recipe *fgi_open_lasting_pass(fg_pass pass, const char *call);
/* The pass's extras, to change; NULL if memory ran out. */
fgi_extras *fgi_own_extras(const fgi_builder *builder);
void fgi_push_link(fg_graph *graph, uint32_t pass, uint32_t other, fg_link_kind kind);

/* Each makes room, or keeps an error and returns false. */
bool fgi_grow_passes(fg_graph *graph);
bool fgi_grow_uses(fg_graph *graph, fgi_uses *uses, uint32_t more);

/* The colour targets of a descriptor. Only the first can lack a resource: the back buffer. */
uint32_t fgi_color_count(const fg_render_desc *desc);
/* NULL, or what is wrong with it, to follow the name of its pass. */
const char *fgi_render_desc_fault(const fg_render_desc *desc, uint32_t colors);

/* Whether it is a pass of the frame that is being declared. */
static FGI_INLINE bool fgi_is_open(fg_pass pass)
{
    return pass.graph && pass.id - pass.graph->open_id < pass.graph->passes.count;
}

/* False, with an error kept, if `call` cannot declare on that handle now. */
static FGI_INLINE bool fgi_open_pass(fg_pass pass, const char *call, fgi_builder *builder)
{
    fg_graph *graph = pass.graph;
    if (fgi_is_open(pass)) {
        uint32_t index = FGI_INDEX(pass.id);
        *builder = (fgi_builder){
            graph, &graph->passes.keys[index], &graph->passes.items[index], &graph->uses, NULL,
            index};
        return true;
    }
    if (!graph)
        return false;
    fgi_frame_pass *updating = graph->updating;
    fgi_recipe *recipe = updating && updating->id == pass.id && updating->drafted && !graph->busy
                             ? updating->draft
                             : fgi_open_lasting_pass(pass, call);
    if (!recipe)
        return false;
    recipe->checked = 0;
    *builder = (fgi_builder){graph, &recipe->key, &recipe->pass, &recipe->uses, recipe, 0};
    return true;
}

static inline bool fgi_clears(uint32_t load)
{
    return load == FG_CLEAR || load == FG_CLEAR_VIEWPORT;
}

/* Back ends take a clear value as it stands. */
static inline void fgi_fill_in_depth(const fg_shape *shape, fg_clear_value *value)
{
    if (shape->format >= FG_DEPTH16_UNORM && value->depth.depth == 0 && !value->depth.reversed_z)
        value->depth.depth = 1;
}

#endif
