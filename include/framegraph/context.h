/*
 * What a callback can ask and do on every back end. A context is valid during its callback, on the
 * thread that it was given to. Each back end's header adds the native look-ups.
 */
#ifndef FRAMEGRAPH_CONTEXT_H
#define FRAMEGRAPH_CONTEXT_H

#include <framegraph/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The graph that is being recorded, for the questions that it answers in a callback. */
FG_API fg_graph *fg_context_graph(const fg_context *context);

/* The name of the pass, valid during the callback. */
FG_API const char *fg_pass_name(const fg_context *context);

/* The tag of the pass's render descriptor. */
FG_API uint64_t fg_tag(const fg_context *context);

/* The viewport of a render pass. It is already set when `execute` starts, as is the scissor. */
FG_API fg_rect fg_viewport(const fg_context *context);

/* The attachments of a render pass. No optimisation changes them. */
FG_API fg_target_formats fg_formats(const fg_context *context);

/* Which piece of a pass split by fg_parallel this call records, from 0. */
FG_API uint32_t fg_chunk(const fg_context *context);

/* The job system's number for this thread, from 0; 0 on the thread that runs the frame. */
FG_API uint32_t fg_thread(const fg_context *context);

/* Fails the frame with FG_ERROR_CALLBACK and a copy of `message`. No later pass runs. */
FG_API void fg_fail(fg_context *context, const char *message);

/* ---- Transfers ----
 * In a hook they work on anything that the pass declared, and get their own barriers. In the
 * `execute` of a transfer or plain pass they work on what it declared as FG_COPY. An import needs
 * the graphics API's transfer usage. Texels are packed tightly: row by row, then layer by layer. */

typedef struct fg_region {
    fg_resource resource;
    uint32_t mip;           /* one whole mip */
    uint32_t layer, layers; /* a count of 0 means the rest */
    fg_aspect aspect;       /* 0: all; but depth alone, between a texture and plain bytes */
    uint64_t offset, size;  /* of a buffer; a size of 0 means the rest */
} fg_region;

/* Fills the region; NULL means zeros. In a buffer it must start and end at multiples of 4. */
FG_API void fg_clear(fg_context *context, const fg_region *target, const fg_clear_value *value);

/* Copies `size` bytes into the region, which for a texture must be its exact size. `data` is read
   before the call returns. */
FG_API void fg_upload(fg_context *context, const fg_region *target, const void *data, size_t size);

/* Copies between regions of one size, buffers or textures. From many samples to one it resolves. */
FG_API void fg_copy(fg_context *context, const fg_region *target, const fg_region *source);

/* Scales and converts one texture region into another, filtering where the format allows. */
FG_API void fg_blit(fg_context *context, const fg_region *target, const fg_region *source);

typedef struct fg_readback {
    fg_result result; /* any but FG_OK comes with no data: FG_ERROR_CANCELLED, mostly */
    const void *data; /* valid during the callback */
    size_t size;
    uint32_t width, height, layers; /* of a texture region */
    fg_format format;
} fg_readback;

typedef void fg_readback_callback(const fg_readback *readback, void *user);

/* Reads the region as it is at this point of the frame, with no stall. `callback` is called exactly
   once, on the graph's thread, at the latest by fg_finish or fg_destroy_graph; `user` is borrowed
   until then. It may only ask the graph questions. */
FG_API void fg_read_back(fg_context *context, const fg_region *source,
                         fg_readback_callback *callback, void *user);

#ifdef __cplusplus
}
#endif

#endif
