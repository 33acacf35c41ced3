/* Random trees of forks, loops, futures, groups and blocking calls, on several workers. */
#include "stress/ledger.h"

enum {
    FORK = 1,
    LOOP = 2,
    FUTURE = 4,
    GROUP = 8,
    BLOCK = 16,
    MAX_CHILDREN = 4
};

/* A node shares out its leaves among its children, and adds up how many they counted. */
struct node {
    struct rng rng;
    filch_pool *const *pools; /* two, which may be the same */
    int ways;                 /* how it may run its children */
    int leaves;
    int counted;
};

static void *node_run(void *arg);

static void by_fork(struct node *children, int count, struct rng *rng)
{
    filch_job jobs[MAX_CHILDREN];
    for (int i = 0; i < count; i++)
        filch_fork(&jobs[i], node_run, &children[i]);
    int first = rng_below(rng, count);
    int step = rng_one_in(rng, 2) ? 1 : count - 1;
    for (int i = 0; i < count; i++) {
        int at = (first + i * step) % count;
        REQUIRE(filch_join(&jobs[at]) == &children[at]);
    }
}

static void run_range(size_t begin, size_t end, void *children)
{
    for (size_t i = begin; i < end; i++)
        node_run((struct node *)children + i);
}

static void by_future(struct node *children, int count, filch_pool *pool)
{
    filch_future *futures[MAX_CHILDREN];
    for (int i = 0; i < count; i++)
        futures[i] = must_submit(pool, node_run, &children[i]);
    for (int i = 0; i < count; i++) {
        REQUIRE_EQ(filch_future_get(futures[i], FILCH_FOREVER, NULL), 0);
        filch_future_release(futures[i]);
    }
}

static void by_group(struct node *children, int count, filch_pool *pool)
{
    filch_group *group = must_create_group(pool);
    for (int i = 0; i < count; i++)
        REQUIRE_EQ(filch_group_run(group, node_run, &children[i]), 0);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 0);
    filch_group_destroy(group);
}

/* Waits in a way that filch knows of only by the announcement. */
static void by_blocking(struct node *children, int count, filch_pool *pool)
{
    for (int i = 0; i < count; i++) {
        filch_future *future = must_submit(pool, node_run, &children[i]);
        filch_blocking_begin();
        AWAIT(filch_future_outcome(future) != FILCH_PENDING);
        filch_blocking_end();
        REQUIRE_EQ(finish(future), 0);
    }
}

static void run_children(struct node *node, struct node *children, int count)
{
    struct rng *rng = &node->rng;
    filch_pool *pool = node->pools[rng_below(rng, 2)];
    int way = 0;
    while (!(way & node->ways))
        way = 1 << rng_below(rng, 5);
    if (way == FORK)
        by_fork(children, count, rng);
    else if (way == LOOP)
        REQUIRE_EQ(filch_parallel_for(pool, 0, (size_t)count, (size_t)rng_below(rng, 2), run_range,
                                      children),
                   0);
    else if (way == FUTURE)
        by_future(children, count, pool);
    else if (way == GROUP)
        by_group(children, count, pool);
    else
        by_blocking(children, count, pool);
}

static void *node_run(void *arg)
{
    struct node *node = arg;
    if (node->leaves == 1) {
        if (rng_one_in(&node->rng, 8))
            jitter(&node->rng, 50 * FILCH_MICROSECONDS);
        node->counted++;
        return node;
    }
    struct node children[MAX_CHILDREN];
    int count = 0;
    for (int left = node->leaves; left > 0; left -= children[count++].leaves) {
        int most = count == 0 ? left - 1 : left;
        int share = count == MAX_CHILDREN - 1 ? left : 1 + rng_below(&node->rng, most);
        children[count] = (struct node){rng_split(&node->rng), node->pools, node->ways, share, 0};
    }
    run_children(node, children, count);
    for (int i = 0; i < count; i++)
        node->counted += children[i].counted;
    return node;
}

static void plant_trees(void *seedling, struct rng *rng)
{
    for (int i = 0; i < 4; i++) {
        struct node root = *(struct node *)seedling;
        root.rng = rng_split(rng);
        root.leaves = 1 + rng_below(rng, root.leaves);
        if (rng_one_in(rng, 2))
            run_on(root.pools[0], node_run, &root);
        else
            REQUIRE_EQ(filch_invoke(root.pools[0], node_run, &root, NULL), 0);
        REQUIRE_EQ(root.counted, root.leaves);
    }
}

static void grow_forest(struct rng *rng, filch_pool *const pools[2], int ways, int leaves)
{
    struct node seedling = {.pools = pools, .ways = ways, .leaves = leaves};
    struct crew planters;
    crew_start(&planters, 1 + rng_below(rng, 2), rng, plant_trees, &seedling);
    crew_join(&planters);
    for (int i = 0; i < 2; i++) {
        filch_stats stats = stats_at_rest(pools[i]);
        REQUIRE_EQ(stats.queued | stats.failed | stats.dropped, 0);
        AWAIT(stats_of(pools[i]).threads <= stats.max_threads);
    }
    must_destroy(pools[0]);
    if (pools[1] != pools[0])
        must_destroy(pools[1]);
}

static void forks_and_loops(struct rng *rng)
{
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 2 + rng_below(rng, 5));
    grow_forest(rng, (filch_pool *[]){pool, pool}, FORK | (rng_one_in(rng, 2) ? LOOP : 0), 3000);
}

static void every_kind_of_wait(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 1 + rng_below(rng, 4));
    config.max_spare_threads = rng_below(rng, 4);
    filch_pool *pool = pool_from(config);
    grow_forest(rng, (filch_pool *[]){pool, pool}, FORK | LOOP | FUTURE | GROUP, 1000);
}

/* Two trees of 60 leaves have too few nodes to use up the spares. */
static void spares_across_pools(struct rng *rng)
{
    filch_pool *first = fixed_pool(FILCH_STEALING, 1 + rng_below(rng, 2));
    filch_pool *second = rng_one_in(rng, 2) ? first : fixed_pool(FILCH_STEALING, 1);
    grow_forest(rng, (filch_pool *[]){first, second}, FUTURE | GROUP | BLOCK, 60);
}

static void *await_children_until_refused(void *arg)
{
    struct ledger *ledger = arg;
    filch_group *group = must_create_group(ledger->pool);
    for (struct entry *child; (child = ledger_take(ledger));) {
        bool is_member = (child - ledger->entries) % 2;
        int code = is_member ? filch_group_run(group, entry_run, child)
                             : filch_submit(ledger->pool, entry_run, child, &child->future);
        entry_record_admission(child, code);
        if (code != 0)
            break;
        code = is_member ? filch_group_wait(group, FILCH_FOREVER)
                         : filch_future_get(child->future, FILCH_FOREVER, NULL);
        REQUIRE(code == 0 ? child->fate == RAN : code == -ECANCELED && child->fate != RAN);
    }
    filch_group_destroy(group);
    return NULL;
}

static void invoke_a_parent(void *arg, struct rng *rng)
{
    struct ledger *ledger = arg;
    jitter(rng, 100 * FILCH_MICROSECONDS);
    int code = filch_invoke(ledger->pool, await_children_until_refused, ledger, NULL);
    REQUIRE(code == 0 || code == -ECANCELED || code == -ESHUTDOWN);
}

/* A worker that would run the child it waits for races a shutdown that takes the child away. */
static void waiters_race_shutdown(struct rng *rng)
{
    struct ledger *ledger = ledger_open(fixed_config(rng_scheduling(rng), 1 + rng_below(rng, 3)));
    struct crew parents;
    crew_start(&parents, 2, rng, invoke_a_parent, ledger);
    jitter(rng, 2 * FILCH_MILLISECONDS);
    ledger_shutdown(ledger, rng);
    crew_join(&parents);
    ledger_close(ledger);
}

static void *submit_bursts(void *arg)
{
    struct ledger *ledger = arg;
    struct rng rng = {(uint64_t)ledger->used};
    for (int burst = 1 + rng_below(&rng, 1500); burst > 0; burst--) {
        struct entry *entry = ledger_take(ledger);
        if (!entry)
            return NULL;
        must_execute(ledger->pool, entry_run, entry);
    }
    must_execute(ledger->pool, submit_bursts, ledger);
    return NULL;
}

/* A deque grows and shrinks while it is being robbed. */
static void deques_grow_under_thieves(struct rng *rng)
{
    struct ledger *ledger = ledger_open(fixed_config(FILCH_STEALING, 2 + rng_below(rng, 4)));
    for (int skipped = rng_below(rng, 100); skipped > 0; skipped--)
        entry_settle(ledger_take(ledger), REFUSED);
    must_execute(ledger->pool, submit_bursts, ledger);
    ledger_close(ledger);
}

struct party {
    struct ledger *ledger;
    filch_group *group;
};

static void invite(void *arg, struct rng *rng)
{
    struct party *party = arg;
    for (int i = 0; i < 100; i++) {
        struct entry *entry = ledger_take(party->ledger);
        entry->work = rng_time(rng, 10 * FILCH_MICROSECONDS);
        entry->fails = rng_one_in(rng, 500);
        entry_record_admission(entry, filch_group_run(party->group, entry_run, entry));
    }
}

/* Whatever ends a group, its wait returns only when each member has met its fate. */
static void groups_are_cancelled(struct rng *rng)
{
    struct ledger *ledger = ledger_open(random_config(rng));
    struct party party = {ledger, must_create_group(ledger->pool)};
    for (int round = 0; round < 4; round++) {
        int failures_before = ledger->failures;
        int drops_before = ledger->totals[DROPPED];
        bool cancels = rng_one_in(rng, 2);
        struct crew hosts;
        crew_start(&hosts, 2, rng, invite, &party);
        jitter(rng, 500 * FILCH_MICROSECONDS);
        if (cancels)
            filch_group_cancel(party.group);
        if (round == 3)
            ledger_shutdown(ledger, rng);
        crew_join(&hosts);

        int code = filch_group_wait(party.group, PATIENCE);
        for (int i = 0; i < ledger->used; i++)
            REQUIRE(ledger->entries[i].fate != NO_FATE);
        bool failed = ledger->failures > failures_before;
        bool lost = ledger->totals[DROPPED] > drops_before || ledger->totals[HANDED_BACK] > 0;
        REQUIRE(code == 0 || (code == FILCH_EFAILED && failed) ||
                (code == -ECANCELED && (cancels || lost)));
        REQUIRE((code == 0) == !(failed || lost || cancels));
    }
    filch_group_destroy(party.group);
    ledger_check_counters(ledger);
    ledger_close(ledger);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {
        SCENARIO(forks_and_loops),      SCENARIO(every_kind_of_wait),
        SCENARIO(spares_across_pools),  SCENARIO(deques_grow_under_thieves),
        SCENARIO(groups_are_cancelled), SCENARIO(waiters_race_shutdown),
    };
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
