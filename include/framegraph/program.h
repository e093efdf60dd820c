/*
 * Shader programs that draw and dispatch on every back end, with no pipeline or descriptor code.
 * Part of framegraph::passes. The rules at the top of framegraph.h apply.
 *
 * Shaders are Vulkan's, on every back end: clip-space y = -1 is the first row in memory, depth runs
 * from 0 to 1, and a front face is counter-clockwise when the first row is shown on top. They use
 * set 0, one resource a binding, combined samplers, and the entry point `main`.
 */
#ifndef FRAMEGRAPH_PROGRAM_H
#define FRAMEGRAPH_PROGRAM_H

#include <framegraph/framegraph.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FG_MAX_BINDINGS = 32,   /* binding numbers are below this; a device may allow fewer of a kind */
    FG_MAX_ATTRIBUTES = 16, /* and the locations of vertex inputs below this */
    FG_MAX_CONSTANTS = 128, /* bytes of push constants */
    FG_MAX_GROUPS = 65535   /* workgroups along each axis of a dispatch */
};

/* A valid SPIR-V module. CMake's fg_add_shaders makes one from GLSL. */
typedef struct fg_spirv {
    const uint32_t *words;
    size_t size; /* in bytes */
} fg_spirv;

/* A compute shader, or one or both of the others. A fragment shader alone runs on a triangle that
   covers the viewport at depth 0, and gets `layout(location = 0) in vec2 uv`, which goes from 0
   to 1. A vertex shader alone draws only depth and stencil. */
typedef struct fg_program_desc {
    const char *name;
    fg_spirv vertex, fragment, compute;
    /* A vertex is the shader's declared inputs, 32-bit scalars and vectors, packed in order of
       location. This is the distance from one to the next; 0 means their size. */
    uint32_t vertex_stride;
    bool per_instance; /* the inputs advance with each instance, not with each vertex */
} fg_program_desc;

typedef struct fg_program {
    struct fg_programs *owner;
    uint64_t id;
} fg_program;

/* Makes a program, which lasts until it or the graph is destroyed. The shaders are not kept. On
   failure the handle is none. Not for callbacks. */
FG_API fg_program fg_create_program(fg_graph *graph, const fg_program_desc *desc);

/* Ends the handle. Its pipelines go once the frames in flight are done. None is ignored. Not for
   callbacks. */
FG_API void fg_destroy_program(fg_program program);

/* ---- Resources ---- */

/* Bits. 0 filters linearly, between mips too, and clamps to the edge. What the device cannot filter
   is read as FG_NEAREST, as are integers, and depth unless it is compared. A shadow sampler gives 1
   where the reference is at most the texel. */
typedef enum fg_sampler {
    FG_NEAREST = 1 << 0,
    FG_REPEAT = 1 << 1,
    FG_COMPARE_GREATER = 1 << 2 /* a shadow sampler gives 1 where the reference is at least that */
} fg_sampler;

/* What one binding of a shader is given. The shader says whether that is FG_SAMPLED, FG_STORAGE or
   FG_UNIFORM, and the pass must have declared a use of that kind and range. */
typedef struct fg_bind {
    fg_resource resource;
    uint32_t sampler;                           /* fg_sampler bits */
    uint32_t mip, mips, layer, layers, aspects; /* as in fg_use */
    fg_load load;                               /* for fg_binds: of storage that is written */
    uint64_t offset, size; /* of a buffer: a multiple of 256; a size of 0 means the rest */
} fg_bind;

/* Declares on `pass` the reads and writes that the program makes of `bindings`, which has
   FG_MAX_BINDINGS entries, by binding number. Storage is written unless it is `readonly`. */
FG_API void fg_binds(fg_pass pass, fg_program program, const fg_bind *bindings);

/* A place in a buffer. The offset is a multiple of 4. */
typedef struct fg_buffer_offset {
    fg_resource resource;
    uint64_t offset;
} fg_buffer_offset;

/* ---- Drawing ---- */

typedef enum fg_compare {
    FG_ALWAYS,
    FG_LESS,
    FG_LESS_EQUAL,
    FG_EQUAL,
    FG_NOT_EQUAL,
    FG_GREATER_EQUAL,
    FG_GREATER,
    FG_NEVER
} fg_compare;

typedef enum fg_cull {
    FG_CULL_NONE,
    FG_CULL_BACK,
    FG_CULL_FRONT
} fg_cull;

/* For every colour target that does not hold integers; s is the shader's output, d the target. */
typedef enum fg_blend {
    FG_BLEND_NONE,          /* s */
    FG_BLEND_ALPHA,         /* s * s.a + d * (1 - s.a); for alpha, s.a + d.a * (1 - s.a) */
    FG_BLEND_PREMULTIPLIED, /* s + d * (1 - s.a) */
    FG_BLEND_ADD,           /* s + d */
    FG_BLEND_MULTIPLY       /* s * d */
} fg_blend;

/* What a sample that passes both tests does to the stencil. */
typedef enum fg_stencil_op {
    FG_STENCIL_KEEP,
    FG_STENCIL_REPLACE,
    FG_STENCIL_INCREMENT, /* wraps */
    FG_STENCIL_INVERT
} fg_stencil_op;

/* Zero draws every triangle, and neither tests nor writes depth and stencil. A colour target that
   the shader has no output for is left as it is. */
typedef struct fg_draw_state {
    fg_cull cull;
    fg_blend blend;
    uint32_t unblended; /* a bit for each colour target that `blend` spares */
    fg_compare depth_test;
    bool depth_write;
    float depth_bias, slope_bias; /* in the smallest steps of depth, and in slopes */
    fg_compare stencil_test;      /* of the reference against the stencil */
    fg_stencil_op stencil_op;
    uint8_t stencil_reference;
    uint8_t stencil_untested, stencil_unwritten; /* bits that the test and the op leave out */
} fg_draw_state;

/* A list of triangles. */
typedef struct fg_draw_desc {
    fg_program program;
    fg_bind bindings[FG_MAX_BINDINGS]; /* by binding number; those that no shader has are ignored */
    const void *constants;             /* at least as many bytes as the push-constant block has */
    size_t constants_size;
    fg_draw_state state;
    fg_buffer_offset vertices; /* FG_VERTEX, if the vertex shader has inputs */
    fg_buffer_offset indices;  /* FG_INDEX, optional: 32 bits each */
    uint32_t count;            /* vertices or indices. Ignored for a fragment shader alone */
    uint32_t instances;        /* 0 means 1 */
    /* FG_INDIRECT, optional, in place of those two: the words {count, instances, first, 0}, or with
       indices {count, instances, first, base vertex, 0}. */
    fg_buffer_offset indirect;
} fg_draw_desc;

/* Draws, in the `execute` of a render pass, also on a job's thread. Nothing is kept from one call
   to the next. It changes the native pipeline, descriptors and buffers that are bound. */
FG_API void fg_draw(fg_context *context, const fg_draw_desc *desc);

/* ---- Dispatching ---- */

/* The size is given in one of four ways; with none, nothing runs. Along y and z, 0 means 1. */
typedef struct fg_dispatch_desc {
    fg_program program;
    fg_bind bindings[FG_MAX_BINDINGS];
    const void *constants;
    size_t constants_size;
    uint32_t groups[3];
    uint32_t threads[3];       /* rounded up to whole groups, so the shader checks its bounds */
    fg_resource cover;         /* a thread for each texel and layer of a bound texture's range */
    fg_buffer_offset indirect; /* FG_INDIRECT: three words that count groups */
} fg_dispatch_desc;

/* Dispatches, in the `execute` of a compute or plain pass; otherwise like fg_draw. No barrier comes
   between the dispatches of one pass. */
FG_API void fg_dispatch(fg_context *context, const fg_dispatch_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
