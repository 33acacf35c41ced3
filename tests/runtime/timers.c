/* One-shot timers: order, huge delays, cancelling and shutdown (section K, V14). */
#include "support/unit.h"

#include <sys/prctl.h>

SUITE(timers);

/* A timer whose due time is known to lie between two readings of the clock. */
struct bracketed_timer {
    struct probe probe;
    int64_t earliest, latest;
};

TestOnBoth(timers, K1_timers_start_in_due_order_and_never_early)
{
    static struct bracketed_timer timers[300];
    filch_pool *pool = fixed_pool(scheduling, 1);
    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        int64_t delay = (int64_t)(i * 37 % 100) * 300 * FILCH_MICROSECONDS;
        timers[i].earliest = filch_now() + delay;
        cr_assert_eq(filch_schedule(pool, delay, probe_run, &timers[i].probe, NULL), 0);
        timers[i].latest = filch_now() + delay;
    }
    AWAIT(stats_of(pool).completed == COUNT_OF(timers));
    must_destroy(pool);

    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        cr_assert_geq(timers[i].probe.started_at, timers[i].earliest);
        for (size_t j = 0; j < COUNT_OF(timers); j++)
            if (timers[i].latest < timers[j].earliest)
                cr_assert_lt(timers[i].probe.ticket, timers[j].probe.ticket, "%zu, %zu", i, j);
    }
}

TestOnBoth(timers, K1_K2_equal_and_negative_delays_keep_submission_order)
{
    static struct probe timers[300];
    const int64_t delays[] = {0, -1, INT64_MIN};
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    for (size_t i = 0; i < COUNT_OF(timers); i++)
        cr_assert_eq(filch_schedule(held.pool, delays[i % 3], probe_run, &timers[i], NULL), 0);
    gate_open(&held.gate);
    cr_assert_eq(stats_at_rest(held.pool).completed, 1 + COUNT_OF(timers));
    held_finish(&held);
    for (size_t i = 1; i < COUNT_OF(timers); i++)
        cr_assert_lt(timers[i - 1].ticket, timers[i].ticket);
}

TestOnBoth(timers, K1_delay_is_the_due_time_minus_now)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    int64_t start = filch_now();
    filch_future *distant = must_schedule(held.pool, FILCH_HOURS, identity, NULL);
    filch_future *overdue = must_schedule(held.pool, 1, identity, NULL);
    filch_future *plain = must_submit(held.pool, identity, NULL);
    sleep_for(MOMENT);

    int64_t left = filch_future_delay(distant);
    cr_assert_leq(left, FILCH_HOURS - MOMENT);
    cr_assert_geq(left, FILCH_HOURS - (filch_now() - start));
    cr_assert_leq(filch_future_delay(overdue), 1 - MOMENT);
    cr_assert_eq(filch_future_delay(plain), 0);
    held_finish(&held);
    filch_future_release(distant);
    filch_future_release(overdue);
    filch_future_release(plain);
}

TestOnBoth(timers, K3_huge_delays_mean_never_and_harm_no_other_timer)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe never = {0};
    filch_future *huge[] = {must_schedule(pool, INT64_MAX, probe_run, &never),
                            must_schedule(pool, INT64_MAX - 1, probe_run, &never)};
    cr_assert_eq(finish(must_schedule(pool, MOMENT, identity, NULL)), 0);
    for (size_t i = 0; i < COUNT_OF(huge); i++) {
        cr_assert_gt(filch_future_delay(huge[i]), 146 * 365 * FILCH_DAYS);
        cr_assert_eq(cancel_and_finish(huge[i]), -ECANCELED);
    }
    must_destroy(pool);
    cr_assert_eq(never.starts, 0);
}

TestOnBoth(timers, an_earlier_timer_cuts_short_the_wait_for_a_later_one)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    cr_assert_eq(filch_schedule(pool, FILCH_HOURS, identity, NULL, NULL), 0);
    for (int i = 0; i < 200; i++)
        cr_assert_eq(finish(must_schedule(pool, i * FILCH_MICROSECONDS, identity, NULL)), 0);
    must_destroy(pool);
}

TestOnBoth(timers, K4_V14_timers_take_no_place_and_meet_no_policy)
{
    struct saturated scene = {0};
    struct probe timer = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD_OLDEST);
    filch_future *future = must_schedule(pool, 0, probe_run, &timer);
    cr_assert_eq(stats_of(pool).rejected, 0);
    for (int i = 0; i < 10; i++)
        must_execute(pool, identity, NULL);
    cr_assert_eq(stats_of(pool).dropped, 10);
    gate_open(&scene.held.gate);
    cr_assert_eq(finish(future), 0);
    saturated_finish(&scene);
}

TestOnBoth(timers, a_handoff_pool_runs_timers_once_a_worker_is_free)
{
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 0, 1, FILCH_HANDOFF));
    filch_future *future = must_schedule(held.pool, 1, identity, NULL);
    cr_assert_eq(filch_future_get(future, MOMENT, NULL), -ETIMEDOUT);
    gate_open(&held.gate);
    cr_assert_eq(finish(future), 0);
    cr_assert_eq(finish(must_submit(held.pool, identity, NULL)), 0);
    held_finish(&held);
}

TestOnBoth(timers, a_long_task_or_timer_holds_up_no_timer_while_a_worker_is_free)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    struct gate gate = {0};
    occupy(pool, &gate, 1);
    cr_assert_eq(filch_schedule(pool, MOMENT, gate_hold, &gate, NULL), 0);
    cr_assert_eq(finish(must_schedule(pool, MOMENT, identity, NULL)), 0);
    gate_await_arrivals(&gate, 2);
    gate_open(&gate);
    must_destroy(pool);
}

TestOnBoth(timers, V14_the_last_worker_stays_while_a_timer_is_pending)
{
    filch_config config = classic_config(scheduling, 0, 1, FILCH_UNBOUNDED);
    config.keep_alive = 1;
    filch_pool *pool = pool_from(config);
    filch_future *future = must_schedule(pool, FILCH_HOURS, identity, NULL);
    sleep_for(2 * MOMENT); /* time for the worker to leave, if it wrongly would */
    AWAIT(stats_of(pool).threads == 1);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);
    AWAIT(stats_of(pool).threads == 0);
    cr_assert_eq(finish(must_schedule(pool, MOMENT, identity, NULL)), 0);
    must_destroy(pool);
}

static void start_with_hooks(struct held *held, filch_scheduling scheduling,
                             struct hook_counts *hooks)
{
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = counting_hooks(hooks);
    held_start(held, config);
}

TestOnBoth(timers, K8_V4_cancel_drops_a_timer_at_once_whether_due_or_not)
{
    struct held held = {0};
    struct hook_counts hooks = {0};
    start_with_hooks(&held, scheduling, &hooks);
    filch_future *futures[] = {must_schedule(held.pool, FILCH_HOURS, identity, NULL),
                               must_schedule(held.pool, 1, identity, NULL)};
    sleep_for(MOMENT);
    for (int i = 0; i < 2; i++) {
        cr_assert(filch_future_cancel(futures[i], false));
        cr_assert_eq(hooks.drops, i + 1);
        cr_assert_eq(filch_future_get(futures[i], 0, NULL), -ECANCELED);
        filch_future_release(futures[i]);
    }
    cr_assert_eq(stats_of(held.pool).queued, 0);
    held_finish(&held);
    cr_assert_eq(hooks.drops, 2);
    cr_assert_eq(hooks.before, 1);
}

TestOnBoth(timers, K9_shutdown_drops_timers_not_yet_due_and_runs_the_rest)
{
    struct held held = {0};
    struct hook_counts hooks = {0};
    start_with_hooks(&held, scheduling, &hooks);
    filch_future *distant = must_schedule(held.pool, FILCH_HOURS, identity, NULL);
    filch_future *due = must_schedule(held.pool, 1, identity, NULL);
    AWAIT(filch_future_delay(due) < 0);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    cr_assert_eq(filch_schedule(held.pool, 0, identity, NULL, NULL), -ESHUTDOWN);
    cr_assert_eq(finish(distant), -ECANCELED);
    held_finish(&held);
    cr_assert_eq(finish(due), 0);
    cr_assert_eq(hooks.drops, 1);
}

TestOnBoth(timers, K11_V1_shutdown_now_hands_back_live_timers_due_or_not)
{
    struct held held = {0};
    struct hook_counts hooks = {0};
    atomic_int runs[3] = {0};
    filch_future *futures[3] = {0};
    start_with_hooks(&held, scheduling, &hooks);
    futures[0] = must_schedule(held.pool, 0, bump, &runs[0]);
    futures[1] = must_schedule(held.pool, FILCH_HOURS, bump, &runs[1]);
    cr_assert_eq(filch_schedule_at_fixed_rate(held.pool, 1, 1, bump, &runs[2], &futures[2]), 0);
    cr_assert_eq(cancel_and_finish(must_schedule(held.pool, FILCH_HOURS, identity, NULL)),
                 -ECANCELED);

    filch_task *pending = NULL;
    size_t count = 0;
    cr_assert_eq(filch_shutdown_now(held.pool, &pending, &count), 0);
    cr_assert_eq(count, 3);
    for (size_t i = 0; i < count; i++)
        pending[i].fn(pending[i].arg);
    free(pending);
    held_finish(&held);
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(runs[i], 1);
        cr_assert_eq(finish(futures[i]), -ECANCELED);
    }
    cr_assert_eq(hooks.drops, 1);
}

TestOnBoth(timers, a_crowd_of_timers_all_fire_or_are_dropped)
{
    enum {
        EACH = 50000
    };
    struct hook_counts hooks = {0};
    atomic_int runs = 0;
    filch_config config = fixed_config(scheduling, 2);
    config.hooks = counting_hooks(&hooks);
    filch_pool *pool = pool_from(config);
    for (int64_t i = 0; i < EACH; i++) {
        int64_t spread = i * 7919 % EACH;
        REQUIRE_EQ(filch_schedule(pool, spread * 400, bump, &runs, NULL), 0);
        REQUIRE_EQ(filch_schedule(pool, (1 + spread) * FILCH_HOURS, bump, &runs, NULL), 0);
    }
    AWAIT(runs >= EACH);
    cr_assert_eq(stats_at_rest(pool).timers, EACH);
    must_destroy(pool);
    cr_assert_eq(runs, EACH);
    cr_assert_eq(hooks.drops, EACH);
}

TestOnBoth(timers, polling_wait_idle_returns_while_the_timer_thread_is_in_a_drop)
{
    struct held held = {0};
    struct gate in_drop = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_future *late =
        must_submit_task(held.pool, (filch_task){identity, &in_drop, gate_pass_callback});
    cr_assert_eq(filch_future_cancel_after(late, FILCH_MILLISECONDS), 0);
    gate_await_arrivals(&in_drop, 1);
    cr_assert_eq(filch_schedule(held.pool, FILCH_HOURS, identity, NULL, NULL), 0);
    gate_open(&held.gate);
    AWAIT(stats_of(held.pool).active_threads == 0);

    int code = filch_wait_idle(held.pool, 0);
    cr_assert(code == 0 || code == -ETIMEDOUT);
    gate_open(&in_drop);
    cr_assert_eq(finish(late), -ECANCELED);
    held_finish(&held);
}

static void *read_timer_slack(void *slack)
{
    *(int *)slack = prctl(PR_GET_TIMERSLACK);
    return NULL;
}

TestOnBoth(timers, a_worker_started_for_a_due_timer_has_the_usual_timer_slack)
{
    struct held held = {0};
    int slack = 0;
    filch_config config = fixed_config(scheduling, 1);
    config.max_threads = 2;
    held_start(&held, config);
    cr_assert_eq(finish(must_schedule(held.pool, MOMENT, read_timer_slack, &slack)), 0);
    cr_assert_eq(slack, prctl(PR_GET_TIMERSLACK));
    held_finish(&held);
}
