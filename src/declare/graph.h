/* A graph, as far as declaring goes: the current frame, and what lasts from frame to frame. */
#ifndef FGI_GRAPH_H
#define FGI_GRAPH_H

#include "base/error.h"
#include "base/format.h"
#include "base/memory.h"

/* A handle is a serial number above an index. A frame's passes and resources share its serial. */
#define FGI_INDEX_BITS 24
#define FGI_INDEX(id) ((uint32_t)(id) & ((1U << FGI_INDEX_BITS) - 1))
#define FGI_NO_FRAME (UINT64_C(1) << 62)       /* above every serial */
#define FGI_FRAME_PASS_BIT (UINT64_C(1) << 63) /* marks frame passes and cameras */

struct fg_device {
    fg_device_desc desc;
};

typedef enum fgi_phase {
    FGI_NO_FRAME_OPEN,
    FGI_DECLARING,
    FGI_BUILT
} fgi_phase;

/* What few passes have. Those with none of it share one that is all zero. */
typedef struct fgi_extras {
    fg_rect viewport;
    fg_callback *before, *after, *on_before, *on_after;
    fg_render_factory *factory;
    void *frame_pass_user, *on_before_user, *on_after_user, *factory_user;
    uint64_t tag;
    uint32_t chunks; /* 0 unless it may be recorded in parallel */
} fgi_extras;

enum fgi_pass_mark {
    FGI_HAS_TARGET_USE = 1 << 0, /* also set where a pass needs no target */
    FGI_HAS_TARGET_DESC = 1 << 1,
    FGI_HAS_EXECUTE = 1 << 2,
    FGI_OWNS_EXTRAS = 1 << 3,
    FGI_ELABORATE = 1 << 4,    /* recording it may take more than a call of `execute` */
    FGI_WAS_DESCRIBED = 1 << 5 /* by fg_renders or fg_renders_later, so the next must undo that */
};

/* The part of a pass that no plan depends on. */
typedef struct fgi_pass {
    const char *name;
    fg_callback *execute;
    void *user;
    const fgi_extras *extras;
    uint32_t group; /* 1 + the index of the frame pass or camera that lists it, or 0 */
    uint32_t marks;
    uint32_t first_target, target_count; /* with FGI_HAS_TARGET_DESC: the uses that it made */
} fgi_pass;

typedef struct fgi_uses {
    fg_declared_use *items;
    fg_clear_value *clears; /* set only for the uses that clear */
    uint32_t count, capacity;
} fgi_uses;

/* A resource whose handle outlives a frame. */
typedef struct fgi_lasting {
    fg_resource_desc desc;
    uint64_t version; /* changes when its object must be made anew */
    uint64_t sized;   /* the last round of resizing that visited it */
    bool valid, followed, is_previous;
    char name[];
} fgi_lasting;

/* The part of a resource that no plan depends on. */
typedef struct fgi_slot {
    uint64_t id; /* 0 if vacant */
    const char *name;
    fgi_lasting *lasting;
    fg_native native; /* of an import */
} fgi_slot;

/* A depends_on whose earlier pass is a frame pass that the frame does not hold yet. */
typedef struct fgi_late_link {
    uint64_t earlier;
    uint32_t pass;
} fgi_late_link;

typedef struct fgi_addon {
    const void *key;
    void *state;
    void (*destroy)(void *state);
} fgi_addon;

struct fg_graph {
    uint64_t open_id; /* `frame_id` while declaring, so that one subtraction checks a pass handle */
    struct {
        fg_declared_pass *keys;
        fgi_pass *items;
        uint32_t count, capacity;
    } passes;
    struct {
        fg_declared_resource *keys;
        fgi_slot *items;
        uint32_t count, capacity;
    } resources;
    fgi_uses uses;
    FGI_ARRAY(fg_declared_link) links;
    FGI_ARRAY(fgi_late_link) late_links;
    fgi_arena arena; /* this frame's names and extras */
    uint64_t frame_id, serial;
    uint64_t intact_id;   /* the last frame, if its frame passes still lie in the arrays as added */
    uint32_t kept_passes; /* of this frame's, how many were found there */
    bool tampered;        /* a tool took a handle to one of this frame's */
    fgi_phase phase;
    bool busy;    /* in a callback that must leave the frame alone */
    bool closing; /* being destroyed, in no order, so stale handles are no news */

    /* Lasting resources sit below `lasting_end`, and each frame's own follow them. */
    uint32_t lasting_end, vacancy;
    uint32_t backbuffer_width, backbuffer_height;
    uint64_t destructions; /* of resources */
    bool slots_changed;    /* since the last fg_begin */
    bool objects_stale;    /* the executor holds objects for resources that changed or went */

    FGI_ARRAY(struct fgi_frame_pass *) frame_passes;
    FGI_ARRAY(struct fgi_frame_pass *) cameras;
    uint32_t frame_pass_vacancy, nesting;
    uint32_t group;      /* of the builder passes that are added now; see fgi_pass */
    uint32_t destroying; /* callbacks that say that something has gone, and are running */
    struct fgi_frame_pass *updating, *camera;
    fg_default_pass_desc default_pass;

    fg_options options, forced_options;
    fg_observer observer;
    fg_jobs jobs;
    fg_stats stats;
    FGI_ARRAY(fgi_addon) addons;

    fg_device *device;
    fg_allocator allocator;
    void *session;
    const fg_plan *plan;
    uint32_t built_resource_count;
    struct fgi_cache *cache;
    struct fgi_executor *executor;

    fg_error pending, last_error;
};

extern const fgi_extras fgi_no_extras;

/* graph.c */
bool fgi_init_declaration(fg_graph *graph);
void fgi_free_declaration(fg_graph *graph);
/* Keeps the first error for the next build. */
FGI_COLD FGI_PRINTF(3, 4) void fgi_fail(fg_graph *graph, fg_result code, const char *format, ...);
FGI_COLD void fgi_out_of_memory(fg_graph *graph);
const char *fgi_copy_any_name(fg_graph *graph, const char *name);
void fgi_log(const fg_graph *graph, const fg_error *error);
/* Each is false, with an error kept, if `call` cannot be made now. */
bool fgi_may_change(fg_graph *graph, const char *call);
bool fgi_may_declare(fg_graph *graph, const char *call);
void fgi_resolve_late_links(fg_graph *graph);
/* Ends the declaring, and completes what it left open. */
void fgi_seal(fg_graph *graph);
void fgi_end_frame(fg_graph *graph);

/* resource.c */
void fgi_begin_resources(fg_graph *graph, const fg_import_desc *backbuffer);
bool fgi_grow_resources(fg_graph *graph);
FGI_COLD void fgi_fail_stale_resource(fg_graph *graph, const char *user, fg_resource resource);

/* options.c */
bool fgi_parse_debug_options(const char *text, fg_options *options, fg_error *error);

static inline uint64_t fgi_next_serial(fg_graph *graph)
{
    graph->serial = (graph->serial + (1U << FGI_INDEX_BITS)) & (FGI_NO_FRAME - 1);
    return graph->serial;
}

static inline bool fgi_is_live(const fg_graph *graph, fg_resource resource)
{
    uint32_t index = FGI_INDEX(resource.id);
    return index < graph->resources.count && graph->resources.items[index].id == resource.id;
}

/* Never NULL: if memory runs out, an error is kept. */
static FGI_INLINE const char *fgi_copy_name(fg_graph *graph, const char *name)
{
    const char *copy = name ? fgi_arena_name(&graph->arena, name) : NULL;
    return copy ? copy : fgi_copy_any_name(graph, name);
}

static inline const char *fgi_pass_name(const fg_graph *graph, uint32_t pass)
{
    return graph->passes.items[pass].name;
}

static inline const char *fgi_resource_name(const fg_graph *graph, uint32_t resource)
{
    return graph->resources.items[resource].name;
}

#endif
