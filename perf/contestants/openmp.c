/* OpenMP, for fork-join and loops. It plays no task streams, since it answers a long queue by
 * running new tasks inline. */
#include "recursion.h"

#include <omp.h>
#include <stdlib.h>

static inline size_t fork_both(task_fn fn, void *left, void *right)
{
    size_t forked = 0;

#pragma omp task shared(forked) firstprivate(fn, right)
    forked = from_arg(fn(right));
    size_t own = from_arg(fn(left));
#pragma omp taskwait
    return own + forked;
}

static bool forks(task_fn fn)
{
    return fn == recursion.fib || fn == recursion.tree || fn == recursion.queens ||
           fn == recursion.sort;
}

/* Tasks need a team around them, whereas a loop makes its own. */
static void *enter(void *pool, task_fn fn, void *arg)
{
    void *result = NULL;

    (void)pool;
    if (!forks(fn))
        return fn(arg);
#pragma omp parallel
#pragma omp single
    result = fn(arg);
    return result;
}

/* A short loop is split evenly. A long one is dealt out in pieces, in case it is skewed. */
static void loop(void *pool, size_t count, range_fn body, void *context)
{
    const size_t long_loop = 1 << 16;
    size_t pieces = *(size_t *)pool;

    if (count < long_loop) {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < pieces; i++)
            body(count * i / pieces, count * (i + 1) / pieces, context);
    } else {
        pieces *= 64;
#pragma omp parallel for schedule(dynamic)
        for (size_t i = 0; i < pieces; i++)
            body(count * i / pieces, count * (i + 1) / pieces, context);
    }
}

static void *create(const struct pool_shape *shape)
{
    size_t *workers = allocate(1, sizeof *workers);

    *workers = shape->workers;
    omp_set_num_threads((int)shape->workers);
    return workers;
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){.can = CAN_FORK,
                               .create = create,
                               .destroy = free,
                               .enter = enter,
                               .recursion = &recursion,
                               .loop = loop};
}
