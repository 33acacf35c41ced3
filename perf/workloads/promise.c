/* A future for pools that have none. Its semaphore enters the kernel only to sleep or wake. */
#include "workload.h"

#include <semaphore.h>
#include <stdlib.h>

struct promise {
    task_fn fn;
    void *value; /* the argument, then the result */
    sem_t done;
};

static void *fulfil(void *arg)
{
    struct promise *promise = arg;

    promise->value = promise->fn(promise->value);
    sem_post(&promise->done);
    return NULL;
}

void *promise_submit(void *pool, task_fn fn, void *arg)
{
    struct promise *promise = malloc(sizeof *promise);

    REQUIRE(promise, "no memory for a future");
    promise->fn = fn;
    promise->value = arg;
    sem_init(&promise->done, 0, 0);
    trial.contestant.execute(pool, fulfil, promise);
    return promise;
}

void *promise_get(void *future)
{
    struct promise *promise = future;

    while (sem_wait(&promise->done) != 0)
        continue;
    void *result = promise->value;
    sem_destroy(&promise->done);
    free(promise);
    return result;
}
