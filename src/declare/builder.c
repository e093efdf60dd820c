/* Passes, and the verbs that are not about their reads, writes and targets. */
#include "declare/builder.h"

bool fgi_grow_passes(fg_graph *graph)
{
    uint32_t count = graph->passes.count + 1;
    uint32_t key_capacity = graph->passes.capacity;
    if (count > FG_MAX_PASSES)
        fgi_fail(graph, FG_ERROR_LIMIT,
                 "the frame has more passes than the limit of %d; do more in each", FG_MAX_PASSES);
    else if (fg_reserve(&graph->allocator, &graph->passes.keys, &key_capacity, count,
                        sizeof(fg_declared_pass)) &&
             FGI_RESERVE(&graph->allocator, graph->passes, count))
        return true;
    fgi_out_of_memory(graph);
    return false;
}

static FGI_INLINE fg_pass add_pass(fg_graph *graph, const char *name, fg_pass_kind kind)
{
    uint32_t index = graph->passes.count++;
    fgi_pass *pass = &graph->passes.items[index];
    pass->extras = &fgi_no_extras;
    pass->group = graph->group;
    pass->marks = kind != FG_RENDER ? FGI_HAS_TARGET_USE : 0;
    graph->passes.keys[index] = (fg_declared_pass){(uint8_t)kind, 0};
    pass->name = fgi_copy_name(graph, name);
    return (fg_pass){graph, graph->open_id + graph->passes.count - 1};
}

static FGI_COLD fg_pass add_pass_the_long_way(fg_graph *graph, const char *name, fg_pass_kind kind)
{
    if (!fgi_may_declare(graph, "fg_add_pass"))
        return (fg_pass){graph, 0};
    if ((uint32_t)kind > FG_TRANSFER)
        fgi_fail(graph, FG_ERROR_ARGUMENT,
                 "pass \"%.200s\" has a kind that is not one of fg_pass_kind", name ? name : "");
    else if (fgi_grow_passes(graph))
        return add_pass(graph, name, kind);
    return (fg_pass){graph, 0};
}

fg_pass fg_add_pass(fg_graph *graph, const char *name, fg_pass_kind kind)
{
    if (!graph || graph->phase != FGI_DECLARING || (uint32_t)kind > FG_TRANSFER ||
        graph->passes.count == graph->passes.capacity)
        return add_pass_the_long_way(graph, name, kind);
    return add_pass(graph, name, kind);
}

fgi_recipe *fgi_open_lasting_pass(fg_pass pass, const char *call)
{
    fg_graph *graph = pass.graph;
    if (!fgi_may_change(graph, call))
        return NULL;
    if (pass.id & FGI_FRAME_PASS_BIT)
        return fgi_open_recipe(pass, call);
    if (pass.id - graph->frame_id < graph->passes.count)
        fgi_fail(
            graph, FG_ERROR_CALL_ORDER,
            "%s was called on pass \"%.200s\" after its frame was built; call it before fg_build",
            call, fgi_pass_name(graph, FGI_INDEX(pass.id)));
    else
        fgi_fail(graph, FG_ERROR_STALE_HANDLE,
                 "%s was given a stale pass handle; a builder pass lasts one frame, so add it anew",
                 call);
    return NULL;
}

fgi_extras *fgi_own_extras(const fgi_builder *builder)
{
    if (builder->recipe)
        return &builder->recipe->extras;
    fgi_pass *pass = builder->pass;
    if (pass->marks & FGI_OWNS_EXTRAS)
        return (fgi_extras *)pass->extras;
    fgi_extras *extras = fgi_arena_take(&builder->graph->arena, sizeof *extras);
    if (!extras) {
        fgi_out_of_memory(builder->graph);
        return NULL;
    }
    *extras = *pass->extras;
    pass->extras = extras;
    pass->marks |= FGI_OWNS_EXTRAS;
    return extras;
}

/* ---- Links ---- */

void fgi_push_link(fg_graph *graph, uint32_t pass, uint32_t other, fg_link_kind kind)
{
    if (graph->links.count == FG_MAX_USES)
        fgi_fail(graph, FG_ERROR_LIMIT,
                 "the frame has more dependencies and releases than the limit of %d; split it",
                 FG_MAX_USES);
    else if (FGI_RESERVE(&graph->allocator, graph->links, graph->links.count + 1))
        graph->links.items[graph->links.count++] = (fg_declared_link){pass, other, kind};
    else
        fgi_out_of_memory(graph);
}

void fg_releases(fg_pass pass, fg_resource transient)
{
    fgi_builder builder;
    if (!fgi_open_pass(pass, "fg_releases", &builder))
        return;
    if (!fgi_is_live(pass.graph, transient))
        fgi_fail_stale_resource(pass.graph, builder.pass->name, transient);
    else if (builder.recipe)
        fgi_note_link(pass.graph, builder.recipe, transient.id, FG_LINK_RELEASES);
    else
        fgi_push_link(pass.graph, builder.index, FGI_INDEX(transient.id), FG_LINK_RELEASES);
}

void fg_depends_on(fg_pass pass, fg_pass earlier)
{
    fgi_builder builder;
    if (!fgi_open_pass(pass, "fg_depends_on", &builder))
        return;
    fg_graph *graph = pass.graph;
    const fgi_frame_pass *frame_pass = fgi_find_frame_pass(graph, earlier.id);
    if (earlier.graph != graph || (!frame_pass && !fgi_is_open(earlier)))
        fgi_fail(graph, FG_ERROR_STALE_HANDLE,
                 "pass \"%.200s\" depends on a stale pass handle; name a pass of this frame, or a "
                 "frame pass that lives",
                 builder.pass->name);
    else if (builder.recipe)
        fgi_note_link(graph, builder.recipe, earlier.id, FG_LINK_DEPENDS_ON);
    else if (!frame_pass || frame_pass->frame_id == graph->frame_id)
        fgi_push_link(graph, builder.index, frame_pass ? frame_pass->index : FGI_INDEX(earlier.id),
                      FG_LINK_DEPENDS_ON);
    else if (FGI_RESERVE(&graph->allocator, graph->late_links, graph->late_links.count + 1))
        graph->late_links.items[graph->late_links.count++] =
            (fgi_late_link){earlier.id, builder.index};
    else
        fgi_out_of_memory(graph);
}

/* ---- Callbacks and flags ---- */

static FGI_NOINLINE fg_pass set_execute(fg_pass pass, fg_callback *execute, void *user)
{
    fgi_builder builder;
    if (!fgi_open_pass(pass, "fg_execute", &builder))
        return pass;
    if (execute && builder.recipe) {
        builder.pass->execute = execute;
        builder.pass->user = user;
    } else {
        fgi_fail(pass.graph, FG_ERROR_EXECUTE,
                 "pass \"%.200s\" was given %s; call fg_execute once, with a function",
                 builder.pass->name,
                 execute ? "a second execute callback" : "NULL as its execute callback");
    }
    return pass;
}

fg_pass fg_execute(fg_pass pass, fg_callback *execute, void *user)
{
    if (!fgi_is_open(pass) || !execute)
        return set_execute(pass, execute, user);
    fgi_pass *open = &pass.graph->passes.items[pass.id - pass.graph->open_id];
    if (open->marks & FGI_HAS_EXECUTE)
        return set_execute(pass, execute, user);
    open->marks |= FGI_HAS_EXECUTE;
    open->execute = execute;
    open->user = user;
    return pass;
}

void *fg_pass_memory(fg_pass pass, size_t size)
{
    enum {
        ALIGNMENT = _Alignof(max_align_t)
    };
    fgi_builder builder;
    if (!fgi_open_pass(pass, "fg_pass_memory", &builder))
        return NULL;
    fgi_frame_pass *owner = builder.recipe ? fgi_find_frame_pass(pass.graph, pass.id) : NULL;
    fgi_arena *arena =
        owner && builder.recipe == &owner->recipe ? &owner->arena : &pass.graph->arena;
    char *memory = size < SIZE_MAX / 2 ? fgi_arena_take(arena, size + ALIGNMENT) : NULL;
    if (!memory)
        fgi_out_of_memory(pass.graph);
    return memory ? memory + (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) : NULL;
}

static void set_hook(fg_pass pass, fg_pass_flag which, fg_callback *hook, void *user)
{
    fgi_builder builder;
    bool before = which == FG_PASS_ON_BEFORE;
    if (!fgi_open_pass(pass, before ? "fg_on_before" : "fg_on_after", &builder))
        return;
    fgi_extras *extras = fgi_own_extras(&builder);
    if (!extras)
        return;
    builder.pass->marks |= FGI_ELABORATE;
    *(before ? &extras->on_before : &extras->on_after) = hook;
    *(before ? &extras->on_before_user : &extras->on_after_user) = user;
    builder.key->flags = (uint8_t)(hook ? builder.key->flags | which : builder.key->flags & ~which);
}

void fg_on_before(fg_pass pass, fg_callback *hook, void *user)
{
    set_hook(pass, FG_PASS_ON_BEFORE, hook, user);
}

void fg_on_after(fg_pass pass, fg_callback *hook, void *user)
{
    set_hook(pass, FG_PASS_ON_AFTER, hook, user);
}

void fg_keep(fg_pass pass)
{
    fgi_builder builder;
    if (fgi_open_pass(pass, "fg_keep", &builder))
        builder.key->flags |= FG_PASS_KEEP;
}

void fg_async(fg_pass pass)
{
    fgi_builder builder;
    if (fgi_open_pass(pass, "fg_async", &builder))
        builder.key->flags |= FG_PASS_ASYNC;
}

void fg_parallel(fg_pass pass, uint32_t chunks)
{
    fgi_builder builder;
    if (!fgi_open_pass(pass, "fg_parallel", &builder))
        return;
    if (builder.recipe) {
        fgi_fail(pass.graph, FG_ERROR_ARGUMENT,
                 "frame pass \"%.200s\" cannot be recorded in parallel, as its callbacks keep "
                 "their order; add a builder pass for that work",
                 builder.pass->name);
    } else if (chunks > FG_MAX_CHUNKS) {
        fgi_fail(pass.graph, FG_ERROR_LIMIT,
                 "pass \"%.200s\" has more chunks than the limit of %d; use fewer",
                 builder.pass->name, FG_MAX_CHUNKS);
    } else {
        fgi_extras *extras = fgi_own_extras(&builder);
        builder.pass->marks |= FGI_ELABORATE;
        if (extras)
            extras->chunks = FGI_MAX(chunks, 1);
    }
}

/* ---- The default pass ---- */

void fg_set_default_pass(fg_graph *graph, const fg_default_pass_desc *desc)
{
    if (!fgi_may_change(graph, "fg_set_default_pass"))
        return;
    if (!desc || !desc->execute) {
        fgi_fail(graph, FG_ERROR_EXECUTE, "the default pass needs an execute callback");
        return;
    }
    char *name = fgi_duplicate(&graph->allocator, desc->name ? desc->name : "default");
    if (!name) {
        fgi_out_of_memory(graph);
        return;
    }
    fg_free(&graph->allocator, (void *)graph->default_pass.name);
    graph->default_pass = *desc;
    graph->default_pass.name = name;
}

fg_pass fg_add_default_pass(fg_graph *graph, const fg_pass *depends_on, size_t count)
{
    if (!fgi_may_declare(graph, "fg_add_default_pass"))
        return (fg_pass){graph, 0};
    fg_default_pass_desc desc = graph->default_pass;
    if (!desc.execute)
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "there is no default pass to add; register one with fg_set_default_pass");
    if (count && !depends_on)
        fgi_fail(graph, FG_ERROR_ARGUMENT, "the default pass's list of dependencies is NULL");
    fg_pass pass = fg_add_pass(graph, desc.name, FG_RENDER);
    for (size_t i = 0; depends_on && i < count; i++)
        fg_depends_on(pass, depends_on[i]);
    if (desc.declare)
        desc.declare(pass, desc.user);
    return fg_execute(pass, desc.execute, desc.user);
}
