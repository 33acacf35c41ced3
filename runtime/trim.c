/* runtime/trim.c: idle workers do what is quick. What can take milliseconds, waiting for a grace
 * period or trimming the heap, is left to a short-lived thread, the reaper.
 */
#include "runtime/trim.h"

#include "runtime/blocks.h"
#include "runtime/os/os.h"
#include "runtime/pool.h"
#include "runtime/threads.h"

/* Long enough that bursts which follow each other reuse their memory. */
#define TRIM_DELAY (500 * FILCH_MILLISECONDS)

static bool has_spare_segments(const filch_pool *pool)
{
    return filch_segments_have_surplus(&pool->queue.entries.store) ||
           filch_segments_have_surplus(&pool->shared.store) ||
           filch_segments_have_surplus(&pool->due.store);
}

static bool needs_reaper(const filch_pool *pool)
{
    return filch_garbage_is_collectable(&pool->garbage) || filch_blocks_want_trim();
}

int64_t filch_trim_time(struct filch_worker *worker)
{
    if (!worker->trim_at &&
        (filch_deque_can_shrink(&worker->tasks) || filch_deque_can_shrink(&worker->forks) ||
         has_spare_segments(worker->pool) || needs_reaper(worker->pool)))
        worker->trim_at = filch_now() + TRIM_DELAY;
    return worker->trim_at ? worker->trim_at : FILCH_FOREVER;
}

static void *reap(void *arg)
{
    filch_pool *pool = arg;
    filch_os_name_thread(filch_threads_factory(pool->threads)->name, "-reap");
    filch_garbage_collect(&pool->garbage);
    filch_blocks_trim();
    atom_store(&pool->reaping, false, relaxed);
    filch_thread_end(pool->threads);
    return NULL;
}

bool filch_trim(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    filch_segments_trim(&pool->queue.entries.store);
    filch_segments_trim(&pool->shared.store);
    filch_segments_trim(&pool->due.store);
    if (has_spare_segments(pool))
        return true;

    filch_deque_shrink(&worker->tasks);
    filch_deque_shrink(&worker->forks);
    worker->trim_at = 0;
    /* Relaxed: what one reaper misses, the next trim finds. */
    if (needs_reaper(pool) && !atom_swap(&pool->reaping, true, relaxed) &&
        !filch_start_service_thread(pool->threads, reap, pool))
        atom_store(&pool->reaping, false, relaxed);
    return false;
}
