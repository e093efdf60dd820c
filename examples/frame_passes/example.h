/* What the short examples share: example.c opens a device and a graph, and calls `example`. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <framegraph/passes.h>

void example(fg_graph *graph);

/* Prints the claim, and fails the program unless it is true. */
void expect(bool truth, const char *claim);

/* Submits the declared frame, and fails the program unless that works. */
void submit(fg_graph *graph);

/* A persistent FG_RGBA8_UNORM texture. */
fg_resource create_canvas(fg_graph *graph, uint32_t width, uint32_t height);

/* A pass that clears the canvas to a colour, given as 0xRRGGBB. */
fg_pass create_fill(fg_graph *graph, const char *name, fg_resource canvas, uint32_t color);

/* Runs a frame that reads one texel of a canvas, and waits for it: 0xRRGGBB. */
uint32_t read_texel(fg_graph *graph, fg_resource canvas, uint32_t x, uint32_t y);

#endif
