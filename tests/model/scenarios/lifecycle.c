/* tests/model/scenarios/lifecycle.c: shutdown, retirement and failed starts, against submitters.
 *
 * These sample, on the real code and with weak memory, what the models in spin/ search in full.
 */
#include "tests/model/scenarios/pools.h"

#include <stdlib.h>

enum {
    ERRANDS = 2
};

struct client {
    filch_pool *pool;
    struct errand errands[ERRANDS];
    int ends;
    bool awaits_each;
};

static void *submit_errands(void *arg)
{
    struct client *client = arg;
    int accepted = 0;
    for (int i = 0; i < ERRANDS; i++) {
        client->errands[i].ends = &client->ends;
        int error = submit_errand(client->pool, &client->errands[i], NULL);
        CHECK(error == 0 || error == -ESHUTDOWN || error == -EAGAIN);
        accepted += !error;
        if (client->awaits_each)
            model_await(&client->ends, accepted);
    }
    return NULL;
}

/* Workers retire within a moment, in half of the runs. */
static filch_config elastic_config(void)
{
    filch_config config = any_config(model_choose(3), 2);
    if (model_choose(2)) {
        config.keep_alive = 20 * FILCH_MICROSECONDS;
        config.core_timeout = true;
    }
    return config;
}

struct ending {
    struct client client;
    int terminations;
};

static void count_termination(void *ctx)
{
    ((struct ending *)ctx)->terminations++;
}

static void check_not_terminated(void *ctx)
{
    CHECK(((struct ending *)ctx)->terminations == 0);
}

static void stop_and_hand_back(filch_pool *pool)
{
    filch_task *tasks;
    size_t count;
    CHECK(filch_shutdown_now(pool, &tasks, &count) == 0);
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].drop)
            tasks[i].drop(tasks[i].arg);
    }
    free(tasks);
}

static void end_under_load(bool now)
{
    struct ending ending = {.terminations = 0};
    filch_config config = elastic_config();
    config.hooks.terminated = count_termination;
    config.threads.on_exit = check_not_terminated;
    config.hooks.ctx = config.threads.ctx = &ending;
    if (model_choose(4) == 0)
        config.queue_capacity = 1;
    filch_pool *pool = ending.client.pool = create_pool(&config);
    struct client inner = {.pool = pool};
    if (model_choose(2))
        CHECK(filch_execute(pool, submit_errands, &inner) == 0);
    if (model_choose(4) == 0)
        model_fail_starts(2);

    int submitter = model_spawn(submit_errands, &ending.client);
    if (now)
        stop_and_hand_back(pool);
    else
        CHECK(filch_shutdown(pool) == 0);
    CHECK(filch_await_termination(pool, FILCH_FOREVER) == 0);
    CHECK(ending.terminations == 1);
    int ends = model_counted(&ending.client.ends);
    check_errands(inner.errands, ERRANDS);
    model_join(submitter);
    CHECK(filch_pool_destroy(pool) == 0);
    CHECK(model_counted(&ending.client.ends) == ends);
    check_errands(ending.client.errands, ERRANDS);
}

SCENARIO(shutdown_against_submit)
{
    end_under_load(false);
}

SCENARIO(shutdown_now_against_submit)
{
    end_under_load(true);
}

static void *submit_one(void *arg)
{
    struct client *client = arg;
    CHECK(submit_errand(client->pool, client->errands, NULL) == 0);
    return NULL;
}

/* Once its task has run, the pool may be destroyed under the submitter. */
SCENARIO(destroy_under_submitter)
{
    filch_config config = elastic_config();
    struct client client = {.pool = create_pool(&config)};
    filch_future *future;
    client.errands[0].ends = &client.ends;
    int submitter = model_spawn(submit_one, &client);
    model_await(&client.ends, 1);
    CHECK(submit_errand(client.pool, &client.errands[1], &future) == 0);
    filch_future_release(future);
    CHECK(filch_pool_destroy(client.pool) == 0);
    model_join(submitter);
    check_errands(client.errands, ERRANDS);
}

SCENARIO(shrink_against_submit)
{
    filch_config config = any_config(2, 0);
    struct client client = {.pool = create_pool(&config), .awaits_each = true};
    int submitter = model_spawn(submit_errands, &client);
    CHECK(filch_resize(client.pool, model_choose(2), 1) == 0);
    model_join(submitter);
    CHECK(filch_pool_destroy(client.pool) == 0);
    check_errands(client.errands, ERRANDS);
}

SCENARIO(retire_against_submit)
{
    filch_config config = any_config(0, 1 + model_choose(2));
    config.keep_alive = 20 * FILCH_MICROSECONDS;
    if (model_choose(4) == 0)
        config.queue_capacity = (size_t)model_choose(2);
    filch_pool *pool = create_pool(&config);
    if (model_choose(2))
        model_fail_starts(3);
    struct client clients[2] = {{.pool = pool, .awaits_each = true},
                                {.pool = pool, .awaits_each = true}};
    int submitter = model_spawn(submit_errands, &clients[1]);
    submit_errands(&clients[0]);
    model_join(submitter);
    CHECK(filch_pool_destroy(pool) == 0);
    for (int i = 0; i < 2; i++)
        check_errands(clients[i].errands, ERRANDS);
}
