/* Timers and deadlines race their cancellation and shutdown. */
#include "stress/ledger.h"

#include <filch/executor.h>

static void schedule_and_cancel(void *arg, struct rng *rng)
{
    struct ledger *ledger = arg;
    struct entry *previous = NULL;
    for (int i = 0; i < 300; i++) {
        struct entry *entry = ledger_take(ledger);
        int64_t delay = rng_time(rng, 2 * FILCH_MILLISECONDS);
        entry->fails = rng_one_in(rng, 10);
        entry_record_admission(
            entry, filch_schedule(ledger->pool, delay, entry_run, entry, &entry->future));
        if (previous && previous->future && rng_one_in(rng, 2))
            filch_future_cancel(previous->future, rng_one_in(rng, 2));
        previous = entry;
        jitter(rng, 20 * FILCH_MICROSECONDS);
    }
}

static void one_shots(struct rng *rng)
{
    struct ledger *ledger = ledger_open(random_config(rng));
    struct crew schedulers;
    bool shuts_down = rng_one_in(rng, 2);
    REQUIRE_EQ(filch_set_timer_shutdown_policy(ledger->pool, rng_one_in(rng, 2), false), 0);
    crew_start(&schedulers, 1 + rng_below(rng, 3), rng, schedule_and_cancel, ledger);
    if (shuts_down) {
        jitter(rng, 3 * FILCH_MILLISECONDS);
        ledger_shutdown(ledger, rng);
    }
    crew_join(&schedulers);
    for (int i = 0; i < ledger->used; i++)
        if (ledger->entries[i].future)
            REQUIRE(filch_future_get(ledger->entries[i].future, PATIENCE, NULL) != -ETIMEDOUT);
    if (shuts_down)
        REQUIRE_EQ(filch_await_termination(ledger->pool, PATIENCE), 0);
    ledger_check_counters(ledger);
    ledger_close(ledger);
}

/* No field is atomic: runs never overlap, and the drop comes after the last. */
struct series {
    int64_t next_due, period;
    int runs_left;
    int endings;
    filch_future *future;
};

static void *series_run(void *arg)
{
    struct series *series = arg;
    REQUIRE(series->endings == 0 && series->runs_left > 0);
    REQUIRE(filch_now() >= series->next_due);
    series->next_due += series->period;
    return --series->runs_left ? NULL : filch_fail(EIO);
}

static void series_end(filch_task task, void *unused)
{
    (void)unused;
    ((struct series *)task.arg)->endings++;
}

static void series_start(struct series *series, filch_pool *pool, struct rng *rng)
{
    int64_t first = rng_time(rng, FILCH_MILLISECONDS);
    int64_t period = 1 + rng_time(rng, FILCH_MILLISECONDS);
    *series = (struct series){
        .next_due = filch_now() + first, .period = period, .runs_left = 1 + rng_below(rng, 200)};
    REQUIRE_EQ(
        (rng_one_in(rng, 2) ? filch_schedule_at_fixed_rate : filch_schedule_with_fixed_delay)(
            pool, first, period, series_run, series, &series->future),
        0);
}

static void periodic(struct rng *rng)
{
    struct series all[16];
    filch_config config = random_config(rng);
    config.hooks.on_drop = series_end;
    filch_pool *pool = pool_from(config);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        series_start(&all[i], pool, rng);
    for (size_t i = 0; i < COUNT_OF(all); i += 2) {
        jitter(rng, FILCH_MILLISECONDS);
        filch_future_cancel(all[i].future, rng_one_in(rng, 2));
        REQUIRE(filch_future_get(all[i].future, PATIENCE, NULL) != -ETIMEDOUT);
        REQUIRE_EQ(all[i].endings, 1);
    }

    filch_task *pending = NULL;
    size_t count = 0;
    if (rng_one_in(rng, 2))
        REQUIRE_EQ(filch_shutdown_now(pool, &pending, &count), 0);
    for (size_t i = 0; i < count; i++)
        series_end(pending[i], NULL);
    free(pending);
    must_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        int code = finish(all[i].future);
        REQUIRE(code == -ECANCELED || (code == FILCH_EFAILED && all[i].runs_left == 0));
        REQUIRE_EQ(all[i].endings, 1);
    }
}

struct request {
    int64_t work; /* FILCH_FOREVER: until interrupted */
    bool polls;
};

static void *handle_request(void *arg)
{
    const struct request *request = arg;
    if (request->work == FILCH_FOREVER && request->polls)
        REQUIRE(is_readable(filch_interrupt_fd(), PATIENCE) && filch_interrupted());
    else if (filch_sleep(request->work) != 0)
        REQUIRE(filch_interrupted());
    return NULL;
}

static void *require_no_interrupt(void *unused)
{
    REQUIRE(!is_readable(filch_interrupt_fd(), 0) && !filch_interrupted());
    return unused;
}

/* A deadline that falls as its task ends must not reach the worker's next task (H7, V9). */
static void deadlines(struct rng *rng)
{
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 1 + rng_below(rng, 2));
    for (int i = 0; i < 50; i++) {
        int64_t delay = rng_time(rng, 300 * FILCH_MICROSECONDS);
        struct request request = {rng_one_in(rng, 3) ? FILCH_FOREVER : delay, rng_one_in(rng, 2)};
        filch_future *future = must_submit(pool, handle_request, &request);
        must_execute(pool, require_no_interrupt, NULL);
        int64_t start = filch_now();
        REQUIRE_EQ(filch_future_cancel_after(future, delay), 0);
        if (finish(future) == -ECANCELED)
            REQUIRE(filch_now() - start >= delay);
        else
            REQUIRE(request.work != FILCH_FOREVER);
    }
    must_destroy(pool);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(one_shots), SCENARIO(periodic),
                                         SCENARIO(deadlines)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
