/* Workloads for fork-join, parallel loops and groups. Each enters the pool once a round. */
#include "problems.h"
#include "workload.h"

#include <stdlib.h>

static struct outcome time_inside(task_fn fn, void *arg, size_t operations, size_t expected)
{
    void *pool = open_pool(POOL_FORK_JOIN);
    struct stopwatch watch = start_stopwatch();
    size_t result = from_arg(trial.contestant.enter(pool, fn, arg));
    struct outcome outcome = stop_stopwatch(watch, operations);

    REQUIRE(result == expected, "the result is %zu, not %zu", result, expected);
    return outcome;
}

/* fib(n) forks fib(n + 1) - 1 times. Takes the least n that forks size times, and times a fork. */
static struct outcome fib(size_t size)
{
    size_t n = 1;
    size_t value = 1;
    size_t next = 1;

    for (; next - 1 < size; n++) {
        next += value;
        value = next - value;
    }
    return time_inside(trial.contestant.recursion->fib, to_arg(n), next - 1, value);
}

/* The size is the number of nodes. */
static struct outcome tree(size_t size)
{
    struct subtree root = {.nodes = size, .seed = 1, .steps = trial.steps};

    return time_inside(trial.contestant.recursion->tree, &root, size, size);
}

/* The size is the width of the board. Times a solution. */
static struct outcome queens(size_t size)
{
    /* OEIS A000170 */
    static const size_t solutions[] = {1,   1,   0,    0,     2,     10,     4,       40,      92,
                                       352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512};

    REQUIRE(size >= 4 && size < COUNT_OF(solutions), "the size of queens is from 4 to 16");
    struct board empty = {.all = (1U << size) - 1, .candidates = (1U << size) - 1};
    return time_inside(trial.contestant.recursion->queens, &empty, solutions[size],
                       solutions[size]);
}

/* The size is the number of values. */
static struct outcome sort(size_t size)
{
    uint32_t *values = allocate(2 * size, sizeof *values);
    struct sorting job = {.values = values, .spare = values + size, .count = size};
    uint64_t checksum = 0;

    for (size_t i = 0; i < size; i++) {
        job.spare[i] = values[i] = (uint32_t)(churn(i, 3) >> 33);
        checksum += churn(values[i], 2);
    }
    struct outcome outcome = time_inside(trial.contestant.recursion->sort, &job, size, 0);
    for (size_t i = 0; i < size; i++) {
        REQUIRE(i == 0 || values[i - 1] <= values[i], "value %zu is out of order", i);
        checksum -= churn(values[i], 2);
    }
    REQUIRE(checksum == 0, "the sort changed the values");
    free(values);
    return outcome;
}

enum {
    SMALL_LOOP = 4096
};

static _Alignas(LINE_PAIR) float addends[SMALL_LOOP], sums[SMALL_LOOP];

__attribute__((noinline)) static void add_floats(size_t begin, size_t end, void *unused)
{
    (void)unused;
    for (size_t i = begin; i < end; i++)
        sums[i] += addends[i];
}

static void *repeat_small_loop(void *times)
{
    for (size_t i = 0; i < from_arg(times); i++)
        trial.contestant.loop(trial.pool, SMALL_LOOP, add_floats, NULL);
    return NULL;
}

/* The size is the number of loops. */
static struct outcome small_loop(size_t size)
{
    REQUIRE(size <= 1 << 24, "a float cannot count %zu loops", size);
    for (size_t i = 0; i < SMALL_LOOP; i++) {
        addends[i] = (float)(1 << i % 4);
        sums[i] = 0;
    }
    struct outcome outcome = time_inside(repeat_small_loop, to_arg(size), size, 0);
    for (size_t i = 0; i < SMALL_LOOP; i++)
        REQUIRE(sums[i] == addends[i] * (float)size, "sum %zu is wrong", i);
    return outcome;
}

/* Items below heavy_end take heavy_steps, and the others none. */
struct long_loop {
    size_t count, heavy_end, heavy_steps;
    unsigned char *visits;
};

__attribute__((noinline)) static void visit_items(size_t begin, size_t end, void *context)
{
    const struct long_loop loop = *(const struct long_loop *)context;
    uint64_t chain = 1; /* keeps the processor from overlapping items */

    for (size_t i = begin; i < end; i++) {
        chain = churn(chain, i < loop.heavy_end ? loop.heavy_steps : 0);
        loop.visits[i]++;
    }
}

static void *run_long_loop(void *loop)
{
    trial.contestant.loop(trial.pool, ((struct long_loop *)loop)->count, visit_items, loop);
    return NULL;
}

/* One loop over size items, with all of the work in the first 1/skew of them. */
static struct outcome long_loop(size_t size, size_t skew)
{
    struct long_loop loop = {size, size / skew, trial.steps * skew, allocate(size, 1)};

    for (size_t i = 0; i < size; i++)
        loop.visits[i] = 1; /* takes the page faults now */
    struct outcome outcome = time_inside(run_long_loop, &loop, size, 0);
    for (size_t i = 0; i < size; i++)
        REQUIRE(loop.visits[i] == 2, "item %zu was not visited exactly once", i);
    free(loop.visits);
    return outcome;
}

static struct outcome even_loop(size_t size)
{
    return long_loop(size, 1);
}

static struct outcome skewed_loop(size_t size)
{
    return long_loop(size, 8);
}

static void *run_group(void *size)
{
    trial.contestant.group(trial.pool, from_arg(size), numbered_task);
    return NULL;
}

/* One task starts a group of size members and waits for it. */
static struct outcome group(size_t size)
{
    struct outcome outcome = time_inside(run_group, to_arg(size), size, 0);

    tally_check_numbered(size);
    return outcome;
}

const struct workload parallel_workloads[] = {
    {"fib", fib, CAN_FORK},
    {"tree", tree, CAN_FORK},
    {"queens", queens, CAN_FORK},
    {"sort", sort, CAN_FORK},
    {"small-loop", small_loop, CAN_FORK},
    {"even-loop", even_loop, CAN_FORK},
    {"skewed-loop", skewed_loop, CAN_FORK},
    {"group", group, CAN_GROUP},
    {0},
};
