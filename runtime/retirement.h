/* runtime/retirement.h: when an idle worker leaves, and how the last one makes sure that it may. */
#ifndef FILCH_RUNTIME_RETIREMENT_H
#define FILCH_RUNTIME_RETIREMENT_H

#include "runtime/worker.h"

/* When this idle worker should try to retire, as things stand. */
int64_t filch_retirement_time(struct filch_worker *worker, filch_ctl ctl);

/* For a searcher. After true it is no longer counted, and has a hold on the pool instead. */
bool filch_try_retire(struct filch_worker *worker);

#endif
