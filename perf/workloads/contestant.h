/* What a C or C++ pool provides in order to run the workloads.
 *
 * A runner is the workloads linked with one file from contestants/. Calls that fail, die. */
#ifndef PERF_CONTESTANT_H
#define PERF_CONTESTANT_H

#include "basics.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void *(*task_fn)(void *arg);
typedef void (*range_fn)(size_t begin, size_t end, void *context);

static inline void *to_arg(size_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr): a number, never dereferenced */
}

static inline size_t from_arg(const void *arg)
{
    return (size_t)arg;
}

enum ability {
    CAN_EXECUTE = 1 << 0,  /* execute, submit and get */
    CAN_QUEUE = 1 << 1,    /* tasks wait while the workers are busy */
    CAN_BOUND = 1 << 2,    /* submitters block at pool_shape.capacity */
    CAN_NEST = 1 << 3,     /* spawn */
    CAN_JOIN = 1 << 4,     /* destroy finishes the tasks and ends the threads */
    CAN_CACHE = 1 << 5,    /* POOL_CACHED */
    CAN_SCHEDULE = 1 << 6, /* schedule and cancel */
    CAN_FORK = 1 << 7,     /* enter, recursion and loop */
    CAN_GROUP = 1 << 8,    /* enter and group */
};

enum pool_kind {
    POOL_FIXED,
    POOL_CACHED,    /* no queue: a thread for each task that finds none idle */
    POOL_SCHEDULED, /* will be given timers */
    POOL_FORK_JOIN, /* will be entered; a caller that works too counts as one of the workers */
};

#define NO_BOUND SIZE_MAX

struct pool_shape {
    enum pool_kind kind;
    size_t workers;
    size_t capacity; /* 0: whatever the pool does by default */
};

/* The functions of recursion.h, compiled around a contestant's own fork and join. */
struct recursion {
    task_fn fib, tree, queens, sort;
};

struct contestant {
    unsigned can;
    void *(*create)(const struct pool_shape *shape);
    void (*destroy)(void *pool);

    /* A workload gives a pool one function at a time. */
    void (*execute)(void *pool, task_fn fn, void *arg);
    void (*spawn)(void *pool, task_fn fn, void *arg); /* execute, from one of the pool's tasks */
    void (*flush)(void *pool); /* may be NULL; a thread calls it after its last execute */
    void *(*submit)(void *pool, task_fn fn, void *arg); /* NULL: a promise is built on execute */
    void *(*get)(void *future);                         /* also frees the future */

    void *(*schedule)(void *pool, int64_t delay, task_fn fn, void *arg); /* gives a future */
    bool (*cancel)(void *future);                                        /* also frees it */

    void *(*enter)(void *pool, task_fn fn, void *arg); /* calls fn where it may use these: */
    const struct recursion *recursion;
    void (*loop)(void *pool, size_t count, range_fn body, void *context);
    void (*group)(void *pool, size_t count, task_fn fn); /* runs fn(0) to fn(count - 1) */

    const struct workload *own_workloads; /* may be NULL: those that only this contestant has */
};

/* Each file in contestants/ defines this. A name matters only to a file that has several. */
struct contestant contestant_named(const char *name);

#ifdef __cplusplus
}
#endif
#endif
