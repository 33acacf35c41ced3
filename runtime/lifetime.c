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

/* Holds come last: each is taken before the entry, timer or worker that it stands for is gone. */
static bool is_finished(const filch_pool *pool, filch_ctl ctl)
{
    return filch_ctl_state(ctl) < FILCH_TIDYING && filch_ctl_workers(ctl) == 0 &&
           filch_injector_is_closed(&pool->queue.entries) && !filch_has_pending(pool) &&
           atom_load(&pool->holds, seq_cst) == 0; /* ORDER(pool) */
}

static void terminate_if_finished(filch_pool *pool)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    do {
        if (!is_finished(pool, ctl))
            return;
        /* ORDER(pool) */
    } while (!atom_cas(&pool->ctl, &ctl, (ctl & ~FILCH_CTL_STATE) | FILCH_TIDYING, seq_cst));
    filch_call_hook(pool, pool->hooks.terminated, pool->hooks.ctx);
    filch_ctl_advance(&pool->ctl, FILCH_TERMINATED);
    filch_event_notify(&pool->ctl);
}

void filch_pool_review(filch_pool *pool)
{
    if (filch_state_of(pool) == FILCH_RUNNING)
        return;
    filch_wake_all(pool);
    filch_announce_quiet(pool);
    terminate_if_finished(pool);
}

void filch_pool_let_go(filch_pool *pool)
{
    filch_pool_retain(pool);
    atom_sub(&pool->holds, 1, seq_cst); /* ORDER(pool) */
    filch_pool_review(pool);
    filch_pool_release(pool);
}
