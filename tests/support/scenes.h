/* Arrangements that many tests start from. Each struct starts zeroed. */
#ifndef SUPPORT_SCENES_H
#define SUPPORT_SCENES_H

#include "support/probe.h"
#include "support/threads.h"

/* A pool whose only worker is held at a gate. */
struct held {
    filch_pool *pool;
    struct gate gate;
};

void held_start(struct held *held, filch_config config);
/* Opens the gate and destroys the pool, which runs what is still queued. */
void held_finish(struct held *held);

/* A held pool with a queue of two, both places taken. */
struct saturated {
    struct held held;
    struct probe queued[2];
    filch_future *futures[2];
    struct hook_counts hooks;
};

filch_pool *saturate(struct saturated *scene, filch_scheduling scheduling, filch_policy policy);
void saturated_finish(struct saturated *scene);

/* A thread that is blocked in filch_submit_task. */
struct blocked_submitter {
    struct background call;
    filch_pool *pool;
    struct probe probe;
    int code;
};

void blocked_submitter_start(struct blocked_submitter *submitter, filch_pool *pool);
int blocked_submitter_join(struct blocked_submitter *submitter); /* what the call returned */

/* A task on a pool of its own that is interrupted while it sleeps in call(arg). */
struct interrupted_wait {
    int (*call)(void *arg);
    void *arg;
    filch_pool *pool;
    filch_future *future;
    atomic_int thread;
    int code;
};

void interrupted_wait_start(struct interrupted_wait *wait, filch_scheduling scheduling);
int interrupted_wait_finish(struct interrupted_wait *wait); /* what the call returned */

/* A task that submits one more for each other party of a latch, and meets them there. */
void *invite_the_rest_and_meet(void *latch);

/* A task that submits `children` calls of identity(parent), and then waits at the gate. */
struct parent {
    int children;
    struct gate gate;
};

void *parent_run(void *parent);

/* Makes `count` gated tasks run at once, lets them end, and returns when it let them. */
int64_t grow_to(filch_pool *pool, int count);

#endif
