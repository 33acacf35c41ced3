/* Workloads for the calls that only filch has, or that only Java shares. Each times size calls,
 * together with the tasks that they start. */
#include "filch_runner.h"

#include <sched.h>
#include <stdlib.h>

static void tally_argument(void *number)
{
    tally_add(from_arg(number));
}

/* A task that is tallied once, whether it runs or is dropped. */
static filch_task droppable(size_t number)
{
    return (filch_task){numbered_task, to_arg(number), tally_argument};
}

/* Defines the workload NAME, which times NAME_call. */
#define TIMED(timing, name)                 \
    static struct outcome name(size_t size) \
    {                                       \
        return timing(size, name##_call);   \
    }

/* ---- Ways to submit ---- */

static void batch_call(filch_task *tasks, filch_future **futures, size_t count)
{
    (void)futures;
    MUST(filch_execute_batch(trial.pool, tasks, count, NULL));
}
TIMED(time_bursts, batch)

static void offer_call(filch_pool *pool, size_t number)
{
    MUST(filch_offer(pool, numbered(number), FILCH_MINUTES, NULL));
}
TIMED(time_each, offer)

static void with_drop_call(filch_pool *pool, size_t number)
{
    MUST(filch_submit_task(pool, droppable(number), NULL));
}
TIMED(time_each, with_drop)

static void *return_argument(void *arg)
{
    return arg;
}

static void execute_untallied(filch_pool *pool, size_t number)
{
    MUST(filch_execute(pool, return_argument, to_arg(number)));
}

static void before_task(filch_task task, void *context)
{
    (void)task, (void)context;
}

static void after_task(filch_task task, int error, void *context)
{
    (void)error, (void)context;
    tally_argument(task.arg);
}

static struct outcome hooks(size_t size)
{
    const filch_hooks both = {.before_execute = before_task, .after_execute = after_task};

    if (!trial.pool)
        MUST(filch_set_hooks(open_pool(POOL_FIXED), &both));
    return time_each(size, execute_untallied);
}

static void caller_runs_call(filch_pool *pool, size_t number)
{
    if (number == 0)
        MUST(filch_set_policy(pool, FILCH_CALLER_RUNS));
    MUST(filch_execute(pool, numbered_task, to_arg(number)));
}
TIMED(time_each, caller_runs)

static void discard_oldest_call(filch_pool *pool, size_t number)
{
    if (number == 0)
        MUST(filch_set_policy(pool, FILCH_DISCARD_OLDEST));
    with_drop_call(pool, number);
}
TIMED(time_each, discard_oldest)

/* ---- Futures ---- */

static void tally_future(filch_future *future, void *context)
{
    (void)context;
    tally_argument(filch_future_arg(future));
}

static void on_done_call(filch_pool *pool, size_t number)
{
    filch_future *future;

    MUST(filch_submit(pool, return_argument, to_arg(number), &future));
    MUST(filch_future_on_done(future, tally_future, NULL));
    filch_future_release(future);
}
TIMED(time_each, on_done)

static void cancel_call(filch_pool *pool, size_t number)
{
    filch_future *future;

    MUST(filch_submit_task(pool, droppable(number), &future));
    REQUIRE(trial.contestant.cancel(future), "a queued task could not be cancelled");
}
TIMED(time_each_gated, cancel)

static void remove_task_call(filch_pool *pool, size_t number)
{
    execute_untallied(pool, number);
    REQUIRE(filch_remove(pool, return_argument, to_arg(number)), "a queued task was not found");
    tally_add(number);
}
TIMED(time_each_gated, remove_task)

static void take_results(const filch_task *tasks, filch_future **futures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(take_result(futures[i]) == tasks[i].arg, "a future is wrong");
}

static void deadline_call(filch_task *tasks, filch_future **futures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        MUST(filch_submit_task(trial.pool, tasks[i], &futures[i]));
        MUST(filch_future_cancel_after(futures[i], FILCH_HOURS));
    }
    take_results(tasks, futures, count);
}
TIMED(time_bursts, deadline)

/* ---- The classic bulk calls ---- */

static void invoke_all_call(filch_task *tasks, filch_future **futures, size_t count)
{
    MUST(filch_invoke_all(trial.pool, tasks, count, FILCH_FOREVER, futures));
    take_results(tasks, futures, count);
}
TIMED(time_bursts, invoke_all)

static void invoke_any_call(filch_pool *pool, size_t number)
{
    filch_task rival = {.fn = return_argument, .arg = to_arg(number)};
    filch_task rivals[] = {rival, rival, rival, rival};
    void *result;

    MUST(filch_invoke_any(pool, rivals, COUNT_OF(rivals), FILCH_FOREVER, &result));
    tally_argument(result);
}
TIMED(time_each, invoke_any)

static void completions_call(filch_task *tasks, filch_future **futures, size_t count)
{
    filch_completions *queue;
    size_t unmatched = 0;

    MUST(filch_completions_create(&queue, trial.pool));
    for (size_t i = 0; i < count; i++)
        MUST(filch_completions_submit(queue, tasks[i].fn, tasks[i].arg, NULL));
    for (size_t i = 0; i < count; i++) {
        MUST(filch_completions_take(queue, FILCH_FOREVER, &futures[i]));
        unmatched += from_arg(take_result(futures[i])) - from_arg(tasks[i].arg);
    }
    REQUIRE(unmatched == 0, "the completion queue gave the wrong futures");
    filch_completions_destroy(queue);
}
TIMED(time_bursts, completions)

/* ---- Inside a task ---- */

static void *blocking_task(void *number)
{
    filch_blocking_begin();
    filch_blocking_end();
    return numbered_task(number);
}

static void blocking_call(filch_pool *pool, size_t number)
{
    MUST(filch_execute(pool, blocking_task, to_arg(number)));
}
TIMED(time_each, blocking)

static void *descriptor_task(void *number)
{
    REQUIRE(filch_interrupt_fd() >= 0, "a task got no interrupt descriptor");
    return numbered_task(number);
}

static void interrupt_fd_call(filch_pool *pool, size_t number)
{
    MUST(filch_execute(pool, descriptor_task, to_arg(number)));
}
TIMED(time_each, interrupt_fd)

/* ---- Parallel work, started from outside the pool ---- */

static void invoke_call(filch_pool *pool, size_t number)
{
    trial.contestant.enter(pool, numbered_task, to_arg(number));
}
TIMED(time_each, invoke)

static struct outcome outside_group(size_t size)
{
    filch_pool *pool = open_pool(POOL_FIXED);
    struct stopwatch watch = start_stopwatch();

    trial.contestant.group(pool, size, numbered_task);
    return finish(watch, size);
}

static void sum_range(size_t begin, size_t end, void *sum, void *context)
{
    size_t part = 0;
    uint64_t chain = 1;

    (void)context;
    for (size_t i = begin; i < end; i++) {
        chain = churn(chain, trial.steps);
        part += i;
    }
    *(size_t *)sum += part;
}

static void add_sums(void *left, const void *right, void *context)
{
    (void)context;
    *(size_t *)left += *(const size_t *)right;
}

static struct outcome reduce(size_t size)
{
    filch_pool *pool = open_pool(POOL_FIXED);
    size_t sum = 0;
    struct stopwatch watch = start_stopwatch();

    MUST(filch_parallel_reduce(pool, 0, size, 0, &sum, sizeof sum, sum_range, add_sums, NULL));
    struct outcome outcome = stop_stopwatch(watch, size);
    REQUIRE(sum == size * (size - 1) / 2, "the sum is wrong");
    return outcome;
}

/* ---- Timers that fire ---- */

static void due_timers_call(filch_pool *pool, size_t number)
{
    MUST(filch_schedule(pool, FILCH_MICROSECONDS, numbered_task, to_arg(number), NULL));
}
TIMED(time_each, due_timers)

/* A series ends by failing. */
static void *tick(void *size)
{
    size_t number = tally_count();

    tally_add(number);
    return number + 1 < from_arg(size) ? NULL : filch_fail(1);
}

static struct outcome periodic(size_t size)
{
    filch_pool *pool = open_pool(POOL_SCHEDULED);
    filch_future *series;
    struct stopwatch watch = start_stopwatch();

    MUST(filch_schedule_at_fixed_rate(pool, 0, 1, tick, to_arg(size), &series));
    REQUIRE(filch_future_get(series, FILCH_FOREVER, NULL) == FILCH_EFAILED, "the series went on");
    filch_future_release(series);
    return finish(watch, size);
}

/* ---- The pool itself ---- */

static void wait_idle_call(filch_pool *pool, size_t number)
{
    MUST(filch_execute(pool, numbered_task, to_arg(number)));
    MUST(filch_wait_idle(pool, FILCH_FOREVER));
}
TIMED(time_each, wait_idle)

static void stats_call(filch_pool *pool, size_t number)
{
    filch_stats figures;

    MUST(filch_execute(pool, numbered_task, to_arg(number)));
    MUST(filch_pool_stats(pool, &figures));
}
TIMED(time_each, stats)

static void worker_stats_call(filch_pool *pool, size_t number)
{
    filch_worker_stats figures[64];

    MUST(filch_execute(pool, numbered_task, to_arg(number)));
    REQUIRE(filch_pool_worker_stats(pool, figures, COUNT_OF(figures)) >= 0, "no worker stats");
}
TIMED(time_each, worker_stats)

static void resize_call(filch_pool *pool, size_t number)
{
    int threads = (int)(trial.shape.workers + number % 2);

    MUST(filch_resize(pool, threads, threads));
    MUST(filch_execute(pool, numbered_task, to_arg(number)));
}
TIMED(time_each, resize)

static int live_threads(const filch_pool *pool)
{
    filch_stats figures;

    MUST(filch_pool_stats(pool, &figures));
    return figures.threads;
}

/* One cycle: the pool grows from no threads to all of them, and shrinks to none. */
static void elastic_call(filch_pool *pool, size_t number)
{
    MUST(filch_set_core_timeout(pool, false));
    MUST(filch_set_keep_alive(pool, FILCH_MICROSECONDS));
    gate_close(pool);
    MUST(filch_set_core_timeout(pool, true));
    gate_open();
    while (live_threads(pool) > 0)
        sched_yield();
    tally_add(number);
}
TIMED(time_each, elastic)

static struct outcome hand_off(size_t size)
{
    int threads = (int)trial.shape.workers;
    filch_pool *pool;

    if (!trial.pool) {
        MUST(filch_new_thread_pool_executor(&pool, threads, threads, 0, FILCH_SECONDS,
                                            FILCH_HANDOFF, NULL, FILCH_BLOCK));
        trial.pool = pool;
    }
    return time_each(size, offer_call);
}

static struct outcome shutdown_now(size_t size)
{
    filch_pool *pool = trial.contestant.create(&(struct pool_shape){
        .kind = POOL_FIXED, .workers = trial.shape.workers, .capacity = NO_BOUND});
    filch_task *pending;
    size_t count;

    gate_close(pool);
    for (size_t i = 0; i < size; i++)
        execute_untallied(pool, i);
    struct stopwatch watch = start_stopwatch();
    MUST(filch_shutdown_now(pool, &pending, &count));
    struct outcome outcome = stop_stopwatch(watch, size);

    for (size_t i = 0; i < count; i++)
        tally_argument(pending[i].arg);
    tally_check_numbered(size);
    free(pending);
    gate_open();
    trial.contestant.destroy(pool);
    return outcome;
}

const struct workload filch_workloads[] = {
    {"batch", batch, 0},
    {"offer", offer, 0},
    {"with-drop", with_drop, 0},
    {"hooks", hooks, 0},
    {"caller-runs", caller_runs, 0},
    {"discard-oldest", discard_oldest, 0},
    {"on-done", on_done, 0},
    {"cancel", cancel, 0},
    {"remove", remove_task, 0},
    {"deadline", deadline, 0},
    {"invoke-all", invoke_all, 0},
    {"invoke-any", invoke_any, 0},
    {"completions", completions, 0},
    {"blocking", blocking, 0},
    {"interrupt-fd", interrupt_fd, 0},
    {"invoke", invoke, 0},
    {"outside-group", outside_group, 0},
    {"reduce", reduce, 0},
    {"due-timers", due_timers, 0},
    {"periodic", periodic, 0},
    {"wait-idle", wait_idle, 0},
    {"stats", stats, 0},
    {"worker-stats", worker_stats, 0},
    {"resize", resize, 0},
    {"elastic", elastic, 0},
    {"hand-off", hand_off, CAN_CACHE}, /* the classic pool's business */
    {"shutdown-now", shutdown_now, 0},
    {0},
};
