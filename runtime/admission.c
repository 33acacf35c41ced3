/* runtime/admission.c: ThreadPoolExecutor's steps, in its order.
 *
 * A task gets (1) a new worker below the core size, or under FILCH_GROW_WHEN_BUSY if none is free;
 * else (2) a place in the queue; else (3) a new worker below the maximum. A worker that cannot be
 * started only moves the task on to the next step.
 */
#include "runtime/admission.h"

#include "runtime/birth.h"

enum {
    START_AGAIN = FILCH_SATURATED + 1
};

static int give_to_new_worker(filch_pool *pool, struct filch_item entry, int limit)
{
    filch_set_home(entry, FILCH_IN_HAND);
    return filch_add_worker(pool, limit, FILCH_RUNNING, &entry);
}

/* May err towards true. The worker that takes the task then summons another for the next. */
static bool has_free_worker(const filch_pool *pool, filch_ctl ctl)
{
    if (pool->queue.hands_off)
        return true; /* the queue's bound gives the exact answer */
    uint64_t queued = filch_injector_length(&pool->queue.entries);
    uint64_t idle = filch_idle_word(pool);
    return filch_ctl_workers(ctl) == 0 ||
           queued < (uint64_t)filch_searchers(idle) + (uint64_t)filch_sleepers(idle);
}

static int eager_limit(const filch_pool *pool, filch_ctl ctl)
{
    bool grows = pool->grows_when_busy && filch_ctl_workers(ctl) < filch_ctl_max(ctl) &&
                 !has_free_worker(pool, ctl);
    return grows ? filch_ctl_max(ctl) : filch_ctl_core(ctl);
}

/* A surplus worker offers a place like any other, but will not be woken for it. */
static int places_withheld(const filch_pool *pool)
{
    if (!pool->queue.hands_off)
        return 0;
    filch_ctl ctl = filch_pool_ctl(pool);
    int surplus = filch_ctl_workers(ctl) - filch_ctl_max(ctl) -
                  filch_spares_allowed(pool, filch_idle_word(pool));
    return surplus > 0 ? surplus : 0;
}

int64_t filch_room_in(const filch_pool *pool)
{
    return filch_queue_room(&pool->queue) - places_withheld(pool);
}

static int reserve(filch_pool *pool, bool past_bound, struct filch_place *place)
{
    if (past_bound)
        return filch_injector_reserve(&pool->queue.entries, FILCH_NO_LIMIT, place);
    return filch_queue_reserve(&pool->queue, places_withheld(pool), place);
}

/* Step 3. */
static int admit_when_full(filch_pool *pool, struct filch_item entry)
{
    int error = give_to_new_worker(pool, entry, filch_ctl_max(filch_pool_ctl(pool)));
    if (!error)
        return 0;
    /* A worker that replaces a retired one has yet to offer its place. */
    if (pool->queue.hands_off && filch_await_starting_workers(pool))
        return START_AGAIN;
    filch_ctl ctl = filch_pool_ctl(pool);
    if (filch_ctl_state(ctl) != FILCH_RUNNING || !filch_ctl_alive(ctl) || filch_room_in(pool) > 0 ||
        (error == -EBUSY && filch_ctl_workers(ctl) < filch_ctl_max(ctl)))
        return START_AGAIN;
    /* In a short queue, work piles up as refusals. */
    if (atom_load(&pool->rejected, relaxed) % FILCH_BACKLOG == FILCH_BACKLOG - 1)
        filch_wake_regardless(pool);
    return FILCH_SATURATED;
}

static void remember_if_steady(filch_pool *pool, filch_ctl ctl)
{
    int wanted = pool->grows_when_busy ? filch_ctl_max(ctl) : filch_ctl_core(ctl);
    if (filch_ctl_alive(ctl) && filch_ctl_workers(ctl) >= wanted && !pool->queue.hands_off &&
        atom_load(&pool->steady_ctl, relaxed) != ctl)
        atom_store(&pool->steady_ctl, ctl, relaxed);
}

static int attempt(filch_pool *pool, struct filch_item entry, bool past_bound)
{
    filch_ctl ctl = filch_pool_ctl(pool);
    if (filch_ctl_state(ctl) != FILCH_RUNNING)
        return -ESHUTDOWN;
    remember_if_steady(pool, ctl);
    int limit = eager_limit(pool, ctl);
    if (filch_ctl_workers(ctl) < limit && give_to_new_worker(pool, entry, limit) == 0)
        return 0;
    if (!filch_ctl_alive(ctl) && !filch_await_live_worker(pool)) {
        int error = give_to_new_worker(pool, entry, 1);
        return error == -EBUSY ? START_AGAIN : error;
    }

    struct filch_place place;
    int error = reserve(pool, past_bound, &place);
    if (error)
        return error == -EAGAIN ? admit_when_full(pool, entry) : error;
    filch_set_home(entry, FILCH_IN_QUEUE);
    return filch_publish(pool, place, entry) ? 0 : START_AGAIN;
}

static int admit(filch_pool *pool, struct filch_item entry, bool past_bound)
{
    int result;
    while ((result = attempt(pool, entry, past_bound)) == START_AGAIN)
        continue;
    return result;
}

int filch_try_admit(filch_pool *pool, struct filch_item entry)
{
    return admit(pool, entry, false);
}

int filch_admit_past_bound(filch_pool *pool, struct filch_item entry)
{
    return admit(pool, entry, true);
}
