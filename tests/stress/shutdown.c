/* Submitting races shutdown: accepted = ran + handed back + dropped (B6, V7). */
#include "stress/ledger.h"

static void submit_until_shutdown(void *arg, struct rng *rng)
{
    struct ledger *ledger = arg;
    bool was_shut_down = false;
    while (!was_shut_down) {
        was_shut_down = filch_pool_state(ledger->pool) != FILCH_RUNNING;
        struct entry *entry = ledger_submit(ledger, rng);
        if (!entry)
            return;
        REQUIRE(!was_shut_down || entry->fate == REFUSED);
    }
}

static void shut_down(void *ledger, struct rng *rng)
{
    jitter(rng, FILCH_MILLISECONDS);
    ledger_shutdown(ledger, rng);
}

static void race_to_shutdown(filch_config config, struct rng *rng)
{
    struct ledger *ledger = ledger_open(config);
    struct crew producers;
    struct crew closers;
    crew_start(&producers, 1 + rng_below(rng, MAX_CREW), rng, submit_until_shutdown, ledger);
    crew_start(&closers, 1 + rng_one_in(rng, 3), rng, shut_down, ledger);
    REQUIRE_EQ(filch_await_termination(ledger->pool, PATIENCE), 0);
    crew_join(&closers);
    crew_join(&producers);
    ledger_check_counters(ledger);
    ledger_close(ledger);
}

static void any_pool(struct rng *rng)
{
    race_to_shutdown(random_config(rng), rng);
}

static void default_pool(struct rng *rng)
{
    race_to_shutdown(fixed_config(rng_scheduling(rng), 2), rng);
}

static int create_now_and_then(pthread_t *thread, const pthread_attr_t *attr, filch_fn start,
                               void *arg, void *attempts)
{
    struct rng rng = {(uint64_t)atomic_fetch_add((atomic_int *)attempts, 1)};
    jitter(&rng, 100 * FILCH_MICROSECONDS);
    return rng_one_in(&rng, 4) ? pthread_create(thread, attr, start, arg) : EAGAIN;
}

static void threads_that_fail_to_start(struct rng *rng)
{
    atomic_int attempts = rng_below(rng, 1 << 30);
    filch_config config = random_config(rng);
    config.threads = (filch_thread_factory){.create = create_now_and_then, .ctx = &attempts};
    race_to_shutdown(config, rng);
}

static void submit_batches(void *arg, struct rng *rng)
{
    struct ledger *ledger = arg;
    filch_task batch[200];
    for (int code = 0; code != -ESHUTDOWN;) {
        size_t count = 0;
        size_t wanted = 1 + (size_t)rng_below(rng, COUNT_OF(batch));
        for (struct entry *entry; count < wanted && (entry = ledger_take(ledger));)
            batch[count++] = (filch_task){.fn = entry_run, .arg = entry};
        if (count == 0)
            return;
        size_t accepted = 0;
        code = filch_execute_batch(ledger->pool, batch, count, &accepted);
        REQUIRE((code == 0) == (accepted == count));
        for (size_t i = accepted; i < count; i++)
            entry_record_admission(batch[i].arg, code);
    }
}

static void batches(struct rng *rng)
{
    struct ledger *ledger = ledger_open(random_config(rng));
    struct crew producers;
    crew_start(&producers, 2, rng, submit_batches, ledger);
    shut_down(ledger, rng);
    crew_join(&producers);
    ledger_check_counters(ledger);
    ledger_close(ledger);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(default_pool), SCENARIO(any_pool),
                                         SCENARIO(threads_that_fail_to_start), SCENARIO(batches)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
