/* runtime/lifetime.c: termination. Whoever removes the last obstacle carries it out. */
#include "runtime/lifetime.h"

#include "runtime/activity.h"
#include "runtime/sleepers.h"
#include "runtime/timers.h"

bool filch_has_pending(const filch_pool *pool)
{
    /* In this order, as a timer enters the due queue before it leaves the census. */
    return filch_timers_exist(pool->timers) || filch_has_queued(pool);
}

static bool is_held(const filch_pool *pool)
{
    return atom_load(&pool->holds, seq_cst) != FILCH_HOLDS_AWAITED; /* ORDER(pool) */
}

/* Holds come last: each is taken before the entry, timer or worker that it stands for is gone. */
static bool is_finished(const filch_pool *pool, filch_ctl ctl)
{
    return filch_ctl_workers(ctl) == 0 && filch_injector_is_closed(&pool->queue.entries) &&
           !filch_has_pending(pool) && !is_held(pool);
}

/* Returns whether the state has reached TIDYING. */
static bool begin_tidying(filch_pool *pool)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    while (filch_ctl_state(ctl) < FILCH_TIDYING) {
        if (!is_finished(pool, ctl))
            return false;
        /* ORDER(pool). KEPT: it must precede the second look at the holds. */
        if (atom_cas(&pool->ctl, &ctl, (ctl & ~FILCH_CTL_STATE) | FILCH_TIDYING, seq_cst))
            break;
    }
    return true;
}

/* The holds are read again because a worker may have come and gone before the CAS, leaving ctl as
 * it was. Then the hook falls to that worker. Relaxed: the swap only picks one caller. */
static void terminate_if_finished(filch_pool *pool)
{
    if (!begin_tidying(pool) || is_held(pool) || atom_swap(&pool->tidied, true, relaxed))
        return;
    filch_call_hook(pool, pool->hooks.terminated, pool->hooks.ctx);
    filch_ctl_advance(&pool->ctl, FILCH_TERMINATED);
    filch_event_notify(&pool->ctl);
}

void filch_pool_review(filch_pool *pool)
{
    if (filch_state_of(pool) == FILCH_RUNNING)
        return;
    if (!filch_has_pending(pool) && (pool->fifo || filch_is_quiet(pool)))
        filch_wake_all(pool);
    filch_announce_quiet(pool);
    terminate_if_finished(pool);
}

void filch_pool_let_go(filch_pool *pool)
{
    int64_t holds = atom_load(&pool->holds, relaxed);
    while (!(holds & FILCH_HOLDS_AWAITED)) {
        if (atom_cas(&pool->holds, &holds, holds - FILCH_HOLD, seq_cst)) /* ORDER(pool) */
            return;
    }
    filch_pool_retain(pool);
    filch_count_holds(pool, -1);
    filch_pool_review(pool);
    filch_pool_release(pool);
}
