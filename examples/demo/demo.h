/* The two ways to run: for a picture, or in a window. */
#ifndef DEMO_DEMO_H
#define DEMO_DEMO_H

#include "assets.h"

struct options {
    const char *model; /* or NULL */
    const char *output;
    bool window, opengl;
    uint32_t width, height;
    uint32_t frames; /* 0 in a window: until it is closed */
    /* Hears the validation layer or OpenGL's debug output; NULL leaves them off. */
    void (*validation)(const char *message, void *user);
    void *validation_user;
};

/* Each opens a device, and complains if it fails. */
bool render_picture(const struct options *options, const struct scene *scene);
bool show_window(const struct options *options, const struct scene *scene);

/* Prints what the built frame took. `start` holds the counts from before the first frame. */
void print_summary(fg_graph *graph, fg_stats start);

#endif
