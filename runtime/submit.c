/* runtime/submit.c: the public calls that submit a task. A task's way starts here. */
#include "runtime/submit.h"

#include <filch/submit.h>

#include "runtime/admission.h"
#include "runtime/saturation.h"

static const struct filch_terms BY_POLICY = {true, FILCH_FOREVER};

/* The quick way below leaves only by tail calls to these, so that it need save no register. */

FILCH_OUTLINE static int submit_slowly(filch_pool *pool, struct filch_item entry,
                                       const struct filch_terms *terms)
{
    if (filch_is_inherited(pool))
        return -ESHUTDOWN;
    /* A thread factory may show another thread that this call is under way. */
    filch_ctl steady;
    bool may_start_worker = !filch_is_steady(pool, &steady);
    if (may_start_worker)
        filch_pool_retain(pool);
    int refusal = filch_try_admit(pool, entry);
    int result = refusal ? filch_handle_refusal(pool, entry, refusal, terms) : 0;
    if (may_start_worker)
        filch_pool_release(pool);
    return result;
}

FILCH_OUTLINE static int publish_slowly(filch_pool *pool, struct filch_item entry,
                                        const struct filch_terms *terms, struct filch_place place)
{
    return filch_publish(pool, place, entry) ? 0 : submit_slowly(pool, entry, terms);
}

FILCH_OUTLINE static int submit_again(filch_pool *pool, struct filch_item entry,
                                      const struct filch_terms *terms, struct filch_place lost)
{
    filch_lose_place(pool, lost);
    return submit_slowly(pool, entry, terms);
}

FILCH_INLINE int submit_from_outside(filch_pool *pool, struct filch_item entry,
                                     const struct filch_terms *terms)
{
    filch_ctl steady;
    struct filch_place place;
    if (unlikely(!filch_is_steady(pool, &steady) || filch_is_inherited(pool) ||
                 !filch_queue_try_reserve(&pool->queue, &place)))
        return submit_slowly(pool, entry, terms);
    if (unlikely(!filch_needs_nobody(pool, place, steady)))
        return publish_slowly(pool, entry, terms, place);
    return likely(filch_injector_publish(place, entry)) ? 0
                                                        : submit_again(pool, entry, terms, place);
}

/* Relaxed: the worker drops what it has pushed since a stop. */
FILCH_INLINE bool stays_local(const filch_pool *pool)
{
    return filch_self.local_pool == pool &&
           likely(filch_ctl_state(atom_load(&pool->ctl, relaxed)) < FILCH_STOP);
}

FILCH_INLINE int submit_plain(filch_pool *pool, struct filch_item entry,
                              const struct filch_terms *terms)
{
    return stays_local(pool) ? filch_push_local(filch_self.worker, entry)
                             : submit_from_outside(pool, entry, terms);
}

FILCH_INLINE int submit_box(filch_future *box, const struct filch_terms *terms)
{
    bool local = stays_local(box->pool);
    box->home = local ? FILCH_IN_DEQUE : FILCH_IN_QUEUE;
    return local ? filch_push_local(filch_self.worker, filch_boxed_entry(box))
                 : submit_from_outside(box->pool, filch_boxed_entry(box), terms);
}

int filch_submit_box(filch_future *box, int64_t timeout)
{
    return submit_box(box, &(struct filch_terms){true, timeout});
}

FILCH_INLINE int submit_task(filch_pool *pool, filch_task task, filch_future **future,
                             const struct filch_terms *terms)
{
    if (unlikely(!pool || !task.fn))
        return -EINVAL;
    if (!future && !task.drop)
        return submit_plain(pool, filch_plain_entry(task.fn, task.arg), terms);

    filch_future *box = filch_box_create(pool, FILCH_TASK, task, future ? 2 : 1);
    if (unlikely(!box))
        return -ENOMEM;
    int error = submit_box(box, terms);
    if (unlikely(error))
        filch_box_abandon(box);
    else if (future)
        *future = box;
    return error;
}

int filch_execute(filch_pool *pool, filch_fn fn, void *arg)
{
    return submit_task(pool, (filch_task){fn, arg, NULL}, NULL, &BY_POLICY);
}

int filch_submit(filch_pool *pool, filch_fn fn, void *arg, filch_future **future)
{
    return future ? submit_task(pool, (filch_task){fn, arg, NULL}, future, &BY_POLICY) : -EINVAL;
}

int filch_submit_task(filch_pool *pool, filch_task task, filch_future **future)
{
    return submit_task(pool, task, future, &BY_POLICY);
}

int filch_offer(filch_pool *pool, filch_task task, int64_t timeout, filch_future **future)
{
    int error = submit_task(pool, task, future, &(struct filch_terms){false, timeout});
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
        while (done < count && !(error = submit_task(pool, tasks[done], NULL, &BY_POLICY)))
            done++;
        filch_pool_release(pool);
    }
    if (accepted)
        *accepted = done;
    return error;
}
