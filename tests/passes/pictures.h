/* Textures of floats that tests fill, run passes over, and compare with their own arithmetic. */
#ifndef TESTS_PASSES_PICTURES_H
#define TESTS_PASSES_PICTURES_H

#include "support/gpu.h"
#include "support/test.h"

#include <framegraph/passes.h>

#include <math.h>
#include <string.h>

enum {
    MAX_SIDE = 64
};

typedef struct picture {
    int width, height;
    float texels[MAX_SIDE][MAX_SIDE][4]; /* by row, column and channel */
} picture;

/* The value of one channel of a texel. */
typedef float pattern(int x, int y, int channel);

/* From 0 to 1, and different in every texel and channel. */
float speckles(int x, int y, int channel);

/* Persistent resources, so that each step of a test can be a frame of its own. */
fg_resource new_texture(fg_graph *graph, fg_format format, int width, int height);
fg_resource new_picture(fg_graph *graph, int width, int height, pattern *values);
fg_resource new_buffer(fg_graph *graph, const void *data, size_t size);

/* These each run a frame. `repaint` takes an RGBA32 float texture. */
void put_bytes(fg_graph *graph, fg_region target, const void *data, size_t size);
void get_bytes(fg_graph *graph, fg_region source, void *data, size_t size);
void repaint(fg_graph *graph, fg_resource texture, pattern *values);

/* One layer of 32-bit floats or 8-bit codes. The last four pictures stay valid. */
const picture *look_at(fg_graph *graph, fg_region region);
const picture *look(fg_graph *graph, fg_resource texture);

/* Submits the frame that was begun, or one of just that pass, or of the cameras. */
void end_frame(fg_graph *graph);
void run_pass(fg_pass pass);
void run_cameras(fg_graph *graph);

/* The frame that was begun, or one of just that pass, must fail with the code and those words. */
void assert_frame_fails(fg_graph *graph, fg_result code, const char *words);
void assert_pass_fails(fg_pass pass, fg_result code, const char *words);

/* Unlike assert_float_equal, this fails for NaN. */
#define assert_near(value, expected, tolerance) assert_true(is_near(value, expected, tolerance))
bool is_near(double value, double expected, double tolerance);

/* Whether every channel of every texel is that near the pattern. Prints the first miss. */
bool matches(const picture *seen, pattern *expected, float tolerance);

/* A camera on the left or right half of a colour target, which leaves it as it is. */
fg_camera half_camera(fg_graph *graph, fg_resource color, int half);

int test_compose(void);
int test_copies(void);
int test_effects(void);
int test_programs(void);
int test_scenes(void);
int test_shaders(void);
int test_shadows(void);
int test_temporal(void);

#endif
