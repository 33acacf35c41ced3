/* runtime/ctl.h: the control word: a pool's state, its head counts and its sizes, in 64 bits.
 *
 * The state only moves forward:
 *
 *     RUNNING -> SHUTDOWN          filch_shutdown()
 *     RUNNING, SHUTDOWN -> STOP    filch_shutdown_now()
 *     SHUTDOWN, STOP -> TIDYING    no worker, task, timer or hold is left
 *     TIDYING -> TERMINATED        the terminated hook has returned
 *
 * Submitting only reads the word.
 *
 * ORDER(pool): ctl, the idle word, the busy word, the holds, the timer census and the queues'
 * positions are all seq_cst, and used in one pattern: change your own, then look at the others.
 * Of two threads that do so at once, at least one sees the other's change and acts on both.
 */
#ifndef FILCH_RUNTIME_CTL_H
#define FILCH_RUNTIME_CTL_H

#include <filch/pool.h>

#include "deques/atomics.h"

typedef uint64_t filch_ctl;

#define FILCH_CTL_STATE UINT64_C(7)
#define FILCH_CTL_TIMER_DUE UINT64_C(8)     /* a hint to look in the queue of due timers */
#define FILCH_CTL_WORKER (UINT64_C(1) << 4) /* counts from before a thread is started */
#define FILCH_CTL_ALIVE (UINT64_C(1) << 19) /* counts workers that are sure to see the queues */
#define FILCH_CTL_CORE (UINT64_C(1) << 34)
#define FILCH_CTL_MAX (UINT64_C(1) << 49)

FILCH_INLINE filch_state filch_ctl_state(filch_ctl ctl)
{
    return (filch_state)(ctl & FILCH_CTL_STATE);
}

FILCH_INLINE int filch_ctl_workers(filch_ctl ctl)
{
    return (int)(ctl / FILCH_CTL_WORKER & FILCH_MAX_THREADS);
}

FILCH_INLINE int filch_ctl_alive(filch_ctl ctl)
{
    return (int)(ctl / FILCH_CTL_ALIVE & FILCH_MAX_THREADS);
}

FILCH_INLINE int filch_ctl_core(filch_ctl ctl)
{
    return (int)(ctl / FILCH_CTL_CORE & FILCH_MAX_THREADS);
}

FILCH_INLINE int filch_ctl_max(filch_ctl ctl)
{
    return (int)(ctl / FILCH_CTL_MAX);
}

FILCH_INLINE filch_ctl filch_ctl_resized(filch_ctl ctl, int core, int max)
{
    return ctl % FILCH_CTL_CORE + (uint64_t)core * FILCH_CTL_CORE + (uint64_t)max * FILCH_CTL_MAX;
}

/* Moves the state on to `state`, unless it is there or further already. */
static inline void filch_ctl_advance(_Atomic(filch_ctl) *word, filch_state state)
{
    /* KEPT: a caller that finds the state advanced must come after that change. */
    filch_ctl ctl = atom_load(word, seq_cst); /* ORDER(pool) */
    while (filch_ctl_state(ctl) < state &&
           !atom_cas(word, &ctl, (ctl & ~FILCH_CTL_STATE) | state, seq_cst)) /* ORDER(pool) */
        continue;
}

#endif
