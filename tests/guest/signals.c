/* None of a pool's threads takes the host's signals, and no signal ends a wait. */
#include "guest/workout.h"

#include <filch/executor.h>
#include <signal.h>
#include <unistd.h>

static atomic_int handled;

static void count_signal(int number)
{
    (void)number;
    handled++;
}

/* Without SA_RESTART, so that each signal breaks a system call. */
static void handle(int number)
{
    REQUIRE_EQ(sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL), 0);
}

/* The pool's threads are started by a thread that has these unblocked, and which then blocks them.
 */
static void no_pool_thread_takes_one(struct rng *rng)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGCHLD, SIGHUP, SIGPIPE, SIGUSR2, SIGRTMIN};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        handle(numbers[i]);
        sigaddset(&set, numbers[i]);
    }
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 3);
    filch_future_release(must_schedule(pool, FILCH_HOURS, identity, NULL));
    workout(pool);

    sigset_t mask;
    REQUIRE_EQ(pthread_sigmask(SIG_BLOCK, &set, &mask), 0);
    handled = 0;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        REQUIRE(!sigismember(&mask, numbers[i]));
        REQUIRE_EQ(kill(getpid(), numbers[i]), 0);
    }
    workout(pool);
    must_destroy(pool);
    REQUIRE_EQ(handled, 0);
    REQUIRE_EQ(pthread_sigmask(SIG_UNBLOCK, &set, NULL), 0);
    AWAIT(handled == COUNT_OF(numbers));
}

static void *are_faults_unblocked(void *unused)
{
    sigset_t mask;
    REQUIRE_EQ(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
    REQUIRE(!sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGBUS));
    REQUIRE_EQ(raise(SIGFPE), 0);
    return unused;
}

static void a_fault_reaches_the_hosts_handler(struct rng *rng)
{
    handle(SIGFPE);
    handled = 0;
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 1);
    run_on(pool, are_faults_unblocked, NULL);
    must_destroy(pool);
    REQUIRE_EQ(handled, 1);
}

/* ---- Waits ---- */

struct barrage {
    pthread_t target;
    atomic_bool over;
    struct gate gate;
    atomic_int opens_at; /* a count of handled signals, or 0 for never */
};

static void fire(void *ctx, struct rng *rng)
{
    struct barrage *barrage = ctx;
    while (!barrage->over) {
        REQUIRE_EQ(pthread_kill(barrage->target, SIGUSR1), 0);
        sleep_for(rng_time(rng, 200 * FILCH_MICROSECONDS));
        if (barrage->opens_at && handled >= barrage->opens_at)
            gate_open(&barrage->gate);
    }
}

#define REQUIRE_FULL_WAIT(call, expected)       \
    do {                                        \
        int64_t start = filch_now();            \
        REQUIRE_EQ(call, expected);             \
        REQUIRE(filch_now() - start >= MOMENT); \
    } while (0)

static void no_wait_ends_early(struct rng *rng)
{
    handle(SIGUSR1);
    handled = 0;
    filch_config config = fixed_config(rng_scheduling(rng), 1);
    config.queue_capacity = 2;
    filch_pool *pool = pool_from(config);
    struct barrage barrage = {.target = pthread_self()};
    occupy(pool, &barrage.gate, 1);
    filch_group *group = must_create_group(pool);
    REQUIRE_EQ(filch_group_run(group, identity, NULL), 0);
    filch_completions *queue = NULL;
    filch_future *future = NULL;
    REQUIRE_EQ(filch_completions_create(&queue, pool), 0);
    REQUIRE_EQ(filch_completions_submit(queue, identity, NULL, &future), 0);

    struct crew gunner;
    crew_start(&gunner, 1, rng, fire, &barrage);
    filch_future *taken = NULL;
    REQUIRE_FULL_WAIT(filch_sleep(MOMENT), 0);
    REQUIRE_FULL_WAIT(filch_future_get(future, MOMENT, NULL), -ETIMEDOUT);
    REQUIRE_FULL_WAIT(filch_group_wait(group, MOMENT), -ETIMEDOUT);
    REQUIRE_FULL_WAIT(filch_completions_take(queue, MOMENT, &taken), -ETIMEDOUT);
    REQUIRE_FULL_WAIT(filch_wait_idle(pool, MOMENT), -ETIMEDOUT);
    REQUIRE_FULL_WAIT(filch_await_termination(pool, MOMENT), -ETIMEDOUT);
    REQUIRE_FULL_WAIT(filch_offer(pool, (filch_task){identity, NULL, NULL}, MOMENT, NULL), -EAGAIN);

    /* An endless wait outlasts twenty signals. */
    barrage.opens_at = handled + 20;
    if (rng_one_in(rng, 2))
        must_execute(pool, identity, NULL);
    else
        REQUIRE_EQ(filch_future_get(future, FILCH_FOREVER, NULL), 0);
    REQUIRE(barrage.gate.open);

    filch_future_release(future);
    filch_completions_destroy(queue);
    filch_group_destroy(group);
    must_destroy(pool);
    barrage.over = true;
    crew_join(&gunner);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(no_pool_thread_takes_one),
                                         SCENARIO(a_fault_reaches_the_hosts_handler),
                                         SCENARIO(no_wait_ends_early)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
