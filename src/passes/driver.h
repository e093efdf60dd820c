/*
 * What a graphics API implements to run programs. The layer above has reflected the shaders,
 * checked every argument and looked up every resource. It caches pipelines, and destroys nothing
 * that a frame in flight uses, so a driver only translates.
 */
#ifndef FGI_DRIVER_H
#define FGI_DRIVER_H

#include "base/error.h"

#include <framegraph/program.h>

/* Beside the fg_sampler bits. */
enum {
    FGI_COMPARE = 1 << 3,
    FGI_SAMPLER_COUNT = 1 << 4
};

typedef enum fgi_slot_kind {
    FGI_TEXTURE,
    FGI_IMAGE,
    FGI_UNIFORM_BUFFER,
    FGI_STORAGE_BUFFER,
    FGI_SLOT_KIND_COUNT
} fgi_slot_kind;

/* A binding that some shader of the program uses. */
typedef struct fgi_slot {
    char name[32];
    uint32_t binding;
    uint32_t unit;   /* counts the slots of its kind, from 0 */
    uint32_t size;   /* of a buffer's block, without an array of open length */
    uint32_t stages; /* fg_stage bits */
    fgi_slot_kind kind;
    fg_resource_type view;
    fg_number_kind number; /* of a texture or image: FG_FLOAT, FG_UINT or FG_SINT */
    fg_format format;      /* of an image, if the shader names one */
    bool arrayed, multisampled, shadow, written;
} fgi_slot;

typedef struct fgi_attribute {
    uint32_t location, offset, components;
    fg_number_kind number; /* FG_FLOAT, FG_UINT or FG_SINT */
} fgi_attribute;

/* All that reflection found, in the shaders together. */
typedef struct fgi_interface {
    fgi_slot slots[FG_MAX_BINDINGS]; /* in order of binding */
    fgi_attribute attributes[FG_MAX_ATTRIBUTES];
    uint32_t slot_count, attribute_count;
    uint32_t vertex_size, vertex_stride;
    uint32_t constants_size; /* a multiple of 4 */
    uint64_t varyings; /* a bit for each location at which an output of the vertex shader starts */
    uint32_t outputs;  /* a bit for each colour target that the fragment shader writes */
    fg_number_kind output_numbers[FG_MAX_COLORS];
    uint32_t group_size[3];
    bool compute, per_instance;
} fgi_interface;

/* The key of a pipeline, with no padding. What the targets give no meaning to is zero. All of it is
   zero for a compute program. */
typedef struct fgi_pipeline_key {
    fg_target_formats formats;
    uint8_t cull, blend, depth_test, depth_write, stencil_test, stencil_op;
    uint8_t biased;
    uint8_t blended; /* a bit for each colour target that `blend` applies to */
} fgi_pipeline_key;

typedef struct fgi_bound {
    fg_use use;       /* as it was looked up */
    fg_binding found; /* its shape is NULL for none */
    /* Of a buffer, with nothing left open; the driver caps the size at what its device can bind. */
    uint64_t offset, size;
    /* Below FGI_SAMPLER_COUNT. FG_NEAREST is already set for integers and plain depth; the driver
       adds it for what its device cannot filter. */
    uint32_t sampler;
} fgi_bound;

/* One draw or dispatch. */
typedef struct fgi_call {
    const fgi_interface *layout;
    void *program;
    uint64_t pipeline;
    fgi_pipeline_key key;
    fgi_bound slots[FG_MAX_BINDINGS]; /* as in layout->slots */
    const void *constants;            /* layout->constants_size bytes */
    fgi_bound vertices, indices, indirect;
    const fg_draw_state *state; /* for the biases, and the stencil's numbers; NULL in a dispatch */
    uint32_t count, instances;  /* of a direct draw; never 0 */
    uint32_t groups[3];         /* of a direct dispatch; never 0 */
} fgi_call;

/* `self` is the driver's state for one graph. A function that fails writes the cause into `error`,
   and the caller adds the names of the program and the pass. */
typedef struct fgi_driver {
    const char *api; /* as in fg_device_desc */
    /* `allocator` lives until `close`, and may be called from any thread. */
    fg_result (*open)(fg_graph *graph, const fg_allocator *allocator, void **self, fg_error *error);
    void (*close)(void *self);

    /* `desc` has a compute shader, or a vertex shader and perhaps a fragment shader. It is valid
       during the call, and `layout` while the program lives. */
    fg_result (*create_program)(void *self, const fg_program_desc *desc,
                                const fgi_interface *layout, void **program, fg_error *error);
    void (*destroy_program)(void *self, void *program);

    /* Optional, as a pair. On a back end that forks, this and `run` are called on several threads
       at once. */
    fg_result (*create_pipeline)(void *self, void *program, const fgi_pipeline_key *key,
                                 uint64_t *pipeline, fg_error *error);
    void (*destroy_pipeline)(void *self, uint64_t pipeline);

    /* Draws, or, if call->layout->compute, dispatches. It sets all the state that it needs, but the
       viewport and the scissor. */
    fg_result (*run)(void *self, fg_context *context, const fgi_call *call, fg_error *error);
} fgi_driver;

/* Each folder's CMakeLists.txt adds its sources to framegraph_passes, and defines FGI_HAS_VULKAN or
   FGI_HAS_OPENGL, if its back end is built. */
extern const fgi_driver fgi_vulkan_driver, fgi_opengl_driver;

#endif
