/* runtime/admission.h: deciding whether a task gets a new worker, a place in the queue, or neither.
 */
#ifndef FILCH_RUNTIME_ADMISSION_H
#define FILCH_RUNTIME_ADMISSION_H

#include "runtime/enqueue.h"

/* The pool is saturated. No errno value, as -EAGAIN also says that no thread can be had. */
#define FILCH_SATURATED 1

/* One attempt, which never waits for room. Returns 0, FILCH_SATURATED, -ESHUTDOWN, -EAGAIN or
 * -ENOMEM. */
int filch_try_admit(filch_pool *pool, struct filch_item entry);

/* The same, as if the queue had no bound. */
int filch_admit_past_bound(filch_pool *pool, struct filch_item entry);

/* The common case: a running pool that has its workers, and room. False says only that it was not
 * that case. */
FILCH_INLINE bool filch_admit_quickly(filch_pool *pool, struct filch_item entry)
{
    filch_ctl ctl = atom_load(&pool->ctl, relaxed); /* the queue's closed bit has the last word */
    int wanted = pool->grows_when_busy ? filch_ctl_max(ctl) : filch_ctl_core(ctl);
    struct filch_place place;
    filch_set_home(entry, FILCH_IN_QUEUE);
    return likely(filch_ctl_state(ctl) == FILCH_RUNNING && filch_ctl_workers(ctl) >= wanted &&
                  filch_queue_try_reserve(&pool->queue, &place) &&
                  filch_publish(pool, place, entry));
}

#endif
