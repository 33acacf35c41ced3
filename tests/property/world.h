/* A pool, and a record of everything that was given to it.
 *
 * Each task's argument is a ticket, which must meet exactly one fate. The record's atomics are
 * relaxed wherever they can be, so that only filch orders the plain fields, as ThreadSanitizer
 * checks.
 */
#ifndef PROPERTY_WORLD_H
#define PROPERTY_WORLD_H

#include "stress/ledger.h"

#include <filch/executor.h>

#define PEEK(counter) atomic_load_explicit(&(counter), memory_order_relaxed)
#define COUNT(counter, amount) atomic_fetch_add_explicit(&(counter), amount, memory_order_relaxed)

enum {
    MOST_TICKETS = 4096,
    TASK_ERROR = 4242
};

struct ticket {
    /* Written before it is submitted. */
    struct world *world;
    struct rng rng; /* chooses what it does */
    int depth;      /* how many generations of tasks it may add */
    bool fails;
    bool awaits_interrupt;
    int last_run; /* of a periodic timer, which fails then; 0 for other tasks */
    int64_t due;  /* of a timer */
    bool is_far;  /* a timer that is never due */
    bool has_own_drop;

    int runs; /* plain: written by the task, read by whoever has waited for it */
    int hook_depth;

    _Atomic(const void *) submitter; /* a thread's mark, during the submitting call */
    _Atomic(filch_future *) future;  /* for any thread to use, until the world ends */
    _Atomic enum fate fate;
    atomic_bool wanted_back;
    atomic_int cancels;   /* calls that returned true */
    atomic_int callbacks; /* attached and not yet called */
};

struct world {
    filch_pool *pool;
    filch_config config;
    bool has_faults; /* allocations, thread starts and descriptors may fail */
    atomic_bool is_closing, wants_all_back;
    bool absorbs; /* a policy may deal with a task and return 0 */

    atomic_int used, unsettled;
    atomic_int completed, failed, dropped, refused; /* what filch_stats should say */
    atomic_int maybe_refused;
    atomic_int terminations;
    struct factory_counts threads;
    struct ticket tickets[MOST_TICKETS];
};

/* One is open at a time. NULL if a fault kept the pool from being made. */
struct world *world_open(filch_config config, bool has_task_hooks, bool has_faults);
/* Waits until only far timers are left, and checks the counters. */
void world_rest(struct world *world);
void world_shut_down(struct world *world, struct rng *rng); /* in one of the three ways */
/* Ends the pool and checks every ticket. Returns the number of tickets. */
int world_close(struct world *world, struct rng *rng);

/* Checks the result of a submitting call, and returns whether that succeeded. */
bool world_admitted(struct world *world, int code);
/* The same for a call that only a fault can make fail. */
bool world_succeeded(const struct world *world, int code);

struct ticket *ticket_take(struct world *world, struct rng *rng, int depth); /* NULL: none left */
struct ticket *ticket_pick(struct world *world, struct rng *rng); /* a recent one, or NULL */
filch_task ticket_task(struct ticket *ticket);
void ticket_settle(struct ticket *ticket, enum fate fate);
/* These two go around the submitting call. */
void ticket_submitting(struct ticket *ticket);
bool ticket_submitted(struct ticket *ticket, int code);
bool ticket_runs_on_worker(const struct ticket *ticket);
/* Checks a settled future against its ticket. */
void ticket_check_future(struct ticket *ticket, filch_future *future);

/* ---- tasks.c ---- */

void *ticket_run(void *arg);
/* Forks a tree, or runs a loop or a reduction, and checks the answer. */
void compute(const struct world *world, struct rng *rng);

/* ---- moves.c: each makes a few calls, and checks what it can at once ---- */

typedef void (*move_fn)(struct world *world, struct rng *rng, int depth);

struct move {
    move_fn make;
    int weight;
    bool suits_tasks;
};

extern const struct move moves[];
extern const size_t move_count;

void make_random_move(struct world *world, struct rng *rng, int depth, bool in_task);

#endif
