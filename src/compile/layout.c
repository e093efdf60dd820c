/* What each schedule asks of the scheduler and the packer, and what it tries if that fails. */
#include "compile/compiler.h"

typedef struct attempt {
    uint64_t limit; /* of live bytes */
    fgi_freedom freedom;
    uint32_t effort;     /* of the packer */
    fgi_node **sequence; /* NULL for the declared one */
    uint32_t period;     /* 0 for that of the search */
} attempt;

typedef struct search {
    fgi_compiler *c;
    fgi_mark start, plan_start;
    uint64_t declared_peak;
    uint64_t goal;   /* for the heaps */
    uint32_t period; /* of the queues' meetings, in the attempts that are made now */
    attempt first, latest, smallest;
    uint64_t first_bytes, smallest_bytes;
    bool tried;
} search;

/* How many tries at all of the transients take about as long as one at `blocks` of them. */
static uint32_t effort_for(const fgi_compiler *c, uint32_t blocks, uint32_t most)
{
    return FGI_MIN(most, FGI_MAX(blocks / FGI_MAX(c->transient_count, 1), 2));
}

static uint64_t percent(uint64_t bytes, uint32_t share)
{
    return bytes / 100 * share + bytes % 100 * share / 100;
}

/* Leaves its plan in the compiler. Returns whether that meets the goal. */
static bool try_layout(search *s, attempt a)
{
    fgi_compiler *c = s->c;
    fgi_arena_rewind(&c->arena, s->start);
    fgi_arena_rewind(c->out, s->plan_start);
    a.period = a.period ? a.period : s->period;
    if (a.sequence != c->sequence)
        fgi_follow(c, a.sequence);
    fgi_schedule(c, a.limit, a.freedom);
    fgi_make_steps(c);
    if (fgi_has_several_queues(c))
        fgi_connect_queues(c, a.period);
    fgi_place(c, a.effort, s->goal);
    uint64_t bytes = c->plan.stats.transient_bytes;
    c->plan.stats.declared_peak_bytes = s->declared_peak;
    if (!s->tried) {
        s->first = a;
        s->first_bytes = bytes;
    }
    if (!s->tried || bytes < s->smallest_bytes) {
        s->smallest = a;
        s->smallest_bytes = bytes;
    }
    s->latest = a;
    s->tried = true;
    return bytes <= s->goal;
}

/* Less overlap packs better, and costs far fewer barriers than the declared order does. */
static bool try_falling_limits(search *s, attempt a, uint32_t step)
{
    uint64_t limit = a.limit;
    for (uint32_t share = 100; share >= 60; share -= step) {
        a.limit = percent(limit, share);
        if (try_layout(s, a))
            return true;
    }
    return false;
}

/* With a limit of 0, no two passes that take memory share a wave. */
static bool try_in_order(search *s, uint64_t peak, uint32_t effort, fgi_node **sequence)
{
    return try_layout(s, (attempt){peak, FGI_KEEP_ORDER, effort, sequence, 0}) ||
           try_layout(s, (attempt){0, FGI_KEEP_ORDER, effort, sequence, 0});
}

static bool try_least_memory(search *s)
{
    fgi_compiler *c = s->c;
    uint32_t effort = effort_for(c, 200000, 500);
    fgi_arena_rewind(&c->arena, s->start);
    fgi_node **frugal = fgi_frugal_sequence(c, effort_for(c, 20000, 64));
    uint64_t peak = fgi_follow(c, frugal);
    s->start = fgi_arena_mark(&c->arena);
    if (peak >= s->declared_peak) {
        frugal = NULL;
        peak = s->declared_peak;
    }
    if (!c->job.options.budget)
        s->goal = peak + peak / 200;
    return try_falling_limits(s, (attempt){peak, FGI_MOVE_NEARBY, effort / 16, frugal, 0}, 20) ||
           try_in_order(s, peak, effort, frugal) ||
           (frugal && s->smallest_bytes > s->declared_peak &&
            try_in_order(s, s->declared_peak, effort, NULL));
}

static FGI_COLD _Noreturn void reject_budget(search *s)
{
    enum {
        LISTED = 8
    };
    fgi_compiler *c = s->c;
    try_layout(s, s->smallest);
    uint64_t *growth = FGI_FILLED(c, uint64_t, c->wave_count + 2, 0);
    for (uint32_t i = 0; i < c->transient_count; i++) {
        const fgi_resource *resource = c->transients[i];
        growth[resource->first_wave] += resource->needs.size;
        growth[resource->last_wave + 1] -= resource->needs.size;
    }
    uint32_t peak = 0;
    for (uint32_t wave = 1; wave <= c->wave_count; wave++) {
        growth[wave] += growth[wave - 1];
        peak = growth[wave] > growth[peak] ? wave : peak;
    }
    fgi_make_error(c->job.error, FG_ERROR_BUDGET,
                   "the transients need %.0f bytes, but the budget is %.0f; raise it, or shrink "
                   "what is alive at the peak:",
                   (double)s->smallest_bytes, (double)c->job.options.budget);
    for (uint32_t listed = 0; listed < LISTED; listed++) {
        fgi_resource *largest = NULL;
        for (uint32_t i = 0; i < c->transient_count; i++) {
            fgi_resource *r = c->transients[i];
            if (r->first_wave <= peak && r->last_wave >= peak &&
                r->needs.size > (largest ? largest->needs.size : 0))
                largest = r;
        }
        if (!largest)
            break;
        fgi_append(c->job.error, "%s \"%.200s\" (%.0f bytes)", listed ? "," : "",
                   FGI_RESOURCE(c, largest->index), (double)largest->needs.size);
        largest->needs.size = 0;
    }
    fgi_escape(c);
}

/* The attempt with the fewest waves among those that met the goal. */
typedef struct choice {
    attempt best;
    uint32_t waves;
} choice;

static void consider(const search *s, bool fits, choice *so_far)
{
    if (fits && s->c->wave_count <= so_far->waves)
        *so_far = (choice){s->latest, s->c->wave_count};
}

static bool try_fewest_waves(search *s, attempt usual)
{
    uint32_t effort = effort_for(s->c, 4000, 16);
    if (try_layout(s,
                   (attempt){.limit = UINT64_MAX, .freedom = FGI_MOVE_ANYWHERE, .effort = effort}))
        return true;
    choice found = {.waves = UINT32_MAX};
    consider(s, try_falling_limits(s, usual, 12), &found);
    for (fgi_freedom freedom = FGI_MOVE_ANYWHERE;
         freedom > FGI_KEEP_ORDER && s->goal >= s->declared_peak; freedom--)
        consider(s,
                 try_falling_limits(
                     s, (attempt){.limit = s->goal, .freedom = freedom, .effort = effort}, 5),
                 &found);
    return found.waves != UINT32_MAX && try_layout(s, found.best);
}

/* Queues that run freely overlap best. Where that takes too much memory, they meet ever more often,
   and in the end after each wave, which bounds the memory as on one queue. */
static bool try_loose_queues(search *s, bool (*try_it)(search *, attempt), attempt a)
{
    static const uint32_t periods[] = {FG_NONE, 16, 4};
    bool fits = false;
    for (size_t i = 0;
         !fits && fgi_has_several_queues(s->c) && i < sizeof periods / sizeof *periods; i++) {
        s->period = periods[i];
        fits = try_it(s, a);
    }
    s->period = 1;
    return fits;
}

static uint32_t count_queues(const fgi_compiler *c)
{
    return 1 + (c->queues >> FG_COMPUTE_QUEUE & 1U) + (c->queues >> FG_TRANSFER_QUEUE & 1U);
}

/* Returns false if the plan that it leaves is not the one to keep. */
static bool try_schedule(search *s)
{
    fgi_compiler *c = s->c;
    const fg_options *options = &c->job.options;
    uint64_t peak = s->declared_peak;
    bool in_order = options->schedule == FG_DECLARED;
    attempt first = {.limit = in_order ? peak : percent(peak, 115),
                     .freedom = in_order ? FGI_KEEP_ORDER : FGI_MOVE_NEARBY};
    /* Passes that run side by side need memory side by side, so each queue gets the allowance. */
    s->goal =
        options->budget ? options->budget : percent(peak, in_order ? 105 : 115) * count_queues(c);
    if (options->budget && !in_order)
        return try_loose_queues(s, try_fewest_waves, first) || try_fewest_waves(s, first) ||
               try_least_memory(s);
    if (options->budget)
        return try_loose_queues(s, try_layout, first) ||
               try_in_order(s, peak, effort_for(c, 200000, 500), NULL);
    if (options->schedule == FG_MEMORY)
        return try_least_memory(s);
    if (options->schedule == FG_SPEED)
        first = (attempt){.limit = UINT64_MAX, .freedom = FGI_MOVE_ANYWHERE};
    /* In these the heaps do not follow the live bytes, and no try would bring them to the goal. */
    if (options->schedule == FG_SPEED || c->job.device->caps.pools ||
        options->switches & FG_NO_ALIASING) {
        first.period = FG_NONE;
        try_layout(s, first);
        return true;
    }
    return try_loose_queues(s, try_layout, first) ||
           (in_order ? try_layout(s, first) : try_falling_limits(s, first, 12)) ||
           try_in_order(s, peak, effort_for(c, 40000, 100), NULL);
}

void fgi_lay_out(fgi_compiler *c)
{
    fgi_measure(c);
    search s = {.c = c,
                .period = 1,
                .plan_start = fgi_arena_mark(c->out),
                .declared_peak = fgi_follow(c, NULL)};
    s.start = fgi_arena_mark(&c->arena);
    if (try_schedule(&s))
        return;
    if (c->job.options.budget)
        reject_budget(&s);
    /* A try with more barriers must be clearly smaller to be worth them. */
    bool worth =
        c->job.options.schedule == FG_MEMORY || s.smallest_bytes < percent(s.first_bytes, 99);
    try_layout(&s, worth ? s.smallest : s.first);
}
