/* What a task can do while it runs: fail, notice an interrupt, sleep, and block. */
#ifndef FILCH_TASK_H
#define FILCH_TASK_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * Mark the running task as failed.
 *
 * The error is any non-zero code of your own, and is passed on as it is: describe an errno value
 * with strerror(), not filch_strerror(). Whoever waits for the task gets FILCH_EFAILED, and
 * finds the code in filch_last_failure(). It also reaches the after_execute hook, and is counted
 * in filch_stats. A failure ends a periodic timer, cancels the rest of a group and stops a
 * parallel loop early, but never costs the pool a worker. Outside a task this does nothing.
 *
 *     if (fd < 0)
 *         return filch_fail(errno);
 *
 * Returns: NULL, for the task to return.
 */
FILCH_API void *filch_fail(int error);

/**
 * Ask whether the running task has been told to stop.
 *
 * An interrupt comes from filch_future_cancel(), filch_future_cancel_after(), the cancelling of
 * the task's group, or filch_shutdown_now(). It is only a request: a long task should check now
 * and then, and return early. It stays set until the task ends, and never reaches another task.
 *
 * An interrupt ends these waits with -EINTR: filch_sleep(), a finite filch_future_get(),
 * filch_wait_idle(), filch_await_termination(), filch_completions_take(), filch_invoke_all(),
 * filch_invoke_any(), and a submitting call that waits for room. It ends no other.
 *
 * Returns: True if the task has been interrupted; false if not, or outside a task.
 */
FILCH_API bool filch_interrupted(void);

/**
 * Get a descriptor that becomes readable when the running task is interrupted.
 *
 * Give it to poll() beside your own descriptors, and a cancellation or deadline will end that
 * wait too. See filch_interrupted().
 *
 * Ownership: The descriptor is filch's. Don't read or close it, or use it after the task returns.
 *
 * Returns: The descriptor, or:
 *   -EINVAL     The caller is not a task on a worker.
 *   -EMFILE     No descriptor could be made. Other errors of eventfd() are passed on likewise.
 */
FILCH_API int filch_interrupt_fd(void);

/**
 * Sleep, unless the running task is interrupted.
 *
 * The worker stays occupied, and no spare takes its place; to run something later without that,
 * use filch_schedule(). Outside a task this is a plain sleep that signals don't cut short.
 *
 * Returns: 0 once time has passed, or:
 *   -EINTR      The task was interrupted, before or during the sleep.
 */
FILCH_API int filch_sleep(int64_t time);

/**
 * Find the pool that the calling thread works for.
 *
 * Returns: The pool, or NULL if the caller is no worker.
 */
FILCH_API filch_pool *filch_current_pool(void);

/**
 * Get the calling worker's name in full.
 *
 * The kernel shows only 15 bytes of it. See filch_thread_factory for how workers are named.
 *
 * Returns: A string that lasts as long as the worker, or NULL if the caller is no worker.
 */
FILCH_API const char *filch_thread_name(void);

/**
 * Announce that the running task is about to block.
 *
 * Until the matching filch_blocking_end(), a FILCH_STEALING pool that has work queued and no idle
 * worker starts a spare one, beyond max_threads and up to max_spare_threads. Spares exit when
 * they are no longer needed. On any other pool or thread this does nothing.
 *
 * Waits for futures, groups and other pools announce themselves; filch_join() and filch_sleep()
 * don't.
 *
 *     filch_blocking_begin();
 *     ssize_t size = read(fd, buffer, sizeof buffer);
 *     filch_blocking_end();
 */
FILCH_API void filch_blocking_begin(void);

/**
 * Announce that the running task has stopped blocking.
 *
 * Call it once for each filch_blocking_begin(), from the same task, before that task returns.
 */
FILCH_API void filch_blocking_end(void);

FILCH_END_DECLS

#endif
