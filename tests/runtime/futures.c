/* Futures: results, cancelling, callbacks, and waiting from inside a task (section H). */
#include "support/unit.h"

SUITE(futures);

TestOnBoth(futures, H1_H6_a_settled_future_repeats_its_outcome)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe good = {0};
    struct probe bad = {.error = ENOSPC};
    filch_future *succeeded = must_submit(pool, probe_run, &good);
    filch_future *failed = must_submit(pool, probe_run, &bad);
    for (int repeat = 0; repeat < 2; repeat++) {
        void *result = NULL;
        cr_assert_eq(filch_future_get(succeeded, FILCH_FOREVER, &result), 0);
        cr_assert_eq(result, &good);
        cr_assert_eq(filch_future_get(failed, FILCH_FOREVER, NULL), FILCH_EFAILED);
        cr_assert_eq(filch_last_failure(), ENOSPC);
        cr_assert_not(filch_future_cancel(succeeded, true) || filch_future_cancel(failed, true));
        cr_assert_eq(filch_future_outcome(succeeded), FILCH_SUCCEEDED);
        cr_assert_eq(filch_future_outcome(failed), FILCH_FAILED);
    }
    cr_assert_eq(filch_future_arg(failed), &bad);
    filch_future_release(succeeded);
    filch_future_release(failed);
    must_destroy(pool);
}

static void *finish_a_failure_with_eio(void *pool)
{
    REQUIRE_EQ(finish(must_submit(pool, fail_with_eio, NULL)), FILCH_EFAILED);
    REQUIRE_EQ(filch_last_failure(), EIO);
    return NULL;
}

Test(futures, last_failure_belongs_to_the_thread)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    struct probe bad = {.error = ENOSPC};
    struct background other;
    cr_assert_eq(finish(must_submit(pool, probe_run, &bad)), FILCH_EFAILED);
    background_start(&other, finish_a_failure_with_eio, pool);
    background_join(&other);
    run_on(pool, identity, NULL);
    cr_assert_eq(filch_last_failure(), ENOSPC);
    must_destroy(pool);
}

TestOnBoth(futures, H2_V4_cancel_drops_an_unstarted_task_before_it_returns)
{
    struct saturated scene = {0};
    saturate(&scene, scheduling, FILCH_ABORT);
    filch_future *future = scene.futures[0];
    cr_assert_eq(filch_future_outcome(future), FILCH_PENDING);
    cr_assert(filch_future_cancel(future, false));
    cr_assert_eq(scene.queued[0].drops, 1);
    cr_assert_eq(filch_future_outcome(future), FILCH_CANCELLED);
    cr_assert_not(filch_future_cancel(future, true));
    cr_assert_eq(filch_future_get(future, 0, NULL), -ECANCELED);
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[0].drops, 1);
    cr_assert_eq(scene.queued[0].starts, 0);
}

TestOnBoth(futures, H2_H3_V5_a_task_cancelled_midway_settles_when_it_returns)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct gate gate = {0};
    struct probe probe = {.gate = &gate};
    filch_future *future = must_submit_task(pool, probe_task(&probe));
    probe_await_start(&probe);
    cr_assert(filch_future_cancel(future, false));
    cr_assert_not(filch_future_cancel(future, false));
    cr_assert_eq(filch_future_outcome(future), FILCH_PENDING);
    cr_assert_eq(filch_future_get(future, 0, NULL), -ETIMEDOUT);

    gate_open(&gate);
    void *result = NULL;
    cr_assert_eq(filch_future_get(future, PATIENCE, &result), -ECANCELED);
    cr_assert_eq(result, &probe, "the return value still arrives, so that it can be freed");
    cr_assert_not(probe.interrupted);
    cr_assert_eq(probe.drops, 0);
    filch_future_release(future);
    must_destroy(pool);
}

TestOnBoth(futures, V6_cancellation_outranks_failure)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe probe = {.await_interrupt = true, .error = EIO};
    filch_future *future = must_submit(pool, probe_run, &probe);
    probe_await_start(&probe);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);
    cr_assert_eq(stats_at_rest(pool).failed, 1);
    must_destroy(pool);
}

TestOnBoth(futures, H4_a_get_that_times_out_leaves_the_task_alone)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_future *future = must_submit(held.pool, identity, NULL);
    int64_t start = filch_now();
    cr_assert_eq(filch_future_get(future, INT64_MIN, NULL), -ETIMEDOUT);
    cr_assert_eq(filch_future_get(future, MOMENT, NULL), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);
    held_finish(&held);
    cr_assert_eq(finish(future), 0);
}

static void *get_almost_forever(void *future)
{
    void *result = NULL;
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER - 1, &result), 0);
    return result;
}

TestOnBoth(futures, every_waiter_is_woken)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct gate gate = {0};
    struct background waiters[4];
    filch_future *future = must_submit(pool, gate_hold, &gate);
    for (int i = 0; i < 4; i++) {
        background_start(&waiters[i], get_almost_forever, future);
        background_await_blocked(&waiters[i]);
    }
    gate_open(&gate);
    for (int i = 0; i < 4; i++)
        cr_assert_eq(background_join(&waiters[i]), &gate);
    filch_future_release(future);
    must_destroy(pool);
}

TestOnBoth(futures, release_does_not_cancel)
{
    struct held held = {0};
    struct probe probe = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_future_release(must_submit_task(held.pool, probe_task(&probe)));
    held_finish(&held);
    cr_assert_eq(probe.runs, 1);
}

static void run_probe_when_settled(filch_future *future, void *probe)
{
    REQUIRE(filch_future_outcome(future) != FILCH_PENDING);
    probe_run(probe);
}

TestOnBoth(futures, a_future_outlives_its_pool)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe callback = {0};
    filch_future *future = must_submit(pool, identity, &callback);
    must_destroy(pool);
    cr_assert_not(filch_future_cancel(future, true));
    cr_assert_eq(filch_future_cancel_after(future, 0), 0);
    cr_assert_eq(filch_future_arg(future), &callback);
    cr_assert_eq(filch_future_on_done(future, run_probe_when_settled, &callback), 0);
    cr_assert(probe_ran_here(&callback), "a settled future calls back at once");
    cr_assert_eq(finish(future), 0);
}

TestOnBoth(futures, each_callback_runs_once_on_the_worker_even_after_release)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct gate gate = {0};
    struct probe task = {.gate = &gate};
    struct probe callbacks[5] = {0};
    filch_future *future = must_submit(pool, probe_run, &task);
    for (int i = 0; i < 5; i++)
        cr_assert_eq(filch_future_on_done(future, run_probe_when_settled, &callbacks[i]), 0);
    filch_future_release(future);
    cr_assert_eq(callbacks[0].starts, 0);
    gate_open(&gate);
    must_destroy(pool);
    for (int i = 0; i < 5; i++)
        cr_assert(callbacks[i].runs == 1 && pthread_equal(callbacks[i].thread, task.thread));
}

TestOnBoth(futures, a_callback_runs_on_the_thread_that_cancels)
{
    struct saturated scene = {0};
    struct probe callback = {0};
    saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_future_on_done(scene.futures[0], run_probe_when_settled, &callback), 0);
    cr_assert(filch_future_cancel(scene.futures[0], false));
    cr_assert(probe_ran_here(&callback));
    saturated_finish(&scene);
    cr_assert_eq(callback.runs, 1);
}

TestOnBoth(futures, V8_neither_get_nor_a_handoff_waits_for_callbacks)
{
    filch_pool *pool = classic_pool(scheduling, 1, 1, FILCH_HANDOFF);
    struct gate in_task = {0};
    struct gate in_callback = {0};
    struct probe callback = {.gate = &in_callback};
    filch_future *future = must_submit(pool, gate_hold, &in_task);
    cr_assert_eq(filch_future_on_done(future, run_probe_when_settled, &callback), 0);
    gate_open(&in_task);
    cr_assert_eq(finish(future), 0);
    future = must_submit(pool, identity, NULL);
    gate_open(&in_callback);
    cr_assert_eq(finish(future), 0);
    must_destroy(pool);
}

static void release_when_settled(filch_future *future, void *calls)
{
    filch_future_release(future);
    count_call(calls);
}

TestOnBoth(futures, a_callback_may_release_the_handle)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    atomic_int calls = 0;
    for (int i = 0; i < 1000; i++) {
        filch_future *future = must_submit(pool, identity, NULL);
        cr_assert_eq(filch_future_on_done(future, release_when_settled, &calls), 0);
    }
    must_destroy(pool);
    cr_assert_eq(calls, 1000);
}

static void *get_a_child_behind_another(void *probes)
{
    struct probe *bystander = probes;
    struct probe *child = bystander + 1;
    filch_future *future = must_submit(filch_current_pool(), probe_run, child);
    must_execute(filch_current_pool(), probe_run, bystander);
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), FILCH_EFAILED);
    REQUIRE(probe_ran_here(child));
    REQUIRE_EQ(bystander->starts, 0);
    filch_future_release(future);
    return NULL;
}

TestOnBoth(futures, V10_a_worker_runs_the_unstarted_task_that_it_waits_for)
{
    struct hook_counts hooks = {0};
    struct probe probes[2] = {[1].error = EIO};
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = counting_hooks(&hooks);
    filch_pool *pool = pool_from(config);
    run_on(pool, get_a_child_behind_another, probes);

    filch_stats stats = stats_at_rest(pool);
    cr_assert_eq(stats.completed, 3);
    cr_assert_eq(stats.failed, 1, "the child's failure is not its waiter's");
    cr_assert_eq(stats.queued, 0);
    cr_assert_eq(hooks.after, 3);
    cr_assert_eq(probes[1].runs, 1);
    must_destroy(pool);
}

static void *get_a_child_for_a_moment(void *unused)
{
    filch_future *future = must_submit(filch_current_pool(), identity, unused);
    REQUIRE_EQ(filch_future_get(future, MOMENT, NULL), -ETIMEDOUT);
    return future;
}

Test(futures, V10_a_finite_wait_runs_nothing)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    cr_assert_eq(finish(run_on(pool, get_a_child_for_a_moment, NULL)), 0);
    must_destroy(pool);
}

static void *get_own_timer(void *probe)
{
    filch_future *future = must_schedule(filch_current_pool(), MOMENT, probe_run, probe);
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), 0);
    return future;
}

TestOnBoth(futures, V10_a_waiting_worker_runs_a_timer_but_never_early)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe timer = {0};
    int64_t start = filch_now();
    cr_assert_eq(finish(run_on(pool, get_own_timer, &timer)), 0);
    cr_assert_geq(timer.started_at - start, MOMENT);
    must_destroy(pool);
}

/* For a task on a pool of one worker. */
static uint64_t own_deque_length(void)
{
    filch_worker_stats worker;
    REQUIRE_EQ(filch_pool_worker_stats(filch_current_pool(), &worker, 1), 1);
    return worker.deque_length;
}

enum {
    FIBONACCI_DEPTH = 20
};

struct fibonacci {
    int n, value;
};

static void *fibonacci_by_futures(void *arg)
{
    struct fibonacci *call = arg;
    REQUIRE(own_deque_length() <= (uint64_t)2 * FIBONACCI_DEPTH);
    call->value = call->n;
    if (call->n < 2)
        return NULL;
    struct fibonacci parts[2] = {{.n = call->n - 1}, {.n = call->n - 2}};
    filch_future *futures[2];
    for (int i = 0; i < 2; i++)
        futures[i] = must_submit(filch_current_pool(), fibonacci_by_futures, &parts[i]);
    for (int i = 0; i < 2; i++) {
        REQUIRE_EQ(filch_future_get(futures[i], FILCH_FOREVER, NULL), 0);
        filch_future_release(futures[i]);
    }
    call->value = parts[0].value + parts[1].value;
    return NULL;
}

Test(futures, getting_children_oldest_first_keeps_the_deque_short)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct fibonacci call = {.n = FIBONACCI_DEPTH};
    run_on(pool, fibonacci_by_futures, &call);
    cr_assert_eq(call.value, 6765);
    must_destroy(pool);
}

static void *submit_and_cancel_repeatedly(void *deque_length)
{
    for (int i = 0; i < 10000; i++)
        REQUIRE_EQ(cancel_and_finish(must_submit(filch_current_pool(), identity, NULL)),
                   -ECANCELED);
    *(uint64_t *)deque_length = own_deque_length();
    return NULL;
}

Test(futures, cancelling_children_keeps_the_deque_short)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    uint64_t deque_length = UINT64_MAX;
    run_on(pool, submit_and_cancel_repeatedly, &deque_length);
    cr_assert_leq(deque_length, 1);
    must_destroy(pool);
}
