/* runtime/activity.h: knowing when a pool has nothing to do.
 *
 * A worker counts as busy from before it claims work until it runs dry, so nothing is written per
 * task. Only busy workers have anything in their deques. The busy word also counts the times that
 * a worker became busy, which shows that none did while the queues were being read.
 */
#ifndef FILCH_RUNTIME_ACTIVITY_H
#define FILCH_RUNTIME_ACTIVITY_H

#include "runtime/pool.h"

#define FILCH_BUSY_SPELL (UINT64_C(1) << 20)

static inline int filch_busy_workers(const filch_pool *pool)
{
    /* KEPT: only reported, but no access to the word is weaker. */
    return (int)(atom_load(&pool->busy, seq_cst) % FILCH_BUSY_SPELL); /* ORDER(pool) */
}

static inline void filch_count_busy(filch_pool *pool)
{
    /* KEPT: the claim that follows would publish it, but no access to the word is weaker. */
    atom_add(&pool->busy, FILCH_BUSY_SPELL + 1, seq_cst); /* ORDER(pool) */
}

/* filch_wait_idle() waits on the busy word. */
static inline void filch_announce_quiet(const filch_pool *pool)
{
    filch_event_notify(&pool->busy);
}

static inline void filch_count_unbusy(filch_pool *pool)
{
    if (atom_sub(&pool->busy, 1, seq_cst) % FILCH_BUSY_SPELL == 1) /* ORDER(pool), ORDER(event) */
        filch_announce_quiet(pool);
}

static inline bool filch_is_quiet(const filch_pool *pool)
{
    uint64_t busy = atom_load(&pool->busy, seq_cst); /* ORDER(pool) */
    /* KEPT: the second look must follow those at the queues, whatever their order. */
    return busy % FILCH_BUSY_SPELL == 0 && !filch_has_queued(pool) &&
           atom_load(&pool->busy, seq_cst) == busy;
}

#endif
