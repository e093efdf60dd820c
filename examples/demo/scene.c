#include "scene.h"

#include <stdlib.h>

void end_mesh(struct scene *scene, const struct material *material)
{
    struct mesh mesh = {.material = *material};
    if (arrlen(scene->meshes) > 0)
        mesh.first_index = arrlast(scene->meshes).first_index + arrlast(scene->meshes).index_count;
    mesh.index_count = (uint32_t)arrlen(scene->indices) - mesh.first_index;
    for (uint32_t i = 0; i < mesh.index_count; i++)
        glm_vec3_muladds(scene->vertices[scene->indices[mesh.first_index + i]].position,
                         1 / (float)mesh.index_count, mesh.center);
    if (mesh.index_count > 0)
        arrput(scene->meshes, mesh);
}

void orbit_direction(const struct orbit *orbit, vec3 direction)
{
    direction[0] = -sinf(orbit->yaw) * cosf(orbit->pitch);
    direction[1] = -sinf(orbit->pitch);
    direction[2] = -cosf(orbit->yaw) * cosf(orbit->pitch);
}

void free_scene(struct scene *scene)
{
    for (ptrdiff_t i = 0; i < arrlen(scene->images); i++)
        free(scene->images[i].texels);
    arrfree(scene->images);
    arrfree(scene->meshes);
    arrfree(scene->indices);
    arrfree(scene->vertices);
}
