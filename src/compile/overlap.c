/* Uses of one pass that meet in a resource: which are repeats, which conflict, which act as one. */
#include "compile/cells.h"

static bool cross(fg_range a, fg_range b)
{
    return a.mip < b.mip + b.mips && b.mip < a.mip + a.mips && a.layer < b.layer + b.layers &&
           b.layer < a.layer + a.layers;
}

static bool same_range(fg_range a, fg_range b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static fg_range around(fg_range a, fg_range b)
{
    fg_range both = a;
    both.mip = FGI_MIN(a.mip, b.mip);
    both.layer = FGI_MIN(a.layer, b.layer);
    both.mips = (uint8_t)(FGI_MAX(a.mip + a.mips, b.mip + b.mips) - both.mip);
    both.layers = (uint16_t)(FGI_MAX(a.layer + a.layers, b.layer + b.layers) - both.layer);
    return both;
}

static FGI_COLD _Noreturn void reject_overlap(fgi_compiler *c, uint32_t pass,
                                              const fg_planned_use *write,
                                              const fg_planned_use *other)
{
    bool twice = other->load != FG_READ_ONLY;
    const char *mend = c->job.declaration.resources[write->resource].twin
                           ? "read fg_previous of it"
                           : "read another mip or layer, or a copy made by an earlier pass";
    fgi_reject_frame(c, FG_ERROR_CONFLICT,
                     "pass \"%.200s\" writes \"%.200s\" as %s and %s it as %s, and they overlap at "
                     "mip %u, layer %u; %s",
                     FGI_PASS(c, pass), FGI_RESOURCE(c, write->resource),
                     fgi_usage_name(write->usage), twice ? "writes" : "reads",
                     fgi_usage_name(other->usage), FGI_MAX(write->range.mip, other->range.mip),
                     FGI_MAX(write->range.layer, other->range.layer),
                     twice ? "declare each part once" : mend);
}

static void keep_contents(fg_planned_use *write, fgi_touch *touch)
{
    if (write->load != FG_DISCARD || write->usage == FG_RESOLVE)
        return;
    write->load = FG_KEEP;
    touch->flags = (uint8_t)((touch->flags & ~FGI_OVERWRITES) | FGI_TAKES_ZEROS);
}

static void absorb(fgi_compiler *c, uint32_t kept, uint32_t dropped)
{
    c->uses[kept].stages |= c->uses[dropped].stages;
    c->touches[kept].stages = c->uses[kept].stages;
    c->uses[dropped].usage = FG_NO_USAGE;
}

static bool is_alike(const fg_planned_use *a, const fg_planned_use *b)
{
    return a->usage == b->usage && same_range(a->range, b->range);
}

static void settle_write_and_read(fgi_compiler *c, uint32_t pass, uint32_t a, uint32_t b)
{
    fg_planned_use *write = &c->uses[a];
    const fg_planned_use *read = &c->uses[b];
    bool one_layout = write->usage == read->usage && write->usage != FG_COPY;
    if (!one_layout && fgi_shape(c, write->resource)->type != FG_BUFFER)
        reject_overlap(c, pass, write, read);
    keep_contents(write, &c->touches[a]);
    fg_range written = c->touches[a].range;
    if (same_range(around(written, c->touches[b].range), written))
        c->touches[b].flags |= FGI_TAKES_ZEROS;
    /* Joining two slots would drop one. Kept apart, the one that only reads is refused. */
    bool two_slots = write->slot != FG_NO_SLOT && read->slot != FG_NO_SLOT;
    if (one_layout && is_alike(write, read) && !two_slots) {
        write->slot = FGI_MIN(write->slot, read->slot);
        absorb(c, a, b);
    }
}

/* A write says nothing new if it repeats another, or is the fg_writes of a descriptor's target. */
static bool restates(const fg_planned_use *write, const fg_planned_use *other)
{
    if (write->slot != FG_NO_SLOT)
        return false;
    return other->slot == FG_NO_SLOT ? is_alike(write, other) && write->load == other->load
                                     : write->load == FG_KEEP && fgi_is_target(write->usage);
}

/* Two uses that share a subresource. Of the two, `a` writes if either does. */
static void settle(fgi_compiler *c, uint32_t pass, uint32_t a, uint32_t b)
{
    const fg_planned_use *first = &c->uses[a];
    const fg_planned_use *second = &c->uses[b];
    if (first->load == FG_READ_ONLY) {
        if (is_alike(first, second))
            absorb(c, first->slot == FG_NO_SLOT ? b : a, first->slot == FG_NO_SLOT ? a : b);
    } else if (second->load == FG_READ_ONLY) {
        settle_write_and_read(c, pass, a, b);
    } else if (restates(second, first)) {
        absorb(c, a, b);
    } else if (restates(first, second)) {
        absorb(c, b, a);
    } else {
        reject_overlap(c, pass, first, second);
    }
}

/* A pass's uses, each chained to the one before it of the same resource. */
typedef struct chained {
    fgi_compiler *c;
    uint32_t pass, first;
    uint32_t *earlier; /* from `first` on; FG_NONE at the start of a chain */
} chained;

static uint32_t *link_of(const chained *p, uint32_t use)
{
    return &p->earlier[use - p->first];
}

/* Also closes the gaps that absorbed uses left. */
static void chain_uses(chained *p)
{
    fgi_compiler *c = p->c;
    for (uint32_t i = p->first; i < c->use_count; i++)
        c->touches[i].resource->last_use = FG_NONE;
    uint32_t count = p->first;
    for (uint32_t i = p->first; i < c->use_count; i++) {
        if (!c->uses[i].usage)
            continue;
        fgi_touch *touch = &c->touches[count];
        if (count != i) {
            c->uses[count] = c->uses[i];
            *touch = c->touches[i];
        }
        *link_of(p, count) = touch->resource->last_use;
        touch->flags &= (uint8_t)~FGI_REPEAT;
        touch->flags |= touch->resource->last_use != FG_NONE ? FGI_REPEAT : 0;
        touch->use = touch->resource->last_use = count++;
    }
    c->use_count = count;
    c->passes[p->pass].use_count = count - p->first;
}

static void settle_with_earlier(const chained *p, uint32_t later)
{
    fgi_compiler *c = p->c;
    const fg_planned_use *use = &c->uses[later];
    for (uint32_t i = *link_of(p, later); i != FG_NONE && use->usage; i = *link_of(p, i)) {
        const fg_planned_use *earlier = &c->uses[i];
        /* Slices of a 3D target are apart from each other, but not from a view of the whole. */
        bool slices = fgi_is_target(use->usage) && fgi_is_target(earlier->usage);
        if (!earlier->usage || !(earlier->range.aspects & use->range.aspects) ||
            !(slices ? cross(earlier->range, use->range)
                     : cross(c->touches[i].range, c->touches[later].range)))
            continue;
        if (earlier->load == FG_READ_ONLY && use->load != FG_READ_ONLY)
            settle(c, p->pass, later, i);
        else
            settle(c, p->pass, i, later);
    }
    /* Chains skip what was absorbed, or a use repeated often would cost the square. */
    uint32_t *link = link_of(p, later);
    while (*link != FG_NONE && !c->uses[*link].usage)
        *link = *link_of(p, *link);
}

/* Joins a touch with each earlier one that it crosses, until the joined range crosses no more. */
static void join_with_earlier(const chained *p, uint32_t last)
{
    fgi_touch *touches = p->c->touches;
    uint32_t joined = last;
    for (uint32_t i = *link_of(p, last); i != FG_NONE;) {
        if (i == joined || touches[i].flags & FGI_FOLLOWS ||
            !cross(touches[i].range, touches[joined].range)) {
            i = *link_of(p, i);
            continue;
        }
        fgi_touch *first = &touches[FGI_MIN(i, joined)];
        fgi_touch *second = &touches[FGI_MAX(i, joined)];
        first->range = around(first->range, second->range);
        first->stages |= second->stages;
        first->access |= second->access;
        second->flags |= FGI_FOLLOWS;
        second->leader = first;
        joined = FGI_MIN(i, joined);
        i = *link_of(p, last);
    }
}

/* One layout for the uses that act as one. `written` and `read` are aspects. */
static uint8_t common_layout(uint32_t access, uint32_t written, uint32_t read)
{
    enum {
        DEPTH_TARGET = FG_DEPTH_READ | FG_DEPTH_WRITE | FG_COLOR_READ | FG_SAMPLED_READ
    };
    if (access & ~(uint32_t)DEPTH_TARGET || written & read)
        return FG_LAYOUT_GENERAL;
    return written == FG_DEPTH_ASPECT ? FG_LAYOUT_DEPTH_WRITE_STENCIL_READ
                                      : FG_LAYOUT_DEPTH_READ_STENCIL_WRITE;
}

static void unify_layouts(fgi_compiler *c, const fg_planned_pass *pass)
{
    struct group {
        uint8_t written, read, disagree;
    } *groups = FGI_FILLED(c, struct group, pass->use_count, 0);
    fg_planned_use *uses = &c->uses[pass->first_use];
    fgi_touch *touches = &c->touches[pass->first_use];
    for (uint32_t i = 0; i < pass->use_count; i++) {
        if (!(touches[i].flags & FGI_FOLLOWS))
            touches[i].leader = &touches[i];
        touches[i].leader = touches[i].leader->leader; /* which is final, as it came earlier */
        struct group *group = &groups[touches[i].leader - touches];
        *(uses[i].load == FG_READ_ONLY ? &group->read : &group->written) |= uses[i].range.aspects;
        group->disagree |= uses[i].layout != touches[i].leader->layout;
    }
    for (uint32_t i = 0; i < pass->use_count; i++) {
        if (groups[i].disagree)
            touches[i].layout = common_layout(touches[i].access, groups[i].written, groups[i].read);
        uses[i].layout = touches[i].leader->layout;
    }
}

/* Whether the uses in the chain that ends at `last` share no subresource. Most chains are two long,
   but a pass may well name thousands of parts. */
static bool chain_is_apart(const chained *p, uint32_t last)
{
    fgi_compiler *c = p->c;
    uint32_t before = *link_of(p, last);
    if (*link_of(p, before) == FG_NONE)
        return !cross(c->touches[before].range, c->touches[last].range);
    fg_range whole = c->touches[last].resource->whole;
    fgi_cells seen = {0};
    fgi_reset_cells(c, &seen, whole, false);
    for (uint32_t i = last; i != FG_NONE; i = *link_of(p, i)) {
        if (fgi_range_cells(&seen, whole, c->touches[i].range, FGI_ANY_SET))
            return false;
        fgi_range_cells(&seen, whole, c->touches[i].range, FGI_SET);
    }
    return true;
}

static bool all_apart(const chained *p)
{
    const fgi_touch *touches = p->c->touches;
    for (uint32_t i = p->first; i < p->c->use_count; i++)
        if (touches[i].flags & FGI_REPEAT && touches[i].resource->last_use == i &&
            !chain_is_apart(p, i))
            return false;
    return true;
}

void fgi_resolve_overlaps(fgi_compiler *c, uint32_t pass)
{
    fgi_mark mark = fgi_arena_mark(&c->arena);
    chained p = {c, pass, c->passes[pass].first_use,
                 FGI_TAKE(c, uint32_t, c->passes[pass].use_count)};
    chain_uses(&p);
    if (!all_apart(&p)) {
        for (uint32_t i = p.first; i < c->use_count; i++)
            settle_with_earlier(&p, i);
        chain_uses(&p);
        for (uint32_t i = p.first; i < c->use_count; i++)
            join_with_earlier(&p, i);
        unify_layouts(c, &c->passes[pass]);
    }
    fgi_arena_rewind(&c->arena, mark);
}
