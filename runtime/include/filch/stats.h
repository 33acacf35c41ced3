/* Seeing inside a running pool. */
#ifndef FILCH_STATS_H
#define FILCH_STATS_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

/**
 * The figures of a whole pool.
 *
 * They come from filch_pool_stats(). The fields from completed to steals only grow.
 */
typedef struct {
    int core_threads;
    int max_threads;
    int threads;         /* live workers */
    int active_threads;  /* workers in a task or hook */
    int largest_threads; /* the peak of threads */
    uint64_t queued;     /* accepted and not started, timers included */
    uint64_t completed;  /* runs that ended on a worker, failed ones included */
    uint64_t rejected;   /* refusals and uses of a policy, but no BLOCK that got in */
    uint64_t failed;     /* runs that called filch_fail() */
    uint64_t dropped;    /* accepted tasks that were dropped */
    uint64_t steals;     /* times that a worker took work from another */
    uint64_t timers;     /* pending timers */
    uint64_t reserved[15];
} filch_stats;

/**
 * The figures of one worker.
 *
 * They come from filch_pool_worker_stats().
 */
typedef struct {
    int id;                /* the M in its name, NAME-M */
    bool active;           /* in a task or hook */
    uint64_t tasks;        /* runs that it has ended */
    uint64_t steals;       /* times that it took work from another worker */
    uint64_t parks;        /* times that it went to sleep for lack of work */
    int64_t parked_time;   /* nanoseconds that it slept */
    uint64_t deque_length; /* tasks that wait in its deque */
    uint64_t reserved[8];
} filch_worker_stats;

/**
 * Read a pool's sizes and counters.
 *
 * This stops no worker, and may be called at any time. The figures in filch_stats are exact while
 * the pool is at rest; under load they are read one after another, and need not add up.
 *
 * Returns: 0, or:
 *   -EINVAL     pool or stats is NULL.
 */
FILCH_API int filch_pool_stats(const filch_pool *pool, filch_stats *stats);

/**
 * Read the counters of each of a pool's workers.
 *
 * This fills one filch_worker_stats for each live worker, up to capacity of them. It stops no
 * worker, and may be called at any time. With a capacity of 0, workers may be NULL.
 *
 * Returns: The number of live workers, which may be more than capacity, or:
 *   -EINVAL     pool is NULL, capacity is negative, or it is positive while workers is NULL.
 */
FILCH_API int filch_pool_worker_stats(const filch_pool *pool, filch_worker_stats *workers,
                                      int capacity);

FILCH_END_DECLS

#endif
