/* Reads a model with assimp, and stands it on the plinth. */
#include "complain.h"
#include "scene.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stb_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDEST 3.2f /* corner to corner */
#define TALLEST 2.0f

/* Materials often share a picture, which is decoded once for each colour space. */
struct decoded {
    struct aiString name;
    uint32_t image;
};

struct loader {
    struct scene *scene;
    const char *path;
    const struct aiScene *model;
    struct decoded *decoded;
};

static const struct aiTexture *find_embedded(const struct aiScene *model, const char *name)
{
    unsigned long index = name[0] == '*' ? strtoul(name + 1, NULL, 10) : ULONG_MAX;
    for (unsigned i = 0; i < model->mNumTextures; i++)
        if (i == index || strcmp(model->mTextures[i]->mFilename.data, name) == 0)
            return model->mTextures[i];
    return NULL;
}

static uint8_t *decode_file(const char *model, const char *name, int *width, int *height)
{
    const char *slash = strrchr(model, '/');
    int folder = slash && name[0] != '/' ? (int)(slash - model) + 1 : 0;
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%.*s%s", folder, model, name);
    for (char *c = strchr(path + folder, '\\'); c; c = strchr(c, '\\'))
        *c = '/'; /* models made on Windows */
    return stbi_load(path, width, height, NULL, 4);
}

static uint8_t *decode_embedded(const struct aiTexture *texture, int *width, int *height)
{
    if (texture->mHeight == 0) /* a file of mWidth bytes */
        return stbi_load_from_memory((const stbi_uc *)texture->pcData, (int)texture->mWidth, width,
                                     height, NULL, 4);
    *width = (int)texture->mWidth;
    *height = (int)texture->mHeight;
    size_t count = (size_t)texture->mWidth * texture->mHeight;
    uint8_t *texels = calloc(count, 4);
    for (size_t i = 0; texels && i < count; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(texels + 4 * i, (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    return texels;
}

static bool load_image(struct loader *loader, const struct aiString *name, bool srgb,
                       uint32_t *index)
{
    struct scene *scene = loader->scene;
    for (ptrdiff_t i = 0; i < arrlen(loader->decoded); i++) {
        *index = loader->decoded[i].image;
        if (!strcmp(loader->decoded[i].name.data, name->data) && scene->images[*index].srgb == srgb)
            return true;
    }
    int width = 0;
    int height = 0;
    const struct aiTexture *embedded = find_embedded(loader->model, name->data);
    uint8_t *texels = embedded ? decode_embedded(embedded, &width, &height)
                               : decode_file(loader->path, name->data, &width, &height);
    if (!texels)
        return complain("%s: cannot read its texture \"%s\" (%s). Is that file beside the model?",
                        loader->path, name->data, stbi_failure_reason());
    *index = (uint32_t)arrlen(scene->images);
    arrput(scene->images, ((struct image){(uint32_t)width, (uint32_t)height, srgb, texels}));
    arrput(loader->decoded, ((struct decoded){*name, *index}));
    return true;
}

static bool load_maps(struct loader *loader, const struct aiMaterial *source,
                      struct material *material)
{
    static const enum aiTextureType types[MAP_COUNT] = {
        [COLOR_MAP] = aiTextureType_DIFFUSE,     [NORMAL_MAP] = aiTextureType_NORMALS,
        [SURFACE_MAP] = aiTextureType_METALNESS, [OCCLUSION_MAP] = aiTextureType_LIGHTMAP,
        [EMISSION_MAP] = aiTextureType_EMISSIVE,
    };
    for (int i = 0; i < MAP_COUNT; i++) {
        struct aiString name;
        bool srgb = i == COLOR_MAP || i == EMISSION_MAP;
        if (aiGetMaterialString(source, AI_MATKEY_TEXTURE(types[i], 0), &name) == AI_SUCCESS &&
            name.length > 0 && !load_image(loader, &name, srgb, &material->maps[i]))
            return false;
    }
    return true;
}

/* assimp leaves a value alone where the material does not have it. */
static struct material load_factors(const struct aiMaterial *source)
{
    struct material material = {
        .color = {0.8f, 0.8f, 0.8f, 1}, .roughness = 0.6f, .two_sided = true};
    struct aiString alpha = {0};
    float opacity = 1;
    aiGetMaterialFloatArray(source, AI_MATKEY_COLOR_DIFFUSE, material.color, &(unsigned){3});
    aiGetMaterialFloatArray(source, AI_MATKEY_COLOR_EMISSIVE, material.emission, &(unsigned){3});
    aiGetMaterialFloatArray(source, AI_MATKEY_ROUGHNESS_FACTOR, &material.roughness, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_METALLIC_FACTOR, &material.metalness, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &opacity, NULL);
    aiGetMaterialString(source, "$mat.gltf.alphaMode", 0, 0, &alpha);
    if (strcmp(alpha.data, "MASK") == 0)
        aiGetMaterialFloatArray(source, "$mat.gltf.alphaCutoff", 0, 0, &material.cutoff, NULL);
    material.color[3] = opacity;
    material.transparent = alpha.length ? !strcmp(alpha.data, "BLEND") : opacity > 0 && opacity < 1;
    return material;
}

static bool load_mesh(struct loader *loader, const struct aiMesh *source)
{
    struct scene *scene = loader->scene;
    if (source->mPrimitiveTypes & (aiPrimitiveType_POINT | aiPrimitiveType_LINE) ||
        !source->mNormals)
        return true;
    uint32_t base = (uint32_t)arrlen(scene->vertices);
    for (unsigned i = 0; i < source->mNumVertices; i++) {
        struct aiVector3D p = source->mVertices[i];
        struct aiVector3D n = source->mNormals[i];
        struct aiVector3D uv =
            source->mTextureCoords[0] ? source->mTextureCoords[0][i] : (struct aiVector3D){0, 0, 0};
        if (!isfinite(p.x + p.y + p.z))
            return complain("%s: a vertex of \"%s\" is not a finite number", loader->path,
                            source->mName.data);
        arrput(scene->vertices, ((struct vertex){{p.x, p.y, p.z}, {n.x, n.y, n.z}, {uv.x, uv.y}}));
    }
    for (unsigned i = 0; i < source->mNumFaces; i++)
        for (int corner = 0; corner < 3; corner++)
            arrput(scene->indices, base + source->mFaces[i].mIndices[corner]);
    const struct aiMaterial *paint = loader->model->mMaterials[source->mMaterialIndex];
    struct material material = load_factors(paint);
    if (!load_maps(loader, paint, &material))
        return false;
    end_mesh(scene, &material);
    return true;
}

static void move(vec3 point, vec3 foot, float scale)
{
    glm_vec3_sub(point, foot, point);
    glm_vec3_scale(point, scale, point);
    point[1] += PLINTH_TOP;
}

/* Looks at flat things from above, and backs away until every vertex is in the picture. */
static void frame_exhibit(struct scene *scene, ptrdiff_t first_vertex, float height)
{
    struct orbit *view = &scene->view;
    *view = (struct orbit){.target = {0, PLINTH_TOP + 0.47f * height, 0},
                           .yaw = 0.39f,
                           .pitch = glm_lerp(0.4f, 0.06f, height / TALLEST),
                           .field_of_view = 0.56f,
                           .blur = 0.011f};
    vec3 direction;
    orbit_direction(view, direction);
    mat4 from_target;
    glm_look(view->target, direction, GLM_YUP, from_target);
    float slope = 0.94f * tanf(view->field_of_view / 2);
    for (ptrdiff_t i = first_vertex; i < arrlen(scene->vertices); i++) {
        vec3 at;
        glm_mat4_mulv3(from_target, scene->vertices[i].position, 1, at);
        view->distance =
            fmaxf(view->distance, at[2] + fmaxf(fabsf(at[0]) / 1.5f, fabsf(at[1])) / slope);
    }
    glm_vec3_normalize_to((vec3){-0.5f, 0.52f, 0.69f}, scene->sun); /* clear of the arcade */
}

/* Scales what was added from these indices on to fit the plinth, and aims the view at it. */
static bool stand_on_plinth(struct scene *scene, ptrdiff_t first_vertex, ptrdiff_t first_mesh)
{
    vec3 box[2];
    glm_aabb_invalidate(box);
    for (ptrdiff_t i = first_vertex; i < arrlen(scene->vertices); i++) {
        glm_vec3_minv(box[0], scene->vertices[i].position, box[0]);
        glm_vec3_maxv(box[1], scene->vertices[i].position, box[1]);
    }
    vec3 size;
    glm_vec3_sub(box[1], box[0], size);
    float across = hypotf(size[0], size[2]);
    float scale = fminf(WIDEST / across, TALLEST / size[1]);
    if (first_mesh == arrlen(scene->meshes) || !isnormal(scale))
        return false;

    vec3 foot = {box[0][0] + size[0] / 2, box[0][1], box[0][2] + size[2] / 2};
    for (ptrdiff_t i = first_vertex; i < arrlen(scene->vertices); i++)
        move(scene->vertices[i].position, foot, scale);
    for (ptrdiff_t i = first_mesh; i < arrlen(scene->meshes); i++)
        move(scene->meshes[i].center, foot, scale);

    frame_exhibit(scene, first_vertex, size[1] * scale);
    return true;
}

bool add_model(struct scene *scene, const char *path)
{
    const unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                           aiProcess_SortByPType | aiProcess_PreTransformVertices |
                           aiProcess_FindInvalidData | aiProcess_GenNormals |
                           aiProcess_GenUVCoords | aiProcess_TransformUVCoords | aiProcess_FlipUVs;
    struct loader loader = {scene, path, aiImportFile(path, steps), NULL};
    if (!loader.model)
        return complain("cannot load the model %s: %s", path, aiGetErrorString());

    ptrdiff_t first_vertex = arrlen(scene->vertices);
    ptrdiff_t first_mesh = arrlen(scene->meshes);
    bool ok = true;
    for (unsigned i = 0; ok && i < loader.model->mNumMeshes; i++)
        ok = load_mesh(&loader, loader.model->mMeshes[i]);
    arrfree(loader.decoded);
    aiReleaseImport(loader.model);
    return ok && (stand_on_plinth(scene, first_vertex, first_mesh) ||
                  complain("%s has no triangles to draw", path));
}
