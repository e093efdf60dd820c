#include "shapes.h"

/* The point of a surface at `u` of a turn, on one of its rows. It may be asked one row past each
 * end. */
typedef void surface(const void *shape, float u, int row, vec3 point);

static void tangent(vec3 to, vec3 from, vec3 direction)
{
    glm_vec3_sub(to, from, direction);
    glm_vec3_normalize(direction);
}

static struct vertex surface_vertex(surface *at, const void *shape, float u, float step, int row)
{
    struct vertex vertex = {0};
    vec3 near[4];
    at(shape, u, row, vertex.position);
    at(shape, u + step, row, near[0]);
    at(shape, u - step, row, near[1]);
    at(shape, u, row + 1, near[2]);
    at(shape, u, row - 1, near[3]);
    vec3 around;
    vec3 along;
    tangent(near[0], near[1], around);
    tangent(near[2], near[3], along);
    glm_vec3_crossn(around, along, vertex.normal);
    return vertex;
}

static void add_surface(struct scene *scene, surface *at, const void *shape, int sides, int rows,
                        mat4 place)
{
    uint32_t stride = (uint32_t)sides + 1;
    float step = 1 / (float)sides;
    for (int row = 0; row < rows; row++) {
        for (int side = 0; side <= sides; side++) {
            struct vertex vertex = surface_vertex(at, shape, (float)side * step, step / 4, row);
            glm_mat4_mulv3(place, vertex.position, 1, vertex.position);
            glm_mat4_mulv3(place, vertex.normal, 0, vertex.normal);
            /* Around and up, so that stone has about the same grain on every face. */
            vertex.uv[0] = 0.3f * (vertex.position[0] + 0.6f * vertex.position[2]);
            vertex.uv[1] = 0.3f * (vertex.position[1] + 0.7f * vertex.position[2]);
            uint32_t i = (uint32_t)arrlen(scene->vertices);
            arrput(scene->vertices, vertex);
            const uint32_t quad[] = {i - stride - 1, i - stride, i, i - stride - 1, i, i - 1};
            for (int corner = 0; row > 0 && side > 0 && corner < 6; corner++)
                arrput(scene->indices, quad[corner]);
        }
    }
}

/* A crease is two rows in one place, each of which takes its normal from its own side. */
static void lathe_point(const void *shape, float u, int row, vec3 point)
{
    const struct lathe *lathe = shape;
    int index = lathe->smooth ? row : (row + 1) / 2;
    const float *at = lathe->profile[index < 0               ? 0
                                     : index < lathe->points ? index
                                                             : lathe->points - 1];
    float angle = u * GLM_PIf * (lathe->half ? 1.0f : 2.0f);
    float groove = 0.07f * fabsf(sinf(angle * (float)lathe->flutes / 2));
    float radius = fmaxf(at[0], 1e-3f) * (1 - groove);
    glm_vec3_copy((vec3){radius * cosf(angle), at[1], -radius * sinf(angle)}, point);
}

void add_lathe(struct scene *scene, struct lathe *lathe)
{
    int rows = lathe->smooth ? lathe->points : 2 * lathe->points - 2;
    add_surface(scene, lathe_point, lathe, lathe->sides, rows, lathe->place);
}

enum {
    ARC_POINTS = 25
};

/* Turns an arc that starts at the bottom of a circle, `offset` from the axis. */
static void add_turned_arc(struct scene *scene, mat4 place, float offset, float radius, float arc)
{
    vec2 profile[ARC_POINTS];
    for (int i = 0; i < ARC_POINTS; i++) {
        float angle = arc * (float)i / (ARC_POINTS - 1);
        profile[i][0] = offset + radius * sinf(angle);
        profile[i][1] = -radius * cosf(angle);
    }
    struct lathe lathe = {(const vec2 *)profile, ARC_POINTS, offset > 0 ? 96 : 48, .smooth = true};
    glm_mat4_copy(place, lathe.place);
    add_lathe(scene, &lathe);
}

void add_sphere(struct scene *scene, vec3 center, float radius)
{
    mat4 place;
    glm_translate_make(place, center);
    add_turned_arc(scene, place, 0, radius, GLM_PIf);
}

void add_ring(struct scene *scene, mat4 place, float offset, float radius)
{
    add_turned_arc(scene, place, offset, radius, 2 * GLM_PIf);
}

enum {
    KNOT_ROWS = 360
};

static void trefoil(float t, vec3 point)
{
    float radius = 0.62f + 0.3f * cosf(3 * t);
    glm_vec3_copy((vec3){radius * sinf(2 * t), radius * cosf(2 * t), 0.34f * sinf(3 * t)}, point);
}

/* A tube with a rounded square for a section, which follows the knot around its torus. */
static void knot_point(const void *shape, float u, int row, vec3 point)
{
    (void)shape;
    float t = 2 * GLM_PIf * (float)row / KNOT_ROWS;
    vec3 ahead;
    vec3 along;
    vec3 side;
    vec3 up;
    trefoil(t, point);
    trefoil(t + 0.01f, ahead);
    tangent(ahead, point, along);
    vec3 off_torus = {sinf(2 * t) * cosf(3 * t), cosf(2 * t) * cosf(3 * t), sinf(3 * t)};
    glm_vec3_crossn(along, off_torus, side);
    glm_vec3_cross(along, side, up);
    float angle = 2 * GLM_PIf * u;
    float radius = 0.165f * (1 + 0.07f * cosf(4 * angle));
    glm_vec3_muladds(side, radius * cosf(angle), point);
    glm_vec3_muladds(up, radius * sinf(angle), point);
}

void add_knot(struct scene *scene, mat4 place)
{
    add_surface(scene, knot_point, NULL, 32, KNOT_ROWS + 1, place);
}

void map_from_above(struct scene *scene, ptrdiff_t first, float size)
{
    for (struct vertex *v = scene->vertices + first; v < scene->vertices + arrlen(scene->vertices);
         v++) {
        v->uv[0] = v->position[0] / size;
        v->uv[1] = v->position[2] / size;
    }
}
