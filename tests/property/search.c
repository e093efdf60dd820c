/* property-search FIRST COUNT [FOLDER]: tries seeds, and shrinks the first failure of each kind. */
#include "property/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_KINDS = 32
};

static trial make_trial(uint64_t seed)
{
    trial it = {0};
    uint64_t dice = seed;
    uint32_t features = RANDOM_ALL;
    if (seed % 2) /* with some features left out, the rest meet more often */
        features = random_below(&dice, RANDOM_ALL + 1) | RANDOM_DEVICES;
    random_generate(&it.graph, seed, features | (seed % 5 == 0 ? RANDOM_WILD : 0));
    for (uint32_t i = 0; seed % 7 == 0 && i < TRIAL_FRAMES; i++)
        it.changes[i] = 1 + (uint64_t)random_below(&dice, UINT32_MAX);
    return it;
}

static void report(trial *it, uint64_t seed, const char *folder, fg_error *failure)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/failure-%" PRIu64 ".json", folder, seed);
    trial_shrink(it, failure);
    it->path = path;
    trial_run(it, &(trial_counts){0}, failure);
    uint32_t frames = 1;
    for (uint32_t i = 0; i < TRIAL_FRAMES; i++)
        frames += it->changes[i] != 0;
    printf("Seed %" PRIu64 ", shrunk to %s (frames: %u): %s\n", seed, path, frames,
           failure->message);
    it->path = NULL;
}

static void print_counts(const trial_counts *counts, uint64_t graphs, uint64_t failed)
{
    printf("%" PRIu64 " graphs, %" PRIu64 " failed. %" PRIu64 " frames: %" PRIu64
           " rightly refused, %" PRIu64 " plans checked, with %" PRIu64 " passes; %" PRIu64
           " on several queues, %" PRIu64 " cache hits, %" PRIu64 " resizes.\n",
           graphs, failed, counts->frames, counts->refused, counts->plans, counts->passes,
           counts->multi_queue, counts->cache_hits, counts->resizes);
    for (size_t i = 0; i < 2; i++)
        printf(
            "With %s placing, %" PRIu64 " of %" PRIu64
            " balanced plans took over 1.15 times the declared peak; the worst took %.2f times.\n",
            i ? "restricted" : "free", counts->balanced[i].over_cap, counts->balanced[i].plans,
            counts->balanced[i].worst_ratio);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fputs("Usage: property-search FIRST COUNT [FOLDER]\n", stderr);
        return 2;
    }
    uint64_t first = strtoull(argv[1], NULL, 0), count = strtoull(argv[2], NULL, 0), failed = 0;
    static fg_error kinds[MAX_KINDS];
    uint32_t kind_count = 0;
    trial_counts counts = {0};
    for (uint64_t seed = first; seed - first < count; seed++) {
        trial it = make_trial(seed);
        fg_error failure;
        if (trial_run(&it, &counts, &failure))
            continue;
        failed++;
        uint32_t kind = 0;
        while (kind < kind_count && !trial_same_failure(&kinds[kind], &failure))
            kind++;
        if (kind == kind_count && kind < MAX_KINDS) {
            kinds[kind_count++] = failure;
            report(&it, seed, argc > 3 ? argv[3] : ".", &failure);
        }
    }
    print_counts(&counts, count, failed);
    /* Packing is hard, so a rare miss is allowed, but not one plan in a hundred. */
    return failed || !counts.plans || counts.balanced[0].over_cap * 100 > counts.balanced[0].plans;
}
