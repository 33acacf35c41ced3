/* api/executors.c: Java's constructors and setters, as settings of the one runtime. */
#include <filch/executor.h>

#include "runtime/create.h"
#include "runtime/pool.h"
#include "runtime/remove.h"
#include "runtime/settings.h"
#include "runtime/shutdown.h"
#include "runtime/tuning.h"

#include <limits.h>

static int create(filch_pool **pool, filch_config *config, const filch_thread_factory *factory)
{
    if (factory)
        config->threads = *factory;
    return filch_pool_create(pool, config);
}

int filch_new_thread_pool_executor(filch_pool **pool, int core_threads, int max_threads,
                                   int64_t keep_alive, int64_t unit, size_t queue_capacity,
                                   const filch_thread_factory *factory, filch_policy policy)
{
    if (max_threads <= 0 || unit <= 0 || keep_alive < 0)
        return -EINVAL;
    filch_config config = {.core_threads = core_threads,
                           .max_threads = max_threads,
                           .keep_alive = keep_alive > FILCH_FOREVER / unit ? FILCH_FOREVER
                                                                           : keep_alive * unit,
                           .queue_capacity = queue_capacity,
                           .scheduling = FILCH_FIFO,
                           .growth = FILCH_GROW_WHEN_FULL,
                           .policy = policy};
    int error = create(pool, &config, factory);
    return error ? error : filch_set_timer_shutdown_policy(*pool, true, false);
}

int filch_new_fixed_thread_pool(filch_pool **pool, int threads, const filch_thread_factory *factory)
{
    return filch_new_thread_pool_executor(pool, threads, threads, 0, FILCH_MILLISECONDS,
                                          FILCH_UNBOUNDED, factory, FILCH_ABORT);
}

int filch_new_single_thread_executor(filch_pool **pool, const filch_thread_factory *factory)
{
    int error = filch_new_fixed_thread_pool(pool, 1, factory);
    if (!error)
        filch_settings_seal((*pool)->settings);
    return error;
}

int filch_new_cached_thread_pool(filch_pool **pool, const filch_thread_factory *factory)
{
    return filch_new_thread_pool_executor(pool, 0, INT_MAX, 60, FILCH_SECONDS, FILCH_HANDOFF,
                                          factory, FILCH_ABORT);
}

int filch_new_scheduled_thread_pool(filch_pool **pool, int core_threads,
                                    const filch_thread_factory *factory)
{
    return filch_new_thread_pool_executor(pool, core_threads, INT_MAX, 10, FILCH_MILLISECONDS,
                                          FILCH_UNBOUNDED, factory, FILCH_ABORT);
}

int filch_new_work_stealing_pool(filch_pool **pool, int threads,
                                 const filch_thread_factory *factory)
{
    filch_config config;
    filch_config_init(&config);
    if (threads)
        config.core_threads = threads;
    return create(pool, &config, factory);
}

int filch_set_hooks(filch_pool *pool, const filch_hooks *hooks)
{
    int error = filch_check_pool(pool);
    return error ? error : filch_install_hooks(pool, hooks);
}

int filch_set_rejection_handler(filch_pool *pool,
                                filch_policy (*handler)(filch_pool *, filch_task, void *ctx),
                                void *ctx)
{
    int error = handler ? filch_check_tunable(pool) : -EINVAL;
    return error ? error : filch_settings_set_handler(pool->settings, handler, ctx);
}

int filch_set_timer_shutdown_policy(filch_pool *pool, bool run_delayed, bool continue_periodic)
{
    int error = filch_check_pool(pool);
    if (!error)
        filch_change_timer_policy(pool,
                                  (struct filch_timer_policy){run_delayed, continue_periodic});
    return error;
}

bool filch_remove(filch_pool *pool, filch_fn fn, void *arg)
{
    return fn && !filch_check_pool(pool) && filch_remove_queued(pool, fn, arg);
}
