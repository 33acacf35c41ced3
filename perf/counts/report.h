/* Prints the counts, and the ceilings that they predict. */
#ifndef COUNTS_REPORT_H
#define COUNTS_REPORT_H

#include "perf/counts/paths.h"
#include "perf/driver/table.h"

enum pool_size {
    WITH_2,
    WITH_8,
    WITH_64,
    POOL_SIZES
};

struct finding {
    const char *path;
    struct run runs[POOL_SIZES];
};

struct transfer {
    double time; /* ns for a cache line to go from one CPU to another */
    bool measured;
};

void print_counts(struct page page, const struct finding *findings, size_t count);
void print_ceilings(struct page page, const struct finding *findings, size_t count,
                    struct transfer transfer);

#endif
