/*
 * Follows what has been written, pass by pass. A clear that no load operation can do gets a fill,
 * and so do the zeros for what is kept or read where nothing was written.
 */
#include "compile/cells.h"

/* What the whole frame writes of a resource. */
typedef struct writes {
    fgi_cells cells;
    uint32_t last_use;
    bool has_gaps; /* that a read met */
} writes;

typedef struct tracer {
    fgi_compiler *c;
    bool ordered; /* no read can be waiting for a later writer */
    writes *ever; /* made at the first need */
} tracer;

static FGI_NOINLINE void add_fill(fgi_compiler *c, uint32_t pass, const fgi_touch *served,
                                  fg_range range, fg_load load)
{
    if (c->use_count == c->use_capacity)
        fgi_make_room_for_uses(c, 1);
    fgi_resource *resource = served->resource;
    uint8_t layout = FG_LAYOUT_COPY_TARGET & resource->layout_mask;
    range.view = resource->whole.view;
    c->uses[c->use_count] = (fg_planned_use){
        .resource = resource->index,
        .declared = c->uses[served->use].declared,
        .range = range,
        .stages = FG_COPY_STAGE,
        .access = FG_COPY_WRITE,
        .usage = FG_COPY,
        .load = (uint8_t)load,
        .slot = FG_NO_SLOT,
        .layout = layout,
    };
    fgi_fill_node *fill = FGI_TAKE(c, fgi_fill_node, 1);
    fill->touch = (fgi_touch){
        .resource = resource,
        .mask = fgi_mask_of(resource->whole, range),
        .range = range,
        .use = c->use_count++,
        .stages = FG_COPY_STAGE,
        .access = FG_COPY_WRITE,
        .flags = FGI_WRITES | FGI_OVERWRITES,
        .layout = layout,
    };
    fill->touch.range.aspects = resource->whole.aspects;
    fill->earlier = c->last_fill;
    fill->pass = pass;
    c->last_fill = fill;
    c->fill_count++;
    fgi_touch_cells(c, &resource->written, &fill->touch, FGI_SET);
}

/* Zeros for what is unwritten in `range`, found by halving it. */
static void fill_gaps(fgi_compiler *c, uint32_t pass, const fgi_touch *served, fg_range range)
{
    fgi_resource *resource = served->resource;
    if (!fgi_range_cells(&resource->written, resource->whole, range, FGI_ANY_CLEAR))
        return;
    if (!fgi_range_cells(&resource->written, resource->whole, range, FGI_ANY_SET)) {
        add_fill(c, pass, served, range, FG_KEEP);
        return;
    }
    fg_range rest = range;
    if (range.aspects == FGI_DEPTH_STENCIL) {
        range.aspects = FG_DEPTH_ASPECT;
        rest.aspects = FG_STENCIL_ASPECT;
    } else if (range.mips > 1) {
        range.mips /= 2;
        rest.mip += range.mips;
        rest.mips -= range.mips;
    } else {
        range.layers /= 2;
        rest.layer += range.layers;
        rest.layers -= range.layers;
    }
    fill_gaps(c, pass, served, range);
    fill_gaps(c, pass, served, rest);
}

static writes *ever_written(tracer *t, uint32_t resource)
{
    fgi_compiler *c = t->c;
    const fg_declaration *declaration = &c->job.declaration;
    if (t->ever)
        return &t->ever[resource];
    t->ever = FGI_FILLED(c, writes, declaration->resource_count, 0);
    for (uint32_t i = 0; i < declaration->resource_count; i++)
        if (c->resources[i].unusual)
            fgi_reset_cells(c, &t->ever[i].cells, c->resources[i].whole, false);
    for (uint32_t i = 0; i < c->use_count - c->fill_count; i++)
        if (c->touches[i].flags & FGI_WRITES) {
            fgi_touch_cells(c, &t->ever[c->uses[i].resource].cells, &c->touches[i], FGI_SET);
            t->ever[c->uses[i].resource].last_use = i;
        }
    return &t->ever[resource];
}

static void check_some_writer(tracer *t, uint32_t pass, const fg_planned_use *use, fg_range range)
{
    fgi_compiler *c = t->c;
    fg_range whole = c->resources[use->resource].whole;
    fgi_cells *ever = &ever_written(t, use->resource)->cells;
    if (use->usage == FG_DEPTH) /* its two aspects were declared as one */
        range.aspects = whole.aspects;
    if (fgi_pass_flags(c, pass) & FG_PASS_ON_BEFORE) /* which may upload it */
        fgi_range_cells(ever, whole, range, FGI_SET);
    if (fgi_range_cells(ever, whole, range, FGI_ANY_SET))
        return;
    fgi_make_error(c->job.error, FG_ERROR_NEVER_WRITTEN, "pass \"%.200s\" reads \"%.200s\"",
                   FGI_PASS(c, pass), FGI_RESOURCE(c, use->resource));
    if (fgi_range_cells(ever, whole, whole, FGI_ANY_SET))
        fgi_append(c->job.error, " at mip %u, layer %u", range.mip, range.layer);
    fgi_append(c->job.error, ", which no pass writes; add or enable a pass that writes it, or %s",
               c->resources[use->resource].origin == FG_IMPORTED
                   ? "import it with a first state other than FG_STATE_UNDEFINED"
                   : "import it, or make it persistent");
    fgi_escape(c);
}

/* False if the use may have to wait for a writer that was declared after it. */
static FGI_NOINLINE bool meet_unwritten(tracer *t, uint32_t pass, fgi_touch *touch)
{
    fgi_compiler *c = t->c;
    const fg_planned_use *use = &c->uses[touch->use];
    fg_range range = fgi_tracked(touch->resource, use);
    if (!(touch->flags & FGI_TAKES_ZEROS)) {
        if (!t->ordered && ever_written(t, use->resource)->last_use > touch->use)
            return false;
        check_some_writer(t, pass, use, range);
        ever_written(t, use->resource)->has_gaps = true;
    }
    /* A load operation can make the zeros. */
    touch->fresh = touch->flags & FGI_BOUND && touch->flags & FGI_WRITES &&
                   !fgi_touch_cells(c, &touch->resource->written, touch, FGI_ANY_SET);
    if (touch->fresh)
        touch->flags |= FGI_OVERWRITES;
    else
        fill_gaps(c, pass, touch, range);
    return true;
}

static FGI_INLINE bool trace_pass(tracer *t, fgi_compiler *c, uint32_t pass)
{
    fgi_touch *touch = &c->touches[c->passes[pass].first_use];
    for (const fgi_touch *end = touch + c->passes[pass].use_count; touch != end; touch++) {
        fgi_cells *written = &touch->resource->written;
        uint32_t flags = touch->flags;
        if (flags & FGI_CLEARS)
            add_fill(c, pass, touch, fgi_tracked(touch->resource, &c->uses[touch->use]), FG_CLEAR);
        else if (!(flags & FGI_OVERWRITES) && fgi_touch_cells(c, written, touch, FGI_ANY_CLEAR) &&
                 !meet_unwritten(t, pass, touch))
            return false;
        if (flags & FGI_WRITES)
            fgi_touch_cells(c, written, touch, FGI_SET);
    }
    return true;
}

/* Zeros that one read was given count as written, and must not excuse another. */
static FGI_NOINLINE void check_all_reads(tracer *t)
{
    fgi_compiler *c = t->c;
    for (uint32_t pass = 0; pass < c->job.declaration.pass_count; pass++)
        for (uint32_t i = c->passes[pass].first_use, left = c->passes[pass].use_count; left--;
             i++) {
            const fgi_touch *touch = &c->touches[i];
            if (!(touch->flags & (FGI_WRITES | FGI_TAKES_ZEROS)) &&
                t->ever[touch->resource->index].has_gaps)
                check_some_writer(t, pass, &c->uses[i], fgi_tracked(touch->resource, &c->uses[i]));
        }
}

/* Takes back what a trace in declared order found. */
static void forget_trace(fgi_compiler *c)
{
    c->use_count -= c->fill_count;
    for (fgi_touch *touch = c->touches; touch < c->touches + c->use_count; touch++)
        if (touch->fresh) {
            touch->fresh = false;
            touch->flags &= (uint8_t)~FGI_OVERWRITES;
        }
    for (fgi_resource *r = c->resources; r < c->resources + c->job.declaration.resource_count; r++)
        fgi_reset_cells(c, &r->written, r->whole, r->starts_written);
}

/* With no `order`, the declared one is tried, and false means that it will not do. */
bool fgi_trace_contents(fgi_compiler *c, const uint32_t *order)
{
    tracer t = {c, order != NULL, NULL};
    c->last_fill = NULL;
    c->fill_count = 0;
    for (uint32_t i = 0, count = c->job.declaration.pass_count; i < count; i++)
        if (!trace_pass(&t, c, order ? order[i] : i)) {
            forget_trace(c);
            return false;
        }
    if (t.ever)
        check_all_reads(&t);
    return true;
}
