/* runtime/worker_main.c: begin; work and idle by turns; end. */
#include "runtime/worker_main.h"

#include "runtime/crew.h"
#include "runtime/dispatch.h"
#include "runtime/idle.h"
#include "runtime/os/os.h"
#include "runtime/run.h"
#include "runtime/summon.h"
#include "runtime/threads.h"
#include "runtime/trim.h"

#include <stdio.h>

static void begin(struct filch_worker *worker, const filch_thread_factory *factory, char *name,
                  size_t name_size)
{
    filch_pool *pool = worker->pool;
    char ending[sizeof "-2147483647"];
    snprintf(ending, sizeof ending, "-%d", atom_load(&worker->id, relaxed));
    snprintf(name, name_size, "%s%s", factory->name, ending);
    filch_os_name_thread(factory->name, ending);
    filch_reclaim_register();

    filch_self.worker = worker;
    filch_self.employer = pool;
    filch_self.local_pool = pool->fifo ? NULL : pool;
    filch_self.name = name;
    filch_scope_enter(&worker->scope, pool, &worker->scope, NULL);
    worker->careful_keys = pool->hooks_tasks ? UINTPTR_MAX : FILCH_ENTRY_BOXED;
    worker->rested = false;
    worker->spinner = (struct filch_spinner){0};
    atom_store(&worker->active, true, relaxed);

    if (factory->on_start) {
        /* It may take long. But the work is for this worker, so it is no reason for yet another. */
        bool was_searching = worker->searching;
        filch_stop_searching(worker, FILCH_WORK_FOR_SLEEPERS);
        filch_call_hook(pool, factory->on_start, factory->ctx);
        if (was_searching)
            filch_start_searching(worker);
    }
}

static void end(struct filch_worker *worker, const filch_thread_factory *factory)
{
    filch_pool *pool = worker->pool;
    while (filch_state_of(pool) == FILCH_RUNNING && filch_trim(worker))
        continue;
    filch_scope_leave(&worker->scope);
    filch_self.worker = NULL;
    filch_self.local_pool = NULL;
    atom_store(&worker->id, 0, relaxed);
    filch_crew_dismiss(worker);

    filch_call_hook(pool, factory->on_exit, factory->ctx);
    filch_pool_let_go(pool);
    filch_self.employer = NULL;
    filch_self.name = NULL;
    filch_thread_end(pool->threads);
}

void *filch_worker_main(void *record)
{
    struct filch_worker *worker = record;
    const filch_thread_factory *factory = filch_threads_factory(worker->pool->threads);
    char name[FILCH_LONGEST_NAME + sizeof "-2147483647"];
    begin(worker, factory, name, sizeof name);
    if (worker->first_task.key)
        filch_run_entry(worker, worker->first_task, FILCH_FROM_ELSEWHERE);
    do {
        filch_work_until_dry(worker);
    } while (filch_await_work(worker));
    end(worker, factory);
    return NULL;
}
