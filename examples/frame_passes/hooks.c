/* Hooks on a ready-made pass: clear its buffer just before it runs, and read it back just after. */
#include "example.h"

#include "count.comp.h"

enum {
    FRAMES = 3
};

struct counter {
    fg_resource buffer;
    uint32_t counts[FRAMES], arrived;
};

static void clear(fg_context *context, void *user)
{
    const struct counter *counter = user;
    fg_clear(context, &(fg_region){.resource = counter->buffer}, NULL);
}

/* Called a few frames later, when the GPU has got there. */
static void arrive(const fg_readback *readback, void *user)
{
    struct counter *counter = user;
    if (readback->result == FG_OK)
        counter->counts[counter->arrived++] = *(const uint32_t *)readback->data;
}

static void read_back(fg_context *context, void *user)
{
    struct counter *counter = user;
    fg_read_back(context, &(fg_region){.resource = counter->buffer}, arrive, counter);
}

void example(fg_graph *graph)
{
    struct counter counter = {
        .buffer = fg_create_persistent(graph, "counter", &(fg_resource_desc){.size = 4})};
    fg_dispatch_desc dispatch = {.bindings = {{.resource = counter.buffer}}};
    fg_pass pass =
        fg_create_compute_pass(graph, "Count", &(fg_compute_pass_desc){count_comp, &dispatch, 1});
    fg_on_before(pass, clear, &counter);
    fg_on_after(pass, read_back, &counter);

    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        fg_compute_pass_settings(pass)->dispatches[0].groups[0] = frame + 1;
        fg_begin(graph, NULL);
        fg_add_frame_pass(pass);
        submit(graph);
    }
    fg_finish(graph);
    expect(counter.arrived == FRAMES, "each frame's count arrived");
    expect(counter.counts[0] == 64 && counter.counts[1] == 128 && counter.counts[2] == 192,
           "each frame counted from zero");
}
