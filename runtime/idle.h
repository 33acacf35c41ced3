/* runtime/idle.h: what a worker does between running dry and finding work again. */
#ifndef FILCH_RUNTIME_IDLE_H
#define FILCH_RUNTIME_IDLE_H

#include "runtime/worker.h"

/* Takes a busy worker. Returns true with it busy again, or false once it has retired. */
bool filch_await_work(struct filch_worker *worker);

#endif
