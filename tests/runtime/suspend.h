/* Holds a blocked thread where it sleeps, so that it wakes to a world that has moved on. */
#ifndef RUNTIME_SUSPEND_H
#define RUNTIME_SUSPEND_H

#include "support/support.h"

/* Returns once the thread is at the gate. It carries on when that is opened. */
void suspend_at(struct gate *gate, pthread_t thread);

#endif
