/* runtime/timers.h: what the timer thread shares with the rest of a pool.
 *
 * A timer's way: posted to the inbox; kept in the timer thread's heap; moved to the pool's queue
 * of due timers; run by a worker; and, if it is periodic, posted again.
 */
#ifndef FILCH_RUNTIME_TIMERS_H
#define FILCH_RUNTIME_TIMERS_H

#include <filch/base.h>

#include "deques/atomics.h"

/* The census. Its accesses are ORDER(pool). */
#define FILCH_CENSUS_STARTING INT64_C(1) /* the timer thread */
#define FILCH_CENSUS_RUNNING INT64_C(2)
#define FILCH_CENSUS_KEPT INT64_C(4)            /* timers that the thread has or will get */
#define FILCH_CENSUS_PENDING (INT64_C(1) << 33) /* the user's timers that have yet to start */

struct filch_timers {
    alignas(FILCH_APART) _Atomic(uint64_t) census;

    /* ORDER(inbox): a poster pushes and then reads wake_at; the thread sets wake_at and then
     * empties the inbox. The push also publishes the box. */
    alignas(FILCH_APART) _Atomic(filch_future *) inbox;
    _Atomic(int64_t) wake_at; /* the thread looks by then, unless this is FILCH_FOREVER */

    /* ORDER(event) */
    _Atomic(uint64_t) asked;
    _Atomic(uint64_t) answered;

    _Atomic(bool) keep_last_worker; /* it has put off retiring for their sake; ORDER(pool) */
    _Atomic(unsigned) callouts;     /* odd while the thread may be in the user's code; relaxed */
};

static inline uint64_t filch_census_kept(uint64_t census)
{
    return census % FILCH_CENSUS_PENDING / FILCH_CENSUS_KEPT;
}

static inline uint64_t filch_census_pending(uint64_t census)
{
    return census / FILCH_CENSUS_PENDING;
}

static inline uint64_t filch_timers_census(const struct filch_timers *timers)
{
    return atom_load(&timers->census, seq_cst); /* ORDER(pool) */
}

/* Returns the new census. */
static inline uint64_t filch_timers_count(struct filch_timers *timers, int64_t change)
{
    /* ORDER(pool) */
    return atom_add(&timers->census, (uint64_t)change, seq_cst) + (uint64_t)change;
}

static inline bool filch_timers_are_held_up(const struct filch_timers *timers)
{
    return atom_load(&timers->callouts, relaxed) % 2;
}

static inline bool filch_timers_exist(const struct filch_timers *timers)
{
    return filch_census_kept(filch_timers_census(timers)) > 0;
}

#endif
