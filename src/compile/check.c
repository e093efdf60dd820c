/* Turns the declared uses into planned ones: grouped by pass, with no default left, and legal. */
#include "compile/cells.h"

#define BIT(usage) (1U << (usage))

enum resource_kind {
    MISSING,
    BUFFER,
    COLOR_TEXTURE,
    DEPTH_TEXTURE
};

static const uint16_t usages_of_resource[] = {
    [BUFFER] = BIT(FG_STORAGE) | BIT(FG_COPY) | BIT(FG_UNIFORM) | BIT(FG_VERTEX) | BIT(FG_INDEX) |
               BIT(FG_INDIRECT),
    [COLOR_TEXTURE] =
        BIT(FG_SAMPLED) | BIT(FG_STORAGE) | BIT(FG_COLOR) | BIT(FG_COPY) | BIT(FG_RESOLVE),
    [DEPTH_TEXTURE] = BIT(FG_SAMPLED) | BIT(FG_DEPTH) | BIT(FG_COPY) | BIT(FG_RESOLVE),
};

static const struct {
    const char *name;
    uint16_t usages, shader_stages;
} pass_kinds[] = {
    [FG_PLAIN] = {"plain", UINT16_MAX, FG_EVERY_STAGE},
    [FG_RENDER] = {"render", UINT16_MAX & ~BIT(FG_COPY), FG_VERTEX_STAGE | FG_FRAGMENT_STAGE},
    [FG_COMPUTE] = {"compute",
                    BIT(FG_SAMPLED) | BIT(FG_STORAGE) | BIT(FG_UNIFORM) | BIT(FG_INDIRECT),
                    FG_COMPUTE_STAGE},
    [FG_TRANSFER] = {"transfer", BIT(FG_COPY), 0},
};

enum {
    COLOR_ACCESS = FG_COLOR_READ | FG_COLOR_WRITE,
    DEPTH_ACCESS = FG_DEPTH_READ | FG_DEPTH_WRITE
};

/* By usage, then read or write. No stages means the shader's; no access means that it cannot be. */
static const fgi_scope scopes[FG_USAGE_COUNT][2] = {
    [FG_SAMPLED] = {{0, FG_SAMPLED_READ, FG_LAYOUT_READ_ONLY}},
    [FG_STORAGE] = {{0, FG_STORAGE_READ, FG_LAYOUT_GENERAL},
                    {0, FG_STORAGE_READ | FG_STORAGE_WRITE, FG_LAYOUT_GENERAL}},
    [FG_COLOR] = {{FG_COLOR_STAGE, FG_COLOR_READ, FG_LAYOUT_ATTACHMENT},
                  {FG_COLOR_STAGE, COLOR_ACCESS, FG_LAYOUT_ATTACHMENT}},
    [FG_DEPTH] = {{FG_DEPTH_STAGE, FG_DEPTH_READ, FG_LAYOUT_READ_ONLY},
                  {FG_DEPTH_STAGE, DEPTH_ACCESS, FG_LAYOUT_ATTACHMENT}},
    [FG_COPY] = {{FG_COPY_STAGE, FG_COPY_READ, FG_LAYOUT_COPY_SOURCE},
                 {FG_COPY_STAGE, FG_COPY_WRITE, FG_LAYOUT_COPY_TARGET}},
    [FG_UNIFORM] = {{0, FG_UNIFORM_READ, 0}},
    [FG_VERTEX] = {{FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ, 0}},
    [FG_INDEX] = {{FG_VERTEX_INPUT_STAGE, FG_INDEX_READ, 0}},
    [FG_INDIRECT] = {{FG_INDIRECT_STAGE, FG_INDIRECT_READ, 0}},
    [FG_RESOLVE] = {{0}, {FG_COLOR_STAGE, COLOR_ACCESS, FG_LAYOUT_ATTACHMENT}},
};

/* The pass whose uses are being made. */
typedef struct maker {
    uint32_t pass, first_use;
    uint32_t usages, shader_stages;
    uint32_t flags;
    bool binds, keeps_targets, repeats;
} maker;

static void describe_resources(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    c->resources = FGI_TAKE(c, fgi_resource, declaration->resource_count);
    for (uint32_t i = 0; i < declaration->resource_count; i++) {
        const fg_declared_resource *declared = &declaration->resources[i];
        fgi_resource *resource = &c->resources[i];
        resource->whole = fgi_whole(&declared->shape);
        resource->wide_bits = NULL;
        resource->last_use = FG_NONE;
        resource->origin = declared->origin;
        resource->usages =
            resource->whole.aspects == FG_COLOR_ASPECT ? COLOR_TEXTURE : DEPTH_TEXTURE;
        if (declared->shape.type <= FG_BUFFER)
            resource->usages = declared->origin ? BUFFER : MISSING;
        resource->split = declared->shape.type > FG_TEXTURE_2D || declared->shape.mips > 1 ||
                          resource->whole.aspects == FGI_DEPTH_STENCIL;
        resource->starts_written =
            declared->origin != FG_TRANSIENT && declared->first != FG_STATE_UNDEFINED;
    }
}

static bool names_a_part(const fg_declared_use *use)
{
    static const fg_range all = {0};
    return memcmp(&use->range, &all, sizeof all) != 0;
}

/* Counts each pass's uses. Returns their indices by pass, or NULL if they came that way. */
static const uint32_t *sort_uses(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    c->passes = FGI_FILLED(c, fg_planned_pass, declaration->pass_count, 0);
    fg_planned_pass *passes = c->passes;
    uint32_t previous = 0;
    bool sorted = true;
    for (uint32_t i = 0; i < declaration->use_count; i++) {
        const fg_declared_use *use = &declaration->uses[i];
        passes[use->pass].use_count++;
        sorted &= use->pass >= previous;
        previous = use->pass;
    }
    if (sorted)
        return NULL;
    uint32_t *order = FGI_TAKE(c, uint32_t, declaration->use_count);
    for (uint32_t i = 0, start = 0; i < declaration->pass_count; start += passes[i++].use_count)
        passes[i].first_use = start;
    for (uint32_t i = 0; i < declaration->use_count; i++)
        order[passes[declaration->uses[i].pass].first_use++] = i;
    return order;
}

static FGI_COLD _Noreturn void reject_usage(fgi_compiler *c, const fg_declared_use *use)
{
    static const char *const kinds[] = {"", "a buffer", "a colour texture",
                                        "a depth or stencil texture"};
    const char *pass = FGI_PASS(c, use->pass);
    const char *name = FGI_RESOURCE(c, use->resource);
    const char *usage = fgi_usage_name(use->usage);
    uint32_t kind = c->resources[use->resource].usages;
    uint32_t pass_kind = c->job.declaration.passes[use->pass].kind;
    if (kind == MISSING && use->resource == 0)
        fgi_reject_frame(
            c, FG_ERROR_ATTACHMENTS,
            "pass \"%s\" uses the back buffer, but this frame has none; give fg_begin one, or "
            "the pass a target with fg_renders",
            pass);
    if (kind == MISSING)
        fgi_reject_frame(
            c, FG_ERROR_STALE_HANDLE,
            "pass \"%s\" uses \"%s\", which was destroyed since; destroy it after the frame", pass,
            name);
    if (!(usages_of_resource[kind] & BIT(use->usage)))
        fgi_reject_frame(
            c, FG_ERROR_USAGE,
            "pass \"%s\" uses \"%s\" as %s, which %s cannot be; change the usage or the format",
            pass, name, usage, kinds[kind]);
    if (!(pass_kinds[pass_kind].usages & BIT(use->usage)))
        fgi_reject_frame(
            c, FG_ERROR_USAGE,
            "pass \"%s\" uses \"%s\" as %s, which a %s pass cannot; move that to a pass of "
            "another kind",
            pass, name, usage, pass_kinds[pass_kind].name);
    fgi_reject_frame(c, FG_ERROR_USAGE,
                     "pass \"%s\" writes \"%s\" as %s, which only reads; use fg_reads", pass, name,
                     usage);
}

static FGI_COLD _Noreturn void reject_use(fgi_compiler *c, const fg_declared_use *use,
                                          const char *fault)
{
    const fg_shape *shape = fgi_shape(c, use->resource);
    fgi_reject_frame(c, FG_ERROR_USAGE,
                     "pass \"%s\" uses \"%s\" (%u mips, %u layers) as %s, but %s",
                     FGI_PASS(c, use->pass), FGI_RESOURCE(c, use->resource), shape->mips,
                     shape->layers, fgi_usage_name(use->usage), fault);
}

static uint8_t view_of(fgi_compiler *c, const fg_declared_use *use, fg_range range)
{
    const fg_shape *shape = fgi_shape(c, use->resource);
    uint8_t type = shape->type;
    if (fgi_is_target(use->usage))
        return range.layers > 1 ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    bool layered = type == FG_TEXTURE_ARRAY || type == FG_TEXTURE_CUBE;
    if (!range.view && layered && use->range.layers == 1)
        return FG_TEXTURE_2D;
    if (!range.view)
        return layered && range.layers != shape->layers ? FG_TEXTURE_ARRAY : type;
    bool flat = layered || type == FG_TEXTURE_2D;
    if (range.view == FG_TEXTURE_2D      ? flat && range.layers == 1
        : range.view == FG_TEXTURE_ARRAY ? flat
        : range.view == FG_TEXTURE_CUBE  ? type == FG_TEXTURE_CUBE && range.layers % 6 == 0
                                         : range.view == type)
        return range.view;
    reject_use(c, use, "those layers cannot be seen as that type of view; leave `view` 0");
}

static FGI_NOINLINE fg_range range_of(fgi_compiler *c, const fg_declared_use *use)
{
    const fg_shape *shape = fgi_shape(c, use->resource);
    fg_range range = use->range;
    bool target = fgi_is_target(use->usage);
    uint32_t layers = shape->layers;
    if (range.mip >= shape->mips || range.mip + range.mips > shape->mips)
        reject_use(c, use, "names a mip that it does not have");
    if (target && shape->type == FG_TEXTURE_3D)
        layers = fgi_mip_extent(shape->depth, range.mip);
    if (range.layer >= layers || range.layer + range.layers > layers)
        reject_use(c, use, "names a layer that it does not have");
    if (target && range.mips > 1)
        reject_use(c, use, "a target is one mip; give each mip a pass");
    if (range.aspects & ~fgi_aspects(shape))
        reject_use(c, use, "names an aspect that its format does not have");
    if (!range.mips)
        range.mips = target ? 1 : (uint8_t)(shape->mips - range.mip);
    if (!range.layers)
        range.layers = (uint16_t)(layers - range.layer);
    if (range.aspects == FGI_DEPTH_STENCIL && use->usage == FG_SAMPLED)
        reject_use(c, use, "a shader sees one aspect at a time; declare a read of each");
    if (!range.aspects)
        range.aspects = fgi_aspects(shape);
    if (range.aspects == FGI_DEPTH_STENCIL && use->usage == FG_SAMPLED)
        range.aspects = FG_DEPTH_ASPECT;
    range.view = view_of(c, use, range);
    return range;
}

/* For all but a whole resource of one subresource. */
static FGI_NOINLINE void narrow(fgi_compiler *c, const fg_declared_use *declared,
                                fg_planned_use *use, fgi_touch *touch)
{
    fg_range whole = c->resources[use->resource].whole;
    use->range = touch->range = range_of(c, declared);
    if (whole.view == FG_TEXTURE_3D) { /* its slices share one subresource */
        const fg_shape *shape = fgi_shape(c, use->resource);
        if (fgi_is_target(use->usage) &&
            use->range.layers < fgi_mip_extent(shape->depth, use->range.mip)) {
            if (use->load == FG_CLEAR && !(touch->flags & FGI_BOUND))
                reject_use(c, declared, "only a render pass can clear some slices; make it one");
            touch->flags = FGI_WRITES | FGI_TAKES_ZEROS;
        }
        touch->range = fgi_tracked(&c->resources[use->resource], use);
    }
    touch->mask = fgi_mask_of(whole, touch->range);
}

static void finish_target(fgi_compiler *c, const maker *m, fg_planned_use *use, fgi_touch *touch)
{
    if (m->keeps_targets && use->load != FG_READ_ONLY)
        use->load = FG_KEEP;
    if (m->binds)
        touch->flags |= FGI_BOUND;
    /* Vulkan resolves depth in the colour stage. A pass that may merge with one that resolves must
       be ready for that. */
    if (c->resources[use->resource].usages != DEPTH_TEXTURE)
        return;
    if (use->usage == FG_RESOLVE) {
        use->stages |= FG_DEPTH_STAGE;
        use->access |= DEPTH_ACCESS;
    } else if (fgi_shape(c, use->resource)->samples > 1) {
        use->stages |= FG_COLOR_STAGE;
        use->access |= FG_COLOR_READ;
    }
}

static FGI_INLINE void add_use(fgi_compiler *c, maker *m, const fg_declared_use *declared,
                               uint32_t declared_index)
{
    static const uint8_t flags_of_load[] = {[FG_KEEP] = FGI_WRITES | FGI_TAKES_ZEROS,
                                            [FG_CLEAR] = FGI_WRITES | FGI_OVERWRITES,
                                            [FG_DISCARD] = FGI_WRITES | FGI_OVERWRITES,
                                            [FG_CLEAR_VIEWPORT] = FGI_WRITES | FGI_TAKES_ZEROS,
                                            [FG_READ_ONLY] = 0};
    fgi_resource *resource = &c->resources[declared->resource];
    fgi_scope scope = scopes[declared->usage][declared->load != FG_READ_ONLY];
    if (!(m->usages & usages_of_resource[resource->usages] & BIT(declared->usage)) || !scope.access)
        reject_usage(c, declared);
    if (!scope.stages) {
        scope.stages = declared->stages ? declared->stages : (uint16_t)m->shader_stages;
        if (scope.stages & ~m->shader_stages && m->shader_stages != FG_EVERY_STAGE)
            reject_use(c, declared, "names a shader stage that this kind of pass does not have");
    }
    uint32_t index = c->use_count++;
    fg_planned_use *use = &c->uses[index];
    fgi_touch *touch = &c->touches[index];
    *use = (fg_planned_use){
        .resource = declared->resource,
        .declared = declared_index,
        .range = resource->whole,
        .stages = scope.stages,
        .access = scope.access,
        .usage = declared->usage,
        .load = declared->load,
        .slot = declared->slot,
        .layout = resource->usages == BUFFER ? FG_LAYOUT_UNDEFINED : scope.layout,
    };
    touch->flags = 0;
    if (fgi_is_target(use->usage))
        finish_target(c, m, use, touch);
    else if (use->load == FG_CLEAR_VIEWPORT)
        reject_use(c, declared, "FG_CLEAR_VIEWPORT is for targets; use FG_CLEAR");
    if (m->flags & FG_PASS_IDLE && use->load != FG_READ_ONLY)
        use->load = FG_KEEP;
    touch->flags |= flags_of_load[use->load];
    touch->stages = use->stages;
    touch->access = use->access;
    touch->range = resource->whole;
    touch->mask = 1;
    if (resource->split || names_a_part(declared))
        narrow(c, declared, use, touch);

    touch->state = FG_NONE;
    if (resource->last_use - m->first_use < index - m->first_use) {
        touch->state = resource->last_use;
        use->repeat = m->repeats = true;
    }
    resource->last_use = index;
}

/* Depth and stencil load and store apart, so each gets a use. */
static FGI_NOINLINE void add_depth_and_stencil(fgi_compiler *c, maker *m, uint32_t declared_index)
{
    fg_declared_use half = c->job.declaration.uses[declared_index];
    uint32_t aspects = half.range.aspects ? half.range.aspects : FGI_DEPTH_STENCIL;
    for (uint32_t aspect = 1; aspect <= FG_STENCIL_ASPECT; aspect *= 2)
        if (aspects & aspect) {
            half.range.aspects = (uint8_t)aspect;
            add_use(c, m, &half, declared_index);
        }
}

static void make_pass(fgi_compiler *c, uint32_t pass, const uint32_t *order, uint32_t position)
{
    const fg_declaration *declaration = &c->job.declaration;
    fg_declared_pass key = declaration->passes[pass];
    fg_planned_pass *planned = &c->passes[pass];
    maker m = {
        .pass = pass,
        .first_use = c->use_count,
        .usages = pass_kinds[key.kind].usages,
        .shader_stages = pass_kinds[key.kind].shader_stages,
        .flags = key.flags,
        .binds = key.kind == FG_RENDER && !(key.flags & (FG_PASS_FACTORY | FG_PASS_IDLE)),
        .keeps_targets = key.flags & FG_PASS_FACTORY,
    };
    for (uint32_t end = position + planned->use_count; position < end; position++) {
        uint32_t index = order ? order[position] : position;
        const fg_declared_use *declared = &declaration->uses[index];
        if (declared->usage == FG_DEPTH &&
            c->resources[declared->resource].whole.aspects == FGI_DEPTH_STENCIL)
            add_depth_and_stencil(c, &m, index);
        else if (declared->usage != FG_NO_USAGE)
            add_use(c, &m, declared, index);
    }
    planned->first_use = m.first_use;
    planned->use_count = c->use_count - m.first_use;
    if (m.repeats)
        fgi_resolve_overlaps(c, pass);
    if (key.kind == FG_RENDER || key.kind == FG_PLAIN)
        fgi_assign_slots(c, pass);
}

void fgi_check(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    describe_resources(c);
    const uint32_t *order = sort_uses(c);
    c->use_count = 0;
    c->use_capacity = 2 * declaration->use_count;
    c->uses = FGI_TAKE(c, fg_planned_use, c->use_capacity);
    c->touches = FGI_TAKE(c, fgi_touch, c->use_capacity);
    for (uint32_t pass = 0, position = 0; pass < declaration->pass_count; pass++) {
        uint32_t count = c->passes[pass].use_count;
        make_pass(c, pass, order, position);
        position += count;
    }
}
