/* A render pass's attachments: which slot each takes, and whether they fit together. */
#include "compile/compiler.h"

static bool same_extent(const fg_shape *a, uint32_t a_mip, const fg_shape *b, uint32_t b_mip)
{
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

static FGI_COLD _Noreturn void reject_target(fgi_compiler *c, uint32_t pass,
                                             const fg_planned_use *use, const char *fault)
{
    fgi_reject_frame(c, FG_ERROR_ATTACHMENTS, "pass \"%s\" has \"%s\" as a target, but %s",
                     FGI_PASS(c, pass), FGI_RESOURCE(c, use->resource), fault);
}

static bool same_view(const fg_planned_use *a, const fg_planned_use *b)
{
    return a->resource == b->resource && a->range.mip == b->range.mip &&
           a->range.layer == b->range.layer && a->range.layers == b->range.layers;
}

void fgi_assign_slots(fgi_compiler *c, uint32_t pass)
{
    fg_planned_pass *planned = &c->passes[pass];
    uint32_t flags = fgi_pass_flags(c, pass);
    bool binds = c->job.declaration.passes[pass].kind == FG_RENDER &&
                 !(flags & (FG_PASS_FACTORY | FG_PASS_IDLE));
    bool described = flags & FG_PASS_NO_TARGETS;
    const fg_planned_use *loose = NULL;
    const fg_planned_use *depth = NULL;
    uint32_t colors = 0;
    for (fg_planned_use *use = &c->uses[planned->first_use]; use < c->uses + c->use_count; use++) {
        if (!fgi_is_target(use->usage))
            continue;
        if (use->usage == FG_COLOR && use->load == FG_READ_ONLY)
            reject_target(c, pass, use, "only reads it; write it, or read it as FG_SAMPLED");
        if (!binds) {
            if (use->load == FG_CLEAR_VIEWPORT)
                reject_target(c, pass, use, "no viewport to clear; make it an FG_RENDER pass");
            use->slot = FG_NO_SLOT;
            continue;
        }
        described |= use->slot != FG_NO_SLOT;
        loose = use->slot == FG_NO_SLOT ? use : loose;
        if (use->usage == FG_COLOR && use->slot == FG_NO_SLOT)
            use->slot = (uint8_t)colors;
        uint32_t most = c->job.device->caps.max_colors;
        if (use->usage == FG_COLOR &&
            ++colors > (most ? FGI_MIN(most, FG_MAX_COLORS) : FG_MAX_COLORS))
            reject_target(c, pass, use,
                          "more colour targets than the device allows; split the pass");
        if (use->usage == FG_DEPTH) {
            if (depth && !same_view(depth, use))
                reject_target(c, pass, use,
                              "another depth target too; keep one, and sample the other");
            use->slot = use->range.aspects == FG_STENCIL_ASPECT ? FG_STENCIL_SLOT : FG_DEPTH_SLOT;
            depth = use;
        }
    }
    if (described && loose)
        reject_target(c, pass, loose, "its render descriptor does not; name it there too");
}

static FGI_COLD _Noreturn void reject_pair(fgi_compiler *c, uint32_t pass, const fg_planned_use *a,
                                           const fg_planned_use *b, const char *fault)
{
    fgi_make_error(c->job.error, FG_ERROR_ATTACHMENTS, "pass \"%s\" renders to ",
                   FGI_PASS(c, pass));
    for (const fg_planned_use *use = a; use; use = use == a ? b : NULL) {
        const fg_shape *shape = fgi_shape(c, use->resource);
        fgi_append(c->job.error, "\"%s\" (%ux%u, %u layers, %u samples), %s",
                   FGI_RESOURCE(c, use->resource), fgi_mip_extent(shape->width, use->range.mip),
                   fgi_mip_extent(shape->height, use->range.mip), use->range.layers, shape->samples,
                   use == a ? "and to " : "but ");
    }
    fgi_append(c->job.error, "%s", fault);
    fgi_escape(c);
}

static void check_pass_sizes(fgi_compiler *c, uint32_t pass)
{
    const fg_planned_use *uses = &c->uses[c->passes[pass].first_use];
    const fg_planned_use *end = uses + c->passes[pass].use_count;
    const fg_planned_use *first = NULL;
    for (const fg_planned_use *use = uses; use < end; use++) {
        if (use->slot == FG_NO_SLOT)
            continue;
        const fg_planned_use *other = first;
        const char *fault = NULL;
        if (use->usage == FG_RESOLVE) {
            for (other = uses; other->usage == FG_RESOLVE ||
                               FGI_MIN(other->slot, FG_DEPTH_SLOT) != use->slot ||
                               other->slot == FG_NO_SLOT;)
                other++;
            fault = fgi_resolve_mismatch(fgi_shape(c, other->resource), other,
                                         fgi_shape(c, use->resource), use);
        } else if (first) {
            fault = fgi_target_mismatch(fgi_shape(c, first->resource), first,
                                        fgi_shape(c, use->resource), use);
        } else {
            first = use;
        }
        if (fault)
            reject_pair(c, pass, other, use, fault);
    }
}

void fgi_check_sizes(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    for (uint32_t pass = 0; pass < declaration->pass_count; pass++)
        if (declaration->passes[pass].kind == FG_RENDER && c->passes[pass].use_count > 1)
            check_pass_sizes(c, pass);
}
