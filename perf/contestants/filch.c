/* filch itself: "filch" is the native pool with its defaults, and "classic" is the FIFO pool that
 * executor.h makes. They differ only in how the pool is created. */
#include "filch_runner.h"
#include "recursion.h"

#include <string.h>

static inline size_t fork_both(task_fn fn, void *left, void *right)
{
    filch_job job;

    filch_fork(&job, fn, right);
    size_t own = from_arg(fn(left));
    return own + from_arg(filch_join(&job));
}

static void *create_native(const struct pool_shape *shape)
{
    filch_config config;
    filch_pool *pool;

    filch_config_init(&config);
    config.core_threads = (int)shape->workers;
    if (shape->capacity)
        config.queue_capacity = shape->capacity;
    MUST(filch_pool_create(&pool, &config));
    return pool;
}

static void *create_classic(const struct pool_shape *shape)
{
    int threads = (int)shape->workers;
    filch_pool *pool;

    if (shape->kind == POOL_CACHED)
        MUST(filch_new_cached_thread_pool(&pool, NULL));
    else if (shape->kind == POOL_SCHEDULED)
        MUST(filch_new_scheduled_thread_pool(&pool, threads, NULL));
    else if (shape->capacity)
        MUST(filch_new_thread_pool_executor(&pool, threads, threads, 0, FILCH_SECONDS,
                                            shape->capacity, NULL, FILCH_BLOCK));
    else
        MUST(filch_new_fixed_thread_pool(&pool, threads, NULL));
    return pool;
}

static void destroy(void *pool)
{
    MUST(filch_pool_destroy(pool));
}

static void execute(void *pool, task_fn fn, void *arg)
{
    MUST(filch_execute(pool, fn, arg));
}

static void *submit(void *pool, task_fn fn, void *arg)
{
    filch_future *future;

    MUST(filch_submit(pool, fn, arg, &future));
    return future;
}

void *take_result(void *future)
{
    void *result;

    MUST(filch_future_get(future, FILCH_FOREVER, &result));
    filch_future_release(future);
    return result;
}

static void *schedule(void *pool, int64_t delay, task_fn fn, void *arg)
{
    filch_future *future;

    MUST(filch_schedule(pool, delay, fn, arg, &future));
    return future;
}

static bool cancel(void *future)
{
    bool cancelled = filch_future_cancel(future, false);

    filch_future_release(future);
    return cancelled;
}

static void *enter(void *pool, task_fn fn, void *arg)
{
    void *result;

    MUST(filch_invoke(pool, fn, arg, &result));
    return result;
}

static void loop(void *pool, size_t count, range_fn body, void *context)
{
    MUST(filch_parallel_for(pool, 0, count, 0, body, context));
}

static void group(void *pool, size_t count, task_fn fn)
{
    filch_group *members;

    MUST(filch_group_create(&members, pool));
    for (size_t i = 0; i < count; i++)
        MUST(filch_group_run(members, fn, to_arg(i)));
    MUST(filch_group_wait(members, FILCH_FOREVER));
    filch_group_destroy(members);
}

struct contestant contestant_named(const char *name)
{
    bool classic = strstr(name, "classic") != NULL;

    return (struct contestant){.can = classic ? ~0U : ~(unsigned)CAN_CACHE,
                               .create = classic ? create_classic : create_native,
                               .destroy = destroy,
                               .execute = execute,
                               .spawn = execute,
                               .submit = submit,
                               .get = take_result,
                               .schedule = schedule,
                               .cancel = cancel,
                               .enter = enter,
                               .recursion = &recursion,
                               .loop = loop,
                               .group = group,
                               .own_workloads = filch_workloads};
}
