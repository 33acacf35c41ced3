/* Free everything the instant a wait returns. A sanitizer catches a waker that is still there. */
#include "stress/harness.h"

#include <filch/executor.h>

/* An argument on the heap, written with no atomics. */
struct parcel {
    int64_t work;
    int touches;
};

static struct parcel *parcel_new(struct rng *rng)
{
    struct parcel *parcel = malloc(sizeof *parcel);
    REQUIRE(parcel);
    *parcel = (struct parcel){.work = rng_time(rng, 30 * FILCH_MICROSECONDS)};
    return parcel;
}

static void parcel_drop(void *parcel)
{
    ((struct parcel *)parcel)->touches++;
}

static void *parcel_run(void *parcel)
{
    spin_for(((struct parcel *)parcel)->work);
    parcel_drop(parcel);
    return parcel;
}

static filch_task parcel_task(struct rng *rng)
{
    return (filch_task){parcel_run, parcel_new(rng), parcel_drop};
}

static void parcel_free(void *parcel)
{
    REQUIRE_EQ(((struct parcel *)parcel)->touches, 1);
    free(parcel);
}

static filch_pool *random_pool(struct rng *rng)
{
    return fixed_pool(rng_scheduling(rng), 2 + rng_below(rng, 2));
}

static void count_callback(filch_future *future, void *calls)
{
    REQUIRE(filch_future_outcome(future) != FILCH_PENDING);
    count_call(calls);
}

static void futures(struct rng *rng)
{
    enum {
        FUTURES = 300
    };
    filch_pool *pool = random_pool(rng);
    atomic_int callbacks = 0;
    for (int i = 0; i < FUTURES; i++) {
        filch_task task = parcel_task(rng);
        filch_future *future = must_submit_task(pool, task);
        jitter(rng, 20 * FILCH_MICROSECONDS);
        REQUIRE_EQ(filch_future_on_done(future, count_callback, &callbacks), 0);
        bool cancelled = rng_one_in(rng, 2) && filch_future_cancel(future, rng_one_in(rng, 2));
        REQUIRE_EQ(finish(future), cancelled ? -ECANCELED : 0);
        parcel_free(task.arg);
    }
    must_destroy(pool);
    REQUIRE_EQ(callbacks, FUTURES);
}

static void release_in_callback(filch_future *future, void *calls)
{
    count_callback(future, calls);
    parcel_free(filch_future_arg(future));
    filch_future_release(future);
}

/* The first callback makes the settler look for more, so it may run the second, and so give up the
 * only handle, before the call that adds it has returned. */
static void future_while_a_callback_is_added(struct rng *rng)
{
    enum {
        FUTURES = 1000
    };
    filch_pool *pool = random_pool(rng);
    atomic_int callbacks = 0;
    for (int i = 0; i < FUTURES; i++) {
        filch_future *future = must_submit_task(pool, parcel_task(rng));
        REQUIRE_EQ(filch_future_on_done(future, count_callback, &callbacks), 0);
        jitter(rng, 30 * FILCH_MICROSECONDS);
        REQUIRE_EQ(filch_future_on_done(future, release_in_callback, &callbacks), 0);
    }
    must_destroy(pool);
    REQUIRE_EQ(callbacks, 2 * FUTURES);
}

static void *fork_on_the_heap(void *rng)
{
    for (int i = 0; i < 300; i++) {
        filch_job *job = malloc(sizeof *job);
        REQUIRE(job);
        filch_fork(job, parcel_run, parcel_new(rng));
        jitter(rng, 60 * FILCH_MICROSECONDS);
        void *parcel = filch_join(job);
        free(job);
        parcel_free(parcel);
    }
    return NULL;
}

static void jobs(struct rng *rng)
{
    filch_pool *pool = random_pool(rng);
    REQUIRE_EQ(filch_invoke(pool, fork_on_the_heap, rng, NULL), 0);
    must_destroy(pool);
}

struct client {
    filch_pool *pool;
    struct rng *rng;
};

static void *use_groups(void *arg)
{
    struct client *client = arg;
    for (int round = 0; round < 100; round++) {
        filch_group *group = must_create_group(client->pool);
        filch_task tasks[3];
        for (int i = 0; i < 3; i++) {
            tasks[i] = parcel_task(client->rng);
            REQUIRE_EQ(filch_group_run_task(group, tasks[i]), 0);
        }
        jitter(client->rng, 30 * FILCH_MICROSECONDS);
        if (rng_one_in(client->rng, 3))
            filch_group_cancel(group);
        filch_group_destroy(group);
        for (int i = 0; i < 3; i++)
            parcel_free(tasks[i].arg);
    }
    return NULL;
}

static void *use_bulk_calls(void *arg)
{
    struct client *client = arg;
    struct rng *rng = client->rng;
    for (int round = 0; round < 100; round++) {
        filch_task tasks[3] = {parcel_task(rng), parcel_task(rng), parcel_task(rng)};
        int64_t timeout = rng_one_in(rng, 2) ? FILCH_FOREVER : rng_time(rng, FILCH_MILLISECONDS);
        filch_future *settled[3] = {0};
        int code = rng_one_in(rng, 2) ? filch_invoke_all(client->pool, tasks, 3, timeout, settled)
                                      : filch_invoke_any(client->pool, tasks, 3, timeout, NULL);
        REQUIRE(code == 0 || (code == -ETIMEDOUT && timeout != FILCH_FOREVER));
        for (int i = 0; i < 3; i++) {
            parcel_free(tasks[i].arg);
            filch_future_release(settled[i]);
        }
    }
    return NULL;
}

static void *use_completion_queues(void *arg)
{
    struct client *client = arg;
    for (int round = 0; round < 100; round++) {
        filch_completions *queue = NULL;
        struct parcel *parcels[2] = {parcel_new(client->rng), parcel_new(client->rng)};
        REQUIRE_EQ(filch_completions_create(&queue, client->pool), 0);
        for (int i = 0; i < 2; i++)
            REQUIRE_EQ(filch_completions_submit(queue, parcel_run, parcels[i], NULL), 0);
        if (rng_one_in(client->rng, 2))
            REQUIRE(filch_completions_fd(queue) >= 0);
        for (int takes = rng_below(client->rng, 3); takes > 0; takes--) {
            filch_future *future = NULL;
            REQUIRE_EQ(filch_completions_take(queue, FILCH_FOREVER, &future), 0);
            REQUIRE_EQ(finish(future), 0);
        }
        filch_completions_destroy(queue);
        parcel_free(parcels[0]);
        parcel_free(parcels[1]);
    }
    return NULL;
}

static void from_inside_or_outside(filch_fn use, struct rng *rng)
{
    struct client client = {random_pool(rng), rng};
    if (rng_one_in(rng, 2))
        run_on(client.pool, use, &client);
    else
        use(&client);
    must_destroy(client.pool);
}

static void groups(struct rng *rng)
{
    from_inside_or_outside(use_groups, rng);
}

static void bulk_calls(struct rng *rng)
{
    from_inside_or_outside(use_bulk_calls, rng);
}

static void completion_queues(struct rng *rng)
{
    from_inside_or_outside(use_completion_queues, rng);
}

struct last_call {
    filch_pool *pool;
    atomic_int runs;
};

static void submit_one(void *arg, struct rng *rng)
{
    struct last_call *call = arg;
    if (rng_one_in(rng, 3))
        must_execute(call->pool, bump, &call->runs);
    else if (rng_one_in(rng, 2))
        filch_future_release(must_submit(call->pool, bump, &call->runs));
    else
        REQUIRE_EQ(filch_schedule(call->pool, rng_below(rng, 2), bump, &call->runs, NULL), 0);
}

/* The task has run, but the thread that submitted it may still be inside that call. */
static void pool_while_its_submitter_returns(struct rng *rng)
{
    struct last_call call = {.pool = random_pool(rng)};
    struct crew submitter;
    REQUIRE(filch_prestart(call.pool, rng_below(rng, 3)) >= 0);
    crew_start(&submitter, 1, rng, submit_one, &call);
    AWAIT(call.runs == 1);
    must_destroy(call.pool);
    crew_join(&submitter);
}

static void cancel_it(void *future, struct rng *rng)
{
    jitter(rng, 100 * FILCH_MICROSECONDS);
    filch_future_cancel(future, true);
}

/* A future may be used at any time, even while its pool is being destroyed. */
static void pool_while_a_future_is_cancelled(struct rng *rng)
{
    filch_pool *pool = random_pool(rng);
    filch_task task = parcel_task(rng);
    filch_future *future = must_submit_task(pool, task);
    struct crew canceller;
    crew_start(&canceller, 1, rng, cancel_it, future);
    must_destroy(pool);
    parcel_free(task.arg);
    crew_join(&canceller);
    finish(future);
}

static void shut_it_down(void *pool, struct rng *rng)
{
    REQUIRE_EQ(rng_one_in(rng, 2) ? filch_shutdown(pool) : filch_shutdown_now(pool, NULL, NULL), 0);
}

static void pool_while_shutdown_returns(struct rng *rng)
{
    filch_pool *pool = random_pool(rng);
    struct crew closer;
    REQUIRE(filch_prestart(pool, rng_below(rng, 3)) >= 0);
    crew_start(&closer, 1, rng, shut_it_down, pool);
    REQUIRE_EQ(filch_await_termination(pool, PATIENCE), 0);
    must_destroy(pool);
    crew_join(&closer);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {
        SCENARIO(futures),
        SCENARIO(future_while_a_callback_is_added),
        SCENARIO(jobs),
        SCENARIO(groups),
        SCENARIO(bulk_calls),
        SCENARIO(completion_queues),
        SCENARIO(pool_while_its_submitter_returns),
        SCENARIO(pool_while_a_future_is_cancelled),
        SCENARIO(pool_while_shutdown_returns),
    };
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
