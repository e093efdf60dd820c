/* Making and destroying devices and graphs, and what add-ons attach to them. */
#include "declare/frame_pass.h"
#include "execute/executor.h"

#include <stdlib.h>

fg_device *fg_create_device(const fg_device_desc *desc)
{
    fg_device *device = desc ? fg_allocate(&desc->allocator, 1, sizeof *device) : NULL;
    if (device)
        device->desc = *desc;
    return device;
}

void fg_destroy_device(fg_device *device)
{
    if (!device)
        return;
    fg_allocator allocator = device->desc.allocator;
    if (device->desc.backend.destroy)
        device->desc.backend.destroy(device->desc.self);
    fg_free(&allocator, device);
}

const fg_device_desc *fg_describe_device(const fg_device *device)
{
    return device ? &device->desc : NULL;
}

const char *fg_device_name(const fg_device *device)
{
    return device ? device->desc.name : "";
}

fg_device *fg_graph_device(const fg_graph *graph)
{
    return graph ? graph->device : NULL;
}

void *fg_graph_session(const fg_graph *graph, const char *api)
{
    return graph && api && strcmp(api, graph->device->desc.api) == 0 ? graph->session : NULL;
}

static void free_graph(fg_graph *graph)
{
    fg_allocator allocator = graph->allocator;
    fgi_free_declaration(graph);
    fgi_destroy_cache(graph->cache, &allocator);
    fg_free(&allocator, graph->addons.items);
    fg_free(&allocator, graph->executor);
    fg_free(&allocator, graph);
}

static fg_result open_graph(fg_graph *graph, fg_error *error)
{
    const fg_device_desc *device = &graph->device->desc;
    graph->cache = fgi_create_cache(&graph->allocator);
    graph->executor = fg_allocate(&graph->allocator, 1, sizeof *graph->executor);
    if (!graph->cache || !graph->executor || !fgi_init_declaration(graph))
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): it races only with setenv */
    if (!fgi_parse_debug_options(getenv("FRAMEGRAPH_DEBUG"), &graph->forced_options, error))
        return error->code;
    fg_set_options(graph, NULL);
    fg_result result = device->backend.open(device->self, &graph->session, error);
    graph->executor->context = (fgi_context){
        .base.session = graph->session,
        .graph = graph,
        .backend = &device->backend,
        .error = &graph->pending,
    };
    return error->code = result;
}

fg_graph *fg_create_graph(fg_device *device, fg_error *error)
{
    fg_error ignored;
    error = error ? error : &ignored;
    fgi_make_error(error, FG_OK, "%s", "");
    fg_graph *graph = device ? fg_allocate(&device->desc.allocator, 1, sizeof *graph) : NULL;
    if (!graph) {
        fgi_make_error(error, device ? FG_ERROR_HOST_MEMORY : FG_ERROR_ARGUMENT, "%s",
                       device ? "out of host memory" : "fg_create_graph was given no device");
        return NULL;
    }
    graph->device = device;
    graph->allocator = device->desc.allocator;
    if (open_graph(graph, error) == FG_OK)
        return graph;
    if (!graph->pending.code)
        fgi_log(graph, error);
    free_graph(graph);
    return NULL;
}

static void close_executor(fg_graph *graph)
{
    fgi_executor *executor = graph->executor;
    fgi_drop_stale_objects(graph);
    fgi_release_plans(graph);
    fgi_release_staging(graph, 0);
    fgi_destroy_garbage(graph, UINT64_MAX);
    fgi_free_spare_objects(graph);
    fgi_free_timings(graph);
    void *arrays[] = {executor->objects.transients.items,
                      executor->objects.views.items,
                      executor->heaps.items,
                      executor->held.items,
                      executor->staging.items,
                      executor->readbacks.items,
                      executor->chunks.items,
                      executor->forks.items,
                      executor->thread_errors.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fg_free(&graph->allocator, arrays[i]);
    graph->device->desc.backend.close(graph->session);
}

void fg_destroy_graph(fg_graph *graph)
{
    if (!graph || graph->closing)
        return;
    if (graph->busy || graph->nesting || graph->destroying) {
        fgi_fail(graph, FG_ERROR_CALL_ORDER,
                 "fg_destroy_graph was called inside a callback; call it outside");
        return;
    }
    graph->closing = true;
    fg_finish(graph);
    fgi_end_frame(graph);
    graph->busy = true;
    fgi_cancel_readbacks(graph, FG_ERROR_CANCELLED, true);
    graph->busy = false;
    fg_set_observer(graph, NULL);
    fgi_destroy_frame_passes(graph);
    while (graph->addons.count) {
        fgi_addon addon = graph->addons.items[--graph->addons.count];
        if (addon.destroy)
            addon.destroy(addon.state);
    }
    close_executor(graph);
    free_graph(graph);
}

bool fg_set_addon(fg_graph *graph, const void *key, void *state, void (*destroy)(void *state))
{
    if (!graph || !FGI_RESERVE(&graph->allocator, graph->addons, graph->addons.count + 1))
        return false;
    graph->addons.items[graph->addons.count++] = (fgi_addon){key, state, destroy};
    return true;
}

void *fg_get_addon(const fg_graph *graph, const void *key)
{
    for (uint32_t i = graph ? graph->addons.count : 0; i--;)
        if (graph->addons.items[i].key == key)
            return graph->addons.items[i].state;
    return NULL;
}
