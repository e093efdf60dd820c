/* Gives each transient its memory: none if it stays in tile memory, else an offset in a heap. */
#include "compile/pack.h"

static FGI_NOINLINE bool is_memoryless(const fgi_compiler *c, uint32_t resource)
{
    enum {
        TARGET = FG_COLOR_READ | FG_COLOR_WRITE | FG_DEPTH_READ | FG_DEPTH_WRITE
    };
    const fg_planned_resource *placed = &c->resources[resource].planned;
    if (placed->first_step != placed->last_step || c->resources[resource].access & ~TARGET)
        return false;
    const fg_step *step = &c->steps[placed->first_step];
    bool attached = false;
    for (uint32_t i = 0; i < step->attachment_count; i++) {
        const fg_attachment *attachment = &c->plan.attachments[step->first_attachment + i];
        if (attachment->resolve != FG_NONE && c->uses[attachment->resolve].resource == resource)
            return false;
        if (c->uses[attachment->use].resource != resource)
            continue;
        if (attachment->load == FG_LOAD_OP_LOAD || attachment->store == FG_STORE_OP_STORE)
            return false;
        attached = true;
    }
    return attached;
}

/* The transients that need a heap, in order of their first step. Returns a bit for each memory
 * type. */
static uint64_t list_blocks(fgi_compiler *c, fgi_packed *blocks, uint32_t *count)
{
    bool ordinary = !c->job.device->caps.memoryless && !c->job.options.switches;
    fgi_packed *block = blocks;
    uint64_t types = 0;
    uint64_t bytes = 0;
    for (fgi_resource **each = c->by_start, **end = each + c->transient_count; each != end;
         each++) {
        fgi_resource *resource = *each;
        block->size = resource->planned.size = resource->needs.size;
        block->alignment = resource->needs.alignment;
        block->resource = resource;
        block->first = resource->first_wave;
        block->last = resource->last_wave;
        block->priority = (float)(int64_t)block->size;
        if (!ordinary) {
            resource->planned.memoryless =
                c->job.device->caps.memoryless && is_memoryless(c, resource->index);
            if (resource->planned.memoryless) {
                resource->planned.access = resource->access; /* a pool may have widened it */
                resource->planned.heap = FG_NONE;
                resource->planned.offset = resource->planned.size = 0;
                continue;
            }
            if (fgi_switched(&c->job.options, FG_NO_ALIASING, resource->index)) {
                block->first = 0;
                block->last = c->wave_count;
            }
        }
        types |= UINT64_C(1) << resource->needs.memory_type % 64;
        bytes += block++->size;
    }
    *count = (uint32_t)(block - blocks);
    c->plan.stats.unaliased_bytes = bytes;
    return types;
}

/* Blocks of one memory type. Their addresses are cut into heaps as large as the device allows. */
static void place_in_heaps(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t effort,
                           uint64_t goal)
{
    uint64_t page = c->job.device->caps.max_heap_size;
    uint64_t top = fgi_pack(c, blocks, count, c->wave_count + 1, page, effort, goal);
    uint32_t first = c->plan.heap_count;
    uint32_t type = blocks->resource->needs.memory_type;
    uint64_t alignments = 0;
    for (const fgi_packed *block = blocks, *end = blocks + count; block != end; block++) {
        block->resource->planned.heap = first;
        block->resource->planned.offset = block->offset;
        alignments = FGI_MAX(alignments, block->alignment);
    }
    bool several = page && top > page;
    c->plan.heap_count += several ? (uint32_t)((top - 1) / page) + 1 : 1;
    for (uint32_t i = first; i < c->plan.heap_count; i++)
        c->heaps[i] = (fg_heap){several ? 0 : top, alignments, type};
    for (const fgi_packed *block = blocks; several && block < blocks + count; block++) {
        fg_planned_resource *placed = &block->resource->planned;
        placed->heap += (uint32_t)(placed->offset / page);
        placed->offset %= page;
        c->heaps[placed->heap].size =
            FGI_MAX(c->heaps[placed->heap].size, placed->offset + block->size);
    }
}

static void place_by_type(fgi_compiler *c, const fgi_packed *blocks, uint32_t count, uint64_t types,
                          uint32_t effort)
{
    fgi_packed *alike = FGI_TAKE(c, fgi_packed, count);
    for (uint32_t type = 0; type < 64; type++) {
        uint32_t found = 0;
        for (uint32_t i = 0; types >> type & 1 && i < count; i++)
            if (blocks[i].resource->needs.memory_type == type)
                alike[found++] = blocks[i];
        if (found)
            place_in_heaps(c, alike, found, effort, 0);
    }
}

/* The objects of one shape, in one type of memory. */
typedef struct pool {
    const fg_shape *shape;
    uint32_t memory_type;
    uint32_t idle; /* the first of its heaps that is free, or FG_NONE */
    uint16_t access;
} pool;

static pool *pool_of(const fgi_compiler *c, pool *pools, uint32_t mask,
                     const fgi_resource *resource)
{
    const fg_shape *shape = fgi_shape(c, resource->index);
    for (uint64_t slot = fgi_hash(shape, sizeof *shape);; slot++) {
        pool *found = &pools[slot & mask];
        if (!found->shape)
            *found = (pool){shape, resource->needs.memory_type, FG_NONE, 0};
        if (memcmp(found->shape, shape, sizeof *shape) == 0 &&
            found->memory_type == resource->needs.memory_type)
            return found;
    }
}

/* Where nothing can be placed, transients of one shape take turns at whole objects. */
static void place_in_pools(fgi_compiler *c, const fgi_packed *blocks, uint32_t count)
{
    uint32_t mask = 1;
    while (mask < 2 * count)
        mask = 2 * mask + 1;
    pool *pools = FGI_FILLED(c, pool, mask + 1, 0);
    /* Lists of the blocks that start in each wave, and of those that end in it. */
    uint32_t *heads = FGI_FILLED(c, uint32_t, 2 * (c->wave_count + 1), UINT8_MAX);
    uint32_t *next = FGI_TAKE(c, uint32_t, 2 * count);
    uint32_t *next_idle = FGI_TAKE(c, uint32_t, count);
    for (uint32_t event = 2 * count; event--;) {
        uint32_t *head =
            &heads[event % 2 ? 2 * blocks[event / 2].last + 1 : 2 * blocks[event / 2].first];
        next[event] = *head;
        *head = event;
    }
    for (uint32_t time = 0; time < 2 * (c->wave_count + 1); time++)
        for (uint32_t event = heads[time]; event != FG_NONE; event = next[event]) {
            const fgi_packed *block = &blocks[event / 2];
            fg_planned_resource *placed = &block->resource->planned;
            pool *from = pool_of(c, pools, mask, block->resource);
            from->access |= block->resource->access;
            placed->offset = 0;
            if (event % 2) {
                next_idle[placed->heap] = from->idle;
                from->idle = placed->heap;
            } else if (from->idle != FG_NONE) {
                placed->heap = from->idle;
                from->idle = next_idle[from->idle];
            } else {
                placed->heap = c->plan.heap_count++;
                c->heaps[placed->heap] =
                    (fg_heap){0, block->alignment, block->resource->needs.memory_type};
            }
            c->heaps[placed->heap].size = FGI_MAX(c->heaps[placed->heap].size, block->size);
        }
    for (uint32_t i = 0; i < count; i++)
        blocks[i].resource->planned.access = pool_of(c, pools, mask, blocks[i].resource)->access;
}

void fgi_place(fgi_compiler *c, uint32_t effort, uint64_t goal)
{
    c->heaps = FGI_TAKE(c, fg_heap, c->transient_count);
    fgi_packed *blocks = FGI_TAKE(c, fgi_packed, c->transient_count + 1);
    uint32_t count;
    uint64_t types = list_blocks(c, blocks, &count);
    if (c->job.device->caps.pools)
        place_in_pools(c, blocks, count);
    else if (types & (types - 1))
        place_by_type(c, blocks, count, types, effort);
    else if (count)
        place_in_heaps(c, blocks, count, effort, goal);
    fg_heap *kept = FGI_KEEP(c, fg_heap, c->plan.heap_count);
    for (uint32_t i = 0; i < c->plan.heap_count; i++) {
        kept[i] = c->heaps[i];
        c->plan.stats.transient_bytes += kept[i].size;
    }
    c->plan.heaps = kept;
}
