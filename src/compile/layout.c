/* What each schedule asks of the scheduler and the packer, and what it tries if that is too large.
 */
#include "compile/compiler.h"

typedef struct attempt {
    fgi_node **sequence; /* NULL for the declared one */
    uint64_t limit;      /* of live bytes */
    bool in_order;
    uint32_t effort; /* of the packer */
} attempt;

typedef struct search {
    fgi_compiler *c;
    fgi_mark start, plan_start;
    uint64_t declared_peak;
    uint64_t goal; /* for the heaps */
    attempt first, best;
    uint64_t first_bytes, best_bytes;
    bool tried;
} search;

/* Tries of the packer that take about as long as placing `blocks` blocks. */
static uint32_t effort_for(const fgi_compiler *c, uint32_t blocks, uint32_t most)
{
    return FGI_MIN(most, FGI_MAX(blocks / FGI_MAX(c->transient_count, 1), 2));
}

/* Leaves its plan in the compiler. Returns whether that meets the goal. */
static bool try_layout(search *s, attempt a)
{
    fgi_compiler *c = s->c;
    fgi_arena_rewind(&c->arena, s->start);
    fgi_arena_rewind(c->out, s->plan_start);
    if (a.sequence != c->sequence)
        fgi_follow(c, a.sequence);
    fgi_schedule(c, a.limit, a.in_order);
    fgi_make_steps(c);
    if (fgi_has_several_queues(c))
        fgi_connect_queues(c);
    fgi_place(c, a.effort, s->goal);
    uint64_t bytes = c->plan.stats.transient_bytes;
    c->plan.stats.declared_peak_bytes = s->declared_peak;
    if (!s->tried) {
        s->first = a;
        s->first_bytes = bytes;
    }
    if (!s->tried || bytes < s->best_bytes) {
        s->best = a;
        s->best_bytes = bytes;
    }
    s->tried = true;
    return bytes <= s->goal;
}

static uint64_t percent(uint64_t bytes, uint32_t share)
{
    return bytes / 100 * share + bytes % 100 * share / 100;
}

static bool try_least_memory(search *s)
{
    fgi_compiler *c = s->c;
    uint32_t effort = effort_for(c, 400000, 1000);
    fgi_arena_rewind(&c->arena, s->start);
    fgi_node **frugal = fgi_frugal_sequence(c);
    uint64_t peak = fgi_follow(c, frugal);
    s->start = fgi_arena_mark(&c->arena);
    if (peak >= s->declared_peak) {
        frugal = NULL;
        peak = s->declared_peak;
    }
    if (!c->job.options.budget)
        s->goal = peak + peak / 200;
    /* Fewer things alive side by side pack better, so each try overlaps less. */
    return try_layout(s, (attempt){frugal, peak, false, effort / 8}) ||
           try_layout(s, (attempt){frugal, 0, true, effort}) ||
           (frugal && s->best_bytes > s->declared_peak &&
            try_layout(s, (attempt){NULL, 0, true, effort}));
}

/* Less overlap packs better, and costs far fewer barriers than the declared order does. */
static bool try_falling_limits(search *s, uint64_t limit, bool in_order)
{
    static const uint8_t shares[] = {100, 90, 78, 60};
    static const uint8_t budget_shares[] = {100, 95, 90, 85, 78, 70, 60};
    bool thorough = s->c->job.options.budget;
    size_t count = thorough ? sizeof budget_shares : sizeof shares;
    for (size_t i = 0; i < (in_order ? 1 : count); i++)
        if (try_layout(s, (attempt){NULL, percent(limit, (thorough ? budget_shares : shares)[i]),
                                    in_order, thorough ? effort_for(s->c, 4000, 16) : 0}))
            return true;
    uint32_t effort = effort_for(s->c, 40000, 100);
    return try_layout(s, (attempt){NULL, s->declared_peak, true, effort}) ||
           try_layout(s, (attempt){NULL, 0, true, effort});
}

static FGI_COLD _Noreturn void reject_budget(search *s)
{
    enum {
        LISTED = 8
    };
    fgi_compiler *c = s->c;
    try_layout(s, s->best);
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
    fgi_make_error(
        c->job.error, FG_ERROR_BUDGET,
        "the transients need %.0f bytes, but the budget is %.0f; raise it, or shrink what "
        "is alive at the peak:",
        (double)s->best_bytes, (double)c->job.options.budget);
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

static void meet_budget(search *s, bool in_order)
{
    s->goal = s->c->job.options.budget;
    if (try_layout(s, (attempt){NULL, UINT64_MAX, in_order, 0}) ||
        (s->goal >= s->declared_peak && try_falling_limits(s, s->goal, in_order)))
        return;
    if (in_order || !try_least_memory(s))
        reject_budget(s);
}

/* Where no try met the goal, one with more barriers must be clearly smaller to be worth them. */
static void settle(search *s)
{
    try_layout(s, s->best_bytes < percent(s->first_bytes, 99) ? s->best : s->first);
}

void fgi_lay_out(fgi_compiler *c)
{
    const fg_options *options = &c->job.options;
    fgi_measure(c);
    search s = {.c = c, .plan_start = fgi_arena_mark(c->out)};
    uint64_t peak = s.declared_peak = fgi_follow(c, NULL);
    s.start = fgi_arena_mark(&c->arena);
    bool in_order = options->schedule == FG_DECLARED;
    s.goal = percent(peak, in_order ? 105 : 115);
    uint64_t limit = percent(peak, in_order ? 100 : 115);
    /* In these the heaps do not follow the live bytes, and no try would bring them to the goal. */
    bool aimless = c->job.device->caps.pools || options->switches & FG_NO_ALIASING ||
                   fgi_has_several_queues(c);

    if (options->budget)
        meet_budget(&s, in_order);
    else if (options->schedule == FG_SPEED)
        try_layout(&s, (attempt){NULL, UINT64_MAX, false, 0});
    else if (options->schedule != FG_MEMORY && aimless)
        try_layout(&s, (attempt){NULL, limit, in_order, 0});
    else if (options->schedule == FG_MEMORY ? !try_least_memory(&s)
                                            : !try_falling_limits(&s, limit, in_order))
        settle(&s);
}
