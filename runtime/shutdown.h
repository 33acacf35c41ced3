/* runtime/shutdown.h: the parts of shutting down that other calls share. */
#ifndef FILCH_RUNTIME_SHUTDOWN_H
#define FILCH_RUNTIME_SHUTDOWN_H

#include <filch/base.h>

/* Drops the timers that the pool's state and timer policy no longer allow. */
void filch_apply_timer_policy(filch_pool *pool);

/* Returns 0, -ETIMEDOUT or -EINTR. */
int filch_await_terminated(filch_pool *pool, int64_t deadline, bool interruptible);

#endif
