/* Workloads that time a stream of tasks or timers. The size is how many. */
#include "workload.h"

#include <stdatomic.h>
#include <stdlib.h>

static void execute_range(void *pool, size_t begin, size_t end)
{
    void (*execute)(void *, task_fn, void *) = trial.contestant.execute;

    for (size_t i = begin; i < end; i++)
        execute(pool, numbered_task, to_arg(i));
    flush_pool();
}

struct production {
    size_t size;
    atomic_size_t next_share;
    pthread_barrier_t start;
};

static void *produce(void *arg)
{
    struct production *production = arg;
    size_t share = atomic_fetch_add(&production->next_share, 1);

    pthread_barrier_wait(&production->start);
    execute_range(trial.pool, production->size * share / trial.producers,
                  production->size * (share + 1) / trial.producers);
    return NULL;
}

/* Outside threads, this one among them, submit as fast as they can. */
static struct outcome execute(size_t size)
{
    struct production production = {.size = size};

    open_pool(POOL_FIXED);
    pthread_barrier_init(&production.start, NULL, (unsigned)trial.producers);
    pthread_t *others = start_threads(trial.producers - 1, produce, &production);

    struct stopwatch watch = start_stopwatch();
    produce(&production);
    join_threads(others, trial.producers - 1);
    tally_await(size);
    struct outcome outcome = stop_stopwatch(watch, size);

    tally_check_numbered(size);
    pthread_barrier_destroy(&production.start);
    return outcome;
}

/* Submit a burst, wait for it, and rest for the gap, which is not counted as wall time. */
static struct outcome bursts(size_t size)
{
    void *pool = open_pool(POOL_FIXED);
    struct stopwatch watch = start_stopwatch();

    for (size_t done = 0; done < size; done += trial.burst) {
        size_t end = done + next_burst(done, size);

        if (trial.gap) {
            int64_t rest_began = now();
            sleep_for((int64_t)trial.gap);
            watch.wall += now() - rest_began;
        }
        execute_range(pool, done, end);
        tally_await(end);
    }
    struct outcome outcome = stop_stopwatch(watch, size);
    tally_check_numbered(size);
    return outcome;
}

/* Begins a burst of futures, ends each, and repeats. */
static struct outcome in_bursts(size_t size, void *(*begin)(size_t), void (*end)(void *, size_t))
{
    void **futures = allocate(trial.burst, sizeof *futures);
    struct stopwatch watch = start_stopwatch();

    for (size_t done = 0; done < size; done += trial.burst) {
        size_t count = next_burst(done, size);

        for (size_t i = 0; i < count; i++)
            futures[i] = begin(done + i);
        for (size_t i = 0; i < count; i++)
            end(futures[i], done + i);
    }
    struct outcome outcome = stop_stopwatch(watch, size);
    free(futures);
    return outcome;
}

static void *submit_numbered(size_t number)
{
    return trial.contestant.submit(trial.pool, numbered_task, to_arg(number));
}

static void get_numbered(void *future, size_t number)
{
    REQUIRE(from_arg(trial.contestant.get(future)) == number, "future %zu is wrong", number);
}

static struct outcome futures(size_t size)
{
    open_pool(POOL_FIXED);
    return in_bursts(size, submit_numbered, get_numbered);
}

static struct outcome cached(size_t size)
{
    open_pool(POOL_CACHED);
    return in_bursts(size, submit_numbered, get_numbered);
}

/* An hour or so ahead, and not in order. */
static void *schedule_numbered(size_t number)
{
    int64_t delay = 3600 * SECOND + (int64_t)(number * 7919 % 1000) * MS;

    return trial.contestant.schedule(trial.pool, delay, numbered_task, to_arg(number));
}

static void cancel_numbered(void *future, size_t number)
{
    REQUIRE(trial.contestant.cancel(future), "timer %zu could not be cancelled", number);
}

static struct outcome timers(size_t size)
{
    open_pool(POOL_SCHEDULED);
    struct outcome outcome = in_bursts(size, schedule_numbered, cancel_numbered);
    tally_check(0, 0);
    return outcome;
}

/* Make a pool, give it a burst of tasks, join it, and repeat. */
static struct outcome lifetimes(size_t size)
{
    struct stopwatch watch = start_stopwatch();

    for (size_t done = 0; done < size; done += trial.burst) {
        void *pool = trial.contestant.create(&trial.shape);

        execute_range(pool, done, done + next_burst(done, size));
        trial.contestant.destroy(pool);
    }
    struct outcome outcome = stop_stopwatch(watch, size);
    tally_check_numbered(size);
    return outcome;
}

/* The root of a tree of this many tasks. */
static void *branch(void *tasks)
{
    size_t below = from_arg(tasks) - 1;

    if (below > 0)
        trial.contestant.spawn(trial.pool, branch, to_arg(below - below / 2));
    if (below > 1)
        trial.contestant.spawn(trial.pool, branch, to_arg(below / 2));
    churn(below, trial.steps);
    tally_add(1);
    return NULL;
}

static struct outcome nested(size_t size)
{
    void *pool = open_pool(POOL_FIXED);
    struct stopwatch watch = start_stopwatch();

    trial.contestant.execute(pool, branch, to_arg(size));
    tally_await(size);
    struct outcome outcome = stop_stopwatch(watch, size);
    tally_check(size, size);
    return outcome;
}

const struct workload task_workloads[] = {
    {"execute", execute, CAN_EXECUTE}, {"bursts", bursts, CAN_EXECUTE},
    {"futures", futures, CAN_EXECUTE}, {"cached", cached, CAN_CACHE},
    {"timers", timers, CAN_SCHEDULE},  {"lifetimes", lifetimes, CAN_JOIN},
    {"nested", nested, CAN_NEST},      {0},
};
