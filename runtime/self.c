/* runtime/self.c: the thread's own state, and the public calls that only read or set it. */
#include "runtime/self.h"

#include <filch/task.h>

FILCH_THREAD_LOCAL struct filch_self filch_self;
unsigned filch_generation;

void filch_call_hook(filch_pool *pool, void (*hook)(void *ctx), void *ctx)
{
    if (!hook)
        return;
    struct filch_scope scope;
    filch_callback_enter(&scope, pool);
    hook(ctx);
    filch_scope_leave(&scope);
}

bool filch_is_inside(const filch_pool *pool)
{
    for (const struct filch_scope *scope = filch_self.scope; scope; scope = scope->outer) {
        if (scope->pool == pool)
            return true;
    }
    return false;
}

int filch_report_failure(int error)
{
    filch_self.last_failure = error;
    return FILCH_EFAILED;
}

void *filch_fail(int error)
{
    int none = 0;
    if (filch_current_task())
        atom_cas(&filch_self.scope->error, &none, error ? error : FILCH_EFAILED, relaxed);
    return NULL;
}

int filch_last_failure(void)
{
    return filch_self.last_failure;
}

filch_pool *filch_current_pool(void)
{
    return filch_self.employer;
}

const char *filch_thread_name(void)
{
    return filch_self.name;
}
