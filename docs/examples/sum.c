/* Sums 1/1 + 1/2 + ... + 1/N on pools of several sizes, and gets the same bits from each.
 * Usage: sum [N] */
#include "example.h"

#include <filch/executor.h>

#include <stdio.h>

static void add_terms(size_t begin, size_t end, void *acc, void *ctx)
{
    (void)ctx;
    double sum = *(double *)acc;
    for (size_t i = begin; i < end; i++)
        sum += 1.0 / (double)i;
    *(double *)acc = sum;
}

static void add_sums(void *left, const void *right, void *ctx)
{
    (void)ctx;
    *(double *)left += *(const double *)right;
}

int main(int argc, char **argv)
{
    size_t terms = (size_t)number_argument(argc, argv, "the number of terms", 100000000);
    for (int workers = 1; workers <= 8; workers *= 2) {
        filch_pool *pool;
        double sum = 0; /* the identity going in, the result coming out */
        MUST(filch_new_work_stealing_pool(&pool, workers, NULL));
        MUST(filch_parallel_reduce(pool, 1, terms + 1, 0, &sum, sizeof sum, add_terms, add_sums,
                                   NULL));
        MUST(filch_pool_destroy(pool));
        printf("pool of %d: %.17g (%a)\n", workers, sum, sum);
    }
    return 0;
}
