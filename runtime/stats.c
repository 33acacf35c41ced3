/* runtime/stats.c: adding up the counters. Workers keep their own, so counting shares no line. */
#include <filch/stats.h>

#include "runtime/activity.h"
#include "runtime/crew.h"
#include "runtime/sleepers.h"
#include "runtime/timers.h"

int filch_pool_stats(const filch_pool *pool, filch_stats *stats)
{
    int error = stats ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    filch_ctl ctl = filch_pool_ctl(pool);
    *stats = (filch_stats){.core_threads = filch_ctl_core(ctl),
                           .max_threads = filch_ctl_max(ctl),
                           .threads = filch_ctl_alive(ctl),
                           .active_threads = filch_busy_workers(pool),
                           .largest_threads = atom_load(&pool->largest, relaxed),
                           .rejected = atom_load(&pool->rejected, relaxed),
                           .failed = atom_load(&pool->failed, relaxed),
                           .dropped = atom_load(&pool->dropped, relaxed),
                           .timers = filch_census_pending(filch_timers_census(pool->timers))};
    uint64_t entries = filch_injector_length(&pool->shared);
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_EVERY_RECORD, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        entries += filch_deque_length(&worker->tasks);
        stats->completed += atom_load(&worker->counts.tasks, relaxed);
        stats->steals += atom_load(&worker->counts.steals, relaxed);
    }
    int64_t live =
        (int64_t)entries + filch_queue_live(&pool->queue) - atom_load(&pool->dead_local, relaxed);
    stats->queued = stats->timers + (live > 0 ? (uint64_t)live : 0);
    return 0;
}

/* The record may be passing to a new worker just now. */
static uint64_t since_birth(const _Atomic(uint64_t) *count, const _Atomic(uint64_t) *at_birth)
{
    uint64_t start = atom_load(at_birth, relaxed);
    uint64_t now = atom_load(count, relaxed);
    return now > start ? now - start : 0;
}

static filch_worker_stats describe(const struct filch_worker *worker, int id)
{
    return (filch_worker_stats){
        .id = id,
        .active = atom_load(&worker->active, relaxed),
        .tasks = since_birth(&worker->counts.tasks, &worker->counts_at_birth.tasks),
        .steals = since_birth(&worker->counts.steals, &worker->counts_at_birth.steals),
        .parks = atom_load(&worker->parks, relaxed),
        .parked_time = filch_parked_time(worker),
        .deque_length = filch_deque_length(&worker->tasks)};
}

int filch_pool_worker_stats(const filch_pool *pool, filch_worker_stats *workers, int capacity)
{
    int error = capacity == 0 || (capacity > 0 && workers) ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    int count = 0;
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_EVERY_RECORD, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        int id = atom_load(&worker->id, relaxed);
        if (id && count++ < capacity)
            workers[count - 1] = describe(worker, id);
    }
    return count;
}
