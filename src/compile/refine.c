/* Uses that are not of a whole, simple resource: parts, stages, aspects, resolves and slices. */
#include "compile/cells.h"

static FGI_COLD _Noreturn void reject_use(fgi_compiler *c, const fg_declared_use *use,
                                          const char *fault)
{
    const fg_shape *shape = fgi_shape(c, use->resource);
    fgi_reject_frame(c, FG_ERROR_USAGE,
                     "pass \"%.200s\" uses \"%.200s\" (%u mips, %u layers) as %s, but %s",
                     FGI_PASS(c, use->pass), FGI_RESOURCE(c, use->resource), shape->mips,
                     shape->layers, fgi_usage_name(use->usage), fault);
}

static FGI_NOINLINE void check_view(fgi_compiler *c, const fg_declared_use *use, fg_range range)
{
    uint8_t type = fgi_shape(c, use->resource)->type;
    bool flat = type != FG_BUFFER && type != FG_TEXTURE_3D;
    if (!(range.view == FG_TEXTURE_2D      ? flat && range.layers == 1
          : range.view == FG_TEXTURE_ARRAY ? flat
          : range.view == FG_TEXTURE_CUBE  ? type == FG_TEXTURE_CUBE && range.layers % 6 == 0
                                           : range.view == type))
        reject_use(c, use,
                   "those layers are not the type of texture that its `view` or its shader names; "
                   "for a 2D one, say `layers = 1`");
}

static FGI_NOINLINE uint8_t aspects_of(fgi_compiler *c, const fg_declared_use *use, uint8_t all)
{
    uint8_t aspects = use->range.aspects;
    if (aspects & ~all)
        reject_use(c, use, "names an aspect that its format does not have");
    if (aspects == FGI_DEPTH_STENCIL && use->usage == FG_SAMPLED)
        reject_use(c, use, "a shader sees one aspect at a time; declare a read of each");
    if (aspects)
        return aspects;
    return all == FGI_DEPTH_STENCIL && use->usage == FG_SAMPLED ? FG_DEPTH_ASPECT : all;
}

static FGI_INLINE fg_range range_of(fgi_compiler *c, const fg_declared_use *use, fg_range whole,
                                    bool target)
{
    uint32_t mip = use->range.mip;
    uint32_t layer = use->range.layer;
    uint32_t all_layers = whole.layers;
    if (mip >= whole.mips || mip + use->range.mips > whole.mips)
        reject_use(c, use, "names a mip that it does not have");
    if (target && whole.view == FG_TEXTURE_3D)
        all_layers = fgi_mip_extent(fgi_shape(c, use->resource)->depth, mip);
    if (layer >= all_layers || layer + use->range.layers > all_layers)
        reject_use(c, use, "names a layer that it does not have");
    if (target && use->range.mips > 1)
        reject_use(c, use, "a target is one mip; give each mip a pass");
    fg_range range = use->range;
    if (!range.layers)
        range.layers = (uint16_t)(all_layers - layer);
    if (!range.mips)
        range.mips = target ? 1 : (uint8_t)(whole.mips - mip);
    range.aspects = range.aspects || whole.aspects == FGI_DEPTH_STENCIL
                        ? aspects_of(c, use, whole.aspects)
                        : whole.aspects;
    if (target)
        range.view = range.layers > 1 ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    else if (range.view)
        check_view(c, use, range);
    else if (use->range.layers == 1 &&
             (whole.view == FG_TEXTURE_ARRAY || whole.view == FG_TEXTURE_CUBE))
        range.view = FG_TEXTURE_2D;
    else
        range.view = range.layers != all_layers ? FG_TEXTURE_ARRAY : whole.view;
    return range;
}

static void choose_stages(fgi_compiler *c, const fg_declared_use *declared, fg_planned_use *use)
{
    if (!(use->access & (FG_SAMPLED_READ | FG_STORAGE_READ | FG_UNIFORM_READ)))
        return;
    if (declared->stages & ~use->stages && use->stages != FG_EVERY_STAGE)
        reject_use(c, declared, "names a shader stage that this kind of pass does not have");
    use->stages = declared->stages;
}

/* Vulkan resolves depth in the colour stage. A pass that may merge with one that resolves must be
   ready for that. */
static void prepare_depth_resolve(const fg_shape *shape, fg_planned_use *use)
{
    if (use->usage == FG_RESOLVE) {
        use->stages |= FG_DEPTH_STAGE;
        use->access |= FG_DEPTH_READ | FG_DEPTH_WRITE;
    } else if (use->usage == FG_DEPTH && shape->samples > 1) {
        use->stages |= FG_COLOR_STAGE;
        use->access |= FG_COLOR_READ;
    }
}

/* An idle pass clears nothing, and what a factory will choose is not known. */
static void keep_contents(uint32_t pass_flags, fg_planned_use *use, fgi_touch *touch)
{
    touch->flags &= (uint8_t)~FGI_BOUND;
    if (touch->flags & FGI_WRITES && (touch->flags & FGI_TARGET || pass_flags & FG_PASS_IDLE)) {
        use->load = FG_KEEP;
        touch->flags = (touch->flags & FGI_TARGET) | FGI_WRITES | FGI_TAKES_ZEROS;
    }
}

/* The slices of a 3D texture share one subresource, so drawing into some keeps the others. */
static FGI_NOINLINE void keep_other_slices(fgi_compiler *c, const fg_declared_use *declared,
                                           const fg_planned_use *use, fgi_touch *touch)
{
    if (use->range.layers == fgi_mip_extent(fgi_shape(c, use->resource)->depth, use->range.mip))
        return;
    if (touch->flags & FGI_CLEARS)
        reject_use(c, declared, "only a render pass can clear some slices; make it one");
    touch->flags = FGI_TARGET | FGI_WRITES | FGI_TAKES_ZEROS;
}

/* Depth and stencil load and store apart, so each gets a use. */
static FGI_NOINLINE void split_aspects(fgi_compiler *c, uint32_t index, uint32_t left)
{
    if (index + left + 1 > c->use_capacity) {
        c->use_count = index + 1;
        fgi_make_room_for_uses(c, left + left / 2 + 1);
    }
    c->uses[index + 1] = c->uses[index];
    c->touches[index + 1] = c->touches[index];
    c->touches[index].resource->last_use = c->touches[index + 1].use = index + 1;
    for (uint32_t i = index; i <= index + 1; i++) {
        c->uses[i].range.aspects = i == index ? FG_DEPTH_ASPECT : FG_STENCIL_ASPECT;
        c->touches[i].mask = fgi_mask_of(c->touches[i].resource->whole, c->uses[i].range);
    }
}

/* What has nothing to do with the range. */
static FGI_NOINLINE void refine_effect(fgi_compiler *c, const fg_declared_use *declared,
                                       fg_planned_use *use, fgi_touch *touch)
{
    uint32_t pass_flags = fgi_pass_flags(c, declared->pass);
    if (declared->stages)
        choose_stages(c, declared, use);
    if (touch->range.aspects != FG_COLOR_ASPECT)
        prepare_depth_resolve(fgi_shape(c, use->resource), use);
    if (pass_flags & (FG_PASS_FACTORY | FG_PASS_IDLE))
        keep_contents(pass_flags, use, touch);
    if (use->load == FG_CLEAR_VIEWPORT && !(touch->flags & FGI_BOUND))
        reject_use(c, declared, "FG_CLEAR_VIEWPORT is for a render pass's targets; use FG_CLEAR");
    touch->stages = use->stages;
    touch->access = use->access;
}

uint32_t fgi_refine_use(fgi_compiler *c, const fg_declared_use *declared, uint32_t index,
                        uint32_t left)
{
    fg_planned_use *use = &c->uses[index];
    fgi_touch *touch = &c->touches[index];
    fg_range whole = touch->range;
    if (declared->stages || declared->usage == FG_RESOLVE || declared->load == FG_CLEAR_VIEWPORT ||
        fgi_shape(c, use->resource)->samples > 1 ||
        fgi_pass_flags(c, declared->pass) & (FG_PASS_FACTORY | FG_PASS_IDLE))
        refine_effect(c, declared, use, touch);
    fg_range range = use->range = range_of(c, declared, whole, touch->flags & FGI_TARGET);
    if (whole.view == FG_TEXTURE_3D) {
        if (touch->flags & FGI_TARGET)
            keep_other_slices(c, declared, use, touch);
        range = fgi_tracked(touch->resource, use);
    }
    touch->mask = fgi_mask_of(whole, range);
    memcpy(&touch->range, &range, offsetof(fg_range, aspects));
    if (range.aspects != FGI_DEPTH_STENCIL || use->usage != FG_DEPTH)
        return 1;
    split_aspects(c, index, left);
    c->passes[declared->pass].repeats = true;
    return 2;
}
