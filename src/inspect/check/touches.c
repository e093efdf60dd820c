/* What each pass touches, worked out from the raw declaration, and the cells of a range. */
#include "inspect/check/checker.h"

#include <stdlib.h>

uint8_t fgi_check_aspects(const checker *c, uint32_t resource)
{
    const fg_format_info *format = fg_describe_format(c->declared.resources[resource].shape.format);
    return format ? format->aspects : FG_COLOR_ASPECT;
}

static uint16_t layers_at(const fg_shape *shape, uint32_t mip)
{
    uint32_t slices = (uint32_t)shape->depth >> mip;
    return (uint16_t)(shape->type == FG_TEXTURE_3D ? FGI_MAX(slices, 1) : shape->layers);
}

fg_range fgi_check_whole(const checker *c, uint32_t resource)
{
    const fg_shape *shape = &c->declared.resources[resource].shape;
    return (fg_range){0, layers_at(shape, 0), 0, shape->mips, fgi_check_aspects(c, resource), 0};
}

fg_range fgi_check_attached(const checker *c, const fg_attachment *attachment, uint32_t use)
{
    fg_range range = c->plan->uses[use].range;
    range.aspects = attachment->slot == FG_STENCIL_SLOT ? FG_STENCIL_ASPECT
                    : attachment->slot == FG_DEPTH_SLOT ? FG_DEPTH_ASPECT
                                                        : FG_COLOR_ASPECT;
    return range;
}

bool fgi_check_covers(fg_range outer, fg_range inner)
{
    return outer.mip <= inner.mip && outer.mip + outer.mips >= inner.mip + inner.mips &&
           outer.layer <= inner.layer && outer.layer + outer.layers >= inner.layer + inner.layers &&
           !(inner.aspects & ~outer.aspects);
}

/* ---- Cells ---- */

check_cursor fgi_check_first(const checker *c, const check_grid *grid, uint32_t resource,
                             fg_range range)
{
    const fg_shape *shape = &c->declared.resources[resource].shape;
    bool two_planes = grid->grain != CHECK_LAYOUTS &&
                      fgi_check_aspects(c, resource) == (FG_DEPTH_ASPECT | FG_STENCIL_ASPECT);
    bool layered = shape->type != FG_TEXTURE_3D || grid->grain == CHECK_CONTENTS;
    check_cursor at = {.mip = range.mip,
                       .end_mip = (uint32_t)range.mip + range.mips,
                       .first_layer = layered ? range.layer : 0,
                       .end_layer = layered ? (uint32_t)range.layer + range.layers : 1,
                       .first_plane = two_planes && !(range.aspects & FG_DEPTH_ASPECT),
                       .end_plane = two_planes && range.aspects & FG_STENCIL_ASPECT ? 2 : 1,
                       .layers = layered ? layers_at(shape, 0) : 1,
                       .planes = two_planes ? 2 : 1,
                       .base = grid->bases[resource]};
    /* A range with every slice of its first mip has all of the volume there and below. */
    if (layered && !range.layer && range.layers == layers_at(shape, range.mip))
        at.end_layer = at.layers;
    at.layer = at.first_layer;
    at.plane = at.first_plane;
    at.cell = at.base + ((size_t)at.mip * at.layers + at.layer) * at.planes + at.plane;
    return at;
}

void fgi_check_next(check_cursor *at)
{
    if (++at->plane == at->end_plane) {
        at->plane = at->first_plane;
        if (++at->layer == at->end_layer) {
            at->layer = at->first_layer;
            at->mip++;
        }
    }
    at->cell = at->base + ((size_t)at->mip * at->layers + at->layer) * at->planes + at->plane;
}

bool fgi_check_grid(checker *c, check_grid *grid, check_grain grain)
{
    *grid = (check_grid){grain, fgi_check_take(c, c->declared.resource_count, sizeof(size_t)), 0};
    for (uint32_t i = 0; grid->bases && i < c->declared.resource_count; i++) {
        check_cursor at = fgi_check_first(c, grid, i, fgi_check_whole(c, i));
        grid->bases[i] = grid->count;
        grid->count += (size_t)at.end_mip * at.layers * at.planes;
    }
    return grid->bases;
}

/* ---- Touches ---- */

static const struct {
    uint16_t stages, read, write;
} usages[FG_USAGE_COUNT] = {
    [FG_SAMPLED] = {CHECK_SHADER_STAGES, FG_SAMPLED_READ, 0},
    [FG_STORAGE] = {CHECK_SHADER_STAGES, FG_STORAGE_READ, FG_STORAGE_WRITE},
    [FG_COLOR] = {FG_COLOR_STAGE, FG_COLOR_READ, FG_COLOR_READ | FG_COLOR_WRITE},
    [FG_DEPTH] = {FG_DEPTH_STAGE, FG_DEPTH_READ, FG_DEPTH_READ | FG_DEPTH_WRITE},
    [FG_COPY] = {FG_COPY_STAGE, FG_COPY_READ, FG_COPY_WRITE},
    [FG_UNIFORM] = {CHECK_SHADER_STAGES, FG_UNIFORM_READ, 0},
    [FG_VERTEX] = {FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ, 0},
    [FG_INDEX] = {FG_VERTEX_INPUT_STAGE, FG_INDEX_READ, 0},
    [FG_INDIRECT] = {FG_INDIRECT_STAGE, FG_INDIRECT_READ, 0},
    [FG_RESOLVE] = {FG_COLOR_STAGE, 0, FG_COLOR_WRITE}, /* of depth too */
};

static bool is_target(uint32_t usage)
{
    return usage == FG_COLOR || usage == FG_DEPTH || usage == FG_RESOLVE;
}

static fg_range resolve_range(const checker *c, const fg_declared_use *use)
{
    const fg_shape *shape = &c->declared.resources[use->resource].shape;
    uint8_t aspects = fgi_check_aspects(c, use->resource);
    fg_range range = use->range;
    if (!range.mips)
        range.mips = is_target(use->usage) ? 1 : (uint8_t)(shape->mips - range.mip);
    if (shape->type == FG_TEXTURE_3D && !is_target(use->usage))
        range.layer = range.layers = 0;
    if (!range.layers)
        range.layers = (uint16_t)(layers_at(shape, range.mip) - range.layer);
    if (!range.aspects && usages[use->usage].stages == CHECK_SHADER_STAGES)
        range.aspects = aspects & FG_DEPTH_ASPECT;
    range.aspects = range.aspects ? range.aspects & aspects : aspects;
    return range;
}

static check_touch make_touch(const checker *c, uint32_t index)
{
    const fg_declared_use *use = &c->declared.uses[index];
    const fg_declared_pass *pass = &c->declared.passes[use->pass];
    check_touch touch = {use->pass,
                         use->resource,
                         index,
                         resolve_range(c, use),
                         .stages = usages[use->usage].stages,
                         .usage = use->usage,
                         .load = use->load,
                         .slot = use->slot};
    touch.access = check_writes(&touch) ? usages[use->usage].write : usages[use->usage].read;
    if (touch.stages == CHECK_SHADER_STAGES && use->stages)
        touch.stages = use->stages;
    else if (touch.stages == CHECK_SHADER_STAGES && pass->kind != FG_PLAIN)
        touch.stages &= pass->kind == FG_COMPUTE ? FG_COMPUTE_STAGE : (uint16_t)~FG_COMPUTE_STAGE;

    bool chosen_later = pass->flags & FG_PASS_FACTORY && is_target(use->usage);
    if (pass->flags & FG_PASS_IDLE || chosen_later) {
        touch.load = check_writes(&touch) ? FG_KEEP : FG_READ_ONLY;
        touch.slot = FG_NO_SLOT;
    }
    return touch;
}

static bool same_view(const check_touch *a, const check_touch *b)
{
    return a->resource == b->resource && a->usage == b->usage && a->range.mip == b->range.mip &&
           a->range.layer == b->range.layer && a->range.layers == b->range.layers;
}

static void share_slot(checker *c, check_touch *touch)
{
    CHECK_EACH_TOUCH (other, c, touch->pass) {
        if (touch->slot != FG_NO_SLOT)
            return;
        if (same_view(touch, other))
            touch->slot = other->slot;
    }
}

/* Where the descriptor names no target, the pass draws into its colour and depth uses. Colours take
   their slots in the order of their writes. */
static void assign_slots(checker *c, uint32_t pass)
{
    const fg_declared_pass *declared = &c->declared.passes[pass];
    if (declared->kind != FG_RENDER ||
        declared->flags & (FG_PASS_IDLE | FG_PASS_FACTORY | FG_PASS_NO_TARGETS))
        return;
    bool described = false;
    CHECK_EACH_TOUCH (touch, c, pass)
        described |= touch->slot != FG_NO_SLOT;
    uint8_t colors = 0;
    CHECK_EACH_TOUCH (touch, c, pass) {
        if (!is_target(touch->usage) || (touch->usage == FG_COLOR && !check_writes(touch)))
            continue;
        share_slot(c, touch);
        if (touch->slot == FG_NO_SLOT && !described)
            touch->slot = touch->usage == FG_DEPTH ? FG_DEPTH_SLOT : colors++;
    }
    CHECK_EACH_TOUCH (touch, c, pass)
        if (touch->usage == FG_COLOR)
            share_slot(c, touch);
}

/* A resolve has as many layers as its source. */
static void size_resolves(checker *c, uint32_t pass)
{
    CHECK_EACH_TOUCH (touch, c, pass)
        if (touch->usage == FG_RESOLVE)
            CHECK_EACH_TOUCH (source, c, pass)
                if (check_is_attachment(source) && source->slot == touch->slot)
                    touch->range.layers = source->range.layers;
}

static int compare_touches(const void *left, const void *right)
{
    static const int turns[] = {[FG_CLEAR] = 0,
                                [FG_READ_ONLY] = 1,
                                [FG_DISCARD] = 2,
                                [FG_KEEP] = 3,
                                [FG_CLEAR_VIEWPORT] = 3};
    const check_touch *a = left, *b = right;
    if (a->resource != b->resource)
        return a->resource < b->resource ? -1 : 1;
    if (turns[a->load] != turns[b->load])
        return turns[a->load] - turns[b->load];
    return a->declared < b->declared ? -1 : 1;
}

bool fgi_check_gather(checker *c)
{
    c->passes = fgi_check_take(c, c->declared.pass_count, sizeof *c->passes);
    c->touches = fgi_check_take(c, c->declared.use_count, sizeof *c->touches);
    if (!c->passes || !c->touches)
        return false;
    for (uint32_t i = 0; i < c->declared.use_count; i++)
        c->passes[c->declared.uses[i].pass].touch_count++;
    for (uint32_t i = 0; i < c->declared.pass_count; i++) {
        uint32_t room = c->passes[i].touch_count;
        c->passes[i] = (check_pass){.first_touch = c->touch_count, .place = FG_NONE};
        c->touch_count += room;
    }
    for (uint32_t i = 0; i < c->declared.use_count; i++) {
        if (c->declared.uses[i].usage == FG_NO_USAGE)
            continue;
        check_touch touch = make_touch(c, i);
        check_pass *pass = &c->passes[touch.pass];
        if (touch.range.aspects) /* not the stencil half of a format that has none */
            c->touches[pass->first_touch + pass->touch_count++] = touch;
    }
    for (uint32_t i = 0; i < c->declared.pass_count; i++) {
        assign_slots(c, i);
        size_resolves(c, i);
        qsort(c->touches + c->passes[i].first_touch, c->passes[i].touch_count, sizeof *c->touches,
              compare_touches);
    }
    return true;
}
