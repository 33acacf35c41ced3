/**
 * filch-executor: the executors of java.util.concurrent, for C.
 *
 * This header has Java's constructors, setters and bulk calls. They make and take an ordinary
 * filch_pool, so the calls of <filch/filch.h> do the rest: filch_execute(), filch_submit(),
 * filch_schedule(), filch_shutdown(), filch_pool_destroy() and the futures.
 *
 * Defaults: Unless its page says otherwise, a pool made here behaves as a ThreadPoolExecutor does.
 * It is FILCH_FIFO, FILCH_GROW_WHEN_FULL and FILCH_ABORT, and one-shot timers still run after
 * shutdown. A filch_thread_factory is copied, and may be NULL for the defaults.
 */
#ifndef FILCH_EXECUTOR_H
#define FILCH_EXECUTOR_H

#include <filch/filch.h>

FILCH_BEGIN_DECLS

/**
 * Make a pool from the seven parameters of Java's ThreadPoolExecutor.
 *
 * A task gets a new worker while there are fewer than core_threads, even if some are idle. After
 * that it is queued. If the queue is full, it gets a new worker while there are fewer than
 * max_threads, which may be INT_MAX. Failing that, the filch_policy applies; Java's default is
 * FILCH_ABORT.
 *
 * Workers beyond the core exit after idling for keep_alive times unit, where unit is
 * FILCH_SECONDS or the like. The queue_capacity is a number (ArrayBlockingQueue), FILCH_UNBOUNDED
 * (LinkedBlockingQueue) or FILCH_HANDOFF (SynchronousQueue). The factory may be NULL.
 *
 * Ownership: End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL, max_threads or unit is not positive, or a setting is outside the
 *               limits of filch_config.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_thread_pool_executor(filch_pool **pool, int core_threads, int max_threads,
                                             int64_t keep_alive, int64_t unit,
                                             size_t queue_capacity,
                                             const filch_thread_factory *factory,
                                             filch_policy policy);

/**
 * Make a pool that runs one task at a time, in order.
 *
 * Its queue is unbounded. It cannot be reconfigured: filch_resize() and every setter return
 * -EPERM, but for filch_set_hooks() and filch_set_timer_shutdown_policy(). The factory may be
 * NULL.
 *
 * Ownership: End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_single_thread_executor(filch_pool **pool,
                                               const filch_thread_factory *factory);

/**
 * Make a pool with a fixed number of workers and an unbounded queue.
 *
 * The first tasks start a worker each, and tasks leave the queue in order. The factory may be
 * NULL. To bound the queue, use filch_new_thread_pool_executor().
 *
 * Ownership: End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL, or threads is not between 1 and FILCH_MAX_THREADS.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_fixed_thread_pool(filch_pool **pool, int threads,
                                          const filch_thread_factory *factory);

/**
 * Make a pool that starts a worker whenever none is idle.
 *
 * It queues nothing, grows up to FILCH_MAX_THREADS, and lets a worker go after 60 idle seconds.
 * The factory may be NULL.
 *
 * Ownership: End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_cached_thread_pool(filch_pool **pool, const filch_thread_factory *factory);

/**
 * Make a pool like Java's ScheduledThreadPoolExecutor.
 *
 * Any pool can run timers: see filch_schedule(). This one has an unbounded queue, and starts a
 * worker per submission up to core_threads. With a core of 0 it has one worker while there is
 * work. The factory may be NULL.
 *
 * Ownership: End the pool with filch_pool_destroy(), which waits for one-shot timers unless
 * filch_set_timer_shutdown_policy() says otherwise.
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL, or core_threads is not between 0 and FILCH_MAX_THREADS.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_scheduled_thread_pool(filch_pool **pool, int core_threads,
                                              const filch_thread_factory *factory);

/**
 * Make a work-stealing pool of a given size.
 *
 * It has the defaults of filch_config_init(), not Java's: tasks run in any order, submitters wait
 * when the queue is full, and shutdown drops timers that are not yet due. If threads is 0, there
 * is one per CPU. The factory may be NULL.
 *
 * Ownership: End the pool with filch_pool_destroy().
 *
 * Returns: 0, with the pool in *pool, or:
 *   -EINVAL     pool is NULL, or threads is not between 0 and FILCH_MAX_THREADS.
 *   -ENOMEM     There is no memory for the pool.
 */
FILCH_API int filch_new_work_stealing_pool(filch_pool **pool, int threads,
                                           const filch_thread_factory *factory);

/**
 * Give a new pool its hooks.
 *
 * The filch_hooks stand for Java's beforeExecute, afterExecute and terminated. They are copied,
 * and replace any that the pool had.
 *
 * Threads: Call this before the pool is shared with other threads.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or hooks is NULL.
 *   -EBUSY      The pool has already had a task or a thread.
 */
FILCH_API int filch_set_hooks(filch_pool *pool, const filch_hooks *hooks);

/**
 * Decide task by task what a saturated pool does.
 *
 * The handler stands for Java's RejectedExecutionHandler. It runs in the submitting call, and
 * returns the filch_policy to apply to that task. It is also told of tasks that come after
 * shutdown, but those get -ESHUTDOWN whatever it returns. To remove it, call filch_set_policy().
 *
 * Ownership: The handler only looks at the task: the policy that it returns settles who owns arg.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or handler is NULL.
 *   -EPERM      The pool is a single-thread executor.
 *   -ENOMEM     There is no memory to record the handler.
 */
FILCH_API int filch_set_rejection_handler(
    filch_pool *pool, filch_policy (*handler)(filch_pool *, filch_task, void *ctx), void *ctx);

/**
 * Choose which timers outlive a shutdown.
 *
 * With run_delayed, one-shot timers still run after filch_shutdown(); without it, those not yet
 * due are dropped. With continue_periodic, periodic timers go on until they are cancelled;
 * without it, each ends after the run that it is in. The pool terminates only once no timer is
 * left. Turning either off after shutdown takes effect at once.
 *
 * Both are off in a pool from filch_pool_create() or filch_new_work_stealing_pool(). The other
 * constructors turn run_delayed on, as Java does.
 *
 * Returns: 0, or:
 *   -EINVAL     pool is NULL.
 */
FILCH_API int filch_set_timer_shutdown_policy(filch_pool *pool, bool run_delayed,
                                              bool continue_periodic);

/**
 * Take a task back out of the queue.
 *
 * The first queued task with this fn and arg is removed, its place is freed, and its future is
 * cancelled. The search takes time in proportion to the queue, removed tasks included, and cannot
 * reach the deque of a work-stealing worker. If you have the future, filch_future_cancel() is
 * quicker.
 *
 * Ownership: A removed task is handed back: arg is yours again, and no drop function or hook is
 * called for it.
 *
 * Returns: True if a task was removed.
 */
FILCH_API bool filch_remove(filch_pool *pool, filch_fn fn, void *arg);

/**
 * Run several tasks, and wait for them all.
 *
 * The array futures receives count settled futures, in the order of tasks. One task's failure
 * cancels nothing. When timeout runs out, the unfinished tasks are cancelled with an interrupt,
 * and the call returns 0 once the running ones have returned. With a timeout of 0 or less, no
 * task runs. A refusal or an interrupt cancels the tasks likewise.
 *
 * Ownership: Unless this returns -EINVAL, each task has by then run, been dropped or been handed
 * back. After 0, give up each future with filch_future_release(); after an error there are none.
 *
 * Returns: 0, also on timeout, or:
 *   -EINVAL     pool is NULL, tasks or futures is NULL while count is not 0, or a task has no fn.
 *   -EINTR      The caller is a task, and was interrupted.
 *   -EAGAIN     The pool refused a task, as filch_execute() describes. That call's -ESHUTDOWN and
 *               -ENOMEM can occur too.
 */
FILCH_API int filch_invoke_all(filch_pool *pool, const filch_task *tasks, size_t count,
                               int64_t timeout, filch_future **futures);

/**
 * Run several tasks, and take the result of the first that succeeds.
 *
 * Unless result is NULL, it receives that result. However the call ends, the unfinished tasks are
 * cancelled with an interrupt, and it returns only when none is running.
 *
 * Ownership: Unless this returns -EINVAL, each task has by then run, been dropped or been handed
 * back. The other tasks' results are discarded, so keep whatever needs freeing in their args.
 *
 * Returns: 0, or:
 *   FILCH_EFAILED  None succeeded, and the last to end failed: see filch_last_failure().
 *   -ECANCELED     None succeeded, and the last to end was dropped or handed back.
 *   -ETIMEDOUT     None succeeded within timeout.
 *   -EINVAL        pool or tasks is NULL, count is 0, or a task has no fn.
 *   -EINTR         The caller is a task, and was interrupted.
 *   -EAGAIN        The pool refused a task, as filch_execute() describes. That call's -ESHUTDOWN
 *                  and -ENOMEM can occur too.
 */
FILCH_API int filch_invoke_any(filch_pool *pool, const filch_task *tasks, size_t count,
                               int64_t timeout, void **result);

typedef struct filch_completions filch_completions;

/**
 * Make a queue that yields futures in the order that they settle.
 *
 * It stands for Java's ExecutorCompletionService. Give it tasks with filch_completions_submit(),
 * and collect them with filch_completions_take(). An event loop can watch
 * filch_completions_fd().
 *
 * Ownership: End the queue with filch_completions_destroy().
 *
 * Returns: 0, with the queue in *queue, or:
 *   -EINVAL     queue or pool is NULL.
 *   -ENOMEM     There is no memory for the queue.
 */
FILCH_API int filch_completions_create(filch_completions **queue, filch_pool *pool);

/**
 * Run fn(arg), and put its future on a completion queue when it settles.
 *
 * The task is admitted to the queue's pool as by filch_submit(). Its future reaches
 * filch_completions_take() exactly once, even if it fails or is cancelled: at once, if that is
 * before it starts. Unless future is NULL, it receives a second handle, with which to cancel the
 * task or give it a deadline.
 *
 * Ownership: On an error fn never runs, and arg is still yours. On success keep arg valid until
 * the future has settled. The second handle needs a filch_future_release() of its own.
 *
 * Returns: 0, or:
 *   -EINVAL     queue or fn is NULL.
 *   -EAGAIN     The pool refused the task, as filch_execute() describes. That call's -ESHUTDOWN,
 *               -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_completions_submit(filch_completions *queue, filch_fn fn, void *arg,
                                       filch_future **future);

/**
 * Give a completion queue a task that has its own drop function.
 *
 * In all else this is filch_completions_submit().
 *
 * Ownership: As for filch_submit_task(). The task has run or been dropped before its future
 * reaches filch_completions_take().
 *
 * Returns: 0, or an error of filch_completions_submit().
 */
FILCH_API int filch_completions_submit_task(filch_completions *queue, filch_task task,
                                            filch_future **future);

/**
 * Take the next settled future from a completion queue.
 *
 * A timeout of 0 only polls. Learn which task it was from filch_future_arg(), and how it ended
 * from filch_future_get(). A worker of the queue's pool that waits FILCH_FOREVER runs the queue's
 * unstarted tasks itself, rather than deadlock.
 *
 * Ownership: Give up the future with filch_future_release().
 *
 * Returns: 0, with the future in *future, or:
 *   -EINVAL     queue or future is NULL.
 *   -ETIMEDOUT  None had settled after timeout.
 *   -EINTR      The caller is a task, and was interrupted.
 */
FILCH_API int filch_completions_take(filch_completions *queue, int64_t timeout,
                                     filch_future **future);

/**
 * Get a descriptor with which poll or epoll can watch a completion queue.
 *
 * It is readable while filch_completions_take() would not wait, and may stay so until a take has
 * found nothing. So when it fires, take with a timeout of 0 until that gives -ETIMEDOUT.
 *
 * Ownership: The descriptor is the queue's, and lasts as long. Don't read or close it.
 *
 * Returns: The descriptor, or:
 *   -EINVAL     queue is NULL.
 *   -EMFILE     No descriptor could be made. Other errors of eventfd() are passed on likewise.
 */
FILCH_API int filch_completions_fd(filch_completions *queue);

/**
 * Wait for a completion queue's tasks, and free the queue.
 *
 * This cancels nothing. Futures that were not taken are released, and their results are lost. A
 * NULL queue is ignored.
 *
 * Threads: No other thread may begin a call on the queue once this one has begun.
 */
FILCH_API void filch_completions_destroy(filch_completions *queue);

FILCH_END_DECLS

#endif
