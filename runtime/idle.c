/* runtime/idle.c: search briefly; lie down; look once more; sleep; perhaps trim, or retire. */
#include "runtime/idle.h"

#include "runtime/activity.h"
#include "runtime/os/os.h"
#include "runtime/retirement.h"
#include "runtime/steal.h"
#include "runtime/summon.h"
#include "runtime/trim.h"
#include "runtime/wait.h"

/* Whether a worker that is awake, or would be one more, is allowed to take work. */
static bool may_work(const filch_pool *pool, bool is_awake)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    return filch_room_to_wake(pool, ctl, filch_idle_word(pool)) + is_awake > 0 &&
           !filch_is_being_drained(pool, ctl);
}

static bool sees_work(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    return filch_injector_looks_ready(&pool->queue.entries) ||
           filch_injector_looks_ready(&pool->due) || filch_injector_looks_ready(&pool->shared) ||
           filch_sees_loot(worker);
}

static bool sees_work_allowed(struct filch_worker *worker)
{
    return may_work(worker->pool, true) && sees_work(worker);
}

static bool has_ended(const filch_pool *pool)
{
    return filch_state_of(pool) != FILCH_RUNNING && filch_is_quiet(pool);
}

static bool sees_work_or_end(void *ctx)
{
    struct filch_worker *worker = (struct filch_worker *)ctx;
    return sees_work(worker) || has_ended(worker->pool);
}

static bool search(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    return may_work(pool, true) && filch_searchers(filch_idle_word(pool)) <= pool->cpus &&
           !has_ended(pool) &&
           filch_spin(&worker->spinner, sees_work_or_end, worker, FILCH_FOREVER) &&
           !has_ended(pool);
}

enum awakening {
    TO_WORK,
    TO_LOOK,
    TO_RETIRE
};

static enum awakening park(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    filch_lie_down(worker);
    if (may_work(pool, false) && filch_find_work(pool)) {
        filch_get_up(worker);
        filch_injector_unstall(&pool->queue.entries);
        filch_injector_unstall(&pool->shared);
        filch_injector_unstall(&pool->due);
        return TO_WORK;
    }
    int64_t retire_at = filch_retirement_time(worker, filch_pool_ctl(pool));
    int64_t trim_at = filch_trim_time(worker);
    int64_t slept = filch_sleep_until_woken(worker, filch_earlier(retire_at, trim_at));
    filch_spinner_slept(&worker->spinner, slept);
    filch_get_up(worker);
    if (sees_work_allowed(worker))
        return TO_WORK;
    if (filch_has_passed(trim_at))
        filch_trim(worker);
    return filch_has_passed(retire_at) ? TO_RETIRE : TO_LOOK;
}

/* False once it has retired. */
static bool rest(struct filch_worker *worker)
{
    if (!worker->rested) {
        worker->rested = true;
        worker->idle_since = filch_now();
        worker->keep_alive = FILCH_FOREVER;
    }
    for (;;) {
        enum awakening awakening = park(worker);
        if (awakening == TO_WORK)
            return true;
        if (awakening == TO_RETIRE && filch_try_retire(worker))
            return false;
    }
}

bool filch_await_work(struct filch_worker *worker)
{
    filch_blocking_reset();
    /* Nobody watches a sleeper's deques, so they must not be light when it wakes. */
    filch_deque_fence(&worker->tasks);
    filch_deque_fence(&worker->forks);
    filch_start_searching(worker);
    atom_store(&worker->active, false, relaxed);
    filch_count_unbusy(worker->pool);
    filch_let_queue_fill(&worker->distance, atom_load(&worker->counts.tasks, relaxed));
    if (!sees_work_allowed(worker) && !search(worker) && !rest(worker))
        return false;
    filch_count_busy(worker->pool);
    atom_store(&worker->active, true, relaxed);
    return true;
}
