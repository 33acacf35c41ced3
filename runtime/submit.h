/* runtime/submit.h: the way in for every task: admission, and then the policy if that fails. */
#ifndef FILCH_RUNTIME_SUBMIT_H
#define FILCH_RUNTIME_SUBMIT_H

#include "runtime/box.h"

/* Submits a new box under the pool's policy. A wait for room ends after timeout, with -ETIMEDOUT.
 * On any error the box is still the caller's alone. */
int filch_submit_box(filch_future *box, int64_t timeout);

/* Returns 0, or -EINVAL unless each task has a function. */
int filch_check_tasks(const filch_task *tasks, size_t count);

#endif
