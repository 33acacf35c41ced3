/* runtime/shutdown.c: shutting a pool down, and waiting for it to go quiet or to end.
 *
 * The state moves first, and then the queue is closed. A racing submitter has either reserved its
 * place before the close, and then its task is run or collected, or it is refused.
 */
#include "runtime/shutdown.h"

#include <filch/task.h>

#include "runtime/activity.h"
#include "runtime/crew.h"
#include "runtime/drop.h"
#include "runtime/interrupt.h"
#include "runtime/os/os.h"
#include "runtime/settings.h"
#include "runtime/summon.h"
#include "runtime/timer_inbox.h"
#include "runtime/wait.h"

#include <stdlib.h>

static void close_down(filch_pool *pool, filch_state state)
{
    /* KEPT: atomicity would do, but no change of the holds is weaker. */
    atom_or(&pool->holds, FILCH_HOLDS_AWAITED, seq_cst); /* ORDER(pool) */
    filch_ctl_advance(&pool->ctl, state);
    filch_injector_close(&pool->queue.entries);
    filch_queue_wake_submitters(&pool->queue);
}

static bool is_periodic(struct filch_item due_entry, void *pool)
{
    (void)pool;
    return due_entry.value;
}

static bool drop_due(struct filch_item entry, void *pool)
{
    filch_drop_entry(pool, entry, FILCH_FROM_ELSEWHERE);
    return true;
}

static void apply_timer_policy(filch_pool *pool)
{
    if (filch_state_of(pool) != FILCH_SHUTDOWN)
        return;
    filch_timers_catch_up(pool, FILCH_FOREVER);
    if (!filch_settings_timer_policy(pool->settings).continue_periodic)
        filch_injector_remove(&pool->due, &(struct filch_removal){is_periodic, drop_due, pool});
}

void filch_change_timer_policy(filch_pool *pool, struct filch_timer_policy policy)
{
    filch_pool_enter(pool);
    filch_settings_set_timer_policy(pool->settings, policy);
    apply_timer_policy(pool);
    filch_pool_leave(pool);
}

int filch_shutdown(filch_pool *pool)
{
    int error = filch_check_pool(pool);
    if (error)
        return error;
    filch_pool_enter(pool);
    close_down(pool, FILCH_SHUTDOWN);
    apply_timer_policy(pool);
    filch_pool_leave(pool);
    return 0;
}

/* ---- Stopping ---- */

struct harvest {
    filch_pool *pool;
    bool hands_back;
    bool out_of_memory;
    filch_task *tasks;
    size_t count;
    size_t capacity;
};

static bool make_room(struct harvest *harvest)
{
    if (harvest->count < harvest->capacity)
        return true;
    size_t capacity = harvest->capacity ? 2 * harvest->capacity : 64;
    filch_task *tasks =
        harvest->out_of_memory ? NULL : realloc(harvest->tasks, capacity * sizeof *tasks);
    harvest->out_of_memory = !tasks;
    if (tasks) {
        harvest->tasks = tasks;
        harvest->capacity = capacity;
    }
    return tasks;
}

static void gather(struct harvest *harvest, struct filch_item entry, enum filch_origin origin)
{
    if (harvest->hands_back && make_room(harvest))
        harvest->count +=
            filch_hand_back_entry(harvest->pool, entry, origin, &harvest->tasks[harvest->count]);
    else
        filch_drop_entry(harvest->pool, entry, origin);
}

static void gather_from(struct harvest *harvest, struct filch_injector *source,
                        enum filch_origin origin)
{
    for (struct filch_item entry; filch_injector_pop(source, &entry);)
        gather(harvest, entry, origin);
}

static void gather_all(struct harvest *harvest)
{
    filch_pool *pool = harvest->pool;
    gather_from(harvest, &pool->queue.entries, FILCH_FROM_QUEUE);
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_AWAKE, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        for (struct filch_item entry; filch_deque_steal(&worker->tasks, &entry);)
            gather(harvest, entry, FILCH_FROM_ELSEWHERE);
    }
    gather_from(harvest, &pool->shared, FILCH_FROM_ELSEWHERE);
    filch_timers_catch_up(pool, FILCH_FOREVER);
    gather_from(harvest, &pool->due, FILCH_FROM_ELSEWHERE);
}

int filch_shutdown_now(filch_pool *pool, filch_task **pending, size_t *count)
{
    int error = !pending == !count ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    struct harvest harvest = {.pool = pool, .hands_back = pending != NULL};
    filch_pool_enter(pool);
    /* KEPT: in a pool that has stopped already, no change of state publishes it. */
    atom_add(&pool->drainers, 1, seq_cst); /* ORDER(pool) */
    close_down(pool, FILCH_STOP);
    filch_deliver_interrupts(pool);
    gather_all(&harvest);
    atom_sub(&pool->drainers, 1, seq_cst); /* ORDER(pool) */
    filch_summon_if_work(pool, FILCH_TASK_WORK);
    filch_pool_leave(pool);
    if (pending) {
        *pending = harvest.tasks;
        *count = harvest.count;
    }
    return harvest.out_of_memory ? -ENOMEM : 0;
}

/* ---- Waiting ---- */

filch_state filch_pool_state(const filch_pool *pool)
{
    return filch_check_pool(pool) ? FILCH_TERMINATED : filch_state_of(pool);
}

static bool is_terminated(void *pool)
{
    return filch_pool_state(pool) == FILCH_TERMINATED;
}

/* Another thread may destroy the pool as soon as it has what this one is waiting for. */
static int wait_on_pool(filch_pool *pool, const void *key, filch_condition ready, int64_t deadline,
                        bool interruptible)
{
    filch_pool_retain(pool);
    int result = filch_wait(&(struct filch_wait){.key = key,
                                                 .ready = ready,
                                                 .ctx = pool,
                                                 .deadline = deadline,
                                                 .interruptible = interruptible});
    filch_pool_release(pool);
    return result;
}

int filch_await_terminated(filch_pool *pool, int64_t deadline, bool interruptible)
{
    return wait_on_pool(pool, &pool->ctl, is_terminated, deadline, interruptible);
}

int filch_await_termination(filch_pool *pool, int64_t timeout)
{
    if (!pool)
        return -EINVAL;
    if (timeout == FILCH_FOREVER && !is_terminated(pool) && filch_is_inside(pool))
        return -EDEADLK;
    return filch_await_terminated(pool, filch_deadline(timeout), true);
}

static bool is_quiet(void *pool)
{
    return filch_is_quiet(pool);
}

/* A timer may be due, and still with the timer thread. */
static int await_idle(filch_pool *pool, int64_t deadline)
{
    do {
        int error = wait_on_pool(pool, &pool->busy, is_quiet, deadline, true);
        if (error)
            return error;
        while (filch_timers_exist(pool->timers) &&
               !filch_timers_catch_up(pool, filch_deadline(FILCH_MILLISECONDS))) {
            if (filch_interrupted())
                return -EINTR;
            if (filch_has_passed(deadline) && filch_timers_are_held_up(pool->timers))
                return -ETIMEDOUT;
        }
    } while (!filch_is_quiet(pool));
    return 0;
}

int filch_wait_idle(filch_pool *pool, int64_t timeout)
{
    int error = filch_check_pool(pool);
    if (error)
        return error;
    if (filch_is_inside(pool))
        return -EDEADLK;
    filch_pool_retain(pool);
    error = await_idle(pool, filch_deadline(timeout));
    filch_pool_release(pool);
    return error;
}
