/**
 * filch: a lock-free work-stealing thread pool.
 *
 * A pool runs tasks on worker threads. Make one with filch_pool_create(), give it work with
 * filch_execute() or filch_submit(), and end it with filch_pool_destroy(). This header declares
 * the whole native API; <filch/executor.h> adds the constructors and bulk calls of Java's
 * executors.
 *
 * Errors: A call that can fail returns 0 or a negative errno value, which filch_strerror()
 * describes. A bad argument gives -EINVAL and changes nothing. No call prints, exits or aborts,
 * though liburcu aborts if it has no memory to register a new thread.
 *
 * Time: A time is an int64_t count of nanoseconds on the monotonic clock, such as
 * 5 * FILCH_SECONDS. Sums saturate, so FILCH_FOREVER means never. A wait with a timeout of 0 or
 * less only polls; one that runs out gives -ETIMEDOUT, and never early.
 *
 * Ownership: If a submitting call fails, the task never runs, no hook sees it, and its arg is
 * still the caller's. If it returns 0, exactly one of three things happens. The task runs; or
 * filch_shutdown_now() or filch_remove() hands it back; or it is dropped, which calls its own
 * drop function if it has one, and the on_drop hook if not. Its future always settles, and only
 * after the task, the after_execute hook or the drop has returned.
 *
 * Threads: Every call is safe from any thread or task, unless its page says otherwise. A task
 * sees all that was written before it was submitted, and whoever waits for it sees all that it
 * wrote. A waiter may free a future, job, group or pool as soon as its wait returns.
 *
 * Signals: No call may be made from a signal handler. Workers block asynchronous signals, and a
 * signal ends no wait.
 *
 * Processes: In the child of a fork(), inherited pools refuse work with -ESHUTDOWN and are
 * destroyed at once, and new pools work. A pool's threads never keep a process alive.
 */
#ifndef FILCH_FILCH_H
#define FILCH_FILCH_H

#include <filch/base.h>
#include <filch/config.h>
#include <filch/fork.h>
#include <filch/future.h>
#include <filch/group.h>
#include <filch/parallel.h>
#include <filch/pool.h>
#include <filch/stats.h>
#include <filch/submit.h>
#include <filch/task.h>
#include <filch/timer.h>

#endif
