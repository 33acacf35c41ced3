/* runtime/saturation.h: what happens to a task that a pool has no room for. */
#ifndef FILCH_RUNTIME_SATURATION_H
#define FILCH_RUNTIME_SATURATION_H

#include "runtime/pool.h"

/* Takes over from a filch_try_admit() that returned refusal. With by_policy false, it acts as
 * FILCH_BLOCK does. A wait for room ends at the deadline, with -ETIMEDOUT. */
int filch_handle_refusal(filch_pool *pool, struct filch_item entry, int refusal, bool by_policy,
                         int64_t deadline);

#endif
