/* Held and saturated pools, and blocked submitters. */
#include "support/scenes.h"

#include "support/check.h"
#include "support/pools.h"

#include <errno.h>

void held_start(struct held *held, filch_config config)
{
    held->pool = pool_from(config);
    occupy(held->pool, &held->gate, 1);
}

void held_finish(struct held *held)
{
    gate_open(&held->gate);
    must_destroy(held->pool);
}

filch_pool *saturate(struct saturated *scene, filch_scheduling scheduling, filch_policy policy)
{
    filch_config config = classic_config(scheduling, 1, 1, 2);
    config.policy = policy;
    config.hooks = counting_hooks(&scene->hooks);
    held_start(&scene->held, config);
    for (int i = 0; i < 2; i++)
        scene->futures[i] = must_submit_task(scene->held.pool, probe_task(&scene->queued[i]));
    return scene->held.pool;
}

void saturated_finish(struct saturated *scene)
{
    held_finish(&scene->held);
    for (int i = 0; i < 2; i++) {
        REQUIRE(filch_future_outcome(scene->futures[i]) != FILCH_PENDING);
        filch_future_release(scene->futures[i]);
    }
}

static void *submit_probe(void *arg)
{
    struct blocked_submitter *submitter = arg;
    submitter->code = filch_submit_task(submitter->pool, probe_task(&submitter->probe), NULL);
    return NULL;
}

void blocked_submitter_start(struct blocked_submitter *submitter, filch_pool *pool)
{
    submitter->pool = pool;
    background_start(&submitter->call, submit_probe, submitter);
    background_await_blocked(&submitter->call);
}

int blocked_submitter_join(struct blocked_submitter *submitter)
{
    AWAIT(submitter->call.returned);
    background_join(&submitter->call);
    return submitter->code;
}

static void *make_the_call(void *arg)
{
    struct interrupted_wait *wait = arg;
    wait->thread = thread_id();
    wait->code = wait->call(wait->arg);
    REQUIRE(filch_interrupted());
    return NULL;
}

void interrupted_wait_start(struct interrupted_wait *wait, filch_scheduling scheduling)
{
    wait->pool = fixed_pool(scheduling, 1);
    wait->future = must_submit(wait->pool, make_the_call, wait);
    AWAIT(wait->thread != 0 && thread_is_asleep(wait->thread));
    REQUIRE(filch_future_cancel(wait->future, true));
}

int interrupted_wait_finish(struct interrupted_wait *wait)
{
    REQUIRE_EQ(finish(wait->future), -ECANCELED);
    must_destroy(wait->pool);
    return wait->code;
}

void *invite_the_rest_and_meet(void *latch)
{
    for (int i = 1; i < ((struct latch *)latch)->parties; i++)
        must_execute(filch_current_pool(), latch_meet, latch);
    return latch_meet(latch);
}

void *parent_run(void *parent)
{
    struct parent *self = parent;
    for (int i = 0; i < self->children; i++)
        must_execute(filch_current_pool(), identity, parent);
    return gate_hold(&self->gate);
}

int64_t grow_to(filch_pool *pool, int count)
{
    struct gate gate = {0};
    occupy(pool, &gate, count);
    int64_t released_at = filch_now();
    gate_open(&gate);
    REQUIRE_EQ(filch_wait_idle(pool, PATIENCE), 0);
    return released_at;
}
