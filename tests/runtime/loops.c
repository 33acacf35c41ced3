/* filch_parallel_for: coverage, grain, nesting, extreme ranges and early stops. */
#include "support/unit.h"

SUITE(loops);

struct coverage {
    size_t begin, end, grain;
    unsigned char *visits; /* if set, one count per item */
    atomic_size_t items;
};

static void cover(size_t begin, size_t end, void *ctx)
{
    struct coverage *coverage = ctx;
    REQUIRE(coverage->begin <= begin && begin < end && end <= coverage->end);
    bool is_whole_range = begin == coverage->begin && end == coverage->end;
    REQUIRE(end - begin >= coverage->grain || is_whole_range);
    coverage->items += end - begin;
    for (size_t i = begin; coverage->visits && i < end; i++)
        coverage->visits[i - coverage->begin]++;
}

static void require_coverage(filch_pool *pool, size_t begin, size_t count, size_t grain)
{
    struct coverage coverage = {begin, begin + count, grain, calloc(count + 1, 1), 0};
    REQUIRE(coverage.visits);
    REQUIRE_EQ(filch_parallel_for(pool, begin, begin + count, grain, cover, &coverage), 0);
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQ(coverage.visits[i], 1);
    free(coverage.visits);
}

TestOnBoth(loops, each_item_is_visited_once_in_pieces_of_at_least_grain)
{
    const size_t counts[] = {0, 1, 2, 3, 7, 64, 199, 1000, 4097, 100003};
    const size_t grains[] = {0, 1, 2, 3, 100, 4096, SIZE_MAX / 2 + 1, SIZE_MAX};
    for (int workers = 1; workers <= 3; workers += 2) {
        filch_pool *pool = fixed_pool(scheduling, workers);
        for (size_t c = 0; c < COUNT_OF(counts); c++) {
            for (size_t g = 0; g < COUNT_OF(grains); g++) {
                require_coverage(pool, 5, counts[c], grains[g]);
                require_coverage(pool, SIZE_MAX - counts[c], counts[c], grains[g]);
            }
        }
        must_destroy(pool);
    }
}

TestOnBoth(loops, the_widest_range_is_covered)
{
    const size_t grains[] = {0, SIZE_MAX / 1000, SIZE_MAX / 2, SIZE_MAX};
    filch_pool *pool = fixed_pool(scheduling, 2);
    for (size_t g = 0; g < COUNT_OF(grains); g++) {
        struct coverage coverage = {.end = SIZE_MAX, .grain = grains[g]};
        cr_assert_eq(filch_parallel_for(pool, 0, SIZE_MAX, grains[g], cover, &coverage), 0);
        cr_assert_eq(coverage.items, SIZE_MAX);
    }
    must_destroy(pool);
}

Test(loops, bad_arguments_and_a_shut_down_pool_run_nothing)
{
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    struct coverage coverage = {.end = 10};
    cr_assert_eq(filch_parallel_for(NULL, 0, 10, 0, cover, &coverage), -EINVAL);
    cr_assert_eq(filch_parallel_for(pool, 0, 10, 0, NULL, &coverage), -EINVAL);
    cr_assert_eq(filch_parallel_for(pool, 10, 9, 0, cover, &coverage), -EINVAL);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_parallel_for(pool, 0, 10, 0, cover, &coverage), -ESHUTDOWN);
    must_destroy(pool);
    cr_assert_eq(coverage.items, 0);
}

struct nest {
    filch_pool *pool;
    int depth;
    atomic_int *leaves;
};

static void loop_inside(size_t begin, size_t end, void *ctx)
{
    struct nest inner = *(struct nest *)ctx;
    inner.depth--;
    for (size_t i = begin; i < end; i++) {
        if (inner.depth == 0)
            count_call(inner.leaves);
        else
            REQUIRE_EQ(filch_parallel_for(inner.pool, 0, 10, i % 2, loop_inside, &inner), 0);
    }
}

TestOnBoth(loops, loops_nest_even_on_one_worker_with_no_queue)
{
    for (int workers = 1; workers <= 4; workers *= 2) {
        atomic_int leaves = 0;
        struct nest nest = {classic_pool(scheduling, workers, workers, FILCH_HANDOFF), 4, &leaves};
        cr_assert_eq(filch_parallel_for(nest.pool, 0, 10, 1, loop_inside, &nest), 0);
        cr_assert_eq(leaves, 10000);
        cr_assert_leq(stats_of(nest.pool).largest_threads, workers);
        must_destroy(nest.pool);
    }
}

static void meet_per_item(size_t begin, size_t end, void *latch)
{
    for (size_t i = begin; i < end; i++)
        latch_meet(latch);
}

TestOnBoth(loops, with_a_grain_of_one_blocked_items_hold_back_no_others)
{
    filch_pool *pool = fixed_pool(scheduling, 4);
    struct latch all = {.parties = 4};
    cr_assert_eq(filch_parallel_for(pool, 0, 4, 1, meet_per_item, &all), 0);
    must_destroy(pool);
}

struct crew {
    atomic_int workers;
    size_t first_slow_item;
};

/* Slow items stay slow until three threads have each run one. */
static void wait_for_a_crew(size_t begin, size_t end, void *ctx)
{
    static _Thread_local struct crew *joined;
    struct crew *crew = ctx;
    for (size_t i = begin > crew->first_slow_item ? begin : crew->first_slow_item; i < end; i++) {
        crew->workers += joined != crew;
        joined = crew;
        if (crew->workers < 3)
            sleep_for(MOMENT);
    }
}

TestOnBoth(loops, with_no_grain_slow_items_spread_over_the_workers_even_if_skewed)
{
    struct crew crews[] = {{.first_slow_item = 0}, {.first_slow_item = 9000}};
    filch_pool *pool = fixed_pool(scheduling, 3);
    for (size_t i = 0; i < COUNT_OF(crews); i++) {
        cr_assert_eq(filch_parallel_for(pool, 0, 10000, 0, wait_for_a_crew, &crews[i]), 0);
        cr_assert_geq(crews[i].workers, 3);
    }
    must_destroy(pool);
}

TestOnBoth(loops, a_body_that_was_quick_is_still_spread_once_it_turns_slow)
{
    struct crew quick = {.first_slow_item = SIZE_MAX};
    struct crew crew = {0};
    filch_pool *pool = fixed_pool(scheduling, 3);
    for (int i = 0; i < 1000; i++)
        cr_assert_eq(filch_parallel_for(pool, 0, 300, 0, wait_for_a_crew, &quick), 0);
    cr_assert_eq(filch_parallel_for(pool, 0, 300, 0, wait_for_a_crew, &crew), 0);
    cr_assert_geq(crew.workers, 3);
    must_destroy(pool);
}

struct failing_loop {
    atomic_size_t calls;
    atomic_int running;
};

static void fail_from_the_hundredth_call(size_t begin, size_t end, void *ctx)
{
    struct failing_loop *loop = ctx;
    REQUIRE(begin < end);
    loop->running++;
    if (++loop->calls >= 100) {
        filch_fail(ERANGE);
        sleep_for(FILCH_MILLISECONDS);
    }
    loop->running--;
}

TestOnBoth(loops, a_failure_stops_the_loop_early_with_no_body_left_running)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    struct failing_loop loop = {0};
    cr_assert_eq(filch_parallel_for(pool, 0, 1 << 30, 1, fail_from_the_hundredth_call, &loop),
                 FILCH_EFAILED);
    cr_assert_eq(loop.running, 0);
    cr_assert_eq(filch_last_failure(), ERANGE);
    cr_assert_lt(loop.calls, 1000);
    require_coverage(pool, 0, 1000, 1);
    must_destroy(pool);
}

static void recover_from_a_failed_loop(size_t begin, size_t end, void *pool)
{
    struct failing_loop loop = {.calls = 100};
    REQUIRE_EQ(filch_parallel_for(pool, begin, end, 1, fail_from_the_hundredth_call, &loop),
               FILCH_EFAILED);
}

TestOnBoth(loops, an_inner_loops_failure_is_left_to_the_outer_body)
{
    filch_pool *pool = fixed_pool(scheduling, 2);
    cr_assert_eq(filch_parallel_for(pool, 0, 8, 2, recover_from_a_failed_loop, pool), 0);
    must_destroy(pool);
}

static void stop_the_pool_and_cover(size_t begin, size_t end, void *coverage)
{
    REQUIRE_EQ(filch_shutdown_now(filch_current_pool(), NULL, NULL), 0);
    cover(begin, end, coverage);
}

TestOnBoth(loops, a_loop_that_has_started_is_finished_despite_shutdown_now)
{
    filch_pool *pool = fixed_pool(scheduling, 3);
    struct coverage coverage = {.end = 5000, .grain = 1};
    cr_assert_eq(filch_parallel_for(pool, 0, 5000, 1, stop_the_pool_and_cover, &coverage), 0);
    cr_assert_eq(coverage.items, 5000);
    must_destroy(pool);
}
