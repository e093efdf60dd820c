/* Times the recording of a built frame beside the same calls written by hand, turn about. */
#include "frame.h"

#include <framegraph/backend.h>
#include <framegraph/opengl_egl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    WARM_UP = 3,
    MAX_ROUNDS = 400,
    PASSES_TIMED = 20000, /* by each contestant in each row */
    MAX_VIEWS = 333
};

typedef enum contestant {
    LIBRARY,
    SAME_CALLS,
    FEWEST_CALLS,
    CONTESTANTS
} contestant;

typedef struct view {
    const work *work;
    fg_resource color, filtered;
} view;

typedef struct contest {
    fg_graph *graph;
    by_hand hand;
    work work;
    view views[MAX_VIEWS];
    int view_count;
    GLuint output; /* the library's */
} contest;

static GLuint link_program(GLenum stage, const char *source)
{
    static const char *const triangle =
        "void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, "
        "0, 1); }";
    GLuint program = glCreateProgram();
    for (int vertex = 0; vertex <= (stage == GL_FRAGMENT_SHADER); vertex++) {
        GLuint shader = glCreateShader(vertex ? GL_VERTEX_SHADER : stage);
        glShaderSource(shader, 2, (const char *[]){"#version 430\n", vertex ? triangle : source},
                       NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    return program;
}

static work create_work(void)
{
    GLuint vertices;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    return (work){
        link_program(GL_FRAGMENT_SHADER,
                     "out vec4 color; void main() { color = gl_FragCoord / 16; }"),
        link_program(GL_COMPUTE_SHADER,
                     "layout(local_size_x = 16, local_size_y = 16) in; uniform sampler2D source;"
                     "layout(rgba16f) writeonly uniform image2D target;"
                     "void main() { ivec2 at = ivec2(gl_LocalInvocationID);"
                     "imageStore(target, at, vec4(texelFetch(source, at.yx, 0).rgb, 1)); }"),
        link_program(GL_FRAGMENT_SHADER,
                     "uniform sampler2D source; out vec4 color;"
                     "void main() { color = texelFetch(source, ivec2(gl_FragCoord), 0); }"),
        true};
}

static void draw(const work *w, GLuint program, GLenum capability)
{
    if (!w->draws)
        return;
    glEnable(capability);
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void draw_scene(const work *w)
{
    draw(w, w->scene, GL_DEPTH_TEST);
}

void draw_blend(const work *w)
{
    draw(w, w->blend, GL_BLEND);
}

void dispatch_filter(const work *w)
{
    if (!w->draws)
        return;
    glUseProgram(w->filter);
    glDispatchCompute(1, 1, 1);
}

static void execute_scene(fg_context *context, void *user)
{
    const view *v = user;
    (void)context;
    draw_scene(v->work);
}

static void execute_filter(fg_context *context, void *user)
{
    const view *v = user;
    fg_gl_bind(context, 0, v->color);
    fg_gl_bind(context, 0, v->filtered);
    dispatch_filter(v->work);
}

static void execute_blend(fg_context *context, void *user)
{
    const view *v = user;
    fg_gl_bind(context, 0, v->filtered);
    draw_blend(v->work);
}

static void declare_view(fg_graph *graph, view *v)
{
    v->color = fg_create_transient(graph, "color", &(fg_resource_desc){.format = FG_RGBA8_UNORM});
    v->filtered =
        fg_create_transient(graph, "filtered", &(fg_resource_desc){.format = FG_RGBA16_FLOAT});
    fg_resource depth =
        fg_create_transient(graph, "depth", &(fg_resource_desc){.format = FG_DEPTH32_FLOAT});
    fg_render_desc targets = {.colors = {{.resource = v->color, .load = FG_CLEAR}},
                              .depth = {.resource = depth, .load = FG_CLEAR}};
    memcpy(targets.colors[0].clear.color, background, sizeof background);
    fg_renders(fg_execute(fg_add_pass(graph, "scene", FG_RENDER), execute_scene, v), &targets);

    fg_pass filter = fg_execute(fg_add_pass(graph, "filter", FG_COMPUTE), execute_filter, v);
    fg_reads(filter, v->color, FG_SAMPLED);
    fg_writes_with(filter,
                   &(fg_use){.resource = v->filtered, .usage = FG_STORAGE, .load = FG_DISCARD});
    fg_reads(fg_execute(fg_add_pass(graph, "blend", FG_RENDER), execute_blend, v), v->filtered,
             FG_SAMPLED);
}

static void declare(contest *c)
{
    fg_begin(c->graph, &(fg_import_desc){
                           .resource = {.format = FG_RGBA8_UNORM, .width = SIDE, .height = SIDE},
                           .native = fg_gl_native_texture(c->output),
                           .first = FG_STATE_COLOR});
    for (int i = 0; i < c->view_count; i++) {
        c->views[i].work = &c->work;
        declare_view(c->graph, &c->views[i]);
    }
}

/* In microseconds, or negative on failure. The GPU is idle at the start. */
static double time_frame(contest *c, contestant who)
{
    struct timespec start, end;
    bool done = timespec_get(&start, TIME_UTC);
    if (who == LIBRARY)
        done &= fg_submit(c->graph) == FG_OK;
    else
        (who == SAME_CALLS ? record_same_calls : record_fewest_calls)(&c->hand, &c->work,
                                                                      c->view_count);
    done &= timespec_get(&end, TIME_UTC) != 0;
    glFinish();
    return done ? (double)(end.tv_sec - start.tv_sec) * 1e6 +
                      (double)(end.tv_nsec - start.tv_nsec) / 1e3
                : -1;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_row(contest *c)
{
    static double times[CONTESTANTS][MAX_ROUNDS];
    int passes = PASSES_A_VIEW * c->view_count;
    int rounds = PASSES_TIMED / passes < MAX_ROUNDS ? PASSES_TIMED / passes : MAX_ROUNDS;
    declare(c);
    for (int round = -WARM_UP; round < rounds; round++) {
        for (int turn = 0; turn < CONTESTANTS; turn++) {
            contestant who = (contestant)((round + WARM_UP + turn) % CONTESTANTS);
            if ((times[who][round < 0 ? 0 : round] = time_frame(c, who)) < 0)
                return false;
        }
    }
    double median[CONTESTANTS];
    for (contestant who = LIBRARY; who < CONTESTANTS; who++) {
        qsort(times[who], (size_t)rounds, sizeof(double), compare_times);
        median[who] = times[who][rounds / 2];
    }
    printf("%6d %6s %10.1f %11.1f %6.2f %13.1f %6.2f\n", passes, c->work.draws ? "yes" : "no",
           median[LIBRARY], median[SAME_CALLS], median[LIBRARY] / median[SAME_CALLS],
           median[FEWEST_CALLS], median[LIBRARY] / median[FEWEST_CALLS]);
    return true;
}

static bool pictures_agree(const contest *c)
{
    uint32_t texels[2][SIDE * SIDE];
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D, i ? c->hand.output : c->output);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels[i]);
    }
    return glGetError() == GL_NO_ERROR && texels[0][0] != texels[0][1] &&
           memcmp(texels[0], texels[1], sizeof *texels) == 0;
}

static const char *run(fg_graph *graph)
{
    static const int view_counts[] = {4, 33, MAX_VIEWS};
    static contest c;
    c = (contest){.graph = graph,
                  .hand = create_by_hand(),
                  .work = create_work(),
                  .output = create_by_hand().output};
    fg_set_options(graph, &(fg_options){.schedule = FG_DECLARED});
    printf("%s: median microseconds to record a frame\n", fg_device_name(fg_graph_device(graph)));
    puts("passes  draws    library  same calls  ratio  fewest calls  ratio");
    for (int draws = 1; draws >= 0; draws--) {
        for (size_t i = 0; i < sizeof view_counts / sizeof *view_counts; i++) {
            c.work.draws = draws;
            c.view_count = view_counts[i];
            if (!time_row(&c))
                return fg_last_error(graph)->message;
        }
    }
    return pictures_agree(&c) ? NULL : "the library and the calls by hand drew different pictures";
}

int main(void)
{
    fg_error error;
    fg_device *device = fg_gl_open(NULL, &error);
    if (!device) {
        printf("OpenGL was not measured: %s\n", error.message);
        return 0;
    }
    fg_graph *graph = fg_create_graph(device, &error);
    const char *failure = graph ? run(graph) : error.message;
    if (failure)
        fprintf(stderr, "bench-opengl: %s\n", failure);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
    return failure != NULL;
}
