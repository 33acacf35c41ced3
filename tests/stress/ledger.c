/* Tasks that record their fate, submitted by every call to pools of every kind. */
#include "stress/ledger.h"

filch_config random_config(struct rng *rng)
{
    const size_t capacities[] = {FILCH_HANDOFF, 1, 7, 200, 2000, FILCH_UNBOUNDED};
    filch_scheduling scheduling = rng_scheduling(rng);
    filch_config config = fixed_config(scheduling, rng_below(rng, 4));
    config.max_threads = config.core_threads + rng_below(rng, 3) + (config.core_threads == 0);
    config.queue_capacity = capacities[rng_below(rng, COUNT_OF(capacities))];
    config.growth = (filch_growth)rng_below(rng, 2);
    config.policy = (filch_policy)rng_below(rng, FILCH_DISCARD_OLDEST + 1);
    config.keep_alive = rng_one_in(rng, 2) ? FILCH_HOURS : 1 + rng_time(rng, FILCH_MILLISECONDS);
    config.core_timeout = rng_one_in(rng, 3);
    return config;
}

void entry_settle(struct entry *entry, enum fate fate)
{
    enum fate earlier_fate = atomic_exchange(&entry->fate, fate);
    REQUIRE_EQ(earlier_fate, NO_FATE);
    entry->ledger->totals[fate]++;
}

void entry_record_admission(struct entry *entry, int code)
{
    REQUIRE(code == 0 || code == -EAGAIN || code == -ESHUTDOWN || code == -ECANCELED);
    if (code != 0)
        entry_settle(entry, REFUSED);
}

void *entry_run(void *entry)
{
    struct entry *self = entry;
    struct ledger *ledger = self->ledger;
    struct entry *child = self->has_child ? ledger_take(ledger) : NULL;
    if (child)
        entry_record_admission(child, filch_execute(ledger->pool, entry_run, child));
    if (self->work > 0)
        spin_for(self->work);
    ledger->failures += self->fails;
    entry_settle(self, RAN);
    return self->fails ? filch_fail(EIO) : entry;
}

static void entry_drop(void *entry)
{
    entry_settle(entry, DROPPED);
}

static void on_drop(filch_task task, void *ledger)
{
    REQUIRE(task.fn == entry_run && !task.drop && ((struct entry *)task.arg)->ledger == ledger);
    entry_drop(task.arg);
}

static void count_run_on_worker(filch_task task, int error, void *ledger)
{
    REQUIRE_EQ(error, ((struct entry *)task.arg)->fails ? EIO : 0);
    ((struct ledger *)ledger)->ran_on_workers++;
}

struct ledger *ledger_open(filch_config config)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    REQUIRE(ledger);
    /* Hooks around each task take a slower path, so only a pool that needs them gets them. */
    bool callers_run = config.policy == FILCH_CALLER_RUNS;
    ledger->ran_on_workers = callers_run ? 0 : -1;
    config.hooks = (filch_hooks){.after_execute = callers_run ? count_run_on_worker : NULL,
                                 .on_drop = on_drop,
                                 .ctx = ledger};
    ledger->pool = pool_from(config);
    return ledger;
}

struct entry *ledger_take(struct ledger *ledger)
{
    int index = ledger->used++;
    if (index >= LEDGER_SIZE)
        return NULL;
    ledger->entries[index].ledger = ledger;
    return &ledger->entries[index];
}

static int submit_by_any_call(filch_pool *pool, struct entry *entry, struct rng *rng)
{
    const filch_task task = {entry_run, entry, rng_one_in(rng, 2) ? entry_drop : NULL};
    filch_future **future = rng_one_in(rng, 2) ? &entry->future : NULL;
    switch (rng_below(rng, 6)) {
    case 0:
        return filch_submit(pool, entry_run, entry, &entry->future);
    case 1:
        return filch_submit_task(pool, task, future);
    case 2:
        return filch_offer(pool, task, rng_time(rng, 20 * FILCH_MICROSECONDS), future);
    case 3:
        return filch_execute_batch(pool, &task, 1, NULL);
    default:
        return filch_execute(pool, entry_run, entry);
    }
}

struct entry *ledger_submit(struct ledger *ledger, struct rng *rng)
{
    struct entry *entry = ledger_take(ledger);
    if (!entry)
        return NULL;
    entry->work = rng_one_in(rng, 4) ? rng_time(rng, 20 * FILCH_MICROSECONDS) : 0;
    entry->fails = rng_one_in(rng, 10);
    entry->has_child = rng_one_in(rng, 5);
    int code = submit_by_any_call(ledger->pool, entry, rng);
    entry_record_admission(entry, code);
    return entry;
}

void ledger_shutdown(struct ledger *ledger, struct rng *rng)
{
    filch_task *pending = NULL;
    size_t count = 0;
    int way = rng_below(rng, 3);
    if (way == 0)
        REQUIRE_EQ(filch_shutdown(ledger->pool), 0);
    else if (way == 1)
        REQUIRE_EQ(filch_shutdown_now(ledger->pool, NULL, NULL), 0);
    else
        REQUIRE_EQ(filch_shutdown_now(ledger->pool, &pending, &count), 0);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(pending[i].fn == entry_run);
        entry_settle(pending[i].arg, HANDED_BACK);
    }
    free(pending);
}

void ledger_check_counters(struct ledger *ledger)
{
    filch_stats stats = stats_at_rest(ledger->pool);
    int ran_on_workers = ledger->ran_on_workers;
    REQUIRE_EQ(stats.completed, ran_on_workers >= 0 ? ran_on_workers : ledger->totals[RAN]);
    REQUIRE_EQ(stats.failed, ledger->failures);
    REQUIRE_EQ(stats.dropped, ledger->totals[DROPPED]);
    REQUIRE_EQ(stats.queued, 0);
    REQUIRE_EQ(stats.timers, 0);
    AWAIT(stats_of(ledger->pool).active_threads == 0);
}

static void check_entry(struct entry *entry)
{
    REQUIRE(entry->fate != NO_FATE);
    if (!entry->future)
        return;
    REQUIRE(entry->fate != REFUSED);
    int code = filch_future_get(entry->future, 0, NULL);
    if (code != -ECANCELED) {
        REQUIRE_EQ(entry->fate, RAN);
        REQUIRE_EQ(code, entry->fails ? FILCH_EFAILED : 0);
    }
    filch_future_release(entry->future);
}

void ledger_close(struct ledger *ledger)
{
    must_destroy(ledger->pool);
    for (int i = 0; i < ledger->used && i < LEDGER_SIZE; i++)
        check_entry(&ledger->entries[i]);
    free(ledger);
}
