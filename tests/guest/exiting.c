/* exit() with a live pool ends the process at once, with the status that it was given. */
#include "guest/workout.h"

enum {
    STATUS = 42
};

/* Static, so that it outlasts the caller of exit() and no leak checker counts it. */
static struct load load;

static void *call_exit(void *unused)
{
    (void)unused;
    exit(STATUS);
}

static void use_pool_at_exit(void)
{
    workout(load.pool);
}

static void in_busy_child(struct rng *rng, void (*leave)(void))
{
    pid_t child = start_child();
    if (child == 0) {
        load_start(&load, fixed_config(rng_scheduling(rng), 3), rng);
        REQUIRE_EQ(filch_schedule(load.pool, FILCH_HOURS, identity, NULL, NULL), 0);
        jitter(rng, 20 * FILCH_MILLISECONDS);
        leave();
    }
    require_exit_status(child, STATUS);
}

static void exit_here(void)
{
    call_exit(NULL);
}

static void exit_in_a_task(void)
{
    run_on(load.pool, call_exit, NULL);
    abort();
}

static void exit_with_a_handler(void)
{
    REQUIRE_EQ(atexit(use_pool_at_exit), 0);
    exit_here();
}

static void from_the_main_thread(struct rng *rng)
{
    in_busy_child(rng, exit_here);
}

static void from_a_task(struct rng *rng)
{
    in_busy_child(rng, exit_in_a_task);
}

static void with_a_handler_that_uses_the_pool(struct rng *rng)
{
    in_busy_child(rng, exit_with_a_handler);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(from_the_main_thread), SCENARIO(from_a_task),
                                         SCENARIO(with_a_handler_that_uses_the_pool)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
