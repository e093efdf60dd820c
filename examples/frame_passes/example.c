#include "example.h"

#include <framegraph/vulkan.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_bool failed;

static void fail(const char *message, void *user)
{
    (void)user;
    fprintf(stderr, "%s\n", message);
    failed = true;
}

void expect(bool truth, const char *claim)
{
    printf("%s: %s\n", truth ? "ok" : "FAILED", claim);
    if (!truth)
        failed = true;
}

void submit(fg_graph *graph)
{
    if (fg_submit(graph) != FG_OK)
        fail(fg_last_error(graph)->message, NULL);
}

fg_resource create_canvas(fg_graph *graph, uint32_t width, uint32_t height)
{
    return fg_create_persistent(graph, "canvas",
                                &(fg_resource_desc){FG_RGBA8_UNORM, width, .height = height});
}

fg_pass create_fill(fg_graph *graph, const char *name, fg_resource canvas, uint32_t color)
{
    fg_target target = {canvas, FG_CLEAR, .clear.color[3] = 1};
    for (int i = 0; i < 3; i++)
        target.clear.color[i] = (float)((color >> (16 - 8 * i)) & 0xff) / 255;
    return fg_create_shader_pass(graph, name, &(fg_shader_pass_desc){.renders.colors = {target}});
}

struct texel {
    fg_resource canvas;
    uint32_t x, y, color;
};

static void pick(const fg_readback *readback, void *user)
{
    struct texel *texel = user;
    if (readback->result != FG_OK)
        return;
    const uint8_t(*texels)[4] = (const uint8_t(*)[4])readback->data;
    const uint8_t *rgb = texels[(texel->y * readback->width) + texel->x];
    texel->color = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
}

static void read_canvas(fg_context *context, void *user)
{
    struct texel *texel = user;
    fg_read_back(context, &(fg_region){.resource = texel->canvas}, pick, texel);
}

uint32_t read_texel(fg_graph *graph, fg_resource canvas, uint32_t x, uint32_t y)
{
    struct texel texel = {canvas, x, y, UINT32_MAX};
    fg_begin(graph, NULL);
    fg_reads(fg_execute(fg_add_pass(graph, "read", FG_TRANSFER), read_canvas, &texel), canvas,
             FG_COPY);
    submit(graph);
    fg_finish(graph);
    return texel.color;
}

int main(int argc, char **argv)
{
    bool validate = argc == 2 && strcmp(argv[1], "--validate") == 0;
    if (argc > 1 && !validate) {
        fprintf(stderr, "Usage: %s [--validate]\n", argv[0]);
        return 2;
    }
    fg_error error;
    fg_device *device =
        fg_vk_open(&(fg_vk_open_desc){.validation = validate ? fail : NULL}, &error);
    fg_graph *graph = device ? fg_create_graph(device, &error) : NULL;
    if (graph)
        example(graph);
    else
        fail(error.message, NULL);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    return failed;
}
