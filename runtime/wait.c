/* runtime/wait.c: waiting, and telling the pool that a worker is blocked. */
#include "runtime/wait.h"

#include <filch/task.h>

#include "runtime/interrupt.h"
#include "runtime/os/os.h"
#include "runtime/summon.h"

void filch_blocking_begin(void)
{
    filch_pool *pool = filch_self.local_pool;
    if (pool && filch_self.blocking_depth++ == 0) {
        filch_count_idle(pool, FILCH_BLOCKED);
        filch_summon_if_work(pool, FILCH_TASK_WORK);
    }
}

void filch_blocking_end(void)
{
    filch_pool *pool = filch_self.local_pool;
    if (pool && filch_self.blocking_depth && --filch_self.blocking_depth == 0)
        filch_count_idle(pool, -FILCH_BLOCKED);
}

void filch_blocking_reset(void)
{
    if (filch_self.blocking_depth) {
        filch_self.blocking_depth = 1;
        filch_blocking_end();
    }
}

enum {
    NOT_YET = 1
};

static int verdict(const struct filch_wait *wait, const struct filch_scope *task)
{
    if (wait->ready && wait->ready(wait->ctx))
        return 0;
    if (filch_task_is_interrupted(task))
        return -EINTR;
    return filch_has_passed(wait->deadline) ? -ETIMEDOUT : NOT_YET;
}

static void notify(void *key)
{
    filch_event_notify(key);
}

static int sleep_until_verdict(const struct filch_wait *wait, const struct filch_scope *task)
{
    static const struct filch_reaction waking = {notify, NULL};
    struct filch_watch *watch = task ? filch_watch_begin(task, &waking, (void *)wait->key) : NULL;
    int result;
    do {
        uint32_t ticket = filch_event_prepare(wait->key);
        if (wait->arm)
            wait->arm(wait->ctx);
        if ((result = verdict(wait, task)) != NOT_YET)
            break;
        /* With no memory for a watch, the only way to notice an interrupt is to look. */
        int64_t next_look = task && !watch ? filch_now() + FILCH_MILLISECONDS : FILCH_FOREVER;
        filch_event_sleep(wait->key, ticket, filch_earlier(wait->deadline, next_look));
    } while ((result = verdict(wait, task)) == NOT_YET);
    if (watch)
        filch_watch_end(watch);
    return result;
}

int filch_wait(const struct filch_wait *wait)
{
    const struct filch_scope *task = wait->interruptible ? filch_current_task() : NULL;
    int result = verdict(wait, task);
    if (result != NOT_YET)
        return result;
    if (filch_spin(&filch_self.spinner, wait->ready, wait->ctx, wait->deadline))
        return 0;

    if (!wait->keeps_worker)
        filch_blocking_begin();
    int64_t start = filch_now();
    result = sleep_until_verdict(wait, task);
    filch_spinner_slept(&filch_self.spinner, filch_now() - start);
    if (!wait->keeps_worker)
        filch_blocking_end();
    return result;
}

int filch_sleep(int64_t time)
{
    struct filch_wait wait = {.key = &filch_self, .deadline = filch_deadline(time)};
    const struct filch_scope *task = filch_current_task();
    int result = verdict(&wait, task);
    if (result == NOT_YET)
        result = sleep_until_verdict(&wait, task);
    return result == -EINTR ? -EINTR : 0;
}
