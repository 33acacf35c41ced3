/* Ways to time a call of filch's, for filch_calls.c. */
#include "filch_runner.h"

#include <stdlib.h>

static void number_tasks(filch_task *tasks, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tasks[i] = numbered(first + i);
}

struct outcome finish(struct stopwatch watch, size_t size)
{
    tally_await(size);
    struct outcome outcome = stop_stopwatch(watch, size);
    tally_check_numbered(size);
    return outcome;
}

struct outcome time_each(size_t size, void (*call)(filch_pool *pool, size_t number))
{
    filch_pool *pool = open_pool(POOL_FIXED);
    struct stopwatch watch = start_stopwatch();

    for (size_t i = 0; i < size; i++)
        call(pool, i);
    return finish(watch, size);
}

struct outcome time_each_gated(size_t size, void (*call)(filch_pool *pool, size_t number))
{
    gate_close(open_pool(POOL_FIXED));
    struct outcome outcome = time_each(size, call);
    gate_open();
    MUST(filch_wait_idle(trial.pool, FILCH_FOREVER));
    return outcome;
}

struct outcome time_bursts(size_t size, void (*call)(filch_task *, filch_future **, size_t))
{
    filch_task *tasks = allocate(trial.burst, sizeof *tasks);
    filch_future **futures = allocate(trial.burst, sizeof(filch_future *));

    open_pool(POOL_FIXED);
    struct stopwatch watch = start_stopwatch();
    for (size_t done = 0; done < size; done += trial.burst) {
        number_tasks(tasks, done, next_burst(done, size));
        call(tasks, futures, next_burst(done, size));
    }
    struct outcome outcome = finish(watch, size);
    free(futures);
    free(tasks);
    return outcome;
}
