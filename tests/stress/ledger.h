/* Checks the ownership rule: each accepted task meets exactly one fate, and a refused one none. */
#ifndef STRESS_LEDGER_H
#define STRESS_LEDGER_H

#include "stress/harness.h"

enum fate {
    NO_FATE,
    REFUSED,
    RAN,
    DROPPED,
    HANDED_BACK,
    FATES
};

enum {
    LEDGER_SIZE = 4096
};

/* The argument of one task. */
struct entry {
    struct ledger *ledger;
    _Atomic enum fate fate;
    int64_t work; /* how long it spins */
    bool fails;
    bool has_child; /* it submits one more task */
    filch_future *future;
};

struct ledger {
    filch_pool *pool;
    atomic_int used;
    atomic_int totals[FATES];
    atomic_int ran_on_workers, failures;
    struct entry entries[LEDGER_SIZE];
};

/* Makes a ledger and its pool, whose hooks it takes over. */
struct ledger *ledger_open(filch_config config);
/* Destroys the pool, checks every entry against its future, and frees the ledger. */
void ledger_close(struct ledger *ledger);
/* At rest, the pool's counters agree with the ledger. */
void ledger_check_counters(struct ledger *ledger);

struct entry *ledger_take(struct ledger *ledger); /* NULL once they are used up */
/* Submits a fresh entry by a random call. Returns it, or NULL once they are used up. */
struct entry *ledger_submit(struct ledger *ledger, struct rng *rng);
void ledger_shutdown(struct ledger *ledger, struct rng *rng); /* one of the three ways */

void *entry_run(void *entry);
void entry_settle(struct entry *entry, enum fate fate);
void entry_record_admission(struct entry *entry, int code);

filch_config random_config(struct rng *rng);

#endif
