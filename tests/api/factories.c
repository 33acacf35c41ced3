/* Java's constructor and the ready-made executors (section J). */
#include "support/unit.h"

#include <filch/executor.h>
#include <limits.h>

SUITE(factories);

static void assert_sizes(const filch_pool *pool, int core, int max)
{
    cr_assert_eq(stats_of(pool).core_threads, core);
    cr_assert_eq(stats_of(pool).max_threads, max);
    cr_assert_eq(stats_of(pool).threads, 0);
}

static int construct(filch_pool **pool, int core, int max, int64_t keep_alive, int64_t unit)
{
    return filch_new_thread_pool_executor(pool, core, max, keep_alive, unit, 1, NULL, FILCH_ABORT);
}

Test(factories, A1_bad_arguments_make_no_pool)
{
    filch_pool *pool = NULL;
    const int codes[] = {
        construct(NULL, 1, 1, 1, FILCH_SECONDS),
        construct(&pool, -1, 1, 1, FILCH_SECONDS),
        construct(&pool, 1, 0, 1, FILCH_SECONDS),
        construct(&pool, 2, 1, 1, FILCH_SECONDS),
        construct(&pool, 1, 1, -1, FILCH_SECONDS),
        construct(&pool, 1, 1, INT64_MIN, FILCH_DAYS),
        construct(&pool, 1, 1, 1, 0),
        construct(&pool, 1, 1, -1, -1),
        filch_new_thread_pool_executor(&pool, 1, 1, 1, 1, 1, NULL, (filch_policy)99),
        filch_new_single_thread_executor(NULL, NULL),
        filch_new_fixed_thread_pool(NULL, 1, NULL),
        filch_new_fixed_thread_pool(&pool, 0, NULL),
        filch_new_fixed_thread_pool(&pool, FILCH_MAX_THREADS + 1, NULL),
        filch_new_cached_thread_pool(NULL, NULL),
        filch_new_scheduled_thread_pool(NULL, 1, NULL),
        filch_new_scheduled_thread_pool(&pool, -1, NULL),
        filch_new_work_stealing_pool(NULL, 1, NULL),
        filch_new_work_stealing_pool(&pool, -1, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        cr_assert_eq(codes[i], -EINVAL, "call %zu", i);
    cr_assert_null(pool);
}

/* Takes a pool of core 1, max 2 and one place to its maximum, and returns when it went idle. */
static int64_t fill_and_release(filch_pool *pool)
{
    struct gate gate = {0};
    occupy(pool, &gate, 1);
    must_execute(pool, identity, NULL);
    cr_assert_eq(stats_of(pool).threads, 1);
    occupy(pool, &gate, 1);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);
    int64_t released_at = filch_now();
    gate_open(&gate);
    cr_assert_eq(stats_at_rest(pool).completed, 3);
    return released_at;
}

Test(factories, the_constructor_follows_javas_admission_and_scales_keep_alive_by_its_unit)
{
    filch_pool *pool = NULL;
    cr_assert_eq(construct(&pool, 1, 2, 20, FILCH_MILLISECONDS), 0);
    assert_sizes(pool, 1, 2);
    int64_t idle_since = fill_and_release(pool);
    AWAIT(stats_of(pool).threads == 1);
    cr_assert_geq(filch_now() - idle_since, 20 * FILCH_MILLISECONDS);
    must_destroy(pool);
}

Test(factories, a_keep_alive_too_large_to_multiply_means_forever)
{
    filch_pool *pool = NULL;
    cr_assert_eq(construct(&pool, 1, 2, INT64_C(1) << 62, FILCH_SECONDS), 0);
    fill_and_release(pool);
    sleep_for(2 * MOMENT); /* time for a worker to leave, if it wrongly would */
    cr_assert_eq(stats_of(pool).threads, 2);
    must_destroy(pool);
}

Test(factories, the_constructor_takes_a_factory_a_policy_and_int_max)
{
    struct factory_counts threads = {.refuse = false};
    const filch_thread_factory factory = counting_factory(&threads);
    struct held held = {0};
    struct probe extra = {0};
    cr_assert_eq(filch_new_thread_pool_executor(&held.pool, 0, INT_MAX, 1, FILCH_MINUTES,
                                                FILCH_HANDOFF, &factory, FILCH_CALLER_RUNS),
                 0);
    assert_sizes(held.pool, 0, FILCH_MAX_THREADS);
    occupy(held.pool, &held.gate, 1);
    cr_assert_eq(filch_resize(held.pool, 0, 1), 0);
    must_execute(held.pool, probe_run, &extra);
    cr_assert(probe_ran_here(&extra));
    held_finish(&held);
    cr_assert_eq(threads.created, 1);
}

Test(factories, J1_a_fixed_pool_has_n_workers_and_no_bound)
{
    struct held held = {0};
    cr_assert_eq(filch_new_fixed_thread_pool(&held.pool, 3, NULL), 0);
    assert_sizes(held.pool, 3, 3);
    cr_assert_eq(filch_set_core_timeout(held.pool, true), -EINVAL, "its keep-alive is 0");
    occupy(held.pool, &held.gate, 3);
    const uint64_t past_the_native_bound = (1 << 20) + 10000;
    for (uint64_t i = 0; i < past_the_native_bound; i++)
        must_execute(held.pool, identity, NULL);
    cr_assert_eq(stats_of(held.pool).queued, past_the_native_bound);
    cr_assert_eq(stats_of(held.pool).threads, 3);
    held_finish(&held);
}

Test(factories, J1_a_cached_pool_grows_with_demand_and_reuses_its_workers)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_new_cached_thread_pool(&pool, NULL), 0);
    assert_sizes(pool, 0, FILCH_MAX_THREADS);
    for (int i = 0; i < 100; i++)
        run_on(pool, identity, NULL);
    cr_assert_eq(stats_of(pool).largest_threads, 1);
    grow_to(pool, 100);
    grow_to(pool, 100);
    cr_assert_eq(stats_of(pool).largest_threads, 100);
    must_destroy(pool);
}

Test(factories, J1_K4_a_scheduled_pool_grows_one_worker_per_submission_up_to_core)
{
    filch_pool *pool = NULL;
    struct gate gate = {0};
    cr_assert_eq(filch_new_scheduled_thread_pool(&pool, 2, NULL), 0);
    assert_sizes(pool, 2, FILCH_MAX_THREADS);
    for (int timers = 1; timers <= 5; timers++) {
        cr_assert_eq(filch_schedule(pool, MOMENT, gate_hold, &gate, NULL), 0);
        cr_assert_eq(stats_of(pool).threads, timers < 2 ? timers : 2);
    }
    gate_await_arrivals(&gate, 2);
    must_execute(pool, identity, NULL);
    gate_open(&gate);
    AWAIT(stats_of(pool).completed == 6);
    cr_assert_eq(stats_of(pool).largest_threads, 2);
    must_destroy(pool);
}

Test(factories, K4_a_scheduled_pool_of_core_zero_has_one_worker_while_there_is_work)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_new_scheduled_thread_pool(&pool, 0, NULL), 0);
    filch_future *first = must_schedule(pool, 3 * MOMENT, identity, NULL);
    cr_assert_eq(finish(must_schedule(pool, 3 * MOMENT, identity, NULL)), 0);
    cr_assert_eq(finish(first), 0);
    AWAIT(stats_of(pool).threads == 0);
    cr_assert_eq(stats_of(pool).largest_threads, 1);
    must_destroy(pool);
}

static filch_policy discard_it(filch_pool *pool, filch_task task, void *ctx)
{
    (void)pool;
    (void)task;
    (void)ctx;
    return FILCH_DISCARD;
}

Test(factories, J2_V12_a_single_thread_executor_cannot_be_reconfigured)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_new_single_thread_executor(&pool, NULL), 0);
    cr_assert_eq(filch_resize(pool, 2, 2), -EPERM);
    cr_assert_eq(filch_set_keep_alive(pool, MOMENT), -EPERM);
    cr_assert_eq(filch_set_core_timeout(pool, false), -EPERM);
    cr_assert_eq(filch_set_queue_capacity(pool, 10), -EPERM);
    cr_assert_eq(filch_set_policy(pool, FILCH_DISCARD), -EPERM);
    cr_assert_eq(filch_set_rejection_handler(pool, discard_it, NULL), -EPERM);
    cr_assert_eq(filch_set_hooks(pool, &(filch_hooks){0}), 0);
    cr_assert_eq(filch_set_timer_shutdown_policy(pool, false, false), 0);
    assert_sizes(pool, 1, 1);
    must_destroy(pool);
}

Test(factories, J3_a_single_thread_executor_keeps_order_through_failures)
{
    static struct probe tasks[1000];
    filch_pool *pool = NULL;
    cr_assert_eq(filch_new_single_thread_executor(&pool, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        tasks[i].error = i % 3 ? 0 : EIO;
        must_execute(pool, probe_run, &tasks[i]);
    }
    must_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        cr_assert_eq(tasks[i].ticket, tasks[0].ticket + (int)i);
        cr_assert(pthread_equal(tasks[i].thread, tasks[0].thread));
    }
}

Test(factories, a_work_stealing_pool_has_the_native_defaults)
{
    filch_pool *pool = NULL;
    cr_assert_eq(filch_new_work_stealing_pool(&pool, 0, NULL), 0);
    assert_sizes(pool, filch_cpu_count(), filch_cpu_count());
    must_destroy(pool);

    cr_assert_eq(filch_new_work_stealing_pool(&pool, 5, NULL), 0);
    assert_sizes(pool, 5, 5);
    filch_future *timer = must_schedule(pool, FILCH_HOURS, identity, NULL);
    must_destroy(pool);
    cr_assert_eq(finish(timer), -ECANCELED);
}

static void *own_name(void *unused)
{
    (void)unused;
    return (void *)filch_thread_name();
}

Test(factories, J4_K9_each_executor_uses_its_factory_and_runs_timers_after_shutdown)
{
    const filch_thread_factory factory = {.name = "order"};
    filch_pool *pools[4] = {0};
    cr_assert_eq(filch_new_single_thread_executor(&pools[0], &factory), 0);
    cr_assert_eq(filch_new_fixed_thread_pool(&pools[1], 1, &factory), 0);
    cr_assert_eq(filch_new_cached_thread_pool(&pools[2], &factory), 0);
    cr_assert_eq(filch_new_scheduled_thread_pool(&pools[3], 1, &factory), 0);
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        cr_assert_str_eq(run_on(pools[i], own_name, NULL), "order-1");
        filch_future *timer = must_schedule(pools[i], 2 * MOMENT, identity, NULL);
        must_destroy(pools[i]);
        cr_assert_eq(finish(timer), 0);
    }
}
