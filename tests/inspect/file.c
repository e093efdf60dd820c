/* Reading graph files: the rules of the format, and each way of being wrong. */
#include "fixture.h"

#define PASS(more) "{'name':'p','type':'render'" more "}"
#define WRITES(uses) PASS(",'writes':[" uses "]")
#define COLOR(more) "{'resource':'screen','as':'color'" more "}"

static void faults_name_the_file_the_place_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "test.json:1:0: "},
        {"{'version':1,\n'passes':[}", "test.json:2:11: "},
        {"\xff\xfe{", "saved as UTF-8"},
        {"[]", "it is a list, but must be an object"},
        {"{'version':2,'novelty':0}", "version must be the number 1"},
        {"{'version':1,'passes':[]}", "the key 'resources' is missing"},
        {"{'version':1,'resources':{},'passes':[]}", "resources is an object, but must be a list"},
        {FRAME("7", ""), "resource number 1: it is 7, but must be an object"},
        {FRAME("{'name':''}", ""), "resource number 1: the name is empty"},
        {FRAME("{'name':'a\\u0000'}", ""), "text cannot hold \\u0000"},
        {FRAME(SCREEN "," SCREEN, ""), "resource 'screen': an earlier resource has this name"},
        {FRAME(TEXTURE("t", ",'mip':2"), ""), "resource 't': unknown key 'mip'; the keys here are"},
        {FRAME(TEXTURE("t", ",'width':8"), ""), "resource 't': duplicate key 'width'"},
        {FRAME(TEXTURE("t", ",'mips':0"), ""),
         "mips is 0, but must be a whole number from 1 to 16"},
        {FRAME(TEXTURE("t", ",'layers':1.5"), ""), "resource 't': layers is 1.5"},
        {FRAME(TEXTURE("t", ",'layers':4294967298"), ""), "resource 't': layers is 4294967298"},
        {FRAME(TEXTURE("t", ",'samples':'4'"), ""), "resource 't': samples is '4'"},
        {FRAME(TEXTURE("t", ",'imported':1"), ""), "imported is 1, but must be true or false"},
        {FRAME(TEXTURE("t", ",'first':'color'"), ""), "only for an imported resource"},
        {FRAME(TEXTURE("t", ",'previous_of':'t'"), ""), "resource 't': a history is two resources"},
        {FRAME(TEXTURE("t", ",'memory':{'size':1,'alignment':3}"), ""), "a power of two"},
        {FRAME("{'name':'b','type':'buffer','size':-1}", ""), "resource 'b': size is -1"},
        {FRAME("{'name':'b','type':'buffer','size':99999999999999999999}", ""),
         "'b': size is 1e+20"},
        {FRAME("{'name':'b','type':'buffer','size':4,'width':4}", ""), "unknown key 'width'"},
        {FRAME("{'name':'t','type':'texture','format':'rgba8','width':1,'height':1}", ""),
         "format is 'rgba8', but must be one of r8unorm, "},
        {FRAME("", PASS("") "," PASS("")), "pass 'p': an earlier pass has this name"},
        {FRAME("", "{'name':'p'}"), "pass 'p': the key 'type' is missing"},
        {FRAME("", PASS(",'depends':[]")), "pass 'p': unknown key 'depends'"},
        {FRAME("", PASS(",'reads':[],'reads':[]")), "pass 'p': duplicate key 'reads'"},
        {FRAME("", PASS(",'depends_on':['q']")),
         "depends_on[0]: it is 'q', but must be the name of a pass"},
        {FRAME("", PASS(",'queue':'compute'")), "one of graphics, async"},
        {FRAME("", PASS(",'tag':'18446744073709551616'")), "digits of a 64-bit number"},
        {FRAME("", PASS(",'viewport':[0,0,8]")), "viewport must be [x, y, width, height]"},
        {FRAME("", WRITES(COLOR(""))), "pass 'p': writes[0]: resource is 'screen', but must be"},
        {FRAME(SCREEN, PASS(",'reads':[" COLOR(",'load':'clear'") "]")),
         "reads[0]: unknown key 'load'"},
        {FRAME(SCREEN, WRITES(COLOR(",'as':'depth'"))), "pass 'p': writes[0]: duplicate key 'as'"},
        {FRAME(SCREEN, WRITES(COLOR(",'mip':256"))), "writes[0]: mip is 256"},
        {FRAME(SCREEN, WRITES(COLOR(",'slot':1"))), "count up from 0 with no gap"},
        {FRAME(SCREEN, WRITES(COLOR(",'slot':0") "," COLOR(",'slot':0"))), "a slot that is taken"},
        {FRAME(SCREEN, WRITES("{'resource':'screen','as':'resolve'}")),
         "a slot that has no target"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        fg_error error;
        assert_null(parse(cases[i][0], NULL, &error));
        assert_int_equal(error.code, FG_ERROR_FILE);
        assert_memory_equal(error.message, "test.json:", strlen("test.json:"));
        assert_says(error.message, cases[i][1]);
    }
}

static void what_cannot_be_read_is_refused(void **state)
{
    (void)state;
    fg_error error;
    assert_null(fg_load_graph_file("absent.json", NULL, &error));
    assert_says(error.message, "absent.json: cannot read it: ");
    assert_null(fg_load_graph_file(".", NULL, &error));
    assert_says(error.message, ".: cannot read it: ");
    assert_null(fg_parse_graph_file("huge.json", "", (size_t)FG_MAX_FILE_BYTES + 1, NULL, &error));
    assert_int_equal(error.code, FG_ERROR_LIMIT);
    assert_says(error.message, "huge.json: a graph file may have at most 256 MiB");
}

static void files_as_people_save_them_read_like_clean_ones(void **state)
{
    (void)state;
    planned_file self = plan_file(parse_well(
        "\xef\xbb\xbf{'passes':[{'writes':[{'as':'color','resource':'\\u753b\\u9762'}],\r\n"
        "\t'type':'render','name':'رسم 🎨'}],\r\n'version':1.0,'resources':[\r\n"
        "{'name':'画面','type':'texture','format':'r8unorm','width':1.92e3,'height':1080.0,"
        "'layers':1,'imported':true}]}\r\n"));
    fg_shape shape =
        fg_get_declaration(self.graph).resources[resource_named(self.graph, "画面")].shape;
    assert_int_equal(shape.width, 1920);
    assert_int_equal(shape.type, FG_TEXTURE_2D);
    assert_int_equal(self.plan->passes[pass_named(self.graph, "رسم 🎨")].kept, FG_KEPT_FOR_OUTPUT);
    close_file(&self);
}

static void absent_keys_have_their_documented_meaning(void **state)
{
    (void)state;
    planned_file self = plan_file(parse_well(FRAME(
        TEXTURE("mipped", ",'mips':3,'layers':2,'imported':true"),
        "{'name':'draw','type':'render','writes':[{'resource':'mipped','as':'color','layer':1}]},"
        "{'name':'blind','type':'render','writes':[{'resource':'mipped','as':'storage','mip':2}]"
        "}")));
    fg_declaration frame = fg_get_declaration(self.graph);
    const fg_declared_resource *import = &frame.resources[resource_named(self.graph, "mipped")];
    assert_true(import->shared && import->first == FG_STATE_UNKNOWN &&
                import->last == FG_STATE_UNKNOWN);
    const fg_planned_use *target = &self.plan->uses[self.plan->passes[0].first_use];
    assert_true(target->range.mip == 0 && target->range.mips == 1 && target->load == FG_KEEP);
    assert_true(target->range.layer == 1 && target->range.layers == 1);
    const fg_planned_use *storage = &self.plan->uses[self.plan->passes[1].first_use];
    assert_true(storage->range.mip == 2 && storage->range.mips == 1 && storage->range.layers == 2);
    assert_int_equal(frame.passes[1].flags, FG_PASS_NO_TARGETS);
    assert_int_equal(self.plan->steps[self.plan->passes[1].step].attachment_count, 0);
    close_file(&self);
}

static const char linked[] = FRAME(
    SCREEN "," TEXTURE("samples", ",'samples':4"),
    "{'name':'late','type':'plain','depends_on':['draw']},"
    "{'name':'draw','type':'render','releases':['samples'],'writes':["
    "{'resource':'samples','as':'color','load':'clear'},{'resource':'screen','as':'resolve'}]}");

static void a_dependency_may_name_a_later_pass_and_a_target_may_resolve(void **state)
{
    (void)state;
    planned_file self = plan_file(parse_well(linked));
    assert_int_equal(self.plan->order[0], 1);
    assert_int_equal(self.plan->uses[self.plan->attachments[0].resolve].resource,
                     resource_named(self.graph, "screen"));
    close_file(&self);
}

typedef struct witness {
    const fg_file_frame *frame;
    uint64_t handle;
} witness;

static void look_up_screen(fg_context *context, void *user)
{
    witness *seen = user;
    fg_binding binding;
    fg_look_up(context, &(fg_use){.resource = fg_file_frame_resource(seen->frame, 0)}, &binding);
    seen->handle = binding.handle;
}

static void the_caller_supplies_imports_and_callbacks(void **state)
{
    (void)state;
    fg_graph_file *file = parse_well(linked);
    witness seen;
    file->resources[0].desc.native.handle = 77;
    file->passes[1].execute = look_up_screen;
    file->passes[1].user = &seen;
    planned_file self = plan_file(file);
    fg_file_frame *frames[] = {self.frame, fg_create_retained_file_frame(self.graph, file)};
    for (size_t i = 0; i < COUNT(frames); i++) {
        seen = (witness){frames[i], 0};
        fg_declare_file_frame(frames[i]);
        assert_int_equal(fg_submit(self.graph), FG_OK);
        assert_int_equal(seen.handle, 77);
    }
    fg_destroy_file_frame(frames[1]);
    close_file(&self);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fg_graph_file *file = NULL;
    for (long failing = 1; !file; failing++) {
        rationed memory = {failing, 0};
        fg_allocator allocator = ration(&memory);
        fg_error error;
        file = parse(linked, &allocator, &error);
        assert_true(file ? memory.countdown > 0 : error.code == FG_ERROR_HOST_MEMORY);
        fg_free_graph_file(file);
        assert_int_equal(memory.outstanding, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_name_the_file_the_place_and_the_cause),
        cmocka_unit_test(what_cannot_be_read_is_refused),
        cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
        cmocka_unit_test(absent_keys_have_their_documented_meaning),
        cmocka_unit_test(a_dependency_may_name_a_later_pass_and_a_target_may_resolve),
        cmocka_unit_test(the_caller_supplies_imports_and_callbacks),
        cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
