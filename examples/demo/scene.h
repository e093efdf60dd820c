/* What the demo draws, as plain arrays in world space. Nothing here knows of the graph. */
#ifndef DEMO_SCENE_H
#define DEMO_SCENE_H

#include <cglm/cglm.h>
#include <stb_ds.h>
#include <stdbool.h>
#include <stdint.h>

struct vertex {
    vec3 position, normal;
    vec2 uv;
};

struct image {
    uint32_t width, height;
    bool srgb;
    uint8_t *texels; /* RGBA, from malloc */
};

enum map {
    COLOR_MAP,
    NORMAL_MAP,
    SURFACE_MAP, /* roughness in green and metalness in blue, as in glTF */
    OCCLUSION_MAP,
    EMISSION_MAP,
    MAP_COUNT
};

/* Each map multiplies its factors. Image 0 is white, which as a normal map means flat. */
struct material {
    vec4 color;
    vec3 emission;
    float roughness, metalness;
    float cutoff; /* texels with less alpha are holes */
    uint32_t maps[MAP_COUNT];
    bool transparent, two_sided;
};

struct mesh {
    uint32_t first_index, index_count;
    vec3 center;
    struct material material;
};

enum {
    MAX_LAMPS = 8
};

struct lamp {
    vec4 position, color;
};

/* A camera that circles `target`. Angles are in radians. */
struct orbit {
    vec3 target;
    float yaw, pitch, distance, field_of_view;
    float blur; /* of the far background: a radius, in heights of the picture */
};

/* The pointers are stb_ds arrays. */
struct scene {
    struct vertex *vertices;
    uint32_t *indices;
    struct mesh *meshes;
    struct image *images;
    struct lamp lamps[MAX_LAMPS];
    uint32_t backdrop_meshes; /* the first ones, which are all that the environment shows */
    vec3 sun;                 /* the direction to it */
    struct orbit view;
};

#define PLINTH_TOP 0.5f

/* Starts an empty scene with a rotunda on a lake, and a bare plinth in its middle. */
void add_stage(struct scene *scene);

/* Put an exhibit on the plinth, and choose the view and the sun that suit it. */
void add_sculpture(struct scene *scene);
bool add_model(struct scene *scene, const char *path); /* says on standard error why it failed */

/* Makes a mesh of the indices that no mesh has yet. */
void end_mesh(struct scene *scene, const struct material *material);

/* The way that the camera looks. */
void orbit_direction(const struct orbit *orbit, vec3 direction);

void free_scene(struct scene *scene);

#endif
