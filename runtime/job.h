/* runtime/job.h: what is inside a filch_job, and running one that was taken from a deque. */
#ifndef FILCH_RUNTIME_JOB_H
#define FILCH_RUNTIME_JOB_H

#include "runtime/local.h"

enum {
    FILCH_JOB_QUEUED,
    FILCH_JOB_DONE
};

/* Its entry in a deque is {job, the scope that it was forked in}. */
struct __attribute__((may_alias)) filch_forked {
    filch_fn fn;
    void *value;              /* the argument, and then the result */
    _Atomic(uintptr_t) state; /* QUEUED, then its thief if it has one, then DONE */
};

static inline void filch_run_job(struct filch_item entry)
{
    struct filch_forked *job = (struct filch_forked *)entry.key;
    struct filch_scope *scope = filch_self.scope;
    filch_self.scope = (struct filch_scope *)entry.value;
    job->value = job->fn(job->value);
    filch_self.scope = scope;
    /* ORDER(job): the joiner sees the result, and all that the job wrote. Also ORDER(event). The
     * job may be gone after this. */
    atom_store(&job->state, FILCH_JOB_DONE, seq_cst);
}

/* The thief's own deque of forks must be empty. */
static inline void filch_run_stolen_job(struct filch_worker *thief, struct filch_item entry)
{
    /* ORDER(thief): whoever sees the thief sees its deque as empty, or holding this job's forks. */
    atom_store(&((struct filch_forked *)entry.key)->state, (uintptr_t)thief, release);
    filch_run_job(entry);
    if (filch_self.worker) /* not in the child of a fork() */
        filch_wake_joiners(thief);
}

static inline void filch_note_theft(struct filch_worker *thief, struct filch_worker *victim)
{
    atom_bump(&thief->counts.steals, 1);
    if (!atom_load(&victim->robbed, relaxed))
        atom_store(&victim->robbed, true, relaxed);
}

#endif
