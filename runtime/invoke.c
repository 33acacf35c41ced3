/* runtime/invoke.c: running a function inside a pool, and waiting for it. */
#include <filch/future.h>
#include <filch/parallel.h>

#include "runtime/run.h"
#include "runtime/submit.h"

/* A scope of its own keeps a failure from the task around it. */
static int invoke_here(filch_pool *pool, filch_fn fn, void *arg, void **result)
{
    struct filch_scope scope;
    struct filch_scope *task = filch_current_task();
    filch_scope_enter(&scope, pool, task ? task : &scope, NULL);
    void *value = fn(arg);
    filch_task_end(&scope);
    filch_scope_leave(&scope);
    if (result)
        *result = value;
    int error = atom_load(&scope.error, relaxed);
    return error ? filch_report_failure(error) : 0;
}

static int invoke_from_outside(filch_pool *pool, filch_fn fn, void *arg, void **result)
{
    filch_future *box = filch_box_create(pool, FILCH_INVOKE, (filch_task){fn, arg, NULL}, 2);
    if (!box)
        return -ENOMEM;
    int error = filch_submit_box(box, FILCH_FOREVER);
    if (error) {
        filch_box_abandon(box);
        return error;
    }
    error = filch_future_get(box, FILCH_FOREVER, result);
    filch_box_release(box);
    return error;
}

int filch_invoke(filch_pool *pool, filch_fn fn, void *arg, void **result)
{
    if (!pool || !fn)
        return -EINVAL;
    return filch_can_help(pool) ? invoke_here(pool, fn, arg, result)
                                : invoke_from_outside(pool, fn, arg, result);
}
