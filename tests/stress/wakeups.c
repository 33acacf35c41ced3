/* Lost wake-ups: work arrives just as a worker, a waiter or a submitter goes to sleep or leaves. */
#include "stress/harness.h"

static void *spin_a_while(void *time)
{
    spin_for(*(int64_t *)time);
    return time;
}

/* Submits one task and waits for it, with both the task and the gap before it jittered. */
static void serve(filch_pool *pool, struct rng *rng, int rounds, int64_t gap)
{
    for (int i = 0; i < rounds; i++) {
        int64_t work = rng_one_in(rng, 4) ? rng_time(rng, 100 * FILCH_MICROSECONDS) : 0;
        jitter(rng, gap);
        REQUIRE(run_on(pool, spin_a_while, &work) == &work);
    }
}

static void ping_pong(struct rng *rng)
{
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 1 + rng_below(rng, 3));
    serve(pool, rng, 1000, 150 * FILCH_MICROSECONDS);
    must_destroy(pool);
}

static void execute_then_wait_idle(struct rng *rng)
{
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 1 + rng_below(rng, 3));
    atomic_int runs = 0;
    for (int submitted = 0; submitted < 1000;) {
        for (int burst = 1 + rng_below(rng, 3); burst > 0; burst--, submitted++)
            must_execute(pool, bump, &runs);
        REQUIRE_EQ(filch_wait_idle(pool, PATIENCE), 0);
        REQUIRE_EQ(runs, submitted);
        jitter(rng, 150 * FILCH_MICROSECONDS);
    }
    must_destroy(pool);
}

static void last_worker_leaves(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 0);
    config.max_threads = 1 + rng_below(rng, 2);
    config.growth = (filch_growth)rng_below(rng, 2);
    config.keep_alive = rng_time(rng, FILCH_MILLISECONDS);
    filch_pool *pool = pool_from(config);
    for (int i = 0; i < 30; i++) {
        spin_for(config.keep_alive);
        serve(pool, rng, 1, 200 * FILCH_MICROSECONDS);
    }
    must_destroy(pool);
}

static void serve_briefly(void *pool, struct rng *rng)
{
    serve(pool, rng, 100, 100 * FILCH_MICROSECONDS);
}

/* With a worker for each client, a hand-off pool never has cause to refuse (V8). */
static void handoff_never_refuses(struct rng *rng)
{
    int clients = 1 + rng_below(rng, 3);
    filch_config config = classic_config(rng_scheduling(rng), 0, clients, FILCH_HANDOFF);
    if (rng_one_in(rng, 2))
        config.keep_alive = rng_time(rng, 200 * FILCH_MICROSECONDS);
    filch_pool *pool = pool_from(config);
    struct crew crew;
    crew_start(&crew, clients, rng, serve_briefly, pool);
    crew_join(&crew);
    REQUIRE_EQ(stats_at_rest(pool).completed, 100 * clients);
    must_destroy(pool);
}

static void push_through(void *pool, struct rng *rng)
{
    static const int64_t microsecond = FILCH_MICROSECONDS;
    for (int i = 0; i < 300; i++) {
        must_execute(pool, rng_one_in(rng, 2) ? identity : spin_a_while, (void *)&microsecond);
        if (rng_one_in(rng, 16))
            jitter(rng, 100 * FILCH_MICROSECONDS);
    }
}

static void blocked_submitters_all_get_in(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 1 + rng_below(rng, 2));
    config.queue_capacity = ((size_t)1 << rng_below(rng, 7)) - 1;
    filch_pool *pool = pool_from(config);
    struct crew crew;
    crew_start(&crew, 1 + rng_below(rng, MAX_CREW), rng, push_through, pool);
    crew_join(&crew);
    REQUIRE_EQ(stats_at_rest(pool).completed, 300 * crew.size);
    REQUIRE_EQ(stats_of(pool).rejected, 0);
    must_destroy(pool);
}

static void every_worker_is_reachable(struct rng *rng)
{
    int workers = 2 + rng_below(rng, 4);
    filch_config config = fixed_config(rng_scheduling(rng), rng_below(rng, workers + 1));
    config.max_threads = workers;
    config.keep_alive = rng_time(rng, FILCH_MILLISECONDS);
    filch_pool *pool = pool_from(config);
    for (int round = 0; round < 30; round++) {
        struct latch all = {.parties = workers};
        if (rng_one_in(rng, 2))
            must_execute(pool, invite_the_rest_and_meet, &all);
        else
            for (int i = 0; i < workers; i++)
                must_execute(pool, latch_meet, &all);
        REQUIRE_EQ(filch_wait_idle(pool, PATIENCE), 0);
        jitter(rng, 200 * FILCH_MICROSECONDS);
    }
    must_destroy(pool);
}

struct vigil {
    filch_group *group;
    atomic_bool stop;
    atomic_uint returns;
};

static void wait_over_and_over(void *arg, struct rng *rng)
{
    struct vigil *vigil = arg;
    while (!vigil->stop) {
        REQUIRE_EQ(filch_group_wait(vigil->group, FILCH_FOREVER), 0);
        vigil->returns++;
        jitter(rng, 20 * FILCH_MICROSECONDS);
    }
}

/* One waiter resets the group and reuses it, just as the other goes to sleep on it. Nobody else
 * waits for the last member, so only the sleeper's own request can wake it. */
static void reused_group_wakes_both_waiters(struct rng *rng)
{
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 1);
    struct vigil vigil = {.group = must_create_group(pool)};
    struct crew other;
    crew_start(&other, 1, rng, wait_over_and_over, &vigil);
    for (int round = 0; round < 30; round++) {
        int64_t work = rng_below(rng, 200) * FILCH_MICROSECONDS;
        struct gate last = {0};
        REQUIRE_EQ(filch_group_run(vigil.group, spin_a_while, &work), 0);
        REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), 0);
        spin_for(rng_below(rng, 100) * FILCH_MICROSECONDS);
        REQUIRE_EQ(filch_group_wait(vigil.group, FILCH_FOREVER), 0);
        REQUIRE_EQ(filch_group_run(vigil.group, gate_hold, &last), 0);
        sleep_for(200 * FILCH_MICROSECONDS); /* for the other to fall asleep in */
        gate_open(&last);
        REQUIRE_EQ(filch_wait_idle(pool, FILCH_FOREVER), 0);
        unsigned returns = vigil.returns;
        AWAIT(vigil.returns != returns);
    }
    vigil.stop = true;
    crew_join(&other);
    filch_group_destroy(vigil.group);
    must_destroy(pool);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {
        SCENARIO(ping_pong),
        SCENARIO(execute_then_wait_idle),
        SCENARIO(last_worker_leaves),
        SCENARIO(handoff_never_refuses),
        SCENARIO(blocked_submitters_all_get_in),
        SCENARIO(every_worker_is_reachable),
        SCENARIO(reused_group_wakes_both_waiters),
    };
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
