/* The workout keeps its frames small, as it also runs on the smallest stacks. */
#include "guest/workout.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MEMBERS = 2000,
    TREE_DEPTH = 10,
    LOOP_ITEMS = 10000
};

struct brood {
    filch_group *group;
    atomic_int runs;
};

static void *add_members(void *arg)
{
    struct brood *brood = arg;
    for (int i = 0; i < MEMBERS; i++)
        REQUIRE_EQ(filch_group_run(brood->group, bump, &brood->runs), 0);
    return NULL;
}

static void count_items(size_t begin, size_t end, void *total)
{
    atomic_fetch_add((atomic_size_t *)total, end - begin);
}

static void *sleep_until_interrupted(void *unused)
{
    REQUIRE_EQ(filch_sleep(FILCH_FOREVER), -EINTR);
    return unused;
}

void workout(filch_pool *pool)
{
    for (int i = 0; i < 10; i++)
        REQUIRE(run_on(pool, identity, &i) == &i);

    struct brood brood = {.group = must_create_group(pool)};
    REQUIRE_EQ(filch_group_run(brood.group, add_members, &brood), 0);
    REQUIRE_EQ(filch_group_wait(brood.group, FILCH_FOREVER), 0);
    REQUIRE_EQ(brood.runs, MEMBERS);
    filch_group_destroy(brood.group);

    struct tree tree = {.depth = TREE_DEPTH};
    REQUIRE_EQ(filch_invoke(pool, tree_count_leaves, &tree, NULL), 0);
    REQUIRE_EQ(tree.leaves, 1 << TREE_DEPTH);

    atomic_size_t items = 0;
    REQUIRE_EQ(filch_parallel_for(pool, 0, LOOP_ITEMS, 10, count_items, &items), 0);
    REQUIRE_EQ(items, LOOP_ITEMS);

    REQUIRE_EQ(finish(must_schedule(pool, 20 * FILCH_MICROSECONDS, identity, NULL)), 0);
    filch_future *sleeper = must_submit(pool, sleep_until_interrupted, NULL);
    REQUIRE_EQ(filch_future_cancel_after(sleeper, 50 * FILCH_MICROSECONDS), 0);
    REQUIRE_EQ(finish(sleeper), -ECANCELED);
}

void workout_on_new_pool(filch_config config)
{
    filch_pool *pool = pool_from(config);
    workout(pool);
    must_destroy(pool);
}

static void keep_working_out(void *ctx, struct rng *rng)
{
    (void)rng;
    for (struct load *load = ctx; !load->over; load->workouts++)
        workout(load->pool);
}

void load_start(struct load *load, filch_config config, struct rng *rng)
{
    *load = (struct load){.pool = pool_from(config)};
    crew_start(&load->crew, 2, rng, keep_working_out, load);
}

void load_await_workouts(struct load *load, int more)
{
    int goal = load->workouts + more;
    AWAIT(load->workouts >= goal);
}

void load_finish(struct load *load)
{
    load->over = true;
    crew_join(&load->crew);
    must_destroy(load->pool);
}

pid_t start_child(void)
{
    (void)fflush(stdout);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        /* A worker that forks has the signal blocked. */
        sigset_t none;
        sigemptyset(&none);
        REQUIRE_EQ(pthread_sigmask(SIG_SETMASK, &none, NULL), 0);
        alarm(3 * PATIENCE / 2 / FILCH_SECONDS);
    }
    return child;
}

void require_exit_status(pid_t child, int expected)
{
    int status = 0;
    REQUIRE_EQ(waitpid(child, &status, 0), child);
    int fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    REQUIRE_EQ(fatal_signal, 0);
    REQUIRE_EQ(WEXITSTATUS(status), expected);
}
