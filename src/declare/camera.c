/* Cameras: three lists around a render pass of their own, added in order of priority. */
#include "declare/builder.h"
#include "declare/frame_pass.h"

#include <stdlib.h>

static fgi_frame_pass *find_camera(fg_camera handle)
{
    fgi_frame_pass *found = handle.graph ? fgi_find_frame_pass(handle.graph, handle.id) : NULL;
    return found && found->camera ? found : NULL;
}

static fgi_frame_pass *need_camera(fg_camera handle, const char *call)
{
    fgi_frame_pass *found = find_camera(handle);
    if (!found && handle.graph)
        fgi_fail(handle.graph, FG_ERROR_STALE_HANDLE,
                 "%s was given a camera that was destroyed, or never made", call);
    return found;
}

fg_camera fg_create_camera(fg_graph *graph, const fg_camera_desc *desc,
                           const fg_frame_pass_desc *scene)
{
    if (!fgi_may_change(graph, "fg_create_camera"))
        return (fg_camera){graph, 0};
    fg_frame_pass_desc own = scene ? *scene : (fg_frame_pass_desc){0};
    own.kind = FG_RENDER;
    own.name = own.name ? own.name : "camera";
    fgi_frame_pass *holder = fgi_create_frame_pass(graph, &(fg_frame_pass_desc){.name = own.name});
    if (!holder)
        return (fg_camera){graph, 0};
    holder->camera = fg_allocate(&graph->allocator, 1, sizeof *holder->camera);
    fgi_frame_pass *pass = NULL;
    if (holder->camera && FGI_RESERVE(&graph->allocator, graph->cameras, graph->cameras.count + 1))
        pass = fgi_create_frame_pass(graph, &own);
    if (!pass) {
        fgi_out_of_memory(graph);
        fgi_destroy_frame_pass(graph, holder);
        return (fg_camera){graph, 0};
    }
    pass->owner = holder;
    pass->has_callbacks = true;
    holder->camera->desc = desc ? *desc : (fg_camera_desc){0};
    holder->camera->birth = graph->serial;
    holder->camera->scene = (fg_pass){graph, pass->id};
    graph->cameras.items[graph->cameras.count++] = holder;
    return (fg_camera){graph, holder->id};
}

void fg_destroy_camera(fg_camera handle)
{
    fg_graph *graph = handle.graph;
    if (!handle.id || !fgi_may_change(graph, "fg_destroy_camera"))
        return;
    fgi_frame_pass *holder = need_camera(handle, "fg_destroy_camera");
    if (!holder || graph->closing)
        return;
    if (graph->nesting) {
        fgi_fail(
            graph, FG_ERROR_CALL_ORDER,
            "camera \"%.200s\" cannot be destroyed in a frame_update; destroy it between frames",
            holder->desc.name);
        return;
    }
    uint32_t index = graph->cameras.count - 1;
    while (graph->cameras.items[index] != holder)
        index--;
    graph->cameras.items[index] = graph->cameras.items[--graph->cameras.count];
    fgi_frame_pass *scene = fgi_find_frame_pass(graph, holder->camera->scene.id);
    fgi_destroy_frame_pass(graph, holder);
    fgi_destroy_frame_pass(graph, scene);
}

fg_camera_desc *fg_camera_settings(fg_camera handle)
{
    fgi_frame_pass *holder = find_camera(handle);
    return holder ? &holder->camera->desc : NULL;
}

fg_pass fg_camera_pass(fg_camera handle)
{
    const fgi_frame_pass *holder = need_camera(handle, "fg_camera_pass");
    return holder ? holder->camera->scene : (fg_pass){handle.graph, 0};
}

void fg_camera_append(fg_camera camera, fg_list list, fg_pass pass)
{
    fgi_list_insert(camera.graph, need_camera(camera, "fg_camera_append"), list, SIZE_MAX, pass);
}

void fg_camera_insert(fg_camera camera, fg_list list, size_t index, fg_pass pass)
{
    fgi_list_insert(camera.graph, need_camera(camera, "fg_camera_insert"), list, index, pass);
}

void fg_camera_remove(fg_camera camera, fg_list list, fg_pass pass)
{
    fgi_list_remove(camera.graph, need_camera(camera, "fg_camera_remove"), list, pass);
}

fg_pass fg_camera_listed(fg_camera camera, fg_list list, size_t index)
{
    return fgi_list_at(camera.graph, need_camera(camera, "fg_camera_listed"), list, index);
}

fg_camera fg_current_camera(fg_graph *graph)
{
    return graph && graph->camera ? (fg_camera){graph, graph->camera->id} : (fg_camera){0};
}

/* Edges are rounded, not sizes, so that rectangles that touch leave no gap between them. */
static int32_t edge(float fraction, uint32_t extent)
{
    double texel = (double)fraction * extent + 0.5 + FG_MAX_EXTENT;
    texel = texel > 0 ? FGI_MIN(texel, 3.0 * FG_MAX_EXTENT) : 0;
    return (int32_t)texel - FG_MAX_EXTENT;
}

static void confine(fg_load *load)
{
    if (*load == FG_CLEAR)
        *load = FG_CLEAR_VIEWPORT;
    else if (*load == FG_DISCARD)
        *load = FG_KEEP;
}

fg_render_desc fg_camera_renders(fg_camera handle)
{
    const fgi_frame_pass *holder = need_camera(handle, "fg_camera_renders");
    if (!holder)
        return (fg_render_desc){0};
    fg_render_desc renders = holder->camera->desc.renders;
    const float *rect = holder->camera->desc.rect;
    const fg_target *target = fgi_color_count(&renders) || !renders.depth.resource.id
                                  ? &renders.colors[0]
                                  : &renders.depth;
    fg_resource_desc size = fg_describe(
        handle.graph, target->resource.id ? target->resource : fg_backbuffer(handle.graph));
    uint32_t width = fgi_mip_extent(size.width, FGI_MIN(target->mip, 31));
    uint32_t height = fgi_mip_extent(size.height, FGI_MIN(target->mip, 31));
    renders.viewport = (fg_rect){0, 0, width, height};
    if (rect[0] == 0 && rect[1] == 0 && rect[2] == 0 && rect[3] == 0)
        return renders;

    int32_t left = edge(rect[0], width);
    int32_t top = edge(rect[1], height);
    int32_t right = FGI_MAX(edge(rect[0] + rect[2], width), left + 1);
    int32_t bottom = FGI_MAX(edge(rect[1] + rect[3], height), top + 1);
    renders.viewport = (fg_rect){left, top, (uint32_t)(right - left), (uint32_t)(bottom - top)};
    if (left > 0 || top > 0 || right < (int32_t)width || bottom < (int32_t)height) {
        for (size_t i = 0; i < FG_MAX_COLORS; i++)
            confine(&renders.colors[i].load);
        confine(&renders.depth.load);
        confine(&renders.stencil_load);
    }
    return renders;
}

static int compare_cameras(const void *a, const void *b)
{
    const fgi_camera *first = (*(fgi_frame_pass *const *)a)->camera;
    const fgi_camera *second = (*(fgi_frame_pass *const *)b)->camera;
    if (first->desc.priority != second->desc.priority)
        return first->desc.priority < second->desc.priority ? -1 : 1;
    return (first->birth > second->birth) - (first->birth < second->birth);
}

/* A resolve covers all of its target, so it would undo what was drawn there since the last one. */
static void check_resolve(fg_graph *graph, const fgi_frame_pass *holder, const fg_target *target)
{
    if (!fgi_is_live(graph, target->resolve))
        return;
    uint32_t resolved = FGI_INDEX(target->resolve.id);
    for (uint32_t i = graph->uses.count; i--;) {
        const fg_declared_use *use = &graph->uses.items[i];
        if (use->resource != resolved || !use->usage || use->load == FG_READ_ONLY ||
            use->range.mip != target->resolve_mip || use->range.layer != target->resolve_layer)
            continue;
        if (use->usage != FG_RESOLVE)
            fgi_fail(graph, FG_ERROR_CONFLICT,
                     "camera \"%.200s\" has a `rect`, but its resolve covers all of \"%.200s\", "
                     "and would undo pass \"%.200s\"; give it a resolve target of its own, and "
                     "compose from that",
                     holder->desc.name, fgi_resource_name(graph, resolved),
                     fgi_pass_name(graph, use->pass));
        return;
    }
}

static void check_rect(fg_graph *graph, const fgi_frame_pass *holder)
{
    enum {
        WIDEST = 16 /* targets. More is a rectangle in texels, by mistake */
    };
    const fg_camera_desc *desc = &holder->camera->desc;
    const float *rect = desc->rect;
    for (size_t i = 0; i < 4; i++)
        if (!(rect[i] >= -WIDEST && rect[i] <= WIDEST))
            fgi_fail(
                graph, FG_ERROR_ARGUMENT,
                "camera \"%.200s\" has %g in its `rect`; give fractions of the target, not texels",
                holder->desc.name, (double)rect[i]);
    if (rect[2] == 0 ||
        (rect[0] <= 0 && rect[1] <= 0 && rect[0] + rect[2] >= 1 && rect[1] + rect[3] >= 1))
        return;
    for (size_t i = 0; i < FG_MAX_COLORS; i++)
        check_resolve(graph, holder, &desc->renders.colors[i]);
}

static void add_camera(fg_graph *graph, fgi_frame_pass *holder)
{
    check_rect(graph, holder);
    graph->camera = holder;
    holder->frame_id = graph->frame_id;
    fgi_add_list(graph, holder, FG_BEFORE_PASSES);
    if (holder->lists[FG_REPLACING_PASSES].count)
        fgi_add_list(graph, holder, FG_REPLACING_PASSES);
    else
        fgi_add_tree(graph, fgi_find_frame_pass(graph, holder->camera->scene.id),
                     FGI_INDEX(holder->id) + 1);
    fgi_add_list(graph, holder, FG_AFTER_PASSES);
    graph->camera = NULL;
}

void fg_add_cameras(fg_graph *graph)
{
    if (!fgi_may_declare(graph, "fg_add_cameras"))
        return;
    if (graph->camera) {
        fgi_fail(graph, FG_ERROR_CYCLE, "fg_add_cameras was called by a pass of camera \"%.200s\"",
                 graph->camera->desc.name);
        return;
    }
    uint32_t count = graph->cameras.count;
    for (uint32_t i = 1; i < count; i++)
        if (compare_cameras(&graph->cameras.items[i - 1], &graph->cameras.items[i]) > 0) {
            qsort(graph->cameras.items, count, sizeof(fgi_frame_pass *), compare_cameras);
            break;
        }
    for (uint32_t i = 0; i < count; i++)
        if (!graph->cameras.items[i]->camera->desc.disabled)
            add_camera(graph, graph->cameras.items[i]);
}
