/* Fork-join: splitting a task into jobs that idle workers can steal. */
#ifndef FILCH_FORK_H
#define FILCH_FORK_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * The storage for one forked job.
 *
 * It usually lives on the stack of the function that calls filch_fork() and filch_join(). Its
 * fields are private.
 */
typedef struct filch_internal_job filch_job;

/**
 * Let another worker run fn(arg) while the caller goes on.
 *
 * This cannot fail, and allocates only to grow the worker's deque. Off a worker, the job just runs
 * on the calling thread: enter a pool with filch_invoke(). A job is never dropped and meets no
 * hook. If it calls filch_fail(), the task or invoke that it was forked under fails.
 *
 * With GCC and Clang this call and filch_join() are inline, unless FILCH_NO_INLINE is defined.
 * The library exports both as well.
 *
 * Ownership: Pass every job to filch_join() before its storage ends, in any order.
 */
FILCH_API void filch_fork(filch_job *job, filch_fn fn, void *arg);

/**
 * Finish a forked job and get its result.
 *
 * If no worker has taken the job since filch_fork(), the caller runs it. While it waits, the
 * caller never runs unrelated work, so it may hold a lock.
 *
 * Returns: What the job's function returned.
 */
FILCH_API void *filch_join(filch_job *job);

FILCH_END_DECLS

#include <filch/fork_inline.h>

#endif
