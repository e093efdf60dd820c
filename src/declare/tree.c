/* Adding trees of frame passes to a frame. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

static void do_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

/* Handles that last need no second look until a resource is destroyed. */
static bool check_handles(fg_graph *graph, fgi_recipe *recipe)
{
    bool all_last = true;
    for (uint32_t i = 0; i < recipe->uses.count; i++) {
        fg_resource resource = recipe->resources.items[i];
        if (!fgi_is_live(graph, resource)) {
            fgi_fail(
                graph, FG_ERROR_STALE_HANDLE,
                "frame pass \"%.200s\" still declares a resource that was destroyed, or belonged "
                "to an earlier frame; call fg_reset_pass, or declare it in frame_update",
                recipe->pass.name);
            return false;
        }
        uint32_t index = FGI_INDEX(resource.id);
        all_last &= index == 0 || graph->resources.items[index].lasting != NULL;
    }
    recipe->checked = all_last ? graph->destructions + 1 : 0;
    return true;
}

static void add_links(fg_graph *graph, const fgi_recipe *recipe, fg_pass added)
{
    for (uint32_t i = 0; i < recipe->links.count; i++) {
        fgi_recipe_link link = recipe->links.items[i];
        if (link.kind == FG_LINK_RELEASES)
            fg_releases(added, (fg_resource){link.other});
        else
            fg_depends_on(added, (fg_pass){graph, link.other});
    }
}

static FGI_NOINLINE void copy_into_frame(fg_graph *graph, fgi_frame_pass *pass, uint32_t group)
{
    fgi_recipe *recipe = pass->drafted ? pass->draft : &pass->recipe;
    uint32_t use_count = recipe->uses.count;
    if ((recipe->checked != graph->destructions + 1 && !check_handles(graph, recipe)) ||
        (graph->passes.count == graph->passes.capacity && !fgi_grow_passes(graph)) ||
        (graph->uses.capacity - graph->uses.count < use_count &&
         !fgi_grow_uses(graph, &graph->uses, use_count)))
        return;
    uint32_t index = graph->passes.count++;
    fg_declared_pass *key = &graph->passes.keys[index];
    fgi_pass *added = &graph->passes.items[index];
    *key = recipe->key;
    *added = recipe->pass;
    added->group = group;
    if (!pass->execute_enabled || (!added->execute && key->kind == FG_PLAIN && !use_count)) {
        key->flags |= FG_PASS_IDLE;
        added->marks |= FGI_HAS_TARGET_USE;
        added->execute = NULL;
    }
    if (!added->execute)
        added->execute = do_nothing;
    uint32_t first_use = graph->uses.count;
    added->first_target += first_use;
    for (uint32_t i = 0, to = first_use; i < use_count; i++, to++) {
        graph->uses.items[to] = recipe->uses.items[i];
        graph->uses.items[to].pass = index;
        graph->uses.clears[to] = recipe->uses.clears[i];
    }
    graph->uses.count += use_count;
    if (pass->drafted) { /* the draft serves again if another list holds the pass too */
        added->extras = &recipe->extras;
        fgi_own_extras(&(fgi_builder){.graph = graph, .pass = added});
    }
    fg_pass handle = {graph, graph->frame_id | index};
    if (!(added->marks & (FGI_HAS_TARGET_USE | FGI_HAS_TARGET_DESC)))
        fg_writes(handle, fg_backbuffer(graph), FG_COLOR);
    add_links(graph, recipe, handle);
    pass->recipe.in_use = true;
    pass->frame_id = graph->frame_id;
    pass->index = index;
    pass->first_use =
        pass->drafted || recipe->links.count || graph->pending.code ? FG_NONE : first_use;
    pass->use_count = graph->uses.count - first_use;
    pass->group = group;
}

/* A frame overwrites the last one's arrays from the start, so a pass that lands where it did then,
   and has not changed, is there already. */
static FGI_INLINE bool keep_in_frame(fg_graph *graph, fgi_frame_pass *pass, uint32_t group)
{
    if (pass->frame_id != graph->intact_id || pass->index != graph->passes.count ||
        pass->first_use != graph->uses.count || pass->group != group ||
        pass->recipe.checked != graph->destructions + 1)
        return false;
    pass->frame_id = graph->frame_id;
    graph->passes.count++;
    graph->kept_passes++;
    graph->uses.count += pass->use_count;
    return true;
}

/* What a pass declares in these calls goes into its draft. */
static void call_for_frame(fg_graph *graph, fgi_frame_pass *pass,
                           void (*callback)(fg_pass self, void *user))
{
    fgi_frame_pass *outer = graph->updating;
    graph->updating = pass;
    graph->group = FGI_INDEX(pass->id) + 1;
    callback((fg_pass){graph, pass->id}, pass->desc.user);
    graph->updating = outer;
    graph->group = outer ? FGI_INDEX(outer->id) + 1 : 0;
}

static void aim_at_camera(fg_pass self, void *user)
{
    (void)user;
    const fgi_frame_pass *owner = fgi_find_frame_pass(self.graph, self.id)->owner;
    fg_render_desc renders = fg_camera_renders((fg_camera){self.graph, owner->id});
    fg_renders(self, &renders);
}

/* Gives the first half of a wrapping pass's callbacks an idle pass of their own. */
static void open_wrapper(fg_pass self, void *user)
{
    (void)user;
    fg_graph *graph = self.graph;
    fgi_recipe *draft = fgi_open_recipe(self, "fg_add_frame_pass");
    if (!draft || !(draft->extras.on_before || draft->extras.before))
        return;
    fg_pass opening = fg_execute(fg_add_pass(graph, draft->pass.name, FG_PLAIN), do_nothing, NULL);
    fgi_builder builder;
    if (!check_handles(graph, draft) || !fgi_open_pass(opening, "fg_add_frame_pass", &builder) ||
        !fgi_grow_uses(graph, &graph->uses, draft->uses.count))
        return;
    fg_on_before(opening, draft->extras.on_before, draft->extras.on_before_user);
    fgi_extras *extras = fgi_own_extras(&builder);
    if (!extras)
        return;
    extras->before = draft->extras.before;
    extras->frame_pass_user = draft->extras.frame_pass_user;
    builder.key->flags |= FG_PASS_IDLE | FG_PASS_ON_BEFORE | (draft->key.flags & FG_PASS_PINNED);
    for (uint32_t i = 0; i < draft->uses.count; i++) {
        fg_declared_use use = draft->uses.items[i];
        use.pass = builder.index;
        graph->uses.clears[graph->uses.count] = draft->uses.clears[i];
        if (use.load != FG_READ_ONLY || graph->resources.keys[use.resource].origin != FG_TRANSIENT)
            graph->uses.items[graph->uses.count++] = use;
    }
    draft->extras.before = NULL;
    fg_on_before(self, NULL, NULL);
}

static FGI_COLD void refuse_tree(fg_graph *graph, const fgi_frame_pass *pass, uint32_t group)
{
    if (!pass->adding)
        fgi_fail(
            graph, FG_ERROR_LIMIT,
            "frame pass \"%.200s\" is nested deeper than the limit of %d; list passes side by side",
            pass->desc.name, FG_MAX_NESTING);
    else if (group)
        fgi_fail(graph, FG_ERROR_CYCLE,
                 "frame pass \"%.200s\" is among its own before or after passes; take it out of "
                 "the list of \"%.200s\"",
                 pass->desc.name, graph->frame_passes.items[group - 1]->desc.name);
    else
        fgi_fail(
            graph, FG_ERROR_CYCLE,
            "frame pass \"%.200s\" was added while it was being added; add it once, from outside",
            pass->desc.name);
}

static FGI_INLINE void add(fg_graph *graph, fgi_frame_pass *pass, uint32_t group, bool alone)
{
    if (!pass->enabled)
        return;
    if (pass->adding || graph->nesting >= FG_MAX_NESTING) {
        refuse_tree(graph, pass, group);
        return;
    }
    pass->adding = true;
    graph->nesting++;
    if (pass->owner)
        call_for_frame(graph, pass, aim_at_camera);
    if (pass->desc.frame_update && !alone)
        call_for_frame(graph, pass, pass->desc.frame_update);
    if (pass->lists[FG_BEFORE_PASSES].count && !alone)
        fgi_add_list(graph, pass, FG_BEFORE_PASSES);
    if (pass->desc.wraps && (pass->drafted || pass->recipe.extras.on_before || pass->desc.before))
        call_for_frame(graph, pass, open_wrapper);
    if (pass->desc.declare)
        call_for_frame(graph, pass, pass->desc.declare);
    if (pass->drafted || !keep_in_frame(graph, pass, group))
        copy_into_frame(graph, pass, group);
    pass->drafted = false;
    if (pass->lists[FG_AFTER_PASSES].count && !alone)
        fgi_add_list(graph, pass, FG_AFTER_PASSES);
    graph->nesting--;
    pass->adding = false;
}

FGI_NOINLINE void fgi_add_tree(fg_graph *graph, fgi_frame_pass *pass, uint32_t group)
{
    add(graph, pass, group, false);
}

static FGI_INLINE bool is_leaf(const fgi_frame_pass *pass)
{
    return !(pass->has_callbacks | pass->adding | pass->has_lists);
}

void fgi_add_list(fg_graph *graph, fgi_frame_pass *parent, fg_list list)
{
    fgi_pass_list *passes = &parent->lists[list];
    uint32_t group = FGI_INDEX(parent->id) + 1;
    for (uint32_t next = 0; next < passes->count;) {
        fgi_frame_pass *pass = fgi_find_frame_pass(graph, passes->items[next++]);
        if (!pass)
            fgi_fail(graph, FG_ERROR_STALE_HANDLE,
                     "\"%.200s\" lists a frame pass that was destroyed; take a pass out of its "
                     "lists with fg_remove or fg_camera_remove before you destroy it",
                     parent->desc.name);
        else if (!pass->enabled || (is_leaf(pass) && keep_in_frame(graph, pass, group)))
            continue;
        if (!pass || graph->pending.code)
            break;
        passes->cursor = next;
        fgi_add_tree(graph, pass, group);
        next = passes->cursor;
    }
    passes->cursor = 0;
}

static fgi_frame_pass *addable(fg_pass handle, const char *call)
{
    return fgi_may_declare(handle.graph, call) ? fgi_need_frame_pass(handle, call) : NULL;
}

void fg_add_frame_pass(fg_pass handle)
{
    fgi_frame_pass *pass = addable(handle, "fg_add_frame_pass");
    if (pass)
        fgi_add_tree(handle.graph, pass, 0);
}

void fg_add_alone(fg_pass handle)
{
    fgi_frame_pass *pass = addable(handle, "fg_add_alone");
    if (pass)
        add(handle.graph, pass, 0, true);
}
