/* Renders with no window, and saves the picture and its report. */
#include "complain.h"
#include "demo.h"
#include "view.h"

#include <framegraph/inspect.h>
#include <framegraph/opengl_egl.h>
#include <framegraph/vulkan.h>

#include <errno.h>
#include <libgen.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct picture {
    const struct options *options;
    fg_resource texture;
    bool saved;
};

static void save(const fg_readback *readback, void *user)
{
    struct picture *picture = user;
    if (readback->result != FG_OK)
        return;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = readback->width,
                     .height = readback->height,
                     .format = PNG_FORMAT_RGBA};
    const char *path = picture->options->output;
    picture->saved = png_image_write_to_file(&png, path, 0, readback->data, 0, NULL) ||
                     complain("cannot write %s: %s", path, png.message);
}

static void read_picture(fg_context *context, void *user)
{
    struct picture *picture = user;
    fg_read_back(context, &(fg_region){.resource = picture->texture}, save, picture);
}

static bool write_picture(fg_graph *graph, struct picture *picture)
{
    fg_begin(graph, NULL);
    fg_pass pass = fg_execute(fg_add_pass(graph, "save", FG_TRANSFER), read_picture, picture);
    fg_reads(pass, picture->texture, FG_COPY);
    if (!succeeded(graph, fg_submit(graph)) || !succeeded(graph, fg_finish(graph)) ||
        !picture->saved)
        return false;
    printf("Picture:   %s\n", picture->options->output);
    return true;
}

static bool render_frame(struct view *view)
{
    fg_graph *graph = view->camera.graph;
    fg_begin(graph, NULL);
    look_from_orbit(view, view->meshes.assets->scene->view);
    fg_add_cameras(graph);
    return succeeded(graph, fg_submit(graph));
}

static bool render_frames(struct view *view, uint32_t frames)
{
    fg_graph *graph = view->camera.graph;
    fg_stats start = fg_get_stats(graph);
    fg_set_options(graph, &(fg_options){.timing = true});
    for (uint32_t frame = 1; frame <= frames; frame++) {
        /* Nothing moves, so every frame can count the same. */
        fg_taa_settings(view->effects[ANTI_ALIASING])->blend = 1 / (float)frame;
        if (!render_frame(view))
            return false;
    }
    if (!succeeded(graph, fg_finish(graph)))
        return false;
    print_summary(graph, start);
    return true;
}

/* This takes one more frame, since reading thumbnails back would change the others' times. */
static bool write_report(struct view *view, const struct options *options)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%.*s.html", (int)(strlen(options->output) - strlen(".png")),
             options->output);
    fg_capture_desc capture = {.report = path,
                               .title = options->model ? options->model : "Rotunda",
                               .timings = true,
                               .thumbnails = true};
    fg_error error;
    fg_inspector *inspector = fg_attach_inspector(view->camera.graph, NULL, &error);
    if (!inspector || fg_capture(inspector, &capture, &error) != FG_OK)
        return complain("%s", error.message);
    if (!render_frame(view))
        return false;
    if (fg_finish_capture(inspector, &error) != FG_OK)
        return complain("%s", error.message);
    printf("Report:    %s\n", path);
    return true;
}

static bool render(const struct assets *assets, const struct options *options)
{
    struct picture picture = {.options = options};
    picture.texture = fg_create_persistent(
        assets->graph, "picture",
        &(fg_resource_desc){FG_RGBA8_SRGB, options->width, .height = options->height});
    struct view view;
    create_view(&view, assets, &(struct view_desc){.target = picture.texture});
    bool ok = render_frames(&view, options->frames) && write_picture(assets->graph, &picture) &&
              write_report(&view, options);
    destroy_view(&view);
    return ok;
}

static fg_device *open_device(const struct options *options, fg_error *error)
{
    if (options->opengl)
        return fg_gl_open(
            &(fg_gl_open_desc){.validation = options->validation, .user = options->validation_user},
            error);
    return fg_vk_open(
        &(fg_vk_open_desc){.validation = options->validation, .user = options->validation_user},
        error);
}

/* Asked first, so that nobody waits for a picture that has nowhere to go. */
static bool can_write(const char *path)
{
    char folder[FILENAME_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return access(access(path, F_OK) == 0 ? path : dirname(folder), W_OK) == 0 ||
           complain("cannot write %s: %s", path, strerror(errno));
}

bool render_picture(const struct options *options, const struct scene *scene)
{
    if (!can_write(options->output))
        return false;
    fg_error error;
    fg_device *device = open_device(options, &error);
    if (!device)
        return complain("%s", error.message);
    struct assets assets;
    bool ok = open_assets(&assets, device, scene) && capture_environment(&assets) &&
              render(&assets, options);
    close_assets(&assets);
    fg_destroy_device(device);
    return ok;
}
