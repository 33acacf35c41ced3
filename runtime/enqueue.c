/* runtime/enqueue.c: publishing when a worker must be found for the task. */
#include "runtime/enqueue.h"

bool filch_lose_place(filch_pool *pool)
{
    filch_queue_free_places(&pool->queue, 1);
    return false;
}

static bool is_piling_up(const filch_pool *pool, struct filch_place place)
{
    return place.position % FILCH_BACKLOG == 0 &&
           filch_injector_head(&pool->queue.entries) + FILCH_BACKLOG / 2 <= place.position;
}

bool filch_publish_and_summon(filch_pool *pool, struct filch_place place, struct filch_item entry)
{
    /* A last worker that leaves after this load sees the reservation, and stays. */
    if (!filch_ctl_alive(filch_pool_ctl(pool))) {
        filch_injector_abandon(&pool->queue.entries, place);
        filch_pool_review(pool);
        return filch_lose_place(pool);
    }
    filch_pool_retain(pool);
    bool published =
        filch_injector_publish(&pool->queue.entries, place, entry) || filch_lose_place(pool);
    if (published)
        filch_summon(pool, FILCH_TASK_WORK);
    if (is_piling_up(pool, place))
        filch_wake_regardless(pool);
    filch_pool_release(pool);
    return published;
}
