/* Uses of one pass that meet in a resource: which are repeats, which conflict, which act as one. */
#include "compile/compiler.h"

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
    fgi_reject_frame(
        c, FG_ERROR_CONFLICT,
        "pass \"%s\" writes \"%s\" as %s and %s it as %s, and they overlap at mip %u, layer "
        "%u; %s",
        FGI_PASS(c, pass), FGI_RESOURCE(c, write->resource), fgi_usage_name(write->usage),
        twice ? "writes" : "reads", fgi_usage_name(other->usage),
        FGI_MAX(write->range.mip, other->range.mip),
        FGI_MAX(write->range.layer, other->range.layer),
        twice ? "declare each part once"
              : "read another mip or layer, or a copy made by an earlier pass");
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

/* Two uses that share a subresource. Of the two, `a` writes if either does. */
static void settle(fgi_compiler *c, uint32_t pass, uint32_t a, uint32_t b)
{
    fg_planned_use *first = &c->uses[a];
    fg_planned_use *second = &c->uses[b];
    bool alike = first->usage == second->usage && same_range(first->range, second->range);
    bool both_in_slots = first->slot != FG_NO_SLOT && second->slot != FG_NO_SLOT;
    if (first->load == FG_READ_ONLY) {
        if (alike)
            absorb(c, first->slot == FG_NO_SLOT ? b : a, first->slot == FG_NO_SLOT ? a : b);
    } else if (second->load == FG_READ_ONLY) {
        if (first->usage != second->usage
                ? fgi_shape(c, first->resource)->type != FG_BUFFER
                : first->usage == FG_COPY && fgi_shape(c, first->resource)->type != FG_BUFFER)
            reject_overlap(c, pass, first, second);
        keep_contents(first, &c->touches[a]);
        c->touches[b].flags |= FGI_TAKES_ZEROS;
        if (alike && first->usage != FG_COPY) {
            first->slot = FGI_MIN(first->slot, second->slot);
            absorb(c, a, b);
        }
    } else if (alike && !both_in_slots && first->slot == second->slot &&
               first->load == second->load) {
        absorb(c, a, b);
    } else if (!both_in_slots && first->slot != second->slot && second->load == FG_KEEP &&
               first->slot != FG_NO_SLOT && fgi_is_target(second->usage)) {
        absorb(c, a, b); /* fg_writes of what the descriptor names too */
    } else if (!both_in_slots && second->slot != FG_NO_SLOT && first->load == FG_KEEP &&
               fgi_is_target(first->usage)) {
        absorb(c, b, a);
    } else {
        reject_overlap(c, pass, first, second);
    }
}

static void settle_with_earlier(fgi_compiler *c, uint32_t pass, uint32_t later)
{
    const fg_planned_use *use = &c->uses[later];
    for (uint32_t i = c->touches[later].state; i != FG_NONE && use->usage;
         i = c->touches[i].state) {
        const fg_planned_use *earlier = &c->uses[i];
        /* Slices of a 3D target are apart from each other, but not from a view of the whole. */
        bool slices = fgi_is_target(use->usage) && fgi_is_target(earlier->usage);
        if (!earlier->usage || !(earlier->range.aspects & use->range.aspects) ||
            !(slices ? cross(earlier->range, use->range)
                     : cross(c->touches[i].range, c->touches[later].range)))
            continue;
        if (earlier->load == FG_READ_ONLY && use->load != FG_READ_ONLY)
            settle(c, pass, later, i);
        else
            settle(c, pass, i, later);
    }
}

/* Closes the gaps that repeats left, and chains each resource's uses again. */
static void compact(fgi_compiler *c, fg_planned_pass *pass)
{
    for (uint32_t i = pass->first_use; i < c->use_count; i++)
        c->resources[c->uses[i].resource].last_use = FG_NONE;
    uint32_t count = pass->first_use;
    for (uint32_t i = pass->first_use; i < c->use_count; i++) {
        if (!c->uses[i].usage)
            continue;
        fgi_resource *resource = &c->resources[c->uses[i].resource];
        c->uses[count] = c->uses[i];
        c->touches[count] = c->touches[i];
        c->touches[count].state = resource->last_use;
        c->uses[count].repeat = resource->last_use != FG_NONE;
        resource->last_use = count++;
    }
    c->use_count = count;
    pass->use_count = count - pass->first_use;
}

/* Joins a touch with each earlier one that it crosses, until the joined range crosses no more. */
static void join_with_earlier(fgi_compiler *c, uint32_t last)
{
    uint32_t joined = last;
    for (uint32_t i = c->touches[last].state; i != FG_NONE;) {
        if (i == joined || !c->touches[i].access ||
            !cross(c->touches[i].range, c->touches[joined].range)) {
            i = c->touches[i].state;
            continue;
        }
        fgi_touch *first = &c->touches[FGI_MIN(i, joined)];
        fgi_touch *second = &c->touches[FGI_MAX(i, joined)];
        first->range = around(first->range, second->range);
        first->stages |= second->stages;
        first->access |= second->access;
        second->access = 0;
        joined = FGI_MIN(i, joined);
        i = c->touches[last].state;
    }
}

static uint32_t leader_of(const fgi_compiler *c, uint32_t use)
{
    uint32_t i = use;
    while (!c->touches[i].access || !cross(c->touches[i].range, c->touches[use].range))
        i = c->touches[i].state;
    return i;
}

/* One layout for the uses that act as one. `written` and `read` are aspects. */
static uint8_t common_layout(const fg_planned_use *leader, uint32_t access, uint32_t written,
                             uint32_t read, bool agree)
{
    enum {
        DEPTH_TARGET = FG_DEPTH_READ | FG_DEPTH_WRITE | FG_COLOR_READ | FG_SAMPLED_READ
    };
    if (agree)
        return leader->layout;
    if (access & ~(uint32_t)DEPTH_TARGET || written & read)
        return FG_LAYOUT_GENERAL;
    return written == FG_DEPTH_ASPECT ? FG_LAYOUT_DEPTH_WRITE_STENCIL_READ
                                      : FG_LAYOUT_DEPTH_READ_STENCIL_WRITE;
}

static void unify_layouts(fgi_compiler *c, const fg_planned_pass *pass)
{
    struct group {
        uint32_t leader;
        uint8_t written, read, disagree;
    } *groups = FGI_FILLED(c, struct group, pass->use_count, 0);
    fg_planned_use *uses = &c->uses[pass->first_use];
    for (uint32_t i = 0; i < pass->use_count; i++) {
        uint32_t leader = groups[i].leader = leader_of(c, pass->first_use + i) - pass->first_use;
        *(uses[i].load == FG_READ_ONLY ? &groups[leader].read : &groups[leader].written) |=
            uses[i].range.aspects;
        groups[leader].disagree |= uses[i].layout != uses[leader].layout;
    }
    for (uint32_t i = 0; i < pass->use_count; i++) {
        const struct group *group = &groups[i];
        uses[i].layout = group->leader != i
                             ? uses[group->leader].layout
                             : common_layout(&uses[i], c->touches[pass->first_use + i].access,
                                             group->written, group->read, !group->disagree);
    }
}

/* Parts named in rising order cannot overlap, and a pass may well name thousands that way. */
static bool all_rise(const fgi_compiler *c, const fg_planned_pass *pass)
{
    for (uint32_t i = pass->first_use; i < c->use_count; i++) {
        if (c->touches[i].state == FG_NONE)
            continue;
        fg_range a = c->touches[c->touches[i].state].range;
        fg_range b = c->touches[i].range;
        bool same_mips = a.mip == b.mip && a.mips == b.mips;
        if (b.mip < a.mip + a.mips && !(same_mips && b.layer >= a.layer + a.layers))
            return false;
    }
    return true;
}

void fgi_resolve_overlaps(fgi_compiler *c, uint32_t pass)
{
    fg_planned_pass *planned = &c->passes[pass];
    if (all_rise(c, planned))
        return;
    for (uint32_t i = planned->first_use; i < c->use_count; i++) {
        settle_with_earlier(c, pass, i);
        /* Chains skip what was absorbed, or a use repeated often would cost the square. */
        uint32_t *link = &c->touches[i].state;
        while (*link != FG_NONE && !c->uses[*link].usage)
            *link = c->touches[*link].state;
    }
    compact(c, planned);
    for (uint32_t i = planned->first_use; i < c->use_count; i++)
        join_with_earlier(c, i);
    unify_layouts(c, planned);
}
