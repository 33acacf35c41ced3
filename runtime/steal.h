/* runtime/steal.h: looking into other workers' deques, between tasks. */
#ifndef FILCH_RUNTIME_STEAL_H
#define FILCH_RUNTIME_STEAL_H

#include "runtime/worker.h"

enum filch_loot {
    FILCH_NO_LOOT,
    FILCH_STOLEN_JOB,
    FILCH_STOLEN_TASK
};

bool filch_sees_loot(struct filch_worker *thief);
enum filch_loot filch_steal(struct filch_worker *thief, struct filch_item *entry);

/* Steals only from a worker that has ended no task since this was last tried on it. */
enum filch_loot filch_steal_from_stuck(struct filch_worker *thief, struct filch_item *entry);

#endif
