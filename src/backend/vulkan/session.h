/* The Vulkan back end's state for one graph, and its side of fg_backend. */
#ifndef FGI_VULKAN_SESSION_H
#define FGI_VULKAN_SESSION_H

#include "device.h"

#include <stdatomic.h>

/* Who provides a frame's command buffers, and who submits them. */
typedef enum fgi_vk_mode {
    FGI_VK_SUBMIT,
    FGI_VK_BATCHES,
    FGI_VK_RECORD
} fgi_vk_mode;

/* The `target` of fg_run. */
typedef struct fgi_vk_run {
    fgi_vk_mode mode;
    fg_vk_sync sync;
    VkFence fence;
    VkCommandBuffer commands;
    fg_vk_batches *batches;
} fgi_vk_run;

/* With a pool to itself, a buffer can be reset and recorded on whichever thread takes it. */
typedef struct fgi_vk_recorder {
    VkCommandPool pool;
    VkCommandBuffer commands;
} fgi_vk_recorder;

typedef FGI_ARRAY(fgi_vk_recorder) fgi_vk_recorders;

enum {
    FGI_VK_LEVELS = VK_COMMAND_BUFFER_LEVEL_SECONDARY + 1
};

/* What one frame in flight holds. It is handed on to a later frame once it has finished. */
typedef struct fgi_vk_frame {
    uint64_t number; /* 0 if it was never kept */
    uint64_t value;  /* of the graphics timeline at its end; 0 if `end` tells instead */
    VkEvent end;
    bool submitted; /* by us */
    bool skipped;   /* the latest look found it over, though the GPU never reached its end */
    FGI_ARRAY(uint64_t) copied_to; /* buffers, so perhaps for the host to read */
    VkQueryPool queries;
    uint32_t query_capacity;
    fgi_vk_recorders recorders[FGI_VK_LEVELS][FG_QUEUE_COUNT];
} fgi_vk_frame;

typedef struct fgi_vk_batch {
    VkCommandBuffer open;  /* that the graph's thread records into */
    uint32_t first, count; /* of the session's command_infos */
    bool signals;
} fgi_vk_batch;

/* A primary command buffer that is complete. Those of a batch are listed in their order. */
typedef struct fgi_vk_ended {
    VkCommandBuffer commands;
    uint32_t batch;
} fgi_vk_ended;

typedef struct fgi_vk_measurement {
    fg_object_desc desc;
    fg_memory_needs needs; /* a size of 0 marks a vacant entry */
} fgi_vk_measurement;

enum {
    FGI_VK_MEASUREMENT_BITS = 8
};

typedef struct fgi_vk_session {
    const fgi_vk_device *device;

    /* Batch i of a frame signals its queue's timeline with `value` + i + 1. */
    VkSemaphore timelines[FG_QUEUE_COUNT];
    uint64_t value, submitted_value;
    uint32_t queues_used;        /* a bit for each fg_queue */
    uint64_t recorded, finished; /* frame numbers */
    FGI_ARRAY(fgi_vk_frame) frames;

    /* The frame that is being recorded. */
    fgi_vk_frame *frame;
    fgi_vk_run run;
    uint32_t batch, batches_entered;
    atomic_uint taken[FGI_VK_LEVELS][FG_QUEUE_COUNT]; /* of the frame's recorders */
    FGI_ARRAY(fgi_vk_batch) batches;
    FGI_ARRAY(fgi_vk_ended) ended;
    FGI_ARRAY(VkCommandBufferSubmitInfo) command_infos;
    FGI_ARRAY(VkSubmitInfo2) submits;
    FGI_ARRAY(fg_queue) submit_queues;
    FGI_ARRAY(VkSemaphoreSubmitInfo) semaphores;

    fgi_vk_measurement measurements[1 << FGI_VK_MEASUREMENT_BITS];
    fg_error error;
} fgi_vk_session;

#define FGI_VK_RESERVE(session, array, count)                                                      \
    FGI_RESERVE(&(session)->device->desc.settings.allocator, array, count)

static inline const fgi_vk_device *fgi_vk_context_device(const fg_context *context)
{
    return ((const fgi_vk_session *)context->session)->device;
}

/* The queue that really runs the commands of a planned one. */
static inline fg_queue fgi_vk_real_queue(const fgi_vk_session *session, uint32_t queue)
{
    return session->run.mode == FGI_VK_RECORD ? FG_GRAPHICS_QUEUE : (fg_queue)queue;
}

static inline VkClearValue fgi_vk_clear_value(const fg_clear_value *value)
{
    VkClearValue result; /* both unions start with four words, or with depth and stencil */
    memcpy(&result, value, sizeof result);
    return result;
}

/* Each file sets the entries that it implements. */
void fgi_vk_set_object_functions(fg_backend *backend);
void fgi_vk_set_frame_functions(fg_backend *backend);
void fgi_vk_set_fork_functions(fg_backend *backend);
void fgi_vk_set_command_functions(fg_backend *backend);
void fgi_vk_transfer(fg_context *context, const fg_transfer *transfer);

/* Makes all that the earlier commands wrote visible to those stages. */
void fgi_vk_publish(const fgi_vk_device *device, VkCommandBuffer commands,
                    VkPipelineStageFlags2 stages, VkAccessFlags2 access);

/* The attachments of the open physical pass, as a secondary command buffer inherits them. */
VkCommandBufferInheritanceRenderingInfo fgi_vk_inheritance(const fg_context *context,
                                                           VkFormat colors[FG_MAX_COLORS]);

/* recorders.c */
fg_result fgi_vk_begin_batches(fgi_vk_session *session, const fg_plan *plan);
/* Ends the batches' command buffers, and lists each one's in `command_infos`. */
fg_result fgi_vk_end_batches(fgi_vk_session *session, const fg_plan *plan);
void fgi_vk_lead_in(const fgi_vk_device *device, VkCommandBuffer commands);
void fgi_vk_destroy_recorders(const fgi_vk_device *device, fgi_vk_frame *frame);

/* Ends the frame's own command buffers, and submits them or hands them out. */
fg_result fgi_vk_submit_frame(fgi_vk_session *session, const fg_plan *plan);

fg_result fgi_vk_out_of_memory(fg_error *error);

#endif
