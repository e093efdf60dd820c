/* A device that draws nothing: for planning, timing and testing without a GPU. Part of the core. */
#ifndef FRAMEGRAPH_NULL_H
#define FRAMEGRAPH_NULL_H

#include <framegraph/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fg_null_command {
    FG_NULL_BARRIERS,
    FG_NULL_BEGIN_RENDERING, /* context->rendering has the attachments */
    FG_NULL_END_RENDERING,
    FG_NULL_CLEAR_RECT,
    FG_NULL_TRANSFER
} fg_null_command;

/*
 * A texture takes the bytes of its texels, rounded up to 64 KiB, and a buffer is rounded up to 256
 * bytes. Offsets are multiples of 256. Readbacks give zeros.
 */
typedef struct fg_null_desc {
    fg_caps caps;
    uint64_t texture_alignment; /* 0 means 256 */
    bool split_memory;          /* buffers, targets and other textures cannot share a heap */
    uint32_t latency;           /* a frame finishes once this many more were recorded */
    /* Optional: hears each command, on the thread that records it. */
    void (*watch)(const fg_context *context, fg_null_command command, void *user);
    /* Optional: may change what an object needs, to plan for another device. */
    void (*measure)(const fg_object_desc *desc, fg_memory_needs *needs, void *user);
    void *user;
    fg_allocator allocator;
    fg_logger logger;
} fg_null_desc;

/* Makes a device that you own. `desc` may be NULL. Returns NULL if memory ran out. Any thread. */
FG_API fg_device *fg_create_null_device(const fg_null_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
