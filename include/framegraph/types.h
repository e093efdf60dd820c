/* Results, handles, formats and descriptors: the plain data that every other header speaks. */
#ifndef FRAMEGRAPH_TYPES_H
#define FRAMEGRAPH_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(FG_EXPORTING)
#define FG_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define FG_API __attribute__((visibility("default")))
#else
#define FG_API
#endif

enum {
    FG_MAX_COLORS = 8,          /* colour targets of one pass */
    FG_MAX_PASSES = 1 << 20,    /* in one frame, and frame passes alive at once */
    FG_MAX_RESOURCES = 1 << 20, /* alive at once */
    FG_MAX_USES = 1 << 23,      /* reads, writes and targets in one frame */
    FG_MAX_NESTING = 1024,      /* levels of before and after passes, and of relative sizes */
    FG_MAX_EXTENT = 32768,      /* texels along a side; a device may allow fewer */
    FG_MAX_LAYERS = 2048,       /* array layers, or slices of a 3D texture */
    FG_MAX_BUFFER_LOG2 = 40,    /* a resource holds at most 1 TiB */
    FG_MAX_CHUNKS = 1024,       /* pieces of one pass that is recorded in parallel */
    FG_ALL_MIPS = 255           /* as a mip count: the whole chain, down to one texel */
};

typedef enum fg_result {
    FG_OK,
    FG_ERROR_ARGUMENT,      /* a value that the call cannot take */
    FG_ERROR_CALL_ORDER,    /* a call at the wrong time, such as declaring inside a callback */
    FG_ERROR_STALE_HANDLE,  /* from an earlier frame or another graph, or destroyed */
    FG_ERROR_EXECUTE,       /* a pass with no execute callback, or with two */
    FG_ERROR_CYCLE,         /* passes that each must run before the other */
    FG_ERROR_NEVER_WRITTEN, /* a read with no write that it could see */
    FG_ERROR_RELEASE,       /* a use after release, or a release of the wrong thing */
    FG_ERROR_CONFLICT,      /* uses in one pass that exclude each other */
    FG_ERROR_ATTACHMENTS,   /* targets that do not fit together */
    FG_ERROR_USAGE,         /* a use that its resource or its kind of pass does not have */
    FG_ERROR_RESOURCE,      /* an impossible size or format */
    FG_ERROR_UNDECLARED,    /* a callback reached for something that its pass did not declare */
    FG_ERROR_LIMIT,         /* past one of the FG_MAX limits */
    FG_ERROR_BUDGET,        /* the transients do not fit the budget */
    FG_ERROR_UNSUPPORTED,   /* this device cannot do it */
    FG_ERROR_CALLBACK,      /* a callback called fg_fail */
    FG_ERROR_CANCELLED,     /* the frame of a readback never ran */
    FG_ERROR_HOST_MEMORY,
    FG_ERROR_DEVICE_MEMORY,
    FG_ERROR_DEVICE,      /* the graphics API refused a call */
    FG_ERROR_DEVICE_LOST, /* final: destroy the graph and the device */
    FG_ERROR_FILE,        /* a file cannot be read or written, or is malformed */
    FG_ERROR_CHECK        /* a checker found a fault */
} fg_result;

typedef struct fg_error {
    fg_result code;
    char message[2048]; /* names the pass, the resource and the mend */
} fg_error;

/* Where host memory comes from. All zero means malloc and free. */
typedef struct fg_allocator {
    void *(*allocate)(size_t size, void *user); /* aligned like malloc; NULL on failure */
    void (*release)(void *memory, void *user);
    void *user;
} fg_allocator;

/* Hears each error at the moment it is made, which is the place for a breakpoint. */
typedef struct fg_logger {
    void (*log)(const fg_error *error, void *user);
    void *user;
} fg_logger;

typedef struct fg_device fg_device;   /* a back end on one graphics device */
typedef struct fg_graph fg_graph;     /* frames, their plans and their memory */
typedef struct fg_context fg_context; /* what a callback records with; valid during that call */

/* Handles are values: copy them freely. A zero handle means none, and a stale one is an error. */
typedef struct fg_resource {
    uint64_t id;
} fg_resource;

typedef struct fg_pass {
    fg_graph *graph;
    uint64_t id;
} fg_pass;

typedef enum fg_format {
    FG_NO_FORMAT,
    FG_R8_UNORM,
    FG_R8_SNORM,
    FG_R8_UINT,
    FG_R8_SINT,
    FG_RG8_UNORM,
    FG_RG8_SNORM,
    FG_RG8_UINT,
    FG_RG8_SINT,
    FG_RGBA8_UNORM,
    FG_RGBA8_SRGB,
    FG_RGBA8_SNORM,
    FG_RGBA8_UINT,
    FG_RGBA8_SINT,
    FG_BGRA8_UNORM,
    FG_BGRA8_SRGB,
    FG_R16_UNORM,
    FG_R16_SNORM,
    FG_R16_UINT,
    FG_R16_SINT,
    FG_R16_FLOAT,
    FG_RG16_UNORM,
    FG_RG16_SNORM,
    FG_RG16_UINT,
    FG_RG16_SINT,
    FG_RG16_FLOAT,
    FG_RGBA16_UNORM,
    FG_RGBA16_SNORM,
    FG_RGBA16_UINT,
    FG_RGBA16_SINT,
    FG_RGBA16_FLOAT,
    FG_R32_UINT,
    FG_R32_SINT,
    FG_R32_FLOAT,
    FG_RG32_UINT,
    FG_RG32_SINT,
    FG_RG32_FLOAT,
    FG_RGBA32_UINT,
    FG_RGBA32_SINT,
    FG_RGBA32_FLOAT,
    FG_RGB10A2_UNORM,
    FG_RGB10A2_UINT,
    FG_RG11B10_FLOAT,
    FG_RGB9E5_FLOAT,
    FG_DEPTH16_UNORM,
    FG_DEPTH24_PLUS, /* at least 24 bits; the back end chooses, the same way each time */
    FG_DEPTH32_FLOAT,
    FG_DEPTH24_PLUS_STENCIL8,
    FG_DEPTH32_FLOAT_STENCIL8,
    FG_STENCIL8,
    FG_FORMAT_COUNT
} fg_format;

typedef enum fg_aspect {
    FG_COLOR_ASPECT = 1,
    FG_DEPTH_ASPECT = 2,
    FG_STENCIL_ASPECT = 4
} fg_aspect;

typedef enum fg_number_kind {
    FG_UNORM,
    FG_SRGB,
    FG_SNORM,
    FG_FLOAT,
    FG_UINT,
    FG_SINT
} fg_number_kind;

typedef struct fg_format_info {
    const char *name; /* WebGPU's spelling */
    uint8_t bytes;    /* of one texel, all aspects together */
    uint8_t channels;
    uint8_t aspects; /* fg_aspect bits */
    uint8_t number;  /* fg_number_kind */
} fg_format_info;

typedef enum fg_resource_type {
    FG_INFER_TYPE, /* a buffer if it has a size, 3D if it has depth, an array if it has layers */
    FG_BUFFER,
    FG_TEXTURE_2D,
    FG_TEXTURE_ARRAY,
    FG_TEXTURE_CUBE, /* six layers a cube */
    FG_TEXTURE_3D
} fg_resource_type;

/* A texture has a format, a buffer has a size, and every other field has a default. */
typedef struct fg_resource_desc {
    fg_format format;
    uint32_t width, height; /* both 0: those of `relative_to`, times `scale` */
    uint32_t depth;         /* of a 3D texture */
    uint32_t layers;        /* 0 means 1, or 6 for a cube */
    uint32_t mips;          /* 0 means 1; or FG_ALL_MIPS */
    uint32_t samples;       /* 0 means 1 */
    fg_resource_type type;
    uint64_t size;           /* of a buffer, in bytes */
    fg_resource relative_to; /* none means the back buffer */
    float scale;             /* 0 means 1. Sizes round down, but never to 0 */
    float scale_y;           /* 0 means `scale` */
} fg_resource_desc;

/* How an imported resource was used before the frame, or will be used after it. */
typedef enum fg_state {
    FG_STATE_UNKNOWN,   /* anything may have written it. Vulkan textures need a real state */
    FG_STATE_UNDEFINED, /* it holds nothing of value, and is treated like a new transient */
    FG_STATE_SAMPLED,
    FG_STATE_STORAGE_READ,
    FG_STATE_STORAGE_WRITE,
    FG_STATE_COLOR,
    FG_STATE_DEPTH_READ,
    FG_STATE_DEPTH_WRITE,
    FG_STATE_COPY_SOURCE,
    FG_STATE_COPY_TARGET,
    FG_STATE_UNIFORM,
    FG_STATE_VERTEX,
    FG_STATE_INDEX,
    FG_STATE_INDIRECT,
    FG_STATE_HOST_READ,
    FG_STATE_PRESENT,
    FG_STATE_COUNT
} fg_state;

/* An object of the graphics API. Each back end's header says what goes in here. */
typedef struct fg_native {
    uint64_t handle;
    uint64_t view; /* optional: a view of the whole texture, which spares us making one */
} fg_native;

typedef struct fg_import_desc {
    fg_resource_desc resource;
    fg_native native;
    fg_state first; /* its latest use before the frame, which the frame waits for */
    fg_state last;  /* the use that the frame leaves it ready for. 0 means `first`, or, where that
                       is unknown or undefined, as its last pass left it */
    bool shared;    /* every queue of the device may use it. Otherwise its passes stay on the
                       graphics queue */
} fg_import_desc;

typedef enum fg_pass_kind {
    FG_PLAIN,   /* needs no physical pass: a group, bookkeeping, or commands of any kind */
    FG_RENDER,  /* draws, inside a physical render pass */
    FG_COMPUTE, /* dispatches */
    FG_TRANSFER /* copies, clears, uploads and readbacks */
} fg_pass_kind;

typedef enum fg_usage {
    FG_NO_USAGE,
    FG_SAMPLED,
    FG_STORAGE,
    FG_COLOR, /* a colour target */
    FG_DEPTH, /* the depth and stencil target; read-only when it is read */
    FG_COPY,  /* the source of a transfer when read, the target when written */
    FG_UNIFORM,
    FG_VERTEX,
    FG_INDEX,
    FG_INDIRECT,
    FG_RESOLVE, /* made by fg_target.resolve, and not declared directly */
    FG_USAGE_COUNT
} fg_usage;

/* What a write does with the earlier contents. */
typedef enum fg_load {
    FG_KEEP,           /* they stay. Where nothing wrote any yet, they are zeros */
    FG_CLEAR,          /* the clear value replaces them */
    FG_DISCARD,        /* the pass promises to write every texel or byte */
    FG_CLEAR_VIEWPORT, /* for targets: cleared inside the viewport, kept outside it */
    FG_READ_ONLY       /* for depth and stencil targets: tested, and not written */
} fg_load;

typedef enum fg_stage {
    FG_VERTEX_STAGE = 1 << 0, /* every shader before rasterisation */
    FG_FRAGMENT_STAGE = 1 << 1,
    FG_COMPUTE_STAGE = 1 << 2,
    /* The rest follow from a usage, and appear only in plans. */
    FG_INDIRECT_STAGE = 1 << 3,
    FG_VERTEX_INPUT_STAGE = 1 << 4,
    FG_DEPTH_STAGE = 1 << 5, /* early and late tests */
    FG_COLOR_STAGE = 1 << 6,
    FG_COPY_STAGE = 1 << 7,
    FG_HOST_STAGE = 1 << 8,
    FG_EVERY_STAGE = 1 << 9
} fg_stage;

typedef struct fg_depth_clear {
    float depth; /* 0 means the far plane: 1, unless `reversed_z` is set */
    uint32_t stencil;
    bool reversed_z;
} fg_depth_clear;

typedef union fg_clear_value {
    float color[4];    /* linear, also for sRGB formats */
    uint32_t uints[4]; /* a buffer is filled with uints[0] */
    int32_t ints[4];
    fg_depth_clear depth;
} fg_clear_value;

/* A read or write, in full. Zero means all of the resource, in every stage that the pass has. */
typedef struct fg_use {
    fg_resource resource;
    fg_usage usage;
    fg_load load;           /* of a write */
    uint32_t mip, mips;     /* a count of 0 means the rest; a target is one mip */
    uint32_t layer, layers; /* the same. For a 3D target these are slices */
    uint32_t aspects;       /* fg_aspect bits. 0 means all, or for a shader depth alone */
    uint32_t stages;        /* the shader stages that make the access */
    fg_resource_type view;  /* 0: the texture's type, 2D for one named layer, else an array */
    fg_clear_value clear;
} fg_use;

typedef struct fg_target {
    fg_resource resource;
    fg_load load;
    fg_clear_value clear;
    uint32_t mip;
    uint32_t layer, layers; /* a count of 0 means the rest: say 1 for one face, layer or slice */
    fg_resource resolve;    /* receives the resolved samples; depth resolves to sample 0 */
    uint32_t resolve_mip, resolve_layer;
} fg_target;

/* In texels, from the first texel of the first row in memory. */
typedef struct fg_rect {
    int32_t x, y;
    uint32_t width, height;
} fg_rect;

/* What a render pass draws into. All zero means the back buffer, with no clear. */
typedef struct fg_render_desc {
    /* They end at the first with no resource. But colors[0] with none is the back buffer, unless
       it is all zero beside a depth target. */
    fg_target colors[FG_MAX_COLORS];
    fg_target depth;
    fg_load stencil_load; /* for a depth target that has stencil; its value is in depth.clear */
    fg_rect viewport;     /* also the scissor. A width of 0 means the whole target */
    uint64_t tag;         /* yours: it reaches callbacks and profiles, and changes no plan */
    bool no_targets;      /* rasterise the viewport with no attachment at all */
} fg_render_desc;

/* A pass's attachments as a key for its pipelines. It has no padding, so memcmp and hashes work. */
typedef struct fg_target_formats {
    fg_format colors[FG_MAX_COLORS];
    fg_format depth; /* attached with every aspect that it has */
    uint32_t color_count;
    uint32_t samples;
} fg_target_formats;

typedef void fg_callback(fg_context *context, void *user);

#endif
