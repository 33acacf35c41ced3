/* Gives seven tasks to a pool with core 2, max 4 and a queue of 2, under each policy.
 *
 * Tasks 1 and 2 get the core threads, 3 and 4 fill the queue, 5 and 6 get the extra threads, and
 * 7 meets the policy. A gate holds the running tasks, so the outcome is the same on every run. */
#include "example.h"

#include <filch/executor.h>

#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    CORE = 2,
    MAX = 4,
    QUEUE = 2,
    TASKS = MAX + QUEUE + 1,
};

static sem_t arrived, gate;
static atomic_bool gate_is_open;

static void *run(void *arg)
{
    const char **fate = arg;
    if (!filch_thread_name()) {
        *fate = "caller";
    } else if (gate_is_open) {
        *fate = "waits";
    } else {
        *fate = "runs";
        sem_post(&arrived);
        sem_wait(&gate);
    }
    return NULL;
}

static void drop(void *arg)
{
    *(const char **)arg = "dropped";
}

static void *open_gate(void *unused)
{
    gate_is_open = true;
    for (int i = 0; i < MAX; i++)
        sem_post(&gate);
    return unused;
}

static void submit(filch_pool *pool, const char **fate)
{
    int code = filch_submit_task(pool, (filch_task){run, (void *)fate, drop}, NULL);
    if (code == -EAGAIN)
        *fate = "refused";
    else
        MUST(code);
}

static void show(const char *name, filch_policy policy)
{
    const char *fates[TASKS];
    filch_pool *pool;
    filch_pool *gatekeeper;
    MUST(filch_new_thread_pool_executor(&pool, CORE, MAX, 60, FILCH_SECONDS, QUEUE, NULL, policy));
    MUST(filch_new_scheduled_thread_pool(&gatekeeper, 1, NULL));
    gate_is_open = false;

    for (int i = 0; i < TASKS - 1; i++)
        submit(pool, &fates[i]);
    for (int i = 0; i < MAX; i++)
        sem_wait(&arrived);

    /* Under FILCH_BLOCK the last submit waits for room, so another thread has to make some. */
    if (policy == FILCH_BLOCK)
        MUST(filch_schedule(gatekeeper, 100 * FILCH_MILLISECONDS, open_gate, NULL, NULL));
    submit(pool, &fates[TASKS - 1]);
    bool blocked = gate_is_open;
    if (policy != FILCH_BLOCK)
        open_gate(NULL);
    MUST(filch_pool_destroy(gatekeeper));
    MUST(filch_pool_destroy(pool));

    printf("%-14s", name);
    for (int i = 0; i < TASKS; i++)
        printf(" %d:%s", i + 1, fates[i]);
    puts(blocked ? " (its submitter blocked)" : "");
}

int main(void)
{
    sem_init(&arrived, 0, 0);
    sem_init(&gate, 0, 0);
    show("ABORT", FILCH_ABORT);
    show("CALLER_RUNS", FILCH_CALLER_RUNS);
    show("DISCARD", FILCH_DISCARD);
    show("DISCARD_OLDEST", FILCH_DISCARD_OLDEST);
    show("BLOCK", FILCH_BLOCK);
    return 0;
}
