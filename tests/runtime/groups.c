/* Groups: waiting, members that add members, cancelling, failure and reuse. */
#include "support/unit.h"
#include "suspend.h"

SUITE(groups);

static void add_probe(filch_group *group, struct probe *probe)
{
    REQUIRE_EQ(filch_group_run_task(group, probe_task(probe)), 0);
}

/* Checks that the group is as new, then destroys it and its pool. */
static void reuse_and_destroy(filch_group *group, filch_pool *pool)
{
    struct probe fresh = {0};
    cr_assert_eq(filch_group_wait(group, 0), 0);
    add_probe(group, &fresh);
    cr_assert_eq(filch_group_wait(group, PATIENCE), 0);
    cr_assert(fresh.runs == 1 && !fresh.interrupted);
    filch_group_destroy(group);
    must_destroy(pool);
}

TestOnBoth(groups, wait_covers_its_own_members_only)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    filch_group *group = must_create_group(pool);
    struct gate stranger = {0};
    atomic_int runs = 0;
    occupy(pool, &stranger, 1);
    for (int round = 1; round <= 20; round++) {
        for (int i = 0; i < 1000; i++)
            REQUIRE_EQ(filch_group_run(group, bump, &runs), 0);
        cr_assert_eq(filch_group_wait(group, FILCH_FOREVER), 0);
        cr_assert_eq(runs, round * 1000);
    }
    gate_open(&stranger);
    reuse_and_destroy(group, pool);
}

struct brood {
    filch_group *group;
    atomic_int births_left;
    atomic_int runs;
};

static void *breed(void *arg)
{
    struct brood *brood = arg;
    for (int i = 0; i < 2; i++)
        if (atomic_fetch_sub(&brood->births_left, 1) > 0)
            REQUIRE_EQ(filch_group_run(brood->group, breed, brood), 0);
    return bump(&brood->runs);
}

TestOnBoth(groups, members_may_add_members_and_destroy_waits_for_them)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    struct brood brood = {.group = must_create_group(pool), .births_left = 50000};
    cr_assert_eq(filch_group_run(brood.group, breed, &brood), 0);
    filch_group_destroy(brood.group);
    cr_assert_eq(brood.runs, 50001);
    must_destroy(pool);
}

TestOnBoth(groups, a_timeout_resets_nothing)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_group *group = must_create_group(pool);
    struct gate gate = {0};
    cr_assert_eq(filch_group_run(group, gate_hold, &gate), 0);
    gate_await_arrivals(&gate, 1);
    filch_group_cancel(group);

    int64_t start = filch_now();
    cr_assert_eq(filch_group_wait(group, 0), -ETIMEDOUT);
    cr_assert_eq(filch_group_wait(group, MOMENT), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);
    cr_assert_eq(filch_group_run(group, identity, NULL), -ECANCELED);
    gate_open(&gate);
    cr_assert_eq(filch_group_wait(group, PATIENCE), -ECANCELED);
    reuse_and_destroy(group, pool);
}

TestOnBoth(groups, cancel_interrupts_running_members_and_drops_the_rest)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_group *group = must_create_group(pool);
    struct probe running = {.await_interrupt = true};
    struct probe queued = {0};
    struct probe refused = {0};
    struct probe stranger = {0};
    add_probe(group, &running);
    probe_await_start(&running);
    must_execute(pool, probe_run, &stranger);
    for (int i = 0; i < 100; i++)
        add_probe(group, &queued);

    filch_group_cancel(group);
    cr_assert_eq(filch_group_run_task(group, probe_task(&refused)), -ECANCELED);
    cr_assert_eq(filch_group_wait(group, PATIENCE), -ECANCELED);
    cr_assert(running.interrupted);
    cr_assert_eq(queued.drops, 100);
    cr_assert_eq(stats_at_rest(pool).dropped, 100);
    reuse_and_destroy(group, pool);
    cr_assert_eq(queued.starts + refused.starts + refused.drops, 0);
    cr_assert(stranger.runs == 1 && !stranger.interrupted);
}

TestOnBoth(groups, a_cancelled_group_ends_with_no_worker_free)
{
    struct held held = {0};
    struct probe queued = {0};
    held_start(&held, fixed_config(scheduling, 1));
    filch_group *group = must_create_group(held.pool);
    add_probe(group, &queued);
    filch_group_cancel(group);
    cr_assert_eq(filch_group_wait(group, PATIENCE), -ECANCELED);
    cr_assert_eq(queued.drops, 1);
    filch_group_destroy(group);
    held_finish(&held);
    cr_assert_eq(queued.starts, 0);
}

TestOnBoth(groups, an_empty_group_can_be_cancelled)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_group *group = must_create_group(pool);
    filch_group_cancel(group);
    filch_group_cancel(group);
    cr_assert_eq(filch_group_run(group, identity, NULL), -ECANCELED);
    cr_assert_eq(filch_group_wait(group, 0), -ECANCELED);
    reuse_and_destroy(group, pool);
}

TestOnBoth(groups, the_first_failure_cancels_the_rest_and_is_the_one_reported)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    filch_group *group = must_create_group(pool);
    struct gate gate = {0};
    struct probe first = {.gate = &gate, .error = ENOSPC};
    struct probe second = {.await_interrupt = true, .error = EINTR};
    struct probe queued = {0};
    add_probe(group, &first);
    add_probe(group, &second);
    probe_await_start(&first);
    probe_await_start(&second);
    add_probe(group, &queued);

    gate_open(&gate);
    cr_assert_eq(filch_group_wait(group, PATIENCE), FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), ENOSPC);
    cr_assert(second.interrupted);
    cr_assert(queued.drops == 1 && queued.starts == 0);
    reuse_and_destroy(group, pool);
}

TestOnBoth(groups, a_refused_member_leaves_no_trace_and_a_discarded_one_is_reported)
{
    struct saturated scene = {0};
    struct probe member = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    filch_group *group = must_create_group(pool);
    cr_assert_eq(filch_group_run_task(group, probe_task(&member)), -EAGAIN);
    cr_assert_eq(filch_group_wait(group, 0), 0);

    cr_assert_eq(filch_set_policy(pool, FILCH_DISCARD), 0);
    add_probe(group, &member);
    cr_assert_eq(filch_group_wait(group, 0), -ECANCELED);
    cr_assert(member.drops == 1 && member.starts == 0);

    cr_assert_eq(filch_set_policy(pool, FILCH_CALLER_RUNS), 0);
    cr_assert_eq(filch_group_run(group, fail_with_eio, NULL), 0);
    cr_assert_eq(filch_group_wait(group, 0), FILCH_EFAILED);
    filch_group_destroy(group);
    saturated_finish(&scene);
}

TestOnBoth(groups, shutdown_runs_members_and_shutdown_now_hands_them_back)
{
    for (int now = 0; now < 2; now++) {
        struct held held = {0};
        struct probe member = {0};
        filch_task *pending = NULL;
        size_t count = 0;
        held_start(&held, fixed_config(scheduling, 1));
        filch_group *group = must_create_group(held.pool);
        add_probe(group, &member);
        cr_assert_eq(
            now ? filch_shutdown_now(held.pool, &pending, &count) : filch_shutdown(held.pool), 0);
        cr_assert_eq(count, (size_t)now);
        cr_assert(!now || (pending[0].fn == probe_run && pending[0].arg == &member));
        free(pending);

        gate_open(&held.gate);
        cr_assert_eq(filch_group_wait(group, PATIENCE), now ? -ECANCELED : 0);
        cr_assert_eq(filch_group_run(group, identity, NULL), -ESHUTDOWN);
        filch_group_destroy(group);
        held_finish(&held);
        cr_assert(member.runs == !now && member.drops == 0);
    }
}

static void *count_leaves_with_groups(void *arg)
{
    struct tree *tree = arg;
    struct tree children[3] = {0};
    tree->leaves = tree->depth == 0;
    if (tree->depth == 0)
        return NULL;
    filch_group *group = must_create_group(filch_current_pool());
    for (int i = 0; i < 3; i++) {
        children[i].depth = tree->depth - 1;
        REQUIRE_EQ(filch_group_run(group, count_leaves_with_groups, &children[i]), 0);
    }
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 0);
    filch_group_destroy(group);
    for (int i = 0; i < 3; i++)
        tree->leaves += children[i].leaves;
    return NULL;
}

TestOnBoth(groups, recursive_groups_work_on_one_thread_and_do_not_multiply_threads)
{
    for (int workers = 1; workers <= 2; workers++) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        struct tree tree = {.depth = 9};
        run_on(pool, count_leaves_with_groups, &tree);
        cr_assert_eq(tree.leaves, 19683);
        cr_assert_leq(stats_at_rest(pool).largest_threads, workers == 1 ? 1 : 2 * tree.depth);
        cr_assert_eq(stats_of(pool).queued, 0);
        must_destroy(pool);
    }
}

static void *wait_for_a_member_between_strangers(void *stranger)
{
    filch_pool *pool = filch_current_pool();
    filch_group *group = must_create_group(pool);
    struct probe member = {.error = EIO};
    must_execute(pool, probe_run, stranger);
    add_probe(group, &member);
    must_execute(pool, probe_run, stranger);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), FILCH_EFAILED);
    REQUIRE(probe_ran_here(&member) && !filch_interrupted());
    REQUIRE_EQ(((struct probe *)stranger)->starts, 0);
    filch_group_destroy(group);
    return NULL;
}

TestOnBoth(groups, a_waiting_worker_runs_members_and_nothing_else)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct probe stranger = {0};
    run_on(pool, wait_for_a_member_between_strangers, &stranger);
    must_destroy(pool);
    cr_assert_eq(stranger.runs, 2);
}

struct late_wait {
    struct gate gate;
    filch_group *group;
};

static void *wait_for_members_from_outside(void *arg)
{
    struct late_wait *wait = arg;
    gate_pass(&wait->gate);
    REQUIRE_EQ(filch_group_wait(wait->group, FILCH_FOREVER), 0);
    return NULL;
}

TestOnBoth(groups, a_waiting_worker_runs_members_that_other_threads_added)
{
    filch_config config = fixed_config(scheduling, 1);
    config.max_spare_threads = 0;
    filch_pool *pool = pool_from(config);
    struct late_wait wait = {.group = must_create_group(pool)};
    struct probe member = {0};
    filch_future *waiter = must_submit(pool, wait_for_members_from_outside, &wait);
    gate_await_arrivals(&wait.gate, 1);
    add_probe(wait.group, &member);
    gate_open(&wait.gate);
    cr_assert_eq(finish(waiter), 0);
    cr_assert_eq(member.runs, 1);
    reuse_and_destroy(wait.group, pool);
}

static void *wait_for_own_group(void *group)
{
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -EDEADLK);
    return NULL;
}

TestOnBoth(groups, a_member_cannot_wait_for_its_own_group)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_group *group = must_create_group(pool);
    cr_assert_eq(filch_group_run(group, wait_for_own_group, group), 0);
    cr_assert_eq(filch_group_wait(group, PATIENCE), 0);
    reuse_and_destroy(group, pool);
}

static void *wait_for_success(void *group)
{
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 0);
    return NULL;
}

TestOnBoth(groups, both_waiters_wake_though_the_group_is_reused_between_their_turns)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_group *group = must_create_group(pool);
    struct gate members[2] = {0};
    struct gate suspension = {0};
    struct background waiters[2];
    cr_assert_eq(filch_group_run(group, gate_hold, &members[0]), 0);
    for (int i = 0; i < 2; i++) {
        background_start(&waiters[i], wait_for_success, group);
        background_await_blocked(&waiters[i]);
    }
    suspend_at(&suspension, waiters[1].thread);
    gate_open(&members[0]);
    background_join(&waiters[0]);

    cr_assert_eq(filch_group_run(group, gate_hold, &members[1]), 0);
    gate_open(&suspension);
    AWAIT(waiters[1].returned || thread_is_asleep(waiters[1].id));
    gate_open(&members[1]);
    AWAIT(waiters[1].returned);
    background_join(&waiters[1]);
    filch_group_destroy(group);
    must_destroy(pool);
}
