/*
 * Seeing a frame: graph files, reasons, reports and captures. Link framegraph::inspect.
 *
 * The rules at the top of framegraph.h apply. `error` is optional everywhere. JSON and PNG data
 * pass through jansson and libpng, which take their memory from malloc.
 */
#ifndef FRAMEGRAPH_INSPECT_H
#define FRAMEGRAPH_INSPECT_H

#include <framegraph/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Graph files ---- */

enum {
    FG_MAX_FILE_BYTES = 1 << 28, /* of a graph file: 256 MiB */
    FG_MAX_PICTURES = 1024       /* in one capture */
};

typedef struct fg_file_resource {
    const char *name;
    fg_import_desc desc;   /* only an import has more than desc.resource */
    fg_origin origin;      /* FG_TRANSIENT, FG_IMPORTED or FG_PERSISTENT */
    uint32_t twin;         /* the other half of a history, or FG_NONE */
    bool previous;         /* it is the half that fg_previous gives */
    bool retained;         /* its handle is made once, and not in each frame */
    uint16_t access;       /* fg_access bits that `needs` was measured for */
    fg_memory_needs needs; /* on the captured device; a size of 0 if unknown */
} fg_file_resource;

typedef struct fg_file_use {
    fg_use use;        /* its handle is none */
    uint32_t resource; /* index in fg_graph_file.resources */
    uint8_t slot;      /* in the pass's render descriptor, or FG_NO_SLOT */
    bool writes;
    bool whole; /* `use` has only a usage, so fg_reads or fg_writes says it all */
} fg_file_use;

typedef struct fg_file_pass {
    const char *name;
    const char *group; /* the frame pass or camera that listed it, or NULL */
    fg_pass_kind kind;
    uint32_t flags;                  /* fg_pass_flag bits */
    uint32_t first_use, use_count;   /* in fg_graph_file.uses */
    uint32_t first_link, link_count; /* in fg_graph_file.links */
    bool described;                  /* it needs fg_renders: it has slots, a viewport or a tag */
    fg_rect viewport;
    uint64_t tag;
    fg_callback *execute; /* does nothing, until you replace it */
    void *user;
} fg_file_pass;

/* A part of a resource as one pass left it. */
typedef struct fg_picture {
    uint32_t resource, pass; /* indices in the file */
    uint32_t mip, layer;
    fg_aspect aspect;
    const char *thumbnail; /* a PNG in base64, or NULL */
    const char *note;      /* the range of its values, or why there is no thumbnail */
} fg_picture;

/* A graph file as plain arrays, in the file's order. You may change what they hold before you make
 * a frame of it: give imports their objects and states, give passes their callbacks, scale the
 * sizes. */
typedef struct fg_graph_file {
    const char *name;
    fg_file_resource *resources;
    fg_file_pass *passes;
    fg_file_use *uses;
    fg_declared_link *links; /* with indices into `passes` and `resources` */
    fg_pass_timing *timings;
    fg_picture *pictures;
    uint32_t resource_count, pass_count, use_count, link_count, timing_count, picture_count;
    const char *device_name; /* of a capture, with its `caps` and `options`; else NULL and zeros */
    fg_caps caps;
    fg_options options;
} fg_graph_file;

/* Reads a graph file, which you then own. NULL on failure, with a message that names the file, the
   pass or resource, and the cause. `allocator` may be NULL, and is copied. Any thread. */
FG_API fg_graph_file *fg_load_graph_file(const char *path, const fg_allocator *allocator,
                                         fg_error *error);

/* The same for `size` bytes in memory, which messages call `name`. */
FG_API fg_graph_file *fg_parse_graph_file(const char *name, const void *text, size_t size,
                                          const fg_allocator *allocator, fg_error *error);

/* Frees a file, after what borrows it. NULL is ignored. */
FG_API void fg_free_graph_file(fg_graph_file *file);

/* Makes a null device that you own, with the file's `caps`, and with the memory needs that a
   capture recorded. It borrows the file. NULL if memory ran out. Any thread. */
FG_API fg_device *fg_create_file_device(fg_graph_file *file);

/* A file on one graph: its persistent resources, its frame passes and its handles. */
typedef struct fg_file_frame fg_file_frame;

/* Makes a frame that you own, which borrows the file and the graph. One file may serve several.
   NULL if memory ran out. */
FG_API fg_file_frame *fg_create_file_frame(fg_graph *graph, const fg_graph_file *file);

/* Like fg_create_file_frame, with every resource and pass made now, to last: declaring it adds one
   tree of frame passes, nested by their groups. */
FG_API fg_file_frame *fg_create_retained_file_frame(fg_graph *graph, const fg_graph_file *file);

/* Calls fg_begin, and declares the file. Errors come from the next fg_build. */
FG_API void fg_declare_file_frame(fg_file_frame *frame);

/* The handle of the file's resource `index` in the frame last declared. Callbacks may ask, on any
   thread. */
FG_API fg_resource fg_file_frame_resource(const fg_file_frame *frame, uint32_t index);

/* Destroys the frame and what it made, before its graph goes. NULL is ignored. */
FG_API void fg_destroy_file_frame(fg_file_frame *frame);

/* Writes the current frame as a graph file. A built frame also records its device's memory needs,
   so that the file plans as the frame did. A failure leaves what was at `path` as it was. */
FG_API fg_result fg_save_graph_file(fg_graph *graph, const char *path, fg_error *error);

/* ---- Reasons: worked out from the declaration and the plan, only when asked for ---- */

typedef enum fg_question {
    FG_WHY_KEPT,    /* of a pass: why it runs, or why it was culled and what would keep it */
    FG_WHY_PLACED,  /* of a pass: why it runs no earlier */
    FG_WHY_QUEUE,   /* of a pass: why it runs on its queue */
    FG_WHY_MERGED,  /* of a pass: why it shares a physical pass with an earlier one, or does not */
    FG_WHY_BARRIER, /* of one of fg_plan.barriers: the hazard that it serves */
    FG_WHY_LOAD,    /* of one of fg_plan.attachments: why it is loaded, cleared or neither */
    FG_WHY_STORE,   /* of one of fg_plan.attachments: why it is stored, or is not */
    FG_WHY_FILL,    /* of a step that fills: why it does */
    FG_WHY_MEMORY,  /* of a resource: where it lives, and what shares its memory */
    FG_QUESTION_COUNT
} fg_question;

typedef struct fg_explainer fg_explainer;

/* Indexes the built frame for questions. You own the result, which answers until the next
   fg_begin. NULL if no frame is built or memory ran out. */
FG_API fg_explainer *fg_create_explainer(fg_graph *graph, fg_error *error);

/* The answer in sentences, valid until the next question; empty where the question does not apply.
   `index` is as in plan.h. */
FG_API const char *fg_explain(fg_explainer *explainer, fg_question question, uint32_t index);

/* Why any two passes share a physical pass, or do not. */
FG_API const char *fg_explain_merge(fg_explainer *explainer, uint32_t pass, uint32_t other);

/* NULL is ignored. */
FG_API void fg_destroy_explainer(fg_explainer *explainer);

/* ---- Reports ---- */

typedef struct fg_report_desc {
    const char *path;  /* its ending chooses: .html, .dot, or .json for a Perfetto trace */
    const char *title; /* optional */
    const fg_pass_timing *timings; /* optional: of this frame, as from fg_get_timings */
    uint32_t timing_count;
    const fg_file_frame *frame; /* optional: what declared the frame. Its file gives the title, the
                                   groups, the timings and the pictures */
} fg_report_desc;

/* Writes a report of the built frame. A failure leaves what was at the path as it was. */
FG_API fg_result fg_write_report(fg_graph *graph, const fg_report_desc *desc, fg_error *error);

/* ---- The inspector: captures and checks of live frames ---- */

typedef struct fg_inspector fg_inspector;

typedef struct fg_inspector_desc {
    bool check; /* run the plan checker of check.h in each fg_build, which fails on a fault */
} fg_inspector_desc;

/* Makes an inspector the graph's observer, and reads FRAMEGRAPH_CAPTURE and FRAMEGRAPH_CHECK. The
   graph owns it, until another observer is set. `desc` may be NULL. Returns NULL on failure. */
FG_API fg_inspector *fg_attach_inspector(fg_graph *graph, const fg_inspector_desc *desc,
                                         fg_error *error);

/* Contents to save. An import needs the graphics API's transfer usage. */
typedef struct fg_snapshot {
    const char *resource;
    const char *after; /* a pass; NULL means the last that writes the resource */
    uint32_t mip, layer;
    fg_aspect aspect; /* 0: colour or depth */
} fg_snapshot;

typedef struct fg_capture_desc {
    const char *path;             /* of the graph file; optional beside `report` */
    const char *report;           /* optional: the path of a report, as for fg_write_report */
    const char *title;            /* optional */
    bool timings;                 /* measure this frame's passes */
    bool thumbnails;              /* of each of the graph's own textures, after its last write */
    const fg_snapshot *snapshots; /* saved whole, in files beside the capture */
    uint32_t snapshot_count;
} fg_capture_desc;

/* Captures the next frame that is built, without changing its result. The files are complete once
   that frame has finished and a later one is built, or at fg_finish_capture or fg_destroy_graph.
   It is an error while another capture is under way. */
FG_API fg_result fg_capture(fg_inspector *inspector, const fg_capture_desc *desc, fg_error *error);

/* Does what fg_finish does, then completes the capture and says how it went. */
FG_API fg_result fg_finish_capture(fg_inspector *inspector, fg_error *error);

#ifdef __cplusplus
}
#endif

#endif
