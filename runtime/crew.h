/* runtime/crew.h: the table of a pool's worker records, with a bit each for employed and asleep.
 *
 * The bits let a waker or a thief pass 64 workers at a time. All their accesses are ORDER(pool).
 */
#ifndef FILCH_RUNTIME_CREW_H
#define FILCH_RUNTIME_CREW_H

#include "runtime/worker.h"

struct filch_crew;

/* NULL if there is no memory. */
struct filch_crew *filch_crew_create(void);
void filch_crew_destroy(struct filch_crew *crew);

/* Employs the lowest free record, or returns NULL if there is no memory. */
struct filch_worker *filch_crew_hire(struct filch_crew *crew, struct filch_garbage *garbage);
void filch_crew_dismiss(struct filch_worker *worker);

enum filch_who {
    FILCH_AWAKE,
    FILCH_ASLEEP,
    FILCH_EVERY_RECORD
};

/* A walk over some of the records. */
struct filch_tour {
    struct filch_crew *crew;
    enum filch_who who;
    unsigned start; /* from 0, the lowest come first; other values shuffle the order */
    unsigned ranks;
    unsigned ranks_seen;
    struct filch_rank *rank;
    uint64_t left;
};

struct filch_tour filch_tour_begin(struct filch_crew *crew, enum filch_who who, unsigned start);

/* NULL at the end. */
struct filch_worker *filch_tour_next(struct filch_tour *tour);

#endif
