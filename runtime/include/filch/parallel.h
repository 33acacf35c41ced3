/* Parallel calls that return when their work is done: invoke, loops and reductions. */
#ifndef FILCH_PARALLEL_H
#define FILCH_PARALLEL_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * Run fn(arg) inside a pool, and wait for it.
 *
 * This is the way into a computation that uses filch_fork() and filch_join(). Unless result is
 * NULL, it receives what fn returned.
 *
 * From outside the pool the work is admitted as one task, under the pool's policy; it meets no
 * hook and is never handed back. From one of the pool's own workers it is never refused.
 *
 * Ownership: Whatever this returns, none of the work is still running, so arg may be on the stack.
 *
 * Returns: 0, or:
 *   FILCH_EFAILED  fn, or a job forked under it, failed: see filch_last_failure().
 *   -ECANCELED     The work was dropped before it started.
 *   -EINVAL        pool or fn is NULL.
 *   -EAGAIN        The pool refused the work, as filch_execute() describes. That call's
 *                  -ESHUTDOWN, -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_invoke(filch_pool *pool, filch_fn fn, void *arg, void **result);

/**
 * Run a loop on all of a pool's workers.
 *
 * The range from begin up to but not including end is cut into pieces, and body is called once
 * for each, in any order and on several threads at once. A piece has at least grain items, unless
 * the whole range has fewer. With a grain of 0, filch chooses. Loops may nest.
 *
 * The loop is admitted as filch_invoke() describes. If body calls filch_fail(), pieces that have
 * not started may be skipped.
 *
 *     static void halve(size_t begin, size_t end, void *ctx)
 *     {
 *         float *values = ctx;
 *         for (size_t i = begin; i < end; i++)
 *             values[i] /= 2;
 *     }
 *
 *     error = filch_parallel_for(pool, 0, count, 0, halve, values);
 *
 * Ownership: Whatever this returns, no body is still running, so ctx may be on the stack.
 *
 * Returns: 0, or:
 *   FILCH_EFAILED  A body failed: see filch_last_failure().
 *   -ECANCELED     The loop was dropped before it started.
 *   -EINVAL        pool or body is NULL, or begin is greater than end.
 *   -EAGAIN        The pool refused the loop, as filch_execute() describes. That call's
 *                  -ESHUTDOWN, -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_parallel_for(filch_pool *pool, size_t begin, size_t end, size_t grain,
                                 void (*body)(size_t begin, size_t end, void *ctx), void *ctx);

/**
 * Fold a range into one value, in parallel and reproducibly.
 *
 * The accumulator acc is size bytes long. It holds the identity going in, such as 0 for a sum,
 * and the result coming out. The range is cut into pieces as by filch_parallel_for(). Each body
 * call folds a piece into the accumulator that it is given, which starts as a byte-for-byte copy
 * of the identity. Each combine call folds right into left, whose items come just before it, so
 * the operation must be associative but need not commute.
 *
 * The pieces and the order of combining depend on begin, end and grain alone. A floating-point
 * sum therefore has the same bits on every run and every size of pool.
 *
 * Ownership: Whatever this returns, none of the work is still running. After an error, acc holds
 * no useful value.
 *
 * Returns: 0, or:
 *   FILCH_EFAILED  A body or combine call failed: see filch_last_failure().
 *   -ECANCELED     The reduction was dropped before it started.
 *   -EINVAL        pool, acc, body or combine is NULL, size is 0, or begin is greater than end.
 *   -EAGAIN        The pool refused the reduction, as filch_execute() describes. That call's
 *                  -ESHUTDOWN, -EINTR and -ENOMEM can occur too.
 */
FILCH_API int filch_parallel_reduce(filch_pool *pool, size_t begin, size_t end, size_t grain,
                                    void *acc, size_t size,
                                    void (*body)(size_t begin, size_t end, void *acc, void *ctx),
                                    void (*combine)(void *left, const void *right, void *ctx),
                                    void *ctx);

FILCH_END_DECLS

#endif
