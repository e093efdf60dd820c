/*
 * The OpenGL tests' fixture. FG_TEST_BACKEND opens a context with a small window, and each test
 * adopts it through a loader that takes note of some calls. With FG_TEST_OLDEST set, the loader
 * passes it off as OpenGL 4.3 or ES 3.1, with no extension but KHR_debug.
 */
#ifndef TESTS_OPENGL_SUPPORT_H
#define TESTS_OPENGL_SUPPORT_H

#include "support/gpu.h"
#include "support/test.h"

#include <framegraph/backend.h>
#include <framegraph/opengl_egl.h>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string.h>

/* Texels of FG_RGBA8_UNORM, on a little-endian machine. */
#define RED 0xff0000ffU
#define GREEN 0xff00ff00U
#define BLUE 0xffff0000U

enum {
    SIDE = 8, /* of the window, and of most textures */
    TEXELS = SIDE * SIDE,
    MAX_NOTED = 32
};

typedef struct gl_calls {
    GLbitfield barriers[MAX_NOTED];
    GLenum invalidated[MAX_NOTED];
    char labels[MAX_NOTED][32]; /* of groups and objects */
    unsigned barrier_count, invalidated_count, label_count;
    unsigned blits, waits, framebuffers_made;
} gl_calls;

/* What the library called since the test began, or since the test zeroed this. */
extern gl_calls noted;

/* How many framebuffers and textures the library holds. A test must end with none. */
extern int live_framebuffers, live_textures;

fg_gl_function noting_loader(const char *name);
bool is_es(void);
GLint integer(GLenum name);
bool has_extension(const char *name);

int gl_group_setup(void **state);
int gl_group_teardown(void **state);
int gl_setup(void **state);
int gl_teardown(void **state);

#define GL_TEST(test) cmocka_unit_test_setup_teardown(test, gl_setup, gl_teardown)
#define GL_RUN_TESTS(tests) cmocka_run_group_tests(tests, gl_group_setup, gl_group_teardown)

extern const fg_resource_desc color_desc, depth_desc;
fg_clear_value color_value(uint32_t texel);

/* Fail the test with the graph's message. The first submits the frame and waits for it. */
void run_frame(fg_graph *graph);
void expect_error(fg_graph *graph, fg_result result, fg_result code, const char *words);

void do_nothing(fg_context *context, void *user);

/* A triangle at depth 0.5 that covers the viewport, with this fragment shader. It has `color`. */
void draw_with(const char *fragment);

/* A render pass that draws the whole viewport green. */
fg_pass add_green(fg_graph *graph, const fg_render_desc *desc);
fg_pass add_clear(fg_graph *graph, fg_resource target, uint32_t texel);

/* A region and bytes for it, which must last until the frame has finished. */
typedef struct transfer {
    fg_region region;
    void *bytes;
    size_t size;
} transfer;

void add_upload(fg_graph *graph, transfer *upload);
void add_readback(fg_graph *graph, transfer *readback);

/* Runs the frame and checks the first SIDE rows: `first` in the first two, `rest` in the others. */
void expect_rows(fg_graph *graph, fg_resource texture, uint32_t first, uint32_t rest);
void assert_rows(const uint32_t texels[TEXELS], uint32_t first, uint32_t rest);

#endif
