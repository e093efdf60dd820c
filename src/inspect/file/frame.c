/* Declaring a graph file through the builder, and through frame passes. */
#include "inspect/file/reader.h"

#include "base/format.h"

enum {
    NEEDS_FRAME_PASS = FG_PASS_PINNED | FG_PASS_IDLE /* what no builder pass can be */
};

/* A use with its verb chosen, as a renderer's code would have it. */
typedef struct prepared_use {
    fg_use use;
    const fg_resource *handle;
    void (*verb)(fg_pass pass, fg_resource resource,
                 fg_usage usage); /* NULL if it says too little */
    void (*verb_with)(fg_pass pass, const fg_use *use);
} prepared_use;

typedef struct pass_state {
    fg_file_frame *frame;
    const fg_file_pass *source;
    fg_pass lasting;               /* its frame pass, if it has one */
    prepared_use *uses, *uses_end; /* set if it has uses, perhaps a mark, and nothing else */
    void (*mark)(fg_pass pass);    /* fg_keep, fg_async or NULL */
} pass_state;

struct fg_file_frame {
    fg_graph *graph;
    const fg_graph_file *file;
    fg_resource *resources;
    pass_state *passes;
    prepared_use *uses;
    const fg_import_desc *backbuffer; /* the first resource, if that is the back buffer */
    fg_pass root;                     /* of a retained frame */
    bool retained;
};

void fgi_do_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

static void set_depth_loads(fg_render_desc *desc, const fg_file_use *use, bool first)
{
    fg_load load = use->writes ? use->use.load : FG_READ_ONLY;
    uint32_t aspects = use->use.aspects ? use->use.aspects : FGI_DEPTH_STENCIL;
    if (first)
        desc->depth.load = desc->stencil_load = FG_READ_ONLY;
    if (aspects & FG_DEPTH_ASPECT)
        desc->depth.load = load;
    if (aspects & FG_STENCIL_ASPECT)
        desc->stencil_load = load;
}

static void add_target(const fg_file_frame *frame, fg_render_desc *desc, const fg_file_use *use,
                       uint32_t slot)
{
    fg_target *target = slot == FG_DEPTH_SLOT ? &desc->depth : &desc->colors[slot];
    if (use->use.usage == FG_RESOLVE) {
        target->resolve = frame->resources[use->resource];
        target->resolve_mip = use->use.mip;
        target->resolve_layer = use->use.layer;
        return;
    }
    if (slot == FG_DEPTH_SLOT)
        set_depth_loads(desc, use, !target->resource.id);
    else
        target->load = use->use.load;
    target->resource = frame->resources[use->resource];
    target->clear = use->use.clear;
    target->mip = use->use.mip;
    target->layer = use->use.layer;
    target->layers = use->use.layers;
}

/* The stand-in for a factory draws to the first target that its pass declared. */
static void choose_target(fg_context *context, fg_render_desc *desc, void *user)
{
    (void)context;
    const pass_state *state = user;
    const fg_file_use *uses = &state->frame->file->uses[state->source->first_use];
    for (const fg_file_use *use = uses; use < uses + state->source->use_count; use++) {
        if (use->writes && fgi_is_target(use->use.usage)) {
            add_target(state->frame, desc, use, use->use.usage == FG_DEPTH ? FG_DEPTH_SLOT : 0);
            return;
        }
    }
}

static FGI_INLINE void declare_use(fg_pass pass, prepared_use *entry)
{
    if (entry->verb) {
        entry->verb(pass, *entry->handle, entry->use.usage);
    } else {
        entry->use.resource = *entry->handle;
        entry->verb_with(pass, &entry->use);
    }
}

static void declare_flags(pass_state *state, fg_pass pass)
{
    uint32_t flags = state->source->flags;
    if (flags & FG_PASS_KEEP)
        fg_keep(pass);
    if (flags & FG_PASS_ASYNC)
        fg_async(pass);
    if (flags & FG_PASS_FACTORY)
        fg_renders_later(pass, choose_target, state);
    if (flags & FG_PASS_ON_BEFORE)
        fg_on_before(pass, fgi_do_nothing, NULL);
    if (flags & FG_PASS_ON_AFTER)
        fg_on_after(pass, fgi_do_nothing, NULL);
}

static void declare_renders(const pass_state *state, fg_pass pass)
{
    const fg_file_pass *source = state->source;
    const fg_file_use *uses = &state->frame->file->uses[source->first_use];
    fg_render_desc desc = {.viewport = source->viewport,
                           .tag = source->tag,
                           .no_targets = source->flags & FG_PASS_NO_TARGETS};
    for (uint32_t i = 0; i < source->use_count; i++)
        if (uses[i].slot != FG_NO_SLOT)
            add_target(state->frame, &desc, &uses[i], uses[i].slot);
    fg_renders(pass, &desc);
}

/* Everything about a pass but its callback and its links. The descriptor takes the place of the
   first use with a slot. */
static void declare_in_full(pass_state *state, fg_pass pass)
{
    const fg_file_pass *source = state->source;
    bool undescribed = source->described;
    for (uint32_t i = source->first_use; i < source->first_use + source->use_count; i++) {
        if (state->frame->file->uses[i].slot == FG_NO_SLOT) {
            declare_use(pass, &state->frame->uses[i]);
        } else if (undescribed) {
            declare_renders(state, pass);
            undescribed = false;
        }
    }
    if (undescribed)
        declare_renders(state, pass);
    declare_flags(state, pass);
}

static fg_pass pass_handle(const fg_file_frame *frame, uint32_t index)
{
    return frame->retained ? frame->passes[index].lasting : fg_pass_at(frame->graph, index).handle;
}

static void declare_links(const fg_file_frame *frame)
{
    for (uint32_t i = 0; i < frame->file->link_count; i++) {
        const fg_declared_link *link = &frame->file->links[i];
        if (link->kind == FG_LINK_RELEASES)
            fg_releases(pass_handle(frame, link->pass), frame->resources[link->other]);
        else
            fg_depends_on(pass_handle(frame, link->pass), pass_handle(frame, link->other));
    }
}

static FGI_NOINLINE void declare_unusual_pass(pass_state *state)
{
    const fg_file_pass *source = state->source;
    if (source->flags & NEEDS_FRAME_PASS) {
        fg_add_frame_pass(state->lasting);
        return;
    }
    fg_pass pass = fg_add_pass(state->frame->graph, source->name, source->kind);
    declare_in_full(state, fg_execute(pass, source->execute, source->user));
}

static void declare_resources(fg_graph *graph, const fg_graph_file *file, fg_resource *handles,
                              uint32_t first)
{
    const fg_file_resource *end = file->resources + file->resource_count;
    fg_resource *handle = handles + first;
    for (const fg_file_resource *source = file->resources + first; source < end;
         source++, handle++) {
        if (source->retained)
            continue;
        if (source->origin == FG_TRANSIENT)
            *handle = fg_create_transient(graph, source->name, &source->desc.resource);
        else if (source->origin == FG_IMPORTED)
            *handle = fg_import(graph, source->name, &source->desc);
    }
}

/* Benchmarks count this loop's instructions along with the library's, so it stays lean. */
static FGI_NOINLINE void declare_passes(const fg_file_frame *frame)
{
    pass_state *end = frame->passes + frame->file->pass_count;
    for (pass_state *state = frame->passes; state < end; state++) {
        prepared_use *use = state->uses;
        if (!use) {
            declare_unusual_pass(state);
            continue;
        }
        fg_pass pass = fg_add_pass(frame->graph, state->source->name, state->source->kind);
        do
            declare_use(pass, use);
        while (++use < state->uses_end);
        if (state->mark)
            state->mark(pass);
        fg_execute(pass, state->source->execute, state->source->user);
    }
}

void fg_declare_file_frame(fg_file_frame *frame)
{
    fg_begin(frame->graph, frame->backbuffer);
    if (frame->retained) {
        fg_add_frame_pass(frame->root);
        return;
    }
    declare_resources(frame->graph, frame->file, frame->resources, frame->backbuffer != NULL);
    declare_passes(frame);
    declare_links(frame);
}

static void update_pass(fg_pass self, void *user)
{
    declare_in_full(user, self);
}

static void execute_pass(fg_context *context, void *user)
{
    const fg_file_pass *source = ((const pass_state *)user)->source;
    source->execute(context, source->user);
}

/* A pass among transients of one frame declares anew in each; a retained one declares once. */
static void create_frame_pass(pass_state *state)
{
    const fg_file_pass *source = state->source;
    bool retained = state->frame->retained;
    fg_frame_pass_desc desc = {.name = source->name,
                               .kind = source->kind,
                               .frame_update = retained ? NULL : update_pass,
                               .execute = retained ? source->execute : execute_pass,
                               .user = retained ? source->user : state,
                               .optimize = !(source->flags & FG_PASS_PINNED)};
    state->lasting = fg_create_frame_pass(state->frame->graph, &desc);
    if (source->flags & FG_PASS_IDLE)
        fg_set_execute_enabled(state->lasting, false);
    if (retained)
        declare_in_full(state, state->lasting);
}

/* A pass goes in its group's after passes where that keeps the file's order, else the root's. */
static void build_tree(fg_file_frame *frame)
{
    const pass_state *open[FG_MAX_NESTING - 2];
    size_t depth = 0;
    frame->root = fg_create_frame_pass(frame->graph, &(fg_frame_pass_desc){.name = "frame"});
    for (uint32_t i = 0; i < frame->file->pass_count; i++) {
        const pass_state *state = &frame->passes[i];
        const char *group = state->source->group;
        while (depth && !(group && !strcmp(open[depth - 1]->source->name, group)))
            depth--;
        fg_append(depth ? open[depth - 1]->lasting : frame->root, FG_AFTER_PASSES, state->lasting);
        if (depth < FG_MAX_NESTING - 2)
            open[depth++] = state;
    }
}

static bool lasts(const fg_file_frame *frame, const fg_file_resource *source)
{
    return !source->previous && &source->desc != frame->backbuffer &&
           (frame->retained || source->retained || source->origin == FG_PERSISTENT);
}

static void create_resource(fg_file_frame *frame, uint32_t index)
{
    const fg_file_resource *source = &frame->file->resources[index];
    const fg_resource_desc *desc = &source->desc.resource;
    fg_resource *handle = &frame->resources[index];
    if (source->origin == FG_TRANSIENT) {
        *handle = fg_create_retained(frame->graph, source->name, desc);
    } else if (source->origin == FG_IMPORTED) {
        *handle = fg_import_retained(frame->graph, source->name, &source->desc);
    } else if (source->twin == FG_NONE) {
        *handle = fg_create_persistent(frame->graph, source->name, desc);
    } else {
        *handle = fg_create_history(frame->graph, source->name, desc);
        frame->resources[source->twin] = fg_previous(frame->graph, *handle);
    }
}

static void prepare_use(fg_file_frame *frame, uint32_t index)
{
    const fg_file_use *source = &frame->file->uses[index];
    prepared_use *use = &frame->uses[index];
    *use = (prepared_use){source->use, &frame->resources[source->resource],
                          .verb_with = source->writes ? fg_writes_with : fg_reads_with};
    if (source->whole)
        use->verb = source->writes ? fg_writes : fg_reads;
}

static void prepare_pass(fg_file_frame *frame, uint32_t index)
{
    const fg_file_pass *source = &frame->file->passes[index];
    pass_state *state = &frame->passes[index];
    *state = (pass_state){.frame = frame, .source = source};
    if (source->flags == FG_PASS_KEEP || source->flags == FG_PASS_ASYNC)
        state->mark = source->flags == FG_PASS_KEEP ? fg_keep : fg_async;
    if ((state->mark || !source->flags) && !source->described && source->use_count) {
        state->uses = &frame->uses[source->first_use];
        state->uses_end = state->uses + source->use_count;
    }
    if (frame->retained || source->flags & NEEDS_FRAME_PASS)
        create_frame_pass(state);
}

static void free_frame(const fg_file_frame *parts, fg_file_frame *frame)
{
    const fg_allocator *allocator = fgi_allocator_of(parts->graph);
    fg_free(allocator, parts->resources);
    fg_free(allocator, parts->passes);
    fg_free(allocator, parts->uses);
    fg_free(allocator, frame);
}

static fg_file_frame *create_frame(fg_graph *graph, const fg_graph_file *file, bool retained)
{
    const fg_allocator *allocator = fgi_allocator_of(graph);
    fg_file_frame *frame = fg_allocate(allocator, 1, sizeof *frame);
    fg_file_frame parts = {.graph = graph,
                           .file = file,
                           .resources =
                               fg_allocate(allocator, file->resource_count, sizeof(fg_resource)),
                           .passes = fg_allocate(allocator, file->pass_count, sizeof(pass_state)),
                           .uses = fg_allocate(allocator, file->use_count, sizeof(prepared_use)),
                           .retained = retained};
    if (!frame || !parts.resources || !parts.passes || !parts.uses) {
        free_frame(&parts, frame);
        return NULL;
    }
    *frame = parts;
    if (file->resource_count && file->resources->origin == FG_IMPORTED &&
        file->resources->desc.resource.format &&
        !strcmp(file->resources->name, fg_resource_at(graph, 0).name)) {
        frame->backbuffer = &file->resources->desc;
        frame->resources[0] = fg_backbuffer(graph);
    }
    for (uint32_t i = 0; i < file->resource_count; i++)
        if (lasts(frame, &file->resources[i]))
            create_resource(frame, i);
    for (uint32_t i = 0; i < file->use_count; i++)
        prepare_use(frame, i);
    for (uint32_t i = 0; i < file->pass_count; i++)
        prepare_pass(frame, i);
    if (retained) {
        declare_links(frame);
        build_tree(frame);
    }
    return frame;
}

fg_file_frame *fg_create_file_frame(fg_graph *graph, const fg_graph_file *file)
{
    return create_frame(graph, file, false);
}

fg_file_frame *fg_create_retained_file_frame(fg_graph *graph, const fg_graph_file *file)
{
    return create_frame(graph, file, true);
}

const fg_graph_file *fgi_file_of(const fg_file_frame *frame)
{
    return frame ? frame->file : NULL;
}

fg_resource fg_file_frame_resource(const fg_file_frame *frame, uint32_t index)
{
    return index < frame->file->resource_count ? frame->resources[index] : (fg_resource){0};
}

void fg_destroy_file_frame(fg_file_frame *frame)
{
    if (!frame)
        return;
    fg_destroy_frame_pass(frame->root);
    for (uint32_t i = 0; i < frame->file->pass_count; i++)
        fg_destroy_frame_pass(frame->passes[i].lasting);
    for (uint32_t i = 0; i < frame->file->resource_count; i++)
        if (lasts(frame, &frame->file->resources[i]))
            fg_destroy_resource(frame->graph, frame->resources[i]);
    free_frame(frame, frame);
}
