/* Frames of extreme shapes, each of which would show one way of being quadratic. */
#include "generate.h"

#include <stdio.h>

enum {
    GATHERED = 16, /* inputs of one pass */
    DEEPEST = 1000 /* levels of a tree */
};

static fg_resource random_texture(maker *m)
{
    static const fg_format formats[] = {FG_R32_FLOAT, FG_RGBA8_UNORM, FG_RGBA16_FLOAT};
    fg_format format = formats[between(m, 0, 2)];
    uint32_t width = 16 * between(m, 4, 48);
    return add_texture(m, "image", format, width, 16 * between(m, 4, 48));
}

/* Adds a render or compute pass that makes a new texture, which it returns. */
static fg_resource produce(maker *m, fg_pass *pass)
{
    bool draws = chance(m, 50);
    fg_resource output = random_texture(m);
    *pass = add_pass(m, draws ? "draw" : "dispatch", draws ? FG_RENDER : FG_COMPUTE);
    overwrite(*pass, output, draws ? FG_COLOR : FG_STORAGE, FG_DISCARD, FG_NONE);
    return output;
}

/* `input` may be none. */
static fg_resource filter(maker *m, fg_resource input)
{
    fg_pass pass;
    fg_resource output = produce(m, &pass);
    if (input.id)
        fg_reads(pass, input, FG_SAMPLED);
    return output;
}

void make_chain(maker *m)
{
    fg_resource latest = filter(m, (fg_resource){0});
    while (wants_more(m))
        latest = filter(m, latest);
    present(m, latest);
}

static fg_resource gather(maker *m, fg_resource source, uint32_t leaves)
{
    if (leaves <= 1)
        return filter(m, source);
    fg_resource inputs[GATHERED];
    uint32_t count = (leaves + GATHERED - 1) / GATHERED;
    count = leaves <= GATHERED ? leaves : (count < GATHERED ? count : GATHERED);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = gather(m, source, leaves / count + (i < leaves % count));
    fg_pass pass;
    fg_resource output = produce(m, &pass);
    for (uint32_t i = 0; i < count; i++)
        fg_reads(pass, inputs[i], FG_SAMPLED);
    return output;
}

void make_fan(maker *m)
{
    fg_resource source = filter(m, (fg_resource){0});
    present(m, gather(m, source, m->wanted - m->wanted / GATHERED));
}

void make_hub(maker *m)
{
    fg_resource hub = add_resource(m, "hub", (fg_resource_desc){.size = 1 << 20});
    overwrite(add_pass(m, "reset", FG_COMPUTE), hub, FG_STORAGE, FG_DISCARD, FG_NONE);
    while (wants_more(m)) {
        fg_pass pass = add_pass(m, "user", FG_COMPUTE);
        if (between(m, 0, 999)) {
            fg_reads(pass, hub, chance(m, 50) ? FG_STORAGE : FG_UNIFORM);
            fg_keep(pass);
        } else {
            fg_writes(pass, hub, FG_STORAGE);
        }
    }
}

void make_alive(maker *m)
{
    uint32_t first = fg_get_declaration(m->graph).resource_count;
    uint32_t count = m->wanted / 2;
    for (uint32_t i = 0; i < count; i++)
        filter(m, (fg_resource){0});
    /* No reader can start before every writer has run, so no order shortens a life. */
    fg_pass all = add_pass(m, "survey", FG_COMPUTE);
    for (uint32_t i = 0; i < count; i++)
        fg_reads(all, fg_resource_at(m->graph, first + i).handle, FG_SAMPLED);
    fg_writes(all, m->screen, FG_STORAGE);
    for (uint32_t i = 0; i < count; i++)
        present(m, fg_resource_at(m->graph, first + i).handle);
}

void make_arrays(maker *m)
{
    enum {
        MIPS = 8
    };
    do {
        uint32_t layers = (m->wanted - fg_get_declaration(m->graph).pass_count) / MIPS + 2;
        layers = layers < FG_MAX_LAYERS ? layers : FG_MAX_LAYERS;
        fg_resource array = add_resource(
            m, "array",
            (fg_resource_desc){FG_RGBA8_UNORM, 128, 128, .layers = layers, .mips = MIPS});
        for (uint32_t layer = 0; layer < layers; layer++) {
            overwrite(add_pass(m, "layer", FG_RENDER), array, FG_COLOR, FG_CLEAR, layer);
            reduce_mips(m, array, layer);
        }
        present(m, array);
    } while (wants_more(m));
}

void make_tree(maker *m)
{
    fg_resource latest = filter(m, (fg_resource){0});
    fg_pass open[DEEPEST] = {fg_create_frame_pass(m->graph, &(fg_frame_pass_desc){.name = "root"})};
    uint32_t depth = 1;
    for (uint32_t i = 2; i < m->wanted; i++) {
        char name[32];
        snprintf(name, sizeof name, "node%u", i);
        fg_pass pass =
            fg_create_frame_pass(m->graph, &(fg_frame_pass_desc){name, FG_RENDER, .user = NULL});
        fg_reads(pass, latest, FG_SAMPLED);
        latest = random_texture(m);
        overwrite(pass, latest, FG_COLOR, FG_DISCARD, FG_NONE);
        if (depth == DEEPEST || !between(m, 0, 499))
            depth = between(m, 1, depth - (depth == DEEPEST));
        fg_append(open[depth - 1], FG_AFTER_PASSES, pass);
        open[depth++] = pass;
    }
    fg_add_frame_pass(open[0]);
    present(m, latest);
}
