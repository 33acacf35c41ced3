/* tests/model/scenarios/timers.c: timers, against retirement, cancellation and shutdown. */
#include "tests/model/scenarios/pools.h"

#define MOMENT (100 * FILCH_MICROSECONDS)

static filch_pool *create_restless_pool(void)
{
    filch_config config = any_config(model_choose(2), 1 + model_choose(2));
    config.keep_alive = MOMENT / 2;
    return create_pool(&config);
}

SCENARIO(timer_against_cancel_and_shutdown)
{
    filch_pool *pool = create_restless_pool();
    struct errand errand = {.accepted = true};
    filch_future *timer;
    CHECK(filch_schedule(pool, model_choose(2) * MOMENT, run_errand, &errand, &timer) == 0);
    int disturbance = model_choose(4);
    if (disturbance == 1)
        filch_future_cancel(timer, false);
    else if (disturbance == 2)
        CHECK(filch_shutdown(pool) == 0);
    else if (disturbance == 3)
        CHECK(filch_shutdown_now(pool, NULL, NULL) == 0);
    int error = filch_future_get(timer, FILCH_FOREVER, NULL);
    CHECK(error ? error == -ECANCELED && disturbance : errand.runs == 1);
    filch_future_release(timer);
    CHECK(filch_pool_destroy(pool) == 0);
}

/* A stop moves every timer to the due queue, where a worker may be just about to look. */
SCENARIO(stop_runs_no_timer_early)
{
    filch_config config = any_config(1, 1);
    filch_pool *pool = create_pool(&config);
    struct errand timer = {.accepted = true};
    struct errand task = {0};
    CHECK(filch_schedule(pool, FILCH_FOREVER, run_errand, &timer, NULL) == 0);
    CHECK(submit_errand(pool, &task, NULL) == 0);
    CHECK(filch_shutdown_now(pool, NULL, NULL) == 0);
    CHECK(filch_pool_destroy(pool) == 0);
    CHECK(timer.runs == 0);
}

static void count_exit(void *exits)
{
    model_count(exits);
}

/* The last worker stays for a timer's sake, and must be told when that has gone. */
SCENARIO(last_worker_follows_last_timer)
{
    int exits = 0;
    filch_config config = any_config(0, 1);
    config.keep_alive = MOMENT;
    config.threads.on_exit = count_exit;
    config.threads.ctx = &exits;
    filch_pool *pool = create_pool(&config);
    struct errand errand = {.accepted = true};
    filch_future *timer;
    CHECK(filch_schedule(pool, FILCH_FOREVER, run_errand, &errand, &timer) == 0);
    CHECK(filch_future_cancel(timer, false));
    model_await(&exits, 1);
    filch_future_release(timer);
    CHECK(filch_pool_destroy(pool) == 0);
}

struct series {
    int runs;  /* plain: each run must see the last */
    int ticks; /* a model counter */
};

static void *tick(void *arg)
{
    struct series *series = arg;
    CHECK(++series->runs == model_count(&series->ticks));
    return NULL;
}

SCENARIO(periodic_timer_against_cancel)
{
    filch_pool *pool = create_restless_pool();
    struct series series = {0, 0};
    filch_future *timer;
    CHECK(filch_schedule_with_fixed_delay(pool, 0, MOMENT, tick, &series, &timer) == 0);
    model_await(&series.ticks, model_choose(3));
    if (model_choose(2))
        CHECK(filch_future_cancel(timer, false));
    else
        CHECK(filch_shutdown(pool) == 0);
    CHECK(filch_future_get(timer, FILCH_FOREVER, NULL) == -ECANCELED);
    CHECK(series.runs == model_counted(&series.ticks));
    filch_future_release(timer);
    CHECK(filch_pool_destroy(pool) == 0);
}
