/*
 * glMemoryBarrier. OpenGL orders everything by itself but shaders' stores, and a bit says who may
 * see those, of all objects. A plan's barrier names only the next users, so a store stays pending
 * for every other kind of access: through later barriers, the object's next tenant, and later
 * frames. So we keep when each object was stored to, and when each bit was last issued.
 */
#include "backend/opengl/backend.h"

enum {
    STORES = FG_STORAGE_WRITE | FG_EVERY_WRITE,
    EVERY_ACCESS = FG_EVERY_READ | FG_EVERY_WRITE,
    STORAGE = FG_STORAGE_READ | FG_STORAGE_WRITE | EVERY_ACCESS,
    TRANSFER = FG_COPY_READ | FG_COPY_WRITE | FG_HOST_READ | EVERY_ACCESS
};

static GLbitfield bits_if(uint32_t access, GLbitfield bits)
{
    return access ? bits : 0;
}

static GLbitfield texture_bits(uint32_t access)
{
    return bits_if(access & (FG_SAMPLED_READ | EVERY_ACCESS), GL_TEXTURE_FETCH_BARRIER_BIT) |
           bits_if(access & STORAGE, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT) |
           bits_if(access & (FGI_GL_TARGET_ACCESSES | TRANSFER), GL_FRAMEBUFFER_BARRIER_BIT) |
           bits_if(access & TRANSFER, GL_TEXTURE_UPDATE_BARRIER_BIT);
}

static GLbitfield buffer_bits(uint32_t access)
{
    if (access & EVERY_ACCESS)
        access = UINT16_MAX;
    return bits_if(access & FG_SAMPLED_READ, GL_TEXTURE_FETCH_BARRIER_BIT) |
           bits_if(access & STORAGE,
                   GL_SHADER_STORAGE_BARRIER_BIT | GL_ATOMIC_COUNTER_BARRIER_BIT) |
           bits_if(access & TRANSFER, GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT) |
           bits_if(access & FG_UNIFORM_READ, GL_UNIFORM_BARRIER_BIT) |
           bits_if(access & FG_VERTEX_READ, GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT) |
           bits_if(access & FG_INDEX_READ, GL_ELEMENT_ARRAY_BARRIER_BIT) |
           bits_if(access & FG_INDIRECT_READ, GL_COMMAND_BARRIER_BIT);
}

static GLbitfield bits_of(const fg_shape *shape, uint32_t access)
{
    return shape->type == FG_BUFFER ? buffer_bits(access) : texture_bits(access);
}

static uint32_t slot_of(uint64_t handle, const fg_shape *shape)
{
    uint32_t kind = shape->type == FG_BUFFER ? 1 : handle & FGI_GL_FRAMEBUFFER ? 2 : 0;
    return (fgi_gl_name(handle) * 3 + kind) % FGI_GL_WRITE_SLOTS;
}

static GLbitfield unissued_since(const fgi_gl_hazards *hazards, uint64_t written, GLbitfield bits)
{
    GLbitfield unissued = 0;
    for (uint32_t bit = 0; written && bits >> bit; bit++)
        if (bits >> bit & 1 && hazards->issued[bit] < written)
            unissued |= 1U << bit;
    return unissued;
}

void fgi_gl_mark_written(fgi_gl_session *session, uint64_t handle, const fg_shape *shape)
{
    fgi_gl_hazards *hazards = &session->device->hazards;
    hazards->written[slot_of(handle, shape)] = hazards->any_written = hazards->now + 1;
}

GLbitfield fgi_gl_pending(const fgi_gl_session *session, uint64_t handle, const fg_shape *shape,
                          uint32_t access)
{
    const fgi_gl_hazards *hazards = &session->device->hazards;
    uint64_t written = FGI_MAX(hazards->written[slot_of(handle, shape)], hazards->all_written);
    return written ? unissued_since(hazards, written, bits_of(shape, access)) : 0;
}

void fgi_gl_issue(fgi_gl_session *session, GLbitfield bits)
{
    if (!bits)
        return;
    fgi_gl_hazards *hazards = &session->device->hazards;
    session->gl->MemoryBarrier(bits);
    hazards->now++;
    for (uint32_t bit = 0; bit < FGI_GL_BARRIER_BITS && bits >> bit; bit++)
        if (bits >> bit & 1)
            hazards->issued[bit] = hazards->now;
}

static GLbitfield bits_for_all_memory(fgi_gl_hazards *hazards, const fg_barrier *barrier)
{
    if (barrier->src_access & STORES)
        hazards->all_written = hazards->any_written = hazards->now + 1;
    if (barrier->dst_access & EVERY_ACCESS)
        return GL_ALL_BARRIER_BITS;
    uint32_t stores = barrier->dst_access & FG_STORAGE_WRITE;
    return texture_bits(stores) | buffer_bits(stores) |
           unissued_since(hazards, hazards->any_written,
                          texture_bits(barrier->dst_access) | buffer_bits(barrier->dst_access));
}

static GLbitfield bits_for_resource(fg_context *context, const fg_barrier *barrier)
{
    fgi_gl_session *session = context->session;
    uint64_t handle = context->handles[barrier->resource];
    const fg_shape *shape = &context->resources[barrier->resource].shape;
    bool window = handle & FGI_GL_FRAMEBUFFER && !fgi_gl_name(handle);
    if (barrier->src_access & (window ? FG_STORAGE_WRITE : STORES))
        fgi_gl_mark_written(session, handle, shape);
    GLbitfield bits = fgi_gl_pending(session, handle, shape, barrier->dst_access);

    /* Stores may also overtake earlier reads. Their own bit holds them back. */
    if (barrier->dst_access & STORES && barrier->src_stages)
        bits |= bits_of(shape, FG_STORAGE_WRITE);
    return bits;
}

void fgi_gl_barriers(fg_context *context, const fg_barrier *barriers, uint32_t count)
{
    fgi_gl_session *session = context->session;
    GLbitfield bits = 0;
    for (const fg_barrier *barrier = barriers; barrier < barriers + count; barrier++)
        bits |= barrier->resource == FG_NONE
                    ? bits_for_all_memory(&session->device->hazards, barrier)
                    : bits_for_resource(context, barrier);
    fgi_gl_issue(session, bits);
    session->epoch++;
}
