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

extern const struct workload filch_workloads[];

#endif
