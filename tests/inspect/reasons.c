/* Each reason names the true cause. */
#include "fixture.h"

#define USE(resource, as, more) "{'resource':'" resource "','as':'" as "'" more "}"
#define CLEARS(resource) USE(resource, "color", ",'load':'clear'")
#define KEEPS(resource) USE(resource, "color", "")
#define SAMPLES(resource) USE(resource, "sampled", "")
#define PASS(name, type, reads, writes, more)                                                      \
    "{'name':'" name "','type':'" type "','reads':[" reads "],'writes':[" writes "]" more "}"
#define DRAW(name, reads, writes) PASS(name, "render", reads, writes, "")
#define WITH_TEXTURES(passes)                                                                      \
    FRAME(SCREEN "," TEXTURE("t", "") "," TEXTURE("u", "") "," TEXTURE("v", "") "," TEXTURE(       \
              "own", ",'imported':true,'shared':false"),                                           \
          passes)

static planned_file frame;
static fg_explainer *explainer;

static int forget(void **state)
{
    (void)state;
    fg_destroy_explainer(explainer);
    close_file(&frame);
    explainer = NULL;
    frame = (planned_file){0};
    return 0;
}

static void given_file(fg_graph_file *file)
{
    forget(NULL);
    frame = plan_file(file);
    explainer = fg_create_explainer(frame.graph, NULL);
}

static void given(const char *json)
{
    given_file(parse_well(json));
}

static void assert_pass(const char *pass, fg_question question, const char *part)
{
    assert_says(fg_explain(explainer, question, pass_named(frame.graph, pass)), part);
}

static void assert_pair(const char *a, const char *b, const char *part)
{
    assert_says(fg_explain_merge(explainer, pass_named(frame.graph, a), pass_named(frame.graph, b)),
                part);
}

static void assert_target(const char *pass, fg_question question, const char *part)
{
    const fg_step *step =
        &frame.plan->steps[frame.plan->passes[pass_named(frame.graph, pass)].step];
    assert_says(fg_explain(explainer, question, step->first_attachment), part);
}

static void assert_barrier(const char *before, const char *resource, const char *part)
{
    uint32_t wanted = resource ? resource_named(frame.graph, resource) : FG_NONE;
    for (uint32_t i = 0; i < frame.plan->barrier_count; i++) {
        const fg_barrier *barrier = &frame.plan->barriers[i];
        if (barrier->resource == wanted && barrier->before == pass_named(frame.graph, before)) {
            assert_says(fg_explain(explainer, FG_WHY_BARRIER, i), part);
            return;
        }
    }
    fail_msg("%s has no such barrier", before);
}

static void culling(void **state)
{
    (void)state;
    given(
        WITH_TEXTURES(DRAW("a", "", CLEARS("t")) "," DRAW("b", SAMPLES("t"), CLEARS("u")) "," DRAW(
            "wasted", "", CLEARS("v")) "," DRAW("c", "", CLEARS("v")) "," DRAW("show", SAMPLES("v"),
                                                                               KEEPS("screen"))));
    assert_pass("a", FG_WHY_KEPT, "'b' uses 't', but is culled too");
    assert_pass("b", FG_WHY_KEPT, "Nothing reads what it leaves in 'u'. To keep it, ");
    assert_pass("wasted", FG_WHY_KEPT, "'c' replaces 'v' before anything reads it");
    assert_pass("c", FG_WHY_KEPT, "because 'show' reads what it writes to 'v'");
    assert_pass("show", FG_WHY_KEPT, "it writes 'screen', which is imported");
    assert_pair("a", "show", "'a' is culled");
    assert_string_equal(fg_explain(explainer, FG_WHY_PLACED, 0), "");
}

static void keeping_and_depending(void **state)
{
    (void)state;
    given(WITH_TEXTURES(PASS("last", "plain", "", "", ",'depends_on':['needed']") "," DRAW(
        "needed", "", CLEARS("t")) "," PASS("kept", "render", "", CLEARS("u"),
                                            ",'keep':true") "," PASS("hooked", "render", "",
                                                                     CLEARS("v"),
                                                                     ",'on_after':true")));
    assert_pass("last", FG_WHY_KEPT, "it declares no write");
    assert_pass("needed", FG_WHY_KEPT, "'last' depends on it");
    assert_pass("kept", FG_WHY_KEPT, "fg_keep");
    assert_pass("hooked", FG_WHY_KEPT, "it has a hook");
    assert_pass("last", FG_WHY_PLACED, "It must follow 'needed' in step 0, on which it depends");
    assert_barrier("last", NULL, "'last' depends on 'needed'");
}

static void a_pass_held_back_for_memory_says_so(void **state)
{
    (void)state;
    given_file(load_well(WORKLOADS "splitscreen.json"));
    uint32_t held = 0;
    for (uint32_t i = 0; i < frame.file->pass_count; i++) {
        bool says = strstr(fg_explain(explainer, FG_WHY_PLACED, i), "limit on memory") != NULL;
        assert_int_equal(says, frame.plan->passes[i].placed == FG_PLACED_BY_MEMORY);
        held += says;
    }
    assert_true(held > 0);
}

static void merging(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
#define AFTER_A(passes) WITH_TEXTURES(DRAW("a", "", KEEPS("screen")) "," passes)
        {AFTER_A(DRAW("b", "", KEEPS("screen"))), "'a' and 'b' share a physical pass"},
        {AFTER_A(DRAW("b", "", KEEPS("own"))),
         "In colour slot 0, 'a' has 'screen' and 'b' has 'own'"},
        {AFTER_A(DRAW("b", "", CLEARS("screen"))), "'b' clears 'screen'"},
        {AFTER_A(PASS("b", "compute", "", "", "")),
         "one is a render pass, and the other a compute"},
        {AFTER_A(PASS("b", "render", "", KEEPS("screen"), ",'on_before':true")), "a hook of 'b'"},
        {AFTER_A(PASS("b", "render", "", KEEPS("screen"), ",'factory':true")), "at execute time"},
        {AFTER_A(DRAW("grab", SAMPLES("screen"), CLEARS("t")) "," DRAW("b", SAMPLES("t"),
                                                                       KEEPS("screen"))),
         "'b' must follow 'grab' in step 1, "},
        {WITH_TEXTURES(
             DRAW("a", "", KEEPS("screen") "," USE("t", "storage", ",'load':'discard'")) "," DRAW(
                 "b", SAMPLES("t"), KEEPS("screen"))),
         "which writes 't' before this pass reads it, and that takes a barrier"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        given(cases[i][0]);
        assert_pair("b", "a", cases[i][1]);
    }
    fg_graph_file *file = parse_well(cases[0][0]);
    file->options.switches = FG_NO_MERGING;
    given_file(file);
    assert_pass("b", FG_WHY_MERGED, "'a' and 'b' share no physical pass: merging is switched off");
}

static void barriers_loads_stores_and_memory(void **state)
{
    (void)state;
    given(WITH_TEXTURES(DRAW("a", "", KEEPS("t")) "," DRAW("b", SAMPLES("t"), CLEARS("u")) "," DRAW(
        "c", SAMPLES("u"), KEEPS("t")) "," DRAW("d", SAMPLES("t"),
                                                CLEARS("v")) "," DRAW("e", SAMPLES("v"),
                                                                      KEEPS("screen"))));
    assert_barrier(
        "b", "t",
        "Read after write: 'b' reads 't', which 'a' wrote. Layout: attachment to read-only");
    assert_barrier("c", "t", "Write after read: 'c' writes 't', which 'b' read");
    assert_barrier("d", "v", "whose memory held another transient until 'c'");
    assert_barrier("e", "screen", "imported in the state `unknown`");
    assert_target("a", FG_WHY_LOAD, "'t' is cleared to zeros");
    assert_target("b", FG_WHY_LOAD, "'u' is cleared, as 'b' asks");
    assert_target("c", FG_WHY_LOAD, "'t' is loaded, as 'c' keeps what 'a' wrote");
    assert_target("c", FG_WHY_STORE, "'t' is stored, as 'd' reads it");
    assert_target("e", FG_WHY_STORE, "it is imported");
    assert_says(fg_explain(explainer, FG_WHY_MEMORY, resource_named(frame.graph, "v")),
                "It shares memory with 'u' (steps 1 to 2).");
    assert_says(fg_explain(explainer, FG_WHY_MEMORY, resource_named(frame.graph, "t")),
                "Nothing shares");

    given(WITH_TEXTURES(PASS("sum", "compute", "", USE("t", "storage", ""), "") "," PASS(
        "end", "render", SAMPLES("t"), CLEARS("u"), ",'keep':true")));
    assert_says(fg_explain(explainer, FG_WHY_FILL, 0), "'t' is filled with zeros, as 'sum'");
    assert_target("end", FG_WHY_STORE, "'u' is not stored, as nothing reads it");
}

static void queues(void **state)
{
    (void)state;
#define ASYNC(name, resource)                                                                      \
    PASS(name, "compute", "", USE(resource, "storage", ""), ",'queue':'async'")
    static const char json[] = WITH_TEXTURES(ASYNC("free", "screen") "," ASYNC("tied", "own"));
    given(json);
    assert_pass("free", FG_WHY_QUEUE, "the device has no compute queue");
    fg_graph_file *file = parse_well(json);
    file->caps.compute_queue = true;
    given_file(file);
    assert_pass("free", FG_WHY_QUEUE, "It runs on the compute queue");
    assert_pass("tied", FG_WHY_QUEUE, "'own', an import that is not marked `shared`");
}

static void names_stay_text_and_misuse_is_harmless(void **state)
{
    (void)state;
    given(FRAME(TEXTURE("{p99} %s%n", ""), DRAW("p", "", CLEARS("{p99} %s%n"))));
    assert_pass("p", FG_WHY_KEPT, "what it leaves in '{p99} %s%n'.");
    assert_string_equal(fg_explain(explainer, FG_WHY_KEPT, 1), "");
    assert_string_equal(fg_explain(explainer, FG_QUESTION_COUNT, 0), "");
    fg_begin(frame.graph, NULL);
    assert_string_equal(fg_explain(explainer, FG_WHY_KEPT, 0), "");
    fg_error error;
    assert_null(fg_create_explainer(frame.graph, &error));
    assert_int_equal(error.code, FG_ERROR_CALL_ORDER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(culling),
                                       cmocka_unit_test(keeping_and_depending),
                                       cmocka_unit_test(a_pass_held_back_for_memory_says_so),
                                       cmocka_unit_test(merging),
                                       cmocka_unit_test(barriers_loads_stores_and_memory),
                                       cmocka_unit_test(queues),
                                       cmocka_unit_test(names_stay_text_and_misuse_is_harmless)};
    return cmocka_run_group_tests(tests, NULL, forget);
}
