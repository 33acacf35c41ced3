/* runtime/wait.h: the one way in which a public call waits. */
#ifndef FILCH_RUNTIME_WAIT_H
#define FILCH_RUNTIME_WAIT_H

#include "runtime/event.h"

struct filch_wait {
    const void *key; /* whoever makes ready true notifies this */
    filch_condition ready;
    void (*arm)(void *ctx); /* asks for that notice, before each sleep; may be NULL */
    void *ctx;
    int64_t deadline;
    bool interruptible;
    bool keeps_worker; /* no spare stands in for the caller */
};

/* Spins briefly, and then sleeps. Returns 0, -ETIMEDOUT or -EINTR. */
int filch_wait(const struct filch_wait *wait);

/* Ends the blocking that a task began and forgot to end. */
void filch_blocking_reset(void);

#endif
