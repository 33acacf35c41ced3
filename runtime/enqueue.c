/* runtime/enqueue.c: publishing when a worker must be found for the task. */
#include "runtime/enqueue.h"

void filch_lose_place(filch_pool *pool, struct filch_place place)
{
    filch_injector_leave_hole(&pool->queue.entries, place);
    filch_queue_free_places(&pool->queue, 1);
}

/* Whether the backlog has grown by FILCH_BACKLOG since its last low, or the last time it had. */
static bool is_piling_up(struct filch_queue *queue, struct filch_place place)
{
    if (place.position % FILCH_BACKLOG)
        return false;
    int64_t backlog = (int64_t)(place.position - filch_injector_head(&queue->entries));
    int64_t growth = backlog - atom_load(&queue->backlog_noted, relaxed);
    if (growth < 0 || growth >= FILCH_BACKLOG)
        atom_store(&queue->backlog_noted, backlog, relaxed);
    return growth >= FILCH_BACKLOG;
}

static bool publish(filch_pool *pool, struct filch_place place, struct filch_item entry)
{
    if (filch_injector_publish(place, entry))
        return true;
    filch_lose_place(pool, place);
    return false;
}

bool filch_publish(filch_pool *pool, struct filch_place place, struct filch_item entry)
{
    uint64_t idle = filch_idle_word(pool);
    filch_ctl ctl = filch_pool_ctl(pool);
    /* A last worker that leaves after this load sees the reservation, and stays. */
    if (!filch_ctl_alive(ctl)) {
        filch_injector_abandon(&pool->queue.entries, place);
        filch_queue_free_places(&pool->queue, 1);
        filch_pool_review(pool);
        return false;
    }
    bool piling_up = is_piling_up(&pool->queue, place);
    if (!piling_up && !filch_wants_help(pool, ctl, idle, FILCH_TASK_WORK))
        return publish(pool, place, entry);

    filch_pool_retain(pool);
    bool published = publish(pool, place, entry);
    if (published)
        filch_summon(pool, FILCH_TASK_WORK);
    if (piling_up)
        filch_wake_regardless(pool);
    filch_pool_release(pool);
    return published;
}

FILCH_OUTLINE int filch_announce_push(struct filch_worker *worker)
{
    filch_announce_tasks(worker);
    return 0;
}

FILCH_OUTLINE int filch_grow_and_push(struct filch_worker *worker, struct filch_item entry)
{
    if (!filch_deque_push(&worker->tasks, entry))
        return -ENOMEM;
    if (filch_deque_has_grown(&worker->tasks))
        filch_deque_fence(&worker->tasks); /* see may_pile_up() in local.c */
    filch_after_task_push(worker);
    return 0;
}
