/*
 * Follows what has been written, pass by pass, and makes the nodes. A clear that no load operation
 * can do gets a fill, and so do the zeros for what is kept or read where nothing was written.
 */
#include "compile/cells.h"

typedef struct tracer {
    fgi_compiler *c;
    uint32_t node_capacity;
    bool ordered; /* no read can be waiting for a later writer */
    fgi_resource
        *ever; /* what any pass writes, and the last use to write; made at the first need */
} tracer;

static fgi_node *add_node(tracer *t)
{
    fgi_compiler *c = t->c;
    if (c->node_count == t->node_capacity) {
        t->node_capacity *= 2;
        c->nodes = fgi_enlarge(c, c->nodes, c->node_count, t->node_capacity, sizeof *c->nodes);
    }
    return &c->nodes[c->node_count++];
}

static void add_fill(tracer *t, uint32_t pass, uint32_t served, fg_range range, fg_load load)
{
    fgi_compiler *c = t->c;
    if (c->use_count == c->use_capacity) {
        c->use_capacity *= 2;
        c->uses = fgi_enlarge(c, c->uses, c->use_count, c->use_capacity, sizeof *c->uses);
        c->touches = fgi_enlarge(c, c->touches, c->use_count, c->use_capacity, sizeof *c->touches);
    }
    uint32_t resource = c->uses[served].resource;
    fg_range whole = c->resources[resource].whole;
    range.view = whole.view;
    c->uses[c->use_count] = (fg_planned_use){
        .resource = resource,
        .declared = c->uses[served].declared,
        .range = range,
        .stages = FG_COPY_STAGE,
        .access = FG_COPY_WRITE,
        .usage = FG_COPY,
        .load = (uint8_t)load,
        .slot = FG_NO_SLOT,
        .layout = whole.view == FG_BUFFER ? FG_LAYOUT_UNDEFINED : FG_LAYOUT_COPY_TARGET,
    };
    c->touches[c->use_count] = (fgi_touch){
        .mask = fgi_mask_of(whole, range),
        .range = range,
        .stages = FG_COPY_STAGE,
        .access = FG_COPY_WRITE,
        .flags = FGI_WRITES | FGI_OVERWRITES,
    };
    *add_node(t) =
        (fgi_node){.first_use = c->use_count++, .use_count = 1, .pass = pass, .is_fill = true};
    fgi_cells(&c->resources[resource], range, FGI_SET);
}

/* Zeros for what is unwritten in `range`, found by halving it. */
static void fill_gaps(tracer *t, uint32_t pass, uint32_t served, fg_range range)
{
    fgi_resource *resource = &t->c->resources[t->c->uses[served].resource];
    if (!fgi_cells(resource, range, FGI_ANY_CLEAR))
        return;
    if (!fgi_cells(resource, range, FGI_ANY_SET)) {
        add_fill(t, pass, served, range, FG_KEEP);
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
    fill_gaps(t, pass, served, range);
    fill_gaps(t, pass, served, rest);
}

static fgi_resource *ever_written(tracer *t, uint32_t resource)
{
    fgi_compiler *c = t->c;
    const fg_declaration *declaration = &c->job.declaration;
    if (t->ever)
        return &t->ever[resource];
    t->ever = fgi_enlarge(c, c->resources, declaration->resource_count, declaration->resource_count,
                          sizeof *c->resources);
    for (uint32_t i = 0; i < declaration->resource_count; i++) {
        t->ever[i].wide_bits = NULL;
        t->ever[i].last_use = 0;
        fgi_reset_cells(c, &t->ever[i], false);
    }
    for (uint32_t pass = 0; pass < declaration->pass_count; pass++)
        for (uint32_t i = c->passes[pass].first_use, n = c->passes[pass].use_count; n--; i++)
            if (c->touches[i].flags & FGI_WRITES) {
                fgi_use_cells(&t->ever[c->uses[i].resource], &c->uses[i], &c->touches[i], FGI_SET);
                t->ever[c->uses[i].resource].last_use = i;
            }
    return &t->ever[resource];
}

static void check_some_writer(tracer *t, uint32_t pass, const fg_planned_use *use, fg_range range)
{
    fgi_compiler *c = t->c;
    if (use->usage == FG_DEPTH) /* its two aspects were declared as one */
        range.aspects = c->resources[use->resource].whole.aspects;
    if (fgi_pass_flags(c, pass) & FG_PASS_ON_BEFORE || /* which may upload it */
        fgi_cells(ever_written(t, use->resource), range, FGI_ANY_SET))
        return;
    bool part =
        fgi_cells(ever_written(t, use->resource), c->resources[use->resource].whole, FGI_ANY_SET);
    fgi_make_error(c->job.error, FG_ERROR_NEVER_WRITTEN, "pass \"%s\" reads \"%s\"",
                   FGI_PASS(c, pass), FGI_RESOURCE(c, use->resource));
    if (part)
        fgi_append(c->job.error, " at mip %u, layer %u", range.mip, range.layer);
    fgi_append(c->job.error, ", which no pass writes; add a pass that writes it, or %s",
               c->resources[use->resource].origin == FG_IMPORTED
                   ? "import it with a first state other than FG_STATE_UNDEFINED"
                   : "import it, or make it persistent");
    fgi_escape(c);
}

/* False if the use may have to wait for a writer that was declared after it. */
static FGI_NOINLINE bool meet_unwritten(tracer *t, uint32_t pass, uint32_t index)
{
    fgi_compiler *c = t->c;
    fg_planned_use *use = &c->uses[index];
    fgi_resource *resource = &c->resources[use->resource];
    fg_range range = fgi_tracked(resource, use);
    uint32_t flags = c->touches[index].flags;
    if (!(flags & FGI_TAKES_ZEROS)) {
        if (!t->ordered && ever_written(t, use->resource)->last_use > index)
            return false;
        check_some_writer(t, pass, use, range);
    }
    /* A load operation makes the zeros, unless it would wipe out what a hook put there. */
    if (flags & FGI_BOUND && flags & FGI_WRITES && !(fgi_pass_flags(c, pass) & FG_PASS_ON_BEFORE) &&
        !fgi_cells(resource, range, FGI_ANY_SET)) {
        use->fresh = range.aspects;
        c->touches[index].flags |= FGI_OVERWRITES;
    } else {
        fill_gaps(t, pass, index, range);
    }
    return true;
}

static FGI_INLINE bool trace_pass(tracer *t, uint32_t pass)
{
    fgi_compiler *c = t->c;
    uint32_t first = c->passes[pass].first_use;
    uint32_t count = c->passes[pass].use_count;
    for (uint32_t i = first; i < first + count; i++) {
        fgi_resource *resource = &c->resources[c->uses[i].resource];
        uint32_t flags = c->touches[i].flags;
        if (!(flags & FGI_OVERWRITES)) {
            if (fgi_use_cells(resource, &c->uses[i], &c->touches[i], FGI_ANY_CLEAR) &&
                !meet_unwritten(t, pass, i))
                return false;
        } else if (c->uses[i].load == FG_CLEAR && !(flags & FGI_BOUND)) {
            add_fill(t, pass, i, fgi_tracked(resource, &c->uses[i]), FG_CLEAR);
        }
        if (flags & FGI_WRITES)
            fgi_use_cells(resource, &c->uses[i], &c->touches[i], FGI_SET);
    }
    *add_node(t) = (fgi_node){.first_use = first, .use_count = count, .pass = pass};
    return true;
}

/* Takes back what a trace in declared order found. */
static void forget_trace(fgi_compiler *c, uint32_t use_count)
{
    c->use_count = use_count;
    for (uint32_t i = 0; i < use_count; i++)
        if (c->uses[i].fresh) {
            c->uses[i].fresh = 0;
            c->touches[i].flags &= (uint8_t)~FGI_OVERWRITES;
        }
}

/* With no `order`, the declared one is tried, and false means that it will not do. */
bool fgi_trace_contents(fgi_compiler *c, const uint32_t *order)
{
    const fg_declaration *declaration = &c->job.declaration;
    uint32_t use_count = c->use_count;
    tracer t = {c, declaration->pass_count + declaration->pass_count / 8 + 4, order != NULL, NULL};
    c->nodes = FGI_TAKE(c, fgi_node, t.node_capacity);
    c->node_count = 0;
    for (uint32_t i = 0; i < declaration->resource_count; i++)
        fgi_reset_cells(c, &c->resources[i], c->resources[i].starts_written);
    for (uint32_t i = 0; i < declaration->pass_count; i++)
        if (!trace_pass(&t, order ? order[i] : i)) {
            forget_trace(c, use_count);
            return false;
        }
    return true;
}
