/* GLib's GThreadPool. It is made for one function, so tasks queue only their argument. */
#include "contestant.h"

#include <glib.h>
#include <stdatomic.h>

static _Alignas(LINE_PAIR) _Atomic(task_fn) current_fn;

/* GLib cannot queue NULL, so arguments travel inverted. */
static void *invert(void *arg)
{
    return to_arg(~from_arg(arg));
}

static void run(void *data, void *unused)
{
    task_fn fn = atomic_load_explicit(&current_fn, memory_order_relaxed);

    (void)unused;
    fn(invert(data));
}

static void execute(void *pool, task_fn fn, void *arg)
{
    if (atomic_load_explicit(&current_fn, memory_order_relaxed) != fn)
        atomic_store(&current_fn, fn);
    REQUIRE(g_thread_pool_push(pool, invert(arg), NULL), "GLib refused a task");
}

static void *create(const struct pool_shape *shape)
{
    bool cached = shape->kind == POOL_CACHED;

    if (cached)
        g_thread_pool_set_max_unused_threads(-1);
    void *pool = g_thread_pool_new(run, NULL, cached ? -1 : (int)shape->workers, !cached, NULL);
    REQUIRE(pool, "GLib could not make a pool");
    return pool;
}

static void destroy(void *pool)
{
    g_thread_pool_free(pool, FALSE, TRUE);
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){.can = CAN_EXECUTE | CAN_QUEUE | CAN_NEST | CAN_JOIN | CAN_CACHE,
                               .create = create,
                               .destroy = destroy,
                               .execute = execute,
                               .spawn = execute};
}
