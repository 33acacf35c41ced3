/* tests/model/scenarios/futures.c: a future's settling against get, cancel, on_done and release. */
#include "tests/model/scenarios/pools.h"

struct story {
    filch_pool *pool;
    filch_future *future;
    struct errand errand;
    bool cancelled;
};

struct listener {
    struct story *story;
    bool listens;
    int calls; /* a model counter */
};

static void begin(struct story *story)
{
    filch_config config = any_config(1, 0);
    *story = (struct story){.pool = create_pool(&config)};
    CHECK(submit_errand(story->pool, &story->errand, &story->future) == 0);
}

static void check_has_ended(const struct story *story, filch_future *future)
{
    void *result = NULL;
    int error = filch_future_get(future, FILCH_FOREVER, &result);
    CHECK(error == 0 || error == -ECANCELED);
    CHECK(error || (story->errand.runs == 1 && result == &story->errand));
    check_errands(&story->errand, 1);
}

static void *get(void *arg)
{
    struct story *story = arg;
    check_has_ended(story, story->future);
    return NULL;
}

static void *cancel(void *arg)
{
    struct story *story = arg;
    story->cancelled = filch_future_cancel(story->future, model_choose(2));
    return NULL;
}

static void hear(filch_future *future, void *ctx)
{
    struct listener *listener = ctx;
    check_errands(&listener->story->errand, 1);
    CHECK(listener->listens && filch_future_outcome(future) != FILCH_PENDING);
    check_has_ended(listener->story, future);
    CHECK(model_count(&listener->calls) == 1);
}

static void *listen_for_end(void *arg)
{
    struct listener *listener = arg;
    listener->listens = true;
    CHECK(filch_future_on_done(listener->story->future, hear, listener) == 0);
    return NULL;
}

/* The pool is destroyed under the canceller, as a future may outlive it. */
SCENARIO(future_cancel_against_get)
{
    struct story story;
    begin(&story);
    int canceller = model_spawn(cancel, &story);
    int getter = model_spawn(get, &story);
    if (model_choose(2))
        get(&story);
    CHECK(filch_pool_destroy(story.pool) == 0);
    check_errands(&story.errand, 1);
    model_join(canceller);
    model_join(getter);
    CHECK(filch_future_outcome(story.future) ==
          (story.cancelled ? FILCH_CANCELLED : FILCH_SUCCEEDED));
    filch_future_release(story.future);
}

SCENARIO(future_on_done_against_settle)
{
    struct story story;
    begin(&story);
    struct listener listeners[2] = {{.story = &story}, {.story = &story}};
    int other = model_spawn(listen_for_end, &listeners[1]);
    listen_for_end(&listeners[0]);
    if (model_choose(2))
        cancel(&story);
    model_join(other);
    filch_future_release(story.future);
    model_await(&listeners[0].calls, 1);
    model_await(&listeners[1].calls, 1);
    CHECK(filch_pool_destroy(story.pool) == 0);
}

SCENARIO(future_release_against_settle)
{
    struct story story;
    begin(&story);
    if (model_choose(2))
        cancel(&story);
    if (model_choose(2))
        get(&story);
    filch_future_release(story.future);
    CHECK(filch_pool_destroy(story.pool) == 0);
    check_errands(&story.errand, 1);
}

static void release_handle(filch_future *future, void *calls)
{
    filch_future_release(future);
    model_count(calls);
}

SCENARIO(future_released_by_its_callback)
{
    struct story story;
    begin(&story);
    struct listener listener = {.story = &story};
    listen_for_end(&listener);
    int calls = 0;
    CHECK(filch_future_on_done(story.future, release_handle, &calls) == 0);
    CHECK(filch_pool_destroy(story.pool) == 0);
    CHECK(model_counted(&calls) == 1 && model_counted(&listener.calls) == 1);
}

static void *submit_and_get(void *arg)
{
    struct story *story = arg;
    CHECK(submit_errand(story->pool, &story->errand, &story->future) == 0);
    get(story);
    filch_future_release(story->future);
    return NULL;
}

/* The waiter is a worker, which races the other one to run the task. */
SCENARIO(future_get_helps)
{
    filch_config config = any_config(2, 0);
    struct story story = {.pool = create_pool(&config)};
    CHECK(filch_invoke(story.pool, submit_and_get, &story, NULL) == 0);
    CHECK(filch_pool_destroy(story.pool) == 0);
}

static void *sleep_until_interrupted(void *started)
{
    model_count(started);
    CHECK(filch_sleep(FILCH_FOREVER) == -EINTR);
    return NULL;
}

SCENARIO(future_cancel_interrupts)
{
    model_allow_leaks(); /* the process keeps its records of watches */
    filch_config config = any_config(1, 0);
    filch_pool *pool = create_pool(&config);
    int started = 0;
    filch_future *future;
    CHECK(filch_submit(pool, sleep_until_interrupted, &started, &future) == 0);
    model_await(&started, 1);
    CHECK(filch_future_cancel(future, true));
    CHECK(filch_future_get(future, FILCH_FOREVER, NULL) == -ECANCELED);
    filch_future_release(future);
    CHECK(filch_pool_destroy(pool) == 0);
}
