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

/* How many more tasks the queue would take. May be negative. */
int64_t filch_room_in(const filch_pool *pool);

/* Whether admission comes down to queueing, as the pool runs and has the workers that it wants.
 * steady_ctl remembers a ctl for which that was so. Relaxed: the producer looks at ctl again. */
FILCH_INLINE bool filch_is_steady(const filch_pool *pool, filch_ctl *steady)
{
    *steady = atom_load(&pool->steady_ctl, relaxed);
    return atom_load(&pool->ctl, relaxed) == *steady;
}

#endif
