/* Builds pools, and wraps the calls that a test needs to succeed. */
#ifndef SUPPORT_POOLS_H
#define SUPPORT_POOLS_H

#include "support/sync.h"

#include <filch/filch.h>

/* The native defaults, with this discipline and this many threads. */
filch_config fixed_config(filch_scheduling scheduling, int threads);
/* Java's admission: FILCH_GROW_WHEN_FULL and FILCH_ABORT. */
filch_config classic_config(filch_scheduling scheduling, int core, int max, size_t capacity);

filch_pool *pool_from(filch_config config);
filch_pool *fixed_pool(filch_scheduling scheduling, int threads);
filch_pool *classic_pool(filch_scheduling scheduling, int core, int max, size_t capacity);

/* Holds `count` more workers at the gate, and returns once they are there. */
void occupy(filch_pool *pool, struct gate *gate, int count);
/* Waits until the pool is idle, and returns its counters. */
filch_stats stats_at_rest(filch_pool *pool);
filch_stats stats_of(const filch_pool *pool);
void must_destroy(filch_pool *pool);

void must_execute(filch_pool *pool, filch_fn fn, void *arg);
filch_future *must_submit(filch_pool *pool, filch_fn fn, void *arg);
filch_future *must_submit_task(filch_pool *pool, filch_task task);
filch_future *must_schedule(filch_pool *pool, int64_t delay, filch_fn fn, void *arg);
filch_group *must_create_group(filch_pool *pool);

/* Waits for the future to settle, releases it, and returns what filch_future_get did. */
int finish(filch_future *future);
/* The same, after a cancel with interrupt that must succeed. */
int cancel_and_finish(filch_future *future);
/* Runs fn as a task that must succeed, and returns its result. */
void *run_on(filch_pool *pool, filch_fn fn, void *arg);

#endif
