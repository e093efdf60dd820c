/* fg_bisect on frames whose callbacks really make accesses that they do not declare. */
#include <framegraph/backend.h>
#include <framegraph/bisect.h>
#include <framegraph/null.h>

#include "support/gpu.h"
#include "support/test.h"

#include <string.h>

enum {
    BYSTANDERS = 9 /* passes and resources around the fault, for the search to rule out */
};

typedef struct scene scene;
typedef void story(scene *self);

/* Each trial writes a new token, which should reach `result`. */
struct scene {
    fg_graph *graph;
    story *tell;
    fg_resource result, shared;
    fg_resource hidden; /* what some pass reaches without declaring it */
    fg_site site;       /* its native object, as a bindless table would keep it */
    uint32_t token, arrived;
    uint32_t bystanders;
    fg_resource made[4 * BYSTANDERS];
    uint32_t made_count;
};

static const fg_resource_desc words = {.size = 256};

static const fg_backend *native(fg_context *context)
{
    return &fg_describe_device(fg_graph_device(fg_context_graph(context)))->backend;
}

static fg_site site_of(fg_context *context, fg_resource resource)
{
    fg_binding binding;
    assert_true(fg_look_up(context, &(fg_use){resource}, &binding));
    return (fg_site){binding.handle, binding.shape, binding.use->range, 0};
}

static void remember(fg_context *context, void *user)
{
    scene *self = user;
    self->site = site_of(context, self->hidden);
}

static void write_token(fg_context *context, void *user)
{
    scene *self = user;
    fg_clear(context, &(fg_region){self->hidden}, &(fg_clear_value){.uints = {self->token}});
    remember(context, user);
}

static void scribble(fg_context *context, void *user)
{
    fg_clear(context, &(fg_region){*(fg_resource *)user}, &(fg_clear_value){.uints = {~0U}});
}

static void do_nothing(fg_context *context, void *user)
{
    (void)context;
    (void)user;
}

/* Copies from the remembered object, behind the graph's back. */
static void read_undeclared(fg_context *context, void *user)
{
    scene *self = user;
    if (!self->site.handle)
        return;
    fg_transfer copy = {FG_TRANSFER_COPY, site_of(context, self->result), self->site, .size = 4};
    native(context)->transfer(context, &copy);
}

static void write_undeclared(fg_context *context, void *user)
{
    scene *self = user;
    native(context)->transfer(context, &(fg_transfer){FG_TRANSFER_CLEAR, self->site, .size = 4,
                                                      .value.uints = {self->token}});
}

static void read_declared(fg_context *context, void *user)
{
    scene *self = user;
    fg_copy(context, &(fg_region){self->result}, &(fg_region){self->hidden});
}

static void receive(const fg_readback *readback, void *user)
{
    memcpy(&((scene *)user)->arrived, readback->data, sizeof(uint32_t));
}

static void read_result(fg_context *context, void *user)
{
    fg_read_back(context, &(fg_region){((scene *)user)->result}, receive, user);
}

static fg_pass add(scene *self, const char *name, fg_resource reads, fg_resource writes,
                   fg_callback *execute)
{
    fg_pass pass = fg_execute(fg_add_pass(self->graph, name, FG_TRANSFER), execute, self);
    if (reads.id)
        fg_reads(pass, reads, FG_COPY);
    if (writes.id)
        fg_writes_with(pass, &(fg_use){writes, FG_COPY, .load = FG_DISCARD});
    return pass;
}

static const fg_resource nothing;

/* Nothing needs what they write, and their size is like no other. */
static void add_bystanders(scene *self)
{
    for (uint32_t i = 0; i < self->bystanders; i++) {
        fg_resource *unused = &self->made[self->made_count++];
        *unused = fg_create_transient(self->graph, "unused", &(fg_resource_desc){.size = 64});
        fg_pass pass = fg_add_pass(self->graph, "bystander", FG_TRANSFER);
        fg_writes(fg_execute(pass, scribble, unused), *unused, FG_COPY);
    }
}

static fg_result trial(fg_graph *graph, uint64_t *outcome, void *user)
{
    scene *self = user;
    self->token++;
    self->site = (fg_site){0};
    self->made_count = 0;
    fg_begin(graph, NULL);
    add_bystanders(self);
    self->tell(self);
    add_bystanders(self);
    add(self, "read back", self->result, nothing, read_result);
    fg_result result = fg_submit(graph);
    result = result ? result : fg_finish(graph);
    *outcome = self->arrived != self->token;
    return result;
}

/* Checks the verdict, and that the message has the names and the mend. */
static fg_finding bisect(fg_graph *graph, story *tell, fg_verdict verdict, uint32_t optimization,
                         const char *const *phrases)
{
    scene self = {graph, tell, fg_create_persistent(graph, "result", &words),
                  fg_create_persistent(graph, "shared", &words), .bystanders = BYSTANDERS};
    fg_options before = fg_get_options(graph);
    fg_finding found;
    fg_error error;
    if (fg_bisect(graph, trial, &self, &found, &error))
        fail_msg("%s", error.message);
    print_message("%s\n", found.message);
    assert_int_equal(found.verdict, verdict);
    assert_int_equal(found.optimization, optimization);
    for (; *phrases; phrases++)
        assert_non_null(strstr(found.message, *phrases));
    assert_in_range(found.trials, 2, 16 + 5);
    assert_int_equal(fg_get_options(graph).switches, before.switches);
    assert_int_equal(fg_get_options(graph).poison, before.poison);
    if (verdict >= FG_NEEDS_SWITCH)
        gpu_take_messages(); /* the validation layer may see the fault too */
    return found;
}

#define SAYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void declare_everything(scene *self)
{
    self->hidden = fg_create_transient(self->graph, "lights", &words);
    add(self, "cull lights", nothing, self->hidden, write_token);
    add(self, "shade", self->hidden, self->result, read_declared);
}

static void a_right_frame_has_no_difference(void **state)
{
    bisect(*state, declare_everything, FG_NO_DIFFERENCE, 0, SAYS("same result"));
}

static void forget_the_only_read(scene *self)
{
    self->hidden = fg_create_transient(self->graph, "lights", &words);
    add(self, "cull lights", nothing, self->hidden, write_token);
    add(self, "shade", nothing, self->result, read_undeclared);
}

static void a_forgotten_read_is_traced_to_its_culled_writer(void **state)
{
    fg_finding found = bisect(*state, forget_the_only_read, FG_NEEDS_SWITCH, FG_NO_CULLING,
                              SAYS("\"cull lights\"", "\"lights\"", "fg_reads"));
    assert_int_equal(found.pass, BYSTANDERS);
    assert_string_equal(fg_resource_at(*state, found.resource).name, "lights");
}

static void forget_the_last_read(scene *self)
{
    self->hidden = fg_create_transient(self->graph, "lights", &words);
    fg_resource *bloom = &self->made[self->made_count++];
    *bloom = fg_create_transient(self->graph, "bloom", &words);
    add(self, "cull lights", nothing, self->hidden, write_token);
    fg_pass opaque = add(self, "opaque", self->hidden, self->result, do_nothing);
    fg_pass blur = fg_execute(fg_add_pass(self->graph, "blur", FG_TRANSFER), scribble, bloom);
    fg_writes(blur, *bloom, FG_COPY);
    fg_depends_on(blur, opaque);
    add(self, "transparent", *bloom, self->result, read_undeclared);
}

static void a_forgotten_last_read_is_traced_to_aliasing(void **state)
{
    fg_finding found = bisect(*state, forget_the_last_read, FG_NEEDS_SWITCH, FG_NO_ALIASING,
                              SAYS("\"bloom\" takes the memory of \"lights\"", "\"opaque\""));
    assert_string_equal(fg_resource_at(*state, found.resource).name, "lights");
    assert_string_equal(fg_resource_at(*state, found.other_resource).name, "bloom");
}

static void forget_a_write(scene *self)
{
    fg_resource steps = fg_create_transient(self->graph, "steps", &words);
    self->hidden = self->shared;
    add(self, "prepare", self->shared, steps, remember);
    add(self, "simulate", steps, nothing, write_undeclared);
    add(self, "shade", self->shared, self->result, read_declared);
}

static void a_forgotten_write_is_traced_to_the_pass_that_overtakes_it(void **state)
{
    fg_finding found = bisect(*state, forget_a_write, FG_NEEDS_SWITCH, FG_NO_REORDERING,
                              SAYS("\"shade\" runs ahead of \"simulate\"", "fg_depends_on"));
    assert_int_equal(found.pass, BYSTANDERS + 2);
    assert_int_equal(found.other_pass, BYSTANDERS + 1);
}

static void read_target_undeclared(fg_context *context, void *user)
{
    scene *self = user;
    fg_barrier barrier = {.resource = FG_NONE,
                          .src_stages = FG_EVERY_STAGE,
                          .src_access = FG_EVERY_WRITE,
                          .dst_stages = FG_COPY_STAGE,
                          .dst_access = FG_COPY_READ};
    native(context)->barriers(context, &barrier, 1);
    read_undeclared(context, self);
}

/* A later pass that discards the target keeps it alive, but not its contents. */
static void forget_to_read_a_target(scene *self)
{
    fg_resource_desc texel = {FG_R32_UINT, .width = 1, .height = 1};
    self->hidden = fg_create_transient(self->graph, "ids", &texel);
    fg_pass draw = fg_execute(fg_add_pass(self->graph, "draw ids", FG_RENDER), remember, self);
    fg_renders(draw, &(fg_render_desc){
                         .colors = {{self->hidden, FG_CLEAR, .clear.uints = {self->token}}}});
    fg_keep(draw);
    fg_pass pick = add(self, "pick", nothing, self->result, read_target_undeclared);
    fg_pass reuse = fg_execute(fg_add_pass(self->graph, "reuse", FG_RENDER), do_nothing, NULL);
    fg_renders(reuse, &(fg_render_desc){.colors = {{self->hidden, FG_DISCARD}}});
    fg_keep(reuse);
    fg_depends_on(pick, draw);
    fg_depends_on(reuse, pick);
}

/* It takes poison to lose an unstored target on a device without tiles. */
static void a_forgotten_read_of_a_target_is_traced_to_its_store(void **state)
{
    fg_set_options(*state, &(fg_options){.poison = true});
    bisect(*state, forget_to_read_a_target, FG_NEEDS_SWITCH, FG_NO_DROPPED_STORES,
           SAYS("\"ids\" is not stored after pass \"draw ids\""));
}

static void discard_and_write_nothing(scene *self)
{
    self->hidden = fg_create_transient(self->graph, "lights", &words);
    fg_keep(add(self, "cull lights", nothing, self->hidden, write_token));
    add(self, "add one light", nothing, self->hidden, do_nothing);
    add(self, "shade", self->hidden, self->result, read_declared);
}

static void a_false_discard_is_traced_to_poison(void **state)
{
    fg_set_options(*state, &(fg_options){.poison = true});
    bisect(*state, discard_and_write_nothing, FG_READS_POISON, 0, SAYS("FG_DISCARD"));
}

static void skip_every_other_frame(scene *self)
{
    declare_everything(self);
    if (self->token % 2)
        add(self, "flicker", nothing, self->result, do_nothing);
    else
        fg_writes(
            fg_execute(fg_add_pass(self->graph, "flicker", FG_TRANSFER), scribble, &self->result),
            self->result, FG_COPY);
}

static void a_frame_that_varies_is_not_blamed_on_an_optimization(void **state)
{
    bisect(*state, skip_every_other_frame, FG_UNREPEATABLE, 0, SAYS("same state"));
}

static void read_what_nothing_wrote(scene *self)
{
    add(self, "shade", fg_create_transient(self->graph, "lights", &words), self->result,
        do_nothing);
}

static void a_failed_trial_ends_the_search_and_restores_the_options(void **state)
{
    scene self = {*state, read_what_nothing_wrote,
                  .result = fg_create_persistent(*state, "result", &words)};
    fg_finding found;
    fg_error error;
    fg_set_options(*state, &(fg_options){.schedule = FG_SPEED});
    assert_int_equal(fg_bisect(*state, trial, &self, &found, &error), FG_ERROR_NEVER_WRITTEN);
    assert_non_null(strstr(error.message, "\"lights\""));
    assert_int_equal(self.token, 1);
    assert_int_equal(fg_get_options(*state).schedule, FG_SPEED);
    assert_int_equal(fg_get_options(*state).switches, 0);
    assert_int_equal(fg_bisect(*state, NULL, NULL, &found, NULL), FG_ERROR_ARGUMENT);
}

/* The races that remain cannot be lost on a software device, so this trial reads its outcome from
   the plan: it is wrong whenever the optimisation in `user` has touched the pass "racer". */
static fg_result model_trial(fg_graph *graph, uint64_t *outcome, void *user)
{
    uint32_t racing = *(const uint32_t *)user;
    fg_import_desc screen = {.resource = {FG_RGBA8_UNORM, .width = 8, .height = 8}};
    fg_begin(graph, &screen);
    for (uint32_t i = 0; i < 2 * BYSTANDERS; i++) {
        bool computes = racing != FG_NO_MERGING;
        fg_pass pass = fg_add_pass(graph, i == BYSTANDERS ? "racer" : "bystander",
                                   computes ? FG_COMPUTE : FG_RENDER);
        fg_execute(pass, do_nothing, NULL);
        if (racing == FG_NO_ASYNC)
            fg_async(pass);
    }
    fg_result result = fg_submit(graph);
    if (result)
        return result;
    const fg_plan *plan = fg_get_plan(graph);
    const fg_planned_pass *racer = &plan->passes[BYSTANDERS];
    if (racing == FG_NO_ASYNC)
        *outcome = racer->queue != FG_GRAPHICS_QUEUE;
    else if (racing == FG_NO_MERGING)
        *outcome = racer->step == racer[-1].step;
    else
        *outcome = racer[-1].step == racer->step || !plan->steps[racer->step].barrier_count;
    return FG_OK;
}

static void a_race_is_traced_to_its_pass(void **state)
{
    (void)state;
    uint32_t races[] = {FG_NO_TIGHT_BARRIERS, FG_NO_MERGING, FG_NO_ASYNC};
    fg_device *device = fg_create_null_device(&(fg_null_desc){.caps.compute_queue = true});
    fg_graph *graph = fg_create_graph(device, NULL);
    for (size_t i = 0; i < COUNT(races); i++) {
        fg_finding found;
        assert_int_equal(fg_bisect(graph, model_trial, &races[i], &found, NULL), FG_OK);
        assert_int_equal(found.optimization, races[i]);
        assert_int_equal(found.pass, BYSTANDERS);
        assert_non_null(strstr(found.message, "\"racer\""));
    }
    fg_destroy_graph(graph);
    fg_destroy_device(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(a_right_frame_has_no_difference),
        GPU_TEST(a_forgotten_read_is_traced_to_its_culled_writer),
        GPU_TEST(a_forgotten_last_read_is_traced_to_aliasing),
        GPU_TEST(a_forgotten_write_is_traced_to_the_pass_that_overtakes_it),
        GPU_TEST(a_forgotten_read_of_a_target_is_traced_to_its_store),
        GPU_TEST(a_false_discard_is_traced_to_poison),
        cmocka_unit_test(a_race_is_traced_to_its_pass),
        GPU_TEST(a_frame_that_varies_is_not_blamed_on_an_optimization),
        GPU_TEST(a_failed_trial_ends_the_search_and_restores_the_options)};
    return GPU_RUN_TESTS(tests);
}
