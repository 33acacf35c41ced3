/* How a pool grows and shrinks: keep-alive, resizing and prestart (section D). */
#include "support/unit.h"

SUITE(sizing);

/* Grows with demand, so that gated tasks take it to any size up to max. */
static filch_pool *elastic_pool(filch_scheduling scheduling, int core, int max, int64_t keep_alive)
{
    filch_config config = fixed_config(scheduling, core);
    config.max_threads = max;
    config.keep_alive = keep_alive;
    return pool_from(config);
}

/* Nothing signals that no other worker came or left, so this gives it the time to. */
static void assert_settles_at(filch_pool *pool, int threads)
{
    AWAIT(stats_of(pool).threads == threads);
    sleep_for(3 * MOMENT);
    cr_assert_eq(stats_of(pool).threads, threads);
}

TestOnBoth(sizing, D1_idle_workers_leave_after_keep_alive_down_to_core)
{
    filch_pool *pool = elastic_pool(scheduling, 2, 8, MOMENT);
    int64_t idle_since = grow_to(pool, 8);
    AWAIT(stats_of(pool).threads < 8);
    cr_assert_geq(filch_now() - idle_since, MOMENT);
    assert_settles_at(pool, 2);
    cr_assert_eq(stats_of(pool).largest_threads, 8);
    must_destroy(pool);
}

TestOnBoth(sizing, D1_keep_alive_zero_retires_the_surplus)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 4, 0);
    grow_to(pool, 4);
    assert_settles_at(pool, 1);
    must_destroy(pool);
}

TestOnBoth(sizing, D1_core_timeout_makes_the_floor_zero)
{
    filch_pool *pool = elastic_pool(scheduling, 2, 2, MOMENT);
    grow_to(pool, 2);
    assert_settles_at(pool, 2);
    cr_assert_eq(filch_set_core_timeout(pool, true), 0);
    AWAIT(stats_of(pool).threads == 0);
    cr_assert_eq(run_on(pool, identity, pool), pool);
    must_destroy(pool);
}

TestOnBoth(sizing, D1_the_last_worker_stays_while_tasks_are_queued)
{
    filch_pool *pool = elastic_pool(scheduling, 0, 1, 0);
    atomic_int runs = 0;
    for (int i = 0; i < 2000; i++)
        must_execute(pool, bump, &runs);
    AWAIT(runs == 2000);
    AWAIT(stats_of(pool).threads == 0);
    cr_assert_eq(stats_of(pool).completed, 2000);
    must_destroy(pool);
}

TestOnBoth(sizing, D2_raising_core_starts_workers_for_queued_tasks)
{
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 1, 1, FILCH_UNBOUNDED));
    for (int i = 0; i < 3; i++)
        must_execute(held.pool, gate_hold, &held.gate);

    cr_assert_eq(filch_resize(held.pool, 2, 2), 0);
    gate_await_arrivals(&held.gate, 2);
    assert_settles_at(held.pool, 2);

    cr_assert_eq(filch_resize(held.pool, 9, 9), 0);
    gate_await_arrivals(&held.gate, 4);
    assert_settles_at(held.pool, 4);
    held_finish(&held);
}

struct slow_starts {
    struct held held;
    atomic_int created;
};

/* Keeps the thread that resizes the pool until the new worker is in its task. */
static int create_and_await(pthread_t *thread, const pthread_attr_t *attr, filch_fn start,
                            void *arg, void *ctx)
{
    struct slow_starts *starts = ctx;
    int created = ++starts->created;
    int error = pthread_create(thread, attr, start, arg);
    if (!filch_current_pool() && created <= 3)
        gate_await_arrivals(&starts->held.gate, created);
    return error;
}

TestOnBoth(sizing, D2_raising_core_starts_no_extra_worker_when_the_first_is_quick)
{
    struct slow_starts starts = {0};
    filch_config config = classic_config(scheduling, 1, 1, FILCH_UNBOUNDED);
    config.threads = (filch_thread_factory){.create = create_and_await, .ctx = &starts};
    held_start(&starts.held, config);
    for (int i = 0; i < 2; i++)
        must_execute(starts.held.pool, gate_hold, &starts.held.gate);

    cr_assert_eq(filch_resize(starts.held.pool, 9, 9), 0);
    gate_await_arrivals(&starts.held.gate, 3);
    cr_assert_eq(starts.created, 3);
    held_finish(&starts.held);
}

TestOnBoth(sizing, D2_raising_core_starts_no_worker_for_a_cancelled_task)
{
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 0, 2, FILCH_UNBOUNDED));
    cr_assert_eq(cancel_and_finish(must_submit(held.pool, identity, NULL)), -ECANCELED);
    cr_assert_eq(filch_resize(held.pool, 2, 2), 0);
    cr_assert_eq(stats_of(held.pool).largest_threads, 1);
    held_finish(&held);
}

TestOnBoth(sizing, D2_lowering_core_retires_the_excess_only_after_keep_alive)
{
    filch_pool *pool = elastic_pool(scheduling, 3, 3, FILCH_HOURS);
    grow_to(pool, 3);
    cr_assert_eq(filch_resize(pool, 1, 3), 0);
    assert_settles_at(pool, 3);
    must_destroy(pool);

    pool = elastic_pool(scheduling, 3, 3, MOMENT);
    grow_to(pool, 3);
    cr_assert_eq(filch_resize(pool, 1, 3), 0);
    assert_settles_at(pool, 1);
    must_destroy(pool);
}

TestOnBoth(sizing, D3_raising_max_starts_nothing)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_resize(pool, 1, 4), 0);
    assert_settles_at(pool, 1);
    cr_assert_eq(stats_of(pool).queued, 2);
    saturated_finish(&scene);
}

TestOnBoth(sizing, D3_lowering_max_retires_idle_workers_at_once)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 6, FILCH_HOURS);
    grow_to(pool, 6);
    cr_assert_eq(filch_resize(pool, 1, 2), 0);
    assert_settles_at(pool, 2);
    must_destroy(pool);
}

TestOnBoth(sizing, D3_lowering_max_retires_busy_workers_after_their_task)
{
    filch_pool *pool = elastic_pool(scheduling, 4, 4, FILCH_HOURS);
    struct gate first = {0};
    struct gate second = {0};
    occupy(pool, &first, 4);
    for (int i = 0; i < 10; i++)
        must_execute(pool, gate_hold, &second);
    cr_assert_eq(filch_resize(pool, 1, 1), 0);
    cr_assert_eq(stats_of(pool).threads, 4);

    gate_open(&first);
    gate_await_arrivals(&second, 1);
    assert_settles_at(pool, 1);
    cr_assert_eq(second.arrivals, 1);
    gate_open(&second);
    cr_assert_eq(stats_at_rest(pool).completed, 14);
    must_destroy(pool);
}

TestOnBoth(sizing, a_retiring_worker_strands_none_of_the_tasks_it_submitted)
{
    filch_pool *pool = elastic_pool(scheduling, 3, 3, FILCH_HOURS);
    struct gate gate = {0};
    struct parent parents = {.children = 50};
    occupy(pool, &gate, 3);
    for (int i = 0; i < 3; i++)
        must_execute(pool, parent_run, &parents);
    gate_open(&gate);
    gate_await_arrivals(&parents.gate, 3);
    cr_assert_eq(filch_resize(pool, 1, 1), 0);
    gate_open(&parents.gate);
    cr_assert_eq(stats_at_rest(pool).completed, 3 + 3 + 3 * 50);
    must_destroy(pool);
}

TestOnBoth(sizing, D4_shortening_keep_alive_reaches_sleeping_workers)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 4, FILCH_FOREVER);
    grow_to(pool, 4);
    assert_settles_at(pool, 4);
    cr_assert_eq(filch_set_keep_alive(pool, 1), 0);
    assert_settles_at(pool, 1);
    must_destroy(pool);
}

TestOnBoth(sizing, D5_lengthening_keep_alive_holds_for_later_waits)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 4, 1);
    cr_assert_eq(filch_set_keep_alive(pool, FILCH_FOREVER - 1), 0);
    grow_to(pool, 4);
    assert_settles_at(pool, 4);
    must_destroy(pool);
}

TestOnBoth(sizing, D5_idle_core_workers_that_become_surplus_get_the_latest_keep_alive)
{
    for (int lower_core = 0; lower_core < 2; lower_core++) {
        filch_pool *pool = elastic_pool(scheduling, 4, 4, 0);
        cr_assert_eq(filch_prestart(pool, 4), 4);
        assert_settles_at(pool, 4);
        cr_assert_eq(filch_set_keep_alive(pool, FILCH_HOURS), 0);
        cr_assert_eq(lower_core ? filch_resize(pool, 1, 4) : filch_set_core_timeout(pool, true), 0);
        assert_settles_at(pool, 4);
        must_destroy(pool);
    }
}

TestOnBoth(sizing, D6_prestart_adds_workers_up_to_core)
{
    filch_pool *pool = elastic_pool(scheduling, 4, 8, FILCH_HOURS);
    cr_assert_eq(filch_prestart(pool, 0), 0);
    cr_assert_eq(filch_prestart(pool, 1), 1);
    cr_assert_eq(stats_of(pool).threads, 1);
    cr_assert_eq(filch_prestart(pool, 100), 3);
    cr_assert_eq(filch_prestart(pool, 1), 0);
    cr_assert_eq(stats_of(pool).threads, 4);
    must_destroy(pool);
}

TestOnBoth(sizing, D7_raising_core_during_shutdown_serves_the_queue)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_resize(pool, 5, 5), 0);
    cr_assert_eq(filch_future_get(scene.futures[0], PATIENCE, NULL), 0);
    cr_assert_eq(filch_future_get(scene.futures[1], PATIENCE, NULL), 0);
    cr_assert_eq(filch_prestart(pool, 5), 0);
    saturated_finish(&scene);
}

TestOnBoth(sizing, D7_setters_succeed_after_termination)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_resize(pool, 2, 3), 0);
    cr_assert_eq(filch_set_keep_alive(pool, MOMENT), 0);
    cr_assert_eq(filch_set_core_timeout(pool, true), 0);
    cr_assert_eq(filch_set_queue_capacity(pool, 5), 0);
    cr_assert_eq(filch_set_policy(pool, FILCH_DISCARD), 0);
    cr_assert_eq(filch_prestart(pool, 2), 0);
    cr_assert_eq(stats_of(pool).max_threads, 3);
    cr_assert_eq(filch_pool_state(pool), FILCH_TERMINATED);
    must_destroy(pool);
}

TestOnBoth(sizing, V11_surplus_workers_time_out_under_a_trickle)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 8, 5 * MOMENT);
    grow_to(pool, 8);
    AWAIT(run_on(pool, identity, pool) && stats_of(pool).threads <= 2);
    cr_assert_geq(stats_of(pool).threads, 1);
    must_destroy(pool);
}

TestOnBoth(sizing, V11_frequent_resizing_does_not_restart_keep_alive)
{
    filch_pool *pool = elastic_pool(scheduling, 1, 6, 5 * MOMENT);
    grow_to(pool, 6);
    int calls = 0;
    AWAIT(filch_resize(pool, 1 + calls++ % 2, 6) == 0 && stats_of(pool).threads <= 2);
    cr_assert_geq(stats_of(pool).threads, 1);
    must_destroy(pool);
}
