/* runtime/remove.h: taking a task back out of the queue. */
#ifndef FILCH_RUNTIME_REMOVE_H
#define FILCH_RUNTIME_REMOVE_H

#include <filch/base.h>

/* Hands back the oldest queued task with this fn and arg. Returns whether there was one. */
bool filch_remove_queued(filch_pool *pool, filch_fn fn, void *arg);

#endif
