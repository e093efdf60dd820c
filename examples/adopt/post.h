/* All that the program hands to the frame graph: bloom and tone mapping. */
#ifndef ADOPT_POST_H
#define ADOPT_POST_H

#include <framegraph/passes.h>
#include <framegraph/vulkan.h>

struct post {
    fg_device *device;
    fg_graph *graph;
    fg_pass bloom, compose;
    bool glows; /* the latest picture that came back has a bright middle, and a halo around it */
};

/* These say on standard error why they failed. */
bool create_post(struct post *post, const fg_vk_desc *vulkan);

/* Takes `scene` as it was drawn, in RGBA16F, and leaves `screen` ready to present. */
bool record_post(struct post *post, VkCommandBuffer commands, VkImage scene, VkImage screen,
                 VkFormat screen_format, VkExtent2D size);

/* Call it once the device is idle. */
void destroy_post(struct post *post);

#endif
