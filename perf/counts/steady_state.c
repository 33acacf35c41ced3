/* Checks that a local task and a fork need no shared write, fence or system call, and that the
 * same counters do see those of a submit from outside.
 *
 * Two workers do the same work in the same window, so a line of the pool's that either wrote would
 * show as shared. Neither runs dry, so neither steals. */
#include "basics.h"
#include "deques/platform.h"
#include "perf/counts/ledger.h"
#include "runtime/os/os.h"

#include <filch/filch.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    THREADS = 2,
    STEPS = 10000, /* by each thread, to warm up and then again to be counted */
    BALLAST = 8,
    SKIPPED = 77
};

static filch_pool *pool;
static pthread_barrier_t everyone;
static _Thread_local size_t steps_taken;

/* At each tick of this clock a worker looks for starved tasks, with a few RMWs. That cost is per
 * tick rather than per task, so the clock stands still here. */
__typeof__(filch_coarse_now) __wrap_filch_coarse_now;
int64_t __wrap_filch_coarse_now(void)
{
    return 1;
}

/* The workers and the main thread meet twice, and are all outside the library in between. */
static void hold_still(void (*action)(void))
{
    pthread_barrier_wait(&everyone);
    if (action)
        action();
    pthread_barrier_wait(&everyone);
}

/* False once the counted steps are over. */
static bool take_step(void)
{
    if (++steps_taken % STEPS == 0)
        hold_still(NULL);
    return steps_taken < 2 * (size_t)STEPS;
}

static void execute(filch_fn fn)
{
    REQUIRE(filch_execute(pool, fn, NULL) == 0, "a task was refused");
}

static void *nothing(void *arg)
{
    return arg;
}

static void *relay(void *arg)
{
    if (take_step())
        execute(relay);
    return arg;
}

/* Older work lies in the deque, as it does in any recursion: its last item can cost a CAS. */
static void *run_local_tasks(void *arg)
{
    hold_still(NULL);
    for (int i = 0; i < BALLAST; i++)
        execute(nothing);
    execute(relay);
    return arg;
}

static void *run_forks(void *arg)
{
    filch_job ballast;
    filch_job job;

    hold_still(NULL);
    filch_fork(&ballast, nothing, NULL);
    while (take_step()) {
        filch_fork(&job, nothing, NULL);
        filch_join(&job);
    }
    filch_join(&ballast);
    return arg;
}

static void *submit_from_outside(void *arg)
{
    for (int i = 0; i < STEPS; i++)
        execute(nothing);
    return arg;
}

static void begin(void)
{
    filch_config config;

    filch_config_init(&config);
    config.core_threads = THREADS;
    REQUIRE(filch_pool_create(&pool, &config) == 0 && filch_prestart(pool, THREADS) == THREADS,
            "cannot start a pool");
}

static struct counts end(void)
{
    REQUIRE(filch_wait_idle(pool, FILCH_FOREVER) == 0, "cannot wait for the pool");
    close_window();
    REQUIRE(filch_pool_destroy(pool) == 0, "cannot destroy the pool");
    return collect_counts();
}

static void check_needs_nothing(const char *what, filch_fn on_each_worker)
{
    begin();
    for (int i = 0; i < THREADS; i++)
        execute(on_each_worker);
    hold_still(NULL); /* each worker has one */
    hold_still(open_window);
    hold_still(close_window);
    struct counts counts = end();
    uint64_t writes = counts.of[SHARED_RMWS] + counts.of[SHARED_STORES];
    uint64_t calls =
        counts.of[MEMBARRIERS] + counts.of[FUTEXES] + counts.of[YIELDS] + counts.of[MAPPINGS];

    REQUIRE(writes == 0 && counts.of[FULL_FENCES] == 0 && calls == 0,
            "%s made %" PRIu64 " shared writes, %" PRIu64 " fences and %" PRIu64 " system calls",
            what, writes, counts.of[FULL_FENCES], calls);
}

/* Every submit moves the queue's tail, and stores to a slot that a worker reads. */
static void check_outside_submits(void)
{
    static const enum count kinds[] = {SHARED_RMWS, SHARED_STORES, HOTTEST_RMWS, FULL_FENCES};

    begin();
    open_window();
    join_threads(start_threads(THREADS, submit_from_outside, NULL), THREADS);
    struct counts counts = end();
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        REQUIRE(counts.of[kinds[i]] >= THREADS * (uint64_t)STEPS,
                "count %d is %" PRIu64 ", less than one for each outside submit", kinds[i],
                counts.of[kinds[i]]);
    REQUIRE(counts.of[LINE_MOVES] > 0, "two threads wrote the tail, but no line moved");
}

static void check_system_calls(void)
{
    _Atomic(uint32_t) word = 0;

    open_window();
    filch_heavy_fence();
    filch_futex_wake(&word);
    filch_yield();
    filch_pages_discard(NULL, 0);
    close_window();
    struct counts counts = collect_counts();
    for (enum count call = MEMBARRIERS; call <= MAPPINGS; call++)
        REQUIRE(counts.of[call] == 1, "count %d is %" PRIu64 ", not 1", call, counts.of[call]);
}

int main(void)
{
    if (!filch_heavy_fence_works()) {
        puts("Skipped: without membarrier, every push and pop is fenced.");
        return SKIPPED;
    }
    REQUIRE(pthread_barrier_init(&everyone, NULL, THREADS + 1) == 0, "cannot make a barrier");
    check_system_calls();
    check_outside_submits();
    check_needs_nothing("local tasks", run_local_tasks);
    check_needs_nothing("forks", run_forks);
    return 0;
}
