/* runtime/sleepers.c: a worker is asleep while its bit in the crew is set.
 *
 * Whoever clears the bit has woken it, and sounds its alarm. An alarm alone makes it get up by
 * itself.
 * Invariant: while there are sleepers and no searchers, some bit is set.
 */
#include "runtime/sleepers.h"

#include "runtime/crew.h"
#include "runtime/os/os.h"

static bool clear_bit(struct filch_worker *worker)
{
    /* KEPT: the idle word orders it too, but no access to the bits is weaker. */
    return atom_and(worker->asleep, ~worker->bit, seq_cst) & worker->bit; /* ORDER(pool) */
}

static bool has_bit(const struct filch_worker *worker)
{
    /* KEPT: the alarm orders it too, but no access to the bits is weaker. */
    return atom_load(worker->asleep, seq_cst) & worker->bit; /* ORDER(pool) */
}

/* Returns whether the alarm had been silent. */
static bool sound_alarm(struct filch_worker *worker)
{
    /* ORDER(alarm): the waker sets the alarm and reads in_bed. The sleeper sets in_bed and reads
     * the alarm. So it either stays up or gets the wake, and then sees why. */
    bool was_silent = !atom_swap(&worker->alarm, 1, seq_cst);
    /* KEPT: the two swaps of the alarm order it too, but the argument is simpler so. */
    if (atom_load(&worker->in_bed, seq_cst))
        filch_futex_wake(&worker->alarm);
    return was_silent;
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
    /* KEPT: as in sound_alarm(). */
    atom_store(&worker->in_bed, true, seq_cst); /* ORDER(alarm) */
    /* ORDER(alarm). KEPT: it must follow the store of in_bed. */
    while (!atom_swap(&worker->alarm, 0, seq_cst) && has_bit(worker) && !filch_has_passed(deadline))
        filch_futex_wait(&worker->alarm, 0, deadline);
    atom_store(&worker->in_bed, false, relaxed);
    int64_t end = filch_now();
    atom_bump(&worker->parked_time, 2 * end - 1);
    return end - start;
}

void filch_get_up(struct filch_worker *worker)
{
    if (!has_bit(worker)) {
        filch_count_idle(worker->pool, -FILCH_SLEEPER);
        return;
    }
    filch_count_idle(worker->pool, FILCH_SEARCHER - FILCH_SLEEPER);
    if (!clear_bit(worker))
        filch_count_idle(worker->pool, -FILCH_SEARCHER); /* a waker has counted it too */
}

bool filch_wake_one(filch_pool *pool)
{
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_ASLEEP, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        if (clear_bit(worker)) {
            sound_alarm(worker);
            return true;
        }
    }
    return false;
}

void filch_wake_all(filch_pool *pool)
{
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_ASLEEP, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        /* KEPT: reading the bit has ordered it already, but no access to the alarm is weaker. */
        if (!atom_load(&worker->alarm, seq_cst)) /* ORDER(alarm): else it has yet to look */
            sound_alarm(worker);
    }
}

void filch_wake_regardless(filch_pool *pool)
{
    uint64_t idle = filch_idle_word(pool);
    if (!filch_sleepers(idle) || filch_room_to_wake(pool, filch_pool_ctl(pool), idle) <= 0)
        return;
    /* One that has not heeded its last alarm may be frozen. One without its bit may have been
     * woken by a thread that froze before the system call. */
    struct filch_tour tour = filch_tour_begin(pool->crew, FILCH_EVERY_RECORD, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        bool asleep = has_bit(worker);
        if ((asleep || atom_load(&worker->in_bed, relaxed)) && sound_alarm(worker) && asleep)
            return;
    }
}
