/* `framegraph bench`: what a frame costs the CPU, on the null device. */
#define _POSIX_C_SOURCE 200809L

#include "command.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <time.h>

/* With --instr-atstart=no, callgrind counts just the measured frames, and skips the loading. */
#ifdef WITH_CALLGRIND
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_STOP_INSTRUMENTATION
#endif

enum {
    COLD,
    REDECLARE,
    RETAINED,
    REPLAY
};

enum {
    WARM_UP = 2,             /* frames, which compile and allocate in every mode */
    SLICES = 10,             /* of the run, timed apart, as the fastest is the least disturbed */
    DEFAULT_PASSES = 2000000 /* declared over a whole run, unless --frames says otherwise */
};

static const char *const mode_words[] = {"cold", "redeclare", "retained", "replay", NULL};

typedef struct run {
    session session;
    uint32_t mode;
    uint64_t frames;
    uint64_t callbacks, allocations;
    double mean_us, best_us;
} run;

static void count_call(fg_context *context, void *user)
{
    (void)context;
    ++*(uint64_t *)user;
}

static void *count_allocation(size_t size, void *user)
{
    ++*(uint64_t *)user;
    return malloc(size);
}

static void release(void *memory, void *user)
{
    (void)user;
    free(memory);
}

static double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static bool run_frames(const run *self, uint64_t count)
{
    fg_graph *graph = self->session.graph;
    for (uint64_t i = 0; i < count; i++) {
        if (self->mode == COLD)
            fg_clear_cache(graph);
        if (self->mode != REPLAY)
            fg_declare_file_frame(self->session.frame);
        if (fg_submit(graph))
            return false;
    }
    return true;
}

static bool measure(run *self)
{
    uint64_t timed = self->frames > WARM_UP ? self->frames - WARM_UP : 1;
    uint64_t slices = timed < SLICES ? timed : SLICES;
    if (self->mode == REPLAY)
        fg_declare_file_frame(self->session.frame);
    if (!run_frames(self, self->frames - timed))
        return false;
    self->allocations = 0;
    CALLGRIND_START_INSTRUMENTATION;
    for (uint64_t slice = 0; slice < slices; slice++) {
        uint64_t count = timed / slices + (slice < timed % slices);
        double start = now_us();
        if (!run_frames(self, count))
            return false;
        double spent = now_us() - start;
        self->mean_us += spent / (double)timed;
        if (!slice || spent / (double)count < self->best_us)
            self->best_us = spent / (double)count;
    }
    CALLGRIND_STOP_INSTRUMENTATION;
    return true;
}

static void print_result(const run *self, bool json)
{
    fg_stats stats = fg_get_stats(self->session.graph);
    fg_plan_stats plan = fg_get_plan(self->session.graph)->stats;
    uint32_t passes = self->session.file->pass_count;
    if (json) {
        printf("{\"mode\": \"%s\", \"frames\": %" PRIu64 ", \"passes\": %u, \"callbacks\": %" PRIu64
               ", \"compiles\": %" PRIu64 ", \"allocations\": %" PRIu64
               ", \"mean_us\": %.3f, \"best_us\": %.3f, \"transient_bytes\": %" PRIu64
               ", \"declared_peak_bytes\": %" PRIu64 ", \"barrier_batches\": %u}\n",
               mode_words[self->mode], stats.frames, passes, self->callbacks, stats.compiles,
               self->allocations, self->mean_us, self->best_us, plan.transient_bytes,
               plan.declared_peak_bytes, plan.barrier_batches);
        return;
    }
    print_text(stdout, session_title(&self->session));
    printf(", %s: %" PRIu64 " frames of %u passes; %" PRIu64 " callbacks, %" PRIu64 " compiles\n",
           mode_words[self->mode], stats.frames, passes, self->callbacks, stats.compiles);
    printf("After %u to warm up: %.3f us a frame (%.3f in the fastest tenth), %" PRIu64
           " allocations\n",
           self->frames > WARM_UP ? WARM_UP : (unsigned)self->frames - 1, self->mean_us,
           self->best_us, self->allocations);
}

static int bench(run *self, bool json)
{
    self->session.allocator = (fg_allocator){count_allocation, release, &self->allocations};
    self->session.retained = self->mode == RETAINED;
    json_object_seed(1); /* so that loading takes the same instructions in every run */
    int status = load_session(&self->session);
    if (status)
        return status;
    fg_graph_file *file = self->session.file;
    for (uint32_t i = 0; i < file->pass_count; i++) {
        file->passes[i].execute = count_call;
        file->passes[i].user = &self->callbacks;
    }
    if (!self->frames)
        self->frames = WARM_UP + SLICES + DEFAULT_PASSES / (file->pass_count + 1);
    status = open_session(&self->session);
    if (status)
        return status;
    if (!measure(self))
        return session_failed(&self->session);
    print_result(self, json);
    return STATUS_DONE;
}

int command_bench(int argc, const char **argv)
{
    char *mode = NULL;
    char *frames = NULL;
    int json = 0;
    const struct poptOption options[] = {
        {"mode", 0, POPT_ARG_STRING, (void *)&mode, 0, "cold, redeclare, retained or replay", "M"},
        {"frames", 0, POPT_ARG_STRING, (void *)&frames, 0,
         "how many to run (default: two million passes' worth)", "N"},
        {"json", 0, POPT_ARG_NONE, &json, 0, "print the result as JSON", NULL},
        PLANNING_OPTIONS,
        POPT_AUTOHELP POPT_TABLEEND};
    arguments parsed = {"FILE --mode M [OPTION...]", 1, 1, .context = NULL};
    run self = {0};
    int status = STATUS_USAGE;
    if (parse_arguments(&parsed, argc, argv, options) &&
        parse_word("--mode", mode ? mode : "", mode_words, &self.mode) &&
        parse_number("--frames", frames, 1, UINT32_MAX, &self.frames)) {
        self.session.path = parsed.operands[0];
        status = bench(&self, json);
        close_session(&self.session);
    }
    end_arguments(&parsed, options);
    return status;
}
