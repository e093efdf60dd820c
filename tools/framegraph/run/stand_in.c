/* Which commands a stand-in makes, and making them. */
#include "stand_in.h"

enum {
    LANE_ELEMENTS = 16,       /* that a lane of a workgroup aims to handle */
    THOROUGH_ELEMENTS = 4096, /* the same, where few workgroups are better */
    MOST_ELEMENTS = 60000,    /* llvmpipe ends a shader's loops in silence after 65,535 rounds */
    SPARSE_READERS = 4        /* fragments that read each element, where some may be dropped */
};

#define TRIANGLES (1U << 20)

const struct header_word header_words[HEADER_END / 4] = {
    {0, 3, TRIANGLES}, {1, 3, TRIANGLES}, {2, 3, TRIANGLES}, {0, 0, 1},         /* indices */
    {3, 0, 1},         {1, 0, 1},         {0, 3, TRIANGLES}, {0, 0, 1},         /* a draw */
    {3, 0, 1},         {1, 0, 1},         {0, 0, 1},         {0, 3, TRIANGLES}, /* an indexed */
    {0, 0, 1},         {1, 1, 8},         {1, 1, 8},         {1, 1, 4} /* draw; a dispatch */
};

static bool stores_from(const stand_in *self, fg_stage stage)
{
    for (const fg_file_use *use = self->uses; use < self->uses + self->use_count; use++)
        if (use->writes && use->use.usage == FG_STORAGE &&
            (use->use.stages == FG_VERTEX_STAGE) == (stage == FG_VERTEX_STAGE))
            return true;
    return false;
}

/* The fragment shader does what it may, as a triangle has too few vertices to share work. */
bool takes_part(const stand_in *self, command which, fg_stage stage, const fg_file_use *use)
{
    uint32_t stages = use->use.stages;
    if (!is_bound(use->use.usage) || which == DISPATCH)
        return is_bound(use->use.usage) && stage == FG_COMPUTE_STAGE;
    /* What the pass stores to is bound in one draw alone. */
    bool stored = use->writes || is_overwritten(self->uses, self->use_count, use);
    if (stage == FG_COMPUTE_STAGE || (stored && which != DRAW_STORAGE))
        return false;
    if (use->writes || which != DRAW_STORAGE || stages == FG_VERTEX_STAGE)
        return (stages == FG_VERTEX_STAGE) == (stage == FG_VERTEX_STAGE);
    return (!stages || stages & stage) && stores_from(self, stage);
}

static uint64_t elements_of(const script *text, const fg_file_use *use)
{
    const fg_resource_desc *desc = desc_of(text, use);
    if (desc->type == FG_BUFFER)
        return use->use.usage == FG_UNIFORM ? FGI_MIN(desc->size, UNIFORM_BYTES) / 16
                                            : desc->size / 4;
    uint64_t texels = 0;
    for (uint32_t mip = use->use.mip; mip < use->use.mip + use->use.mips; mip++)
        texels += (uint64_t)fgi_mip_extent(desc->width, mip) * fgi_mip_extent(desc->height, mip) *
                  fgi_mip_extent(desc->depth, mip);
    return texels * use->use.layers * desc->samples;
}

typedef struct workload {
    uint64_t elements;
    uint64_t owners; /* the elements of the smallest output: each part must have one to write */
    bool headed;
} workload;

static workload measure(const stand_in *self, command which, fg_stage stage)
{
    workload work = {0, UINT32_MAX, false};
    for (const fg_file_use *use = self->uses; use < self->uses + self->use_count; use++) {
        if (!takes_part(self, which, stage, use))
            continue;
        uint64_t elements = elements_of(self->shared->script, use);
        work.elements += elements << (use->writes && use->use.load != FG_DISCARD);
        if (use->writes) {
            work.owners = FGI_MIN(work.owners, elements);
            work.headed |= self->shared->script->headed[use->resource];
        }
    }
    return work;
}

/* Sets the command's parts, and returns the most elements that one invocation may get. */
static uint64_t share_out(stand_in *self, command which)
{
    workload work = measure(self, which, which == DISPATCH ? FG_COMPUTE_STAGE : FG_FRAGMENT_STAGE);
    uint64_t parts = (uint64_t)self->width * self->height * self->samples;
    if (which == DISPATCH) {
        uint64_t each = work.headed && self->shared->thorough ? THOROUGH_ELEMENTS : LANE_ELEMENTS;
        parts = FGI_MIN(work.elements / (LANES * each) + 1, FG_MAX_GROUPS);
    } else if (which != DRAW_STORAGE) {
        parts *= self->layers;
        parts /= which == DRAW_OVER && self->sparse ? SPARSE_READERS : 1;
    }
    parts = FGI_MAX(FGI_MIN(parts, work.owners), 1);
    self->parts[which] = (uint32_t)parts;
    if (which == DISPATCH)
        return work.elements / LANES / (first_use(self, FG_INDIRECT) ? 1 : parts);
    return FGI_MAX(work.elements / parts, measure(self, which, FG_VERTEX_STAGE).elements);
}

static void survey_targets(stand_in *self, const fg_file_pass *pass)
{
    const script *text = self->shared->script;
    for (const fg_file_use *use = self->uses; use < self->uses + pass->use_count; use++) {
        const fg_resource_desc *desc = desc_of(text, use);
        if (use->use.usage != FG_COLOR && use->use.usage != FG_DEPTH)
            continue;
        self->width = fgi_mip_extent(desc->width, use->use.mip);
        self->height = fgi_mip_extent(desc->height, use->use.mip);
        self->layers = use->use.layers;
        self->samples = desc->samples;
        if (use >= self->uses + self->use_count)
            continue;
        bool discards = use->writes && use->use.load == FG_DISCARD;
        *(discards ? &self->discarded : &self->kept) |= use->use.aspects;
        self->written |= use->writes ? use->use.aspects : 0;
        self->sparse |= use->writes && (use->use.usage == FG_DEPTH || is_integer(desc->format));
    }
    if (pass->viewport.width) {
        self->width = pass->viewport.width;
        self->height = pass->viewport.height;
    }
}

static bool is_needed(const stand_in *self, fg_pass_kind kind, command which)
{
    if (kind != FG_RENDER || which == DISPATCH)
        return kind == FG_COMPUTE && which == DISPATCH;
    bool stores = stores_from(self, FG_VERTEX_STAGE) || stores_from(self, FG_FRAGMENT_STAGE);
    if (which == DRAW_STORAGE)
        return stores;
    if (which == DRAW_COVER)
        return self->discarded;
    /* A cover gives the stencil one value, whatever the inputs. */
    return self->kept || self->discarded == FG_STENCIL_ASPECT || (!stores && !self->discarded);
}

fg_result prepare_stand_in(stand_in *self, const ensemble *shared, uint32_t pass,
                           program_cache *cache, fg_error *error)
{
    const fg_file_pass *declared = &shared->script->file.passes[pass];
    role part = shared->script->roles[pass];
    *self = (stand_in){shared,         pass,        shared->script->file.uses + declared->first_use,
                       part.performed, .layers = 1, .samples = 1};
    if (part.kind == FG_RENDER)
        survey_targets(self, declared);
    uint32_t bound = 0;
    for (uint32_t i = 0; i < self->use_count; i++)
        bound += is_bound(self->uses[i].use.usage);
    if (bound > FG_MAX_BINDINGS)
        return fgi_make_error(
            error, FG_ERROR_UNSUPPORTED,
            "no stand-in can run pass \"%.200s\": its shader would need %u bindings, "
            "and the limit is %d; split the pass",
            declared->name, bound, FG_MAX_BINDINGS);
    for (command which = DISPATCH; which < COMMAND_COUNT; which++) {
        if (!is_needed(self, part.kind, which))
            continue;
        if (share_out(self, which) > MOST_ELEMENTS)
            return fgi_make_error(
                error, FG_ERROR_UNSUPPORTED,
                "no stand-in can run pass \"%.200s\" at this size: one invocation "
                "would read over %d texels or words; lower --scale",
                declared->name, MOST_ELEMENTS);
        if (find_program(cache, self, which, error))
            return error->code;
    }
    return FG_OK;
}

/* ---- Performing ---- */

static void fill_bindings(const stand_in *self, fg_bind *bindings)
{
    for (const fg_file_use *entry = self->uses; entry < self->uses + self->use_count; entry++) {
        const fg_use *use = &entry->use;
        if (is_bound(use->usage))
            *bindings++ = (fg_bind){self->shared->handles[entry->resource],
                                    FG_NEAREST,
                                    use->mip,
                                    use->mips,
                                    use->layer,
                                    use->layers,
                                    .aspects = use->aspects};
    }
}

static fg_buffer_offset feed(const stand_in *self, fg_usage usage, uint64_t offset)
{
    const fg_file_use *use = first_use(self, usage);
    return use ? (fg_buffer_offset){self->shared->handles[use->resource], offset}
               : (fg_buffer_offset){0};
}

static void dispatch(fg_context *context, const stand_in *self, uint32_t seed)
{
    constants values = {seed, .parts = self->parts[DISPATCH]};
    fg_dispatch_desc desc = {.program = self->programs[DISPATCH],
                             .constants = &values,
                             .constants_size = sizeof values,
                             .indirect = feed(self, FG_INDIRECT, HEADER_DISPATCH)};
    desc.groups[0] = desc.indirect.resource.id ? 0 : values.parts;
    fill_bindings(self, desc.bindings);
    fg_dispatch(context, &desc);
}

/* Draws the triangle on each layer, and moves the seed on. */
static void draw(fg_context *context, const stand_in *self, command which, fg_draw_state state,
                 constants *values)
{
    fg_draw_desc desc = {.program = self->programs[which],
                         .constants = values,
                         .constants_size = sizeof *values,
                         .state = state,
                         .vertices = feed(self, FG_VERTEX, HEADER_END),
                         .indices = feed(self, FG_INDEX, HEADER_INDICES),
                         .count = 3};
    desc.indirect =
        feed(self, FG_INDIRECT, desc.indices.resource.id ? HEADER_INDEXED_DRAW : HEADER_DRAW);
    fill_bindings(self, desc.bindings);
    values->parts = self->parts[which];
    values->seed = scramble(values->seed + 1);
    uint32_t layers = which == DRAW_STORAGE ? 1 : self->layers;
    for (values->layer = 0; values->layer < layers; values->layer++)
        fg_draw(context, &desc);
}

/* Every fragment passes a test against the far plane, so a pass that has just cleared its depth
   needs one comparison. Unknown depth needs both. */
static uint32_t depth_tests(const stand_in *self, fg_compare tests[2])
{
    tests[0] = FG_LESS;
    tests[1] = FG_GREATER;
    for (const fg_file_use *use = self->uses; use < self->uses + self->use_count; use++) {
        if (use->use.usage == FG_DEPTH && use->use.aspects & FG_DEPTH_ASPECT & self->kept) {
            fg_depth_clear clear = use->use.clear.depth;
            return use->use.load == FG_CLEAR && clear.depth == 0 && !clear.reversed_z ? 1 : 2;
        }
    }
    tests[0] = FG_ALWAYS;
    return 1;
}

static void draw_over(fg_context *context, const stand_in *self, constants *values)
{
    fg_draw_state state = {.blend = FG_BLEND_PREMULTIPLIED,
                           .depth_write = self->written & FG_DEPTH_ASPECT,
                           .stencil_op = self->written & FG_STENCIL_ASPECT ? FG_STENCIL_INCREMENT
                                                                           : FG_STENCIL_KEEP};
    fg_compare tests[2];
    values->coverage = 128;
    for (uint32_t i = 0, count = depth_tests(self, tests); i < count; i++) {
        state.depth_test = tests[i];
        draw(context, self, DRAW_OVER, state, values);
    }
    if (!(self->kept & FG_STENCIL_ASPECT) || self->written == FG_STENCIL_ASPECT)
        return;
    /* Each value of the stencil's two low bits lets another draw through. */
    state.depth_test = FG_ALWAYS;
    state.stencil_op = FG_STENCIL_KEEP;
    state.stencil_test = FG_EQUAL;
    state.stencil_untested = 0xfc;
    values->coverage = 64;
    for (; state.stencil_reference < 4; state.stencil_reference++)
        draw(context, self, DRAW_OVER, state, values);
}

static void render(fg_context *context, const stand_in *self, uint32_t seed)
{
    fg_rect viewport = fg_viewport(context);
    constants values = {seed, .x = (uint32_t)viewport.x, .y = (uint32_t)viewport.y,
                        .width = self->width, .height = self->height};
    fg_draw_state cover = {.depth_write = self->discarded & FG_DEPTH_ASPECT};
    if (self->discarded & FG_STENCIL_ASPECT) {
        cover.stencil_op = FG_STENCIL_REPLACE;
        cover.stencil_reference = (uint8_t)seed;
    }
    if (self->parts[DRAW_STORAGE])
        draw(context, self, DRAW_STORAGE, (fg_draw_state){0}, &values);
    if (self->parts[DRAW_COVER])
        draw(context, self, DRAW_COVER, cover, &values);
    if (self->parts[DRAW_OVER])
        draw_over(context, self, &values);
}

void perform(fg_context *context, void *user)
{
    const stand_in *self = user;
    uint32_t seed = scramble(scramble(self->shared->frame) + self->index);
    fg_pass_kind kind = self->shared->script->roles[self->index].kind;
    if (kind == FG_RENDER)
        render(context, self, seed);
    else if (kind == FG_COMPUTE)
        dispatch(context, self, seed);
    else if (kind == FG_TRANSFER)
        perform_copies(context, self, seed);
}
