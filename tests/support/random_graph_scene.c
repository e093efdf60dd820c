/* Declares a settled random frame through the public API: builder passes, trees and cameras. */
#include "support/random_graph.h"

#include <stdio.h>
#include <string.h>

typedef struct random_actor actor;

typedef struct label {
    char text[16];
} label;

static const char *name_of(label *name, char letter, uint32_t index)
{
    snprintf(name->text, sizeof name->text, "%c%u", letter, index);
    return name->text;
}

/* ---- Resources ---- */

static fg_import_desc describe(const random_graph *graph, uint32_t index)
{
    const random_resource *resource = &graph->resources[index];
    fg_import_desc import = {.native.handle = 1 + index,
                             .first = resource->first,
                             .last = resource->last,
                             .shared = resource->shared};
    fg_resource_desc *desc = &import.resource;
    bool imported =
        resource->origin == RANDOM_IMPORTED || resource->origin == RANDOM_RETAINED_IMPORT;
    if (resource->type == FG_BUFFER) {
        desc->size = (uint64_t)graph->width * graph->height >> 2 * resource->shift;
        return import;
    }
    *desc = (fg_resource_desc){resource->format, .mips = resource->mips,
                               .samples = resource->samples, .type = resource->type};
    *(resource->type == FG_TEXTURE_3D ? &desc->depth : &desc->layers) = resource->layers;
    if (resource->relative && resource->type != FG_TEXTURE_CUBE && !imported) {
        desc->scale = 1.0F / (float)(1 << resource->shift);
    } else {
        desc->width = graph->width >> resource->shift;
        desc->height =
            resource->type == FG_TEXTURE_CUBE ? desc->width : graph->height >> resource->shift;
    }
    return import;
}

static fg_resource create_resource(random_scene *scene, uint32_t index)
{
    fg_import_desc desc = describe(&scene->frame, index);
    const char *name = name_of(&(label){0}, 'r', index);
    switch (scene->frame.resources[index].origin) {
    case RANDOM_TRANSIENT:
        return fg_create_transient(scene->graph, name, &desc.resource);
    case RANDOM_RETAINED:
        return fg_create_retained(scene->graph, name, &desc.resource);
    case RANDOM_IMPORTED:
        return fg_import(scene->graph, name, &desc);
    case RANDOM_RETAINED_IMPORT:
        return fg_import_retained(scene->graph, name, &desc);
    case RANDOM_PERSISTENT:
        return fg_create_persistent(scene->graph, name, &desc.resource);
    case RANDOM_HISTORY:
        return fg_create_history(scene->graph, name, &desc.resource);
    case RANDOM_PREVIOUS:
        return fg_previous(scene->graph, scene->resources[index - 1]);
    default:
        return (fg_resource){0};
    }
}

/* Returns whether every lasting handle stayed. */
static bool update_resources(random_scene *scene, const random_graph *old)
{
    bool stayed = true;
    for (uint32_t i = 1; i < scene->frame.resource_count; i++) {
        const random_resource *resource = &scene->frame.resources[i];
        bool same = !memcmp(resource, &old->resources[i], sizeof *resource) &&
                    old->width == scene->frame.width && old->height == scene->frame.height;
        if (resource->origin == RANDOM_RETAINED_IMPORT && old->resources[i].origin && !same) {
            fg_destroy_resource(scene->graph, scene->resources[i]);
            scene->resources[i].id = 0;
            stayed = false;
        }
        fg_import_desc desc = describe(&scene->frame, i);
        if (!random_is_lasting(resource) || !scene->resources[i].id)
            scene->resources[i] = create_resource(scene, i);
        else if (!same && resource->origin != RANDOM_PREVIOUS)
            fg_resize(scene->graph, scene->resources[i], &desc.resource);
    }
    return stayed;
}

/* ---- One pass ---- */

static void note(actor *self, char letter)
{
    size_t count = strlen(self->calls);
    if (count + 1 < sizeof self->calls)
        self->calls[count] = letter;
}

static void note_recording(const fg_context *context, actor *self, char letter)
{
    note(self, letter);
    if ((letter == '<' || letter == '>') && context->rendering.width)
        note(self, '!'); /* a hook inside a physical pass */
    self->last_call = ++self->scene->recorded;
    self->first_call = self->first_call ? self->first_call : self->last_call;
}

#define CALLBACK(name, letter)                                                                     \
    static void name(fg_context *context, void *user)                                              \
    {                                                                                              \
        note_recording(context, user, letter);                                                     \
    }

CALLBACK(before, 'B')
CALLBACK(on_before, '<')
CALLBACK(execute, 'E')
CALLBACK(after, 'A')
CALLBACK(on_after, '>')

static const random_pass *wish_of(const actor *self)
{
    return &self->scene->frame.passes[self->index];
}

/* Values that differ by pass and resource, and that every format can hold. */
static fg_clear_value clear_of(const actor *self, const random_use *use)
{
    uint32_t number = 1 + (self->index * 3 + use->resource) % 7;
    uint8_t format = self->scene->frame.resources[use->resource].format;
    float value = (float)number / 8;
    if (format >= FG_DEPTH16_UNORM)
        return (fg_clear_value){.depth = {value, number, false}};
    if (!format || format == FG_R32_UINT)
        return (fg_clear_value){.uints = {number}};
    return (fg_clear_value){.color = {value, 1 - value, 0.25F, 1}};
}

static fg_render_desc renders_of(const actor *self)
{
    const random_pass *pass = wish_of(self);
    const random_resource *resources = self->scene->frame.resources;
    fg_render_desc desc = {.no_targets = pass->targets == RANDOM_NO_TARGETS, .tag = self->index};
    if (pass->viewport || desc.no_targets)
        desc.viewport = (fg_rect){0, 0, 1, 1};
    uint32_t colors = 0;
    for (const random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++) {
        if (!random_is_target(use))
            continue;
        fg_target *target = use->usage == FG_DEPTH ? &desc.depth : &desc.colors[colors++];
        *target = (fg_target){self->scene->resources[use->resource],
                              use->load,
                              clear_of(self, use),
                              use->mip,
                              use->layer,
                              use->layers,
                              .resolve_mip = 0};
        if (use->usage == FG_DEPTH)
            desc.stencil_load = use->stencil_load;
        if (use->resolve) {
            target->resolve = self->scene->resources[use->resolve - 1];
            target->resolve_mip =
                (uint32_t)(resources[use->resource].shift - resources[use->resolve - 1].shift);
        }
    }
    return desc;
}

static void choose_targets(fg_context *context, fg_render_desc *desc, void *user)
{
    (void)context;
    *desc = renders_of(user);
}

static void declare_use(const actor *self, fg_pass pass, const random_use *wish, uint32_t aspects)
{
    fg_load load = aspects == FG_STENCIL_ASPECT ? wish->stencil_load : wish->load;
    fg_use use = {self->scene->resources[wish->resource],
                  wish->usage,
                  .mip = wish->mip,
                  wish->mips,
                  wish->layer,
                  wish->layers,
                  aspects,
                  wish->stages};
    if (load == FG_READ_ONLY) {
        fg_reads_with(pass, &use);
        return;
    }
    use.load = load;
    use.clear = clear_of(self, wish);
    fg_writes_with(pass, &use);
}

static void declare_pass(actor *self, fg_pass handle)
{
    const random_pass *pass = wish_of(self);
    bool described = pass->kind == FG_RENDER && pass->targets != RANDOM_BY_USES &&
                     pass->targets != RANDOM_BY_FACTORY;
    fg_render_desc renders = renders_of(self);
    if (described)
        fg_renders(handle, &renders);
    else if (pass->kind == FG_RENDER && pass->targets == RANDOM_BY_FACTORY)
        fg_renders_later(handle, choose_targets, self);
    for (const random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++) {
        if (!use->usage || (described && random_is_target(use)))
            continue;
        declare_use(self, handle, use,
                    use->load == use->stencil_load ? use->aspects : FG_DEPTH_ASPECT);
        if (use->load != use->stencil_load)
            declare_use(self, handle, use, FG_STENCIL_ASPECT);
    }
    for (uint32_t i = 0; i < RANDOM_RESOURCES; i++)
        if (pass->releases >> i & 1)
            fg_releases(handle, self->scene->resources[i]);
}

static void mark_pass(actor *self)
{
    uint8_t flags = wish_of(self)->flags;
    if (flags & FG_PASS_KEEP)
        fg_keep(self->handle);
    if (flags & FG_PASS_ASYNC)
        fg_async(self->handle);
    if (flags & FG_PASS_ON_BEFORE)
        fg_on_before(self->handle, on_before, self);
    if (flags & FG_PASS_ON_AFTER)
        fg_on_after(self->handle, on_after, self);
}

static void add_builder_pass(actor *self)
{
    const char *name = name_of(&(label){0}, 'p', self->index);
    self->handle = fg_add_pass(self->scene->graph, name, wish_of(self)->kind);
    declare_pass(self, self->handle);
    mark_pass(self);
    fg_execute(self->handle, execute, self);
}

/* ---- Frame passes ---- */

static void frame_update(fg_pass handle, void *user)
{
    actor *self = user;
    note(self, 'u');
    if (self->index < RANDOM_PASSES && !self->standing)
        declare_pass(self, handle);
}

static fg_frame_pass_desc describe_frame_pass(actor *self, label *name)
{
    const random_pass *pass = &self->scene->frame.passes[self->index % RANDOM_PASSES];
    return (fg_frame_pass_desc){name_of(name, 'p', self->index),
                                pass->kind,
                                .frame_update = frame_update,
                                .before = before,
                                .execute = execute,
                                .after = after,
                                .user = self,
                                .optimize = !(pass->flags & FG_PASS_PINNED)};
}

static bool uses_only_lasting(const actor *self)
{
    const random_resource *resources = self->scene->frame.resources;
    for (const random_use *use = wish_of(self)->uses; use < wish_of(self)->uses + RANDOM_USES;
         use++)
        if (use->resolve || (use->resource && !random_is_lasting(&resources[use->resource])))
            return false;
    return true;
}

/* A frame pass that did not change is kept, with only its lists emptied. */
static void update_frame_pass(actor *self, bool changed)
{
    for (fg_list list = FG_BEFORE_PASSES; self->lasting.id && list <= FG_AFTER_PASSES; list++)
        while (fg_listed(self->lasting, list, 0).id)
            fg_remove(self->lasting, list, fg_listed(self->lasting, list, 0));
    if (changed) {
        fg_destroy_frame_pass(self->lasting);
        self->lasting.id = 0;
    }
    self->handle = self->lasting;
}

static fg_pass frame_pass_of(actor *self)
{
    if (self->lasting.id)
        return self->lasting;
    fg_frame_pass_desc desc = describe_frame_pass(self, &(label){0});
    self->handle = self->lasting = fg_create_frame_pass(self->scene->graph, &desc);
    if (self->index == RANDOM_PASSES) {
        fg_set_enabled(self->lasting, false);
        return self->lasting;
    }
    self->standing = uses_only_lasting(self);
    if (self->standing)
        declare_pass(self, self->lasting);
    mark_pass(self);
    fg_set_execute_enabled(self->lasting, !(wish_of(self)->flags & FG_PASS_IDLE));
    return self->lasting;
}

static actor *actor_at(random_scene *scene, uint32_t place)
{
    return &scene->actors[scene->order[place]];
}

/* Makes a tree that flattens to the first few of the places from `*place` to `end`. */
static fg_pass grow_tree(random_scene *scene, uint32_t *place, uint32_t end)
{
    uint32_t shape = wish_of(actor_at(scene, *place))->tree;
    uint32_t size = 1 + shape % (end - *place), middle = *place + (shape >> 3) % size;
    end = *place + size;
    fg_pass root = frame_pass_of(actor_at(scene, middle));
    while (*place < middle)
        fg_append(root, FG_BEFORE_PASSES, grow_tree(scene, place, middle));
    if (shape % 5 == 0)
        fg_append(root, FG_AFTER_PASSES, frame_pass_of(&scene->actors[RANDOM_PASSES]));
    for (++*place; *place < end;)
        fg_append(root, FG_AFTER_PASSES, grow_tree(scene, place, end));
    return root;
}

static fg_camera make_camera(random_scene *scene, uint32_t place, uint32_t end)
{
    uint32_t middle = (place + end) / 2;
    actor *own = actor_at(scene, middle);
    const random_pass *pass = wish_of(own);
    bool renders = pass->kind == FG_RENDER && pass->targets == RANDOM_BY_DESCRIPTOR &&
                   !(pass->flags & FG_PASS_IDLE) && !own->lasting.id;
    fg_camera_desc desc = {.priority = (int32_t)place};
    fg_frame_pass_desc scene_desc = describe_frame_pass(own, &(label){0});
    if (renders)
        desc.renders = renders_of(own);
    fg_camera camera = fg_create_camera(scene->graph, &desc, renders ? &scene_desc : NULL);
    while (place < middle)
        fg_camera_append(camera, FG_BEFORE_PASSES, grow_tree(scene, &place, middle));
    if (renders) {
        own->handle = fg_camera_pass(camera);
        own->standing = false;
        mark_pass(own);
    } else {
        fg_camera_append(camera, FG_REPLACING_PASSES, frame_pass_of(own));
    }
    for (place++; place < end;)
        fg_camera_append(camera, FG_AFTER_PASSES, grow_tree(scene, &place, end));
    return camera;
}

/* Adds the frame passes from `place` to `end`: as trees, or once a frame on cameras. */
static void add_frame_passes(random_scene *scene, uint32_t place, uint32_t end)
{
    if (scene->cameras[0].id || wish_of(actor_at(scene, end - 1))->tree % 3) {
        while (place < end)
            fg_add_frame_pass(grow_tree(scene, &place, end));
        return;
    }
    uint32_t middle = (place + end) / 2;
    scene->cameras[0] = make_camera(scene, middle, end); /* priorities put it second */
    if (place < middle)
        scene->cameras[1] = make_camera(scene, place, middle);
    fg_add_cameras(scene->graph);
}

/* ---- The frame ---- */

static void add_passes(random_scene *scene)
{
    for (uint32_t place = 0, end = 0; place < scene->added; place = end) {
        while (end < scene->added && wish_of(actor_at(scene, end))->frame_pass)
            end++;
        if (end > place)
            add_frame_passes(scene, place, end);
        else
            add_builder_pass(actor_at(scene, end++));
    }
    for (uint32_t place = 0; place < scene->added; place++) {
        uint64_t depends = wish_of(actor_at(scene, place))->depends;
        for (uint32_t i = 0; depends >> i; i++)
            if (depends >> i & 1)
                fg_depends_on(fg_pass_at(scene->graph, place).handle, scene->actors[i].handle);
    }
}

void random_declare(random_scene *scene, const random_graph *graph)
{
    random_graph old = scene->frame;
    scene->frame = *graph;
    scene->added = random_settle(&scene->frame, scene->order);
    fg_set_options(scene->graph, &graph->options);
    fg_import_desc backbuffer = describe(graph, 0);
    scene->resources[0] = fg_begin(scene->graph, &backbuffer);
    bool stayed = update_resources(scene, &old);

    for (uint32_t i = 0; i < 2; i++) {
        fg_destroy_camera(scene->cameras[i]);
        scene->cameras[i] = (fg_camera){0};
    }
    for (uint32_t i = 0; i <= RANDOM_PASSES; i++) {
        actor *self = &scene->actors[i];
        self->scene = scene;
        self->index = i;
        self->first_call = 0;
        memset(self->calls, 0, sizeof self->calls);
        if (i < graph->pass_count)
            update_frame_pass(
                self, !stayed || memcmp(wish_of(self), &old.passes[i], sizeof(random_pass)) != 0);
    }
    add_passes(scene);
}
