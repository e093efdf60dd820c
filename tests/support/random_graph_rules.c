/* Settles a random frame: drops each wish that the documented rules make an error. */
#include "support/random_graph.h"

#include <string.h>

#define BIT(index) (UINT64_C(1) << (index))

/* Sets of subresources have a bit for each mip and layer. Stencil has the upper half. */
#define STENCIL_CELLS (~UINT64_C(0) << 32)

typedef struct cells {
    uint64_t read, written;
} cells;

typedef struct rules {
    random_graph *graph;
    uint64_t written[RANDOM_RESOURCES], ever_written[RANDOM_RESOURCES]; /* cells */
    uint64_t readers[RANDOM_RESOURCES], writers[RANDOM_RESOURCES];      /* passes */
} rules;

bool random_is_target(const random_use *use)
{
    return use->usage == FG_COLOR || use->usage == FG_DEPTH;
}

bool random_is_lasting(const random_resource *resource)
{
    return resource->origin == RANDOM_RETAINED || resource->origin > RANDOM_IMPORTED;
}

static bool is_transient(const random_resource *resource)
{
    return resource->origin <= RANDOM_RETAINED;
}

static bool starts_empty(const random_resource *resource)
{
    return is_transient(resource) ||
           (resource->origin <= RANDOM_RETAINED_IMPORT && resource->first == FG_STATE_UNDEFINED);
}

static bool has_stencil(const random_resource *resource)
{
    return resource->format == FG_DEPTH32_FLOAT_STENCIL8;
}

static uint32_t layers_of(const random_resource *resource, const random_use *use)
{
    if (resource->type != FG_TEXTURE_3D)
        return resource->layers;
    return random_is_target(use) ? (uint32_t)resource->layers >> use->mip : 1;
}

static uint32_t layers_used(const random_resource *resource, const random_use *use)
{
    return use->layers ? use->layers : layers_of(resource, use) - use->layer;
}

static cells cells_of(const random_graph *graph, const random_use *use)
{
    const random_resource *resource = &graph->resources[use->resource];
    uint64_t row = (BIT(layers_used(resource, use)) - 1) << use->layer;
    uint64_t first = 0;
    for (uint32_t mip = use->mip; mip < (use->mips ? use->mip + use->mips : resource->mips); mip++)
        first |= (resource->type == FG_TEXTURE_3D ? 1 : row) << 8 * mip;
    uint64_t second = has_stencil(resource) && use->aspects != FG_DEPTH_ASPECT ? first << 32 : 0;
    first = use->aspects == FG_STENCIL_ASPECT ? 0 : first;
    uint64_t read =
        (use->load == FG_READ_ONLY ? first : 0) | (use->stencil_load == FG_READ_ONLY ? second : 0);
    return (cells){read, (first | second) & ~read};
}

static random_use resolve_of(const random_graph *graph, const random_use *use)
{
    uint8_t target = (uint8_t)(use->resolve - 1);
    int mip = graph->resources[use->resource].shift - graph->resources[target].shift;
    return (random_use){target, FG_RESOLVE, FG_DISCARD, FG_DISCARD, (uint8_t)mip, 1, .layers = 1};
}

static bool can_resolve(const random_graph *graph, const random_use *use)
{
    const random_resource *source = &graph->resources[use->resource];
    const random_resource *target = &graph->resources[use->resolve - 1];
    return source->samples > 1 && target->samples == 1 && target->format == source->format &&
           target->origin != RANDOM_ABSENT && target->origin != RANDOM_PREVIOUS &&
           target->type != FG_TEXTURE_3D && target->type != FG_TEXTURE_CUBE &&
           resolve_of(graph, use).mip < target->mips;
}

static uint8_t fold_load(uint8_t load, const random_pass *pass, const random_use *use)
{
    if (load == FG_READ_ONLY)
        return use->usage == FG_COLOR ? FG_KEEP : load;
    bool described = pass->kind == FG_RENDER && pass->targets == RANDOM_BY_DESCRIPTOR;
    return load == FG_CLEAR_VIEWPORT && !described ? FG_KEEP : load;
}

/* Folds a use into what its resource and its pass have. */
static void fold_use(const random_graph *graph, const random_pass *pass, random_use *use)
{
    const random_resource *resource = &graph->resources[use->resource];
    bool target = random_is_target(use);
    use->mip %= resource->mips;
    use->mips = use->mip + use->mips > resource->mips ? 0 : use->mips;
    use->mips = target || use->usage == FG_STORAGE ? 1 : use->mips;
    use->layer = (uint8_t)(use->layer % layers_of(resource, use));
    use->layers = (uint32_t)use->layer + use->layers > layers_of(resource, use) ? 0 : use->layers;
    use->aspects = target || !has_stencil(resource) ? 0 : use->aspects;
    if (use->usage != FG_SAMPLED && use->usage != FG_STORAGE && use->usage != FG_UNIFORM)
        use->stages = 0;
    use->load = fold_load(use->load, pass, use);
    if (target && pass->kind != FG_RENDER && resource->type == FG_TEXTURE_3D)
        use->load = FG_KEEP; /* only a render pass can clear slices */
    use->stencil_load = use->usage == FG_DEPTH && has_stencil(resource)
                            ? fold_load(use->stencil_load, pass, use)
                            : use->load;
    if (use->resolve && (pass->kind != FG_RENDER || pass->targets != RANDOM_BY_DESCRIPTOR ||
                         !can_resolve(graph, use)))
        use->resolve = 0;
    bool drawn = pass->kind != FG_RENDER || pass->targets != RANDOM_NO_TARGETS;
    if (resource->origin == RANDOM_ABSENT || (target && (!resource->format || !drawn)) ||
        (resource->origin == RANDOM_PREVIOUS && cells_of(graph, use).written) ||
        (use->resource == 0 && pass->kind == FG_RENDER && !target))
        use->usage = FG_NO_USAGE;
}

static bool targets_fit(const random_graph *graph, const random_use *a, const random_use *b)
{
    const random_resource *x = &graph->resources[a->resource], *y = &graph->resources[b->resource];
    return x->shift + a->mip == y->shift + b->mip && x->samples == y->samples &&
           (x->type == FG_TEXTURE_CUBE) == (y->type == FG_TEXTURE_CUBE) &&
           layers_used(x, a) == layers_used(y, b) && (a->usage != FG_DEPTH || b->usage != FG_DEPTH);
}

static bool conflict(const random_graph *graph, const random_use *a, const random_use *b)
{
    bool targets = random_is_target(a) && random_is_target(b);
    if (!a->usage || (targets && !targets_fit(graph, a, b)))
        return a->usage;
    cells x = cells_of(graph, a), y = cells_of(graph, b);
    if (a->resource != b->resource)
        return false;
    if (x.written & y.written)
        return true;
    return (x.written & y.read || x.read & y.written) &&
           (a->usage != b->usage || a->usage == FG_COPY) &&
           graph->resources[a->resource].type != FG_BUFFER;
}

static bool fits_pass(const random_graph *graph, const random_pass *pass, const random_use *end,
                      const random_use *use)
{
    for (const random_use *other = pass->uses; other < end; other++) {
        random_use resolve = other->resolve ? resolve_of(graph, other) : (random_use){0};
        if (conflict(graph, other, use) || conflict(graph, &resolve, use))
            return false;
    }
    return true;
}

/* Some of what it reads must have been written, and none of the rest may be written later. */
static bool can_read(const rules *r, const random_use *use)
{
    const random_resource *resource = &r->graph->resources[use->resource];
    uint64_t read = cells_of(r->graph, use).read, written = r->written[use->resource];
    if (!read || !starts_empty(resource))
        return true;
    if (r->graph->features & RANDOM_WILD)
        return read & r->ever_written[use->resource];
    if (use->usage == FG_SAMPLED && !use->aspects && !(read & written & ~STENCIL_CELLS))
        return false;
    if (use->usage == FG_DEPTH && ((read & STENCIL_CELLS && !(read & written & STENCIL_CELLS)) ||
                                   (read & ~STENCIL_CELLS && !(read & written & ~STENCIL_CELLS))))
        return false;
    return read & written && !(read & ~written & r->ever_written[use->resource]);
}

static void note_use(rules *r, uint32_t pass, const random_use *use)
{
    cells touched = cells_of(r->graph, use);
    r->written[use->resource] |= touched.written;
    r->writers[use->resource] |= touched.written ? BIT(pass) : 0;
    r->readers[use->resource] |= touched.read ? BIT(pass) : 0;
    if (use->resolve) {
        random_use resolve = resolve_of(r->graph, use);
        note_use(r, pass, &resolve);
    }
}

static void note_pass(rules *r, uint32_t index)
{
    const random_pass *pass = &r->graph->passes[index];
    for (const random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++)
        if (use->usage)
            note_use(r, index, use);
}

static void fold_pass(random_graph *graph, random_pass *pass)
{
    if (!pass->frame_pass)
        pass->flags &= (uint8_t) ~(FG_PASS_PINNED | FG_PASS_IDLE);
    if (pass->kind != FG_COMPUTE && pass->kind != FG_TRANSFER)
        pass->flags &= (uint8_t)~FG_PASS_ASYNC;
    for (random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++)
        if (use->usage)
            fold_use(graph, pass, use);
}

static void settle_uses(rules *r, uint32_t index)
{
    random_pass *pass = &r->graph->passes[index];
    bool has_targets = pass->targets == RANDOM_NO_TARGETS;
    for (random_use *use = pass->uses; use < pass->uses + RANDOM_USES; use++) {
        if (!use->usage || !can_read(r, use) || !fits_pass(r->graph, pass, use, use))
            *use = (random_use){0};
        random_use resolve = use->resolve ? resolve_of(r->graph, use) : (random_use){0};
        if (use->resolve && !fits_pass(r->graph, pass, use, &resolve))
            use->resolve = 0;
        has_targets |= random_is_target(use);
    }
    note_pass(r, index);
    if (pass->kind == FG_RENDER && !has_targets && !(pass->flags & FG_PASS_IDLE))
        note_use(r, index, &(random_use){.usage = FG_COLOR});
}

/* The passes that must run before this one, and would not if they were added after it. */
static uint64_t rivals(const rules *r, uint32_t index)
{
    uint64_t found = 0;
    for (uint32_t i = 0; i < r->graph->resource_count; i++) {
        bool one_writer = !(r->writers[i] & (r->writers[i] - 1));
        if (r->writers[i] & BIT(index))
            found |= r->writers[i] | r->readers[i];
        else if (r->readers[i] & BIT(index) &&
                 !(one_writer && starts_empty(&r->graph->resources[i])))
            found |= r->writers[i];
    }
    return found;
}

static void settle_links(rules *r, const uint8_t *order, uint32_t count)
{
    bool wild = r->graph->features & RANDOM_WILD;
    uint64_t present = 0, later = 0;
    for (uint32_t i = 0; i < count; i++)
        present |= BIT(order[i]);
    for (uint32_t i = count; i-- > 0; later |= BIT(order[i])) {
        uint64_t self = BIT(order[i]), earlier = self - 1;
        random_pass *pass = &r->graph->passes[order[i]];
        pass->depends |= wild ? 0 : rivals(r, order[i]) & later;
        pass->depends &= present & (wild ? ~self : earlier);
        for (uint32_t k = 0; k < RANDOM_RESOURCES; k++) {
            uint64_t users = r->readers[k] | r->writers[k];
            if (!is_transient(&r->graph->resources[k]) || !(users & self) || users & later ||
                users & ~(self | earlier))
                pass->releases &= ~BIT(k);
        }
    }
}

uint32_t random_settle(random_graph *graph, uint8_t order[RANDOM_PASSES])
{
    for (random_resource *resource = graph->resources + 1;
         resource < graph->resources + graph->resource_count; resource++)
        if (resource->origin == RANDOM_PREVIOUS) {
            *resource = resource[-1];
            resource->origin = resource->origin == RANDOM_HISTORY ? RANDOM_PREVIOUS : RANDOM_ABSENT;
        }

    rules wished = {.graph = graph}, settled = {.graph = graph};
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->pass_count; i++) {
        random_pass *pass = &graph->passes[i];
        if (!pass->present)
            continue;
        fold_pass(graph, pass);
        note_pass(&wished, i);
        uint32_t hoist = pass->frame_pass || pass->hoist > count ? 0 : pass->hoist;
        memmove(order + count - hoist + 1, order + count - hoist, hoist);
        order[count++ - hoist] = (uint8_t)i;
    }
    memcpy(settled.ever_written, wished.written, sizeof wished.written);
    settled.ever_written[0] = !(graph->features & RANDOM_WILD); /* any render pass may */
    for (uint32_t i = 0; i < graph->pass_count; i++)
        if (graph->passes[i].present)
            settle_uses(&settled, i);
    settle_links(&settled, order, count);
    return count;
}
