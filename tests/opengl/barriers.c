/* The bits of glMemoryBarrier. No driver checks them, so these tests look at the calls. */
#include "opengl/support.h"

enum {
    FETCH = GL_TEXTURE_FETCH_BARRIER_BIT,
    IMAGE = GL_SHADER_IMAGE_ACCESS_BARRIER_BIT,
    TARGET = GL_FRAMEBUFFER_BARRIER_BIT,
    STORAGE = GL_SHADER_STORAGE_BARRIER_BIT | GL_ATOMIC_COUNTER_BARRIER_BIT
};

static const fg_resource_desc buffer_desc = {.size = 256};

/* The bits that were issued ahead of each pass, and then those after the last. */
static GLbitfield ahead[8];
static unsigned passes_seen;

static void take_bits(fg_context *context, void *user)
{
    (void)context;
    (void)user;
    GLbitfield bits = 0;
    for (unsigned i = 0; i < noted.barrier_count; i++)
        bits |= noted.barriers[i];
    noted.barrier_count = 0;
    ahead[passes_seen++] = bits;
}

static fg_pass add_use(fg_graph *graph, fg_resource resource, fg_usage usage, bool writes)
{
    fg_pass pass = fg_add_pass(graph, "use", usage == FG_COLOR ? FG_RENDER : FG_PLAIN);
    if (writes)
        fg_writes_with(pass, &(fg_use){resource, usage, FG_DISCARD});
    else
        fg_reads(pass, resource, usage);
    fg_keep(pass);
    return fg_execute(pass, take_bits, NULL);
}

static void run_for_bits(fg_graph *graph)
{
    passes_seen = noted.barrier_count = 0;
    run_frame(graph);
    take_bits(NULL, NULL);
}

#define EXPECT_BITS(graph, ...)                                                                    \
    do {                                                                                           \
        const GLbitfield expected[] = {__VA_ARGS__};                                               \
        run_for_bits(graph);                                                                       \
        assert_int_equal(passes_seen, COUNT(expected));                                            \
        for (size_t i = 0; i < COUNT(expected); i++)                                               \
            if (ahead[i] != expected[i])                                                           \
                fail_msg("0x%x ahead of pass %zu, and not 0x%x", ahead[i], i, expected[i]);        \
    } while (0)

static void what_opengl_orders_by_itself_has_no_barrier(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource texture = fg_create_transient(graph, "texture", &color_desc);
    add_use(graph, texture, FG_COLOR, true);
    add_use(graph, texture, FG_SAMPLED, false);
    add_use(graph, texture, FG_COPY, true);
    add_use(graph, texture, FG_STORAGE, false);
    EXPECT_BITS(graph, 0, 0, 0, 0, 0);
    EXPECT_BITS(graph, 0, 0, 0, 0, 0);
}

static void each_reader_of_a_store_gets_its_own_bit(void **state)
{
    static const struct {
        const fg_resource_desc *desc;
        fg_usage usage;
        GLbitfield bits;
    } readers[] = {
        {&color_desc, FG_SAMPLED, FETCH},
        {&color_desc, FG_STORAGE, IMAGE},
        {&color_desc, FG_COPY, TARGET | GL_TEXTURE_UPDATE_BARRIER_BIT},
        {&buffer_desc, FG_STORAGE, STORAGE},
        {&buffer_desc, FG_UNIFORM, GL_UNIFORM_BARRIER_BIT},
        {&buffer_desc, FG_VERTEX, GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT},
        {&buffer_desc, FG_INDEX, GL_ELEMENT_ARRAY_BARRIER_BIT},
        {&buffer_desc, FG_INDIRECT, GL_COMMAND_BARRIER_BIT},
        {&buffer_desc, FG_COPY, GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT}};
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(readers); i++) {
        fg_begin(graph, NULL);
        fg_resource resource = fg_create_transient(graph, "stored", readers[i].desc);
        add_use(graph, resource, FG_STORAGE, true);
        add_use(graph, resource, readers[i].usage, false);
        run_for_bits(graph);
        /* The store waits for the reader of the frame before. */
        EXPECT_BITS(graph, readers[i].desc->size ? STORAGE : IMAGE, readers[i].bits, 0);
    }
}

static void a_store_stays_pending_for_a_later_kind_of_use(void **state)
{
    fg_graph *graph = *state;
    for (int aliased = 0; aliased < 2; aliased++) {
        fg_begin(graph, NULL);
        fg_resource stored = fg_create_transient(graph, "stored", &color_desc);
        fg_resource later = aliased ? fg_create_transient(graph, "tenant", &color_desc) : stored;
        add_use(graph, stored, FG_STORAGE, true);
        add_use(graph, stored, FG_SAMPLED, false);
        add_use(graph, later, FG_COLOR, true);
        add_use(graph, later, FG_SAMPLED, false);
        run_for_bits(graph);
        assert_int_equal(fg_get_plan(graph)->heap_count, 1);
        EXPECT_BITS(graph, IMAGE, FETCH, TARGET, 0, 0);
    }
}

static void a_store_stays_pending_into_the_next_frame(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_resource texture = fg_create_transient(graph, "texture", &color_desc);
    add_use(graph, texture, FG_COLOR, true);
    add_use(graph, texture, FG_STORAGE, true);
    add_use(graph, texture, FG_SAMPLED, false);
    EXPECT_BITS(graph, 0, IMAGE, FETCH, 0);
    EXPECT_BITS(graph, TARGET, IMAGE, FETCH, 0);
}

static fg_resource begin_with_buffer(fg_graph *graph, fg_state first)
{
    static GLuint buffer; /* it goes with the context */
    if (!buffer) {
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
    }
    fg_begin(graph, NULL);
    return fg_import(graph, "buffer",
                     &(fg_import_desc){buffer_desc, fg_gl_native_buffer(buffer), .first = first});
}

static void a_store_to_an_import_stays_pending_for_another_graph(void **state)
{
    fg_graph *graph = *state, *other = fg_create_graph(fg_graph_device(graph), NULL);
    add_use(graph, begin_with_buffer(graph, FG_STATE_UNIFORM), FG_STORAGE, true);
    EXPECT_BITS(graph, STORAGE, GL_UNIFORM_BARRIER_BIT);
    add_use(other, begin_with_buffer(other, FG_STATE_UNIFORM), FG_INDIRECT, false);
    EXPECT_BITS(other, GL_COMMAND_BARRIER_BIT, 0);
    EXPECT_BITS(other, 0, 0);
    fg_destroy_graph(other);
}

static void an_import_with_no_states_is_ready_for_anything(void **state)
{
    fg_graph *graph = *state;
    GLbitfield wanted = STORAGE | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
                        GL_BUFFER_UPDATE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
    add_use(graph, begin_with_buffer(graph, FG_STATE_UNKNOWN), FG_STORAGE, true);
    run_for_bits(graph);
    assert_int_equal(ahead[0], STORAGE);
    assert_int_equal(ahead[1] & wanted, wanted);
}

static void a_dependency_is_a_full_barrier(void **state)
{
    fg_graph *graph = *state;
    fg_begin(graph, NULL);
    fg_pass first = fg_execute(fg_add_pass(graph, "first", FG_COMPUTE), take_bits, NULL);
    fg_depends_on(fg_execute(fg_add_pass(graph, "second", FG_COMPUTE), take_bits, NULL), first);
    run_for_bits(graph);
    assert_int_equal(ahead[1], GL_ALL_BARRIER_BITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(what_opengl_orders_by_itself_has_no_barrier),
        GL_TEST(each_reader_of_a_store_gets_its_own_bit),
        GL_TEST(a_store_stays_pending_for_a_later_kind_of_use),
        GL_TEST(a_store_stays_pending_into_the_next_frame),
        GL_TEST(a_store_to_an_import_stays_pending_for_another_graph),
        GL_TEST(an_import_with_no_states_is_ready_for_anything),
        GL_TEST(a_dependency_is_a_full_barrier),
    };
    return GL_RUN_TESTS(tests);
}
