/* What a workload is given, and what it reports. Each one checks its own result, or dies. */
#ifndef PERF_WORKLOAD_H
#define PERF_WORKLOAD_H

#include "contestant.h"

/* The runner's one assignment. Tasks read it, so nothing writes it while the clock runs. */
extern struct trial {
    _Alignas(LINE_PAIR) struct contestant contestant;
    struct pool_shape shape;
    void *pool;       /* kept from round to round; see open_pool */
    size_t producers; /* threads that submit */
    size_t burst;     /* tasks submitted before waiting for them */
    size_t gap;       /* ns between arrivals or bursts, or a timer's delay */
    size_t steps;     /* of churn, in each task */
} trial;

struct outcome {
    size_t operations;
    double figure; /* ns per operation, unless the workload says otherwise */
    int64_t cpu;   /* ns in all, over every thread */
    double p99, p999;
};

struct workload {
    const char *name; /* NULL ends a table */
    struct outcome (*run)(size_t size);
    unsigned needs; /* of enum ability */
};

extern const struct workload task_workloads[], latency_workloads[], footprint_workloads[],
    parallel_workloads[], job_workloads[];

/* Sets trial.pool and returns it, creating the pool in the first round. */
void *open_pool(enum pool_kind kind);
void flush_pool(void);

/* submit and get, for pools that have no futures. */
void *promise_submit(void *pool, task_fn fn, void *arg);
void *promise_get(void *future);

struct stopwatch {
    int64_t cpu, wall;
};

struct stopwatch start_stopwatch(void);
struct outcome stop_stopwatch(struct stopwatch watch, size_t operations);

/* How many of size operations belong to the burst that starts at done. */
static inline size_t next_burst(size_t done, size_t size)
{
    return size - done < trial.burst ? size - done : trial.burst;
}

/* The tally shows that tasks ran, with no shared write: each thread counts on a line of its own.
 * It is reset before each round. */
void tally_reset(void);
void tally_add(uint64_t value);
uint64_t tally_count(void);
void tally_await(uint64_t count);
void tally_check(uint64_t count, uint64_t sum);
void tally_check_numbered(uint64_t count); /* the values were 0 to count - 1 */

/* Churns for trial.steps, tallies its argument and returns it. */
void *numbered_task(void *number);

/* Occupies every worker of a pool until gate_open. These tasks are not tallied. */
void gate_close(void *pool);
void gate_open(void);

#endif
