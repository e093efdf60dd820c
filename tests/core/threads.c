/* Recording on a job system, and graphs on threads of their own. */
#include "fixture/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 4,
    PASSES = 16,
    CHUNKS = 5
};

typedef struct worker {
    pthread_t id;
    fg_job *job;
    void *data;
    uint32_t count, thread;
} worker;

static void *work(void *user)
{
    const worker *self = user;
    for (uint32_t index = self->thread; index < self->count; index += THREADS)
        self->job(self->data, index, self->thread);
    return NULL;
}

static void run_on_threads(fg_job *job, void *data, uint32_t count, void *user)
{
    (void)user;
    worker workers[THREADS];
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        workers[thread] = (worker){.job = job, .data = data, .count = count, .thread = thread};
        assert_int_equal(pthread_create(&workers[thread].id, NULL, work, &workers[thread]), 0);
    }
    for (uint32_t thread = 0; thread < THREADS; thread++)
        assert_int_equal(pthread_join(workers[thread].id, NULL), 0);
}

/* Only the test's own thread may assert, so callbacks leave this behind. */
typedef struct record {
    fg_resource target;
    bool fails;
    struct {
        uint32_t runs, thread, width;
        uint64_t handle;
        pthread_t id;
    } chunks[CHUNKS];
} record;

static void record_chunk(fg_context *context, void *user)
{
    record *pass = user;
    uint32_t chunk = fg_chunk(context);
    pass->chunks[chunk].runs++;
    pass->chunks[chunk].thread = fg_thread(context);
    pass->chunks[chunk].id = pthread_self();
    pass->chunks[chunk].handle = handle_of(context, pass->target);
    pass->chunks[chunk].width = fg_describe(fg_context_graph(context), pass->target).width;
    if (pass->fails)
        fg_fail(context, "a worker gave up");
}

static void declare_parallel_passes(record passes[PASSES], uint32_t chunks)
{
    begin();
    for (uint32_t i = 0; i < PASSES; i++) {
        passes[i] = (record){.target = texture("target")};
        fg_pass pass = fg_add_pass(graph, "worker", i % 2 ? FG_RENDER : FG_COMPUTE);
        WRITES(pass, passes[i].target, i % 2 ? FG_COLOR : FG_STORAGE, FG_DISCARD);
        fg_keep(pass);
        fg_parallel(fg_execute(pass, record_chunk, &passes[i]), chunks);
    }
}

/* Runs the frame, and returns a bit for each of the job system's threads that recorded. */
static uint32_t threads_that_record(uint32_t chunks)
{
    record passes[PASSES];
    declare_parallel_passes(passes, chunks);
    submit();
    uint32_t threads = 0;
    for (const record *pass = passes; pass < passes + PASSES; pass++) {
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            assert_int_equal(pass->chunks[chunk].runs, 1);
            assert_true(pass->chunks[chunk].handle && pass->chunks[chunk].width == SIDE);
            if (pthread_equal(pass->chunks[chunk].id, pthread_self()))
                assert_int_equal(pass->chunks[chunk].thread, 0);
            else
                threads |= 1U << pass->chunks[chunk].thread;
        }
    }
    return threads;
}

static const fg_jobs jobs = {THREADS, run_on_threads};

TEST(each_chunk_is_recorded_once_with_or_without_threads)
{
    assert_int_equal(threads_that_record(CHUNKS), 0);
    fg_set_jobs(graph, &jobs);
    for (int frame = 0; frame < 20; frame++) {
        OPTIONS(.timing = frame % 2, .poison = frame % 3 == 0);
        assert_int_equal(threads_that_record(CHUNKS), (1 << THREADS) - 1);
        assert_int_equal(threads_that_record(1), (1 << THREADS) - 1);
    }
    OPTIONS(.switches = FG_NO_PARALLEL);
    assert_int_equal(threads_that_record(CHUNKS), 0);
    fg_set_options(graph, NULL);
    fg_set_jobs(graph, NULL);
    assert_int_equal(threads_that_record(CHUNKS), 0);
}

TEST(other_passes_stay_on_the_calling_thread_and_in_order)
{
    fg_set_jobs(graph, &jobs);
    record passes[PASSES], serial = {.target = fg_backbuffer(graph)};
    declare_parallel_passes(passes, CHUNKS);
    present("first", NOTHING);
    fg_execute(fg_add_pass(graph, "serial", FG_RENDER), record_chunk, &serial);
    present("last", NOTHING);
    submit();
    assert_ran("first last");
    assert_true(pthread_equal(serial.chunks[0].id, pthread_self()));
}

TEST(workers_that_fail_at_once_give_one_error)
{
    fg_set_jobs(graph, &jobs);
    record passes[PASSES];
    declare_parallel_passes(passes, CHUNKS);
    for (uint32_t i = 0; i < PASSES; i++)
        passes[i].fails = true;
    assert_fails(FG_ERROR_CALLBACK, "worker", "a worker gave up");
}

static void clear_target(fg_context *context, void *target)
{
    fg_clear(context, REGION(*(fg_resource *)target), NULL);
}

TEST(a_parallel_pass_can_make_no_transfers)
{
    for (int threaded = 0; threaded < 2; threaded++) {
        fg_set_jobs(graph, threaded ? &jobs : NULL);
        begin();
        fg_resource target = output_buffer("target");
        fg_pass pass = fg_execute(fg_add_pass(graph, "mover", FG_PLAIN), clear_target, &target);
        fg_writes(pass, target, FG_COPY);
        fg_parallel(pass, 2);
        assert_fails(FG_ERROR_CALL_ORDER, "mover", "parallel");
    }
}

static void count_run(fg_context *context, void *runs)
{
    (void)context;
    atomic_fetch_add((atomic_uint *)runs, 1);
}

typedef struct shared_device {
    fg_device *device;
    atomic_uint runs;
} shared_device;

static void run_own_graph(void *data, uint32_t index, uint32_t thread)
{
    (void)thread;
    shared_device *shared = data;
    fg_graph *own = fg_create_graph(shared->device, NULL);
    fg_resource history = fg_create_history(own, "history", DESC(FG_R8_UNORM));
    for (uint32_t frame = 0; frame < 200; frame++) {
        fg_import_desc backbuffer = screen(SIDE + index, SIDE + frame % 20);
        fg_begin(own, &backbuffer);
        fg_pass pass = fg_execute(fg_add_pass(own, "pass", FG_RENDER), count_run, &shared->runs);
        fg_writes(pass, history, FG_COLOR);
        fg_writes(pass, fg_create_transient(own, "depth", DESC(FG_DEPTH32_FLOAT)), FG_DEPTH);
        if (frame % 10 == 0)
            fg_add_pass(own, "without execute", FG_PLAIN);
        fg_submit(own);
    }
    fg_destroy_graph(own);
}

TEST(graphs_on_one_device_need_no_locks)
{
    shared_device shared = {fg_create_null_device(&(fg_null_desc){.latency = 2})};
    run_on_threads(run_own_graph, &shared, 2, NULL);
    assert_int_equal(shared.runs, 2 * 180);
    fg_destroy_device(shared.device);
}
