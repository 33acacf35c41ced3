/* Passes each call on to perf/contestants/mutex.c. */
#include "tests/freeze/mutex_pool.h"

#include "contestant.h"

void *mutex_pool_create(size_t workers, size_t capacity)
{
    return contestant_named("mutex").create(&(struct pool_shape){POOL_FIXED, workers, capacity});
}

void mutex_pool_execute(void *pool, void *(*fn)(void *arg), void *arg)
{
    contestant_named("mutex").execute(pool, fn, arg);
}

void mutex_pool_destroy(void *pool)
{
    contestant_named("mutex").destroy(pool);
}
