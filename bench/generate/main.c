/* generate-frame KIND PASSES SEED FILE: declares a frame, and saves it as a graph file. */
#include "generate.h"

#include <framegraph/null.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*make)(maker *m);
    const char *about;
} kinds[] = {
    {"renderer", make_renderer, "views of random sizes, each with a random set of real techniques"},
    {"chain", make_chain, "each pass reads the one before"},
    {"fan", make_fan, "one pass feeds all the others, and a shallow tree gathers them"},
    {"hub", make_hub, "every pass uses one resource"},
    {"alive", make_alive, "half as many resources as passes, all alive at once"},
    {"arrays", make_arrays, "large arrays with mip chains, written a subresource at a time"},
    {"tree", make_tree, "frame passes, nested hundreds deep"},
};

uint32_t between(maker *m, uint32_t least, uint32_t most)
{
    m->random = m->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return least + (uint32_t)((m->random >> 32) * (most - least + 1) >> 32);
}

bool chance(maker *m, uint32_t percent)
{
    return between(m, 0, 99) < percent;
}

bool wants_more(const maker *m)
{
    return fg_get_declaration(m->graph).pass_count < m->wanted;
}

static void do_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

fg_pass add_pass(maker *m, const char *name, fg_pass_kind kind)
{
    char whole[96];
    snprintf(whole, sizeof whole, "%s%s", m->prefix, name);
    return fg_execute(fg_add_pass(m->graph, whole, kind), do_nothing, NULL);
}

fg_resource add_resource(maker *m, const char *name, fg_resource_desc desc)
{
    char whole[96];
    snprintf(whole, sizeof whole, "%s%s", m->prefix, name);
    return fg_create_transient(m->graph, whole, &desc);
}

fg_resource add_texture(maker *m, const char *name, fg_format format, uint32_t width,
                        uint32_t height)
{
    return add_resource(m, name,
                        (fg_resource_desc){.format = format,
                                           .width = width ? width : 1,
                                           .height = height ? height : 1});
}

void overwrite(fg_pass pass, fg_resource resource, fg_usage usage, fg_load load, uint32_t layer)
{
    bool one = layer != FG_NONE;
    fg_writes_with(pass, &(fg_use){resource, usage, load, .layer = one ? layer : 0, .layers = one});
}

void present(maker *m, fg_resource texture)
{
    fg_pass pass = add_pass(m, "present", FG_RENDER);
    fg_reads(pass, texture, FG_SAMPLED);
    fg_writes(pass, m->screen, FG_COLOR);
}

void reduce_mips(maker *m, fg_resource texture, uint32_t layer)
{
    for (uint32_t mip = 1; mip < fg_describe(m->graph, texture).mips; mip++) {
        fg_pass pass = add_pass(m, "mip", FG_COMPUTE);
        fg_reads_with(pass, &(fg_use){texture, FG_SAMPLED, .mip = mip - 1, .mips = 1,
                                      .layer = layer, .layers = 1});
        fg_writes_with(pass, &(fg_use){texture, FG_STORAGE, FG_DISCARD, .mip = mip, .mips = 1,
                                       .layer = layer, .layers = 1});
    }
}

static int generate(void (*make)(maker *m), maker m, const char *path)
{
    fg_error error = {FG_ERROR_HOST_MEMORY, "memory ran out"};
    fg_device *device = fg_create_null_device(NULL);
    m.graph = device ? fg_create_graph(device, &error) : NULL;
    if (m.graph) {
        fg_import_desc screen = {{FG_RGBA8_UNORM, .width = 1920, .height = 1080}, .shared = true};
        fg_import_desc scene = {{.size = 64 << 20}, .shared = true};
        fg_begin(m.graph, NULL);
        m.screen = fg_import(m.graph, "screen", &screen);
        m.scene = fg_import(m.graph, "scene", &scene);
        make(&m);
        error.code = fg_save_graph_file(m.graph, path, &error);
    }
    if (error.code)
        fprintf(stderr, "generate-frame: %s\n", error.message);
    fg_destroy_graph(m.graph);
    fg_destroy_device(device);
    return error.code != FG_OK;
}

static bool read_number(const char *text, uint64_t most, uint64_t *value)
{
    char *end;
    *value = strtoull(text, &end, 10);
    return end > text && !*end && *value <= most;
}

int main(int argc, char **argv)
{
    const size_t kind_count = sizeof kinds / sizeof *kinds;
    uint64_t passes;
    uint64_t seed;
    if (argc == 5 && read_number(argv[2], FG_MAX_PASSES / 2, &passes) &&
        read_number(argv[3], UINT32_MAX, &seed))
        for (size_t i = 0; i < kind_count; i++)
            if (!strcmp(argv[1], kinds[i].name))
                return generate(kinds[i].make, (maker){.wanted = (uint32_t)passes, .random = seed},
                                argv[4]);
    fprintf(stderr, "Usage: generate-frame KIND PASSES SEED FILE, with at most %d passes\n",
            FG_MAX_PASSES / 2);
    for (size_t i = 0; i < kind_count; i++)
        fprintf(stderr, "  %-10s%s\n", kinds[i].name, kinds[i].about);
    return 2;
}
