/* A render pass's attachments: which slot each takes, and whether they fit together. */
#include "compile/compiler.h"

static bool same_extent(const fg_shape *a, uint32_t a_mip, const fg_shape *b, uint32_t b_mip)
{
    if (!(a_mip | b_mip))
        return a->width == b->width && a->height == b->height;
    return fgi_mip_extent(a->width, a_mip) == fgi_mip_extent(b->width, b_mip) &&
           fgi_mip_extent(a->height, a_mip) == fgi_mip_extent(b->height, b_mip);
}

const char *fgi_target_mismatch(const fg_shape *a, const fg_planned_use *a_use, const fg_shape *b,
                                const fg_planned_use *b_use)
{
    if (!same_extent(a, a_use->range.mip, b, b_use->range.mip))
        return "they differ in size; make one relative to the other";
    if (a_use->range.layers != b_use->range.layers)
        return "they differ in layers; name as many of each, such as `layers = 1`";
    if (a->samples != b->samples && b_use->usage != FG_RESOLVE)
        return "they differ in samples; give both the same";
    return NULL;
}

const char *fgi_resolve_mismatch(const fg_shape *source, const fg_planned_use *source_use,
                                 const fg_shape *target, const fg_planned_use *target_use)
{
    if (source->samples == 1 || target->samples > 1)
        return "a resolve goes from many samples to one; change their samples";
    if (source->format != target->format)
        return "a resolve keeps the format; give both the same";
    fg_planned_use resolve = *target_use;
    resolve.usage = FG_RESOLVE;
    return fgi_target_mismatch(source, source_use, target, &resolve);
}

static const char only_read[] = "only reads it; write it, or read it as FG_SAMPLED";

static FGI_COLD _Noreturn void reject_target(fgi_compiler *c, uint32_t pass,
                                             const fg_planned_use *use, const char *fault)
{
    fgi_reject_frame(c, FG_ERROR_ATTACHMENTS, "pass \"%.200s\" has \"%.200s\" as a target, but %s",
                     FGI_PASS(c, pass), FGI_RESOURCE(c, use->resource), fault);
}

static bool same_view(const fg_planned_use *a, const fg_planned_use *b)
{
    return a->resource == b->resource && a->range.mip == b->range.mip &&
           a->range.layer == b->range.layer && a->range.layers == b->range.layers;
}

/* Keeps the list in order of slot. */
static FGI_INLINE void insert(fg_attachment *targets, uint32_t count, uint32_t use, uint8_t slot)
{
    for (; count && targets[count - 1].slot > slot; count--)
        targets[count] = targets[count - 1];
    targets[count] = (fg_attachment){use, FG_NONE, slot, 0, 0};
}

/* A format's two aspects are attached together, even if the pass declared one. */
static FGI_NOINLINE uint32_t complete_depth(fgi_compiler *c, uint32_t pass, fg_attachment *targets,
                                            uint32_t colors, uint32_t count)
{
    const fg_planned_use *depth = &c->uses[targets[colors].use];
    for (uint32_t i = colors + 1; i < count; i++)
        if (!same_view(depth, &c->uses[targets[i].use]))
            reject_target(c, pass, depth,
                          "another depth target too; keep one, and sample the other");
    if (count == colors + 1 && c->resources[depth->resource].whole.aspects == FGI_DEPTH_STENCIL)
        insert(targets, count++, targets[colors].use,
               depth->slot == FG_DEPTH_SLOT ? FG_STENCIL_SLOT : FG_DEPTH_SLOT);
    return count;
}

/* Once a descriptor names any target, it must name them all. Its resolves go with their slots. */
static FGI_NOINLINE void follow_descriptor(fgi_compiler *c, uint32_t pass, fg_attachment *targets,
                                           uint32_t count, const fg_planned_use *loose)
{
    if (loose)
        reject_target(c, pass, loose, "its render descriptor does not; name it there too");
    for (uint32_t i = c->passes[pass].first_use; i < c->use_count; i++)
        for (uint32_t t = 0; c->uses[i].usage == FG_RESOLVE && t < count; t++)
            if (FGI_MIN(targets[t].slot, FG_DEPTH_SLOT) == c->uses[i].slot)
                targets[t].resolve = i;
}

static FGI_NOINLINE void leave_unbound(fgi_compiler *c, uint32_t pass)
{
    for (fg_planned_use *use = &c->uses[c->passes[pass].first_use]; use < c->uses + c->use_count;
         use++) {
        if (use->usage == FG_COLOR && use->load == FG_READ_ONLY)
            reject_target(c, pass, use, only_read);
        use->slot = FG_NO_SLOT;
    }
}

static FGI_INLINE void take_color_slot(fgi_compiler *c, uint32_t pass, fg_planned_use *use,
                                       uint32_t taken)
{
    if (use->load == FG_READ_ONLY)
        reject_target(c, pass, use, only_read);
    if (taken >= FG_MAX_COLORS || taken > c->job.device->caps.max_colors - 1)
        reject_target(c, pass, use, "more colour targets than the device allows; split the pass");
    if (use->slot == FG_NO_SLOT)
        use->slot = (uint8_t)taken;
}

uint32_t fgi_list_targets(fgi_compiler *c, uint32_t pass, fg_attachment *targets)
{
    fg_declared_pass key = c->job.declaration.passes[pass];
    if (key.kind != FG_RENDER || key.flags & (FG_PASS_FACTORY | FG_PASS_IDLE)) {
        leave_unbound(c, pass);
        return 0;
    }
    const fg_planned_use *loose = NULL;
    bool described = key.flags & FG_PASS_NO_TARGETS;

    uint32_t colors = 0;
    uint32_t count = 0;
    for (uint32_t i = c->passes[pass].first_use, end = c->use_count; i < end; i++) {
        fg_planned_use *use = &c->uses[i];
        if (use->usage != FG_COLOR && use->usage != FG_DEPTH)
            continue;
        if (use->slot == FG_NO_SLOT)
            loose = use;
        else
            described = true;
        if (use->usage == FG_DEPTH)
            use->slot = use->range.aspects == FG_STENCIL_ASPECT ? FG_STENCIL_SLOT : FG_DEPTH_SLOT;
        else
            take_color_slot(c, pass, use, colors++);
        insert(targets, count++, i, use->slot);
    }
    if (count > colors + 1 ||
        (count > colors && c->touches[targets[colors].use].range.aspects == FGI_DEPTH_STENCIL))
        count = complete_depth(c, pass, targets, colors, count);
    if (described)
        follow_descriptor(c, pass, targets, count, loose);
    return count;
}

static FGI_COLD _Noreturn void reject_pair(fgi_compiler *c, uint32_t pass, const fg_planned_use *a,
                                           const fg_planned_use *b, const char *fault)
{
    fgi_make_error(c->job.error, FG_ERROR_ATTACHMENTS, "pass \"%.200s\" renders to ",
                   FGI_PASS(c, pass));
    for (const fg_planned_use *use = a; use; use = use == a ? b : NULL) {
        const fg_shape *shape = fgi_shape(c, use->resource);
        fgi_append(c->job.error, "\"%.200s\" (%ux%u, %u layers, %u samples), %s",
                   FGI_RESOURCE(c, use->resource), fgi_mip_extent(shape->width, use->range.mip),
                   fgi_mip_extent(shape->height, use->range.mip), use->range.layers, shape->samples,
                   use == a ? "and to " : "but ");
    }
    fgi_append(c->job.error, "%s", fault);
    fgi_escape(c);
}

static FGI_NOINLINE void check_pass_sizes(fgi_compiler *c, uint32_t pass)
{
    const fg_attachment *target = &c->targets[c->target_starts[pass]];
    const fg_planned_use *first = &c->uses[target->use];
    for (; target < &c->targets[c->target_starts[pass + 1]]; target++) {
        const fg_planned_use *use = &c->uses[target->use];
        const fg_shape *shape = fgi_shape(c, use->resource);
        const char *fault =
            use == first ? NULL
                         : fgi_target_mismatch(fgi_shape(c, first->resource), first, shape, use);
        if (fault)
            reject_pair(c, pass, first, use, fault);
        if (target->resolve == FG_NONE)
            continue;
        const fg_planned_use *resolve = &c->uses[target->resolve];
        fault = fgi_resolve_mismatch(shape, use, fgi_shape(c, resolve->resource), resolve);
        if (fault)
            reject_pair(c, pass, use, resolve, fault);
    }
}

void fgi_check_sizes(fgi_compiler *c)
{
    const uint32_t *starts = c->target_starts;
    for (uint32_t pass = 0, end = c->job.declaration.pass_count; pass < end; pass++) {
        uint32_t count = starts[pass + 1] - starts[pass];
        if (count > 1 || (count && c->targets[starts[pass]].resolve != FG_NONE))
            check_pass_sizes(c, pass);
    }
}
