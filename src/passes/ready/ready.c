/* The life of a ready-made pass, and the state that those of one graph share. */
#include "passes/ready/ready.h"

#include "passes/programs.h"

enum {
    LONGEST_PAUSE =
        8 /* frames that a history survives, so that windows can take turns at a graph */
};

static const char addon_key = 0;

static void free_kit(void *state)
{
    fgi_kit *kit = state;
    for (uint32_t i = 0; i < kit->inner.capacity; i++)
        fg_free(kit->allocator, kit->inner.items[i]);
    fg_free(kit->allocator, kit->inner.items);
    fg_free(kit->allocator, kit->programs.items);
    fg_free(kit->allocator, kit->jitters.items);
    fg_free(kit->allocator, kit);
}

static fgi_kit *open_kit(fg_graph *graph)
{
    fgi_kit *kit = fg_get_addon(graph, &addon_key);
    if (kit)
        return kit;
    const fg_allocator *allocator = &fg_describe_device(fg_graph_device(graph))->allocator;
    kit = fg_allocate(allocator, 1, sizeof *kit);
    if (!kit || !fg_set_addon(graph, &addon_key, kit, free_kit)) {
        fg_free(allocator, kit);
        return NULL;
    }
    kit->allocator = allocator;
    return kit;
}

/* Forgets the last frame, if this is the first of these passes in a new one. */
static void follow_frame(fgi_ready *ready)
{
    fgi_kit *kit = ready->kit;
    if (kit->frame == fg_frame_id(ready->graph))
        return;
    kit->frame = fg_frame_id(ready->graph);
    kit->inner.count = kit->jitters.count = 0;
    kit->camera = 0;
}

const fgi_kit *fgi_recorded_kit(const fg_context *context)
{
    fg_graph *graph = fg_context_graph(context);
    const fgi_kit *kit = fg_get_addon(graph, &addon_key);
    return kit && kit->frame == fg_frame_id(graph) ? kit : NULL;
}

static void update_ready(fg_pass self, void *user)
{
    (void)self;
    fgi_ready *ready = user;
    ready->type->frame_update(ready);
}

static void declare_ready(fg_pass self, void *user)
{
    fgi_ready *ready = user;
    follow_frame(ready);
    if (ready->kit->composing == ready)
        ready->kit->composing = ready->outer;
    if (ready->type->kind != FG_PLAIN || fg_is_execute_enabled(self))
        ready->type->declare(ready);
}

static void destroy_ready(void *user)
{
    fgi_ready *ready = user;
    fg_destroy_program(ready->program);
    fg_destroy_resource(ready->graph, ready->history);
    fg_free(ready->kit->allocator, ready->memory);
    fg_free(ready->kit->allocator, ready);
}

fg_pass fgi_create_ready(fg_graph *graph, const char *name, const fgi_ready_type *type,
                         const void *desc)
{
    fg_pass none = {graph, 0};
    fgi_kit *kit = graph ? open_kit(graph) : NULL;
    size_t size = sizeof(fgi_ready) + FGI_MAX(type->state_size, type->desc_size);
    fgi_ready *ready = kit ? fg_allocate(kit->allocator, 1, size) : NULL;
    if (!ready) {
        fg_report(graph, FG_ERROR_HOST_MEMORY, "out of host memory for a ready-made pass");
        return none;
    }
    ready->type = type;
    ready->graph = graph;
    ready->kit = kit;
    if (desc)
        memcpy(ready->state, desc, type->desc_size);
    ready->self = fg_create_frame_pass(
        graph, &(fg_frame_pass_desc){.name = name ? name : type->name,
                                     .kind = type->kind,
                                     .frame_update = type->frame_update ? update_ready : NULL,
                                     .declare = declare_ready,
                                     .execute = type->execute,
                                     .destroy = destroy_ready,
                                     .user = ready,
                                     .wraps = type->kind == FG_PLAIN});
    if (!ready->self.id) {
        destroy_ready(ready);
        return none;
    }
    if (type->create && !type->create(ready)) {
        fg_destroy_frame_pass(ready->self);
        return none;
    }
    return ready->self;
}

void *fgi_ready_state(fg_pass pass, const fgi_ready_type *type)
{
    const fg_frame_pass_desc *desc = fg_describe_frame_pass(pass);
    if (!desc || desc->destroy != destroy_ready)
        return NULL;
    fgi_ready *ready = desc->user;
    return ready->type == type || ready->type->same_desc == type ? ready->state : NULL;
}

bool fgi_ready_fail(fgi_ready *ready, fg_result code, const char *format, ...)
{
    fg_error error;
    va_list arguments;
    va_start(arguments, format);
    fgi_make_error_list(&error, code, format, arguments);
    va_end(arguments);
    fgi_complain(ready->graph, "pass", fg_describe_frame_pass(ready->self)->name, &error);
    return false;
}

bool fgi_setting(fgi_ready *ready, const char *field, float *value, float usual, float most)
{
    if (*value == 0)
        *value = usual;
    return (*value >= 0 && *value <= most) ||
           fgi_ready_fail(ready, FG_ERROR_ARGUMENT, "`%s` is %g; give a value from 0 to %g", field,
                          (double)*value, (double)most);
}

bool fgi_claim_history(fgi_ready *ready)
{
    if (ready->frame == ready->kit->frame)
        return fgi_ready_fail(
            ready, FG_ERROR_CONFLICT,
            "it has one history, and was added to this frame twice; make one for each camera");
    uint64_t recording = fg_recording_frame(ready->graph);
    if (ready->recording && recording - ready->recording > LONGEST_PAUSE)
        fg_invalidate(ready->graph, ready->history);
    ready->frame = ready->kit->frame;
    ready->recording = recording;
    return true;
}

void fg_restart(fg_pass pass)
{
    const fg_frame_pass_desc *desc = fg_describe_frame_pass(pass);
    const fgi_ready *ready = desc && desc->destroy == destroy_ready ? desc->user : NULL;
    if (ready && ready->history.id)
        fg_invalidate(pass.graph, ready->history);
    else
        fg_report(pass.graph, FG_ERROR_ARGUMENT,
                  "fg_restart takes a TAA or auto-exposure pass that lives");
}

bool fgi_own_program(fgi_ready *ready, fg_program_desc desc)
{
    desc.name = fg_describe_frame_pass(ready->self)->name;
    ready->program = fg_create_program(ready->graph, &desc);
    return ready->program.owner != NULL;
}
