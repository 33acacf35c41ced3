/* What the files of filch's own runner share. */
#ifndef PERF_FILCH_RUNNER_H
#define PERF_FILCH_RUNNER_H

#include "workload.h"

#include <filch/executor.h>
#include <filch/filch.h>

/* Dies, naming the call, unless it returns 0. */
#define MUST(call) must((call), #call)

static inline void must(int code, const char *call)
{
    REQUIRE(code == 0, "%s: %s", call, filch_strerror(code));
}

/* Waits for a future's result, and releases it. */
void *take_result(void *future);

static inline filch_task numbered(size_t number)
{
    return (filch_task){.fn = numbered_task, .arg = to_arg(number)};
}

/* Stops the watch once the numbers below size have been tallied. */
struct outcome finish(struct stopwatch watch, size_t size);

/* Each call must lead to its number being tallied. If gated, it finds every worker busy. */
struct outcome time_each(size_t size, void (*call)(filch_pool *pool, size_t number));
struct outcome time_each_gated(size_t size, void (*call)(filch_pool *pool, size_t number));

/* call is given a burst of numbered tasks, and room for as many futures. */
struct outcome time_bursts(size_t size, void (*call)(filch_task *, filch_future **, size_t));

extern const struct workload filch_workloads[];

#endif
