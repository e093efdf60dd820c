/* Frames declared from C++, through each convenience of framegraph.hpp. */
#include <framegraph/framegraph.hpp>
#include <framegraph/null.h>

#include <functional>
#include <string>

extern "C" {
#include "support/test.h"
}

namespace
{

const fg_import_desc screen = {{FG_RGBA8_UNORM, 64, 32}, {1}, FG_STATE_COLOR};

struct null_graph {
    fg_unique_device device{fg_create_null_device(fg_address(fg_null_desc{}))};
    fg_unique_graph graph{fg_create_graph(device.get(), nullptr)};
};

void lambdas_draw_a_frame(void ** /*state*/)
{
    null_graph owner;
    fg_graph *graph = owner.graph.get();
    std::string ran;
    const auto note = [&](fg_context *context) {
        ran += fg_pass_name(context) + std::to_string(fg_tag(context)) + " ";
    };
    auto hook = [&](fg_context *) { ran += "hook "; };

    assert_true(fg_begin(graph, screen) == fg_backbuffer(graph));
    fg_resource hdr = fg_create_transient(graph, "hdr", {FG_RGBA16_FLOAT});
    fg_pass scene = fg_add_pass(graph, "scene", FG_RENDER);
#if __cplusplus >= 202002L
    fg_renders(scene, {.colors = {{.resource = hdr, .load = FG_CLEAR}}, .tag = 7});
#else
    fg_render_desc renders = {{{hdr, FG_CLEAR}}};
    renders.tag = 7;
    fg_renders(scene, renders);
#endif
    assert_true(fg_execute(scene, note) == scene);
    fg_pass tonemap = fg_execute(fg_add_pass(graph, "tonemap", FG_RENDER), note);
    fg_reads_with(tonemap, {hdr, FG_SAMPLED});
    fg_writes_with(tonemap, {fg_import(graph, "out", screen), FG_COLOR});
    fg_on_before(scene, hook);
    fg_on_after(tonemap, hook);
    assert_true(tonemap != scene);
    assert_int_equal(fg_submit(graph), FG_OK);
    assert_string_equal(ran.c_str(), "hook scene7 tonemap0 hook ");
}

void add_counting_pass(fg_graph *graph, int *sum, int amount)
{
    fg_execute(fg_add_pass(graph, "count", FG_PLAIN), [=](fg_context *) { *sum += amount; });
}

void callables_outlive_the_scope_that_gave_them(void ** /*state*/)
{
    null_graph owner;
    fg_graph *graph = owner.graph.get();
    int sum = 0;
    fg_pass lasting = fg_create_frame_pass(graph, {"lasting"});
    fg_on_after(lasting, [&sum, amount = 100](fg_context *) { sum += amount; });
    const std::function<void(fg_context *)> owning = [&](fg_context *) { sum += 1000; };
    for (int frame = 0; frame < 2; frame++) {
        fg_begin(graph, screen);
        add_counting_pass(graph, &sum, 1);
        add_counting_pass(graph, &sum, 10);
        fg_add_frame_pass(lasting);
        fg_execute(fg_add_pass(graph, "owning", FG_PLAIN), std::ref(owning));
        assert_int_equal(fg_submit(graph), FG_OK);
    }
    assert_int_equal(sum, 2222);
}

void lasting_things_take_references(void ** /*state*/)
{
    null_graph owner;
    fg_graph *graph = owner.graph.get();
    fg_set_options(graph, {FG_SPEED});
    assert_int_equal(fg_get_options(graph).schedule, FG_SPEED);
    for (fg_resource made : {fg_create_retained(graph, "retained", screen.resource),
                             fg_create_persistent(graph, "persistent", screen.resource),
                             fg_create_history(graph, "history", screen.resource)}) {
        assert_int_equal(fg_describe(graph, made).width, 64);
        fg_resize(graph, made, {FG_R8_UNORM, 8, 8});
        assert_int_equal(fg_describe(graph, made).width, 8);
    }
    assert_true(fg_import_retained(graph, "imported", screen) != fg_resource{});
    fg_pass blur = fg_create_frame_pass(graph, {"blur"});
    fg_camera_append(fg_create_camera(graph, {1}, {"scene"}), FG_AFTER_PASSES, blur);
    fg_set_default_pass(
        graph, fg_address(fg_default_pass_desc{"game", nullptr, [](fg_context *, void *) {}}));
    fg_begin(graph, screen);
    fg_add_cameras(graph);
    fg_add_default_pass(graph, {blur});
    assert_int_equal(fg_submit(graph), FG_OK);
    assert_int_equal(fg_get_declaration(graph).pass_count, 3);
    assert_int_equal(fg_get_declaration(graph).link_count, 1);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(lambdas_draw_a_frame),
                                cmocka_unit_test(callables_outlive_the_scope_that_gave_them),
                                cmocka_unit_test(lasting_things_take_references)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
