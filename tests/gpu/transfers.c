/* Uploads, copies, blits, clears and readbacks, in transfer passes and in hooks. */
#include "suite.h"

/* Every word differs from every other. */
static const uint32_t *pattern(void)
{
    static uint32_t values[4 * TEXELS];
    for (uint32_t i = 0; i < COUNT(values); i++)
        values[i] = i * 2654435761U;
    return values;
}

static void bytes_survive_a_trip_through_each_kind_of_texture(void **state)
{
    const fg_resource_desc kinds[] = {{FG_R8_UNORM, 5, 3, .layers = 4},
                                      {FG_RGBA16_UINT, 3, 3, .type = FG_TEXTURE_CUBE},
                                      {FG_RGBA8_UNORM, 7, 5, .depth = 3}};
    const size_t sizes[] = {60, 432, 420};
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(kinds); i++) {
        fg_begin(graph, NULL);
        fg_region first = {texture_like(graph, kinds[i])}, second = {texture_like(graph, kinds[i])};
        fg_region third = {texture_like(graph, kinds[i])};
        fg_region between = {fg_create_transient(graph, "bytes", &(fg_resource_desc){.size = 2048}),
                             .offset = 16};
        upload(graph, first, pattern(), sizes[i]);
        copy(graph, second, first);
        copy(graph, between, second);
        copy(graph, third, between);
        probe *seen = watch_region(graph, third);
        finish(graph);
        assert_int_equal(seen->readback.size, sizes[i]);
        assert_memory_equal(seen->words, pattern(), sizes[i]);
    }
}

static void parts_of_a_buffer_are_copied(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource source = words(graph), target = words(graph);
    upload(graph, (fg_region){source}, pattern(), words_desc.size);
    copy(graph, (fg_region){target, .offset = 3, .size = 21},
         (fg_region){source, .offset = 9, .size = 21});
    probe *seen = watch_region(graph, (fg_region){target, .offset = 3, .size = 21});
    finish(graph);
    assert_memory_equal(seen->words, (const char *)pattern() + 9, 21);
}

static void a_buffer_of_uneven_size_is_cleared_to_its_end(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource buffer = fg_create_transient(graph, "uneven", &(fg_resource_desc){.size = 7});
    fill(graph, buffer, (fg_clear_value){.uints = {0x04030201}});
    probe *seen = watch(graph, buffer);
    finish(graph);
    assert_memory_equal(seen->words, "\1\2\3\4\1\2\3", 7);
}

static void a_blit_filters_and_converts(void **state)
{
    static const uint32_t stripes[] = {0, 200, 0, 200};
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_region striped = {texture_like(graph, (fg_resource_desc){.width = 2, .height = 2})};
    fg_region one_texel = {texture_like(graph, (fg_resource_desc){FG_BGRA8_UNORM, 1, 1})};
    upload(graph, striped, stripes, sizeof stripes);
    blit(graph, one_texel, striped);
    probe *seen = watch_region(graph, one_texel);
    finish(graph);
    assert_all(seen, 100 << 16);
}

static void depth_and_stencil_are_copied_together(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource source = texture(graph, FG_DEPTH32_FLOAT_STENCIL8),
                target = texture(graph, FG_DEPTH32_FLOAT_STENCIL8);
    fill(graph, source, (fg_clear_value){.depth = {0.75F, 9}});
    copy(graph, (fg_region){target}, (fg_region){source});
    probe *depth = watch(graph, target);
    probe *stencil = watch_region(graph, (fg_region){target, .aspect = FG_STENCIL_ASPECT});
    finish(graph);
    assert_all(depth, float_bits(0.75F));
    assert_all(stencil, 0x09090909);
}

static void a_copy_of_one_aspect_spares_the_other(void **state)
{
    fg_graph *graph = *state;
    for (fg_aspect aspect = FG_DEPTH_ASPECT; aspect <= FG_STENCIL_ASPECT; aspect *= 2) {
        fg_begin(graph, NULL);
        fg_region source = {texture(graph, FG_DEPTH32_FLOAT_STENCIL8), .aspect = aspect};
        fg_region target = {texture(graph, FG_DEPTH32_FLOAT_STENCIL8), .aspect = aspect};
        fill(graph, source.resource, (fg_clear_value){.depth = {0.3F, 9}});
        fill(graph, target.resource, (fg_clear_value){.depth = {0.7F, 4}});
        copy(graph, target, source);
        probe *depth = watch(graph, target.resource);
        probe *stencil =
            watch_region(graph, (fg_region){target.resource, .aspect = FG_STENCIL_ASPECT});
        if (!finish_unless_refused(graph))
            continue;
        assert_all(depth, float_bits(aspect == FG_DEPTH_ASPECT ? 0.3F : 0.7F));
        assert_all(stencil, aspect == FG_STENCIL_ASPECT ? 0x09090909 : 0x04040404);
    }
}

static void clear_then_upload(fg_context *context, void *buffer)
{
    const uint32_t value = 30;
    fg_clear(context, &(fg_region){*(fg_resource *)buffer}, &(fg_clear_value){.uints = {10}});
    fg_upload(context, &(fg_region){*(fg_resource *)buffer, .offset = 4}, &value, sizeof value);
}

static void hooks_write_before_a_dispatch_and_read_after_it(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource source = words(graph), target = words(graph);
    fill(graph, source, (fg_clear_value){.uints = {99}});
    probe *seen = new_probe((fg_region){target});
    fg_pass pass = add(graph, target, source, 1);
    fg_on_before(pass, clear_then_upload, &source);
    fg_on_after(pass, read_probe, seen);
    finish(graph);
    assert_rect(seen, ((fg_rect){1, 0, 1, 1}), 31, 11);
}

static void a_hook_sees_a_target_between_two_draws(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource color = texture(graph, FG_RGBA8_UNORM);
    probe *between = new_probe((fg_region){color});
    fg_on_after(paint(graph, color, RED), read_probe, between);
    paint(graph, color, GREEN);
    probe *after = watch(graph, color);
    finish(graph);
    assert_all(between, RED);
    assert_all(after, GREEN);
    assert_int_equal(between->calls, 1);
}

static void the_transfers_of_one_pass_run_in_order(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource buffer = words(graph);
    fg_writes(fg_execute(fg_add_pass(graph, "both", FG_TRANSFER), clear_then_upload, &buffer),
              buffer, FG_COPY);
    probe *seen = watch(graph, buffer);
    finish(graph);
    assert_rect(seen, ((fg_rect){1, 0, 1, 1}), 30, 10);
}

int test_transfers(void)
{
    const struct CMUnitTest tests[] = {
        KIT_TEST(bytes_survive_a_trip_through_each_kind_of_texture),
        KIT_TEST(parts_of_a_buffer_are_copied),
        KIT_TEST(a_buffer_of_uneven_size_is_cleared_to_its_end),
        KIT_TEST(a_blit_filters_and_converts),
        KIT_TEST(depth_and_stencil_are_copied_together),
        KIT_TEST(a_copy_of_one_aspect_spares_the_other),
        KIT_TEST(hooks_write_before_a_dispatch_and_read_after_it),
        KIT_TEST(a_hook_sees_a_target_between_two_draws),
        KIT_TEST(the_transfers_of_one_pass_run_in_order),
    };
    return GPU_RUN_TESTS(tests);
}
