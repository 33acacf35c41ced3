/* Where a new task goes: to a new worker, to the queue, or back to its caller (section B). */
#include "support/unit.h"

SUITE(admission);

TestOnBoth(admission, B1_each_task_gets_a_new_worker_up_to_core)
{
    filch_pool *pool = classic_pool(scheduling, 3, 5, 10);
    cr_assert_eq(stats_of(pool).threads, 0);
    for (int task = 1; task <= 5; task++) {
        run_on(pool, identity, NULL);
        cr_assert_eq(stats_at_rest(pool).threads, task < 3 ? task : 3);
    }
    must_destroy(pool);
}

TestOnBoth(admission, B2_workers_past_core_overtake_the_queue)
{
    filch_pool *pool = classic_pool(scheduling, 2, 4, 2);
    struct gate gate = {0};
    struct probe tasks[7] = {0};
    const bool starts_at_once[6] = {true, true, false, false, true, true};
    for (int i = 0; i < 6; i++) {
        tasks[i].gate = &gate;
        must_execute(pool, probe_run, &tasks[i]);
        if (starts_at_once[i])
            probe_await_start(&tasks[i]);
    }
    cr_assert_eq(filch_execute(pool, probe_run, &tasks[6]), -EAGAIN);
    cr_assert_eq(tasks[2].starts + tasks[3].starts, 0);
    cr_assert_eq(stats_of(pool).threads, 4);
    cr_assert_eq(stats_of(pool).queued, 2);

    gate_open(&gate);
    must_destroy(pool);
    for (int i = 0; i < 7; i++)
        cr_assert_eq(tasks[i].runs, i < 6);
}

TestOnBoth(admission, B3_core_zero_with_an_unbounded_queue_uses_one_worker)
{
    struct held held = {0};
    atomic_int runs = 0;
    held_start(&held, classic_config(scheduling, 0, 8, FILCH_UNBOUNDED));
    for (int i = 0; i < 100; i++)
        must_execute(held.pool, bump, &runs);
    cr_assert_eq(runs, 0);
    gate_open(&held.gate);
    cr_assert_eq(stats_at_rest(held.pool).largest_threads, 1);
    cr_assert_eq(runs, 100);
    held_finish(&held);
}

TestOnBoth(admission, B4_handoff_stores_nothing)
{
    filch_pool *pool = classic_pool(scheduling, 0, 2, FILCH_HANDOFF);
    struct gate gate = {0};
    occupy(pool, &gate, 2);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);
    cr_assert_eq(stats_of(pool).queued, 0);
    gate_open(&gate);
    must_destroy(pool);
}

TestOnBoth(admission, B4_V8_handoff_reuses_the_worker_whose_get_returned)
{
    filch_pool *pool = classic_pool(scheduling, 0, 1, FILCH_HANDOFF);
    for (int i = 0; i < 2000; i++)
        cr_assert_eq(finish(must_submit(pool, identity, NULL)), 0);
    cr_assert_eq(stats_at_rest(pool).rejected, 0);
    must_destroy(pool);
}

Test(admission, B5_a_fifo_pool_starts_tasks_in_order)
{
    static struct probe tasks[5000];
    struct held held = {0};
    held_start(&held, fixed_config(FILCH_FIFO, 1));
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        if (i % 3 == 0)
            must_execute(held.pool, probe_run, &tasks[i]);
        else
            filch_future_release(must_submit_task(held.pool, probe_task(&tasks[i])));
    }
    held_finish(&held);
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        cr_assert_eq(tasks[i].ticket, tasks[0].ticket + (int)i);
}

Test(admission, B5_fifo_workers_take_one_task_at_a_time)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 2);
    struct gate gate = {0};
    struct latch pairs[50] = {0};
    occupy(pool, &gate, 2);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        pairs[i].parties = 2;
        must_execute(pool, latch_meet, &pairs[i]);
        must_execute(pool, latch_meet, &pairs[i]);
    }
    gate_open(&gate);
    cr_assert_eq(stats_at_rest(pool).completed, 2 + 2 * COUNT_OF(pairs));
    must_destroy(pool);
}

static void *double_in_place(void *number)
{
    *(int *)number *= 2;
    return NULL;
}

TestOnBoth(admission, B7_plain_writes_reach_the_task_and_come_back)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    for (int i = 0; i < 1000; i++) {
        int number = i;
        run_on(pool, double_in_place, &number);
        cr_assert_eq(number, 2 * i);
    }
    must_destroy(pool);
}

static filch_pool *eager_pool(filch_scheduling scheduling)
{
    filch_config config = classic_config(scheduling, 1, 3, 2);
    config.growth = FILCH_GROW_WHEN_BUSY;
    return pool_from(config);
}

TestOnBoth(admission, grow_when_busy_queues_only_at_max)
{
    filch_pool *pool = eager_pool(scheduling);
    struct gate gate = {0};
    atomic_int runs = 0;
    occupy(pool, &gate, 3);
    must_execute(pool, bump, &runs);
    must_execute(pool, bump, &runs);
    cr_assert_eq(filch_execute(pool, bump, &runs), -EAGAIN);
    cr_assert_eq(stats_of(pool).threads, 3);
    cr_assert_eq(stats_of(pool).queued, 2);
    gate_open(&gate);
    must_destroy(pool);
    cr_assert_eq(runs, 2);
}

TestOnBoth(admission, grow_when_busy_prefers_a_free_worker)
{
    filch_pool *pool = eager_pool(scheduling);
    for (int i = 0; i < 500; i++)
        run_on(pool, identity, NULL);
    cr_assert_eq(stats_at_rest(pool).largest_threads, 1);
    must_destroy(pool);
}

TestOnBoth(admission, grow_when_busy_counts_a_free_worker_once)
{
    filch_pool *pool = eager_pool(scheduling);
    struct latch all = {.parties = 3};
    run_on(pool, identity, NULL);
    for (int i = 0; i < all.parties; i++)
        must_execute(pool, latch_meet, &all);
    cr_assert_eq(stats_at_rest(pool).largest_threads, 3);
    must_destroy(pool);
}

TestOnBoth(admission, small_bounds_are_exact)
{
    const int capacities[] = {1, 2, 63, 64, 65, 1023};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        struct held held = {0};
        atomic_int runs = 0;
        held_start(&held, classic_config(scheduling, 1, 1, (size_t)capacities[i]));
        for (int queued = 0; queued < capacities[i]; queued++)
            must_execute(held.pool, bump, &runs);
        cr_assert_eq(filch_execute(held.pool, bump, &runs), -EAGAIN);
        held_finish(&held);
        cr_assert_eq(runs, capacities[i]);
    }
}

TestOnBoth(admission, large_bounds_are_exact_on_fifo_and_close_on_stealing)
{
    enum {
        CAPACITY = 50000,
        SLACK = 4096
    };
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 1, 1, CAPACITY));
    int accepted = 0;
    while (accepted < 2 * CAPACITY && filch_execute(held.pool, identity, NULL) == 0)
        accepted++;
    cr_assert_geq(accepted, CAPACITY);
    cr_assert_leq(accepted, CAPACITY + (scheduling == FILCH_FIFO ? 0 : SLACK));
    held_finish(&held);
}

TestOnBoth(admission, a_new_capacity_applies_at_once_and_drops_nothing)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_set_queue_capacity(pool, 3), 0);
    cr_assert_eq(filch_execute(pool, identity, NULL), 0);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);

    cr_assert_eq(filch_set_queue_capacity(pool, 1), 0);
    cr_assert(filch_future_cancel(scene.futures[0], false));
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);
    cr_assert_eq(stats_of(pool).queued, 2);
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[1].runs, 1);
}

TestOnBoth(admission, a_batch_stops_at_the_first_refusal)
{
    struct held held = {0};
    struct probe probes[5] = {0};
    filch_task batch[5];
    for (int i = 0; i < 5; i++)
        batch[i] = probe_task(&probes[i]);
    held_start(&held, classic_config(scheduling, 1, 1, 3));

    size_t accepted = 99;
    cr_assert_eq(filch_execute_batch(held.pool, batch, 5, &accepted), -EAGAIN);
    cr_assert_eq(accepted, 3);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    cr_assert_eq(filch_execute_batch(held.pool, batch + 3, 2, &accepted), -ESHUTDOWN);
    cr_assert_eq(accepted, 0);
    held_finish(&held);
    for (int i = 0; i < 5; i++) {
        cr_assert_eq(probes[i].runs, i < 3);
        cr_assert_eq(probes[i].drops, 0);
    }
}

TestOnBoth(admission, a_batch_larger_than_the_queue_waits_its_way_in)
{
    static struct probe probes[5000];
    static filch_task batch[COUNT_OF(probes)];
    for (size_t i = 0; i < COUNT_OF(batch); i++)
        batch[i] = (filch_task){.fn = probe_run, .arg = &probes[i]};
    filch_config config = fixed_config(scheduling, 1);
    config.queue_capacity = 100;
    filch_pool *pool = pool_from(config);

    size_t accepted = 0;
    cr_assert_eq(filch_execute_batch(pool, batch, 0, NULL), 0);
    cr_assert_eq(filch_execute_batch(pool, batch, COUNT_OF(batch), &accepted), 0);
    cr_assert_eq(accepted, COUNT_OF(batch));
    must_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        cr_assert_eq(probes[i].runs, 1);
        if (scheduling == FILCH_FIFO)
            cr_assert_eq(probes[i].ticket, probes[0].ticket + (int)i);
    }
}

TestOnBoth(admission, a_batch_with_a_null_task_changes_nothing)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe probe = {0};
    const filch_task batch[] = {probe_task(&probe), {0}};
    cr_assert_eq(filch_execute_batch(pool, batch, 2, NULL), -EINVAL);
    must_destroy(pool);
    cr_assert_eq(probe.runs + probe.drops, 0);
}
