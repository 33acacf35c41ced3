/* runtime/queue.h: a pool's queue of submitted tasks: an injector with a bound.
 *
 * Each position that a producer reserves takes a place. Whoever then wins the task, to run it,
 * cancel it or remove it, frees the place. So the queue is full when
 *
 *     tail >= freed + capacity
 *
 * and the producer's one CAS on tail enforces that exactly. A hand-off queue has a capacity of 0,
 * and each idle worker frees one place in advance.
 */
#ifndef FILCH_RUNTIME_QUEUE_H
#define FILCH_RUNTIME_QUEUE_H

#include "deques/injector.h"

struct filch_queue {
    struct filch_injector entries;

    /* The producers' line. Relaxed: a stale value only sends them the slow way. */
    alignas(FILCH_APART) _Atomic(int64_t) known_freed;
    _Atomic(int64_t) backlog_noted; /* see enqueue.c */

    alignas(FILCH_APART) _Atomic(int64_t) capacity;
    bool bounded;
    bool hands_off;

    /* The consumers' line. ORDER(room): a submitter sets wake_at and then looks at freed, dead
     * and capacity; whoever changes one of those then looks at wake_at. */
    alignas(FILCH_APART) _Atomic(int64_t) freed;
    _Atomic(int64_t) wake_at; /* the least value of freed that a sleeping submitter waits for */
    _Atomic(int64_t) dead;    /* entries of tasks that were cancelled, or run out of turn */
};

void filch_queue_init(struct filch_queue *queue, size_t capacity);
void filch_queue_set_capacity(struct filch_queue *queue, size_t capacity);

/* As filch_injector_reserve(), with -EAGAIN unless more than withheld places are free. */
int filch_queue_reserve(struct filch_queue *queue, int withheld, struct filch_place *place);

/* The entries that are not dead. Exact at rest, unless dead ones have left in a batch. */
int64_t filch_queue_live(const struct filch_queue *queue);

/* How many more tasks would fit. May be negative. */
int64_t filch_queue_room(const struct filch_queue *queue);

/* Asks for an event on the queue once it has this much room. */
void filch_queue_wake_at_room(struct filch_queue *queue, int64_t room);
void filch_queue_wake_submitters(struct filch_queue *queue);

void filch_queue_count_dead(struct filch_queue *queue, int64_t change);

FILCH_INLINE bool filch_queue_try_reserve(struct filch_queue *queue, struct filch_place *place)
{
    int64_t limit = atom_load(&queue->known_freed, relaxed) + atom_load(&queue->capacity, relaxed);
    return filch_injector_try_reserve(&queue->entries, (uint64_t)limit, place);
}

/* A negative count takes places back. */
FILCH_INLINE void filch_queue_free_places(struct filch_queue *queue, int64_t count)
{
    /* ORDER(room) */
    if (queue->bounded && unlikely(atom_add(&queue->freed, count, seq_cst) + count >=
                                   atom_load(&queue->wake_at, seq_cst)))
        filch_queue_wake_submitters(queue);
}

#endif
