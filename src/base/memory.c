/* Host memory: the user's allocator, growing arrays and arenas. */
#include "base/memory.h"

#include <stdlib.h>

enum {
    FIRST_BLOCK_SIZE = 4096
};

typedef struct fgi_block {
    struct fgi_block *next;
    size_t size;
    uint64_t data[];
} fgi_block;

static void *allocate(const fg_allocator *allocator, size_t size)
{
    return allocator->allocate ? allocator->allocate(size, allocator->user) : malloc(size);
}

void *fg_allocate(const fg_allocator *allocator, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    void *memory = allocate(allocator, FGI_MAX(count * size, 1));
    return memory ? memset(memory, 0, count * size) : NULL;
}

void fg_free(const fg_allocator *allocator, void *memory)
{
    if (!allocator->allocate)
        free(memory);
    else if (memory && allocator->release)
        allocator->release(memory, allocator->user);
}

bool fg_reserve(const fg_allocator *allocator, void *items, uint32_t *capacity, uint32_t count,
                size_t size)
{
    if (count <= *capacity)
        return true;
    if (count > UINT32_MAX / 2)
        return false;
    uint32_t grown = 4;
    while (grown < count)
        grown *= 2;
    void *larger = fg_allocate(allocator, grown, size);
    if (!larger)
        return false;
    void *old;
    memcpy(&old, items, sizeof old);
    if (old)
        memcpy(larger, old, *capacity * size);
    fg_free(allocator, old);
    memcpy(items, &larger, sizeof larger);
    *capacity = grown;
    return true;
}

char *fgi_duplicate(const fg_allocator *allocator, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = allocate(allocator, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void *fgi_arena_grow(fgi_arena *arena, size_t size)
{
    size_t last_size = arena->current ? arena->current->size : FIRST_BLOCK_SIZE;
    fgi_block **link = arena->current ? &arena->current->next : &arena->first;
    for (; *link && (*link)->size < size; link = &(*link)->next)
        last_size = (*link)->size;
    if (!*link) {
        if (size > SIZE_MAX / 4 || last_size > SIZE_MAX / 4)
            return NULL;
        size_t block_size = FGI_MAX(size + size / 8, last_size + last_size / 2);
        fgi_block *block = allocate(arena->allocator, sizeof *block + block_size);
        if (!block)
            return NULL;
        block->next = NULL;
        block->size = block_size;
        *link = block;
    }
    arena->current = *link;
    arena->next = (char *)arena->current->data + size;
    arena->end = (char *)arena->current->data + arena->current->size;
    return arena->current->data;
}

const char *fgi_arena_text(fgi_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = fgi_arena_take(arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void fgi_arena_reset(fgi_arena *arena)
{
    fgi_block *first = arena->first;
    if (first)
        fgi_arena_rewind(arena,
                         (fgi_mark){(char *)first->data, (char *)first->data + first->size, first});
}

void fgi_arena_free(fgi_arena *arena)
{
    while (arena->first) {
        fgi_block *block = arena->first;
        arena->first = block->next;
        fg_free(arena->allocator, block);
    }
    *arena = (fgi_arena){.allocator = arena->allocator};
}
