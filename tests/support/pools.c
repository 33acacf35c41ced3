/* Pool builders, and calls that abort the test unless they succeed. */
#include "support/pools.h"

#include "support/check.h"

#include <errno.h>

filch_config fixed_config(filch_scheduling scheduling, int threads)
{
    filch_config config;
    filch_config_init(&config);
    config.scheduling = scheduling;
    config.core_threads = threads;
    return config;
}

filch_config classic_config(filch_scheduling scheduling, int core, int max, size_t capacity)
{
    filch_config config = fixed_config(scheduling, core);
    config.max_threads = max;
    config.queue_capacity = capacity;
    config.growth = FILCH_GROW_WHEN_FULL;
    config.policy = FILCH_ABORT;
    return config;
}

filch_pool *pool_from(filch_config config)
{
    filch_pool *pool = NULL;
    REQUIRE_EQ(filch_pool_create(&pool, &config), 0);
    return pool;
}

filch_pool *fixed_pool(filch_scheduling scheduling, int threads)
{
    return pool_from(fixed_config(scheduling, threads));
}

filch_pool *classic_pool(filch_scheduling scheduling, int core, int max, size_t capacity)
{
    return pool_from(classic_config(scheduling, core, max, capacity));
}

void occupy(filch_pool *pool, struct gate *gate, int count)
{
    for (int i = 0; i < count; i++) {
        int arrived = gate->arrivals;
        must_execute(pool, gate_hold, gate);
        gate_await_arrivals(gate, arrived + 1);
    }
}

filch_stats stats_of(const filch_pool *pool)
{
    filch_stats stats;
    REQUIRE_EQ(filch_pool_stats(pool, &stats), 0);
    return stats;
}

filch_stats stats_at_rest(filch_pool *pool)
{
    REQUIRE_EQ(filch_wait_idle(pool, PATIENCE), 0);
    return stats_of(pool);
}

void must_destroy(filch_pool *pool)
{
    REQUIRE_EQ(filch_pool_destroy(pool), 0);
}

void must_execute(filch_pool *pool, filch_fn fn, void *arg)
{
    REQUIRE_EQ(filch_execute(pool, fn, arg), 0);
}

filch_future *must_submit(filch_pool *pool, filch_fn fn, void *arg)
{
    filch_future *future = NULL;
    REQUIRE_EQ(filch_submit(pool, fn, arg, &future), 0);
    return future;
}

filch_future *must_submit_task(filch_pool *pool, filch_task task)
{
    filch_future *future = NULL;
    REQUIRE_EQ(filch_submit_task(pool, task, &future), 0);
    return future;
}

filch_future *must_schedule(filch_pool *pool, int64_t delay, filch_fn fn, void *arg)
{
    filch_future *future = NULL;
    REQUIRE_EQ(filch_schedule(pool, delay, fn, arg, &future), 0);
    return future;
}

filch_group *must_create_group(filch_pool *pool)
{
    filch_group *group = NULL;
    REQUIRE_EQ(filch_group_create(&group, pool), 0);
    return group;
}

int finish(filch_future *future)
{
    int code = filch_future_get(future, PATIENCE, NULL);
    REQUIRE(code != -ETIMEDOUT);
    filch_future_release(future);
    return code;
}

int cancel_and_finish(filch_future *future)
{
    REQUIRE(filch_future_cancel(future, true));
    return finish(future);
}

void *run_on(filch_pool *pool, filch_fn fn, void *arg)
{
    filch_future *future = must_submit(pool, fn, arg);
    void *result = NULL;
    REQUIRE_EQ(filch_future_get(future, PATIENCE, &result), 0);
    filch_future_release(future);
    return result;
}
