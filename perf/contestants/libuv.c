/* libuv's thread pool, of which a process has one. Each submitting thread has a loop of its own,
 * and runs it to collect its finished requests. */
#include "contestant.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

struct request {
    uv_work_t work;
    task_fn fn;
    void *value; /* the argument, then the result */
    bool done;
};

static _Thread_local uv_loop_t loop;
static _Thread_local bool loop_is_open;

static void run(uv_work_t *work)
{
    struct request *request = (struct request *)work;

    request->value = request->fn(request->value);
}

static void forget(uv_work_t *work, int status)
{
    (void)status;
    free(work);
}

static void mark_done(uv_work_t *work, int status)
{
    (void)status;
    ((struct request *)work)->done = true;
}

static struct request *queue(task_fn fn, void *arg, uv_after_work_cb after)
{
    struct request *request = malloc(sizeof *request);

    REQUIRE(request, "no memory for a request");
    REQUIRE(loop_is_open || uv_loop_init(&loop) == 0, "libuv could not make a loop");
    loop_is_open = true;
    request->fn = fn;
    request->value = arg;
    request->done = false;
    REQUIRE(uv_queue_work(&loop, &request->work, run, after) == 0, "libuv refused a task");
    return request;
}

static void execute(void *pool, task_fn fn, void *arg)
{
    (void)pool;
    queue(fn, arg, forget);
}

static void flush(void *pool)
{
    (void)pool;
    if (loop_is_open)
        uv_run(&loop, UV_RUN_DEFAULT);
    if (loop_is_open && gettid() != getpid()) { /* a producer, about to exit */
        uv_loop_close(&loop);
        loop_is_open = false;
    }
}

static void *submit(void *pool, task_fn fn, void *arg)
{
    (void)pool;
    return queue(fn, arg, mark_done);
}

static void *get(void *future)
{
    struct request *request = future;

    while (!request->done)
        uv_run(&loop, UV_RUN_ONCE);
    void *result = request->value;
    free(request);
    return result;
}

static void *create(const struct pool_shape *shape)
{
    char workers[32];

    snprintf(workers, sizeof workers, "%zu", shape->workers);
    setenv("UV_THREADPOOL_SIZE", workers, true);
    return &loop;
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){.can = CAN_EXECUTE | CAN_QUEUE,
                               .create = create,
                               .destroy = flush,
                               .execute = execute,
                               .flush = flush,
                               .submit = submit,
                               .get = get};
}
