/* deques/reclaim.h: freeing memory that another thread may still be reading.
 *
 * Readers bracket their reads. A writer unlinks a block and retires it to a garbage list, which
 * some thread with time to spare collects.
 */
#ifndef FILCH_DEQUES_RECLAIM_H
#define FILCH_DEQUES_RECLAIM_H

#include "deques/atomics.h"

/* The first member of a block from malloc(). */
struct filch_retired {
    struct filch_retired *next;
};

/* Empty when zeroed. */
struct filch_garbage {
    _Atomic(struct filch_retired *) newest;
};

/* Optional, but a thread's first read section is otherwise not lock-free. */
void filch_reclaim_register(void);
void filch_reclaim_read_begin(void);
void filch_reclaim_read_end(void);

/* For the child of a fork(), where liburcu's state is unsound: garbage is kept until freed. */
void filch_reclaim_after_fork(void);

/* False where garbage can only be freed with its list. Make as little as possible there. */
bool filch_reclaim_is_possible(void);

void filch_garbage_add(struct filch_garbage *garbage, struct filch_retired *block);
bool filch_garbage_is_collectable(const struct filch_garbage *garbage);

/* Waits for the readers of what has been retired, which can take tens of ms, and frees it. */
void filch_garbage_collect(struct filch_garbage *garbage);

/* Frees at once. No reader may be left. */
void filch_garbage_free(struct filch_garbage *garbage);

#endif
