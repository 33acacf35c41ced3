/* runtime/summon.c: one worker is summoned at a time.
 *
 * It counts as a searcher from the start, so that later work summons nobody. When it has found
 * something and there is more, it summons the next.
 */
#include "runtime/summon.h"

#include "runtime/birth.h"
#include "runtime/crew.h"

static bool has_entries(struct filch_worker *worker, struct filch_deque *deque)
{
    if (filch_deque_length(deque))
        return true;
    if (worker == filch_self.worker)
        filch_deque_fence(deque);
    else
        filch_deque_watch(deque);
    return filch_deque_length(deque);
}

enum filch_work filch_find_work(filch_pool *pool)
{
    enum filch_work found = FILCH_NO_WORK;
    if (filch_has_queued(pool)) {
        if (filch_queue_live(&pool->queue) > 0 || !filch_injector_is_empty(&pool->shared) ||
            !filch_injector_is_empty(&pool->due))
            return FILCH_TASK_WORK;
        found = FILCH_WORK_FOR_SLEEPERS; /* holes and dead entries, which need no new thread */
    }
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_AWAKE, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        if (has_entries(worker, &worker->tasks))
            return FILCH_TASK_WORK;
        if (has_entries(worker, &worker->forks))
            found = FILCH_FORKED_WORK;
    }
    return found;
}

static enum filch_work find_at_most(filch_pool *pool, enum filch_work most)
{
    enum filch_work work = filch_find_work(pool);
    return work < most ? work : most;
}

static bool start_searcher(filch_pool *pool, int limit)
{
    return filch_reserve_worker(pool, limit, FILCH_STOP) && !filch_launch_worker(pool, NULL);
}

void filch_summon(filch_pool *pool, enum filch_work work)
{
    enum filch_work most = FILCH_TASK_WORK;
    while (work) {
        uint64_t idle = filch_idle_word(pool);
        filch_ctl ctl = filch_pool_ctl(pool);
        if (!filch_wants_help(pool, ctl, idle, work))
            return;
        /* KEPT: the look for a sleeper, or for work, must follow it. */
        if (!atom_cas(&pool->idle, &idle, idle + FILCH_SEARCHER, seq_cst)) /* ORDER(pool) */
            continue;
        if (filch_sleepers(idle) ? filch_wake_one(pool)
                                 : start_searcher(pool, filch_growth_limit(pool, ctl, idle, work)))
            return;
        if (!filch_sleepers(idle) &&
            filch_ctl_workers(filch_pool_ctl(pool)) <= filch_ctl_workers(ctl))
            most = FILCH_WORK_FOR_SLEEPERS; /* no thread is to be had */
        filch_count_idle(pool, -FILCH_SEARCHER);
        work = find_at_most(pool, most);
    }
}

void filch_summon_if_work(filch_pool *pool, enum filch_work most)
{
    if (filch_wants_help(pool, filch_pool_ctl(pool), filch_idle_word(pool), most))
        filch_summon(pool, find_at_most(pool, most));
}

int filch_add_worker(filch_pool *pool, int limit, filch_state latest,
                     const struct filch_item *first_task)
{
    if (!filch_reserve_worker(pool, limit, latest))
        return -EBUSY;
    filch_pool_retain(pool);
    if (!first_task)
        filch_count_idle(pool, FILCH_SEARCHER);
    int error = filch_launch_worker(pool, first_task);
    if (error && !first_task)
        filch_count_idle(pool, -FILCH_SEARCHER);
    if (error)
        filch_summon_if_work(pool, FILCH_WORK_FOR_SLEEPERS);
    filch_pool_release(pool);
    return error;
}

void filch_offer_place(struct filch_worker *worker)
{
    if (worker->pool->queue.hands_off && !worker->vacant) {
        worker->vacant = true;
        filch_queue_free_places(&worker->pool->queue, 1);
    }
}

void filch_withdraw_place(struct filch_worker *worker)
{
    if (worker->vacant) {
        worker->vacant = false;
        filch_queue_free_places(&worker->pool->queue, -1);
    }
}

void filch_start_searching(struct filch_worker *worker)
{
    if (!worker->searching) {
        worker->searching = true;
        filch_count_idle(worker->pool, FILCH_SEARCHER);
    }
    filch_offer_place(worker);
}

void filch_stop_searching(struct filch_worker *worker, enum filch_work most)
{
    if (worker->searching) {
        worker->searching = false;
        filch_count_idle(worker->pool, -FILCH_SEARCHER);
        filch_summon_if_work(worker->pool, most);
    }
}
