/* A runner, as a child process that plays one round for each request (see workloads/runner.c).
 * Each contestant so has its own heap and threads, and a crash or a hang costs only its cell. */
#ifndef PERF_CHILD_H
#define PERF_CHILD_H

#include "cells.h"
#include "roster.h"

#include <stdio.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    clockid_t cpu_clock;
    int requests;
    FILE *replies;
};

struct round {
    double figure, cpu, p99, p999; /* cpu is per operation */
    int64_t elapsed;               /* from request to reply */
};

enum reply {
    PLAYED,
    SKIPPED,
    FAILED,
};

/* With echo, shows on stderr a command that starts the same runner. */
struct child start_child(const struct entrant *entrant, const struct cell *cell, bool echo);
enum reply play_round(const struct child *child, size_t size, struct round *round);
/* Waits, within reason, until its threads have stopped spinning or compiling. */
void await_quiet(const struct child *child);
/* Whether it ended well. */
bool end_child(const struct child *child);

#endif
