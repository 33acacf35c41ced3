/* Hosts with little room: one CPU, far more workers than CPUs, and the smallest stacks. */
#include "guest/workout.h"

#include <sched.h>

enum {
    CROWD = 1000
};

static void one_cpu(struct rng *rng)
{
    cpu_set_t all;
    cpu_set_t one;
    REQUIRE_EQ(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE_EQ(sched_setaffinity(0, sizeof one, &one), 0);

    filch_config defaults;
    filch_config_init(&defaults);
    REQUIRE_EQ(defaults.core_threads, 1);
    workout_on_new_pool(defaults);
    struct load load;
    load_start(&load, fixed_config(rng_scheduling(rng), 4), rng);
    load_await_workouts(&load, 4);
    load_finish(&load);
    REQUIRE_EQ(sched_setaffinity(0, sizeof all, &all), 0);
}

static void gather_all_workers(filch_pool *pool)
{
    struct latch latch = {.parties = CROWD};
    for (int i = 0; i < CROWD; i++)
        must_execute(pool, latch_meet, &latch);
    REQUIRE_EQ(stats_at_rest(pool).threads, CROWD);
}

static void thousand_workers(struct rng *rng)
{
    struct factory_counts threads = {0};
    filch_config config = fixed_config(rng_scheduling(rng), CROWD);
    config.threads = counting_factory(&threads);
    config.threads.stack_size = 256 << 10;
    filch_pool *pool = pool_from(config);
    gather_all_workers(pool); /* by starting them */
    workout(pool);
    gather_all_workers(pool); /* by waking them */
    must_destroy(pool);
    REQUIRE_EQ(threads.created, CROWD);
    REQUIRE_EQ(threads.exited, CROWD);
}

static void *measure_stack(void *size)
{
    pthread_attr_t attr;
    REQUIRE_EQ(pthread_getattr_np(pthread_self(), &attr), 0);
    REQUIRE_EQ(pthread_attr_getstacksize(&attr, size), 0);
    pthread_attr_destroy(&attr);
    return NULL;
}

static void small_stacks(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 3);
    config.threads.stack_size = 1; /* which means the least that the C library allows */
    filch_pool *pool = pool_from(config);
    size_t size = 0;
    run_on(pool, measure_stack, &size);
    REQUIRE(size <= 2 << 20); /* sanitizers add up to this much */
    workout(pool);
    must_destroy(pool);
}

int main(int argc, char **argv)
{
    /* Small stacks come first, while no larger one is there to be reused. */
    const struct scenario scenarios[] = {SCENARIO(small_stacks), SCENARIO(one_cpu),
                                         SCENARIO(thousand_workers)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
