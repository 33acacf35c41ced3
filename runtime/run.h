/* runtime/run.h: running a task, from its hooks to the settling of its future. */
#ifndef FILCH_RUNTIME_RUN_H
#define FILCH_RUNTIME_RUN_H

#include "runtime/claim.h"
#include "runtime/interrupt.h"

FILCH_INLINE bool filch_must_look_around(const struct filch_worker *worker)
{
    return atom_load(&worker->counts.tasks, relaxed) >= worker->look_around_at;
}

/* Whether the worker may take its next task with no look at anything else. Relaxed: a change that
 * it misses now, it sees a task later. */
FILCH_INLINE bool filch_may_carry_on(const struct filch_worker *worker, const filch_pool *pool)
{
    return !filch_must_look_around(worker) && atom_load(&pool->ctl, relaxed) == worker->calm_ctl;
}

/* Runs an entry that the worker has taken between tasks, unless it is dead. */
void filch_run_entry(struct filch_worker *worker, struct filch_item entry,
                     enum filch_origin origin);

/* Counts a plain task's failure and closes its descriptor. */
void filch_tidy_after_plain(struct filch_worker *worker);

/* filch_run_entry() for a plain entry without its place, in a pool without hooks. */
FILCH_INLINE void filch_run_plain(struct filch_worker *worker, struct filch_item entry)
{
    ((filch_fn)entry.key)((void *)entry.value);
    if (unlikely(atom_load(&worker->scope.error, relaxed) ||
                 atom_load(&worker->scope.bell, relaxed)))
        filch_tidy_after_plain(worker);
    atom_bump(&worker->counts.tasks, 1);
}

/* Runs a refused task on its submitter, without hooks. */
void filch_run_in_caller(filch_pool *pool, struct filch_item entry);

/* ---- For a worker that waits inside a task ---- */

/* Whether the caller is one of the pool's workers. */
FILCH_INLINE bool filch_can_help(const filch_pool *pool)
{
    return filch_self.worker && filch_self.employer == pool;
}

/* Runs the box, unless it has been claimed. */
void filch_help_with(filch_future *box);

/* Passes the dead entries at the bottom of its deque, which it would not get to inside a task. */
void filch_pass_dead_newest(struct filch_worker *worker);

/* Runs the group's members from the bottom of the worker's deque, until something else is there. */
void filch_help_with_members(struct filch_tally *tally);

#endif
