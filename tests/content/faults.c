/*
 * Shows that the content check can fail. A back end that wraps the real one spoils every run but
 * the plain one: first each kind of input in turn, then the plan.
 */
#include "graphs.h"

#include "support/gpu.h"
#include "support/test.h"

#include <string.h>

typedef enum fault {
    NO_FAULT,
    SPOIL_INPUT, /* one clear of "x" gets another value, or its upload the last frame's bytes */
    OVERLAP,
    SKIP_STORE,
    SKIP_LOAD,
    SKIP_CLEAR,
    SKIP_FILL,
    DROP_BARRIER,
    NARROW_STAGE
} fault;

static struct {
    fg_backend real;
    fg_device *device;
    runner *runner;
    fault fault;
    bool armed;      /* the run is not the plain one */
    uint32_t x;      /* the index of that resource in this frame, or FG_NONE */
    uint32_t victim; /* which of this frame's clears of "x" */
    uint32_t clears;
    char upload[1024];
    size_t upload_size;
} spy;

static bool planted(fault which)
{
    return spy.armed && spy.fault == which && spy.x != FG_NONE;
}

/* These faults go in the plan itself, where a wrong compiler would put them. */
static void spoil_plan(const fg_plan *plan)
{
    for (uint32_t i = 0; i < plan->attachment_count; i++) {
        fg_attachment *target = (fg_attachment *)&plan->attachments[i];
        if (plan->uses[target->use].resource != spy.x)
            continue;
        if (planted(SKIP_STORE))
            target->store = FG_STORE_OP_DONT_CARE;
        if (planted(SKIP_LOAD) && target->load == FG_LOAD_OP_LOAD)
            target->load = FG_LOAD_OP_ZERO;
        if (planted(SKIP_CLEAR) && target->load == FG_LOAD_OP_CLEAR)
            target->load = FG_LOAD_OP_LOAD;
    }
    for (uint32_t i = 0; i < plan->step_count && planted(SKIP_FILL); i++)
        ((fg_step *)&plan->steps[i])->fill = FG_NONE;
}

static fg_result begin_frame(fg_context *context, uint64_t frame, void *target, uint32_t timestamps)
{
    fg_graph *graph = fg_context_graph(context);
    spy.armed = !fg_get_options(graph).switches;
    spy.clears = 0;
    spy.x = FG_NONE;
    for (uint32_t i = 0; i < fg_get_declaration(graph).resource_count; i++)
        if (context->resources[i].origin == FG_TRANSIENT &&
            !strcmp(fg_resource_at(graph, i).name, "x") &&
            context->plan->resources[i].first_step != FG_NONE && spy.x == FG_NONE)
            spy.x = i;
    spoil_plan(context->plan);
    return spy.real.begin_frame(context, frame, target, timestamps);
}

static fg_result create_object(void *session, const fg_object_desc *desc, void *heap,
                               uint64_t offset, uint64_t *handle)
{
    offset = spy.armed && spy.fault == OVERLAP ? 0 : offset;
    return spy.real.create_object(session, desc, heap, offset, handle);
}

static fg_result write_bytes(void *session, void *heap, uint64_t handle, uint64_t offset,
                             const void *data, size_t size)
{
    bool stale = planted(SPOIL_INPUT) && size == spy.upload_size;
    fg_result result =
        spy.real.write(session, heap, handle, offset, stale ? spy.upload : data, size);
    if (planted(SPOIL_INPUT) && size <= sizeof spy.upload)
        memcpy(spy.upload, data, spy.upload_size = size);
    return result;
}

static void transfer(fg_context *context, const fg_transfer *asked)
{
    fg_transfer made = *asked;
    if (planted(SPOIL_INPUT) && !fg_get_options(fg_context_graph(context)).poison &&
        made.op == FG_TRANSFER_CLEAR && made.target.handle == context->handles[spy.x] &&
        spy.clears++ == spy.victim) {
        const fg_format_info *format = fg_describe_format((fg_format)made.target.shape->format);
        if (format->aspects & FG_STENCIL_ASPECT)
            made.value.depth.stencil ^= 1;
        else if (format->number == FG_UINT)
            made.value.uints[0] ^= 1;
        else /* a depth is in the same place */
            made.value.color[0] += made.value.color[0] > 0.5F ? -0.5F : 0.5F;
    }
    spy.real.transfer(context, &made);
}

/* Spoils all of a batch that parts two uses of "x", as the back end joins its barriers. */
static void barriers(fg_context *context, const fg_barrier *list, uint32_t count)
{
    fg_barrier spoilt[64];
    bool target = false;
    assert_true(count <= COUNT(spoilt));
    for (uint32_t i = 0; i < count; i++) {
        target |= list[i].resource == spy.x && list[i].after != FG_NONE;
        spoilt[i] = list[i];
        spoilt[i].dst_stages = FG_FRAGMENT_STAGE;
    }
    if (!target || !planted(DROP_BARRIER))
        spy.real.barriers(context, target && planted(NARROW_STAGE) ? spoilt : list, count);
}

static void leave_open(void *backend)
{
    (void)backend;
}

static int open_spy(void **state)
{
    if (gpu_group_setup(state))
        return -1;
    fg_device_desc desc = *fg_describe_device(gpu_device());
    spy.real = desc.backend;
    desc.backend.destroy = leave_open;
    desc.backend.begin_frame = begin_frame;
    desc.backend.create_object = create_object;
    desc.backend.write = write_bytes;
    desc.backend.transfer = transfer;
    desc.backend.barriers = barriers;
    spy.device = fg_create_device(&desc);
    spy.runner = create_runner(spy.device, NULL);
    return spy.runner ? 0 : -1;
}

static int close_spy(void **state)
{
    destroy_runner(spy.runner);
    fg_destroy_device(spy.device);
    return gpu_group_teardown(state);
}

enum {
    BY_CONTENTS = 1,
    BY_VALIDATION = 2
};

/* Returns what caught the fault. */
static unsigned plant(fault which, const char *resources, const char *passes)
{
    fg_error error;
    spy.fault = which;
    spy.armed = true;
    spy.upload_size = 0;
    fg_result result = check_graph(spy.runner, resources, passes, &error);
    if (result && result != FG_ERROR_CHECK)
        fail_msg("%s", error.message);
    return (result ? BY_CONTENTS : 0) | (gpu_take_messages() ? BY_VALIDATION : 0);
}

/* ---- Each kind of input ---- */

#define OUT TEXTURE("out", "rgba8unorm", IMPORTED) "," BUFFER("bytes", IMPORTED)
#define COLOR(more) OUT "," TEXTURE("x", "rgba8unorm", more)
#define BYTES OUT "," BUFFER("x", "")
#define DEPTH OUT "," TEXTURE("x", "depth32float", "")
#define STENCIL OUT "," TEXTURE("x", "depth32float-stencil8", "")
#define SAMPLES ",'samples':4"

#define MAKE_X PASS("make", "copy", "", USE("x", "copy", DISCARD)) ","
#define TO_OUT USE("out", "color", DISCARD)
#define TO_BYTES USE("bytes", "storage", DISCARD)
#define DRAWS(reads) PASS("draw", "render", reads, TO_OUT)
#define COMPUTES(reads) PASS("compute", "compute", reads, TO_BYTES)
#define X(as) USE("x", as, "")
#define CHANGES(type, as) PASS("change", type, "", X(as)) ","
#define STENCIL_ONLY ",'aspects':['stencil']"

static const struct input {
    const char *name, *resources, *passes;
    uint32_t clears; /* of "x", of which each is spoilt in turn; 1 for a buffer */
} inputs[] = {
    {"sampled mips and layers", COLOR(",'mips':3,'layers':2"), MAKE_X DRAWS(X("sampled")), 6},
    {"cube faces", COLOR(",'dimension':'cube','layers':6"), MAKE_X COMPUTES(X("sampled")), 6},
    {"a volume", COLOR(",'depth':4,'mips':2"), MAKE_X COMPUTES(X("sampled")), 2},
    {"samples", COLOR(SAMPLES), MAKE_X COMPUTES(X("sampled")), 1},
    {"sampled depth", DEPTH, MAKE_X COMPUTES(X("sampled")), 1},
    {"sampled stencil", STENCIL, MAKE_X COMPUTES(USE("x", "sampled", STENCIL_ONLY)), 1},
    {"a vertex shader's read", COLOR(""), MAKE_X DRAWS(USE("x", "sampled", ",'stages':['vertex']")),
     1},
    {"storage mips and layers", COLOR(",'mips':2,'layers':2"), MAKE_X COMPUTES(X("storage")), 4},
    {"kept storage", COLOR(""), MAKE_X CHANGES("compute", "storage") COMPUTES(X("sampled")), 1},
    {"a draw's kept storage", BYTES, MAKE_X CHANGES("render", "storage") COMPUTES(X("storage")), 1},
    {"kept layers", COLOR(",'layers':2"), MAKE_X CHANGES("render", "color") COMPUTES(X("sampled")),
     2},
    {"kept integers", OUT "," TEXTURE("x", "r32uint", ""),
     MAKE_X CHANGES("render", "color") COMPUTES(X("sampled")), 1},
    {"kept depth", DEPTH, MAKE_X CHANGES("render", "depth") COMPUTES(X("sampled")), 1},
    {"kept stencil", STENCIL,
     MAKE_X CHANGES("render", "depth") COMPUTES(USE("x", "sampled", STENCIL_ONLY)), 1},
    {"a depth test", DEPTH, MAKE_X DRAWS(X("depth")), 1},
    {"a stencil test", STENCIL, MAKE_X DRAWS(X("depth")), 1},
    {"a depth test with no target", DEPTH, MAKE_X PASS("bin", "render", X("depth"), TO_BYTES), 1},
    {"a resolve", COLOR(SAMPLES),
     MAKE_X PASS("draw", "render", "", X("color") "," USE("out", "resolve", "")), 1},
    {"a copy", COLOR(""), MAKE_X PASS("copy", "copy", X("copy"), USE("out", "copy", "")), 1},
    {"a copy to another shape", DEPTH,
     MAKE_X PASS("copy", "copy", X("copy"), USE("out", "copy", "")), 1},
    {"a storage buffer", BYTES, MAKE_X DRAWS(X("storage")), 1},
    {"uniforms", BYTES, MAKE_X COMPUTES(X("uniform")), 1},
    {"vertices", BYTES, MAKE_X DRAWS(X("vertex")), 1},
    {"a second vertex buffer", BYTES, MAKE_X DRAWS(USE("bytes", "vertex", "") "," X("vertex")), 1},
    {"indices", BYTES, MAKE_X DRAWS(X("index")), 1},
    {"an indirect draw", BYTES, MAKE_X DRAWS(X("indirect")), 1},
    {"an indexed indirect draw", BYTES, MAKE_X DRAWS(USE("bytes", "index", "") "," X("indirect")),
     1},
    {"an indirect dispatch", BYTES, MAKE_X COMPUTES(X("indirect")), 1},
};

static void every_kind_of_input_reaches_the_result(void **state)
{
    (void)state;
    for (const struct input *input = inputs; input < inputs + COUNT(inputs); input++) {
        if (plant(NO_FAULT, input->resources, input->passes))
            fail_msg("%s: the check fails with no fault", input->name);
        for (spy.victim = 0; spy.victim < input->clears; spy.victim++)
            if (plant(SPOIL_INPUT, input->resources, input->passes) != BY_CONTENTS)
                fail_msg("%s: part %u was spoilt, unnoticed", input->name, spy.victim);
    }
}

/* ---- Faults of a plan ---- */

#define DRAW_X PASS("first", "render", "", USE("x", "color", CLEAR)) ","
#define STORE_X(load) PASS("first", "compute", "", USE("x", "storage", load)) ","

/* A software device runs commands in order, so only the layer is sure to see a missing barrier.
   OpenGL has no such layer, and places no memory. */
static const struct planted_fault {
    const char *name;
    fault fault;
    const char *resources, *passes;
    unsigned caught_by; /* at least */
    bool vulkan_only;
} faults[] = {
    {"two live resources overlap", OVERLAP, BYTES "," BUFFER("y", ""),
     STORE_X(DISCARD)
         PASS("second", "compute", X("storage"),
              USE("y", "storage", DISCARD)) "," COMPUTES(X("storage") "," USE("y", "storage", "")),
     BY_CONTENTS, true},
    {"a store is skipped", SKIP_STORE, COLOR(""), DRAW_X COMPUTES(X("sampled")), BY_CONTENTS,
     false},
    {"a load is skipped", SKIP_LOAD, COLOR(""),
     STORE_X(DISCARD) CHANGES("render", "color") COMPUTES(X("sampled")), BY_CONTENTS, false},
    {"a clear is skipped", SKIP_CLEAR, COLOR(""), DRAW_X COMPUTES(X("sampled")), BY_CONTENTS,
     false},
    {"a fill is skipped", SKIP_FILL, BYTES, STORE_X(CLEAR) COMPUTES(X("storage")), BY_CONTENTS,
     false},
    {"a barrier is dropped", DROP_BARRIER, BYTES, STORE_X(DISCARD) COMPUTES(X("storage")),
     BY_VALIDATION, true},
    {"a layout transition is dropped", DROP_BARRIER, COLOR(""), DRAW_X COMPUTES(X("sampled")),
     BY_VALIDATION, true},
    {"a stage is narrowed", NARROW_STAGE, BYTES, STORE_X(DISCARD) COMPUTES(X("storage")),
     BY_VALIDATION, true},
};

static void every_planted_fault_is_caught(void **state)
{
    (void)state;
    bool vulkan = !strcmp(fg_describe_device(spy.device)->api, "vulkan");
    for (const struct planted_fault *each = faults; each < faults + COUNT(faults); each++) {
        if (each->vulkan_only && !vulkan)
            continue;
        assert_int_equal(plant(NO_FAULT, each->resources, each->passes), 0);
        unsigned caught = plant(each->fault, each->resources, each->passes);
        print_message("%-32s contents: %-8s validation: %s\n", each->name,
                      caught & BY_CONTENTS ? "caught" : "missed",
                      caught & BY_VALIDATION ? "caught" : "missed");
        assert_int_equal(caught & each->caught_by, each->caught_by);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_input_reaches_the_result),
                                       cmocka_unit_test(every_planted_fault_is_caught)};
    return cmocka_run_group_tests(tests, open_spy, close_spy) || gpu_take_messages();
}
