/* Draws and dispatches on OpenGL, by Vulkan's conventions. */
#include "passes/opengl/program.h"

enum {
    ONE_MIP = FGI_SAMPLER_COUNT /* a further bit of a sampler */
};

/* State that an application sets once and for all, and that a draw therefore puts back. */
typedef struct conventions {
    GLenum front_face, clip_origin, clip_depth, provoking_vertex;
} conventions;

/* With the first row at y = -1 on both, Vulkan's counter-clockwise is OpenGL's clockwise. */
static const conventions vulkan_conventions = {GL_CW, GL_LOWER_LEFT, GL_ZERO_TO_ONE,
                                               GL_FIRST_VERTEX_CONVENTION};

typedef struct driver {
    const fgi_gl *gl;
    const fg_allocator *allocator;
    GLuint samplers[2 * FGI_SAMPLER_COUNT];
    GLuint indices;
    conventions theirs; /* as read in this `attempt` at a frame */
    uint64_t attempt;
} driver;

static const GLenum comparisons[] = {
    [FG_ALWAYS] = GL_ALWAYS,   [FG_LESS] = GL_LESS,          [FG_LESS_EQUAL] = GL_LEQUAL,
    [FG_EQUAL] = GL_EQUAL,     [FG_NOT_EQUAL] = GL_NOTEQUAL, [FG_GREATER_EQUAL] = GL_GEQUAL,
    [FG_GREATER] = GL_GREATER, [FG_NEVER] = GL_NEVER};

static fg_result open_driver(fg_graph *graph, const fg_allocator *allocator, void **self,
                             fg_error *error)
{
    driver *made = fg_allocate(allocator, 1, sizeof *made);
    if (!made)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    made->gl = fg_describe_device(fg_graph_device(graph))->self;

    made->allocator = allocator;
    *self = made;
    return FG_OK;
}

static void close_driver(void *self)
{
    driver *d = self;
    d->gl->DeleteSamplers(2 * FGI_SAMPLER_COUNT, d->samplers);
    d->gl->DeleteBuffers(1, &d->indices);
    fg_free(d->allocator, d);
}

static fg_result create_program(void *self, const fg_program_desc *desc,
                                const fgi_interface *layout, void **made, fg_error *error)
{
    const driver *d = self;
    fgi_gl_program *program = fg_allocate(d->allocator, 1, sizeof *program);
    if (!program)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    *program = (fgi_gl_program){.gl = d->gl, .allocator = d->allocator, .layout = layout};
    fg_result result = fgi_gl_build_program(program, desc, error);
    if (result == FG_OK)
        *made = program;
    else
        fgi_gl_free_program(program);
    return result;
}

static void destroy_program(void *self, void *program)
{
    (void)self;
    fgi_gl_free_program(program);
}

static GLuint make_sampler(const fgi_gl *gl, uint32_t bits)
{
    GLint filter = bits & FG_NEAREST ? GL_NEAREST : GL_LINEAR;
    GLint mip_filter = bits & FG_NEAREST ? GL_NEAREST_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR;
    GLint wrap = bits & FG_REPEAT ? GL_REPEAT : GL_CLAMP_TO_EDGE;
    GLuint sampler = 0;
    gl->GenSamplers(1, &sampler);
    gl->SamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filter);
    gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, bits & ONE_MIP ? filter : mip_filter);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wrap);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wrap);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_R, wrap);
    gl->SamplerParameteri(sampler, GL_TEXTURE_COMPARE_MODE,
                          bits & FGI_COMPARE ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE);
    gl->SamplerParameteri(sampler, GL_TEXTURE_COMPARE_FUNC,
                          bits & FG_COMPARE_GREATER ? GL_GEQUAL : GL_LEQUAL);
    return sampler;
}

/* A filter between mips would make an import of one mip incomplete, if it is from glTexImage. */
static GLuint sampler_of(driver *d, const fgi_bound *bound)
{
    uint32_t bits = bound->sampler | (bound->found.use->range.mips == 1 ? ONE_MIP : 0);
    if (!(bits & FGI_COMPARE) && !(d->gl->formats[bound->found.shape->format] & FGI_GL_FILTERS))
        bits |= FG_NEAREST;
    if (!d->samplers[bits])
        d->samplers[bits] = make_sampler(d->gl, bits);
    return d->samplers[bits];
}

static GLuint name_of(const fgi_bound *bound)
{
    return (GLuint)bound->found.handle;
}

static void bind_range(const fgi_gl *gl, GLenum target, uint32_t unit, const fgi_bound *bound,
                       GLint64 limit)
{
    gl->BindBufferRange(target, unit, name_of(bound), (GLintptr)bound->offset,
                        (GLsizeiptr)FGI_MIN(bound->size, (uint64_t)limit));
}

/* False if that failed the frame. */
static bool bind_slots(driver *d, fg_context *context, const fgi_call *call)
{
    const fgi_gl *gl = d->gl;
    for (uint32_t i = 0; i < call->layout->slot_count; i++) {
        const fgi_slot *slot = &call->layout->slots[i];
        const fgi_bound *bound = &call->slots[i];
        if (slot->kind == FGI_UNIFORM_BUFFER)
            bind_range(gl, GL_UNIFORM_BUFFER, slot->unit, bound, gl->limits.uniform_size);
        else if (slot->kind == FGI_STORAGE_BUFFER)
            bind_range(gl, GL_SHADER_STORAGE_BUFFER, slot->unit, bound, gl->limits.storage_size);
        else if (!fg_gl_bind_found(context, slot->unit, &bound->found))
            return false;
        if (slot->kind == FGI_TEXTURE)
            gl->BindSampler(slot->unit, sampler_of(d, bound));
        if (slot->view == FG_TEXTURE_CUBE && !gl->es)
            gl->Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    }
    return true;
}

/* A sampler that stayed bound would override the parameters of the application's textures. The
 * program goes first: without its samplers, NVIDIA's driver finds fault with it at the next clear.
 */
static void unbind(const fgi_gl *gl, const fgi_interface *layout)
{
    gl->UseProgram(0);
    for (uint32_t i = 0; i < layout->slot_count; i++)
        if (layout->slots[i].kind == FGI_TEXTURE)
            gl->BindSampler(layout->slots[i].unit, 0);
    gl->ActiveTexture(GL_TEXTURE0);
}

static void set_conventions(const fgi_gl *gl, const conventions *wanted)
{
    gl->FrontFace(wanted->front_face);
    if (gl->ClipControl)
        gl->ClipControl(wanted->clip_origin, wanted->clip_depth);
    if (gl->ProvokingVertex)
        gl->ProvokingVertex(wanted->provoking_vertex);
}

/* Once a frame, as each question makes a threaded driver wait. */
static void read_conventions(driver *d, uint64_t attempt)
{
    const fgi_gl *gl = d->gl;
    if (d->attempt == attempt)
        return;
    d->attempt = attempt;
    d->theirs.front_face = (GLenum)fgi_gl_integer(gl, GL_FRONT_FACE);
    if (gl->ClipControl) {
        d->theirs.clip_origin = (GLenum)fgi_gl_integer(gl, GL_CLIP_ORIGIN);
        d->theirs.clip_depth = (GLenum)fgi_gl_integer(gl, GL_CLIP_DEPTH_MODE);
    }
    if (gl->ProvokingVertex)
        d->theirs.provoking_vertex = (GLenum)fgi_gl_integer(gl, GL_PROVOKING_VERTEX);
}

static void set_rasterizer(const fgi_gl *gl, const fgi_pipeline_key *key,
                           const fg_draw_state *state)
{
    gl->Disable(GL_RASTERIZER_DISCARD);
    gl->Disable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    gl->Disable(GL_DITHER);
    gl->DepthRangef(0, 1);
    if (gl->PolygonMode)
        gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    fgi_gl_switch(gl, GL_CULL_FACE, key->cull != FG_CULL_NONE);
    if (key->cull != FG_CULL_NONE)
        gl->CullFace(key->cull == FG_CULL_BACK ? GL_BACK : GL_FRONT);
    fgi_gl_switch(gl, GL_POLYGON_OFFSET_FILL, key->biased);
    if (key->biased)
        gl->PolygonOffset(state->slope_bias, state->depth_bias);
}

static void set_tests(const fgi_gl *gl, const fgi_pipeline_key *key, const fg_draw_state *state)
{
    static const GLenum operations[] = {[FG_STENCIL_KEEP] = GL_KEEP,
                                        [FG_STENCIL_REPLACE] = GL_REPLACE,
                                        [FG_STENCIL_INCREMENT] = GL_INCR_WRAP,
                                        [FG_STENCIL_INVERT] = GL_INVERT};
    bool depth = key->depth_test != FG_ALWAYS || key->depth_write;
    bool stencil = key->stencil_test != FG_ALWAYS || key->stencil_op != FG_STENCIL_KEEP;
    fgi_gl_switch(gl, GL_DEPTH_TEST, depth);
    fgi_gl_switch(gl, GL_STENCIL_TEST, stencil);
    if (depth) {
        gl->DepthFunc(comparisons[key->depth_test]);
        gl->DepthMask(key->depth_write);
    }
    if (stencil) {
        gl->StencilFunc(comparisons[key->stencil_test], state->stencil_reference,
                        (uint8_t)~state->stencil_untested);
        gl->StencilOp(GL_KEEP, GL_KEEP, operations[key->stencil_op]);
        gl->StencilMask((uint8_t)~state->stencil_unwritten);
    }
}

static void set_blend_function(const fgi_gl *gl, fg_blend blend)
{
    static const GLenum factors[][4] = {
        [FG_BLEND_ALPHA] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
        [FG_BLEND_PREMULTIPLIED] = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
        [FG_BLEND_ADD] = {GL_ONE, GL_ONE, GL_ONE, GL_ONE},
        [FG_BLEND_MULTIPLY] = {GL_DST_COLOR, GL_ZERO, GL_DST_ALPHA, GL_ZERO}};
    const GLenum *chosen = factors[blend];
    gl->BlendEquation(GL_FUNC_ADD);
    gl->BlendFuncSeparate(chosen[0], chosen[1], chosen[2], chosen[3]);
}

/* Bits, one for each colour target. */
static uint32_t every_target(const fgi_call *call)
{
    return (1U << call->key.formats.color_count) - 1;
}

static fg_result set_blending(const fgi_gl *gl, const fgi_call *call, fg_error *error)
{
    const fg_target_formats *formats = &call->key.formats;
    uint32_t blended = call->key.blended & call->layout->outputs, spared = 0;
    for (uint32_t i = 0; blended && i < formats->color_count; i++) {
        const fg_format_info *info = fg_describe_format(formats->colors[i]);
        if (blended >> i & 1 && !(gl->formats[formats->colors[i]] & FGI_GL_BLENDS))
            return fgi_make_error(error, FG_ERROR_UNSUPPORTED, "this context cannot blend into %s",
                                  info->name);
        if (info->number != FG_UINT && info->number != FG_SINT)
            spared |= ~blended & call->layout->outputs & 1U << i;
    }
    if (spared && !gl->Enablei)
        return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                              "blending only some targets needs OpenGL ES 3.2");
    fgi_gl_switch(gl, GL_BLEND, blended && !spared);
    for (uint32_t i = 0; spared && i < formats->color_count; i++)
        if (blended >> i & 1)
            gl->Enablei(GL_BLEND, i);
    if (blended)
        set_blend_function(gl, call->key.blend);
    return FG_OK;
}

/* Draw buffers serve as a mask for each target, on every context. */
static void choose_targets(const fgi_gl *gl, uint32_t count, uint32_t written)
{
    GLenum buffers[FG_MAX_COLORS];
    for (uint32_t i = 0; i < count; i++)
        buffers[i] = written >> i & 1 ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
    gl->DrawBuffers((GLsizei)count, buffers);
}

/* An indirect draw takes no offset into its indices, so they are copied to a buffer's start. */
static GLuint indices_of(driver *d, const fgi_call *call)
{
    const fgi_gl *gl = d->gl;
    const fgi_bound *indices = &call->indices;
    if (!indices->offset || !call->indirect.found.shape)
        return name_of(indices);
    if (!d->indices)
        gl->GenBuffers(1, &d->indices);
    gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, d->indices);
    gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)indices->size, NULL, GL_STREAM_COPY);
    fgi_gl_copy_bytes(gl, d->indices, 0, name_of(indices), indices->offset, indices->size);
    return d->indices;
}

static void draw_triangles(driver *d, const fgi_call *call)
{
    const fgi_gl *gl = d->gl;
    const fgi_gl_program *program = call->program;
    bool indexed = call->indices.found.shape, indirect = call->indirect.found.shape;
    const void *arguments = (const void *)(uintptr_t)call->indirect.offset;
    gl->BindVertexArray(program->vertex_array);
    if (call->vertices.found.shape)
        gl->BindVertexBuffer(0, name_of(&call->vertices), (GLintptr)call->vertices.offset,
                             (GLsizei)call->layout->vertex_stride);
    if (indexed)
        gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_of(d, call));
    if (indirect)
        gl->BindBuffer(GL_DRAW_INDIRECT_BUFFER, name_of(&call->indirect));

    if (indexed && indirect)
        gl->DrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, arguments);
    else if (indirect)
        gl->DrawArraysIndirect(GL_TRIANGLES, arguments);
    else if (indexed)
        gl->DrawElementsInstanced(GL_TRIANGLES, (GLsizei)call->count, GL_UNSIGNED_INT,
                                  (const void *)(uintptr_t)call->indices.offset,
                                  (GLsizei)call->instances);
    else
        gl->DrawArraysInstanced(GL_TRIANGLES, 0, (GLsizei)call->count, (GLsizei)call->instances);

    /* A vertex array would keep the buffers alive after their deletion. */
    if (call->vertices.found.shape)
        gl->BindVertexBuffer(0, 0, 0, 0);
    if (indexed)
        gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
    gl->BindVertexArray(0);
}

static fg_result draw(driver *d, const fgi_call *call, fg_error *error)
{
    const fgi_gl *gl = d->gl;
    fg_result result = set_blending(gl, call, error);
    if (result != FG_OK)
        return result;
    uint32_t written = call->layout->outputs & every_target(call);
    bool some = written && written != every_target(call);
    GLboolean any = written != 0;
    set_rasterizer(gl, &call->key, call->state);
    set_tests(gl, &call->key, call->state);
    gl->ColorMask(any, any, any, any);

    set_conventions(gl, &vulkan_conventions);
    if (some)
        choose_targets(gl, call->key.formats.color_count, written);
    draw_triangles(d, call);
    if (some)
        choose_targets(gl, call->key.formats.color_count, every_target(call));
    set_conventions(gl, &d->theirs);
    return FG_OK;
}

static void dispatch(const fgi_gl *gl, const fgi_call *call)
{
    if (!call->indirect.found.shape) {
        gl->DispatchCompute(call->groups[0], call->groups[1], call->groups[2]);
        return;
    }
    gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, name_of(&call->indirect));
    gl->DispatchComputeIndirect((GLintptr)call->indirect.offset);
}

static fg_result run(void *self, fg_context *context, const fgi_call *call, fg_error *error)
{
    driver *d = self;
    fg_result result = fgi_gl_use_program(call->program, call, error);
    if (result == FG_OK && bind_slots(d, context, call)) {
        if (call->layout->compute) {
            dispatch(d->gl, call);
        } else {
            read_conventions(d, context->attempt);
            result = draw(d, call, error);
        }
    }
    unbind(d->gl, call->layout);
    return result;
}

const fgi_driver fgi_opengl_driver = {
    .api = FGI_GL_API_NAME,
    .open = open_driver,
    .close = close_driver,
    .create_program = create_program,
    .destroy_program = destroy_program,
    .run = run,
};
