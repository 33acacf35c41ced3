/* Chooses the delays. Its atomics are relaxed, so that they hide no race from ThreadSanitizer. */
#include "tests/property/shake.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    FIRST_PERIOD = 32,
    STEPS_BETWEEN_LOOKS = 1000 /* at the period, while it is 0 */
};

static atomic_int shared_period = FIRST_PERIOD;
static _Atomic(uint64_t) next_seed, delays;

_Thread_local int shake_countdown;

void shake_set(int period, uint64_t seed)
{
    atomic_store_explicit(&next_seed, seed, memory_order_relaxed);
    atomic_store_explicit(&shared_period, period, memory_order_relaxed);
    shake_countdown = 0;
}

uint64_t shake_count(void)
{
    return atomic_load_explicit(&delays, memory_order_relaxed);
}

static int random_below(int limit)
{
    static _Thread_local unsigned state;
    if (!state)
        state = (unsigned)atomic_fetch_add_explicit(&next_seed, 1, memory_order_relaxed);
    return rand_r(&state) % limit;
}

/* A spin lets another core pass; a yield or a sleep lets a thread that shares this one pass. */
static void delay(void)
{
    int kind = random_below(16);
    if (kind == 0) {
        nanosleep(&(struct timespec){.tv_nsec = random_below(200000)}, NULL);
    } else if (kind < 6) {
        sched_yield();
    } else {
        for (volatile int spins = random_below(2 << kind); spins > 0;)
            spins = spins - 1;
    }
}

void shake_now(void)
{
    int period = atomic_load_explicit(&shared_period, memory_order_relaxed);
    shake_countdown = period ? random_below(2 * period) : STEPS_BETWEEN_LOOKS;
    if (!period)
        return;
    int saved = errno;
    atomic_fetch_add_explicit(&delays, 1, memory_order_relaxed);
    delay();
    errno = saved;
}
