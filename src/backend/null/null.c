/* The back end that draws nothing. */
#include <framegraph/null.h>

#include "base/error.h"
#include "base/format.h"

enum {
    TEXTURE_PAGE = 64 * 1024,
    ALIGNMENT = 256
};

typedef struct session {
    fg_null_desc desc;
    uint64_t frame, recorded, finished, objects;
    void *zeros; /* what readbacks give */
    size_t zero_count;
} session;

static void destroy(void *self)
{
    fg_allocator allocator = ((fg_null_desc *)self)->allocator;
    fg_free(&allocator, self);
}

static fg_result open_session(void *self, void **opened, fg_error *error)
{
    const fg_null_desc *desc = self;
    session *s = fg_allocate(&desc->allocator, 1, sizeof *s);
    if (!s)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    s->desc = *desc;
    *opened = s;
    return FG_OK;
}

static void close_session(void *opened)
{
    session *s = opened;
    fg_allocator allocator = s->desc.allocator;
    fg_free(&allocator, s->zeros);
    fg_free(&allocator, s);
}

static const char *explain(void *opened)
{
    (void)opened;
    return "out of host memory";
}

static fg_result measure(void *opened, const fg_object_desc *desc, fg_memory_needs *needs)
{
    const fg_null_desc *device = &((session *)opened)->desc;
    if (desc->shape.type == FG_BUFFER) {
        *needs = (fg_memory_needs){fgi_align(desc->shape.size, ALIGNMENT), ALIGNMENT, 0};
    } else {
        *needs = (fg_memory_needs){fgi_align(fgi_texel_bytes(&desc->shape), TEXTURE_PAGE),
                                   device->texture_alignment, 0};
        if (device->split_memory)
            needs->memory_type = desc->access & (FG_COLOR_WRITE | FG_DEPTH_READ) ? 1 : 2;
    }
    if (device->measure)
        device->measure(desc, needs, device->user);
    return FG_OK;
}

static fg_result create_heap(void *opened, const fg_memory_needs *needs, void **heap)
{
    (void)needs;
    *heap = opened;
    return FG_OK;
}

static void destroy_heap(void *opened, void *heap)
{
    (void)opened, (void)heap;
}

static fg_result create_object(void *opened, const fg_object_desc *desc, void *heap,
                               uint64_t offset, uint64_t *handle)
{
    (void)desc, (void)heap, (void)offset;
    *handle = ++((session *)opened)->objects;
    return FG_OK;
}

static void destroy_object(void *opened, const fg_object_desc *desc, uint64_t handle)
{
    (void)opened, (void)desc, (void)handle;
}

static fg_result write_bytes(void *opened, void *heap, uint64_t handle, uint64_t offset,
                             const void *data, size_t size)
{
    (void)opened, (void)heap, (void)handle, (void)offset, (void)data, (void)size;
    return FG_OK;
}

static fg_result read_bytes(void *opened, void *heap, uint64_t handle, uint64_t offset, size_t size,
                            const void **data)
{
    (void)heap, (void)handle, (void)offset;
    session *s = opened;
    if (size > s->zero_count) {
        fg_free(&s->desc.allocator, s->zeros);
        s->zeros = fg_allocate(&s->desc.allocator, size, 1);
        s->zero_count = s->zeros ? size : 0;
    }
    *data = s->zeros;
    return s->zeros ? FG_OK : FG_ERROR_HOST_MEMORY;
}

static fg_result begin_frame(fg_context *context, uint64_t frame, void *target, uint32_t timestamps)
{
    (void)target, (void)timestamps;
    ((session *)context->session)->frame = frame;
    context->forks_steps = true;
    return FG_OK;
}

static void enter_batch(fg_context *context, uint32_t batch)
{
    (void)context, (void)batch;
}

static fg_result end_frame(fg_context *context, bool keep)
{
    session *s = context->session;
    if (keep)
        s->recorded = s->frame;
    return FG_OK;
}

static fg_result finished(void *opened, bool wait, uint64_t *frame)
{
    session *s = opened;
    uint64_t latency = wait ? 0 : s->desc.latency;
    if (s->recorded > s->finished + latency)
        s->finished = s->recorded - latency;
    *frame = s->finished;
    return FG_OK;
}

static void tell(const fg_context *context, fg_null_command command)
{
    const fg_null_desc *desc = &((const session *)context->session)->desc;
    if (desc->watch)
        desc->watch(context, command, desc->user);
}

static void barriers(fg_context *context, const fg_barrier *list, uint32_t count)
{
    (void)list, (void)count;
    tell(context, FG_NULL_BARRIERS);
}

static void begin_rendering(fg_context *context)
{
    tell(context, FG_NULL_BEGIN_RENDERING);
}

static void end_rendering(fg_context *context)
{
    tell(context, FG_NULL_END_RENDERING);
}

static void set_viewport(fg_context *context, const fg_rect *viewport, const fg_rect *scissor)
{
    (void)context, (void)viewport, (void)scissor;
}

static void clear_rect(fg_context *context, uint32_t slot, const fg_rect *rect,
                       const fg_clear_value *value)
{
    (void)slot, (void)rect, (void)value;
    tell(context, FG_NULL_CLEAR_RECT);
}

static void transfer(fg_context *context, const fg_transfer *command)
{
    (void)command;
    tell(context, FG_NULL_TRANSFER);
}

static fg_result reserve_forks(void *opened, const fg_fork_counts *counts)
{
    (void)opened, (void)counts;
    return FG_OK;
}

static void begin_fork(fg_context *context, fg_fork_kind kind)
{
    (void)kind;
    context->commands = context->session;
}

static void end_fork(fg_context *context)
{
    (void)context;
}

static void join(fg_context *context, fg_fork_kind kind, void *const *forks, uint32_t count)
{
    (void)context, (void)kind, (void)forks, (void)count;
}

static const fg_backend backend = {
    .destroy = destroy,
    .open = open_session,
    .close = close_session,
    .explain = explain,
    .measure = measure,
    .create_heap = create_heap,
    .destroy_heap = destroy_heap,
    .create_object = create_object,
    .destroy_object = destroy_object,
    .write = write_bytes,
    .read = read_bytes,
    .begin_frame = begin_frame,
    .enter_batch = enter_batch,
    .end_frame = end_frame,
    .finished = finished,
    .barriers = barriers,
    .begin_rendering = begin_rendering,
    .end_rendering = end_rendering,
    .set_viewport = set_viewport,
    .clear_rect = clear_rect,
    .transfer = transfer,
    .reserve_forks = reserve_forks,
    .fork = begin_fork,
    .end_fork = end_fork,
    .join = join,
};

fg_device *fg_create_null_device(const fg_null_desc *desc)
{
    fg_null_desc chosen = desc ? *desc : (fg_null_desc){0};
    chosen.texture_alignment = FGI_MAX(chosen.texture_alignment, ALIGNMENT);
    fg_null_desc *self = fg_allocate(&chosen.allocator, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = chosen;
    fg_device *device = fg_create_device(&(fg_device_desc){
        .api = "null",
        .name = "null device",
        .backend = backend,
        .self = self,
        .caps = chosen.caps,
        .allocator = chosen.allocator,
        .logger = chosen.logger,
    });
    if (!device)
        destroy(self);
    return device;
}
