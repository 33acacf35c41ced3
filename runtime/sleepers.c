/* runtime/sleepers.c: a worker is asleep while its bit in the crew is set.
 *
 * Whoever clears the bit has woken it. The futex only makes it look at the bit.
 * Invariant: while there are sleepers and no searchers, some bit is set.
 */
#include "runtime/sleepers.h"

#include "runtime/crew.h"
#include "runtime/os/os.h"

static bool clear_bit(struct filch_worker *worker)
{
    return atom_and(worker->asleep, ~worker->bit, seq_cst) & worker->bit; /* ORDER(pool) */
}

static bool has_bit(const struct filch_worker *worker)
{
    return atom_load(worker->asleep, seq_cst) & worker->bit; /* ORDER(pool), ORDER(alarm) */
}

static void sound_alarm(struct filch_worker *worker)
{
    /* ORDER(alarm): the waker clears the bit, sets the alarm and reads in_bed. The sleeper sets
     * in_bed, clears the alarm and reads the bit. So it either stays up or gets the wake. */
    atom_store(&worker->alarm, 1, seq_cst);
    if (atom_load(&worker->in_bed, seq_cst))
        filch_futex_wake(&worker->alarm);
}

void filch_lie_down(struct filch_worker *worker)
{
    atom_or(worker->asleep, worker->bit, seq_cst); /* ORDER(pool) */
    filch_count_idle(worker->pool, FILCH_SLEEPER - FILCH_SEARCHER);
}

/* parked_time is twice the total. During a sleep its start is subtracted, and 1 added. */
int64_t filch_parked_time(const struct filch_worker *worker)
{
    int64_t word = atom_load(&worker->parked_time, relaxed);
    return word & 1 ? (word - 1) / 2 + filch_now() : word / 2;
}

int64_t filch_sleep_until_woken(struct filch_worker *worker, int64_t deadline)
{
    int64_t start = filch_now();
    if (start >= deadline)
        return 0;
    atom_bump(&worker->parks, 1);
    atom_bump(&worker->parked_time, 1 - 2 * start);
    atom_store(&worker->in_bed, true, seq_cst); /* ORDER(alarm) */
    for (;;) {
        atom_store(&worker->alarm, 0, seq_cst); /* ORDER(alarm) */
        if (!has_bit(worker) || filch_has_passed(deadline))
            break;
        filch_futex_wait(&worker->alarm, 0, deadline);
    }
    atom_store(&worker->in_bed, false, relaxed);
    int64_t end = filch_now();
    atom_bump(&worker->parked_time, 2 * end - 1);
    return end - start;
}

bool filch_get_up(struct filch_worker *worker)
{
    if (!has_bit(worker)) {
        filch_count_idle(worker->pool, -FILCH_SLEEPER);
        return true;
    }
    filch_count_idle(worker->pool, FILCH_SEARCHER - FILCH_SLEEPER);
    if (clear_bit(worker))
        return false;
    filch_count_idle(worker->pool, -FILCH_SEARCHER); /* the waker has counted it too */
    return true;
}

static bool wake(struct filch_worker *worker)
{
    if (!clear_bit(worker))
        return false;
    sound_alarm(worker);
    return true;
}

bool filch_wake_one(filch_pool *pool)
{
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_ASLEEP, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        if (wake(worker))
            return true;
    }
    return false;
}

/* Counts a searcher and wakes one. False if none was asleep. */
static bool wake_another(filch_pool *pool)
{
    for (;;) {
        struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_ASLEEP, 0);
        if (!filch_tour_next(&tour))
            return false;
        filch_count_idle(pool, FILCH_SEARCHER);
        if (filch_wake_one(pool))
            return true;
        filch_count_idle(pool, -FILCH_SEARCHER);
    }
}

void filch_wake_all(filch_pool *pool)
{
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_ASLEEP, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        filch_count_idle(pool, FILCH_SEARCHER);
        if (wake(worker))
            continue;
        /* Somebody may have taken that count for a searcher, and woken nobody. */
        filch_count_idle(pool, -FILCH_SEARCHER);
        wake_another(pool);
    }
}

void filch_wake_regardless(filch_pool *pool)
{
    uint64_t idle = filch_idle_word(pool);
    if (!filch_sleepers(idle) || filch_room_to_wake(pool, filch_pool_ctl(pool), idle) <= 0 ||
        wake_another(pool))
        return;
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_AWAKE, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));)
        sound_alarm(worker);
}
