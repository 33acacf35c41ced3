/* runtime/crew.c: records in ranks of 64. Ranks and records are made on demand, and then stay. */
#include "runtime/crew.h"

#include <stdlib.h>
#include <string.h>

enum {
    RANK_SIZE = 64,
    /* A worker that is leaving still has its record, but no longer counts towards the limit. */
    MOST_RANKS = 2 * (FILCH_MAX_THREADS + 1) / RANK_SIZE
};

struct filch_rank {
    _Atomic(uint64_t) employed;
    _Atomic(uint64_t) asleep;
    _Atomic(struct filch_worker *) workers[RANK_SIZE];
};

struct filch_crew {
    _Atomic(unsigned) rank_count;
    _Atomic(struct filch_rank *) ranks[MOST_RANKS];
};

struct filch_crew *filch_crew_create(void)
{
    return calloc(1, sizeof(struct filch_crew));
}

void filch_crew_destroy(struct filch_crew *crew)
{
    if (!crew)
        return;
    struct filch_tour tour = filch_tour_begin(crew, FILCH_EVERY_RECORD, 0);
    for (struct filch_worker *worker; (worker = filch_tour_next(&tour));) {
        filch_deque_destroy(&worker->forks);
        filch_deque_destroy(&worker->tasks);
        free(worker);
    }
    for (unsigned i = 0; i < tour.ranks; i++)
        free(atom_load(&crew->ranks[i], relaxed));
    free(crew);
}

/* Every seq_cst access below is ORDER(pool), and also publishes what it points to or counts. */

static struct filch_rank *find_or_add_rank(struct filch_crew *crew, unsigned index)
{
    struct filch_rank *rank = atom_load(&crew->ranks[index], seq_cst);
    if (!rank) {
        struct filch_rank *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            return NULL;
        if (atom_cas(&crew->ranks[index], &rank, fresh, seq_cst))
            rank = fresh;
        else
            free(fresh);
    }
    unsigned count = index;
    atom_cas(&crew->rank_count, &count, index + 1, seq_cst);
    return rank;
}

static struct filch_worker *create_record(struct filch_rank *rank, int seat,
                                          struct filch_garbage *garbage)
{
    struct filch_worker *worker = aligned_alloc(alignof(struct filch_worker), sizeof *worker);
    if (!worker)
        return NULL;
    size_t deques_size = offsetof(struct filch_worker, pool);
    memset((char *)worker + deques_size, 0, sizeof *worker - deques_size);
    filch_deque_init(&worker->forks, garbage);
    filch_deque_init(&worker->tasks, garbage);
    worker->asleep = &rank->asleep;
    worker->employed = &rank->employed;
    worker->bit = UINT64_C(1) << seat;
    atom_store(&rank->workers[seat], worker, seq_cst);
    return worker;
}

/* Returns the seat, or -1 if all are taken. */
static int take_seat(struct filch_rank *rank)
{
    uint64_t employed = atom_load(&rank->employed, relaxed);
    while (~employed) {
        int seat = __builtin_ctzll(~employed);
        if (atom_cas(&rank->employed, &employed, employed | UINT64_C(1) << seat, seq_cst))
            return seat;
    }
    return -1;
}

struct filch_worker *filch_crew_hire(struct filch_crew *crew, struct filch_garbage *garbage)
{
    for (unsigned i = 0; i < MOST_RANKS; i++) {
        struct filch_rank *rank = find_or_add_rank(crew, i);
        if (!rank)
            return NULL;
        int seat = take_seat(rank);
        if (seat < 0)
            continue;
        struct filch_worker *worker = atom_load(&rank->workers[seat], relaxed);
        if (!worker)
            worker = create_record(rank, seat, garbage);
        if (!worker)
            /* KEPT: it frees a seat, as filch_crew_dismiss() does. */
            atom_and(&rank->employed, ~(UINT64_C(1) << seat), seq_cst);
        return worker;
    }
    return NULL;
}

void filch_crew_dismiss(struct filch_worker *worker)
{
    atom_and(worker->employed, ~worker->bit, seq_cst);
}

struct filch_tour filch_tour_begin(struct filch_crew *crew, enum filch_who who, unsigned start)
{
    return (struct filch_tour){
        .crew = crew, .who = who, .start = start, .ranks = atom_load(&crew->rank_count, seq_cst)};
}

static uint64_t select_seats(const struct filch_rank *rank, enum filch_who who)
{
    if (who == FILCH_EVERY_RECORD)
        return UINT64_MAX;
    uint64_t asleep = atom_load(&rank->asleep, seq_cst);
    /* KEPT: a sleeper must see a worker that was hired before it lay down. */
    return who == FILCH_ASLEEP ? asleep : atom_load(&rank->employed, seq_cst) & ~asleep;
}

struct filch_worker *filch_tour_next(struct filch_tour *tour)
{
    for (;;) {
        while (!tour->left) {
            if (tour->ranks_seen == tour->ranks)
                return NULL;
            unsigned index = (tour->start / RANK_SIZE + tour->ranks_seen++) % tour->ranks;
            /* KEPT: rank_count has published it already, but every rank is acquired. */
            tour->rank = atom_load(&tour->crew->ranks[index], seq_cst);
            tour->left = select_seats(tour->rank, tour->who);
        }
        uint64_t from_start = tour->left & UINT64_MAX << tour->start % RANK_SIZE;
        int seat = __builtin_ctzll(from_start ? from_start : tour->left);
        tour->left &= ~(UINT64_C(1) << seat);
        struct filch_worker *worker = atom_load(&tour->rank->workers[seat], seq_cst);
        if (worker)
            return worker;
    }
}
