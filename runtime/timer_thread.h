/* runtime/timer_thread.h: the thread that keeps a pool's timers, while it has any. */
#ifndef FILCH_RUNTIME_TIMER_THREAD_H
#define FILCH_RUNTIME_TIMER_THREAD_H

#include <filch/base.h>

/* Call with a timer counted as kept, so that the thread stays. Returns 0 or -EAGAIN. */
int filch_ensure_timer_thread(filch_pool *pool);

#endif
