/* runtime/pool.h: the words and queues on which a pool's threads meet.
 *
 * Each word is changed only through the file named beside it. The parts that no fast path needs
 * are opaque here, and private to their files.
 */
#ifndef FILCH_RUNTIME_POOL_H
#define FILCH_RUNTIME_POOL_H

#include "deques/reclaim.h"
#include "runtime/ctl.h"
#include "runtime/queue.h"
#include "runtime/self.h"

struct filch_pool {
    alignas(FILCH_APART) _Atomic(filch_ctl) ctl;
    _Atomic(filch_ctl) steady_ctl; /* admission.h */

    /* Fixed before the first task. */
    unsigned generation;
    bool fifo;
    bool grows_when_busy;
    bool hooks_tasks;
    int max_spares;
    int cpus;
    filch_hooks hooks;
    filch_fn worker_main;              /* passed down, as workers start other workers */
    void (*dispose)(filch_pool *pool); /* likewise: anyone may hold the last reference */

    struct filch_settings *settings;
    struct filch_crew *crew;
    struct filch_threads *threads;
    struct filch_timers *timers;

    alignas(FILCH_APART) _Atomic(uint64_t) idle; /* sleepers.h */
    alignas(FILCH_APART) _Atomic(uint64_t) busy; /* activity.h */

    /* lifetime.h */
    alignas(FILCH_APART) _Atomic(int64_t) references;
    _Atomic(int64_t) holds;
    _Atomic(int) drainers;
    _Atomic(bool) tidied;

    /* Relaxed: these order nothing. */
    alignas(FILCH_APART) _Atomic(uint64_t) rejected;
    _Atomic(uint64_t) failed;
    _Atomic(uint64_t) dropped;
    _Atomic(int64_t) dead_local; /* dead entries that were never in the queue */
    _Atomic(int) largest;

    _Atomic(bool) reaping; /* trim.h */
    struct filch_garbage garbage;
    struct filch_queue queue;
    struct filch_injector shared; /* what workers have moved out of their deques */
    struct filch_injector due;    /* timers whose time has come */
};

FILCH_INLINE filch_ctl filch_pool_ctl(const filch_pool *pool)
{
    return atom_load(&pool->ctl, seq_cst); /* ORDER(pool) */
}

FILCH_INLINE filch_state filch_state_of(const filch_pool *pool)
{
    return filch_ctl_state(filch_pool_ctl(pool));
}

/* True in the child of a fork(), which has none of the pool's threads. */
FILCH_INLINE bool filch_is_inherited(const filch_pool *pool)
{
    return pool->generation != filch_generation;
}

/* What a public call returns for this pool argument, if not 0. */
FILCH_INLINE int filch_check_pool(const filch_pool *pool)
{
    if (unlikely(!pool))
        return -EINVAL;
    return unlikely(filch_is_inherited(pool)) ? -ESHUTDOWN : 0;
}

/* Whether an entry, or a place reserved for one, lies anywhere but in a deque. */
static inline bool filch_has_queued(const filch_pool *pool)
{
    return !filch_injector_is_empty(&pool->queue.entries) ||
           !filch_injector_is_empty(&pool->shared) || !filch_injector_is_empty(&pool->due);
}

#endif
