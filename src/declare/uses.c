/* Reads and writes. They first try a short way, and leave all that is rare or wrong to the long. */
#include "declare/uses.h"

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

void fgi_store_clear(const fg_graph *graph, fgi_uses *uses, const fg_clear_value *clear)
{
    uint32_t last = uses->count - 1;
    uses->clears[last] = *clear;
    fgi_fill_in_depth(&graph->resources.keys[uses->items[last].resource].shape,
                      &uses->clears[last]);
}

void fgi_refuse_use(fg_graph *graph, const char *pass, fg_resource resource, const char *wild_field)
{
    if (fgi_is_live(graph, resource))
        fgi_fail(graph, FG_ERROR_ARGUMENT, "pass \"%.200s\" uses \"%.200s\" with %s", pass,
                 fgi_resource_name(graph, FGI_INDEX(resource.id)), wild_field);
    else
        fgi_fail_stale_resource(graph, pass, resource);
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
    fgi_add_use(&builder, use, load, &use->clear, FG_NO_SLOT);
}

static FGI_INLINE bool declare_the_short_way(fg_pass pass, const fg_use *use, fg_load load)
{
    fg_graph *graph = pass.graph;
    if (!fgi_is_open(pass) || !fgi_is_declarable(use->usage) ||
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
    fgi_store_use(&graph->uses, (uint32_t)index, (uint32_t)resource, use, load, FG_NO_SLOT);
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
    if (!fgi_is_narrow(use) || !declare_the_short_way(pass, use, load))
        declare_the_long_way(pass, use, load);
    else if (load == FG_CLEAR)
        fgi_store_clear(pass.graph, &pass.graph->uses, &use->clear);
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
        fgi_store_clear(pass.graph, &pass.graph->uses, &use->clear);
}
