/* tests/model/scenarios/fork.c: fork and join, on deques that turn light, against thieves. */
#include "tests/model/scenarios/pools.h"

#include <stdlib.h>

/* On the heap, and freed as its join returns, so that any later use of the job is seen. */
struct node {
    filch_job job;
    int depth;
    int leaves;
};

static void *count_leaves(void *arg);

static struct node *fork_node(int depth)
{
    struct node *node = malloc(sizeof *node);
    node->depth = depth;
    node->leaves = 0;
    if (model_choose(2))
        hasten_light_mode();
    filch_fork(&node->job, count_leaves, node);
    return node;
}

static int join_node(struct node *node)
{
    CHECK(filch_join(&node->job) == node);
    int leaves = node->leaves;
    free(node);
    return leaves;
}

/* Joins its two children in either order. */
static void *count_leaves(void *arg)
{
    struct node *node = arg;
    CHECK(node->leaves == 0);
    node->leaves = 1;
    if (node->depth > 0) {
        struct node *children[] = {fork_node(node->depth - 1), fork_node(node->depth - 1)};
        int first = model_choose(2);
        node->leaves = join_node(children[first]);
        node->leaves += join_node(children[1 - first]);
    }
    return node;
}

static void run_on(int workers, filch_fn fn, void *arg)
{
    filch_config config = any_config(workers, 0);
    filch_pool *pool = create_pool(&config);
    CHECK(filch_invoke(pool, fn, arg, NULL) == 0);
    CHECK(filch_pool_destroy(pool) == 0);
}

SCENARIO(fork_tree)
{
    struct node root = {.depth = 1 + model_choose(2)};
    run_on(2 + model_choose(2), count_leaves, &root);
    CHECK(root.leaves == 1 << root.depth);
}

/* It blocks before it joins, so another worker must come for the job. */
static void *fork_and_meet(void *started)
{
    model_count(started);
    if (model_choose(2))
        join_node(fork_node(0));
    struct meeting meeting = {.size = 2};
    filch_job job;
    filch_fork(&job, attend, &meeting);
    attend(&meeting);
    return filch_join(&job);
}

SCENARIO(fork_is_stolen_from_blocked_owner)
{
    int started = 0;
    run_on(2, fork_and_meet, &started);
}

static void *join_a_thief_that_forks(void *arg)
{
    int started = 0;
    filch_job job;
    filch_fork(&job, fork_and_meet, &started);
    model_await(&started, 1);
    filch_join(&job);
    return arg;
}

/* The only worker that can run the inner job is the one that is joining the outer. */
SCENARIO(join_steals_back)
{
    run_on(2, join_a_thief_that_forks, NULL);
}

static void *start_slowly(void *started)
{
    model_count(started);
    filch_sleep(FILCH_MILLISECONDS);
    return NULL;
}

static void *fork_two_and_join_the_older(void *progress)
{
    filch_job older;
    filch_fork(&older, start_slowly, progress);
    struct node *newer = fork_node(0);
    model_count(progress);
    model_await(progress, 2);
    filch_join(&older);
    join_node(newer);
    return NULL;
}

/* The thief is started by another thread, so the joiner first hears of it through the job. */
SCENARIO(join_meets_new_thief)
{
    model_allow_leaks(); /* the process keeps its records of watches */
    filch_config config = any_config(1, 0);
    filch_pool *pool = create_pool(&config);
    int progress = 0;
    filch_future *future;
    CHECK(filch_submit(pool, fork_two_and_join_the_older, &progress, &future) == 0);
    model_await(&progress, 1);
    CHECK(filch_resize(pool, 2, 2) == 0);
    CHECK(filch_future_get(future, FILCH_FOREVER, NULL) == 0);
    filch_future_release(future);
    CHECK(filch_pool_destroy(pool) == 0);
}
