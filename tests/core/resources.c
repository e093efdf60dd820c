/* Resources: their shapes, and how long each kind lasts. */
#include "fixture/fixture.h"

static fg_resource_desc described(const fg_resource_desc *desc)
{
    return fg_describe(graph, fg_create_transient(graph, "described", desc));
}

TEST(zero_means_default_in_a_descriptor)
{
    begin_sized(640, 360);
    fg_resource_desc plain = described(DESC(FG_RGBA8_UNORM));
    assert_true(plain.width == 640 && plain.height == 360 && plain.type == FG_TEXTURE_2D);
    assert_true(plain.layers == 1 && plain.mips == 1 && plain.samples == 1);
    assert_int_equal(described(DESC(.size = 12)).type, FG_BUFFER);
    assert_int_equal(described(DESC(FG_R8_UNORM, .layers = 3)).type, FG_TEXTURE_ARRAY);
    assert_int_equal(described(DESC(FG_R8_UNORM, .depth = 3)).type, FG_TEXTURE_3D);
    assert_int_equal(described(DESC(FG_R8_UNORM, 8, 8, .type = FG_TEXTURE_CUBE)).layers, 6);
    assert_int_equal(described(DESC(FG_R8_UNORM, .mips = FG_ALL_MIPS)).mips, 10);
    assert_int_equal(described(DESC(FG_R8_UNORM, 2, 2, 16, .mips = FG_ALL_MIPS)).mips, 5);
    submit();
}

TEST(relative_sizes_round_down_but_never_to_zero)
{
    begin_sized(101, 51);
    fg_resource half = fg_create_transient(graph, "half", DESC(FG_R8_UNORM, .scale = 0.5F));
    assert_true(fg_describe(graph, half).width == 50 && fg_describe(graph, half).height == 25);
    fg_resource_desc thin =
        described(DESC(FG_R8_UNORM, .relative_to = half, .scale = 2, .scale_y = 0.001F));
    assert_true(thin.width == 100 && thin.height == 1);
    fg_begin(graph, NULL);
    assert_int_equal(described(DESC(FG_R8_UNORM)).width, 101);
}

TEST(lasting_sizes_follow_their_source)
{
    fg_resource half = fg_create_retained(graph, "half", DESC(FG_R8_UNORM, .scale = 0.5F));
    fg_resource quarter = fg_create_persistent(
        graph, "quarter", DESC(FG_R8_UNORM, .relative_to = half, .scale = 0.5F));
    begin_sized(400, 400);
    assert_int_equal(fg_describe(graph, quarter).width, 100);
    begin_sized(800, 400);
    assert_int_equal(fg_describe(graph, quarter).width, 200);
    fg_resize(graph, half, DESC(FG_R8_UNORM, 30, 30));
    assert_int_equal(fg_describe(graph, quarter).width, 15);
}

TEST(a_size_cannot_be_relative_to_itself)
{
    fg_resource one = fg_create_retained(graph, "ouroboros", DESC(FG_R8_UNORM, 4, 4));
    fg_resource two = fg_create_retained(graph, "tail", DESC(FG_R8_UNORM, .relative_to = one));
    begin();
    fg_resize(graph, one, DESC(FG_R8_UNORM, .relative_to = two));
    assert_fails(FG_ERROR_RESOURCE, "ouroboros");
}

TEST(the_null_device_sizes_resources_by_their_texels)
{
    const struct {
        fg_resource_desc desc;
        uint64_t bytes;
    } cases[] = {
        {{.size = 257}, 512},
        {{FG_RGBA16_FLOAT, 1920, 1080}, 16646144},
        {{FG_R32_FLOAT, 256, 256, .mips = FG_ALL_MIPS}, 393216},
        {{FG_R32_FLOAT, 128, 128, .type = FG_TEXTURE_CUBE}, 393216},
        {{FG_R8_UNORM, 64, 64, 64}, 262144},
        {{FG_R8_UNORM, 256, 256, .samples = 4}, 262144},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        fg_resource sized = fg_create_transient(graph, "sized", &cases[i].desc);
        fg_keep(cases[i].desc.size ? compute("make", NOTHING, sized)
                                   : draw("make", NOTHING, sized, FG_CLEAR));
        assert_int_equal(placed(sized)->size, cases[i].bytes);
    }
}

TEST(every_format_is_described_and_can_be_drawn_to)
{
    assert_null(fg_describe_format(FG_NO_FORMAT));
    assert_null(fg_describe_format(FG_FORMAT_COUNT));
    assert_string_equal(fg_describe_format(FG_RGBA8_SRGB)->name, "rgba8unorm-srgb");
    for (fg_format format = FG_R8_UNORM; format < FG_FORMAT_COUNT; format++) {
        const fg_format_info *info = fg_describe_format(format);
        assert_true(info && info->bytes && info->channels && info->aspects);
        begin();
        fg_resource target = fg_create_transient(graph, "target", DESC(format));
        fg_keep(draw("draw", NOTHING, target, FG_CLEAR));
        assert_int_equal(placed(target)->size, (uint64_t)info->bytes * SIDE * SIDE);
    }
}

typedef struct look_up {
    fg_use uses[2];
    fg_binding found[2];
} look_up;

static void look_up_both(fg_context *context, void *user)
{
    look_up *both = user;
    for (size_t i = 0; i < COUNT(both->uses); i++)
        assert_true(fg_look_up(context, &both->uses[i], &both->found[i]));
}

static fg_pass looking_pass(look_up *both)
{
    fg_pass pass = fg_execute(fg_add_pass(graph, "look", FG_COMPUTE), look_up_both, both);
    fg_reads_with(pass, &both->uses[0]);
    fg_writes_with(pass, &both->uses[1]);
    fg_keep(pass);
    return pass;
}

TEST(a_look_up_gives_each_use_its_own_view)
{
    begin();
    fg_resource array = fg_create_transient(graph, "array", DESC(FG_R32_FLOAT, .layers = 3));
    compute("fill", NOTHING, array);
    look_up both = {
        {{array, FG_SAMPLED, .layers = 2}, {array, FG_STORAGE, .layer = 2, .layers = 1}}};
    looking_pass(&both);
    submit();
    assert_int_equal(both.found[0].handle, both.found[1].handle);
    assert_int_not_equal(both.found[0].view, both.found[1].view);
    assert_int_equal(both.found[0].use->range.view, FG_TEXTURE_ARRAY);
    assert_int_equal(both.found[1].use->range.view, FG_TEXTURE_2D);
}

TEST(an_import_can_be_rebound_between_runs_and_its_view_is_used)
{
    begin();
    fg_resource imported = output("imported");
    look_up both = {{{imported, FG_SAMPLED}, {buffer("sums"), FG_STORAGE}}};
    looking_pass(&both);
    submit();
    fg_rebind(graph, imported, (fg_native){.handle = 7, .view = 8});
    submit();
    assert_true(both.found[0].handle == 7 && both.found[0].view == 8);
    assert_int_equal(fg_get_stats(graph).compiles, 1);
}

TEST(the_views_of_an_import_are_kept_only_if_it_is_retained)
{
    fg_import_desc desc = screen(SIDE, SIDE);
    desc.native.view = 0;
    desc.first = desc.last = FG_STATE_SAMPLED;
    fg_resource retained = fg_import_retained(graph, "retained", &desc);
    for (int frame = 0; frame < 3; frame++) {
        fg_begin(graph, NULL);
        compute("read", retained, NOTHING);
        submit();
    }
    assert_int_equal(seen.creations, 1);
    fg_destroy_resource(graph, retained);
    fg_begin(graph, NULL);
    compute("read", output("fleeting"), NOTHING);
    submit();
    fg_begin(graph, NULL);
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_int_equal(seen.live_views, 0);
}

TEST(a_retained_transient_takes_memory_only_in_frames_that_use_it)
{
    fg_resource retained = fg_create_retained(graph, "retained", DESC(FG_RGBA8_UNORM));
    begin();
    assert_int_equal(plan()->stats.transient_bytes, 0);
    begin();
    fg_keep(draw("draw", NOTHING, retained, FG_KEEP));
    assert_int_equal(plan()->stats.transient_bytes, TEXTURE_BYTES);
    submit();
    begin();
    present("tonemap", retained);
    assert_fails(FG_ERROR_NEVER_WRITTEN, "tonemap", "retained");
}

TEST(a_persistent_resource_starts_as_zeros_and_is_valid_once_used)
{
    fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = BUFFER_BYTES));
    for (int frame = 0; frame < 3; frame++) {
        if (frame == 2)
            fg_resize(graph, kept, DESC(.size = BUFFER_BYTES)); /* the same shape */
        begin();
        compute("read", kept, NOTHING);
        plan();
        assert_int_equal(fg_is_valid(graph, kept), frame > 0);
        submit();
        assert_recorded(frame ? "read" : "~ read");
    }
    fg_resize(graph, kept, DESC(.size = 4));
    assert_false(fg_is_valid(graph, kept));
}

static look_up blend_history(fg_resource history)
{
    look_up both = {{{fg_previous(graph, history), FG_SAMPLED}, {history, FG_STORAGE, FG_DISCARD}}};
    begin();
    looking_pass(&both);
    submit();
    return both;
}

TEST(a_history_swaps_after_each_frame_that_writes_it)
{
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA16_FLOAT));
    look_up first = blend_history(history);
    assert_int_not_equal(first.found[0].handle, first.found[1].handle);
    look_up second = blend_history(history);
    assert_int_equal(second.found[0].handle, first.found[1].handle);
    assert_int_equal(second.found[1].handle, first.found[0].handle);
    begin();
    present("only-reads", fg_previous(graph, history));
    submit();
    declare_small_frame(SIDE, SIDE);
    submit();
    assert_int_equal(blend_history(history).found[0].handle, second.found[1].handle);
}

TEST(a_history_swaps_between_runs_of_one_built_frame)
{
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA16_FLOAT));
    look_up both = {{{fg_previous(graph, history), FG_SAMPLED}, {history, FG_STORAGE}}};
    begin();
    looking_pass(&both);
    submit();
    uint64_t written = both.found[1].handle;
    submit();
    assert_int_equal(both.found[0].handle, written);
}

TEST(a_destroyed_resource_is_freed_once_the_frames_in_flight_are_done)
{
    use_device((fg_null_desc){.latency = 2});
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA8_UNORM));
    fg_resource previous = fg_previous(graph, history);
    blend_history(history);
    fg_destroy_resource(graph, history);
    assert_int_equal(fg_describe(graph, previous).width, 0);
    assert_int_equal(fg_poll(graph), FG_OK);
    assert_true(fg_get_stats(graph).device_bytes >= 2ULL * TEXTURE_BYTES);
    for (int frame = 0; frame < 4; frame++) {
        begin();
        submit();
    }
    assert_int_equal(seen.live_objects, 0);
    assert_int_equal(fg_get_stats(graph).device_bytes, 0);
}

TEST(each_call_takes_only_its_kinds_of_resource)
{
    begin();
    fg_previous(graph, texture("fleeting"));
    assert_fails(FG_ERROR_ARGUMENT, "fleeting", "fg_create_history");
    begin();
    fg_rebind(graph, texture("fleeting"), (fg_native){.handle = 2});
    assert_fails(FG_ERROR_ARGUMENT, "fleeting");
    begin();
    fg_resize(graph, texture("fleeting"), DESC(.size = 4));
    assert_fails(FG_ERROR_ARGUMENT, "fleeting");
    fg_destroy_resource(graph, begin());
    assert_fails(FG_ERROR_ARGUMENT, "back buffer");
}

TEST(a_history_is_valid_from_its_first_write_until_it_is_invalidated)
{
    fg_resource history = fg_create_history(graph, "history", DESC(FG_RGBA8_UNORM));
    begin();
    present("show", fg_previous(graph, history));
    submit();
    assert_false(fg_is_valid(graph, history));
    begin();
    compute("write", fg_previous(graph, history), history);
    submit();
    assert_true(fg_is_valid(graph, history) && fg_is_valid(graph, fg_previous(graph, history)));
    fg_invalidate(graph, history);
    assert_false(fg_is_valid(graph, history) || fg_is_valid(graph, fg_previous(graph, history)));
    take_events("");
    submit();
    assert_recorded("~ ~ write"); /* both halves are zeroed */
}

TEST(a_size_beside_a_scale_is_refused)
{
    begin();
    fg_create_transient(graph, "both", DESC(FG_RGBA8_UNORM, 64, 64, .scale = 0.5F));
    assert_fails(FG_ERROR_RESOURCE, "both", "one or the other");
}
