/* runtime/saturation.c: the five policies. */
#include "runtime/saturation.h"

#include "runtime/admission.h"
#include "runtime/drop.h"
#include "runtime/os/os.h"
#include "runtime/run.h"
#include "runtime/settings.h"
#include "runtime/wait.h"

/* ---- Waiting for room ----
 * Waking a submitter for each place would cost more than the tasks do. It first waits a moment for
 * a good deal of room, and only if the queue has stopped draining does it ask for the next place.
 */

enum {
    MOST_ROOM_AWAITED = 8192,
    MOMENT = FILCH_MILLISECONDS
};

struct room_wanted {
    filch_pool *pool;
    int64_t room;
    bool start_failed; /* so that room for another worker is no news */
};

static bool could_grow(filch_ctl ctl)
{
    return filch_ctl_workers(ctl) < filch_ctl_max(ctl);
}

static bool may_get_in(void *ctx)
{
    struct room_wanted *wanted = ctx;
    filch_ctl ctl = filch_pool_ctl(wanted->pool);
    return filch_room_in(wanted->pool) >= wanted->room || filch_ctl_state(ctl) != FILCH_RUNNING ||
           (could_grow(ctl) && !wanted->start_failed);
}

static void ask_for_room(void *ctx)
{
    struct room_wanted *wanted = ctx;
    filch_queue_wake_at_room(&wanted->pool->queue, wanted->room);
    filch_wake_regardless(wanted->pool);
}

static int await_room(struct room_wanted wanted, int64_t deadline)
{
    return filch_wait(&(struct filch_wait){.key = &wanted.pool->queue,
                                           .ready = may_get_in,
                                           .arm = ask_for_room,
                                           .ctx = &wanted,
                                           .deadline = deadline,
                                           .interruptible = true});
}

static int64_t within_a_moment(int64_t deadline)
{
    return deadline ? filch_earlier(deadline, filch_now() + MOMENT) : 0;
}

static int await_chance(filch_pool *pool, int64_t deadline)
{
    struct room_wanted wanted = {pool, 1, could_grow(filch_pool_ctl(pool))};
    if (wanted.start_failed) { /* and nothing will say when a thread is to be had again */
        int result = await_room(wanted, within_a_moment(deadline));
        return result == -ETIMEDOUT && !filch_has_passed(deadline) ? 0 : result;
    }
    int64_t half = atom_load(&pool->queue.capacity, relaxed) / 2;
    struct room_wanted much = {pool, half < MOST_ROOM_AWAITED ? half : MOST_ROOM_AWAITED, false};
    if (half > 1)
        await_room(much, within_a_moment(deadline));
    return await_room(wanted, deadline);
}

static int block(filch_pool *pool, struct filch_item entry, int64_t deadline)
{
    if (deadline == FILCH_FOREVER && filch_is_inside(pool))
        return filch_admit_past_bound(pool, entry);
    int result = FILCH_SATURATED;
    while (result == FILCH_SATURATED && !(result = await_chance(pool, deadline)))
        result = filch_try_admit(pool, entry);
    return result;
}

/* ---- The policies that deal with a task on the spot ---- */

/* False if no task is queued. */
static bool drop_oldest(filch_pool *pool)
{
    struct filch_item oldest;
    while (!pool->queue.hands_off && filch_room_in(pool) <= 0 &&
           filch_injector_pop(&pool->queue.entries, &oldest)) {
        if (filch_drop_entry(pool, oldest, FILCH_FROM_QUEUE))
            return true;
    }
    return filch_room_in(pool) > 0;
}

/* Returns FILCH_SATURATED if the task is to be tried again. */
static int dispose(filch_pool *pool, struct filch_item entry, filch_policy policy)
{
    int result = 0;
    filch_set_home(entry, FILCH_IN_HAND);
    filch_pool_hold(pool);
    if (filch_state_of(pool) != FILCH_RUNNING)
        result = -ESHUTDOWN;
    else if (policy == FILCH_DISCARD_OLDEST && drop_oldest(pool))
        result = FILCH_SATURATED;
    else if (policy != FILCH_CALLER_RUNS)
        filch_drop_entry(pool, entry, FILCH_FROM_ELSEWHERE);
    filch_pool_let_go(pool);
    /* It is the caller's own work now, which the pool does not wait for. */
    if (!result && policy == FILCH_CALLER_RUNS)
        filch_run_in_caller(pool, entry);
    return result;
}

static void count_rejection(filch_pool *pool)
{
    atom_add(&pool->rejected, 1, relaxed);
}

static int apply(filch_pool *pool, struct filch_item entry, int refusal,
                 const struct filch_terms *terms)
{
    while (refusal == FILCH_SATURATED || refusal == -ESHUTDOWN) {
        filch_policy policy = FILCH_BLOCK;
        if (terms->by_policy)
            policy = filch_settings_policy_for(pool->settings, pool, filch_entry_task(entry));
        if (refusal == -ESHUTDOWN)
            break;
        if (policy == FILCH_BLOCK) {
            refusal = block(pool, entry, filch_deadline(terms->timeout));
            break;
        }
        count_rejection(pool);
        if (policy == FILCH_ABORT || !filch_policy_is_valid(policy))
            return policy == FILCH_ABORT ? -EAGAIN : -EINVAL;
        int result = dispose(pool, entry, policy);
        if (result != FILCH_SATURATED)
            return result;
        refusal = filch_try_admit(pool, entry);
    }
    if (refusal)
        count_rejection(pool);
    return refusal;
}

int filch_handle_refusal(filch_pool *pool, struct filch_item entry, int refusal,
                         const struct filch_terms *terms)
{
    filch_pool_retain(pool);
    int result = apply(pool, entry, refusal, terms);
    filch_pool_release(pool);
    return result;
}
