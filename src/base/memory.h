/* Host memory: arenas, and small arithmetic that goes with sizes. */
#ifndef FGI_MEMORY_H
#define FGI_MEMORY_H

#include <framegraph/backend.h>

#include <string.h>

#ifdef __GNUC__
#define FGI_COLD __attribute__((cold, noinline))
#define FGI_NOINLINE __attribute__((noinline))
#define FGI_INLINE inline __attribute__((always_inline))
#define FGI_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define FGI_COLD
#define FGI_NOINLINE
#define FGI_INLINE inline
#define FGI_PRINTF(text, first)
#endif

#define FGI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FGI_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Room for `count` items in a struct with `items` and `capacity`. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers */
#define FGI_RESERVE(allocator, array, count)                                                       \
    ((count) <= (array).capacity ||                                                                \
     fg_reserve(allocator, &(array).items, &(array).capacity, count, sizeof *(array).items))
/* NOLINTEND(bugprone-sizeof-expression) */

#define FGI_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be in parentheses */     \
        uint32_t count, capacity;                                                                  \
    }

static inline uint64_t fgi_align(uint64_t value, uint64_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* `bits` must not be 0. */
static inline uint8_t fgi_lowest_bit(uint32_t bits)
{
#ifdef __GNUC__
    return (uint8_t)__builtin_ctz(bits);
#else
    uint8_t index = 0;
    while (!(bits >> index & 1))
        index++;
    return index;
#endif
}

/* Of a key with no padding, whose size is a multiple of 8. */
static inline uint64_t fgi_hash(const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* A copy of `text` for fg_free, or NULL if memory ran out. */
char *fgi_duplicate(const fg_allocator *allocator, const char *text);

/* Hands out memory that never moves, and takes it all back at once. Its blocks are kept, so work
   that repeats allocates nothing. */
typedef struct fgi_arena {
    char *next, *end;
    struct fgi_block *first, *current;
    const fg_allocator *allocator;
} fgi_arena;

/* A point to go back to: all that was taken since is then free. */
typedef struct fgi_mark {
    char *next, *end;
    struct fgi_block *current;
} fgi_mark;

void *fgi_arena_grow(fgi_arena *arena, size_t size);
void fgi_arena_reset(fgi_arena *arena);
void fgi_arena_free(fgi_arena *arena);

/* Uninitialised memory, aligned to 8; NULL if there is none. */
static inline void *fgi_arena_take(fgi_arena *arena, size_t size)
{
    size = (size + 8) & ~(size_t)7; /* never 0, so that NULL always means failure */
    if (size > (uintptr_t)arena->end - (uintptr_t)arena->next)
        return fgi_arena_grow(arena, size);
    arena->next += size;
    return arena->next - size;
}

/* A copy of the text; NULL if memory ran out. */
const char *fgi_arena_text(fgi_arena *arena, const char *text);

/* The same for a name of 3 to 31 bytes that finds room at once; else NULL. Two moves that overlap
   cost less than a call of memcpy. */
static FGI_INLINE const char *fgi_arena_name(fgi_arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *copy = arena->next;
    if ((uintptr_t)copy + 32 > (uintptr_t)arena->end)
        return NULL;
    if (length - 15 <= 16) {
        memcpy(copy, text, 16);
        memcpy(copy + length - 15, text + length - 15, 16);
    } else if (length - 7 <= 8) {
        memcpy(copy, text, 8);
        memcpy(copy + length - 7, text + length - 7, 8);
    } else if (length - 3 <= 4) {
        memcpy(copy, text, 4);
        memcpy(copy + length - 3, text + length - 3, 4);
    } else {
        return NULL;
    }
    arena->next = copy + 32;
    return copy;
}

static inline fgi_mark fgi_arena_mark(const fgi_arena *arena)
{
    return (fgi_mark){arena->next, arena->end, arena->current};
}

static inline void fgi_arena_rewind(fgi_arena *arena, fgi_mark mark)
{
    arena->next = mark.next;
    arena->end = mark.end;
    arena->current = mark.current;
}

#endif
