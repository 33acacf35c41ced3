/* runtime/os/os.h: all that the runtime asks of the operating system, but for the CPU count. */
#ifndef FILCH_RUNTIME_OS_H
#define FILCH_RUNTIME_OS_H

#include <filch/config.h>

#include "deques/atomics.h"

/* ---- Time ---- */

/* Moves every few milliseconds, and is several times cheaper than filch_now(). */
int64_t filch_coarse_now(void);

/* time + delay, where a negative delay is 0 and too large a sum is FILCH_FOREVER. */
static inline int64_t filch_time_after(int64_t time, int64_t delay)
{
    if (delay <= 0)
        return time;
    return delay >= FILCH_FOREVER - time ? FILCH_FOREVER : time + delay;
}

/* The deadline for a timeout. Neither a poll nor an endless wait reads the clock. */
static inline int64_t filch_deadline(int64_t timeout)
{
    if (timeout <= 0)
        return 0;
    return timeout == FILCH_FOREVER ? FILCH_FOREVER : filch_time_after(filch_now(), timeout);
}

static inline bool filch_has_passed(int64_t deadline)
{
    return deadline != FILCH_FOREVER && (deadline == 0 || filch_now() >= deadline);
}

static inline int64_t filch_earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* ---- Futexes ---- */

/* Sleeps while *word is expected, until the deadline. It may also return for no reason. */
void filch_futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline);
void filch_futex_wake(_Atomic(uint32_t) *word);

/* ---- Threads ---- */

/* Starts a joinable thread with asynchronous signals blocked. False if that fails. */
bool filch_os_start_thread(const filch_thread_factory *factory, filch_fn start, void *arg);

/* Names the calling thread. Where both parts don't fit, the stem is cut. */
void filch_os_name_thread(const char *stem, const char *ending);

/* Whether this thread's timed waits are exact, or rounded up as usual. New threads inherit it. */
void filch_os_wake_punctually(bool exact);

/* Ends the calling thread without running a destructor. */
_Noreturn void filch_os_end_thread(void);

/* Has malloc return its free pages to the kernel. This can take milliseconds. */
void filch_os_trim_heap(void);

/* ---- A descriptor that is readable from filch_bell_ring() to filch_bell_silence() ---- */

int filch_bell_open(void); /* or a negative errno value */
void filch_bell_ring(int bell);
void filch_bell_silence(int bell);
void filch_bell_close(int bell);

#endif
