/* Tasks that block, and the spare workers that keep a pool moving meanwhile. */
#include "support/unit.h"

SUITE(blocking);

static void *block_at(void *gate)
{
    filch_blocking_begin();
    gate_pass(gate);
    filch_blocking_end();
    return gate;
}

static void block_a_worker(filch_pool *pool, struct gate *gate)
{
    must_execute(pool, block_at, gate);
    gate_await_arrivals(gate, 1);
}

/* Nothing signals that a spare did not come, so this gives it the time to. */
static void assert_stands_still_until(struct gate *gate, filch_pool *pool)
{
    filch_future *future = must_submit(pool, identity, NULL);
    cr_assert_eq(filch_future_get(future, 3 * MOMENT, NULL), -ETIMEDOUT);
    gate_open(gate);
    cr_assert_eq(finish(future), 0);
}

Test(blocking, a_spare_comes_only_once_there_is_work_and_then_retires)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct gate gate = {0};
    block_a_worker(pool, &gate);
    cr_assert_eq(stats_of(pool).threads, 1);
    for (int i = 0; i < 100; i++)
        run_on(pool, identity, NULL);
    cr_assert_eq(stats_of(pool).max_threads, 1);
    gate_open(&gate);
    AWAIT(stats_of(pool).threads == 1);
    cr_assert_eq(stats_at_rest(pool).completed, 101);
    must_destroy(pool);
}

static void *block_at_the_second_of(void *gates)
{
    gate_pass(gates);
    return block_at((struct gate *)gates + 1);
}

Test(blocking, a_spare_comes_for_work_that_was_already_queued_even_during_shutdown)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct gate gates[2] = {0};
    must_execute(pool, block_at_the_second_of, gates);
    gate_await_arrivals(&gates[0], 1);
    filch_future *queued = must_submit(pool, identity, NULL);
    cr_assert_eq(filch_shutdown(pool), 0);
    gate_open(&gates[0]);
    cr_assert_eq(finish(queued), 0);
    gate_open(&gates[1]);
    must_destroy(pool);
}

Test(blocking, a_spare_comes_for_a_timer)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct gate gate = {0};
    block_a_worker(pool, &gate);
    cr_assert_eq(finish(must_schedule(pool, MOMENT, identity, NULL)), 0);
    gate_open(&gate);
    must_destroy(pool);
}

static void *open_gate(void *gate)
{
    gate_open(gate);
    return gate;
}

static void *block_until_a_child_and_a_job_have_run(void *gates)
{
    struct gate *for_child = gates;
    struct gate *for_job = for_child + 1;
    must_execute(filch_current_pool(), open_gate, for_child);
    block_at(for_child);
    filch_job job;
    filch_fork(&job, open_gate, for_job);
    block_at(for_job);
    return filch_join(&job);
}

Test(blocking, a_spare_takes_the_blocked_workers_own_tasks_and_jobs)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    for (int round = 0; round < 20; round++) {
        struct gate gates[2] = {0};
        cr_assert_eq(run_on(pool, block_until_a_child_and_a_job_have_run, gates), &gates[1]);
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
    }
    must_destroy(pool);
}

Test(blocking, no_spare_comes_while_a_worker_is_idle)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 2);
    struct gate gate = {0};
    block_a_worker(pool, &gate);
    for (int i = 0; i < 200; i++)
        run_on(pool, identity, NULL);
    cr_assert_eq(stats_of(pool).largest_threads, 2);
    gate_open(&gate);
    must_destroy(pool);
}

Test(blocking, spares_stop_at_max_spare_threads)
{
    for (int spares = 0; spares <= 20; spares += 10) {
        filch_config config = fixed_config(FILCH_STEALING, 2);
        config.max_spare_threads = spares;
        filch_pool *pool = pool_from(config);
        struct gate gate = {0};
        for (int i = 0; i < 2 + spares; i++)
            must_execute(pool, block_at, &gate);
        gate_await_arrivals(&gate, 2 + spares);
        assert_stands_still_until(&gate, pool);
        cr_assert_eq(stats_of(pool).largest_threads, 2 + spares);
        AWAIT(stats_of(pool).threads == 2);
        must_destroy(pool);
    }
}

static void *block_twice_over(void *gate)
{
    filch_blocking_begin();
    filch_blocking_begin();
    block_at(&(struct gate){.open = true});
    gate_pass(gate);
    filch_blocking_end();
    filch_blocking_end();
    return NULL;
}

Test(blocking, nested_announcements_count_once_and_last_until_the_outermost_ends)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct gate gate = {0};
    must_execute(pool, block_twice_over, &gate);
    gate_await_arrivals(&gate, 1);
    occupy(pool, &gate, 1);
    assert_stands_still_until(&gate, pool);
    must_destroy(pool);
}

Test(blocking, a_fifo_pool_and_an_outside_thread_get_no_spare)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    struct gate gate = {0};
    filch_blocking_begin();
    block_a_worker(pool, &gate);
    assert_stands_still_until(&gate, pool);
    filch_blocking_end();
    cr_assert_eq(stats_of(pool).largest_threads, 1);
    must_destroy(pool);
}

Test(blocking, filch_sleep_gets_no_spare)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct probe sleeper = {.await_interrupt = true};
    filch_future *sleeping = must_submit(pool, probe_run, &sleeper);
    probe_await_start(&sleeper);
    filch_future *queued = must_submit(pool, identity, NULL);
    cr_assert_eq(filch_future_get(queued, 3 * MOMENT, NULL), -ETIMEDOUT);
    cr_assert_eq(cancel_and_finish(sleeping), -ECANCELED);
    cr_assert_eq(finish(queued), 0);
    must_destroy(pool);
}

Test(blocking, a_spare_that_cannot_start_loses_no_task)
{
    struct factory_counts threads = {0};
    struct gate gate = {0};
    filch_config config = fixed_config(FILCH_STEALING, 1);
    config.threads = counting_factory(&threads);
    filch_pool *pool = pool_from(config);
    block_a_worker(pool, &gate);
    threads.refuse = true;
    assert_stands_still_until(&gate, pool);
    cr_assert_geq(threads.refused, 1);
    must_destroy(pool);
}

/* A task blocks until `blocked` opens, and then keeps its worker until `busy` does. Its child,
 * which needs a spare, ends when `child` opens. */
struct relief {
    struct gate blocked, busy, child;
    atomic_int spare; /* its thread, set as the child ends */
};

static void *occupy_the_spare(void *arg)
{
    struct relief *relief = arg;
    gate_pass(&relief->child);
    relief->spare = thread_id();
    return NULL;
}

static void *block_and_then_stay_busy(void *arg)
{
    struct relief *relief = arg;
    must_execute(filch_current_pool(), occupy_the_spare, relief);
    block_at(&relief->blocked);
    return gate_hold(&relief->busy);
}

static void let_the_spare_fall_asleep(struct relief *relief, filch_pool *pool)
{
    gate_open(&relief->child);
    AWAIT(relief->spare != 0 && (thread_is_asleep(relief->spare) || stats_of(pool).threads == 1));
}

static void assert_a_sleeping_spare_offers_no_place(bool sleeps_before_the_block_ends)
{
    filch_pool *pool = classic_pool(FILCH_STEALING, 1, 1, FILCH_HANDOFF);
    struct relief relief = {0};
    must_execute(pool, block_and_then_stay_busy, &relief);
    gate_await_arrivals(&relief.child, 1);
    if (sleeps_before_the_block_ends)
        let_the_spare_fall_asleep(&relief, pool);
    gate_open(&relief.blocked);
    gate_await_arrivals(&relief.busy, 1);
    let_the_spare_fall_asleep(&relief, pool);

    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);
    gate_open(&relief.busy);
    must_destroy(pool);
}

Test(blocking, B4_a_saturated_handoff_refuses_though_a_spare_has_since_gone_to_sleep)
{
    assert_a_sleeping_spare_offers_no_place(false);
}

Test(blocking, B4_a_saturated_handoff_refuses_though_a_spare_was_already_asleep)
{
    assert_a_sleeping_spare_offers_no_place(true);
}

/* A task that passes the baton to the other pool, and waits for it to come home. */
struct rally {
    filch_pool *next, *after;
    int strokes_left;
    void (*run_and_wait)(filch_pool *pool, struct rally *rally);
};

static void *stroke(void *arg)
{
    struct rally *rally = arg;
    struct rally back = {rally->after, rally->next, rally->strokes_left - 1, rally->run_and_wait};
    if (rally->strokes_left > 0)
        rally->run_and_wait(rally->next, &back);
    rally->strokes_left = back.strokes_left;
    return NULL;
}

static void by_finite_get(filch_pool *pool, struct rally *rally)
{
    run_on(pool, stroke, rally);
}

static void by_endless_get(filch_pool *pool, struct rally *rally)
{
    filch_future *future = must_submit(pool, stroke, rally);
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), 0);
    filch_future_release(future);
}

static void by_invoke(filch_pool *pool, struct rally *rally)
{
    REQUIRE_EQ(filch_invoke(pool, stroke, rally, NULL), 0);
}

static void by_group(filch_pool *pool, struct rally *rally)
{
    filch_group *group = must_create_group(pool);
    REQUIRE_EQ(filch_group_run(group, stroke, rally), 0);
    filch_group_destroy(group);
}

Test(blocking, waits_back_and_forth_between_two_pools_finish)
{
    void (*const ways[])(filch_pool *, struct rally *) = {by_finite_get, by_endless_get, by_invoke,
                                                          by_group};
    filch_pool *a = fixed_pool(FILCH_STEALING, 1);
    filch_pool *b = fixed_pool(FILCH_STEALING, 1);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct rally rally = {b, a, 10, ways[i]};
        run_on(a, stroke, &rally);
        cr_assert_eq(rally.strokes_left, -1);
        AWAIT(stats_of(a).threads == 1 && stats_of(b).threads == 1);
    }
    must_destroy(a);
    must_destroy(b);
}

static void *wait_idle_on(void *pool)
{
    REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), 0);
    return NULL;
}

static void *execute_on(void *pool)
{
    must_execute(pool, identity, NULL);
    return NULL;
}

Test(blocking, waiting_for_another_pool_to_drain_or_make_room_brings_a_spare)
{
    const filch_fn waits[] = {wait_idle_on, execute_on};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        struct saturated other = {0};
        filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
        filch_future *waiter =
            must_submit(pool, waits[i], saturate(&other, FILCH_FIFO, FILCH_BLOCK));
        AWAIT(stats_of(pool).queued == 0);
        must_execute(pool, open_gate, &other.held.gate);
        cr_assert_eq(finish(waiter), 0);
        must_destroy(pool);
        saturated_finish(&other);
    }
}
