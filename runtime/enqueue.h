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

/* Whether a producer that has reserved this place can publish and leave. steady is a ctl under
 * which a worker is alive, and none need be started unless one blocks. */
FILCH_INLINE bool filch_needs_nobody(const filch_pool *pool, struct filch_place place,
                                     filch_ctl steady)
{
    uint64_t idle = filch_idle_word(pool);
    return filch_pool_ctl(pool) == steady && (idle == 0 || filch_searchers(idle)) &&
           place.position % FILCH_BACKLOG != 0;
}

/* Publishes, and sees that a worker comes. False if the entry was not queued, as the slot was lost
 * or no worker is alive: start again. */
bool filch_publish(filch_pool *pool, struct filch_place place, struct filch_item entry);

/* Cleans up after a failed filch_injector_publish(). */
void filch_lose_place(filch_pool *pool, struct filch_place place);

/* The rest of filch_push_local(). */
int filch_grow_and_push(struct filch_worker *worker, struct filch_item entry);
int filch_announce_push(struct filch_worker *worker);

/* For a worker of a STEALING pool. Returns 0 or -ENOMEM. */
FILCH_INLINE int filch_push_local(struct filch_worker *worker, struct filch_item entry)
{
    if (unlikely(!filch_deque_has_room(&worker->tasks)))
        return filch_grow_and_push(worker, entry);
    filch_deque_put(&worker->tasks, entry);
    return unlikely(filch_deque_is_watched(&worker->tasks)) ? filch_announce_push(worker) : 0;
}

#endif
