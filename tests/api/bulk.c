/* invoke_all and invoke_any (I1 to I4, V5, V9, V10). */
#include "support/unit.h"

#include <filch/executor.h>

SUITE(bulk);

enum {
    TASKS = 4
};

struct bundle {
    filch_pool *pool;
    struct probe probes[TASKS];
    filch_task tasks[TASKS];
    filch_future *futures[TASKS];
    void *result;
};

static const filch_task *tasks_of(struct bundle *bundle)
{
    for (int i = 0; i < TASKS; i++)
        bundle->tasks[i] = probe_task(&bundle->probes[i]);
    return bundle->tasks;
}

/* When a bulk call returns, each task has run to its end or been dropped. */
static int checked(const struct bundle *bundle, int code)
{
    for (int i = 0; i < TASKS; i++) {
        REQUIRE_EQ(bundle->probes[i].runs + bundle->probes[i].drops, 1);
        REQUIRE_EQ(bundle->probes[i].starts, bundle->probes[i].runs);
    }
    return code;
}

static int invoke_all(struct bundle *bundle, int64_t timeout)
{
    return checked(
        bundle, filch_invoke_all(bundle->pool, tasks_of(bundle), TASKS, timeout, bundle->futures));
}

static int invoke_any(struct bundle *bundle, int64_t timeout)
{
    return checked(
        bundle, filch_invoke_any(bundle->pool, tasks_of(bundle), TASKS, timeout, &bundle->result));
}

static void require_outcomes(struct bundle *bundle, const filch_outcome outcomes[TASKS])
{
    for (int i = 0; i < TASKS; i++) {
        REQUIRE(filch_future_arg(bundle->futures[i]) == &bundle->probes[i]);
        REQUIRE_EQ(filch_future_outcome(bundle->futures[i]), outcomes[i]);
        filch_future_release(bundle->futures[i]);
    }
}

static const filch_outcome all_cancelled[TASKS] = {FILCH_CANCELLED, FILCH_CANCELLED,
                                                   FILCH_CANCELLED, FILCH_CANCELLED};

static void make_all_sleep(struct bundle *bundle)
{
    for (int i = 0; i < TASKS; i++)
        bundle->probes[i].await_interrupt = true;
}

Test(bulk, I1_I3_I4_empty_input_and_bad_arguments_touch_no_task)
{
    struct bundle bundle = {.pool = fixed_pool(FILCH_FIFO, 1)};
    const filch_task *tasks = tasks_of(&bundle);
    bundle.tasks[TASKS - 1].fn = NULL;
    cr_assert_eq(filch_invoke_all(bundle.pool, NULL, 0, FILCH_FOREVER, NULL), 0);
    const int codes[] = {
        filch_invoke_all(NULL, tasks, 1, FILCH_FOREVER, bundle.futures),
        filch_invoke_all(bundle.pool, NULL, 1, FILCH_FOREVER, bundle.futures),
        filch_invoke_all(bundle.pool, tasks, 1, FILCH_FOREVER, NULL),
        filch_invoke_all(bundle.pool, tasks, TASKS, FILCH_FOREVER, bundle.futures),
        filch_invoke_any(NULL, tasks, 1, FILCH_FOREVER, NULL),
        filch_invoke_any(bundle.pool, NULL, 1, FILCH_FOREVER, NULL),
        filch_invoke_any(bundle.pool, tasks, 0, FILCH_FOREVER, NULL),
        filch_invoke_any(bundle.pool, tasks, TASKS, FILCH_FOREVER, NULL),
    };
    must_destroy(bundle.pool);
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        cr_assert_eq(codes[i], -EINVAL, "call %zu", i);
    cr_assert_eq(bundle.probes[0].starts + bundle.probes[0].drops, 0);
}

static void *invoke_all_with_one_failure(void *pool)
{
    struct bundle bundle = {.pool = pool, .probes[1].error = EIO};
    REQUIRE_EQ(invoke_all(&bundle, FILCH_FOREVER), 0);
    require_outcomes(&bundle, (filch_outcome[]){FILCH_SUCCEEDED, FILCH_FAILED, FILCH_SUCCEEDED,
                                                FILCH_SUCCEEDED});
    return pool;
}

TestOnBoth(bulk, I1_V10_all_settle_in_input_order_even_from_the_only_worker)
{
    filch_config config = fixed_config(scheduling, 1);
    config.max_spare_threads = 0;
    filch_pool *pool = pool_from(config);
    invoke_all_with_one_failure(pool);
    cr_assert_eq(run_on(pool, invoke_all_with_one_failure, pool), pool);
    must_destroy(pool);
}

TestOnBoth(bulk, I2_V5_a_timeout_cancels_the_unfinished_and_waits_for_them)
{
    struct bundle bundle = {.pool = fixed_pool(scheduling, 2)};
    make_all_sleep(&bundle);
    int64_t start = filch_now();
    cr_assert_eq(invoke_all(&bundle, 2 * MOMENT), 0);
    cr_assert_geq(filch_now() - start, 2 * MOMENT);
    require_outcomes(&bundle, all_cancelled);
    must_destroy(bundle.pool);
}

TestOnBoth(bulk, I2_no_time_means_that_nothing_runs)
{
    struct bundle bundle = {.pool = fixed_pool(scheduling, 2)};
    cr_assert_eq(invoke_all(&bundle, 0), 0);
    require_outcomes(&bundle, all_cancelled);
    cr_assert_eq(stats_at_rest(bundle.pool).completed, 0);
    must_destroy(bundle.pool);
}

TestOnBoth(bulk, I2_the_timeout_also_ends_a_wait_for_room)
{
    struct saturated scene = {0};
    struct bundle all = {.pool = saturate(&scene, scheduling, FILCH_BLOCK)};
    struct bundle any = {.pool = all.pool};
    cr_assert_eq(invoke_all(&all, MOMENT), 0);
    require_outcomes(&all, all_cancelled);
    cr_assert_eq(invoke_any(&any, MOMENT), -ETIMEDOUT);
    saturated_finish(&scene);
}

TestOnBoth(bulk, I3_I4_the_first_success_wins_and_the_rest_are_cancelled)
{
    struct bundle bundle = {.pool = fixed_pool(scheduling, TASKS)};
    make_all_sleep(&bundle);
    bundle.probes[0] = (struct probe){.error = EIO};
    bundle.probes[2].await_interrupt = false;
    cr_assert_eq(invoke_any(&bundle, FILCH_FOREVER), 0);
    cr_assert_eq(bundle.result, &bundle.probes[2]);
    must_destroy(bundle.pool);
}

Test(bulk, I3_with_no_success_the_last_failure_is_reported)
{
    struct bundle bundle = {.pool = fixed_pool(FILCH_FIFO, 1)};
    for (int i = 0; i < TASKS; i++)
        bundle.probes[i].error = 100 + i;
    cr_assert_eq(invoke_any(&bundle, FILCH_FOREVER), FILCH_EFAILED);
    cr_assert_eq(filch_last_failure(), 100 + TASKS - 1);
    must_destroy(bundle.pool);
}

TestOnBoth(bulk, I3_any_times_out)
{
    struct bundle bundle = {.pool = fixed_pool(scheduling, 2)};
    make_all_sleep(&bundle);
    int64_t start = filch_now();
    cr_assert_eq(invoke_any(&bundle, MOMENT), -ETIMEDOUT);
    cr_assert_geq(filch_now() - start, MOMENT);
    must_destroy(bundle.pool);
}

TestOnBoth(bulk, I3_any_submits_until_it_sees_a_success_even_with_no_time)
{
    struct saturated scene = {0};
    struct bundle bundle = {.pool = saturate(&scene, scheduling, FILCH_CALLER_RUNS)};
    bundle.probes[0].error = EIO;
    cr_assert_eq(invoke_any(&bundle, 0), 0);
    cr_assert_eq(bundle.result, &bundle.probes[1]);
    cr_assert_eq(bundle.probes[2].starts + bundle.probes[3].starts, 0);
    saturated_finish(&scene);
}

static void *invoke_any_with_one_success(void *pool)
{
    struct bundle bundle = {.pool = pool,
                            .probes = {{.error = 1}, {.error = 2}, {0}, {.error = 3}}};
    REQUIRE_EQ(invoke_any(&bundle, FILCH_FOREVER), 0);
    REQUIRE(bundle.result == &bundle.probes[2]);
    return pool;
}

TestOnBoth(bulk, V10_any_works_from_the_only_worker)
{
    filch_config config = fixed_config(scheduling, 1);
    config.max_spare_threads = 0;
    filch_pool *pool = pool_from(config);
    cr_assert_eq(run_on(pool, invoke_any_with_one_success, pool), pool);
    must_destroy(pool);
}

static int all_forever(void *bundle)
{
    return invoke_all(bundle, FILCH_FOREVER);
}

static int any_forever(void *bundle)
{
    return invoke_any(bundle, FILCH_FOREVER);
}

static int (*const both_calls[])(void *) = {all_forever, any_forever};

TestOnBoth(bulk, I4_a_refusal_cancels_or_drops_every_task)
{
    for (size_t i = 0; i < COUNT_OF(both_calls); i++) {
        struct bundle bundle = {.pool = classic_pool(scheduling, 1, 1, 1)};
        struct bundle late = {.pool = bundle.pool};
        make_all_sleep(&bundle);
        cr_assert_eq(both_calls[i](&bundle), -EAGAIN);
        cr_assert_eq(filch_shutdown(bundle.pool), 0);
        cr_assert_eq(both_calls[i](&late), -ESHUTDOWN);
        must_destroy(bundle.pool);
    }
}

TestOnBoth(bulk, I4_V9_an_interrupt_cancels_every_task)
{
    for (size_t i = 0; i < COUNT_OF(both_calls); i++) {
        struct bundle bundle = {.pool = fixed_pool(scheduling, 2)};
        struct interrupted_wait wait = {.call = both_calls[i], .arg = &bundle};
        make_all_sleep(&bundle);
        interrupted_wait_start(&wait, scheduling);
        cr_assert_eq(interrupted_wait_finish(&wait), -EINTR);
        must_destroy(bundle.pool);
    }
}

TestOnBoth(bulk, V1_discarded_tasks_hang_neither_call)
{
    struct saturated scene = {0};
    struct bundle all = {.pool = saturate(&scene, scheduling, FILCH_DISCARD)};
    struct bundle any = {.pool = all.pool};
    cr_assert_eq(invoke_all(&all, FILCH_FOREVER), 0);
    require_outcomes(&all, all_cancelled);
    cr_assert_eq(invoke_any(&any, FILCH_FOREVER), -ECANCELED);
    saturated_finish(&scene);
}

static void *win_with_any(void *bundle)
{
    REQUIRE_EQ(invoke_any(bundle, FILCH_FOREVER), 0);
    REQUIRE(probe_ran_here(&((struct bundle *)bundle)->probes[0]));
    return NULL;
}

TestOnBoth(bulk, I3_V10_a_winner_interrupts_the_loser_that_the_caller_is_running)
{
    struct held other = {0};
    held_start(&other, fixed_config(scheduling, 2));
    struct bundle bundle = {.pool = other.pool, .probes[0].await_interrupt = true};
    filch_future *caller = must_submit(bundle.pool, win_with_any, &bundle);
    probe_await_start(&bundle.probes[0]);
    gate_open(&other.gate);
    AWAIT(bundle.probes[0].runs == 1);
    cr_assert_eq(finish(caller), 0);
    cr_assert(bundle.result && bundle.result != &bundle.probes[0]);
    held_finish(&other);
}

static void *be_interrupted_in_all(void *bundle)
{
    REQUIRE_EQ(invoke_all(bundle, FILCH_FOREVER), -EINTR);
    REQUIRE(probe_ran_here(&((struct bundle *)bundle)->probes[0]));
    return NULL;
}

TestOnBoth(bulk, I4_V10_an_interrupt_reaches_the_task_that_the_caller_is_running)
{
    struct bundle bundle = {.pool = fixed_pool(scheduling, 1)};
    make_all_sleep(&bundle);
    filch_future *caller = must_submit(bundle.pool, be_interrupted_in_all, &bundle);
    probe_await_start(&bundle.probes[0]);
    cr_assert(filch_future_cancel(caller, true));
    AWAIT(bundle.probes[0].runs == 1);
    cr_assert_eq(finish(caller), -ECANCELED);
    cr_assert(bundle.probes[0].interrupted);
    must_destroy(bundle.pool);
}

static void *be_refused_in_all(void *arg)
{
    struct bundle *bundle = arg;
    REQUIRE_EQ(filch_invoke_all(bundle->pool, bundle->tasks, TASKS, FILCH_FOREVER, bundle->futures),
               -ESHUTDOWN);
    return NULL;
}

/* AddressSanitizer catches a call that goes on to use the freed pool. */
TestOnBoth(bulk, I4_the_pool_may_be_destroyed_under_a_call_that_waited_for_room)
{
    struct saturated scene = {0};
    struct bundle bundle = {.pool = saturate(&scene, scheduling, FILCH_BLOCK)};
    struct gate in_drop = {0};
    struct background caller;
    tasks_of(&bundle);
    bundle.tasks[1] = (filch_task){identity, &in_drop, gate_pass_callback};
    background_start(&caller, be_refused_in_all, &bundle);
    background_await_blocked(&caller);
    cr_assert_eq(filch_shutdown(bundle.pool), 0);
    gate_await_arrivals(&in_drop, 1);

    saturated_finish(&scene);
    gate_open(&in_drop);
    background_join(&caller);
    for (int i = 0; i < TASKS; i++)
        cr_assert(bundle.probes[i].drops == (i != 1) && bundle.probes[i].starts == 0);
}
