/* The scene's meshes as a layer, which the ready-made shadow and scene passes draw. */
#ifndef DEMO_MESHES_H
#define DEMO_MESHES_H

#include "assets.h"

struct listed_mesh {
    const struct mesh *mesh;
    float distance;
};

struct mesh_list {
    const struct assets *assets;
    struct listed_mesh *meshes; /* an stb_ds array, in the order of drawing */
    fg_bind
        lighting[FIRST_OWN_BINDING]; /* for transparent meshes, which are lit as they are drawn */
};

/* The list is borrowed. */
fg_layer mesh_layer(struct mesh_list *list);

/* Lists the scene's first `count` meshes: the opaque ones, then the others from far to near. */
void list_meshes(struct mesh_list *list, size_t count, vec3 eye);

#endif
