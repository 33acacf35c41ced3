/* Giving tasks to a pool. */
#ifndef FILCH_SUBMIT_H
#define FILCH_SUBMIT_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * Run fn(arg) on a pool, and ignore its result.
 *
 * This is the cheapest way to submit: in the steady state it allocates nothing. If the pool is
 * saturated, its filch_policy decides; by default the call waits for room.
 *
 * Ownership: On an error fn never runs, and arg is still yours. On success keep arg valid until
 * the task has run, been handed back, or been dropped, which calls the on_drop hook.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or fn is NULL.
 *   -EAGAIN     The pool is saturated under FILCH_ABORT, or has no worker and cannot start one.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EINTR      The caller is a task, and was interrupted while it waited for room.
 *   -ENOMEM     There is no memory to queue the task.
 */
FILCH_API int filch_execute(filch_pool *pool, filch_fn fn, void *arg);

/**
 * Submit an array of tasks, in order.
 *
 * Each is admitted as by filch_execute(), and the call stops at the first that is refused. Unless
 * accepted is NULL, it receives the number of tasks before that one, or count.
 *
 * Ownership: The array is copied. Each accepted task runs, is handed back or is dropped. The rest
 * never run, and their args are still yours.
 *
 * Returns: 0 if all were accepted, or:
 *   -EINVAL     pool is NULL, tasks is NULL while count is not 0, or a task has no fn.
 *   -EAGAIN     The pool is saturated under FILCH_ABORT, or has no worker and cannot start one.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EINTR      The caller is a task, and was interrupted while it waited for room.
 *   -ENOMEM     There is no memory to queue a task.
 */
FILCH_API int filch_execute_batch(filch_pool *pool, const filch_task *tasks, size_t count,
                                  size_t *accepted);

/**
 * Run fn(arg) on a pool, and get a future for its result.
 *
 * The task is admitted as by filch_execute(). Its future always settles: if the task is dropped
 * or handed back, the future is cancelled.
 *
 *     filch_future *future;
 *     void *result;
 *     if (filch_submit(pool, checksum, file, &future) == 0) {
 *         error = filch_future_get(future, FILCH_FOREVER, &result);
 *         filch_future_release(future);
 *     }
 *
 * Ownership: On success keep arg valid until the future has settled, and give up the future with
 * filch_future_release(). On an error fn never runs, and there is no future.
 *
 * Returns: 0, with the future in *future, or:
 *   -EINVAL     pool, fn or future is NULL.
 *   -EAGAIN     The pool is saturated under FILCH_ABORT, or has no worker and cannot start one.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EINTR      The caller is a task, and was interrupted while it waited for room.
 *   -ENOMEM     There is no memory for the task or its future.
 */
FILCH_API int filch_submit(filch_pool *pool, filch_fn fn, void *arg, filch_future **future);

/**
 * Submit a task that may have its own drop function, with or without a future.
 *
 * This is the general form of filch_execute() and filch_submit(). Pass a NULL future if you want
 * none. A task whose fn and drop both free arg can never leak it once accepted, unless you take
 * it back yourself.
 *
 * Ownership: On an error neither task.fn nor task.drop is called, and task.arg is still yours. On
 * success exactly one of them is, unless filch_shutdown_now() or filch_remove() hands the task
 * back. Give up a future with filch_future_release().
 *
 * Returns: 0, or:
 *   -EINVAL     pool or task.fn is NULL.
 *   -EAGAIN     The pool is saturated under FILCH_ABORT, or has no worker and cannot start one.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EINTR      The caller is a task, and was interrupted while it waited for room.
 *   -ENOMEM     There is no memory for the task or its future.
 */
FILCH_API int filch_submit_task(filch_pool *pool, filch_task task, filch_future **future);

/**
 * Submit a task, waiting a limited time for room.
 *
 * The pool's policy is ignored. A timeout of 0 never waits, which suits an event loop that sheds
 * load, and FILCH_FOREVER acts as FILCH_BLOCK does. Pass a NULL future if you want none.
 *
 * Ownership: As for filch_submit_task(): after an error, task.arg is still yours.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or task.fn is NULL.
 *   -EAGAIN     There was no room within timeout, or the pool has no worker and cannot start one.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EINTR      The caller is a task, and was interrupted while it waited for room.
 *   -ENOMEM     There is no memory for the task or its future.
 */
FILCH_API int filch_offer(filch_pool *pool, filch_task task, int64_t timeout,
                          filch_future **future);

FILCH_END_DECLS

#endif
