/* Captures on a GPU: the saved contents are right, and the frame's result does not change. */
#include "fixture.h"

#include "support/gpu.h"

#include <math.h>
#include <png.h>

enum {
    SIDE = 8
};

static int calls;

static fg_pass add_pass(fg_graph *graph, const char *name, fg_pass_kind kind)
{
    return fg_execute(fg_add_pass(graph, name, kind), count_call, &calls);
}

static fg_resource add_texture(fg_graph *graph, const char *name, fg_resource_desc desc)
{
    desc.width = desc.height = SIDE;
    return fg_create_transient(graph, name, &desc);
}

static void clear(fg_graph *graph, const char *name, fg_target target)
{
    fg_pass pass = add_pass(graph, name, FG_RENDER);
    target.load = FG_CLEAR;
    target.layers = 1;
    fg_renders(pass, &(fg_render_desc){.colors = {target}});
    fg_keep(pass);
}

static fg_inspector *begin_capture(fg_graph *graph, const fg_snapshot *snapshots, size_t count)
{
    fg_inspector *inspector = fg_attach_inspector(graph, &(fg_inspector_desc){.check = true}, NULL);
    fg_capture_desc desc = {"gpu.json", .timings = true, .thumbnails = true, .snapshots = snapshots,
                            .snapshot_count = (uint32_t)count};
    assert_int_equal(fg_capture(inspector, &desc, NULL), FG_OK);
    fg_begin(graph, NULL);
    return inspector;
}

static void end_capture(fg_graph *graph, fg_inspector *inspector)
{
    fg_error error;
    if (fg_submit(graph))
        fail_msg("%s", fg_last_error(graph)->message);
    if (fg_finish_capture(inspector, &error))
        fail_msg("%s", error.message);
}

static void assert_saved(const char *path, size_t count, const void *texel, size_t texel_size)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    assert_int_equal(size, count * texel_size);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(bytes + i * texel_size, texel, texel_size);
    free(bytes);
}

static void any_part_is_saved_after_any_pass(void **state)
{
    static const fg_snapshot snapshots[] = {{"color", .after = "depth"},
                                            {.resource = "color"},
                                            {"color", .mip = 1, .layer = 2},
                                            {.resource = "depth"},
                                            {"depth", .aspect = FG_STENCIL_ASPECT},
                                            {.resource = "samples"},
                                            {"counts", .after = "red"}};
    fg_graph *graph = *state;
    fg_resource counts = fg_create_persistent(graph, "counts", &(fg_resource_desc){.size = 16});
    fg_inspector *inspector = begin_capture(graph, snapshots, COUNT(snapshots));
    fg_resource color =
        add_texture(graph, "color", (fg_resource_desc){FG_RGBA8_UNORM, .layers = 3, .mips = 2});
    fg_resource depth =
        add_texture(graph, "depth", (fg_resource_desc){.format = FG_DEPTH32_FLOAT_STENCIL8});
    fg_resource samples =
        add_texture(graph, "samples", (fg_resource_desc){FG_RGBA8_UNORM, .samples = 4});
    clear(graph, "red", (fg_target){color, .clear.color = {1, 0, 0, 1}});
    fg_pass pass = add_pass(graph, "depth", FG_RENDER);
    fg_renders(pass, &(fg_render_desc){.depth = {depth, FG_CLEAR, {.depth = {0.25F, 7}}},
                                       .stencil_load = FG_CLEAR});
    fg_keep(pass);
    clear(graph, "green", (fg_target){color, .clear.color = {0, 1, 0, 1}});
    clear(graph, "blue", (fg_target){color, .clear.color = {0, 0, 1, 1}, .mip = 1, .layer = 2});
    clear(graph, "white", (fg_target){samples, .clear.color = {1, 1, 1, 1}});
    fg_reads(add_pass(graph, "count", FG_COMPUTE), counts, FG_STORAGE);
    end_capture(graph, inspector);

    const size_t texels = (size_t)SIDE * SIDE;
    assert_saved("gpu.json.1.bin", texels, (uint8_t[]){255, 0, 0, 255}, 4);
    assert_saved("gpu.json.2.bin", texels, (uint8_t[]){0, 255, 0, 255}, 4);
    assert_saved("gpu.json.3.bin", texels / 4, (uint8_t[]){0, 0, 255, 255}, 4);
    assert_saved("gpu.json.4.bin", texels, &(float){0.25F}, 4);
    assert_saved("gpu.json.5.bin", texels, &(uint8_t){7}, 1);
    assert_saved("gpu.json.6.bin", texels, (uint8_t[]){255, 255, 255, 255}, 4);
    assert_saved("gpu.json.7.bin", 4, &(uint32_t){0}, 4);
    fg_graph_file *file = load_well("gpu.json");
    assert_string_equal(file->device_name, fg_device_name(gpu_device()));
    assert_int_equal(file->timing_count, 6);
    for (uint32_t i = 0; i < file->pass_count; i++)
        assert_int_equal(file->passes[i].flags & (FG_PASS_ON_BEFORE | FG_PASS_ON_AFTER), 0);
    fg_free_graph_file(file);
}

static void pictures_show_each_kind_of_format(void **state)
{
    static const struct {
        fg_format format;
        fg_clear_value value;
        uint8_t shown[3];
        const char *note;
    } cases[] = {
        {FG_BGRA8_UNORM, {{1, 0.2F, 0, 1}}, {255, 51, 0}, "Values 0 to 1"},
        {FG_RGB10A2_UNORM, {{0, 1, 0.2F, 1}}, {0, 255, 51}, "Values 0 to 1"},
        {FG_RG11B10_FLOAT, {{0.25F, 1, 0.0625F}}, {128, 255, 64}, "Values 0.0625 to 1"},
        {FG_RGBA16_FLOAT, {{3, 0, 1, 1}}, {221, 0, 180}, "Values 0 to 3"}, /* sqrt(x / (1 + x)) */
        {FG_RG16_FLOAT, {{-2, 6}}, {0, 255, 64}, "Values -2 to 6"},
        {FG_RGBA8_SINT, {.ints = {-100, 0, 100}}, {0, 128, 255}, "Values -100 to 100"},
        {FG_R32_FLOAT, {{INFINITY}}, {255, 0, 255}, "64 texels are NaN or infinite"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_inspector *inspector = begin_capture(*state, &(fg_snapshot){.resource = "t"}, 1);
        fg_resource texture =
            add_texture(*state, "t", (fg_resource_desc){.format = cases[i].format});
        clear(*state, "clear", (fg_target){texture, .clear = cases[i].value});
        end_capture(*state, inspector);
        png_image image = {.version = PNG_IMAGE_VERSION};
        uint8_t pixels[SIDE * SIDE][3];
        assert_true(png_image_begin_read_from_file(&image, "gpu.json.1.png"));
        assert_true(image.width == SIDE && image.height == SIDE && image.format == PNG_FORMAT_RGB);
        assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
        assert_memory_equal(pixels[SIDE * SIDE - 1], cases[i].shown, 3);
        fg_graph_file *file = load_well("gpu.json");
        assert_says(file->pictures[0].note, cases[i].note);
        fg_free_graph_file(file);
    }
}

typedef struct relay {
    fg_region target, source;
    uint32_t result;
} relay;

static void keep_result(const fg_readback *readback, void *user)
{
    memcpy(&((relay *)user)->result, readback->data, 4);
}

static void copy_and_read(fg_context *context, void *user)
{
    relay *self = user;
    if (self->target.resource.id)
        fg_copy(context, &self->target, &self->source);
    else
        fg_read_back(context, &self->source, keep_result, self);
}

/* A colour handed along a chain of transients, which share memory. Returns what arrives. */
static uint32_t run_relay(fg_graph *graph, relay links[5])
{
    fg_resource_desc desc = {.format = FG_RGBA8_UNORM};
    fg_resource latest = add_texture(graph, "link", desc);
    clear(graph, "start", (fg_target){latest, .clear.color = {1, 0, 1, 0}});
    for (int i = 0; i < 5; i++) {
        fg_pass pass =
            fg_execute(fg_add_pass(graph, "relay", FG_TRANSFER), copy_and_read, &links[i]);
        links[i] = (relay){.source.resource = latest};
        fg_reads(pass, latest, FG_COPY);
        if (i < 4) {
            links[i].target.resource = latest = add_texture(graph, "link", desc);
            fg_writes_with(pass, &(fg_use){latest, FG_COPY, .load = FG_DISCARD});
        }
    }
    assert_int_equal(fg_submit(graph), FG_OK);
    assert_int_equal(fg_finish(graph), FG_OK);
    return links[4].result;
}

static void a_capture_changes_no_result_and_plans_as_the_device_did(void **state)
{
    fg_graph *graph = *state;
    relay links[5];
    fg_begin(graph, NULL);
    assert_int_equal(run_relay(graph, links), 0x00ff00ff);
    fg_plan_stats live = fg_get_plan(graph)->stats;
    fg_inspector *inspector = begin_capture(graph, NULL, 0);
    assert_int_equal(run_relay(graph, links), 0x00ff00ff);
    assert_int_equal(fg_finish_capture(inspector, NULL), FG_OK);
    planned_file saved = plan_file(load_well("gpu.json"));
    assert_int_equal(saved.file->picture_count, 5);
    assert_int_equal(saved.plan->stats.transient_bytes, live.transient_bytes);
    assert_int_equal(saved.plan->stats.barrier_batches, live.barrier_batches);
    close_file(&saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(any_part_is_saved_after_any_pass), GPU_TEST(pictures_show_each_kind_of_format),
        GPU_TEST(a_capture_changes_no_result_and_plans_as_the_device_did)};
    if (enter_scratch(NULL))
        return 1;
    int failed = GPU_RUN_TESTS(tests);
    return leave_scratch(NULL) || failed;
}
