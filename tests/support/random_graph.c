/* Draws a random frame's wishes, and the changes from one frame to the next. */
#include "support/random_graph.h"

#include <string.h>

#define PICK(dice, ...)                                                                            \
    ((const uint8_t[]){__VA_ARGS__})[roll(dice, sizeof((const uint8_t[]){__VA_ARGS__}))]

typedef struct dice {
    uint64_t state;
    random_graph *graph;
    uint64_t written; /* a bit for each resource, so that most reads find a write */
} dice;

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((bits >> 32) * bound >> 32);
}

static uint8_t roll(dice *d, size_t bound)
{
    return (uint8_t)random_below(&d->state, (uint32_t)bound);
}

static bool chance(dice *d, uint32_t percent)
{
    return roll(d, 100) < percent;
}

static bool maybe(dice *d, random_feature feature, uint32_t percent)
{
    return chance(d, percent) && d->graph->features & feature;
}

static uint32_t aspects_of(const random_resource *resource)
{
    return resource->format ? fg_describe_format(resource->format)->aspects : 0;
}

static uint8_t draw_state(dice *d, const random_resource *resource)
{
    if (chance(d, 25))
        return PICK(d, FG_STATE_COPY_SOURCE, FG_STATE_COPY_TARGET);
    if (resource->type == FG_BUFFER)
        return PICK(d, FG_STATE_STORAGE_READ, FG_STATE_STORAGE_WRITE, FG_STATE_UNIFORM,
                    FG_STATE_VERTEX, FG_STATE_INDEX, FG_STATE_INDIRECT, FG_STATE_HOST_READ);
    if (aspects_of(resource) != FG_COLOR_ASPECT)
        return PICK(d, FG_STATE_SAMPLED, FG_STATE_DEPTH_READ, FG_STATE_DEPTH_WRITE);
    return PICK(d, FG_STATE_SAMPLED, FG_STATE_STORAGE_READ, FG_STATE_STORAGE_WRITE, FG_STATE_COLOR,
                FG_STATE_PRESENT);
}

static void draw_states(dice *d, random_resource *resource)
{
    resource->shared = chance(d, 50);
    resource->first = resource->type == FG_BUFFER ? FG_STATE_STORAGE_READ : FG_STATE_SAMPLED;
    resource->last = FG_STATE_UNKNOWN;
    if (!(d->graph->features & RANDOM_STATES))
        return;
    resource->first = chance(d, 20) ? FG_STATE_UNDEFINED : draw_state(d, resource);
    if (chance(d, 15) && (resource->type == FG_BUFFER || !d->graph->device.caps.layouts))
        resource->first = FG_STATE_UNKNOWN;
    if (chance(d, 60))
        resource->last = draw_state(d, resource);
}

static void draw_texture(dice *d, random_resource *texture)
{
    bool depth = chance(d, 25);
    texture->type = FG_TEXTURE_2D;
    texture->format = PICK(d, FG_RGBA8_UNORM, FG_RGBA8_UNORM, FG_RGBA16_FLOAT, FG_R32_UINT);
    if (depth)
        texture->format = maybe(d, RANDOM_STENCIL, 50)
                              ? FG_DEPTH32_FLOAT_STENCIL8
                              : PICK(d, FG_DEPTH32_FLOAT, FG_DEPTH16_UNORM);
    if (maybe(d, RANDOM_MULTISAMPLING, 15) && texture->format != FG_R32_UINT) {
        texture->samples = 4;
        return;
    }
    if (maybe(d, RANDOM_RANGES, 25))
        texture->mips = PICK(d, 2, 3);
    if (maybe(d, RANDOM_RANGES, 20)) {
        texture->type = chance(d, 20) ? FG_TEXTURE_CUBE : FG_TEXTURE_ARRAY;
        texture->layers = texture->type == FG_TEXTURE_CUBE ? 6 : PICK(d, 2, 3);
    } else if (maybe(d, RANDOM_VOLUMES, 6) && !depth) {
        texture->type = FG_TEXTURE_3D;
        texture->layers = 4;
    }
}

static void draw_resource(dice *d, uint32_t index)
{
    random_resource *resource = &d->graph->resources[index];
    if (resource[-1].origin == RANDOM_HISTORY) {
        *resource = resource[-1];
        resource->origin = RANDOM_PREVIOUS;
        return;
    }
    *resource = (random_resource){.type = FG_BUFFER, .mips = 1, .layers = 1, .samples = 1};
    resource->shift = PICK(d, 0, 0, 0, 0, 1, 2);
    resource->relative = chance(d, 50);
    if (chance(d, 70))
        draw_texture(d, resource);
    if (chance(d, 15)) /* equal shapes are what pools share */
        *resource = d->graph->resources[roll(d, index)];
    resource->origin = chance(d, 18) ? RANDOM_IMPORTED : RANDOM_TRANSIENT;
    if (maybe(d, RANDOM_LASTING, 25))
        resource->origin = PICK(d, RANDOM_RETAINED, RANDOM_RETAINED, RANDOM_RETAINED_IMPORT,
                                RANDOM_PERSISTENT, RANDOM_HISTORY);
    draw_states(d, resource);
    if (resource->origin > RANDOM_RETAINED)
        d->written |= UINT64_C(1) << index;
}

static uint8_t draw_usage(dice *d, uint8_t kind, const random_resource *resource, bool writes)
{
    bool plain_color = aspects_of(resource) == FG_COLOR_ASPECT && resource->samples == 1;
    if (kind == FG_PLAIN)
        kind = PICK(d, FG_RENDER, FG_COMPUTE, FG_TRANSFER);
    if (kind == FG_TRANSFER)
        return resource->samples == 1 ? FG_COPY : FG_NO_USAGE;
    if (resource->type == FG_BUFFER) {
        if (writes)
            return FG_STORAGE;
        return kind == FG_COMPUTE
                   ? PICK(d, FG_STORAGE, FG_STORAGE, FG_UNIFORM, FG_INDIRECT)
                   : PICK(d, FG_STORAGE, FG_UNIFORM, FG_INDIRECT, FG_VERTEX, FG_INDEX);
    }
    if (writes)
        return plain_color ? FG_STORAGE : FG_NO_USAGE;
    return plain_color && chance(d, 20) ? FG_STORAGE : FG_SAMPLED;
}

/* Ranges may be past their resource: settling folds them back. */
static random_use draw_part(dice *d, uint8_t resource)
{
    random_use use = {.resource = resource};
    if (chance(d, 50)) {
        use.mip = roll(d, 3);
        use.mips = PICK(d, 0, 1, 1, 2);
    }
    if (chance(d, 50)) {
        use.layer = roll(d, 6);
        use.layers = PICK(d, 0, 1, 1, 2);
    }
    return use;
}

static random_use draw_use(dice *d, uint8_t kind, bool writes)
{
    uint8_t index = roll(d, d->graph->resource_count);
    for (int tries = 0; tries < 8 && !writes && !(d->written >> index & 1); tries++)
        index = roll(d, d->graph->resource_count);
    random_use use = draw_part(d, index);
    use.usage = draw_usage(d, kind, &d->graph->resources[index], writes);
    use.load = writes ? PICK(d, FG_KEEP, FG_KEEP, FG_CLEAR, FG_DISCARD) : FG_READ_ONLY;
    use.aspects = PICK(d, 0, 0, FG_DEPTH_ASPECT, FG_STENCIL_ASPECT);
    if (kind == FG_RENDER)
        use.stages = PICK(d, 0, 0, FG_FRAGMENT_STAGE, FG_VERTEX_STAGE);
    return use;
}

static uint8_t draw_target_load(dice *d, bool depth)
{
    if (depth && chance(d, 35))
        return FG_READ_ONLY;
    if (maybe(d, RANDOM_ODDITIES, 8))
        return FG_CLEAR_VIEWPORT;
    return PICK(d, FG_KEEP, FG_KEEP, FG_CLEAR, FG_CLEAR, FG_DISCARD);
}

/* A texture like `like` in size, with these samples, and with its format unless that is 0. */
static uint8_t find_texture(dice *d, uint8_t shift, uint8_t samples, uint8_t format)
{
    uint8_t index = 0;
    for (int tries = 0; tries < 24; tries++) {
        index = roll(d, d->graph->resource_count);
        const random_resource *found = &d->graph->resources[index];
        if (found->format && found->shift <= shift && found->shift + found->mips > shift &&
            found->samples == samples && (!format || found->format == format))
            break;
    }
    return index;
}

static uint32_t draw_targets(dice *d, random_use *uses)
{
    const random_resource *resources = d->graph->resources;
    const random_resource *like = &resources[roll(d, d->graph->resource_count)];
    uint8_t shift = (uint8_t)(like->shift + roll(d, like->mips));
    uint32_t count = PICK(d, 0, 1, 1, 1, 2, 2, 2, 3);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t index = find_texture(d, shift, like->samples, 0);
        bool depth = aspects_of(&resources[index]) != FG_COLOR_ASPECT;
        uses[i] = draw_part(d, index);
        uses[i].mip = (uint8_t)(shift - resources[index].shift);
        uses[i].layers = chance(d, 70) ? 1 : uses[i].layers;
        uses[i].usage = depth ? FG_DEPTH : FG_COLOR;
        uses[i].load = draw_target_load(d, depth);
        uses[i].stencil_load = chance(d, 50) ? uses[i].load : draw_target_load(d, depth);
        if (like->samples > 1 && chance(d, 60))
            uses[i].resolve = (uint8_t)(1 + find_texture(d, shift, 1, resources[index].format));
    }
    return count;
}

/* Draws again on the targets of an earlier pass, which invites a merge. */
static uint32_t repeat_targets(dice *d, random_use *uses, const random_pass *earlier)
{
    uint32_t count = 0;
    for (; count < 3 && random_is_target(&earlier->uses[count]); count++) {
        random_use *use = &uses[count];
        *use = earlier->uses[count];
        use->load = chance(d, 75) ? FG_KEEP : draw_target_load(d, use->usage == FG_DEPTH);
        use->stencil_load = chance(d, 75) ? use->load : draw_target_load(d, true);
        use->resolve = chance(d, 70) ? use->resolve : 0;
    }
    return count;
}

static uint32_t draw_uses(dice *d, uint32_t index)
{
    random_pass *pass = &d->graph->passes[index];
    uint32_t count = 0;
    uint32_t writes = PICK(d, 0, 1, 1, 1, 1, 2);
    if (pass->kind == FG_RENDER || (pass->kind == FG_PLAIN && chance(d, 20))) {
        if (index > 1 && chance(d, 45))
            count = repeat_targets(d, pass->uses, pass - PICK(d, 1, 1, 2));
        count = count ? count : draw_targets(d, pass->uses);
        writes = chance(d, 12);
    }
    for (uint32_t reads = PICK(d, 0, 0, 1, 1, 2, 3); reads; reads--)
        pass->uses[count++] = draw_use(d, pass->kind, false);
    for (; writes; writes--)
        pass->uses[count++] = draw_use(d, pass->kind, true);
    if (count && count < RANDOM_USES && chance(d, 15)) { /* overlaps within the pass */
        uint8_t again = pass->uses[roll(d, count)].resource;
        random_use *use = &pass->uses[count++];
        *use = draw_use(d, pass->kind, chance(d, 30));
        use->resource = again;
        use->usage =
            draw_usage(d, pass->kind, &d->graph->resources[again], use->load != FG_READ_ONLY);
    }
    return count;
}

static void draw_pass(dice *d, uint32_t index, uint32_t frame_pass_percent)
{
    random_pass *pass = &d->graph->passes[index];
    *pass = (random_pass){.present = true, .tree = roll(d, 256)};
    pass->kind = PICK(d, FG_RENDER, FG_RENDER, FG_RENDER, FG_COMPUTE, FG_COMPUTE, FG_TRANSFER);
    if (maybe(d, RANDOM_ODDITIES, 6))
        pass->kind = FG_PLAIN;
    pass->targets = chance(d, 35) ? RANDOM_BY_USES : RANDOM_BY_DESCRIPTOR;
    if (maybe(d, RANDOM_ODDITIES, 6))
        pass->targets = PICK(d, RANDOM_BY_FACTORY, RANDOM_NO_TARGETS);
    pass->viewport = maybe(d, RANDOM_ODDITIES, 15);
    pass->frame_pass = maybe(d, RANDOM_FRAME_PASSES, frame_pass_percent);
    pass->flags |= chance(d, 15) ? FG_PASS_KEEP : 0;
    pass->flags |= chance(d, 45) ? FG_PASS_ASYNC : 0;
    pass->flags |= chance(d, 70) ? FG_PASS_PINNED : 0;
    pass->flags |= maybe(d, RANDOM_ODDITIES, 15) ? FG_PASS_IDLE : 0;
    pass->flags |= maybe(d, RANDOM_ODDITIES, 2) ? FG_PASS_ON_BEFORE : 0;
    pass->flags |= maybe(d, RANDOM_ODDITIES, 2) ? FG_PASS_ON_AFTER : 0;
    pass->hoist = maybe(d, RANDOM_DISORDER, 8) ? PICK(d, 1, 1, 2, 3, 9) : 0;
    if (chance(d, 10))
        pass->depends = UINT64_C(1) << roll(d, d->graph->pass_count);
    uint32_t count = chance(d, 4) ? 0 : draw_uses(d, index);
    for (const random_use *use = pass->uses; use < pass->uses + count; use++) {
        if (use->usage && use->load != FG_READ_ONLY)
            d->written |= UINT64_C(1) << use->resource;
        if (use->resolve)
            d->written |= UINT64_C(1) << (use->resolve - 1);
        if (chance(d, 20))
            pass->releases |= UINT64_C(1) << use->resource;
    }
}

static void draw_device(dice *d, fg_null_desc *device)
{
    device->caps.granularity = chance(d, 40) ? UINT64_C(1) << PICK(d, 10, 16, 17, 20) : 0;

    if (chance(d, 20))
        device->caps.max_heap_size =
            UINT64_C(1) << (PICK(d, 17, 18, 19) + (d->graph->features & RANDOM_LARGE ? 7 : 0));
    device->caps.compute_queue = chance(d, 50);
    device->caps.transfer_queue = chance(d, 40);
    device->caps.memoryless = chance(d, 30);
    device->caps.pools = chance(d, 15);
    device->caps.layouts = chance(d, 60);
    device->texture_alignment = chance(d, 35) ? UINT64_C(1) << PICK(d, 10, 16, 17, 22) : 0;
    device->split_memory = chance(d, 25);
    device->latency = roll(d, 4);
}

static void draw_options(dice *d, fg_options *options)
{
    *options = (fg_options){0};
    if (!(d->graph->features & RANDOM_DEVICES))
        return;
    options->schedule = PICK(d, FG_BALANCED, FG_BALANCED, FG_MEMORY, FG_SPEED, FG_DECLARED);
    for (uint32_t count = PICK(d, 0, 0, 0, 0, 0, 1, 1, 3); count; count--)
        options->switches |= 1U << roll(d, 9);
    options->switches = chance(d, 3) ? FG_PLAIN_RUN : options->switches;
    options->switches_from = chance(d, 25) ? roll(d, 16) : 0;
    options->shuffle = chance(d, 20) ? 1U + roll(d, 255) : 0;
    options->budget = chance(d, 10) ? UINT64_C(1) << (18 + roll(d, 10)) : 0;
    options->poison = chance(d, 10);
    options->timing = chance(d, 10);
}

static void draw_size(dice *d)
{
    uint32_t unit = maybe(d, RANDOM_LARGE, 80) ? 256 : 16;
    d->graph->width = unit * PICK(d, 1, 2, 3, 4);
    d->graph->height = unit * PICK(d, 1, 2, 3, 4);
}

void random_generate(random_graph *graph, uint64_t seed, uint32_t features)
{
    dice *d = &(dice){seed * 0xd1342543de82ef95U, graph, 0};
    memset(graph, 0, sizeof *graph);
    graph->features = features;
    if (features & RANDOM_DEVICES)
        draw_device(d, &graph->device);
    draw_options(d, &graph->options);
    draw_size(d);

    graph->pass_count = 2U + roll(d, PICK(d, 5, 12, 12, 24, RANDOM_PASSES - 1));
    graph->resource_count = 2U + roll(d, graph->pass_count < 28 ? graph->pass_count + 2 : 30);
    graph->resources[0] =
        (random_resource){RANDOM_IMPORTED, FG_TEXTURE_2D, FG_RGBA8_UNORM, 1, 1, 1, .shift = 0};
    draw_states(d, &graph->resources[0]);
    for (uint32_t i = 1; i < graph->resource_count; i++)
        draw_resource(d, i);
    uint32_t frame_pass_percent = PICK(d, 0, 0, 20, 60, 100);
    for (uint32_t i = 0; i < graph->pass_count; i++)
        draw_pass(d, i, frame_pass_percent);
}

void random_change(random_graph *graph, uint64_t seed)
{
    dice *d = &(dice){seed, graph, UINT64_MAX};
    uint8_t index = roll(d, graph->pass_count);
    random_pass *pass = &graph->passes[index];
    random_use *use = &pass->uses[roll(d, 3)];
    random_resource *resource = &graph->resources[roll(d, graph->resource_count)];
    switch (roll(d, 12)) {
    case 0:
    case 1:
        pass->present = !pass->present;
        break;
    case 2:
        draw_pass(d, index, pass->frame_pass ? 100 : 0);
        break;
    case 3:
        pass->flags ^= (uint8_t)(1U << PICK(d, 0, 1, 4, 5, 6));
        break;
    case 4:
        use->load = use->load == FG_READ_ONLY ? use->load : PICK(d, FG_KEEP, FG_CLEAR, FG_DISCARD);
        break;
    case 5:
        pass->depends ^= UINT64_C(1) << roll(d, graph->pass_count);
        break;
    case 6:
        draw_states(d, resource);
        break;
    case 7:
        draw_options(d, &graph->options);
        break;
    case 8:
        resource->shift = resource == graph->resources ? 0 : roll(d, 3);
        break;
    default:
        draw_size(d);
    }
}
