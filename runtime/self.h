/* runtime/self.h: what the calling thread is, and on whose behalf it runs. */
#ifndef FILCH_RUNTIME_SELF_H
#define FILCH_RUNTIME_SELF_H

#include <filch/base.h>

#include "runtime/spin.h"

/* A stretch of the user's code that a pool has called: a task, an invoke within one, or a
 * callback. A forked job runs in the scope that it was forked in, on whichever thread. */
struct filch_scope {
    _Atomic(int) error;                 /* the first filch_fail(); relaxed, as a join orders it */
    _Atomic(struct filch_watch *) bell; /* a task's filch_interrupt_fd() */
    struct filch_scope *task;           /* the task's own scope, or NULL in a callback */
    struct filch_scope *outer;
    filch_pool *pool;
    filch_future *box; /* NULL for a plain task */
};

struct filch_self {
    struct filch_worker *worker;
    struct filch_scope *scope;
    filch_pool *local_pool; /* the STEALING pool whose tasks go to this worker's deque */
    filch_pool *employer;   /* unlike worker, also set during on_exit */
    filch_pool *timed_pool; /* set on a timer thread */
    const char *name;
    unsigned blocking_depth;
    int last_failure;
    struct filch_spinner spinner;
};

/* <filch/fork_inline.h> reads the first two fields, under this name. */
extern FILCH_THREAD_LOCAL struct filch_self filch_self __asm__("filch_internal_self")
    __attribute__((visibility("default")));

/* How many times fork() lies between the first process and this one. What was made in an earlier
 * generation has lost its threads. */
extern unsigned filch_generation;

FILCH_INLINE void filch_scope_enter(struct filch_scope *scope, filch_pool *pool,
                                    struct filch_scope *task, filch_future *box)
{
    atomic_init(&scope->error, 0);
    atomic_init(&scope->bell, NULL);
    scope->task = task;
    scope->outer = filch_self.scope;
    scope->pool = pool;
    scope->box = box;
    filch_self.scope = scope;
}

FILCH_INLINE void filch_callback_enter(struct filch_scope *scope, filch_pool *pool)
{
    filch_scope_enter(scope, pool, NULL, NULL);
}

FILCH_INLINE void filch_scope_leave(struct filch_scope *scope)
{
    filch_self.scope = scope->outer;
}

FILCH_INLINE struct filch_scope *filch_current_task(void)
{
    return filch_self.scope ? filch_self.scope->task : NULL;
}

/* Calls a hook of the pool, unless it is NULL. */
void filch_call_hook(filch_pool *pool, void (*hook)(void *ctx), void *ctx);

/* Whether the pool cannot finish until the caller has returned. */
bool filch_is_inside(const filch_pool *pool);

/* Returns FILCH_EFAILED, having set filch_last_failure(). */
int filch_report_failure(int error);

#endif
