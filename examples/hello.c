/* A first frame: one pass paints a texture, another reads it back, and the graph does the rest. */
#include <framegraph/vulkan.h>

#include <stdio.h>
#include <string.h>

static fg_resource canvas;

/* The render pass has begun, and cleared the canvas. Record any Vulkan commands that you like. */
static void paint(fg_context *context, void *device)
{
    VkClearAttachment green = {VK_IMAGE_ASPECT_COLOR_BIT, .clearValue.color.float32 = {0, 1, 0, 1}};
    VkClearRect right_half = {{{1, 0}, {1, 1}}, .layerCount = 1};
    PFN_vkVoidFunction clear = fg_vk_proc(device, "vkCmdClearAttachments");
    ((PFN_vkCmdClearAttachments)clear)(fg_vk_cmd(context), 1, &green, 1, &right_half);
}

static void check(const fg_readback *pixels, void *right)
{
    const uint8_t red_then_green[] = {255, 0, 0, 255, 0, 255, 0, 255};
    *(bool *)right = pixels->result == FG_OK && !memcmp(pixels->data, red_then_green, 8);
}

static void read_back(fg_context *context, void *right)
{
    fg_read_back(context, &(fg_region){.resource = canvas}, check, right);
}

int main(void)
{
    fg_error error;
    fg_device *device = fg_vk_open(NULL, &error);
    fg_graph *graph = device ? fg_create_graph(device, &error) : NULL;
    bool right = false;
    if (graph) {
        fg_begin(graph, NULL);
        canvas = fg_create_transient(graph, "canvas",
                                     &(fg_resource_desc){FG_RGBA8_UNORM, .width = 2, .height = 1});

        fg_pass painter = fg_add_pass(graph, "paint", FG_RENDER);
        fg_writes_with(painter, &(fg_use){canvas, FG_COLOR, FG_CLEAR, .clear.color = {1, 0, 0, 1}});
        fg_execute(painter, paint, device);

        fg_pass reader = fg_add_pass(graph, "read back", FG_TRANSFER);
        fg_reads(reader, canvas, FG_COPY);
        fg_execute(reader, read_back, &right);

        bool ran = fg_submit(graph) == FG_OK && fg_finish(graph) == FG_OK;
        error = ran ? (fg_error){FG_ERROR_CHECK, "The pixels are wrong"} : *fg_last_error(graph);
    }
    puts(right ? "Hello: one red pixel, and one green" : error.message);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    return right ? 0 : 1;
}
