/* Materials whose pictures are made in code. Each adds its images to the scene, and tiles. */
#ifndef DEMO_TEXTURES_H
#define DEMO_TEXTURES_H

#include "scene.h"

void add_white_image(struct scene *scene);
struct material make_paving(struct scene *scene);
struct material make_limestone(struct scene *scene);

#endif
