/* runtime/lifetime.h: when a pool may terminate, and when its memory may go.
 *
 * A reference keeps the memory. It is for a thread that still needs the pool after doing what may
 * let another thread destroy it. The pool's own threads need none, as they are joined.
 *
 * A hold keeps the pool from terminating. It is for a thread that has a task, or a hook to call,
 * and is not counted as a worker.
 */
#ifndef FILCH_RUNTIME_LIFETIME_H
#define FILCH_RUNTIME_LIFETIME_H

#include "runtime/pool.h"

static inline void filch_pool_retain(filch_pool *pool)
{
    atom_add(&pool->references, 1, relaxed);
}

static inline void filch_pool_release(filch_pool *pool)
{
    /* ORDER(dispose): every use of the pool comes before it is freed. */
    if (atom_sub(&pool->references, 1, acq_rel) == 1)
        pool->dispose(pool);
}

/* The lowest bit of holds says that the pool is closed, and so may be waiting for them. */
#define FILCH_HOLDS_AWAITED 1
#define FILCH_HOLD 2

static inline void filch_count_holds(filch_pool *pool, int64_t change)
{
    atom_add(&pool->holds, change * FILCH_HOLD, seq_cst); /* ORDER(pool) */
}

static inline void filch_pool_hold(filch_pool *pool)
{
    filch_count_holds(pool, 1);
}

/* The pool may be gone when this returns. */
void filch_pool_let_go(filch_pool *pool);

/* A hold and a reference, for a thread that takes entries and is no worker. A dead entry in its
 * hand may cancel out the hold (see claim.c). */
static inline void filch_pool_enter(filch_pool *pool)
{
    filch_pool_retain(pool);
    filch_pool_hold(pool);
}

static inline void filch_pool_leave(filch_pool *pool)
{
    filch_pool_let_go(pool);
    filch_pool_release(pool);
}

/* Call after any change that could be the last thing a shut-down pool was waiting for. */
void filch_pool_review(filch_pool *pool);

/* Whether a task or timer is waiting anywhere but in a deque. */
bool filch_has_pending(const filch_pool *pool);

/* While filch_shutdown_now() collects the queued tasks, workers leave them alone. */
FILCH_INLINE bool filch_is_being_drained(const filch_pool *pool, filch_ctl ctl)
{
    return filch_ctl_state(ctl) == FILCH_STOP &&
           atom_load(&pool->drainers, seq_cst); /* ORDER(pool) */
}

#endif
