/*
 * The plan checker's state. It is a second opinion, so it takes nothing from the compiler: its
 * sources are the documented rules and Vulkan's chapter on synchronization.
 *
 * Each function that returns a bool returns false at the first fault, with the error filled in.
 */
#ifndef FGI_CHECKER_H
#define FGI_CHECKER_H

#include "base/memory.h"

#include <framegraph/check.h>

enum {
    CHECK_SHADER_STAGES = FG_VERTEX_STAGE | FG_FRAGMENT_STAGE | FG_COMPUTE_STAGE,
    CHECK_TARGET_ACCESSES = FG_COLOR_READ | FG_COLOR_WRITE | FG_DEPTH_READ | FG_DEPTH_WRITE,
    CHECK_HOOKS = FG_PASS_ON_BEFORE | FG_PASS_ON_AFTER
};

/* A declared use with its defaults filled in, by our own reading of the rules. */
typedef struct check_touch {
    uint32_t pass, resource, declared;
    fg_range range;
    uint16_t stages, access;
    uint8_t usage, load;
    uint8_t slot;   /* of an attachment, or of the one that it resolves; else FG_NO_SLOT */
    uint8_t layout; /* that the plan tells the pass it has */
} check_touch;

typedef struct check_pass {
    /* By resource, and then: clears, reads, discards, and writes that keep. */
    uint32_t first_touch, touch_count;
    uint32_t rank;  /* its place in an order that the declaration allows */
    uint32_t place; /* in fg_plan.order; FG_NONE if culled */
    bool displaced; /* the rules may move it out of the declared order */
} check_pass;

typedef struct checker {
    fg_graph *graph;
    fg_declaration declared;
    const fg_plan *plan;
    const fg_device_desc *device;
    fg_error *error;
    void **blocks; /* all that was taken, in a list */

    check_touch *touches;
    check_pass *passes;
    uint32_t *schedule; /* the steps, batch by batch: an order in which a GPU could run them */
    uint32_t *last_uses,
        *earlier_uses; /* the planned uses of each resource in one pass, as lists */
    uint32_t touch_count;
} checker;

/* A step through the cells of a range, where a cell is one mip, layer and plane. */
typedef struct check_cursor {
    size_t cell;
    uint32_t mip, layer, plane; /* plane 1 is the stencil beside a depth */
    uint32_t first_layer, end_layer, end_mip, first_plane, end_plane;
    uint32_t layers, planes;
    size_t base;
} check_cursor;

/* How finely resources are divided. A 3D texture has slices only in its contents. */
typedef enum check_grain {
    CHECK_LAYOUTS,
    CHECK_ASPECTS,
    CHECK_CONTENTS
} check_grain;

typedef struct check_grid {
    check_grain grain;
    size_t *bases; /* each resource's first cell */
    size_t count;
} check_grid;

#define CHECK_EACH_CELL(at, c, grid, resource, range)                                              \
    for (check_cursor at = fgi_check_first(c, grid, resource, range); (at).mip < (at).end_mip;     \
         fgi_check_next(&(at)))

/* NOLINTBEGIN(bugprone-macro-parentheses): `touch` is declared here */
#define CHECK_EACH_TOUCH(touch, c, pass)                                                           \
    for (check_touch *touch = (c)->touches + (c)->passes[pass].first_touch,                        \
                     *touch##_end = (touch) + (c)->passes[pass].touch_count;                       \
         (touch) < touch##_end; (touch)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* check.c */
void *fgi_check_take(checker *c, size_t count, size_t size); /* zeroed; lasts the whole check */
bool fgi_check_no_memory(checker *c);
bool fgi_check_fault(checker *c, const char *format, ...) FGI_PRINTF(2, 3);
const char *fgi_check_pass_name(const checker *c, uint32_t pass);
const char *fgi_check_resource_name(const checker *c, uint32_t resource);
/* The pass of a step that uses the resource; else the next that does, or FG_NONE. */
uint32_t fgi_check_user(const checker *c, uint32_t step, uint32_t resource);

/* touches.c */
bool fgi_check_gather(checker *c);
uint8_t fgi_check_aspects(const checker *c, uint32_t resource);
fg_range fgi_check_whole(const checker *c, uint32_t resource);
fg_range fgi_check_attached(const checker *c, const fg_attachment *attachment, uint32_t use);
bool fgi_check_covers(fg_range outer, fg_range inner);
bool fgi_check_grid(checker *c, check_grid *grid, check_grain grain);
check_cursor fgi_check_first(const checker *c, const check_grid *grid, uint32_t resource,
                             fg_range range);
void fgi_check_next(check_cursor *at);

/* The checks, in the order in which they run. Each relies on those before it. */
bool fgi_check_structure(checker *c);
bool fgi_check_steps(checker *c);
bool fgi_check_order(checker *c);
bool fgi_check_placement(checker *c);
bool fgi_check_contents(checker *c);
bool fgi_check_replay(checker *c);

/* steps.c */
bool fgi_check_layout_allows(uint32_t layout, uint32_t access, uint32_t aspects);

static inline bool check_writes(const check_touch *touch)
{
    return touch->load != FG_READ_ONLY;
}

static inline bool check_is_attachment(const check_touch *touch)
{
    return touch->slot != FG_NO_SLOT && touch->usage != FG_RESOLVE;
}

static inline bool check_is_buffer(const checker *c, uint32_t resource)
{
    return c->declared.resources[resource].shape.type == FG_BUFFER;
}

/* Whether it holds nothing when a frame starts. */
static inline bool check_starts_empty(const checker *c, uint32_t resource)
{
    const fg_declared_resource *declared = &c->declared.resources[resource];
    return declared->origin == FG_TRANSIENT ||
           (declared->origin == FG_IMPORTED && declared->first == FG_STATE_UNDEFINED);
}

#endif
