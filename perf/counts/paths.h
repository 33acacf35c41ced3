/* The paths through the library, and a counted run of one. */
#ifndef COUNTS_PATHS_H
#define COUNTS_PATHS_H

#include "perf/counts/ledger.h"

#include <stddef.h>

struct path {
    const char *name;
    const char *workload;
    size_t size;
    const char *contestant; /* NULL: the native pool */
    size_t producers, capacity, burst, steps;
};

extern const struct path paths[];
extern const size_t path_count;

struct run {
    size_t workers;
    size_t tasks;
    struct counts counts;
};

/* Warms a fresh pool up, and then counts about size tasks. */
struct run count_path(const struct path *path, size_t workers, size_t size);

#endif
