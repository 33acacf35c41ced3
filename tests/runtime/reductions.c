/* filch_parallel_reduce: the same pieces, combined in the same order, on every run and pool. */
#include "support/unit.h"

SUITE(reductions);

/* An accumulator that only joins neighbours, and whose hash records the shape of the tree. */
struct span {
    size_t begin, end;
    uint64_t shape;
    double sum;
};

static const struct span empty_span = {.begin = 1, .end = 0};

static bool is_empty(const struct span *span)
{
    return span->begin > span->end;
}

static void join_spans(void *left, const void *right, void *ctx)
{
    (void)ctx;
    struct span *into = left;
    const struct span *next = right;
    REQUIRE(!is_empty(next));
    if (is_empty(into))
        into->begin = next->begin;
    else
        REQUIRE(into->end == next->begin);
    into->end = next->end;
    into->shape = (into->shape * 31 + next->shape) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    into->sum += next->sum;
}

/* Sums terms of very different sizes, so that another order would round differently. */
static void sum_piece(size_t begin, size_t end, void *acc, void *is_slow)
{
    struct span *span = acc;
    REQUIRE(is_empty(span) && begin < end);
    if (is_slow && begin == 0)
        sleep_for(2 * MOMENT);
    *span = (struct span){.begin = begin, .end = end, .shape = end};
    for (size_t i = begin; i < end && i - begin < 100000; i++)
        span->sum += (i % 3 ? 1e-3 : -1e9) / (double)(i % 1000 + 1);
}

static struct span reduce(filch_pool *pool, size_t begin, size_t end, size_t grain)
{
    struct span span = empty_span;
    REQUIRE_EQ(filch_parallel_reduce(pool, begin, end, grain, &span, sizeof span, sum_piece,
                                     join_spans, NULL),
               0);
    return span;
}

TestOnBoth(reductions, the_result_has_the_same_bits_on_every_run_and_pool_size)
{
    const size_t grains[] = {0, 7, 1000};
    filch_pool *reference = fixed_pool(FILCH_STEALING, 1);
    for (int workers = 1; workers <= 8; workers += 1 + workers / 3) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        for (size_t run = 0; run < 3 * COUNT_OF(grains); run++) {
            size_t grain = grains[run % COUNT_OF(grains)];
            struct span expected = reduce(reference, 3, 100003, grain);
            struct span actual = reduce(pool, 3, 100003, grain);
            cr_assert(actual.begin == 3 && actual.end == 100003);
            cr_assert_eq(actual.shape, expected.shape);
            cr_assert_eq(actual.sum, expected.sum);
        }
        must_destroy(pool);
    }
    must_destroy(reference);
}

TestOnBoth(reductions, the_result_does_not_depend_on_how_long_the_body_takes)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct span first = reduce(pool, 0, 100, 0);
    for (int run = 0; run < 500; run++)
        cr_assert_eq(reduce(pool, 0, 100, 0).shape, first.shape);
    struct span slow = empty_span;
    cr_assert_eq(
        filch_parallel_reduce(pool, 0, 100, 0, &slow, sizeof slow, sum_piece, join_spans, &slow),
        0);
    cr_assert_eq(slow.shape, first.shape);
    must_destroy(pool);
}

TestOnBoth(reductions, empty_tiny_and_extreme_ranges)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct span span = reduce(pool, 9, 9, 0);
    cr_assert(is_empty(&span));
    span = reduce(pool, 9, 10, SIZE_MAX);
    cr_assert(span.begin == 9 && span.end == 10);
    span = reduce(pool, SIZE_MAX - 1000, SIZE_MAX, 3);
    cr_assert(span.begin == SIZE_MAX - 1000 && span.end == SIZE_MAX);
    span = reduce(pool, 0, SIZE_MAX, SIZE_MAX / 10);
    cr_assert(span.begin == 0 && span.end == SIZE_MAX);
    must_destroy(pool);
}

enum {
    BUCKETS = 1 << 17
}; /* a megabyte: more than a few of them would overflow a stack */

static void count_into_buckets(size_t begin, size_t end, void *acc, void *ctx)
{
    (void)ctx;
    REQUIRE((uintptr_t)acc % _Alignof(max_align_t) == 0);
    for (size_t i = begin; i < end; i++)
        ((uint64_t *)acc)[i % BUCKETS]++;
}

static void add_buckets(void *left, const void *right, void *ctx)
{
    (void)ctx;
    for (size_t i = 0; i < BUCKETS; i++)
        ((uint64_t *)left)[i] += ((const uint64_t *)right)[i];
}

Test(reductions, an_accumulator_may_be_larger_than_a_workers_stack)
{
    filch_config config = fixed_config(FILCH_STEALING, 2);
    config.threads.stack_size = BUCKETS * sizeof(uint64_t) / 2;
    filch_pool *pool = pool_from(config);
    uint64_t *buckets = calloc(BUCKETS, sizeof *buckets);
    REQUIRE(buckets);
    cr_assert_eq(filch_parallel_reduce(pool, 0, (size_t)4 * BUCKETS, BUCKETS / 4, buckets,
                                       BUCKETS * sizeof *buckets, count_into_buckets, add_buckets,
                                       NULL),
                 0);
    for (size_t i = 0; i < BUCKETS; i++)
        REQUIRE_EQ(buckets[i], 4);
    free(buckets);
    must_destroy(pool);
}

static void fail_in_body(size_t begin, size_t end, void *acc, void *ctx)
{
    sum_piece(begin, end, acc, ctx);
    if (begin <= 500 && 500 < end)
        filch_fail(EDOM);
}

static void ignore_spans(void *left, const void *right, void *error)
{
    REQUIRE(left != right);
    if (error)
        filch_fail(*(int *)error);
}

TestOnBoth(reductions, a_failure_in_body_or_combine_is_reported)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    struct span span = empty_span;
    int error = ERANGE;
    cr_assert_eq(filch_parallel_reduce(pool, 0, 1000, 1, &span, sizeof span, fail_in_body,
                                       ignore_spans, NULL),
                 FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), EDOM);
    span = empty_span;
    cr_assert_eq(filch_parallel_reduce(pool, 0, 1000, 1, &span, sizeof span, sum_piece,
                                       ignore_spans, &error),
                 FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), ERANGE);
    must_destroy(pool);
}

Test(reductions, bad_arguments_leave_the_accumulator_alone)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct span span = empty_span;
    const size_t size = sizeof span;
    const int codes[] = {
        filch_parallel_reduce(NULL, 0, 9, 0, &span, size, sum_piece, join_spans, NULL),
        filch_parallel_reduce(pool, 9, 0, 0, &span, size, sum_piece, join_spans, NULL),
        filch_parallel_reduce(pool, 0, 9, 0, NULL, size, sum_piece, join_spans, NULL),
        filch_parallel_reduce(pool, 0, 9, 0, &span, 0, sum_piece, join_spans, NULL),
        filch_parallel_reduce(pool, 0, 9, 0, &span, size, NULL, join_spans, NULL),
        filch_parallel_reduce(pool, 0, 9, 0, &span, size, sum_piece, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        cr_assert_eq(codes[i], -EINVAL, "call %zu", i);
    cr_assert(is_empty(&span));
    must_destroy(pool);
}
