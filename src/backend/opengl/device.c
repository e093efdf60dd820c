/* The device, its sessions, and names for debuggers. */
#include "backend/opengl/backend.h"

#include <stdio.h>

enum {
    DEFAULT_FRAMES_IN_FLIGHT = 3
};

fg_result fgi_gl_no_memory(fg_error *error)
{
    return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "host memory ran out");
}

bool fgi_gl_check(fg_context *context, fg_result result)
{
    const fgi_gl_session *session = context->session;
    if (result != FG_OK)
        fg_fail_with(context, result, session->error.message);
    return result == FG_OK;
}

static void destroy(void *self)
{
    fgi_gl_device *device = self;
    fg_gl_desc desc = device->desc;
    for (int i = 0; i < FGI_GL_KERNEL_COUNT; i++)
        device->gl.DeleteProgram(device->kernels[i]);
    fg_free(&desc.settings.allocator, device);
    if (desc.release)
        desc.release(desc.user);
}

static fg_result open_session(void *self, void **opened, fg_error *error)
{
    fgi_gl_device *device = self;
    const fg_gl_settings *settings = &device->desc.settings;
    uint32_t flight_count = settings->frames_in_flight + 1; /* and the one being recorded */
    fgi_gl_session *session = fg_allocate(&settings->allocator, 1, sizeof *session);
    fgi_gl_flight *flights = fg_allocate(&settings->allocator, flight_count, sizeof *flights);
    if (!session || !flights) {
        fg_free(&settings->allocator, session);
        fg_free(&settings->allocator, flights);
        return fgi_gl_no_memory(error);
    }
    session->gl = &device->gl;
    session->device = device;
    session->allocator = &settings->allocator;
    session->flights = flights;
    session->flight_count = flight_count;
    *opened = session;
    return FG_OK;
}

static void close_session(void *self)
{
    fgi_gl_session *session = self;
    const fgi_gl *gl = session->gl;
    fgi_gl_sweep_spares(session, UINT64_MAX);
    fgi_gl_sweep_framebuffers(session, UINT64_MAX);
    gl->DeleteFramebuffers(1, &session->empty_framebuffer);
    gl->DeleteBuffers(FGI_GL_SCRATCH_COUNT, session->scratch);
    for (uint32_t i = 0; i < session->flight_count; i++) {
        fgi_gl_flight *flight = &session->flights[i];
        gl->DeleteSync(flight->fence);
        if (flight->queries.count)
            gl->DeleteQueries((GLsizei)flight->queries.count, flight->queries.items);
        fg_free(session->allocator, flight->queries.items);
        fg_free(session->allocator, flight->written.items);
    }
    fg_free(session->allocator, session->flights);
    fg_free(session->allocator, session->spares.items);
    fg_free(session->allocator, session->framebuffers.all.items);
    fg_free(session->allocator, session->framebuffers.table.items);
    fg_free(session->allocator, session);
}

static const char *explain(void *self)
{
    const fgi_gl_session *session = self;
    return session->error.message;
}

/* OpenGL's objects bring their own memory, so a heap is only a token. */
static fg_result create_heap(void *session, const fg_memory_needs *needs, void **heap)
{
    (void)needs;
    *heap = session;
    return FG_OK;
}

static void destroy_heap(void *session, void *heap)
{
    (void)session;
    (void)heap;
}

static void enter_batch(fg_context *context, uint32_t batch)
{
    (void)context;
    (void)batch;
}

/* As much of a name as OpenGL takes, in whole characters. */
static GLsizei label_length(const fgi_gl *gl, const char *name)
{
    size_t length = FGI_MIN(strlen(name), (size_t)gl->limits.label_length);
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    return (GLsizei)length;
}

static void name_object(void *self, const fg_shape *shape, uint64_t handle, const char *name)
{
    const fgi_gl_session *session = self;
    const fgi_gl *gl = session->gl;
    if (handle & FGI_GL_OURS)
        gl->ObjectLabel(shape->type == FG_BUFFER ? GL_BUFFER : GL_TEXTURE, fgi_gl_name(handle),
                        label_length(gl, name), name);
}

static void push_label(fg_context *context, const char *name)
{
    fgi_gl_session *session = context->session;
    const fgi_gl *gl = session->gl;
    if (session->label_depth++ < gl->limits.label_depth)
        gl->PushDebugGroup(GL_DEBUG_SOURCE_THIRD_PARTY, 0, label_length(gl, name), name);
}

void fgi_gl_pop_label(fg_context *context)
{
    fgi_gl_session *session = context->session;
    if (--session->label_depth < session->gl->limits.label_depth)
        session->gl->PopDebugGroup();
}

static fg_backend backend_of(const fgi_gl_device *device)
{
    fg_backend backend = {
        .destroy = destroy,
        .open = open_session,
        .close = close_session,
        .explain = explain,
        .measure = fgi_gl_measure,
        .admit = fgi_gl_admit,
        .create_heap = create_heap,
        .destroy_heap = destroy_heap,
        .create_object = fgi_gl_create_object,
        .destroy_object = fgi_gl_destroy_object,
        .write = fgi_gl_write,
        .read = fgi_gl_read,
        .create_view = fgi_gl_create_view,
        .destroy_view = fgi_gl_destroy_view,
        .begin_frame = fgi_gl_begin_frame,
        .enter_batch = enter_batch,
        .end_frame = fgi_gl_end_frame,
        .finished = fgi_gl_finished,
        .barriers = fgi_gl_barriers,
        .begin_rendering = fgi_gl_begin_rendering,
        .end_rendering = fgi_gl_end_rendering,
        .set_viewport = fgi_gl_set_viewport,
        .clear_rect = fgi_gl_clear_rect,
        .transfer = fgi_gl_transfer,
    };
    if (device->desc.settings.labels && device->gl.ObjectLabel) {
        backend.name_object = name_object;
        backend.push_label = push_label;
        backend.pop_label = fgi_gl_pop_label;
    }
    if (device->gl.QueryCounter) {
        backend.timestamp = fgi_gl_timestamp;
        backend.read_timestamps = fgi_gl_read_timestamps;
    }
    return backend;
}

static fg_result check_desc(const fg_gl_desc *desc, fg_error *error)
{
    if (!desc || !desc->get_proc_address)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "fg_gl_adopt needs get_proc_address, such as glfwGetProcAddress");
    if (desc->settings.frames_in_flight > FG_GL_MAX_FRAMES_IN_FLIGHT)
        return fgi_make_error(error, FG_ERROR_LIMIT, "frames_in_flight is %u; the most is %d",
                              desc->settings.frames_in_flight, FG_GL_MAX_FRAMES_IN_FLIGHT);
    return FG_OK;
}

static fg_device *wrap(fgi_gl_device *device, fg_error *error)
{
    const fgi_gl *gl = &device->gl;
    snprintf(device->name, sizeof device->name, "%s, OpenGL %s%d.%d", gl->GetString(GL_RENDERER),
             gl->es ? "ES " : "", gl->version / 10, gl->version % 10);
    fg_device *made = fg_create_device(&(fg_device_desc){
        .api = FGI_GL_API_NAME,
        .name = device->name,
        .backend = backend_of(device),
        .self = device,
        .caps = {.max_colors = (uint32_t)FGI_MIN(gl->limits.colors, FG_MAX_COLORS), .pools = true},
        .allocator = device->desc.settings.allocator,
        .logger = device->desc.settings.logger,
    });
    if (!made)
        fgi_gl_no_memory(error);
    return made;
}

fg_device *fg_gl_adopt(const fg_gl_desc *desc, fg_error *error)
{
    if (check_desc(desc, error) != FG_OK)
        return NULL;
    fgi_gl_device *device = fg_allocate(&desc->settings.allocator, 1, sizeof *device);
    if (!device) {
        fgi_gl_no_memory(error);
        return NULL;
    }
    device->desc = *desc;
    if (!desc->settings.frames_in_flight)
        device->desc.settings.frames_in_flight = DEFAULT_FRAMES_IN_FLIGHT;
    fg_device *made = fgi_gl_load(&device->gl, desc, error) == FG_OK ? wrap(device, error) : NULL;
    if (!made)
        fg_free(&desc->settings.allocator, device);
    return made;
}

const fg_gl_desc *fg_gl_describe(const fg_device *device)
{
    const fg_device_desc *desc = device ? fg_describe_device(device) : NULL;
    if (!desc || strcmp(desc->api, FGI_GL_API_NAME) != 0)
        return NULL;
    const fgi_gl_device *self = desc->self;
    return &self->desc;
}

fg_native fg_gl_native_texture(uint32_t texture)
{
    return (fg_native){.handle = texture};
}

fg_native fg_gl_native_buffer(uint32_t buffer)
{
    return (fg_native){.handle = buffer ? buffer | FGI_GL_BUFFER : 0};
}

fg_native fg_gl_native_framebuffer(uint32_t framebuffer, fg_gl_rows rows)
{
    uint64_t flipped = rows == FG_GL_FIRST_ROW_ON_TOP ? FGI_GL_FLIPPED : 0;
    return (fg_native){.handle = framebuffer | FGI_GL_FRAMEBUFFER | flipped};
}
