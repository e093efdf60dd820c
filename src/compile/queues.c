/*
 * The waits between queues, the submissions that they cut the steps into, and what they mean for
 * memory. Steps are kept as 1 + their index here, so that 0 can stand for none.
 */
#include "compile/compiler.h"

typedef struct by_queue {
    uint32_t of[FG_QUEUE_COUNT];
} by_queue;

typedef struct connector {
    fgi_compiler *c;
    by_queue *last_use;    /* for each state: its last step on each queue */
    by_queue *before_wave; /* for each wave: each queue's last step ahead of it */
    by_queue *waits;       /* for each step */
    uint32_t *wave_of;     /* each step */
    uint32_t period;       /* waves from one meeting of the queues to the next */
} connector;

static void lift(uint32_t *step, uint32_t to)
{
    *step = FGI_MAX(*step, to);
}

static void index_steps(connector *k)
{
    fgi_compiler *c = k->c;
    by_queue last = {{0}};
    for (uint32_t wave = 1; wave <= c->wave_count; wave++) {
        k->before_wave[wave] = last;
        for (uint32_t step = c->waves[wave].first_step; step < c->waves[wave + 1].first_step;
             step++) {
            last.of[c->steps[step].queue] = step + 1;
            k->wave_of[step] = wave;
        }
    }
    k->before_wave[c->wave_count + 1] = last;
}

/* What the barriers of a wave wait for, on one queue. */
static uint32_t *barrier_waits(const connector *k, uint32_t wave, uint32_t queue)
{
    return k->waits[k->c->waves[wave].barrier_step[queue]].of;
}

static uint32_t *last_uses(const connector *k, const fgi_state *state)
{
    return k->last_use[state - k->c->first_states].of;
}

static void wait_for_dependencies(connector *k, const fgi_node *node)
{
    fgi_compiler *c = k->c;
    uint32_t *waits = barrier_waits(k, node->wave, node->queue);
    FGI_EACH_DEPENDENCY (pass, c, node->pass) {
        const fgi_node *earlier = c->node_of[*pass];
        lift(&waits[c->steps[earlier->step].queue], earlier->step + 1);
        /* A group stands for the passes ahead of it, on whichever queue. */
        for (uint32_t queue = 0; earlier->pass_flags & FG_PASS_IDLE && queue < FG_QUEUE_COUNT;
             queue++)
            lift(&waits[queue], k->before_wave[earlier->wave + 1].of[queue]);
    }
}

static void wait_in_nodes(connector *k)
{
    fgi_compiler *c = k->c;
    for (const fgi_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        FGI_EACH_TOUCH (touch, node) {
            const fgi_state *state = touch->state;
            lift(&last_uses(k, state)[node->queue], node->step + 1);
            if (state->queue != node->queue)
                lift(&k->waits[node->step].of[state->queue],
                     c->waves[state->first_wave].barrier_step[state->queue] + 1);
        }
        if (node->flags & FGI_DEPENDS)
            wait_for_dependencies(k, node);
    }
}

static void wait_in_barriers(connector *k)
{
    fgi_compiler *c = k->c;
    for (fgi_state *state = c->states; state < c->final_states; state++)
        FGI_EACH_EDGE (edge, state)
            for (uint32_t queue = 0; edge->kind != FGI_FIRST && queue < FG_QUEUE_COUNT; queue++) {
                uint32_t last = last_uses(k, edge->from)[queue];
                /* Later users of that state use other subresources. */
                uint32_t limit = k->before_wave[state->first_wave].of[queue];
                if (edge->kind == FGI_SOFT)
                    lift(&last_uses(k, state)[queue], last);
                else
                    lift(&barrier_waits(k, state->first_wave, state->queue)[queue],
                         FGI_MIN(last, limit));
            }
    k->waits[c->plan.step_count - 1] = k->before_wave[c->wave_count];
}

/* The first wave after the latest meeting. */
static uint32_t period_start(const connector *k, uint32_t wave)
{
    return wave - (wave - 1) % k->period;
}

/* Meetings keep a queue from running far ahead or behind, which would keep its memory alive. */
static void wait_at_meetings(connector *k)
{
    for (uint32_t step = 0; step < k->c->plan.step_count; step++)
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
            lift(&k->waits[step].of[queue],
                 k->before_wave[period_start(k, k->wave_of[step])].of[queue]);
}

/* Drops each wait that earlier ones imply. `known` gets what has finished when each step starts. */
static void drop_implied_waits(connector *k, by_queue *known)
{
    fgi_compiler *c = k->c;
    by_queue now[FG_QUEUE_COUNT] = {{{0}}};
    for (uint32_t step = 0; step < c->plan.step_count; step++) {
        uint32_t own = c->steps[step].queue;
        uint32_t *waits = k->waits[step].of;
        waits[own] = 0;
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++) {
            if (waits[queue] <= now[own].of[queue]) {
                waits[queue] = 0;
                continue;
            }
            for (uint32_t other = 0; other < FG_QUEUE_COUNT; other++)
                lift(&now[own].of[other],
                     other == queue ? waits[queue] : known[waits[queue] - 1].of[other]);
        }
        known[step] = now[own];
    }
}

/* A batch starts where a step waits, and ends where one is waited for. */
static void cut_batches(connector *k)
{
    fgi_compiler *c = k->c;
    bool *awaited = FGI_FILLED(c, bool, c->plan.step_count + 1, 0);
    for (uint32_t step = 0; step < c->plan.step_count; step++)
        for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
            awaited[k->waits[step].of[queue]] = true;
    fg_batch *batches = FGI_KEEP(c, fg_batch, c->plan.step_count + 1);
    /* The first is empty: it marks the end of the last frame for the other queues. */
    batches[0] = (fg_batch){{FG_NONE, FG_NONE, FG_NONE}, FG_NONE, FG_GRAPHICS_QUEUE};
    uint32_t count = 1;
    by_queue open = {{0}};
    for (uint32_t step = 0; step < c->plan.step_count; step++) {
        uint8_t own = c->steps[step].queue;
        const uint32_t *waits = k->waits[step].of;
        if (!open.of[own] || awaited[batches[open.of[own]].last_step + 1] || waits[0] || waits[1] ||
            waits[2] || step == c->plan.step_count - 1) {
            batches[count].queue = own;
            for (uint32_t queue = 0; queue < FG_QUEUE_COUNT; queue++)
                batches[count].waits[queue] =
                    waits[queue] ? c->steps[waits[queue] - 1].batch : FG_NONE;
            if (own && !open.of[own] && !waits[FG_GRAPHICS_QUEUE])
                batches[count].waits[FG_GRAPHICS_QUEUE] = 0;
            open.of[own] = count++;
        }
        c->steps[step].batch = open.of[own];
        batches[open.of[own]].last_step = step;
    }
    c->plan.batches = batches;
    c->plan.batch_count = count;
}

/* Waves measure time only on the graphics queue. What another queue uses is alive from the first
   wave that it does not wait for, to the first that waits for it, but not across a meeting. */
static void stretch_lifetimes(connector *k, const by_queue *known)
{
    fgi_compiler *c = k->c;
    uint32_t *met = FGI_TAKE(c, uint32_t, c->plan.step_count);
    by_queue meeting = {{0}};
    for (uint32_t step = 0; step < c->plan.step_count; step++) {
        uint32_t queue = c->steps[step].queue;
        uint32_t *next = &meeting.of[queue];
        while (queue && (c->steps[*next].queue || known[*next].of[queue] <= step))
            ++*next;
        met[step] = k->wave_of[*next];
    }
    for (const fgi_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (!node->queue)
            continue;
        uint32_t seen = known[c->waves[node->wave].barrier_step[node->queue]].of[FG_GRAPHICS_QUEUE];
        uint32_t first = seen ? k->wave_of[seen - 1] : 1;
        first += seen && seen == k->before_wave[first + 1].of[FG_GRAPHICS_QUEUE];
        uint32_t start = period_start(k, node->wave);
        uint32_t last = start + FGI_MIN(met[node->step] - start, k->period - 1);
        lift(&first, start);
        FGI_EACH_TOUCH (touch, node) {
            if (touch->state->queue == node->queue)
                touch->resource->first_wave = FGI_MIN(touch->resource->first_wave, first);
            lift(&touch->resource->last_wave, last);
        }
    }
}

void fgi_connect_queues(fgi_compiler *c, uint32_t period)
{
    connector k = {
        .c = c,
        .period = period,
        .last_use = FGI_FILLED(c, by_queue, (uint32_t)(c->states_end - c->first_states), 0),
        .before_wave = FGI_TAKE(c, by_queue, c->wave_count + 2),
        .waits = FGI_FILLED(c, by_queue, c->plan.step_count, 0),
        .wave_of = FGI_TAKE(c, uint32_t, c->plan.step_count),
    };
    by_queue *known = FGI_TAKE(c, by_queue, c->plan.step_count);
    index_steps(&k);
    wait_in_nodes(&k);
    wait_in_barriers(&k);
    wait_at_meetings(&k);
    drop_implied_waits(&k, known);
    cut_batches(&k);
    stretch_lifetimes(&k, known);
}
