/* What a full or shut-down pool does with a new task: the five policies and offer (section C). */
#include "support/unit.h"
#include "suspend.h"

SUITE(policies);

static const filch_policy all_policies[] = {FILCH_BLOCK, FILCH_ABORT, FILCH_CALLER_RUNS,
                                            FILCH_DISCARD, FILCH_DISCARD_OLDEST};

TestOnBoth(policies, C2_abort_leaves_the_task_with_its_caller)
{
    struct saturated scene = {0};
    struct probe extra = {0};
    filch_future *future = NULL;
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_execute(pool, probe_run, &extra), -EAGAIN);
    cr_assert_eq(filch_submit_task(pool, probe_task(&extra), &future), -EAGAIN);
    cr_assert_null(future);
    cr_assert_eq(stats_of(pool).rejected, 2);
    saturated_finish(&scene);
    cr_assert_eq(extra.starts + extra.drops + scene.hooks.drops, 0);
    cr_assert_eq(scene.hooks.before, 3);
}

TestOnBoth(policies, C3_caller_runs_inline_without_hooks)
{
    struct saturated scene = {0};
    struct probe plain = {0};
    struct probe with_future = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_CALLER_RUNS);
    cr_assert_eq(filch_execute(pool, probe_run, &plain), 0);
    cr_assert(probe_ran_here(&plain));

    void *result = NULL;
    filch_future *future = must_submit_task(pool, probe_task(&with_future));
    cr_assert(probe_ran_here(&with_future));
    cr_assert_eq(filch_future_get(future, 0, &result), 0);
    cr_assert_eq(result, &with_future);
    filch_future_release(future);

    cr_assert_eq(scene.hooks.before, 1);
    cr_assert_eq(scene.hooks.after, 0);
    cr_assert_eq(stats_of(pool).completed, 0);
    cr_assert_eq(stats_of(pool).rejected, 2);
    saturated_finish(&scene);
}

TestOnBoth(policies, V6_a_failure_under_caller_runs_is_counted)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_CALLER_RUNS);
    cr_assert_eq(filch_execute(pool, fail_with_eio, NULL), 0);
    cr_assert_eq(finish(must_submit(pool, fail_with_eio, NULL)), FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), EIO);
    cr_assert_eq(finish(must_submit(pool, identity, NULL)), 0);
    cr_assert_eq(stats_of(pool).failed, 2);
    saturated_finish(&scene);
    cr_assert_eq(scene.hooks.failures, 0);
}

static void *submit_a_failure_to(void *pool)
{
    must_execute(pool, fail_with_eio, NULL);
    return NULL;
}

TestOnBoth(policies, V6_a_failure_under_caller_runs_spares_the_calling_task)
{
    struct saturated scene = {0};
    filch_pool *full = saturate(&scene, scheduling, FILCH_CALLER_RUNS);
    filch_pool *other = fixed_pool(scheduling, 1);
    cr_assert_eq(finish(must_submit(other, submit_a_failure_to, full)), 0);
    cr_assert_eq(stats_of(full).failed, 1);
    cr_assert_eq(stats_at_rest(other).failed, 0);
    must_destroy(other);
    saturated_finish(&scene);
}

TestOnBoth(policies, C4_V1_discard_drops_the_new_task_and_cancels_its_future)
{
    struct saturated scene = {0};
    struct probe extra = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD);
    filch_future *future = must_submit_task(pool, probe_task(&extra));
    cr_assert_eq(filch_future_outcome(future), FILCH_CANCELLED);
    cr_assert_eq(finish(future), -ECANCELED);
    cr_assert_eq(extra.drops, 1);
    cr_assert_eq(scene.hooks.drops, 0, "a task's own drop replaces the hook");

    cr_assert_eq(filch_execute(pool, probe_run, &extra), 0);
    cr_assert_eq(scene.hooks.drops, 1);
    cr_assert_eq(stats_of(pool).dropped, 2);
    cr_assert_eq(stats_of(pool).rejected, 2);
    saturated_finish(&scene);
    cr_assert_eq(extra.starts, 0);
    cr_assert_eq(scene.queued[0].runs + scene.queued[1].runs, 2);
}

TestOnBoth(policies, C5_discard_oldest_drops_the_head_and_queues_the_new_task)
{
    struct saturated scene = {0};
    struct probe extra = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD_OLDEST);
    must_execute(pool, probe_run, &extra);
    cr_assert_eq(scene.queued[0].drops, 1);
    cr_assert_eq(filch_future_get(scene.futures[0], 0, NULL), -ECANCELED);
    cr_assert_eq(stats_of(pool).queued, 2);
    cr_assert_eq(extra.starts, 0);
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[0].starts, 0);
    cr_assert_eq(scene.queued[1].runs + extra.runs, 2);
    if (scheduling == FILCH_FIFO)
        cr_assert_lt(scene.queued[1].ticket, extra.ticket);
}

TestOnBoth(policies, C5_discard_oldest_looks_past_a_cancelled_entry)
{
    struct saturated scene = {0};
    atomic_int runs = 0;
    filch_pool *pool = saturate(&scene, scheduling, FILCH_DISCARD_OLDEST);
    cr_assert(filch_future_cancel(scene.futures[0], false));
    must_execute(pool, bump, &runs);
    cr_assert_eq(scene.queued[1].drops, 0);
    must_execute(pool, bump, &runs);
    cr_assert_eq(scene.queued[1].drops, 1);
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[0].drops, 1);
    cr_assert_eq(runs, 2);
}

TestOnBoth(policies, V3_discard_oldest_with_nothing_queued_drops_the_new_task)
{
    struct held held = {0};
    struct probe extra = {0};
    filch_config config = classic_config(scheduling, 1, 1, FILCH_HANDOFF);
    config.policy = FILCH_DISCARD_OLDEST;
    held_start(&held, config);
    cr_assert_eq(finish(must_submit_task(held.pool, probe_task(&extra))), -ECANCELED);
    held_finish(&held);
    cr_assert_eq(extra.drops, 1);
    cr_assert_eq(extra.starts, 0);
}

TestOnBoth(policies, C6_V2_after_shutdown_every_policy_reports_it)
{
    for (size_t i = 0; i < COUNT_OF(all_policies); i++) {
        struct saturated scene = {0};
        struct probe late = {0};
        filch_pool *pool = saturate(&scene, scheduling, all_policies[i]);
        cr_assert_eq(filch_shutdown(pool), 0);
        cr_assert_eq(filch_execute(pool, probe_run, &late), -ESHUTDOWN);
        cr_assert_eq(filch_submit_task(pool, probe_task(&late), NULL), -ESHUTDOWN);
        cr_assert_eq(filch_offer(pool, probe_task(&late), FILCH_FOREVER, NULL), -ESHUTDOWN);
        cr_assert_eq(stats_of(pool).rejected, 3);
        saturated_finish(&scene);
        cr_assert_eq(late.starts + late.drops + scene.hooks.drops, 0);
        cr_assert_eq(scene.queued[0].runs + scene.queued[1].runs, 2);
    }
}

TestOnBoth(policies, the_policy_can_change_on_a_live_pool)
{
    struct saturated scene = {0};
    struct probe extra = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_set_policy(pool, FILCH_CALLER_RUNS), 0);
    cr_assert_eq(filch_execute(pool, probe_run, &extra), 0);
    cr_assert(probe_ran_here(&extra));
    saturated_finish(&scene);
}

TestOnBoth(policies, offer_ignores_the_policy_and_waits_out_its_timeout)
{
    for (size_t i = 0; i < COUNT_OF(all_policies); i++) {
        struct saturated scene = {0};
        struct probe extra = {0};
        filch_pool *pool = saturate(&scene, scheduling, all_policies[i]);
        cr_assert_eq(filch_offer(pool, probe_task(&extra), 0, NULL), -EAGAIN);
        cr_assert_eq(filch_offer(pool, probe_task(&extra), INT64_MIN, NULL), -EAGAIN);
        int64_t start = filch_now();
        cr_assert_eq(filch_offer(pool, probe_task(&extra), MOMENT, NULL), -EAGAIN);
        cr_assert_geq(filch_now() - start, MOMENT);
        saturated_finish(&scene);
        cr_assert_eq(extra.starts + extra.drops + scene.queued[0].drops, 0);
    }
}

static void *offer_patiently(void *pool)
{
    filch_future *future = NULL;
    REQUIRE_EQ(filch_offer(pool, (filch_task){.fn = identity}, FILCH_FOREVER - 1, &future), 0);
    return future;
}

TestOnBoth(policies, offer_gets_in_when_room_appears)
{
    struct saturated scene = {0};
    struct background offer;
    background_start(&offer, offer_patiently, saturate(&scene, scheduling, FILCH_ABORT));
    background_await_blocked(&offer);
    gate_open(&scene.held.gate);
    cr_assert_eq(finish(background_join(&offer)), 0);
    saturated_finish(&scene);
}

TestOnBoth(policies, block_waits_for_room_and_is_no_rejection)
{
    struct saturated scene = {0};
    struct blocked_submitter submitter = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_BLOCK);
    blocked_submitter_start(&submitter, pool);
    gate_open(&scene.held.gate);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    cr_assert_eq(stats_at_rest(pool).rejected, 0);
    cr_assert_eq(submitter.probe.runs, 1);
    saturated_finish(&scene);
}

TestOnBoth(policies, block_on_a_handoff_pool_waits_for_a_worker)
{
    struct held held = {0};
    struct blocked_submitter submitter = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.queue_capacity = FILCH_HANDOFF;
    held_start(&held, config);
    blocked_submitter_start(&submitter, held.pool);
    gate_open(&held.gate);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    held_finish(&held);
    cr_assert_eq(submitter.probe.runs, 1);
}

/* Hands off to at most two workers, which leave as soon as they are idle. */
static filch_config blocking_handoff_config(filch_scheduling scheduling)
{
    filch_config config = classic_config(scheduling, 0, 2, FILCH_HANDOFF);
    config.policy = FILCH_BLOCK;
    config.keep_alive = 0;
    return config;
}

TestOnBoth(policies, a_submitter_blocked_on_a_handoff_gets_in_when_a_worker_retires)
{
    struct held held = {0};
    struct gate leaver = {0};
    struct gate suspension = {0};
    struct blocked_submitter submitter = {0};
    held_start(&held, blocking_handoff_config(scheduling));
    occupy(held.pool, &leaver, 1);
    blocked_submitter_start(&submitter, held.pool);
    suspend_at(&suspension, submitter.call.thread);
    gate_open(&leaver);
    AWAIT(stats_of(held.pool).threads == 1);

    gate_open(&suspension);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    probe_await_start(&submitter.probe);
    held_finish(&held);
}

TestOnBoth(policies, a_submitter_blocked_on_a_handoff_gets_in_once_a_thread_can_be_had)
{
    struct held held = {0};
    struct factory_counts threads = {0};
    struct blocked_submitter submitter = {0};
    filch_config config = blocking_handoff_config(scheduling);
    config.threads = counting_factory(&threads);
    held_start(&held, config);
    threads.refuse = true;
    blocked_submitter_start(&submitter, held.pool);
    AWAIT(threads.refused > 0);

    threads.refuse = false;
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    probe_await_start(&submitter.probe);
    held_finish(&held);
}

TestOnBoth(policies, blocked_submitters_return_at_either_shutdown)
{
    for (int now = 0; now < 2; now++) {
        struct saturated scene = {0};
        struct blocked_submitter submitters[3] = {0};
        filch_pool *pool = saturate(&scene, scheduling, FILCH_BLOCK);
        for (int i = 0; i < 3; i++)
            blocked_submitter_start(&submitters[i], pool);
        cr_assert_eq(now ? filch_shutdown_now(pool, NULL, NULL) : filch_shutdown(pool), 0);
        for (int i = 0; i < 3; i++)
            cr_assert_eq(blocked_submitter_join(&submitters[i]), -ESHUTDOWN);
        saturated_finish(&scene);
        for (int i = 0; i < 3; i++)
            cr_assert_eq(submitters[i].probe.starts + submitters[i].probe.drops, 0);
    }
}

TestOnBoth(policies, a_blocked_submitter_gets_in_by_any_route)
{
    struct saturated scene = {0};
    struct blocked_submitter submitters[3] = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_BLOCK);

    blocked_submitter_start(&submitters[0], pool);
    cr_assert_eq(filch_set_queue_capacity(pool, 3), 0);
    cr_assert_eq(blocked_submitter_join(&submitters[0]), 0);

    blocked_submitter_start(&submitters[1], pool);
    cr_assert(filch_future_cancel(scene.futures[0], false));
    cr_assert_eq(blocked_submitter_join(&submitters[1]), 0);

    blocked_submitter_start(&submitters[2], pool);
    cr_assert_eq(filch_resize(pool, 1, 2), 0);
    cr_assert_eq(blocked_submitter_join(&submitters[2]), 0);
    saturated_finish(&scene);
}

TestOnBoth(policies, a_blocked_submitter_takes_one_free_place_when_draining_stops)
{
    struct held held = {0};
    struct gate second = {0};
    struct blocked_submitter submitter = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.queue_capacity = 500;
    held_start(&held, config);
    for (int i = 0; i < 500; i++)
        must_execute(held.pool, gate_hold, &second);
    blocked_submitter_start(&submitter, held.pool);
    gate_open(&held.gate);
    cr_assert_eq(blocked_submitter_join(&submitter), 0);
    gate_open(&second);
    held_finish(&held);
}

static void *submit_ten_children(void *runs)
{
    for (int i = 0; i < 10; i++)
        (void)filch_execute(filch_current_pool(), bump, runs);
    return NULL;
}

static int children_accepted_by_a_queue_of_two(filch_scheduling scheduling, filch_policy policy)
{
    atomic_int runs = 0;
    filch_config config = classic_config(scheduling, 1, 1, 2);
    config.policy = policy;
    filch_pool *pool = pool_from(config);
    run_on(pool, submit_ten_children, &runs);
    must_destroy(pool);
    return runs;
}

TestOnBoth(policies, block_lets_the_pools_own_tasks_pass_the_bound)
{
    cr_assert_eq(children_accepted_by_a_queue_of_two(scheduling, FILCH_BLOCK), 10);
}

Test(policies, only_fifo_refuses_its_own_tasks_for_capacity)
{
    cr_assert_eq(children_accepted_by_a_queue_of_two(FILCH_FIFO, FILCH_ABORT), 2);
    cr_assert_eq(children_accepted_by_a_queue_of_two(FILCH_STEALING, FILCH_ABORT), 10);
}
