/* Hooks set after construction, rejection handlers (C1), and the timer policy (K9, K10). */
#include "support/unit.h"

#include <filch/executor.h>

SUITE(setters);

/* A rejection handler that gives a set answer, and remembers the question. */
struct referee {
    filch_policy verdict;
    int calls;
    filch_pool *pool;
    filch_task task;
    pthread_t thread;
};

static filch_policy judge(filch_pool *pool, filch_task task, void *ctx)
{
    struct referee *referee = ctx;
    referee->calls++;
    referee->pool = pool;
    referee->task = task;
    referee->thread = pthread_self();
    return referee->verdict;
}

Test(setters, A3_null_arguments)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    cr_assert_eq(filch_set_hooks(NULL, &(filch_hooks){0}), -EINVAL);
    cr_assert_eq(filch_set_hooks(pool, NULL), -EINVAL);
    cr_assert_eq(filch_set_rejection_handler(NULL, judge, NULL), -EINVAL);
    cr_assert_eq(filch_set_rejection_handler(pool, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_set_timer_shutdown_policy(NULL, true, true), -EINVAL);
    must_destroy(pool);
}

Test(setters, hooks_can_be_set_only_before_the_first_task_or_thread)
{
    struct hook_counts counts = {0};
    const filch_hooks hooks = counting_hooks(&counts);
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    cr_assert_eq(filch_set_hooks(pool, &hooks), 0);
    run_on(pool, identity, NULL);
    cr_assert_eq(filch_set_hooks(pool, &(filch_hooks){0}), -EBUSY);
    must_destroy(pool);
    cr_assert(counts.before == 1 && counts.after == 1 && counts.terminated == 1);

    pool = fixed_pool(FILCH_FIFO, 1);
    cr_assert_eq(filch_prestart(pool, 1), 1);
    cr_assert_eq(filch_set_hooks(pool, &hooks), -EBUSY);
    must_destroy(pool);
}

TestOnBoth(setters, C1_the_handler_runs_in_the_submitter_and_picks_the_policy)
{
    struct saturated scene = {0};
    struct referee referee = {.verdict = FILCH_ABORT};
    struct probe extra = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD);
    cr_assert_eq(filch_set_rejection_handler(pool, judge, &referee), 0);
    cr_assert_eq(filch_submit_task(pool, probe_task(&extra), NULL), -EAGAIN);
    cr_assert(referee.pool == pool && pthread_equal(referee.thread, pthread_self()));
    cr_assert(referee.task.fn == probe_run && referee.task.arg == &extra);
    cr_assert(referee.task.drop == probe_drop);

    referee.verdict = FILCH_CALLER_RUNS;
    cr_assert_eq(finish(must_submit_task(pool, probe_task(&extra))), 0);
    cr_assert(probe_ran_here(&extra));
    referee.verdict = FILCH_DISCARD;
    cr_assert_eq(finish(must_submit_task(pool, probe_task(&extra))), -ECANCELED);
    referee.verdict = FILCH_DISCARD_OLDEST;
    must_execute(pool, identity, NULL);
    cr_assert_eq(scene.queued[0].drops, 1);
    cr_assert_eq(referee.calls, 4);
    cr_assert_eq(stats_of(pool).rejected, 4);
    saturated_finish(&scene);
}

TestOnBoth(setters, a_handler_may_choose_to_block)
{
    struct saturated scene = {0};
    struct referee referee = {.verdict = FILCH_BLOCK};
    struct blocked_submitter submitter = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_set_rejection_handler(pool, judge, &referee), 0);
    blocked_submitter_start(&submitter, pool);
    gate_open(&scene.held.gate);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    cr_assert_eq(referee.calls, 1);
    saturated_finish(&scene);
}

TestOnBoth(setters, V2_the_handler_hears_of_late_tasks_but_cannot_save_them)
{
    struct referee referee = {.verdict = FILCH_CALLER_RUNS};
    struct probe late = {0};
    filch_pool *pool = fixed_pool(scheduling, 1);
    cr_assert_eq(filch_set_rejection_handler(pool, judge, &referee), 0);
    run_on(pool, identity, NULL);
    cr_assert_eq(referee.calls, 0);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_execute(pool, probe_run, &late), -ESHUTDOWN);
    cr_assert_eq(referee.calls, 1);
    must_destroy(pool);
    cr_assert_eq(late.starts, 0);
}

TestOnBoth(setters, offer_passes_the_handler_by_and_set_policy_removes_it)
{
    struct saturated scene = {0};
    struct referee referee = {.verdict = FILCH_DISCARD};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD);
    cr_assert_eq(filch_set_rejection_handler(pool, judge, &referee), 0);
    cr_assert_eq(filch_offer(pool, (filch_task){.fn = identity}, 0, NULL), -EAGAIN);
    cr_assert_eq(filch_set_policy(pool, FILCH_ABORT), 0);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);
    cr_assert_eq(referee.calls, 0);
    saturated_finish(&scene);
}

static filch_pool *pool_with_timer_policy(filch_scheduling scheduling, bool run_delayed,
                                          bool continue_periodic)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    cr_assert_eq(filch_set_timer_shutdown_policy(pool, run_delayed, continue_periodic), 0);
    return pool;
}

TestOnBoth(setters, K9_a_delayed_timer_runs_after_shutdown_and_never_early)
{
    filch_pool *pool = pool_with_timer_policy(scheduling, true, false);
    struct probe timer = {0};
    filch_future *series = NULL;
    int64_t start = filch_now();
    cr_assert_eq(filch_schedule(pool, 2 * MOMENT, probe_run, &timer, NULL), 0);
    cr_assert_eq(filch_schedule_at_fixed_rate(pool, FILCH_HOURS, 1, identity, NULL, &series), 0);
    must_destroy(pool);
    cr_assert_eq(timer.runs, 1);
    cr_assert_geq(timer.started_at - start, 2 * MOMENT);
    cr_assert_eq(finish(series), -ECANCELED);
}

TestOnBoth(setters, K9_V4_a_distant_timer_holds_off_termination_until_it_goes_by_any_route)
{
    for (int route = 0; route < 3; route++) {
        filch_pool *pool = pool_with_timer_policy(scheduling, true, false);
        filch_future *timer = must_schedule(pool, FILCH_HOURS, identity, NULL);
        cr_assert_eq(filch_shutdown(pool), 0);
        cr_assert_eq(filch_await_termination(pool, MOMENT), -ETIMEDOUT);
        if (route == 0)
            cr_assert(filch_future_cancel(timer, false));
        else if (route == 1)
            cr_assert_eq(filch_set_timer_shutdown_policy(pool, false, false), 0);
        else
            cr_assert_eq(filch_shutdown_now(pool, NULL, NULL), 0);
        cr_assert_eq(filch_await_termination(pool, PATIENCE), 0);
        cr_assert_eq(finish(timer), -ECANCELED);
        must_destroy(pool);
    }
}

TestOnBoth(setters, K10_a_series_continues_after_shutdown_until_the_policy_is_turned_off)
{
    filch_pool *pool = pool_with_timer_policy(scheduling, false, true);
    atomic_int runs = 0;
    filch_future *series = NULL;
    filch_future *one_shot = must_schedule(pool, FILCH_HOURS, identity, NULL);
    cr_assert_eq(filch_schedule_with_fixed_delay(pool, 0, MOMENT / 10, bump, &runs, &series), 0);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(finish(one_shot), -ECANCELED);
    int runs_at_shutdown = runs;
    AWAIT(runs > runs_at_shutdown + 5);
    cr_assert_eq(filch_pool_state(pool), FILCH_SHUTDOWN);

    cr_assert_eq(filch_set_timer_shutdown_policy(pool, false, false), 0);
    cr_assert_eq(finish(series), -ECANCELED);
    must_destroy(pool);
}
