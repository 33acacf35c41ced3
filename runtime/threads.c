/* runtime/threads.c: each thread that ends joins the one that ended before it.
 *
 * So at most one is left unjoined, and joining the last joins them all.
 */
#include "runtime/threads.h"

#include "runtime/event.h"
#include "runtime/os/os.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct filch_threads {
    filch_thread_factory factory;
    _Atomic(unsigned) ids;
    _Atomic(int) running;
    _Atomic(uintptr_t) last_ended; /* a pthread_t, or 0 */
    char name[];
};

static _Atomic(unsigned) unnamed_pools;

struct filch_threads *filch_threads_create(const filch_thread_factory *factory)
{
    char numbered[sizeof "pool-4294967295-thread"];
    const char *name = factory->name;
    if (!name) {
        snprintf(numbered, sizeof numbered, "pool-%u-thread",
                 atom_add(&unnamed_pools, 1, relaxed) + 1);
        name = numbered;
    }
    size_t name_size = strlen(name) + 1;
    struct filch_threads *threads = calloc(1, sizeof *threads + name_size);
    if (threads) {
        threads->factory = *factory;
        threads->factory.name = memcpy(threads->name, name, name_size);
    }
    return threads;
}

void filch_threads_destroy(struct filch_threads *threads)
{
    free(threads);
}

const filch_thread_factory *filch_threads_factory(const struct filch_threads *threads)
{
    return &threads->factory;
}

int filch_threads_next_id(struct filch_threads *threads)
{
    return (int)(atom_add(&threads->ids, 1, relaxed) % INT_MAX) + 1;
}

static void count_out(struct filch_threads *threads)
{
    if (atom_sub(&threads->running, 1, seq_cst) == 1) /* ORDER(event) */
        filch_event_notify(threads);
}

static bool start_thread(struct filch_threads *threads, const filch_thread_factory *factory,
                         filch_fn start, void *arg)
{
    /* Relaxed: the caller keeps the pool from terminating, and the join comes after that. */
    atom_add(&threads->running, 1, relaxed);
    if (filch_os_start_thread(factory, start, arg))
        return true;
    count_out(threads);
    return false;
}

bool filch_start_worker_thread(struct filch_threads *threads, filch_fn start, void *arg)
{
    return start_thread(threads, &threads->factory, start, arg);
}

bool filch_start_service_thread(struct filch_threads *threads, filch_fn start, void *arg)
{
    static const filch_thread_factory defaults;
    return start_thread(threads, &defaults, start, arg);
}

static void join(uintptr_t thread)
{
    if (thread)
        pthread_join((pthread_t)thread, NULL);
}

void filch_thread_end(struct filch_threads *threads)
{
    /* ORDER(ended): a thread is joined only after it has been created. */
    uintptr_t previous = atom_swap(&threads->last_ended, (uintptr_t)pthread_self(), acq_rel);
    count_out(threads);
    join(previous);
}

static bool none_runs(void *ctx)
{
    struct filch_threads *threads = ctx;
    return atom_load(&threads->running, seq_cst) == 0; /* ORDER(event) */
}

void filch_threads_join(struct filch_threads *threads)
{
    filch_event_await(threads, none_runs, threads, FILCH_FOREVER);
    join(atom_load(&threads->last_ended, acquire)); /* ORDER(ended) */
}
