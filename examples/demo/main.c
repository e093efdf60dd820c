/* A deferred renderer on the frame graph. view.c has its passes. */
#include "complain.h"
#include "demo.h"

#include <popt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_FRAMES = 16,
    WRONG_USAGE = 2
};

/* The command line as popt leaves it. Its strings are ours to free. */
struct arguments {
    char *output, *device, *size;
    int window, validate, frames;
};

static void count_message(const char *message, void *user)
{
    atomic_fetch_add((atomic_uint *)user, 1);
    complain("validation: %s", message);
}

static bool parse_size(const char *text, struct options *options)
{
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > FG_MAX_EXTENT || height > FG_MAX_EXTENT)
        return complain("--size %s: give a size like 1280x720, from 1 to %d a side", text,
                        FG_MAX_EXTENT);
    options->width = (uint32_t)width;
    options->height = (uint32_t)height;
    return true;
}

static bool parse(poptContext popt, const struct arguments *given, struct options *options)
{
    bool counted = false;
    int status = 0;
    while ((status = poptGetNextOpt(popt)) > 0)
        counted = true;
    if (status < -1)
        return complain("%s: %s; see --help", poptBadOption(popt, 0), poptStrerror(status));
    options->model = poptGetArg(popt);
    if (poptPeekArg(popt))
        return complain("%s: give at most one model", poptPeekArg(popt));

    options->window = given->window;
    options->validation = given->validate ? count_message : NULL;
    options->output = given->output ? given->output : "demo.png";
    const char *ending = strrchr(options->output, '.');
    if (!ending || strcmp(ending, ".png") != 0)
        return complain("--output %s: the name must end in .png", options->output);
    if (given->window && given->output)
        return complain("--window writes no file: leave out --output, or --window");
    options->opengl = given->device && strcmp(given->device, "opengl") == 0;
    if (given->device && !options->opengl && strcmp(given->device, "vulkan") != 0)
        return complain("--device %s: choose vulkan or opengl", given->device);
    if (counted && given->frames < 1)
        return complain("--frames %d: give 1 or more", given->frames);
    options->frames = counted || given->window ? (uint32_t)given->frames : DEFAULT_FRAMES;
    return parse_size(given->size ? given->size : "1280x720", options);
}

static bool run(struct options *options)
{
    atomic_uint messages = 0;
    options->validation_user = &messages;
    struct scene scene = {0};
    add_stage(&scene);
    bool ok = true;
    if (options->model)
        ok = add_model(&scene, options->model);
    else
        add_sculpture(&scene);
    ok = ok && (options->window ? show_window : render_picture)(options, &scene);
    free_scene(&scene);
    options->validation_user = NULL;
    return ok && (messages == 0 || complain("%u validation messages", atomic_load(&messages)));
}

int main(int argc, const char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct arguments given = {0};
    const struct poptOption table[] = {
        {"output", 'o', POPT_ARG_STRING, (void *)&given.output, 0,
         "the picture (demo.png); its report goes beside it", "FILE.png"},
        {"window", 'w', POPT_ARG_NONE, &given.window, 0, "show the scene live", NULL},
        {"device", 'd', POPT_ARG_STRING, (void *)&given.device, 0, "the graphics API (vulkan)",
         "vulkan|opengl"},
        {"size", 's', POPT_ARG_STRING, (void *)&given.size, 0, "in pixels (1280x720)", "WxH"},
        {"validate", 0, POPT_ARG_NONE, &given.validate, 0,
         "fail on any message of the API's validation", NULL},
        {"frames", 'n', POPT_ARG_INT, &given.frames, 1,
         "frames to average (16), or to show before closing", "N"},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext popt = poptGetContext(NULL, argc, argv, table, 0);
    poptSetOtherOptionHelp(popt, "[MODEL] [OPTION...]");
    struct options options = {0};
    int status = WRONG_USAGE;
    if (parse(popt, &given, &options))
        status = run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    free(given.output);
    free(given.device);
    free(given.size);
    poptFreeContext(popt);
    return status;
}
