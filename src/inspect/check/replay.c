/* Runs the plan for consecutive frames: batches, steps, dependencies, and what lies outside. */
#include "inspect/check/replay.h"

enum {
    FRAMES = 3, /* the halves of a history are back in their places in the third */
    GRAPHICS_WRITERS = FG_VERTEX_STAGE | FG_FRAGMENT_STAGE | FG_DEPTH_STAGE | FG_COLOR_STAGE,
    ALL_WRITERS = GRAPHICS_WRITERS | FG_COMPUTE_STAGE | FG_COPY_STAGE,
    SHADER_ACCESSES = FG_SAMPLED_READ | FG_STORAGE_READ | FG_STORAGE_WRITE | FG_UNIFORM_READ
};

typedef struct state_facts {
    uint16_t stages, access;
    uint8_t layout;
} state_facts;

static const state_facts states[FG_STATE_COUNT] = {
    [FG_STATE_UNKNOWN] = {ALL_WRITERS, FG_EVERY_WRITE, FG_LAYOUT_GENERAL},
    [FG_STATE_SAMPLED] = {CHECK_SHADER_STAGES, FG_SAMPLED_READ, FG_LAYOUT_READ_ONLY},
    [FG_STATE_STORAGE_READ] = {CHECK_SHADER_STAGES, FG_STORAGE_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_STORAGE_WRITE] = {CHECK_SHADER_STAGES, FG_STORAGE_WRITE, FG_LAYOUT_GENERAL},
    [FG_STATE_COLOR] = {FG_COLOR_STAGE, FG_COLOR_READ | FG_COLOR_WRITE, FG_LAYOUT_ATTACHMENT},
    [FG_STATE_DEPTH_READ] = {FG_DEPTH_STAGE, FG_DEPTH_READ, FG_LAYOUT_READ_ONLY},
    [FG_STATE_DEPTH_WRITE] = {FG_DEPTH_STAGE, FG_DEPTH_READ | FG_DEPTH_WRITE, FG_LAYOUT_ATTACHMENT},
    [FG_STATE_COPY_SOURCE] = {FG_COPY_STAGE, FG_COPY_READ, FG_LAYOUT_COPY_SOURCE},
    [FG_STATE_COPY_TARGET] = {FG_COPY_STAGE, FG_COPY_WRITE, FG_LAYOUT_COPY_TARGET},
    [FG_STATE_UNIFORM] = {CHECK_SHADER_STAGES, FG_UNIFORM_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_VERTEX] = {FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_INDEX] = {FG_VERTEX_INPUT_STAGE, FG_INDEX_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_INDIRECT] = {FG_INDIRECT_STAGE, FG_INDIRECT_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_HOST_READ] = {FG_HOST_STAGE, FG_HOST_READ, FG_LAYOUT_GENERAL},
    [FG_STATE_PRESENT] = {0, 0, FG_LAYOUT_PRESENT}, /* semaphores do the rest */
};

typedef struct player {
    replay r;
    replay_clock *sources;               /* one for each barrier */
    uint32_t (*signals)[FG_QUEUE_COUNT]; /* what a wait for each batch tells */
    uint32_t *times;                     /* of each step in this frame */
    uint32_t *first_links, *next_links;  /* each pass's dependencies; 1 more than an index */
} player;

/* ---- A step ---- */

static bool play_barriers(player *p, const fg_step *step)
{
    replay *r = &p->r;
    const fg_barrier *barriers = r->c->plan->barriers;
    uint32_t end = step->first_barrier + step->barrier_count;
    /* They are issued as one call, so none chains to another. */
    for (uint32_t i = step->first_barrier; i < end; i++) {
        p->sources[i] = fgi_replay_source(r, &barriers[i]);
        if (barriers[i].resource != FG_NONE && !fgi_replay_barrier(r, &barriers[i], &p->sources[i]))
            return false;
    }
    for (uint32_t i = step->first_barrier; i < end; i++)
        fgi_replay_advance(r, &barriers[i], &p->sources[i]);
    return true;
}

typedef bool access_visitor(replay *r, const replay_access *access);

static bool is_drawn(const checker *c, const fg_step *step, const replay_access *target,
                     uint32_t slot)
{
    for (uint32_t i = 0; i < step->pass_count; i++)
        CHECK_EACH_TOUCH (touch, c, c->plan->order[step->first_pass + i])
            if (check_is_attachment(touch) && check_writes(touch) &&
                touch->slot == FGI_MIN(slot, FG_DEPTH_SLOT) &&
                touch->range.aspects & target->range.aspects)
                return true;
    return false;
}

static bool visit_attachment(replay *r, const fg_step *step, const fg_attachment *attachment,
                             access_visitor *visit)
{
    const checker *c = r->c;
    const fg_planned_use *use = &c->plan->uses[attachment->use];
    bool color = attachment->slot < FG_DEPTH_SLOT, loads = attachment->load == FG_LOAD_OP_LOAD;
    replay_access target = {use->resource,
                            FG_NONE,
                            fgi_check_attached(c, attachment, attachment->use),
                            color ? FG_COLOR_STAGE : FG_DEPTH_STAGE,
                            0,
                            use->layout};
    if (loads)
        target.access |= color ? FG_COLOR_READ : FG_DEPTH_READ;
    if (!loads || attachment->store != FG_STORE_OP_NONE ||
        is_drawn(c, step, &target, attachment->slot))
        target.access |= color ? FG_COLOR_WRITE : FG_DEPTH_WRITE;
    if (!visit(r, &target))
        return false;
    if (attachment->resolve == FG_NONE)
        return true;

    /* A resolve reads and writes as a colour target does, whatever its format. */
    target.stages = FG_COLOR_STAGE;
    target.access = FG_COLOR_READ;
    use = &c->plan->uses[attachment->resolve];
    replay_access resolve = {
        use->resource,  FG_NONE,        fgi_check_attached(c, attachment, attachment->resolve),
        FG_COLOR_STAGE, FG_COLOR_WRITE, use->layout};
    return (color || (!loads && visit == fgi_replay_test) || visit(r, &target)) &&
           visit(r, &resolve);
}

static bool visit_accesses(replay *r, const fg_step *step, access_visitor *visit)
{
    const checker *c = r->c;
    if (step->fill != FG_NONE) {
        const fg_planned_use *fill = &c->plan->uses[step->fill];
        if (!visit(r, &(replay_access){fill->resource, FG_NONE, fill->range, FG_COPY_STAGE,
                                       FG_COPY_WRITE, FG_LAYOUT_COPY_TARGET}))
            return false;
    }
    for (uint32_t i = 0; i < step->attachment_count; i++)
        if (!visit_attachment(r, step, &c->plan->attachments[step->first_attachment + i], visit))
            return false;
    for (uint32_t i = 0; i < step->pass_count; i++)
        CHECK_EACH_TOUCH (touch, c, c->plan->order[step->first_pass + i])
            if (touch->slot == FG_NO_SLOT &&
                !visit(r, &(replay_access){touch->resource, touch->pass, touch->range,
                                           touch->stages, touch->access, touch->layout}))
                return false;
    return true;
}

/* A dependency stands for any write of the earlier pass and any access of the later. */
static bool check_dependency(player *p, uint32_t pass, uint32_t earlier)
{
    static const uint16_t writers[] = {[FG_PLAIN] = ALL_WRITERS,
                                       [FG_RENDER] = GRAPHICS_WRITERS,
                                       [FG_COMPUTE] = FG_COMPUTE_STAGE,
                                       [FG_TRANSFER] = FG_COPY_STAGE};
    static const struct {
        uint16_t kinds, stages, access;
    } accesses[] = {{1 << FG_RENDER, FG_VERTEX_STAGE | FG_FRAGMENT_STAGE, SHADER_ACCESSES},
                    {1 << FG_RENDER, FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ | FG_INDEX_READ},
                    {1 << FG_RENDER | 1 << FG_COMPUTE, FG_INDIRECT_STAGE, FG_INDIRECT_READ},
                    {1 << FG_COMPUTE, FG_COMPUTE_STAGE, SHADER_ACCESSES},
                    {1 << FG_TRANSFER, FG_COPY_STAGE, FG_COPY_READ | FG_COPY_WRITE}};
    checker *c = p->r.c;
    const fg_planned_pass *planned = &c->plan->passes[earlier];
    uint32_t kind = c->declared.passes[pass].kind, time = p->times[planned->step];
    replay_cell unseen = {.write_time = time > p->r.frame_start ? time : p->r.now,
                          .write_stages = writers[c->declared.passes[earlier].kind],
                          .write_queue = planned->queue};
    for (size_t i = 0; i < sizeof accesses / sizeof *accesses; i++)
        if ((kind == FG_PLAIN || accesses[i].kinds >> kind & 1) &&
            !fgi_replay_sees(&p->r, &unseen, accesses[i].stages, accesses[i].access))
            return fgi_check_fault(c,
                                   "pass '%s' depends on pass '%s', with no barrier or wait that "
                                   "makes its writes visible.",
                                   fgi_check_pass_name(c, pass), fgi_check_pass_name(c, earlier));
    return true;
}

static bool play_step(player *p, uint32_t index)
{
    replay *r = &p->r;
    const checker *c = r->c;
    const fg_step *step = &c->plan->steps[index];
    p->times[index] = ++r->now;
    if (!play_barriers(p, step) || !visit_accesses(r, step, fgi_replay_test) ||
        !visit_accesses(r, step, fgi_replay_commit))
        return false;
    for (uint32_t i = 0; i < step->pass_count; i++) {
        uint32_t pass = c->plan->order[step->first_pass + i];
        for (uint32_t link = p->first_links[pass]; link; link = p->next_links[link - 1])
            if (!check_dependency(p, pass, c->declared.links[link - 1].other))
                return false;
    }
    return true;
}

/* ---- Outside the frame ---- */

static bool is_used(const checker *c, uint32_t resource, fg_origin origin)
{
    return c->declared.resources[resource].origin == origin &&
           c->plan->resources[resource].first_step != FG_NONE;
}

/* The half of a history that a plan does not use takes its turn in the other's layout. */
static uint8_t resting_layout(const checker *c, uint32_t resource)
{
    uint32_t twin = c->declared.resources[resource].twin;
    return c->plan->resources[twin && !is_used(c, resource, FG_PERSISTENT) ? twin : resource]
        .layout;
}

/* The cell as a use in this state leaves it. What a read saw may be visible to nothing else. */
static replay_cell cell_after(const replay *r, uint32_t resource, uint32_t state)
{
    state_facts facts = states[state];
    replay_cell cell = {.layout = check_is_buffer(r->c, resource) ? 0 : facts.layout};
    if (!(facts.stages & REPLAY_DEVICE_STAGES))
        return cell;
    cell.write_time = r->now;
    if (facts.access & FG_WRITE_ACCESSES) {
        cell.write_stages = facts.stages;
        return cell;
    }
    cell.flush_time = r->now;
    cell.flush_stages = (uint16_t)fgi_replay_later(facts.stages);
    REPLAY_EACH_BIT (stage, facts.stages) {
        cell.visible[stage] = facts.access;
        cell.reads[FG_GRAPHICS_QUEUE][stage] = r->now;
    }
    return cell;
}

static uint32_t last_state(const fg_declared_resource *declared)
{
    uint32_t state = declared->last ? declared->last : declared->first;
    return state == FG_STATE_UNDEFINED ? FG_STATE_UNKNOWN : state;
}

/* An import that comes undefined may be the object that the frame before is still using. */
static void start_frame(replay *r, bool first)
{
    const checker *c = r->c;
    r->frame_start = ++r->now;
    for (uint32_t i = 0; i < c->declared.resource_count; i++) {
        const fg_declared_resource *declared = &c->declared.resources[i];
        if (declared->origin == FG_PERSISTENT && first)
            CHECK_EACH_CELL (at, c, &r->grid, i, fgi_check_whole(c, i))
                r->cells[at.cell].layout = resting_layout(c, i);
        if (declared->origin != FG_IMPORTED)
            continue;
        CHECK_EACH_CELL (at, c, &r->grid, i, fgi_check_whole(c, i)) {
            if (declared->first != FG_STATE_UNDEFINED)
                r->cells[at.cell] = cell_after(r, i, declared->first);
            else if (!first && last_state(declared) && last_state(declared) != FG_STATE_PRESENT)
                r->cells[at.cell] = cell_after(r, i, declared->last);
            if (declared->first == FG_STATE_UNDEFINED)
                r->cells[at.cell].layout = FG_LAYOUT_UNDEFINED;
        }
    }
}

static bool left_wrong(replay *r, uint32_t resource, const char *fault)
{
    return fgi_check_fault(r->c, "the frame leaves '%s' %s.",
                           fgi_check_resource_name(r->c, resource), fault);
}

/* Whoever next waits for the stages of the last state must thereby wait for all our reads. */
static bool check_import_left(replay *r, uint32_t resource, const replay_cell *cell)
{
    state_facts last = states[last_state(&r->c->declared.resources[resource])];
    if (!check_is_buffer(r->c, resource) && cell->layout != last.layout)
        return left_wrong(r, resource, "in another layout than that of its last state");
    if (!last.stages || (cell->write_time <= r->frame_start && cell->time <= r->frame_start &&
                         r->c->declared.resources[resource].first ==
                             last_state(&r->c->declared.resources[resource])))
        return true;
    if (!fgi_replay_sees(r, cell, last.stages, last.access))
        return left_wrong(r, resource, "with a write that its last state does not see");
    if (last.stages == FG_HOST_STAGE)
        return true;
    replay_clock source = fgi_replay_source(r, &(fg_barrier){.src_stages = last.stages});
    if (!(last.access & FG_WRITE_ACCESSES))
        return fgi_replay_reads_done(r, resource, cell, &source);
    REPLAY_EACH_BIT (stage, last.stages)
        if (!fgi_replay_reads_done(r, resource, cell, &r->queues[r->queue].started[stage]))
            return false;
    return true;
}

static bool end_frame(replay *r)
{
    const checker *c = r->c;
    r->now++;
    for (uint32_t i = 0; i < c->declared.resource_count; i++) {
        const fg_declared_resource *declared = &c->declared.resources[i];
        bool imported = declared->origin == FG_IMPORTED && last_state(declared);
        if (!imported && !is_used(c, i, FG_PERSISTENT))
            continue;
        CHECK_EACH_CELL (at, c, &r->grid, i, fgi_check_whole(c, i)) {
            if (imported && !check_import_left(r, i, &r->cells[at.cell]))
                return false;
            if (!imported && r->cells[at.cell].layout != c->plan->resources[i].layout)
                return left_wrong(r, i, "in another layout than the next frame expects");
        }
    }
    return true;
}

/* The halves of a history change places after a frame that writes one. Returns whether any did. */
static bool swap_histories(replay *r)
{
    const checker *c = r->c;
    bool any = false;
    for (uint32_t i = 0; i < c->declared.resource_count; i++) {
        uint32_t twin = c->declared.resources[i].twin;
        if (twin <= i || !(c->plan->resources[i].written || c->plan->resources[twin].written))
            continue;
        size_t base = r->grid.bases[i];
        r->grid.bases[i] = r->grid.bases[twin];
        r->grid.bases[twin] = base;
        any = true;
    }
    return any;
}

/* ---- Batches and frames ---- */

static bool play_batch(player *p, uint32_t index, uint32_t *next)
{
    replay *r = &p->r;
    const fg_plan *plan = r->c->plan;
    const fg_batch *batch = &plan->batches[index];
    r->queue = batch->queue;
    uint32_t *waited = r->queues[r->queue].waited;
    for (uint32_t i = 0; i < FG_QUEUE_COUNT; i++)
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT && batch->waits[i] != FG_NONE; queue++)
            waited[queue] = FGI_MAX(waited[queue], p->signals[batch->waits[i]][queue]);
    if (r->queue != FG_GRAPHICS_QUEUE && waited[FG_GRAPHICS_QUEUE] <= r->frame_start)
        return fgi_check_fault(r->c, "batch %u does not wait for the frame's first batch.", index);
    for (; *next < plan->step_count && plan->steps[r->c->schedule[*next]].batch == index; ++*next)
        if (!play_step(p, r->c->schedule[*next]))
            return false;
    memcpy(p->signals[index], waited, sizeof *p->signals);
    p->signals[index][r->queue] = r->now + 1;
    return true;
}

static bool play_frame(player *p, bool first)
{
    replay *r = &p->r;
    const fg_plan *plan = r->c->plan;
    start_frame(r, first);
    for (uint32_t i = 0, next = 0; i < plan->batch_count; i++)
        if (!play_batch(p, i, &next))
            return false;
    for (uint32_t i = 0; i < plan->batch_count; i++) {
        uint32_t queue = plan->batches[i].queue;
        if (queue != r->queue && r->queues[r->queue].waited[queue] < p->signals[i][queue])
            return fgi_check_fault(r->c, "the frame's last batch does not wait for batch %u.", i);
    }
    return end_frame(r);
}

bool fgi_check_replay(checker *c)
{
    player *p = fgi_check_take(c, 1, sizeof *p);
    if (!p || !fgi_check_grid(c, &p->r.grid, CHECK_LAYOUTS))
        return false;
    p->r.c = c;
    p->r.cells = fgi_check_take(c, p->r.grid.count, sizeof *p->r.cells);
    p->sources = fgi_check_take(c, c->plan->barrier_count, sizeof *p->sources);
    p->signals = fgi_check_take(c, c->plan->batch_count, sizeof *p->signals);
    p->times = fgi_check_take(c, c->plan->step_count, sizeof *p->times);
    p->first_links = fgi_check_take(c, c->declared.pass_count, sizeof *p->first_links);
    p->next_links = fgi_check_take(c, c->declared.link_count, sizeof *p->next_links);
    if (!p->r.cells || !p->sources || !p->signals || !p->times || !p->first_links ||
        !p->next_links || !fgi_replay_survey(&p->r))
        return false;
    for (uint32_t i = 0; i < c->declared.link_count; i++)
        if (c->declared.links[i].kind == FG_LINK_DEPENDS_ON) {
            p->next_links[i] = p->first_links[c->declared.links[i].pass];
            p->first_links[c->declared.links[i].pass] = i + 1;
        }
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        if (!play_frame(p, frame == 0))
            return false;
        if (!swap_histories(&p->r) && frame > 0)
            break;
    }
    return true;
}
