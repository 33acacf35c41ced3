/* runtime/fork.c: fork and join.
 *
 * A joiner runs only what its own task forked after the job, or what the job has forked on its
 * thief (leapfrogging: Wagner and Calder, 1993). Anything else could want a lock that the joiner
 * holds, or grow its stack without end.
 */
#include <filch/fork.h>

#include "runtime/job.h"
#include "runtime/wait.h"

#include <assert.h>

static_assert(sizeof(struct filch_forked) <= sizeof(filch_job), "a job fits its public storage");

FILCH_INLINE void push(struct filch_worker *worker, struct filch_forked *job)
{
    struct filch_item entry = {(uintptr_t)job, (uintptr_t)filch_self.scope};
    filch_deque_put(&worker->forks, entry);
    if (unlikely(filch_deque_is_watched(&worker->forks)))
        filch_announce_forks(worker);
}

FILCH_OUTLINE static void fork_slowly(struct filch_worker *worker, struct filch_forked *job)
{
    if (worker && filch_deque_make_room(&worker->forks, 1)) {
        push(worker, job);
    } else {
        job->value = job->fn(job->value);
        atom_store(&job->state, FILCH_JOB_DONE, relaxed);
    }
}

void filch_fork(filch_job *job, filch_fn fn, void *arg)
{
    struct filch_forked *forked = (struct filch_forked *)job;
    struct filch_worker *worker = filch_self.worker;
    forked->fn = fn;
    forked->value = arg;
    atomic_init(&forked->state, FILCH_JOB_QUEUED);
    if (likely(worker && filch_deque_has_room(&worker->forks)))
        push(worker, forked);
    else
        fork_slowly(worker, forked);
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

FILCH_OUTLINE static void *join_slowly(struct filch_forked *job)
{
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

void *filch_join(filch_job *job)
{
    struct filch_forked *forked = (struct filch_forked *)job;
    struct filch_worker *worker = filch_self.worker;
    /* An empty deque's stale slot may match, but then there is nothing to retract. */
    if (likely(worker && filch_deque_newest(&worker->forks).key == (uintptr_t)forked &&
               filch_deque_retract(&worker->forks)))
        return forked->fn(forked->value);
    return join_slowly(forked);
}
