/* Follows what each cell holds through loads, stores, fills and transitions, beside what the
   declaration means it to hold. The two must agree wherever something looks. */
#include "inspect/check/checker.h"

typedef enum value_kind {
    ZEROS,
    GARBAGE,
    INHERITED,  /* from before the frame */
    CLEARED_BY, /* a declared use */
    WRITTEN_BY  /* a pass */
} value_kind;

typedef struct value {
    value_kind kind;
    uint32_t index;
} value;

typedef struct cell {
    value meant, held;
    const char *cause; /* of what it holds, if no pass wrote that */
} cell;

typedef struct follower {
    checker *c;
    check_grid grid;
    cell *cells;
} follower;

static bool equal(value a, value b)
{
    return a.kind == b.kind && a.index == b.index;
}

static void overwrite(follower *f, uint32_t resource, fg_range range, value held, const char *cause)
{
    CHECK_EACH_CELL (at, f->c, &f->grid, resource, range) {
        f->cells[at.cell].held = held;
        f->cells[at.cell].cause = cause;
    }
}

static void lose(follower *f, uint32_t resource, fg_range range, const char *cause)
{
    overwrite(f, resource, range, (value){GARBAGE, 0}, cause);
}

/* Plans name the one layer of a 3D texture, where we follow its slices. */
static fg_range with_slices(const checker *c, uint32_t resource, fg_range range)
{
    const fg_shape *shape = &c->declared.resources[resource].shape;
    if (shape->type == FG_TEXTURE_3D) {
        range.layer = 0;
        range.layers = shape->depth;
    }
    return range;
}

static bool expect(follower *f, uint32_t pass, uint32_t resource, const check_cursor *at)
{
    const cell *it = &f->cells[at->cell];
    if (equal(it->meant, it->held))
        return true;
    static const char *const needs[] = {[ZEROS] = "zeros",
                                        [INHERITED] = "the earlier contents",
                                        [CLEARED_BY] = "its clear value",
                                        [WRITTEN_BY] = "the output of pass '"};
    bool named = it->meant.kind == WRITTEN_BY;
    return fgi_check_fault(f->c, "pass '%s' needs %s%s%s in '%s' (mip %u, layer %u%s), but %s.",
                           fgi_check_pass_name(f->c, pass), needs[it->meant.kind],
                           named ? fgi_check_pass_name(f->c, it->meant.index) : "",
                           named ? "'" : "", fgi_check_resource_name(f->c, resource), at->mip,
                           at->layer, at->plane ? ", stencil" : "", it->cause);
}

static bool follow_touch(follower *f, const check_touch *touch)
{
    value output = {WRITTEN_BY, touch->pass};
    CHECK_EACH_CELL (at, f->c, &f->grid, touch->resource, touch->range) {
        cell *it = &f->cells[at.cell];
        if (touch->load == FG_CLEAR && !equal(it->meant, output))
            it->meant = (value){CLEARED_BY, touch->declared};
        if (touch->load != FG_DISCARD && !expect(f, touch->pass, touch->resource, &at))
            return false;
        if (check_writes(touch))
            *it = (cell){output, output, "it is not cleared"};
    }
    return true;
}

/* An on_after hook may read back whatever its pass declared. */
static bool follow_on_after(follower *f, uint32_t pass)
{
    CHECK_EACH_TOUCH (touch, f->c, pass)
        CHECK_EACH_CELL (at, f->c, &f->grid, touch->resource, touch->range)
            if (!expect(f, pass, touch->resource, &at))
                return false;
    return true;
}

static void follow_transfers(follower *f, const fg_step *step)
{
    const fg_plan *plan = f->c->plan;
    for (uint32_t i = 0; i < step->barrier_count; i++) {
        const fg_barrier *barrier = &plan->barriers[step->first_barrier + i];
        if (!barrier->old_layout && barrier->new_layout)
            lose(f, barrier->resource, with_slices(f->c, barrier->resource, barrier->range),
                 "nothing fills it after a change from the undefined layout");
    }
    if (step->fill == FG_NONE)
        return;
    const fg_planned_use *fill = &plan->uses[step->fill];
    overwrite(f, fill->resource, with_slices(f->c, fill->resource, fill->range),
              fill->load == FG_CLEAR ? (value){CLEARED_BY, fill->declared} : (value){ZEROS, 0},
              "a fill overwrote it");
}

static void follow_load(follower *f, const fg_attachment *attachment)
{
    const fg_planned_use *use = &f->c->plan->uses[attachment->use];
    const value loaded[] = {[FG_LOAD_OP_CLEAR] = {CLEARED_BY, use->declared},
                            [FG_LOAD_OP_ZERO] = {ZEROS, 0},
                            [FG_LOAD_OP_DONT_CARE] = {GARBAGE, 0}};
    if (attachment->load != FG_LOAD_OP_LOAD)
        overwrite(f, use->resource, fgi_check_attached(f->c, attachment, attachment->use),
                  loaded[attachment->load], "its load operation replaces that");
}

static void follow_store(follower *f, const fg_step *step, const fg_attachment *attachment)
{
    const checker *c = f->c;
    uint32_t resource = c->plan->uses[attachment->use].resource;
    fg_range range = fgi_check_attached(c, attachment, attachment->use);
    value held = f->cells[fgi_check_first(c, &f->grid, resource, range).cell].held;
    bool written =
        attachment->load != FG_LOAD_OP_LOAD ||
        (held.kind == WRITTEN_BY && &c->plan->steps[c->plan->passes[held.index].step] == step);
    if (attachment->store == FG_STORE_OP_DONT_CARE ||
        (attachment->store == FG_STORE_OP_NONE && written))
        lose(f, resource, range, "it was not stored");
    if (c->plan->resources[resource].memoryless)
        lose(f, resource, range, "it has no memory");
}

static bool follow_step(follower *f, const fg_step *step)
{
    const checker *c = f->c;
    const uint32_t *passes = c->plan->order + step->first_pass;
    follow_transfers(f, step);

    for (uint32_t i = 0; i < step->attachment_count; i++)
        follow_load(f, &c->plan->attachments[step->first_attachment + i]);
    for (uint32_t i = 0; i < step->pass_count; i++)
        CHECK_EACH_TOUCH (touch, c, passes[i])
            if (!follow_touch(f, touch))
                return false;
    for (uint32_t i = 0; i < step->attachment_count; i++)
        follow_store(f, step, &c->plan->attachments[step->first_attachment + i]);
    for (uint32_t i = 0; i < step->pass_count; i++)
        if (c->declared.passes[passes[i]].flags & FG_PASS_ON_AFTER &&
            !follow_on_after(f, passes[i]))
            return false;
    return true;
}

bool fgi_check_contents(checker *c)
{
    follower f = {.c = c};
    if (!fgi_check_grid(c, &f.grid, CHECK_CONTENTS))
        return false;
    f.cells = fgi_check_take(c, f.grid.count, sizeof *f.cells);
    if (!f.cells)
        return false;
    const cell empty = {{ZEROS, 0}, {GARBAGE, 0}, "nothing fills it"};
    const cell inherited = {{INHERITED, 0}, {INHERITED, 0}, "it is not cleared"};
    for (uint32_t i = 0; i < c->declared.resource_count; i++)
        CHECK_EACH_CELL (at, c, &f.grid, i, fgi_check_whole(c, i))
            f.cells[at.cell] = check_starts_empty(c, i) ? empty : inherited;

    for (uint32_t i = 0; i < c->plan->step_count; i++)
        if (!follow_step(&f, &c->plan->steps[c->schedule[i]]))
            return false;

    for (uint32_t i = 0; i < c->declared.resource_count; i++)
        if (c->declared.resources[i].origin != FG_TRANSIENT)
            CHECK_EACH_CELL (at, c, &f.grid, i, fgi_check_whole(c, i))
                if (f.cells[at.cell].meant.kind != ZEROS && !expect(&f, FG_NONE, i, &at))
                    return false;
    return true;
}
