/* No pool: a detached thread for every task. */
#include "contestant.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

struct launch {
    task_fn fn;
    void *arg;
    atomic_size_t *running;
};

static void *run(void *arg)
{
    struct launch launch = *(struct launch *)arg;

    free(arg);
    launch.fn(launch.arg);
    atomic_fetch_sub(launch.running, 1);
    return NULL;
}

static void execute(void *running, task_fn fn, void *arg)
{
    struct launch *launch = allocate(1, sizeof *launch);
    pthread_t thread;
    int error;

    *launch = (struct launch){fn, arg, running};
    atomic_fetch_add(launch->running, 1);
    while ((error = pthread_create(&thread, NULL, run, launch)) == EAGAIN)
        sched_yield(); /* until earlier threads have ended */
    REQUIRE(error == 0, "cannot start a thread");
    pthread_detach(thread);
}

static void *create(const struct pool_shape *shape)
{
    (void)shape;
    return allocate(1, sizeof(atomic_size_t));
}

static void destroy(void *running)
{
    while (atomic_load((atomic_size_t *)running) > 0)
        sched_yield();
    free(running);
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){
        .can = CAN_EXECUTE | CAN_JOIN, .create = create, .destroy = destroy, .execute = execute};
}
