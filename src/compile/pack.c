/*
 * Largest first, each at the lowest offset that is free for all its life.
 *
 * Time is cut into windows of 64 moments. A window has a map of the address space: stretches, each
 * with a bit for every moment at which it is taken. Equal neighbours fuse, so a map stays short
 * however many blocks are alive. A block that outlasts a few windows keeps its middle in coarser
 * maps, where a bit is a whole window.
 */
#include "compile/pack.h"

enum {
    BITS = 64,
    LONG_LIFE = 4, /* windows */
    CROWDED = 500, /* stretches in a map; 16 times as many where it may take effort */
};

/* From the end of the one before it. */
typedef struct stretch {
    uint64_t end, taken;
} stretch;

/* The last stretch is free, and ends at infinity. */
typedef struct map {
    stretch *items, *end, *limit;
} map;

/* A map and some of its bits. */
typedef struct probe {
    map *map;
    uint64_t bits;
    stretch *at;
} probe;

typedef struct packer {
    fgi_compiler *c;
    map *windows;
    map *throughout; /* coarse, for the middles of long lives; NULL if there is none */
    map *sometime;   /* coarse, for what the windows hold */
    probe *probes;
    size_t last_index; /* in its map, of the stretch that the last block went into; or 0 */
    uint32_t times, crowded;
    uint64_t page;
    bool long_lives;
} packer;

/* Fuses short neighbours, as if each were taken whenever the other is. That gives up small holes,
   and in return no search or insertion grows with the frame. */
static void coarsen(map *m)
{
    uint64_t short_pair = m->end[-2].end / (uint64_t)(m->end - m->items) * 4;
    stretch *kept = m->items;
    uint64_t start = 0;
    for (const stretch *s = m->items; s < m->end; start = kept++->end) {
        bool fuses = s + 2 < m->end && s[1].end - start <= short_pair;
        *kept = (stretch){s[fuses].end, s->taken | s[fuses].taken};
        s += 1 + fuses;
    }
    m->end = kept;
}

static FGI_NOINLINE stretch *make_room(const packer *k, map *m)
{
    if ((size_t)(m->end - m->items) >= k->crowded)
        coarsen(m);
    size_t count = (size_t)(m->end - m->items);
    if (m->end + count / 8 >= m->limit) {
        m->items = FGI_ENLARGE(k->c, m->items, count, 2 * count + 2);
        m->end = m->items + count;
        m->limit = m->end + count;
    }
    return m->items;
}

static FGI_INLINE void fuse_with_next(map *m, stretch *s)
{
    if (s->taken == s[1].taken)
        memmove(s, s + 1, (size_t)(--m->end - s) * sizeof *s);
}

/* `p.at` is at or before the stretch that holds `start`. */
static FGI_INLINE void take(const packer *k, probe p, uint64_t start, uint64_t end)
{
    map *m = p.map;
    stretch *first = m->end > m->limit ? make_room(k, m) : p.at;
    while (first->end <= start)
        first++;
    bool head = first != m->items ? first[-1].end < start : start > 0;
    if (!head && first != m->items && first->end > end &&
        first[-1].taken == (first->taken | p.bits)) {
        first[-1].end = end;
        return;
    }
    stretch *last = first;
    while (last->end < end)
        last++;
    bool tail = last->end > end;
    if (head || tail) {
        memmove(last + head + tail, last, (size_t)(m->end - last) * sizeof *last);
        m->end += head + tail;
    }
    last->end = end;
    for (stretch *s = last + 1; s-- != first;)
        s[head] = (stretch){s->end, s->taken | p.bits};
    if (head)
        first->end = start;
    fuse_with_next(m, last + head);
    if (first + head != m->items)
        fuse_with_next(m, first + head - 1);
}

static FGI_INLINE uint64_t next_start(uint64_t page, const fgi_packed *block, uint64_t offset)
{
    if (!page)
        return fgi_align(offset, block->alignment);
    uint64_t base = offset - offset % page;
    offset = base + fgi_align(offset - base, block->alignment);
    return offset + block->size > base + page ? base + page : offset;
}

/* The lowest offset, from `offset` on, at which one map has room. Leaves p->at before it. */
static FGI_INLINE uint64_t fit(probe *p, const fgi_packed *block, uint64_t offset, uint64_t page)
{
    stretch *s = p->at;
    uint64_t bits = p->bits;
    for (;;) {
        while (s->end <= offset)
            s++;
        p->at = s;
        while (!(s->taken & bits)) {
            if (s->end >= offset + block->size)
                return offset;
            s++;
        }
        while (s[1].taken & bits)
            s++;
        offset = next_start(page, block, s->end);
    }
}

/* The maps push the offset up in turn, until none of them is in the way. */
static FGI_INLINE uint64_t fit_all(packer *k, uint32_t count, const fgi_packed *block)
{
    uint64_t offset = 0;

    for (uint32_t i = 0, clear = 0; clear < count; i = i + 1 == count ? 0 : i + 1) {
        uint64_t found = fit(&k->probes[i], block, offset, k->page);
        clear = found == offset ? clear + 1 : 1;
        offset = found;
    }
    return offset;
}

/* Adds a probe for each map that the bits from `first` to `last` lie in. */
static FGI_INLINE probe *add_probes(probe *p, map *maps, uint32_t first, uint32_t last)
{
    uint64_t bits = UINT64_MAX << first % BITS;
    for (map *m = &maps[first / BITS]; m <= &maps[last / BITS]; m++, bits = UINT64_MAX)
        *p++ = (probe){m, bits, m->items};
    p[-1].bits &= UINT64_MAX >> (BITS - 1 - last % BITS);
    return p;
}

static FGI_NOINLINE void take_all(packer *k, const probe *end, const fgi_packed *block)
{
    for (const probe *p = k->probes; p < end; p++)
        take(k, *p, block->offset, block->offset + block->size);
}

static FGI_NOINLINE void place_across_windows(packer *k, fgi_packed *block)
{
    uint32_t first = block->first / BITS;
    uint32_t last = block->last / BITS;
    bool is_long = k->long_lives && last - first >= LONG_LIFE;
    probe *end = add_probes(k->probes, k->windows, block->first,
                            is_long ? first * BITS + BITS - 1 : block->last);
    if (is_long)
        end = add_probes(end, k->windows, last * BITS, block->last);
    probe *own = end;
    if (k->long_lives)
        end = add_probes(end, k->throughout, first, last);
    if (is_long)
        end = add_probes(end, k->sometime, first + 1, last - 1);
    block->offset = fit_all(k, (uint32_t)(end - k->probes), block);
    take_all(k, own, block);
    if (!k->long_lives)
        return;
    if (is_long)
        take_all(k, add_probes(k->probes, k->throughout, first + 1, last - 1), block);
    take_all(k, add_probes(k->probes, k->sometime, first, last), block);
}

static FGI_INLINE void place(packer *k, fgi_packed *block, const fgi_packed *previous)
{
    map *m = &k->windows[block->first / BITS];
    if (block->first / BITS != block->last / BITS || k->long_lives) {
        place_across_windows(k, block);
        k->last_index = 0;
        return;
    }
    probe p = {m, (UINT64_C(2) << block->last % BITS) - (UINT64_C(1) << block->first % BITS),
               m->items};
    uint64_t offset = 0;
    /* Where a block found no room, one like it that lives at least as long finds none either. */
    if (k->last_index && previous->size == block->size && previous->alignment == block->alignment &&
        previous->first >= block->first && previous->last <= block->last) {
        offset = previous->offset;
        p.at += k->last_index - 1;
    }
    block->offset = fit(&p, block, offset, k->page);
    k->last_index = m->end > m->limit ? 0 : (size_t)(p.at - m->items);
    take(k, p, block->offset, block->offset + block->size);
}

enum {
    INDEX_BITS = 20,
    DIGITS = 64,
    FEW = 16
};

/* By falling priority, to within 2%, and then by index. */
static FGI_INLINE uint32_t sort_key(const fgi_packed *block, uint32_t index)
{
    uint32_t bits;
    memcpy(&bits, &block->priority, sizeof bits);
    return ~((bits >> 17) - 127 * DIGITS) << INDEX_BITS |
           index; /* 6 bits each of exponent and mantissa */
}

static void sort(uint32_t *keys, uint32_t count, uint32_t *spare)
{
    if (count <= FEW) {
        for (uint32_t i = 1, j; i < count; i++) {
            uint32_t key = keys[i];
            for (j = i; j && keys[j - 1] > key; j--)
                keys[j] = keys[j - 1];
            keys[j] = key;
        }
        return;
    }
    uint32_t low[DIGITS + 1] = {0};
    uint32_t high[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        low[(keys[i] >> INDEX_BITS) % DIGITS + 1]++;
        high[(keys[i] >> INDEX_BITS) / DIGITS + 1]++;
    }
    for (uint32_t digit = 1; digit < DIGITS; digit++) {
        low[digit] += low[digit - 1];
        high[digit] += high[digit - 1];
    }
    for (uint32_t i = 0; i < count; i++)
        spare[low[(keys[i] >> INDEX_BITS) % DIGITS]++] = keys[i];
    for (uint32_t i = 0; i < count; i++)
        keys[high[(spare[i] >> INDEX_BITS) / DIGITS]++] = spare[i];
}

/* Time needs to pass only where a block starts after another has ended. */
static void shorten_time(packer *k, fgi_packed *blocks, uint32_t count)
{
    enum {
        STARTS = 1,
        ENDS = 2
    };
    uint32_t *times = FGI_FILLED(k->c, uint32_t, k->times, 0);
    for (const fgi_packed *block = blocks; block < blocks + count; block++) {
        times[block->first] |= STARTS;
        times[block->last] |= ENDS;
    }
    uint32_t now = 0;
    for (uint32_t time = 0, ended = 0; time < k->times; time++) {
        if (ended && times[time] & STARTS) {
            now++;
            ended = 0;
        }
        ended |= times[time] & ENDS;
        times[time] = now;
    }
    k->times = now + 1;
    for (fgi_packed *block = blocks; block < blocks + count; block++) {
        block->first = times[block->first];
        block->last = times[block->last];
        k->long_lives |= block->last / BITS - block->first / BITS >= LONG_LIFE;
    }
}

static map *empty_maps(fgi_compiler *c, uint32_t count, uint32_t capacity)
{
    map *maps = FGI_TAKE(c, map, count);
    stretch *items = FGI_TAKE(c, stretch, count * capacity);
    for (uint32_t i = 0; i < count; i++, items += capacity) {
        *items = (stretch){UINT64_MAX, 0};
        maps[i] = (map){items, items + 1, items + capacity - 2};
    }
    return maps;
}

static uint64_t pack_once(packer *k, fgi_packed *blocks, uint32_t count)
{
    fgi_compiler *c = k->c;
    fgi_mark mark = fgi_arena_mark(&c->arena);
    uint32_t *keys = FGI_TAKE(c, uint32_t, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = sort_key(&blocks[i], i);
    sort(keys, count, keys + count);
    uint32_t coarse = k->times / BITS / BITS + 1;
    k->windows = empty_maps(c, k->times / BITS + 1, 128);
    k->probes = FGI_TAKE(c, probe, LONG_LIFE + 2 * coarse + 2);
    if (k->long_lives) {
        k->throughout = empty_maps(c, coarse, 128);
        k->sometime = empty_maps(c, coarse, 128);
    }
    uint64_t top = 0;
    k->last_index = 0;
    for (fgi_packed *block, *previous = blocks; count--; previous = block) {
        block = &blocks[*keys++ % (1U << INDEX_BITS)];
        place(k, block, previous);
        top = FGI_MAX(top, block->offset + block->size);
    }
    fgi_arena_rewind(&c->arena, mark);
    return top;
}

/* Whatever ended too high goes earlier in the next try. */
static uint64_t improve(packer *k, fgi_packed *blocks, uint32_t count, uint32_t effort,
                        uint64_t goal, uint64_t best)
{
    fgi_packed *trial = FGI_ENLARGE(k->c, blocks, count, count);
    uint32_t random = 1;
    while (effort-- && best > goal) {
        for (uint32_t i = 0; i < count; i++) {
            random = random * 1664525 + 1013904223;
            if (trial[i].offset + trial[i].size > goal + (best - goal) / 2 &&
                trial[i].priority < 1e18F)
                trial[i].priority *= 1.1F + (float)(random >> 24) / 256;
        }
        uint64_t top = pack_once(k, trial, count);
        if (top < best) {
            best = top;
            memcpy(blocks, trial, count * sizeof *blocks);
        }
    }
    return best;
}

static uint64_t live_peak(const packer *k, const fgi_packed *blocks, uint32_t count)
{
    uint64_t *growth = FGI_FILLED(k->c, uint64_t, k->times + 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        growth[blocks[i].first] += blocks[i].size;
        growth[blocks[i].last + 1] -= blocks[i].size;
    }
    uint64_t live = 0;
    uint64_t peak = 0;
    for (uint32_t time = 0; time < k->times; time++) {
        live += growth[time];
        peak = FGI_MAX(peak, live);
    }
    return peak;
}

uint64_t fgi_pack(fgi_compiler *c, fgi_packed *blocks, uint32_t count, uint32_t end, uint64_t page,
                  uint32_t effort, uint64_t goal)
{
    packer k = {.c = c, .times = end, .crowded = effort ? 16 * CROWDED : CROWDED, .page = page};
    if (end > BITS)
        shorten_time(&k, blocks, count);
    uint64_t top = pack_once(&k, blocks, count);
    if (!effort || top <= goal)
        return top;
    uint64_t peak = live_peak(&k, blocks, count);
    return improve(&k, blocks, count, effort, FGI_MAX(goal, peak), top);
}
