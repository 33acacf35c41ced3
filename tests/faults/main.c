/* Repeats a run that uses every feature, failing its Nth request, for N = 1, 2, 3... until a run
 * makes fewer than N. Each N is tried twice: failing once, and failing from then on.
 *
 * The run is the property test's moves, so every call's result, every task's fate and the counters
 * are checked as they are there. Afterwards no block, mapping or descriptor may be left.
 * The options are those of stress/harness.h. A round is a whole sweep, and its seed picks the run.
 */
#include "deques/platform.h"
#include "faults/intercept.h"
#include "property/shake.h"
#include "property/world.h"
#include "runtime/blocks.h"
#include "runtime/interrupt.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BURST = 80,      /* several segments or rings, and more than shutdown_now's first array holds */
    NOT_REACHED = 10 /* an exit status */
};

struct plan {
    enum resource resource;
    int first_failure;
    bool persists;
    struct rng rng;
};

static struct plan plan;
static int runs_with_a_fault[RESOURCES];
static atomic_bool armed, is_ending;
static atomic_int requests;

/* The records behind these two calls are kept for the life of the process, and reused. */
static _Thread_local bool is_making_watch;
static atomic_int watches;

WRAP(struct filch_watch *, filch_watch_begin, const struct filch_scope *task,
     const struct filch_reaction *reaction, void *ctx)
{
    is_making_watch = true;
    struct filch_watch *watch = __real_filch_watch_begin(task, reaction, ctx);
    is_making_watch = false;
    return watch;
}

WRAP(int, filch_interrupt_fd, void)
{
    is_making_watch = true;
    int fd = __real_filch_interrupt_fd();
    is_making_watch = false;
    return fd;
}

/* A timer of an open pool may wait for memory, so the timer thread gets some if it insists. */
static bool rewards_patience(void)
{
    static _Thread_local int pleas;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strstr(name, "-timer") && !PEEK(is_ending) && pleas++ % 8 >= 3;
}

bool intercept_denies(enum resource resource)
{
    int request = PEEK(armed) && resource == plan.resource ? COUNT(requests, 1) + 1 : 0;
    bool denies = request == plan.first_failure ||
                  (plan.persists && request > plan.first_failure && !rewards_patience());
    COUNT(watches, is_making_watch && resource == MEMORY && !denies);
    return denies;
}

/* ---- The run ---- */

static void submit_burst(struct world *world, struct rng *rng, bool as_timers)
{
    struct ticket *ticket;
    for (int i = 0; i < BURST && (ticket = ticket_take(world, rng, 0)); i++) {
        ticket_submitting(ticket);
        ticket_submitted(ticket, as_timers
                                     ? filch_schedule(world->pool, 0, ticket_run, ticket, NULL)
                                     : filch_offer(world->pool, ticket_task(ticket), 0, NULL));
    }
}

struct burst {
    struct world *world;
    struct rng rng;
};

static void *burst_inside(void *arg)
{
    struct burst *burst = arg;
    submit_burst(burst->world, &burst->rng, false);
    for (int i = 0; i < 8; i++)
        compute(burst->world, &burst->rng);
    int fd = filch_interrupt_fd();
    if (world_succeeded(burst->world, fd < 0 ? fd : 0))
        REQUIRE(!is_readable(fd, 0));
    COUNT(burst->world->completed, 1);
    return NULL;
}

static void run_bursts(struct world *world, struct rng *rng)
{
    submit_burst(world, rng, false);
    submit_burst(world, rng, true);
    REQUIRE_EQ(filch_set_policy(world->pool, FILCH_BLOCK), 0);
    struct burst burst = {world, rng_split(rng)};
    world_admitted(world, filch_invoke(world->pool, burst_inside, &burst, NULL));
}

static filch_config choose_config(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 0);
    config.core_threads = rng_below(rng, 3);
    config.max_threads = 3;
    config.max_spare_threads = 2;
    config.keep_alive = 50 * FILCH_MICROSECONDS; /* so that workers are started again and again */
    config.core_timeout = true;
    config.growth = (filch_growth)rng_below(rng, 2);
    config.queue_capacity = rng_one_in(rng, 2) ? FILCH_UNBOUNDED : (size_t)rng_below(rng, 3) * 40;
    return config;
}

/* On a thread of its own, whose exit gives back the blocks that it has cached. */
static void *run(void *unused)
{
    struct rng rng = plan.rng;
    armed = true;
    struct world *world = world_open(choose_config(&rng), rng_one_in(&rng, 2), true);
    if (world) {
        run_bursts(world, &rng);
        for (size_t i = 0; i < 2 * move_count; i++)
            moves[i % move_count].make(world, &rng, 1);
        world_rest(world);
        is_ending = true;
        submit_burst(world, &rng, false);
        submit_burst(world, &rng, true);
        world_close(world, &rng);
    }
    armed = false;
    return unused;
}

/* ---- The sweep ---- */

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Takes the mappings that the library keeps for reuse, by asking until it needs a new one. */
static int count_kept_mappings(void)
{
    plan = (struct plan){.resource = MEMORY, .first_failure = requests + 1};
    armed = true;
    int count = 0;
    while (filch_pages_map(1))
        count++;
    return count;
}

/* Returns whether the run reached its failure. */
static bool run_and_check_for_leaks(void)
{
    alarm(2 * PATIENCE / FILCH_SECONDS);
    int descriptors = count_descriptors();
    long blocks = intercept_outstanding();
    struct background runner;
    background_start(&runner, run, NULL);
    background_join(&runner);
    bool reached = requests >= plan.first_failure;
    filch_blocks_trim();
    int kept = watches + count_kept_mappings();
    REQUIRE_EQ(intercept_outstanding() - kept, blocks);
    REQUIRE_EQ(count_descriptors(), descriptors);
    return reached;
}

/* In a process of its own, so that no run finds what an earlier one has allocated. */
static bool try_plan(void)
{
    alarm(0);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        _exit(run_and_check_for_leaks() ? 0 : NOT_REACHED);
    int status = 0;
    REQUIRE_EQ(waitpid(child, &status, 0), child);
    bool passed = status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == NOT_REACHED);
    if (!passed)
        (void)fprintf(stderr, "with request %d failing%s\n", plan.first_failure,
                      plan.persists ? ", and all later ones" : "");
    REQUIRE(passed);
    return status == 0;
}

static void sweep(enum resource resource, struct rng *rng)
{
    int faults = 0;
    plan = (struct plan){.resource = resource, .rng = *rng};
    for (int reached = 1; reached; faults += reached) {
        plan.first_failure++;
        plan.persists = false;
        reached = try_plan();
        plan.persists = true;
        reached += try_plan();
    }
    REQUIRE(faults > 0);
    runs_with_a_fault[resource] += faults;
}

static void no_memory(struct rng *rng)
{
    sweep(MEMORY, rng);
}

static void no_thread(struct rng *rng)
{
    sweep(THREAD, rng);
}

static void no_descriptor(struct rng *rng)
{
    sweep(DESCRIPTOR, rng);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(no_memory), SCENARIO(no_thread),
                                         SCENARIO(no_descriptor)};
    shake_set(0, 0);
    filch_cpu_count(); /* its first call frees what getline() allocated, unseen by the wrappers */
    int status = stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
    if (status == 0)
        (void)printf("runs that met a fault: %d of memory, %d of a thread, %d of a descriptor\n",
                     runs_with_a_fault[MEMORY], runs_with_a_fault[THREAD],
                     runs_with_a_fault[DESCRIPTOR]);
    return status;
}
