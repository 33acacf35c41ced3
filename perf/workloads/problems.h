/* The divide-and-conquer problems, and their serial parts, which every contestant shares. */
#ifndef PERF_PROBLEMS_H
#define PERF_PROBLEMS_H

#include "contestant.h"

#ifdef __cplusplus
extern "C" {
#endif

struct subtree {
    size_t nodes;
    uint64_t seed;
    size_t steps; /* of churn, at each node */
};

/* The next row of a chess board, one bit a square. */
struct board {
    uint32_t all, columns, left_diagonals, right_diagonals;
    uint32_t candidates; /* the safe squares still to try */
};

struct board board_with_queen(const struct board *board, uint32_t square);
size_t count_queens_serially(const struct board *board);

struct sorting {
    uint32_t *values, *spare;
    size_t count;
    bool into_spare; /* where the sorted values go */
};

struct merging {
    const uint32_t *a, *b;
    size_t a_count, b_count;
    uint32_t *out;
};

void sort_by_insertion(const struct sorting *job);
void merge_serially(const struct merging *job);
void split_merging(const struct merging *job, struct merging *low, struct merging *high);

#ifdef __cplusplus
}
#endif
#endif
