/* Passes of one line each, and checks of what they leave, for tests that run on every back end. */
#ifndef TESTS_GPU_KIT_H
#define TESTS_GPU_KIT_H

#include "support/gpu.h"
#include "support/test.h"

#include <framegraph/plan.h>
#include <framegraph/program.h>

enum {
    SIDE = 16, /* texels of a texture, and words of a buffer */
    TEXELS = SIDE * SIDE
};

/* The bytes of an RGBA8 texel, as a little-endian word. Colours add up. */
#define RED 0x000000ffU
#define GREEN 0x0000ff00U
#define BLUE 0x00ff0000U
#define OPAQUE 0xff000000U

extern const fg_resource_desc color_desc, words_desc;

fg_clear_value rgba(uint32_t color);
uint32_t float_bits(float value);

/* Transients: SIDE by SIDE, and SIDE words. */
fg_resource texture(fg_graph *graph, fg_format format);
fg_resource texture_like(fg_graph *graph, fg_resource_desc desc); /* defaults from color_desc */
fg_resource words(fg_graph *graph);

typedef enum shader {
    FLAT, /* `color`, at the depth `where[2]` */
    DEPTH_ONLY,
    MESH,     /* vertices of two floats, in the colour of uniform buffer 0 */
    SAMPLE,   /* texture 0 plus `color` */
    ARRAY,    /* the same, from layer `where[2]` */
    CUBE,     /* in the direction `where` */
    VOLUME,   /* at the depth `where[2]` */
    ADD,      /* buffer 1 = buffer 0 + the first constant */
    BRIGHTEN, /* image 0 += `color` */
    SAMPLES,  /* buffer 1 = the first row of multisampled texture 0 */
    SHADER_COUNT
} shader;

fg_program program_of(fg_graph *graph, shader which);

/* One draw or dispatch. */
typedef struct work {
    shader shader;
    uint32_t color;
    float where[3];
    fg_draw_state state;
    fg_bind bindings[2];
} work;

/* Each of these adds one pass. What they hold for it lasts for the next few hundred calls. */
fg_pass draw(fg_graph *graph, fg_render_desc renders, work what);
fg_pass paint(fg_graph *graph, fg_resource target, uint32_t color);
fg_pass paint_rect(fg_graph *graph, fg_resource target, fg_rect rect, uint32_t color);
fg_pass paint_depth(fg_graph *graph, fg_target depth, float z);
fg_pass sample(fg_graph *graph, fg_resource target, fg_resource source, uint32_t plus);
fg_pass only_clear(fg_graph *graph, fg_render_desc renders);
fg_pass dispatch(fg_graph *graph, work what);
fg_pass add(fg_graph *graph, fg_resource target, fg_resource source, uint32_t amount);
fg_pass brighten(fg_graph *graph, fg_resource image, uint32_t color);
fg_pass fill(fg_graph *graph, fg_resource target, fg_clear_value value);
fg_pass upload(fg_graph *graph, fg_region target, const void *data, size_t size);
fg_pass copy(fg_graph *graph, fg_region target, fg_region source);
fg_pass blit(fg_graph *graph, fg_region target, fg_region source);

void do_nothing(fg_context *context, void *user);
void do_fail(fg_context *context, void *user);

typedef struct probe {
    fg_region region;
    fg_pass pass;
    unsigned calls;
    fg_readback readback;
    uint32_t words[4 * TEXELS];
} probe;

/* A probe lasts for the next few dozen. `read_probe` is the callback that reads into one. */
probe *new_probe(fg_region region);
void read_probe(fg_context *context, void *user);

/* These add a pass that reads back. */
probe *watch_region(fg_graph *graph, fg_region region);
probe *watch(fg_graph *graph, fg_resource resource);

#define assert_ok(graph, call)                                                                     \
    assert_string_equal((call) == FG_OK ? "" : fg_last_error(graph)->message, "")

void submit(fg_graph *graph);
void finish(fg_graph *graph); /* submits first */

/* `finish`, or false if the frame is one that old lavapipe would get wrong, and so was refused. */
bool finish_unless_refused(fg_graph *graph);

/* How many words differ from `inside` within `rect`, or from `outside` around it. Prints one. */
size_t count_wrong(const probe *seen, fg_rect rect, uint32_t inside, uint32_t outside);

#define assert_rect(seen, rect, inside, outside)                                                   \
    assert_int_equal(count_wrong(seen, rect, inside, outside), 0)
#define assert_all(seen, word) assert_rect(seen, (fg_rect){0}, 0, word)

int kit_setup(void **state);

#define KIT_TEST(test) cmocka_unit_test_setup_teardown(test, kit_setup, gpu_teardown)

#endif
