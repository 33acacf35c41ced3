/* runtime/claim.c: the two sides of a dead entry.
 *
 * A thread that claims a box out of turn cannot take a hold first, as the pool may be gone. But if
 * it wins, the entry keeps the pool from terminating, and whoever passes the entry takes the hold
 * for it. The count of holds may dip below zero meanwhile; it counts only once all have passed.
 */
#include "runtime/claim.h"

#include "runtime/lifetime.h"
#include "runtime/timer_inbox.h"

static void stop_pending(const filch_future *timer)
{
    if (timer->kind != FILCH_DEADLINE)
        filch_timers_count(timer->pool->timers, -FILCH_CENSUS_PENDING);
}

FILCH_OUTLINE static void pass_dead_entry(filch_future *box, enum filch_origin origin)
{
    filch_pool *pool = box->pool;
    filch_pool_hold(pool);
    if (box->home == FILCH_IN_QUEUE) {
        filch_queue_count_dead(&pool->queue, -1);
        if (origin != FILCH_FROM_QUEUE)
            filch_queue_free_places(&pool->queue, -1); /* its batch freed the place as well */
    } else if (box->home == FILCH_IN_DEQUE) {
        atom_sub(&pool->dead_local, 1, relaxed);
    } else if (filch_box_is_periodic(box)) {
        filch_timers_forget(pool, 1);
    }
    filch_box_release(box);
}

bool filch_claim_entry(filch_future *box, uint32_t flags, enum filch_origin origin,
                       struct filch_worker *worker)
{
    if (filch_box_mark(box, FILCH_BOX_CLAIMED | flags, FILCH_BOX_CLAIMED) & FILCH_BOX_CLAIMED) {
        pass_dead_entry(box, origin);
        return false;
    }
    if (origin == FILCH_FROM_QUEUE)
        filch_leave_queue(box->pool, worker);
    else if (box->home == FILCH_IN_TIMERS)
        stop_pending(box);
    return true;
}

bool filch_claim_out_of_turn(filch_future *box, uint32_t flags)
{
    uint32_t before = filch_box_mark(box, FILCH_BOX_CLAIMED | flags, FILCH_BOX_CLAIMED);
    if (before & FILCH_BOX_CLAIMED)
        return false;
    filch_pool *pool = box->pool;
    if (box->home == FILCH_IN_QUEUE) {
        filch_queue_count_dead(&pool->queue, 1);
        filch_queue_free_places(&pool->queue, 1);
    } else if (box->home == FILCH_IN_DEQUE) {
        atom_add(&pool->dead_local, 1, relaxed);
    } else if (box->home == FILCH_IN_TIMERS) {
        stop_pending(box);
        if (before & FILCH_BOX_IN_HEAP)
            filch_timers_post(pool->timers, box, FILCH_FOREVER);
    }
    return true;
}
