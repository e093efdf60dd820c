/* Opening and sealing a frame, keeping errors, and showing the declaration to tools. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

const fgi_extras fgi_no_extras = {0};

void fgi_log(const fg_graph *graph, const fg_error *error)
{
    const fg_logger *logger = &graph->device->desc.logger;
    if (logger->log)
        logger->log(error, logger->user);
}

void fgi_fail(fg_graph *graph, fg_result code, const char *format, ...)
{
    if (graph->pending.code || graph->closing)
        return;

    va_list arguments;
    va_start(arguments, format);
    fgi_make_error_list(&graph->pending, code, format, arguments);
    va_end(arguments);
    fgi_log(graph, &graph->pending);
}

void fgi_out_of_memory(fg_graph *graph)
{
    fgi_fail(graph, FG_ERROR_HOST_MEMORY, "out of host memory");
}

const char *fgi_copy_any_name(fg_graph *graph, const char *name)
{
    const char *copy = name ? fgi_arena_text(&graph->arena, name) : "";
    if (!copy)
        fgi_out_of_memory(graph);
    return copy ? copy : "";
}

void fg_report(fg_graph *graph, fg_result code, const char *message)
{
    if (graph && code)
        fgi_fail(graph, code, "%s", message ? message : "");
}

const fg_error *fg_last_error(const fg_graph *graph)
{
    static const fg_error no_graph = {FG_ERROR_ARGUMENT, "the graph is NULL"};
    return graph ? &graph->last_error : &no_graph;
}

bool fgi_may_change(fg_graph *graph, const char *call)
{
    if (graph && graph->busy)
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "%s was called inside a callback; call it before the frame is built, or after it "
                 "has been recorded",
                 call);
    return graph && !graph->busy;
}

bool fgi_may_declare(fg_graph *graph, const char *call)
{
    if (!fgi_may_change(graph, call))
        return false;
    if (graph->phase != FGI_DECLARING)
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "%s was called with no frame open; call it between fg_begin and fg_build", call);
    return graph->phase == FGI_DECLARING;
}

bool fgi_init_declaration(fg_graph *graph)
{
    /* Graphs start far apart, so that a handle of one is stale in another. */
    uint64_t mixed = (uint64_t)(uintptr_t)graph * UINT64_C(0x9e3779b97f4a7c15);
    graph->serial = mixed >> (FGI_INDEX_BITS + 3) << FGI_INDEX_BITS;
    graph->open_id = FGI_NO_FRAME;
    graph->arena.allocator = &graph->allocator;
    if (!fgi_grow_resources(graph))
        return false;
    graph->resources.items[0] = (fgi_slot){.id = fgi_next_serial(graph), .name = "back buffer"};
    graph->resources.count = graph->lasting_end = graph->vacancy = 1;
    return true;
}

void fgi_free_declaration(fg_graph *graph)
{
    const fg_allocator *allocator = &graph->allocator;
    for (uint32_t i = 0; i < graph->resources.count; i++)
        fg_free(allocator, graph->resources.items[i].lasting);
    void *arrays[] = {graph->passes.keys,
                      graph->passes.items,
                      graph->resources.keys,
                      graph->resources.items,
                      graph->uses.items,
                      graph->uses.clears,
                      graph->links.items,
                      graph->late_links.items,
                      graph->frame_passes.items,
                      graph->cameras.items,
                      (void *)graph->default_pass.name};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fg_free(allocator, arrays[i]);
    fgi_arena_free(&graph->arena);
}

void fgi_end_frame(fg_graph *graph)
{
    graph->phase = FGI_NO_FRAME_OPEN;
    graph->open_id = FGI_NO_FRAME;
    graph->plan = NULL;
}

fg_resource fg_begin(fg_graph *graph, const fg_import_desc *backbuffer)
{
    if (!fgi_may_change(graph, "fg_begin"))
        return (fg_resource){0};
    if (graph->nesting) {
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "fg_begin was called in a frame_update, where a frame is already open");
        return (fg_resource){0};
    }
    if (graph->phase == FGI_DECLARING)
        graph->pending.code = FG_OK; /* the errors of a frame that was never built go with it */
    graph->phase = FGI_DECLARING;
    graph->plan = NULL;
    graph->intact_id = graph->tampered ? FGI_NO_FRAME : graph->frame_id;
    graph->tampered = false;
    graph->kept_passes = 0;
    graph->open_id = graph->frame_id = fgi_next_serial(graph);
    graph->passes.count = graph->uses.count = graph->links.count = graph->late_links.count = 0;
    fgi_arena_reset(&graph->arena);
    fgi_begin_resources(graph, backbuffer);
    return fg_backbuffer(graph);
}

static void complete_pass(fg_graph *graph, uint32_t index)
{
    const fgi_pass *pass = &graph->passes.items[index];
    if (!(pass->marks & FGI_HAS_EXECUTE))
        fgi_fail(graph, FG_ERROR_EXECUTE,
                 "pass \"%.200s\" has no execute callback; give it one with fg_execute",
                 pass->name);
    else
        fg_writes((fg_pass){graph, graph->frame_id | index}, fg_backbuffer(graph), FG_COLOR);
}

/* One whose frame pass is not in the frame orders nothing. */
void fgi_resolve_late_links(fg_graph *graph)
{
    for (uint32_t i = 0; i < graph->late_links.count; i++) {
        fgi_late_link link = graph->late_links.items[i];
        const fgi_frame_pass *earlier = fgi_find_frame_pass(graph, link.earlier);
        if (earlier && earlier->frame_id == graph->frame_id)
            fgi_push_link(graph, link.pass, earlier->index, FG_LINK_DEPENDS_ON);
    }
    graph->late_links.count = 0;
}

void fgi_seal(fg_graph *graph)
{
    const fgi_pass *passes = graph->passes.items;
    enum {
        NEEDED = FGI_HAS_EXECUTE | FGI_HAS_TARGET_USE | FGI_HAS_TARGET_DESC
    };
    uint32_t count = graph->kept_passes == graph->passes.count ? 0 : graph->passes.count;
    for (const fgi_pass *pass = passes, *end = count ? passes + count : passes; pass != end; pass++)
        if ((pass->marks & NEEDED) <= FGI_HAS_EXECUTE)
            complete_pass(graph, (uint32_t)(pass - passes));
    if (graph->late_links.count)
        fgi_resolve_late_links(graph);
    graph->open_id = FGI_NO_FRAME;
    graph->built_resource_count = graph->resources.count;
}

uint64_t fg_frame_id(const fg_graph *graph)
{
    return graph ? graph->frame_id | 1 : 1;
}

fg_declaration fg_get_declaration(const fg_graph *graph)
{
    if (!graph)
        return (fg_declaration){0};
    return (fg_declaration){
        .passes = graph->passes.keys,
        .resources = graph->resources.keys,
        .uses = graph->uses.items,
        .links = graph->links.items,
        .pass_count = graph->passes.count,
        .resource_count = graph->plan ? graph->built_resource_count : graph->resources.count,
        .use_count = graph->uses.count,
        .link_count = graph->links.count,
    };
}

fg_pass_details fg_pass_at(fg_graph *graph, uint32_t index)
{
    if (!graph || index >= graph->passes.count)
        return (fg_pass_details){0};
    if (graph->phase == FGI_DECLARING)
        graph->tampered = true;
    const fgi_pass *pass = &graph->passes.items[index];
    const fgi_frame_pass *group = pass->group ? graph->frame_passes.items[pass->group - 1] : NULL;
    return (fg_pass_details){
        .handle = {graph, graph->frame_id | index},
        .name = pass->name,
        .group = group ? group->desc.name : NULL,
        .tag = pass->extras->tag,
        .viewport = pass->extras->viewport,
        .on_before = pass->extras->on_before,
        .on_after = pass->extras->on_after,
        .on_before_user = pass->extras->on_before_user,
        .on_after_user = pass->extras->on_after_user,
    };
}

fg_resource_details fg_resource_at(const fg_graph *graph, uint32_t index)
{
    if (!graph || index >= graph->resources.count)
        return (fg_resource_details){0};
    const fgi_slot *slot = &graph->resources.items[index];
    return (fg_resource_details){{slot->id}, slot->name};
}

fg_clear_value fg_clear_value_at(const fg_graph *graph, uint32_t use)
{
    bool clears = graph && use < graph->uses.count && fgi_clears(graph->uses.items[use].load);
    return clears ? graph->uses.clears[use] : (fg_clear_value){0};
}
