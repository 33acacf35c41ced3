/* The plan: each cell is one workload at one setting, with the targets that filch has there. */
#ifndef PERF_CELLS_H
#define PERF_CELLS_H

#include "basics.h"

struct settings {
    size_t workers;   /* 0 in the tables: one per CPU */
    size_t producers; /* 0 in the tables: 1 */
    size_t capacity;  /* 0: the pool's default */
    size_t burst;     /* 0 in the tables: 1 */
    size_t gap;       /* ns */
    size_t task;      /* ns of busy work in each */
    bool one_cpu, busy_neighbour;
};

enum sizing {
    FIT_ROUND, /* as much of size as each contestant gets through in a round's time */
    EXACT,     /* size, for all */
    ONCE,      /* size, in a single round with no warm-up */
};

enum quantity {
    FIGURE,
    CPU,
    P99,
};

enum target_kind {
    NO_TARGET,
    TIMES_BETTER, /* than the rival, by at least value */
    AT_MOST,      /* value */
    NOT_BEHIND,   /* the rival, by more than the noise */
};

struct target {
    enum target_kind kind;
    double value;
    const char *rival; /* NULL: the best peer */
    enum quantity quantity;
};

struct cell {
    const char *part, *name;
    const char *workload; /* the runners' name for it; NULL in the tables: the same */
    const char *about;
    const char *unit; /* NULL in the tables: ns per task */
    struct settings settings;
    size_t size;
    enum sizing sizing;
    int64_t round_time;  /* 0 in the tables: the usual */
    const char *only;    /* the peers that play, with commas between; NULL: all that can */
    bool has_baseline;   /* serial plays too */
    bool figure_is_cpu;  /* judged by CPU time, not wall time */
    bool has_tail;       /* p99 and p99.9 are reported */
    bool classic_target; /* the classic pool has the targets too */
    struct target targets[2];
};

enum {
    MAX_CELLS = 256
};

struct plan {
    struct cell cells[MAX_CELLS];
    size_t count, cpus;
};

void plan_everything(struct plan *plan, size_t cpus);

/* For cells.c and sweep.c. */
void add_cell(struct plan *plan, const char *part, struct cell cell);
void add_sweep(struct plan *plan);

#endif
