/* No task waits while a worker sleeps, and nothing starves. */
#include "support/unit.h"

SUITE(fairness);

TestOnBoth(fairness, the_newest_task_runs_while_its_submitter_blocks)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    for (int round = 0; round < 300; round++) {
        struct latch both = {.parties = 2};
        must_execute(pool, invite_the_rest_and_meet, &both);
        cr_assert_eq(stats_at_rest(pool).completed, 2 * (uint64_t)(round + 1));
    }
    must_destroy(pool);
}

enum {
    PARTIES = 12
};

struct meeting {
    filch_pool *pool;
    struct latch latch;
};

static void *submit_a_meeting_as_a_batch(void *arg)
{
    struct meeting *meeting = arg;
    filch_task batch[PARTIES];
    for (int i = 0; i < PARTIES; i++)
        batch[i] = (filch_task){.fn = latch_meet, .arg = &meeting->latch};
    REQUIRE_EQ(filch_execute_batch(meeting->pool, batch, PARTIES, NULL), 0);
    return NULL;
}

TestOnBoth(fairness, n_tasks_that_wait_for_each_other_all_start_on_n_workers)
{
    filch_pool *pool = fixed_pool(scheduling, PARTIES);
    for (int round = 0; round < 60; round++) {
        struct meeting meeting = {pool, {.parties = PARTIES}};
        if (round % 2)
            submit_a_meeting_as_a_batch(&meeting);
        else
            must_execute(pool, submit_a_meeting_as_a_batch, &meeting);
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
        cr_assert_eq(meeting.latch.gate.arrivals, PARTIES);
    }
    must_destroy(pool);
}

TestOnBoth(fairness, tasks_queued_behind_a_blocked_one_are_taken_by_others)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct gate start = {0};
    struct gate blocker = {0};
    atomic_int runs = 0;
    occupy(pool, &start, 2);
    for (int i = 0; i < 2000; i++) {
        must_execute(pool, bump, &runs);
        if (i == 10)
            must_execute(pool, gate_hold, &blocker);
    }
    gate_open(&start);
    AWAIT(runs == 2000);
    gate_open(&blocker);
    cr_assert_eq(stats_at_rest(pool).completed, 2003);
    must_destroy(pool);
}

TestOnBoth(fairness, a_tasks_own_submissions_grow_the_pool)
{
    filch_config config = fixed_config(scheduling, 1);
    config.max_threads = 5;
    filch_pool *pool = pool_from(config);
    struct latch all = {.parties = 5};
    run_on(pool, invite_the_rest_and_meet, &all);
    cr_assert_eq(stats_at_rest(pool).largest_threads, 5);
    must_destroy(pool);
}

TestOnBoth(fairness, children_that_wait_for_each_other_all_start_despite_an_on_start_hook)
{
    for (int round = 0; round < 10; round++) {
        struct factory_counts threads = {0};
        struct latch all = {.parties = 4};
        filch_config config = fixed_config(scheduling, all.parties);
        config.threads = counting_factory(&threads);
        filch_pool *pool = pool_from(config);
        run_on(pool, invite_the_rest_and_meet, &all);
        must_destroy(pool);
        cr_assert_eq(threads.started, all.parties);
    }
}

struct respawners {
    atomic_bool stop;
    atomic_int runs;
    atomic_int older_runs;
};

static void *respawn(void *arg)
{
    struct respawners *respawners = arg;
    respawners->runs++;
    if (!respawners->stop)
        must_execute(filch_current_pool(), respawn, arg);
    return NULL;
}

static void *bury_tasks_then_respawn(void *arg)
{
    struct respawners *respawners = arg;
    for (int i = 0; i < 10; i++)
        must_execute(filch_current_pool(), bump, &respawners->older_runs);
    return respawn(arg);
}

TestOnBoth(fairness, respawning_tasks_starve_no_outside_task_older_task_or_timer)
{
    for (int workers = 1; workers <= 2; workers++) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        struct respawners respawners = {0};
        for (int i = 0; i < workers; i++)
            must_execute(pool, bury_tasks_then_respawn, &respawners);
        AWAIT(respawners.runs > 1000);
        cr_assert_eq(finish(must_submit(pool, identity, NULL)), 0);
        cr_assert_eq(finish(must_schedule(pool, FILCH_MILLISECONDS, identity, NULL)), 0);
        AWAIT(respawners.older_runs == 10 * workers);
        respawners.stop = true;
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
        must_destroy(pool);
    }
}

/* It lasts longer than its delay, so that another timer is always due. */
static void *reschedule(void *arg)
{
    struct respawners *respawners = arg;
    respawners->runs++;
    if (!respawners->stop)
        REQUIRE_EQ(filch_schedule(filch_current_pool(), 1, reschedule, arg, NULL), 0);
    sleep_for(200 * FILCH_MICROSECONDS);
    return NULL;
}

TestOnBoth(fairness, timers_that_reschedule_themselves_starve_no_plain_task)
{
    enum {
        TIMERS = 50
    };
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct respawners respawners = {0};
    struct probe plain = {0};
    for (int i = 0; i < TIMERS; i++)
        cr_assert_eq(filch_schedule(pool, 1, reschedule, &respawners, NULL), 0);
    AWAIT(respawners.runs > TIMERS);
    must_execute(pool, probe_run, &plain);
    probe_await_start(&plain);
    respawners.stop = true;
    cr_assert_eq(stats_at_rest(pool).queued, 0);
    must_destroy(pool);
}

static void *leave_a_child(void *probe)
{
    must_execute(filch_current_pool(), probe_run, probe);
    return NULL;
}

static void *take_a_microsecond(void *unused)
{
    spin_for(FILCH_MICROSECONDS);
    return unused;
}

TestOnBoth(fairness, a_flood_from_outside_starves_no_local_task_or_timer)
{
    filch_config config = fixed_config(scheduling, 1);
    config.queue_capacity = 10000;
    filch_pool *pool = pool_from(config);
    struct probe child = {0};
    struct probe timer = {0};
    must_execute(pool, leave_a_child, &child);
    cr_assert_eq(filch_schedule(pool, MOMENT, probe_run, &timer, NULL), 0);
    int64_t deadline = filch_now() + PATIENCE;
    while (child.runs + timer.runs < 2 && filch_now() < deadline)
        must_execute(pool, take_a_microsecond, NULL);
    cr_assert_eq(child.runs + timer.runs, 2);
    must_destroy(pool);
}
