/* runtime/tuning.c: the public calls that change a live pool. Sleepers are woken to look again. */
#include "runtime/tuning.h"

#include "runtime/settings.h"
#include "runtime/summon.h"
#include "runtime/timers.h"

int filch_effective_max(int core_threads, int max_threads)
{
    int max = max_threads ? max_threads : core_threads;
    if (core_threads < 0 || core_threads > FILCH_MAX_THREADS || max < core_threads)
        return 0;
    return max < FILCH_MAX_THREADS ? max : FILCH_MAX_THREADS;
}

int filch_check_tunable(const filch_pool *pool)
{
    int error = filch_check_pool(pool);
    return !error && filch_settings_are_sealed(pool->settings) ? -EPERM : error;
}

/* Returns how many it started. */
static int add_core_workers(filch_pool *pool, int64_t count, filch_state latest)
{
    int started = 0;
    filch_pool_retain(pool);
    while (started < count &&
           filch_add_worker(pool, filch_ctl_core(filch_pool_ctl(pool)), latest, NULL) == 0)
        started++;
    filch_pool_release(pool);
    return started;
}

int filch_resize(filch_pool *pool, int core_threads, int max_threads)
{
    int max = max_threads ? filch_effective_max(core_threads, max_threads) : 0;
    int error = filch_check_tunable(pool);
    if (error || !max)
        return error ? error : -EINVAL;
    int64_t waiting = filch_queue_live(&pool->queue) +
                      (int64_t)filch_census_pending(filch_timers_census(pool->timers));
    filch_pool_retain(pool); /* a new worker may run what somebody waits for to destroy it */
    /* As a searcher, this keeps the first new worker from starting the others as well. */
    filch_count_idle(pool, FILCH_SEARCHER);
    filch_ctl ctl = filch_pool_ctl(pool);
    /* ORDER(pool) */
    while (!atom_cas(&pool->ctl, &ctl, filch_ctl_resized(ctl, core_threads, max), seq_cst))
        continue;

    int increase = core_threads - filch_ctl_core(ctl);
    add_core_workers(pool, waiting < increase ? waiting : increase, FILCH_SHUTDOWN);
    filch_count_idle(pool, -FILCH_SEARCHER);
    filch_wake_all(pool);
    filch_summon_if_work(pool, FILCH_TASK_WORK);
    filch_queue_wake_submitters(&pool->queue);
    filch_pool_release(pool);
    return 0;
}

static int set_keep_alive(filch_pool *pool, const int64_t *time, const bool *applies_to_core)
{
    int error = filch_check_tunable(pool);
    if (error)
        return error;
    filch_pool_retain(pool);
    error = filch_settings_set_keep_alive(pool->settings, time, applies_to_core);
    filch_wake_all(pool);
    filch_pool_release(pool);
    return error;
}

int filch_set_keep_alive(filch_pool *pool, int64_t keep_alive)
{
    return set_keep_alive(pool, &keep_alive, NULL);
}

int filch_set_core_timeout(filch_pool *pool, bool allow)
{
    return set_keep_alive(pool, NULL, &allow);
}

int filch_set_queue_capacity(filch_pool *pool, size_t capacity)
{
    int error = filch_check_tunable(pool);
    if (error)
        return error;
    if (!pool->queue.bounded || pool->queue.hands_off || capacity == FILCH_UNBOUNDED ||
        capacity == FILCH_HANDOFF)
        return -EINVAL;
    filch_pool_retain(pool);
    filch_queue_set_capacity(&pool->queue, capacity);
    filch_pool_release(pool);
    return 0;
}

int filch_set_policy(filch_pool *pool, filch_policy policy)
{
    int error = filch_check_tunable(pool);
    if (error || !filch_policy_is_valid(policy))
        return error ? error : -EINVAL;
    filch_settings_set_policy(pool->settings, policy);
    return 0;
}

int filch_prestart(filch_pool *pool, int count)
{
    int error = count >= 0 ? filch_check_pool(pool) : -EINVAL;
    return error ? error : add_core_workers(pool, count, FILCH_RUNNING);
}
