/* Holds each access and each change of layout against what last happened to its cells. */
#include "inspect/check/replay.h"

const char *fgi_replay_user(const replay *r, uint32_t time, uint32_t resource)
{
    const checker *c = r->c;
    uint32_t place = (time - 1) % (c->plan->step_count + 2); /* a frame also starts and ends */
    bool inside = place > 0 && place <= c->plan->step_count;
    return fgi_check_pass_name(c, inside ? fgi_check_user(c, c->schedule[place - 1], resource)
                                         : FG_NONE);
}

static bool hazard(replay *r, uint32_t resource, const char *what, uint32_t time, uint32_t queue)
{
    return fgi_check_fault(
        r->c, "pass '%s' uses '%s' with no %s the %s of pass '%s'%s.",
        fgi_replay_user(r, r->now, resource), fgi_check_resource_name(r->c, resource),
        queue == r->queue ? "barrier that covers" : "wait for the queue with", what,
        fgi_replay_user(r, time, resource), time < r->frame_start ? " in the frame before" : "");
}

static bool write_hazard(replay *r, uint32_t resource, const replay_cell *cell)
{
    return hazard(r, resource, cell->write_stages ? "write" : "layout change", cell->write_time,
                  cell->write_queue);
}

static bool is_waited_for(const replay *r, uint32_t time, uint32_t queue)
{
    return !time || time < r->queues[r->queue].waited[queue];
}

/* Whether the cell's write, on this queue, is available by the point that the clock describes. */
static bool is_available(const replay *r, const replay_cell *cell, const replay_clock *clock)
{
    if (cell->write_queue != r->queue)
        return false;
    REPLAY_EACH_BIT (stage, cell->flush_stages)
        if (clock->done[stage] > cell->flush_time)
            return true;
    REPLAY_EACH_BIT (stage, cell->write_stages)
        if (clock->flushed[stage] <= cell->write_time)
            return false;
    return cell->write_stages;
}

bool fgi_replay_sees(const replay *r, const replay_cell *cell, uint32_t stages, uint32_t access)
{
    /* A semaphore makes nothing visible to the host. */
    if (!cell->write_time ||
        (stages != FG_HOST_STAGE && is_waited_for(r, cell->write_time, cell->write_queue)))
        return true;
    if (cell->write_queue != r->queue && stages != FG_HOST_STAGE)
        return false;
    REPLAY_EACH_BIT (stage, stages)
        REPLAY_EACH_BIT (bit, access & ~(uint32_t)cell->visible[stage])
            if (!is_available(r, cell, &r->queues[r->queue].seen[stage][bit]))
                return false;
    return true;
}

bool fgi_replay_reads_done(replay *r, uint32_t resource, const replay_cell *cell,
                           const replay_clock *clock)
{
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        for (uint32_t stage = 0; stage < REPLAY_STAGES; stage++) {
            uint32_t time = cell->reads[queue][stage];
            if (!is_waited_for(r, time, queue) && (queue != r->queue || clock->done[stage] <= time))
                return hazard(r, resource, "read", time, queue);
        }
    return true;
}

static void start_write(const replay *r, replay_cell *cell)
{
    cell->write_time = r->now;
    cell->write_queue = (uint8_t)r->queue;
    cell->write_stages = cell->flush_stages = 0;
    memset(cell->visible, 0, sizeof cell->visible);
    for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
        for (uint32_t stage = 0; stage < REPLAY_STAGES; stage++)
            if (cell->reads[queue][stage] < r->now)
                cell->reads[queue][stage] = 0;
}

/* What the object was made for: its usage flags, and the queues that share it. */
static bool check_object(replay *r, uint32_t resource, uint32_t access)
{
    const fg_declared_resource *declared = &r->c->declared.resources[resource];
    const fg_planned_resource *planned = &r->c->plan->resources[resource];
    uint32_t queues = declared->origin == FG_IMPORTED && !declared->shared ? 1 : planned->queues;
    uint32_t allowed = planned->access & CHECK_TARGET_ACCESSES ? CHECK_TARGET_ACCESSES : 0;
    const char *fault = NULL;
    if (access && !(queues >> r->queue & 1))
        fault = "on a queue that does not share it";
    else if (access & ~(allowed | planned->access))
        fault = "in a way that its usage flags do not allow";
    else if (planned->memoryless && access & ~(uint32_t)CHECK_TARGET_ACCESSES)
        fault = "outside tile memory, where it has none";
    else if (!access && r->queue != FG_GRAPHICS_QUEUE && !(queues >> r->queue & 1))
        fault = "after a barrier on a queue that does not share it";
    if (fault)
        return fgi_check_fault(r->c, "pass '%s' uses '%s' %s.",
                               fgi_replay_user(r, r->now, resource),
                               fgi_check_resource_name(r->c, resource), fault);
    return fgi_replay_occupy(r, resource);
}

static bool wrong_layout(replay *r, uint32_t resource, const check_cursor *at, const char *fault)
{
    static const char *const names[FG_LAYOUT_COUNT] = {
        "undefined",     "general",     "read-only",   "attachment", "depth-write",
        "stencil-write", "copy-source", "copy-target", "present"};
    return fgi_check_fault(r->c, "at pass '%s', '%s' (mip %u, layer %u) is in the %s layout, %s.",
                           fgi_replay_user(r, r->now, resource),
                           fgi_check_resource_name(r->c, resource), at->mip, at->layer,
                           names[r->cells[at->cell].layout], fault);
}

/* A change of layout reads and writes all of the cell, after the source and before the rest. */
static bool change_layout(replay *r, const fg_barrier *barrier, const replay_clock *source,
                          replay_cell *cell, bool available)
{
    if (!available)
        return write_hazard(r, barrier->resource, cell);
    if (!fgi_replay_reads_done(r, barrier->resource, cell, source) ||
        !fgi_replay_inherit(r, barrier->resource, cell, source))
        return false;
    start_write(r, cell);
    cell->tenancy = r->tenants[barrier->resource].tenancy;
    cell->layout = barrier->new_layout;
    cell->changed = r->now;
    return true;
}

bool fgi_replay_barrier(replay *r, const fg_barrier *barrier, const replay_clock *source)
{
    if (!check_object(r, barrier->resource, 0))
        return false;
    uint32_t flushes = fgi_replay_flushes(barrier), stages = fgi_replay_exact(barrier->dst_stages);
    CHECK_EACH_CELL (at, r->c, &r->grid, barrier->resource, barrier->range) {
        replay_cell *cell = &r->cells[at.cell];
        if (cell->changed == r->now)
            return wrong_layout(r, barrier->resource, &at, "and has two barriers at once");
        if (barrier->old_layout && barrier->old_layout != cell->layout)
            return wrong_layout(r, barrier->resource, &at, "and its barrier expects another");
        bool flushed =
            cell->write_queue == r->queue && cell->write_stages && !(cell->write_stages & ~flushes);
        bool available = flushed || is_waited_for(r, cell->write_time, cell->write_queue) ||
                         is_available(r, cell, source);
        bool changes = barrier->old_layout != barrier->new_layout;
        if (changes && !change_layout(r, barrier, source, cell, available))
            return false;
        if (available && cell->write_queue == r->queue) {
            cell->flush_time = changes || flushed ? r->now : cell->flush_time;
            cell->flush_stages |=
                changes || flushed ? (uint16_t)fgi_replay_later(barrier->dst_stages) : 0;
        }
        REPLAY_EACH_BIT (stage, cell->write_queue == r->queue ? stages : stages & FG_HOST_STAGE)
            cell->visible[stage] |=
                available ? (uint16_t)fgi_replay_accesses(barrier->dst_access) : 0;
    }
    return true;
}

bool fgi_replay_test(replay *r, const replay_access *access)
{
    uint32_t resource = access->resource;
    if (!check_object(r, resource, access->access))
        return false;
    bool texture = !check_is_buffer(r->c, resource);
    CHECK_EACH_CELL (at, r->c, &r->grid, resource, access->range) {
        const replay_cell *cell = &r->cells[at.cell];
        if (texture && cell->layout != access->layout)
            return wrong_layout(r, resource, &at, "and the pass is told another");
        if (texture &&
            !fgi_check_layout_allows(cell->layout, access->access, access->range.aspects))
            return wrong_layout(r, resource, &at, "which does not allow its use");
        if (!fgi_replay_sees(r, cell, access->stages, access->access))
            return write_hazard(r, resource, cell);
        REPLAY_EACH_BIT (stage, access->stages) {
            const replay_clock *clock = &r->queues[r->queue].started[stage];
            if ((access->access & FG_WRITE_ACCESSES &&
                 !fgi_replay_reads_done(r, resource, cell, clock)) ||
                !fgi_replay_inherit(r, resource, cell, clock))
                return false;
        }
    }
    return true;
}

/* Passes in one step may not write what another touches. Depth and stencil are apart here. */
static bool share_step(const replay *r, replay_cell *cell, const replay_access *access)
{
    uint8_t aspects = access->range.aspects,
            written = access->access & FG_WRITE_ACCESSES ? aspects : 0;
    if (cell->time != r->now)
        cell->touched[0] = cell->touched[1] = cell->written[0] = cell->written[1] = 0;
    if (cell->actor != access->actor) {
        cell->touched[0] |= cell->touched[1];
        cell->written[0] |= cell->written[1];
    }
    cell->time = r->now;
    cell->actor = access->actor;
    cell->touched[1] |= aspects;
    cell->written[1] |= written;
    return !(written & cell->touched[0]) && !(aspects & cell->written[0]);
}

bool fgi_replay_commit(replay *r, const replay_access *access)
{
    CHECK_EACH_CELL (at, r->c, &r->grid, access->resource, access->range) {
        replay_cell *cell = &r->cells[at.cell];
        if (!share_step(r, cell, access))
            return fgi_check_fault(
                r->c, "pass '%s' uses '%s' in a step that also writes it, with no barrier between.",
                access->actor == FG_NONE ? fgi_replay_user(r, r->now, access->resource)
                                         : fgi_check_pass_name(r->c, access->actor),
                fgi_check_resource_name(r->c, access->resource));
        cell->tenancy = r->tenants[access->resource].tenancy;
        if (!(access->access & FG_WRITE_ACCESSES)) {
            REPLAY_EACH_BIT (stage, access->stages)
                cell->reads[r->queue][stage] = r->now;
            continue;
        }
        if (cell->write_time != r->now || !cell->write_stages)
            start_write(r, cell);
        cell->write_stages |= access->stages;
    }
    return true;
}
