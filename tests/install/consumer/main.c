/* tests/install/consumer/main.c: a user's program, valid as C and as C++.
 *
 * It uses both headers, and through them the parts of the library that need threads and liburcu.
 */
#include <filch/executor.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int error)
{
    if (error != 0) {
        fprintf(stderr, "consumer: %s\n", filch_strerror(error));
        exit(EXIT_FAILURE);
    }
}

/* Replaces *arg with that Fibonacci number. */
static void *fibonacci(void *arg)
{
    int *n = (int *)arg;
    if (*n >= 2) {
        int a = *n - 1, b = *n - 2;
        filch_job job;
        filch_fork(&job, fibonacci, &a);
        fibonacci(&b);
        filch_join(&job);
        *n = a + b;
    }
    return NULL;
}

int main(void)
{
    filch_pool *pool;
    int invoked = 20;
    check(filch_pool_create(&pool, NULL));
    check(filch_invoke(pool, fibonacci, &invoked, NULL));
    check(filch_pool_destroy(pool));

    filch_future *future;
    int submitted = 10;
    check(filch_new_fixed_thread_pool(&pool, 2, NULL));
    check(filch_submit(pool, fibonacci, &submitted, &future));
    check(filch_future_get(future, FILCH_FOREVER, NULL));
    filch_future_release(future);
    check(filch_pool_destroy(pool));

    printf("%d %d\n", invoked, submitted);
    return strcmp(filch_version(), FILCH_VERSION_STRING) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
