/* Stand-ins for what the random graphs leave out: every format, odd passes, and refusals. */
#include "graphs.h"

#include "support/gpu.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

#define OUT BUFFER("out", IMPORTED)
#define TO_OUT USE("out", "storage", DISCARD)

static int open_runner(void **state)
{
    *state = create_runner(gpu_device(), NULL);
    return *state ? 0 : -1;
}

static int close_runner(void **state)
{
    destroy_runner(*state);
    return gpu_take_messages() ? -1 : 0;
}

#define RUNNER_TEST(test) cmocka_unit_test_setup_teardown(test, open_runner, close_runner)

static void assert_agrees(runner *on, const char *resources, const char *passes)
{
    fg_error error;
    if (check_graph(on, resources, passes, &error))
        fail_msg("%s", error.message);
}

static void assert_refused(runner *on, const char *resources, const char *passes, const char *cause)
{
    fg_error error;
    assert_int_equal(check_graph(on, resources, passes, &error), FG_ERROR_UNSUPPORTED);
    if (!strstr(error.message, "\"odd\"") || !strstr(error.message, cause))
        fail_msg("%s", error.message);
}

/* One format for each way in which a shader names or makes its texels. */
static void each_kind_of_format_is_stored_drawn_and_sampled(void **state)
{
    static const char *const formats[] = {"r8unorm",      "rg16sint",    "rgba8uint",
                                          "rg32float",    "rgba16unorm", "rgb10a2unorm",
                                          "rg11b10ufloat"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        char resources[256];
        snprintf(resources, sizeof resources, OUT "," TEXTURE("x", "%s", IMPORTED), formats[i]);
        assert_agrees(*state, resources,
                      PASS("store", "compute", "", USE("x", "storage", "")) "," PASS(
                          "draw", "render", "",
                          USE("x", "color", "")) "," PASS("sample", "compute",
                                                          USE("x", "sampled", ""), TO_OUT));
    }
}

static void odd_passes_run(void **state)
{
    assert_agrees(
        *state, OUT "," TEXTURE("x", "rgba8unorm-srgb", "") "," BUFFER("y", ""),
        "{'name':'corner','type':'render','viewport':[-4,3,12,40],'writes':[" USE(
            "x", "color",
            ",'load':'clear-viewport'") "]},"
                                        "{'name':'late','type':'render','factory':true,'writes':"
                                        "[" USE(
                                            "x", "color",
                                            "") "]},"
                                                "{'name':'idle','type':'render','idle':true,'"
                                                "writes':[" USE("x", "color", "") "]}," PASS(
                                                    "vertices", "render",
                                                    USE("x", "sampled", ",'stages':['fragment']"),
                                                    USE("y", "storage",
                                                        ",'stages':['vertex']")) "," PASS("plain",
                                                                                          "plain",
                                                                                          USE("y",
                                                                                              "unif"
                                                                                              "orm",
                                                                                              ""),
                                                                                          TO_OUT));
}

static void frames_with_nothing_in_them_run(void **state)
{
    assert_agrees(*state, "", "");
    assert_agrees(*state, "", PASS("draw", "render", "", "") "," PASS("copy", "copy", "", ""));
    assert_agrees(*state, OUT, "");
}

static void what_no_stand_in_can_do_is_an_error(void **state)
{
    assert_refused(*state, OUT "," BUFFER("x", IMPORTED),
                   PASS("odd", "plain", USE("x", "copy", ""), TO_OUT), "split it");
    assert_refused(*state, OUT ",{'name':'x','type':'buffer','size':1048576,'imported':true}",
                   PASS("odd", "render", USE("x", "storage", ",'stages':['vertex']"), TO_OUT),
                   "--scale");
    assert_refused(*state, OUT "," TEXTURE("x", "r8unorm", ",'layers':40"),
                   "{'name':'odd','type':'render','factory':true,'writes':[" USE(
                       "x", "color", ",'layer':0") "," USE("x", "color", ",'layer':1") "]}",
                   "one target");
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUNNER_TEST(each_kind_of_format_is_stored_drawn_and_sampled),
                                       RUNNER_TEST(odd_passes_run),
                                       RUNNER_TEST(frames_with_nothing_in_them_run),
                                       RUNNER_TEST(what_no_stand_in_can_do_is_an_error)};
    return GPU_RUN_TESTS(tests);
}
