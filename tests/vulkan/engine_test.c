/* The back end inside an engine that has its own device, command buffers, objects and memory. */
#include "engine.h"

#include <framegraph/null.h>

#include <string.h>

#define ENGINE_TEST(test) cmocka_unit_test_setup_teardown(test, engine_setup, engine_teardown)

static void record_and_submit(engine *self)
{
    assert_ok(self->graph, fg_vk_record(self->graph, engine_begin(self)));
    engine_submit(self);
}

static void settle(engine *self)
{
    engine_wait(self);
    assert_ok(self->graph, fg_finish(self->graph));
}

static void submit_batches(engine *self)
{
    fg_vk_batches batches;
    assert_ok(self->graph, fg_vk_record_batches(self->graph, NULL, &batches));
    unsigned queues = 0;
    for (uint32_t i = 0; i < batches.count; i++) {
        queues |= 1U << batches.queues[i];
        assert_vk(vkQueueSubmit2(self->desc.queues[batches.queues[i]].queue, 1, &batches.submits[i],
                                 VK_NULL_HANDLE));
    }
    assert_int_equal(queues, 7);
}

static void let_the_library_submit(engine *self)
{
    submit(self->graph);
}

static void (*const ways[])(engine *) = {record_and_submit, submit_batches, let_the_library_submit};

static void frames_run_in_all_three_ways_in_any_mix(void **state)
{
    engine *self = *state;
    fg_graph *graph = engine_adopt(self);
    fg_resource kept = fg_create_persistent(graph, "kept", &color_desc);
    readings seen[24];
    spy.submits = 0;
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        seen[frame] = declare_busy_frame(graph, kept, frame);
        ways[frame < 18 ? frame / 6 : frame % 3](self);
    }
    assert_int_equal(spy.submits, 8); /* one call a frame, where all queues are one */
    settle(self);
    for (uint32_t frame = 0; frame < COUNT(seen); frame++)
        check_readings(seen[frame], frame);
}

static void a_steady_frame_creates_and_allocates_nothing(void **state)
{
    engine *self = *state;
    fg_graph *graph = engine_adopt(self);
    fg_resource kept = fg_create_persistent(graph, "kept", &color_desc);
    for (size_t way = 0; way < COUNT(ways); way++) {
        for (uint32_t frame = 0; frame < 48; frame++) {
            if (frame == 8)
                spy.creations = 0;
            declare_busy_frame(graph, kept, frame);
            ways[way](self);
            engine_wait(self);
        }
        assert_int_equal(spy.creations, 0);
    }
}

static void a_recorded_frame_is_over_only_when_it_has_run_and_others_follow(void **state)
{
    engine *self = *state;
    self->desc.settings.frames_in_flight = ENGINE_FRAMES;
    fg_graph *graph = engine_adopt(self);
    fg_resource kept = fg_create_persistent(graph, "kept", &color_desc);
    VkCommandBuffer commands = engine_begin(self);
    readings seen[6];
    for (uint32_t frame = 0; frame < COUNT(seen); frame++) {
        seen[frame] = declare_busy_frame(graph, kept, frame);
        assert_ok(graph, fg_vk_record(graph, commands));
    }
    assert_ok(graph, fg_poll(graph));
    assert_int_equal(seen[0].color->calls, 0);
    engine_submit(self);
    engine_wait(self);
    assert_ok(graph, fg_poll(graph));
    check_readings(seen[3], 3);
    assert_int_equal(seen[4].color->calls, 0);
    settle(self);
    check_readings(seen[5], 5);
}

static void a_frame_that_was_never_submitted_cancels_its_readbacks(void **state)
{
    engine *self = *state;
    fg_graph *graph = engine_adopt(self);
    fg_set_options(graph, &(fg_options){.timing = true});
    fg_resource kept = fg_create_persistent(graph, "kept", &color_desc);
    readings run = declare_busy_frame(graph, kept, 1);
    record_and_submit(self);
    readings dropped = declare_busy_frame(graph, kept, 2);
    assert_ok(graph, fg_vk_record(graph, engine_begin(self)));
    settle(self);
    check_readings(run, 1);
    assert_int_equal(dropped.color->calls, 1);
    assert_int_equal(dropped.color->readback.result, FG_ERROR_CANCELLED);
}

static void frames_that_never_run_are_refused_in_the_end(void **state)
{
    fg_graph *graph = engine_adopt(*state);
    VkCommandBuffer commands = engine_begin(*state);
    fg_begin(graph, NULL);
    for (int frame = 0; frame < FG_VK_MAX_UNFINISHED; frame++)
        assert_ok(graph, fg_vk_record(graph, commands));
    assert_int_equal(fg_vk_record(graph, commands), FG_ERROR_LIMIT);
    engine_submit(*state);
    settle(*state);
    record_and_submit(*state);
}

static void a_frame_waits_for_and_signals_the_users_semaphores(void **state)
{
    engine *self = *state;
    VkDevice device = self->desc.device;
    fg_graph *graph = engine_adopt(self);
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, .value = 1,
                                  .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    assert_vk(vkCreateSemaphore(
        device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type}, NULL,
        &wait.semaphore));
    VkSemaphoreSubmitInfo signal = wait;
    signal.value = 2;
    readings seen = declare_busy_frame(graph, fg_create_persistent(graph, "kept", &color_desc), 7);
    assert_vk(vkResetFences(device, 1, self->fences));
    assert_ok(graph, fg_vk_submit(graph, &(fg_vk_sync){&wait, &signal, 1, 1}, self->fences[0]));
    VkResult early = vkWaitForFences(device, 1, self->fences, VK_TRUE, 20000000);
    assert_vk(
        vkSignalSemaphore(device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                                           NULL, wait.semaphore, 1}));
    assert_int_equal(early, VK_TIMEOUT);
    assert_vk(vkWaitForFences(device, 1, self->fences, VK_TRUE, UINT64_MAX));
    VkSemaphoreWaitInfo signalled = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                     .pSemaphores = &signal.semaphore, .pValues = &signal.value};
    assert_vk(vkWaitSemaphores(device, &signalled, 20000000000));
    settle(self);
    check_readings(seen, 7);
    vkDestroySemaphore(device, wait.semaphore, NULL);
}

/* The layer checks that each frame finds the image in the layout that it says. */
static void an_imported_image_goes_from_state_to_state(void **state)
{
    const fg_state states[] = {FG_STATE_UNDEFINED,     FG_STATE_SAMPLED,     FG_STATE_COLOR,
                               FG_STATE_STORAGE_WRITE, FG_STATE_COPY_TARGET, FG_STATE_STORAGE_READ,
                               FG_STATE_COPY_SOURCE};
    engine *self = *state;
    fg_graph *graph = engine_adopt(self);
    VkImage image = engine_image(self);
    for (uint32_t i = 1; i < COUNT(states); i++) {
        fg_resource out =
            fg_begin(graph, &(fg_import_desc){color_desc, fg_vk_native_image(image, VK_NULL_HANDLE),
                                              states[i - 1], states[i]});
        only_clear(graph, (fg_render_desc){{{out, FG_CLEAR_VIEWPORT, rgba(i)}},
                                           .viewport = {(int32_t)i, 0, 1, 1}});
        record_and_submit(self);
    }
    uint32_t *texels;
    VkBuffer buffer = engine_buffer(self, TEXELS * sizeof *texels, (void **)&texels);
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {SIDE, SIDE, 1}};
    vkCmdCopyImageToBuffer(engine_begin(self), image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer,
                           1, &all);
    engine_submit(self);
    settle(self);
    for (uint32_t i = 0; i < TEXELS; i++)
        assert_int_equal(texels[i], i < COUNT(states) ? i : 0);
}

static void rotating_back_buffers_share_one_plan(void **state)
{
    engine *self = *state;
    fg_graph *graph = engine_adopt(self);
    VkImage images[] = {engine_image(self), engine_image(self)};
    for (uint32_t frame = 0; frame < 4; frame++) {
        fg_resource out =
            fg_begin(graph, &(fg_import_desc){color_desc,
                                              fg_vk_native_image(images[frame % 2], VK_NULL_HANDLE),
                                              FG_STATE_UNDEFINED, FG_STATE_SAMPLED});
        only_clear(graph, (fg_render_desc){{{out, FG_CLEAR, rgba(frame)}}});
        finish(graph);
    }
    assert_int_equal(fg_get_stats(graph).compiles, 1);
    for (uint32_t i = 0; i < 2; i++) {
        probe *seen = watch(
            graph, fg_begin(graph, &(fg_import_desc){color_desc,
                                                     fg_vk_native_image(images[i], VK_NULL_HANDLE),
                                                     FG_STATE_SAMPLED}));
        finish(graph);
        assert_all(seen, 2 + i);
    }
}

static void an_imported_buffer_is_cleared_to_its_last_byte_and_no_further(void **state)
{
    fg_graph *graph = engine_adopt(*state);
    char *bytes;
    VkBuffer buffer = engine_buffer(*state, 16, (void **)&bytes);
    memset(bytes, '-', 16);
    fg_begin(graph, NULL);
    fg_import_desc desc = {{.size = 10}, fg_vk_native_buffer(buffer), .last = FG_STATE_HOST_READ};
    fill(graph, fg_import(graph, "uneven", &desc), (fg_clear_value){.uints = {0x64636261}});
    finish(graph);
    assert_memory_equal(bytes, "abcdabcdab------", 16);
}

typedef struct hook {
    VkDevice device;
    int blocks, mapped;
} hook;

/* Gives the second half of a block, as a sub-allocator would. */
static VkResult allocate(const VkMemoryRequirements *needs, bool map, fg_vk_memory *memory,
                         void *user)
{
    hook *self = user;
    memory->offset = (needs->size + needs->alignment - 1) / needs->alignment * needs->alignment;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                 memory->offset + needs->size};
    while (needs->memoryTypeBits != 1U << info.memoryTypeIndex)
        info.memoryTypeIndex++;
    assert_vk(vkAllocateMemory(self->device, &info, NULL, &memory->memory));
    self->blocks++;
    self->mapped += map;
    return map ? vkMapMemory(self->device, memory->memory, memory->offset, needs->size, 0,
                             &memory->mapped)
               : VK_SUCCESS;
}

static void release(const fg_vk_memory *memory, void *user)
{
    hook *self = user;
    vkFreeMemory(self->device, memory->memory, NULL);
    self->blocks--;
}

static void memory_comes_from_the_hook_and_goes_back(void **state)
{
    engine *self = *state;
    static hook counts;
    counts = (hook){self->desc.device};
    self->desc.settings.memory = (fg_vk_memory_hook){allocate, release, &counts};
    fg_graph *graph = engine_adopt(self);
    readings seen = declare_busy_frame(graph, fg_create_persistent(graph, "kept", &color_desc), 5);
    finish(graph);
    check_readings(seen, 5);
    assert_int_equal(counts.mapped, 2);
    assert_true(counts.blocks >= 4);
    fg_destroy_graph(graph);
    self->graph = NULL;
    assert_int_equal(counts.blocks, 0);
}

static void lock(VkQueue queue, void *submits)
{
    (void)queue;
    *(unsigned *)submits -= spy.submits;
}

static void unlock(VkQueue queue, void *submits)
{
    (void)queue;
    *(unsigned *)submits += spy.submits;
}

static void the_users_lock_is_held_around_a_submission(void **state)
{
    engine *self = *state;
    static unsigned submits_under_lock;
    self->desc.settings.queue_lock = (fg_vk_queue_lock){lock, unlock, &submits_under_lock};
    fg_begin(engine_adopt(self), NULL);
    finish(self->graph);
    assert_int_equal(submits_under_lock, 1);
}

static void passes_and_resources_are_named_for_debuggers(void **state)
{
    engine *self = *state;
    self->desc.settings.debug_utils = true;
    fg_graph *graph = engine_adopt(self);
    spy.names[0] = '\0';
    fg_begin(graph, NULL);
    fg_resource color = fg_create_transient(graph, "albedo", &color_desc);
    fg_keep(only_clear(graph, (fg_render_desc){{{color, FG_CLEAR}}}));
    fg_pass merged = fg_execute(fg_add_pass(graph, "decals", FG_RENDER), do_nothing, NULL);
    fg_writes(merged, color, FG_COLOR);
    fg_keep(merged);
    finish(graph);
    assert_string_equal(spy.names, "image=albedo [clear ] [decals ] ");
}

typedef struct declared {
    fg_resource color, depth, buffer, other;
} declared;

static void look_up_all(fg_context *context, void *user)
{
    const declared *has = user;
    fg_use second = {has->color, FG_STORAGE, .mip = 1};
    assert_int_equal(fg_vk_layout(context, has->color), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    assert_int_equal(fg_vk_layout(context, has->depth),
                     VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL);
    assert_int_equal(fg_vk_layout_with(context, &second), VK_IMAGE_LAYOUT_GENERAL);
    assert_true(fg_vk_view(context, has->color) != fg_vk_view_with(context, &second));
    assert_true(fg_vk_image(context, has->color) != fg_vk_image(context, has->depth));
    vkCmdFillBuffer(fg_vk_cmd(context), fg_vk_buffer(context, has->buffer), 0, VK_WHOLE_SIZE, 42);
    if (has->other.id)
        assert_true(fg_vk_image(context, has->other) == VK_NULL_HANDLE);
}

static void look_ups_give_what_the_pass_declared_and_nothing_else(void **state)
{
    fg_graph *graph = engine_adopt(*state);
    fg_begin(graph, NULL);
    declared has = {texture_like(graph, (fg_resource_desc){.mips = 2}),
                    texture(graph, FG_DEPTH32_FLOAT), words(graph)};
    fg_resource undeclared = texture(graph, FG_RGBA8_UNORM);
    only_clear(graph, (fg_render_desc){{{has.color, FG_CLEAR}}, {has.depth, FG_CLEAR}});
    fg_pass pass = fg_execute(fg_add_pass(graph, "native", FG_PLAIN), look_up_all, &has);
    fg_reads_with(pass, &(fg_use){has.color, FG_SAMPLED, .mips = 1});
    fg_writes_with(pass, &(fg_use){has.color, FG_STORAGE, .mip = 1});
    fg_reads(pass, has.depth, FG_SAMPLED);
    fg_writes(pass, has.buffer, FG_COPY);
    probe *seen = watch(graph, has.buffer);
    finish(graph);
    assert_all(seen, 42);
    has.other = undeclared;
    assert_int_equal(fg_submit(graph), FG_ERROR_UNDECLARED);
    has.other = has.buffer;
    assert_int_equal(fg_submit(graph), FG_ERROR_USAGE);
}

static void formats_translate_both_ways(void **state)
{
    engine *self = *state;
    engine_adopt(self);
    for (fg_format format = FG_R8_UNORM; format < FG_FORMAT_COUNT; format++) {
        VkFormat native = fg_vk_format(self->device, format);
        assert_int_not_equal(native, VK_FORMAT_UNDEFINED);
        assert_int_equal(fg_vk_format(self->device, fg_vk_from_format(self->device, native)),
                         native);
    }
    assert_int_equal(fg_vk_from_format(self->device, VK_FORMAT_BC7_SRGB_BLOCK), FG_NO_FORMAT);
    VkFormat colors[FG_MAX_COLORS];
    fg_target_formats targets = {{FG_RG16_FLOAT}, FG_DEPTH32_FLOAT_STENCIL8, 1, 1};
    VkPipelineRenderingCreateInfo info = fg_vk_pipeline_formats(self->device, &targets, colors);
    assert_int_equal(info.pColorAttachmentFormats[0], VK_FORMAT_R16G16_SFLOAT);
    assert_int_equal(info.depthAttachmentFormat, VK_FORMAT_D32_SFLOAT_S8_UINT);
    assert_int_equal(info.stencilAttachmentFormat, VK_FORMAT_D32_SFLOAT_S8_UINT);
}

static void what_is_missing_is_named(void **state)
{
    engine *self = *state;
    fg_vk_desc wrong[] = {self->desc, self->desc, self->desc};
    const char *const causes[] = {"physical_device", "family 99", "unlock"};
    wrong[0].physical_device = NULL;
    wrong[1].queues[FG_COMPUTE_QUEUE].family = 99;
    wrong[2].settings.queue_lock.lock = lock;
    for (size_t i = 0; i < COUNT(wrong); i++) {
        fg_error error;
        assert_null(fg_vk_adopt(&wrong[i], &error));
        assert_non_null(strstr(error.message, causes[i]));
    }
    self->desc.queues[FG_GRAPHICS_QUEUE].queue = NULL;
    fg_begin(engine_adopt(self), NULL);
    assert_int_equal(fg_submit(self->graph), FG_ERROR_ARGUMENT);
    assert_int_equal(fg_vk_record(self->graph, NULL), FG_ERROR_ARGUMENT);
    assert_ok(self->graph, fg_vk_record(self->graph, engine_begin(self)));
}

static void an_import_without_its_object_is_refused(void **state)
{
    fg_graph *graph = engine_adopt(*state);
    fg_import_desc screen = {{FG_RGBA8_UNORM, 8, 8}, .first = FG_STATE_UNDEFINED};
    fg_begin(graph, &screen);
    assert_ok(graph, fg_submit(graph)); /* it only gives the frame a size */
    fg_begin(graph, &screen);
    fg_execute(fg_add_pass(graph, "draw", FG_RENDER), do_nothing, NULL);
    assert_int_equal(fg_submit(graph), FG_ERROR_RESOURCE);
    assert_non_null(strstr(fg_last_error(graph)->message, "native"));
    screen.last = FG_STATE_SAMPLED;
    fg_begin(graph, &screen);
    assert_int_equal(fg_submit(graph), FG_ERROR_RESOURCE);
}

static void ask_for_commands(fg_context *context, void *user)
{
    (void)user;
    assert_null(fg_vk_cmd(context));
}

static void another_back_end_is_told_apart(void **state)
{
    fg_device *device = fg_create_null_device(NULL);
    fg_graph *graph = fg_create_graph(device, NULL);
    assert_null(fg_vk_describe(device));
    fg_begin(graph, NULL);
    fg_execute(fg_add_pass(graph, "native", FG_PLAIN), ask_for_commands, NULL);
    assert_int_equal(fg_vk_record(graph, engine_begin(*state)), FG_ERROR_ARGUMENT);
    assert_int_equal(fg_submit(graph), FG_ERROR_ARGUMENT);
    fg_destroy_graph(graph);
    fg_destroy_device(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(frames_run_in_all_three_ways_in_any_mix),
        ENGINE_TEST(a_steady_frame_creates_and_allocates_nothing),
        ENGINE_TEST(a_recorded_frame_is_over_only_when_it_has_run_and_others_follow),
        ENGINE_TEST(a_frame_that_was_never_submitted_cancels_its_readbacks),
        ENGINE_TEST(frames_that_never_run_are_refused_in_the_end),
        ENGINE_TEST(a_frame_waits_for_and_signals_the_users_semaphores),
        ENGINE_TEST(an_imported_image_goes_from_state_to_state),
        ENGINE_TEST(rotating_back_buffers_share_one_plan),
        ENGINE_TEST(an_imported_buffer_is_cleared_to_its_last_byte_and_no_further),
        ENGINE_TEST(memory_comes_from_the_hook_and_goes_back),
        ENGINE_TEST(the_users_lock_is_held_around_a_submission),
        ENGINE_TEST(passes_and_resources_are_named_for_debuggers),
        ENGINE_TEST(look_ups_give_what_the_pass_declared_and_nothing_else),
        ENGINE_TEST(formats_translate_both_ways),
        ENGINE_TEST(what_is_missing_is_named),
        ENGINE_TEST(an_import_without_its_object_is_refused),
        ENGINE_TEST(another_back_end_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
