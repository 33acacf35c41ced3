/* runtime/sleepers.h: the idle word, and putting workers to sleep and waking them.
 *
 * The word counts workers that are searching for work, asleep, and blocked inside a task. Whoever
 * adds work wakes a sleeper only if nobody is searching. That is safe because every worker looks
 * for work once more after it has stopped being a searcher (ORDER(pool); Go's scheduler does the
 * same). A sleeper always wakes as a searcher. One that is woken for work is counted beforehand.
 */
#ifndef FILCH_RUNTIME_SLEEPERS_H
#define FILCH_RUNTIME_SLEEPERS_H

#include "runtime/pool.h"
#include "runtime/worker.h"

#define FILCH_SEARCHER INT64_C(1)
#define FILCH_SLEEPER (INT64_C(1) << 20)
#define FILCH_BLOCKED (INT64_C(1) << 40)

FILCH_INLINE uint64_t filch_idle_word(const filch_pool *pool)
{
    return atom_load(&pool->idle, seq_cst); /* ORDER(pool) */
}

FILCH_INLINE void filch_count_idle(filch_pool *pool, int64_t change)
{
    atom_add(&pool->idle, (uint64_t)change, seq_cst); /* ORDER(pool) */
}

FILCH_INLINE int filch_searchers(uint64_t idle)
{
    return (int)(idle % FILCH_SLEEPER);
}

FILCH_INLINE int filch_sleepers(uint64_t idle)
{
    return (int)(idle % FILCH_BLOCKED / FILCH_SLEEPER);
}

/* How many workers beyond the usual may be awake, to stand in for blocked ones. */
FILCH_INLINE int filch_spares_allowed(const filch_pool *pool, uint64_t idle)
{
    int blocked = (int)(idle / FILCH_BLOCKED);
    return blocked < pool->max_spares ? blocked : pool->max_spares;
}

/* How many more workers may be awake. Negative if there are too many. */
FILCH_INLINE int filch_room_to_wake(const filch_pool *pool, filch_ctl ctl, uint64_t idle)
{
    int awake = filch_ctl_workers(ctl) - filch_sleepers(idle);
    return filch_ctl_max(ctl) + filch_spares_allowed(pool, idle) - awake;
}

/* Turns a searcher into a sleeper. It must look for work, then sleep or not, and then get up. */
void filch_lie_down(struct filch_worker *worker);

/* Returns how long it slept. */
int64_t filch_sleep_until_woken(struct filch_worker *worker, int64_t deadline);

/* Turns a sleeper into a searcher. */
void filch_get_up(struct filch_worker *worker);

/* Wakes the lowest sleeper, so that the others reach their keep-alive. The caller has counted one
 * searcher more, and after false must undo that and look for work. */
bool filch_wake_one(filch_pool *pool);

/* Has every sleeper look at the pool again. */
void filch_wake_all(filch_pool *pool);

/* Wakes a sleeper even if a searcher is counted, which may be frozen, as may its waker. */
void filch_wake_regardless(filch_pool *pool);

int64_t filch_parked_time(const struct filch_worker *worker);

#endif
