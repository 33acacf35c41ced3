/* Periodic timers: the timetable, and each way that a series ends (K3, K5 to K7, K10, K11). */
#include "support/unit.h"

SUITE(periodic);

enum {
    MAX_RUNS = 30
};

typedef int schedule_fn(filch_pool *, int64_t, int64_t, filch_fn, void *, filch_future **);

/* A series that records its runs, and fails at the last. */
struct series {
    filch_pool *pool;
    filch_future *future;
    struct hook_counts hooks;
    struct gate *gates[2]; /* if set, they hold the first and the second run */
    int64_t run_time;
    atomic_bool running;
    int runs; /* not atomic: each run sees what the last one wrote */
    int64_t started_at[MAX_RUNS], ended_at[MAX_RUNS];
    int64_t scheduled_at;
    bool interrupted;
};

static void *run_once(void *arg)
{
    struct series *series = arg;
    REQUIRE(!atomic_exchange(&series->running, true));
    int run = series->runs++;
    REQUIRE(run < MAX_RUNS);
    series->started_at[run] = filch_now();
    if (run < 2 && series->gates[run])
        gate_pass(series->gates[run]);
    spin_for(series->run_time);
    series->interrupted = filch_interrupted();
    series->ended_at[run] = filch_now();
    series->running = false;
    return series->runs == MAX_RUNS ? filch_fail(EIO) : series;
}

static void series_start(struct series *series, filch_scheduling scheduling, schedule_fn *schedule,
                         int64_t first, int64_t period)
{
    filch_config config = fixed_config(scheduling, 3);
    config.hooks = counting_hooks(&series->hooks);
    series->pool = pool_from(config);
    cr_assert_eq(filch_prestart(series->pool, 3), 3);
    series->scheduled_at = filch_now();
    cr_assert_eq(schedule(series->pool, first, period, run_once, series, &series->future), 0);
}

/* However a series ends, it is dropped once, before its future settles. */
static void series_finish(struct series *series, int code, int runs)
{
    cr_assert_eq(finish(series->future), code);
    cr_assert_eq(series->hooks.drops, 1);
    filch_stats stats = stats_at_rest(series->pool);
    cr_assert_eq(stats.completed, (uint64_t)runs);
    cr_assert_eq(stats.failed, code == FILCH_EFAILED);
    cr_assert_eq(stats.queued, 0);
    must_destroy(series->pool);
    cr_assert_eq(series->runs, runs);
    cr_assert_eq(series->hooks.after, runs);
    cr_assert_eq(series->hooks.drops, 1);
}

Test(periodic, K3_the_period_must_be_positive)
{
    filch_pool *pool = fixed_pool(FILCH_FIFO, 1);
    for (int64_t period = -1; period <= 0; period++) {
        cr_assert_eq(filch_schedule_at_fixed_rate(pool, 0, period, identity, NULL, NULL), -EINVAL);
        cr_assert_eq(filch_schedule_with_fixed_delay(pool, 0, period, identity, NULL, NULL),
                     -EINVAL);
    }
    must_destroy(pool);
}

TestOnBoth(periodic, K3_a_huge_period_means_one_run)
{
    schedule_fn *const kinds[] = {filch_schedule_at_fixed_rate, filch_schedule_with_fixed_delay};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct series series = {0};
        series_start(&series, scheduling, kinds[i], 0, INT64_MAX);
        AWAIT(filch_future_delay(series.future) > 146 * 365 * FILCH_DAYS);
        cr_assert(filch_future_cancel(series.future, false));
        series_finish(&series, -ECANCELED, 1);
    }
}

TestOnBoth(periodic, K5_K7_fixed_rate_runs_are_never_early_and_a_failure_ends_them)
{
    struct series series = {0};
    series_start(&series, scheduling, filch_schedule_at_fixed_rate, MOMENT, FILCH_MILLISECONDS);
    series_finish(&series, FILCH_EFAILED, MAX_RUNS);
    cr_assert_eq(filch_last_failure(), EIO);
    cr_assert_eq(series.hooks.failures, 1);
    for (int run = 0; run < MAX_RUNS; run++)
        cr_assert_geq(series.started_at[run] - series.scheduled_at,
                      MOMENT + run * FILCH_MILLISECONDS);
}

TestOnBoth(periodic, K5_runs_longer_than_the_period_never_overlap)
{
    struct series series = {.run_time = 200 * FILCH_MICROSECONDS};
    series_start(&series, scheduling, filch_schedule_at_fixed_rate, 0, 1);
    series_finish(&series, FILCH_EFAILED, MAX_RUNS);
}

TestOnBoth(periodic, K5_a_long_run_skips_none_of_those_it_delayed)
{
    struct gate first = {0};
    struct gate second = {0};
    struct series series = {.gates = {&first, &second}};
    series_start(&series, scheduling, filch_schedule_at_fixed_rate, 0, FILCH_MILLISECONDS);
    gate_await_arrivals(&first, 1);
    sleep_for(20 * FILCH_MILLISECONDS);
    gate_open(&first);
    gate_await_arrivals(&second, 1);
    cr_assert_leq(filch_future_delay(series.future), -18 * FILCH_MILLISECONDS);
    gate_open(&second);
    series_finish(&series, FILCH_EFAILED, MAX_RUNS);
}

TestOnBoth(periodic, K6_a_fixed_delay_counts_from_the_end_of_a_run)
{
    struct series series = {.run_time = 500 * FILCH_MICROSECONDS};
    series_start(&series, scheduling, filch_schedule_with_fixed_delay, 0, FILCH_MILLISECONDS);
    series_finish(&series, FILCH_EFAILED, MAX_RUNS);
    for (int run = 1; run < MAX_RUNS; run++)
        cr_assert_geq(series.started_at[run] - series.ended_at[run - 1], FILCH_MILLISECONDS);
}

/* Starts a series that is always due, and returns while its first run is held. */
static void series_hold(struct series *series, filch_scheduling scheduling, struct gate *gate)
{
    series->gates[0] = gate;
    series_start(series, scheduling, filch_schedule_at_fixed_rate, 0, 1);
    gate_await_arrivals(gate, 1);
}

TestOnBoth(periodic, V5_a_series_cancelled_in_a_run_ends_after_it)
{
    struct gate gate = {0};
    struct series series = {0};
    series_hold(&series, scheduling, &gate);
    cr_assert(filch_future_cancel(series.future, true));
    cr_assert_eq(filch_future_outcome(series.future), FILCH_PENDING);
    cr_assert_eq(series.hooks.drops, 0);
    gate_open(&gate);
    series_finish(&series, -ECANCELED, 1);
    cr_assert(series.interrupted);
}

TestOnBoth(periodic, K10_shutdown_ends_a_waiting_series)
{
    struct series series = {0};
    series_start(&series, scheduling, filch_schedule_with_fixed_delay, FILCH_HOURS, 1);
    cr_assert_eq(filch_shutdown(series.pool), 0);
    series_finish(&series, -ECANCELED, 0);
}

TestOnBoth(periodic, K10_shutdown_ends_a_series_that_is_due_but_queued)
{
    struct held held = {0};
    atomic_int runs = 0;
    filch_future *future = NULL;
    held_start(&held, fixed_config(scheduling, 1));
    cr_assert_eq(filch_schedule_at_fixed_rate(held.pool, 0, 1, bump, &runs, &future), 0);
    sleep_for(MOMENT);
    cr_assert_eq(filch_shutdown(held.pool), 0);
    held_finish(&held);
    cr_assert_eq(finish(future), -ECANCELED);
    cr_assert_eq(runs, 0);
}

TestOnBoth(periodic, K10_K11_either_shutdown_ends_a_running_series_after_that_run)
{
    for (int now = 0; now < 2; now++) {
        struct gate gate = {0};
        struct series series = {0};
        series_hold(&series, scheduling, &gate);
        filch_pool *pool = series.pool;
        cr_assert_eq(now ? filch_shutdown_now(pool, NULL, NULL) : filch_shutdown(pool), 0);
        gate_open(&gate);
        series_finish(&series, -ECANCELED, 1);
        cr_assert_eq(series.interrupted, now);
    }
}

TestOnBoth(periodic, a_series_that_is_always_due_starves_no_task)
{
    filch_pool *pool = fixed_pool(scheduling, 1);
    atomic_int runs = 0;
    cr_assert_eq(filch_schedule_at_fixed_rate(pool, 0, 1, bump, &runs, NULL), 0);
    AWAIT(runs > 100);
    cr_assert_eq(finish(must_submit(pool, identity, NULL)), 0);
    must_destroy(pool);
}
