/* Futures: waiting for one task, cancelling it, and hearing of its end. */
#ifndef FILCH_FUTURE_H
#define FILCH_FUTURE_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * How a future has settled.
 *
 * A future settles once, and only when filch has finished with the task's arg. Cancellation
 * outranks failure.
 */
typedef enum {
    FILCH_PENDING,   /* not yet: the task is queued or running */
    FILCH_SUCCEEDED, /* the task returned */
    FILCH_FAILED,    /* the task called filch_fail() */
    FILCH_CANCELLED, /* the task was cancelled, dropped or handed back */
} filch_outcome;

/**
 * Wait for a task's result.
 *
 * Unless result is NULL, it receives what the task returned. A task that was cancelled in mid-run
 * yields its return value too, so that you can free it. A settled future gives the same answer to
 * every call, from any number of threads. A wait that ends early leaves the task alone.
 *
 * A worker that waits FILCH_FOREVER for an unstarted task of its own pool runs that task itself,
 * out of turn, rather than deadlock. It never runs a timer early, nor a periodic one.
 *
 * Ownership: After 0, FILCH_EFAILED or -ECANCELED the future has settled, and the task's arg may
 * be freed. The future must still be given up with filch_future_release().
 *
 * Returns: 0 if the task succeeded, or:
 *   FILCH_EFAILED  The task failed: see filch_last_failure().
 *   -ECANCELED     The task was cancelled, dropped or handed back.
 *   -ETIMEDOUT     The future had not settled after timeout.
 *   -EINTR         The timeout is finite, and the caller is a task that was interrupted.
 *   -EINVAL        future is NULL.
 */
FILCH_API int filch_future_get(filch_future *future, int64_t timeout, void **result);

/**
 * Cancel a task or timer.
 *
 * A task that has not started never will. It is dropped, its place in the queue is freed, and its
 * future settles, all before this call returns.
 *
 * A running task goes on, and its future stays FILCH_PENDING until the task returns, and then
 * settles as FILCH_CANCELLED. If interrupt is true, the task is also asked to stop: see
 * filch_interrupted(). A later call can still add the interrupt.
 *
 * Returns: True if this call cancelled it; false if it had settled or was already cancelled.
 */
FILCH_API bool filch_future_cancel(filch_future *future, bool interrupt);

/**
 * Give a task a deadline.
 *
 * Unless the future has settled after delay, it is cancelled with an interrupt, as by
 * filch_future_cancel(). That happens on time even if every worker is busy. Together with
 * filch_interrupt_fd(), a deadline also ends a blocked poll(). It holds through a shutdown, and
 * ends when the future settles.
 *
 * Returns: 0, also if the future has already settled, or:
 *   -EINVAL     future is NULL.
 *   -EAGAIN     The timer thread cannot be started.
 *   -ENOMEM     There is no memory for the deadline.
 */
FILCH_API int filch_future_cancel_after(filch_future *future, int64_t delay);

/**
 * Ask how a future has settled, without waiting.
 *
 * Returns: A filch_outcome. Any but FILCH_PENDING is final.
 */
FILCH_API filch_outcome filch_future_outcome(const filch_future *future);

/**
 * Get the argument that a future's task was submitted with.
 *
 * This tells you which request a future belongs to, in a callback or after
 * filch_completions_take().
 *
 * Returns: The arg, whether or not the future has settled.
 */
FILCH_API void *filch_future_arg(const filch_future *future);

/**
 * Have a function called when a future settles.
 *
 * The call done(future, ctx) is made once, whatever the outcome, on the thread that settles the
 * future; or inside this call, if it has already settled. A future may have many callbacks.
 * Keep them short, as they hold up a worker.
 *
 * Ownership: The future is valid during the callback, even if you have released it. Note that
 * filch_future_get() does not wait for callbacks, so its return is no licence to free ctx.
 *
 * Returns: 0, or one of these, in which case done is never called:
 *   -EINVAL     future or done is NULL.
 *   -ENOMEM     There is no memory to record the callback.
 */
FILCH_API int filch_future_on_done(filch_future *future, void (*done)(filch_future *, void *ctx),
                                   void *ctx);

/**
 * Give up a future.
 *
 * Release each future once, at any time: before its task has run, or after its pool has been
 * destroyed. This does not cancel the task. A NULL future is ignored.
 */
FILCH_API void filch_future_release(filch_future *future);

FILCH_END_DECLS

#endif
