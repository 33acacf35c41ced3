/* tests/differential/faults.c: faults planted between the driver and the library, by --wrap.
 *
 * PLANTED_FAULT in the environment picks one. The differential test must catch each.
 */
#include <filch/executor.h>

#include <stdlib.h>
#include <string.h>

/* The linker chooses these names. */
__typeof__(filch_new_thread_pool_executor) __real_filch_new_thread_pool_executor,
    __wrap_filch_new_thread_pool_executor;
__typeof__(filch_future_cancel) __real_filch_future_cancel, __wrap_filch_future_cancel;
__typeof__(filch_shutdown_now) __real_filch_shutdown_now, __wrap_filch_shutdown_now;

static bool planted(const char *fault)
{
    const char *chosen = getenv("PLANTED_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

int __wrap_filch_new_thread_pool_executor(filch_pool **pool, int core_threads, int max_threads,
                                          int64_t keep_alive, int64_t unit, size_t queue_capacity,
                                          const filch_thread_factory *factory, filch_policy policy)
{
    bool bounded = queue_capacity != FILCH_HANDOFF && queue_capacity != FILCH_UNBOUNDED;
    if (bounded && planted("bound_off_by_one"))
        queue_capacity++;
    return __real_filch_new_thread_pool_executor(pool, core_threads, max_threads, keep_alive, unit,
                                                 queue_capacity, factory, policy);
}

bool __wrap_filch_future_cancel(filch_future *future, bool interrupt)
{
    return __real_filch_future_cancel(future, interrupt && !planted("lost_interrupt"));
}

int __wrap_filch_shutdown_now(filch_pool *pool, filch_task **pending, size_t *count)
{
    int code = __real_filch_shutdown_now(pool, pending, count);
    if (code == 0 && *count >= 2 && planted("hand_back_out_of_order")) {
        filch_task first = (*pending)[0];
        (*pending)[0] = (*pending)[1];
        (*pending)[1] = first;
    }
    return code;
}
