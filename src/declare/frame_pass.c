/* The lives of frame passes: making and destroying them, their flags and their lists. */
#include "declare/frame_pass.h"

static uint32_t take_vacancy(fg_graph *graph)
{
    while (graph->frame_pass_vacancy < graph->frame_passes.count)
        if (!graph->frame_passes.items[graph->frame_pass_vacancy++])
            return graph->frame_pass_vacancy - 1;
    if (graph->frame_passes.count == FG_MAX_PASSES) {
        fgi_fail(
            graph, FG_ERROR_LIMIT,
            "there are more frame passes than the limit of %d; destroy those that are done with",
            FG_MAX_PASSES);
        return FG_NONE;
    }
    if (!FGI_RESERVE(&graph->allocator, graph->frame_passes, graph->frame_passes.count + 1))
        return FG_NONE;
    graph->frame_pass_vacancy++;
    return graph->frame_passes.count++;
}

fgi_frame_pass *fgi_create_frame_pass(fg_graph *graph, const fg_frame_pass_desc *desc)
{
    static const char *const kinds[] = {"frame pass", "render pass", "compute pass",
                                        "transfer pass"};
    if (!desc || (uint32_t)desc->kind > FG_TRANSFER) {
        fgi_fail(graph, FG_ERROR_ARGUMENT,
                 "a frame pass needs a descriptor, with a kind that is one of fg_pass_kind");
        return NULL;
    }
    fgi_frame_pass *pass = fg_allocate(&graph->allocator, 1, sizeof *pass);
    char *name = fgi_duplicate(&graph->allocator, desc->name ? desc->name : kinds[desc->kind]);
    uint32_t index = pass && name ? take_vacancy(graph) : FG_NONE;
    if (index == FG_NONE) {
        fg_free(&graph->allocator, pass);
        fg_free(&graph->allocator, name);
        fgi_out_of_memory(graph);
        return NULL;
    }
    graph->frame_passes.items[index] = pass;
    pass->id = FGI_FRAME_PASS_BIT | fgi_next_serial(graph) | index;
    pass->enabled = pass->execute_enabled = true;
    pass->has_callbacks = desc->frame_update || desc->declare || desc->wraps;
    pass->desc = *desc;
    pass->desc.name = name;
    pass->arena.allocator = &graph->allocator;
    fgi_recipe *recipe = &pass->recipe;
    recipe->key = (fg_declared_pass){(uint8_t)desc->kind, desc->optimize ? 0 : FG_PASS_PINNED};
    recipe->extras =
        (fgi_extras){.before = desc->before, .after = desc->after, .frame_pass_user = desc->user};
    recipe->pass = (fgi_pass){
        .name = name,
        .execute = desc->execute,
        .user = desc->user,
        .extras = &recipe->extras,
        .marks = FGI_HAS_EXECUTE | (desc->kind == FG_RENDER ? 0 : FGI_HAS_TARGET_USE) |
                 (desc->before || desc->after ? FGI_ELABORATE : 0),
    };
    return pass;
}

fg_pass fg_create_frame_pass(fg_graph *graph, const fg_frame_pass_desc *desc)
{
    fgi_frame_pass *pass =
        fgi_may_change(graph, "fg_create_frame_pass") ? fgi_create_frame_pass(graph, desc) : NULL;
    return (fg_pass){graph, pass ? pass->id : 0};
}

fgi_frame_pass *fgi_need_frame_pass(fg_pass handle, const char *call)
{
    if (!handle.graph)
        return NULL;
    fgi_frame_pass *pass = fgi_find_frame_pass(handle.graph, handle.id);
    if (pass && !pass->camera)
        return pass;
    fgi_fail(handle.graph, FG_ERROR_STALE_HANDLE,
             "%s was given %s; give it a frame pass that lives", call,
             handle.id & FGI_FRAME_PASS_BIT ? "a frame pass that was destroyed"
                                            : "a handle that is no frame pass");
    return NULL;
}

/* The frame points into the pass, so it cannot outlive it. */
static void drop_frame(fg_graph *graph, const fgi_frame_pass *pass)
{
    if (graph->phase == FGI_DECLARING)
        fgi_fail(
            graph, FG_ERROR_STALE_HANDLE,
            "\"%.200s\" was destroyed after it was added to this frame; destroy it between frames",
            pass->desc.name);
    else
        fgi_end_frame(graph);
    graph->passes.count = graph->uses.count = graph->links.count = graph->late_links.count = 0;
    graph->tampered = true;
}

void fgi_destroy_frame_pass(fg_graph *graph, fgi_frame_pass *pass)
{
    if (pass->frame_id == graph->frame_id && pass->frame_id)
        drop_frame(graph, pass);
    graph->frame_passes.items[FGI_INDEX(pass->id)] = NULL;
    graph->frame_pass_vacancy = FGI_MIN(graph->frame_pass_vacancy, FGI_INDEX(pass->id));
    for (size_t i = 0; i <= FG_REPLACING_PASSES; i++)
        fg_free(&graph->allocator, pass->lists[i].items);
    fgi_free_recipe(graph, &pass->recipe);
    if (pass->draft)
        fgi_free_recipe(graph, pass->draft);
    fg_frame_pass_desc desc = pass->desc;
    fgi_arena arena = pass->arena;
    fg_free(&graph->allocator, pass->draft);
    fg_free(&graph->allocator, pass->camera);
    fg_free(&graph->allocator, (void *)desc.name);
    fg_free(&graph->allocator, pass);
    graph->destroying++;
    if (desc.destroy)
        desc.destroy(desc.user);
    graph->destroying--;
    fgi_arena_free(&arena);
}

void fg_destroy_frame_pass(fg_pass handle)
{
    if (!handle.id || !fgi_may_change(handle.graph, "fg_destroy_frame_pass"))
        return;
    fgi_frame_pass *pass = fgi_need_frame_pass(handle, "fg_destroy_frame_pass");
    if (pass && pass->adding)
        fgi_fail(handle.graph, FG_ERROR_CALL_ORDER,
                 "frame pass \"%.200s\" cannot be destroyed while it is being added; destroy it "
                 "between frames",
                 pass->desc.name);
    else if (pass && pass->owner)
        fgi_fail(handle.graph, FG_ERROR_ARGUMENT,
                 "frame pass \"%.200s\" belongs to its camera; destroy the camera",
                 pass->desc.name);
    else if (pass)
        fgi_destroy_frame_pass(handle.graph, pass);
}

void fgi_destroy_frame_passes(fg_graph *graph)
{
    graph->cameras.count = 0;
    for (uint32_t i = 0; i < graph->frame_passes.count; i++)
        if (graph->frame_passes.items[i])
            fgi_destroy_frame_pass(graph, graph->frame_passes.items[i]);
}

const fg_frame_pass_desc *fg_describe_frame_pass(fg_pass handle)
{
    const fgi_frame_pass *pass = handle.graph ? fgi_find_frame_pass(handle.graph, handle.id) : NULL;
    return pass ? &pass->desc : NULL;
}

void fg_rename(fg_pass handle, const char *name)
{
    fg_graph *graph = handle.graph;
    fgi_frame_pass *pass =
        fgi_may_change(graph, "fg_rename") ? fgi_need_frame_pass(handle, "fg_rename") : NULL;
    if (!pass || !name || strcmp(name, pass->desc.name) == 0)
        return;
    char *copy = fgi_duplicate(&graph->allocator, name);
    if (!copy) {
        fgi_out_of_memory(graph);
        return;
    }
    for (uint32_t i = 0; pass->frame_id == graph->frame_id && i < graph->passes.count; i++)
        if (graph->passes.items[i].name == pass->desc.name)
            graph->passes.items[i].name = copy;
    fg_free(&graph->allocator, (void *)pass->desc.name);
    pass->desc.name = pass->recipe.pass.name = copy;
    pass->recipe.checked = 0;
    if (pass->draft)
        pass->draft->pass.name = copy;
}

void fg_set_enabled(fg_pass handle, bool enabled)
{
    fgi_frame_pass *pass = fgi_need_frame_pass(handle, "fg_set_enabled");
    if (pass && pass->adding && !enabled)
        fgi_fail(handle.graph, FG_ERROR_CALL_ORDER,
                 "frame pass \"%.200s\" was disabled while it was being added; disable it before "
                 "the frame, or use fg_set_execute_enabled",
                 pass->desc.name);
    else if (pass)
        pass->enabled = enabled;
}

bool fg_is_enabled(fg_pass handle)
{
    const fgi_frame_pass *pass = fgi_need_frame_pass(handle, "fg_is_enabled");
    return pass && pass->enabled;
}

void fg_set_execute_enabled(fg_pass handle, bool enabled)
{
    fgi_frame_pass *pass = fgi_need_frame_pass(handle, "fg_set_execute_enabled");
    if (pass && pass->execute_enabled != enabled) {
        pass->execute_enabled = enabled;
        pass->recipe.checked = 0;
    }
}

bool fg_is_execute_enabled(fg_pass handle)
{
    const fgi_frame_pass *pass = fgi_need_frame_pass(handle, "fg_is_execute_enabled");
    return pass && pass->execute_enabled;
}

/* ---- Lists ---- */

static fgi_pass_list *list_of(fg_graph *graph, fgi_frame_pass *parent, fg_list list)
{
    if (!parent)
        return NULL;
    if ((uint32_t)list <= (parent->camera ? FG_REPLACING_PASSES : FG_AFTER_PASSES))
        return &parent->lists[list];
    fgi_fail(graph, FG_ERROR_ARGUMENT,
             "\"%.200s\" has no such list; a frame pass has before and after passes, and only a "
             "camera has replacing ones",
             parent->desc.name);
    return NULL;
}

void fgi_list_insert(fg_graph *graph, fgi_frame_pass *parent, fg_list list, size_t index,
                     fg_pass pass)
{
    fgi_pass_list *passes = list_of(graph, parent, list);
    if (!passes)
        return;
    const fgi_frame_pass *child = pass.graph == graph ? fgi_find_frame_pass(graph, pass.id) : NULL;
    if (!child || child->camera) {
        fgi_fail(graph, FG_ERROR_STALE_HANDLE,
                 "\"%.200s\" can only list frame passes of its graph that are not destroyed",
                 parent->desc.name);
        return;
    }
    if (!FGI_RESERVE(&graph->allocator, *passes, passes->count + 1)) {
        fgi_out_of_memory(graph);
        return;
    }
    index = FGI_MIN(index, passes->count);
    memmove(&passes->items[index + 1], &passes->items[index],
            (passes->count++ - index) * sizeof *passes->items);
    passes->items[index] = pass.id;
    passes->cursor += index < passes->cursor;
    parent->has_lists = true;
}

void fgi_list_remove(fg_graph *graph, fgi_frame_pass *parent, fg_list list, fg_pass pass)
{
    fgi_pass_list *passes = list_of(graph, parent, list);
    for (uint32_t i = 0; passes && i < passes->count; i++)
        if (passes->items[i] == pass.id) {
            memmove(&passes->items[i], &passes->items[i + 1],
                    (--passes->count - i) * sizeof *passes->items);
            passes->cursor -= i < passes->cursor;
            parent->has_lists =
                parent->lists[FG_BEFORE_PASSES].count || parent->lists[FG_AFTER_PASSES].count;
            return;
        }
}

fg_pass fgi_list_at(fg_graph *graph, fgi_frame_pass *parent, fg_list list, size_t index)
{
    const fgi_pass_list *passes = list_of(graph, parent, list);
    return passes && index < passes->count ? (fg_pass){graph, passes->items[index]} : (fg_pass){0};
}

void fg_append(fg_pass parent, fg_list list, fg_pass pass)
{
    fgi_list_insert(parent.graph, fgi_need_frame_pass(parent, "fg_append"), list, SIZE_MAX, pass);
}

void fg_insert(fg_pass parent, fg_list list, size_t index, fg_pass pass)
{
    fgi_list_insert(parent.graph, fgi_need_frame_pass(parent, "fg_insert"), list, index, pass);
}

void fg_remove(fg_pass parent, fg_list list, fg_pass pass)
{
    fgi_list_remove(parent.graph, fgi_need_frame_pass(parent, "fg_remove"), list, pass);
}

fg_pass fg_listed(fg_pass parent, fg_list list, size_t index)
{
    return fgi_list_at(parent.graph, fgi_need_frame_pass(parent, "fg_listed"), list, index);
}
