/* Surfaces made in code. Each adds triangles to the mesh that end_mesh will close. */
#ifndef DEMO_SHAPES_H
#define DEMO_SHAPES_H

#include "scene.h"

/* A profile of (radius, height) points, turned about the y axis of `place`. */
struct lathe {
    const vec2 *profile;
    int points, sides;
    bool smooth; /* else each point of the profile is a crease */
    bool half;   /* half a turn */
    int flutes;
    mat4 place;
};

void add_lathe(struct scene *scene, struct lathe *lathe);
void add_sphere(struct scene *scene, vec3 center, float radius);
/* A tube of this radius, `offset` from the y axis of `place`. */
void add_ring(struct scene *scene, mat4 place, float offset, float radius);
void add_knot(struct scene *scene, mat4 place);

/* Lays textures on the vertices from `first` on as seen from above, once every `size` metres. */
void map_from_above(struct scene *scene, ptrdiff_t first, float size);

#endif
