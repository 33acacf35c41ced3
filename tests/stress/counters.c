/* Resize, cancel, remove and reject under load: at rest every count is exact. */
#include "stress/ledger.h"

#include <filch/executor.h>

static void submit_and_take_back(void *arg, struct rng *rng)
{
    struct ledger *ledger = arg;
    struct entry *previous = NULL;
    for (struct entry *entry; (entry = ledger_submit(ledger, rng)); previous = entry) {
        struct entry *victim = previous && rng_one_in(rng, 2) ? previous : entry;
        if (victim->future && rng_one_in(rng, 3))
            filch_future_cancel(victim->future, rng_one_in(rng, 2));
        else if (rng_one_in(rng, 20) && filch_remove(ledger->pool, entry_run, victim))
            entry_settle(victim, HANDED_BACK);
    }
}

static void reconfigure(struct ledger *ledger, struct rng *rng)
{
    int max = 1 + rng_below(rng, 6);
    filch_worker_stats workers[4];
    REQUIRE_EQ(filch_resize(ledger->pool, rng_below(rng, max + 1), max), 0);
    REQUIRE_EQ(filch_set_keep_alive(ledger->pool, 1 + rng_time(rng, FILCH_MILLISECONDS)), 0);
    REQUIRE_EQ(filch_set_core_timeout(ledger->pool, rng_one_in(rng, 2)), 0);
    REQUIRE(filch_prestart(ledger->pool, rng_below(rng, 2)) >= 0);
    REQUIRE(filch_pool_worker_stats(ledger->pool, workers, COUNT_OF(workers)) >= 0);
    REQUIRE(stats_of(ledger->pool).queued <= 2 * (uint64_t)LEDGER_SIZE);
}

static void churn(struct rng *rng)
{
    filch_config config = random_config(rng);
    bool is_bounded =
        config.queue_capacity != FILCH_HANDOFF && config.queue_capacity != FILCH_UNBOUNDED;
    struct ledger *ledger = ledger_open(config);
    struct crew producers;
    crew_start(&producers, 1 + rng_below(rng, 3), rng, submit_and_take_back, ledger);
    do {
        reconfigure(ledger, rng);
        if (is_bounded)
            REQUIRE_EQ(filch_set_queue_capacity(ledger->pool, 1 + (size_t)rng_below(rng, 50)), 0);
        jitter(rng, FILCH_MILLISECONDS);
    } while (ledger->used < LEDGER_SIZE);
    crew_join(&producers);

    ledger_check_counters(ledger);
    filch_stats stats = stats_of(ledger->pool);
    if (config.policy == FILCH_ABORT || config.policy == FILCH_BLOCK)
        REQUIRE_EQ(stats.rejected, ledger->totals[REFUSED]);
    REQUIRE(stats.largest_threads <= 6);
    AWAIT(stats_of(ledger->pool).threads <= stats.core_threads);
    ledger_close(ledger);
}

/* However much it has been used, a queue still holds exactly its capacity. */
static void the_bound_does_not_drift(struct rng *rng)
{
    int capacity = 1 + rng_below(rng, 40);
    filch_config config = classic_config(rng_scheduling(rng), 2, 2, (size_t)capacity);
    config.policy = rng_one_in(rng, 2) ? FILCH_DISCARD_OLDEST : FILCH_BLOCK;
    struct ledger *ledger = ledger_open(config);
    struct crew producers;
    crew_start(&producers, 3, rng, submit_and_take_back, ledger);
    crew_join(&producers);
    ledger_check_counters(ledger);

    struct gate gate = {0};
    occupy(ledger->pool, &gate, 2);
    int accepted = 0;
    while (filch_offer(ledger->pool, (filch_task){.fn = identity}, 0, NULL) == 0)
        REQUIRE(++accepted <= capacity);
    REQUIRE_EQ(accepted, capacity);
    gate_open(&gate);
    ledger_close(ledger);
}

struct scramble {
    struct held held;
    struct latch start;
    atomic_int accepted;
};

static void take_places(void *arg, struct rng *rng)
{
    struct scramble *scramble = arg;
    latch_meet(&scramble->start);
    jitter(rng, 50 * FILCH_MICROSECONDS);
    while (filch_execute(scramble->held.pool, identity, NULL) == 0)
        scramble->accepted++;
}

static void producers_race_for_the_last_place(struct rng *rng)
{
    int capacity = 1 + rng_below(rng, 1000);
    struct scramble scramble = {.start.parties = MAX_CREW};
    struct crew producers;
    held_start(&scramble.held, classic_config(rng_scheduling(rng), 1, 1, (size_t)capacity));
    crew_start(&producers, MAX_CREW, rng, take_places, &scramble);
    crew_join(&producers);
    REQUIRE_EQ(scramble.accepted, capacity);
    held_finish(&scramble.held);
}

static void *check_turn(void *turn)
{
    static _Thread_local const char *previous[MAX_CREW];
    const char *mark = turn;
    REQUIRE(!previous[(int)*mark] || previous[(int)*mark] + 1 == mark);
    previous[(int)*mark] = mark;
    return NULL;
}

struct procession {
    filch_pool *pool;
    atomic_int producers;
    char turns[MAX_CREW][3000]; /* each holds the number of its producer */
};

static void submit_in_turn(void *arg, struct rng *rng)
{
    struct procession *procession = arg;
    int producer = procession->producers++;
    for (size_t i = 0; i < sizeof procession->turns[0]; i++) {
        char *turn = &procession->turns[producer][i];
        *turn = (char)producer;
        if (rng_one_in(rng, 4))
            filch_future_release(must_submit(procession->pool, check_turn, turn));
        else
            must_execute(procession->pool, check_turn, turn);
    }
}

static void fifo_keeps_each_producers_order(struct rng *rng)
{
    filch_config config = fixed_config(FILCH_FIFO, 1);
    config.queue_capacity = (size_t)4 << rng_below(rng, 12);
    struct procession procession = {.pool = pool_from(config)};
    struct crew producers;
    crew_start(&producers, MAX_CREW, rng, submit_in_turn, &procession);
    crew_join(&producers);
    REQUIRE_EQ(stats_at_rest(procession.pool).completed, sizeof procession.turns);
    must_destroy(procession.pool);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(churn), SCENARIO(the_bound_does_not_drift),
                                         SCENARIO(producers_race_for_the_last_place),
                                         SCENARIO(fifo_keeps_each_producers_order)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
