/* Stops a thread at whatever instruction it has reached, by holding it in a signal handler. */
#ifndef FREEZE_FREEZER_H
#define FREEZE_FREEZER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* A frozen thread goes on by itself after `longest`, so that a stall is reported and not hung on.
 */
void freezer_set_up(int64_t longest);

/* Lets the calling thread be frozen, and returns it. */
pthread_t freezer_enrol(void);

/* False if it was in malloc or the like, which may take locks. Most threads that are in a system
 * call are passed over too, since otherwise nearly every freeze would find a sleeper. */
bool freeze(pthread_t thread);

/* Thaws every frozen thread. False if one had gone on by itself. */
bool thaw_all(void);

void freezer_report(void);

#endif
