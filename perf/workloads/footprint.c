/* Workloads that measure what a pool costs while it does nothing: memory and idle CPU. */
#include "workload.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sem_t arrived;
static pthread_barrier_t gate;

static void *wait_at_gate(void *arg)
{
    sem_post(&arrived);
    pthread_barrier_wait(&gate);
    return arg;
}

void gate_close(void *pool)
{
    static bool ready;

    if (!ready) {
        sem_init(&arrived, 0, 0);
        pthread_barrier_init(&gate, NULL, (unsigned)trial.shape.workers + 1);
        ready = true;
    }
    for (size_t i = 0; i < trial.shape.workers; i++) {
        trial.contestant.execute(pool, wait_at_gate, NULL);
        while (sem_wait(&arrived) != 0)
            continue;
    }
}

void gate_open(void)
{
    pthread_barrier_wait(&gate);
}

static double resident_bytes(void)
{
    char line[256];
    FILE *statm = fopen("/proc/self/statm", "re");

    REQUIRE(statm && fgets(line, sizeof line, statm), "cannot read /proc/self/statm");
    fclose(statm);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* The figure is resident bytes per queued task; only a process's first round shows it. A pool that
 * has already grown by 24 bytes for each of size tasks is given no more. */
static struct outcome memory(size_t size)
{
    const size_t step = 1 << 16;
    const double enough = 1e6 + 24 * (double)size;
    size_t queued = 0;

    trial.shape.capacity = NO_BOUND;
    void *pool = open_pool(POOL_FIXED);
    gate_close(pool);

    double before = resident_bytes();
    struct stopwatch watch = start_stopwatch();
    while (queued < size && (queued % step || resident_bytes() - before < enough))
        trial.contestant.execute(pool, numbered_task, to_arg(queued++));
    struct outcome outcome = stop_stopwatch(watch, queued);
    outcome.figure = (resident_bytes() - before) / (double)queued;

    tally_check(0, 0);
    gate_open();
    flush_pool();
    tally_await(queued);
    tally_check_numbered(queued);
    return outcome;
}

/* The figure is us of CPU per second, over size ms, in the threads of a pool that has had work. */
static struct outcome idle(size_t size)
{
    const size_t tasks = 1000;
    void *pool = open_pool(POOL_FIXED);

    for (size_t i = 0; i < tasks; i++)
        trial.contestant.execute(pool, numbered_task, to_arg(i));
    flush_pool();
    tally_await(tasks);
    tally_check_numbered(tasks);
    sleep_for((int64_t)size * MS / 2);

    int64_t own = read_clock(CLOCK_THREAD_CPUTIME_ID);
    struct stopwatch watch = start_stopwatch();
    sleep_for((int64_t)size * MS);
    struct outcome outcome = stop_stopwatch(watch, size);
    own = read_clock(CLOCK_THREAD_CPUTIME_ID) - own;

    outcome.cpu = outcome.cpu > own ? outcome.cpu - own : 0;
    outcome.figure = (double)outcome.cpu / (double)size;
    return outcome;
}

const struct workload footprint_workloads[] = {
    {"memory", memory, CAN_QUEUE},
    {"idle", idle, CAN_QUEUE},
    {0},
};
