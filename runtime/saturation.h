/* runtime/saturation.h: what happens to a task that a pool has no room for. */
#ifndef FILCH_RUNTIME_SATURATION_H
#define FILCH_RUNTIME_SATURATION_H

#include "runtime/pool.h"

struct filch_terms {
    bool by_policy;  /* or else as FILCH_BLOCK */
    int64_t timeout; /* for a wait for room, which then gives -ETIMEDOUT */
};

/* Takes over from a filch_try_admit() that returned refusal. */
int filch_handle_refusal(filch_pool *pool, struct filch_item entry, int refusal,
                         const struct filch_terms *terms);

#endif
