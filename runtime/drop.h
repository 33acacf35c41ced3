/* runtime/drop.h: the end of an accepted task that will not run: dropped, or handed back. */
#ifndef FILCH_RUNTIME_DROP_H
#define FILCH_RUNTIME_DROP_H

#include "runtime/claim.h"

/* Calls the task's own drop, or else the pool's hook, and counts it. */
void filch_drop_task(filch_pool *pool, filch_task task);

/* Drops and settles a box that the caller has claimed, giving up 0 or 1 references. */
void filch_drop_box(filch_future *box, unsigned references);

/* Each takes an entry that the caller has taken, and is false if it was dead. What is never
 * handed back is dropped, which also gives false. */
bool filch_drop_entry(filch_pool *pool, struct filch_item entry, enum filch_origin origin);
bool filch_hand_back_entry(filch_pool *pool, struct filch_item entry, enum filch_origin origin,
                           filch_task *task);

/* Drops the task if it has not started, wherever its entry is. Returns whether it did. */
bool filch_cancel_unstarted(filch_future *box);

#endif
