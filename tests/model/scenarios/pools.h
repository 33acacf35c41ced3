/* tests/model/scenarios/pools.h: small pools, and tasks that show whether they ended just once. */
#ifndef FILCH_MODEL_POOLS_H
#define FILCH_MODEL_POOLS_H

#include "tests/model/checker/model.h"

#include <filch/filch.h>

/* Either discipline, either growth rule, and no spare workers, which would hide a lost wake-up. */
filch_config any_config(int core_threads, int max_threads);

/* Its workers may be yet to start, on their way to sleep, or asleep. */
filch_pool *create_pool(const filch_config *config);

/* Its fields are plain, so that a missing order is a race. Zero it before use. */
struct errand {
    bool accepted;
    int runs;
    int drops;
    int *ends; /* a model counter, or NULL */
};

void *run_errand(void *errand); /* returns the errand */
void drop_errand(void *errand);

/* future may be NULL. Returns the error of the submission. */
int submit_errand(filch_pool *pool, struct errand *errand, filch_future **future);

/* Each errand that was accepted has run or been dropped, once, and no other has. */
void check_errands(const struct errand *errands, int count);

/* Ends only when `size` tasks are in it at once, so none may wait while a worker sleeps. */
struct meeting {
    int size;
    int arrived;
};

void *attend(void *arg); /* the meeting */

/* On a worker: lets its next push turn the deque light, as if many had passed unwatched. */
void hasten_light_mode(void);

#endif
