/* runtime/dispatch.c: which task a worker runs next.
 *
 * A due timer; else its own newest; else the queue's oldest; else what others have shared; else
 * what it can steal. So that nothing starves, it looks beyond its deque every few dozen tasks, and
 * every few milliseconds takes its own oldest, and from a worker that is stuck.
 */
#include "runtime/dispatch.h"

#include "runtime/drop.h"
#include "runtime/job.h"
#include "runtime/os/os.h"
#include "runtime/run.h"
#include "runtime/steal.h"
#include "runtime/summon.h"

enum {
    BATCH = 64,
    BOXES_AHEAD = 12,
    SMALLEST_BATCHED_BOUND = 1024,
    TASKS_PER_LOOK_AROUND = 31
};

/* No ctl has this value. */
#define NEVER_CALM UINT64_MAX

/* The worker has found something, so it is neither searching nor, unless for this, vacant. */
FILCH_OUTLINE static void engage(struct filch_worker *worker, enum filch_origin origin)
{
    worker->rested = false;
    if (origin != FILCH_FROM_QUEUE)
        filch_withdraw_place(worker);
    filch_stop_searching(worker, FILCH_TASK_WORK);
}

FILCH_INLINE void run(struct filch_worker *worker, struct filch_item entry,
                      enum filch_origin origin)
{
    if (unlikely(worker->searching || worker->vacant))
        engage(worker, origin);
    if (unlikely(entry.key & worker->careful_keys)) {
        worker->distance.ran_box |= filch_entry_is_boxed(entry);
        filch_run_entry(worker, entry, origin);
        return;
    }
    if (origin == FILCH_FROM_QUEUE)
        filch_leave_queue(worker->pool, worker);
    filch_run_plain(worker, entry);
}

FILCH_INLINE void prefetch_box(uintptr_t key)
{
    if (key & FILCH_ENTRY_BOXED)
        filch_prefetch_to_write(key & ~FILCH_ENTRY_BOXED);
}

/* ---- The sources. Each returns whether it ran something. ---- */

FILCH_INLINE bool run_next_of(struct filch_worker *worker, struct filch_injector *source,
                              enum filch_origin origin)
{
    struct filch_item entry;
    if (!filch_injector_take_one(source, &entry))
        return false;
    if (filch_entry_is_boxed(entry))
        prefetch_box(filch_injector_peek(source, BOXES_AHEAD));
    run(worker, entry, origin);
    return true;
}

/* Runs the first of a batch, with the rest in the empty deque, where others can steal them. */
static bool run_batch_of(struct filch_worker *worker, struct filch_injector *source,
                         enum filch_origin origin)
{
    struct filch_item entries[BATCH];
    bool has_room = filch_deque_make_room(&worker->tasks, BATCH - 1);
    size_t count = filch_injector_take(source, entries, has_room ? BATCH : 1);
    if (count == 0)
        return false;
    if (count > 1) {
        if (origin == FILCH_FROM_QUEUE)
            filch_queue_free_places(&worker->pool->queue, (int64_t)count - 1);
        for (size_t i = 0; filch_entry_is_boxed(entries[0]) && i < count; i++)
            prefetch_box(entries[i].key);
        filch_deque_put_all(&worker->tasks, entries + 1, count - 1);
        filch_after_task_push(worker);
    }
    run(worker, entries[0], origin);
    return true;
}

FILCH_INLINE bool run_queued(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    if (pool->fifo || atom_load(&pool->queue.capacity, relaxed) < SMALLEST_BATCHED_BOUND)
        return run_next_of(worker, &pool->queue.entries, FILCH_FROM_QUEUE);
    return run_batch_of(worker, &pool->queue.entries, FILCH_FROM_QUEUE);
}

static void run_unless_stopped(struct filch_worker *worker, struct filch_item entry)
{
    if (filch_state_of(worker->pool) < FILCH_STOP) {
        run(worker, entry, FILCH_FROM_ELSEWHERE);
    } else {
        engage(worker, FILCH_FROM_ELSEWHERE);
        filch_drop_entry(worker->pool, entry, FILCH_FROM_ELSEWHERE);
    }
}

static bool run_due_timer(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    struct filch_item entry;
    if (filch_injector_take_one(&pool->due, &entry)) {
        run_unless_stopped(worker, entry); /* a stop puts timers there before their time */
        return true;
    }
    if (atom_load(&pool->ctl, relaxed) & FILCH_CTL_TIMER_DUE) {
        atom_and(&pool->ctl, ~FILCH_CTL_TIMER_DUE, seq_cst); /* ORDER(pool) */
        if (!filch_injector_is_empty(&pool->due))
            atom_or(&pool->ctl, FILCH_CTL_TIMER_DUE, relaxed);
    }
    return false;
}

static void run_loot(struct filch_worker *worker, enum filch_loot loot, struct filch_item entry)
{
    if (loot == FILCH_STOLEN_JOB) {
        engage(worker, FILCH_FROM_ELSEWHERE);
        filch_run_stolen_job(worker, entry);
    } else if (loot == FILCH_STOLEN_TASK) {
        run_unless_stopped(worker, entry);
    }
}

static bool run_stolen(struct filch_worker *worker)
{
    struct filch_item entry = {0, 0};
    enum filch_loot loot = filch_steal(worker, &entry);
    if (!loot)
        return false;
    run_loot(worker, loot, entry);
    filch_keep_clear_of_victim(&worker->distance, !filch_deque_is_empty(&worker->tasks));
    return true;
}

FILCH_OUTLINE static bool run_from_afar(struct filch_worker *worker)
{
    return run_due_timer(worker) ||
           run_batch_of(worker, &worker->pool->shared, FILCH_FROM_ELSEWHERE) || run_stolen(worker);
}

/* ---- Fairness ---- */

/* Whether the coarse clock has moved since *last. */
static bool is_time_for(int64_t *last)
{
    int64_t now = filch_coarse_now();
    bool has_moved = now != *last;
    *last = now;
    return has_moved;
}

/* Not more often: taking the oldest turns a depth-first walk of a tree into a wide one. */
static void run_own_oldest(struct filch_worker *worker)
{
    struct filch_item entry;
    if (is_time_for(&worker->took_oldest_at) && filch_deque_take_oldest(&worker->tasks, &entry, 1))
        run(worker, entry, FILCH_FROM_ELSEWHERE);
}

static void relieve_the_stuck(struct filch_worker *worker)
{
    if (!is_time_for(&worker->relieved_at))
        return;
    filch_injector_unstall(&worker->pool->queue.entries);
    filch_injector_unstall(&worker->pool->shared);
    struct filch_item entry = {0, 0};
    enum filch_loot loot = filch_steal_from_stuck(worker, &entry);
    run_loot(worker, loot, entry);
}

/* Runs one task at most, so that the pool's state is checked before the next. */
static void look_around(struct filch_worker *worker)
{
    unsigned turn = worker->looks_around++ % 8;
    if (turn == 0)
        filch_keep_clear_of_producer(&worker->distance, &worker->pool->queue.entries);
    if (turn == 1)
        run_own_oldest(worker);
    else if (turn == 5)
        relieve_the_stuck(worker);
    else if (turn % 2)
        run_next_of(worker, &worker->pool->shared, FILCH_FROM_ELSEWHERE);
    else
        run_next_of(worker, &worker->pool->queue.entries, FILCH_FROM_QUEUE);
}

/* ---- When ctl is not as it was ---- */

/* After filch_shutdown_now() has taken what it could find, the rest is dropped. */
static bool drop_leftover(struct filch_worker *worker)
{
    filch_pool *pool = worker->pool;
    struct filch_item entry;
    enum filch_origin origin = FILCH_FROM_ELSEWHERE;
    if (filch_is_being_drained(pool, filch_pool_ctl(pool))) {
        filch_share_tasks(worker, SIZE_MAX);
        if (!filch_deque_pop(&worker->tasks, &entry))
            return false;
    } else if (filch_injector_take(&pool->queue.entries, &entry, 1)) {
        origin = FILCH_FROM_QUEUE;
    } else if (!filch_deque_pop(&worker->tasks, &entry) &&
               !filch_injector_take(&pool->shared, &entry, 1) &&
               !filch_injector_take(&pool->due, &entry, 1)) {
        return run_stolen(worker);
    }
    engage(worker, FILCH_FROM_ELSEWHERE);
    filch_drop_entry(pool, entry, origin);
    return true;
}

/* False if it has tasks that there is no memory to pass on. */
static bool stand_down(struct filch_worker *worker)
{
    if (!filch_deque_is_empty(&worker->tasks))
        filch_share_tasks(worker, SIZE_MAX);
    return filch_deque_is_empty(&worker->tasks);
}

enum next_step {
    TAKE_AS_USUAL,
    START_OVER,
    GO_IDLE
};

FILCH_OUTLINE static enum next_step attend(struct filch_worker *worker)
{
    if (!filch_self.worker)
        filch_os_end_thread(); /* the last task forked, and has returned in the child */
    filch_pool *pool = worker->pool;
    filch_ctl ctl = filch_pool_ctl(pool);
    bool crowded = filch_ctl_workers(ctl) > filch_ctl_max(ctl);
    bool stopped = filch_ctl_state(ctl) >= FILCH_STOP;
    worker->calm_ctl = crowded || stopped || (ctl & FILCH_CTL_TIMER_DUE) ? NEVER_CALM : ctl;

    if (stopped)
        return drop_leftover(worker) ? START_OVER : GO_IDLE;
    if (crowded && filch_room_to_wake(pool, ctl, filch_idle_word(pool)) < 0 && stand_down(worker))
        return GO_IDLE;
    if (filch_must_look_around(worker)) {
        worker->look_around_at = atom_load(&worker->counts.tasks, relaxed) + TASKS_PER_LOOK_AROUND;
        look_around(worker);
        return START_OVER;
    }
    /* A periodic timer can always be due, so it takes turns with the tasks. */
    bool timers_wait = worker->timers_wait;
    worker->timers_wait = false;
    return (ctl & FILCH_CTL_TIMER_DUE) && !timers_wait && run_due_timer(worker) ? START_OVER
                                                                                : TAKE_AS_USUAL;
}

void filch_work_until_dry(struct filch_worker *worker)
{
    const filch_pool *pool = worker->pool;
    for (;;) {
        if (unlikely(!filch_may_carry_on(worker, pool))) {
            enum next_step step = attend(worker);
            if (step == GO_IDLE)
                return;
            if (step == START_OVER)
                continue;
        }
        struct filch_item entry;
        if (filch_deque_pop(&worker->tasks, &entry))
            run(worker, entry, FILCH_FROM_ELSEWHERE);
        else if (!run_queued(worker) && !run_from_afar(worker))
            return;
    }
}
