/* What hooks and drops see, and in which order (G3 to G5, V6, V13). */
#include "support/unit.h"

SUITE(hooks);

/* Hooks that remember the last task, and can be held at a gate. */
struct witness {
    struct gate *hold_before, *hold_after, *hold_drop;
    filch_task before, after, dropped;
    pthread_t thread;
    int error;
    atomic_int terminated;
};

static void pass_if_set(struct gate *gate)
{
    if (gate)
        gate_pass(gate);
}

static void witness_before(filch_task task, void *ctx)
{
    struct witness *witness = ctx;
    witness->before = task;
    witness->thread = pthread_self();
    pass_if_set(witness->hold_before);
}

static void witness_after(filch_task task, int error, void *ctx)
{
    struct witness *witness = ctx;
    witness->after = task;
    witness->error = error;
    pass_if_set(witness->hold_after);
}

static void witness_drop(filch_task task, void *ctx)
{
    struct witness *witness = ctx;
    witness->dropped = task;
    pass_if_set(witness->hold_drop);
}

static void witness_terminated(void *ctx)
{
    ((struct witness *)ctx)->terminated++;
}

static filch_config witnessed_config(filch_scheduling scheduling, struct witness *witness)
{
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = (filch_hooks){.before_execute = witness_before,
                                 .after_execute = witness_after,
                                 .on_drop = witness_drop,
                                 .terminated = witness_terminated,
                                 .ctx = witness};
    return config;
}

TestOnBoth(hooks, G3_V13_before_then_task_then_after_then_the_future)
{
    struct gate before = {0};
    struct gate after = {0};
    struct witness witness = {.hold_before = &before, .hold_after = &after};
    struct probe probe = {0};
    filch_pool *pool = pool_from(witnessed_config(scheduling, &witness));
    filch_future *future = must_submit(pool, probe_run, &probe);

    gate_await_arrivals(&before, 1);
    cr_assert_eq(probe.starts, 0);
    cr_assert_eq(stats_of(pool).active_threads, 1);
    gate_open(&before);

    gate_await_arrivals(&after, 1);
    cr_assert_eq(probe.runs, 1);
    cr_assert(pthread_equal(witness.thread, probe.thread));
    cr_assert_eq(filch_future_outcome(future), FILCH_PENDING);
    gate_open(&after);
    cr_assert_eq(finish(future), 0);
    must_destroy(pool);
}

static void assert_last_saw(filch_pool *pool, const struct witness *witness, struct probe *probe)
{
    AWAIT(probe->runs == 1);
    cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
    cr_assert(witness->before.fn == probe_run && witness->before.arg == probe);
    cr_assert(witness->after.fn == probe_run && witness->after.arg == probe);
    cr_assert_eq(witness->error, probe->error);
}

TestOnBoth(hooks, hooks_see_the_users_own_task_by_every_route)
{
    struct witness witness = {0};
    struct probe probes[5] = {[1].error = EIO, [3].error = -7};
    filch_pool *pool = pool_from(witnessed_config(scheduling, &witness));
    filch_group *group = must_create_group(pool);

    must_execute(pool, probe_run, &probes[0]);
    assert_last_saw(pool, &witness, &probes[0]);
    filch_future_release(must_submit(pool, probe_run, &probes[1]));
    assert_last_saw(pool, &witness, &probes[1]);
    cr_assert_eq(filch_submit_task(pool, probe_task(&probes[2]), NULL), 0);
    assert_last_saw(pool, &witness, &probes[2]);
    cr_assert(witness.after.drop == probe_drop);
    cr_assert_eq(filch_schedule(pool, 1, probe_run, &probes[3], NULL), 0);
    assert_last_saw(pool, &witness, &probes[3]);
    cr_assert_eq(filch_group_run(group, probe_run, &probes[4]), 0);
    assert_last_saw(pool, &witness, &probes[4]);

    filch_group_destroy(group);
    must_destroy(pool);
    cr_assert_eq(probes[2].drops, 0, "a task that ran is not dropped");
    cr_assert_null(witness.dropped.fn);
}

TestOnBoth(hooks, G4_G5_V6_a_failure_reaches_the_after_hook_and_costs_no_worker)
{
    struct hook_counts hooks = {0};
    struct factory_counts threads = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = counting_hooks(&hooks);
    config.threads = counting_factory(&threads);
    filch_pool *pool = pool_from(config);
    for (int i = 0; i < 10; i++) {
        must_execute(pool, fail_with_eio, NULL);
        must_execute(pool, identity, NULL);
    }
    cr_assert_eq(stats_at_rest(pool).failed, 10);
    cr_assert_eq(hooks.after, 20);
    cr_assert_eq(hooks.failures, 10);
    cr_assert_eq(hooks.last_error, EIO);
    cr_assert_eq(threads.created, 1);
    must_destroy(pool);
}

static void *cancel_future(void *future)
{
    REQUIRE(filch_future_cancel(future, false));
    return NULL;
}

TestOnBoth(hooks, the_future_and_termination_wait_for_the_drop)
{
    struct gate in_drop = {0};
    struct witness witness = {.hold_drop = &in_drop};
    struct held held = {0};
    struct background canceller;
    held_start(&held, witnessed_config(scheduling, &witness));
    filch_future *future = must_submit(held.pool, identity, &witness);
    background_start(&canceller, cancel_future, future);
    gate_await_arrivals(&in_drop, 1);
    cr_assert(witness.dropped.fn == identity && witness.dropped.arg == &witness);

    cr_assert_eq(filch_shutdown(held.pool), 0);
    gate_open(&held.gate);
    cr_assert_eq(filch_await_termination(held.pool, 2 * MOMENT), -ETIMEDOUT);
    cr_assert_eq(filch_future_get(future, 0, NULL), -ETIMEDOUT);
    cr_assert_eq(witness.terminated, 0);

    gate_open(&in_drop);
    held_finish(&held);
    background_join(&canceller);
    cr_assert_eq(witness.terminated, 1);
    cr_assert_eq(finish(future), -ECANCELED);
}

TestOnBoth(hooks, termination_waits_for_on_exit)
{
    struct gate in_exit = {0};
    struct witness witness = {0};
    filch_config config = witnessed_config(scheduling, &witness);
    config.keep_alive = 1;
    config.core_timeout = true;
    config.threads = (filch_thread_factory){.on_exit = gate_pass_callback, .ctx = &in_exit};
    filch_pool *pool = pool_from(config);
    run_on(pool, identity, NULL);
    gate_await_arrivals(&in_exit, 1);

    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_await_termination(pool, MOMENT), -ETIMEDOUT);
    cr_assert_eq(witness.terminated, 0);
    gate_open(&in_exit);
    must_destroy(pool);
    cr_assert_eq(witness.terminated, 1);
}

static void resubmit_elsewhere(filch_task task, void *other_pool)
{
    must_execute(other_pool, task.fn, task.arg);
}

TestOnBoth(hooks, on_drop_may_call_back_into_filch)
{
    filch_pool *overflow = fixed_pool(scheduling, 1);
    struct held held = {0};
    struct probe probe = {0};
    filch_config config = classic_config(scheduling, 1, 1, FILCH_HANDOFF);
    config.policy = FILCH_DISCARD;
    config.hooks = (filch_hooks){.on_drop = resubmit_elsewhere, .ctx = overflow};
    held_start(&held, config);
    must_execute(held.pool, probe_run, &probe);
    probe_await_start(&probe);
    cr_assert_eq(probe.pool, overflow);
    held_finish(&held);
    must_destroy(overflow);
}
