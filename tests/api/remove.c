/* Taking a task back out of the queue (F1, F2). */
#include "support/unit.h"

#include <filch/executor.h>

SUITE(removing);

TestOnBoth(removing, F1_V1_a_removed_task_is_handed_back_and_its_place_freed)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert(filch_remove(pool, probe_run, &scene.queued[1]));
    cr_assert_eq(filch_future_get(scene.futures[1], 0, NULL), -ECANCELED);
    cr_assert_not(filch_remove(pool, probe_run, &scene.queued[1]));
    cr_assert_eq(stats_of(pool).queued, 1);
    cr_assert_eq(filch_execute(pool, identity, NULL), 0);
    cr_assert_eq(filch_execute(pool, identity, NULL), -EAGAIN);

    gate_open(&scene.held.gate);
    cr_assert_eq(stats_at_rest(pool).completed, 3);
    cr_assert_eq(stats_of(pool).dropped, 0);
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[1].starts + scene.queued[1].drops + scene.hooks.drops, 0);
}

TestOnBoth(removing, F1_only_a_queued_task_with_both_fn_and_arg_matches)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert(filch_future_cancel(scene.futures[1], false));
    cr_assert_not(filch_remove(pool, probe_run, &scene.queued[1]));
    cr_assert_not(filch_remove(pool, identity, &scene.queued[0]));
    cr_assert_not(filch_remove(pool, probe_run, NULL));
    cr_assert_not(filch_remove(pool, gate_hold, &scene.held.gate));
    cr_assert_not(filch_remove(pool, NULL, &scene.queued[0]));
    cr_assert_not(filch_remove(NULL, probe_run, &scene.queued[0]));
    saturated_finish(&scene);
    cr_assert_eq(scene.queued[0].runs, 1);
}

TestOnBoth(removing, F1_the_first_of_equal_tasks_goes)
{
    struct held held = {0};
    atomic_int runs = 0;
    held_start(&held, fixed_config(scheduling, 1));
    filch_future *first = must_submit(held.pool, bump, &runs);
    filch_future *second = must_submit(held.pool, bump, &runs);
    cr_assert(filch_remove(held.pool, bump, &runs));
    held_finish(&held);
    cr_assert_eq(finish(first), -ECANCELED);
    cr_assert_eq(finish(second), 0);
}

TestOnBoth(removing, F1_plain_tasks_go_from_anywhere_in_a_long_queue)
{
    static atomic_int runs[10000];
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        must_execute(held.pool, bump, &runs[i]);
    for (size_t i = 0; i < COUNT_OF(runs); i += 99)
        cr_assert(filch_remove(held.pool, bump, &runs[i]));
    held_finish(&held);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        cr_assert_eq(runs[i], i % 99 != 0);
}

TestOnBoth(removing, F2_remove_works_after_shutdown_and_lets_a_blocked_submitter_in_before_it)
{
    struct saturated scene = {0};
    struct blocked_submitter submitter = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_BLOCK);
    blocked_submitter_start(&submitter, pool);
    cr_assert(filch_remove(pool, probe_run, &scene.queued[0]));
    cr_assert_eq(blocked_submitter_join(&submitter), 0);

    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert(filch_remove(pool, probe_run, &scene.queued[1]));
    cr_assert(filch_remove(pool, probe_run, &submitter.probe));
    saturated_finish(&scene);
    cr_assert_eq(scene.hooks.before, 1);
}

TestOnBoth(removing, a_removed_member_ends_its_group)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_group *group = must_create_group(held.pool);
    cr_assert_eq(filch_group_run(group, identity, &held), 0);
    cr_assert(filch_remove(held.pool, identity, &held));
    cr_assert_eq(filch_group_wait(group, 0), -ECANCELED);
    filch_group_destroy(group);
    held_finish(&held);
}

TestOnBoth(removing, D2_raising_core_starts_no_worker_for_a_removed_task)
{
    struct held held = {0};
    held_start(&held, classic_config(scheduling, 0, 2, FILCH_UNBOUNDED));
    must_execute(held.pool, identity, &held);
    cr_assert(filch_remove(held.pool, identity, &held));
    cr_assert_eq(filch_resize(held.pool, 2, 2), 0);
    cr_assert_eq(stats_of(held.pool).largest_threads, 1);
    held_finish(&held);
}

/* If each search walked the places of the tasks removed before, this would not finish. */
TestOnBoth(removing, tasks_can_come_and_go_without_end_behind_a_blocked_worker)
{
    struct held held = {0};
    atomic_int runs = 0;
    held_start(&held, fixed_config(scheduling, 1));
    for (int i = 0; i < 200000; i++) {
        must_execute(held.pool, bump, &runs);
        REQUIRE(filch_remove(held.pool, bump, &runs));
    }
    cr_assert_eq(stats_of(held.pool).queued, 0);
    held_finish(&held);
    cr_assert_eq(runs, 0);
}
