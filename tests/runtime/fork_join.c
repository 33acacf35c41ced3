/* fork, join and invoke: results, stealing, what a joiner may run, and failures. */
#include "support/unit.h"

SUITE(fork_join);

Test(fork_join, off_a_worker_jobs_run_on_the_calling_thread)
{
    struct probe probe = {0};
    filch_job job;
    filch_fork(&job, probe_run, &probe);
    cr_assert_eq(filch_join(&job), &probe);
    cr_assert(probe_ran_here(&probe));
    cr_assert_eq(probe.runs, 1);
}

TestOnBoth(fork_join, recursion_gives_the_right_answer_on_any_pool_size)
{
    for (int workers = 1; workers <= 8; workers *= 2) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        struct tree tree = {.depth = 17};
        void *result = NULL;
        cr_assert_eq(filch_invoke(pool, tree_count_leaves, &tree, &result), 0);
        cr_assert_eq(result, &tree);
        cr_assert_eq(tree.leaves, 1 << 17);
        must_destroy(pool);
    }
}

/* Forks count jobs, then joins them in steps of stride, which is coprime with count. */
struct fan {
    size_t count, stride;
};

static void *fork_all_then_join_all(void *arg)
{
    const struct fan *fan = arg;
    filch_job *jobs = calloc(fan->count, sizeof *jobs);
    atomic_int *runs = calloc(fan->count, sizeof *runs);
    REQUIRE(jobs && runs);
    for (size_t i = 0; i < fan->count; i++)
        filch_fork(&jobs[i], bump, &runs[i]);
    for (size_t i = 0, at = 0; i < fan->count; i++) {
        at = (at + fan->stride) % fan->count;
        REQUIRE(filch_join(&jobs[at]) == &runs[at]);
        REQUIRE_EQ(runs[at], 1);
    }
    for (size_t i = 0; i < fan->count; i++)
        REQUIRE_EQ(runs[i], 1);
    free(runs);
    free(jobs);
    return NULL;
}

TestOnBoth(fork_join, jobs_may_be_joined_in_any_order)
{
    for (int workers = 1; workers <= 3; workers += 2) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        for (size_t stride = 1; stride < 101; stride++)
            cr_assert_eq(
                filch_invoke(pool, fork_all_then_join_all, &(struct fan){101, stride}, NULL), 0);
        must_destroy(pool);
    }
}

Test(fork_join, one_task_may_fork_a_million_jobs)
{
    enum {
        MILLION = 1000000
    };
    struct fan fans[] = {{MILLION, 1}, {MILLION, MILLION - 1}, {MILLION, 7919}};
    for (int workers = 1; workers <= 2; workers++) {
        filch_pool *pool = fixed_pool(FILCH_STEALING, workers);
        for (size_t i = 0; i < COUNT_OF(fans); i++)
            cr_assert_eq(filch_invoke(pool, fork_all_then_join_all, &fans[i], NULL), 0);
        must_destroy(pool);
    }
}

static void *fork_a_meeting(void *latch)
{
    filch_job jobs[3];
    for (int i = 0; i < 3; i++)
        filch_fork(&jobs[i], latch_meet, latch);
    latch_meet(latch);
    for (int i = 0; i < 3; i++)
        REQUIRE(filch_join(&jobs[i]) == latch);
    return NULL;
}

TestOnBoth(fork_join, jobs_are_stolen_while_their_owner_blocks)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    for (int round = 0; round < 200; round++) {
        struct latch all = {.parties = 4};
        cr_assert_eq(filch_invoke(pool, fork_a_meeting, &all, NULL), 0);
    }
    must_destroy(pool);
}

/* Forks a job, and returns once another worker has started it. */
static void fork_for_a_thief(filch_job *job, struct probe *probe)
{
    filch_fork(job, probe_run, probe);
    probe_await_start(probe);
}

static void *join_a_stolen_probe(void *probe)
{
    filch_job job;
    fork_for_a_thief(&job, probe);
    return filch_join(&job);
}

TestOnBoth(fork_join, a_joiner_runs_no_unrelated_task_and_gets_no_spare)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct gate gate = {0};
    struct probe job = {.gate = &gate};
    filch_future *joiner = must_submit(pool, join_a_stolen_probe, &job);
    probe_await_start(&job);
    filch_future *unrelated = must_submit(pool, identity, NULL);
    cr_assert_eq(filch_future_get(unrelated, 3 * MOMENT, NULL), -ETIMEDOUT);
    gate_open(&gate);
    cr_assert_eq(finish(joiner), 0);
    cr_assert_eq(finish(unrelated), 0);
    must_destroy(pool);
}

static void *fork_execute_join(void *probes)
{
    struct probe *forked = probes;
    struct probe *submitted = forked + 1;
    filch_job job;
    filch_fork(&job, probe_run, forked);
    must_execute(filch_current_pool(), probe_run, submitted);
    REQUIRE(filch_join(&job) == forked);
    REQUIRE_EQ(submitted->starts, 0);
    return NULL;
}

TestOnBoth(fork_join, a_task_submitted_after_a_fork_does_not_bury_the_job)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe probes[2] = {0};
    run_on(pool, fork_execute_join, probes);
    must_destroy(pool);
    cr_assert_eq(probes[1].runs, 1);
}

struct relay {
    struct probe outer;
    struct probe inner;
};

static void *fork_and_wait_for_help(void *arg)
{
    struct relay *relay = arg;
    probe_run(&relay->outer);
    return join_a_stolen_probe(&relay->inner);
}

static void *join_a_thief_that_needs_help(void *arg)
{
    struct relay *relay = arg;
    filch_job job;
    filch_fork(&job, fork_and_wait_for_help, relay);
    probe_await_start(&relay->outer);
    filch_join(&job);
    REQUIRE(probe_ran_here(&relay->inner));
    return NULL;
}

TestOnBoth(fork_join, a_joiner_helps_with_jobs_forked_beneath_the_one_it_awaits)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    for (int round = 0; round < 50; round++) {
        struct relay relay = {0};
        cr_assert_eq(filch_invoke(pool, join_a_thief_that_needs_help, &relay, NULL), 0);
    }
    must_destroy(pool);
}

static void spin_over(size_t begin, size_t end, void *ctx)
{
    (void)ctx;
    spin_for((int64_t)(end - begin) * 100);
}

static void *fork_under_a_lock(void *mutex)
{
    struct tree tree = {.depth = 9};
    REQUIRE_EQ(pthread_mutex_lock(mutex), 0);
    tree_count_leaves(&tree);
    REQUIRE_EQ(filch_parallel_for(filch_current_pool(), 0, 500, 1, spin_over, NULL), 0);
    REQUIRE_EQ(pthread_mutex_unlock(mutex), 0);
    return NULL;
}

TestOnBoth(fork_join, a_lock_may_be_held_across_join_while_queued_tasks_want_it)
{
    pthread_mutexattr_t checked;
    pthread_mutex_t mutex;
    cr_assert_eq(pthread_mutexattr_init(&checked), 0);
    cr_assert_eq(pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK), 0);
    cr_assert_eq(pthread_mutex_init(&mutex, &checked), 0);
    filch_pool *pool = fixed_pool(scheduling, 4);
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i <= round % 8; i++)
            must_execute(pool, fork_under_a_lock, &mutex);
        cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);
    }
    must_destroy(pool);
}

static _Thread_local int frames;

/* Fails if a worker's stack holds more levels than one descent has. */
static void *descend(void *levels_left)
{
    enum {
        LEVELS = 8
    };
    int below = (levels_left ? *(int *)levels_left : LEVELS) - 1;
    REQUIRE(++frames <= LEVELS);
    if (below > 0) {
        filch_job job;
        filch_fork(&job, descend, &below);
        descend(&below);
        filch_join(&job);
    } else {
        spin_for(200);
    }
    frames--;
    return NULL;
}

TestOnBoth(fork_join, stack_depth_follows_the_recursion_and_not_the_queue)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    uint64_t submitted = 0;
    for (int round = 0; round < 150; round++) {
        for (int i = 0; i <= round % 20; i++, submitted++)
            must_execute(pool, descend, NULL);
        cr_assert_eq(stats_at_rest(pool).completed, submitted);
    }
    must_destroy(pool);
}

static void *join_a_failure(void *unused)
{
    filch_job job;
    filch_fork(&job, fail_with_eio, NULL);
    filch_join(&job);
    return unused;
}

static void *join_a_job_that_joins_a_stolen_probe(void *probe)
{
    filch_job job;
    filch_fork(&job, join_a_stolen_probe, probe);
    return filch_join(&job);
}

TestOnBoth(fork_join, a_failure_reaches_the_enclosing_task_or_invoke_and_no_further)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    cr_assert_eq(filch_invoke(pool, join_a_failure, NULL, NULL), FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), EIO);
    cr_assert_eq(finish(must_submit(pool, join_a_failure, NULL)), FILCH_EFAILED);

    struct probe stolen[2] = {{.error = ENOSPC}, {.error = EDOM}};
    cr_assert_eq(filch_invoke(pool, join_a_stolen_probe, &stolen[0], NULL), FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), ENOSPC);
    cr_assert_eq(finish(must_submit(pool, join_a_job_that_joins_a_stolen_probe, &stolen[1])),
                 FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), EDOM);

    struct probe clean = {0};
    cr_assert_eq(filch_invoke(pool, join_a_stolen_probe, &clean, NULL), 0);
    must_destroy(pool);
}

static void *recover_from_a_failed_invoke(void *unused)
{
    void *result = NULL;
    REQUIRE_EQ(filch_invoke(filch_current_pool(), identity, &result, &result), 0);
    REQUIRE(result == &result);
    REQUIRE_EQ(filch_invoke(filch_current_pool(), join_a_failure, NULL, NULL), FILCH_EFAILED);
    REQUIRE_EQ(filch_last_failure(), EIO);
    return unused;
}

TestOnBoth(fork_join, a_nested_invoke_keeps_its_failure_from_the_task)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    cr_assert_eq(finish(must_submit(pool, recover_from_a_failed_invoke, NULL)), 0);
    must_destroy(pool);
}

TestOnBoth(fork_join, a_stolen_job_sees_the_interrupt_of_its_task)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct probe job = {.await_interrupt = true};
    filch_future *future = must_submit(pool, join_a_stolen_probe, &job);
    probe_await_start(&job);
    cr_assert_eq(cancel_and_finish(future), -ECANCELED);
    cr_assert(job.interrupted);
    must_destroy(pool);
}

static void *stop_the_pool_between_fork_and_join(void *probe)
{
    filch_job job;
    filch_task *pending = NULL;
    size_t count = 1;
    filch_fork(&job, probe_run, probe);
    REQUIRE_EQ(filch_shutdown_now(filch_current_pool(), &pending, &count), 0);
    REQUIRE_EQ(count, 0);
    free(pending);
    REQUIRE_EQ(filch_invoke(filch_current_pool(), probe_run, probe, NULL), 0);
    return filch_join(&job);
}

TestOnBoth(fork_join, jobs_and_inner_invokes_survive_shutdown_now_and_meet_no_hook)
{
    struct hook_counts hooks = {0};
    struct probe probe = {0};
    filch_config config = fixed_config(scheduling, 1);
    config.hooks = counting_hooks(&hooks);
    filch_pool *pool = pool_from(config);
    cr_assert_eq(filch_invoke(pool, stop_the_pool_between_fork_and_join, &probe, NULL), 0);
    cr_assert_eq(probe.runs, 2);
    cr_assert_eq(filch_invoke(pool, probe_run, &probe, NULL), -ESHUTDOWN);
    must_destroy(pool);
    cr_assert_eq(hooks.before + hooks.after + hooks.drops, 0);
}

TestOnBoth(fork_join, an_invoke_from_outside_meets_the_policy)
{
    struct saturated scene = {0};
    struct probe probe = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    cr_assert_eq(filch_invoke(pool, probe_run, &probe, NULL), -EAGAIN);
    cr_assert_eq(filch_set_policy(pool, FILCH_DISCARD), 0);
    cr_assert_eq(filch_invoke(pool, probe_run, &probe, NULL), -ECANCELED);
    cr_assert_eq(probe.starts, 0);
    cr_assert_eq(filch_set_policy(pool, FILCH_CALLER_RUNS), 0);
    cr_assert_eq(filch_invoke(pool, probe_run, &probe, NULL), 0);
    cr_assert(probe_ran_here(&probe));
    cr_assert_eq(filch_invoke(pool, join_a_failure, NULL, NULL), FILCH_EFAILED);
    saturated_finish(&scene);
    cr_assert_eq(scene.hooks.drops, 0);
}

static void *invoke_and_be_cancelled(void *pool)
{
    REQUIRE_EQ(filch_invoke(pool, identity, NULL, NULL), -ECANCELED);
    return NULL;
}

TestOnBoth(fork_join, a_queued_invoke_is_cancelled_rather_than_handed_back)
{
    struct held held = {0};
    struct background invoker;
    held_start(&held, fixed_config(scheduling, 1));
    background_start(&invoker, invoke_and_be_cancelled, held.pool);
    AWAIT(stats_of(held.pool).queued == 1);
    background_await_blocked(&invoker);
    filch_task *pending = NULL;
    size_t count = 1;
    cr_assert_eq(filch_shutdown_now(held.pool, &pending, &count), 0);
    cr_assert_eq(count, 0);
    free(pending);
    background_join(&invoker);
    held_finish(&held);
}
