/* Frames made from a seed, for benchmarks that the compiler was not tuned to. */
#ifndef GENERATE_H
#define GENERATE_H

#include <framegraph/inspect.h>

typedef struct maker {
    fg_graph *graph;
    fg_resource screen,
        scene;       /* imports: a texture to end in, and a buffer that any pass may read */
    uint32_t wanted; /* passes; a generator stops at the first good place past this */
    uint64_t random;
    char prefix[32]; /* of names */
} maker;

/* From `least` to `most`, both included. */
uint32_t between(maker *m, uint32_t least, uint32_t most);
bool chance(maker *m, uint32_t percent);
bool wants_more(const maker *m);

/* Names may repeat, as saving the frame numbers them. */
fg_pass add_pass(maker *m, const char *name, fg_pass_kind kind);
fg_resource add_resource(maker *m, const char *name, fg_resource_desc desc);
fg_resource add_texture(maker *m, const char *name, fg_format format, uint32_t width,
                        uint32_t height);

/* A write of all of a resource, or with a layer below FG_NONE, of that layer. */
void overwrite(fg_pass pass, fg_resource resource, fg_usage usage, fg_load load, uint32_t layer);

/* A pass that draws a texture onto the screen. */
void present(maker *m, fg_resource texture);

/* Compute passes that make each mip of a layer from the one before. */
void reduce_mips(maker *m, fg_resource texture, uint32_t layer);

void make_renderer(maker *m);
void make_chain(maker *m);
void make_fan(maker *m);
void make_hub(maker *m);
void make_alive(maker *m);
void make_arrays(maker *m);
void make_tree(maker *m);

#endif
