/* What a pass takes from its camera: targets, a rectangle, and the matrices of a view. */
#include "passes/ready/ready.h"

#include "base/format.h"

#include <cglm/mat4.h>

bool fgi_camera_renders(fg_graph *graph, fg_render_desc *renders)
{
    fg_camera camera = fg_current_camera(graph);
    if (!camera.id)
        return false;
    *renders = fg_camera_renders(camera);
    fg_target *first = &renders->colors[0];
    if (!first->resource.id && (!fgi_names_target(renders) || first->load || first->resolve.id ||
                                renders->colors[1].resource.id))
        first->resource = fg_backbuffer(graph);
    return true;
}

fg_target fgi_default_target(fg_graph *graph, fg_aspect aspect)
{
    fg_render_desc renders = {.colors = {{.resource = fg_backbuffer(graph)}}};
    fgi_camera_renders(graph, &renders);
    const fg_target *own = aspect == FG_COLOR_ASPECT ? &renders.colors[0] : &renders.depth;
    if (own->resolve.id)
        return (fg_target){.resource = own->resolve,
                           .mip = own->resolve_mip,
                           .layer = own->resolve_layer,
                           .layers = own->layers};
    return (fg_target){
        .resource = own->resource, .mip = own->mip, .layer = own->layer, .layers = own->layers};
}

fg_rect fgi_clip(fg_rect rect, const fg_resource_desc *texture)
{
    int64_t left = FGI_MAX(rect.x, 0), top = FGI_MAX(rect.y, 0);
    int64_t right = FGI_MIN((int64_t)rect.x + rect.width, (int64_t)texture->width);
    int64_t bottom = FGI_MIN((int64_t)rect.y + rect.height, (int64_t)texture->height);
    if (right <= left || bottom <= top)
        return (fg_rect){0};
    return (fg_rect){(int32_t)left, (int32_t)top, (uint32_t)(right - left),
                     (uint32_t)(bottom - top)};
}

static fgi_area area_of(fg_resource resource, const fg_resource_desc *texture, fg_rect rect)
{
    return (fgi_area){resource,
                      texture->format,
                      rect,
                      {(float)rect.x, (float)rect.y, (float)rect.width, (float)rect.height},
                      rect.width == texture->width && rect.height == texture->height};
}

fgi_area fgi_whole_area(fg_resource resource, const fg_resource_desc *texture)
{
    return area_of(resource, texture, (fg_rect){0, 0, texture->width, texture->height});
}

static const fg_target *first_target(const fg_render_desc *renders)
{
    return renders->colors[0].resource.id ? renders->colors : &renders->depth;
}

static fg_resource_desc size_of(const fg_graph *graph, const fg_target *target)
{
    fg_resource_desc size = fg_describe(graph, target->resource);
    size.width = fgi_mip_extent(size.width, FGI_MIN(target->mip, 31));
    size.height = fgi_mip_extent(size.height, FGI_MIN(target->mip, 31));
    return size;
}

/* The camera's viewport if the texture is as large as its target; otherwise all of the texture. */
static fg_rect camera_rect(fg_graph *graph, const fg_resource_desc *texture)
{
    fg_render_desc renders;
    if (fgi_camera_renders(graph, &renders)) {
        fg_resource_desc size = size_of(graph, first_target(&renders));
        if (size.width == texture->width && size.height == texture->height)
            return renders.viewport;
    }
    return (fg_rect){0, 0, texture->width, texture->height};
}

static void spare_the_rest(fg_load *load)
{
    if (*load == FG_CLEAR || *load == FG_DISCARD)
        *load = *load == FG_CLEAR ? FG_CLEAR_VIEWPORT : FG_KEEP;
}

void fgi_keep_to_camera(fg_graph *graph, fg_render_desc *renders)
{
    if (!first_target(renders)->resource.id)
        return;
    fg_resource_desc size = size_of(graph, first_target(renders));
    fg_rect rect = camera_rect(graph, &size);
    if (!renders->viewport.width)
        renders->viewport = rect;
    rect = fgi_clip(rect, &size);
    if (rect.width == size.width && rect.height == size.height)
        return;
    for (uint32_t i = 0; i < FG_MAX_COLORS; i++)
        spare_the_rest(&renders->colors[i].load);
    spare_the_rest(&renders->depth.load);
    spare_the_rest(&renders->stencil_load);
}

bool fgi_find_area(fgi_ready *ready, const char *field, fg_resource given, fg_aspect aspect,
                   fgi_area *area)
{
    fg_target target =
        given.id ? (fg_target){.resource = given} : fgi_default_target(ready->graph, aspect);
    if (!target.resource.id)
        return fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                              "`%s` is none, and no camera supplies it; name a texture", field);
    fg_resource_desc texture = fg_describe(ready->graph, target.resource);
    if (!texture.type)
        return fgi_ready_fail(
            ready, FG_ERROR_STALE_HANDLE,
            "`%s` is not in this frame; give a handle that lasts, or set it anew in each frame",
            field);
    const fg_format_info *format = fg_describe_format(texture.format);
    if (texture.type != FG_TEXTURE_2D || texture.samples > 1 || target.mip ||
        !(format->aspects & aspect) || format->number == FG_UINT || format->number == FG_SINT)
        return fgi_ready_fail(ready, FG_ERROR_USAGE,
                              "`%s` must be the first mip of a 2D texture of %s, with one sample; "
                              "resolve or copy it into one",
                              field, aspect == FG_COLOR_ASPECT ? "non-integer colour" : "depth");
    *area =
        area_of(target.resource, &texture, fgi_clip(camera_rect(ready->graph, &texture), &texture));
    return area->rect.width != 0;
}

/* ---- Views ---- */

void fgi_multiply(const float a[16], const float b[16], float product[16])
{
    mat4 left, right;
    memcpy(left, a, sizeof left);
    memcpy(right, b, sizeof right);
    glm_mat4_mul(left, right, left);
    memcpy(product, left, sizeof left);
}

void fgi_invert(const float matrix[16], float inverse[16])
{
    mat4 aligned;
    memcpy(aligned, matrix, sizeof aligned);
    glm_mat4_inv(aligned, aligned);
    memcpy(inverse, aligned, sizeof aligned);
}

void fgi_project(const float matrix[16], float x, float y, float z, float point[3])
{
    mat4 aligned;
    memcpy(aligned, matrix, sizeof aligned);
    vec4 result;
    glm_mat4_mulv(aligned, (vec4){x, y, z, 1}, result);
    glm_vec3_divs(result, result[3], point);
}

static bool has_inverse(const float matrix[16])
{
    mat4 aligned;
    memcpy(aligned, matrix, sizeof aligned);
    return isnormal(glm_mat4_det(aligned));
}

bool fgi_check_view(fgi_ready *ready, const fg_view *view)
{
    return (view && has_inverse(view->world_to_view) && has_inverse(view->projection)) ||
           fgi_ready_fail(ready, FG_ERROR_ARGUMENT,
                          "it needs a `view` whose matrices have inverses; fill in both before the "
                          "pass is added");
}

bool fgi_has_reversed_z(const fg_view *view)
{
    /* In perspective, depth is a + b / distance. An orthographic view looks along -z. */
    const float *projection = view->projection;
    return projection[11] != 0
               ? projection[14] - projection[10] * projection[15] / projection[11] > 0
               : projection[10] > 0;
}

void fg_get_projection(const fg_context *context, const fg_view *view, float projection[16])
{
    memmove(projection, view->projection, sizeof view->projection);
    const fgi_kit *kit = fgi_recorded_kit(context);
    for (uint32_t i = 0; kit && i < kit->jitters.count; i++) {
        const fgi_jitter *jitter = &kit->jitters.items[i];
        if (jitter->view != view)
            continue;
        for (float *column = projection; column < projection + 16; column += 4) {
            column[0] += jitter->offset[0] * column[3];
            column[1] += jitter->offset[1] * column[3];
        }
        return;
    }
}
