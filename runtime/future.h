/* runtime/future.h: waiting for a box, for the calls that are built on futures. */
#ifndef FILCH_RUNTIME_FUTURE_H
#define FILCH_RUNTIME_FUTURE_H

#include "runtime/box.h"

/* Returns 0 once it has settled, -ETIMEDOUT, -EINTR, or -ESHUTDOWN after a fork(). With no
 * deadline, a worker of its pool runs it if it has not started. */
int filch_future_await(filch_future *future, int64_t deadline, bool interruptible);

/* filch_help_with(), but an interrupt of the calling task cancels this one. */
void filch_help_until_interrupted(filch_future *future);

#endif
