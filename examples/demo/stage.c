/* The built-in scene: a rotunda on a lake at sunset, with a sculpture on its plinth. */
#include "scene.h"
#include "shapes.h"
#include "textures.h"

#define PROFILE(...)                                                                               \
    .profile = (const vec2[]){__VA_ARGS__},                                                        \
    .points = (int)(sizeof((vec2[]){__VA_ARGS__}) / sizeof(vec2))

enum {
    BAYS = 24
};

#define RING 8.0f   /* the radius that the columns stand on */
#define SPRING 2.5f /* the height at which the arches start */

static const struct material gold = {{1.0f, 0.66f, 0.24f, 1}, .roughness = 0.2f, .metalness = 1};
static const struct material bronze = {{0.5f, 0.3f, 0.15f, 1}, .roughness = 0.35f, .metalness = 1};
static const struct material basalt = {{0.025f, 0.027f, 0.032f, 1}, .roughness = 0.18f};

/* A frame whose z axis points out from the middle. */
static void place_around(float turns, float radius, float height, mat4 place)
{
    glm_rotate_make(place, 2 * GLM_PIf * turns, GLM_YUP);
    glm_translate(place, (vec3){0, height, radius});
}

static void add_turned(struct scene *scene, mat4 place, struct lathe lathe)
{
    glm_mat4_copy(place, lathe.place);
    add_lathe(scene, &lathe);
}

static void add_column(struct scene *scene, mat4 place)
{
    add_turned(scene, place,
               (struct lathe){PROFILE({0.36f, 0}, {0.36f, 0.14f}, {0.34f, 0.16f}, {0.3f, 0.16f},
                                      {0.32f, 0.2f}, {0.3f, 0.25f}, {0.25f, 0.27f}, {0.22f, 0.33f}),
                              .sides = 24});
    add_turned(scene, place,
               (struct lathe){PROFILE({0.225f, 0.3f}, {0.22f, 1.1f}, {0.185f, SPRING - 0.3f}),
                              .sides = 64, .smooth = true, .flutes = 16});
    add_turned(scene, place,
               (struct lathe){PROFILE({0.17f, SPRING - 0.33f}, {0.22f, SPRING - 0.31f},
                                      {0.19f, SPRING - 0.26f}, {0.22f, SPRING - 0.17f},
                                      {0.31f, SPRING - 0.1f}, {0.34f, SPRING - 0.09f},
                                      {0.34f, SPRING}, {0, SPRING}),
                              .sides = 24});
}

static void add_arcade(struct scene *scene)
{
    float span = RING * sinf(GLM_PIf / BAYS);
    float in = span - 0.19f;
    float out = span + 0.1f;
    for (int bay = 0; bay < BAYS; bay++) {
        mat4 place;
        place_around((float)bay / BAYS, RING, 0, place);
        add_column(scene, place);
        place_around(((float)bay + 0.5f) / BAYS, RING * cosf(GLM_PIf / BAYS), SPRING, place);
        glm_rotate_x(place, GLM_PI_2f, place);
        add_turned(scene, place,
                   (struct lathe){PROFILE({in, -0.17f}, {in + 0.1f, -0.17f}, {in + 0.12f, -0.21f},
                                          {out, -0.21f}, {out, 0.21f}, {in + 0.12f, 0.21f},
                                          {in + 0.1f, 0.17f}, {in, 0.17f}, {in, -0.17f}),
                                  .sides = 20, .half = true});
    }
    float top = SPRING + out - 0.04f;
    add_turned(
        scene, GLM_MAT4_IDENTITY,
        (struct lathe){PROFILE({RING + 0.2f, top}, {RING + 0.2f, top + 0.3f},
                               {RING + 0.4f, top + 0.42f}, {RING + 0.4f, top + 0.52f},
                               {RING - 0.5f, top + 0.52f}, {RING - 0.5f, top + 0.42f},
                               {RING - 0.32f, top + 0.3f}, {RING - 0.32f, top}, {RING + 0.2f, top}),
                       .sides = 96});
    add_turned(
        scene, GLM_MAT4_IDENTITY,
        (struct lathe){PROFILE({RING + 1.3f, -0.6f}, {RING + 1.3f, -0.18f}, {RING + 0.8f, -0.18f},
                               {RING + 0.8f, 0.02f}, {RING - 0.6f, 0.02f}, {RING - 0.62f, 0}),
                       .sides = 96});
    struct material limestone = make_limestone(scene);
    end_mesh(scene, &limestone);
}

static void add_floor(struct scene *scene)
{
    ptrdiff_t first = arrlen(scene->vertices);
    add_turned(scene, GLM_MAT4_IDENTITY, (struct lathe){PROFILE({RING, 0}, {0, 0}), .sides = 24});
    map_from_above(scene, first, 1.6f);
    struct material paving = make_paving(scene);
    end_mesh(scene, &paving);
}

static void add_plinth(struct scene *scene)
{
    add_turned(scene, GLM_MAT4_IDENTITY,
               (struct lathe){PROFILE({1.95f, 0}, {1.95f, 0.14f}, {1.93f, 0.16f}, {1.42f, 0.16f},
                                      {1.42f, 0.3f}, {1.55f, 0.3f}, {1.55f, PLINTH_TOP - 0.02f},
                                      {1.53f, PLINTH_TOP}, {0, PLINTH_TOP}),
                              .sides = 128});
    end_mesh(scene, &basalt);
    mat4 place;
    place_around(0, 0, 0.4f, place);
    add_ring(scene, place, 1.55f, 0.014f);
    add_ring(scene, GLM_MAT4_IDENTITY, 1.96f, 0.03f);
    end_mesh(scene, &gold);
    place_around(0, 0, 0.23f, place);
    add_ring(scene, place, 1.46f, 0.014f);
    end_mesh(scene, &(struct material){{0, 0, 0, 1}, {0.6f, 5, 8}, .roughness = 1});
}

static void add_lamps(struct scene *scene)
{
    for (int i = 0; i < MAX_LAMPS; i++) {
        mat4 place;
        place_around((float)i / MAX_LAMPS, RING - 1.4f, 0, place);
        add_turned(scene, place,
                   (struct lathe){PROFILE({0.2f, 0}, {0.19f, 0.04f}, {0.06f, 0.09f}, {0.03f, 0.2f},
                                          {0.022f, 0.95f}, {0.05f, 1.02f}, {0.1f, 1.08f}),
                                  .sides = 20});
        scene->lamps[i] = (struct lamp){{place[3][0], 1.2f, place[3][2]}, {1.6f, 0.8f, 0.3f}};
    }
    end_mesh(scene, &bronze);
    for (int i = 0; i < MAX_LAMPS; i++)
        add_sphere(scene, scene->lamps[i].position, 0.15f);
    end_mesh(scene, &(struct material){{0, 0, 0, 1}, {14, 7, 2.4f}, .roughness = 1});
}

void add_stage(struct scene *scene)
{
    add_white_image(scene);
    add_plinth(scene);
    add_arcade(scene);
    add_floor(scene);
    scene->backdrop_meshes = (uint32_t)arrlen(scene->meshes);
    add_lamps(scene);
}

void add_sculpture(struct scene *scene)
{
    mat4 place;
    place_around(0.03f, 0, PLINTH_TOP + 1.12f, place);
    add_knot(scene, place);
    end_mesh(scene, &gold);

    static const struct {
        float x, z, radius;
        struct material material;
    } balls[] = {
        {-2.35f, 1.3f, 0.5f, {{0.95f, 0.95f, 0.96f, 1}, .roughness = 0.06f, .metalness = 1}},
        {-0.9f, 2.3f, 0.23f, {{0.6f, 0.02f, 0.015f, 1}, .roughness = 0.15f}},
        {2.5f, -1.5f, 0.5f, {{0.85f, 0.82f, 0.76f, 1}, .roughness = 0.45f}},
        {3.3f, -0.3f, 0.32f, {{0.95f, 0.5f, 0.35f, 1}, .roughness = 0.28f, .metalness = 1}},
        {2.2f, 1.85f, 0.15f, {{0.01f, 0.2f, 0.45f, 1}, .roughness = 0.15f}},
        {2.5f, 1.1f, 0.33f, {{0.1f, 0.7f, 0.6f, 0.2f}, .roughness = 0.05f, .transparent = true}},
    };
    for (size_t i = 0; i < sizeof balls / sizeof *balls; i++) {
        add_sphere(scene, (vec3){balls[i].x, balls[i].radius, balls[i].z}, balls[i].radius);
        end_mesh(scene, &balls[i].material);
    }
    scene->view = (struct orbit){{0, 1.25f, 0}, 0.39f, 0.04f, 6.9f, 0.68f, 0.0015f};
    glm_vec3_normalize_to((vec3){-0.725f, 0.1f, -0.688f}, scene->sun);
}
