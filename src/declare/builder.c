/* The builder's verbs. The frequent ones first try a short way, and leave all else to the long. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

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

static FGI_INLINE fg_pass add_pass(fg_graph *graph, const char *name, fg_pass_kind kind)
{
    uint32_t index = graph->passes.count++;
    fgi_pass *pass = &graph->passes.items[index];
    pass->extras = &fgi_no_extras;
    pass->group = 0;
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

static FGI_INLINE bool is_open(fg_pass pass)
{
    return pass.graph && pass.id - pass.graph->open_id < pass.graph->passes.count;
}

bool fgi_open_pass(fg_pass pass, const char *call, fgi_builder *builder)
{
    fg_graph *graph = pass.graph;
    if (is_open(pass)) {
        uint32_t index = FGI_INDEX(pass.id);
        *builder = (fgi_builder){
            graph, &graph->passes.keys[index], &graph->passes.items[index], &graph->uses, NULL,
            index};
        return true;
    }
    if (!fgi_may_change(graph, call))
        return false;
    if (pass.id & FGI_FRAME_PASS_BIT) {
        fgi_recipe *recipe = fgi_open_recipe(pass, call);
        if (recipe)
            *builder = (fgi_builder){graph, &recipe->key, &recipe->pass, &recipe->uses, recipe, 0};
        return recipe != NULL;
    }
    if (pass.id - graph->frame_id < graph->passes.count)
        fgi_fail(
            graph, FG_ERROR_CALL_ORDER,
            "%s was called on pass \"%.200s\" after its frame was built; call it before fg_build",
            call, fgi_pass_name(graph, FGI_INDEX(pass.id)));
    else
        fgi_fail(graph, FG_ERROR_STALE_HANDLE,
                 "%s was given a stale pass handle; a builder pass lasts one frame, so add it anew",
                 call);
    return false;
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
    extras->target_count = 0; /* a frame pass's count is of its recipe's uses */
    pass->extras = extras;
    pass->marks |= FGI_OWNS_EXTRAS;
    return extras;
}

/* ---- Reads and writes ---- */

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
    if (!is_open(pass) || !is_declarable(use->usage) || graph->uses.count == graph->uses.capacity)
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
    if (earlier.graph != graph || (!frame_pass && !is_open(earlier)))
        fgi_fail(
            graph, FG_ERROR_STALE_HANDLE,
            "pass \"%.200s\" depends on a stale pass handle; name a pass of this frame, or a frame "
            "pass that lives",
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
                 "pass \"%.200s\" was given %s; call fg_execute once, with "
                 "a function",
                 builder.pass->name,
                 execute ? "a second execute callback" : "NULL as its execute callback");
    }
    return pass;
}

fg_pass fg_execute(fg_pass pass, fg_callback *execute, void *user)
{
    if (!is_open(pass) || !execute)
        return set_execute(pass, execute, user);
    fgi_pass *open = &pass.graph->passes.items[pass.id - pass.graph->open_id];
    if (open->marks & FGI_HAS_EXECUTE)
        return set_execute(pass, execute, user);
    open->marks |= FGI_HAS_EXECUTE;
    open->execute = execute;
    open->user = user;
    return pass;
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
        fgi_fail(
            pass.graph, FG_ERROR_ARGUMENT,
            "frame pass \"%.200s\" cannot be recorded in parallel, as its callbacks keep their "
            "order; add a builder pass for that work",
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
