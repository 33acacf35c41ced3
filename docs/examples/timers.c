/* A task delayed by 1 s; then a 3 s task with a first delay of 1 s and a period of 2 s.
 * At a fixed rate it starts every 3 s, since runs never overlap. With a fixed delay, every 5 s.
 * Usage: timers [MILLISECONDS_PER_SECOND] */
#include "example.h"

#include <filch/executor.h>

#include <semaphore.h>
#include <stdio.h>

static int64_t second;

struct series {
    const char *name;
    int64_t origin;
    sem_t started;
};

static void *announce(void *arg)
{
    struct series *series = arg;
    printf("%s: starts at %.1f s\n", series->name,
           (double)(filch_now() - series->origin) / (double)second);
    return NULL;
}

static void *work_three_seconds(void *arg)
{
    struct series *series = arg;
    announce(series);
    sem_post(&series->started);
    filch_sleep(3 * second); /* cut short by the cancel */
    return NULL;
}

static void run_once(filch_pool *pool)
{
    struct series series = {.name = "delayed", .origin = filch_now()};
    filch_future *future;
    MUST(filch_schedule(pool, second, announce, &series, &future));
    MUST(filch_future_get(future, FILCH_FOREVER, NULL));
    filch_future_release(future);
}

typedef int schedule_fn(filch_pool *, int64_t, int64_t, filch_fn, void *, filch_future **);

static void run_three_times(filch_pool *pool, const char *name, schedule_fn *schedule)
{
    struct series series = {.name = name, .origin = filch_now()};
    filch_future *future;
    sem_init(&series.started, 0, 0);
    MUST(schedule(pool, second, 2 * second, work_three_seconds, &series, &future));
    for (int i = 0; i < 3; i++)
        sem_wait(&series.started);

    filch_future_cancel(future, true);
    filch_future_get(future, FILCH_FOREVER, NULL); /* -ECANCELED: no run uses series any more */
    filch_future_release(future);
    sem_destroy(&series.started);
}

int main(int argc, char **argv)
{
    second = number_argument(argc, argv, "milliseconds per second", 1000) * FILCH_MILLISECONDS;
    filch_pool *pool;
    MUST(filch_new_scheduled_thread_pool(&pool, 2, NULL));
    run_once(pool);
    run_three_times(pool, "fixed rate", filch_schedule_at_fixed_rate);
    run_three_times(pool, "fixed delay", filch_schedule_with_fixed_delay);
    return MUST(filch_pool_destroy(pool));
}
