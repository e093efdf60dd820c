/* The renderer: a camera with all the passes that turn the scene into a picture. */
#ifndef DEMO_VIEW_H
#define DEMO_VIEW_H

#include "meshes.h"

enum effect {
    OCCLUSION,
    REFLECTIONS,
    HAZE,
    DEPTH_OF_FIELD,
    ANTI_ALIASING,
    BLOOM,
    AUTO_EXPOSURE,
    TONE_MAPPING,
    EFFECT_COUNT
};

struct view_desc {
    fg_resource target; /* or the back buffer */
    bool probe;         /* a cheap view of the bare stage, which leaves linear light in `light` */
};

/* Its passes point to it, so it must stay at its address. */
struct view {
    struct view_desc desc;
    fg_camera camera;
    fg_pass shadows, effects[EFFECT_COUNT], compose;
    fg_resource light, depth, constants, shadow_map;
    fg_bind bindings[FG_MAX_BINDINGS]; /* of the passes that light the G-buffer */
    struct mesh_list meshes;
    fg_view matrices;
    vec3 eye;
    float lens[2]; /* as in focus.frag */
    uint32_t frame;
};

void create_view(struct view *view, const struct assets *assets, const struct view_desc *desc);

/* Also destroys the passes that were added to its camera since. */
void destroy_view(struct view *view);

/* Confines the view to a strip of its target, given as fractions. */
void place_view(struct view *view, float left, float width);

/* Aim the view, between fg_begin and fg_add_cameras. */
void look_along(struct view *view, vec3 eye, vec3 direction, vec3 up, float field_of_view);
void look_from_orbit(struct view *view, struct orbit orbit);

/* Runs frames that look all around the stage, and fills `environment` with what they see. */
bool capture_environment(const struct assets *assets);

#endif
