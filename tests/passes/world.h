/* Scenes of flat quadrilaterals, and views of them. */
#ifndef TESTS_PASSES_WORLD_H
#define TESTS_PASSES_WORLD_H

#include "pictures.h"

#include <cglm/cglm.h>

typedef struct quad {
    fg_program program, depth_program;
    fg_resource vertices;
    float color[4];
} quad;

/* From `corner`, along both edges. Its front is where across x up points. */
quad new_quad(fg_graph *graph, const vec3 corner, const vec3 across, const vec3 up,
              const vec4 color);

/* A square of that side, around a point, that faces +z. */
quad new_square(fg_graph *graph, const vec3 center, float side, const vec4 color);

/* The layer borrows the quad. */
fg_layer quad_layer(quad *drawn, uint32_t phases);

typedef enum lens {
    PERSPECTIVE,       /* 90 degrees, from 0.1 to 100 */
    REVERSED_INFINITE, /* the same, with no far plane and depth 1 at the near one */
    ORTHOGRAPHIC,      /* 4 wide */
    LENS_COUNT
} lens;

/* For a square viewport, with +y towards the first row. */
fg_view view_from(vec3 eye, vec3 target, lens kind);

/* The point through the matrix, divided by its w. */
void transform(const float matrix[16], const vec3 point, vec3 result);

typedef struct stage {
    fg_camera camera;
    fg_resource color, depth;
} stage;

/* A camera that clears float targets of its own to black and far. */
stage new_stage(fg_graph *graph, int width, int height);

/* Makes a scene pass, and appends it to the camera's replacing passes. */
fg_pass add_scene(fg_camera camera, const fg_scene_desc *desc);

#endif
