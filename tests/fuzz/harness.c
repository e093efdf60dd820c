#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static void *allocate(size_t size, void *user)
{
    (void)user;
    return size > (size_t)8 << 20 ? NULL : malloc(size);
}

static void release(void *memory, void *user)
{
    (void)user;
    free(memory);
}

const fg_allocator modest_allocator = {allocate, release, NULL};

void judge_error(const fg_error *error, void *user)
{
    (void)user;
    if (error->code != FG_OK && error->code != FG_ERROR_CHECK && error->message[0])
        return;
    fprintf(stderr, "Error %d: %s\n", (int)error->code, error->message);
    abort();
}
