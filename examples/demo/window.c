/* Shows the scene live, on Vulkan's swapchain or OpenGL's default framebuffer. */
#include "complain.h"
#include "demo.h"
#include "screen.h"
#include "view.h"

#include <stdio.h>

struct window {
    struct screen screen;
    struct view views[2]; /* keys switch the first one's effects, and the second shows them all */
    struct orbit orbit;
    bool split, paused;
    double cursor[2], time;
};

static const char *const effect_names[EFFECT_COUNT] = {
    [OCCLUSION] = "ambient occlusion",   [REFLECTIONS] = "reflections",     [HAZE] = "haze",
    [DEPTH_OF_FIELD] = "depth of field", [ANTI_ALIASING] = "anti-aliasing", [BLOOM] = "bloom",
    [AUTO_EXPOSURE] = "auto-exposure",   [TONE_MAPPING] = "tone mapping",
};

static void print_keys(void)
{
    puts("Drag orbits, scroll zooms, Space pauses, R resets, S splits the screen, Esc closes");
    for (int i = 0; i < EFFECT_COUNT; i++)
        printf("%d %s%s", i + 1, effect_names[i], i + 1 < EFFECT_COUNT ? ", " : "\n");
}

static void split_screen(struct window *window, bool split)
{
    window->split = split;
    place_view(&window->views[0], 0, split ? 0.5f : 1);
    place_view(&window->views[1], 0.5f, 0.5f);
    fg_camera_settings(window->views[1].camera)->disabled = !split;
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers)
{
    (void)scancode, (void)modifiers;
    struct window *window = glfwGetWindowUserPointer(handle);
    if (action != GLFW_PRESS)
        return;
    int effect = key - GLFW_KEY_1;
    if (effect >= 0 && effect < EFFECT_COUNT) {
        fg_pass pass = window->views[0].effects[effect];
        fg_set_enabled(pass, !fg_is_enabled(pass));
        printf("%s %s\n", effect_names[effect], fg_is_enabled(pass) ? "on" : "off");
    } else if (key == GLFW_KEY_S) {
        split_screen(window, !window->split);
        printf("split screen %s\n", window->split ? "on" : "off");
    } else if (key == GLFW_KEY_R) {
        window->orbit = window->views[0].meshes.assets->scene->view;
    } else if (key == GLFW_KEY_SPACE) {
        window->paused = !window->paused;
    } else if (key == GLFW_KEY_ESCAPE) {
        glfwSetWindowShouldClose(handle, GLFW_TRUE);
    }
}

static void on_cursor(GLFWwindow *handle, double x, double y)
{
    struct window *window = glfwGetWindowUserPointer(handle);
    if (glfwGetMouseButton(handle, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS) {
        struct orbit *orbit = &window->orbit;
        orbit->yaw -= 0.005f * (float)(x - window->cursor[0]);
        orbit->pitch = glm_clamp(orbit->pitch + 0.005f * (float)(y - window->cursor[1]), 0, 1.4f);
    }
    window->cursor[0] = x;
    window->cursor[1] = y;
}

static void on_scroll(GLFWwindow *handle, double x, double y)
{
    (void)x;
    struct window *window = glfwGetWindowUserPointer(handle);
    window->orbit.distance = glm_clamp(window->orbit.distance * powf(0.9f, (float)y), 1.5f, 7.4f);
}

static void declare_frame(struct window *window, fg_graph *graph, const fg_import_desc *backbuffer)
{
    double now = glfwGetTime();
    float elapsed = fminf((float)(now - window->time), 0.25f);
    window->time = now;
    if (!window->paused)
        window->orbit.yaw += 0.12f * elapsed;
    fg_begin(graph, backbuffer);
    for (int i = 0; i < 2; i++) {
        look_from_orbit(&window->views[i], window->orbit);
        fg_exposure_settings(window->views[i].effects[AUTO_EXPOSURE])->elapsed = elapsed;
    }
    fg_add_cameras(graph);
}

static bool show_frames(struct window *window, fg_graph *graph, uint32_t limit)
{
    fg_stats start = fg_get_stats(graph);
    fg_set_options(graph, &(fg_options){.timing = true});
    for (bool last = false; !last;) {
        glfwPollEvents();
        const fg_import_desc *backbuffer = NULL;
        if (!acquire_screen(&window->screen, &backbuffer))
            return false;
        last = glfwWindowShouldClose(window->screen.window);
        if (!backbuffer) {
            glfwWaitEventsTimeout(0.1);
            continue;
        }
        declare_frame(window, graph, backbuffer);
        if (!present_screen(&window->screen))
            return false;
        last = last || fg_get_stats(graph).frames - start.frames == limit;
        if (last)
            print_summary(graph, start);
    }
    return true;
}

static bool show(struct window *window, const struct assets *assets, uint32_t limit)
{
    GLFWwindow *handle = window->screen.window;
    for (int i = 0; i < 2; i++)
        create_view(&window->views[i], assets,
                    &(struct view_desc){.target = fg_backbuffer(assets->graph)});
    split_screen(window, false);
    glfwSetWindowUserPointer(handle, window);
    glfwSetKeyCallback(handle, on_key);
    glfwSetCursorPosCallback(handle, on_cursor);
    glfwSetScrollCallback(handle, on_scroll);
    print_keys();
    bool ok = show_frames(window, assets->graph, limit);
    for (int i = 0; i < 2; i++)
        destroy_view(&window->views[i]);
    return ok;
}

bool show_window(const struct options *options, const struct scene *scene)
{
    struct window window = {.orbit = scene->view};
    struct assets assets = {0};
    bool ok = open_screen(&window.screen, options) &&
              open_assets(&assets, window.screen.device, scene) && capture_environment(&assets) &&
              attach_screen(&window.screen, assets.graph) &&
              show(&window, &assets, options->frames);
    detach_screen(&window.screen);
    close_assets(&assets);
    close_screen(&window.screen);
    return ok;
}
