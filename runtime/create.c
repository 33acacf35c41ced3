/* runtime/create.c: putting a pool together, and taking it apart. */
#include "runtime/create.h"

#include "runtime/crew.h"
#include "runtime/lifetime.h"
#include "runtime/settings.h"
#include "runtime/shutdown.h"
#include "runtime/threads.h"
#include "runtime/timers.h"
#include "runtime/tuning.h"
#include "runtime/worker_main.h"

#include <stdlib.h>
#include <string.h>

void filch_config_init(filch_config *config)
{
    if (!config)
        return;
    memset(config, 0, sizeof *config);
    int cpus = filch_cpu_count();
    config->core_threads = cpus < FILCH_MAX_THREADS ? cpus : FILCH_MAX_THREADS;
    config->max_spare_threads = 256;
    config->keep_alive = 60 * FILCH_SECONDS;
    config->queue_capacity = 1 << 20;
    config->scheduling = FILCH_STEALING;
    config->growth = FILCH_GROW_WHEN_BUSY;
    config->policy = FILCH_BLOCK;
}

#define IS_ZERO(reserved) is_zero(reserved, sizeof(reserved) / sizeof(void *))

static bool is_zero(void *const *reserved, size_t count)
{
    while (count && !reserved[count - 1])
        count--;
    return count == 0;
}

static bool is_valid(const filch_config *config)
{
    const char *name = config->threads.name;
    struct filch_keep_alive keep_alive = {config->keep_alive, config->core_timeout};
    return filch_effective_max(config->core_threads, config->max_threads) &&
           config->max_spare_threads >= 0 && filch_keep_alive_is_valid(keep_alive) &&
           (unsigned)config->scheduling <= FILCH_FIFO &&
           (unsigned)config->growth <= FILCH_GROW_WHEN_FULL &&
           filch_policy_is_valid(config->policy) && (!name || strlen(name) <= FILCH_LONGEST_NAME) &&
           IS_ZERO(config->reserved) && IS_ZERO(config->threads.reserved) &&
           IS_ZERO(config->hooks.reserved);
}

/* The child has one thread, which is no pool's worker any more. */
static void after_fork_in_child(void)
{
    filch_generation++;
    filch_reclaim_after_fork();
    if (filch_self.worker)
        filch_self.worker->look_around_at = 0; /* so that it notices, should its task return */
    filch_self.worker = NULL;
    filch_self.local_pool = NULL;
    filch_self.blocking_depth = 0;
}

/* Relaxed: should two threads both register it, it does no harm to run twice. */
static bool watch_for_forks(void)
{
    static _Atomic(bool) watching;
    if (!atom_load(&watching, relaxed) && pthread_atfork(NULL, NULL, after_fork_in_child) != 0)
        return false;
    atom_store(&watching, true, relaxed);
    return true;
}

static void dispose(filch_pool *pool)
{
    filch_crew_destroy(pool->crew);
    filch_garbage_free(&pool->garbage);
    filch_injector_destroy(&pool->queue.entries);
    filch_injector_destroy(&pool->shared);
    filch_injector_destroy(&pool->due);
    filch_threads_destroy(pool->threads);
    filch_settings_destroy(pool->settings);
    free(pool->timers);
    free(pool);
}

static void *allocate_apart(size_t size)
{
    void *memory = aligned_alloc(FILCH_APART, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void set_hooks(filch_pool *pool, const filch_hooks *hooks)
{
    pool->hooks = *hooks;
    pool->hooks_tasks = hooks->before_execute || hooks->after_execute;
}

static void configure(filch_pool *pool, const filch_config *config)
{
    int max = filch_effective_max(config->core_threads, config->max_threads);
    atomic_init(&pool->ctl, filch_ctl_resized(FILCH_RUNNING, config->core_threads, max));
    atomic_init(&pool->references, 1);
    pool->generation = filch_generation;
    pool->fifo = config->scheduling == FILCH_FIFO;
    pool->grows_when_busy = config->growth == FILCH_GROW_WHEN_BUSY;
    pool->max_spares = config->max_spare_threads;
    pool->cpus = filch_cpu_count();
    pool->worker_main = filch_worker_main;
    pool->dispose = dispose;
    set_hooks(pool, &config->hooks);
    filch_queue_init(&pool->queue, config->queue_capacity);
    filch_injector_init(&pool->shared);
    filch_injector_init(&pool->due);
}

int filch_pool_create(filch_pool **pool, const filch_config *config)
{
    filch_config defaults;
    if (!config) {
        filch_config_init(&defaults);
        config = &defaults;
    }
    if (!pool || !is_valid(config))
        return -EINVAL;
    filch_pool *fresh = watch_for_forks() ? allocate_apart(sizeof *fresh) : NULL;
    if (!fresh)
        return -ENOMEM;
    configure(fresh, config);
    fresh->settings = filch_settings_create(config);
    fresh->crew = filch_crew_create();
    fresh->timers = allocate_apart(sizeof *fresh->timers);
    fresh->threads = filch_threads_create(&config->threads);
    if (!fresh->settings || !fresh->crew || !fresh->timers || !fresh->threads) {
        dispose(fresh);
        return -ENOMEM;
    }
    *pool = fresh;
    return 0;
}

int filch_install_hooks(filch_pool *pool, const filch_hooks *hooks)
{
    if (!hooks || !IS_ZERO(hooks->reserved))
        return -EINVAL;
    if (atom_load(&pool->largest, relaxed) || filch_ctl_workers(filch_pool_ctl(pool)))
        return -EBUSY;
    set_hooks(pool, hooks);
    return 0;
}

int filch_pool_destroy(filch_pool *pool)
{
    if (!pool)
        return -EINVAL;
    /* Its threads vanished in mid-step, so not even its memory is safe to take apart. */
    if (filch_is_inherited(pool))
        return 0;
    if (filch_is_inside(pool))
        return -EDEADLK;
    filch_shutdown(pool);
    filch_await_terminated(pool, FILCH_FOREVER, false);
    filch_threads_join(pool->threads);
    filch_pool_release(pool);
    return 0;
}
