/* Large frames, long runs, and what lies past each limit. */
#include "fixture/fixture.h"

enum {
    MANY = 100000
};

/* Checks that each pass runs once, in the order of the numbers. */
static uint32_t next_number;

static void check_number(fg_context *context, void *number)
{
    (void)context;
    assert_int_equal((uintptr_t)number, next_number++);
}

static fg_pass numbered_pass(uint32_t number)
{
    return fg_execute(fg_add_pass(graph, "link", FG_COMPUTE), check_number,
                      (void *)(uintptr_t)number);
}

static void assert_many_run_in_order(void)
{
    next_number = 0;
    submit();
    assert_int_equal(next_number, MANY);
}

TEST(a_chain_of_100000_passes_and_resources)
{
    begin();
    fg_resource link = output_buffer("start");
    for (uint32_t number = 0; number < MANY; number++) {
        fg_pass pass = numbered_pass(number);
        fg_reads(pass, link, FG_STORAGE);
        link = number + 1 < MANY ? buffer("link") : output_buffer("end");
        WRITES(pass, link, FG_STORAGE, FG_DISCARD);
    }
    assert_many_run_in_order();
    assert_int_equal(plan()->stats.transient_bytes, 2 * BUFFER_BYTES);
}

TEST(a_chain_of_100000_dependencies_declared_backwards)
{
    begin();
    fg_pass later = numbered_pass(MANY - 1);
    for (uint32_t number = MANY - 1; number-- > 0;) {
        fg_pass earlier = numbered_pass(number);
        fg_depends_on(later, earlier);
        later = earlier;
    }
    assert_many_run_in_order();
}

TEST(a_chain_of_100000_users_of_one_buffer_declared_backwards)
{
    begin();
    fg_resource shared = output_buffer("shared");
    fg_pass later = {0};
    for (uint32_t number = MANY; number-- > 0;) {
        fg_pass earlier = numbered_pass(number);
        (number % 2 ? fg_reads : fg_writes)(earlier, shared, FG_STORAGE);
        if (later.id)
            fg_depends_on(later, earlier);
        later = earlier;
    }
    assert_many_run_in_order();
}

TEST(too_many_parts_to_sort)
{
    begin();
    fg_resource array =
        fg_create_persistent(graph, "array", DESC(FG_R8_UNORM, .layers = FG_MAX_LAYERS));
    for (uint32_t i = 0; i < 3 * FG_MAX_LAYERS; i++) {
        WRITES(add_pass("one", FG_COMPUTE), array, FG_STORAGE, .layer = i % FG_MAX_LAYERS,
               .layers = 1);
        compute("all", array, NOTHING);
    }
    fg_pass waiting = add_pass("waiting", FG_PLAIN);
    fg_depends_on(waiting, add_pass("later", FG_PLAIN));
    assert_fails(FG_ERROR_LIMIT, "array", "add each pass after");
}

TEST(a_cycle_through_100000_passes_is_reported)
{
    begin();
    fg_pass first = numbered_pass(0), last = first;
    for (uint32_t number = 1; number < MANY; number++) {
        fg_pass pass = numbered_pass(number);
        fg_depends_on(pass, last);
        last = pass;
    }
    fg_depends_on(first, last);
    assert_fails(FG_ERROR_CYCLE, "link");
}

TEST(one_pass_gathers_100000_resources_that_are_alive_at_once)
{
    begin();
    fg_pass gather = add_pass("gather", FG_COMPUTE);
    for (uint32_t i = 0; i < MANY; i++) {
        fg_resource part = buffer("part");
        compute("scatter", NOTHING, part);
        fg_reads(gather, part, FG_STORAGE);
    }
    submit();
    assert_int_equal(plan()->order[MANY], 0);
    assert_int_equal(plan()->stats.transient_bytes, (uint64_t)MANY * BUFFER_BYTES);
}

TEST(what_follows_thousands_of_live_resources_waits_for_them)
{
    begin();
    fg_resource sum = buffer("sum"), late = texture("late");
    fg_pass gather = compute("gather", NOTHING, sum);
    for (uint32_t i = 0; i < 3000; i++) {
        fg_resource part = buffer("part");
        WRITES(add_pass("scatter", FG_TRANSFER), part, FG_COPY, FG_DISCARD);
        fg_reads(gather, part, FG_INDIRECT);
    }
    fg_reads(draw("reuse", NOTHING, late, FG_CLEAR), sum, FG_UNIFORM);
    present("present", late);
    fg_barrier first = barrier(late, "gather", "reuse");
    assert_true(plan()->stats.transient_bytes < 3000 * BUFFER_BYTES + TEXTURE_BYTES);
    assert_bits(first.src_stages, FG_INDIRECT_STAGE);
}

TEST(a_list_of_100000_frame_passes)
{
    fg_pass root = frame_pass("root", FG_PLAIN);
    for (uint32_t number = 0; number < MANY; number++) {
        fg_frame_pass_desc desc = {.execute = check_number, .user = (void *)(uintptr_t)number};
        fg_append(root, FG_AFTER_PASSES, fg_create_frame_pass(graph, &desc));
    }
    begin();
    fg_add_frame_pass(root);
    assert_many_run_in_order();
}

static void raise_to(uint64_t *peak, uint64_t value)
{
    if (value > *peak)
        *peak = value;
}

TEST(memory_is_flat_over_100000_changing_frames)
{
    use_device((fg_null_desc){.latency = 2});
    uint64_t host_peak[2] = {0}, device_peak[2] = {0}, objects_peak[2] = {0};
    for (uint32_t frame = 0; frame < MANY; frame++) {
        fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = 4 + frame % 7));
        fg_pass pass = frame_pass("visitor", FG_COMPUTE);
        fg_writes(pass, kept, FG_STORAGE);
        declare_small_frame(64 + frame * 31 % 1000, SIDE);
        for (uint32_t extra = 0; extra < frame % 5; extra++)
            fg_keep(compute("extra", NOTHING, buffer("extra")));
        fg_add_frame_pass(pass);
        submit();
        fg_destroy_frame_pass(pass);
        fg_destroy_resource(graph, kept);
        /* The frames repeat after 7,000, so the first of those show the peak. */
        size_t late = frame >= 2 * 7000;
        raise_to(&host_peak[late], seen.live_bytes);
        raise_to(&device_peak[late], fg_get_stats(graph).device_bytes);
        raise_to(&objects_peak[late], seen.live_heaps + seen.live_objects + seen.live_views);
    }
    assert_in_range(host_peak[1], 1, host_peak[0]);
    assert_in_range(device_peak[1], 1, device_peak[0]);
    assert_in_range(objects_peak[1], 1, objects_peak[0]);
}

TEST(one_pass_too_many)
{
    begin();
    for (uint32_t i = 0; i < FG_MAX_PASSES; i++)
        fg_add_pass(graph, "", FG_PLAIN);
    assert_int_equal(seen.errors, 0);
    fg_add_pass(graph, "last-straw", FG_PLAIN);
    assert_fails(FG_ERROR_LIMIT, "passes", "1048576");
}

TEST(too_many_resources)
{
    begin();
    for (uint32_t i = 0; i <= FG_MAX_RESOURCES; i++)
        buffer("");
    assert_fails(FG_ERROR_LIMIT, "resources", "1048576");
}

TEST(one_use_too_many)
{
    begin();
    fg_pass pass = add_pass("glutton", FG_COMPUTE);
    fg_resource data = output_buffer("data");
    for (uint32_t i = 0; i <= FG_MAX_USES; i++)
        fg_reads(pass, data, FG_STORAGE);
    assert_fails(FG_ERROR_LIMIT, "8388608");
}

TEST(passes_nest_up_to_the_limit)
{
    fg_pass root = frame_pass("level", FG_PLAIN), leaf = root;
    for (uint32_t level = 2; level <= FG_MAX_NESTING + 1; level++) {
        if (level > FG_MAX_NESTING)
            run_tree(root);
        fg_pass child = frame_pass("level", FG_PLAIN);
        fg_append(leaf, FG_BEFORE_PASSES, child);
        leaf = child;
    }
    begin();
    fg_add_frame_pass(root);
    assert_fails(FG_ERROR_LIMIT, "level", "1024");
}

TEST(a_tree_that_doubles_at_each_level_is_refused_at_the_limit)
{
    fg_pass root = frame_pass("leaf", FG_PLAIN);
    for (int level = 0; level < 60; level++) {
        fg_pass parent = frame_pass("branch", FG_PLAIN);
        fg_append(parent, FG_BEFORE_PASSES, root);
        fg_append(parent, FG_AFTER_PASSES, root);
        root = parent;
    }
    begin();
    fg_add_frame_pass(root);
    assert_fails(FG_ERROR_LIMIT, "passes", "1048576");
}

TEST(too_many_chunks)
{
    begin();
    fg_parallel(present("shredded", NOTHING), FG_MAX_CHUNKS + 1);
    assert_fails(FG_ERROR_LIMIT, "shredded", "1024");
}

TEST(sizes_that_would_overflow_are_refused)
{
    const fg_resource_desc cases[] = {
        {FG_R8_UNORM, FG_MAX_EXTENT + 1, 1},
        {FG_RGBA32_FLOAT, UINT32_MAX, UINT32_MAX},
        {FG_R8_UNORM, 4, 4, .layers = 65537},
        {FG_R8_UNORM, 4, 4, .depth = 65537},
        {FG_R8_UNORM, 4, 4, .mips = 257},
        {FG_R8_UNORM, 4, 4, .samples = 256},
        {FG_RGBA32_FLOAT, FG_MAX_EXTENT, FG_MAX_EXTENT, .layers = FG_MAX_LAYERS},
        {FG_R8_UNORM, .scale = 16777216},
        {FG_R8_UNORM, .scale = 1e38F},
        {.size = (1ULL << FG_MAX_BUFFER_LOG2) + 1},
        {.size = UINT64_MAX},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        fg_keep(compute("make", NOTHING, fg_create_transient(graph, "vast", &cases[i])));
        assert_fails(FG_ERROR_RESOURCE, "vast");
    }
}

TEST(ranges_that_would_wrap_are_refused)
{
    const fg_use cases[] = {
        {.mip = 256},     {.mip = 1, .mips = UINT32_MAX},     {.mips = 257},
        {.layer = 65536}, {.layer = UINT32_MAX, .layers = 2}, {.layers = 65537}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        fg_use use = cases[i];
        use.resource =
            fg_create_transient(graph, "small", DESC(FG_R8_UNORM, .layers = 2, .mips = 2));
        use.usage = FG_STORAGE;
        fg_writes_with(add_pass("reacher", FG_COMPUTE), &use);
        assert_fails(FG_ERROR_ARGUMENT, "reacher", "small");
    }
}

TEST(the_largest_resources_add_up_without_overflow)
{
    const uint64_t largest = 1ULL << FG_MAX_BUFFER_LOG2;
    begin();
    fg_pass pass = add_pass("fill", FG_COMPUTE);
    fg_keep(pass);
    for (int i = 0; i < 1000; i++)
        fg_writes(pass, fg_create_transient(graph, "vast", DESC(.size = largest)), FG_STORAGE);
    assert_int_equal(plan()->stats.transient_bytes, 1000 * largest);
}
