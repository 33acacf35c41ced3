/* runtime/enqueue.h: putting an entry where a worker will find it.
 *
 * Once its entry is published, a task may run, and its pool may be destroyed. So a producer looks
 * at the pool between reserving and publishing, and takes a reference only if it has more to do.
 * A worker that sees a reserved slot stays up until it is published or made a hole.
 */
#ifndef FILCH_RUNTIME_ENQUEUE_H
#define FILCH_RUNTIME_ENQUEUE_H

#include "runtime/box.h"
#include "runtime/local.h"
#include "runtime/summon.h"

FILCH_INLINE void filch_set_home(struct filch_item entry, enum filch_box_home home)
{
    if (filch_entry_is_boxed(entry))
        filch_entry_box(entry)->home = (uint8_t)home;
}

/* The rest of filch_publish(). */
bool filch_publish_and_summon(filch_pool *pool, struct filch_place place, struct filch_item entry);
bool filch_lose_place(filch_pool *pool);

/* False if the entry was not queued, as the slot was lost or no worker is alive: start again. */
FILCH_INLINE bool filch_publish(filch_pool *pool, struct filch_place place, struct filch_item entry)
{
    uint64_t idle = filch_idle_word(pool);
    filch_ctl ctl = filch_pool_ctl(pool);
    if (unlikely(!filch_ctl_alive(ctl) || place.position % FILCH_BACKLOG == 0 ||
                 filch_wants_help(pool, ctl, idle, FILCH_TASK_WORK)))
        return filch_publish_and_summon(pool, place, entry);
    return likely(filch_injector_publish(&pool->queue.entries, place, entry)) ||
           filch_lose_place(pool);
}

/* For a worker of a STEALING pool. Returns 0 or -ENOMEM. */
FILCH_INLINE int filch_push_local(struct filch_worker *worker, struct filch_item entry)
{
    filch_set_home(entry, FILCH_IN_DEQUE);
    if (unlikely(!filch_deque_push(&worker->tasks, entry)))
        return -ENOMEM;
    filch_after_task_push(worker);
    return 0;
}

#endif
