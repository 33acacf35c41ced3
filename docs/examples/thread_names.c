/* Runs ten tasks on each kind of classic pool, and prints which thread ran each.
 * Usage: thread_names [MILLISECONDS_PER_TASK] */
#include "example.h"

#include <filch/executor.h>

#include <stdio.h>

static int64_t task_time;

struct task {
    const char *kind;
    int number;
};

static void *report(void *arg)
{
    const struct task *task = arg;
    printf("%s: task %d on %s\n", task->kind, task->number, filch_thread_name());
    filch_sleep(task_time);
    return NULL;
}

static void run_ten_and_destroy(const char *kind, filch_pool *pool)
{
    struct task tasks[10];
    for (int i = 0; i < 10; i++) {
        tasks[i] = (struct task){kind, i + 1};
        MUST(filch_execute(pool, report, &tasks[i]));
    }
    MUST(filch_pool_destroy(pool));
}

int main(int argc, char **argv)
{
    task_time = number_argument(argc, argv, "milliseconds per task", 100) * FILCH_MILLISECONDS;
    filch_pool *pool;

    MUST(filch_new_single_thread_executor(&pool, NULL));
    run_ten_and_destroy("single", pool);

    MUST(filch_new_fixed_thread_pool(&pool, 3, NULL));
    run_ten_and_destroy("fixed", pool);

    MUST(filch_new_cached_thread_pool(&pool, NULL));
    run_ten_and_destroy("cached", pool);

    MUST(filch_new_fixed_thread_pool(&pool, 2, &(filch_thread_factory){.name = "order"}));
    run_ten_and_destroy("named", pool);
    return 0;
}
