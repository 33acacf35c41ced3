/* runtime/local.c: the slow side of a push. */
#include "runtime/local.h"

#include "runtime/summon.h"

enum {
    PUSHES_BEFORE_LIGHT = 128,
    WORTH_SHARING = 192, /* longer than a batch, or than recursion gets */
    MOST_SHARED = 4096,
    SHARING_STEP = 64
};

void filch_wake_joiners(struct filch_worker *worker)
{
    if (atom_load(&worker->has_joiners, seq_cst)) { /* ORDER(watch), ORDER(event) */
        /* KEPT: a weaker store could land after the notice, and wipe out a new request. */
        atom_store(&worker->has_joiners, false, seq_cst);
        filch_event_notify(worker);
    }
}

static bool is_wanted(struct filch_worker *worker, enum filch_work work)
{
    const filch_pool *pool = worker->pool;
    return filch_wants_help(pool, filch_pool_ctl(pool), filch_idle_word(pool), work) ||
           atom_load(&worker->has_joiners, seq_cst); /* ORDER(watch) */
}

/* Relaxed: a hint. */
static bool was_robbed(struct filch_worker *worker)
{
    return atom_load(&worker->robbed, relaxed) && atom_swap(&worker->robbed, false, relaxed);
}

/* The searcher that the sleepers rely on may be frozen, and then a long deque must wake one. */
static bool may_pile_up(const filch_pool *pool, const struct filch_deque *deque)
{
    return filch_sleepers(filch_idle_word(pool)) && filch_deque_has_grown(deque);
}

static void announce(struct filch_worker *worker, struct filch_deque *deque, enum filch_work work)
{
    if (filch_deque_length(deque) % FILCH_BACKLOG == FILCH_BACKLOG - 1)
        filch_wake_regardless(worker->pool);
    if (is_wanted(worker, work)) {
        worker->calm_pushes = 0;
        filch_summon(worker->pool, work);
    } else if (++worker->calm_pushes >= PUSHES_BEFORE_LIGHT) {
        worker->calm_pushes = 0;
        if (was_robbed(worker) || may_pile_up(worker->pool, deque))
            return;
        filch_deque_turn_light(deque);
        /* ORDER(watch): somebody may have seen it fenced just now, and relied on that. */
        if (is_wanted(worker, work))
            filch_deque_fence(deque);
    }
}

void filch_announce_forks(struct filch_worker *worker)
{
    filch_deque_fence(&worker->forks);
    if (atom_load(&worker->has_joiners, seq_cst)) { /* ORDER(watch) */
        worker->calm_pushes = 0;
        filch_wake_joiners(worker);
    }
    announce(worker, &worker->forks, FILCH_FORKED_WORK);
}

void filch_announce_tasks(struct filch_worker *worker)
{
    filch_deque_fence(&worker->tasks);
    /* Thieves take one at a time, at a cache miss each. From the shared queue they take batches. */
    size_t half = filch_deque_length(&worker->tasks) / 2;
    if (half >= WORTH_SHARING / 2 && was_robbed(worker)) {
        worker->calm_pushes = 0;
        filch_share_tasks(worker, half < MOST_SHARED ? half : MOST_SHARED);
    }
    announce(worker, &worker->tasks, FILCH_TASK_WORK);
}

/* Returns how many it moved. */
static size_t share_some(struct filch_worker *worker, size_t most)
{
    struct filch_item entries[SHARING_STEP];
    size_t taken = filch_deque_take_oldest(&worker->tasks, entries, most);
    size_t moved = 0;
    while (moved < taken && filch_injector_push(&worker->pool->shared, entries[moved]) == 0)
        moved++;
    for (size_t i = moved; i < taken; i++)
        filch_deque_push(&worker->tasks, entries[i]); /* there is room: it was just there */
    return moved;
}

void filch_share_tasks(struct filch_worker *worker, size_t count)
{
    for (size_t moved = 1; count && moved; count -= moved)
        moved = share_some(worker, count < SHARING_STEP ? count : SHARING_STEP);
    filch_deque_fence(&worker->tasks);
    filch_summon(worker->pool, FILCH_TASK_WORK);
}
