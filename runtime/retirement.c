/* runtime/retirement.c: a worker gives up its count by CAS, so the pool shrinks by just enough.
 *
 * The last one does it in two steps. It stops counting as alive, after which nothing more is
 * queued; looks at the queues and timers; and only if they are empty stops counting as a worker.
 */
#include "runtime/retirement.h"

#include "runtime/activity.h"
#include "runtime/birth.h"
#include "runtime/os/os.h"
#include "runtime/settings.h"
#include "runtime/summon.h"
#include "runtime/timers.h"

/* A spare waits this long for the next blocking call, which costs less than a new thread. */
#define SPARE_LINGER (50 * FILCH_MILLISECONDS)

/* Whether the pool has been shut down and has no more use for an idle worker. */
static bool is_winding_up(const filch_pool *pool)
{
    /* A STEALING pool's running tasks may yet submit more, and want their workers. */
    return filch_state_of(pool) != FILCH_RUNNING && !filch_has_pending(pool) &&
           (pool->fifo || filch_is_quiet(pool));
}

/* A longer keep-alive applies only from a worker's next timed wait. */
static int64_t idle_time_allowed(struct filch_worker *worker, filch_ctl ctl)
{
    struct filch_keep_alive keep_alive = filch_settings_keep_alive(worker->pool->settings);
    if (filch_ctl_workers(ctl) <= filch_ctl_core(ctl) && !keep_alive.applies_to_core)
        worker->keep_alive = FILCH_FOREVER;
    else
        worker->keep_alive = filch_earlier(worker->keep_alive, keep_alive.time);
    if (filch_ctl_workers(ctl) <= filch_ctl_max(ctl))
        return worker->keep_alive;
    return worker->pool->fifo ? 0 : filch_earlier(worker->keep_alive, SPARE_LINGER);
}

/* If so, it is woken when the last one has gone. */
static bool stays_for_timers(struct filch_timers *timers)
{
    if (!filch_timers_exist(timers))
        return false;
    atom_store(&timers->keep_last_worker, true, seq_cst); /* ORDER(pool) */
    return filch_timers_exist(timers);
}

int64_t filch_retirement_time(struct filch_worker *worker, filch_ctl ctl)
{
    const filch_pool *pool = worker->pool;
    if (is_winding_up(pool))
        return 0;
    int64_t time = filch_time_after(worker->idle_since, idle_time_allowed(worker, ctl));
    bool stays = time == FILCH_FOREVER || filch_is_being_drained(pool, ctl) ||
                 (filch_ctl_workers(ctl) == 1 && stays_for_timers(pool->timers));
    return stays ? FILCH_FOREVER : time;
}

static bool is_launched(void *worker)
{
    return atom_load(&((struct filch_worker *)worker)->launched, seq_cst); /* ORDER(event) */
}

static bool leave_as_last(filch_pool *pool)
{
    bool may_leave = !filch_has_pending(pool);
    atom_add(&pool->ctl, may_leave ? -FILCH_CTL_WORKER : FILCH_CTL_ALIVE,
             seq_cst); /* ORDER(pool) */
    filch_announce_head_count(pool);
    return may_leave;
}

static bool give_up_count(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    filch_ctl ctl = filch_pool_ctl(pool);
    bool last;
    do {
        if (!filch_has_passed(filch_retirement_time(worker, ctl)))
            return false;
        last = filch_ctl_alive(ctl) == 1;
        /* ORDER(pool). KEPT: the last worker's look at the queues must follow it. */
    } while (!atom_cas(&pool->ctl, &ctl, ctl - FILCH_CTL_ALIVE - (last ? 0 : FILCH_CTL_WORKER),
                       seq_cst));
    return !last || leave_as_last(pool);
}

bool filch_try_retire(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    filch_event_await(&worker->launched, is_launched, worker, FILCH_FOREVER);
    filch_pool_hold(pool);
    if (!give_up_count(worker)) {
        filch_count_holds(pool, -1); /* it still counts as a worker */
        return false;
    }
    filch_withdraw_place(worker);
    filch_stop_searching(worker, FILCH_TASK_WORK);
    filch_queue_wake_submitters(&pool->queue); /* they may start a worker now */
    return true;
}
