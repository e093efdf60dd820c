/*
 * The frame that is timed. Each of its views draws a scene with a depth target, filters that in a
 * compute pass, and blends the result into one output.
 */
#ifndef BENCH_OPENGL_FRAME_H
#define BENCH_OPENGL_FRAME_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <stdbool.h>

enum {
    SIDE = 16, /* small, so that the GPU keeps up */
    PASSES_A_VIEW = 3
};

static const float background[4] = {0.25F, 0.5F, 0.75F, 1};

/* What the passes do once their resources are bound, which is the same on both sides. */
typedef struct work {
    GLuint scene, filter, blend;
    bool draws;
} work;

void draw_scene(const work *w);
void dispatch_filter(const work *w);
void draw_blend(const work *w);

typedef struct by_hand {
    GLuint color, depth, filtered, output;
    GLuint scene_framebuffer, output_framebuffer;
    GLsync fence;
} by_hand;

by_hand create_by_hand(void);

/* The calls that the library makes. */
void record_same_calls(by_hand *h, const work *w, int views);

/* Only those that the picture needs, from a program that knows what state its passes leave. */
void record_fewest_calls(by_hand *h, const work *w, int views);

#endif
