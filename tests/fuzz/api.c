/* Any bytes as calls of the API, from the application and from its callbacks. Handles are never
   forgotten, so many are stale. Nothing may crash or leak, and each plan must be right. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HANDLES = 8,
    MAX_DEPTH = 3
};

typedef struct program {
    const uint8_t *next, *end;
    fg_graph *graph;
    fg_resource resources[HANDLES];
    fg_pass passes[HANDLES];
    fg_camera cameras[2];
    uint32_t resource_count, pass_count;
    uint32_t depth;     /* of callbacks */
    uint32_t readbacks; /* that are owed */
} program;

static void make_call(program *p, fg_context *context);

/* ---- Arguments: mostly sensible, and sometimes wild ---- */

static uint32_t byte(program *p)
{
    return p->next < p->end ? *p->next++ : 0;
}

static uint32_t number(program *p, uint32_t usual)
{
    static const uint32_t wild[] = {6, 64, 255, 256, 2048, 32768, 65537, UINT32_MAX};
    uint32_t value = byte(p);
    return value < 248 ? value % usual : wild[value - 248];
}

/* Mostly the default. */
static uint32_t option(program *p, uint32_t usual)
{
    return byte(p) < 208 ? 0 : number(p, usual);
}

static uint64_t bytes(program *p)
{
    uint32_t value = byte(p);
    return value < 224 ? (uint64_t)value * 4 : UINT64_MAX >> (255 - value) * 2;
}

static float fraction(program *p)
{
    static const float values[] = {0, 0.5F, 1, 2, -1, 1e30F, 1e-30F, NAN, INFINITY};
    return values[option(p, 9) % 9];
}

static const char *name(program *p)
{
    static const char *const names[] = {"a", "b", "", NULL, "%s%n", "\xff\xfe"};
    return names[option(p, 6) % 6];
}

static fg_resource resource(program *p)
{
    uint32_t value = byte(p);
    if (value > 250)
        return (fg_resource){p->resources[0].id ^ UINT64_C(1) << byte(p) % 64};
    return p->resources[(p->resource_count - value % 3 * (value / 3 % 4)) % HANDLES];
}

static fg_resource optional_resource(program *p)
{
    return byte(p) < 200 ? (fg_resource){0} : resource(p);
}

static fg_pass pass(program *p)
{
    uint32_t value = byte(p);
    fg_pass handle = p->passes[(p->pass_count - (value < 150 ? 0 : value)) % HANDLES];
    handle.id ^= value == 255 ? UINT64_C(1) << byte(p) % 64 : 0;
    return handle;
}

static fg_camera *camera(program *p)
{
    return &p->cameras[byte(p) % 2];
}

static fg_resource_desc resource_desc(program *p)
{
    static const fg_format formats[] = {FG_RGBA8_UNORM, FG_NO_FORMAT, FG_DEPTH24_PLUS_STENCIL8,
                                        FG_DEPTH32_FLOAT};
    uint32_t choice = byte(p);
    fg_resource_desc desc = {.format =
                                 choice < 224 ? formats[choice % 4] : number(p, FG_FORMAT_COUNT)};
    desc.size = desc.format ? option(p, 2) : bytes(p);
    if (choice % 8 < 4)
        return desc;
    desc.width = option(p, 65);
    desc.height = byte(p) < 224 ? desc.width : number(p, 65);
    desc.depth = option(p, 5);
    desc.layers = option(p, 7);
    desc.mips = option(p, 4);
    desc.samples = option(p, 2) * 4;
    desc.type = option(p, 6);
    desc.relative_to = optional_resource(p);
    desc.scale = fraction(p);
    return desc;
}

static fg_import_desc import_desc(program *p, fg_resource_desc desc)
{
    fg_import_desc import = {desc, .native.handle = byte(p)};
    import.first = option(p, FG_STATE_COUNT);
    import.last = option(p, FG_STATE_COUNT);
    import.shared = byte(p) % 2;
    return import;
}

static fg_use use(program *p)
{
    fg_use it = {.resource = resource(p)};
    it.usage = number(p, FG_USAGE_COUNT);
    it.load = option(p, 5);
    uint32_t *const fields[] = {&it.mip, &it.mips, &it.layer, &it.layers, &it.aspects, &it.stages};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = option(p, i < 4 ? 3 : 8);
    it.view = option(p, 6);
    return it;
}

static fg_target target(program *p)
{
    fg_target it = {.resource = resource(p)};
    it.load = number(p, 5);
    it.resolve = optional_resource(p);
    uint32_t *const fields[] = {&it.mip, &it.layer, &it.layers, &it.resolve_mip, &it.resolve_layer};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = option(p, 3);
    return it;
}

static fg_render_desc render_desc(program *p)
{
    uint32_t parts = byte(p);
    fg_render_desc desc = {.no_targets = parts > 250, .stencil_load = option(p, 5)};
    for (uint32_t i = 0; i < (parts > 245 ? FG_MAX_COLORS : parts % 3); i++)
        desc.colors[i] = target(p);
    if (parts & 4)
        desc.depth = target(p);
    if (parts & 8) {
        desc.viewport.x = (int32_t)number(p, 64);
        desc.viewport.y = (int32_t)(number(p, 64) / 2);
        desc.viewport.width = desc.viewport.height = number(p, 64);
    }
    return desc;
}

static fg_region region(program *p)
{
    fg_region it = {.resource = resource(p)};
    it.mip = option(p, 3);
    it.layer = option(p, 3);
    it.layers = option(p, 3);
    it.aspect = option(p, 8);
    it.offset = option(p, 2) ? bytes(p) : 0;
    it.size = option(p, 2) ? bytes(p) : 0;
    return it;
}

/* ---- Callbacks ---- */

static void callback(fg_context *context, void *user)
{
    program *p = user;
    p->depth++;
    for (uint32_t count = option(p, 6) % 8; count && p->depth < MAX_DEPTH; count--)
        make_call(p, context);
    p->depth--;
}

static void frame_update(fg_pass self, void *user)
{
    program *p = user;
    p->passes[++p->pass_count % HANDLES] = self;
    callback(NULL, p);
}

static void destroyed(void *user)
{
    callback(NULL, user);
}

static void factory(fg_context *context, fg_render_desc *desc, void *user)
{
    *desc = render_desc(user);
    callback(context, user);
}

static void read_back(const fg_readback *readback, void *user)
{
    program *p = user;
    if (readback->size && ((const uint8_t *)readback->data)[readback->size - 1])
        abort(); /* the null device gives zeros */
    p->readbacks--;
    callback(NULL, p);
}

static fg_frame_pass_desc frame_pass_desc(program *p)
{
    fg_frame_pass_desc desc = {
        name(p),           .frame_update = frame_update, .before = callback, .execute = callback,
        .after = callback, .destroy = destroyed,         .user = p};
    desc.kind = number(p, 4);
    desc.optimize = byte(p) % 2;
    return desc;
}

/* ---- Calls ---- */

static void call_context(program *p, fg_context *context)
{
    static const uint8_t zeros[64 * 64 * 4];
    fg_region first = region(p);
    switch (byte(p) % 8) {
    case 0:
        fg_clear(context, &first, NULL);
        break;
    case 1:
        fg_upload(context, &first, zeros, byte(p) % 2 ? sizeof zeros : bytes(p) % sizeof zeros);
        break;
    case 2:
    case 3: {
        fg_region second = region(p);
        (byte(p) % 2 ? fg_copy : fg_blit)(context, &first, &second);
        break;
    }
    case 4:
        p->readbacks++;
        fg_read_back(context, &first, read_back, p);
        break;
    case 5:
        fg_look_up(context, &(fg_use){.resource = first.resource}, &(fg_binding){0});
        break;
    case 6:
        fg_formats(context);
        fg_viewport(context);
        fg_tag(context);
        break;
    default:
        fg_fail(context, name(p));
    }
}

static void call_create(program *p)
{
    static fg_resource (*const makers[])(fg_graph *, const char *, const fg_resource_desc *) = {
        fg_create_transient, fg_create_transient, fg_create_retained, fg_create_persistent,
        fg_create_history};
    uint32_t choice = byte(p) % 8;
    fg_resource_desc desc = resource_desc(p);
    fg_resource made;
    if (choice < 5) {
        made = makers[choice](p->graph, name(p), &desc);
    } else if (choice < 7) {
        fg_import_desc import = import_desc(p, desc);
        made = (choice == 5 ? fg_import : fg_import_retained)(p->graph, name(p), &import);
    } else {
        made = fg_previous(p->graph, resource(p));
    }
    p->resources[++p->resource_count % HANDLES] = made;
}

static void call_resource(program *p)
{
    fg_resource it = resource(p);
    uint32_t choice = byte(p) % 5;
    fg_describe(p->graph, it);
    if (choice == 0) {
        fg_resource_desc desc = resource_desc(p);
        fg_resize(p->graph, it, &desc);
    } else if (choice == 1) {
        fg_destroy_resource(p->graph, it);
    } else if (choice == 2) {
        fg_rebind(p->graph, it, (fg_native){byte(p), 0});
    } else if (choice == 3) {
        fg_invalidate(p->graph, it);
    } else {
        fg_is_valid(p->graph, it);
    }
}

static void call_verb(program *p)
{
    static void (*const marks[])(fg_pass) = {fg_keep, fg_async, fg_reset_pass, fg_add_alone,
                                             fg_destroy_frame_pass};
    fg_pass it = pass(p);
    uint32_t choice = byte(p) % 17;
    if (choice < 4) {
        fg_use used = use(p);
        (choice % 2 ? fg_writes_with : fg_reads_with)(it, &used);
    } else if (choice < 8) {
        fg_resource used = resource(p);
        (choice % 2 ? fg_writes : fg_reads)(it, used, number(p, FG_USAGE_COUNT));
    } else if (choice < 10) {
        fg_render_desc desc = render_desc(p);
        fg_renders(it, &desc);
    } else if (choice == 10) {
        fg_renders_later(it, factory, p);
    } else if (choice == 11) {
        fg_depends_on(it, pass(p));
    } else if (choice == 12) {
        fg_releases(it, resource(p));
    } else if (choice == 13) {
        (byte(p) % 2 ? fg_on_before : fg_on_after)(it, callback, p);
    } else if (choice == 14) {
        fg_parallel(it, option(p, 4));
    } else if (choice == 15) {
        size_t size = (size_t)bytes(p);
        void *memory = fg_pass_memory(it, size);
        if (memory)
            memset(memory, 0xFF, size);
    } else {
        marks[byte(p) % 5](it);
    }
}

static void call_tree(program *p)
{
    uint32_t choice = byte(p) % 10;
    fg_pass it = pass(p), other = pass(p);
    fg_list list = number(p, 2);
    if (choice < 2) {
        fg_frame_pass_desc desc = frame_pass_desc(p);
        fg_pass made = fg_create_frame_pass(p->graph, &desc);
        p->passes[++p->pass_count % HANDLES] = made;
    } else if (choice < 4) {
        fg_add_frame_pass(it);
    } else if (choice < 6) {
        (choice == 4 ? fg_append : fg_remove)(it, list, other);
    } else if (choice == 6) {
        fg_insert(it, list, number(p, 3), fg_listed(other, list, 0));
    } else if (choice < 9) {
        (choice == 7 ? fg_set_enabled : fg_set_execute_enabled)(it, byte(p) % 2);
    } else {
        fg_rename(it, name(p));
    }
}

static void call_camera(program *p)
{
    fg_camera *it = camera(p);
    uint32_t choice = byte(p) % 8;
    if (choice < 2) {
        fg_camera_desc desc = {.renders = render_desc(p)};
        for (size_t i = 0; i < 4; i++)
            desc.rect[i] = fraction(p);
        fg_frame_pass_desc scene = frame_pass_desc(p);
        *it = fg_create_camera(p->graph, &desc, choice ? &scene : NULL);
    } else if (choice < 4) {
        fg_list list = number(p, 3);
        (choice == 2 ? fg_camera_append : fg_camera_remove)(*it, list, pass(p));
    } else if (choice < 6) {
        fg_add_cameras(p->graph);
    } else if (choice == 6) {
        fg_camera_renders(*it);
        fg_pass own = fg_camera_pass(*it);
        p->passes[++p->pass_count % HANDLES] = own;
    } else {
        fg_destroy_camera(*it);
    }
}

static void begin(program *p)
{
    fg_resource_desc usual = {FG_RGBA8_UNORM, .width = 64, .height = 64};
    fg_import_desc backbuffer = import_desc(p, byte(p) < 224 ? usual : resource_desc(p));
    fg_resource handle = fg_begin(p->graph, byte(p) < 248 ? &backbuffer : NULL);
    p->resources[++p->resource_count % HANDLES] = handle;
}

static void call_graph(program *p)
{
    static fg_result (*const steps[])(fg_graph *) = {fg_build, fg_submit, fg_poll, fg_finish};
    uint32_t choice = byte(p) % 12;
    if (choice < 4) {
        steps[choice](p->graph);
    } else if (choice == 4) {
        fg_options options = {.schedule = number(p, 4)};
        options.switches = option(p, 248) * 2;
        options.switches_from = option(p, 4);
        options.shuffle = option(p, 9);
        options.budget = option(p, 2) ? bytes(p) << 10 : 0;
        options.poison = byte(p) % 2;
        options.timing = byte(p) % 2;
        fg_set_options(p->graph, &options);
    } else if (choice == 5) {
        fg_clear_cache(p->graph);
    } else if (choice == 6) {
        fg_render_alone(pass(p), NULL);
    } else if (choice == 7 && p->depth) {
        fg_destroy_graph(p->graph); /* refused inside a callback */
    } else if (choice == 8) {
        fg_take_error(p->graph);
    } else {
        fg_submit(p->graph);
        begin(p);
    }
}

static void make_call(program *p, fg_context *context)
{
    static void (*const calls[])(program *) = {
        call_create, call_create, call_create, call_verb,     call_verb,  call_verb, call_verb,
        call_tree,   call_tree,   call_camera, call_resource, call_graph, call_graph};
    uint32_t choice = byte(p) % 16;
    if (context && byte(p) < 192) {
        call_context(p, context);
    } else if (choice < sizeof calls / sizeof *calls) {
        calls[choice](p);
    } else {
        const char *label = name(p);
        fg_pass added = fg_execute(fg_add_pass(p->graph, label, number(p, 4)), callback, p);
        p->passes[++p->pass_count % HANDLES] = added;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    program *p = &(program){.next = data, .end = data + size};
    uint32_t traits = byte(p);
    fg_device *device = fg_create_null_device(&(fg_null_desc){{.granularity = traits & 1 ? 1024 : 0,
                                                               .compute_queue = traits & 2,
                                                               .transfer_queue = traits & 4,
                                                               .memoryless = traits & 8,
                                                               .pools = traits & 16},
                                                              .latency = traits >> 6,
                                                              .allocator = modest_allocator,
                                                              .logger = {judge_error, NULL}});
    p->graph = fg_create_graph(device, NULL);
    fg_enable_plan_checks(p->graph);
    begin(p);
    while (p->next < p->end)
        make_call(p, NULL);
    fg_submit(p->graph);
    fg_destroy_graph(p->graph);
    fg_destroy_device(device);
    if (p->readbacks)
        abort(); /* each is delivered exactly once */
    return 0;
}
