/* runtime/local.h: a worker's use of its own deques.
 *
 * A deque is light only while a push would summon nobody. Then a push is three stores and a load of
 * its own lines, and needs no look at the pool. Whoever changes that, by going to sleep, ending its
 * search or making room for another worker, has every deque fenced: see filch_find_work().
 */
#ifndef FILCH_RUNTIME_LOCAL_H
#define FILCH_RUNTIME_LOCAL_H

#include "runtime/worker.h"

/* What a push must do if the deque is watched: bring a worker, or else try to turn light. */
void filch_announce_tasks(struct filch_worker *worker);
void filch_announce_forks(struct filch_worker *worker);

/* Wakes the joiners that sleep on this worker. */
void filch_wake_joiners(struct filch_worker *worker);

/* Moves up to count of the oldest tasks to the pool's shared queue, as far as memory allows. */
void filch_share_tasks(struct filch_worker *worker, size_t count);

FILCH_INLINE void filch_after_task_push(struct filch_worker *worker)
{
    if (unlikely(filch_deque_is_watched(&worker->tasks)))
        filch_announce_tasks(worker);
}

#endif
