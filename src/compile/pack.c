/*
 * Largest first, each at the lowest offset that is free for all its life.
 *
 * What is taken is kept in a segment tree over time, as sorted lists of address spans that fuse
 * when they touch. So a block costs the logarithm of its life, however many others are alive.
 */
#include "compile/pack.h"

enum {
    MOST_HOPS = 128, /* a search that passes more spans than this goes on near the top */
    TOP_DEPTH = 64,  /* that is, this many of its own size below it */
    MOST_LISTS = 128
};

typedef struct span {
    uint64_t start, end;
} span;

/* `items` ends with a span at infinity, which `count` leaves out. */
typedef struct spans {
    span *items;
    uint32_t count, capacity;
} spans;

typedef struct tree_node {
    spans throughout; /* taken for all of the node's time; leaves need only the other */
    spans sometime;   /* taken at some time in it, by blocks stored here or below */
} tree_node;

typedef struct packer {
    fgi_compiler *c;
    tree_node *tree;
    uint32_t leaves; /* a power of two */
    uint32_t levels; /* above the leaves, as far as a block can be stored */
    uint64_t page;
} packer;

/* False if the span was already covered. */
static bool take(fgi_compiler *c, spans *list, span taken)
{
    if (list->count + 2 > list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = fgi_enlarge(c, list->items, list->count, list->capacity, sizeof(span));
        list->items[list->count] = (span){UINT64_MAX, UINT64_MAX};
    }
    span *first = list->items;
    for (uint32_t left = list->count; left > 4; left -= left / 2)
        if (first[left / 2].end < taken.start)
            first += left / 2;
    while (first->end < taken.start)
        first++;
    if (first->start <= taken.start && first->end >= taken.end)
        return false;
    span *after = first;
    for (; after->start <= taken.end; after++) {
        taken.start = FGI_MIN(taken.start, after->start);
        taken.end = FGI_MAX(taken.end, after->end);
    }
    if (after != first + 1) {
        memmove(first + 1, after, (size_t)(list->items + list->count + 1 - after) * sizeof(span));
        list->count = (uint32_t)(list->count + 1 - (after - first));
    }
    *first = taken;
    return true;
}

static uint64_t near_top(const spans *const *lists, const span **cursors, uint32_t count,
                         uint64_t offset, uint64_t size)
{
    uint64_t top = 0;
    for (uint32_t i = 0; i < count; i++)
        top = FGI_MAX(top, lists[i]->items[lists[i]->count - 1].end);
    if (top > offset + TOP_DEPTH * size)
        offset = top - TOP_DEPTH * size;
    for (uint32_t i = 0; i < count; i++) {
        const span *cursor = lists[i]->items + lists[i]->count;
        while (cursor > cursors[i] && cursor[-1].end > offset)
            cursor--;
        cursors[i] = cursor;
    }
    return offset;
}

static FGI_INLINE uint64_t next_start(const packer *p, const fgi_packed *block, uint64_t offset)
{
    if (!p->page)
        return fgi_align(offset, block->alignment);
    uint64_t base = offset - offset % p->page;
    offset = base + fgi_align(offset - base, block->alignment);
    return offset + block->size > base + p->page ? base + p->page : offset;
}

/* The lists push the offset up in turn, until none of them is in the way. */
static FGI_INLINE uint64_t lowest_fit(const packer *p, const fgi_packed *block,
                                      const spans *const *lists, const span **cursors,
                                      uint32_t count)
{
    uint64_t offset = 0;
    uint32_t hops = 0;
    for (uint32_t i = 0, clear = 0; clear < count; i = i + 1 == count ? 0 : i + 1) {
        const span *cursor = cursors[i];
        clear++;
        for (; cursor->start < offset + block->size; cursor++, hops++)
            if (cursor->end > offset) {
                offset = next_start(p, block, cursor->end);
                clear = 1;
            }
        cursors[i] = cursor;
        if (hops > MOST_HOPS && clear < count) {
            offset = next_start(p, block, near_top(lists, cursors, count, offset, block->size));
            hops = clear = 0;
        }
    }
    return offset;
}

static void place(packer *p, fgi_packed *block)
{
    tree_node *tree = p->tree;
    uint32_t stored[MOST_LISTS / 2];
    const spans *lists[MOST_LISTS];
    const span *cursors[MOST_LISTS];
    uint32_t stored_count = 0;
    uint32_t count = 0;
#define CONSULT(list)                                                                              \
    if ((list).count) {                                                                            \
        lists[count] = &(list);                                                                    \
        cursors[count++] = (list).items;                                                           \
    }
    uint32_t first = p->leaves + block->first;
    uint32_t last = p->leaves + block->last;
    for (uint32_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
        if (low & 1)
            stored[stored_count++] = low++;
        if (high & 1)
            stored[stored_count++] = --high;
    }
    for (uint32_t i = 0; i < stored_count; i++)
        CONSULT(tree[stored[i]].sometime)
    for (uint32_t level = 1; level <= p->levels; level++) {
        CONSULT(tree[first >> level].throughout)
        if (first >> level != last >> level)
            CONSULT(tree[last >> level].throughout)
    }
#undef CONSULT
    block->offset = lowest_fit(p, block, lists, cursors, count);

    span taken = {block->offset, block->offset + block->size};
    uint32_t top = p->leaves >> p->levels;
    for (uint32_t i = 0; i < stored_count; i++) {
        uint32_t node = stored[i];
        if (node < p->leaves)
            take(p->c, &tree[node].throughout, taken);
        while (node >= top && take(p->c, &tree[node].sometime, taken))
            node /= 2;
    }
}

/* By falling priority, to within 2%, and otherwise as they come: two passes of a radix sort. */
static void sort(const fgi_packed *blocks, uint32_t count, uint32_t *order, uint32_t *spare)
{
    enum {
        DIGITS = 64,
        SHIFT = 17 /* of a float's bits, which leaves six of its mantissa */
    };
    uint32_t low[DIGITS + 1] = {0};
    uint32_t high[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &blocks[i].priority, sizeof bits);
        uint32_t key =
            DIGITS * DIGITS - 1 - FGI_MIN((bits >> SHIFT) - 127 * DIGITS, DIGITS * DIGITS - 1);
        order[i] = key << 20 | i;
        low[key % DIGITS + 1]++;
        high[key / DIGITS + 1]++;
    }
    for (uint32_t digit = 1; digit < DIGITS; digit++) {
        low[digit] += low[digit - 1];
        high[digit] += high[digit - 1];
    }
    for (uint32_t i = 0; i < count; i++)
        spare[low[(order[i] >> 20) % DIGITS]++] = order[i];
    for (uint32_t i = 0; i < count; i++)
        order[high[(spare[i] >> 20) / DIGITS]++] = spare[i] & (FG_MAX_RESOURCES - 1);
}

/* Time needs to pass only where a block starts after another has ended. Returns how often it does.
 */
static uint32_t shorten_time(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t end)
{
    enum {
        STARTS = 1,
        ENDS = 2
    };
    uint32_t *times = FGI_FILLED(c, uint32_t, end, 0);
    for (uint32_t i = 0; i < count; i++) {
        times[blocks[i].first] |= STARTS;
        times[blocks[i].last] |= ENDS;
    }
    uint32_t now = 0;
    for (uint32_t time = 0, ended = 0; time < end; time++) {
        if (ended && times[time] & STARTS) {
            now++;
            ended = 0;
        }
        ended |= times[time] & ENDS;
        times[time] = now;
    }
    for (uint32_t i = 0; i < count; i++) {
        blocks[i].first = times[blocks[i].first];
        blocks[i].last = times[blocks[i].last];
    }
    return now;
}

static uint64_t pack_once(packer *p, fgi_packed *blocks, uint32_t count)
{
    fgi_mark mark = fgi_arena_mark(&p->c->arena);
    uint32_t *order = FGI_TAKE(p->c, uint32_t, 2 * (size_t)count);
    sort(blocks, count, order, order + count);
    p->tree = FGI_FILLED(p->c, tree_node, 2 * (size_t)p->leaves, 0);
    uint64_t top = 0;
    for (uint32_t i = 0; i < count; i++) {
        fgi_packed *block = &blocks[order[i]];
        place(p, block);
        top = FGI_MAX(top, block->offset + block->size);
    }
    fgi_arena_rewind(&p->c->arena, mark);
    return top;
}

/* Whatever ended too high goes earlier in the next try. */
static uint64_t improve(packer *p, fgi_packed *blocks, uint32_t count, uint32_t effort,
                        uint64_t goal, uint64_t best)
{
    fgi_packed *trial = fgi_enlarge(p->c, blocks, count, count, sizeof *blocks);
    uint32_t random = 1;
    while (effort-- && best > goal) {
        for (uint32_t i = 0; i < count; i++) {
            random = random * 1664525 + 1013904223;
            if (trial[i].offset + trial[i].size > goal + (best - goal) / 2 &&
                trial[i].priority < 1e18F)
                trial[i].priority *= 1.1F + (float)(random >> 24) / 256;
        }
        uint64_t top = pack_once(p, trial, count);
        if (top < best) {
            best = top;
            memcpy(blocks, trial, count * sizeof *blocks);
        }
    }
    return best;
}

static uint64_t live_peak(fgi_compiler *c, const fgi_packed *blocks, uint32_t count, uint32_t times)
{
    uint64_t *growth = FGI_FILLED(c, uint64_t, times + 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        growth[blocks[i].first] += blocks[i].size;
        growth[blocks[i].last + 1] -= blocks[i].size;
    }
    uint64_t live = 0;
    uint64_t peak = 0;
    for (uint32_t time = 0; time < times; time++) {
        live += growth[time];
        peak = FGI_MAX(peak, live);
    }
    return peak;
}

uint64_t fgi_pack(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t end, uint64_t page,
                  uint32_t effort, uint64_t goal)
{
    packer p = {.c = c, .leaves = 1};
    for (uint32_t latest = shorten_time(c, blocks, count, end); p.leaves <= latest;)
        p.leaves *= 2;
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        while ((blocks[i].last - blocks[i].first + 1) >> (p.levels + 1))
            p.levels++;
        blocks[i].priority = (float)(int64_t)FGI_MAX(blocks[i].size, 1);
        total += blocks[i].size + blocks[i].alignment;
    }
    p.page = total > page ? page : 0;
    uint64_t top = pack_once(&p, blocks, count);
    if (!effort || top <= goal)
        return top;
    uint64_t peak = live_peak(c, blocks, count, p.leaves);
    return improve(&p, blocks, count, effort, FGI_MAX(goal, peak), top);
}
