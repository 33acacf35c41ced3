/* runtime/shutdown.h: the parts of shutting down that other calls share. */
#ifndef FILCH_RUNTIME_SHUTDOWN_H
#define FILCH_RUNTIME_SHUTDOWN_H

#include "runtime/settings.h"

/* After a shutdown, this also drops the timers that the policy no longer allows. */
void filch_change_timer_policy(filch_pool *pool, struct filch_timer_policy policy);

/* Returns 0, -ETIMEDOUT or -EINTR. */
int filch_await_terminated(filch_pool *pool, int64_t deadline, bool interruptible);

#endif
