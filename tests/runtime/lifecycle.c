/* The five states, both shutdowns, destroy and wait_idle (section E). */
#include "support/unit.h"
#include "suspend.h"

#include <filch/executor.h>
#include <signal.h>

SUITE(lifecycle);

TestOnBoth(lifecycle, E1_E2_states_only_advance)
{
    struct held held = {0};
    held_start(&held, fixed_config(scheduling, 1));
    cr_assert_eq(filch_pool_state(held.pool), FILCH_RUNNING);
    for (int repeat = 0; repeat < 2; repeat++) {
        cr_assert_eq(filch_shutdown(held.pool), 0);
        cr_assert_eq(filch_pool_state(held.pool), FILCH_SHUTDOWN);
    }
    cr_assert_eq(filch_shutdown_now(held.pool, NULL, NULL), 0);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    cr_assert_eq(filch_pool_state(held.pool), FILCH_STOP);

    gate_open(&held.gate);
    cr_assert_eq(filch_await_termination(held.pool, PATIENCE), 0);
    cr_assert_eq(filch_shutdown_now(held.pool, NULL, NULL), 0);
    cr_assert_eq(filch_pool_state(held.pool), FILCH_TERMINATED);
    held_finish(&held);
}

TestOnBoth(lifecycle, E1_F3_the_pool_is_tidying_until_its_hook_returns)
{
    struct gate in_hook = {0};
    struct held held = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = (filch_hooks){.terminated = gate_pass_callback, .ctx = &in_hook};
    held_start(&held, config);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    gate_open(&held.gate);

    gate_await_arrivals(&in_hook, 1);
    cr_assert_eq(filch_pool_state(held.pool), FILCH_TIDYING);
    cr_assert_eq(stats_of(held.pool).threads, 0);
    cr_assert_eq(filch_await_termination(held.pool, 0), -ETIMEDOUT);
    gate_open(&in_hook);
    held_finish(&held);
    cr_assert_eq(in_hook.arrivals, 1);
}

TestOnBoth(lifecycle, E3_shutdown_runs_the_queue_and_interrupts_nothing)
{
    struct gate gate = {0};
    struct probe running = {.gate = &gate};
    struct probe queued = {0};
    filch_pool *pool = fixed_pool(scheduling, 1);
    must_execute(pool, probe_run, &running);
    probe_await_start(&running);
    must_execute(pool, probe_run, &queued);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_execute(pool, probe_run, &queued), -ESHUTDOWN);

    gate_open(&gate);
    cr_assert_eq(filch_await_termination(pool, FILCH_FOREVER), 0);
    cr_assert_eq(queued.runs, 1);
    cr_assert_not(running.interrupted || queued.interrupted);
    must_destroy(pool);
}

struct late_submission {
    bool now;
    int code;
    struct probe child;
};

static void *shut_down_then_submit(void *arg)
{
    struct late_submission *late = arg;
    filch_pool *pool = filch_current_pool();
    REQUIRE_EQ(late->now ? filch_shutdown_now(pool, NULL, NULL) : filch_shutdown(pool), 0);
    late->code = filch_submit_task(pool, probe_task(&late->child), NULL);
    return NULL;
}

TestOnBoth(lifecycle, E3_only_a_stealing_pool_takes_its_own_tasks_during_shutdown)
{
    for (int now = 0; now < 2; now++) {
        struct late_submission late = {.now = now};
        filch_pool *pool = fixed_pool(scheduling, 1);
        run_on(pool, shut_down_then_submit, &late);
        must_destroy(pool);
        bool accepted = scheduling == FILCH_STEALING && !now;
        cr_assert_eq(late.code, accepted ? 0 : -ESHUTDOWN);
        cr_assert_eq(late.child.runs, accepted);
        cr_assert_eq(late.child.drops, 0);
    }
}

static void *shut_down_then_meet_a_child(void *latch)
{
    REQUIRE_EQ(filch_shutdown(filch_current_pool()), 0);
    sleep_for(MOMENT); /* time for the idle worker to leave, if it wrongly would */
    return invite_the_rest_and_meet(latch);
}

Test(lifecycle, a_running_tree_keeps_its_workers_during_shutdown)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 2);
    struct latch both = {.parties = 2};
    cr_assert_eq(filch_prestart(pool, 2), 2);
    cr_assert_eq(run_on(pool, shut_down_then_meet_a_child, &both), &both);
    must_destroy(pool);
}

TestOnBoth(lifecycle, E4_V1_shutdown_now_hands_back_the_queue_and_cancels_its_futures)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    filch_task *pending = NULL;
    size_t count = 0;
    cr_assert_eq(filch_shutdown_now(pool, &pending, &count), 0);
    cr_assert_eq(count, 2);
    for (int i = 0; i < 2; i++) {
        cr_assert(pending[i].fn == probe_run && pending[i].drop == probe_drop);
        cr_assert_eq(pending[i].arg, &scene.queued[i]);
        cr_assert_eq(filch_future_get(scene.futures[i], 0, NULL), -ECANCELED);
    }
    free(pending);

    cr_assert_eq(filch_shutdown_now(pool, &pending, &count), 0);
    cr_assert_eq(count, 0);
    free(pending);
    saturated_finish(&scene);
    for (int i = 0; i < 2; i++)
        cr_assert_eq(scene.queued[i].starts + scene.queued[i].drops, 0);
    cr_assert_eq(scene.hooks.drops, 0);
}

Test(lifecycle, E4_a_long_queue_comes_back_in_order_without_its_cancelled_entries)
{
    static atomic_int runs[10000];
    struct held held = {0};
    held_start(&held, fixed_config(FILCH_FIFO, 1));
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        must_execute(held.pool, bump, &runs[i]);
        cr_assert_eq(cancel_and_finish(must_submit(held.pool, identity, NULL)), -ECANCELED);
    }
    filch_task *pending = NULL;
    size_t count = 0;
    cr_assert_eq(filch_shutdown_now(held.pool, &pending, &count), 0);
    held_finish(&held);
    cr_assert_eq(count, COUNT_OF(runs));
    for (size_t i = 0; i < count; i++)
        cr_assert(pending[i].fn == bump && pending[i].arg == &runs[i] && runs[i] == 0);
    free(pending);
}

TestOnBoth(lifecycle, E4_shutdown_now_with_no_array_drops_the_queue)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_shutdown_now(pool, NULL, NULL), 0);
    cr_assert_eq(stats_of(pool).dropped, 2);
    cr_assert_eq(stats_of(pool).queued, 0);
    saturated_finish(&scene);
    for (int i = 0; i < 2; i++)
        cr_assert(scene.queued[i].drops == 1 && scene.queued[i].starts == 0);
}

TestOnBoth(lifecycle, E4_shutdown_now_interrupts_running_tasks_but_keeps_their_results)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct probe sleepers[2] = {{.await_interrupt = true}, {.await_interrupt = true}};
    must_execute(pool, probe_run, &sleepers[0]);
    filch_future *future = must_submit(pool, probe_run, &sleepers[1]);
    probe_await_start(&sleepers[0]);
    probe_await_start(&sleepers[1]);
    cr_assert_eq(filch_shutdown_now(pool, NULL, NULL), 0);
    cr_assert_eq(finish(future), 0);
    must_destroy(pool);
    cr_assert(sleepers[0].interrupted && sleepers[1].interrupted);
}

TestOnBoth(lifecycle, E4_shutdown_now_hands_back_what_tasks_submitted)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct parent parent = {.children = 1000};
    must_execute(pool, parent_run, &parent);
    gate_await_arrivals(&parent.gate, 1);
    filch_task *pending = NULL;
    size_t count = 0;
    cr_assert_eq(filch_shutdown_now(pool, &pending, &count), 0);
    cr_assert_eq(count, 1000);
    cr_assert(pending[999].fn == identity && pending[999].arg == &parent);
    free(pending);
    gate_open(&parent.gate);
    must_destroy(pool);
}

TestOnBoth(lifecycle, E5_await_termination_never_shuts_down)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    int64_t start = filch_now();
    cr_assert_eq(filch_await_termination(pool, -1), -ETIMEDOUT);
    cr_assert_eq(filch_await_termination(pool, MOMENT), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);
    cr_assert_eq(filch_pool_state(pool), FILCH_RUNNING);
    must_destroy(pool);
}

static void *await_termination_of(void *pool)
{
    REQUIRE_EQ(filch_await_termination(pool, FILCH_FOREVER), 0);
    return pool;
}

TestOnBoth(lifecycle, E5_termination_wakes_every_waiter)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct background waiters[3];
    cr_assert_eq(filch_prestart(pool, 2), 2);
    for (int i = 0; i < 3; i++) {
        background_start(&waiters[i], await_termination_of, pool);
        background_await_blocked(&waiters[i]);
    }
    cr_assert_eq(filch_shutdown(pool), 0);
    for (int i = 0; i < 3; i++)
        cr_assert_eq(background_join(&waiters[i]), pool);
    must_destroy(pool);
}

static void run_probe_as_callback(void *probe)
{
    probe_run(probe);
}

TestOnBoth(lifecycle, E6_terminated_runs_on_the_last_worker_or_inside_shutdown)
{
    struct probe hook = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = (filch_hooks){.terminated = run_probe_as_callback, .ctx = &hook};
    filch_pool *pool = pool_from(config);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert(probe_ran_here(&hook));
    cr_assert_eq(filch_pool_state(pool), FILCH_TERMINATED);
    must_destroy(pool);
    cr_assert_eq(hook.runs, 1);

    struct gate gate = {0};
    struct probe task = {.gate = &gate};
    pool = pool_from(config);
    must_execute(pool, probe_run, &task);
    cr_assert_eq(filch_shutdown(pool), 0);
    gate_open(&gate);
    cr_assert_eq(filch_await_termination(pool, PATIENCE), 0);
    cr_assert(pthread_equal(hook.thread, task.thread));
    must_destroy(pool);
    cr_assert_eq(hook.runs, 2);
}

static void *destroy_pool(void *pool)
{
    must_destroy(pool);
    return NULL;
}

TestOnBoth(lifecycle, E7_destroy_waits_for_accepted_work)
{
    struct held held = {0};
    struct probe queued = {0};
    struct background destroyer;
    held_start(&held, fixed_config(scheduling, 1));
    must_execute(held.pool, probe_run, &queued);
    background_start(&destroyer, destroy_pool, held.pool);
    AWAIT(filch_pool_state(held.pool) == FILCH_SHUTDOWN);
    background_await_blocked(&destroyer);
    gate_open(&held.gate);
    background_join(&destroyer);
    cr_assert_eq(queued.runs, 1);
}

static void *wait_for_own_pool(void *pool)
{
    REQUIRE_EQ(filch_pool_destroy(pool), -EDEADLK);
    REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_await_termination(pool, FILCH_FOREVER), -EDEADLK);
    return NULL;
}

TestOnBoth(lifecycle, a_task_cannot_wait_for_its_own_pool)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    run_on(pool, wait_for_own_pool, pool);
    cr_assert_eq(filch_pool_state(pool), FILCH_RUNNING);
    must_destroy(pool);
}

TestOnBoth(lifecycle, a_task_may_destroy_another_pool)
{
    filch_pool *outer = fixed_pool(scheduling, 1);
    filch_pool *inner = fixed_pool(scheduling, 1);
    atomic_int runs = 0;
    must_execute(inner, bump, &runs);
    run_on(outer, destroy_pool, inner);
    cr_assert_eq(runs, 1);
    must_destroy(outer);
}

TestOnBoth(lifecycle, wait_idle_waits_for_running_tasks_but_not_for_distant_timers)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct gate gate = {0};
    cr_assert_eq(filch_wait_idle(pool, 0), 0);
    cr_assert_eq(filch_schedule(pool, FILCH_HOURS, identity, NULL, NULL), 0);
    occupy(pool, &gate, 1);

    int64_t start = filch_now();
    cr_assert_eq(filch_wait_idle(pool, 0), -ETIMEDOUT);
    cr_assert_eq(filch_wait_idle(pool, MOMENT), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);
    gate_open(&gate);
    cr_assert_eq(filch_wait_idle(pool, FILCH_FOREVER), 0);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_wait_idle(pool, FILCH_FOREVER), 0);
    must_destroy(pool);
}

static void *count_down_by_resubmitting(void *left)
{
    if (atomic_fetch_sub((atomic_int *)left, 1) > 1)
        must_execute(filch_current_pool(), count_down_by_resubmitting, left);
    return NULL;
}

TestOnBoth(lifecycle, wait_idle_covers_what_tasks_submit)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    for (int round = 0; round < 200; round++) {
        atomic_int left = 100;
        must_execute(pool, count_down_by_resubmitting, &left);
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
        cr_assert_eq(left, 0);
    }
    must_destroy(pool);
}

struct sleeper {
    pthread_t thread;
    int id;
};

static void *allow_suspension(void *sleeper)
{
    sigset_t none;
    sigemptyset(&none);
    REQUIRE_EQ(pthread_sigmask(SIG_SETMASK, &none, NULL), 0);
    *(struct sleeper *)sleeper = (struct sleeper){pthread_self(), thread_id()};
    return NULL;
}

static void *wait_until_idle(void *pool)
{
    REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), 0);
    return NULL;
}

TestOnBoth(lifecycle, wait_idle_ends_when_the_queue_is_emptied_before_a_worker_wakes)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct sleeper worker;
    struct gate suspension = {0};
    struct background waiter;
    run_on(pool, allow_suspension, &worker);
    AWAIT(thread_is_asleep(worker.id));
    suspend_at(&suspension, worker.thread);
    must_execute(pool, identity, NULL);
    background_start(&waiter, wait_until_idle, pool);
    background_await_blocked(&waiter);
    cr_assert(filch_remove(pool, identity, NULL));
    cr_assert_not(filch_remove(pool, identity, NULL)); /* this search tidies the queue */

    gate_open(&suspension);
    AWAIT(waiter.returned);
    background_join(&waiter);
    must_destroy(pool);
}
