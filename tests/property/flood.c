/* Exactly once, at full speed: each task adds 1 to a byte of its own, and does little else. */
#include "property/rounds.h"
#include "property/world.h"

#include <string.h>

enum {
    MOST_TASKS = 1 << 21,
    STRETCH = 1 << 10, /* the tasks that a producer submits in one way */
    MOST_BACKLOG = 1 << 15
};

/* Static, so that a task's argument can be its byte. */
static struct {
    filch_pool *pool;
    int64_t deadline;
    atomic_int claimed;
    char runs[MOST_TASKS];
} flood;

static void *leaf(void *runs)
{
    ++*(char *)runs;
    return runs;
}

/* A stretch as a binary heap: each task submits its two children. */
static void *branch(void *arg)
{
    char *runs = arg;
    ptrdiff_t index = (runs - flood.runs) % STRETCH;
    for (ptrdiff_t child = 2 * index + 1; child <= 2 * index + 2 && child < STRETCH; child++)
        must_execute(flood.pool, branch, runs - index + child);
    return leaf(runs);
}

static void submit_leaves(char *runs, int count)
{
    for (int i = 0; i < count; i++)
        must_execute(flood.pool, leaf, runs + i);
}

static void *fan_out(void *runs)
{
    submit_leaves((char *)runs + 1, STRETCH - 1);
    return leaf(runs);
}

static void submit_with_futures(char *runs)
{
    filch_future *futures[STRETCH];
    for (int i = 0; i < STRETCH; i++)
        futures[i] = must_submit(flood.pool, leaf, runs + i);
    for (int i = 0; i < STRETCH; i++) {
        REQUIRE_EQ(finish(futures[i]), 0);
        REQUIRE_EQ(runs[i], 1);
    }
}

static void submit_as_group(char *runs)
{
    filch_group *group = must_create_group(flood.pool);
    for (int i = 0; i < STRETCH; i++)
        REQUIRE_EQ(filch_group_run(group, leaf, runs + i), 0);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 0);
    REQUIRE(!memchr(runs, 0, STRETCH));
    filch_group_destroy(group);
}

static void submit_stretch(char *runs, int way)
{
    if (way == 0)
        submit_with_futures(runs);
    else if (way == 1)
        submit_as_group(runs);
    else if (way < 5)
        must_execute(flood.pool, branch, runs);
    else if (way < 8)
        must_execute(flood.pool, fan_out, runs);
    else
        submit_leaves(runs, STRETCH);
}

static void produce(void *unused, struct rng *rng)
{
    (void)unused;
    while (filch_now() < flood.deadline) {
        int start = COUNT(flood.claimed, STRETCH);
        if (start >= MOST_TASKS)
            return;
        AWAIT(stats_of(flood.pool).completed + MOST_BACKLOG > (uint64_t)start);
        submit_stretch(&flood.runs[start], rng_below(rng, 16));
    }
}

int64_t flood_round(struct rng *rng)
{
    const size_t capacities[] = {100, 1024, 5000, FILCH_UNBOUNDED};
    filch_config config = fixed_config(rng_scheduling(rng), 1 + rng_below(rng, 4));
    config.queue_capacity = capacities[rng_below(rng, COUNT_OF(capacities))];
    flood.pool = pool_from(config);
    flood.deadline = filch_now() + ROUND_TIME;
    flood.claimed = 0;

    struct crew crew;
    crew_start(&crew, 1 + rng_below(rng, 3), rng, produce, NULL);
    crew_join(&crew);
    int tasks = flood.claimed < MOST_TASKS ? flood.claimed : MOST_TASKS;
    REQUIRE_EQ(stats_at_rest(flood.pool).completed, tasks);
    must_destroy(flood.pool);
    int not_once = 0;
    for (int i = 0; i < tasks; i++)
        not_once += flood.runs[i] != 1;
    REQUIRE_EQ(not_once, 0);
    memset(flood.runs, 0, (size_t)tasks);
    return tasks;
}
