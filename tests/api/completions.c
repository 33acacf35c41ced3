/* The completion queue, and its descriptor in poll and epoll (I5, I6). */
#include "support/unit.h"

#include <fcntl.h>
#include <filch/executor.h>
#include <sys/epoll.h>
#include <unistd.h>

SUITE(completions);

static filch_completions *queue_on(filch_pool *pool)
{
    filch_completions *queue = NULL;
    REQUIRE_EQ(filch_completions_create(&queue, pool), 0);
    return queue;
}

static void add(filch_completions *queue, filch_fn fn, void *arg)
{
    REQUIRE_EQ(filch_completions_submit(queue, fn, arg, NULL), 0);
}

static void require_next(filch_completions *queue, int64_t timeout, void *arg, int code)
{
    filch_future *future = NULL;
    REQUIRE_EQ(filch_completions_take(queue, timeout, &future), 0);
    REQUIRE(filch_future_arg(future) == arg);
    REQUIRE_EQ(filch_future_get(future, 0, NULL), code);
    filch_future_release(future);
}

static bool is_empty(filch_completions *queue)
{
    filch_future *future = NULL;
    return filch_completions_take(queue, 0, &future) == -ETIMEDOUT;
}

Test(completions, bad_arguments)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    filch_completions *queue = queue_on(pool);
    filch_completions *other = NULL;
    filch_future *future = NULL;
    cr_assert_eq(filch_completions_create(NULL, pool), -EINVAL);
    cr_assert_eq(filch_completions_create(&other, NULL), -EINVAL);
    cr_assert_eq(filch_completions_submit(NULL, identity, NULL, NULL), -EINVAL);
    cr_assert_eq(filch_completions_submit(queue, NULL, NULL, NULL), -EINVAL);
    struct probe probe = {0};
    const filch_task no_fn = {NULL, &probe, probe_drop};
    cr_assert_eq(filch_completions_submit_task(NULL, probe_task(&probe), &future), -EINVAL);
    cr_assert_eq(filch_completions_submit_task(queue, no_fn, &future), -EINVAL);
    cr_assert(!future && probe.drops == 0 && is_empty(queue));
    cr_assert_eq(filch_completions_take(NULL, 0, &future), -EINVAL);
    cr_assert_eq(filch_completions_take(queue, 0, NULL), -EINVAL);
    cr_assert_eq(filch_completions_fd(NULL), -EINVAL);
    filch_completions_destroy(NULL);
    filch_completions_destroy(queue);
    must_destroy(pool);
}

TestOnBoth(completions, I5_futures_arrive_once_in_finishing_order_failures_included)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    filch_completions *queue = queue_on(pool);
    struct gate gates[3] = {0};
    struct probe tasks[3] = {
        {.gate = &gates[0]}, {.gate = &gates[1], .error = EIO}, {.gate = &gates[2]}};
    const int order[3] = {2, 0, 1};
    for (int i = 0; i < 3; i++) {
        add(queue, probe_run, &tasks[i]);
        probe_await_start(&tasks[i]);
    }
    filch_future *future = NULL;
    int64_t start = filch_now();
    cr_assert_eq(filch_completions_take(queue, MOMENT, &future), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);

    for (int i = 0; i < 3; i++) {
        gate_open(&gates[order[i]]);
        AWAIT(stats_of(pool).active_threads == 2 - i);
    }
    for (int i = 0; i < 3; i++)
        require_next(queue, FILCH_FOREVER, &tasks[order[i]], order[i] == 1 ? FILCH_EFAILED : 0);
    cr_assert(is_empty(queue));
    filch_completions_destroy(queue);
    must_destroy(pool);
}

TestOnBoth(completions, I6_V4_a_task_cancelled_before_it_starts_arrives_at_once)
{
    struct held held = {0};
    filch_future *handle = NULL;
    held_start(&held, fixed_config(scheduling, 1));
    filch_completions *queue = queue_on(held.pool);
    cr_assert_eq(filch_completions_submit(queue, identity, &held, &handle), 0);
    cr_assert(filch_future_cancel(handle, false));
    require_next(queue, 0, &held, -ECANCELED);
    cr_assert_eq(finish(handle), -ECANCELED);
    filch_completions_destroy(queue);
    held_finish(&held);
}

static void *cancel(void *future)
{
    REQUIRE(filch_future_cancel(future, false));
    return NULL;
}

TestOnBoth(completions, a_cancelled_task_arrives_only_after_its_drop_has_returned)
{
    struct held held = {0};
    struct gate in_drop = {0};
    struct background canceller;
    filch_future *handle = NULL;
    held_start(&held, fixed_config(scheduling, 1));
    filch_completions *queue = queue_on(held.pool);
    const filch_task task = {identity, &in_drop, gate_pass_callback};
    cr_assert_eq(filch_completions_submit_task(queue, task, &handle), 0);
    background_start(&canceller, cancel, handle);
    gate_await_arrivals(&in_drop, 1);
    cr_assert(is_empty(queue));

    gate_open(&in_drop);
    require_next(queue, FILCH_FOREVER, &in_drop, -ECANCELED);
    background_join(&canceller);
    filch_future_release(handle);
    filch_completions_destroy(queue);
    held_finish(&held);
    cr_assert_eq(in_drop.arrivals, 1);
}

TestOnBoth(completions, a_task_that_runs_or_is_refused_is_not_dropped)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_completions *queue = queue_on(pool);
    struct probe probe = {0};
    cr_assert_eq(filch_completions_submit_task(queue, probe_task(&probe), NULL), 0);
    require_next(queue, FILCH_FOREVER, &probe, 0);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_completions_submit_task(queue, probe_task(&probe), NULL), -ESHUTDOWN);
    filch_completions_destroy(queue);
    must_destroy(pool);
    cr_assert(probe.runs == 1 && probe.drops == 0);
}

TestOnBoth(completions, I6_V5_a_task_cancelled_midway_arrives_when_it_returns)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_completions *queue = queue_on(pool);
    struct gate gate = {0};
    filch_future *handle = NULL;
    cr_assert_eq(filch_completions_submit(queue, gate_hold, &gate, &handle), 0);
    gate_await_arrivals(&gate, 1);
    cr_assert(filch_future_cancel(handle, true));
    filch_future_release(handle);
    cr_assert(is_empty(queue));
    gate_open(&gate);
    require_next(queue, PATIENCE, &gate, -ECANCELED);
    filch_completions_destroy(queue);
    must_destroy(pool);
}

TestOnBoth(completions, a_refused_task_never_arrives_but_a_discarded_or_inline_one_does)
{
    struct saturated scene = {0};
    filch_pool *pool = saturate(&scene, scheduling, FILCH_ABORT);
    filch_completions *queue = queue_on(pool);
    cr_assert_eq(filch_completions_submit(queue, identity, NULL, NULL), -EAGAIN);
    cr_assert(is_empty(queue));
    cr_assert_eq(filch_set_policy(pool, FILCH_DISCARD), 0);
    add(queue, identity, &scene);
    require_next(queue, 0, &scene, -ECANCELED);
    cr_assert_eq(filch_set_policy(pool, FILCH_CALLER_RUNS), 0);
    add(queue, identity, &scene);
    require_next(queue, 0, &scene, 0);
    filch_completions_destroy(queue);
    saturated_finish(&scene);
}

static void *take_then_destroy_from_a_worker(void *runs)
{
    filch_completions *queue = queue_on(filch_current_pool());
    add(queue, bump, runs);
    require_next(queue, FILCH_FOREVER, runs, 0);
    for (int i = 0; i < 9; i++)
        add(queue, bump, runs);
    filch_completions_destroy(queue);
    REQUIRE_EQ(*(atomic_int *)runs, 10);
    return runs;
}

static filch_pool *pool_with_no_spares(filch_scheduling scheduling)
{
    filch_config config = fixed_config(scheduling, 1);
    config.max_spare_threads = 0;
    return pool_from(config);
}

TestOnBoth(completions, V10_the_only_worker_may_take_and_destroy)
{
    atomic_int runs = 0;
    filch_pool *pool = pool_with_no_spares(scheduling);
    cr_assert_eq(run_on(pool, take_then_destroy_from_a_worker, &runs), &runs);
    must_destroy(pool);
}

enum {
    BACKLOG = 100000
};

static void *add_a_backlog_and_take_it(void *runs)
{
    filch_completions *queue = queue_on(filch_current_pool());
    for (int i = 0; i < BACKLOG; i++)
        add(queue, bump, runs);
    for (int i = 0; i < BACKLOG; i++)
        require_next(queue, FILCH_FOREVER, runs, 0);
    filch_completions_destroy(queue);
    return NULL;
}

/* If each take walked the backlog, this would not finish. */
TestOnBoth(completions, V10_the_only_worker_gets_through_a_long_backlog)
{
    atomic_int runs = 0;
    filch_pool *pool = pool_with_no_spares(scheduling);
    run_on(pool, add_a_backlog_and_take_it, &runs);
    cr_assert_eq(runs, BACKLOG);
    must_destroy(pool);
}

enum {
    NESTED_TAKES = 5
};

struct nest {
    filch_completions *queue;
    int starts;
};

static void *take_unless_last(void *arg)
{
    struct nest *nest = arg;
    if (++nest->starts < NESTED_TAKES)
        require_next(nest->queue, FILCH_FOREVER, nest, 0);
    return NULL;
}

static void *add_takers_and_take(void *arg)
{
    struct nest *nest = arg;
    for (int i = 0; i < NESTED_TAKES; i++)
        add(nest->queue, take_unless_last, nest);
    require_next(nest->queue, FILCH_FOREVER, nest, 0);
    return NULL;
}

TestOnBoth(completions, V10_a_task_run_by_a_taker_may_take_from_the_same_queue)
{
    filch_pool *pool = pool_with_no_spares(scheduling);
    struct nest nest = {.queue = queue_on(pool)};
    run_on(pool, add_takers_and_take, &nest);
    cr_assert_eq(nest.starts, NESTED_TAKES);
    cr_assert(is_empty(nest.queue));
    filch_completions_destroy(nest.queue);
    must_destroy(pool);
}

static int take_forever(void *queue)
{
    filch_future *future = NULL;
    return filch_completions_take(queue, FILCH_FOREVER, &future);
}

TestOnBoth(completions, V9_an_interrupt_ends_a_take)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    struct interrupted_wait wait = {.call = take_forever, .arg = queue_on(pool)};
    interrupted_wait_start(&wait, scheduling);
    cr_assert_eq(interrupted_wait_finish(&wait), -EINTR);
    filch_completions_destroy(wait.arg);
    must_destroy(pool);
}

static void *take_one(void *queue)
{
    require_next(queue, FILCH_FOREVER, queue, 0);
    return queue;
}

TestOnBoth(completions, each_of_several_takers_gets_one)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    filch_completions *queue = queue_on(pool);
    struct background takers[4];
    for (int i = 0; i < 4; i++) {
        background_start(&takers[i], take_one, queue);
        background_await_blocked(&takers[i]);
    }
    for (int i = 0; i < 4; i++)
        add(queue, identity, queue);
    for (int i = 0; i < 4; i++)
        background_join(&takers[i]);
    cr_assert(is_empty(queue));
    filch_completions_destroy(queue);
    must_destroy(pool);
}

TestOnBoth(completions, the_descriptor_is_readable_while_take_would_not_wait)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    filch_completions *queue = queue_on(pool);
    add(queue, identity, NULL);
    add(queue, identity, NULL);
    cr_assert_eq(filch_wait_idle(pool, PATIENCE), 0);

    int fd = filch_completions_fd(queue);
    cr_assert_eq(filch_completions_fd(queue), fd);
    cr_assert_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
    for (int i = 0; i < 2; i++) {
        cr_assert(is_readable(fd, 0));
        require_next(queue, 0, NULL, 0);
    }
    cr_assert(is_empty(queue));
    cr_assert_not(is_readable(fd, 0));

    add(queue, identity, NULL);
    cr_assert(is_readable(fd, PATIENCE));
    filch_completions_destroy(queue);
    cr_assert_eq(fcntl(fd, F_GETFD), -1);
    must_destroy(pool);
}

static int take_all_ready(filch_completions *queue)
{
    int taken = 0;
    for (filch_future *future; filch_completions_take(queue, 0, &future) == 0; taken++)
        REQUIRE_EQ(finish(future), 0);
    return taken;
}

TestOnBoth(completions, epoll_misses_nothing_level_or_edge_triggered)
{
    const uint32_t modes[] = {EPOLLIN, EPOLLIN | EPOLLET};
    filch_pool *pool = fixed_pool(scheduling, 2);
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        filch_completions *queue = queue_on(pool);
        int epoll = epoll_create1(EPOLL_CLOEXEC);
        struct epoll_event event = {.events = modes[mode]};
        cr_assert_eq(epoll_ctl(epoll, EPOLL_CTL_ADD, filch_completions_fd(queue), &event), 0);
        for (int round = 0; round < 1000; round++) {
            int outstanding = 1 + round % 7;
            for (int i = 0; i < outstanding; i++)
                add(queue, identity, NULL);
            for (; outstanding > 0; outstanding -= take_all_ready(queue))
                cr_assert_eq(epoll_wait(epoll, &event, 1, PATIENCE / FILCH_MILLISECONDS), 1);
            cr_assert_eq(outstanding, 0);
        }
        cr_assert_eq(close(epoll), 0);
        filch_completions_destroy(queue);
    }
    must_destroy(pool);
}
