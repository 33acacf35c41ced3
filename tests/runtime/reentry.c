/* Hooks, drops and callbacks may call back into the pool, on whichever thread they run. */
#include "support/unit.h"

SUITE(reentry);

struct caller {
    filch_pool *pool;
    void (*call)(filch_pool *pool);
    atomic_int calls;
};

static void make_call(void *arg)
{
    struct caller *caller = arg;
    caller->call(caller->pool);
    caller->calls++;
}

static void call_on_drop(filch_task task, void *caller)
{
    if (task.arg == caller)
        make_call(caller);
}

static void call_when_done(filch_future *future, void *caller)
{
    (void)future;
    make_call(caller);
}

static void shut_down(filch_pool *pool)
{
    REQUIRE_EQ(filch_shutdown(pool), 0);
}

static void shut_down_now(filch_pool *pool)
{
    REQUIRE_EQ(filch_shutdown_now(pool, NULL, NULL), 0);
}

static void submit_more(filch_pool *pool)
{
    int code = filch_execute(pool, identity, NULL);
    REQUIRE(code == 0 || code == -ESHUTDOWN);
    code = filch_schedule(pool, FILCH_HOURS, identity, NULL, NULL);
    REQUIRE(code == 0 || code == -ESHUTDOWN);
}

static void inspect_and_resize(filch_pool *pool)
{
    REQUIRE_EQ(filch_resize(pool, 1, 1), 0);
    REQUIRE_EQ(stats_of(pool).max_threads, 1);
    REQUIRE(filch_pool_worker_stats(pool, NULL, 0) >= 0);
}

static void fail_to_wait_for_itself(filch_pool *pool)
{
    REQUIRE_EQ(filch_pool_destroy(pool), -EDEADLK);
    REQUIRE_EQ(filch_await_termination(pool, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), -EDEADLK);
}

/* Arranges for the caller to be called once, on a pool that it makes and the test destroys. */
typedef void occasion(struct caller *caller, filch_config config);

static void make_every_call(filch_scheduling scheduling, occasion *arrange)
{
    void (*const calls[])(filch_pool *) = {shut_down, shut_down_now, submit_more,
                                           inspect_and_resize, fail_to_wait_for_itself};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        struct caller caller = {.call = calls[i]};
        filch_config config = fixed_config(scheduling, 1);
        config.hooks = (filch_hooks){.on_drop = call_on_drop, .ctx = &caller};
        arrange(&caller, config);
        AWAIT(caller.calls == 1);
        must_destroy(caller.pool);
        cr_assert_eq(caller.calls, 1, "call %zu", i);
    }
}

static filch_future *schedule_far_ahead(struct caller *caller, filch_config config)
{
    caller->pool = pool_from(config);
    return must_schedule(caller->pool, FILCH_HOURS, identity, caller);
}

static void by_cancel(struct caller *caller, filch_config config)
{
    REQUIRE_EQ(cancel_and_finish(schedule_far_ahead(caller, config)), -ECANCELED);
}

TestOnBoth(reentry, from_a_drop_by_cancel)
{
    make_every_call(scheduling, by_cancel);
}

static void by_deadline(struct caller *caller, filch_config config)
{
    filch_future *future = schedule_far_ahead(caller, config);
    REQUIRE_EQ(filch_future_cancel_after(future, 1), 0);
    REQUIRE_EQ(finish(future), -ECANCELED);
}

TestOnBoth(reentry, from_a_drop_by_deadline)
{
    make_every_call(scheduling, by_deadline);
}

static void by_shutdown(struct caller *caller, filch_config config)
{
    filch_future_release(schedule_far_ahead(caller, config));
    shut_down(caller->pool);
}

TestOnBoth(reentry, from_a_drop_by_shutdown)
{
    make_every_call(scheduling, by_shutdown);
}

static void by_shutdown_now(struct caller *caller, filch_config config)
{
    filch_future_release(schedule_far_ahead(caller, config));
    shut_down_now(caller->pool);
}

TestOnBoth(reentry, from_a_drop_by_shutdown_now)
{
    make_every_call(scheduling, by_shutdown_now);
}

static void in_a_callback(struct caller *caller, filch_config config)
{
    struct gate gate = {0};
    caller->pool = pool_from(config);
    filch_future *future = must_submit(caller->pool, gate_hold, &gate);
    REQUIRE_EQ(filch_future_on_done(future, call_when_done, caller), 0);
    gate_open(&gate);
    REQUIRE_EQ(finish(future), 0);
}

TestOnBoth(reentry, from_a_callback)
{
    make_every_call(scheduling, in_a_callback);
}

static void at_thread_start(struct caller *caller, filch_config config)
{
    config.threads = (filch_thread_factory){.on_start = make_call, .ctx = caller};
    caller->pool = pool_from(config);
    REQUIRE_EQ(filch_prestart(caller->pool, 1), 1);
}

TestOnBoth(reentry, from_on_start)
{
    make_every_call(scheduling, at_thread_start);
}

static void at_thread_exit(struct caller *caller, filch_config config)
{
    config.threads = (filch_thread_factory){.on_exit = make_call, .ctx = caller};
    caller->pool = pool_from(config);
    REQUIRE_EQ(filch_prestart(caller->pool, 1), 1);
    shut_down(caller->pool);
}

TestOnBoth(reentry, from_on_exit)
{
    make_every_call(scheduling, at_thread_exit);
}

static void at_termination(struct caller *caller, filch_config config)
{
    config.hooks.terminated = make_call;
    caller->pool = pool_from(config);
    REQUIRE_EQ(finish(must_schedule(caller->pool, 1, identity, NULL)), 0);
    shut_down(caller->pool);
}

TestOnBoth(reentry, from_terminated)
{
    make_every_call(scheduling, at_termination);
}

static void hold_when_done(filch_future *future, void *gate)
{
    (void)future;
    gate_pass(gate);
}

/* Otherwise it deadlocks when its caller holds a lock that the callback wants. */
TestOnBoth(reentry, E3_shutdown_does_not_wait_for_a_deadlines_callback)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_future *future = must_submit(held.pool, identity, NULL);
    cr_assert_eq(filch_future_on_done(future, hold_when_done, &held.gate), 0);
    cr_assert_eq(filch_future_cancel_after(future, 1), 0);
    gate_await_arrivals(&held.gate, 2);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    held_finish(&held);
    cr_assert_eq(finish(future), -ECANCELED);
}
