#include "post.h"

#include <stdio.h>

/* The triangle reaches a quarter of the way out, so light beyond that is bloom. */
static void check_glow(const fg_readback *screen, void *user)
{
    struct post *post = user;
    if (screen->result != FG_OK)
        return;
    const uint8_t *row =
        (const uint8_t *)screen->data + ((size_t)4 * screen->width * (screen->height / 2));
    int middle = row[((size_t)4 * (screen->width / 2)) + 1];
    int halo = row[((size_t)4 * (screen->width / 5)) + 1];
    post->glows = middle > 200 && middle < 255 && halo > row[1];
}

static void read_screen(fg_context *context, void *user)
{
    fg_region screen = {.resource = fg_backbuffer(fg_context_graph(context))};
    fg_read_back(context, &screen, check_glow, user);
}

bool create_post(struct post *post, const fg_vk_desc *vulkan)
{
    fg_error error;
    post->device = fg_vk_adopt(vulkan, &error);
    post->graph = post->device ? fg_create_graph(post->device, &error) : NULL;
    if (!post->graph) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    post->bloom = fg_create_bloom(post->graph, NULL, &(fg_bloom_desc){.intensity = 0.2f});
    post->compose = fg_create_compose_pass(post->graph, NULL, NULL);
    fg_append(post->compose, FG_BEFORE_PASSES, post->bloom);
    fg_append(post->compose, FG_BEFORE_PASSES, fg_create_tone_map(post->graph, NULL, NULL));
    return true;
}

bool record_post(struct post *post, VkCommandBuffer commands, VkImage scene, VkImage screen,
                 VkFormat screen_format, VkExtent2D size)
{
    fg_format format = fg_vk_from_format(post->device, screen_format);
    fg_begin(post->graph, &(fg_import_desc){{format, size.width, .height = size.height},
                                            fg_vk_native_image(screen, VK_NULL_HANDLE),
                                            FG_STATE_UNDEFINED,
                                            .last = FG_STATE_PRESENT});
    fg_resource light = fg_import(post->graph, "scene",
                                  &(fg_import_desc){{.format = FG_RGBA16_FLOAT},
                                                    fg_vk_native_image(scene, VK_NULL_HANDLE),
                                                    .first = FG_STATE_COLOR});
    fg_bloom_settings(post->bloom)->color = light;
    fg_compose_settings(post->compose)->color = light;
    fg_add_frame_pass(post->compose);

    fg_pass check = fg_add_pass(post->graph, "check", FG_TRANSFER); /* only to test the example */
    fg_reads(check, fg_backbuffer(post->graph), FG_COPY);
    fg_execute(check, read_screen, post);

    if (fg_vk_record(post->graph, commands) == FG_OK)
        return true;
    fprintf(stderr, "%s\n", fg_last_error(post->graph)->message);
    return false;
}

void destroy_post(struct post *post)
{
    fg_destroy_graph(post->graph);
    fg_destroy_device(post->device);
}
