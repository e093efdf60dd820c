/* Capturing live frames, on a null device whose frames finish late. */
#define _POSIX_C_SOURCE 200809L

#include "fixture.h"

typedef struct program {
    fg_device *device;
    fg_graph *graph;
    fg_inspector *inspector;
    fg_error error;
    int executes, hooks, culled_executes;
} program;

static bool start(program *self, fg_allocator allocator)
{
    *self = (program){fg_create_null_device(&(fg_null_desc){.latency = 2, .allocator = allocator})};
    self->graph = self->device ? fg_create_graph(self->device, NULL) : NULL;
    self->inspector = self->graph ? fg_attach_inspector(self->graph, NULL, &self->error) : NULL;
    return self->inspector != NULL;
}

static program started(void)
{
    program self;
    assert_true(start(&self, (fg_allocator){0}));
    return self;
}

static void stop(program *self)
{
    fg_destroy_graph(self->graph);
    fg_destroy_device(self->device);
}

static fg_pass add_draw(program *self, const char *name, fg_resource target, int *counter)
{
    fg_pass pass = fg_execute(fg_add_pass(self->graph, name, FG_RENDER), count_call, counter);
    if (target.id)
        fg_renders(pass, &(fg_render_desc){.colors = {{target, FG_CLEAR}}, .tag = UINT64_MAX});
    return pass;
}

/* Two passes share a name, one is culled, one has a hook, and the last names no target. */
static void declare(program *self, uint32_t width)
{
    fg_resource_desc desc = {.format = FG_RGBA8_UNORM};
    fg_begin(self->graph, &(fg_import_desc){{FG_RGBA8_UNORM, width, 8}, .first = FG_STATE_COLOR});
    fg_resource scene = fg_create_transient(self->graph, "scene", &desc);
    fg_resource unseen = fg_create_transient(self->graph, "caf\xe9", &desc);
    fg_on_after(add_draw(self, "draw", scene, &self->executes), count_call, &self->hooks);
    add_draw(self, "debug", unseen, &self->culled_executes);
    fg_reads(add_draw(self, "draw", (fg_resource){0}, &self->executes), scene, FG_SAMPLED);
}

static fg_result run_frame(program *self, uint32_t width)
{
    declare(self, width);
    return fg_submit(self->graph);
}

static void assert_file_says(const char *path, const char *part)
{
    char *text = read_file(path, NULL);
    assert_says(text, part);
    free(text);
}

static void a_capture_holds_the_frame_as_declared(void **state)
{
    (void)state;
    program self = started();
    fg_capture_desc desc = {"frame.json", "frame.html", "Title", .timings = true,
                            .thumbnails = true};
    assert_int_equal(fg_capture(self.inspector, &desc, NULL), FG_OK);
    assert_int_equal(fg_capture(self.inspector, &desc, NULL), FG_ERROR_CALL_ORDER);
    assert_int_equal(run_frame(&self, 16), FG_OK);
    assert_int_equal(fg_submit(self.graph), FG_OK);
    assert_int_equal(fg_finish_capture(self.inspector, NULL), FG_OK);
    assert_int_equal(fg_submit(self.graph), FG_OK); /* still with the capture's hooks */
    assert_true(self.executes == 6 && self.hooks == 3 && self.culled_executes == 0);
    assert_false(fg_get_options(self.graph).timing);
    stop(&self);

    planned_file saved = plan_file(load_well("frame.json"));
    assert_string_equal(saved.file->name, "Title");
    assert_string_equal(saved.file->passes[2].name, "draw#2");
    assert_int_equal(saved.file->passes[0].tag, UINT64_MAX);
    assert_int_equal(saved.file->passes[0].flags, FG_PASS_ON_AFTER);
    assert_int_equal(saved.plan->passes[1].step, FG_NONE);
    assert_int_equal(saved.plan->passes[2].kept, FG_KEPT_FOR_OUTPUT);
    assert_string_equal(saved.file->resources[2].name, "caf\\xe9");
    assert_int_equal(saved.file->timing_count, 2);
    assert_int_equal(saved.file->picture_count, 1);
    assert_string_equal(saved.file->resources[saved.file->pictures[0].resource].name, "scene");
    assert_file_says("frame.html", saved.file->pictures[0].thumbnail);
    close_file(&saved);
}

static void the_environment_captures_one_frame_and_no_call_is_needed(void **state)
{
    (void)state;
    setenv("FRAMEGRAPH_CAPTURE", "env.json,frame=3,timings,report=env.dot,save=scene,after=draw#2",
           1);
    program self = started();
    unsetenv("FRAMEGRAPH_CAPTURE");
    for (uint32_t frame = 1; frame <= 8; frame++)
        assert_int_equal(run_frame(&self, 10 * frame), FG_OK);
    assert_file_says("env.json", "'width': 30");
    assert_file_says("env.json", "'cpu_ms'");
    assert_file_says("env.dot", "30x8 rgba8unorm");
    size_t size = 0;
    free(read_file("env.json.1.bin", &size));
    assert_int_equal(size, 30 * 8 * 4);
    stop(&self);
}

static void a_capture_outlives_its_observer_and_ends_with_the_graph(void **state)
{
    (void)state;
    program self = started();
    fg_capture(self.inspector, &(fg_capture_desc){.report = "last.html", .thumbnails = true}, NULL);
    assert_int_equal(run_frame(&self, 16), FG_OK);
    fg_set_observer(self.graph, NULL);
    assert_int_equal(fg_submit(self.graph), FG_OK);
    stop(&self);
    assert_file_says("last.html", "'png':'iVBOR");
}

static void frame_passes_keep_their_groups_and_lose_the_hooks_afterwards(void **state)
{
    (void)state;
    planned_file self = plan_file(load_well(WORKLOADS "forward-1080p.json"));
    fg_file_frame *tree = fg_create_retained_file_frame(self.graph, self.file);
    fg_inspector *inspector = fg_attach_inspector(self.graph, NULL, NULL);
    fg_snapshot smallest = {.resource = "bloom.down4.out"};
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 2)
            fg_capture(inspector,
                       &(fg_capture_desc){
                           .report = "tree.html", .snapshots = &smallest, .snapshot_count = 1},
                       NULL);
        fg_declare_file_frame(tree);
        assert_int_equal(fg_submit(self.graph), FG_OK);
        fg_declaration declared = fg_get_declaration(self.graph);
        int hooked = 0;
        for (uint32_t i = 0; i < declared.pass_count; i++)
            hooked += (declared.passes[i].flags & FG_PASS_ON_AFTER) != 0;
        assert_int_equal(hooked, frame == 2);
    }
    assert_file_says("tree.html", "'group':'frame'");
    fg_destroy_file_frame(tree);
    close_file(&self);
}

static void mistakes_in_the_environment_are_heard(void **state)
{
    (void)state;
    program self;
    setenv("FRAMEGRAPH_CAPTURE", "env.json,frames=3", 1);
    assert_false(start(&self, (fg_allocator){0}));
    assert_says(self.error.message, "FRAMEGRAPH_CAPTURE has 'frames=3'");
    stop(&self);
    setenv("FRAMEGRAPH_CAPTURE", "absent/env.json", 1);
    self = started();
    unsetenv("FRAMEGRAPH_CAPTURE");
    assert_int_equal(run_frame(&self, 16), FG_ERROR_FILE);
    assert_says(fg_last_error(self.graph)->message, "absent/env.json: cannot write it");
    assert_int_equal(run_frame(&self, 16), FG_OK);
    stop(&self);
}

static void a_snapshot_that_cannot_be_taken_fails_the_capture_and_not_the_frame(void **state)
{
    (void)state;
    static const struct {
        fg_snapshot snapshot;
        const char *cause;
    } cases[] = {{{.resource = "sceen"}, "no resource of that name"},
                 {{"scene", .after = "paint"}, "no pass of that name"},
                 {{"scene", .after = "debug"}, "that pass is culled"},
                 {{"scene", .mip = 1}, "no such mip, layer or aspect"},
                 {{"scene", .aspect = FG_STENCIL_ASPECT}, "no such mip, layer or aspect"},
                 {{.resource = "caf\\xe9"}, "no pass that runs has written it"}};
    program self = started();
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_capture_desc desc = {"bad.json", .snapshots = &cases[i].snapshot, .snapshot_count = 1};
        assert_int_equal(fg_capture(self.inspector, &desc, NULL), FG_OK);
        assert_int_equal(run_frame(&self, 16), FG_OK);
        assert_int_equal(fg_finish_capture(self.inspector, &self.error), FG_ERROR_ARGUMENT);
        assert_says(self.error.message, cases[i].cause);
    }
    stop(&self);
}

static void a_frame_that_does_not_build_is_captured_with_its_fault(void **state)
{
    (void)state;
    program self = started();
    fg_capture(self.inspector, &(fg_capture_desc){.path = "cycle.json"}, NULL);
    declare(&self, 16);
    fg_depends_on(fg_pass_at(self.graph, 0).handle, fg_pass_at(self.graph, 1).handle);
    fg_depends_on(fg_pass_at(self.graph, 1).handle, fg_pass_at(self.graph, 0).handle);
    assert_int_equal(fg_build(self.graph), FG_ERROR_CYCLE);
    fg_graph_file *file = load_well("cycle.json");
    fg_file_frame *frame = fg_create_file_frame(self.graph, file);
    fg_declare_file_frame(frame);
    assert_int_equal(fg_build(self.graph), FG_ERROR_CYCLE);
    fg_destroy_file_frame(frame);
    fg_free_graph_file(file);
    stop(&self);
}

/* A device that asks for more each time leaves the plan's sizes too small. */
static void ask_for_more(const fg_object_desc *desc, fg_memory_needs *needs, void *calls)
{
    (void)desc;
    needs->size *= (uint64_t)++ * (int *)calls;
}

static void the_checker_runs_when_the_program_or_the_environment_asks(void **state)
{
    (void)state;
    for (int asker = 0; asker < 3; asker++) {
        int calls = 0;
        program self = {.device = fg_create_null_device(
                            &(fg_null_desc){.measure = ask_for_more, .user = &calls})};
        self.graph = fg_create_graph(self.device, NULL);
        setenv("FRAMEGRAPH_CHECK", asker == 1 ? "1" : "0", 1);
        fg_attach_inspector(self.graph, &(fg_inspector_desc){.check = asker == 2}, NULL);
        unsetenv("FRAMEGRAPH_CHECK");
        declare(&self, 16);
        assert_int_equal(fg_build(self.graph), asker ? FG_ERROR_CHECK : FG_OK);
        stop(&self);
    }
}

/* Whatever fails, a file is either the one before or a whole new one. */
static void each_allocation_may_fail(void **state)
{
    (void)state;
    fg_capture_desc desc = {"oom.json", "oom.html", .timings = true, .thumbnails = true};
    for (long failing = 1, left = 0; left <= 0; failing++) {
        rationed memory = {failing, 0};
        program self;
        bool done = start(&self, ration(&memory)) && !fg_capture(self.inspector, &desc, NULL) &&
                    !run_frame(&self, 16) && !fg_finish_capture(self.inspector, NULL);
        stop(&self);
        left = memory.countdown;
        assert_int_equal(memory.outstanding, 0);
        assert_true(done || left <= 0);
        if (done)
            assert_file_says("oom.html", "'png':'iVBOR");
        char *page = read_file("oom.html", NULL);
        if (page)
            assert_says(page, "</html>");
        free(page);
        assert_null(read_file("oom.html.part0", NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_holds_the_frame_as_declared),
        cmocka_unit_test(the_environment_captures_one_frame_and_no_call_is_needed),
        cmocka_unit_test(a_capture_outlives_its_observer_and_ends_with_the_graph),
        cmocka_unit_test(frame_passes_keep_their_groups_and_lose_the_hooks_afterwards),
        cmocka_unit_test(mistakes_in_the_environment_are_heard),
        cmocka_unit_test(a_snapshot_that_cannot_be_taken_fails_the_capture_and_not_the_frame),
        cmocka_unit_test(a_frame_that_does_not_build_is_captured_with_its_fault),
        cmocka_unit_test(the_checker_runs_when_the_program_or_the_environment_asks),
        cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
