/* runtime/fork.c: fork and join.
 *
 * A joiner runs only what its own task forked after the job, or what the job has forked on its
 * thief (leapfrogging: Wagner and Calder, 1993). Anything else could want a lock that the joiner
 * holds, or grow its stack without end.
 */
#include "runtime/job.h"
#include "runtime/wait.h"

/* The exported calls are the public header's inline ones, on the real types and atomics. */
#define FILCH_FORK_LINKAGE
#define FILCH_FORK_DEQUE struct filch_deque
#define FILCH_FORK_OWN_DEQUE ((struct filch_deque *)filch_self.worker)
#define FILCH_FORK_SCOPE filch_self.scope
#define FILCH_FORK_CLEAR_STATE(job) \
    atomic_init(&((struct filch_forked *)(job))->state, FILCH_JOB_QUEUED)
#define FILCH_FORK_LOAD atom_load
#define FILCH_FORK_STORE atom_store
#define FILCH_FORK_LIGHT_FENCE filch_light_fence
#include <filch/fork.h>

#include <assert.h>

#define SAME_PLACE(public, own, field)                                           \
    static_assert(offsetof(struct public, field) == offsetof(struct own, field), \
                  "the ABI has moved")
SAME_PLACE(filch_internal_deque, filch_deque, bottom);
SAME_PLACE(filch_internal_deque, filch_deque, slots);
SAME_PLACE(filch_internal_deque, filch_deque, mask);
SAME_PLACE(filch_internal_deque, filch_deque, room_end);
SAME_PLACE(filch_internal_deque, filch_deque, top);
SAME_PLACE(filch_internal_deque, filch_deque, guard);
SAME_PLACE(filch_internal_slot, filch_slot, value);
SAME_PLACE(filch_internal_job, filch_forked, value);
SAME_PLACE(filch_internal_job, filch_forked, state);
SAME_PLACE(filch_internal_thread, filch_self, scope);
static_assert(offsetof(struct filch_self, worker) == 0 &&
                  offsetof(struct filch_worker, forks) == 0 && FILCH_GUARD_STATE == 3 &&
                  FILCH_JOB_QUEUED == 0,
              "the ABI has moved");

void filch_internal_fork_watched(void)
{
    filch_announce_forks(filch_self.worker);
}

FILCH_OUTLINE void filch_internal_fork_slowly(filch_job *job)
{
    struct filch_item entry = {(uintptr_t)job, (uintptr_t)filch_self.scope};
    struct filch_worker *worker = filch_self.worker;
    if (worker && filch_deque_push(&worker->forks, entry))
        filch_announce_forks(worker); /* even if it was light: see may_pile_up() in local.c */
    else
        filch_run_job(entry);
}

struct pursuit {
    struct filch_forked *job;
    struct filch_worker *thief;
};

static uintptr_t state_of(const struct filch_forked *job)
{
    return atom_load(&job->state, seq_cst); /* ORDER(job), ORDER(thief) */
}

static bool can_go_on(void *ctx)
{
    struct pursuit *pursuit = (struct pursuit *)ctx;
    return state_of(pursuit->job) == FILCH_JOB_DONE || filch_deque_length(&pursuit->thief->forks);
}

static void ask_thief_for_news(void *ctx)
{
    struct filch_worker *thief = ((struct pursuit *)ctx)->thief;
    atom_store(&thief->has_joiners, true, seq_cst); /* ORDER(watch), ORDER(event) */
    filch_deque_watch(&thief->forks);
}

/* What the thief's deque held while the job was not yet done was forked under the job. */
static bool steal_back(struct filch_worker *worker, struct pursuit *pursuit)
{
    struct filch_deque *forks = &pursuit->thief->forks;
    struct filch_glimpse glimpse;
    if (!filch_deque_glimpse(forks, &glimpse) || state_of(pursuit->job) == FILCH_JOB_DONE ||
        !filch_deque_claim(forks, &glimpse))
        return false;
    filch_note_theft(worker, pursuit->thief);
    filch_run_stolen_job(worker, glimpse.item);
    return true;
}

static void pursue(struct filch_worker *worker, struct filch_forked *job, uintptr_t thief)
{
    struct pursuit pursuit = {job, (struct filch_worker *)thief};
    struct filch_wait wait = {.key = pursuit.thief,
                              .ready = can_go_on,
                              .arm = ask_thief_for_news,
                              .ctx = &pursuit,
                              .deadline = FILCH_FOREVER,
                              .keeps_worker = true};
    if (!steal_back(worker, &pursuit))
        filch_wait(&wait);
}

FILCH_OUTLINE void *filch_internal_join_slowly(filch_job *storage)
{
    struct filch_forked *job = (struct filch_forked *)storage;
    for (uintptr_t state; (state = state_of(job)) != FILCH_JOB_DONE;) {
        struct filch_worker *worker = filch_self.worker;
        struct filch_item newer;
        if (!worker)
            return job->fn(job->value); /* in the child of a fork(), which has no thieves */
        if (filch_deque_pop(&worker->forks, &newer))
            filch_run_job(newer);
        else if (state != FILCH_JOB_QUEUED)
            pursue(worker, job, state);
        else
            filch_back_off(); /* its thief is about to sign it */
    }
    return job->value;
}

FILCH_OUTLINE void *filch_internal_join_contended(filch_job *job)
{
    struct filch_deque *forks = &filch_self.worker->forks;
    if (filch_deque_finish_retract(forks, atom_load(&forks->bottom, relaxed)))
        return job->fn(job->value);
    return filch_internal_join_slowly(job);
}
