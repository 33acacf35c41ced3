/* Runs 20,000 tiny tasks on a thread each, then on a pool of four, and times both.
 * Usage: thread_per_task [TASKS] */
#include "example.h"

#include <filch/executor.h>

#include <stdatomic.h>
#include <stdio.h>

static void *count(void *runs)
{
    atomic_fetch_add((atomic_int *)runs, 1);
    return NULL;
}

/* Four at a time, like the pool: 20,000 threads at once would pass many a system's limit. */
static void use_threads(int tasks, atomic_int *runs)
{
    pthread_t threads[4];
    for (int i = 0; i < tasks + 4; i++) {
        if (i >= 4)
            MUST(-pthread_join(threads[i % 4], NULL));
        if (i < tasks)
            MUST(-pthread_create(&threads[i % 4], NULL, count, runs));
    }
}

static void use_pool(int tasks, atomic_int *runs)
{
    filch_pool *pool;
    MUST(filch_new_thread_pool_executor(&pool, 4, 4, 60, FILCH_SECONDS, (size_t)tasks, NULL,
                                        FILCH_ABORT));
    for (int i = 0; i < tasks; i++)
        MUST(filch_execute(pool, count, runs));
    MUST(filch_pool_destroy(pool)); /* waits for every task */
}

static void measure(const char *name, void (*run)(int, atomic_int *), int tasks)
{
    atomic_int runs = 0;
    int64_t start = filch_now();
    run(tasks, &runs);
    double elapsed = (double)(filch_now() - start) / FILCH_MILLISECONDS;
    printf("%s: %d tasks in %.2f ms\n", name, atomic_load(&runs), elapsed);
}

int main(int argc, char **argv)
{
    int tasks = number_argument(argc, argv, "the number of tasks", 20000);
    measure("a thread each", use_threads, tasks);
    measure("a pool of four", use_pool, tasks);
    return 0;
}
