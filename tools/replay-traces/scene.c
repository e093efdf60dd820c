/* Makes a case's passes and cameras, runs its steps, and notes what the library calls. */
#include "replay.h"

#include <stdlib.h>
#include <string.h>

/* Each target is a colour and a depth import, whose native handles tell which. */
static const char *const target_names[] = {"back", "t0", "t1", "t2"};

enum {
    TARGET_COUNT = sizeof target_names / sizeof *target_names
};

typedef struct target {
    fg_resource color, depth;
} target;

static fg_import_desc describe_import(size_t index, bool depth)
{
    return (fg_import_desc){
        .resource = {depth ? FG_DEPTH32_FLOAT : FG_RGBA8_UNORM, .width = 64, .height = 64},
        .native.handle = 2 * (index + 1) + depth,
        .first = depth ? FG_STATE_DEPTH_WRITE : FG_STATE_COLOR,
    };
}

bool fault(replay *run, json_t *message)
{
    if (!message)
        abort(); /* out of memory, which must not pass for a match */
    if (run->fault)
        json_decref(message);
    else
        run->fault = message;
    return false;
}

actor *find_actor(replay *run, const char *name)
{
    for (size_t i = 0; name && i < run->actor_count; i++)
        if (strcmp(run->actors[i].name, name) == 0)
            return &run->actors[i];
    fault(run, json_sprintf("no pass or camera is called \"%s\"", name ? name : ""));
    return NULL;
}

static fg_pass find_pass(replay *run, const char *name)
{
    const actor *found = find_actor(run, name);
    return found ? found->pass : (fg_pass){0};
}

/* ---- What the library calls ---- */

static void note(replay *run, const char *word, const char *subject)
{
    json_array_append_new(run->events, json_sprintf("%s:%s", word, subject));
}

static void assign(replay *run, const json_t *assignment)
{
    const actor *subject = find_actor(run, text(assignment, "name"));
    if (!subject)
        return;
    fg_camera_desc *camera = fg_camera_settings(subject->camera);
    const char *field = text(assignment, "field");
    if (camera && strcmp(field, "priority") == 0)
        camera->priority = (int32_t)json_integer_value(json_object_get(assignment, "value"));
    else if (camera && strcmp(field, "enabled") == 0)
        camera->disabled = !flag(assignment, "value");
    else if (strcmp(field, "enabled") == 0)
        fg_set_enabled(subject->pass, flag(assignment, "value"));
    else if (strcmp(field, "executeEnabled") == 0)
        fg_set_execute_enabled(subject->pass, flag(assignment, "value"));
    else
        fault(run, json_sprintf("%s has no field \"%s\"", subject->name, field));
}

static void edit(replay *run, fg_pass self, const json_t *change)
{
    const char *op = text(change, "op");
    fg_list list = strcmp(text(change, "list"), "before") == 0 ? FG_BEFORE_PASSES : FG_AFTER_PASSES;
    if (strcmp(op, "set") == 0)
        assign(run, change);
    else if (strcmp(op, "append") == 0)
        fg_append(self, list, find_pass(run, text(change, "name")));
    else if (strcmp(op, "remove") == 0)
        fg_remove(self, list, find_pass(run, text(change, "name")));
    else
        fault(run, json_sprintf("an edit has the unknown op \"%s\"", op));
}

static void update(fg_pass self, void *user)
{
    replay *run = ((actor *)user)->owner;
    const char *name = fg_describe_frame_pass(self)->name;
    note(run, "update", name);
    for (size_t i = 0; i < json_array_size(run->edits); i++)
        if (strcmp(text(json_array_get(run->edits, i), "by"), name) == 0)
            edit(run, self, json_array_get(run->edits, i));
}

#define NOTING_CALLBACK(function, word)                                                            \
    static void function(fg_context *context, void *user)                                          \
    {                                                                                              \
        note(((actor *)user)->owner, word, fg_pass_name(context));                                 \
    }

NOTING_CALLBACK(before, "before")
NOTING_CALLBACK(on_before, "onBefore")
NOTING_CALLBACK(execute, "execute")
NOTING_CALLBACK(after, "after")
NOTING_CALLBACK(on_after, "onAfter")

/* The target that has exactly these attachments. */
static const char *name_target(const fg_context *context)
{
    const fg_rendering *open = &context->rendering;
    uint64_t handles[2] = {0};
    for (uint32_t i = 0; open->attachment_count == 2 && i < 2; i++)
        handles[i] = context->handles[open->uses[open->attachments[i].use].resource];
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (handles[0] == describe_import(i, false).native.handle &&
            handles[1] == describe_import(i, true).native.handle)
            return target_names[i];
    return "an unknown target";
}

static void watch(const fg_context *context, fg_null_command command, void *user)
{
    replay *run = user;
    if (command == FG_NULL_END_RENDERING)
        note(run, "end", "");
    if (command == FG_NULL_CLEAR_RECT || command == FG_NULL_TRANSFER)
        fault(run, json_string("a target was written outside the clears of a physical pass"));
    if (command != FG_NULL_BEGIN_RENDERING)
        return;
    const char *name = name_target(context);
    note(run, "begin", name);
    for (uint32_t i = 0; i < context->rendering.attachment_count; i++) {
        fg_attachment attachment = context->rendering.attachments[i];
        if (attachment.load == FG_LOAD_OP_CLEAR)
            note(run, attachment.slot == FG_DEPTH_SLOT ? "clearDepth" : "clearColor", name);
        else if (attachment.load != FG_LOAD_OP_LOAD)
            fault(run, json_sprintf("the contents of %s were dropped", name));
    }
}

/* ---- The starting state ---- */

static fg_render_desc describe_renders(const actor *self, const target *targets)
{
    const char *name = text(self->definition, "target");
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        if (strcmp(name, target_names[i]) != 0)
            continue;
        fg_load color = flag(self->definition, "clearColor") ? FG_CLEAR : FG_KEEP;
        fg_load depth = flag(self->definition, "clearDepth") ? FG_CLEAR : FG_KEEP;
        return (fg_render_desc){.colors = {{targets[i].color, .load = color}},
                                .depth = {targets[i].depth, .load = depth}};
    }
    fault(self->owner, json_sprintf("%s has the unknown target \"%s\"", self->name, name));
    return (fg_render_desc){0};
}

static fg_frame_pass_desc describe_pass(actor *self, const char *name)
{
    return (fg_frame_pass_desc){.name = name,
                                .frame_update = update,
                                .before = before,
                                .execute = execute,
                                .after = after,
                                .user = self};
}

static void make_pass(actor *self, const target *targets)
{
    const char *kind = text(self->definition, "kind");
    fg_frame_pass_desc desc = describe_pass(self, self->name);
    if (strcmp(kind, "render") == 0 || strcmp(kind, "forward") == 0)
        desc.kind = FG_RENDER;
    else if (strcmp(kind, "compute") == 0)
        desc.kind = FG_COMPUTE;
    else if (strcmp(kind, "frame") != 0)
        fault(self->owner, json_sprintf("%s has the unknown kind \"%s\"", self->name, kind));
    self->pass = fg_create_frame_pass(self->owner->graph, &desc);
    if (desc.kind == FG_RENDER) {
        fg_render_desc renders = describe_renders(self, targets);
        fg_renders(self->pass, &renders);
    }
    fg_set_enabled(self->pass, flag(self->definition, "enabled"));
    fg_set_execute_enabled(self->pass, flag(self->definition, "executeEnabled"));
    fg_on_before(self->pass, flag(self->definition, "onBefore") ? on_before : NULL, self);
    fg_on_after(self->pass, flag(self->definition, "onAfter") ? on_after : NULL, self);
}

static void make_camera(actor *self, const target *targets)
{
    json_t *name = json_sprintf("%s.scene", self->name);
    fg_frame_pass_desc scene = describe_pass(self, json_string_value(name));
    fg_camera_desc desc = {
        .priority = (int32_t)json_integer_value(json_object_get(self->definition, "priority")),
        .disabled = !flag(self->definition, "enabled"),
        .renders = describe_renders(self, targets),
    };
    self->camera = fg_create_camera(self->owner->graph, &desc, &scene);
    json_decref(name);
}

static void fill_list(const actor *self, const char *key, fg_list list)
{
    const json_t *names = json_object_get(self->definition, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        fg_pass listed = find_pass(self->owner, json_string_value(json_array_get(names, i)));
        if (self->camera.id)
            fg_camera_append(self->camera, list, listed);
        else
            fg_append(self->pass, list, listed);
    }
}

static void make_actors(replay *run, const json_t *passes, const json_t *cameras)
{
    target targets[TARGET_COUNT];
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        fg_import_desc color = describe_import(i, false), depth = describe_import(i, true);
        targets[i].color =
            i ? fg_import_retained(run->graph, target_names[i], &color) : fg_backbuffer(run->graph);
        targets[i].depth = fg_import_retained(run->graph, target_names[i], &depth);
    }
    size_t pass_count = json_array_size(passes);
    for (size_t i = 0; i < run->actor_count; i++) {
        json_t *definition =
            i < pass_count ? json_array_get(passes, i) : json_array_get(cameras, i - pass_count);
        run->actors[i] = (actor){run, text(definition, "name"), .definition = definition};
        (i < pass_count ? make_pass : make_camera)(&run->actors[i], targets);
    }
    for (size_t i = 0; i < run->actor_count; i++) {
        fill_list(&run->actors[i], "before", FG_BEFORE_PASSES);
        fill_list(&run->actors[i], "frame", FG_REPLACING_PASSES);
        fill_list(&run->actors[i], "after", FG_AFTER_PASSES);
    }
}

/* ---- Steps ---- */

static fg_result run_frame(replay *run, const json_t *step, const json_t *roots,
                           const fg_import_desc *backbuffer)
{
    const json_t *assignments = json_object_get(step, "set");
    for (size_t i = 0; i < json_array_size(assignments); i++)
        assign(run, json_array_get(assignments, i));
    run->edits = json_object_get(step, "edits");
    fg_begin(run->graph, backbuffer);
    for (size_t i = 0; i < json_array_size(roots); i++)
        fg_add_frame_pass(find_pass(run, json_string_value(json_array_get(roots, i))));
    fg_add_cameras(run->graph);
    return fg_submit(run->graph);
}

static bool run_step(replay *run, json_t *step, const json_t *roots)
{
    fg_import_desc backbuffer = describe_import(0, false);
    fg_result result = FG_OK;
    json_array_clear(run->events);
    if (strcmp(text(step, "do"), "frame") == 0)
        result = run_frame(run, step, roots, &backbuffer);
    else if (strcmp(text(step, "do"), "render") == 0)
        result = fg_render_alone(find_pass(run, text(step, "pass")), &backbuffer);
    else
        fault(run, json_string("\"do\" must be \"frame\" or \"render\""));
    if (result != FG_OK)
        fault(run, json_sprintf("%s", fg_last_error(run->graph)->message));
    return !run->fault && compare_events(run, step);
}

static void run_steps(replay *run, const json_t *steps, const json_t *roots)
{
    for (size_t i = 0; !run->fault && i < json_array_size(steps); i++) {
        if (run_step(run, json_array_get(steps, i), roots))
            continue;
        json_t *cause = run->fault;
        run->fault = NULL;
        fault(run, json_sprintf("step %zu: %s", i, json_string_value(cause)));
        json_decref(cause);
    }
}

json_t *replay_case(json_t *traced_case, totals *sums)
{
    replay run = {.sums = sums};
    int format = 0;
    json_t *passes, *roots, *cameras, *steps;
    json_error_t error;
    if (json_unpack_ex(traced_case, &error, 0, "{s:i, s:o, s:o, s:o, s:o}", "format", &format,
                       "passes", &passes, "roots", &roots, "cameras", &cameras, "steps", &steps))
        return json_sprintf("this is no case: %s", error.text);
    if (format != 1 || !json_array_size(steps))
        return json_string("a case must be of format 1, and have steps");

    fg_device *device = fg_create_null_device(&(fg_null_desc){.watch = watch, .user = &run});
    run.graph = device ? fg_create_graph(device, NULL) : NULL;
    run.has_cameras = json_array_size(cameras) > 0;
    run.actor_count = json_array_size(passes) + json_array_size(cameras);
    run.actors = calloc(run.actor_count + 1, sizeof *run.actors);
    run.events = json_array();
    if (run.graph && run.actors && run.events) {
        make_actors(&run, passes, cameras);
        run_steps(&run, steps, roots);
    } else {
        fault(&run, json_string("no graph could be made"));
    }
    fg_destroy_graph(run.graph);
    fg_destroy_device(device);
    json_decref(run.events);
    free(run.actors);
    return run.fault;
}
