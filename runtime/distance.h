/* runtime/distance.h: pauses that keep a worker off the cache lines of the thread that feeds it.
 *
 * A line that two threads take turns with costs more than a small task does. None of this affects
 * what runs, and no pause is longer than some microseconds.
 */
#ifndef FILCH_RUNTIME_DISTANCE_H
#define FILCH_RUNTIME_DISTANCE_H

#include "deques/injector.h"

/* One worker's. Zero is a good start. */
struct filch_distance {
    uint64_t tasks_when_dry;
    uint64_t head_when_seen;
    bool ran_box; /* since it last looked at head; the worker sets this */

    const void *victim;
    int64_t victim_pushes;
    int64_t stolen_at; /* 0 unless the victim has been adding work */
    unsigned shyness;
};

/* Call on running dry, with the worker's count of tasks. */
void filch_let_queue_fill(struct filch_distance *distance, uint64_t tasks);

/* Call every few hundred tasks. */
void filch_keep_clear_of_producer(struct filch_distance *distance, struct filch_injector *queue);

/* Call after a steal, with a number that grows as the victim pushes; and after running the loot. */
void filch_note_victim(struct filch_distance *distance, const void *victim, int64_t pushes);
void filch_keep_clear_of_victim(struct filch_distance *distance, bool loot_brought_more);

#endif
