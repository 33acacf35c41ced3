#include <filch/filch.h>
#include <stdio.h>

static void *square(void *arg)
{
    int *number = arg;
    *number *= *number;
    return NULL;
}

int main(void)
{
    filch_pool *pool; /* a NULL config gives one worker per CPU */
    filch_future *future;
    int number = 12;

    if (filch_pool_create(&pool, NULL) != 0 || filch_submit(pool, square, &number, &future) != 0)
        return 1;
    if (filch_future_get(future, FILCH_FOREVER, NULL) == 0)
        printf("12 squared is %d\n", number);
    filch_future_release(future);
    return filch_pool_destroy(pool);
}
