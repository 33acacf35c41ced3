/* The recursive workloads, in the common ground of C and C++.
 *
 * A contestant includes this and defines fork_both, so that its fork and join are compiled into
 * the recursion as they would be in a user's program. */
#ifndef PERF_RECURSION_H
#define PERF_RECURSION_H

#include "problems.h"

/* Runs fn(left) and fn(right), perhaps in parallel, and returns the sum of their results. */
__attribute__((always_inline)) static inline size_t fork_both(task_fn fn, void *left, void *right);

/* Each step stays one real call: not inlined, and with no sum left over to turn into a loop. */
__attribute__((noinline)) static void *fib(void *arg)
{
    size_t n = from_arg(arg);

    if (n < 2)
        return arg;
    size_t sum = fork_both(fib, to_arg(n - 1), to_arg(n - 2));
    __asm__ volatile("" : "+r"(sum));
    return to_arg(sum);
}

/* Counts the nodes of a tree in which each divides its descendants at random. */
static void *walk_tree(void *arg)
{
    const struct subtree *tree = (const struct subtree *)arg;
    uint64_t hash = churn(tree->seed, tree->steps);
    size_t on_left = (size_t)((hash >> 32) * tree->nodes >> 32);
    struct subtree left = {on_left, hash + 1, tree->steps};
    struct subtree right = {tree->nodes - 1 - on_left, hash + 2, tree->steps};

    if (left.nodes && right.nodes)
        return to_arg(1 + fork_both(walk_tree, &left, &right));
    if (left.nodes || right.nodes)
        return to_arg(1 + from_arg(walk_tree(left.nodes ? &left : &right)));
    return to_arg(1);
}

static void *count_queens(void *arg)
{
    const int parallel_rows = 4;
    const struct board *board = (const struct board *)arg;

    if (!board->candidates || __builtin_popcount(board->columns) >= parallel_rows)
        return to_arg(count_queens_serially(board));
    struct board with = board_with_queen(board, board->candidates & -board->candidates);
    struct board without = *board;
    without.candidates &= without.candidates - 1;
    return to_arg(fork_both(count_queens, &with, &without));
}

enum {
    INSERTION_LIMIT = 16,
    SERIAL_LIMIT = 2048,
};

static void *merge(void *arg)
{
    const struct merging *job = (const struct merging *)arg;
    struct merging low;
    struct merging high;

    if (job->a_count <= SERIAL_LIMIT) {
        merge_serially(job);
    } else {
        split_merging(job, &low, &high);
        fork_both(merge, &low, &high);
    }
    return NULL;
}

static void *merge_sort(void *arg)
{
    const struct sorting *job = (const struct sorting *)arg;
    size_t half = job->count / 2;
    struct sorting low = {job->values, job->spare, half, !job->into_spare};
    struct sorting high = {job->values + half, job->spare + half, job->count - half,
                           !job->into_spare};

    if (job->count <= INSERTION_LIMIT) {
        sort_by_insertion(job);
        return NULL;
    }
    if (job->count <= SERIAL_LIMIT) {
        merge_sort(&low);
        merge_sort(&high);
    } else {
        fork_both(merge_sort, &low, &high);
    }
    const uint32_t *halves = job->into_spare ? job->values : job->spare;
    struct merging both = {halves, halves + half, low.count, high.count,
                           job->into_spare ? job->spare : job->values};
    return merge(&both);
}

static const struct recursion recursion = {fib, walk_tree, count_queens, merge_sort};

#endif
