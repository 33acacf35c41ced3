/* The pool that tutorials teach: a linked list under a mutex, and a signal for every task. */
#include "contestant.h"

#include <pthread.h>
#include <stdlib.h>

struct node {
    task_fn fn;
    void *arg;
    struct node *next;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t not_empty, not_full;
    struct node *first, *last;
    size_t room, workers;
    bool closed;
    pthread_t *threads;
};

static void execute(void *handle, task_fn fn, void *arg)
{
    struct pool *pool = handle;
    struct node *node = malloc(sizeof *node);

    REQUIRE(node, "no memory for a task");
    *node = (struct node){.fn = fn, .arg = arg};
    pthread_mutex_lock(&pool->lock);
    while (pool->room == 0)
        pthread_cond_wait(&pool->not_full, &pool->lock);
    pool->room--;
    *(pool->first ? &pool->last->next : &pool->first) = node;
    pool->last = node;
    pthread_cond_signal(&pool->not_empty);
    pthread_mutex_unlock(&pool->lock);
}

static struct node *take(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (!pool->first && !pool->closed)
        pthread_cond_wait(&pool->not_empty, &pool->lock);
    struct node *node = pool->first;
    if (node) {
        pool->first = node->next;
        pool->room++;
        pthread_cond_signal(&pool->not_full);
    }
    pthread_mutex_unlock(&pool->lock);
    return node;
}

static void *work(void *pool)
{
    for (struct node *node; (node = take(pool)); free(node))
        node->fn(node->arg);
    return NULL;
}

static void *create(const struct pool_shape *shape)
{
    struct pool *pool = allocate(1, sizeof *pool);

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->not_empty, NULL);
    pthread_cond_init(&pool->not_full, NULL);
    pool->room = shape->capacity ? shape->capacity : NO_BOUND;
    pool->workers = shape->workers;
    pool->threads = start_threads(pool->workers, work, pool);
    return pool;
}

static void destroy(void *handle)
{
    struct pool *pool = handle;

    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->not_empty);
    pthread_mutex_unlock(&pool->lock);
    join_threads(pool->threads, pool->workers);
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
