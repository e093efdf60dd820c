#include "meshes.h"

#include <stdlib.h>
#include <string.h>

/* As in draw.glsl. */
struct draw_constants {
    float world_to_clip[16];
    float color[4];
    float emission[3];
    float roughness, metalness, cutoff, bumpiness;
};

static bool is_drawn(const struct material *material, fg_phase phase)
{
    return material->transparent == (phase == FG_TRANSPARENT_PHASE);
}

static bool needs_maps(const struct material *material, fg_phase phase)
{
    return phase != FG_SHADOW_PHASE || material->cutoff > 0;
}

static void declare(fg_pass pass, fg_phase phase, void *user)
{
    const struct mesh_list *list = user;
    const struct assets *assets = list->assets;
    fg_reads(pass, assets->vertices, FG_VERTEX);
    fg_reads(pass, assets->indices, FG_INDEX);
    for (ptrdiff_t i = 0; i < arrlen(list->meshes); i++) {
        const struct material *material = &list->meshes[i].mesh->material;
        if (is_drawn(material, phase) && needs_maps(material, phase))
            for (int map = 0; map < MAP_COUNT; map++)
                fg_reads(pass, assets->textures[material->maps[map]], FG_SAMPLED);
    }
    if (phase == FG_TRANSPARENT_PHASE) {
        fg_reads(pass, list->lighting[FRAME_BINDING].resource, FG_UNIFORM);
        fg_reads(pass, list->lighting[SHADOW_BINDING].resource, FG_SAMPLED);
        fg_reads(pass, list->lighting[ENVIRONMENT_BINDING].resource, FG_SAMPLED);
    }
}

static fg_program choose_program(const struct assets *assets, const struct material *material,
                                 fg_phase phase)
{
    if (phase == FG_SHADOW_PHASE)
        return needs_maps(material, phase) ? assets->cutout : assets->depth;
    return material->transparent ? assets->glass : assets->gbuffer;
}

static void draw_mesh(fg_context *context, const fg_layer_view *view, const struct mesh_list *list,
                      const struct mesh *mesh)
{
    const struct assets *assets = list->assets;
    const struct material *material = &mesh->material;
    struct draw_constants constants = {.roughness = material->roughness,
                                       .metalness = material->metalness,
                                       .cutoff = material->cutoff,
                                       .bumpiness = material->maps[NORMAL_MAP] ? 1.0f : 0.0f};
    memcpy(constants.world_to_clip, view->world_to_clip, sizeof constants.world_to_clip);
    memcpy(constants.color, material->color, sizeof constants.color);
    memcpy(constants.emission, material->emission, sizeof constants.emission);

    fg_draw_desc draw = {
        .program = choose_program(assets, material, view->phase),
        .constants = &constants,
        .constants_size = sizeof constants,
        .state = view->state,
        .vertices = {.resource = assets->vertices},
        .indices = {assets->indices, mesh->first_index * sizeof(uint32_t)},
        .count = mesh->index_count,
    };
    draw.state.cull = material->two_sided ? FG_CULL_NONE : FG_CULL_BACK;
    if (material->transparent)
        draw.state.blend = FG_BLEND_PREMULTIPLIED;
    memcpy(draw.bindings, list->lighting, sizeof list->lighting);
    for (int map = 0; map < MAP_COUNT; map++)
        draw.bindings[FIRST_OWN_BINDING + map] =
            (fg_bind){assets->textures[material->maps[map]], .sampler = FG_REPEAT};
    fg_draw(context, &draw);
}

static void draw_meshes(fg_context *context, const fg_layer_view *view, void *user)
{
    const struct mesh_list *list = user;
    for (ptrdiff_t i = 0; i < arrlen(list->meshes); i++)
        if (is_drawn(&list->meshes[i].mesh->material, view->phase))
            draw_mesh(context, view, list, list->meshes[i].mesh);
}

fg_layer mesh_layer(struct mesh_list *list)
{
    return (fg_layer){draw_meshes, declare, list,
                      FG_SHADOW_PHASE | FG_OPAQUE_PHASE | FG_TRANSPARENT_PHASE};
}

static int farthest_first(const void *a, const void *b)
{
    const struct listed_mesh *left = a;
    const struct listed_mesh *right = b;
    if (left->distance != right->distance)
        return left->distance > right->distance ? -1 : 1;
    return (left->mesh > right->mesh) - (left->mesh < right->mesh);
}

void list_meshes(struct mesh_list *list, size_t count, vec3 eye)
{
    arrsetlen(list->meshes, count);
    for (size_t i = 0; i < count; i++) {
        struct mesh *mesh = &list->assets->scene->meshes[i];
        float distance = glm_vec3_distance(mesh->center, eye);
        list->meshes[i] =
            (struct listed_mesh){mesh, mesh->material.transparent ? distance : INFINITY};
    }
    qsort(list->meshes, count, sizeof *list->meshes, farthest_first);
}
