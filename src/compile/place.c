/* Gives each transient its memory: none if it stays in tile memory, else an offset in a heap. */
#include "compile/pack.h"

static bool is_memoryless(const fgi_compiler *c, uint32_t resource)
{
    enum {
        TARGET = FG_COLOR_READ | FG_COLOR_WRITE | FG_DEPTH_READ | FG_DEPTH_WRITE
    };
    const fg_planned_resource *placed = &c->placed[resource];
    if (placed->first_step != placed->last_step || placed->access & ~TARGET)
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

/* The transients that need a heap, in order of their first step. */
static uint32_t list_blocks(fgi_compiler *c, fgi_packed *blocks)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->transient_count; i++) {
        uint32_t index = c->by_start[i];
        const fgi_resource *resource = &c->resources[index];
        c->placed[index].memoryless = c->job.device->caps.memoryless && is_memoryless(c, index);
        if (c->placed[index].memoryless)
            continue;
        c->placed[index].size = resource->size;
        c->plan.stats.unaliased_bytes += resource->size;
        bool apart = fgi_switched(&c->job.options, FG_NO_ALIASING, index);
        blocks[count++] = (fgi_packed){
            .size = resource->size,
            .alignment = c->needs[index].alignment,
            .first = apart ? 0 : resource->first_wave,
            .last = apart ? c->wave_count : resource->last_wave,
            .resource = index,
        };
    }
    return count;
}

/* Blocks of one memory type. Their address space is cut into heaps as large as the device allows.
 */
static void place_in_heaps(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t effort,
                           uint64_t goal)
{
    uint64_t page = c->job.device->caps.max_heap_size;
    uint64_t top = fgi_pack(c, blocks, count, c->wave_count + 1, page, effort, goal);
    bool several = page && top > page;
    uint32_t first = c->plan.heap_count;
    c->plan.heap_count += several ? (uint32_t)((top - 1) / page) + 1 : 1;
    for (uint32_t i = first; i < c->plan.heap_count; i++)
        c->heaps[i] = (fg_heap){0, 1, c->needs[blocks->resource].memory_type};
    for (const fgi_packed *block = blocks; block < blocks + count; block++) {
        fg_planned_resource *placed = &c->placed[block->resource];
        placed->heap = first + (several ? (uint32_t)(block->offset / page) : 0);
        placed->offset = several ? block->offset % page : block->offset;
        fg_heap *heap = &c->heaps[placed->heap];
        heap->size = FGI_MAX(heap->size, placed->offset + block->size);
        heap->alignment = FGI_MAX(heap->alignment, block->alignment);
    }
}

static void place_by_type(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t effort,
                          uint64_t goal)
{
    fgi_packed *others = FGI_TAKE(c, fgi_packed, count);
    while (count) {
        uint32_t type = c->needs[blocks->resource].memory_type;
        uint32_t same = 0;
        while (same < count && c->needs[blocks[same].resource].memory_type == type)
            same++;
        uint32_t other = 0;
        for (uint32_t i = same; i < count; i++)
            *(c->needs[blocks[i].resource].memory_type == type ? &blocks[same++]
                                                               : &others[other++]) = blocks[i];
        place_in_heaps(c, blocks, same, effort, other || c->plan.heap_count ? 0 : goal);
        count = other;
        memcpy(blocks, others, other * sizeof *blocks);
    }
}

/* The objects of one shape. */
typedef struct pool {
    const fg_shape *shape;
    uint32_t idle; /* the first of its heaps that is free, or FG_NONE */
    uint16_t access;
} pool;

static pool *pool_of(pool *pools, uint32_t mask, const fg_shape *shape)
{
    for (uint64_t slot = fgi_hash(shape, sizeof *shape);; slot++) {
        pool *found = &pools[slot & mask];
        if (!found->shape)
            *found = (pool){shape, FG_NONE, 0};
        if (memcmp(found->shape, shape, sizeof *shape) == 0)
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
            fg_planned_resource *placed = &c->placed[block->resource];
            pool *from = pool_of(pools, mask, fgi_shape(c, block->resource));
            from->access |= placed->access;
            if (event % 2) {
                next_idle[placed->heap] = from->idle;
                from->idle = placed->heap;
            } else if (from->idle != FG_NONE) {
                placed->heap = from->idle;
                from->idle = next_idle[from->idle];
            } else {
                placed->heap = c->plan.heap_count++;
                c->heaps[placed->heap] =
                    (fg_heap){0, block->alignment, c->needs[block->resource].memory_type};
            }
            c->heaps[placed->heap].size = FGI_MAX(c->heaps[placed->heap].size, block->size);
        }
    for (uint32_t i = 0; i < count; i++)
        c->placed[blocks[i].resource].access =
            pool_of(pools, mask, fgi_shape(c, blocks[i].resource))->access;
}

void fgi_place(fgi_compiler *c, uint32_t effort, uint64_t goal)
{
    fg_plan_stats *stats = &c->plan.stats;
    stats->unaliased_bytes = stats->transient_bytes = c->plan.heap_count = 0;
    c->heaps = FGI_TAKE(c, fg_heap, c->transient_count);
    fgi_packed *blocks = FGI_TAKE(c, fgi_packed, c->transient_count);
    uint32_t count = list_blocks(c, blocks);
    if (c->job.device->caps.pools)
        place_in_pools(c, blocks, count);
    else
        place_by_type(c, blocks, count, effort, goal);
    for (uint32_t i = 0; i < c->plan.heap_count; i++)
        stats->transient_bytes += c->heaps[i].size;
}
