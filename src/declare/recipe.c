/* What frame passes declare: a lasting recipe, and a draft of it for one frame_update. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

void fgi_free_recipe(fg_graph *graph, fgi_recipe *recipe)
{
    fg_free(&graph->allocator, recipe->uses.items);
    fg_free(&graph->allocator, recipe->uses.clears);
    fg_free(&graph->allocator, recipe->links.items);
    fg_free(&graph->allocator, recipe->resources.items);
}

static bool copy_recipe(fg_graph *graph, fgi_recipe *to, const fgi_recipe *from)
{
    to->uses.count = to->links.count = 0;
    if ((to->uses.capacity < from->uses.count &&
         !fgi_grow_uses(graph, &to->uses, from->uses.count)) ||
        !FGI_RESERVE(&graph->allocator, to->resources, from->uses.count) ||
        !FGI_RESERVE(&graph->allocator, to->links, from->links.count))
        return false;
    to->key = from->key;
    to->pass = from->pass;
    to->extras = from->extras;
    for (; to->uses.count < from->uses.count; to->uses.count++) {
        uint32_t i = to->uses.count;
        to->uses.items[i] = from->uses.items[i];
        to->uses.clears[i] = from->uses.clears[i];
        to->resources.items[i] = from->resources.items[i];
    }
    for (; to->links.count < from->links.count; to->links.count++)
        to->links.items[to->links.count] = from->links.items[to->links.count];
    return true;
}

fgi_recipe *fgi_open_recipe(fg_pass handle, const char *call)
{
    fg_graph *graph = handle.graph;
    fgi_frame_pass *pass = fgi_need_frame_pass(handle, call);
    if (!pass)
        return NULL;
    if (graph->updating == pass && !pass->drafted) {
        if (!pass->draft)
            pass->draft = fg_allocate(&graph->allocator, 1, sizeof *pass->draft);
        pass->drafted = pass->draft && copy_recipe(graph, pass->draft, &pass->recipe);
        if (!pass->drafted) {
            fgi_out_of_memory(graph);
            return NULL;
        }
    }
    fgi_recipe *recipe = graph->updating == pass ? pass->draft : &pass->recipe;
    recipe->checked = 0;
    return recipe;
}

void fgi_note_use(fg_graph *graph, fgi_recipe *recipe, fg_resource resource)
{
    fgi_uses *uses = &recipe->uses;
    uint32_t last = uses->count - 1;
    if (!FGI_RESERVE(&graph->allocator, recipe->resources, uses->count)) {
        uses->count--;
        fgi_out_of_memory(graph);
        return;
    }
    recipe->resources.items[last] = resource;
    if (!recipe->in_use || uses->items[last].slot != FG_NO_SLOT)
        return;
    for (uint32_t i = 0; i < last; i++)
        if (memcmp(&uses->items[i], &uses->items[last], sizeof *uses->items) == 0 &&
            recipe->resources.items[i].id == resource.id) {
            uses->clears[i] = uses->clears[last];
            uses->count--;
            return;
        }
}

void fgi_note_link(fg_graph *graph, fgi_recipe *recipe, uint64_t other, fg_link_kind kind)
{
    for (uint32_t i = 0; recipe->in_use && i < recipe->links.count; i++)
        if (recipe->links.items[i].other == other && recipe->links.items[i].kind == kind)
            return;
    if (FGI_RESERVE(&graph->allocator, recipe->links, recipe->links.count + 1))
        recipe->links.items[recipe->links.count++] = (fgi_recipe_link){other, kind};
    else
        fgi_out_of_memory(graph);
}

void fgi_forget_uses(fgi_recipe *recipe, uint32_t first, uint32_t count)
{
    recipe->uses.count -= count;
    for (uint32_t i = first; count && i < recipe->uses.count; i++) {
        recipe->uses.items[i] = recipe->uses.items[i + count];
        recipe->uses.clears[i] = recipe->uses.clears[i + count];
        recipe->resources.items[i] = recipe->resources.items[i + count];
    }
}

void fg_reset_pass(fg_pass pass)
{
    fgi_recipe *recipe =
        fgi_may_change(pass.graph, "fg_reset_pass") ? fgi_open_recipe(pass, "fg_reset_pass") : NULL;
    if (!recipe)
        return;
    if (recipe->key.kind == FG_RENDER) {
        fg_renders(pass, NULL);
        recipe->pass.marks &= ~(uint32_t)FGI_HAS_TARGET_USE;
    }
    recipe->uses.count = recipe->links.count = 0;
    recipe->in_use = false;
}
