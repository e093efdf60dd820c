/* Turns the declared uses into planned ones: grouped by pass, with no default left, and legal. */
#include "compile/cells.h"

#define BIT(usage) (1U << (usage))

enum {
    BUFFER_USAGES = BIT(FG_STORAGE) | BIT(FG_COPY) | BIT(FG_UNIFORM) | BIT(FG_VERTEX) |
                    BIT(FG_INDEX) | BIT(FG_INDIRECT),
    COLOR_USAGES =
        BIT(FG_SAMPLED) | BIT(FG_STORAGE) | BIT(FG_COLOR) | BIT(FG_COPY) | BIT(FG_RESOLVE),
    DEPTH_USAGES = BIT(FG_SAMPLED) | BIT(FG_DEPTH) | BIT(FG_COPY) | BIT(FG_RESOLVE),
    COLOR_ACCESS = FG_COLOR_READ | FG_COLOR_WRITE,
    DEPTH_ACCESS = FG_DEPTH_READ | FG_DEPTH_WRITE,
    STORAGE_ACCESS = FG_STORAGE_READ | FG_STORAGE_WRITE,
    GRAPHICS_SHADERS = FG_VERTEX_STAGE | FG_FRAGMENT_STAGE,
    KEEPS = FGI_WRITES | FGI_TAKES_ZEROS,
    REPLACES = FGI_WRITES | FGI_OVERWRITES
};

/* What a usage with a load means in a kind of pass; with no access, it cannot be. It is laid out as
 * the end of a touch, and copied there at once. */
typedef struct meaning {
    uint16_t stages, access;
    uint8_t flags, layout;
    bool unusual, fresh;
} meaning;

_Static_assert(offsetof(fgi_touch, fresh) - offsetof(fgi_touch, stages) == offsetof(meaning, fresh),
               "a meaning is the end of a touch");

/* clang-format off */
#define MEANING(stages, access, flags, layout, odd) {stages, access, flags, layout, odd, false}
#define READ(stages, access, layout, flags)                                                        \
    [FG_READ_ONLY] = MEANING(stages, access, flags, layout, false)
#define WRITE(stages, access, layout, flags)                                                       \
    [FG_KEEP] = MEANING(stages, access, (flags) | KEEPS, layout, false),                           \
    [FG_CLEAR] = MEANING(stages, access,                                                           \
        (flags) | REPLACES | ((flags) & FGI_BOUND ? 0 : FGI_CLEARS), layout, false),               \
    [FG_DISCARD] = MEANING(stages, access, (flags) | REPLACES, layout, false),                     \
    [FG_CLEAR_VIEWPORT] = MEANING(stages, access, (flags) | KEEPS, layout, true)
#define SHADER_MEANINGS(stages)                                                                    \
    [FG_SAMPLED] = {READ(stages, FG_SAMPLED_READ, FG_LAYOUT_READ_ONLY, 0)},                        \
    [FG_STORAGE] = {READ(stages, FG_STORAGE_READ, FG_LAYOUT_GENERAL, 0),                           \
                    WRITE(stages, STORAGE_ACCESS, FG_LAYOUT_GENERAL, 0)},                          \
    [FG_UNIFORM] = {READ(stages, FG_UNIFORM_READ, 0, 0)},                                          \
    [FG_INDIRECT] = {READ(FG_INDIRECT_STAGE, FG_INDIRECT_READ, 0, 0)}
#define DRAW_MEANINGS(target)                                                                      \
    [FG_COLOR] = {READ(FG_COLOR_STAGE, FG_COLOR_READ, FG_LAYOUT_ATTACHMENT, target),               \
                  WRITE(FG_COLOR_STAGE, COLOR_ACCESS, FG_LAYOUT_ATTACHMENT, target)},              \
    [FG_DEPTH] = {READ(FG_DEPTH_STAGE, FG_DEPTH_READ, FG_LAYOUT_READ_ONLY, target),                \
                  WRITE(FG_DEPTH_STAGE, DEPTH_ACCESS, FG_LAYOUT_ATTACHMENT, target)},              \
    [FG_RESOLVE] = {[FG_DISCARD] = MEANING(FG_COLOR_STAGE, COLOR_ACCESS, (target) | REPLACES,      \
                                           FG_LAYOUT_ATTACHMENT, true)},                           \
    [FG_VERTEX] = {READ(FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ, 0, 0)},                             \
    [FG_INDEX] = {READ(FG_VERTEX_INPUT_STAGE, FG_INDEX_READ, 0, 0)}
#define COPY_MEANINGS                                                                              \
    [FG_COPY] = {READ(FG_COPY_STAGE, FG_COPY_READ, FG_LAYOUT_COPY_SOURCE, 0),                      \
                 WRITE(FG_COPY_STAGE, FG_COPY_WRITE, FG_LAYOUT_COPY_TARGET, 0)}
/* clang-format on */

typedef meaning meanings_of_kind[FG_USAGE_COUNT][8];

static const meanings_of_kind meanings[] = {
    [FG_PLAIN] = {SHADER_MEANINGS(FG_EVERY_STAGE), DRAW_MEANINGS(FGI_TARGET), COPY_MEANINGS},
    [FG_RENDER] = {SHADER_MEANINGS(GRAPHICS_SHADERS), DRAW_MEANINGS(FGI_TARGET | FGI_BOUND)},
    [FG_COMPUTE] = {SHADER_MEANINGS(FG_COMPUTE_STAGE)},
    [FG_TRANSFER] = {COPY_MEANINGS},
};

static FGI_NOINLINE void describe_outsider(fgi_compiler *c, fgi_resource *resource,
                                           const fg_declared_resource *declared)
{
    if (declared->origin == FG_VACANT) {
        resource->usages = 0;
        return;
    }
    c->outsiders[c->outsider_count++] = resource;
    resource->starts_written = declared->first != FG_STATE_UNDEFINED;
}

static void describe_resources(fgi_compiler *c)
{
    uint32_t count = c->job.declaration.resource_count;
    const fg_declared_resource *declared = c->job.declaration.resources;
    fgi_resource *resource = c->resources = FGI_TAKE(c, fgi_resource, count);
    c->outsiders = FGI_TAKE(c, fgi_resource *, count);
    c->outsider_count = 0;
    for (uint32_t i = 0; i < count; i++, declared++, resource++) {
        const fg_shape *shape = &declared->shape;
        resource->written = resource->needed = (fgi_cells){0};
        resource->state = &c->undefined;
        resource->rows = NULL;
        resource->first_node = NULL;
        resource->whole = fgi_whole(shape);
        resource->needs.size = 0;
        resource->planned =
            (fg_planned_resource){.heap = FG_NONE, .first_step = FG_NONE, .last_step = FG_NONE};
        resource->index = i;
        resource->last_use = FG_NONE;
        resource->usages = shape->format >= FG_DEPTH16_UNORM ? DEPTH_USAGES : COLOR_USAGES;
        resource->access = 0;
        resource->origin = declared->origin;
        resource->layout_mask = UINT8_MAX;
        resource->unusual = shape->type > FG_TEXTURE_2D || (shape->mips | shape->samples) > 1 ||
                            resource->whole.aspects == FGI_DEPTH_STENCIL;
        resource->starts_written = false;
        if (shape->type == FG_BUFFER) {
            resource->usages = BUFFER_USAGES;
            resource->layout_mask = 0;
        }
        if (declared->origin != FG_TRANSIENT)
            describe_outsider(c, resource, declared);
        if (resource->unusual || declared->origin > FG_TRANSIENT) {
            fgi_reset_cells(c, &resource->written, resource->whole, resource->starts_written);
            fgi_reset_cells(c, &resource->needed, resource->whole,
                            declared->origin != FG_TRANSIENT);
        }
    }
}

/* The uses by pass, and where each was declared. */
typedef struct sorted_uses {
    const fg_declared_use *items;
    const uint32_t *indices; /* NULL if they came that way */
} sorted_uses;

static bool is_sorted(const fg_declared_use *use, const fg_declared_use *end)
{
    for (; end - use > 2; use += 2)
        if (use[0].pass > use[1].pass || use[1].pass > use[2].pass)
            return false;
    return use->pass <= end[-1].pass;
}

static sorted_uses sort_uses(fgi_compiler *c)
{
    const fg_declared_use *uses = c->job.declaration.uses;
    uint32_t count = c->job.declaration.use_count;
    if (!count || is_sorted(uses, uses + count))
        return (sorted_uses){uses, NULL};
    uint32_t *starts = FGI_FILLED(c, uint32_t, c->job.declaration.pass_count + 1, 0);
    fg_declared_use *items = FGI_TAKE(c, fg_declared_use, count);
    uint32_t *indices = FGI_TAKE(c, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        starts[uses[i].pass + 1]++;
    for (uint32_t pass = 1; pass < c->job.declaration.pass_count; pass++)
        starts[pass] += starts[pass - 1];
    for (uint32_t i = 0; i < count; i++) {
        indices[starts[uses[i].pass]] = i;
        items[starts[uses[i].pass]++] = uses[i];
    }
    return (sorted_uses){items, indices};
}

static FGI_COLD _Noreturn void reject_usage(fgi_compiler *c, const fg_declared_use *use)
{
    static const char *const pass_kinds[] = {"plain", "render", "compute", "transfer"};
    const char *pass = FGI_PASS(c, use->pass);
    const char *name = FGI_RESOURCE(c, use->resource);
    const char *usage = fgi_usage_name(use->usage);
    uint32_t usages = c->resources[use->resource].usages;
    uint32_t kind = c->job.declaration.passes[use->pass].kind;
    const char *texture =
        usages == COLOR_USAGES ? "a colour texture" : "a depth or stencil texture";
    if (!usages && use->resource == 0)
        fgi_reject_frame(c, FG_ERROR_ATTACHMENTS,
                         "pass \"%.200s\" uses the back buffer, but this frame has none; give "
                         "fg_begin one, or the pass a target with fg_renders",
                         pass);
    if (!usages)
        fgi_reject_frame(c, FG_ERROR_STALE_HANDLE,
                         "pass \"%.200s\" uses \"%.200s\", which was destroyed since; destroy it "
                         "after the frame",
                         pass, name);
    if (!(usages & BIT(use->usage)))
        fgi_reject_frame(c, FG_ERROR_USAGE,
                         "pass \"%.200s\" uses \"%.200s\" as %s, which %s cannot be; change the "
                         "usage or the format",
                         pass, name, usage, usages == BUFFER_USAGES ? "a buffer" : texture);
    if (!meanings[kind][use->usage][FG_READ_ONLY].access)
        fgi_reject_frame(c, FG_ERROR_USAGE,
                         "pass \"%.200s\" uses \"%.200s\" as %s, which a %s pass cannot; move that "
                         "to a pass of another kind",
                         pass, name, usage, pass_kinds[kind]);
    fgi_reject_frame(c, FG_ERROR_USAGE,
                     "pass \"%.200s\" writes \"%.200s\" as %s, which only reads; use fg_reads",
                     pass, name, usage);
}

/* Makes the use as if it were of the commonest kind. Returns whether it is. */
static FGI_INLINE bool add_use(fgi_resource *resource, const fg_declared_use *declared,
                               const meaning *m, uint8_t odd_pass, fg_planned_use *use,
                               fgi_touch *touch)
{
    uint64_t part;
    memcpy(&part, &declared->range, sizeof part);
    touch->resource = resource;
    touch->mask = 1;
    memcpy(&touch->stages, m, sizeof *m);
    uint8_t layout = touch->layout = m->layout & resource->layout_mask;
    use->resource = declared->resource;
    use->range = touch->range = resource->whole;
    memcpy(&use->stages, &m->stages, 2 * sizeof m->stages);
    memcpy(&use->usage, &declared->usage, 4); /* with load and slot; `layout` takes the fourth */
    use->layout = layout;
    return !part && !(uint8_t)(declared->stages | (uint8_t)m->unusual | (uint8_t)resource->unusual |
                               odd_pass);
}

/* Where the walk over the declared uses has got to. */
typedef struct cursor {
    const fg_declared_use *declared, *end;
    uint32_t position;
} cursor;

static FGI_INLINE void add_pass(fgi_compiler *c, uint32_t pass, cursor *at)
{
    fg_declared_pass key = c->job.declaration.passes[pass];
    const meanings_of_kind *table = &meanings[key.kind];
    uint32_t first = c->use_count;
    uint32_t index = first;
    fg_planned_use *use = &c->uses[first];
    fgi_touch *touch = &c->touches[first];
    c->passes[pass] = (fg_planned_pass){first, .step = FG_NONE};
    for (; at->declared != at->end && at->declared->pass == pass; at->declared++, at->position++) {
        const fg_declared_use *declared = at->declared;
        fgi_resource *resource = &c->resources[declared->resource];
        const meaning *m = &(*table)[declared->usage][declared->load];
        if (!m->access || !(resource->usages >> declared->usage & 1)) {
            if (declared->usage != FG_NO_USAGE)
                reject_usage(c, declared);
            continue;
        }
        if (resource->last_use + 1 > first)
            c->passes[pass].repeats = true;
        resource->last_use = touch->use = index;
        use->declared = at->position;
        if (add_use(resource, declared, m, key.flags & (FG_PASS_FACTORY | FG_PASS_IDLE), use,
                    touch)) {
            index++, use++, touch++;
        } else {
            index +=
                fgi_refine_use(c, declared, index, c->job.declaration.use_count - at->position);
            use = &c->uses[index];
            touch = &c->touches[index];
        }
    }
    c->use_count = index;
    c->passes[pass].use_count = index - first;
    if (c->passes[pass].repeats)
        fgi_resolve_overlaps(c, pass);
}

void fgi_check(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    describe_resources(c);
    sorted_uses uses = sort_uses(c);
    c->use_count = 0;
    c->use_capacity = declaration->use_count + declaration->use_count / 16 + 4;
    c->uses = FGI_KEEP(c, fg_planned_use, c->use_capacity);
    c->passes = FGI_KEEP(c, fg_planned_pass, declaration->pass_count);
    c->touches = FGI_TAKE(c, fgi_touch, 2 * declaration->use_count);
    c->targets = FGI_TAKE(c, fg_attachment, 2 * declaration->use_count);
    c->target_starts = FGI_TAKE(c, uint32_t, declaration->pass_count + 1);
    cursor at = {uses.items, uses.items ? uses.items + declaration->use_count : NULL, 0};
    uint32_t targets = 0;
    for (uint32_t pass = 0; pass < declaration->pass_count; pass++) {
        add_pass(c, pass, &at);
        c->target_starts[pass] = targets;
        if (declaration->passes[pass].kind <= FG_RENDER)
            targets += fgi_list_targets(c, pass, &c->targets[targets]);
    }
    c->target_starts[declaration->pass_count] = targets;
    for (uint32_t i = 0; uses.indices && i < c->use_count; i++)
        c->uses[i].declared = uses.indices[c->uses[i].declared];
}
