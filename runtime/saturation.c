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
};

static bool has_room(void *ctx)
{
    struct room_wanted *wanted = ctx;
    filch_ctl ctl = filch_pool_ctl(wanted->pool);
    return filch_queue_room(&wanted->pool->queue) >= wanted->room ||
           filch_ctl_state(ctl) != FILCH_RUNNING || !filch_ctl_alive(ctl);
}

/* A larger maximum helps too. */
struct size_seen {
    struct room_wanted wanted;
    int max;
};

static bool may_get_in(void *ctx)
{
    struct size_seen *seen = ctx;
    return has_room(&seen->wanted) || filch_ctl_max(filch_pool_ctl(seen->wanted.pool)) != seen->max;
}

static void ask_for_room(void *ctx)
{
    struct size_seen *seen = ctx;
    filch_queue_wake_at_room(&seen->wanted.pool->queue, seen->wanted.room);
    filch_wake_regardless(seen->wanted.pool);
}

static int await_room(struct size_seen *seen, int64_t room, int64_t deadline)
{
    seen->wanted.room = room;
    return filch_wait(&(struct filch_wait){.key = &seen->wanted.pool->queue,
                                           .ready = may_get_in,
                                           .arm = ask_for_room,
                                           .ctx = seen,
                                           .deadline = deadline,
                                           .interruptible = true});
}

static int await_chance(struct size_seen *seen, int64_t deadline)
{
    int64_t half = atom_load(&seen->wanted.pool->queue.capacity, relaxed) / 2;
    if (half > 1 && deadline)
        await_room(seen, half < MOST_ROOM_AWAITED ? half : MOST_ROOM_AWAITED,
                   filch_earlier(deadline, filch_now() + MOMENT));
    return await_room(seen, 1, deadline);
}

static int block(filch_pool *pool, struct filch_item entry, int64_t deadline)
{
    if (deadline == FILCH_FOREVER && filch_is_inside(pool))
        return filch_admit_past_bound(pool, entry);
    for (;;) {
        struct size_seen seen = {{pool, 0}, filch_ctl_max(filch_pool_ctl(pool))};
        int result = filch_try_admit(pool, entry);
        if (result != FILCH_SATURATED)
            return result;
        if ((result = await_chance(&seen, deadline)))
            return result;
    }
}

/* ---- The policies that deal with a task on the spot ---- */

/* False if no task is queued. */
static bool drop_oldest(filch_pool *pool)
{
    struct filch_item oldest;
    while (!pool->queue.hands_off && filch_queue_room(&pool->queue) <= 0 &&
           filch_injector_pop(&pool->queue.entries, &oldest)) {
        if (filch_drop_entry(pool, oldest, FILCH_FROM_QUEUE))
            return true;
    }
    return filch_queue_room(&pool->queue) > 0;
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

static int apply(filch_pool *pool, struct filch_item entry, int refusal, const struct filch_terms *terms)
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

int filch_handle_refusal(filch_pool *pool, struct filch_item entry, int refusal, const struct filch_terms *terms)
{
    filch_pool_retain(pool);
    int result = apply(pool, entry, refusal, terms);
    filch_pool_release(pool);
    return result;
}
