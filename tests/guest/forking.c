/* In the child of a fork(), inherited pools refuse and new ones work. The parent notices nothing.
 */
#include "guest/workout.h"

#include <filch/executor.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

/* What the parent has open as it forks. */
static struct {
    struct load load;
    filch_group *group;
    filch_completions *queue;
    filch_future *timer;
} parent;

static void open_parent(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 3);
    config.keep_alive = 20 * FILCH_MICROSECONDS; /* so that a fork meets threads that come and go */
    config.core_timeout = rng_one_in(rng, 2);
    load_start(&parent.load, config, rng);
    parent.group = must_create_group(parent.load.pool);
    REQUIRE_EQ(filch_completions_create(&parent.queue, parent.load.pool), 0);
    parent.timer = must_schedule(parent.load.pool, FILCH_HOURS, identity, NULL);
    jitter(rng, 10 * FILCH_MILLISECONDS);
}

static void close_parent(void)
{
    load_await_workouts(&parent.load, 1);
    REQUIRE_EQ(cancel_and_finish(parent.timer), -ECANCELED);
    filch_completions_destroy(parent.queue);
    filch_group_destroy(parent.group);
    load_finish(&parent.load);
}

static void act_as_child(void)
{
    filch_pool *pool = parent.load.pool;
    const filch_task task = {identity, NULL, NULL};
    filch_future *future = NULL;
    REQUIRE_EQ(filch_execute(pool, identity, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_submit(pool, identity, NULL, &future), -ESHUTDOWN);
    REQUIRE_EQ(filch_offer(pool, task, FILCH_FOREVER, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_execute_batch(pool, &task, 1, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_schedule(pool, 0, identity, NULL, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_invoke(pool, identity, NULL, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_invoke_all(pool, &task, 1, FILCH_FOREVER, &future), -ESHUTDOWN);
    REQUIRE_EQ(filch_invoke_any(pool, &task, 1, FILCH_FOREVER, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_group_run(parent.group, identity, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_completions_submit(parent.queue, identity, NULL, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_future_get(parent.timer, FILCH_FOREVER, NULL), -ESHUTDOWN);
    REQUIRE_EQ(filch_await_termination(pool, FILCH_FOREVER), 0);
    REQUIRE(!filch_remove(pool, identity, NULL));
    REQUIRE(filch_prestart(pool, 1) <= 0);

    filch_future_release(parent.timer);
    filch_completions_destroy(parent.queue);
    filch_group_destroy(parent.group);
    must_destroy(pool);
    workout_on_new_pool(fixed_config(FILCH_STEALING, 2));
    workout_on_new_pool(fixed_config(FILCH_FIFO, 2));
}

static void *fork_and_wait(void *unused)
{
    pid_t child = start_child();
    if (child == 0) {
        act_as_child();
        _exit(0);
    }
    require_exit_status(child, 0);
    return unused;
}

static void under_load(struct rng *rng)
{
    open_parent(rng);
    for (int i = 0; i < 3; i++)
        fork_and_wait(NULL);
    close_parent();
}

static void from_a_task(struct rng *rng)
{
    open_parent(rng);
    run_on(parent.load.pool, fork_and_wait, NULL);
    close_parent();
}

/* The child joins a job that was forked before it was, and then returns into the worker's loop. */
static void *fork_and_return(void *child)
{
    filch_job job;
    filch_fork(&job, identity, child);
    pid_t id = start_child();
    REQUIRE(filch_join(&job) == child);
    if (id == 0)
        act_as_child();
    *(_Atomic(pid_t) *)child = id;
    return NULL;
}

static void from_a_task_that_returns(struct rng *rng)
{
    open_parent(rng);
    _Atomic(pid_t) child = 0;
    if (rng_one_in(rng, 2))
        run_on(parent.load.pool, fork_and_return, &child);
    else
        must_execute(parent.load.pool, fork_and_return, &child);
    AWAIT(child != 0);
    require_exit_status(child, 0);
    close_parent();
}

/* They deadlock if they are installed twice, so filch must leave them to the host. */
static void with_the_hosts_urcu_hooks(struct rng *rng)
{
    static bool installed;
    if (!installed)
        installed = !pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent,
                                    urcu_bp_after_fork_child);
    REQUIRE(installed);
    under_load(rng);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(under_load), SCENARIO(from_a_task),
                                         SCENARIO(from_a_task_that_returns),
                                         SCENARIO(with_the_hosts_urcu_hooks)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
