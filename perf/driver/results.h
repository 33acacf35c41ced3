/* A run's results: one flat row for each contestant in each cell, as JSON and CSV hold them. */
#ifndef PERF_RESULTS_H
#define PERF_RESULTS_H

#include "basics.h"

#include <stdio.h>

enum {
    TEXT_SIZE = 128,
    LONG_TEXT_SIZE = 512,
};

/* Of the ratios, more is better for the row's contestant, and 0 means that there is none. */
struct row {
    char part[TEXT_SIZE], workload[TEXT_SIZE], settings[TEXT_SIZE], about[TEXT_SIZE];
    char unit[TEXT_SIZE], contestant[TEXT_SIZE];
    double cell;               /* its number in this run */
    double task_ns, size;      /* size: of the last round */
    double rounds;             /* how many were timed */
    double median, low, high;  /* of the rounds' figures */
    double cpu, p99, p999;     /* medians over the rounds; cpu is ns per operation */
    double line_trip;          /* ns; the median of a probe before each round */
    double vs_mutex, vs_best;  /* against the mutex pool, and the best other peer */
    double vs_filch;           /* against the native pool */
    char best_peer[TEXT_SIZE]; /* for the classic pool, the best that keeps order */
    char target[TEXT_SIZE], verdict[TEXT_SIZE];
};

struct results {
    char machine[LONG_TEXT_SIZE], software[LONG_TEXT_SIZE];
    double wake_up; /* ns */
    struct row *rows;
    size_t count;
};

/* Neighbouring rows: those of one cell, say. */
struct rows {
    struct row *first;
    size_t count;
};

#define SET_TEXT(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

struct row *add_row(struct results *results);
struct rows cell_at(const struct results *results, size_t index); /* the cell that starts there */
const struct row *find_row(struct rows cell, const char *contestant); /* may be NULL */

/* Whether the medians differ by over a tenth, and every round of row was worse than every one of
 * other's. */
bool worse_beyond_noise(const struct row *row, const struct row *other);

void write_json(FILE *file, const struct results *results);
void write_csv(FILE *file, const struct results *results);
void read_json(const char *path, struct results *results);

#endif
