/* Gates and latches, which force an interleaving. filch knows nothing of them: a task that waits
 * at one holds its worker. Both start zeroed, and both fail once PATIENCE has run out. */
#ifndef SUPPORT_SYNC_H
#define SUPPORT_SYNC_H

#include <stdatomic.h>
#include <stdint.h>

/* Holds every thread that arrives, until it is opened. It then stays open. */
struct gate {
    atomic_int arrivals;
    atomic_int open;
};

void gate_pass(struct gate *gate);
void *gate_hold(void *gate);         /* gate_pass as a task; returns its argument */
void gate_pass_callback(void *gate); /* gate_pass as a hook */
void gate_await_arrivals(struct gate *gate, int count);
void gate_open(struct gate *gate);

/* A gate that opens itself when the last of its parties arrives. */
struct latch {
    int parties;
    struct gate gate;
};

void *latch_meet(void *latch); /* a task; returns its argument */

void sleep_for(int64_t time);
void spin_for(int64_t time);

#endif
