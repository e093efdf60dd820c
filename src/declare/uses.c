/* Reads and writes. They first try a short way, and leave all that is rare or wrong to the long. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

bool fgi_grow_uses(fg_graph *graph, fgi_uses *uses, uint32_t more)
{
    uint32_t count = uses->count + more;
    uint32_t clear_capacity = uses->capacity;
    if (count > FG_MAX_USES)
        fgi_fail(graph, FG_ERROR_LIMIT,
                 "the frame has more reads and writes than the limit of %d; split it", FG_MAX_USES);
    else if (fg_reserve(&graph->allocator, &uses->clears, &clear_capacity, count,
                        sizeof(fg_clear_value)) &&
             FGI_RESERVE(&graph->allocator, *uses, count))
        return true;
    fgi_out_of_memory(graph);
    return false;
}

static FGI_INLINE bool is_declarable(fg_usage usage)
{
    return (uint32_t)usage - FG_SAMPLED <= FG_INDIRECT - FG_SAMPLED;
}

/* Whether its numbers survive narrowing. The compiler checks them against the resource. */
static FGI_INLINE bool is_narrow(const fg_use *use)
{
    return !((use->mip | use->mips | (uint32_t)use->view) >> 8 | (use->layer | use->layers) >> 16 |
             (use->aspects | use->stages) >> 3);
}

static FGI_INLINE void store_use(fgi_uses *uses, uint32_t pass, uint32_t resource,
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

/* For the use that was stored last. */
static FGI_NOINLINE void store_clear(const fg_graph *graph, fgi_uses *uses, const fg_use *use)
{
    fg_clear_value *value = &uses->clears[uses->count - 1];
    *value = use->clear;
    fgi_fill_in_depth(&graph->resources.keys[FGI_INDEX(use->resource.id)].shape, value);
}

static const char *wild_field(const fg_use *use, uint8_t slot)
{
    if (slot == FG_NO_SLOT && !is_declarable(use->usage))
        return "no usage that can be declared; give one from FG_SAMPLED to FG_INDIRECT";
    if ((uint32_t)use->load > FG_READ_ONLY)
        return "a load that is not one of fg_load";
    if (is_narrow(use))
        return NULL;
    if (use->stages > 7)
        return "stages other than the vertex, fragment and compute stages";
    if (use->aspects > 7 || (uint32_t)use->view > UINT8_MAX)
        return "aspects or a view that are not of fg_aspect and fg_resource_type";
    return "a mip or layer that no texture has";
}

void fgi_add_use(const fgi_builder *builder, const fg_use *use, uint8_t slot)
{
    fg_graph *graph = builder->graph;
    if (!fgi_is_live(graph, use->resource)) {
        fgi_fail_stale_resource(graph, builder->pass->name, use->resource);
        return;
    }
    const char *wild = wild_field(use, slot);
    if (wild) {
        fgi_fail(graph, FG_ERROR_ARGUMENT, "pass \"%.200s\" uses \"%.200s\" with %s",
                 builder->pass->name, fgi_resource_name(graph, FGI_INDEX(use->resource.id)), wild);
        return;
    }
    if (builder->uses->count == builder->uses->capacity && !fgi_grow_uses(graph, builder->uses, 1))
        return;
    store_use(builder->uses, builder->index, FGI_INDEX(use->resource.id), use, use->load, slot);
    if (fgi_clears(use->load))
        store_clear(graph, builder->uses, use);
    if (slot == FG_NO_SLOT && fgi_is_target(use->usage))
        builder->pass->marks |= FGI_HAS_TARGET_USE;
    if (use->load == FG_CLEAR_VIEWPORT)
        builder->pass->marks |= FGI_ELABORATE;
    if (builder->recipe)
        fgi_note_use(graph, builder->recipe, use->resource);
}

static FGI_NOINLINE void declare_the_long_way(fg_pass pass, const fg_use *use, fg_load load)
{
    fgi_builder builder;
    if (!fgi_open_pass(pass, load == FG_READ_ONLY ? "fg_reads" : "fg_writes", &builder))
        return;
    if (!use) {
        fgi_fail(pass.graph, FG_ERROR_ARGUMENT, "pass \"%.200s\" was given a use that is NULL",
                 builder.pass->name);
        return;
    }
    fg_use loaded = *use;
    loaded.load = load;
    fgi_add_use(&builder, &loaded, FG_NO_SLOT);
}

static FGI_INLINE bool declare_the_short_way(fg_pass pass, const fg_use *use, fg_load load)
{
    fg_graph *graph = pass.graph;
    if (!fgi_is_open(pass) || !is_declarable(use->usage) ||
        graph->uses.count == graph->uses.capacity)
        return false;
    uint64_t index = pass.id - graph->open_id;
    uint64_t resource = use->resource.id - graph->open_id;
    if (resource >= graph->resources.count) { /* it is not one of this frame's own */
        if (!fgi_is_live(graph, use->resource))
            return false;
        resource = FGI_INDEX(use->resource.id);
    }
    if (use->usage == FG_COLOR || use->usage == FG_DEPTH)
        graph->passes.items[index].marks |= FGI_HAS_TARGET_USE;
    store_use(&graph->uses, (uint32_t)index, (uint32_t)resource, use, load, FG_NO_SLOT);
    return true;
}

static FGI_NOINLINE void declare_whole(fg_pass pass, fg_resource resource, fg_usage usage,
                                       fg_load load)
{
    declare_the_long_way(pass, &(fg_use){.resource = resource, .usage = usage}, load);
}

void fg_reads(fg_pass pass, fg_resource resource, fg_usage usage)
{
    if (!declare_the_short_way(pass, &(fg_use){.resource = resource, .usage = usage}, FG_READ_ONLY))
        declare_whole(pass, resource, usage, FG_READ_ONLY);
}

void fg_writes(fg_pass pass, fg_resource resource, fg_usage usage)
{
    if (!declare_the_short_way(pass, &(fg_use){.resource = resource, .usage = usage}, FG_KEEP))
        declare_whole(pass, resource, usage, FG_KEEP);
}

static FGI_NOINLINE void declare_part(fg_pass pass, const fg_use *use, fg_load load)
{
    if (!is_narrow(use) || !declare_the_short_way(pass, use, load))
        declare_the_long_way(pass, use, load);
    else if (load == FG_CLEAR)
        store_clear(pass.graph, &pass.graph->uses, use);
}

void fg_reads_with(fg_pass pass, const fg_use *use)
{
    if (use)
        declare_part(pass, use, FG_READ_ONLY);
    else
        declare_the_long_way(pass, use, FG_READ_ONLY);
}

void fg_writes_with(fg_pass pass, const fg_use *use)
{
    if (!use || (uint32_t)use->load > FG_DISCARD)
        declare_the_long_way(pass, use, use ? use->load : FG_KEEP);
    else if (use->mip | use->mips | use->layer | use->layers | use->aspects | use->stages |
             use->view)
        declare_part(pass, use, use->load);
    else if (!declare_the_short_way(pass, &(fg_use){.resource = use->resource, .usage = use->usage},
                                    use->load))
        declare_the_long_way(pass, use, use->load);
    else if (use->load == FG_CLEAR)
        store_clear(pass.graph, &pass.graph->uses, use);
}
