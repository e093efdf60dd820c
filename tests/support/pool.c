#define _POSIX_C_SOURCE 200809L
#include "pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct pool {
    pthread_barrier_t barrier;
    bool spins;
    uint32_t size;
    atomic_uint arrivals;
    fg_job *job; /* NULL ends the threads */
    void *data;
    uint32_t count;
    atomic_uint next_job, next_thread;
    pthread_t threads[];
} pool;

/* Returns when every thread has come. */
static void meet(pool *self)
{
    if (!self->spins) {
        pthread_barrier_wait(&self->barrier);
        return;
    }
    uint32_t meeting = atomic_fetch_add(&self->arrivals, 1) / self->size;
    while (atomic_load(&self->arrivals) / self->size == meeting)
        continue;
}

static void take_jobs(pool *self, uint32_t thread)
{
    for (uint32_t index; (index = atomic_fetch_add(&self->next_job, 1)) < self->count;)
        self->job(self->data, index, thread);
    meet(self);
}

static void *work(void *argument)
{
    pool *self = argument;
    uint32_t thread = atomic_fetch_add(&self->next_thread, 1) + 1;
    for (meet(self); self->job; meet(self))
        take_jobs(self, thread);
    return NULL;
}

static void run(fg_job *job, void *data, uint32_t count, void *user)
{
    pool *self = user;
    self->job = job;
    self->data = data;
    self->count = count;
    atomic_store(&self->next_job, 0);
    meet(self);
    take_jobs(self, 0);
}

fg_jobs pool_start_with(uint32_t threads, bool spins)
{
    pool *self = calloc(1, sizeof *self + threads * sizeof(pthread_t));
    if (!self || pthread_barrier_init(&self->barrier, NULL, threads))
        abort();
    self->spins = spins;
    self->size = threads;
    for (uint32_t i = 1; i < threads; i++)
        if (pthread_create(&self->threads[i], NULL, work, self))
            abort();
    return (fg_jobs){threads, run, self};
}

fg_jobs pool_start(uint32_t threads)
{
    return pool_start_with(threads, false);
}

void pool_stop(const fg_jobs *jobs)
{
    pool *self = jobs->user;
    self->job = NULL;
    meet(self);
    for (uint32_t i = 1; i < jobs->threads; i++)
        pthread_join(self->threads[i], NULL);
    pthread_barrier_destroy(&self->barrier);
    free(self);
}
