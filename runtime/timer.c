/* runtime/timer.c: the public calls that set timers and deadlines. */
#include <filch/future.h>
#include <filch/timer.h>

#include "runtime/birth.h"
#include "runtime/drop.h"
#include "runtime/os/os.h"
#include "runtime/summon.h"
#include "runtime/timer_heap.h"
#include "runtime/timer_inbox.h"
#include "runtime/timer_thread.h"

enum {
    POSTS_PER_WAKE = 2048,
    MOST_CANCELLED = 65536
};

static filch_future *create(filch_pool *pool, enum filch_box_kind kind, filch_task task,
                            int64_t delay, unsigned references)
{
    filch_future *timer = filch_box_create(pool, kind, task, references);
    if (timer) {
        atomic_init(&timer->due, filch_time_after(filch_now(), delay));
        timer->home = FILCH_IN_TIMERS;
        timer->sequence = 0;
        timer->heap_index = FILCH_NOT_IN_HEAP;
    }
    return timer;
}

/* With the timer in the census, a worker that is alive after this stays for it. */
static int ensure_worker(filch_pool *pool)
{
    for (int limit = filch_ctl_core(filch_pool_ctl(pool));; limit = 1) {
        if (filch_state_of(pool) != FILCH_RUNNING)
            return -ESHUTDOWN;
        int error = filch_add_worker(pool, limit, FILCH_RUNNING, NULL);
        if (filch_await_live_worker(pool))
            return 0;
        if (error && error != -EBUSY)
            return error;
    }
}

/* Keeps the inbox short, and cancelled timers from coming faster than the thread frees them. */
static void pace(filch_pool *pool, uint64_t census)
{
    uint64_t kept = filch_census_kept(census);
    if (kept % POSTS_PER_WAKE)
        return;
    if (kept > filch_census_pending(census) + MOST_CANCELLED)
        filch_timers_catch_up(pool, filch_deadline(FILCH_MILLISECONDS));
    else
        filch_timers_wake(pool->timers);
}

/* The caller has a reference to the pool. */
static int arm(filch_future *timer)
{
    filch_pool *pool = timer->pool;
    bool is_task = timer->kind != FILCH_DEADLINE;
    int64_t pending = is_task ? FILCH_CENSUS_PENDING : 0;
    uint64_t census = filch_timers_count(pool->timers, FILCH_CENSUS_KEPT + pending);
    int error = is_task ? ensure_worker(pool) : 0;
    if (!error)
        error = filch_ensure_timer_thread(pool);
    if (error) {
        filch_timers_count(pool->timers, -pending);
        filch_timers_forget(pool, 1);
        filch_box_abandon(timer);
        return error;
    }
    filch_timers_post(pool->timers, timer, atom_load(&timer->due, relaxed));
    pace(pool, census);
    return 0;
}

static int schedule(filch_pool *pool, enum filch_box_kind kind, int64_t delay, int64_t period,
                    filch_task task, filch_future **future)
{
    int error = task.fn && period > 0 ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    filch_future *timer = create(pool, kind, task, delay, future ? 2 : 1);
    if (!timer)
        return -ENOMEM;
    timer->period = period;
    filch_pool_retain(pool);
    error = arm(timer);
    if (error)
        atom_add(&pool->rejected, 1, relaxed);
    else if (future)
        *future = timer;
    filch_pool_release(pool);
    return error;
}

int filch_schedule(filch_pool *pool, int64_t delay, filch_fn fn, void *arg, filch_future **future)
{
    return schedule(pool, FILCH_TIMER, delay, FILCH_FOREVER, (filch_task){fn, arg, NULL}, future);
}

int filch_schedule_at_fixed_rate(filch_pool *pool, int64_t first, int64_t period, filch_fn fn,
                                 void *arg, filch_future **future)
{
    return schedule(pool, FILCH_FIXED_RATE, first, period, (filch_task){fn, arg, NULL}, future);
}

int filch_schedule_with_fixed_delay(filch_pool *pool, int64_t first, int64_t delay, filch_fn fn,
                                    void *arg, filch_future **future)
{
    return schedule(pool, FILCH_FIXED_DELAY, first, delay, (filch_task){fn, arg, NULL}, future);
}

int64_t filch_future_delay(const filch_future *future)
{
    if (!future || future->kind < FILCH_TIMER)
        return 0;
    return atom_load(&future->due, relaxed) - filch_now();
}

/* ---- Deadlines: a timer that cancels the future, and a callback that cancels the timer ---- */

static void lift_deadline(filch_future *future, void *deadline)
{
    (void)future;
    filch_cancel_unstarted(deadline);
    filch_box_release(deadline);
}

static int set_deadline(filch_future *future, int64_t delay)
{
    filch_task target = {NULL, future, NULL};
    filch_future *deadline = create(future->pool, FILCH_DEADLINE, target, delay, 2);
    if (!deadline)
        return -ENOMEM;
    struct filch_callback *callback = filch_callback_create(lift_deadline, deadline);
    if (!callback) {
        filch_box_abandon(deadline);
        return -ENOMEM;
    }
    filch_box_retain(future);
    int error = arm(deadline);
    if (error) {
        filch_callback_destroy(callback);
        filch_box_release(future);
    } else {
        filch_box_attach(future, callback);
    }
    return error;
}

int filch_future_cancel_after(filch_future *future, int64_t delay)
{
    if (!future)
        return -EINVAL;
    /* The pool is there until the future settles, and with this flag until it is released. */
    if (filch_box_mark(future, FILCH_BOX_KEEPS_POOL, FILCH_BOX_SETTLED) & FILCH_BOX_SETTLED)
        return 0;
    if (future->generation != filch_generation)
        return -ESHUTDOWN;
    filch_pool *pool = future->pool;
    filch_pool_hold(pool);
    int error = filch_box_state(future) & FILCH_BOX_SETTLED ? 0 : set_deadline(future, delay);
    filch_pool_let_go(pool);
    return error;
}
