/* runtime/submit.c: the public calls that submit a task. A task's way starts here. */
#include "runtime/submit.h"

#include <filch/submit.h>

#include "runtime/admission.h"
#include "runtime/os/os.h"
#include "runtime/saturation.h"

FILCH_OUTLINE static int submit_slowly(filch_pool *pool, struct filch_item entry, bool by_policy,
                                       int64_t deadline)
{
    int refusal = filch_try_admit(pool, entry);
    return refusal ? filch_handle_refusal(pool, entry, refusal, by_policy, deadline) : 0;
}

/* Relaxed: the worker drops what it has pushed since a stop. */
FILCH_INLINE bool stays_local(const filch_pool *pool)
{
    return filch_self.local_pool == pool &&
           likely(filch_ctl_state(atom_load(&pool->ctl, relaxed)) < FILCH_STOP);
}

FILCH_OUTLINE static int submit_from_outside(filch_pool *pool, struct filch_item entry,
                                             bool by_policy, int64_t deadline)
{
    if (unlikely(filch_is_inherited(pool)))
        return -ESHUTDOWN;
    return filch_admit_quickly(pool, entry) ? 0 : submit_slowly(pool, entry, by_policy, deadline);
}

FILCH_INLINE int submit_entry(filch_pool *pool, struct filch_item entry, bool by_policy,
                              int64_t deadline)
{
    if (stays_local(pool))
        return filch_push_local(filch_self.worker, entry);
    return submit_from_outside(pool, entry, by_policy, deadline);
}

int filch_submit_box(filch_future *box, int64_t deadline)
{
    return submit_entry(box->pool, filch_boxed_entry(box), true, deadline);
}

FILCH_INLINE int submit_task(filch_pool *pool, filch_task task, filch_future **future,
                             bool by_policy, int64_t deadline)
{
    if (unlikely(!pool || !task.fn))
        return -EINVAL;
    if (!future && !task.drop)
        return submit_entry(pool, filch_plain_entry(task.fn, task.arg), by_policy, deadline);

    filch_future *box = filch_box_create(pool, FILCH_TASK, task, future ? 2 : 1);
    if (unlikely(!box))
        return -ENOMEM;
    int error = submit_entry(pool, filch_boxed_entry(box), by_policy, deadline);
    if (unlikely(error))
        filch_box_abandon(box);
    else if (future)
        *future = box;
    return error;
}

int filch_execute(filch_pool *pool, filch_fn fn, void *arg)
{
    return submit_task(pool, (filch_task){fn, arg, NULL}, NULL, true, FILCH_FOREVER);
}

int filch_submit(filch_pool *pool, filch_fn fn, void *arg, filch_future **future)
{
    if (unlikely(!future))
        return -EINVAL;
    return submit_task(pool, (filch_task){fn, arg, NULL}, future, true, FILCH_FOREVER);
}

int filch_submit_task(filch_pool *pool, filch_task task, filch_future **future)
{
    return submit_task(pool, task, future, true, FILCH_FOREVER);
}

int filch_offer(filch_pool *pool, filch_task task, int64_t timeout, filch_future **future)
{
    int error = submit_task(pool, task, future, false, filch_deadline(timeout));
    return error == -ETIMEDOUT ? -EAGAIN : error;
}

int filch_check_tasks(const filch_task *tasks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!tasks || !tasks[i].fn)
            return -EINVAL;
    }
    return 0;
}

int filch_execute_batch(filch_pool *pool, const filch_task *tasks, size_t count, size_t *accepted)
{
    int error = pool ? filch_check_tasks(tasks, count) : -EINVAL;
    size_t done = 0;
    if (!error) {
        filch_pool_retain(pool); /* the first task may get the pool destroyed */
        while (done < count && !(error = submit_task(pool, tasks[done], NULL, true, FILCH_FOREVER)))
            done++;
        filch_pool_release(pool);
    }
    if (accepted)
        *accepted = done;
    return error;
}
