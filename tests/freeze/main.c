/* Freezes producers and workers of a busy pool at random instructions. While they are frozen:
 *
 *   - the other producers' calls return;
 *   - with nothing else being submitted, of a pile of new tasks fewer than 4,096 are left waiting,
 *     whether the pile is made from outside, by a task, or by forking.
 *
 * After the thaw every task runs. The last scenario shows that a mutex pool fails this.
 * The options are those of stress/harness.h.
 */
#include "freeze/freezer.h"
#include "freeze/mutex_pool.h"
#include "stress/harness.h"

#include <stdio.h>

enum {
    PILE = 4096,
    LARGEST_PILE = PILE + 512,
    PRODUCERS = 2,
    MOST_WORKERS = 6,
    MOST_BACKLOG = 3000,
    BROOD = 20, /* what a task of the load submits or forks */
    TRIALS_PER_POOL = 25,
    MOST_MUTEX_TRIALS = 5000
};

enum load {
    PLAIN,
    FUTURES,
    LOCAL,
    FORKS
};

struct party {
    pthread_t thread;
    atomic_bool is_submitting;
    bool is_frozen;
};

static struct scene {
    enum load load;
    filch_pool *pool; /* one of these two */
    void *mutex_pool;
    int workers;
    struct party parties[PRODUCERS + MOST_WORKERS]; /* producers first */
    struct latch roll_call;
    atomic_int enrolled;

    atomic_bool paused, over;
    atomic_long submitted, ran; /* of the load */
    int pile;
    atomic_int pile_ran;
    atomic_bool pile_begun, may_pile, pile_cleared;
} scene;

static void submit(filch_fn fn, void *arg)
{
    if (scene.mutex_pool)
        mutex_pool_execute(scene.mutex_pool, fn, arg);
    else if (scene.load == FUTURES)
        filch_future_release(must_submit(scene.pool, fn, arg));
    else
        must_execute(scene.pool, fn, arg);
}

static struct party *enrol(void)
{
    struct party *party = &scene.parties[scene.enrolled++];
    party->thread = freezer_enrol();
    return party;
}

static void *enrol_worker(void *unused)
{
    enrol();
    latch_meet(&scene.roll_call);
    return unused;
}

/* ---- The load, which keeps the threads inside the pool's code ---- */

static void *leaf(void *unused)
{
    scene.ran++;
    return unused;
}

static void *spawn_brood(void *unused)
{
    scene.submitted += BROOD;
    for (int i = 0; i < BROOD; i++)
        submit(leaf, NULL);
    return leaf(unused);
}

static void *fork_brood(void *unused)
{
    filch_job jobs[BROOD];
    for (int i = 0; i < BROOD; i++)
        filch_fork(&jobs[i], identity, &jobs[i]);
    for (int i = BROOD; i-- > 0;)
        REQUIRE(filch_join(&jobs[i]) == &jobs[i]);
    return leaf(unused);
}

static void count_done(filch_future *future, void *unused)
{
    (void)future;
    leaf(unused);
}

static void submit_load(struct rng *rng)
{
    static const filch_fn tasks[] = {leaf, leaf, spawn_brood, fork_brood};
    scene.submitted++;
    if (scene.load != FUTURES || rng_one_in(rng, 2)) {
        submit(tasks[scene.load], NULL);
        return;
    }
    filch_future *future = must_submit(scene.pool, identity, NULL);
    REQUIRE_EQ(filch_future_on_done(future, count_done, NULL), 0);
    if (rng_one_in(rng, 2))
        filch_future_cancel(future, rng_one_in(rng, 2));
    filch_future_release(future);
}

/* In bursts, so that workers also search, park and wake. */
static void produce(void *unused, struct rng *rng)
{
    (void)unused;
    struct party *self = enrol();
    latch_meet(&scene.roll_call);
    while (!scene.over) {
        self->is_submitting = true;
        int burst = 1 << rng_below(rng, 12);
        while (burst-- && !scene.paused && scene.submitted - scene.ran < MOST_BACKLOG)
            submit_load(rng);
        self->is_submitting = false;
        if (scene.paused || rng_one_in(rng, 4))
            sleep_for(20 * FILCH_MICROSECONDS);
    }
}

/* ---- The pile ---- */

static void *count_piled(void *unused)
{
    scene.pile_ran++;
    return unused;
}

static void await_low_pile(void)
{
    AWAIT(scene.pile - scene.pile_ran < PILE);
}

/* The task holds its worker meanwhile, so another must come. */
static void *pile_up_inside(void *unused)
{
    static filch_job jobs[LARGEST_PILE];
    scene.pile_begun = true;
    AWAIT(scene.may_pile);
    for (int i = 0; i < scene.pile; i++) {
        if (scene.load == FORKS)
            filch_fork(&jobs[i], count_piled, NULL);
        else
            submit(count_piled, NULL);
    }
    await_low_pile();
    for (int i = scene.pile; scene.load == FORKS && i-- > 0;)
        filch_join(&jobs[i]);
    scene.pile_cleared = true;
    return unused;
}

static void pile_up(void)
{
    if (scene.load < LOCAL) {
        for (int i = 0; i < scene.pile; i++)
            submit(count_piled, NULL);
        await_low_pile();
        return;
    }
    scene.pile_begun = scene.may_pile = scene.pile_cleared = false;
    submit(pile_up_inside, NULL);
    /* It takes a pile to be sure of a worker for that task, too. */
    for (int i = 0; i < PILE && !scene.pile_begun; i++) {
        scene.submitted++;
        submit(leaf, NULL);
    }
    AWAIT(scene.pile_begun);
    scene.may_pile = true;
    AWAIT(scene.pile_cleared);
}

/* ---- Trials ---- */

/* A pile made by a task needs two workers. A frozen thief may hold up the joiner of its job. */
static int most_frozen_workers(void)
{
    return (scene.workers - (scene.load < LOCAL ? 1 : 2)) / (scene.load == FORKS ? 2 : 1);
}

static void freeze_some(struct rng *rng)
{
    int workers_left = most_frozen_workers();
    for (int wanted = 1 + rng_below(rng, PRODUCERS); wanted > 0;) {
        int index = rng_below(rng, PRODUCERS + scene.workers);
        struct party *party = &scene.parties[index];
        if (party->is_frozen || (index >= PRODUCERS && workers_left == 0))
            continue;
        sleep_for(rng_time(rng, 50 * FILCH_MICROSECONDS));
        party->is_frozen = freeze(party->thread);
        wanted -= party->is_frozen;
        workers_left -= party->is_frozen && index >= PRODUCERS;
    }
}

/* False if it could be finished only once a frozen thread had gone on. */
static bool trial(struct rng *rng)
{
    scene.pile = PILE + rng_below(rng, LARGEST_PILE - PILE);
    scene.pile_ran = 0;
    scene.paused = false;
    freeze_some(rng);
    scene.paused = true;
    for (struct party *party = scene.parties; party < scene.parties + PRODUCERS; party++)
        AWAIT(party->is_frozen || !party->is_submitting);
    pile_up();

    bool made_progress = thaw_all();
    for (size_t i = 0; i < COUNT_OF(scene.parties); i++)
        scene.parties[i].is_frozen = false;
    AWAIT(scene.pile_ran == scene.pile);
    return made_progress;
}

/* Stops at the first stall, and returns how many trials came before it. */
static int run_trials(struct rng *rng, int most)
{
    scene.paused = true;
    scene.roll_call.parties = PRODUCERS + scene.workers + 1;
    struct crew producers;
    crew_start(&producers, PRODUCERS, rng, produce, NULL);
    gate_await_arrivals(&scene.roll_call.gate, PRODUCERS);
    for (int i = 0; i < scene.workers; i++)
        submit(enrol_worker, NULL);
    latch_meet(&scene.roll_call);

    int passed = 0;
    while (passed < most && trial(rng))
        passed++;
    scene.over = true;
    crew_join(&producers);
    AWAIT(scene.ran == scene.submitted);
    return passed;
}

static void try_filch(struct rng *rng, enum load load)
{
    const size_t capacities[] = {64, 2000, FILCH_UNBOUNDED};
    int fewest = load < LOCAL ? 2 : (int)load + 1;
    scene = (struct scene){.load = load, .workers = fewest + rng_below(rng, 3)};
    filch_config config = fixed_config(rng_scheduling(rng), scene.workers);
    config.queue_capacity = capacities[rng_below(rng, COUNT_OF(capacities))];
    scene.pool = pool_from(config);
    freezer_set_up(PATIENCE / 2);
    REQUIRE_EQ(run_trials(rng, TRIALS_PER_POOL), TRIALS_PER_POOL);
    must_destroy(scene.pool);
}

static void plain(struct rng *rng)
{
    try_filch(rng, PLAIN);
}

static void futures(struct rng *rng)
{
    try_filch(rng, FUTURES);
}

static void local(struct rng *rng)
{
    try_filch(rng, LOCAL);
}

static void forks(struct rng *rng)
{
    try_filch(rng, FORKS);
}

static void mutex_pool_stalls(struct rng *rng)
{
    scene = (struct scene){.load = PLAIN, .workers = 3};
    scene.mutex_pool = mutex_pool_create((size_t)scene.workers, 0);
    freezer_set_up(FILCH_SECONDS);
    int passed = run_trials(rng, MOST_MUTEX_TRIALS);
    REQUIRE(passed < MOST_MUTEX_TRIALS);
    mutex_pool_destroy(scene.mutex_pool);
    (void)printf("stalled in trial %d, ", passed + 1);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(plain), SCENARIO(futures), SCENARIO(local),
                                         SCENARIO(forks), SCENARIO(mutex_pool_stalls)};
    int status = stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
    if (status == 0)
        freezer_report();
    return status;
}
