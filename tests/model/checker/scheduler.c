/* tests/model/checker/scheduler.c: threads, time, and every random choice of a run.
 *
 * Switching at random on each step almost never leaves a thread far behind, which most faults of
 * lock-free code need. So each run draws its own habits: how often it switches, how often loads
 * are stale, and a few sites at which a thread naps while the others go on.
 */
#include "tests/model/checker/checker.h"

#include "runtime/self.h"

enum {
    MOST_STARTS = 64,
    MOST_STEPS = 200000,
    MOST_NAPS = 6,
    LONGEST_NAP_BITS = 10
};

enum state {
    VACANT,
    READY,
    BLOCKED,
    AWAITING_REST
};

struct thread {
    void *(*start)(void *arg);
    void *arg;
    struct relacy_edge *started;
    struct relacy_edge *ended;
    int has_ended;
};

struct fiber {
    enum state state;
    int thread;
    const void *key;
    int64_t deadline;
    int naps_until; /* a step */
    bool just_in_focus;
};

struct habits {
    int switch_odds;
    int timeout_odds;
    int stale_eighths;
    int nap_odds;
    uint64_t nap_salt;
};

static struct run {
    void (*scenario)(void);
    uint64_t random;
    struct habits habits;
    struct thread threads[MOST_STARTS];
    struct fiber fibers[MODEL_THREADS];
    int starts;
    int current;
    int steps;
    int naps;
    int64_t now;
    bool is_over;
} run;

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

int model_choose(int count)
{
    run.random += UINT64_C(0x9E3779B97F4A7C15);
    return (int)((mix(run.random) >> 32) * (uint64_t)count >> 32);
}

bool model_one_in(int odds)
{
    return model_choose(odds) == 0;
}

void model_scheduler_reset(uint64_t seed, void (*scenario)(void))
{
    run = (struct run){.scenario = scenario, .random = mix(seed), .now = FILCH_SECONDS};
    run.habits.switch_odds = 1 << model_choose(7);
    run.habits.timeout_odds = 8 << model_choose(6);
    run.habits.stale_eighths = 1 + 3 * model_choose(3);
    run.habits.nap_odds = 4 << model_choose(5);
    run.habits.nap_salt = run.random;
    run.fibers[0].state = READY;
    run.starts = 1;
}

static struct fiber *current(void)
{
    return &run.fibers[run.current];
}

int model_self(void)
{
    return current()->thread;
}

bool model_reads_older(void)
{
    return model_choose(8) < (current()->just_in_focus ? 6 : run.habits.stale_eighths);
}

int64_t filch_now(void)
{
    return run.now;
}

/* ---- Choosing who runs ---- */

static bool can_run(const struct fiber *fiber)
{
    return fiber->state == READY || (fiber->state == BLOCKED && fiber->deadline <= run.now);
}

static bool is_alert(const struct fiber *fiber)
{
    return can_run(fiber) && fiber->naps_until <= run.steps;
}

static bool is_alert_other(const struct fiber *fiber)
{
    return fiber != current() && is_alert(fiber);
}

static bool awaits_rest(const struct fiber *fiber)
{
    return fiber->state == AWAITING_REST;
}

/* A fiber that passes the test, or -1. */
static int pick(bool (*test)(const struct fiber *fiber))
{
    int passed[MODEL_THREADS];
    int count = 0;
    for (int i = 0; i < MODEL_THREADS && i < run.starts; i++) {
        if (test(&run.fibers[i]))
            passed[count++] = i;
    }
    return count ? passed[model_choose(count)] : -1;
}

static void skip_to_next_deadline(void)
{
    int64_t next = FILCH_FOREVER;
    for (const struct fiber *fiber = run.fibers; fiber < run.fibers + MODEL_THREADS; fiber++) {
        if (fiber->state == BLOCKED && fiber->deadline < next)
            next = fiber->deadline;
    }
    if (next != FILCH_FOREVER && next > run.now)
        run.now = next;
}

static int choose_fiber(void)
{
    int next = pick(is_alert_other);
    if (next < 0)
        next = pick(is_alert);
    if (next < 0)
        next = pick(can_run);
    if (next < 0)
        next = pick(awaits_rest);
    if (next < 0) {
        skip_to_next_deadline();
        next = pick(can_run);
    }
    if (next < 0)
        model_fail("deadlock: every thread is asleep");
    return next;
}

/* Fibers share the process's thread-local storage, so each keeps its own across a switch. */
static void reschedule(void)
{
    int next = choose_fiber();
    run.fibers[next].state = READY;
    if (next == run.current)
        return;
    struct filch_self own = filch_self;
    run.current = next;
    relacy_switch_to(next);
    filch_self = own;
}

static void count_step(void)
{
    if (++run.steps > MOST_STEPS)
        model_fail("livelock: the run has not ended after %d steps", MOST_STEPS);
    if (model_one_in(run.habits.timeout_odds))
        skip_to_next_deadline();
}

static bool wants_nap(const struct model_site *site)
{
    if (run.naps == MOST_NAPS)
        return false;
    if ((site->in_focus || current()->just_in_focus) && model_one_in(run.habits.nap_odds / 2))
        return true;
    uint64_t draw = mix(run.habits.nap_salt + (uint64_t)site->line * 16 + site->operation);
    return (draw & (uint64_t)(run.habits.nap_odds - 1)) == 0 && model_one_in(2);
}

void model_step(struct model_site *site)
{
    site->uses++;
    count_step();
    if (wants_nap(site)) {
        run.naps++;
        current()->naps_until = run.steps + 1 + model_choose(2 << model_choose(LONGEST_NAP_BITS));
        reschedule();
    } else if (model_one_in(run.habits.switch_odds)) {
        reschedule();
    }
    current()->just_in_focus = site->in_focus;
}

void model_yield(void)
{
    count_step();
    run.now += (1 + model_choose(60)) * FILCH_MICROSECONDS;
    if (model_one_in(2))
        reschedule();
}

/* ---- Sleeping ---- */

void model_block(const void *key, int64_t deadline)
{
    model_trace(NULL, key, 0, "sleeps");
    count_step();
    current()->state = BLOCKED;
    current()->key = key;
    current()->deadline = deadline;
    reschedule();
}

void model_wake(const void *key)
{
    model_trace(NULL, key, 0, "wakes its sleepers");
    for (struct fiber *fiber = run.fibers; fiber < run.fibers + MODEL_THREADS; fiber++) {
        if (fiber->state == BLOCKED && fiber->key == key)
            fiber->state = READY;
    }
}

int model_count(int *counter)
{
    model_wake(counter);
    return ++*counter;
}

int model_counted(const int *counter)
{
    return *counter;
}

void model_await(const int *counter, int count)
{
    while (*counter < count)
        model_block(counter, FILCH_FOREVER);
}

void model_await_rest(void)
{
    current()->state = AWAITING_REST;
    reschedule();
}

/* ---- Threads ---- */

/* Or -1. Fresh fibers come first: a used one has seen all that its last thread saw. */
static int vacant_fiber(void)
{
    for (int i = run.starts < MODEL_THREADS ? run.starts : 0; i < MODEL_THREADS; i++) {
        if (run.fibers[i].state == VACANT)
            return i;
    }
    return -1;
}

bool model_can_spawn(void)
{
    return run.starts < MOST_STARTS && vacant_fiber() >= 0;
}

int model_spawn(void *(*start)(void *arg), void *arg)
{
    CHECK(model_can_spawn());
    int index = vacant_fiber();
    run.fibers[index] = (struct fiber){.state = READY, .thread = run.starts};
    run.threads[run.starts] = (struct thread){.start = start, .arg = arg};
    relacy_release(&run.threads[run.starts].started);
    return run.starts++;
}

void model_join(int thread)
{
    model_await(&run.threads[thread].has_ended, 1);
    relacy_acquire(run.threads[thread].ended);
}

static void run_scenario(void)
{
    filch_self = (struct filch_self){0};
    run.scenario();
    for (int thread = 1; thread < run.starts; thread++) {
        if (!run.threads[thread].has_ended)
            model_fail("thread %d outlives the scenario", thread);
    }
    model_check_for_leaks();
    run.is_over = true;
}

static void run_thread(struct thread *thread)
{
    filch_self = (struct filch_self){0};
    relacy_acquire(thread->started);
    thread->start(thread->arg);
    relacy_release(&thread->ended);
    model_count(&thread->has_ended);
}

void model_run_fiber(int index)
{
    if (index == 0)
        run_scenario();
    while (!run.is_over) {
        run_thread(&run.threads[model_self()]);
        current()->state = VACANT;
        reschedule();
    }
}
