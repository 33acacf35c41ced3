/* Timers: tasks that run later, or again and again, on any pool. */
#ifndef FILCH_TIMER_H
#define FILCH_TIMER_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * Run fn(arg) once, after a delay.
 *
 * Timers fall due in order and never early; ties go by order of submission. A negative delay
 * counts as 0, and FILCH_FOREVER means never. A timer takes no place in the queue and meets no
 * policy, and no long task holds it up while a worker is free. For what becomes of it at
 * shutdown, see filch_shutdown(). If memory runs out, a timer waits for it, or after shutdown is
 * dropped. Pass a NULL future if you want none.
 *
 * Ownership: On an error fn never runs, and arg is still yours. On success keep arg valid until
 * the timer has run, been handed back, or been dropped, which calls the on_drop hook. Give up a
 * future with filch_future_release().
 *
 * Returns: 0, or:
 *   -EINVAL     pool or fn is NULL.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EAGAIN     A thread that the timer needs cannot be started.
 *   -ENOMEM     There is no memory for the timer.
 */
FILCH_API int filch_schedule(filch_pool *pool, int64_t delay, filch_fn fn, void *arg,
                             filch_future **future);

/**
 * Run fn(arg) again and again, on a fixed timetable.
 *
 * Counting from this call, run k is due at first + k * period. Runs never overlap and none is
 * skipped, so after a long one the next follow at once until the series has caught up. Each run
 * sees what the one before it wrote. In other ways this is like filch_schedule().
 *
 * The series ends when it is cancelled, when a run calls filch_fail(), or at shutdown. Its future
 * therefore never succeeds. Pass a NULL future if you want none.
 *
 * Ownership: On an error fn never runs, and arg is still yours. On success the series is dropped
 * once, after its last run, which calls the on_drop hook; or else it is handed back. Keep arg
 * valid until then.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or fn is NULL, or period is not positive.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EAGAIN     A thread that the timer needs cannot be started.
 *   -ENOMEM     There is no memory for the timer.
 */
FILCH_API int filch_schedule_at_fixed_rate(filch_pool *pool, int64_t first, int64_t period,
                                           filch_fn fn, void *arg, filch_future **future);

/**
 * Run fn(arg) again and again, with a fixed pause between runs.
 *
 * The first run is due after first, and each later one delay after the previous run has ended.
 * The series ends when it is cancelled, when a run calls filch_fail(), or at shutdown. Pass a
 * NULL future if you want none.
 *
 * Ownership: As for filch_schedule_at_fixed_rate(): keep arg valid until the series has been
 * dropped or handed back.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or fn is NULL, or delay is not positive.
 *   -ESHUTDOWN  The pool has been shut down.
 *   -EAGAIN     A thread that the timer needs cannot be started.
 *   -ENOMEM     There is no memory for the timer.
 */
FILCH_API int filch_schedule_with_fixed_delay(filch_pool *pool, int64_t first, int64_t delay,
                                              filch_fn fn, void *arg, filch_future **future);

/**
 * Get the time left until a timer is due.
 *
 * For a periodic timer, that is until its next run. See filch_schedule().
 *
 * Returns: The due time minus filch_now(), which is negative once it has passed; or 0 if the
 * future is not a timer's.
 */
FILCH_API int64_t filch_future_delay(const filch_future *future);

FILCH_END_DECLS

#endif
