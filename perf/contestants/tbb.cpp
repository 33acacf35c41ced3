/* oneTBB: an arena that outside threads enqueue to, or that the caller enters as one worker. */
#include "recursion.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

static inline size_t fork_both(task_fn fn, void *left, void *right)
{
    size_t forked = 0;
    size_t own = 0;

    tbb::parallel_invoke([&] { forked = from_arg(fn(right)); }, [&] { own = from_arg(fn(left)); });
    return own + forked;
}

namespace
{

struct Pool {
    tbb::global_control thread_limit;
    tbb::task_arena arena;
    /* One group for all would make every nested task write to the same counter. */
    tbb::enumerable_thread_specific<tbb::task_group, tbb::cache_aligned_allocator<tbb::task_group>,
                                    tbb::ets_key_per_instance>
        groups;
};

Pool &pool_of(void *handle)
{
    return *static_cast<Pool *>(handle);
}

void *create(const pool_shape *shape)
{
    const unsigned callers = shape->kind == POOL_FORK_JOIN ? 1 : 0;

    return new Pool{{tbb::global_control::max_allowed_parallelism, shape->workers + 1 - callers},
                    {static_cast<int>(shape->workers), callers},
                    {}};
}

void destroy(void *pool)
{
    for (tbb::task_group &group : pool_of(pool).groups)
        pool_of(pool).arena.execute([&] { group.wait(); });
    delete &pool_of(pool);
}

void execute(void *pool, task_fn fn, void *arg)
{
    pool_of(pool).arena.enqueue([=] { fn(arg); });
}

void spawn(void *pool, task_fn fn, void *arg)
{
    thread_local tbb::task_group &group = pool_of(pool).groups.local();

    group.run([=] { fn(arg); });
}

void *enter(void *pool, task_fn fn, void *arg)
{
    return pool_of(pool).arena.execute([=] { return fn(arg); });
}

void loop(void * /* pool */, size_t count, range_fn body, void *context)
{
    using Range = tbb::blocked_range<size_t>;
    const size_t grain = 1024;

    tbb::parallel_for(Range(0, count, grain),
                      [=](const Range &range) { body(range.begin(), range.end(), context); });
}

void group(void * /* pool */, size_t count, task_fn fn)
{
    tbb::task_group members;

    for (size_t i = 0; i < count; i++)
        members.run([=] { fn(to_arg(i)); });
    members.wait();
}

} // namespace

contestant contestant_named(const char * /* name */)
{
    contestant tbb{};

    tbb.can = CAN_EXECUTE | CAN_QUEUE | CAN_NEST | CAN_FORK | CAN_GROUP;
    tbb.create = create;
    tbb.destroy = destroy;
    tbb.execute = execute;
    tbb.spawn = spawn;
    tbb.enter = enter;
    tbb.recursion = &recursion;
    tbb.loop = loop;
    tbb.group = group;
    return tbb;
}
