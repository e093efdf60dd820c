/*
 * Seeded random frames. Link test_random_graph.
 *
 * A random_graph is a list of wishes, in the order in which its passes could run. Settling it drops
 * the wishes that would be errors, so it stays valid however it is cut down or changed.
 */
#ifndef RANDOM_GRAPH_H
#define RANDOM_GRAPH_H

#include <framegraph/null.h>

enum {
    RANDOM_PASSES = 48,
    RANDOM_RESOURCES = 32,
    RANDOM_USES = 8
};

typedef enum random_feature {
    RANDOM_RANGES = 1 << 0, /* mips, layers and cubes */
    RANDOM_MULTISAMPLING = 1 << 1,
    RANDOM_STENCIL = 1 << 2,
    RANDOM_VOLUMES = 1 << 3,
    RANDOM_LASTING = 1 << 4,      /* retained, persistent and history resources */
    RANDOM_DISORDER = 1 << 5,     /* early reads, and dependencies on passes added later */
    RANDOM_FRAME_PASSES = 1 << 6, /* in trees, and on cameras */
    RANDOM_STATES = 1 << 7,       /* imports that come and go in any state */
    RANDOM_ODDITIES = 1 << 8,     /* plain and idle passes, hooks, factories and viewports */
    RANDOM_LARGE = 1 << 9,    /* screen-sized resources, where otherwise 64 texels is the most */
    RANDOM_DEVICES = 1 << 10, /* awkward null devices, and every option */
    RANDOM_ALL = (1 << 11) - 1,
    RANDOM_WILD = 1 << 11, /* the rules of order are ignored, so the frame may be invalid */
    /* Small frames that stand-in passes can run on any GPU. */
    RANDOM_GPU = RANDOM_RANGES | RANDOM_MULTISAMPLING | RANDOM_STENCIL | RANDOM_VOLUMES |
                 RANDOM_LASTING | RANDOM_DISORDER | RANDOM_FRAME_PASSES
} random_feature;

typedef enum random_origin {
    RANDOM_ABSENT,
    RANDOM_TRANSIENT,
    RANDOM_RETAINED,
    RANDOM_IMPORTED,
    RANDOM_RETAINED_IMPORT,
    RANDOM_PERSISTENT,
    RANDOM_HISTORY,
    RANDOM_PREVIOUS /* of the history just before it */
} random_origin;

typedef struct random_resource {
    uint8_t origin; /* random_origin */
    uint8_t type, format, mips, samples;
    uint8_t layers; /* or slices */
    uint8_t shift;  /* it is the back buffer's size, halved this often */
    uint8_t relative;
    uint8_t first, last, shared;
} random_resource;

typedef struct random_use {
    uint8_t resource;
    uint8_t usage;              /* FG_NO_USAGE if it is absent */
    uint8_t load, stencil_load; /* FG_READ_ONLY for a read */
    uint8_t mip, mips, layer, layers, aspects, stages;
    uint8_t resolve; /* 1 more than the resource that it resolves to, or 0 */
} random_use;

typedef enum random_targets {
    RANDOM_BY_DESCRIPTOR,
    RANDOM_BY_USES,
    RANDOM_BY_FACTORY,
    RANDOM_NO_TARGETS
} random_targets;

typedef struct random_pass {
    uint64_t depends;  /* a bit for each earlier pass */
    uint64_t releases; /* a bit for each resource */
    random_use uses[RANDOM_USES];
    uint8_t present, kind;
    uint8_t flags;      /* fg_pass_flag bits */
    uint8_t frame_pass; /* pinned or not, by `flags` */
    uint8_t targets;    /* random_targets */
    uint8_t viewport;
    uint8_t hoist; /* it is added this many places before it could run */
    uint8_t tree;  /* decides its place in a tree, and when it declares */
} random_pass;

typedef struct random_graph {
    uint32_t features; /* random_feature bits */
    uint32_t width, height;
    uint32_t pass_count, resource_count; /* resource 0 is the back buffer */
    fg_null_desc device;
    fg_options options;
    random_resource resources[RANDOM_RESOURCES];
    random_pass passes[RANDOM_PASSES];
} random_graph;

/* The next number below `bound` of the sequence in `state`. */
uint32_t random_below(uint64_t *state, uint32_t bound);

void random_generate(random_graph *graph, uint64_t seed, uint32_t features);

/* Makes the next frame of a sequence: one change, as an application might make. */
void random_change(random_graph *graph, uint64_t seed);

/* Drops what would be an error, and gives the present passes in the order of their adding. */
uint32_t random_settle(random_graph *graph, uint8_t order[RANDOM_PASSES]);

bool random_is_target(const random_use *use);
bool random_is_lasting(const random_resource *resource);

/* What random frames keep on one graph. Zero it, and set `graph`; it must not move after that. */
typedef struct random_scene {
    fg_graph *graph;
    random_graph frame; /* the latest, settled */
    uint8_t order[RANDOM_PASSES];
    uint32_t added;
    fg_resource resources[RANDOM_RESOURCES];
    struct random_actor {
        struct random_scene *scene;
        uint32_t index;
        fg_pass handle; /* in this frame */
        fg_pass lasting;
        bool standing; /* `lasting` holds its declaration from frame to frame */
        char calls[8]; /* a letter for each callback: update, Before, <, Execute, After, > */
        uint32_t first_call, last_call; /* of those that record, by `recorded` */
    } actors[RANDOM_PASSES + 1];        /* the last is always disabled */
    fg_camera cameras[2];
    uint32_t recorded; /* counts callbacks */
} random_scene;

/* Calls fg_begin and declares the frame. Passes are named p0, p1... and resources r0, r1... */
void random_declare(random_scene *scene, const random_graph *graph);

#endif
