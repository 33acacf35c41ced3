/* Worker threads: their names and stacks, and what happens when none can be had (G1, G2, V7). */
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

SUITE(thread_factory);

struct names {
    struct gate *gate;
    char full[128];
    char kernel[16];
};

static void *read_names(void *arg)
{
    struct names *names = arg;
    (void)snprintf(names->full, sizeof names->full, "%s", filch_thread_name());
    REQUIRE_EQ(pthread_getname_np(pthread_self(), names->kernel, sizeof names->kernel), 0);
    return names->gate ? gate_hold(names->gate) : NULL;
}

/* The names of the first two workers of a new pool. */
static void name_two_workers(const char *name, struct names names[2])
{
    struct gate gate = {0};
    filch_config config = fixed_config(FILCH_FIFO, 2);
    config.threads.name = name;
    filch_pool *pool = pool_from(config);
    for (int i = 0; i < 2; i++) {
        names[i].gate = &gate;
        must_execute(pool, read_names, &names[i]);
        gate_await_arrivals(&gate, i + 1);
    }
    gate_open(&gate);
    must_destroy(pool);
    names[0].gate = names[1].gate = NULL;
}

Test(thread_factory, J4_default_names_count_unnamed_pools_and_their_threads)
{
    struct names names[2] = {0};
    name_two_workers(NULL, names);
    cr_assert_str_eq(names[0].full, "pool-1-thread-1");
    cr_assert_str_eq(names[1].full, "pool-1-thread-2");
    cr_assert_str_eq(names[1].kernel, "pool-1-thread-2");
    name_two_workers("named", names);
    name_two_workers(NULL, names);
    cr_assert_str_eq(names[0].full, "pool-2-thread-1");
    cr_assert_null(filch_thread_name());
}

Test(thread_factory, a_given_name_is_numbered_and_stays_text)
{
    struct names names[2] = {0};
    name_two_workers("order", names);
    cr_assert_str_eq(names[0].kernel, "order-1");
    cr_assert_str_eq(names[1].full, "order-2");
    name_two_workers("%s%n\"", names);
    cr_assert_str_eq(names[0].full, "%s%n\"-1");
}

Test(thread_factory, a_long_name_is_whole_in_filch_and_still_distinct_in_the_kernel)
{
    struct names names[2] = {0};
    name_two_workers("a-name-far-longer-than-the-kernel-has-room-for", names);
    cr_assert_str_eq(names[1].full, "a-name-far-longer-than-the-kernel-has-room-for-2");
    cr_assert_eq(strncmp(names[0].kernel, "a-name", 6), 0);
    cr_assert_str_neq(names[0].kernel, names[1].kernel);
}

Test(thread_factory, the_name_is_copied_and_numbers_are_not_reused)
{
    char name[] = "kept";
    struct names names = {0};
    filch_config config = classic_config(FILCH_FIFO, 0, 1, 1);
    config.threads.name = name;
    config.keep_alive = 0;
    filch_pool *pool = pool_from(config);
    name[0] = 'X';
    run_on(pool, identity, NULL);
    AWAIT(stats_of(pool).threads == 0);
    sleep_for(MOMENT); /* a worker that has given up its count may still take it back */
    run_on(pool, read_names, &names);
    cr_assert_eq(strncmp(names.full, "kept-", 5), 0);
    cr_assert_str_neq(names.full, "kept-1");
    must_destroy(pool);
}

static void *read_stack_size(void *size)
{
    pthread_attr_t attributes;
    REQUIRE_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    REQUIRE_EQ(pthread_attr_getstacksize(&attributes, size), 0);
    REQUIRE_EQ(pthread_attr_destroy(&attributes), 0);
    return NULL;
}

Test(thread_factory, stacks_are_as_large_as_asked_or_8_mib)
{
    const size_t mib = (size_t)1 << 20;
    const size_t asked[] = {mib, 0, 32 * mib};
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        filch_config config = fixed_config(FILCH_STEALING, 1);
        config.threads.stack_size = asked[i];
        filch_pool *pool = pool_from(config);
        size_t size = 0;
        size_t wanted = asked[i] ? asked[i] : 8 * mib;
        run_on(pool, read_stack_size, &size);
        cr_assert(size >= wanted && size < 2 * wanted, "got %zu for %zu", size, wanted);
        must_destroy(pool);
    }
}

static filch_pool *counted_pool(filch_config config, struct factory_counts *counts)
{
    config.threads = counting_factory(counts);
    return pool_from(config);
}

static void *require_on_start_came_first(void *counts)
{
    REQUIRE_EQ(((struct factory_counts *)counts)->started, 1);
    return NULL;
}

TestOnBoth(thread_factory, every_worker_is_created_started_and_exited_once)
{
    struct factory_counts counts = {0};
    filch_pool *pool = counted_pool(fixed_config(scheduling, 3), &counts);
    run_on(pool, require_on_start_came_first, &counts);
    grow_to(pool, 3);
    cr_assert_eq(counts.exited, 0);
    cr_assert_eq(filch_resize(pool, 2, 2), 0);
    AWAIT(counts.exited == 1);
    cr_assert_eq(filch_shutdown(pool), 0);
    cr_assert_eq(filch_await_termination(pool, PATIENCE), 0);
    cr_assert_eq(counts.created, 3);
    cr_assert_eq(counts.started, 3);
    cr_assert_eq(counts.exited, 3);
    must_destroy(pool);
}

TestOnBoth(thread_factory, G2_V7_with_no_thread_to_be_had_nothing_is_accepted)
{
    const filch_config configs[] = {
        fixed_config(scheduling, 2),
        classic_config(scheduling, 0, 2, FILCH_UNBOUNDED),
        classic_config(scheduling, 0, 2, FILCH_HANDOFF),
    };
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        struct factory_counts counts = {.refuse = true};
        struct probe refused = {0};
        filch_future *future = NULL;
        filch_pool *pool = counted_pool(configs[i], &counts);
        cr_assert_eq(filch_execute(pool, probe_run, &refused), -EAGAIN);
        cr_assert_eq(filch_submit_task(pool, probe_task(&refused), &future), -EAGAIN);
        cr_assert_eq(filch_schedule(pool, 0, probe_run, &refused, NULL), -EAGAIN);
        cr_assert_eq(filch_invoke(pool, probe_run, &refused, NULL), -EAGAIN);
        cr_assert_eq(filch_prestart(pool, 1), 0);
        cr_assert_eq(stats_at_rest(pool).threads, 0);
        cr_assert_eq(stats_of(pool).queued, 0);

        counts.refuse = false;
        cr_assert_eq(run_on(pool, identity, pool), pool);
        must_destroy(pool);
        cr_assert_eq(refused.starts + refused.drops, 0);
    }
}

TestOnBoth(thread_factory, G1_with_one_worker_alive_admission_moves_to_the_next_step)
{
    struct factory_counts counts = {0};
    struct gate gate = {0};
    atomic_int runs = 0;
    filch_pool *pool = counted_pool(classic_config(scheduling, 2, 4, 1), &counts);
    occupy(pool, &gate, 1);
    counts.refuse = true;
    cr_assert_eq(filch_execute(pool, bump, &runs), 0);
    cr_assert_eq(filch_execute(pool, bump, &runs), -EAGAIN);
    cr_assert_geq(counts.refused, 2);
    cr_assert_eq(stats_of(pool).threads, 1);
    cr_assert_eq(stats_of(pool).largest_threads, 1);
    gate_open(&gate);
    must_destroy(pool);
    cr_assert_eq(runs, 1);
}

/* A factory that, once it is slow, waits at the gate before it returns. */
struct slow_factory {
    bool is_slow, fails;
    struct gate gate;
};

static int create_slowly(pthread_t *thread, const pthread_attr_t *attr, filch_fn start, void *arg,
                         void *ctx)
{
    struct slow_factory *factory = ctx;
    if (!factory->is_slow)
        return pthread_create(thread, attr, start, arg);
    int error = factory->fails ? EAGAIN : pthread_create(thread, attr, start, arg);
    gate_pass(&factory->gate);
    return error;
}

static void *resize_to_two(void *pool)
{
    REQUIRE_EQ(filch_resize(pool, 2, 2), 0);
    return NULL;
}

static void *finish_held(void *held)
{
    held_finish(held);
    return NULL;
}

/* AddressSanitizer catches a resize that goes on to use the freed pool. */
TestOnBoth(thread_factory, a_pool_may_be_destroyed_while_resize_is_inside_the_factory)
{
    for (int round = 0; round < 20; round++) {
        struct slow_factory factory = {.fails = round % 2};
        struct held held = {0};
        struct probe queued = {0};
        struct background resizer;
        struct background destroyer;
        filch_config config = fixed_config(scheduling, 1);
        config.threads = (filch_thread_factory){.create = create_slowly, .ctx = &factory};
        held_start(&held, config);
        must_execute(held.pool, probe_run, &queued);
        factory.is_slow = true;
        background_start(&resizer, resize_to_two, held.pool);
        gate_await_arrivals(&factory.gate, 1);
        background_start(&destroyer, finish_held, &held);
        probe_await_start(&queued);
        background_await_blocked(&destroyer);

        gate_open(&factory.gate);
        background_join(&destroyer);
        background_join(&resizer);
        cr_assert_eq(queued.runs, 1);
    }
}
