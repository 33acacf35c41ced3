/* runtime/trim.h: giving memory back once a burst is over. */
#ifndef FILCH_RUNTIME_TRIM_H
#define FILCH_RUNTIME_TRIM_H

#include "runtime/worker.h"

/* When the idle worker should next call filch_trim(). FILCH_FOREVER if there is nothing to do. */
int64_t filch_trim_time(struct filch_worker *worker);

/* Does a short step. Returns whether there is more. */
bool filch_trim(struct filch_worker *worker);

#endif
