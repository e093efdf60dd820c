/* Storing a use. Inline, so that each verb pays only for the fields that it can set. */
#ifndef FGI_USES_H
#define FGI_USES_H

#include "declare/builder.h"

/* For the use that was stored last. */
FGI_NOINLINE void fgi_store_clear(const fg_graph *graph, fgi_uses *uses,
                                  const fg_clear_value *clear);
FGI_COLD void fgi_refuse_use(fg_graph *graph, const char *pass, fg_resource resource,
                             const char *wild_field);

static FGI_INLINE bool fgi_is_declarable(fg_usage usage)
{
    return (uint32_t)usage - FG_SAMPLED <= FG_INDIRECT - FG_SAMPLED;
}

/* Whether its numbers survive narrowing. The compiler checks them against the resource. */
static FGI_INLINE bool fgi_is_narrow(const fg_use *use)
{
    return !((use->mip | use->mips | (uint32_t)use->view) >> 8 | (use->layer | use->layers) >> 16 |
             (use->aspects | use->stages) >> 3);
}

static FGI_INLINE const char *fgi_wild_field(const fg_use *use, fg_load load, uint8_t slot)
{
    if (slot == FG_NO_SLOT && !fgi_is_declarable(use->usage))
        return "no usage that can be declared; give one from FG_SAMPLED to FG_INDIRECT";
    if ((uint32_t)load > FG_READ_ONLY)
        return "a load that is not one of fg_load";
    if (fgi_is_narrow(use))
        return NULL;
    if (use->stages > 7)
        return "stages other than the vertex, fragment and compute stages";
    if (use->aspects > 7 || (uint32_t)use->view > UINT8_MAX)
        return "aspects or a view that are not of fg_aspect and fg_resource_type";
    return "a mip or layer that no texture has";
}

static FGI_INLINE void fgi_store_use(fgi_uses *uses, uint32_t pass, uint32_t resource,
                                     const fg_use *use, fg_load load, uint8_t slot)
{
    uses->items[uses->count++] = (fg_declared_use){
        .pass = pass,
        .resource = resource,
        .range = {(uint16_t)use->layer, (uint16_t)use->layers, (uint8_t)use->mip,
                  (uint8_t)use->mips, (uint8_t)use->aspects, (uint8_t)use->view},
        .usage = (uint8_t)use->usage,
        .load = (uint8_t)load,
        .slot = slot,
        .stages = (uint8_t)use->stages,
    };
}

/* Checks and stores any use of any pass. `load` and `clear` stand for those of `use`. */
static FGI_INLINE void fgi_add_use(const fgi_builder *builder, const fg_use *use, fg_load load,
                                   const fg_clear_value *clear, uint8_t slot)
{
    fg_graph *graph = builder->graph;
    const char *wild = fgi_wild_field(use, load, slot);
    if (wild || !fgi_is_live(graph, use->resource)) {
        fgi_refuse_use(graph, builder->pass->name, use->resource, wild);
        return;
    }
    if (builder->uses->count == builder->uses->capacity && !fgi_grow_uses(graph, builder->uses, 1))
        return;
    fgi_store_use(builder->uses, builder->index, FGI_INDEX(use->resource.id), use, load, slot);
    if (fgi_clears(load))
        fgi_store_clear(graph, builder->uses, clear);
    if (slot == FG_NO_SLOT && fgi_is_target(use->usage))
        builder->pass->marks |= FGI_HAS_TARGET_USE;
    if (load == FG_CLEAR_VIEWPORT)
        builder->pass->marks |= FGI_ELABORATE;
    if (builder->recipe)
        fgi_note_use(graph, builder->recipe, use->resource);
}

#endif
