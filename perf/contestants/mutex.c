/* The pool to beat: one lock and one queue, made as fast as that design allows.
 *
 * Tasks sit in a ring, so there is no allocation. The lock spins briefly, backing off, before it
 * sleeps. One wake-up is in flight at a time: a worker that wakes and leaves work behind wakes the
 * next. Blocked submitters wake when the queue is half empty. Signals are sent after unlocking. */
#include "contestant.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RING_SIZE = 1024,
    FIRST_BACKOFF = 16,
    LAST_BACKOFF = 512,
};

struct task {
    task_fn fn;
    void *arg;
};

struct pool {
    _Alignas(LINE_PAIR) pthread_mutex_t lock;
    struct task *ring;
    size_t head, length;
    size_t ring_size, capacity; /* the ring's size is a power of two */
    size_t sleepers;
    bool waking, submitters_wait, closed;
    pthread_cond_t has_work, has_room;
    size_t workers;
    pthread_t *threads;
};

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    __asm__ volatile("");
#endif
}

static void lock(struct pool *pool)
{
    for (int backoff = FIRST_BACKOFF; backoff <= LAST_BACKOFF; backoff *= 2) {
        if (pthread_mutex_trylock(&pool->lock) == 0)
            return;
        for (int i = 0; i < backoff; i++)
            relax();
    }
    pthread_mutex_lock(&pool->lock);
}

/* Unlocks, and wakes whoever the queue's new length calls for. */
static void unlock(struct pool *pool)
{
    bool wake_worker = pool->length > 0 && pool->sleepers > 0 && !pool->waking;
    bool wake_submitters = pool->submitters_wait && pool->length <= pool->capacity / 2;

    if (wake_worker)
        pool->waking = true;
    if (wake_submitters)
        pool->submitters_wait = false;
    pthread_mutex_unlock(&pool->lock);
    if (wake_worker)
        pthread_cond_signal(&pool->has_work);
    if (wake_submitters)
        pthread_cond_broadcast(&pool->has_room);
}

static void grow(struct pool *pool)
{
    struct task *ring = reallocarray(pool->ring, 2 * pool->ring_size, sizeof *ring);

    REQUIRE(ring, "no memory for the queue");
    memcpy(ring + pool->ring_size, ring, pool->head * sizeof *ring);
    pool->ring = ring;
    pool->ring_size *= 2;
}

static void execute(void *handle, task_fn fn, void *arg)
{
    struct pool *pool = handle;

    lock(pool);
    while (pool->length == pool->capacity) {
        pool->submitters_wait = true;
        pthread_cond_wait(&pool->has_room, &pool->lock);
    }
    if (pool->length == pool->ring_size)
        grow(pool);
    pool->ring[(pool->head + pool->length++) & (pool->ring_size - 1)] = (struct task){fn, arg};
    unlock(pool);
}

static bool take(struct pool *pool, struct task *task)
{
    lock(pool);
    while (pool->length == 0 && !pool->closed) {
        pool->sleepers++;
        pthread_cond_wait(&pool->has_work, &pool->lock);
        pool->sleepers--;
        pool->waking = false;
    }
    bool found = pool->length > 0;
    if (found) {
        *task = pool->ring[pool->head];
        pool->head = (pool->head + 1) & (pool->ring_size - 1);
        pool->length--;
    }
    unlock(pool);
    return found;
}

static void *work(void *pool)
{
    for (struct task task; take(pool, &task);)
        task.fn(task.arg);
    return NULL;
}

static void *create(const struct pool_shape *shape)
{
    struct pool *pool = aligned_alloc(_Alignof(struct pool), sizeof *pool);

    REQUIRE(pool, "no memory for a pool");
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .ring = allocate(FIRST_RING_SIZE, sizeof *pool->ring),
                          .ring_size = FIRST_RING_SIZE,
                          .capacity = shape->capacity ? shape->capacity : NO_BOUND,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .has_room = PTHREAD_COND_INITIALIZER,
                          .workers = shape->workers};
    pool->threads = start_threads(pool->workers, work, pool);
    return pool;
}

static void destroy(void *handle)
{
    struct pool *pool = handle;

    lock(pool);
    pool->closed = true;
    unlock(pool);
    pthread_cond_broadcast(&pool->has_work);
    join_threads(pool->threads, pool->workers);
    free(pool->ring);
    free(pool);
}

struct contestant contestant_named(const char *name)
{
    (void)name;
    return (struct contestant){.can = CAN_EXECUTE | CAN_QUEUE | CAN_BOUND | CAN_NEST | CAN_JOIN,
                               .create = create,
                               .destroy = destroy,
                               .execute = execute,
                               .spawn = execute};
}
