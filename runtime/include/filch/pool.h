/* A pool's life: making it, tuning it while it runs, and ending it. */
#ifndef FILCH_POOL_H
#define FILCH_POOL_H

#include <filch/base.h>
#include <filch/config.h>

FILCH_BEGIN_DECLS

/**
 * The stages of a pool's life.
 *
 * A pool only moves forward through them, so they can be compared with < and >=.
 */
typedef enum {
    FILCH_RUNNING,    /* accepts tasks and runs them */
    FILCH_SHUTDOWN,   /* after filch_shutdown(): finishes what it accepted */
    FILCH_STOP,       /* after filch_shutdown_now(): finishes what workers already hold */
    FILCH_TIDYING,    /* no work and no worker is left; the terminated hook runs */
    FILCH_TERMINATED, /* the hook has returned */
} filch_state;

/**
 * Make a pool.
 *
 * A NULL config means the defaults of filch_config_init(). The pool starts no thread until it is
 * given work, or filch_prestart() is called.
 *
 * Ownership: The config is copied. End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL, or a setting is outside the limits of filch_config.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_pool_create(filch_pool **pool, const filch_config *config);

/**
 * Finish a pool's work, join its threads and free it.
 *
 * This calls filch_shutdown() and waits for every accepted task. To abandon queued tasks instead,
 * call filch_shutdown_now() first. Futures outlive their pool, and must still be released.
 *
 * Threads: The pool's own tasks may go on using it until they end. No other thread may begin a
 * call on it once this one has begun.
 *
 * Returns: 0, once no thread of the pool is left, or:
 *   -EINVAL     pool is NULL.
 *   -EDEADLK    The caller is one of the pool's own tasks or hooks. Nothing was done.
 */
FILCH_API int filch_pool_destroy(filch_pool *pool);

/**
 * Get the stage that a pool has reached.
 *
 * Returns: A filch_state. The pool may have moved on by the time you look at it.
 */
FILCH_API filch_state filch_pool_state(const filch_pool *pool);

/**
 * Wait until a pool has nothing queued or running.
 *
 * Tasks submitted during the wait are waited for too; timers that are not yet due are not. The
 * pool stays open. To wait for only some of its tasks, see filch_group_wait().
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL.
 *   -ETIMEDOUT  The pool was still busy after timeout.
 *   -EINTR      The caller is a task, and was interrupted.
 *   -EDEADLK    The caller is one of the pool's own tasks.
 */
FILCH_API int filch_wait_idle(filch_pool *pool, int64_t timeout);

/**
 * Stop accepting tasks, and let the accepted ones finish.
 *
 * This neither waits nor interrupts, and a second call does nothing. From now on submitting calls
 * return -ESHUTDOWN, those waiting for room included. Only the tasks of a FILCH_STEALING pool may
 * still submit to it. Use filch_await_termination() or filch_pool_destroy() to wait for the end.
 *
 * Timers that are not yet due are dropped, and periodic ones end, so that the pool never sits out
 * a long delay. The classic executors still run one-shot timers: see
 * filch_set_timer_shutdown_policy().
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL.
 */
FILCH_API int filch_shutdown(filch_pool *pool);

/**
 * Stop a pool, interrupt its running tasks, and take back those that have not started.
 *
 * This does not wait. A task that a worker already holds still runs, with filch_interrupted()
 * true. Every other task and timer is handed back in *pending, with their number in *count, and
 * its future is cancelled. The tasks of a FIFO pool come back in order. If pending and count are
 * both NULL, the tasks are dropped instead. So is one that a worker is moving between
 * queues at that instant. A second call finds nothing.
 *
 * Ownership: The array is yours to free(). So is the arg of each task in it: no drop function or
 * hook is called for them.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, or only one of pending and count is.
 *   -ENOMEM     There is no memory for the array. Tasks that were not handed back are dropped.
 */
FILCH_API int filch_shutdown_now(filch_pool *pool, filch_task **pending, size_t *count);

/**
 * Wait until a pool has terminated.
 *
 * This does not shut the pool down: see filch_shutdown(). A terminated pool must still be freed
 * with filch_pool_destroy().
 *
 * Returns: 0, once the terminated hook has returned, or:
 *   -EINVAL     pool is NULL.
 *   -ETIMEDOUT  The pool had not terminated after timeout.
 *   -EINTR      The caller is a task, and was interrupted.
 *   -EDEADLK    The timeout is FILCH_FOREVER, and the caller is one of the pool's own tasks.
 */
FILCH_API int filch_await_termination(filch_pool *pool, int64_t timeout);

/**
 * Change a pool's core and maximum size in one step.
 *
 * A larger core starts workers for tasks that are queued; a larger maximum does so only under
 * FILCH_GROW_WHEN_BUSY. Workers above a smaller core exit after the keep-alive. Those above a
 * smaller maximum exit at once if idle, and otherwise after their task. No task is interrupted.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, max_threads is 0, or a size is outside the limits of filch_config.
 *   -EPERM      The pool is a single-thread executor.
 */
FILCH_API int filch_resize(filch_pool *pool, int core_threads, int max_threads);

/**
 * Change how long a surplus worker may idle before it exits.
 *
 * The time counts from when each worker went idle, and FILCH_FOREVER means never. A shorter time
 * applies at once. A longer one does not reprieve a worker that is already waiting to exit.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, or keep_alive is negative, or it is 0 while core workers time out.
 *   -EPERM      The pool is a single-thread executor.
 */
FILCH_API int filch_set_keep_alive(filch_pool *pool, int64_t keep_alive);

/**
 * Choose whether core workers also exit after the keep-alive.
 *
 * If they do, an idle pool ends up with no threads. The last worker stays while a task is queued
 * or a timer is pending.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, or allow is true while the keep-alive is 0.
 *   -EPERM      The pool is a single-thread executor.
 */
FILCH_API int filch_set_core_timeout(filch_pool *pool, bool allow);

/**
 * Change the bound of a bounded queue.
 *
 * A larger capacity lets waiting submitters in at once. A smaller one drops nothing: the queue
 * counts as full until it has drained below the new bound.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, or the change is to or from FILCH_HANDOFF or FILCH_UNBOUNDED.
 *   -EPERM      The pool is a single-thread executor.
 */
FILCH_API int filch_set_queue_capacity(filch_pool *pool, size_t capacity);

/**
 * Change what a saturated pool does with new tasks.
 *
 * This also removes a handler that filch_set_rejection_handler() installed.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL, or policy is no filch_policy.
 *   -EPERM      The pool is a single-thread executor.
 */
FILCH_API int filch_set_policy(filch_pool *pool, filch_policy policy);

/**
 * Start core workers before there is work for them.
 *
 * Up to count workers are started, but never more than bring the pool to core_threads, and none
 * after shutdown. Pass FILCH_MAX_THREADS to start them all.
 *
 * Returns: How many were started, or:
 *   -EINVAL     pool is NULL, or count is negative.
 */
FILCH_API int filch_prestart(filch_pool *pool, int count);

FILCH_END_DECLS

#endif
