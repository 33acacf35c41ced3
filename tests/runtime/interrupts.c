/* Interrupts: whom they reach, which waits they end, and deadlines (H3, H5, H7, H8, V9). */
#include "support/unit.h"

SUITE(interrupts);

Test(interrupts, off_a_worker_nothing_is_interrupted)
{
    int64_t start = filch_now();
    cr_assert_not(filch_interrupted());
    cr_assert_null(filch_current_pool());
    cr_assert_eq(filch_interrupt_fd(), -EINVAL);
    cr_assert_null(filch_fail(EIO));
    cr_assert_eq(filch_sleep(-1), 0);
    cr_assert_eq(filch_sleep(MOMENT), 0);
    cr_assert_geq(filch_now() - start, MOMENT);
}

TestOnBoth(interrupts, H3_H7_V9_cancel_true_reaches_its_task_and_no_other)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe target = {.await_interrupt = true};
    struct probe next = {0};
    filch_future *future = must_submit(pool, probe_run, &target);
    probe_await_start(&target);
    must_execute(pool, probe_run, &next);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);
    must_destroy(pool);
    cr_assert(target.interrupted);
    cr_assert_not(next.interrupted);
    cr_assert_not(filch_interrupted());
}

TestOnBoth(interrupts, V5_a_second_cancel_fails_but_still_interrupts)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe target = {.await_interrupt = true};
    filch_future *future = must_submit(pool, probe_run, &target);
    probe_await_start(&target);
    cr_assert(filch_future_cancel(future, false));
    cr_assert_not(filch_future_cancel(future, true));
    cr_assert_eq(finish(future), -ECANCELED);
    must_destroy(pool);
}

TestOnBoth(interrupts, H8_reconfiguring_interrupts_nothing)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct gate gate = {0};
    struct probe tasks[2] = {{.gate = &gate}, {.gate = &gate}};
    must_execute(pool, probe_run, &tasks[0]);
    must_execute(pool, probe_run, &tasks[1]);
    gate_await_arrivals(&gate, 2);
    cr_assert_eq(filch_resize(pool, 0, 1), 0);
    cr_assert_eq(filch_set_keep_alive(pool, 1), 0);
    cr_assert_eq(filch_set_core_timeout(pool, true), 0);
    gate_open(&gate);
    must_destroy(pool);
    cr_assert_not(tasks[0].interrupted || tasks[1].interrupted);
}

/* Waits on a saturated pool, none of which can end by itself. */

static int sleep_forever(void *scene)
{
    (void)scene;
    return filch_sleep(FILCH_FOREVER);
}

static int get_for_an_hour(void *scene)
{
    return filch_future_get(((struct saturated *)scene)->futures[0], FILCH_HOURS, NULL);
}

static int wait_idle(void *scene)
{
    return filch_wait_idle(((struct saturated *)scene)->held.pool, FILCH_FOREVER);
}

static int await_termination(void *scene)
{
    return filch_await_termination(((struct saturated *)scene)->held.pool, FILCH_FOREVER);
}

static int execute_blocking(void *scene)
{
    return filch_execute(((struct saturated *)scene)->held.pool, identity, NULL);
}

static int offer_for_an_hour(void *scene)
{
    filch_pool *pool = ((struct saturated *)scene)->held.pool;
    return filch_offer(pool, (filch_task){.fn = identity}, FILCH_HOURS, NULL);
}

TestOnBoth(interrupts, H5_E5_V9_an_interrupt_ends_these_waits_and_stays_set)
{
    int (*const waits[])(void *) = {sleep_forever,     get_for_an_hour,  wait_idle,
                                    await_termination, execute_blocking, offer_for_an_hour};
    struct saturated scene = {0};
    saturate(&scene, scheduling, FILCH_BLOCK);
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        struct interrupted_wait wait = {.call = waits[i], .arg = &scene};
        interrupted_wait_start(&wait, scheduling);
        cr_assert_eq(interrupted_wait_finish(&wait), -EINTR, "wait %zu", i);
    }
    saturated_finish(&scene);
}

static int get_forever(void *future)
{
    int code = filch_future_get(future, FILCH_FOREVER, NULL);
    REQUIRE_EQ(filch_future_get(future, FILCH_HOURS, NULL), code); /* settled: the flag is moot */
    return code;
}

static int wait_for_group(void *group)
{
    return filch_group_wait(group, FILCH_HOURS);
}

static int invoke_on(void *pool)
{
    return filch_invoke(pool, identity, NULL, NULL);
}

static int destroy(void *pool)
{
    return filch_pool_destroy(pool);
}

TestOnBoth(interrupts, H5_E7_V9_an_interrupt_ends_no_other_wait)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_future *future = must_submit(held.pool, identity, NULL);
    filch_group *group = must_create_group(held.pool);
    cr_assert_eq(filch_group_run(group, identity, NULL), 0);
    filch_pool *doomed = fixed_pool(scheduling, 1);
    occupy(doomed, &held.gate, 1);

    struct interrupted_wait waits[] = {{.call = get_forever, .arg = future},
                                       {.call = wait_for_group, .arg = group},
                                       {.call = invoke_on, .arg = held.pool},
                                       {.call = destroy, .arg = doomed}};
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        interrupted_wait_start(&waits[i], scheduling);
    sleep_for(MOMENT); /* time for a wait to end, if it wrongly would */
    gate_open(&held.gate);
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        cr_assert_eq(interrupted_wait_finish(&waits[i]), 0, "wait %zu", i);
    filch_future_release(future);
    filch_group_destroy(group);
    held_finish(&held);
}

static void *run_a_child_while_interrupted(void *child)
{
    struct probe *parent = (struct probe *)child + 1;
    probe_run(parent);
    filch_future *future = must_submit(filch_current_pool(), probe_run, child);
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), 0);
    filch_future_release(future);
    REQUIRE(filch_interrupted());
    return NULL;
}

TestOnBoth(interrupts, V9_a_task_run_by_its_waiter_does_not_inherit_the_interrupt)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe probes[2] = {[1].await_interrupt = true};
    filch_future *parent = must_submit(pool, run_a_child_while_interrupted, probes);
    probe_await_start(&probes[1]);
    cr_assert_eq(cancel_and_finish(parent), -ECANCELED);
    cr_assert_eq(probes[0].runs, 1);
    cr_assert_not(probes[0].interrupted);
    must_destroy(pool);
}

static void *run_a_child_with_a_deadline(void *child)
{
    filch_future *future = must_submit(filch_current_pool(), probe_run, child);
    REQUIRE_EQ(filch_future_cancel_after(future, MOMENT), 0);
    REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), -ECANCELED);
    filch_future_release(future);
    REQUIRE(!filch_interrupted() && !is_readable(filch_interrupt_fd(), 0));
    return child;
}

TestOnBoth(interrupts, V9_a_waiter_does_not_inherit_the_interrupt_of_the_task_it_ran)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe child = {.await_interrupt = true};
    cr_assert_eq(run_on(pool, run_a_child_with_a_deadline, &child), &child);
    must_destroy(pool);
}

static void *poll_until_interrupted(void *gate)
{
    int fd = filch_interrupt_fd();
    REQUIRE(fd >= 0 && fd == filch_interrupt_fd() && !is_readable(fd, 0));
    gate_pass(gate);
    REQUIRE(is_readable(fd, PATIENCE) && filch_interrupted() && is_readable(fd, 0));
    return NULL;
}

static void *require_a_quiet_fd(void *unused)
{
    int fd = filch_interrupt_fd();
    REQUIRE(fd >= 0 && !is_readable(fd, 0));
    return unused;
}

TestOnBoth(interrupts, the_descriptor_wakes_poll_for_this_task_only)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct gate polling = {.open = true};
    filch_future *future = must_submit(pool, poll_until_interrupted, &polling);
    gate_await_arrivals(&polling, 1);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);
    run_on(pool, require_a_quiet_fd, NULL);

    must_execute(pool, poll_until_interrupted, &polling);
    gate_await_arrivals(&polling, 2);
    cr_assert_eq(filch_shutdown_now(pool, NULL, NULL), 0);
    must_destroy(pool);
}

static int ask_for_the_descriptor_late(void *unused)
{
    (void)unused;
    REQUIRE_EQ(filch_sleep(PATIENCE), -EINTR);
    return is_readable(filch_interrupt_fd(), 0);
}

TestOnBoth(interrupts, a_descriptor_asked_for_after_the_interrupt_is_readable)
{
    struct interrupted_wait wait = {.call = ask_for_the_descriptor_late};
    interrupted_wait_start(&wait, scheduling);
    cr_assert_eq(interrupted_wait_finish(&wait), true);
}

TestOnBoth(interrupts, a_deadline_ends_a_poll_with_no_worker_free)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct gate polling = {.open = true};
    filch_future *future = must_submit(pool, poll_until_interrupted, &polling);
    gate_await_arrivals(&polling, 1);
    int64_t start = filch_now();
    cr_assert_eq(filch_future_cancel_after(future, FILCH_FOREVER), 0);
    cr_assert_eq(filch_future_cancel_after(future, MOMENT), 0);
    cr_assert_eq(finish(future), -ECANCELED);
    cr_assert_geq(filch_now() - start, MOMENT);
    must_destroy(pool);
}

TestOnBoth(interrupts, a_deadline_drops_a_queued_task_even_during_shutdown)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_future_cancel_after(scene.futures[0], MOMENT), 0);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_future_get(scene.futures[0], PATIENCE, NULL), -ECANCELED);
    cr_assert_eq(filch_future_cancel_after(scene.futures[1], MOMENT), 0);
    cr_assert_eq(filch_future_get(scene.futures[1], PATIENCE, NULL), -ECANCELED);
    cr_assert_eq(scene.queued[0].drops + scene.queued[1].drops, 2);
    saturated_finish(&scene);
}

TestOnBoth(interrupts, a_deadline_that_is_met_leaves_no_trace)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_future_cancel_after(scene.futures[0], FILCH_HOURS), 0);
    gate_open(&scene.held.gate);
    cr_assert_eq(filch_future_get(scene.futures[0], PATIENCE, NULL), 0);
    filch_stats stats = stats_at_rest(pool);
    cr_assert_eq(stats.queued | stats.timers | stats.dropped, 0);
    cr_assert_eq(stats.completed, 3);
    saturated_finish(&scene);
    cr_assert_eq(scene.hooks.drops, 0);
}
