/* tests/model/scenarios/parking.c: going to sleep against the work that should prevent it.
 *
 * No wait here has a timeout, so a lost wake-up is a deadlock.
 */
#include "tests/model/scenarios/pools.h"

#include "runtime/crew.h"
#include "runtime/event.h"
#include "runtime/sleepers.h"

#include <stdlib.h>

/* ---- Events ---- */

static bool is_set(void *flag)
{
    return atom_load((_Atomic(bool) *)flag, seq_cst);
}

static void *await_flag(void *flag)
{
    CHECK(filch_event_await(flag, is_set, flag, FILCH_FOREVER));
    return NULL;
}

static void *set_flag(void *flag)
{
    atom_store((_Atomic(bool) *)flag, true, seq_cst);
    filch_event_notify(flag);
    return NULL;
}

/* Two keys, which share a count in about half of the runs. */
SCENARIO(event_notify_meets_waiter)
{
    _Atomic(bool) *flags = calloc(4, sizeof *flags);
    _Atomic(bool) *other = &flags[model_choose(4)];
    int threads[] = {model_spawn(await_flag, flags), model_spawn(await_flag, other),
                     model_spawn(set_flag, other)};
    set_flag(flags);
    for (int i = 0; i < 3; i++)
        model_join(threads[i]);
    free(flags);
}

/* ---- One sleeper ---- */

struct bedroom {
    struct filch_worker *worker;
    _Atomic(bool) morning;
};

static void *sleep_until_morning(void *arg)
{
    struct bedroom *bedroom = arg;
    for (bool is_morning = false; !is_morning;) {
        filch_lie_down(bedroom->worker);
        is_morning = is_set(&bedroom->morning);
        if (!is_morning)
            filch_sleep_until_woken(bedroom->worker, FILCH_FOREVER);
        filch_get_up(bedroom->worker);
    }
    return NULL;
}

SCENARIO(alarm_meets_sleeper)
{
    filch_config config = any_config(0, 1);
    filch_pool *pool = create_pool(&config);
    struct bedroom bedroom = {filch_crew_hire(pool->crew, &pool->garbage), false};
    bedroom.worker->pool = pool;
    filch_count_idle(pool, FILCH_SEARCHER);
    int sleeper = model_spawn(sleep_until_morning, &bedroom);

    filch_count_idle(pool, FILCH_SEARCHER);
    if (model_choose(2) || !filch_wake_one(pool))
        filch_count_idle(pool, -FILCH_SEARCHER);
    atom_store(&bedroom.morning, true, seq_cst);
    filch_wake_all(pool);
    model_join(sleeper);
    CHECK(filch_idle_word(pool) == FILCH_SEARCHER);
    CHECK(filch_pool_destroy(pool) == 0);
}

/* ---- Workers ---- */

struct call {
    filch_pool *pool;
    struct meeting meeting;
};

static void *submit_attendee(void *arg)
{
    struct call *call = arg;
    CHECK(filch_execute(call->pool, attend, &call->meeting) == 0);
    return NULL;
}

SCENARIO(park_against_submit)
{
    filch_config config = any_config(1 + model_choose(2), 0);
    filch_pool *pool = create_pool(&config);
    int ends = 0;
    struct errand errands[3] = {{.ends = &ends}, {.ends = &ends}, {.ends = &ends}};
    for (int i = 0; i < 3; i++) {
        CHECK(submit_errand(pool, &errands[i], NULL) == 0);
        model_await(&ends, i + 1);
    }
    CHECK(filch_pool_destroy(pool) == 0);
    check_errands(errands, 3);
}

SCENARIO(park_against_two_submitters)
{
    int workers = 2 + model_choose(2);
    filch_config config = any_config(workers, 0);
    struct call call = {create_pool(&config), {.size = workers}};
    int submitter = model_spawn(submit_attendee, &call);
    for (int i = 1; i < workers; i++)
        submit_attendee(&call);
    model_await(&call.meeting.arrived, workers);
    model_join(submitter);
    CHECK(filch_pool_destroy(call.pool) == 0);
}

static void *do_nothing(void *arg)
{
    return arg;
}

static void *push_and_attend(void *arg)
{
    struct call *call = arg;
    for (int i = model_choose(3); i > 0; i--) {
        hasten_light_mode();
        CHECK(filch_execute(call->pool, do_nothing, NULL) == 0);
    }
    submit_attendee(call);
    return attend(&call->meeting);
}

/* A task pushes to its deque, which may be light, and then blocks until that has been stolen. */
SCENARIO(park_against_local_push)
{
    filch_config config = any_config(2, 0);
    config.scheduling = FILCH_STEALING;
    struct call call = {create_pool(&config), {.size = 2}};
    if (model_choose(2))
        CHECK(filch_execute(call.pool, do_nothing, NULL) == 0);
    CHECK(filch_execute(call.pool, push_and_attend, &call) == 0);
    model_await(&call.meeting.arrived, 2);
    CHECK(filch_pool_destroy(call.pool) == 0);
}

static void *push_and_block(void *arg)
{
    struct call *call = arg;
    hasten_light_mode();
    CHECK(filch_execute(call->pool, do_nothing, NULL) == 0);
    submit_attendee(call);
    filch_blocking_begin();
    attend(&call->meeting);
    filch_blocking_end();
    return NULL;
}

SCENARIO(spare_stands_in)
{
    filch_config config = any_config(1, 0);
    config.scheduling = FILCH_STEALING;
    config.max_spare_threads = 1;
    struct call call = {create_pool(&config), {.size = 2}};
    CHECK(filch_execute(call.pool, push_and_block, &call) == 0);
    model_await(&call.meeting.arrived, 2);
    CHECK(filch_pool_destroy(call.pool) == 0);
}

/* The second task has been queued, or pushed, and only the resize lets a worker come for it. */
SCENARIO(resize_brings_worker)
{
    filch_config config = any_config(1, 0);
    struct call call = {create_pool(&config), {.size = 2}};
    CHECK(filch_execute(call.pool, push_and_attend, &call) == 0);
    CHECK(filch_resize(call.pool, 2, 2) == 0);
    model_await(&call.meeting.arrived, 2);
    CHECK(filch_pool_destroy(call.pool) == 0);
}

/* ---- Submitters and waiters ---- */

struct batch {
    filch_pool *pool;
    struct errand errands[2];
};

static void *submit_batch(void *arg)
{
    struct batch *batch = arg;
    for (int i = 0; i < 2; i++)
        CHECK(submit_errand(batch->pool, &batch->errands[i], NULL) == 0);
    return NULL;
}

SCENARIO(submitter_waits_for_room)
{
    filch_config config = any_config(1, 0);
    config.queue_capacity = (size_t)model_choose(2);
    filch_pool *pool = create_pool(&config);
    struct batch batches[2] = {{.pool = pool}, {.pool = pool}};
    int submitter = model_spawn(submit_batch, &batches[1]);
    submit_batch(&batches[0]);
    model_join(submitter);
    CHECK(filch_pool_destroy(pool) == 0);
    for (int i = 0; i < 2; i++)
        check_errands(batches[i].errands, 2);
}

SCENARIO(wait_idle_sees_all_work)
{
    filch_config config = any_config(1 + model_choose(2), 0);
    struct batch batch = {.pool = create_pool(&config)};
    if (model_choose(2))
        submit_batch(&batch);
    else
        CHECK(filch_execute(batch.pool, submit_batch, &batch) == 0);
    CHECK(filch_wait_idle(batch.pool, FILCH_FOREVER) == 0);
    CHECK(batch.errands[0].runs == 1 && batch.errands[1].runs == 1);
    CHECK(filch_pool_destroy(batch.pool) == 0);
}
