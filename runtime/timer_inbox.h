/* runtime/timer_inbox.h: talking to the timer thread. */
#ifndef FILCH_RUNTIME_TIMER_INBOX_H
#define FILCH_RUNTIME_TIMER_INBOX_H

#include "runtime/box.h"
#include "runtime/pool.h"
#include "runtime/timers.h"

/* Gives the thread a timer to keep or, if it has been claimed, to forget. It is woken unless it
 * will look before look_by; FILCH_FOREVER stands for "soon". */
void filch_timers_post(struct filch_timers *timers, filch_future *box, int64_t look_by);

/* Empties the inbox into a list, oldest first. */
filch_future *filch_timers_collect(struct filch_timers *timers);

void filch_timers_wake(struct filch_timers *timers);

/* Takes timers off the census of those kept. */
void filch_timers_forget(filch_pool *pool, int64_t count);

/* Waits until the thread has made a round: it has passed on what is due, and dealt with what the
 * pool's state rules out. False at the deadline, or if the thread is stuck in the user's code,
 * which may be waiting for the caller. */
bool filch_timers_catch_up(filch_pool *pool, int64_t deadline);

/* Whether the pool's state and timer policy let this timer go on. */
bool filch_timer_may_run(const filch_future *box);

#endif
