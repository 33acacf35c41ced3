/* api/bulk.c: invokeAll and invokeAny.
 *
 * Both return only when every task has run or been dropped, those that were never submitted too,
 * so that the caller can free the arguments.
 */
#include <filch/executor.h>

#include "runtime/drop.h"
#include "runtime/future.h"
#include "runtime/lifetime.h"
#include "runtime/os/os.h"
#include "runtime/run.h"
#include "runtime/submit.h"
#include "runtime/wait.h"

#include <stdlib.h>

struct bulk {
    filch_pool *pool;
    const filch_task *tasks;
    size_t count;
    int64_t deadline;
    filch_future **futures;
    size_t made;      /* tasks that have a box */
    size_t submitted; /* at most one fewer */
};

static int check(filch_pool *pool, const filch_task *tasks, size_t count)
{
    return pool ? filch_check_tasks(tasks, count) : -EINVAL;
}

static filch_future *make_next(struct bulk *bulk)
{
    filch_future *box = filch_box_create(bulk->pool, FILCH_TASK, bulk->tasks[bulk->made], 2);
    if (box)
        bulk->futures[bulk->made++] = box;
    return box;
}

static int submit_made(struct bulk *bulk)
{
    int64_t left = bulk->deadline == FILCH_FOREVER ? FILCH_FOREVER : bulk->deadline - filch_now();
    int error = filch_submit_box(bulk->futures[bulk->submitted], left);
    bulk->submitted += !error;
    return error;
}

static void drop_unsubmitted(filch_future *box)
{
    box->home = FILCH_IN_HAND;
    filch_drop_entry(box->pool, filch_boxed_entry(box), FILCH_FROM_ELSEWHERE);
}

/* Ends every task. The newest go first, or a worker freed by an interrupt would start them. */
static void wind_up(struct bulk *bulk)
{
    for (size_t i = bulk->submitted; i-- > 0;)
        filch_future_cancel(bulk->futures[i], true);
    for (size_t i = bulk->submitted; i < bulk->made; i++)
        drop_unsubmitted(bulk->futures[i]);
    for (size_t i = bulk->made; i < bulk->count; i++)
        filch_drop_task(bulk->pool, bulk->tasks[i]);
    for (size_t i = 0; i < bulk->submitted; i++)
        filch_future_await(bulk->futures[i], FILCH_FOREVER, false);
}

static void release_all(struct bulk *bulk)
{
    for (size_t i = 0; i < bulk->made; i++) {
        filch_future_release(bulk->futures[i]);
        bulk->futures[i] = NULL;
    }
}

/* ---- invokeAll ---- */

static int submit_all(struct bulk *bulk)
{
    while (bulk->submitted < bulk->count) {
        if (filch_has_passed(bulk->deadline))
            return -ETIMEDOUT;
        int error = make_next(bulk) ? submit_made(bulk) : -ENOMEM;
        if (error)
            return error;
    }
    return 0;
}

static int await_all(struct bulk *bulk)
{
    int error = 0;
    /* The last is likely to end last, and then one sleep does for all. */
    if (bulk->count && !filch_can_help(bulk->pool))
        error = filch_future_await(bulk->futures[bulk->count - 1], bulk->deadline, true);
    for (size_t i = 0; !error && i < bulk->count; i++)
        error = filch_future_await(bulk->futures[i], bulk->deadline, true);
    return error;
}

int filch_invoke_all(filch_pool *pool, const filch_task *tasks, size_t count, int64_t timeout,
                     filch_future **futures)
{
    if (check(pool, tasks, count) || (count && !futures))
        return -EINVAL;
    struct bulk bulk = {pool, tasks, count, filch_deadline(timeout), futures, 0, 0};
    filch_pool_retain(pool);
    int error = submit_all(&bulk);
    if (!error)
        error = await_all(&bulk);
    while (error == -ETIMEDOUT && bulk.made < count) {
        if (!make_next(&bulk))
            error = -ENOMEM;
    }
    if (error)
        wind_up(&bulk);
    filch_pool_release(pool);
    if (!error || error == -ETIMEDOUT)
        return 0;
    release_all(&bulk);
    return error;
}

/* ---- invokeAny ---- */

struct race {
    struct bulk bulk;
    size_t entered;
    /* ORDER(event). They also publish the futures. */
    _Atomic(filch_future *) winner;
    _Atomic(filch_future *) latest;
    _Atomic(filch_future *) helped; /* the caller runs it, so it cannot cancel it */
    _Atomic(size_t) finished;
};

static void note_finish(filch_future *future, void *ctx)
{
    struct race *race = ctx;
    filch_future *none = NULL;
    if (filch_future_outcome(future) == FILCH_SUCCEEDED &&
        atom_cas(&race->winner, &none, future, seq_cst)) /* ORDER(event) */
        filch_future_cancel(atom_load(&race->helped, seq_cst), true);
    atom_store(&race->latest, future, seq_cst);
    atom_add(&race->finished, 1, seq_cst);
    filch_event_notify(race);
}

static filch_future *winner_of(struct race *race)
{
    return atom_load(&race->winner, seq_cst); /* ORDER(event) */
}

static bool all_have_finished(void *ctx)
{
    struct race *race = ctx;
    return atom_load(&race->finished, seq_cst) == race->entered; /* ORDER(event) */
}

static bool is_decided(void *race)
{
    return winner_of(race) || all_have_finished(race);
}

static int enter_next(struct race *race)
{
    filch_future *box = make_next(&race->bulk);
    if (!box)
        return -ENOMEM;
    filch_box_preset_callback(box, note_finish, race);
    race->entered++;
    return submit_made(&race->bulk);
}

static int run_race(struct race *race)
{
    struct bulk *bulk = &race->bulk;
    while (bulk->made < bulk->count && !winner_of(race)) {
        int error = enter_next(race);
        if (error)
            return error;
    }
    bool helps = bulk->deadline == FILCH_FOREVER && filch_can_help(bulk->pool);
    for (size_t i = 0; helps && i < bulk->made && !filch_interrupted(); i++) {
        atom_store(&race->helped, bulk->futures[i], seq_cst); /* ORDER(event) */
        if (winner_of(race))
            break;
        filch_help_until_interrupted(bulk->futures[i]);
    }
    return filch_wait(&(struct filch_wait){.key = race,
                                           .ready = is_decided,
                                           .ctx = race,
                                           .deadline = bulk->deadline,
                                           .interruptible = true});
}

int filch_invoke_any(filch_pool *pool, const filch_task *tasks, size_t count, int64_t timeout,
                     void **result)
{
    if (!count || check(pool, tasks, count))
        return -EINVAL;
    filch_future **futures = calloc(count, sizeof(filch_future *));
    struct race race = {.bulk = {pool, tasks, count, filch_deadline(timeout), futures, 0, 0}};
    filch_pool_retain(pool);
    int error = futures ? run_race(&race) : -ENOMEM;
    filch_future *winner = winner_of(&race);
    wind_up(&race.bulk);
    filch_pool_release(pool);
    filch_event_await(&race, all_have_finished, &race, FILCH_FOREVER);
    if (winner)
        error = filch_future_get(winner, 0, result);
    else if (!error)
        error = filch_future_get(atom_load(&race.latest, relaxed), 0, NULL);
    release_all(&race.bulk);
    free(futures);
    return error;
}
