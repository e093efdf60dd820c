#include "assets.h"
#include "complain.h"

#include "cutout.frag.h"
#include "gbuffer.frag.h"
#include "glass.frag.h"
#include "haze.frag.h"
#include "lighting.frag.h"
#include "mesh.vert.h"
#include "sky.frag.h"

#include <stdio.h>

struct contents {
    fg_resource resource;
    const void *data;
    size_t size;
};

static void upload(fg_context *context, void *user)
{
    const struct contents *contents = user;
    fg_upload(context, &(fg_region){.resource = contents->resource}, contents->data,
              contents->size);
}

/* Each resource has a frame of its own, so that few are in staging memory at once. */
static bool create_filled(fg_graph *graph, const char *name, const fg_resource_desc *desc,
                          struct contents contents, fg_resource *resource)
{
    fg_begin(graph, NULL);
    *resource = contents.resource = fg_create_persistent(graph, name, desc);
    fg_pass pass = fg_execute(fg_add_pass(graph, "upload", FG_TRANSFER), upload, &contents);
    fg_writes_with(pass, &(fg_use){*resource, FG_COPY, FG_DISCARD, .mips = 1});
    fg_pass mips = {0};
    if (desc->mips) {
        mips = fg_create_mip_pass(graph, NULL, &(fg_mip_desc){*resource});
        fg_add_frame_pass(mips);
    }
    bool ok = succeeded(graph, fg_submit(graph));
    fg_destroy_frame_pass(mips);
    return ok;
}

static bool create_buffer(fg_graph *graph, const char *name, const void *data, size_t size,
                          fg_resource *buffer)
{
    return create_filled(graph, name, &(fg_resource_desc){.size = size},
                         (struct contents){.data = data, .size = size}, buffer);
}

static bool create_texture(struct assets *assets, const struct image *image)
{
    char name[32];
    snprintf(name, sizeof name, "texture %td", arrlen(assets->textures));
    fg_resource_desc desc = {image->srgb ? FG_RGBA8_SRGB : FG_RGBA8_UNORM, image->width,
                             image->height, .mips = FG_ALL_MIPS};
    struct contents contents = {.data = image->texels,
                                .size = (size_t)4 * image->width * image->height};
    return create_filled(assets->graph, name, &desc, contents, arraddnptr(assets->textures, 1));
}

static fg_program create_program(fg_graph *graph, const char *name, fg_spirv vertex,
                                 fg_spirv fragment)
{
    return fg_create_program(graph, &(fg_program_desc){name, vertex, fragment, .compute = {0}});
}

bool open_assets(struct assets *assets, fg_device *device, const struct scene *scene)
{
    printf("Device:    %s\n", fg_device_name(device));
    fg_error error;
    fg_graph *graph = fg_create_graph(device, &error);
    *assets = (struct assets){0};
    if (!graph)
        return complain("%s", error.message);
    const fg_spirv none = {0};
    *assets = (struct assets){
        .graph = graph,
        .scene = scene,
        .gbuffer = create_program(graph, "G-buffer", mesh_vert, gbuffer_frag),
        .glass = create_program(graph, "glass", mesh_vert, glass_frag),
        .depth = create_program(graph, "depth", mesh_vert, none),
        .cutout = create_program(graph, "cutout", mesh_vert, cutout_frag),
        .lighting = create_program(graph, "lighting", none, lighting_frag),
        .sky = create_program(graph, "sky", none, sky_frag),
        .haze = create_program(graph, "haze", none, haze_frag),
        .environment = fg_create_persistent(
            graph, "environment",
            &(fg_resource_desc){FG_RGBA16_FLOAT, 128, 128, .mips = 6, .type = FG_TEXTURE_CUBE}),
    };
    bool ok = create_buffer(graph, "vertices", scene->vertices,
                            arrlenu(scene->vertices) * sizeof(struct vertex), &assets->vertices) &&
              create_buffer(graph, "indices", scene->indices,
                            arrlenu(scene->indices) * sizeof(uint32_t), &assets->indices);
    for (ptrdiff_t i = 0; ok && i < arrlen(scene->images); i++)
        ok = create_texture(assets, &scene->images[i]);
    return ok;
}

void close_assets(struct assets *assets)
{
    fg_destroy_graph(assets->graph);
    arrfree(assets->textures);
}
