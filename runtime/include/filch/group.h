/* Groups: waiting for, or cancelling, a set of tasks that may add to itself. */
#ifndef FILCH_GROUP_H
#define FILCH_GROUP_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * Make an empty group of tasks on a pool.
 *
 * Add members with filch_group_run(), and wait for all of them with filch_group_wait().
 *
 * Ownership: End the group with filch_group_destroy(), before its pool is destroyed.
 *
 * Returns: 0, with the group in *group, or:
 *   -EINVAL     group or pool is NULL.
 *   -ENOMEM     There is no memory for the group.
 */
FILCH_API int filch_group_create(filch_group **group, filch_pool *pool);

/**
 * Run fn(arg) as a member of a group.
 *
 * The task is admitted to the group's pool as by filch_execute(), and its result is ignored. Any
 * thread may add members, and so may the members themselves.
 *
 * Ownership: On an error fn never runs, and arg is still yours. On success keep arg valid until
 * the member has run, been handed back or been dropped. To have a dropped member's arg freed, use
 * filch_group_run_task().
 *
 * Returns: 0, or:
 *   -EINVAL     group or fn is NULL.
 *   -ECANCELED  The group was cancelled or a member failed, and no wait has ended since.
 *   -EAGAIN     The pool refused the task, as filch_execute() describes. That call's
 *               -ESHUTDOWN, -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_group_run(filch_group *group, filch_fn fn, void *arg);

/**
 * Add a member that has its own drop function to a group.
 *
 * In all else this is filch_group_run().
 *
 * Ownership: On an error neither task.fn nor task.drop is called, and task.arg is still yours. On
 * success exactly one of them is, before filch_group_wait() reports the group's end, unless the
 * task is handed back.
 *
 * Returns: 0, or:
 *   -EINVAL     group or task.fn is NULL.
 *   -ECANCELED  The group was cancelled or a member failed, and no wait has ended since.
 *   -EAGAIN     The pool refused the task, as filch_execute() describes. That call's
 *               -ESHUTDOWN, -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_group_run_task(filch_group *group, filch_task task);

/**
 * Wait until every member of a group has ended.
 *
 * Members added during the wait are waited for too. After 0, FILCH_EFAILED or -ECANCELED none is
 * running, and the group is as new, ready for reuse. A timeout resets nothing. If several
 * threads wait at once, the first to return gets the outcome, and the others 0.
 *
 * A worker that waits FILCH_FOREVER runs the group's unstarted members itself, and no other
 * tasks, so groups can nest even on a pool of one thread. A member must not wait for its own
 * group.
 *
 * Returns: 0 if every member succeeded, or:
 *   FILCH_EFAILED  A member failed, which cancelled the rest: see filch_last_failure().
 *   -ECANCELED     The group was cancelled, or a member was dropped.
 *   -ETIMEDOUT     Members were left after timeout.
 *   -EDEADLK       The timeout is FILCH_FOREVER, and the caller is a member.
 *   -EINVAL        group is NULL.
 */
FILCH_API int filch_group_wait(filch_group *group, int64_t timeout);

/**
 * Cancel every member of a group.
 *
 * Members that have not started are dropped, and running ones are interrupted: see
 * filch_interrupted(). This does not wait. The group refuses new members until a
 * filch_group_wait() has seen it end.
 */
FILCH_API void filch_group_cancel(filch_group *group);

/**
 * Wait for a group's members, and free the group.
 *
 * This cancels nothing: call filch_group_cancel() first for that, or filch_group_wait() to learn
 * how the members ended. A NULL group is ignored.
 *
 * Threads: The members may go on using the group until they end, but must not destroy it. No
 * other thread may begin a call on it once this one has begun.
 */
FILCH_API void filch_group_destroy(filch_group *group);

FILCH_END_DECLS

#endif
