/* A run: frames that seed the outputs, the file's frames, and frames that read the outputs back. */
#include "runner.h"

#include "stand_in.h"

#include <stdlib.h>
#include <time.h>

enum {
    SEED_FRAMES = 2, /* one for each half of a history */
    WARM_FRAMES = 4, /* make the pipelines, and let the memory of earlier plans go */
    SNAPSHOTS = 2    /* after the first frame and the last: any between would part the frames */
};

struct runner {
    fg_graph *graph;
    program_cache *programs;
};

typedef struct output {
    fg_resource handle; /* of what is read back: the resource, or its digest */
    uint32_t mips;
    uint64_t hash;
    fg_result result;
} output;

typedef struct production {
    fg_graph *graph;
    script script;
    ensemble shared;
    stand_in *cast; /* by pass */
    fg_file_frame *frame;
} production;

runner *create_runner(fg_device *device, fg_error *error)
{
    fg_graph *graph = fg_create_graph(device, error);
    if (!graph)
        return NULL;
    runner *self = must_allocate(1, sizeof *self);
    *self = (runner){graph, create_program_cache(graph)};
    return self;
}

void destroy_runner(runner *self)
{
    if (!self)
        return;
    destroy_program_cache(self->programs);
    fg_destroy_graph(self->graph);
    free(self);
}

static void declare_frame(production *self)
{
    fg_declare_file_frame(self->frame);
    for (uint32_t i = 0; i < self->script.file.resource_count; i++)
        self->shared.handles[i] = fg_file_frame_resource(self->frame, i);
}

/* close_production is needed either way. */
static fg_result open_production(production *self, runner *owner, const fg_graph_file *file,
                                 const run_desc *desc, fg_error *error)
{
    script *text = &self->script;
    self->graph = owner->graph;
    if (write_script(text, file, desc->scale, error))
        return error->code;
    self->shared.script = text;
    self->shared.handles = must_allocate(text->resource_count, sizeof *self->shared.handles);
    self->cast = must_allocate(text->pass_count, sizeof *self->cast);
    for (uint32_t i = 0; i < text->pass_count; i++) {
        if (prepare_stand_in(&self->cast[i], &self->shared, i, owner->programs, error))
            return error->code;
        text->file.passes[i].execute = perform;
        text->file.passes[i].user = &self->cast[i];
    }
    self->frame = must_have(fg_create_file_frame(self->graph, &text->file));
    fg_set_options(self->graph, &desc->options);
    declare_frame(self); /* for the handles of the outputs */
    if (fg_build(self->graph))
        return graph_failure(error, self->graph);
    return FG_OK;
}

static void close_production(production *self)
{
    fg_finish(self->graph);
    fg_clear_cache(self->graph);
    fg_destroy_file_frame(self->frame);
    free(self->cast);
    free(self->shared.handles);
    free_script(&self->script);
}

/* Adds one of the passes that the script has beyond its frame. */
static void add_extra_pass(production *self, uint32_t index)
{
    const stand_in *actor = &self->cast[index];
    const fg_file_pass *source = &self->script.file.passes[index];
    fg_pass pass = fg_add_pass(self->graph, source->name, source->kind);
    for (uint32_t i = 0; i < actor->use_count; i++) {
        fg_use use = actor->uses[i].use;
        use.resource = self->shared.handles[actor->uses[i].resource];
        (actor->uses[i].writes ? fg_writes_with : fg_reads_with)(pass, &use);
    }
    fg_execute(pass, perform, source->user);
}

/* Starts a run. Every run of a production starts from the same contents. */
static fg_result seed_outputs(production *self, const fg_options *options)
{
    fg_result result = FG_OK;
    fg_set_options(self->graph, options);
    for (self->shared.frame = 0; self->shared.frame < SEED_FRAMES && !result;
         self->shared.frame++) {
        fg_begin(self->graph, NULL);
        for (uint32_t i = self->script.file.pass_count; i < self->script.first_digest; i++)
            add_extra_pass(self, i);
        result = fg_submit(self->graph);
    }
    return result;
}

static fg_result run_frames(production *self, uint32_t count)
{
    fg_result result = FG_OK;
    for (; count && !result; count--, self->shared.frame++) {
        declare_frame(self);
        result = fg_submit(self->graph);
    }
    return result;
}

/* ---- Checking ---- */

static void take_bytes(const fg_readback *readback, void *user)
{
    output *self = user;
    const unsigned char *bytes = readback->data;
    self->result = self->result ? self->result : readback->result;
    for (size_t i = 0; i < readback->size && bytes; i++)
        self->hash = (self->hash ^ bytes[i]) * 0x100000001b3U; /* FNV-1a */
}

static void read_output(fg_context *context, void *user)
{
    output *self = user;
    for (uint32_t mip = 0; mip < self->mips; mip++)
        fg_read_back(context, &(fg_region){self->handle, .mip = mip}, take_bytes, self);
}

/* Fills in `outputs`, by resource. A digest pass writes its first use from its others. */
static fg_result take_snapshot(production *self, output *outputs)
{
    const script *text = &self->script;
    fg_resource *handles = self->shared.handles;
    fg_begin(self->graph, NULL);
    for (uint32_t i = 0; i < text->file.resource_count; i++)
        if (text->file.resources[i].origin == FG_PERSISTENT)
            outputs[i] =
                (output){handles[i], FGI_MAX(text->file.resources[i].desc.resource.mips, 1),
                         0xcbf29ce484222325U, FG_OK};
    for (uint32_t i = text->first_digest; i < text->pass_count; i++) {
        const fg_file_use *digest = self->cast[i].uses;
        output *digested = &outputs[digest[1].resource];
        digested->handle = handles[digest->resource] =
            fg_create_transient(self->graph, "digest", desc_of(text, digest));
        digested->mips = 1;
        add_extra_pass(self, i);
    }
    for (uint32_t i = 0; i < text->file.resource_count; i++) {
        if (outputs[i].mips) {
            fg_pass pass = fg_add_pass(self->graph, "read back", FG_TRANSFER);
            fg_reads(pass, outputs[i].handle, FG_COPY);
            fg_execute(pass, read_output, &outputs[i]);
        }
    }
    fg_result result = fg_submit(self->graph);
    return result ? result : fg_finish(self->graph);
}

/* `outputs` has room for SNAPSHOTS of each resource. */
static fg_result run_to_snapshots(production *self, const fg_options *options, uint32_t frames,
                                  output *outputs, fg_error *error)
{
    if (seed_outputs(self, options) || run_frames(self, 1) || take_snapshot(self, outputs) ||
        run_frames(self, frames - 1) ||
        take_snapshot(self, outputs + self->script.file.resource_count))
        return graph_failure(error, self->graph);
    return FG_OK;
}

static fg_result compare(const production *self, const output *got, const output *expected,
                         const char *how, uint32_t frames, fg_error *error)
{
    uint32_t count = self->script.file.resource_count;
    for (uint32_t i = 0; i < count * SNAPSHOTS; i++) {
        const char *name = self->script.file.resources[i % count].name;
        if (got[i].result || expected[i].result)
            return fgi_make_error(error, FG_ERROR_DEVICE, "\"%.200s\" could not be read back",
                                  name);
        if (got[i].hash != expected[i].hash)
            return fgi_make_error(error, FG_ERROR_CHECK,
                                  "\"%.200s\" differs from the plain run after frame %u%s", name,
                                  i < count ? 1 : frames, how);
    }
    return FG_OK;
}

fg_result check_file(runner *self, const fg_graph_file *file, const run_desc *desc, fg_error *error)
{
    enum {
        AS_ASKED,
        POISONED,
        PLAIN,
        RUNS
    };
    fg_options options[RUNS] = {desc->options, desc->options, {.switches = FG_PLAIN_RUN}};
    options[AS_ASKED].poison = false; /* poison brings barriers, which could hide a fault */
    options[POISONED].poison = true;
    production show = {.shared.thorough = true};
    fg_result result = open_production(&show, self, file, desc, error);
    size_t stride = (size_t)show.script.file.resource_count * SNAPSHOTS;
    output *outputs = must_allocate(stride * RUNS, sizeof *outputs);
    for (size_t run = 0; run < RUNS && !result; run++)
        result =
            run_to_snapshots(&show, &options[run], desc->frames, outputs + run * stride, error);
    for (size_t run = 0; run < PLAIN && !result; run++)
        result = compare(&show, outputs + run * stride, outputs + PLAIN * stride,
                         run == POISONED ? ", with poison" : "", desc->frames, error);
    close_production(&show);
    free(outputs);
    return result;
}

/* ---- Measuring ---- */

static double clock_ms(void)
{
    struct timespec now = {0};
    return timespec_get(&now, TIME_UTC) ? (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6 : 0;
}

static fg_result run_and_finish(production *self, uint32_t frames)
{
    fg_result result = run_frames(self, frames);
    return result ? result : fg_finish(self->graph);
}

static fg_result measure_gpu(production *self, const run_desc *desc, run_cost *cost)
{
    fg_options options = desc->options;
    options.timing = true;
    fg_set_options(self->graph, &options);
    fg_result result = FG_OK;
    for (uint32_t frame = 0; frame < desc->frames && !(result = run_and_finish(self, 1)); frame++) {
        fg_timings timings = fg_get_timings(self->graph);
        double end = 0;
        for (uint32_t i = 0; i < timings.count; i++)
            end = FGI_MAX(end, timings.passes[i].gpu_start_ms + timings.passes[i].gpu_ms);
        cost->gpu_ms = frame ? FGI_MIN(cost->gpu_ms, end) : end;
    }
    return result;
}

static fg_result measure(production *self, const run_desc *desc, run_cost *cost)
{
    fg_result result = seed_outputs(self, &desc->options);
    if (result || (result = run_and_finish(self, WARM_FRAMES)))
        return result;
    double start = clock_ms();
    if ((result = run_and_finish(self, desc->frames)))
        return result;
    fg_stats stats = fg_get_stats(self->graph);
    *cost = (run_cost){(clock_ms() - start) / desc->frames, 0, stats.heap_bytes, stats.device_bytes,
                       fg_get_plan(self->graph)->stats};
    return measure_gpu(self, desc, cost);
}

fg_result measure_file(fg_device *device, const fg_graph_file *file, const run_desc *desc,
                       run_cost *cost, fg_error *error)
{
    runner *self = create_runner(device, error);
    if (!self)
        return error->code;
    production show = {0};
    fg_result result = open_production(&show, self, file, desc, error);
    if (!result && (result = measure(&show, desc, cost)))
        graph_failure(error, self->graph);
    close_production(&show);
    destroy_runner(self);
    return result;
}
