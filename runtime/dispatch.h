/* runtime/dispatch.h: a busy worker's loop. */
#ifndef FILCH_RUNTIME_DISPATCH_H
#define FILCH_RUNTIME_DISPATCH_H

#include "runtime/worker.h"

/* Runs tasks until there are none, or this worker is one too many. Its deques are then empty. */
void filch_work_until_dry(struct filch_worker *worker);

#endif
