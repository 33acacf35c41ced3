/* runtime/claim.h: winning a boxed task, and keeping the pool's books straight when one does. */
#ifndef FILCH_RUNTIME_CLAIM_H
#define FILCH_RUNTIME_CLAIM_H

#include "runtime/box.h"
#include "runtime/pool.h"
#include "runtime/worker.h"

/* How the caller came by an entry. */
enum filch_origin {
    FILCH_FROM_QUEUE, /* straight from the queue: it still has its place */
    FILCH_FROM_ELSEWHERE
};

/* Frees the place of a live entry from the queue. The worker, if not NULL, is about to run it. */
FILCH_INLINE void filch_leave_queue(filch_pool *pool, struct filch_worker *worker)
{
    if (worker && worker->vacant)
        worker->vacant = false; /* this is the task that it offered its place for */
    else
        filch_queue_free_places(&pool->queue, 1);
}

/* Claims the box of an entry that the caller has taken, adding flags. If the entry is dead, this
 * disposes of it and returns false. worker is as for filch_leave_queue(). */
bool filch_claim_entry(filch_future *box, uint32_t flags, enum filch_origin origin,
                       struct filch_worker *worker);

/* Claims a box wherever its entry is, adding flags. The winner has a hold on the pool, which is
 * safe to use from here on, and must filch_pool_let_go() once it has settled the box. */
bool filch_claim_out_of_turn(filch_future *box, uint32_t flags);

#endif
