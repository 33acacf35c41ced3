/* runtime/worker.h: one worker's record.
 *
 * A record lasts as long as its pool, and passes from a worker that has retired to the next that
 * starts. So any thread may use its shared fields at any time.
 */
#ifndef FILCH_RUNTIME_WORKER_H
#define FILCH_RUNTIME_WORKER_H

#include "deques/chase_lev.h"
#include "runtime/ctl.h"
#include "runtime/distance.h"
#include "runtime/self.h"

/* Written by the worker alone. Relaxed: they order nothing. */
struct filch_worker_counts {
    _Atomic(uint64_t) tasks;
    _Atomic(uint64_t) steals;
};

struct filch_worker {
    /* Two deques, or a task submitted between a fork and its join would bury the job. */
    struct filch_deque forks;
    struct filch_deque tasks;

    /* The worker's own: for each task. */
    alignas(FILCH_APART) filch_pool *pool;
    struct filch_scope scope; /* shared by all of its plain tasks */
    filch_ctl calm_ctl;       /* a ctl that asks nothing of this worker */
    uintptr_t careful_keys;   /* an entry with any of these bits is not simply called */
    uint64_t look_around_at;  /* a count of tasks */
    bool searching;           /* counted as such in the idle word */
    bool vacant;              /* has freed a place in a hand-off queue */

    /* For taking turns, and sharing. */
    bool timers_wait; /* a periodic timer has run, so other work goes next */
    unsigned looks_around;
    int64_t took_oldest_at;
    int64_t relieved_at;
    unsigned calm_pushes; /* since anybody showed interest in its deques */
    unsigned tour_start;
    struct filch_distance distance;
    struct filch_purse *purse; /* see tally.h */

    /* For idling. */
    bool rested; /* has done no work since it went idle */
    int64_t idle_since;
    int64_t keep_alive; /* the shortest since it went idle */
    int64_t trim_at;
    struct filch_spinner spinner;

    struct filch_item first_task; /* none if the key is 0 */

    /* For stats.c. */
    struct filch_worker_counts counts;
    struct filch_worker_counts counts_at_birth;
    _Atomic(uint64_t) parks;
    _Atomic(int64_t) parked_time; /* see sleepers.c */
    _Atomic(bool) active;
    _Atomic(int) id; /* 0 while the record has no worker */

    /* Written by other threads too. */
    alignas(FILCH_APART) _Atomic(uint32_t) alarm; /* its futex */
    _Atomic(bool) in_bed;                         /* inside filch_sleep_until_woken() */
    _Atomic(bool) launched;                       /* its starter has counted it alive */
    _Atomic(bool) has_joiners; /* one sleeps until this worker forks or ends a job */
    _Atomic(bool) robbed;
    _Atomic(uint64_t) tasks_when_seen; /* see filch_steal_from_stuck() */

    _Atomic(uint64_t) *asleep; /* the crew's word that holds its bit */
    _Atomic(uint64_t) *employed;
    uint64_t bit;
};

#endif
