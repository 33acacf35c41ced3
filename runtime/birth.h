/* runtime/birth.h: adding a worker, in two steps: count it, then start its thread. */
#ifndef FILCH_RUNTIME_BIRTH_H
#define FILCH_RUNTIME_BIRTH_H

#include "runtime/pool.h"

/* Counts one more worker, if there are fewer than limit and the state is not past latest. */
bool filch_reserve_worker(filch_pool *pool, int limit, filch_state latest);

/* Starts the reserved worker, on first_task or, if that is NULL, as a searcher that the caller has
 * counted. Returns 0; or -EAGAIN or -ENOMEM, with the reservation undone. */
int filch_launch_worker(filch_pool *pool, const struct filch_item *first_task);

/* Waits while no worker is alive but one is starting or leaving. Returns whether one is alive. */
bool filch_await_live_worker(filch_pool *pool);

/* Waits while any worker is starting, or the last is leaving. Returns whether one was. */
bool filch_await_starting_workers(filch_pool *pool);

/* Wakes the callers of those two. */
void filch_announce_head_count(const filch_pool *pool);

#endif
