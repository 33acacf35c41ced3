/* The pool's counters, and each worker's (section F). */
#include "support/unit.h"

SUITE(stats);

TestOnBoth(stats, a_new_pool_counts_nothing)
{
    filch_pool *pool = classic_pool(scheduling, 2, 5, 10);
    filch_stats stats = stats_of(pool);
    cr_assert_eq(stats.core_threads, 2);
    cr_assert_eq(stats.max_threads, 5);
    cr_assert_eq(stats.threads | stats.active_threads | stats.largest_threads, 0);
    cr_assert_eq(stats.queued | stats.completed | stats.rejected | stats.failed, 0);
    cr_assert_eq(stats.dropped | stats.steals | stats.timers, 0);
    cr_assert_eq(filch_pool_worker_stats(pool, NULL, 0), 0);
    must_destroy(pool);
}

TestOnBoth(stats, F2_V4_cancel_frees_a_place_at_once_and_completes_nothing)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert(filch_future_cancel(scene.futures[1], false));
    cr_assert_eq(stats_of(pool).queued, 1);
    cr_assert_eq(filch_execute(pool, identity, NULL), 0);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);

    gate_open(&scene.held.gate);
    filch_stats stats = stats_at_rest(pool);
    cr_assert_eq(stats.completed, 3);
    cr_assert_eq(stats.dropped, 1);
    cr_assert_eq(stats.queued, 0);
    cr_assert_eq(scene.hooks.before, 3);
    saturated_finish(&scene);
}

TestOnBoth(stats, V4_too_many_dead_entries_make_a_bounded_queue_full)
{
    enum {
        DEAD_LIMIT = 65536
    };
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 1, 1, 4));
    int dead = 0;
    filch_future *future = NULL;
    for (; dead < 2 * DEAD_LIMIT && filch_submit(held.pool, identity, NULL, &future) == 0; dead++)
        REQUIRE_EQ(cancel_and_finish(future), -ECANCELED);
    cr_assert_geq(dead, DEAD_LIMIT);
    cr_assert_lt(dead, 2 * DEAD_LIMIT);

    struct blocked_submitter submitter = {0};
    cr_assert_eq(filch_set_policy(held.pool, FILCH_BLOCK), 0);
    blocked_submitter_start(&submitter, held.pool);
    gate_open(&held.gate);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    cr_assert_eq(stats_at_rest(held.pool).completed, 2);
    held_finish(&held);
}

TestOnBoth(stats, F3_threads_active_and_largest)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    struct gate gate = {0};
    grow_to(pool, 3);
    cr_assert_eq(stats_of(pool).active_threads, 0);
    occupy(pool, &gate, 2);
    AWAIT(stats_of(pool).active_threads == 2);
    cr_assert_eq(stats_of(pool).threads, 3);

    gate_open(&gate);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_await_termination(pool, PATIENCE), 0);
    cr_assert_eq(stats_of(pool).threads, 0);
    cr_assert_eq(stats_of(pool).active_threads, 0);
    cr_assert_eq(stats_of(pool).largest_threads, 3);
    must_destroy(pool);
}

TestOnBoth(stats, F4_completed_includes_failures_and_runs_cancelled_midway)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe sleeper = {.await_interrupt = true};
    must_execute(pool, identity, NULL);
    must_execute(pool, fail_with_eio, NULL);
    cr_assert_eq(finish(must_submit(pool, fail_with_eio, NULL)), FILCH_EFAILED);
    filch_future *future = must_submit_task(pool, probe_task(&sleeper));
    probe_await_start(&sleeper);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);

    filch_stats stats = stats_at_rest(pool);
    cr_assert_eq(stats.completed, 4);
    cr_assert_eq(stats.failed, 2);
    cr_assert_eq(stats.dropped, 0);
    must_destroy(pool);
}

TestOnBoth(stats, F5_every_task_is_counted_once_even_after_its_worker_is_gone)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct gate gate = {0};
    for (int i = 0; i < 1000; i++)
        must_execute(pool, identity, NULL);
    cr_assert_eq(stats_at_rest(pool).completed, 1000);
    occupy(pool, &gate, 2);
    for (int i = 0; i < 3000; i++)
        must_execute(pool, identity, NULL);
    filch_stats stats = stats_of(pool);
    cr_assert_eq(stats.completed, 1000);
    cr_assert_eq(stats.active_threads, 2);
    cr_assert_eq(stats.queued, 3000);

    cr_assert_eq(filch_shutdown(pool), 0);
    gate_open(&gate);
    cr_assert_eq(filch_await_termination(pool, PATIENCE), 0);
    cr_assert_eq(stats_of(pool).completed, 4002);
    cr_assert_eq(stats_of(pool).queued, 0);
    must_destroy(pool);
}

TestOnBoth(stats, pending_timers_count_as_queued)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_future *first = must_schedule(pool, FILCH_HOURS, identity, NULL);
    filch_future *second = must_schedule(pool, FILCH_HOURS, identity, NULL);
    cr_assert_eq(stats_of(pool).timers, 2);
    cr_assert_eq(stats_of(pool).queued, 2);
    cr_assert_eq(cancel_and_finish(first), -ECANCELED);
    cr_assert_eq(finish(must_schedule(pool, 1, identity, NULL)), 0);
    cr_assert_eq(stats_at_rest(pool).timers, 1);
    cr_assert_eq(stats_of(pool).queued, 1);
    cr_assert_eq(cancel_and_finish(second), -ECANCELED);
    must_destroy(pool);
}

TestOnBoth(stats, worker_stats_fill_no_more_than_asked)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    filch_worker_stats workers[4] = {[2].id = -1, [3].id = -1};
    grow_to(pool, 3);
    cr_assert_eq(filch_pool_worker_stats(pool, workers, 2), 3);
    cr_assert_eq(workers[2].id, -1);
    cr_assert_eq(filch_pool_worker_stats(pool, workers, 4), 3);
    cr_assert_eq(workers[3].id, -1);

    unsigned ids = 0;
    for (int i = 0; i < 3; i++) {
        ids |= 1U << workers[i].id;
        cr_assert_eq(workers[i].tasks, 1);
        cr_assert_not(workers[i].active);
    }
    cr_assert_eq(ids, 1U << 1 | 1U << 2 | 1U << 3);
    must_destroy(pool);
}

static filch_worker_stats first_worker_of(const filch_pool *pool)
{
    filch_worker_stats worker;
    REQUIRE(filch_pool_worker_stats(pool, &worker, 1) >= 1);
    return worker;
}

TestOnBoth(stats, worker_stats_show_parks_and_the_time_parked)
{
    int64_t start = filch_now();
    filch_pool *pool = fixed_pool(scheduling, 1);
    run_on(pool, identity, NULL);
    AWAIT(first_worker_of(pool).parks >= 1);
    sleep_for(2 * MOMENT);
    run_on(pool, identity, NULL);
    int64_t parked = first_worker_of(pool).parked_time;
    cr_assert_gt(parked, 0);
    cr_assert_leq(parked, filch_now() - start);
    must_destroy(pool);
}

Test(stats, local_tasks_show_in_the_deque_and_then_as_steals)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct parent parent = {.children = 5};
    must_execute(pool, parent_run, &parent);
    gate_await_arrivals(&parent.gate, 1);
    cr_assert(first_worker_of(pool).active);
    cr_assert_eq(first_worker_of(pool).deque_length, 5);
    cr_assert_eq(stats_of(pool).queued, 5);

    cr_assert_eq(filch_resize(pool, 2, 2), 0);
    AWAIT(stats_of(pool).completed == 5);
    filch_worker_stats workers[2];
    cr_assert_eq(filch_pool_worker_stats(pool, workers, 2), 2);
    cr_assert_geq(stats_of(pool).steals, 1);
    cr_assert_eq(workers[0].steals + workers[1].steals, stats_of(pool).steals);
    cr_assert_eq(workers[0].deque_length + workers[1].deque_length, 0);
    gate_open(&parent.gate);
    must_destroy(pool);
}
