/* An idle pool costs nothing: no threads it doesn't need, no wake-ups, no memory from the past. */
#include "support/unit.h"

#include <filch/executor.h>

SUITE(footprint);

#define MEGABYTE INT64_C(1000000)

static void *fork_and_join_once(void *arg)
{
    filch_job job;
    filch_fork(&job, identity, arg);
    return filch_join(&job);
}

TestOnBoth(footprint, threads_exist_only_while_they_are_needed)
{
    int before = process_threads();
    filch_pool *pool = fixed_pool(scheduling, 3);
    cr_assert_eq(process_threads(), before);
    grow_to(pool, 3);
    cr_assert_eq(process_threads(), before + 3);

    cr_assert_eq(finish(must_schedule(pool, FILCH_MILLISECONDS, identity, NULL)), 0);
    AWAIT(process_threads() == before + 3);
    cr_assert_eq(filch_schedule(pool, FILCH_HOURS, identity, NULL, NULL), 0);
    must_destroy(pool);
    AWAIT(process_threads() == before); /* the kernel counts a joined thread a moment longer */
}

static bool others_sleep_through(int64_t time)
{
    long before = other_threads_switches();
    int64_t cpu_before = other_threads_cpu_time();
    sleep_for(time);
    return other_threads_switches() == before && other_threads_cpu_time() - cpu_before < time / 10;
}

TestOnBoth(footprint, a_pool_at_rest_neither_wakes_nor_spins)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    grow_to(pool, 4);
    for (int i = 0; i < 100000; i++)
        must_execute(pool, fork_and_join_once, NULL);
    cr_assert_eq(filch_schedule(pool, FILCH_HOURS, identity, NULL, NULL), 0);
    cr_assert_eq(stats_at_rest(pool).completed, 100004);
    AWAIT(others_sleep_through(300 * FILCH_MILLISECONDS));
    must_destroy(pool);
}

static uint64_t total_parks(const filch_pool *pool)
{
    filch_worker_stats workers[4];
    int count = filch_pool_worker_stats(pool, workers, 4);
    uint64_t parks = 0;
    for (int i = 0; i < count; i++)
        parks += workers[i].parks;
    return parks;
}

TestOnBoth(footprint, workers_go_back_to_sleep_between_the_tasks_of_a_trickle)
{
    enum {
        TASKS = 20
    };
    filch_pool *pool = fixed_pool(scheduling, 4);
    grow_to(pool, 4);
    AWAIT(others_sleep_through(MOMENT));
    uint64_t before = total_parks(pool);
    for (int i = 0; i < TASKS; i++) {
        run_on(pool, identity, NULL);
        AWAIT(others_sleep_through(MOMENT / 2));
    }
    cr_assert_geq(total_parks(pool) - before, TASKS);
    cr_assert_lt(total_parks(pool) - before, 4 * TASKS, "every task woke every worker");
    must_destroy(pool);
}

enum {
    TIMERS = 20
};

TestOnBoth(footprint, a_lone_timer_does_not_wake_every_worker_that_could_time_out)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    cr_assert_eq(filch_set_core_timeout(pool, true), 0);
    grow_to(pool, 4);
    AWAIT(others_sleep_through(MOMENT));
    uint64_t before = total_parks(pool);
    for (int i = 0; i < TIMERS; i++) {
        cr_assert_eq(finish(must_schedule(pool, 0, identity, NULL)), 0);
        AWAIT(others_sleep_through(MOMENT / 2));
    }
    cr_assert_lt(total_parks(pool) - before, 3 * TIMERS);
    must_destroy(pool);
}

TestOnBoth(footprint, cancelling_a_timer_after_shutdown_wakes_nobody_while_others_remain)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    filch_future *timers[1 + TIMERS];
    cr_assert_eq(filch_set_timer_shutdown_policy(pool, true, false), 0);
    grow_to(pool, 4);
    for (int i = 0; i <= TIMERS; i++)
        timers[i] = must_schedule(pool, FILCH_HOURS, identity, NULL);
    cr_assert_eq(filch_shutdown(pool), 0);
    AWAIT(others_sleep_through(MOMENT));
    uint64_t before = total_parks(pool);
    for (int i = 0; i < TIMERS; i++) {
        cr_assert_eq(cancel_and_finish(timers[i]), -ECANCELED);
        AWAIT(others_sleep_through(MOMENT / 2));
    }
    cr_assert_lt(total_parks(pool) - before, TIMERS);
    cr_assert_eq(cancel_and_finish(timers[TIMERS]), -ECANCELED);
    must_destroy(pool);
}

enum {
    BURST = 5000000
};

static void *submit_a_burst(void *pool)
{
    for (int i = 0; i < BURST; i++)
        must_execute(pool, identity, NULL);
    return NULL;
}

TestOnBoth(footprint, a_burst_takes_18_bytes_a_task_and_gives_them_back)
{
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 1, 1, FILCH_UNBOUNDED));
    int64_t before = process_resident_bytes();
    submit_a_burst(held.pool);
    cr_assert_leq(process_resident_bytes() - before, (int64_t)18 * BURST);
    gate_open(&held.gate);
    cr_assert_eq(stats_at_rest(held.pool).completed, 1 + BURST);
    AWAIT(process_resident_bytes() - before < 10 * MEGABYTE);
    held_finish(&held);
}

Test(footprint, a_burst_from_a_task_gives_its_deque_back)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    int64_t before = process_resident_bytes();
    run_on(pool, submit_a_burst, pool);
    cr_assert_eq(stats_at_rest(pool).completed, 1 + BURST);
    AWAIT(process_resident_bytes() - before < 10 * MEGABYTE);
    must_destroy(pool);
}

TestOnBoth(footprint, cancelled_timers_do_not_pile_up)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    int64_t before = process_resident_bytes();
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 50000; i++)
            REQUIRE_EQ(cancel_and_finish(must_schedule(pool, FILCH_HOURS, identity, NULL)),
                       -ECANCELED);
        AWAIT(process_resident_bytes() - before < 32 * MEGABYTE);
    }
    cr_assert_eq(stats_of(pool).timers, 0);
    must_destroy(pool);
}

TestOnBoth(footprint, deadlines_that_were_met_do_not_pile_up)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    static filch_future *futures[10000];
    int64_t before = process_resident_bytes();
    for (int round = 0; round < 60; round++) {
        struct gate gate = {0};
        occupy(pool, &gate, 1);
        for (size_t i = 0; i < COUNT_OF(futures); i++) {
            futures[i] = must_submit(pool, identity, NULL);
            REQUIRE_EQ(filch_future_cancel_after(futures[i], FILCH_HOURS), 0);
        }
        gate_open(&gate);
        for (size_t i = 0; i < COUNT_OF(futures); i++)
            REQUIRE_EQ(finish(futures[i]), 0);
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
    }
    AWAIT(process_resident_bytes() - before < 32 * MEGABYTE);
    must_destroy(pool);
}

TestOnBoth(footprint, an_emptied_completion_queue_gives_its_memory_back)
{
    enum {
        TASKS = 500000
    };
    struct held held = {0};
    filch_completions *queue = NULL;
    held_start(&held, classic_config(scheduling, 1, 1, FILCH_UNBOUNDED));
    cr_assert_eq(filch_completions_create(&queue, held.pool), 0);
    int64_t before = process_resident_bytes();
    for (int i = 0; i < TASKS; i++)
        REQUIRE_EQ(filch_completions_submit(queue, identity, NULL, NULL), 0);
    gate_open(&held.gate);
    cr_assert_eq(stats_at_rest(held.pool).completed, 1 + TASKS);
    for (int i = 0; i < TASKS; i++) {
        filch_future *future = NULL;
        REQUIRE_EQ(filch_completions_take(queue, 0, &future), 0);
        filch_future_release(future);
    }
    AWAIT(process_resident_bytes() - before < 10 * MEGABYTE);
    filch_completions_destroy(queue);
    held_finish(&held);
}
