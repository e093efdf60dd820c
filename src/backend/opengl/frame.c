/* The two ends of a frame: its fence, its timestamps, and what lies idle. */
#include "backend/opengl/backend.h"

#define GPU_DISJOINT 0x8FBB /* of EXT_disjoint_timer_query */

enum {
    WAIT_NANOSECONDS = 1000000000
};

static fgi_gl_flight *flight_of(const fgi_gl_session *session, uint64_t frame)
{
    return &session->flights[frame % session->flight_count];
}

static fg_result reserve_timestamps(fgi_gl_session *session, fgi_gl_flight *flight, uint32_t count)
{
    if (!FGI_RESERVE(session->allocator, flight->queries, count) ||
        !FGI_RESERVE(session->allocator, flight->written, count))
        return fgi_gl_no_memory(&session->error);
    if (count > flight->queries.count) {
        session->gl->GenQueries((GLsizei)(count - flight->queries.count),
                                flight->queries.items + flight->queries.count);
        flight->queries.count = count;
    }
    memset(flight->written.items, 0, count * sizeof *flight->written.items);
    return FG_OK;
}

fg_result fgi_gl_begin_frame(fg_context *context, uint64_t frame, void *target, uint32_t timestamps)
{
    fgi_gl_session *session = context->session;
    (void)target;
    session->recording = frame;
    session->frame++;
    session->epoch++;
    fgi_gl_unmap(session);
    fg_result result = FG_OK;
    if (timestamps && session->gl->QueryCounter)
        result = reserve_timestamps(session, flight_of(session, frame), timestamps);
    if (result == FG_OK)
        result = fgi_gl_take_imports(context);
    if (result != FG_OK)
        fgi_gl_stand_down(session, false);
    return result;
}

static fg_result lose(fgi_gl_session *session)
{
    return fgi_make_error(&session->error, FG_ERROR_DEVICE_LOST,
                          "the OpenGL context was lost, or is not current on this thread");
}

/* Notes the frames that have finished, and waits for those up to `awaited`. */
static fg_result catch_up(fgi_gl_session *session, uint64_t awaited)
{
    const fgi_gl *gl = session->gl;
    if (gl->reports_resets && gl->GetGraphicsResetStatus() != GL_NO_ERROR)
        return lose(session);
    while (session->finished < session->submitted) {
        fgi_gl_flight *flight = flight_of(session, session->finished + 1);
        bool wait = session->finished < awaited;
        GLenum status = gl->ClientWaitSync(flight->fence, GL_SYNC_FLUSH_COMMANDS_BIT,
                                           wait ? WAIT_NANOSECONDS : 0);
        if (status == GL_TIMEOUT_EXPIRED && !wait)
            break;
        if (status == GL_TIMEOUT_EXPIRED)
            continue;
        if (status != GL_ALREADY_SIGNALED && status != GL_CONDITION_SATISFIED)
            return lose(session);
        gl->DeleteSync(flight->fence);
        flight->fence = NULL;
        session->finished++;
    }
    return FG_OK;
}

static fg_result submit(fgi_gl_session *session)
{
    GLsync fence = session->gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!fence)
        return lose(session);
    flight_of(session, session->recording)->fence = fence;
    session->submitted = session->recording;

    /* The next frame takes the place of the oldest. */
    if (session->submitted - session->finished < session->flight_count)
        return FG_OK;
    return catch_up(session, session->finished + 1);
}

fg_result fgi_gl_end_frame(fg_context *context, bool keep)
{
    fgi_gl_session *session = context->session;
    session->pass.open = false;
    while (session->label_depth > 0)
        fgi_gl_pop_label(context);
    if (session->stores_to_imports)
        fgi_gl_give_back_imports(context, keep);
    fg_result result = fgi_gl_stand_down(session, keep);
    fgi_gl_leave_frame(session->gl);
    if (session->frame % FGI_GL_IDLE_FRAMES == 0) {
        fgi_gl_sweep_spares(session, session->frame - FGI_GL_IDLE_FRAMES + 1);
        fgi_gl_sweep_framebuffers(session, session->frame - FGI_GL_IDLE_FRAMES + 1);
    }
    if (keep && result == FG_OK)
        return submit(session);

    /* The core takes it that a dropped frame never ran, and reuses what that frame was given. */
    fgi_gl_issue(session, GL_ALL_BARRIER_BITS);
    session->gl->Finish();
    return result;
}

fg_result fgi_gl_finished(void *self, bool wait, uint64_t *frame)
{
    fgi_gl_session *session = self;
    fg_result result = catch_up(session, wait ? session->submitted : 0);
    if (wait)
        fgi_gl_sweep_framebuffers(session, UINT64_MAX);
    *frame = session->finished;
    return result;
}

void fgi_gl_timestamp(fg_context *context, uint32_t index)
{
    const fgi_gl_session *session = context->session;
    fgi_gl_flight *flight = flight_of(session, session->recording);
    session->gl->QueryCounter(flight->queries.items[index], GL_TIMESTAMP);
    flight->written.items[index] = true;
}

void fgi_gl_read_timestamps(void *self, uint64_t frame, uint64_t *times, uint32_t count)
{
    const fgi_gl_session *session = self;
    const fgi_gl *gl = session->gl;
    const fgi_gl_flight *flight = flight_of(session, frame);
    bool disjoint = gl->es && fgi_gl_integer(gl, GPU_DISJOINT); /* the clock jumped */
    if (!gl->es && gl->version >= 44)
        gl->BindBuffer(GL_QUERY_BUFFER, 0); /* or the results would go there */
    for (uint32_t i = 0; i < count; i++) {
        GLuint64 time = 0;
        if (flight->written.items[i] && !disjoint)
            gl->GetQueryObjectui64v(flight->queries.items[i], GL_QUERY_RESULT, &time);
        times[i] = time;
    }
}
