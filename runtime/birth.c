/* runtime/birth.c: a worker counts as alive only once its thread exists.
 *
 * Nothing is queued while no worker is alive, so a thread that fails to start strands no task.
 */
#include "runtime/birth.h"

#include "runtime/activity.h"
#include "runtime/crew.h"
#include "runtime/lifetime.h"
#include "runtime/os/os.h"
#include "runtime/threads.h"

bool filch_reserve_worker(filch_pool *pool, int limit, filch_state latest)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    do {
        int workers = filch_ctl_workers(ctl);
        if (workers >= limit || workers == FILCH_MAX_THREADS || filch_ctl_state(ctl) > latest)
            return false;
        /* KEPT: later changes would publish it, but no change of a head count is weaker. */
    } while (!atom_cas(&pool->ctl, &ctl, ctl + FILCH_CTL_WORKER, seq_cst)); /* ORDER(pool) */
    return true;
}

void filch_announce_head_count(const filch_pool *pool)
{
    filch_event_notify(&pool->crew);
}

static void prepare(struct filch_worker *worker, filch_pool *pool,
                    const struct filch_item *first_task)
{
    worker->pool = pool;
    worker->first_task = first_task ? *first_task : (struct filch_item){0, 0};
    worker->searching = !first_task;
    worker->vacant = !first_task && pool->queue.hands_off;
    atom_store(&worker->counts_at_birth.tasks, atom_load(&worker->counts.tasks, relaxed), relaxed);
    atom_store(&worker->counts_at_birth.steals, atom_load(&worker->counts.steals, relaxed),
               relaxed);
    atom_store(&worker->parks, 0, relaxed);
    atom_store(&worker->parked_time, 0, relaxed);
    atom_store(&worker->launched, false, relaxed);
    atom_store(&worker->id, filch_threads_next_id(pool->threads), relaxed);
}

static void count_alive(filch_pool *pool, struct filch_worker *worker)
{
    /* ORDER(pool) */
    int alive = filch_ctl_alive(atom_add(&pool->ctl, FILCH_CTL_ALIVE, seq_cst)) + 1;
    int largest = atom_load(&pool->largest, relaxed);
    while (largest < alive && !atom_cas(&pool->largest, &largest, alive, relaxed))
        continue;
    filch_announce_head_count(pool);
    atom_store(&worker->launched, true, seq_cst); /* ORDER(event): it cannot retire before this */
    filch_event_notify(&worker->launched);
}

static int start(filch_pool *pool, const struct filch_item *first_task)
{
    struct filch_worker *worker = filch_crew_hire(pool->crew, &pool->garbage);
    if (!worker)
        return -ENOMEM;
    prepare(worker, pool, first_task);
    bool vacant = worker->vacant;
    if (!filch_start_worker_thread(pool->threads, pool->worker_main, worker)) {
        atom_store(&worker->id, 0, relaxed);
        filch_crew_dismiss(worker);
        return -EAGAIN;
    }
    if (vacant)
        filch_queue_free_places(&pool->queue, 1);
    count_alive(pool, worker);
    return 0;
}

int filch_launch_worker(filch_pool *pool, const struct filch_item *first_task)
{
    filch_count_busy(pool);
    int error = start(pool, first_task);
    if (error) {
        filch_count_unbusy(pool);
        atom_sub(&pool->ctl, FILCH_CTL_WORKER, seq_cst); /* ORDER(pool) */
        filch_announce_head_count(pool);
        filch_queue_wake_submitters(&pool->queue); /* they may start a worker now */
        filch_pool_review(pool);
    }
    return error;
}

static bool head_count_is_settled(void *pool)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    return filch_ctl_alive(ctl) > 0 || filch_ctl_workers(ctl) == 0;
}

bool filch_await_live_worker(filch_pool *pool)
{
    filch_event_await(&pool->crew, head_count_is_settled, pool, FILCH_FOREVER);
    return filch_ctl_alive(filch_pool_ctl(pool)) > 0;
}

static bool none_is_starting(void *pool)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    return filch_ctl_alive(ctl) == filch_ctl_workers(ctl);
}

bool filch_await_starting_workers(filch_pool *pool)
{
    return !none_is_starting(pool) &&
           filch_event_await(&pool->crew, none_is_starting, pool, FILCH_FOREVER);
}
