/* Defaults, small queries, and the error that each call gives for a bad argument (section A). */
#include "support/unit.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

SUITE(arguments);

static void assert_refused(filch_config config)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_pool_create(&pool, &config), -EINVAL);
    cr_assert_null(pool);
}

Test(arguments, config_init_gives_the_stated_defaults)
{
    filch_config config;
    memset(&config, 0xff, sizeof config);
    filch_config_init(&config);
    cr_assert_eq(config.core_threads, filch_cpu_count());
    cr_assert_eq(config.max_threads, 0);
    cr_assert_eq(config.max_spare_threads, 256);
    cr_assert_eq(config.keep_alive, 60 * FILCH_SECONDS);
    cr_assert_not(config.core_timeout);
    cr_assert_eq(config.queue_capacity, 1 << 20);
    cr_assert_eq(config.scheduling, FILCH_STEALING);
    cr_assert_eq(config.growth, FILCH_GROW_WHEN_BUSY);
    cr_assert_eq(config.policy, FILCH_BLOCK);
    cr_assert_null(config.threads.name);
    cr_assert_null(config.hooks.before_execute);
    cr_assert_null(config.reserved[7]);
}

Test(arguments, null_config_means_one_worker_per_cpu)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_pool_create(&pool, NULL), 0);
    cr_assert_eq(stats_of(pool).core_threads, filch_cpu_count());
    cr_assert_eq(stats_of(pool).max_threads, filch_cpu_count());
    cr_assert_eq(run_on(pool, identity, pool), pool);
    must_destroy(pool);
}

Test(arguments, cpu_count_honours_the_affinity_mask)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert_eq(filch_cpu_count(), 1);
}

Test(arguments, now_is_the_monotonic_clock)
{
    struct timespec time;
    int64_t before = filch_now();
    cr_assert_eq(clock_gettime(CLOCK_MONOTONIC, &time), 0);
    int64_t between = time.tv_sec * FILCH_SECONDS + time.tv_nsec;
    cr_assert_leq(before, between);
    cr_assert_leq(between, filch_now());
}

Test(arguments, the_library_has_the_version_of_its_headers)
{
    cr_assert_str_eq(filch_version(), FILCH_VERSION_STRING);
}

Test(arguments, strerror_tells_every_code_apart)
{
    const int codes[] = {0,          -EINVAL, -EAGAIN,  -ESHUTDOWN, -ENOMEM, -ETIMEDOUT,
                         -ECANCELED, -EINTR,  -EDEADLK, -EPERM,     -EBUSY,  FILCH_EFAILED};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        for (size_t j = 0; j < i; j++)
            cr_assert_str_neq(filch_strerror(codes[i]), filch_strerror(codes[j]));
    cr_assert_str_not_empty(filch_strerror(INT_MIN));
    cr_assert_str_not_empty(filch_strerror(INT_MAX));
}

Test(arguments, A1_create_checks_sizes_and_keep_alive)
{
    assert_refused(classic_config(FILCH_FIFO, -1, 1, 1));
    assert_refused(classic_config(FILCH_FIFO, 1, -1, 1));
    assert_refused(classic_config(FILCH_FIFO, 0, 0, 1));
    assert_refused(classic_config(FILCH_FIFO, 3, 2, 1));
    assert_refused(classic_config(FILCH_FIFO, FILCH_MAX_THREADS + 1, INT_MAX, 1));

    filch_config config = fixed_config(FILCH_FIFO, 1);
    config.keep_alive = -1;
    assert_refused(config);
    config = fixed_config(FILCH_STEALING, 1);
    config.max_spare_threads = -1;
    assert_refused(config);
    cr_assert_eq(filch_pool_create(NULL, NULL), -EINVAL);
}

Test(arguments, create_refuses_unknown_choices)
{
    const filch_config good = fixed_config(FILCH_FIFO, 1);
    filch_config bad[] = {good, good, good};
    bad[0].scheduling = (filch_scheduling)99;
    bad[1].growth = (filch_growth)99;
    bad[2].policy = (filch_policy)99;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(bad[i]);
}

Test(arguments, create_refuses_reserved_fields_in_use)
{
    const filch_config good = fixed_config(FILCH_FIFO, 1);
    filch_config bad[] = {good, good, good};
    bad[0].reserved[0] = bad;
    bad[1].threads.reserved[0] = bad;
    bad[2].hooks.reserved[0] = bad;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(bad[i]);
}

Test(arguments, a_huge_max_is_clamped)
{
    filch_pool *pool = classic_pool(FILCH_FIFO, 0, 1 << 29, FILCH_HANDOFF);
    cr_assert_eq(stats_of(pool).max_threads, FILCH_MAX_THREADS);
    cr_assert_eq(filch_resize(pool, 1, INT_MAX), 0);
    cr_assert_eq(stats_of(pool).max_threads, FILCH_MAX_THREADS);
    cr_assert_eq(run_on(pool, identity, pool), pool);
    must_destroy(pool);
}

TestOnBoth(arguments, A1_setters_change_nothing_on_error)
{
    filch_pool *pool = classic_pool(scheduling, 2, 4, 8);
    cr_assert_eq(filch_resize(pool, -1, 3), -EINVAL);
    cr_assert_eq(filch_resize(pool, 3, 1), -EINVAL);
    cr_assert_eq(filch_resize(pool, 0, 0), -EINVAL);
    cr_assert_eq(filch_resize(pool, FILCH_MAX_THREADS + 1, INT_MAX), -EINVAL);
    cr_assert_eq(filch_set_keep_alive(pool, -1), -EINVAL);
    cr_assert_eq(filch_set_policy(pool, (filch_policy)99), -EINVAL);
    cr_assert_eq(filch_prestart(pool, -1), -EINVAL);

    filch_stats stats = stats_of(pool);
    cr_assert_eq(stats.core_threads, 2);
    cr_assert_eq(stats.max_threads, 4);
    cr_assert_eq(stats.threads, 0);
    must_destroy(pool);
}

Test(arguments, A2_core_timeout_needs_a_keep_alive_in_either_order)
{
    filch_config config = fixed_config(FILCH_FIFO, 1);
    config.keep_alive = 0;
    filch_pool *pool = pool_from(config);
    config.core_timeout = true;
    assert_refused(config);

    cr_assert_eq(filch_set_core_timeout(pool, true), -EINVAL);
    cr_assert_eq(filch_set_keep_alive(pool, 1), 0);
    cr_assert_eq(filch_set_core_timeout(pool, true), 0);
    cr_assert_eq(filch_set_keep_alive(pool, 0), -EINVAL);
    must_destroy(pool);
}

Test(arguments, capacity_cannot_change_to_or_from_handoff_or_unbounded)
{
    const size_t specials[] = {FILCH_HANDOFF, FILCH_UNBOUNDED};
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        filch_pool *bounded = classic_pool(FILCH_FIFO, 1, 1, 4);
        filch_pool *special = classic_pool(FILCH_FIFO, 1, 1, specials[i]);
        cr_assert_eq(filch_set_queue_capacity(bounded, specials[i]), -EINVAL);
        cr_assert_eq(filch_set_queue_capacity(special, 4), -EINVAL);
        must_destroy(bounded);
        must_destroy(special);
    }
}

TestOnBoth(arguments, A3_a_null_task_is_never_a_rejection)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_future *future = NULL;
    const filch_task empty = {0};
    cr_assert_eq(filch_execute(pool, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_shutdown(pool), 0);

    cr_assert_eq(filch_execute(pool, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_execute_batch(pool, NULL, 1, NULL), -EINVAL);
    cr_assert_eq(filch_execute_batch(pool, &empty, 1, NULL), -EINVAL);
    cr_assert_eq(filch_submit(pool, NULL, NULL, &future), -EINVAL);
    cr_assert_eq(filch_submit(pool, identity, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_submit_task(pool, empty, &future), -EINVAL);
    cr_assert_eq(filch_offer(pool, empty, 0, &future), -EINVAL);
    cr_assert_eq(filch_schedule(pool, 0, NULL, NULL, &future), -EINVAL);
    cr_assert_eq(filch_schedule_at_fixed_rate(pool, 0, 1, NULL, NULL, &future), -EINVAL);
    cr_assert_eq(filch_schedule_with_fixed_delay(pool, 0, 1, NULL, NULL, &future), -EINVAL);
    cr_assert_eq(filch_invoke(pool, NULL, NULL, NULL), -EINVAL);
    cr_assert_null(future);
    cr_assert_eq(stats_of(pool).rejected, 0);
    must_destroy(pool);
}

Test(arguments, submitting_needs_a_pool)
{
    filch_future *future = NULL;
    const filch_task task = {.fn = identity};
    cr_assert_eq(filch_execute(NULL, identity, NULL), -EINVAL);
    cr_assert_eq(filch_execute_batch(NULL, &task, 1, NULL), -EINVAL);
    cr_assert_eq(filch_submit(NULL, identity, NULL, &future), -EINVAL);
    cr_assert_eq(filch_submit_task(NULL, task, &future), -EINVAL);
    cr_assert_eq(filch_offer(NULL, task, 0, &future), -EINVAL);
    cr_assert_eq(filch_schedule(NULL, 0, identity, NULL, &future), -EINVAL);
    cr_assert_eq(filch_schedule_at_fixed_rate(NULL, 0, 1, identity, NULL, &future), -EINVAL);
    cr_assert_eq(filch_schedule_with_fixed_delay(NULL, 0, 1, identity, NULL, &future), -EINVAL);
    cr_assert_eq(filch_invoke(NULL, identity, NULL, NULL), -EINVAL);
    cr_assert_null(future);
}

Test(arguments, managing_needs_a_pool)
{
    filch_stats stats;
    filch_worker_stats worker;
    cr_assert_eq(filch_pool_destroy(NULL), -EINVAL);
    cr_assert_eq(filch_wait_idle(NULL, 0), -EINVAL);
    cr_assert_eq(filch_shutdown(NULL), -EINVAL);
    cr_assert_eq(filch_shutdown_now(NULL, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_await_termination(NULL, 0), -EINVAL);
    cr_assert_eq(filch_resize(NULL, 1, 1), -EINVAL);
    cr_assert_eq(filch_set_keep_alive(NULL, 1), -EINVAL);
    cr_assert_eq(filch_set_core_timeout(NULL, false), -EINVAL);
    cr_assert_eq(filch_set_queue_capacity(NULL, 1), -EINVAL);
    cr_assert_eq(filch_set_policy(NULL, FILCH_ABORT), -EINVAL);
    cr_assert_eq(filch_prestart(NULL, 1), -EINVAL);
    cr_assert_eq(filch_pool_stats(NULL, &stats), -EINVAL);
    cr_assert_eq(filch_pool_worker_stats(NULL, &worker, 1), -EINVAL);
}

Test(arguments, results_need_somewhere_to_go)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    filch_task *pending = NULL;
    size_t count = 0;
    filch_worker_stats worker;
    cr_assert_eq(filch_pool_stats(pool, NULL), -EINVAL);
    cr_assert_eq(filch_pool_worker_stats(pool, NULL, 1), -EINVAL);
    cr_assert_eq(filch_pool_worker_stats(pool, &worker, -1), -EINVAL);
    cr_assert_eq(filch_shutdown_now(pool, &pending, NULL), -EINVAL);
    cr_assert_eq(filch_shutdown_now(pool, NULL, &count), -EINVAL);
    cr_assert_eq(filch_pool_state(pool), FILCH_RUNNING);
    must_destroy(pool);
}

static void never_called(filch_future *future, void *ctx)
{
    (void)future;
    (void)ctx;
    cr_assert_fail("a refused callback ran");
}

Test(arguments, future_calls_need_a_future)
{
    cr_assert_eq(filch_future_get(NULL, 0, NULL), -EINVAL);
    cr_assert_not(filch_future_cancel(NULL, true));
    cr_assert_eq(filch_future_cancel_after(NULL, 0), -EINVAL);
    cr_assert_eq(filch_future_on_done(NULL, never_called, NULL), -EINVAL);
    cr_assert_null(filch_future_arg(NULL));
    filch_future_release(NULL);

    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    filch_future *future = must_submit(pool, identity, NULL);
    cr_assert_eq(filch_future_on_done(future, NULL, NULL), -EINVAL);
    cr_assert_eq(finish(future), 0);
    must_destroy(pool);
}

Test(arguments, group_calls_need_a_group_and_a_task)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    filch_group *group = NULL;
    cr_assert_eq(filch_group_create(NULL, pool), -EINVAL);
    cr_assert_eq(filch_group_create(&group, NULL), -EINVAL);
    cr_assert_eq(filch_group_run(NULL, identity, NULL), -EINVAL);
    cr_assert_eq(filch_group_run_task(NULL, (filch_task){.fn = identity}), -EINVAL);
    cr_assert_eq(filch_group_wait(NULL, 0), -EINVAL);
    filch_group_cancel(NULL);
    filch_group_destroy(NULL);

    group = must_create_group(pool);
    cr_assert_eq(filch_group_run(group, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_group_run_task(group, (filch_task){0}), -EINVAL);
    cr_assert_eq(filch_group_wait(group, 0), 0);
    filch_group_destroy(group);
    must_destroy(pool);
}
