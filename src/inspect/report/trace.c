/* The frame in the Trace Event format, which Perfetto opens. Without GPU times, each pass is drawn
   one millisecond long, in the order recorded. */
#include "inspect/report/report.h"

#include "inspect/words.h"

enum {
    GPU_PROCESS = 1,
    CPU_PROCESS,
    LANES = 64 /* of a queue: passes overlap on a GPU, and slices of one track may not */
};

typedef struct trace {
    FILE *out;
    const fgi_report *report;
    double lane_ends[FG_QUEUE_COUNT][LANES]; /* microseconds; 0 for a lane not yet used */
    double cpu_end;
    bool written;
} trace;

static void emit(trace *self, json_t *event)
{
    self->written &= fgi_emit(self->out, ",\n", event);
}

static json_t *naming(const char *what, int process, int track, json_t *name)
{
    return json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", process, "tid", track,
                     "args", "name", name);
}

/* The first lane that is free at `start`. With none, the slice is pushed behind the last lane's. */
static int take_lane(trace *self, uint32_t queue, double *start, double length)
{
    double *ends = self->lane_ends[queue];
    int lane = 0;
    while (lane < LANES - 1 && ends[lane] > *start)
        lane++;
    int track = 10 + (int)queue * LANES + lane;
    if (ends[lane] == 0)
        emit(self, naming("thread_name", GPU_PROCESS, track,
                          json_sprintf("%s queue", fgi_queue_words[queue])));
    *start = FGI_MAX(*start, ends[lane]);
    ends[lane] = *start + length;
    return track;
}

static void emit_slice(trace *self, uint32_t pass, int process, int track, double start,
                       double length)
{
    const fgi_report *report = self->report;
    const fg_planned_pass *planned = &report->plan->passes[pass];
    const fg_step *step = &report->plan->steps[planned->step];
    bool first = report->plan->order[step->first_pass] == pass;
    emit(self, json_pack("{ss so ss si si sf sf s{si si so}}", "ph", "X", "name",
                         fgi_json_name(fg_pass_at(report->graph, pass).name), "cat",
                         fgi_kind_words[report->frame.passes[pass].kind], "pid", process, "tid",
                         track, "ts", start, "dur", length, "args", "step", (int)planned->step,
                         "barriers", first ? (int)step->barrier_count : 0, "why",
                         fgi_json_name(fg_explain(report->explainer, FG_WHY_PLACED, pass))));
}

/* Returns when the pass starts, or -1 if it has no slice on a queue. */
static double emit_pass(trace *self, uint32_t position)
{
    const fgi_report *report = self->report;
    uint32_t pass = report->plan->order[position];
    const fg_pass_timing *timing = report->timings[pass];
    if (timing) {
        emit_slice(self, pass, CPU_PROCESS, CPU_PROCESS, self->cpu_end, timing->cpu_ms * 1e3);
        self->cpu_end += timing->cpu_ms * 1e3;
    }
    double start = position * 1e3;
    double length = 1e3;
    if (report->gpu_times) {
        if (!timing || timing->gpu_ms <= 0)
            return -1;
        start = timing->gpu_start_ms * 1e3;
        length = timing->gpu_ms * 1e3;
    }
    int track = take_lane(self, report->plan->passes[pass].queue, &start, length);
    emit_slice(self, pass, GPU_PROCESS, track, start, length);
    return start;
}

static void emit_steps(trace *self, const int64_t *changes)
{
    const fg_plan *plan = self->report->plan;
    int64_t alive = 0;
    for (uint32_t s = 0; s < plan->step_count; s++) {
        alive += changes[s];
        for (uint32_t i = 0; i < plan->steps[s].pass_count; i++) {
            double start = emit_pass(self, plan->steps[s].first_pass + i);
            if (start >= 0)
                emit(self,
                     json_pack("{ss ss si sf s{sf}}", "ph", "C", "name", "Transients alive", "pid",
                               GPU_PROCESS, "ts", start, "args", "MiB", (double)alive / (1 << 20)));
        }
    }
}

bool fgi_write_trace(FILE *out, const void *data)
{
    const fgi_report *report = data;
    const fg_allocator *allocator = fgi_allocator_of(report->graph);
    int64_t *changes = fg_allocate(allocator, report->plan->step_count + 1, sizeof *changes);
    if (!changes)
        return false;
    for (uint32_t i = 0; i < report->frame.resource_count; i++) {
        const fg_planned_resource *resource = &report->plan->resources[i];
        if (resource->heap != FG_NONE) {
            changes[resource->first_step] += (int64_t)resource->size;
            changes[resource->last_step + 1] -= (int64_t)resource->size;
        }
    }
    trace self = {.out = out, .report = report};
    self.written = fgi_emit(out, "{\"traceEvents\":[\n",
                            naming("process_name", GPU_PROCESS, 0,
                                   json_string(report->gpu_times ? "GPU" : "Plan (not measured)")));
    emit(&self, naming("process_name", CPU_PROCESS, 0, json_string("CPU (callbacks, end to end)")));
    emit_steps(&self, changes);
    self.written &= fgi_emit(out, "],\n\"otherData\":",
                             json_pack("{so so}", "frame", fgi_json_name(report->title), "device",
                                       fgi_json_name(report->device)));
    fputs("}\n", out);
    fg_free(allocator, changes);
    return self.written;
}
