/* The baseline: every task is a plain call on the calling thread. */
#include "recursion.h"

static inline size_t fork_both(task_fn fn, void *left, void *right)
{
    size_t first = from_arg(fn(left));

    return first + from_arg(fn(right));
}

static void *call(void *pool, task_fn fn, void *arg)
{
    (void)pool;
    return fn(arg);
}

static void execute(void *pool, task_fn fn, void *arg)
{
    call(pool, fn, arg);
}

static void *get(void *result)
{
    return result;
}

static void loop(void *pool, size_t count, range_fn body, void *context)
{
    (void)pool;
    body(0, count, context);
}

static void *create(const struct pool_shape *shape)
{
    static char no_pool;

    (void)shape;
    return &no_pool;
}

static void destroy(void *pool)
{
    (void)pool;
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){.can = CAN_EXECUTE | CAN_FORK,
                               .create = create,
                               .destroy = destroy,
                               .execute = execute,
                               .submit = call,
                               .get = get,
                               .enter = call,
                               .recursion = &recursion,
                               .loop = loop};
}
