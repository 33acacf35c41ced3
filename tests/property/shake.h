/* Random delays, which open the gaps between atomic steps that two fast cores hardly ever hit. */
#ifndef PROPERTY_SHAKE_H
#define PROPERTY_SHAKE_H

#include <stdint.h>

/* From now on a thread is delayed at about one step in `period`; at none, if that is 0. A program
 * that never calls this is shaken hard. */
void shake_set(int period, uint64_t seed);
uint64_t shake_count(void);

extern _Thread_local int shake_countdown;
void shake_now(void);

static inline void shake_step(void)
{
    if (__builtin_expect(--shake_countdown < 0, 0))
        shake_now();
}

#endif
