/* runtime/spin.c: when to spin, and how.
 *
 * A spin must outlast a wake-up, or two threads that answer each other could never both be awake.
 * That is too long to waste, so there is none after a long sleep, and ever fewer after failures.
 */
#include "runtime/spin.h"

#include "deques/platform.h"
#include "runtime/os/os.h"

enum {
    PAUSING_TIME = 3 * FILCH_MICROSECONDS, /* then yield: the awaited thread may want this CPU */
    SPIN_TIME = 50 * FILCH_MICROSECONDS,
    LONG_SLEEP = 200 * FILCH_MICROSECONDS,
    LONGEST_PAUSE = 16,
    YIELDS_PER_CHECK = 16,
    MOST_FAILURES = 6
};

static bool poll_for(struct filch_spinner *spinner, filch_condition holds, void *ctx,
                     int64_t deadline)
{
    int64_t start = filch_now();
    int64_t end = filch_earlier(start + SPIN_TIME, deadline);
    /* If it took a yield last time, the two threads may share a CPU. Now and then, check. */
    bool skips_pausing = spinner->yields_in_a_row % YIELDS_PER_CHECK;
    unsigned pause = 1;
    for (int64_t now = start; now < end; now = filch_now()) {
        bool yields = skips_pausing || now - start >= PAUSING_TIME;
        if (yields)
            filch_yield();
        else
            filch_pause(pause < LONGEST_PAUSE ? pause++ : pause);
        if (holds(ctx)) {
            spinner->yields_in_a_row = yields ? spinner->yields_in_a_row + 1 : 0;
            return true;
        }
    }
    return false;
}

bool filch_spin(struct filch_spinner *spinner, filch_condition holds, void *ctx, int64_t deadline)
{
    if (spinner->slept_long)
        return false;
    if (spinner->skips) {
        spinner->skips--;
        return false;
    }
    if (poll_for(spinner, holds, ctx, deadline)) {
        spinner->failures = 0;
        return true;
    }
    spinner->skips = (uint8_t)((1U << spinner->failures) - 1);
    spinner->failures += spinner->failures < MOST_FAILURES;
    return false;
}

void filch_spinner_slept(struct filch_spinner *spinner, int64_t time)
{
    spinner->slept_long = time > LONG_SLEEP;
}
