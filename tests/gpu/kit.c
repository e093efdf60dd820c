#include "kit.h"

#include "add.comp.h"
#include "array.frag.h"
#include "brighten.comp.h"
#include "cube.frag.h"
#include "flat.frag.h"
#include "flat.vert.h"
#include "mesh.vert.h"
#include "sample.frag.h"
#include "samples.comp.h"
#include "uniform.frag.h"
#include "volume.frag.h"

#include <string.h>

const fg_resource_desc color_desc = {.format = FG_RGBA8_UNORM, .width = SIDE, .height = SIDE};
const fg_resource_desc words_desc = {.size = SIDE * sizeof(uint32_t)};

/* What a callback needs. */
typedef struct closure {
    fg_draw_desc draw;
    union {
        float floats[8];
        uint32_t amount;
    } constants;
    fg_region target, source;
    const void *data;
    size_t size;
} closure;

static fg_program programs[SHADER_COUNT];

int kit_setup(void **state)
{
    memset(programs, 0, sizeof programs);
    return gpu_setup(state);
}

static closure *keep(closure value)
{
    static closure ring[512];
    static size_t next;
    closure *kept = &ring[next++ % COUNT(ring)];
    *kept = value;
    return kept;
}

fg_clear_value rgba(uint32_t color)
{
    fg_clear_value value;
    for (int i = 0; i < 4; i++)
        value.color[i] = (float)(color >> 8 * i & 255) / 255;
    return value;
}

uint32_t float_bits(float value)
{
    return (fg_clear_value){.color = {value}}.uints[0];
}

fg_resource texture_like(fg_graph *graph, fg_resource_desc desc)
{
    desc.format = desc.format ? desc.format : color_desc.format;
    if (!desc.width)
        desc.width = desc.height = SIDE;
    return fg_create_transient(graph, "texture", &desc);
}

fg_resource texture(fg_graph *graph, fg_format format)
{
    return texture_like(graph, (fg_resource_desc){.format = format});
}

fg_resource words(fg_graph *graph)
{
    return fg_create_transient(graph, "words", &words_desc);
}

fg_program program_of(fg_graph *graph, shader which)
{
    const fg_program_desc descs[SHADER_COUNT] = {
        [FLAT] = {"flat", flat_vert, flat_frag},
        [DEPTH_ONLY] = {"depth only", flat_vert},
        [MESH] = {"mesh", mesh_vert, uniform_frag},
        [SAMPLE] = {"sample", .fragment = sample_frag},
        [ARRAY] = {"array", .fragment = array_frag},
        [CUBE] = {"cube", .fragment = cube_frag},
        [VOLUME] = {"volume", .fragment = volume_frag},
        [ADD] = {"add", .compute = add_comp},
        [BRIGHTEN] = {"brighten", .compute = brighten_comp},
        [SAMPLES] = {"samples", .compute = samples_comp},
    };
    if (!programs[which].id)
        programs[which] = fg_create_program(graph, &descs[which]);
    return programs[which];
}

static closure *prepare(fg_pass pass, const work *what)
{
    closure *self = keep((closure){.draw = {.program = program_of(pass.graph, what->shader),
                                            .bindings = {what->bindings[0], what->bindings[1]},
                                            .constants_size = sizeof self->constants,
                                            .state = what->state,
                                            .count = 3}});
    self->draw.constants = &self->constants;
    memcpy(self->constants.floats, rgba(what->color).color, 4 * sizeof(float));
    memcpy(self->constants.floats + 4, what->where, sizeof what->where);
    if (what->shader == ADD)
        self->constants.amount = what->color;
    fg_binds(pass, self->draw.program, self->draw.bindings);
    return self;
}

static void do_draw(fg_context *context, void *user)
{
    fg_draw(context, &((closure *)user)->draw);
}

fg_pass draw(fg_graph *graph, fg_render_desc renders, work what)
{
    fg_pass pass = fg_add_pass(graph, "draw", FG_RENDER);
    fg_renders(pass, &renders);
    return fg_execute(pass, do_draw, prepare(pass, &what));
}

fg_pass paint_rect(fg_graph *graph, fg_resource target, fg_rect rect, uint32_t color)
{
    return draw(graph, (fg_render_desc){.colors = {{target}}, .viewport = rect},
                (work){FLAT, color});
}

fg_pass paint(fg_graph *graph, fg_resource target, uint32_t color)
{
    return paint_rect(graph, target, (fg_rect){0}, color);
}

fg_pass paint_depth(fg_graph *graph, fg_target depth, float z)
{
    return draw(
        graph, (fg_render_desc){.depth = depth},
        (work){DEPTH_ONLY, .where[2] = z, .state = {.depth_test = FG_LESS, .depth_write = true}});
}

fg_pass sample(fg_graph *graph, fg_resource target, fg_resource source, uint32_t plus)
{
    return draw(graph, (fg_render_desc){.colors = {{target, FG_DISCARD}}},
                (work){SAMPLE, plus, .bindings = {{source, FG_NEAREST}}});
}

void do_nothing(fg_context *context, void *user)
{
    (void)context, (void)user;
}

void do_fail(fg_context *context, void *user)
{
    (void)user;
    fg_fail(context, "on purpose");
}

fg_pass only_clear(fg_graph *graph, fg_render_desc renders)
{
    fg_pass pass = fg_add_pass(graph, "clear", FG_RENDER);
    fg_renders(pass, &renders);
    return fg_execute(pass, do_nothing, NULL);
}

static void do_dispatch(fg_context *context, void *user)
{
    const closure *self = user;
    fg_dispatch(context,
                &(fg_dispatch_desc){.program = self->draw.program,
                                    .bindings = {self->draw.bindings[0], self->draw.bindings[1]},
                                    .constants = &self->constants,
                                    .constants_size = sizeof self->constants,
                                    .threads = {SIDE, (uint32_t)self->size}});
}

fg_pass dispatch(fg_graph *graph, work what)
{
    fg_pass pass = fg_add_pass(graph, "dispatch", FG_COMPUTE);
    closure *self = prepare(pass, &what);
    self->size = what.shader == BRIGHTEN ? SIDE : 1;
    return fg_execute(pass, do_dispatch, self);
}

fg_pass add(fg_graph *graph, fg_resource target, fg_resource source, uint32_t amount)
{
    return dispatch(graph,
                    (work){ADD, amount, .bindings = {{source}, {target, .load = FG_DISCARD}}});
}

fg_pass brighten(fg_graph *graph, fg_resource image, uint32_t color)
{
    return dispatch(graph, (work){BRIGHTEN, color, .bindings = {{image}}});
}

fg_pass fill(fg_graph *graph, fg_resource target, fg_clear_value value)
{
    fg_pass pass = fg_add_pass(graph, "fill", FG_TRANSFER);
    fg_writes_with(pass, &(fg_use){target, FG_COPY, FG_CLEAR, .clear = value});
    return fg_execute(pass, do_nothing, NULL);
}

static fg_use use_of(fg_region region)
{
    return (fg_use){region.resource,       FG_COPY,
                    .mip = region.mip,     .mips = 1,
                    .layer = region.layer, .layers = region.layers};
}

static fg_pass transfer(fg_graph *graph, fg_callback *callback, closure regions)
{
    fg_pass pass = fg_add_pass(graph, "transfer", FG_TRANSFER);
    fg_use target = use_of(regions.target), source = use_of(regions.source);
    fg_writes_with(pass, &target);
    if (source.resource.id)
        fg_reads_with(pass, &source);
    return fg_execute(pass, callback, keep(regions));
}

static void do_upload(fg_context *context, void *user)
{
    const closure *self = user;
    fg_upload(context, &self->target, self->data, self->size);
}

fg_pass upload(fg_graph *graph, fg_region target, const void *data, size_t size)
{
    return transfer(graph, do_upload, (closure){.target = target, .data = data, .size = size});
}

static void do_copy(fg_context *context, void *user)
{
    const closure *self = user;
    fg_copy(context, &self->target, &self->source);
}

fg_pass copy(fg_graph *graph, fg_region target, fg_region source)
{
    return transfer(graph, do_copy, (closure){.target = target, .source = source});
}

static void do_blit(fg_context *context, void *user)
{
    const closure *self = user;
    fg_blit(context, &self->target, &self->source);
}

fg_pass blit(fg_graph *graph, fg_region target, fg_region source)
{
    return transfer(graph, do_blit, (closure){.target = target, .source = source});
}

probe *new_probe(fg_region region)
{
    static probe ring[64];
    static size_t next;
    probe *fresh = &ring[next++ % COUNT(ring)];
    *fresh = (probe){.region = region};
    return fresh;
}

static void receive(const fg_readback *readback, void *user)
{
    probe *self = user;
    self->calls++;
    self->readback = *readback;
    if (readback->size > sizeof self->words)
        self->readback.size = sizeof self->words;
    if (readback->data)
        memcpy(self->words, readback->data, self->readback.size);
}

void read_probe(fg_context *context, void *user)
{
    fg_read_back(context, &((probe *)user)->region, receive, user);
}

probe *watch_region(fg_graph *graph, fg_region region)
{
    probe *self = new_probe(region);
    fg_use use = use_of(region);
    self->pass = fg_execute(fg_add_pass(graph, "watch", FG_TRANSFER), read_probe, self);
    fg_reads_with(self->pass, &use);
    return self;
}

probe *watch(fg_graph *graph, fg_resource resource)
{
    return watch_region(graph, (fg_region){resource});
}

void submit(fg_graph *graph)
{
    assert_ok(graph, fg_submit(graph));
}

void finish(fg_graph *graph)
{
    submit(graph);
    assert_ok(graph, fg_finish(graph));
}

bool finish_unless_refused(fg_graph *graph)
{
    fg_result result = fg_submit(graph);
    if (result && strstr(fg_last_error(graph)->message, "lavapipe before Mesa 24"))
        return false;
    assert_ok(graph, result);
    assert_ok(graph, fg_finish(graph));
    return true;
}

size_t count_wrong(const probe *seen, fg_rect rect, uint32_t inside, uint32_t outside)
{
    assert_true(seen->calls > 0);
    assert_int_equal(seen->readback.result, FG_OK);
    assert_true(seen->readback.size >= sizeof(uint32_t));
    uint32_t width = seen->readback.width ? seen->readback.width : UINT32_MAX;
    size_t wrong = 0;
    for (uint32_t i = 0; i < seen->readback.size / sizeof(uint32_t); i++) {
        bool within =
            i % width - (uint32_t)rect.x < rect.width && i / width - (uint32_t)rect.y < rect.height;
        uint32_t expected = within ? inside : outside;
        if (seen->words[i] != expected && !wrong++)
            print_error("word %u is %08x, not %08x\n", i, seen->words[i], expected);
    }
    return wrong;
}
