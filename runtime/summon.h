/* runtime/summon.h: getting a worker to come for new work, by waking one or starting one. */
#ifndef FILCH_RUNTIME_SUMMON_H
#define FILCH_RUNTIME_SUMMON_H

#include "runtime/lifetime.h"
#include "runtime/sleepers.h"

/* What there is to do, in order of how many threads it justifies. */
enum filch_work {
    FILCH_NO_WORK,
    FILCH_WORK_FOR_SLEEPERS,
    FILCH_FORKED_WORK,
    FILCH_TASK_WORK
};

/* Work that piles up wakes a sleeper, whoever is searching, once per this many tasks. */
#define FILCH_BACKLOG 1024

/* The number of workers up to which the pool grows for work that is waiting. */
FILCH_INLINE int filch_growth_limit(const filch_pool *pool, filch_ctl ctl, uint64_t idle,
                                    enum filch_work work)
{
    if (work < FILCH_FORKED_WORK)
        return 0;
    int core = filch_ctl_core(ctl) ? filch_ctl_core(ctl) : 1;
    int limit = pool->grows_when_busy || pool->queue.hands_off ? filch_ctl_max(ctl) : core;
    /* There is always another job to steal, and no use in more thieves than CPUs. */
    int useful = core > pool->cpus ? core : pool->cpus;
    if (work == FILCH_FORKED_WORK && limit > useful)
        limit = useful;
    return limit + filch_spares_allowed(pool, idle);
}

/* Whether new work should bring another worker. */
FILCH_INLINE bool filch_wants_help(const filch_pool *pool, filch_ctl ctl, uint64_t idle,
                                   enum filch_work work)
{
    if (filch_searchers(idle))
        return false;
    bool can_come = filch_sleepers(idle)
                        ? filch_room_to_wake(pool, ctl, idle) > 0
                        : filch_ctl_workers(ctl) < filch_growth_limit(pool, ctl, idle, work);
    return can_come && !filch_is_being_drained(pool, ctl);
}

/* Looks everywhere. If it finds nothing, whoever adds work next sees the caller's earlier changes
 * to the idle word and ctl. */
enum filch_work filch_find_work(filch_pool *pool);

/* Call after adding work. */
void filch_summon(filch_pool *pool, enum filch_work work);

/* Call after a change that lets another worker come. Treats work as at most `most`. */
void filch_summon_if_work(filch_pool *pool, enum filch_work most);

/* Starts a worker, if there are fewer than limit and the state is not past latest. first_task may
 * be NULL. Returns 0, -EBUSY if that was not so, or the error of filch_launch_worker(). */
int filch_add_worker(filch_pool *pool, int limit, filch_state latest,
                     const struct filch_item *first_task);

/* Counts the worker as a searcher and, in a hand-off pool, as free to be given a task. */
void filch_start_searching(struct filch_worker *worker);
void filch_stop_searching(struct filch_worker *worker, enum filch_work most);

void filch_offer_place(struct filch_worker *worker);
void filch_withdraw_place(struct filch_worker *worker);

#endif
